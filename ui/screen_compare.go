package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// compareScreen sets two runs side by side.
type compareScreen struct {
	focus
	m     *model
	plans list
	// shown is the comparison that the cursor belongs to.
	shown *record.Comparison
}

func newCompareScreen(m *model) *compareScreen {
	s := &compareScreen{m: m}
	s.on = &s.plans
	return s
}

func (s *compareScreen) draw(cells, height int) []text.Line {
	c := s.m.comparison
	if s.m.isBusy(comparing) {
		return placeholder("Compare", cells, height, text.Bold.Text("Running both modes by turns"), nil, meter(s.m.activity.progress, min(cells/2, 40)))
	}
	if c == nil {
		return placeholder("Compare", cells, height, text.Bold.Text("What does re-planning change?"),
			text.Dim.Text("Run the query in both modes and see the two plans side by side."), nil,
			hintRow(hint{"c", "compare the modes"}, hint{"p", "pick two runs from the history"}))
	}
	if s.shown != c {
		s.shown, s.plans = c, list{}
		s.plans.cursor = s.nextDifference(-1, 1)
	}
	totals := append([]text.Line{view.Verdict(c, cells-paneMargin)}, view.CompareTotals(c, cells-paneMargin)...)
	totals = totals[:min(len(totals), max(height/2-2, 4))]
	top := text.Box{Title: text.Dotted(text.Plain.Text("Compare"), text.Bold.Text(c.Label))}.Draw(text.Indent(totals, 1), cells, len(totals)+2)
	heads, items := view.ComparePlans(c, cells-paneMargin)
	p := pane{title: text.Plain.Text("Plans"), heads: []text.Line{heads}, items: items}
	if cells-paneMargin >= view.SideBySideCells {
		p.note = text.Join(text.Gap(2), text.Bad.Text("- gone"), text.Good.Text("+ new"), text.Warn.Text("≠ changed"), text.Change.Text("↻ why"))
	}
	return append(top, s.m.drawPane(&s.plans, p, cells, height-len(top))...)
}

// nextDifference is the next line in a direction where a stretch of differences begins, or else from.
func (s *compareScreen) nextDifference(from, direction int) int {
	plan := s.m.comparison.Plan
	for i := from + direction; i >= 0 && i < len(plan); i += direction {
		if plan[i].Kind != record.ChangeSame && (i == 0 || plan[i-1].Kind == record.ChangeSame) {
			return i
		}
	}
	return max(from, 0)
}

func (s *compareScreen) press(key string) (tea.Cmd, bool) {
	m, c := s.m, s.m.comparison
	switch {
	case key == "p":
		m.visit(onQuery)
		m.editor.on = &m.editor.history
		m.say("Mark one run with space, then press c on the other.")
	case c == nil:
		return nil, false
	case key == "[" || key == "]":
		s.plans.choose(s.nextDifference(s.plans.cursor, stepOf(key, "[", "]")))
	case key == "enter" && len(c.Plan) > 0:
		change := c.Plan[clamp(s.plans.cursor, len(c.Plan))]
		m.dialog = newReader(m, text.Plain.Text("Difference"), func(cells int) []text.Line { return differenceDetail(c, change, cells) })
	case key == "o" || key == "O":
		side := c.Candidate
		if key == "O" {
			side = c.Baseline
		}
		return m.whenIdle(func() tea.Cmd {
			m.open(side.Run)
			m.visit(onStages)
			return nil
		}), true
	default:
		return nil, false
	}
	return nil, true
}

// differenceDetail is both sides of a line in full, and the decisions behind it.
func differenceDetail(c *record.Comparison, change record.PlanChange, cells int) []text.Line {
	var lines []text.Line
	describe := func(side record.Side, line *record.PlanLine) {
		lines = append(lines, (text.Accent | text.Bold).Text(side.Name))
		if line == nil {
			lines = append(lines, text.Dim.Text("has no such operator here"), nil)
			return
		}
		node := view.Node{Operator: &record.Operator{Kind: line.Kind, Detail: line.Detail, EstimatedRows: line.EstimatedRows, Rows: line.Rows, Seconds: line.Seconds},
			In: view.FindStage(side.Run, line.Stage)}
		lines = slices.Concat(lines, slices.DeleteFunc(view.OperatorDetail(node, cells), func(line text.Line) bool { return line == nil }),
			[]text.Line{text.Dim.Textf("#%d in stage %d", line.Operator, line.Stage), nil})
	}
	describe(c.Baseline, change.Baseline)
	describe(c.Candidate, change.Candidate)
	for _, index := range change.Replans {
		replan := &c.Candidate.Run.Replans[index]
		lines = slices.Concat(lines, []text.Line{view.ReplanTitle(replan)}, view.ReplanDetail(replan, cells), []text.Line{nil})
	}
	return lines[:len(lines)-1]
}

func (s *compareScreen) hints() []hint {
	c := s.m.comparison
	if c == nil {
		return []hint{{"c", "compare"}, {"p", "pick runs"}, {"s", "settings"}}
	}
	return []hint{{"[ ]", "differences"}, {"enter", "details"}, {"o", "open " + c.Candidate.Name}, {"O", "open " + c.Baseline.Name},
		{"c", "again"}, {"p", "pick runs"}, {"x", "export"}}
}

func (s *compareScreen) clipboard() (what, content string) {
	if s.m.comparison == nil {
		return "", ""
	}
	return "the comparison", plainText(view.CompareReport(s.m.comparison, pipedCells))
}
