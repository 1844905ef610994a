package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/decorrelate"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// asOfJoin pairs each left row with the right row that is nearest by the condition's one inequality.
func (b *binder) asOfJoin(n *syntax.Join, left, right logical.Node, condition *expr.Expr) logical.Node {
	at, place := b.at(n.Clause), n.Clause.At
	if b.subqueries.In(condition) || len(decorrelate.Correlation(left, right)) > 0 {
		b.Unsupported(place, "an ASOF JOIN with a subquery in ON, or with a LATERAL side",
			"use JOIN LATERAL (... ORDER BY ... LIMIT 1)")
		return left
	}
	leftColumns, rightColumns := logical.Given(left), logical.Given(right)
	var order []build.Ordering
	for _, term := range condition.Conjuncts() {
		if !leftColumns.Touches(term) || !rightColumns.Touches(term) {
			continue
		}
		isInequality := term.Op >= expr.OpLt && term.Op <= expr.OpGe
		own := slices.IndexFunc(term.Args, rightColumns.Touches)
		if !isInequality && term.Op != expr.OpEq && term.Op != expr.OpNotDistinct ||
			leftColumns.Touches(term.Args[own]) || rightColumns.Touches(term.Args[1-own]) {
			b.Fail(sqlerr.At(place, "an ASOF JOIN can only compare a value of one side with a value of the other").
				WithHint("put other tests of both sides in WHERE, or use JOIN LATERAL (... ORDER BY ... LIMIT 1)"))
			return left
		}
		if isInequality {
			rightIsLess := (term.Op == expr.OpLt || term.Op == expr.OpLe) == (own == 0)
			order = append(order, build.Ordering{Value: term.Args[own], Descending: rightIsLess})
		}
	}
	if len(order) != 1 {
		b.Fail(sqlerr.At(place, "an ASOF JOIN needs exactly one inequality between its sides, and has %d", len(order)).
			WithHint("write ON a.key = b.key AND a.time >= b.time, and put a limit on the distance in WHERE"))
		return left
	}
	join := at.AsOfJoin(left, at.Extend(right), order, condition)
	if n.Kind == syntax.LeftJoin {
		return join
	}
	// A NULL meets no inequality, so it marks the rows without a match.
	return at.Filter(join, build.Not(build.IsNull(expr.Ref(join.Order.Keys()[0].Column))))
}
