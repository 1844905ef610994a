package text

import (
	"math"
	"slices"
)

// Bar draws a fraction of a width on a track. Bars on adjacent lines stay apart,
// and a fraction too small for a cell shows as a speck.
func Bar(fraction float64, cells int, style Style) Line {
	bar := style.Repeat("■", steps(fraction, cells))
	if bar != nil && fraction*float64(cells) < 0.5 {
		bar = style.Text("▪")
	}
	return Cat(bar, Faint.Repeat("·", cells-bar.Width()))
}

// Meter draws a fraction on a track. Bar and track differ in weight as well as in colour.
func Meter(fraction float64, cells int, style Style) Line {
	filled := steps(fraction, cells)
	return Cat(style.Repeat("━", filled), Faint.Repeat("╌", cells-filled))
}

// Columns draws one column for each value, height lines tall, the top line
// first. A column is full at ceiling; NaN leaves it empty.
func Columns(values []float64, ceiling float64, height int, style Style) []Line {
	levels := []rune(" ▁▂▃▄▅▆▇█")
	lines := make([]Line, height)
	row := make([]rune, len(values))
	for y := range lines {
		below := (height - 1 - y) * 8
		for x, value := range values {
			row[x] = levels[min(max(steps(value/ceiling, height*8)-below, 0), 8)]
		}
		lines[y] = Line{{text: string(row), cells: len(row), style: style}}
	}
	return lines
}

// Area is Columns in Braille dots: two values to a cell, and a style for each cell.
func Area(values []float64, ceiling float64, height int, style func(cell int) Style) []Line {
	// The dots of a cell's left and right half, filled from the bottom.
	dots := [2][5]rune{{0, 0x40, 0x44, 0x46, 0x47}, {0, 0x80, 0xa0, 0xb0, 0xb8}}
	lines, cells := make([]Line, height), len(values)/2
	for from, to := 0, 0; from < cells; from = to {
		colour := style(from)
		for to < cells && style(to) == colour {
			to++
		}
		row := make([]rune, to-from)
		for y := range lines {
			filled := func(i int) int { return min(max(steps(values[i]/ceiling, height*4)-(height-1-y)*4, 0), 4) }
			for x := from; x < to; x++ {
				row[x-from] = ' '
				if pattern := dots[0][filled(2*x)] | dots[1][filled(2*x+1)]; pattern != 0 {
					row[x-from] = 0x2800 + pattern
				}
			}
			lines[y] = append(lines[y], Span{text: string(row), cells: len(row), style: colour})
		}
	}
	return lines
}

// Always is one style for all of an Area.
func Always(style Style) func(int) Style { return func(int) Style { return style } }

func steps(fraction float64, of int) int {
	if !(fraction > 0) || of <= 0 {
		return 0
	}
	return max(int(math.Round(min(fraction, 1)*float64(of))), 1)
}

// PairedBar draws two fractions back to back: the first grows to the left of the middle, the second to the right.
func PairedBar(left, right float64, cells int, leftStyle, rightStyle Style) Line {
	half := (cells - 1) / 2
	mirrored := Bar(left, half, leftStyle)
	slices.Reverse(mirrored)
	return Cat(mirrored, Faint.Text("│"), Bar(right, half, rightStyle))
}
