package ui

// This file lets the Plan screen move an input of joins, which forces that order on the runs that follow.

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/view"
)

func (s *planScreen) orderKeys() []action {
	w := s.work
	hasJoins := false
	if w.run != nil {
		w.run.Plans.Optimized.Walk(func(o *record.Operator) { hasJoins = hasJoins || o.JoinName != "" })
	}
	move := newAction("< >", "join earlier, later", "join a table earlier, or later", func(index int) tea.Cmd {
		return s.moveJoin(2*index - 1)
	})
	free := func() tea.Cmd {
		w.joinOrder = ""
		w.say("The planner orders the joins again.")
		return w.plan()
	}
	return []action{
		move.when(hasJoins && len(s.nodes) > 0),
		bind("=", "planner's order", "let the planner order the joins", free).when(w.joinOrder != ""),
	}
}

// moveJoin plans the query with the selected input joined one step earlier or later.
func (s *planScreen) moveJoin(step int) tea.Cmd {
	w := s.work
	group, name := joinsAround(w.run.Plans.Optimized, s.selected().Operator)
	switch {
	case w.run.SQL != w.query.SQL:
		w.warn("This plan is of another text; r runs the query as it is now.")
		return nil
	case group == nil:
		s.showInput("")
		w.warn("Choose a table below a join, and then < joins it earlier and > later.")
		return nil
	}
	moved := group.Moved(name, step)
	if moved == nil {
		w.warn("%s is joined %s already.", name, map[int]string{-1: "first", 1: "last"}[step])
		return nil
	}
	return w.whenIdle(func() tea.Cmd {
		w.requests++
		request, query, settings := w.requests, w.query, w.querySettings()
		settings.JoinOrder = withShape(w.joinOrder, moved)
		explain := func() (*record.Run, error) { return w.bench.Explain(w.ctx, query, settings) }
		return background(w, explain, func(run *record.Run, err error) tea.Cmd {
			switch {
			case request != w.requests || !w.succeeded(err):
			case run.Error != nil:
				w.warn("%s; %s.", run.Error.Message, run.Error.Hint)
			default:
				w.joinOrder = settings.JoinOrder
				w.show(run)
				s.showInput(name.String())
				w.say("The next runs are joined as %s; r runs the query.", moved)
			}
			return nil
		})
	})
}

// showInput goes to the optimized plan, and there to the input of joins that has a name, or else to the first.
func (s *planScreen) showInput(name string) {
	root := s.work.run.Plans.Optimized
	s.step = slices.IndexFunc(planSteps(s.work.run), func(step planStep) bool { return step.logical == root })
	s.steps.cursor, s.steps.moved, s.on = s.step, true, &s.tree
	clear(s.folded)
	s.tree.cursor = max(slices.IndexFunc(view.Tree(root, nil, nil), func(node view.Node) bool {
		return node.JoinName != "" && (name == "" || node.JoinName == name)
	}), 0)
}

// joinsAround finds the nearest input of joins at or above an operator, and gives the shape of those joins.
func joinsAround(root, selected *record.Operator) (group *joinshape.Shape, name joinshape.Name) {
	parents := map[*record.Operator]*record.Operator{}
	root.Walk(func(o *record.Operator) {
		for _, child := range o.Children {
			parents[child] = o
		}
	})
	input := selected
	for input != nil && input.JoinName == "" {
		input = parents[input]
	}
	if input == nil {
		return nil, name
	}
	// Between the inputs of one group and its top lie only its joins and filters. The top may itself be an input.
	top := parents[input]
	for top.JoinName == "" && parents[top] != nil && shapeBelow(parents[top]) != nil {
		top = parents[top]
	}
	name, _ = joinshape.ParseName(input.JoinName)
	return shapeBelow(top), name
}

// shapeBelow gives nil unless the operator is a join of named inputs and other such joins, or a filter above one.
func shapeBelow(o *record.Operator) *joinshape.Shape {
	var parts []*joinshape.Shape
	for _, child := range o.Children {
		if name, err := joinshape.ParseName(child.JoinName); err == nil {
			parts = append(parts, &joinshape.Shape{Name: name})
		} else if part := shapeBelow(child); part != nil {
			parts = append(parts, part)
		}
	}
	switch {
	case o.Kind == record.OpJoin && len(parts) == 2:
		return joinshape.Join(parts[0], parts[1])
	case o.Kind == record.OpFilter && len(parts) == 1:
		return parts[0]
	}
	return nil
}

// withShape adds a shape to a forced order, in place of those that have one of its names.
func withShape(order string, shape *joinshape.Shape) string {
	texts := []string{shape.String()}
	earlier, _ := joinshape.Parse(order) // An empty order has none.
	for _, other := range earlier {
		if _, err := joinshape.Parse(texts[0] + "; " + other.String()); err == nil {
			texts = append(texts, other.String())
		}
	}
	return strings.Join(texts, "; ")
}
