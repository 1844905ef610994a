package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// planScreen steps from the plan as written, through each rule, to the physical plan.
type planScreen struct {
	panes
	steps, tree list
	// sideways is how many cells the tree is scrolled by.
	sideways int
	folded   map[string]bool
	// sql and step are what the folds and the cursor belong to.
	sql   string
	step  int
	nodes []view.Node
}

// planStep has a logical plan or the stages of a physical one.
type planStep struct {
	name, about string
	logical     *record.Operator
	physical    *record.Run
	// before is the plan that a rule changed.
	before *record.Operator
}

func newPlanScreen(w *workspace) screen {
	s := &planScreen{panes: panes{work: w}}
	s.on = &s.tree
	s.tree.searchable = func(index int) text.Line { return s.nodes[index].Searchable() }
	return s
}

func planSteps(run *record.Run) (steps []planStep) {
	if run == nil {
		return nil
	}
	previous := run.Plans.Bound
	if previous != nil {
		steps = append(steps, planStep{
			name: "as written", about: "The query with its names resolved, before any rule.", logical: previous,
		})
	}
	for _, rule := range run.Plans.Rules {
		if rule.Plan == nil { // The record of a very large query lacks the plans of its later rules.
			continue
		}
		steps = append(steps, planStep{name: rule.Rule, about: rule.Description, logical: rule.Plan, before: previous})
		previous = rule.Plan
	}
	if run.Plans.Optimized != nil {
		steps = append(steps, planStep{
			name: "optimized", about: "The logical plan after all rules.", logical: run.Plans.Optimized,
		})
	}
	if len(run.InitialStages) > 0 {
		steps = append(steps, planStep{
			name: "physical, at first", about: "The stages as planned before any re-plan.",
			physical: &record.Run{Stages: run.InitialStages},
		})
	}
	if len(run.Stages) > 0 {
		steps = append(steps, planStep{
			name: "physical", about: "Each stage has a colour, and hangs below the operator that reads it.",
			physical: run,
		})
	}
	return steps
}

func (s *planScreen) layout(cells, height int) block {
	run := s.work.run
	steps := planSteps(run)
	if len(steps) == 0 {
		s.nodes, s.tree.items = nil, nil
		return s.work.withoutPlan("Plan", cells, height)
	}
	if s.sql != run.SQL || !s.steps.moved {
		s.steps.cursor, s.steps.moved = len(steps)-1, false
	}
	s.steps.cursor = clamp(s.steps.cursor, len(steps))
	if s.sql != run.SQL || s.step != s.steps.cursor || s.folded == nil {
		s.sql, s.step = run.SQL, s.steps.cursor
		s.folded, s.tree.cursor, s.sideways = map[string]bool{}, 0, 0
	}
	var names []text.Line
	left := 22
	for _, step := range steps {
		name := text.Bold.Text(step.name)
		if step.before != nil {
			name = text.Cat(text.Faint.Text("↓ "), text.Dim.Text(step.name))
		}
		names, left = append(names, name), min(max(left, name.Width()+paneMargin), cells/4)
	}
	note := text.Dim.Text(s.stepKey().Help().Key)
	p := pane{title: text.Plain.Text("Steps"), note: note, items: singles(names), markIdle: true}
	// The steps are laid out even where there is no room to show them, so that their keys work.
	side := s.place(&s.steps, p, left, height)
	if cells < 110 {
		s.on = &s.tree
		return s.layoutTree(steps, cells, height)
	}
	return beside(side, s.layoutTree(steps, cells-left, height))
}

// grid has the columns of the step's plan. The second is the operator.
func (step planStep) grid(cells int) text.Grid {
	operator := text.Column{Head: "operator", Width: min(cells*3/5, 44), Most: cells}
	estimate := text.Column{Head: "est.", Width: 7, Right: true}
	if step.physical == nil {
		return text.NewGrid(cells, text.Column{Width: 1}, operator, estimate)
	}
	rows, time := text.Column{Head: "rows", Right: true, Spare: 1}, text.Column{Head: "time", Right: true, Spare: 2}
	if step.physical.Seconds != nil {
		estimate.Spare, rows.Width, time.Width = 3, 6, 7
	}
	stage := text.Column{Head: " stage", Width: 13}
	if cells < exchangesInPlan {
		stage = text.Column{Width: 4}
	}
	return text.NewGrid(cells, text.Column{Head: "id", Width: 4, Right: true}, operator, estimate, rows, time, stage)
}

// exchangesInPlan is the width from which the physical plan names each stage's exchange.
const exchangesInPlan = 72

func (s *planScreen) layoutTree(steps []planStep, cells, height int) block {
	step, inner := steps[s.step], cells-paneMargin
	s.nodes = view.Tree(step.logical, nil, s.folded)
	if step.physical != nil {
		s.nodes = view.PhysicalTree(step.physical, s.folded)
	}
	// An operator is new if the plan before the rule had fewer that look the same.
	unchanged := map[string]int{}
	step.before.Walk(func(o *record.Operator) { unchanged[o.Kind+o.Detail]++ })

	grid, widest := step.grid(inner), 0
	labels := make([]text.Line, len(s.nodes))
	for i, node := range s.nodes {
		labels[i] = node.Line()
		widest = max(widest, labels[i].Width())
	}
	s.sideways = min(s.sideways, max(widest-grid[1].Width, 0))

	var lines []text.Line
	totalSeconds := view.OperatorSeconds(s.work.run)
	for i, node := range s.nodes {
		label, first := labels[i], node.Number()
		if unchanged[node.Kind+node.Detail]--; step.before != nil && unchanged[node.Kind+node.Detail] < 0 {
			first = (text.Good | text.Bold).Text("+")
			label = label.Put(text.Plain.Text(node.Branch).Width(), node.Label().As(text.Good|text.Bold))
		}
		lines = append(lines, grid.Row(
			first, label.Cut(s.sideways, unbounded), view.Estimate(node.EstimatedRows),
			text.Plain.Text(figure.Of(node.Rows, figure.Count)), view.OperatorTime(node, totalSeconds),
			stageLabel(node, inner >= exchangesInPlan),
		))
	}
	p := pane{
		title: text.Plain.Text("Plan: " + step.name), note: text.Dim.Textf("step %d of %d", s.step+1, len(steps)),
		items: singles(lines), markIdle: true,
	}
	if height >= 18 {
		p.heads = text.Dim.Text(step.about).Wrap(inner)
	}
	p.heads = append(p.heads, grid.Heads())
	if len(s.nodes) > 0 && height >= 24 {
		node := s.selected()
		node.Branch = ""
		place := view.FiguresOf(s.work.run).Place(node.Operator, inner/2)
		rule := text.Join(text.Gap(1), text.Faint.Repeat("─", inner-place.Width()-min(len(place), 1)), place)
		p.foot = append([]text.Line{rule}, text.Pad(node.Line().Wrap(inner), inner, 2)...)
	}
	return s.place(&s.tree, p, cells, height)
}

// stageLabel gives the stage's number on each line, and can add its exchange on the first.
func stageLabel(node view.Node, withExchange bool) text.Line {
	if node.In == nil {
		return nil
	}
	colour := text.StageStyle(node.In.ID)
	if node.Operator != node.In.Root || !withExchange {
		return colour.Textf("▎%d", node.In.ID)
	}
	kind := "result"
	if node.In.Exchange != nil {
		kind = node.In.Exchange.Kind
	}
	return text.Cat((colour|text.Bold).Textf("▎%d ", node.In.ID), colour.Text(kind))
}

func (s *planScreen) selected() view.Node { return s.nodes[clamp(s.tree.cursor, len(s.nodes))] }

func (s *planScreen) stepKey() action {
	return bindPair("[ ]", "step", "step through the rules", func(step int) { s.steps.choose(s.steps.cursor + step) })
}

func (s *planScreen) actions() []action {
	w := s.work
	fold := func() { s.folded[s.selected().Path] = !s.folded[s.selected().Path] }
	return slices.Concat(when(len(s.nodes) > 0,
		s.stepKey(),
		bind("enter|right l esc", "go to the plan", "", just(func() { s.on = &s.tree })).when(s.on == &s.steps),
		bind("enter", "details", "show an operator in full", just(s.openOperator)),
		w.lineKey(func(f view.Figures) int { return f.OperatorLine(s.selected().Operator) }),
		bind("space", "fold", "fold an operator", just(fold)),
		bind("z", "fold all", "fold every build side", just(s.foldAll)),
		bindPair(leftRight, "scroll", "scroll sideways, or go to the steps", s.scroll),
	), s.orderKeys(), []action{w.searchKey().when(len(s.nodes) > 0), w.runKey(), copyKey(s.copy)})
}

func (s *planScreen) scroll(step int) {
	if step < 0 && s.sideways == 0 {
		s.on = &s.steps
	}
	s.sideways = max(s.sideways+8*step, 0)
}

func (s *planScreen) openOperator() {
	run, node := s.work.run, s.selected()
	s.work.read(operatorTitle(node), func(cells int) []text.Line { return view.OperatorDetail(run, node, cells) })
}

func operatorTitle(node view.Node) text.Line {
	return text.Join(text.Gap(1), text.Plain.Text("Operator"), node.Number())
}

// foldAll unfolds everything, or if nothing is folded, folds each build side and input stage.
func (s *planScreen) foldAll() {
	if slices.ContainsFunc(s.nodes, func(node view.Node) bool { return node.Folded }) {
		clear(s.folded)
		return
	}
	for _, node := range s.nodes {
		s.folded[node.Path] = strings.HasSuffix(node.Path, "1")
	}
}

func (s *planScreen) copy() tea.Cmd {
	var lines []text.Line
	for _, node := range s.nodes {
		lines = append(lines, text.Join(text.Gap(2), node.Line(), node.Number()))
	}
	return s.work.copyLines(fmt.Sprintf("the plan at step %d", s.step+1), lines)
}
