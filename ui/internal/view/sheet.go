package view

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

const sheetLabel = 12

// sheet collects labelled values, and leaves out the empty ones.
type sheet struct {
	cells int
	lines []text.Line
}

func (s *sheet) add(label string, value text.Line) {
	if len(value) > 0 {
		head := text.Dim.Text(label + " ")
		s.lines = append(s.lines, text.Hang(head.Fit(max(head.Width(), sheetLabel)), value, s.cells)...)
	}
}

func (s *sheet) say(label, value string) { s.add(label, text.Plain.Text(value)) }

// optional spells a figure, and gives nothing for an unknown one.
func optional[T any](value *T, spell func(T) string) string {
	if value == nil {
		return ""
	}
	return spell(*value)
}

func (s *sheet) spill(spilled, readBack *int64) {
	var parts []text.Line
	if figure.Value(spilled) > 0 {
		parts = append(parts, text.Warn.Text(figure.Bytes(*spilled)+" written"))
	}
	if figure.Value(readBack) > 0 {
		parts = append(parts, text.Warn.Text(figure.Bytes(*readBack)+" read back"))
	}
	s.add("spill", text.Dotted(parts...))
}

func (s *sheet) partitions(exchange *record.Exchange, room int, colour text.Style) {
	var sizes []float64
	for _, partition := range exchange.Partitions {
		if partition.Rows == nil {
			return
		}
		sizes = append(sizes, float64(*partition.Rows))
	}
	if len(sizes) < 2 || slices.Max(sizes) <= 0 {
		return
	}
	// With more partitions than bars, a bar shows the largest of its share.
	shown := make([]float64, min(len(sizes), max(room/2, 4)))
	for i, size := range sizes {
		at := i * len(shown) / len(sizes)
		shown[at] = max(shown[at], size)
	}
	used := slices.DeleteFunc(slices.Sorted(slices.Values(sizes)), func(size float64) bool { return size <= 0 })
	largest, median := used[len(used)-1], used[(len(used)-1)/2]
	balance, ceiling := text.Dim.Textf("even, %s rows each", figure.Count(int64(median))), max(largest, 2*median)
	switch {
	case 2*len(used) <= len(sizes):
		balance = text.Dim.Textf("%d of %d hold rows", len(used), len(sizes))
	case largest >= 1.25*median:
		balance = text.Dim.Text("largest is " + figure.Factor(largest/median) + "× the median")
	}
	var bars text.Line
	for _, size := range shown {
		bars = text.Cat(bars, text.Columns([]float64{size}, ceiling, 1, colour)[0], text.Gap(1))
	}
	s.add("partitions", text.Cat(bars, balance))
	if hot := exchange.HotKey; hot != nil {
		s.add("hot key", text.Warn.Text(fmt.Sprintf("%s holds %s of the rows", hot.Value, figure.Percent(hot.Share))))
	}
}
