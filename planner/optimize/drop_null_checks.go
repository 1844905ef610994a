package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// dropNullChecks makes a join's condition a plain equality where NULL cannot matter.
//
// IS NOT DISTINCT FROM differs from = only when both sides are NULL, so one side that is never NULL
// is enough. IN differs from EXISTS when either side is NULL, so there it takes both. A plain
// equality can become an anti join, and gives a runtime filter.
var dropNullChecks = Rule{
	Name:        "drop_null_checks",
	Description: "Stop treating NULL specially in joins whose keys cannot be NULL.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Join)
		if !ok || n.Condition == nil {
			return node
		}
		left, right := logical.Given(n.Left), logical.Given(n.Right)
		hasValue := func(e *expr.Expr) bool {
			return left.Covers(e) && neverNull(n.Left, e) || right.Covers(e) && neverNull(n.Right, e)
		}
		join := *n
		if n.NullAware && all(n.Condition.Args, hasValue) {
			join.NullAware = false
			return &join
		}
		terms := mapSlice(n.Condition.Conjuncts(), func(term *expr.Expr) *expr.Expr {
			if term.Op == expr.OpNotDistinct && slices.ContainsFunc(term.Args, hasValue) {
				return expr.Test(expr.OpEq, term.Args...).From(term.Origin)
			}
			if test := term.Args; term.Op == expr.OpCoalesce && test[0].Op == expr.OpEq && // A correlated NOT IN.
				!test[0].Args[0].Type.IsNested() && all(test[0].Args, hasValue) {
				return test[0].From(term.Origin)
			}
			return term
		})
		if slices.Equal(terms, n.Condition.Conjuncts()) {
			return node
		}
		join.Condition = expr.And(terms...)
		return &join
	}),
}
