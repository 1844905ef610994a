package text

import "math"

// Bar draws a fraction of a width, to an eighth of a cell. Any fraction above zero shows.
func Bar(fraction float64, cells int, style Style) Line {
	eighths := steps(fraction, cells*8)
	bar := style.Repeat("█", eighths/8)
	if part := eighths % 8; part > 0 {
		bar = Cat(bar, style.Text(string([]rune(" ▏▎▍▌▋▊▉")[part])))
	}
	return bar.Fit(cells)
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

func steps(fraction float64, of int) int {
	if !(fraction > 0) || of <= 0 {
		return 0
	}
	return max(int(math.Round(min(fraction, 1)*float64(of))), 1)
}

// PairedBar draws two fractions on one line: the first dim in the upper half,
// the second in the accent colour in the lower half.
func PairedBar(upper, lower float64, cells int) Line {
	above, below := steps(upper, cells), steps(lower, cells)
	both := min(above, below)
	return Cat(paired.Repeat("▄", both), Dim.Repeat("▀", above-both), Accent.Repeat("▄", below-both))
}
