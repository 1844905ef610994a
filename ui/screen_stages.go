package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// stagesScreen is the overview of a run, and inside it one stage's operators.
type stagesScreen struct {
	focus
	m                        *model
	steps, findings, preview list
	operators, detail        list
	inside                   bool
}

func newStagesScreen(m *model) *stagesScreen {
	s := &stagesScreen{m: m}
	s.reset()
	return s
}

func (s *stagesScreen) reset() {
	*s = stagesScreen{m: s.m, preview: list{pager: true}, detail: list{pager: true}}
	s.on = &s.steps
}

// selected is the step under the cursor. Until the user moves it, the cursor
// follows the running stage, and then rests on the slowest.
func (s *stagesScreen) selected(run *record.Run) view.Step {
	steps := view.Steps(run)
	if !s.steps.moved {
		longest := -1.0
		for i, step := range steps {
			if step.Stage != nil && step.Stage.Status == record.Running {
				s.steps.cursor = i
				break
			}
			if step.Stage == nil {
				continue
			}
			seconds := figure.Value(step.Stage.Seconds)
			if seconds > longest || run.Status == record.Running && step.Stage.Status == record.Done {
				s.steps.cursor, longest = i, seconds
			}
		}
	}
	return steps[clamp(s.steps.cursor, len(steps))]
}

func (s *stagesScreen) draw(cells, height int) []text.Line {
	if !s.m.hasStages() {
		return s.m.withoutPlan("Stages", cells, height)
	}
	run := s.m.replayed()
	step := s.selected(run)
	if s.inside && step.Stage != nil {
		return s.drawInside(run, step.Stage, cells, height)
	}
	if s.inside {
		s.inside, s.on = false, &s.steps
	}
	switch {
	case cells >= 190:
		left := cells * 11 / 20
		top := min(stepsHeight(run, left, height*3/4), height*3/4)
		below := height - top
		var timeline []text.Line
		if rest := below - max(lineCount(s.findingsPane(run, left, false).items), 4) - 2; rest >= 16 && s.m.replay.hasRun() {
			plot := view.NewTimeline(s.m.run, left-paneMargin).Draw(rest-2, s.m.moment)
			timeline = text.Box{Title: text.Plain.Text("Timeline"), Note: hint{"4", "open"}.line(), Tag: screenTag(onTimeline)}.Draw(text.Indent(plot, 1), left, rest)
		}
		return text.Beside(
			slices.Concat(s.drawSteps(run, left, top), s.drawFindings(run, left, below-len(timeline)), timeline),
			s.drawStage(run, step, cells-left, height))
	case cells >= 100 && height >= 24:
		top, right := min(stepsHeight(run, cells, height*5/8), height*5/8), max(cells*3/8, 40)
		if run.Status == record.Planned {
			right = cells / 2
		}
		return append(s.drawSteps(run, cells, top),
			text.Beside(s.drawPreview(run, step, cells-right, height-top), s.drawFindings(run, right, height-top))...)
	}
	below := 0
	if n := len(s.findingsPane(run, cells, true).items); n > 0 && !s.findings.pager || s.on == &s.findings {
		wrapped := lineCount(s.findingsPane(run, cells, false).items)
		below = max(min(wrapped+2, height-len(view.Steps(run))-4), min(n+2, height/3), 3)
	}
	var middle []text.Line
	if rest := height - below - stepsHeight(run, cells, height-below); rest >= 7 {
		middle = s.drawPreview(run, step, cells, rest)
	}
	return slices.Concat(s.drawSteps(run, cells, height-below-len(middle)), middle, s.drawFindings(run, cells, below))
}

// stepsHeight is the height that the pane of stages needs, when it may have the most.
func stepsHeight(run *record.Run, cells, most int) int {
	_, items := view.StageTable(run, cells-paneMargin, most-3, -1)
	return lineCount(items) + 3
}

func (s *stagesScreen) drawSteps(run *record.Run, cells, height int) []text.Line {
	heads, items := view.StageTable(run, cells-paneMargin, height-3, s.steps.cursor)
	p := pane{title: text.Plain.Text("Stages"), heads: []text.Line{heads}, items: items, markIdle: true}
	if s.m.width < totalsInHeader && run.Status != record.Planned {
		p.note = view.Leading(view.Totals(run), cells-16)
	} else if n := len(run.Replans); n > 0 {
		p.note = text.Change.Text("↻ " + figure.Plural(n, "re-plan"))
	}
	return s.m.drawPane(&s.steps, p, cells, height)
}

// drawStage is the preview, and below it the query, if there is room.
func (s *stagesScreen) drawStage(run *record.Run, step view.Step, cells, height int) []text.Line {
	if height < 40 || s.findings.pager {
		return s.drawPreview(run, step, cells, height)
	}
	top := height / 2
	query := text.Box{Title: text.Plain.Text("Query")}.Draw(s.m.editor.highlighted(run.SQL, cells-2, height-top-2), cells, height-top)
	return append(s.drawPreview(run, step, cells, top), query...)
}

// findingsPane lists the error and the warnings, and then the findings. Without any, it shows the query.
func (s *stagesScreen) findingsPane(run *record.Run, cells int, brief bool) pane {
	cells -= paneMargin
	p := pane{title: text.Plain.Text("Findings"), empty: []text.Line{text.Dim.Text("Nothing stands out.")}}
	if run.Error != nil && run.Status == record.Failed {
		p.items = append(p.items, view.Fault(run.SQL, run.Error, cells))
	}
	for _, warning := range run.Warnings {
		p.items = append(p.items, text.Hang((text.Warn|text.Bold).Text("! "), text.Plain.Text(warning), cells))
	}
	p.items = append(p.items, view.Findings(run.Findings(), cells, brief)...)
	if s.findings.pager = len(p.items) == 0 && run.SQL != ""; s.findings.pager {
		p.title, p.items = text.Plain.Text("Query"), singles(s.m.editor.highlighted(run.SQL, cells, 200))
		if run.Status == record.Done {
			p.note = text.Good.Text("✓ no findings")
		}
	} else if len(p.items) > 0 {
		p.note = text.Dim.Textf("%d", len(p.items))
	}
	return p
}

func (s *stagesScreen) drawFindings(run *record.Run, cells, height int) []text.Line {
	p := s.findingsPane(run, cells, false)
	if lineCount(p.items) > height-2 && s.on != &s.findings && !s.findings.pager {
		brief := s.findingsPane(run, cells, true)
		for i, item := range p.items {
			if lineCount(brief.items)+len(item)-1 <= height-2 && len(brief.items[i]) == 1 {
				brief.items[i] = item
			}
		}
		p = brief
	}
	if !s.findings.pager && cells <= 70 && lineCount(p.items)+len(p.items) <= height-1 {
		p.spaced = true
	}
	return s.m.drawPane(&s.findings, p, cells, height)
}

func (s *stagesScreen) drawPreview(run *record.Run, step view.Step, cells, height int) []text.Line {
	inner := cells - paneMargin
	if step.Stage == nil {
		title, lines := view.StepDetail(run, step, inner)
		return s.m.drawPane(&s.preview, pane{title: title, items: singles(lines)}, cells, height)
	}
	nodes, facts := view.Tree(step.Stage.Root, step.Stage, nil), view.StageFacts(run, step.Stage, inner)
	heads, items := view.OperatorTable(run, nodes, inner, true)
	if lineCount(items) > height-3 {
		_, items = view.OperatorTable(run, nodes, inner, false)
	}
	p := pane{title: view.StageTitle(step.Stage), note: view.Status(step.Stage.Status), heads: []text.Line{heads}}
	p.items = singles(slices.Concat(slices.Concat(items...), []text.Line{nil}, facts))
	return s.m.drawPane(&s.preview, p, cells, height)
}

func (s *stagesScreen) drawInside(run *record.Run, stage *record.Stage, cells, height int) []text.Line {
	nodes := view.Tree(stage.Root, stage, nil)
	listWidth, detailWidth := cells, cells
	if cells >= 150 {
		detailWidth = cells * 2 / 5
		listWidth = cells - detailWidth
	}
	heads, items := view.OperatorTable(run, nodes, listWidth-paneMargin, true)
	operators := pane{title: view.StageTitle(stage), note: view.Status(stage.Status), heads: []text.Line{heads}, items: items, markIdle: true, footFollows: true}
	if facts := view.StageFacts(run, stage, listWidth-paneMargin); height >= 30 && len(facts) > 0 {
		operators.foot = append([]text.Line{nil}, facts...)
	}
	detail := pane{title: text.Plain.Text("Operator")}
	if len(nodes) > 0 {
		node := nodes[clamp(s.operators.cursor, len(nodes))]
		detail.title = text.Join(text.Gap(1), detail.title, node.Number())
		detail.items = singles(view.OperatorDetail(node, detailWidth-paneMargin))
	}
	if listWidth < cells {
		return text.Beside(s.m.drawPane(&s.operators, operators, listWidth, height), s.m.drawPane(&s.detail, detail, detailWidth, height))
	}
	top := min(lineCount(items)+len(operators.foot)+3, height*3/5)
	if s.on == &s.detail && len(detail.items)+2 > height-top {
		top, operators.foot = min(top, max(height/4, 4)), nil
	}
	return append(s.m.drawPane(&s.operators, operators, cells, top), s.m.drawPane(&s.detail, detail, cells, height-top)...)
}

func (s *stagesScreen) press(key string) (tea.Cmd, bool) {
	if !s.m.hasStages() {
		return nil, false
	}
	run := s.m.replayed()
	switch {
	case key == "space":
		return s.m.replay.togglePlay(), true
	case key == "[" || key == "]":
		s.nextStage(run, stepOf(key, "[", "]"))
	case s.inside && (key == "right" || key == "enter"):
		s.on = &s.detail
	case s.inside && (key == "left" || key == "esc"):
		if s.inside = s.on == &s.detail; s.inside {
			s.on, s.detail.cursor = &s.operators, 0
		} else {
			s.on = &s.steps
		}
	case key == "left" || key == "right" || key == "f":
		s.inside = false
		s.cycle(1, &s.steps, &s.findings)
	case key == "esc" && s.on != &s.steps && s.m.activity == nil:
		s.on = &s.steps
	case key == "enter" && s.on == &s.findings:
		s.followFinding(run)
	case key == "enter":
		s.enter(run)
	default:
		return nil, false
	}
	return nil, true
}

func (s *stagesScreen) nextStage(run *record.Run, direction int) {
	steps := view.Steps(run)
	for i := s.steps.cursor + direction; i >= 0 && i < len(steps); i += direction {
		if steps[i].Stage != nil {
			s.steps.cursor, s.steps.moved, s.operators.cursor = i, true, 0
			return
		}
	}
}

func (s *stagesScreen) enter(run *record.Run) {
	step := s.selected(run)
	if step.Stage == nil {
		title, _ := view.StepDetail(run, step, 0)
		s.m.dialog = newReader(s.m, title, func(cells int) []text.Line {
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
func (s *stagesScreen) followFinding(run *record.Run) {
	findings := run.Findings()
	index := s.findings.cursor - (len(s.findings.items) - len(findings))
	if s.findings.pager || index < 0 || index >= len(findings) || findings[index].Stage == nil {
		return
	}
	finding := findings[index]
	stage := view.FindStage(run, *finding.Stage)
	s.steps.cursor, s.steps.moved = slices.Index(view.Steps(run), view.Step{Stage: stage}), true
	s.enter(run)
	if finding.Operator != nil {
		s.operators.cursor = slices.IndexFunc(view.Tree(stage.Root, stage, nil), func(n view.Node) bool { return n.ID == *finding.Operator })
	}
}

func (s *stagesScreen) hints() []hint {
	switch {
	case s.on == &s.detail:
		return []hint{{"esc", "back"}, {"↑↓", "scroll"}, {"/", "search"}, {"y", "copy"}}
	case s.inside:
		return []hint{{"esc", "back"}, {"↑↓", "operator"}, {"enter", "details"}, {"[ ]", "other stages"}, {"/", "search"}, {"y", "copy"}}
	case s.on == &s.findings:
		return []hint{{"enter", "go there"}, {"↑↓", "finding"}, {"←", "stages"}, {"s", "settings"}, {"r", "run"}}
	case s.m.moment != nil:
		return []hint{{"space", "play or pause"}, {"esc", "end the replay"}, {"enter", "details"}, {"4", "timeline"}}
	case !s.m.hasStages() || s.m.run.Status == record.Planned:
		return []hint{{"r", "run"}, {"enter", "details"}, {"m", "mode"}, {"c", "compare"}, {"s", "settings"}, {"e", "edit"}, {"x", "export"}}
	}
	return []hint{{"r", "run"}, {"enter", "details"}, {"f", "findings"}, {"m", "mode"}, {"c", "compare"}, {"space", "replay"}, {"s", "settings"}, {"x", "export"}}
}

func (s *stagesScreen) clipboard() (what, content string) {
	switch {
	case !s.m.hasStages():
		return "", ""
	case s.inside:
		return "the operator's details", plainText(slices.Concat(s.detail.items...))
	case s.m.run.Status == record.Planned:
		return "the plan", plainText(view.PlanReport(s.m.run, pipedCells))
	}
	return "the analyzed run", plainText(view.RunReport(s.m.run, pipedCells))
}
