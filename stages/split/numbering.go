package split

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/stages"
)

// numbering hands out the ids of stages and operators. A stage that a re-plan left as it was keeps its ids, so
// that it stays in its place on the screen.
type numbering struct {
	stages, operators, serials int
	// reusable are the stages of the previous split that have not run.
	reusable map[Identity][]*stages.Stage
}

func (n *numbering) nextStage() int {
	n.stages++
	return n.stages
}

func (n *numbering) nextSerial() int {
	n.serials++
	return n.serials
}

func (n *numbering) reuse(waiting []*Cut) {
	n.reusable = make(map[Identity][]*stages.Stage, len(waiting))
	for _, c := range waiting {
		n.reusable[c.Identity] = append(n.reusable[c.Identity], c.Stage)
	}
}

// assign numbers a cut's new stage and its operators.
func (n *numbering) assign(c *Cut) {
	operators, earlier := operatorsOf(c.Stage), n.reusable[c.Identity]
	for at, old := range earlier {
		before := operatorsOf(old)
		if exchangeKind(old) != exchangeKind(c.Stage) || !slices.EqualFunc(before, operators, sameWork) {
			continue
		}
		n.reusable[c.Identity] = slices.Delete(earlier, at, at+1)
		c.Stage.ID = old.ID
		for i, node := range operators {
			node.Info().ID = before[i].Info().ID
		}
		return
	}
	c.Stage.ID = n.nextStage()
	for _, node := range slices.Backward(operators) {
		n.operators++
		node.Info().ID = n.operators
	}
}

func operatorsOf(stage *stages.Stage) (nodes []stages.Node) {
	stages.Walk(stage.Root, func(node stages.Node) { nodes = append(nodes, node) })
	return nodes
}

func exchangeKind(stage *stages.Stage) string {
	if stage.Exchange == nil {
		return ""
	}
	return stage.Exchange.Kind
}

// sameWork reports whether two operators in one place of a subplan differ only in estimates and runtime filters.
func sameWork(a, b stages.Node) bool {
	readByA, _ := stages.StageRead(a)
	readByB, _ := stages.StageRead(b)
	sameID := func(x, y expr.Column) bool { return x.ID == y.ID }
	if stages.KindOf(a) != stages.KindOf(b) || readByA != readByB ||
		!slices.EqualFunc(a.Info().Columns, b.Info().Columns, sameID) {
		return false
	}
	switch x := a.(type) {
	case *stages.Scan:
		return x.Alias == b.(*stages.Scan).Alias
	case *stages.Join:
		y := b.(*stages.Join)
		return x.Kind == y.Kind && x.BuildIsLeft == y.BuildIsLeft && x.Shuffled == y.Shuffled
	case *stages.Recursive:
		return x.Working == b.(*stages.Recursive).Working
	}
	return true
}
