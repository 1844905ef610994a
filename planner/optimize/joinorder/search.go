package joinorder

import (
	"iter"
	"math"
	"slices"
)

// An exhaustive search is over at most so many parts, and prices at most so many joins of them.
const (
	exhaustiveRelations = 12
	exhaustivePairs     = 6000
)

// A search for a better order than the present one may take searchShare of that
// one's cost, at about pairEffort nanoseconds for each pair of parts that it joins.
const (
	searchShare = 0.01
	pairEffort  = 3e3
	fewestPairs = 200
)

// search finds the cheapest order that it can by searches of so many pairs. It gives nil only if a forced order
// cannot be met.
func (g *graph) search(pairs int) *tree {
	leaves := make([]*tree, len(g.relations))
	for i := range leaves {
		leaves[i] = &tree{set: only(i)}
		g.priceAll(leaves[i])
	}
	// A tree of many relations takes longer to price.
	pairs = max(pairs*exhaustiveRelations/max(len(leaves), exhaustiveRelations), fewestPairs)
	// Greedy steps shrink a large graph to one that can be searched in full.
	for units := min(len(leaves), exhaustiveRelations); ; units-- {
		if leaves = g.mergeGreedily(leaves, units); leaves == nil {
			return nil
		}
		if g.countPairs(leaves, pairs) <= pairs {
			if best := g.exhaustive(leaves); best != nil {
				return best
			}
		}
		units = min(units, exhaustiveRelations*2/3+1)
	}
}

// splits yields each way to cut a subset of so many units in two, once, and smaller subsets first.
func splits(units int) iter.Seq2[int, int] {
	return func(yield func(a, b int) bool) {
		for subset := 3; subset < 1<<units; subset++ {
			upper := subset & (subset - 1)
			for part := upper; part > 0; part = (part - 1) & upper {
				if !yield(subset^part, part) {
					return
				}
			}
		}
	}
}

// exhaustive is dynamic programming over the subsets of units. It gives nil if they cannot be
// joined without a needless cross product.
func (g *graph) exhaustive(units []*tree) *tree {
	best := make([]*tree, 1<<len(units))
	for i, unit := range units {
		best[1<<i] = unit
	}
	for i, j := range splits(len(units)) {
		if a, b := best[i], best[j]; a != nil && b != nil && g.tries(a.links(), b.links()) {
			best[i|j] = g.cheapest(a, b, best[i|j])
		}
	}
	return best[len(best)-1]
}

// countPairs counts the joins that exhaustive would price, and stops once there are too many.
// Counting takes a small part of the time that pricing does.
func (g *graph) countPairs(units []*tree, most int) (pairs int) {
	if len(units) <= 5 { // These never have more than fewestPairs.
		return 0
	}
	joined := make([]links, 1<<len(units))
	for i, unit := range units {
		joined[1<<i] = unit.links()
	}
	for i, j := range splits(len(units)) {
		a, b := joined[i], joined[j]
		if a.set == 0 || b.set == 0 || !g.tries(a, b) {
			continue
		}
		if pairs++; pairs > most {
			break
		}
		if both := a.set | b.set; g.joinable(a.set, b.set) || g.joinable(b.set, a.set) {
			joined[i|j] = links{both, (a.neighbours | b.neighbours) &^ both}
		}
	}
	return pairs
}

// links is a set of relations, and the others that a condition connects to them.
type links struct{ set, neighbours set }

func (t *tree) links() links { return links{t.set, t.size.neighbours} }

func (o *orderer) spend(effort float64) {
	if o.Effort != nil {
		*o.Effort += effort
	}
}

// tries reports whether the search prices a join.
func (g *graph) tries(a, b links) bool { return worthJoining(a, b) || g.demands(a.set, b.set) }

// worthJoining allows a cross product only of parts that nothing else connects to.
func worthJoining(a, b links) bool {
	return a.neighbours&b.set != 0 || a.neighbours == 0 && b.neighbours == 0
}

// cheapest gives the cheapest way to join a and b, or rival if that is cheaper still.
func (g *graph) cheapest(a, b, rival *tree) *tree {
	g.spend(pairEffort)
	try := func(left, right *tree, buildLeft bool) {
		g.scratch = tree{set: a.set | b.set, left: left, right: right, buildLeft: buildLeft, keys: g.scratch.keys}
		g.prepare(&g.scratch)
		if g.scratch.cost, _ = g.price(&g.scratch); rival == nil || g.scratch.cost < rival.cost {
			better := g.scratch
			better.keys = slices.Clone(better.keys)
			rival = &better
		}
	}
	for _, sides := range [2][2]*tree{{a, b}, {b, a}} {
		if left, right := sides[0], sides[1]; g.joinable(left.set, right.set) {
			try(left, right, false)
			if r := g.attachedAt(right.set); r != nil && canBuildLeft(r.attached) {
				try(left, right, true)
			}
		}
	}
	return rival
}

// mergeGreedily joins the two parts with the smallest result until so many are left. It gives nil if a
// forced order lets no two be joined.
func (g *graph) mergeGreedily(parts []*tree, units int) []*tree {
	for len(parts) > units {
		first, second, least := 0, 0, math.Inf(1)
		for i, a := range parts {
			for j := i + 1; j < len(parts); j++ {
				b := parts[j]
				if !g.joinable(a.set, b.set) && !g.joinable(b.set, a.set) {
					continue
				}
				const crossPenalty = 1e100
				rows := crossPenalty * a.size.rows * b.size.rows
				if a.size.neighbours&b.set != 0 {
					rows = g.sizeOf(a.set | b.set).rows
				}
				if rows < least {
					first, second, least = i, j, rows
				}
			}
		}
		if first == second {
			return nil
		}
		parts[first] = g.cheapest(parts[first], parts[second], nil)
		parts = slices.Delete(parts, second, second+1)
	}
	return parts
}
