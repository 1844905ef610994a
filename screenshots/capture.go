package main

import (
	"image/color"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// scheme is a terminal's own colours.
type scheme struct {
	foreground, background, bar color.RGBA
	basic                       [16]color.RGBA
}

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

func newScheme(foreground, background, bar uint32, basic [8]uint32, grey uint32) scheme {
	s := scheme{foreground: rgb(foreground), background: rgb(background), bar: rgb(bar)}
	for i := range s.basic {
		s.basic[i] = rgb(basic[i%8])
	}
	s.basic[8] = rgb(grey)
	return s
}

var (
	dark  = newScheme(0xd5dcf5, 0x16171f, 0x22242f, [8]uint32{0x16171f, 0xf7768e, 0x9ece6a, 0xe0af68, 0x7aa2f7, 0xbb9af7, 0x7dcfff, 0xd5dcf5}, 0x565f7e)
	light = newScheme(0x1f2328, 0xffffff, 0xe9ecf0, [8]uint32{0x1f2328, 0xc92a3a, 0x237a33, 0x9a6700, 0x1f5fd1, 0x8035c9, 0x0b7285, 0xd0d7de}, 0x8c959f)
)

// cell is one character on the screen. A wide one is followed by an empty cell.
type cell struct {
	text                   string
	foreground, background color.RGBA
	bold                   bool
}

// pen is the state that SGR sequences set.
type pen struct {
	cell
	faint, reverse bool
}

// parse turns the output of tmux capture-pane -e into rows of cells.
func parse(capture string, colours scheme) [][]cell {
	var rows [][]cell
	current := pen{cell: cell{foreground: colours.foreground, background: colours.background}}
	for line := range strings.SplitSeq(strings.TrimSuffix(capture, "\n"), "\n") {
		var row []cell
		for line != "" {
			if rest, isSequence := strings.CutPrefix(line, "\x1b["); isSequence {
				var parameters string
				parameters, line, _ = strings.Cut(rest, "m")
				current.apply(parameters, colours)
				continue
			}
			character, width := ansi.FirstGraphemeCluster(line, ansi.GraphemeWidth)
			line = line[len(character):]
			row = append(row, current.write(character))
			if width == 2 {
				row = append(row, current.write(""))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func (p pen) write(text string) cell {
	c := p.cell
	c.text = text
	if p.faint {
		c.foreground = blend(c.background, c.foreground, 0.6)
	}
	if p.reverse {
		c.foreground, c.background = c.background, c.foreground
	}
	return c
}

func (p *pen) apply(parameters string, colours scheme) {
	var codes []int
	for parameter := range strings.SplitSeq(parameters, ";") {
		code, _ := strconv.Atoi(parameter)
		codes = append(codes, code)
	}
	for ; len(codes) > 0; codes = codes[1:] {
		code, target := codes[0], &p.foreground
		if code/10 == 4 || code/10 == 10 {
			code, target = code-10, &p.background
		}
		switch {
		case code == 0:
			*p = pen{cell: cell{foreground: colours.foreground, background: colours.background}}
		case code == 1 || code == 2 || code == 22:
			p.bold, p.faint = code == 1 || p.bold && code == 2, code == 2 || p.faint && code == 1
		case code == 7 || code == 27:
			p.reverse = code == 7
		case code == 38 && len(codes) >= 5 && codes[1] == 2:
			*target, codes = color.RGBA{uint8(codes[2]), uint8(codes[3]), uint8(codes[4]), 255}, codes[4:]
		case code == 38 && len(codes) >= 3:
			*target, codes = color.RGBAModel.Convert(ansi.IndexedColor(codes[2])).(color.RGBA), codes[2:]
		case code == 39 && target == &p.foreground:
			*target = colours.foreground
		case code == 39:
			*target = colours.background
		case code/10 == 3 && code%10 < 8:
			*target = colours.basic[code%10]
		case code/10 == 9 && code%10 < 8:
			*target = colours.basic[8+code%10]
		}
	}
}

func blend(from, to color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share + 0.5) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}
