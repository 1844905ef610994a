package main

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// shades is how many steps of smoothing a glyph gets. Few keep the files small.
const shades = 5

// painter draws cells. It draws lines and blocks itself, so that they meet without gaps.
type painter struct {
	width, height, baseline int
	// regular and bold are tried in order, until one has the character.
	regular, bold []font.Face
	glyphs        map[glyph]*image.Alpha
}

type glyph struct {
	text string
	bold bool
}

// newPainter makes a painter whose cells are a number of pixels wide.
func newPainter(width int) (*painter, error) {
	p := &painter{width: width, height: width * 13 / 6, baseline: width * 5 / 3, glyphs: map[glyph]*image.Alpha{}}
	for _, family := range []string{"JetBrains Mono,DejaVu Sans Mono,monospace", "DejaVu Sans Mono", "DejaVu Sans"} {
		for style, faces := range map[string]*[]font.Face{"": &p.regular, ":bold": &p.bold} {
			face, err := loadFace(family+style, float64(width)/0.6)
			if err != nil {
				return nil, fmt.Errorf("font %s: %w", family, err)
			}
			*faces = append(*faces, face)
		}
	}
	return p, nil
}

func loadFace(pattern string, size float64) (font.Face, error) {
	path, err := exec.Command("fc-match", "--format=%{file}", pattern).Output()
	if err != nil {
		return nil, err
	}
	file, err := os.ReadFile(string(path))
	if err != nil {
		return nil, err
	}
	parsed, err := opentype.Parse(file)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
}

// paint draws a window with a title around the rows.
func (p *painter) paint(rows [][]cell, columns int, title string, colours scheme) *image.RGBA {
	margin, bar := p.width, p.height*3/2
	picture := image.NewRGBA(image.Rect(0, 0, columns*p.width+2*margin, len(rows)*p.height+bar+2*margin))
	fill(picture, picture.Rect, colours.background)
	fill(picture, image.Rect(0, 0, picture.Rect.Dx(), bar), colours.bar)
	for i, dot := range []uint32{0xff5f57, 0xfebc2e, 0x28c840} {
		p.put(picture, image.Pt(margin+p.width*(1+2*i), p.height/4), cell{text: "●", foreground: rgb(dot), background: colours.bar})
	}
	for i, r := range []rune(title) {
		at := image.Pt((picture.Rect.Dx()-len(title)*p.width)/2+i*p.width, p.height/4)
		p.put(picture, at, cell{text: string(r), foreground: blend(colours.bar, colours.foreground, 0.6), background: colours.bar})
	}
	for y, row := range rows {
		corner := func(x int) image.Point { return image.Pt(margin+x*p.width, bar+margin+y*p.height) }
		for x, c := range row {
			fill(picture, image.Rectangle{corner(x), corner(x + 1).Add(image.Pt(0, p.height))}, c.background)
		}
		for x, c := range row {
			p.put(picture, corner(x), c)
		}
	}
	return picture
}

func fill(picture draw.Image, area image.Rectangle, colour color.Color) {
	draw.Draw(picture, area, image.NewUniform(colour), image.Point{}, draw.Src)
}

func (p *painter) put(picture *image.RGBA, at image.Point, c cell) {
	if strings.TrimSpace(c.text) == "" {
		return
	}
	key := glyph{c.text, c.bold}
	if p.glyphs[key] == nil {
		p.glyphs[key] = p.shape(key)
	}
	mask := p.glyphs[key]
	for y := range p.height {
		for x := mask.Rect.Min.X; x < mask.Rect.Max.X; x++ {
			if share := math.Round(float64(mask.AlphaAt(x, y).A)/255*shades) / shades; share > 0 {
				picture.SetRGBA(at.X+x, at.Y+y, blend(c.background, c.foreground, share))
			}
		}
	}
}

func (p *painter) shape(g glyph) *image.Alpha {
	mask := image.NewAlpha(image.Rect(-p.width/2, 0, p.width*3/2, p.height))
	r := []rune(g.text)[0]
	if p.block(mask, r) || p.braille(mask, r) || p.line(mask, r) {
		return mask
	}
	faces := p.regular
	if g.bold {
		faces = p.bold
	}
	for _, face := range faces {
		if advance, found := face.GlyphAdvance(r); found {
			origin := fixed.Point26_6{X: (fixed.I(p.width) - advance) / 2, Y: fixed.I(p.baseline)}
			(&font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: origin}).DrawString(g.text)
			break
		}
	}
	return mask
}

func (p *painter) block(mask *image.Alpha, r rune) bool {
	area := image.Rect(0, 0, p.width, p.height)
	switch {
	case r >= '▁' && r <= '█':
		area.Min.Y = p.height * int('█'-r) / 8
	case r >= '▉' && r <= '▏':
		area.Max.X = p.width * int('▐'-r) / 8
	case r == '▀':
		area.Max.Y = p.height / 2
	case r == '▔':
		area.Max.Y = p.height / 12
	case r == '▕':
		area.Min.X = p.width - 1
	default:
		return false
	}
	fill(mask, area, color.Opaque)
	return true
}

func (p *painter) braille(mask *image.Alpha, r rune) bool {
	if r>>8 != 0x28 {
		return false
	}
	size := (p.width + 1) / 3
	for bit, place := range []image.Point{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
		if r>>bit&1 == 1 {
			corner := image.Pt(place.X*p.width/2+1, place.Y*p.height/4+1)
			fill(mask, image.Rectangle{corner, corner.Add(image.Pt(size, size))}, color.Opaque)
		}
	}
	return true
}

// arms says which ways a box-drawing character reaches: left, right, up, down.
var arms = map[rune]string{
	'─': "lr", '━': "lr", '╌': "lr", '│': "ud", '┃': "ud", '┊': "ud", '╷': "d", '├': "udr", '┤': "udl", '┬': "lrd", '┴': "lru", '┼': "lrud",
	'╭': "rd", '╮': "ld", '╰': "ru", '╯': "lu",
}

func (p *painter) line(mask *image.Alpha, r rune) bool {
	reach, weight := arms[r], 1
	if r == '━' || r == '┃' {
		weight = p.width / 3
	}
	x, y := (p.width-weight)/2, (p.height-weight)/2
	radius := 0
	if r >= '╭' && r <= '╰' {
		radius = x
		p.corner(mask, image.Pt(x, y), reach, radius)
	}
	for arm, area := range map[string]image.Rectangle{
		"l": {image.Pt(0, y), image.Pt(x+weight-radius, y+weight)}, "r": {image.Pt(x+radius, y), image.Pt(p.width, y+weight)},
		"u": {image.Pt(x, 0), image.Pt(x+weight, y+weight-radius)}, "d": {image.Pt(x, y+radius), image.Pt(x+weight, p.height)},
	} {
		if strings.Contains(reach, arm) {
			fill(mask, area, color.Opaque)
		}
	}
	for i := range 4 {
		if r == '┊' {
			fill(mask, image.Rect(0, i*p.height/4, p.width, i*p.height/4+p.height/8), color.Transparent)
		} else if r == '╌' && i < 2 {
			fill(mask, image.Rect(i*p.width/2, 0, i*p.width/2+p.width/5, p.height), color.Transparent)
		}
	}
	return reach != ""
}

// corner draws the quarter circle between two arms.
func (p *painter) corner(mask *image.Alpha, middle image.Point, reach string, radius int) {
	toward := image.Pt(1, 1)
	if strings.Contains(reach, "l") {
		toward.X = -1
	}
	if strings.Contains(reach, "u") {
		toward.Y = -1
	}
	for dy := range radius + 1 {
		for dx := range radius + 1 {
			off := math.Abs(math.Hypot(float64(radius-dx), float64(radius-dy)) - float64(radius))
			mask.SetAlpha(middle.X+dx*toward.X, middle.Y+dy*toward.Y, color.Alpha{uint8(255 * max(1-off, 0))})
		}
	}
}
