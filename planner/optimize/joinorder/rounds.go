package joinorder

import (
	"slices"

	"github.com/daftui/daftui/planner/logical"
)

// In the step of a recursive query, a join that reads the last round runs once a round. A build side that is the same
// in each round is built only once, so it is the cheaper one to build. If it outgrows the memory, it is sorted
// once, and a round reads only the pages that it may match.

// pricedRounds is how many rounds a recursion is priced for. It errs high: a needless table costs a few scans of its
// rows, and a missing one costs a scan in each round.
const pricedRounds = 100

// reorderRecursive is reorder, for a recursive query.
func (o *orderer) reorderRecursive(n *logical.Recursive, below logical.ColumnSet) logical.Node {
	outer := o.changing
	return logical.MapChildren(n, func(child logical.Node) logical.Node {
		if child == n.Step {
			o.changing = []int{n.ID}
			logical.Visit(child, func(node logical.Node) {
				if with, shares := node.(*logical.With); shares && o.changesEachRound(with.Definition) {
					o.changing = append(o.changing, with.ID)
				}
			})
		}
		defer func() { o.changing = outer }()
		return o.reorder(child, below)
	})
}

func (o *orderer) changesEachRound(root logical.Node) (changes bool) {
	if len(o.changing) > 0 {
		logical.Visit(root, func(node logical.Node) {
			ref, shared := node.(*logical.SharedRef)
			changes = changes || shared && slices.Contains(o.changing, ref.ID)
		})
	}
	return changes
}

// loads is how often a join takes in all of a build side that outgrows the memory.
func (g *graph) loads(t *tree) float64 {
	const loadsPerSort = 3
	_, build := t.sides()
	if g.runs(build.set) > 1 || t.buildLeft && g.attachedAt(t.right.set).attached.Kind != logical.Semi {
		return g.runs(t.set)
	}
	return min(g.runs(t.set), loadsPerSort)
}

// runs is how often the work on some relations is done.
func (g *graph) runs(s set) float64 {
	if s&g.changingRelations != 0 {
		return pricedRounds
	}
	return 1
}
