package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
)

// countRows turns count(x) into count(*) where x is proven never to be NULL.
//
// count(x) skips only NULLs, so the two are equal. An x that can fail stays, so that its error does.
var countRows = Rule{
	Name:        "count_rows",
	Description: "Count rows instead of values that are never NULL, so that these need not be read.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Aggregate)
		if !ok {
			return node
		}
		countsAll := func(call expr.Aggregate) bool {
			return call.Traits().Counts() && !call.Distinct && len(call.Args) == 1 &&
				!call.Args[0].Fallible() && neverNull(n.Input, call.Args[0])
		}
		if !slices.ContainsFunc(n.Calls, countsAll) {
			return node
		}
		return withCalls(n, mapSlice(n.Calls, func(call expr.Aggregate) expr.Aggregate {
			if countsAll(call) {
				call.Args, call.Counted = nil, tableOf(n.Input, call.Args[0])
			}
			return call
		}))
	}),
}

// tableOf gives the origin of the scan that a bare column comes from, or zero for any other value.
func tableOf(input logical.Node, value *expr.Expr) (table origin.ID) {
	logical.Visit(input, func(node logical.Node) {
		if value.Op != expr.OpColumn {
			return
		}
		switch n := node.(type) {
		case *logical.Project:
			if at := expr.Position(n.Output, value.Column); at >= 0 {
				value = n.Exprs[at]
			}
		case *logical.Scan:
			if expr.Position(n.Read, value.Column) >= 0 {
				table = n.Origin
			}
		}
	})
	return table
}
