package ui

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// planScreen steps from the plan as written, through each rule, to the physical plan.
type planScreen struct {
	focus
	m           *model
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

func newPlanScreen(m *model) *planScreen {
	s := &planScreen{m: m}
	s.on = &s.tree
	s.tree.searchable = func(index int) text.Line { return s.nodes[index].Line() }
	return s
}

func planSteps(run *record.Run) []planStep {
	var steps []planStep
	previous := run.Plans.Bound
	if previous != nil {
		steps = append(steps, planStep{name: "as written", about: "The query with its names resolved, before any rule.", logical: previous})
	}
	for _, rule := range run.Plans.Rules {
		steps = append(steps, planStep{name: rule.Rule, about: rule.Description, logical: rule.Plan, before: previous})
		previous = rule.Plan
	}
	if run.Plans.Optimized != nil {
		steps = append(steps, planStep{name: "optimized", about: "The logical plan after all rules.", logical: run.Plans.Optimized})
	}
	if len(run.InitialStages) > 0 {
		steps = append(steps, planStep{name: "physical, at first", about: "The stages as planned before any re-plan.", physical: &record.Run{Stages: run.InitialStages}})
	}
	if len(run.Stages) > 0 {
		steps = append(steps, planStep{name: "physical", about: "Each stage has a colour, and hangs below the operator that reads it.", physical: run})
	}
	return steps
}

func (s *planScreen) draw(cells, height int) []text.Line {
	var steps []planStep
	if s.m.run != nil {
		steps = planSteps(s.m.run)
	}
	if len(steps) == 0 {
		return s.m.withoutPlan("Plan", cells, height)
	}
	if s.sql != s.m.run.SQL || !s.steps.moved {
		s.steps.cursor, s.steps.moved = len(steps)-1, false
	}
	s.steps.cursor = clamp(s.steps.cursor, len(steps))
	if s.sql != s.m.run.SQL || s.step != s.steps.cursor || s.folded == nil {
		s.sql, s.step, s.folded, s.tree.cursor, s.sideways = s.m.run.SQL, s.steps.cursor, map[string]bool{}, 0, 0
	}
	if cells < 110 {
		s.on = &s.tree
		s.steps.items = make([][]text.Line, len(steps))
		return s.drawTree(steps, cells, height)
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
	side := s.m.drawPane(&s.steps, pane{title: text.Plain.Text("Steps"), note: text.Dim.Text("[ ]"), items: singles(names), markIdle: true}, left, height)
	return text.Beside(side, s.drawTree(steps, cells-left, height))
}

func (s *planScreen) drawTree(steps []planStep, cells, height int) []text.Line {
	step, inner := steps[s.step], cells-paneMargin
	s.nodes = view.Tree(step.logical, nil, s.folded)
	columns := []text.Column{{Width: 1}, {Head: "operator", Width: min(inner*3/5, 44), Most: inner}, {Head: "est.", Width: 7, Right: true}}
	if step.physical != nil {
		s.nodes = view.PhysicalTree(step.physical, s.folded)
		columns[0] = text.Column{Head: "id", Width: 4, Right: true}
		measured := 0
		if step.physical.Seconds != nil {
			measured = 1
		}
		columns[2].Spare = 3 * measured
		columns = append(columns, text.Column{Head: "rows", Width: 6 * measured, Right: true, Spare: 1},
			text.Column{Head: "time", Width: 7 * measured, Right: true, Spare: 2}, text.Column{Head: " stage", Width: 13})
		if inner < 72 {
			columns[5] = text.Column{Width: 4}
		}
	}
	grid := text.NewGrid(inner, columns...)
	unchanged := map[string]int{}
	step.before.Walk(func(o *record.Operator) { unchanged[o.Kind+o.Detail]++ })

	var lines []text.Line
	widest, totalSeconds := 0, view.OperatorSeconds(s.m.run)
	for _, node := range s.nodes {
		label, first := node.Line(), node.Number()
		if unchanged[node.Kind+node.Detail]--; step.before != nil && unchanged[node.Kind+node.Detail] < 0 {
			first, label = (text.Good | text.Bold).Text("+"), label.Put(text.Plain.Text(node.Branch).Width(), node.Label().As(text.Good|text.Bold))
		}
		widest = max(widest, label.Width())
		lines = append(lines, grid.Row(first, label.Cut(s.sideways, unbounded), view.Estimate(node.EstimatedRows),
			text.Plain.Text(figure.Of(node.Rows, figure.Count)), view.OperatorTime(node, totalSeconds), stageTag(node, inner >= 72)))
	}
	s.sideways = min(s.sideways, max(widest-grid[1].Width, 0))

	p := pane{title: text.Plain.Text("Plan: " + step.name), note: text.Dim.Textf("step %d of %d", s.step+1, len(steps)), items: singles(lines), markIdle: true}
	if height >= 18 {
		p.heads = text.Dim.Text(step.about).Wrap(inner)
	}
	p.heads = append(p.heads, grid.Heads())
	if len(s.nodes) > 0 && height >= 24 {
		node := s.nodes[clamp(s.tree.cursor, len(s.nodes))]
		node.Branch = ""
		p.foot = append([]text.Line{text.Faint.Repeat("─", inner)}, text.Pad(node.Line().Wrap(inner), inner, 2)...)
	}
	return s.m.drawPane(&s.tree, p, cells, height)
}

// stageTag gives the stage's number on each line, and can add its exchange on the first.
func stageTag(node view.Node, withExchange bool) text.Line {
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

func (s *planScreen) press(key string) (tea.Cmd, bool) {
	if s.m.run == nil || len(s.nodes) == 0 {
		return nil, false
	}
	node := s.nodes[clamp(s.tree.cursor, len(s.nodes))]
	switch {
	case key == "[" || key == "]":
		s.steps.choose(s.steps.cursor + stepOf(key, "[", "]"))
	case s.on == &s.steps && (key == "right" || key == "enter" || key == "esc"):
		s.on = &s.tree
	case key == "left" && s.sideways == 0:
		s.on = &s.steps
	case key == "left" || key == "right":
		s.sideways = max(s.sideways+8*stepOf(key, "left", "right"), 0)
	case key == "space":
		s.folded[node.Path] = !s.folded[node.Path]
	case key == "z":
		s.foldStages()
	case key == "enter":
		title := text.Join(text.Gap(1), text.Plain.Text("Operator"), node.Number())
		s.m.dialog = newReader(s.m, title, func(cells int) []text.Line { return view.OperatorDetail(node, cells) })
	default:
		return nil, false
	}
	return nil, true
}

// foldStages unfolds everything, or if nothing is folded, folds each build side and input stage.
func (s *planScreen) foldStages() {
	for _, node := range s.nodes {
		if node.Folded {
			clear(s.folded)
			return
		}
	}
	for _, node := range s.nodes {
		s.folded[node.Path] = strings.HasSuffix(node.Path, "1")
	}
}

func (s *planScreen) hints() []hint {
	return []hint{{"[ ]", "step"}, {"enter", "details"}, {"space", "fold"}, {"z", "fold all"}, {"←→", "scroll"}, {"/", "search"}, {"r", "run"}, {"y", "copy"}}
}

func (s *planScreen) clipboard() (what, content string) {
	if s.m.run == nil {
		return "", ""
	}
	var lines []text.Line
	for _, node := range s.nodes {
		lines = append(lines, text.Join(text.Gap(2), node.Line(), node.Number()))
	}
	return fmt.Sprintf("the plan at step %d", s.step+1), plainText(lines)
}
