package ui

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// block is a rectangle that has been laid out. Calling it draws it, and changes no state.
type block func() []text.Line

func beside(left, right block) block {
	return func() []text.Line { return text.Beside(left(), right()) }
}

// stacked sets blocks one below the other, and passes over those that are nil.
func stacked(blocks ...block) block {
	return func() (lines []text.Line) {
		for _, draw := range blocks {
			if draw != nil {
				lines = append(lines, draw()...)
			}
		}
		return lines
	}
}

func boxed(box text.Box, content []text.Line, cells, height int) block {
	return func() []text.Line { return box.Draw(content, cells, height) }
}

// placeholder fills a screen that has nothing to show yet.
func placeholder(title string, cells, height int, lines ...text.Line) block {
	box := text.Box{Title: text.Plain.Text(title), Focused: true}
	return boxed(box, text.Middle(lines, cells-2, height-2), cells, height)
}

// waiting fills a screen with the progress of the current activity.
func (w *workspace) waiting(title, label string, cells, height int) block {
	return placeholder(title, cells, height, text.Bold.Text(label), nil, meter(w.activity.progress, min(cells/2, 40)))
}

// withoutPlan fills a screen when there is no record, or only that of a query that could not be planned.
func (w *workspace) withoutPlan(title string, cells, height int) block {
	switch {
	case w.isBusy(opening):
		return w.waiting(title, w.activity.label, cells, height)
	case w.run != nil && w.run.Error != nil:
		hints := hintRow(onQuery.hint("edit the query"), w.sourceKey().line(""))
		lines := slices.Concat([]text.Line{nil}, view.Fault(w.run.SQL, w.run.Error, cells-6), []text.Line{nil, hints})
		return boxed(text.Box{Title: text.Plain.Text(title), Focused: true}, text.Indent(lines, 2), cells, height)
	case w.run != nil && w.run.Status != record.Running:
		return placeholder(title, cells, height, text.Dim.Text("This record holds no stages."))
	case w.hasQuery():
		return placeholder(title, cells, height, text.Dim.Text("Planning "+cmp.Or(w.query.Label, "the query")+"…"))
	}
	hints := hintRow(onQuery.hint("write or pick one"), w.sourceKey().line(""))
	return placeholder(title, cells, height, text.Bold.Text("No query yet"), nil, hints)
}
