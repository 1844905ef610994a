package ui

// This file sorts the Results screen by a column, and counts a column's values.

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// mostCounted is how many of a column's values are listed.
const mostCounted = 200

// order is the job's rows as the user has sorted them. The zero value is the query's own order.
type order struct {
	rows       Sheet
	column     int
	descending bool
	// release frees the rows.
	release context.CancelFunc
}

// sheet is the rows on show.
func (s *resultsScreen) sheet() Sheet {
	if s.order.rows != nil {
		return s.order.rows
	}
	return s.job
}

// mark goes before the name of the column by which the rows are sorted.
func (o order) mark(column int) text.Line {
	switch {
	case o.rows == nil || o.column != column:
		return nil
	case o.descending:
		return (text.Change | text.Bold).Text("▼")
	}
	return (text.Change | text.Bold).Text("▲")
}

func (s *resultsScreen) reorder(next order) {
	if s.order.rows != nil {
		s.order.release()
	}
	s.stopSearch()
	s.order, s.row, s.cells, s.loading, s.problem = next, 0, nil, false, nil
}

func (s *resultsScreen) sortKey() action {
	hint := "sort"
	if s.order.mark(s.column) != nil {
		hint = map[bool]string{false: "reverse", true: "unsort"}[s.order.descending]
	}
	return bind("o", hint, "sort by the column: up, down, not", s.whenWhole(s.sort))
}

func (s *resultsScreen) countKey() action {
	return bind("f", "count", "count the column's values", s.whenWhole(s.count))
}

// whenWhole lets a key work only on a whole result, as the first rows alone would mislead.
func (s *resultsScreen) whenWhole(do func() tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		return s.work.whenIdle(func() tea.Cmd {
			switch {
			case s.run.Status != record.Done || figure.Value(s.run.Rows) > s.job.RowCount():
				s.work.warn("That needs the whole result, and only its first rows are here.")
			case s.job.RowCount() == 0 || len(s.run.Columns) == 0:
				s.work.warn("There are no rows.")
			default:
				return do()
			}
			return nil
		})
	}
}

func (s *resultsScreen) sort() tea.Cmd {
	w, job := s.work, s.job
	next := order{column: s.column, descending: s.order.mark(s.column) != nil}
	if next.descending && s.order.descending {
		s.reorder(order{})
		return nil
	}
	kept, release := context.WithCancel(w.ctx)
	sort := func(ctx context.Context, _ *activity) (Sheet, error) {
		rows, err := job.Sort(ctx, next.column, next.descending)
		if err == nil {
			w.workers.Go(func() {
				<-kept.Done()
				_ = rows.Close()
			})
		}
		return rows, err
	}
	return begin(w, arranging, "sorting", sort, func(rows Sheet, err error) tea.Cmd {
		if _, shown := w.rows(); shown != job || !w.succeeded(err) {
			release()
			return nil
		}
		next.rows, next.release = rows, release
		s.reorder(next)
		return nil
	})
}

func (s *resultsScreen) count() tea.Cmd {
	w, job, column, name := s.work, s.job, s.column, s.run.Columns[s.column].Name
	count := func(ctx context.Context, _ *activity) (*Counts, error) { return job.Count(ctx, column, mostCounted) }
	return begin(w, arranging, "counting", count, func(counts *Counts, err error) tea.Cmd {
		if _, shown := w.rows(); shown == job && w.succeeded(err) {
			w.read(text.Dotted(text.Info.Text(name), text.Plain.Textf("%s in %s",
				figure.Plural(counts.Distinct, "value"), figure.Plural(counts.Rows, "row"))), counts.lines)
		}
		return nil
	})
}

func (c *Counts) lines(cells int) []text.Line {
	tallies := make([]view.Tally, len(c.Values))
	for i, value := range c.Values {
		tallies[i] = view.Tally{Value: view.Value(value.Text).Clip(cells / 2), Rows: value.Rows}
		if value.Null {
			tallies[i].Value = view.Null()
		}
	}
	return view.Tallies(tallies, c.Rows, figure.Exact(c.Distinct-int64(len(c.Values))), cells)
}
