package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// From these widths on, the steps and the findings stand beside the SQL, and then the lists do too.
const (
	costsBeside = 116
	listsBeside = 200
)

// layoutCosts is the screen during and after a run: the SQL with its figures, the steps and the findings.
func (s *queryScreen) layoutCosts(costs *view.Costs, cells, height int) block {
	s.shares = costs.Shares()
	wanted := func(cells int) int {
		return max(lineCount(findingItems(costs.Run, costs.Findings, cells-paneMargin, false)), 1) + 2
	}
	if cells >= costsBeside {
		right := min(max(cells*3/10, 36), 56)
		steps := min(len(s.shares)+3, max(height-wanted(right), height/3))
		side := stacked(s.layoutSteps(costs, right, steps), s.layoutFindings(costs, right, height-steps))
		return beside(s.layoutEditor(cells-right, height), side)
	}
	left := min(cells/3, 36)
	if cells < 76 {
		left = 0
	}
	below := min(max(wanted(cells-left), min(len(s.shares)+2, 6)), max(height*3/7, 3))
	if s.on == &s.findings {
		below = max(below, min(wanted(cells-left), height*2/3))
	}
	findings := s.layoutFindings(costs, cells-left, below)
	switch {
	case left > 0:
		findings = beside(s.layoutSteps(costs, left, below), findings)
	case s.on == &s.steps:
		findings = s.layoutSteps(costs, cells, below)
	}
	return stacked(s.layoutEditor(cells, height-below), findings)
}

func (s *queryScreen) layoutSteps(costs *view.Costs, cells, height int) block {
	heads, lines := costs.ShareTable(s.shares, cells-paneMargin)
	p := pane{title: text.Plain.Text("Steps"), items: singles(lines)}
	if len(lines)+3 <= height {
		p.heads = []text.Line{heads}
	}
	return s.place(&s.steps, p, cells, height)
}

func (s *queryScreen) layoutFindings(costs *view.Costs, cells, height int) block {
	p := findingsPane(costs.Run, costs.Findings, cells, height, s.on == &s.findings)
	if s.work.isEdited() {
		p.note = text.Warn.Text("before the edit")
	}
	return s.place(&s.findings, p, cells, height)
}

// selectedLine is the line, in the run's SQL, of the step or the finding at the cursor. It may be 0.
func (s *queryScreen) selectedLine(costs *view.Costs) int {
	if share, ok := atCursor(&s.panes, &s.steps, s.shares); ok {
		return share.Line
	}
	finding, _ := findingAt(&s.findings, costs.Findings)
	return figure.Value(finding.Line)
}

// followSelection keeps the SQL at the line of the step or the finding that has the focus.
func (s *queryScreen) followSelection(costs *view.Costs) {
	line := 0
	if s.on == &s.steps || s.on == &s.findings {
		s.on.cursor = clamp(s.on.cursor, len(s.on.items))
		line = s.selectedLine(costs)
	}
	if line != s.followed {
		s.followed = line
		s.work.showLine(costs.Run, line)
	}
}

// annotate sets a run's figures beside the rows of the editor. A line that was edited has none.
func (s *queryScreen) annotate(costs *view.Costs, shown editor.View, margin text.Grid, cells int) []text.Line {
	w := s.work
	lines := make([]text.Line, len(shown.Lines))
	for y, line := range shown.Lines {
		row := shown.Rows[y]
		var figures text.Line
		if was := w.measured.kept.Before[row.Line]; row.First {
			figures = costs.Beside(margin, was)
			if note := costs.After(was, cells-margin.Width()-row.Width-4); note != nil && !w.editing {
				line = line.Put(line.Width()-note.Width()-1, note)
			}
		}
		choose := &pointTag{func(int) {
			s.on = nil
			w.buffer.MoveToLine(row.Line)
		}}
		lines[y] = text.Cat(figures.Fit(margin.Width()).Tag(choose), line)
	}
	return lines
}

// aboutLine is the foot of the editor: all that was measured on the cursor's line, as far as a height allows.
func (s *queryScreen) aboutLine(costs *view.Costs, cells, height int) []text.Line {
	line := s.work.buffer.Line()
	about := text.Dotted(costs.About(s.work.measured.kept.Before[line])...)
	if len(about) == 0 || height < 2 {
		return nil
	}
	lines := text.Hang(text.Accent.Textf(" line %d  ", line), about, cells-1)
	return slices.Concat([]text.Line{text.Faint.Repeat("─", cells)}, lines[:min(len(lines), height-1)])
}

// costActions are the keys of the steps and the findings.
func (s *queryScreen) costActions() []action {
	w, costs := s.work, s.work.costs()
	inPane := s.on == &s.steps || s.on == &s.findings
	atLine := func(then func() tea.Cmd) func() tea.Cmd {
		return func() tea.Cmd {
			if line := s.selectedLine(costs); !w.showLine(costs.Run, line) {
				w.visitLine(costs.Run, line) // This says why it cannot.
				return nil
			}
			return then()
		}
	}
	toEditor := just(func() { s.on = nil })
	toOperator := func() tea.Cmd {
		finding, _ := findingAt(&s.findings, costs.Findings)
		if s.on != &s.findings || finding.Stage == nil || costs.Run != w.run {
			return atLine(w.visitOperators)()
		}
		w.endReplay()
		w.visit(onStages)
		w.tell(operatorWanted{*finding.Stage, finding.Operator})
		return nil
	}
	toFindings := bind("f", "findings", "go to the findings", just(func() { s.on = &s.findings }))
	tryIt := w.tuneKey()
	if costs != nil && s.on == &s.findings {
		finding, _ := findingAt(&s.findings, costs.Findings)
		tryIt = w.tuneFindingKey(costs.Run, finding)
	}
	return when(costs != nil, append(when(inPane,
		bind("enter", "go to its line", "on a step or finding: go to its line", atLine(toEditor)),
		bind("o", "operators", "", toOperator),
		tryIt,
		bind("p", "peek at rows", "", atLine(w.peekAtCursor)),
		bind("esc|f", "SQL", "", toEditor).when(w.activity == nil),
		w.runKey(),
	), toFindings.hinted(s.on == nil))...)
}

// showCause puts the cursor on the line that matters most, unless the user has moved it since the run began.
func (s *queryScreen) showCause() {
	w := s.work
	untouched := !w.editing && w.buffer.Cursor() == s.rested
	if costs := w.costs(); costs != nil && untouched && w.run.Status != record.Failed {
		w.showLine(costs.Run, costs.FirstLine())
	}
}
