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
	switch n.Kind {
	case syntax.SemiJoin, syntax.AntiJoin: // A row has a nearest match if it has any.
		return at.Join(joinKinds[n.Kind], left, right, condition)
	case syntax.RightJoin, syntax.FullJoin:
		return asOfKeepingRight(at, n.Kind, left, right, order, condition)
	default:
	}
	join := at.AsOfJoin(left, at.Extend(right), order, condition)
	if n.Kind == syntax.LeftJoin {
		return join
	}
	// A NULL meets no inequality, so it marks the rows without a match.
	return at.Filter(join, build.Not(build.IsNull(expr.Ref(join.Order.Keys()[0].Column))))
}

// asOfKeepingRight also gives the right rows that are nearest to no left row. Equal rows must be told apart, so the
// right rows are numbered once. An as-of join finds a number for each left row, and an outer join on it adds the rest.
func asOfKeepingRight(
	at build.Builder, kind syntax.JoinKind, left, right logical.Node, order []build.Ordering, condition *expr.Expr,
) logical.Node {
	numbered, number := at.Numbered(right, "row_number", nil, nil)
	columns := numbered.Columns()
	rows, searched := at.Share("numbered rows", numbered), at.Fresh(columns)
	rows.Materialized = true
	rename := build.Renaming(columns, searched)
	nearest := at.AsOfJoin(left, at.Extend(at.Read(rows, searched)), rename.Orderings(order), rename.Expr(condition))
	isNearest := expr.Test(expr.OpEq, rename.Expr(expr.Ref(number)), expr.Ref(number))
	if kind == syntax.FullJoin {
		return rows.Around(at.Join(logical.Full, nearest, at.Read(rows, columns), isNearest))
	}
	return rows.Around(at.Join(logical.Left, at.Read(rows, columns), nearest, isNearest))
}
