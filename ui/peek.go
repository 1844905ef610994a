package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/view"
)

// peek is a query that runs only to show its rows: a table's, a CTE's or a subquery's. It stands in for the
// result until the user leaves the Results screen, and changes neither the query nor the run on show.
type peek struct {
	name    string
	run     *record.Run
	job     Job
	release context.CancelFunc
}

// rows gives the record and the job whose rows the Results screen shows. Either may be nil.
func (w *workspace) rows() (*record.Run, Job) {
	if w.peek != nil {
		return w.peek.run, w.peek.job
	}
	return w.run, w.job
}

func (w *workspace) endPeek() {
	if w.peek != nil {
		w.peek.release()
		w.peek = nil
		w.tell(rowsReplaced{})
	}
}

// subqueries are the CTEs and subqueries of the SQL that was read last.
type subqueries struct {
	sql   string
	all   []Subquery
	fault error
}

// subqueryAtCursor gives the first that begins on the cursor's line, or else the innermost around that line.
// While the user types, the innermost around the cursor comes first. Where there is none, the result has no SQL.
func (w *workspace) subqueryAtCursor() (Subquery, error) {
	sql := w.buffer.Text()
	if sql != w.subqueries.sql {
		w.subqueries.all, w.subqueries.fault = w.bench.Subqueries(sql)
		w.subqueries.sql = sql
	}
	start := w.buffer.LineStart()
	line, _, _ := strings.Cut(sql[start:], "\n")
	at := w.buffer.Cursor()
	if !w.editing {
		at = start + len(line) - len(strings.TrimLeft(line, " \t"))
	}
	var around, begun Subquery
	for _, subquery := range w.subqueries.all {
		if subquery.Start <= at && at <= subquery.End {
			around = subquery
		}
		if begun.SQL == nil && start <= subquery.Start && subquery.Start < start+len(line) {
			begun = subquery
		}
	}
	if begun.SQL != nil && (!w.editing || around.SQL == nil) {
		return begun, nil
	}
	return around, w.subqueries.fault
}

// peekAtCursor shows the rows of the CTE or subquery at the cursor.
func (w *workspace) peekAtCursor() tea.Cmd {
	subquery, err := w.subqueryAtCursor()
	switch {
	case err != nil:
		w.warn("The query cannot be read: %v", err)
		return nil
	case subquery.SQL == nil:
		w.warn("Line %d is in no CTE or subquery. r runs the whole query.", w.buffer.Line())
		return nil
	}
	planning := w.stopEditing()
	line := record.IndexLines(w.subqueries.sql).Line(subquery.Start)
	name := cmp.Or(subquery.Name, fmt.Sprintf("the subquery on line %d", line))
	start := func() tea.Cmd { return w.startPeek(name, subquery.SQL(w.isColumn), true) }
	if w.needsValues("run", start) {
		return planning
	}
	return tea.Batch(planning, start())
}

func (w *workspace) isColumn(name string) bool {
	return slices.ContainsFunc(w.tables, func(table Table) bool {
		return slices.ContainsFunc(table.Columns, func(c record.Column) bool { return strings.EqualFold(c.Name, name) })
	})
}

func (w *workspace) startPeek(name, sql string, isSubquery bool) tea.Cmd {
	return w.whenIdle(func() tea.Cmd {
		whole, wholeSettings, settings := w.query, w.querySettings(), w.settingsFor(sql)
		kept, release := context.WithCancel(w.ctx)
		p := &peek{name: name, release: release}
		w.visit(onResults)
		w.peek = p
		w.tell(rowsReplaced{})
		var job Job
		execute := func(ctx context.Context, a *activity) (*record.Run, error) {
			defer context.AfterFunc(kept, a.cancel)()
			sound := false
			if isSubquery {
				// Alone, a subquery may read other tables than the whole, but it must keep the whole's meaning.
				if planned, err := w.bench.Explain(ctx, whole, wholeSettings); err == nil {
					settings.Dialect, sound = cmp.Or(planned.Dialect, settings.Dialect), planned.Error == nil
				}
			}
			var err error
			if job, err = w.startJob(ctx, kept, Query{SQL: sql, Label: name, Peek: true}, settings); err != nil {
				return nil, err
			}
			run := watch(job, func(run *record.Run) { a.publish(func() { p.run, p.job = run, job }) })
			return run, peekFault(name, run, sound)
		}
		return begin(w, peeking, "running "+name, execute, func(run *record.Run, err error) tea.Cmd {
			if p.run, p.job = run, job; err != nil && w.peek == p {
				w.goTo(w.back)
				w.succeeded(err)
			}
			return nil
		})
	})
}

// peekFault says why a peek failed. Of a sound query, only a correlated subquery cannot be planned.
func peekFault(name string, run *record.Run, ofSoundQuery bool) error {
	fault := run.Error
	if run.Status != record.Failed || fault == nil {
		return nil
	}
	if at := fault.Offset; ofSoundQuery && len(run.Stages) == 0 && at != nil && *at >= 0 && *at < len(run.SQL) {
		return fmt.Errorf("%s is correlated, so it cannot run alone: it takes %s from the query around it",
			name, run.SQL[*at:view.FaultEnd(run.SQL, *at, fault.Length)])
	}
	return fmt.Errorf("%s cannot run alone: %s", name, fault.Message)
}
