package stages

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// schedule orders the stages so that runtime filters exist when they are wanted.
// Of those that could run, it takes the one that loses least by not waiting for
// another's keys, and of those the cheapest.
func (l *layout) schedule(ranks map[identity]int) {
	work := make(map[*cut]estimate.Work, len(l.cuts))
	for _, c := range slices.Backward(l.cuts) {
		for _, input := range c.inputs {
			input.urgent = input.urgent || c.urgent
		}
		if len(l.cuts) > 2 {
			work[c] = c.work(l.optimizer.Estimator)
		}
	}
	needs := dependencies(l.cuts)
	waiting := slices.Clone(l.cuts[:len(l.cuts)-1])
	for len(waiting) > 0 {
		var choices []choice
		for _, c := range waiting {
			if !slices.ContainsFunc(c.inputs, func(input *cut) bool { return input.expected == nil }) && !l.awaitsBuildSide(c) {
				choices = append(choices, choice{c, work[c].Avoidable * c.forgone(needs), work[c].Total()})
			}
		}
		next := choose(choices, ranks)
		l.settle(next)
		waiting = slices.DeleteFunc(waiting, func(c *cut) bool { return c == next })
	}
	l.settle(l.cuts[len(l.cuts)-1])
}

// awaitsBuildSide holds back the probe side of a shuffled join. The smaller side
// may filter it, or turn out so small that it need not be kept at all.
func (l *layout) awaitsBuildSide(c *cut) bool {
	if c.role != roleProbe || c.urgent {
		return false
	}
	_, build, _, _ := sides(c.join)
	other := l.kept[build]
	return other != nil && other.expected == nil && slices.Contains(l.cuts, other)
}

// choice is a stage that could run now, and what it would lose by that, in nanoseconds.
type choice struct {
	cut          *cut
	regret, cost float64
}

func choose(choices []choice, ranks map[identity]int) *cut {
	if slices.ContainsFunc(choices, func(c choice) bool { return c.cut.urgent }) {
		choices = slices.DeleteFunc(choices, func(c choice) bool { return !c.cut.urgent })
	}
	best := slices.MinFunc(choices, func(a, b choice) int { return cmp.Or(cmp.Compare(a.regret, b.regret), cmp.Compare(a.cost, b.cost)) })
	var planned *choice
	first := len(ranks)
	for i := 0; i < len(choices) && ranks != nil; i++ {
		if rank, found := ranks[choices[i].cut.identity()]; found && rank < first {
			planned, first = &choices[i], rank
		}
	}
	if planned != nil && planned.regret-best.regret <= max(leastShare*planned.cost, leastSaving) {
		return planned.cut
	}
	return best.cut
}

// dependencies gives, for each stage, all that must run before it.
func dependencies(cuts []*cut) map[*cut]map[*cut]bool {
	needs := make(map[*cut]map[*cut]bool, len(cuts))
	for _, c := range cuts {
		if len(c.inputs) > 0 {
			needs[c] = map[*cut]bool{}
		}
		for _, input := range c.inputs {
			needs[c][input] = true
			for earlier := range needs[input] {
				needs[c][earlier] = true
			}
		}
	}
	return needs
}

func (c *cut) work(estimator *estimate.Estimator) (work estimate.Work) {
	for _, member := range c.members {
		own := estimator.OwnWork(member)
		work = estimate.Work{Fixed: work.Fixed + own.Fixed, Avoidable: work.Avoidable + own.Avoidable}
	}
	rows := estimator.Of(c.node)
	work.Avoidable += estimate.CopyCost(rows.Rows, rows.Width(c.needed))
	if c.role == roleBuild {
		work.Avoidable += estimate.BuildCost(rows.Rows, false)
	}
	return work
}

// forgone is the share of a stage's rows that it could drop by waiting, and cannot drop now.
func (c *cut) forgone(needs map[*cut]map[*cut]bool) float64 {
	type shares struct {
		column     expr.ColumnID
		now, later float64
	}
	var columns []shares
	for _, o := range c.offers {
		at := slices.IndexFunc(columns, func(s shares) bool { return s.column == o.column })
		if at < 0 {
			at, columns = len(columns), append(columns, shares{o.column, 1, 1})
		}
		if o.source.isReady() {
			columns[at].now = min(columns[at].now, o.share)
		}
		if o.source.cut != c && !needs[o.source.cut][c] {
			columns[at].later = min(columns[at].later, o.share)
		}
	}
	now, later := 1.0, 1.0
	for _, s := range columns {
		now, later = now*s.now, later*s.later
	}
	return now - later
}

// settle gives a stage the next place in the order, and with it its runtime filters and its estimates.
func (l *layout) settle(c *cut) {
	l.acceptOffers(c)
	c.expected = l.estimator.Of(c.node)
	if c.role != roleResult {
		l.estimator.Assume(c.node, estimate.Sealed(c.expected, c.serial))
	}
	l.order = append(l.order, c)
}

// identity names a subplan across re-plans, which copy nodes: by its first leaf and its size.
type identity struct {
	first logical.Node
	nodes int
	half  bool
}

func (c *cut) identity() identity {
	return identify(c.node, c.role == roleAggregate || c.role == roleSort)
}

func identify(node logical.Node, half bool) identity {
	id := identity{half: half}
	var visit func(logical.Node)
	visit = func(node logical.Node) {
		switch n := node.(type) {
		case *logical.Finished:
			visit(n.Replaces)
		case *logical.With:
			visit(n.Body)
		default:
			id.nodes++
			children := node.Children()
			if len(children) == 0 && id.first == nil {
				id.first = node
			}
			for _, child := range children {
				visit(child)
			}
		}
	}
	visit(node)
	return id
}
