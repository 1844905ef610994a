package joinorder

import (
	"math"
	"slices"
)

// An exhaustive search is tried for so many relations, and given up after so many joins.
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

// search finds the cheapest order that it can by searches of so many pairs.
func (g *graph) search(pairs int) *tree {
	leaves := make([]*tree, len(g.relations))
	for i := range leaves {
		leaves[i] = &tree{set: only(i)}
		g.priceAll(leaves[i])
	}
	// Greedy steps shrink a large graph to one that can be searched in full.
	for units := min(len(leaves), exhaustiveRelations); ; units-- {
		leaves = g.mergeGreedily(leaves, units)
		if best := g.exhaustive(leaves, pairs); best != nil {
			return best
		}
		units = min(units, exhaustiveRelations*2/3+1)
	}
}

// exhaustive is dynamic programming over the subsets of units. It gives nil if
// there are too many ways to join them, or none without a needless cross product.
func (g *graph) exhaustive(units []*tree, mostPairs int) *tree {
	best := make([]*tree, 1<<len(units))
	for i, unit := range units {
		best[1<<i] = unit
	}
	pairs := 0
	for subset := 3; subset < len(best); subset++ {
		// Each split is met once, with the subset's lowest unit in the other part.
		upper := subset & (subset - 1)
		for part := upper; part > 0; part = (part - 1) & upper {
			a, b := best[subset^part], best[part]
			if a == nil || b == nil || !worthJoining(a, b) {
				continue
			}
			if pairs++; pairs > mostPairs {
				return nil
			}
			best[subset] = g.cheapest(a, b, best[subset])
		}
	}
	return best[len(best)-1]
}

func (o *orderer) spend(effort float64) {
	if o.Effort != nil {
		*o.Effort += effort
	}
}

// worthJoining allows a cross product only of parts that nothing else connects to.
func worthJoining(a, b *tree) bool {
	return a.size.neighbours&b.set != 0 || a.size.neighbours == 0 && b.size.neighbours == 0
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

// mergeGreedily joins the two parts with the smallest result until so many are left.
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
		parts[first] = g.cheapest(parts[first], parts[second], nil)
		parts = slices.Delete(parts, second, second+1)
	}
	return parts
}
