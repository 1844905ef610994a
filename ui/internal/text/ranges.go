package text

import "math"

// Ranges draws spans of the axis from 0 to 1, one below the other, in a block of a size. A nil span stays empty.
// Each has a line of its own if all fit, and else a row of Braille dots, which several may share.
func Ranges(spans []*[2]float64, cells, height int, style Style) (lines []Line) {
	// A span covers at least one step, however narrow it is.
	covered := func(span *[2]float64, steps int) (from, to int) {
		if span == nil || steps <= 0 {
			return 0, 0
		}
		from = min(int(math.Round(span[0]*float64(steps))), steps-1)
		return from, max(int(math.Round(span[1]*float64(steps))), from+1)
	}
	if len(spans) <= height {
		lines = make([]Line, height)
		for i, span := range spans {
			from, to := covered(span, cells)
			lines[height-len(spans)+i] = Cat(
				Faint.Repeat("·", from), style.Repeat("━", to-from), Faint.Repeat("·", cells-to))
		}
		return lines
	}
	dots := [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	// Spans that have room are equally far apart, and as thick as leaves a gap.
	tall, apart := 4*height, 4*height/len(spans)
	if apart > 0 {
		tall = apart * len(spans)
	}
	rows := make([][]rune, (tall+3)/4)
	lines = make([]Line, height)
	for y := range rows {
		rows[y] = make([]rune, max(cells, 0))
	}
	for i, span := range spans {
		from, to := covered(span, 2*cells)
		for down := range max(apart-1, 1) {
			for x, y := from, i*tall/len(spans)+down; x < to; x++ {
				rows[y/4][x/2] |= 0x2800 | dots[y%4][x%2]
			}
		}
	}
	for y, row := range rows {
		for x := range row {
			row[x] = max(row[x], ' ')
		}
		lines[height-len(rows)+y] = Line{{text: string(row), cells: len(row), style: style}}
	}
	return lines
}
