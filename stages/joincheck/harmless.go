package joincheck

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
)

// A call can be right though it takes copies. These are the usual ways to write one.

// readsWindow reports whether the call reads a result of a window. That can number the copies or count them, as in
// sum(CASE WHEN place = 1 THEN total END), so no join below the window is sure to have spoilt the call.
func (s *search) readsWindow(n *stages.Window) bool {
	given := logical.ColumnSet(nil).With(expr.IDs(n.Input.Info().Columns)...)
	return slices.ContainsFunc(n.Columns, func(c expr.Column) bool { return s.values.Has(c.ID) && !given.Has(c.ID) })
}

// averagesEvenly reports whether the call is an average that is grouped by all of a join's keys. The rows of a group
// then have the same matches, so each is repeated equally often, which leaves their average as it was.
func (s *search) averagesEvenly(n *stages.Join) bool {
	if s.call.Traits().Accumulator != function.AccumulatesMean || n.Residual != nil {
		return false
	}
	var grouped logical.ColumnSet
	for _, key := range s.grouping.Keys {
		grouped = s.withRenamed(grouped, key.ID)
	}
	isFree := func(key stages.JoinKey) bool { return !grouped.Has(key.Probe) && !grouped.Has(key.Build) }
	return !slices.ContainsFunc(n.Keys, isFree)
}

// withRenamed adds a column to a set, with those that it is only another name for.
func (l *lineage) withRenamed(set logical.ColumnSet, id expr.ColumnID) logical.ColumnSet {
	if set.Has(id) {
		return set
	}
	set = set.With(id)
	if values := l.computed[id]; len(values) == 1 && values[0].Op == expr.OpColumn {
		return l.withRenamed(set, values[0].Column)
	}
	return set
}

// sharesOut reports whether the call's value is divided by a count of the table that repeats it, as in
// sum(total / payment_count). The copies then add up to the value.
func (s *search) sharesOut(other side) bool {
	repeater, isTable := s.sourceOf(other.node, other.keys).(*stages.Scan)
	if !isTable {
		return false
	}
	divisors := s.divisors()
	for id, call := range s.calls {
		if !divisors.Has(id) || !call.Traits().Counts() {
			continue
		}
		grouping := s.makers[id].(*stages.PartialAggregate)
		counted, isTable := s.sourceOf(grouping.Input, expr.IDs(grouping.Keys)).(*stages.Scan)
		if isTable && counted.Table.Name() == repeater.Table.Name() {
			return true
		}
	}
	return false
}

// divisors gives the columns by which the call's value is divided, and all that those are computed from.
func (s *search) divisors() (divisors logical.ColumnSet) {
	note := func(e *expr.Expr) {
		if e.Op == expr.OpCall && e.Func.Trend == function.TrendQuotient {
			divisors = s.with(divisors, e.Args[1])
		}
	}
	parts := slices.Clone(s.call.Args)
	for id, values := range s.computed {
		if s.values.Has(id) {
			parts = append(parts, values...)
		}
	}
	for _, e := range parts {
		e.Walk(note)
	}
	return divisors
}
