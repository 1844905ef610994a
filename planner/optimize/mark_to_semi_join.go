package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// markToSemiJoin lets a join drop the rows that a filter right above it would drop.
//
//	Filter mark     over a mark join                →    semi join
//	Filter NOT mark over a mark join                →    anti join
//	Filter b.k IS NULL over a LEFT JOIN b           →    anti join
//
// A true mark means a match, also for IN. A false mark means no match, but for IN no match can also
// give NULL, so NOT IN stays while it is null-aware. In a left join, b.k IS NULL picks the unmatched
// rows only if no matched row can have a NULL there.
var markToSemiJoin = Rule{
	Name:        "mark_to_semi_join",
	Description: "Turn EXISTS, IN and LEFT JOIN ... IS NULL into semi and anti joins.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		above, ok := node.(*logical.Filter)
		if !ok {
			return node
		}
		n, ok := above.Input.(*logical.Join)
		if !ok {
			return node
		}
		terms := above.Predicate.Conjuncts()
		for i, term := range terms {
			if replacement := existenceJoin(n, term); replacement != nil {
				return logical.Filtered(replacement, slices.Delete(slices.Clone(terms), i, i+1))
			}
		}
		return node
	}),
}

// existenceJoin gives the rows of a join for which term is true, if term only
// asks whether the left row has a match.
func existenceJoin(n *logical.Join, term *expr.Expr) logical.Node {
	join := &logical.Join{Kind: logical.Anti, Left: n.Left, Right: n.Right, Condition: n.Condition, Origin: n.Origin}
	isMark := func(e *expr.Expr) bool {
		return n.Kind == logical.Mark && e.Op == expr.OpColumn && e.Column == n.Mark.ID
	}
	switch {
	case isMark(term):
		join.Kind = logical.Semi
		return extend(join, []expr.Column{n.Mark}, []*expr.Expr{boolean(true)})
	case term.Op == expr.OpNot && isMark(term.Args[0]) && !n.NullAware:
		return extend(join, []expr.Column{n.Mark}, []*expr.Expr{boolean(false)})
	case n.Kind == logical.Left && term.Op == expr.OpIsNull && term.Args[0].Op == expr.OpColumn:
		tested := term.Args[0]
		if logical.Gives(n.Right, tested.Column) &&
			(rejectsNulls(n.Condition, logical.ColumnSet(nil).With(tested.Column)) || neverNull(n.Right, tested)) {
			return padWithNulls(join, n.Right.Columns())
		}
	}
	return nil
}
