// Package review holds what the formats share when they look back on a scan, to say why it read more than it kept.
package review

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
)

// LeastRows is the size under which a scan costs too little to be worth a remedy.
const LeastRows = 20_000

// Group is the filters of a scan that read the same columns.
type Group struct {
	Columns []expr.ColumnID
	Filters []*expr.Expr
	// Share is the part of the rows that reached them which they kept.
	Share float64
}

// Groups sorts filters by what they read, with those that kept the least first. Counts has an entry for each filter.
func Groups(filters []*expr.Expr, counts []catalog.FilterCounts) (groups []Group) {
	for i, filter := range filters {
		columns := slices.Sorted(slices.Values(filter.Columns()))
		at := slices.IndexFunc(groups, func(g Group) bool { return slices.Equal(g.Columns, columns) })
		if at < 0 {
			at, groups = len(groups), append(groups, Group{Columns: columns, Share: 1})
		}
		groups[at].Filters = append(groups[at].Filters, filter)
		groups[at].Share *= Share(&counts[i])
	}
	groups = slices.DeleteFunc(groups, func(g Group) bool { return expr.And(g.Filters...).Volatile() })
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(a.Share, b.Share) })
	return groups
}

// Share is the part of its rows that a filter kept. One that few rows reached is not taken to keep few.
func Share(counts *catalog.FilterCounts) float64 {
	return float64(counts.Kept.Load()+1) / float64(counts.In.Load()+1)
}

// Restated is a group's filters, with those that wrap their column in a function put as ranges of the column itself.
type Restated struct {
	Filters []*expr.Expr
	// Changed says that some filter was wrapped, and AssumesISO that its column is text that must hold ISO dates.
	Changed, AssumesISO bool
}

// Restate unwraps those of the filters that it can, but for the ones that the source can use as they are.
func (g Group) Restate(isUsable func(*expr.Expr) bool) (r Restated) {
	for _, filter := range g.Filters {
		if !isUsable(filter) {
			if bare, assumesISO := unwrap(filter); bare != nil {
				filter, r.Changed, r.AssumesISO = bare, true, r.AssumesISO || assumesISO
			}
		}
		r.Filters = append(r.Filters, filter.Conjuncts()...)
	}
	return r
}

// Into gives a remedy the restated filters as its condition, if any changed.
func (r Restated) Into(remedy *catalog.Remedy) {
	if r.Changed {
		remedy.Condition = expr.And(append(remedy.Condition.Conjuncts(), r.Filters...)...)
		remedy.AssumesISO = remedy.AssumesISO || r.AssumesISO
	}
}
