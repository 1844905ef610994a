package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// groupBeforeExpand groups the rows once by all keys, before Expand repeats them for each grouping set.
//
//	Aggregate sum(x) by a, b, set          Aggregate sum(part) by a, b, set
//	  Expand (a, b), (a), ()         →       Expand (a, b), (a), ()
//	    Scan t                                 Aggregate sum(x) AS part by a, b
//	                                             Scan t
//
// Each group of a coarser set is a union of the finest groups, so a decomposable call can be
// finished from their partial results.
var groupBeforeExpand = Rule{
	Name:        "group_before_expand",
	Description: "Compute ROLLUP, CUBE and GROUPING SETS from the finest groups, not from the rows.",
	apply: byEstimates(func(o *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Aggregate)
		if !ok || !expands(n.Input) {
			return node
		}
		levels, kept := twoLevels{ids: o.plan.IDs, from: n.Origin}, logical.SetOf(n.Keys)
		for _, call := range n.Calls {
			switch {
			case call.Filter != nil || len(call.Args) != 1 || call.Args[0].Op != expr.OpColumn:
				return node
			case decomposable(call):
				levels.split(call)
			case call.Distinct:
				levels.calls, kept = append(levels.calls, call), kept.WithReads(call.Args...)
			default:
				return node
			}
		}
		if input := o.withParts(n.Input, kept, levels.parts); input != nil {
			return levels.over(input, n.Keys)
		}
		return node
	}),
}

// expands reports whether a node repeats rows for grouping sets, perhaps beside blank rows for the totals.
func expands(node logical.Node) bool {
	switch node.(type) {
	case *logical.Filter, *logical.Union:
		return expands(node.Children()[0])
	}
	_, repeats := node.(*logical.Expand)
	return repeats
}

// withParts gives fewer rows than node, with the kept columns and the results
// of calls over one column each. It gives nil if it cannot or should not.
func (o *Optimizer) withParts(node logical.Node, kept logical.ColumnSet, calls []expr.Aggregate) logical.Node {
	outputs := mapSlice(calls, func(call expr.Aggregate) expr.Column { return call.Output })
	switch n := node.(type) {
	case *logical.Filter:
		if input := o.withParts(n.Input, kept.WithReads(n.Predicate), calls); input != nil && !n.Predicate.Volatile() {
			return withChildren(n, input)
		}
	case *logical.Union:
		at := positionsIn(n.Output, kept)
		union := &logical.Union{Output: append(pick(n.Output, at), outputs...), Origin: n.Origin}
		for i, input := range n.Inputs {
			own := o.callsOver(calls, n.Output, expr.Refs(logical.ColumnsByID(input, n.Sources[i])))
			if input = o.withParts(input, logical.ColumnSet(nil).With(pick(n.Sources[i], at)...), own); input == nil {
				return nil
			}
			results := mapSlice(own, func(call expr.Aggregate) expr.ColumnID { return call.Output.ID })
			sources := append(pick(n.Sources[i], at), results...)
			union.Inputs, union.Sources = append(union.Inputs, input), append(union.Sources, sources)
		}
		return union
	case *logical.Values:
		at := positionsIn(n.Output, kept)
		nulls := mapSlice(outputs, func(c expr.Column) *expr.Expr { return null(c.Type) })
		for _, call := range calls {
			argument := expr.Position(n.Output, call.Args[0].Column)
			if !all(n.Rows, func(row []*expr.Expr) bool { return isConst(row[argument]) && row[argument].Value.Null }) {
				return nil
			}
		}
		rows := mapSlice(n.Rows, func(row []*expr.Expr) []*expr.Expr { return append(pick(row, at), nulls...) })
		return &logical.Values{Output: append(pick(n.Output, at), outputs...), Rows: rows, Origin: n.Origin}
	case *logical.Expand:
		return o.expandParts(n, positionsIn(n.Output, kept), calls, outputs)
	}
	return nil
}

func (o *Optimizer) expandParts(
	n *logical.Expand, kept []int, calls []expr.Aggregate, outputs []expr.Column,
) logical.Node {
	for _, call := range calls {
		argument := expr.Position(n.Output, call.Args[0].Column)
		if !all(n.Rows, func(row []*expr.Expr) bool { return expr.Equal(row[argument], n.Rows[0][argument]) }) {
			return nil
		}
	}
	rows := mapSlice(n.Rows, func(row []*expr.Expr) []*expr.Expr { return pick(row, kept) })
	keys := logical.ColumnSet(nil).WithReads(slices.Concat(rows...)...).Keep(n.Input.Columns())
	// A grouping that reduces nothing costs about as much as one more set, and one that reduces saves
	// the cost of all sets. So it is left out only where statistics show that a key is nearly unique.
	input := o.Estimator.Of(n.Input)
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key expr.Column) bool {
		column := input.Column(key.ID)
		return column.Known && column.Distinct > input.Rows/2
	}) {
		return nil
	}
	calls = o.callsOver(calls, n.Output, n.Rows[0])
	finest := &logical.Aggregate{Input: n.Input, Keys: keys, Calls: calls, Origin: n.Origin}
	parts := expr.Refs(finest.Columns()[len(keys):])
	rows = mapSlice(rows, func(row []*expr.Expr) []*expr.Expr { return append(row, parts...) })
	output := append(pick(n.Output, kept), outputs...)
	return &logical.Expand{Input: finest, Output: output, Rows: rows, Origin: n.Origin}
}

// callsOver restates calls of one of columns as calls of its value, with new outputs.
func (o *Optimizer) callsOver(calls []expr.Aggregate, columns []expr.Column, values []*expr.Expr) []expr.Aggregate {
	return mapSlice(calls, func(call expr.Aggregate) expr.Aggregate {
		call.Args = []*expr.Expr{values[expr.Position(columns, call.Args[0].Column)]}
		call.Output = o.plan.IDs.Column(call.Output.Name, call.Output.Type)
		return call
	})
}

func positionsIn(columns []expr.Column, set logical.ColumnSet) (positions []int) {
	for i, column := range columns {
		if set.Has(column.ID) {
			positions = append(positions, i)
		}
	}
	return positions
}
