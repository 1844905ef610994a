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
	panes
	plans list
	// shown is the comparison that the cursor belongs to.
	shown *record.Comparison
	// firstPlan is the item of the plans' first line, and stops are the items at which a difference begins.
	firstPlan int
	stops     []int
}

func newCompareScreen(w *workspace) screen {
	s := &compareScreen{panes: panes{work: w}}
	s.on = &s.plans
	return s
}

func (s *compareScreen) layout(cells, height int) block {
	w, c, inner := s.work, s.work.comparison, cells-paneMargin
	sides, question := "modes", "What does re-planning change?"
	if w.onSQLite {
		sides, question = "engines", "How does SQLite fare beside the local engine?"
	}
	if w.isBusy(comparing) {
		return w.waiting("Compare", "Running both sides by turns", cells, height)
	}
	if c == nil {
		return placeholder("Compare", cells, height, text.Bold.Text(question),
			text.Dim.Text("Run the query in both "+sides+" and see the two plans side by side."), nil,
			hintRow(w.compareKey().line("compare the "+sides), s.pickKey().line("pick two runs from the history")),
			w.compareEditKey().line("set an edit beside the run before it"))
	}
	totals := append([]text.Line{view.Verdict(c, inner)}, view.CompareTotals(c, inner)...)
	top := min(len(totals), max(height/2-2, 4)) + 2
	box := text.Box{Title: text.Dotted(text.Plain.Text("Compare"), text.Bold.Text(c.Label))}
	p := s.fill(c, inner)
	if s.shown != c {
		s.shown, s.plans = c, list{}
		s.plans.cursor = s.nextDifference(-1, 1)
	}
	if inner >= view.SideBySideCells {
		p.note = text.Join(text.Gap(2),
			text.Bad.Text("- gone"), text.Good.Text("+ new"), text.Warn.Text("≠ changed"), text.Change.Text("↻ why"))
	}
	return stacked(boxed(box, text.Indent(totals, 1), cells, top), s.place(&s.plans, p, cells, height-top))
}

// fill lists what differs in the rows, the SQL and the CTEs, and then the plans.
func (s *compareScreen) fill(c *record.Comparison, cells int) pane {
	heads, plans := view.ComparePlans(c, cells)
	p, title := pane{title: text.Plain.Text("Differences")}, (text.Accent | text.Bold).Text
	s.stops = nil
	for _, section := range view.CompareSections(c, cells) {
		s.stops = append(s.stops, len(p.items))
		p.items = append(p.items, singles(slices.Concat([]text.Line{title(section.Title)}, section.Lines))...)
		p.items[len(p.items)-1] = append(p.items[len(p.items)-1], nil)
	}
	if len(p.items) > 0 {
		p.items = append(p.items, []text.Line{title("Plans"), heads})
	} else {
		p.title, p.heads = text.Plain.Text("Plans"), []text.Line{heads}
	}
	s.firstPlan, p.items = len(p.items), append(p.items, plans...)
	for i, change := range c.Plan {
		if change.Kind != record.ChangeSame && (i == 0 || c.Plan[i-1].Kind == record.ChangeSame) {
			s.stops = append(s.stops, s.firstPlan+i)
		}
	}
	return p
}

// nextDifference is the next item in a direction where a stretch of differences begins, or else from.
func (s *compareScreen) nextDifference(from, direction int) int {
	at, found := slices.BinarySearch(s.stops, from)
	if direction < 0 || found {
		at += direction
	}
	if at < 0 || at >= len(s.stops) {
		return max(from, 0)
	}
	return s.stops[at]
}

func (s *compareScreen) pickKey() action {
	return bind("p", "pick runs", "pick two runs from the history", just(func() {
		s.work.visit(onQuery)
		s.work.tell(historyWanted{})
		s.work.say(howToCompare)
	}))
}

func (s *compareScreen) actions() []action {
	w, c := s.work, s.work.comparison
	compared := c != nil
	if !compared {
		c = &record.Comparison{}
	}
	open := func(key, help string, side record.Side) action {
		return bind(key, "open "+side.Name, help, func() tea.Cmd { return w.visitRun(side.Run) })
	}
	next := func(step int) { s.plans.choose(s.nextDifference(s.plans.cursor, step)) }
	details := func() {
		change := c.Plan[clamp(s.plans.cursor-s.firstPlan, len(c.Plan))]
		w.read(text.Plain.Text("Difference"), func(cells int) []text.Line { return differenceDetail(c, change, cells) })
	}
	copyReport := func() tea.Cmd { return w.copyLines("the comparison", view.CompareReport(c, pipedCells)) }
	return append(when(compared,
		bindPair("[ ]", "differences", "previous and next difference", next),
		bind("enter", "details", "show a difference in full", just(details)).when(len(c.Plan) > 0 && s.plans.cursor >= s.firstPlan),
		open("o", "open the second run", c.Candidate),
		open("O", "open the first run", c.Baseline),
		copyKey(copyReport).hinted(false),
	), w.compareKey(), w.compareEditKey().hinted(len(w.ran) > 0), s.pickKey(),
		w.exportKey().when(compared), w.settingsKey().when(!compared))
}

// differenceDetail is both sides of a line in full, and the re-plans behind it.
func differenceDetail(c *record.Comparison, change record.PlanChange, cells int) []text.Line {
	lines := sideDetail(c.Baseline, change.Baseline, cells)
	lines = append(lines, sideDetail(c.Candidate, change.Candidate, cells)...)
	for _, index := range change.Replans {
		replan := &c.Candidate.Run.Replans[index]
		lines = append(lines, view.ReplanTitle(replan))
		line := view.FiguresOf(c.Candidate.Run).StepLine(view.Step{Replan: replan})
		lines = append(append(lines, view.ReplanDetail(replan, line, cells)...), nil)
	}
	return lines[:len(lines)-1]
}

// sideDetail ends with a blank line.
func sideDetail(side record.Side, line *record.PlanLine, cells int) []text.Line {
	lines := []text.Line{(text.Accent | text.Bold).Text(side.Name)}
	if line == nil {
		return append(lines, text.Dim.Text("has no such operator here"), nil)
	}
	operator := &record.Operator{
		Kind: line.Kind, Detail: line.Detail, EstimatedRows: line.EstimatedRows, Rows: line.Rows, Seconds: line.Seconds,
	}
	node := view.Node{Operator: operator, In: view.FindStage(side.Run, line.Stage)}
	detail := view.OperatorDetail(side.Run, node, cells)
	lines = append(lines, slices.DeleteFunc(detail, func(line text.Line) bool { return line == nil })...)
	return append(lines, text.Dim.Textf("#%d in stage %d", line.Operator, line.Stage), nil)
}
