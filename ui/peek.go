package ui

import (
	"cmp"
	"context"
	"fmt"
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

// parts are the CTEs and subqueries of the SQL that was read last.
type parts struct {
	sql   string
	all   []Part
	fault error
}

// partAtCursor gives the first part that begins on the cursor's line, or else the innermost around that line.
// While the user types, the innermost around the cursor comes first. Where there is none, the part has no SQL.
func (w *workspace) partAtCursor() (Part, error) {
	sql := w.buffer.Text()
	if sql != w.parts.sql {
		w.parts.all, w.parts.fault = w.bench.Parts(sql)
		w.parts.sql = sql
	}
	start := w.buffer.LineStart()
	line, _, _ := strings.Cut(sql[start:], "\n")
	at := w.buffer.Cursor()
	if !w.editing {
		at = start + len(line) - len(strings.TrimLeft(line, " \t"))
	}
	var around, begun Part
	for _, part := range w.parts.all {
		if part.Start <= at && at <= part.End {
			around = part
		}
		if begun.SQL == nil && start <= part.Start && part.Start < start+len(line) {
			begun = part
		}
	}
	if begun.SQL != nil && (!w.editing || around.SQL == nil) {
		return begun, nil
	}
	return around, w.parts.fault
}

// peekPart shows the rows of the CTE or subquery at the cursor.
func (w *workspace) peekPart() tea.Cmd {
	part, err := w.partAtCursor()
	switch {
	case err != nil:
		w.warn("The query cannot be read: %v", err)
		return nil
	case part.SQL == nil:
		w.warn("Line %d is in no CTE or subquery. r runs the whole query.", w.buffer.Line())
		return nil
	}
	planning := w.stopEditing()
	name := cmp.Or(part.Name, fmt.Sprintf("the subquery on line %d", record.IndexLines(w.parts.sql).Line(part.Start)))
	start := func() tea.Cmd { return w.startPeek(name, part.SQL(), true) }
	if w.needsValues("run", start) {
		return planning
	}
	return tea.Batch(planning, start())
}

func (w *workspace) startPeek(name, sql string, isPart bool) tea.Cmd {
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
			if isPart {
				// Alone, a part may read other tables than the whole, but it must keep the whole's meaning.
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

// peekFault says why a peek failed. A part of a sound query can only fail to be planned if it is correlated.
func peekFault(name string, run *record.Run, ofSoundQuery bool) error {
	fault := run.Error
	if run.Status != record.Failed || fault == nil {
		return nil
	}
	if at := fault.Offset; ofSoundQuery && len(run.Stages) == 0 && at != nil && *at >= 0 && *at < len(run.SQL) {
		const advice = "Peek at the CTE around it, or put a value in that place"
		return fmt.Errorf("%s cannot run alone: it takes %s from the query around it, for each row there. %s",
			name, run.SQL[*at:view.FaultEnd(run.SQL, *at, fault.Length)], advice)
	}
	return fmt.Errorf("%s cannot run alone: %s", name, fault.Message)
}
