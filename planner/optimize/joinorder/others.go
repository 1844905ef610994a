package joinorder

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/planner/logical"
)

// mostOthers bounds the other orders that are listed for one region.
const mostOthers = 40

// others lists further orders of a region that are worth a trial, the cheapest first.
//
// The next cheapest orders would be near copies of the best, and would share its wrong estimates. So each order here
// is the cheapest under one demand: that two neighbours are joined first, or then a third; or that one relation is
// joined last. None has a needless cross product.
func (g *graph) others() (orders []logical.Node) {
	all := g.current.set
	var demands [][]bound
	for i, r := range g.relations {
		demands = append(demands, []bound{{all &^ only(i), all}})
		for later := r.neighbours &^ (only(i+1) - 1); later != 0; later &= later - 1 {
			two := only(i) | only(later.first())
			demands = append(demands, []bound{{two, all}})
			const mostForThirds = 8
			thirds := g.sizeOf(two).neighbours
			for ; thirds != 0 && len(g.relations) <= mostForThirds; thirds &= thirds - 1 {
				demands = append(demands, []bound{{two, all}, {two | only(thirds.first()), all}})
			}
		}
	}
	var trees []*tree
	for _, g.bounds = range demands[:min(len(demands), 4*mostOthers)] {
		if g.Cancelled() {
			break
		}
		t := g.search(fewestPairs)
		isSame := func(other *tree) bool { return slices.Equal(joinedSets(other), joinedSets(t)) }
		if t != nil && !g.crossesNeedlessly(t) && !slices.ContainsFunc(trees, isSame) {
			trees = append(trees, t)
		}
	}
	g.bounds = nil
	slices.SortStableFunc(trees, func(a, b *tree) int { return cmp.Compare(a.cost, b.cost) })
	for _, t := range trees[:min(len(trees), mostOthers)] {
		orders = append(orders, g.assemble(t))
	}
	return orders
}

func (g *graph) crossesNeedlessly(t *tree) bool {
	return t.left != nil &&
		(!worthJoining(t.left.links(), t.right.links()) || g.crossesNeedlessly(t.left) || g.crossesNeedlessly(t.right))
}
