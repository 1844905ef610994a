package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// sinkSubqueries joins an uncorrelated scalar subquery to the one table that it is compared with.
//
//	Filter d.month = m                      Join on s.day = d.day
//	  Join single                             Scan s
//	    Join on s.day = d.day          →      Filter d.month = m
//	      Scan s                                Join single
//	      Scan d                                  Scan d
//	    m                                         m
//
// Such a join adds the same value to every row, so it may come before other joins. The table is then filtered
// first, and its keys filter the others. A second row of the subquery is an error once that table has a row,
// as in PostgreSQL, which tests the condition in the same place.
var sinkSubqueries = Rule{
	Name:        "sink_subqueries",
	Description: "Compare a table with a scalar subquery before that table is joined with others.",
	apply: bottomUp(func(o *Optimizer, node logical.Node) logical.Node {
		filter, ok := node.(*logical.Filter)
		if !ok {
			return node
		}
		n, ok := filter.Input.(*logical.Join)
		if !ok || n.Kind != logical.Single || n.Condition != nil && !isTrue(n.Condition) {
			return node
		}
		inputs := filterableInputs(n.Left)
		if inputs[0] == n.Left {
			return node
		}
		value := logical.Given(n.Right)
		for _, input := range inputs {
			columns := logical.Given(input)
			both := columns.WithColumns(n.Right.Columns()...)
			compares := func(term *expr.Expr) bool {
				return value.Touches(term) && columns.Touches(term) && both.Covers(term) && o.movable(term)
			}
			if terms := filter.Predicate.Conjuncts(); slices.ContainsFunc(terms, compares) {
				sunk := logical.Filtered(withChildren(n, input, n.Right), only(terms, compares))
				return logical.Filtered(replace(n.Left, input, sunk), slices.DeleteFunc(slices.Clone(terms), compares))
			}
		}
		return node
	}),
}

// filterableInputs lists the inputs of a tree of joins to which a filter above it could move. A table stays one input
// with its own filters and scalar subqueries.
func filterableInputs(node logical.Node) []logical.Node {
	switch n := node.(type) {
	case *logical.Join:
		if n.Kind == logical.Inner {
			return append(filterableInputs(n.Left), filterableInputs(n.Right)...)
		}
		below := filterableInputs(n.Left)
		if n.Kind != logical.Full && (n.Kind != logical.Single || below[0] != n.Left) {
			return below
		}
	case *logical.Filter:
		if below := filterableInputs(n.Input); below[0] != n.Input {
			return below
		}
	}
	return []logical.Node{node}
}
