package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/view"
)

// This file ties the lines in the editor to the figures and operators of a run.

// measured is the last run of the query in the editor. It outlives an edit, and the plan that follows the edit.
type measured struct {
	run *record.Run
	// costs is made when it is first drawn. kept pairs the run's lines with those of text.
	costs *view.Costs
	kept  editor.Kept
	text  string
}

// noteMeasured is told of each record that comes on show.
func (w *workspace) noteMeasured(run *record.Run) {
	if run != nil && run.Status != record.Planned && (run.Status != record.Failed || len(run.Stages) > 0) {
		w.measured = measured{run: run}
	} else if last := w.measured.run; last != nil && last.Status == record.Running {
		w.measured = measured{}
	}
}

// costs gives the figures of the query's lines, or nil if there are none.
func (w *workspace) costs() *view.Costs {
	m := &w.measured
	if m.run == nil {
		return nil
	}
	// The local engine has no lines yet while it plans, and the others never have any.
	isLocal := m.run.Engine != record.EngineSpark && m.run.Engine != record.EngineSQLite
	awaited := isLocal && m.run.Status == record.Running
	if len(m.run.Lines) == 0 && !awaited {
		return nil
	}
	if text := w.buffer.Text(); m.costs == nil || m.text != text {
		m.kept, m.text = editor.KeptLines(m.run.SQL, text), text
	}
	if m.costs == nil {
		m.costs = view.CostsOf(m.run)
	}
	return m.costs
}

// showLine moves the editor's cursor to a line of a run's SQL, and reports whether that line is still there.
func (w *workspace) showLine(run *record.Run, line int) bool {
	now := editor.KeptLines(run.SQL, w.buffer.Text()).After[line]
	if now > 0 {
		w.buffer.ShowLine(now)
	}
	return now > 0
}

// visitLine goes to a line of a run's SQL, on the Query screen.
func (w *workspace) visitLine(run *record.Run, line int) {
	switch {
	case line == 0:
		w.warn("This has no line in the SQL.")
	case !w.showLine(run, line):
		w.warn("Line %d has been changed since.", line)
	default:
		if w.active != onQuery {
			w.visit(onQuery)
		}
		w.tell(lineShown{})
	}
}

// lineKey leads from what a screen has selected to its line, which is 0 if it has none.
func (w *workspace) lineKey(line func(view.Figures) int) action {
	visit := func() { w.visitLine(w.run, line(view.FiguresOf(w.run))) }
	return bind("o", "its SQL", "go to its line of SQL", just(visit))
}

// operatorAtCursor is the operator of the record on show that belongs most to the cursor's line.
func (w *workspace) operatorAtCursor() (view.Node, bool) {
	if !w.hasStages() {
		return view.Node{}, false
	}
	line := editor.KeptLines(w.run.SQL, w.buffer.Text()).Before[w.buffer.Line()]
	if line == 0 {
		return view.Node{}, false
	}
	return view.FiguresOf(w.run).OperatorAt(line)
}

func (w *workspace) visitOperators() tea.Cmd {
	node, found := w.operatorAtCursor()
	if !found {
		w.warn("No operator comes from line %d. i edits it.", w.buffer.Line())
		return nil
	}
	w.endReplay()
	w.visit(onStages)
	w.tell(operatorWanted{stage: node.In.ID, operator: &node.ID})
	return nil
}
