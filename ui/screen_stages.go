package ui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// stagesScreen shows a run's stages, re-plans and findings, or else the operators of one stage.
type stagesScreen struct {
	panes
	steps, findings, preview list
	operators, detail        list
	// inside says that one stage's operators are shown.
	inside bool
	// visited says that the stage was opened from its line of SQL, to which esc leads back.
	visited bool
	// found are the findings on show.
	found []record.Finding
}

func newStagesScreen(w *workspace) screen {
	s := &stagesScreen{panes: panes{work: w}}
	s.reset()
	return s
}

func (s *stagesScreen) reset() {
	*s = stagesScreen{panes: panes{s.work, &s.steps}, preview: list{pager: true}, detail: list{pager: true}}
}

func (s *stagesScreen) notify(e event) {
	switch e := e.(type) {
	case operatorWanted:
		s.open(e)
		s.visited = true
	case runReplaced, replayEntered:
		s.reset()
	}
}

// selected is the step at the cursor. Until the user moves it, the cursor
// follows the running stage, and then rests on the slowest.
func (s *stagesScreen) selected(run *record.Run) view.Step {
	steps := view.Steps(run)
	if !s.steps.moved {
		longest := -1.0
		for i, step := range steps {
			if step.Stage == nil {
				continue
			}
			if step.Stage.Status == record.Running {
				s.steps.cursor = i
				break
			}
			seconds := figure.Value(step.Stage.Seconds)
			if seconds > longest || run.Status == record.Running && step.Stage.Status == record.Done {
				s.steps.cursor, longest = i, seconds
			}
		}
	}
	return steps[clamp(s.steps.cursor, len(steps))]
}

func (s *stagesScreen) layout(cells, height int) block {
	if !s.work.hasStages() {
		return s.work.withoutPlan("Stages", cells, height)
	}
	run := s.work.replayed()
	step := s.selected(run)
	s.found = run.Findings()
	s.findings.pager = len(s.found)+len(run.Warnings) == 0 && run.Status != record.Failed && run.SQL != ""
	if s.inside && step.Stage == nil {
		s.leave()
	}
	switch {
	case s.inside:
		return s.layoutInside(run, step.Stage, cells, height)
	case cells >= 190:
		return s.layoutWide(run, step, cells, height)
	case cells >= 100 && height >= 24:
		top, right := min(stepsHeight(run, cells, height*5/8), height*5/8), max(cells*3/8, 40)
		if run.Status == record.Planned {
			right = cells / 2
		}
		return stacked(
			s.layoutSteps(run, cells, top, cells < totalsInHeader),
			beside(s.layoutPreview(run, step, cells-right, height-top), s.layoutFindings(run, right, height-top)),
		)
	}
	return s.layoutSmall(run, step, cells, height)
}

// layoutWide has two columns, and adds the timeline and the query where they fit.
func (s *stagesScreen) layoutWide(run *record.Run, step view.Step, cells, height int) block {
	w, left := s.work, cells*11/20
	top := min(stepsHeight(run, left, height*3/4), height*3/4)
	middle := height - top
	var timeline, query block
	findings := lineCount(findingItems(run, s.found, left-paneMargin, false))
	if rest := middle - max(findings, 4) - 2; rest >= 16 && w.hasTimes() {
		box := text.Box{Title: text.Plain.Text("Timeline"), Note: onTimeline.hint("open"), Tag: onTimeline}
		timeline = func() []text.Line {
			plot := view.NewTimeline(w.run, left-paneMargin).Draw(rest-2, w.replay.moment)
			return box.Draw(text.Indent(plot, 1), left, rest)
		}
		middle -= rest
	}
	right, preview := cells-left, height
	if height >= 40 && !s.findings.pager {
		preview = height / 2
		sql := w.highlighted(run.SQL, right-2, height-preview-2)
		query = boxed(text.Box{Title: text.Plain.Text("Query")}, sql, right, height-preview)
	}
	return beside(
		stacked(s.layoutSteps(run, left, top, false), s.layoutFindings(run, left, middle), timeline),
		stacked(s.layoutPreview(run, step, right, preview), query),
	)
}

// layoutSmall has one column. The findings and then the preview get what room the stages leave.
func (s *stagesScreen) layoutSmall(run *record.Run, step view.Step, cells, height int) block {
	below := 0
	if items := findingItems(run, s.found, cells-paneMargin, false); !s.findings.pager || s.on == &s.findings {
		// The first finding is the answer to the user's question, so it is shown whole.
		least := min(lineCount(items[:min(len(items), 1)])+len(items)+1, height*2/5)
		below = max(min(lineCount(items)+2, height-len(view.Steps(run))-4), least, 3)
	}
	top := height - below
	var preview block
	if rest := top - stepsHeight(run, cells, top); rest >= 7 {
		preview, top = s.layoutPreview(run, step, cells, rest), top-rest
	}
	return stacked(s.layoutSteps(run, cells, top, cells < totalsInHeader), preview, s.layoutFindings(run, cells, below))
}

// stepsHeight is the height that the pane of stages would use, if it were offered the most.
func stepsHeight(run *record.Run, cells, most int) int {
	_, items := view.StageTable(run, cells-paneMargin, most-3, -1)
	return lineCount(items) + 3
}

func (s *stagesScreen) layoutSteps(run *record.Run, cells, height int, withTotals bool) block {
	heads, items := view.StageTable(run, cells-paneMargin, height-3, s.steps.cursor)
	p := pane{title: text.Plain.Text("Stages"), heads: []text.Line{heads}, items: items, markIdle: true}
	steps := view.Steps(run)
	s.steps.searchable = func(index int) text.Line {
		whole := text.Join(text.Gap(1), items[index]...)
		if stage := steps[index].Stage; stage != nil {
			return text.Cat(whole, text.Plain.Text(" "+stage.Name+" "+strings.Join(view.Names(stage), " ")))
		}
		return whole
	}
	if withTotals && run.Status != record.Planned {
		p.note = view.Leading(view.Totals(run), cells-16)
	} else if n := len(run.Replans); n > 0 {
		p.note = text.Change.Text("↻ " + figure.Plural(n, "re-plan"))
	}
	return s.place(&s.steps, p, cells, height)
}

// layoutFindings shows the query where there is nothing else to say.
func (s *stagesScreen) layoutFindings(run *record.Run, cells, height int) block {
	p := findingsPane(run, s.found, cells, height, s.on == &s.findings)
	if s.findings.pager {
		lines := s.work.highlighted(run.SQL, cells-paneMargin, 200)
		p = pane{title: text.Plain.Text("Query"), note: view.AllClear(run, s.found), items: singles(lines)}
	}
	return s.place(&s.findings, p, cells, height)
}

func (s *stagesScreen) layoutPreview(run *record.Run, step view.Step, cells, height int) block {
	inner := cells - paneMargin
	if step.Stage == nil {
		title, lines := view.StepDetail(run, step, inner)
		return s.place(&s.preview, pane{title: title, items: singles(lines)}, cells, height)
	}
	nodes, facts := view.Tree(step.Stage.Root, step.Stage, nil), view.StageFacts(run, step.Stage, inner)
	heads, items := view.OperatorTable(run, nodes, inner, true)
	if lineCount(items) > height-3 {
		_, items = view.OperatorTable(run, nodes, inner, false)
	}
	p := pane{title: view.StageTitle(step.Stage), note: view.Status(step.Stage.Status), heads: []text.Line{heads}}
	p.items = singles(slices.Concat(slices.Concat(items...), []text.Line{nil}, facts))
	return s.place(&s.preview, p, cells, height)
}

func (s *stagesScreen) layoutInside(run *record.Run, stage *record.Stage, cells, height int) block {
	nodes := view.Tree(stage.Root, stage, nil)
	listWidth, detailWidth := cells, cells
	if cells >= 150 {
		detailWidth = cells * 2 / 5
		listWidth = cells - detailWidth
	}
	heads, items := view.OperatorTable(run, nodes, listWidth-paneMargin, true)
	s.operators.searchable = func(index int) text.Line {
		return text.Cat(text.Join(text.Gap(1), items[index]...), text.Gap(1), nodes[index].Searchable())
	}
	operators := pane{
		title: view.StageTitle(stage), note: view.Status(stage.Status),
		heads: []text.Line{heads}, items: items, markIdle: true, footFollows: true,
	}
	if facts := view.StageFacts(run, stage, listWidth-paneMargin); height >= 30 && len(facts) > 0 {
		operators.foot = append([]text.Line{nil}, facts...)
	}
	detail := pane{title: text.Plain.Text("Operator")}
	if len(nodes) > 0 {
		node := nodes[clamp(s.operators.cursor, len(nodes))]
		detail.title = operatorTitle(node)
		detail.items = singles(view.OperatorDetail(run, node, detailWidth-paneMargin))
	}
	if listWidth < cells {
		return beside(
			s.place(&s.operators, operators, listWidth, height),
			s.place(&s.detail, detail, detailWidth, height),
		)
	}
	top := min(lineCount(items)+len(operators.foot)+3, height*3/5)
	if s.on == &s.detail && len(detail.items)+2 > height-top {
		top, operators.foot = min(top, max(height/4, 4)), nil
	}
	return stacked(s.place(&s.operators, operators, cells, top), s.place(&s.detail, detail, cells, height-top))
}

func (s *stagesScreen) actions() []action {
	w := s.work
	inFindings, inDetail := s.on == &s.findings, s.on == &s.detail
	// The overview is the list of stages, where the footer offers the ways to run the query.
	overview := !s.inside && !inFindings
	resting := overview && w.replay.moment == nil
	started := w.hasStages() && w.run.Status != record.Planned
	finding, _ := findingAt(&s.findings, s.found)
	toSteps, toFindings := just(s.leave), just(func() { s.inside, s.on = false, &s.findings })
	return slices.Concat(
		[]action{w.runKey().when(resting)},
		when(s.inside,
			bind("esc", "back", "", just(s.goBack)).when(w.back == onQuery && s.visited && !inDetail),
			bind("esc|left h", "back", "", just(s.goUp)),
			s.operators.rowKey("operator").when(s.on == &s.operators),
			s.detail.rowKey("scroll").when(inDetail),
			bind("enter|right l", "details", "", just(func() { s.on = &s.detail })).hinted(!inDetail),
		),
		when(w.hasStages(),
			bind("enter", "go there", "on a finding: go to its cause", just(s.followFinding)).when(inFindings),
			w.tuneFindingKey(w.run, finding).when(inFindings),
			s.findings.rowKey("finding").when(inFindings),
			bind(leftKey+" right l f", "stages", "", toSteps).when(inFindings),
			bind("esc", "", "", toSteps).when(s.on != &s.steps && w.activity == nil),
			bind("enter", "details", "open a stage's operators", just(s.enter)),
			w.lineKey(s.line),
			bind("f|left h right l", "findings", "go to the findings", toFindings).hinted(resting && started),
			bindPair("[ ]", "other stages", "previous and next stage", s.nextStage).hinted(s.on == &s.operators),
		),
		when(resting, w.modeKey().when(!w.onSQLite), w.compareKey(), w.tuneKey().hinted(started)),
		when(resting && w.run != nil && len(w.run.Parameters) > 0, w.parametersKey()),
		[]action{
			w.replayKey().hinted(overview),
			w.settingsKey().when(resting || inFindings), w.editorKey().when(resting && !started),
			w.exportKey().when(resting), w.runKey().when(inFindings), w.searchKey().when(s.inside),
			copyKey(s.copy).when(w.hasStages()).hinted(s.inside),
		},
	)
}

func (s *stagesScreen) leave() { s.inside, s.visited, s.on = false, false, &s.steps }

func (s *stagesScreen) goBack() {
	s.leave()
	s.work.goTo(onQuery)
}

// goUp goes from an operator's details to the operators, and from those to the stages.
func (s *stagesScreen) goUp() {
	if s.on == &s.detail {
		s.on, s.detail.cursor = &s.operators, 0
	} else {
		s.leave()
	}
}

func (s *stagesScreen) nextStage(direction int) {
	steps := view.Steps(s.work.replayed())
	for i := s.steps.cursor + direction; i >= 0 && i < len(steps); i += direction {
		if steps[i].Stage != nil {
			s.steps.cursor, s.steps.moved, s.operators.cursor = i, true, 0
			return
		}
	}
}

// enter opens the selected stage at its slowest operator, or shows a re-plan in full.
func (s *stagesScreen) enter() {
	run := s.work.replayed()
	step := s.selected(run)
	if step.Stage == nil {
		title, _ := view.StepDetail(run, step, 0)
		s.work.read(title, func(cells int) []text.Line {
			_, lines := view.StepDetail(run, step, cells)
			return lines
		})
		return
	}
	s.inside, s.on, s.steps.moved, s.operators.cursor = true, &s.operators, true, 0
	nodes := view.Tree(step.Stage.Root, step.Stage, nil)
	for i, node := range nodes {
		if figure.Value(node.Seconds) > figure.Value(nodes[s.operators.cursor].Seconds) {
			s.operators.cursor = i
		}
	}
}

// followFinding goes to the operator or the stage that a finding is about.
func (s *stagesScreen) followFinding() {
	if finding, _ := findingAt(&s.findings, s.found); finding.Stage != nil {
		s.open(operatorWanted{*finding.Stage, finding.Operator})
	}
}

func (s *stagesScreen) open(wanted operatorWanted) {
	run := s.work.replayed()
	stage := view.FindStage(run, wanted.stage)
	at := slices.Index(view.Steps(run), view.Step{Stage: stage})
	if stage == nil || at < 0 {
		return
	}
	s.steps.cursor, s.steps.moved = at, true
	s.enter()
	if wanted.operator != nil {
		isWanted := func(n view.Node) bool { return n.ID == *wanted.operator }
		s.operators.cursor = slices.IndexFunc(view.Tree(stage.Root, stage, nil), isWanted)
	}
}

// line is that of the selected finding, operator, stage or re-plan.
func (s *stagesScreen) line(figures view.Figures) int {
	if s.on == &s.findings {
		finding, _ := findingAt(&s.findings, s.found)
		return figure.Value(finding.Line)
	}
	step := s.selected(s.work.replayed())
	if s.inside && step.Stage != nil {
		if nodes := view.Tree(step.Stage.Root, step.Stage, nil); len(nodes) > 0 {
			return figures.OperatorLine(nodes[clamp(s.operators.cursor, len(nodes))].Operator)
		}
	}
	return figures.StepLine(step)
}

func (s *stagesScreen) copy() tea.Cmd {
	w := s.work
	switch {
	case s.inside:
		return w.copyLines("the operator's details", slices.Concat(s.detail.items...))
	case w.run.Status == record.Planned:
		return w.copyLines("the plan", view.PlanReport(w.run, pipedCells))
	}
	return w.copyLines("the analyzed run", view.RunReport(w.run, pipedCells))
}
