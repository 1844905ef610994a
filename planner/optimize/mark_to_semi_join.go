package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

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
				return filter(replacement, slices.Delete(slices.Clone(terms), i, i+1))
			}
		}
		return node
	}),
}

// existenceJoin gives the rows of a join for which term is true, if term only
// asks whether the left row has a match.
func existenceJoin(n *logical.Join, term *expr.Expr) logical.Node {
	join := &logical.Join{Kind: logical.Anti, Left: n.Left, Right: n.Right, Condition: n.Condition}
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
