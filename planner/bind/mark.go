package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// joinMark gives EXISTS or ANY as a value.
func (b *binder) joinMark(input logical.Node, q *subquery) (logical.Node, *expr.Expr) {
	mark := b.ids.Column(q.name, types.Boolean)
	correlated := len(correlation(input, q.node)) > 0
	right, test := matchable(q, correlated)
	switch {
	case q.kind == existsSubquery:
		if !correlated {
			right = &logical.Limit{Input: right, Count: 1}
		}
		d := b.decorrelate(input, right)
		return d.enclose(&logical.Join{Kind: logical.Mark, Left: d.left, Right: d.right, Condition: d.condition, Mark: mark}), expr.Ref(mark)
	case !correlated && test.Op == expr.OpEq:
		// Projections make both operands plain columns, whatever outer query they read.
		l, r := b.extend(input), b.project(right)
		equal := expr.Test(expr.OpEq, expr.Ref(l.column(test.Args[0], "")), expr.Ref(r.column(test.Args[1], "")))
		return &logical.Join{Kind: logical.Mark, Left: l.finish(), Right: r.finish(), Condition: equal, Mark: mark, NullAware: true}, expr.Ref(mark)
	case !correlated && test.Op >= expr.OpNe && test.Op <= expr.OpGe:
		return b.joinExtremes(input, right, test)
	}
	d := b.decorrelate(input, right)
	return d.enclose(b.markThreeValued(d.left, d.right, d.condition, test, mark)), expr.Ref(mark)
}

// joinExtremes decides "x < ANY (...)" and its kin from the least and the greatest value.
func (b *binder) joinExtremes(input, right logical.Node, test *expr.Expr) (logical.Node, *expr.Expr) {
	operand, value := test.Args[0], test.Args[1]
	summary := &logical.Aggregate{Input: right}
	call := func(name string, t types.Type, args ...*expr.Expr) *expr.Expr {
		output := b.ids.Column(label(logical.DescribeCall(name, args, false, nil)), t)
		summary.Calls = append(summary.Calls, expr.Aggregate{Func: name, Args: args, Output: output})
		return expr.Ref(output)
	}
	var passes []*expr.Expr
	if test.Op != expr.OpLt && test.Op != expr.OpLe {
		passes = append(passes, expr.Test(test.Op, operand, call("min", value.Type, value)))
	}
	if test.Op != expr.OpGt && test.Op != expr.OpGe {
		passes = append(passes, expr.Test(test.Op, operand, call("max", value.Type, value)))
	}
	rows, values := call("count", types.BigInt), call("count", types.BigInt, value)
	unknown := expr.And(expr.Test(expr.OpLt, values, rows), null(types.Boolean))
	result := expr.And(expr.Test(expr.OpGt, rows, bigint(0)), expr.Or(append(passes, unknown)...))
	return &logical.Join{Left: input, Right: summary}, result
}

// markThreeValued adds mark, SQL's ANY of a test over the right rows that meet
// a condition: true if one passes, else NULL if the test is NULL for one, else false.
func (b *binder) markThreeValued(left, right logical.Node, condition, test *expr.Expr, mark expr.Column) logical.Node {
	columns := right.Columns()
	rows, p := b.share("subquery", right), b.extend(left)
	var marks []*expr.Expr
	// probe takes its conditions in terms of right's own columns.
	probe := func(name string, narrow func(logical.Node) (logical.Node, *expr.Expr)) {
		node, wanted := narrow(rows.read(columns))
		rename, found := renaming(columns, b.fresh(columns)), b.ids.Column(name, types.Boolean)
		left = &logical.Join{Kind: logical.Mark, Left: left, Right: rename.tree(node), Condition: rename.expression(allOf(condition, wanted)), Mark: found}
		marks = append(marks, expr.Ref(found))
	}
	probe("matched", func(n logical.Node) (logical.Node, *expr.Expr) { return n, test })
	if condition != nil || !isEquality(test) || !separable(test, logical.SetOf(columns)) {
		probe("unknown", func(n logical.Node) (logical.Node, *expr.Expr) { return n, isNull(test) })
	} else {
		// Only rows with a NULL, on either side, need to be compared with all of the other side.
		anyNull := func(side int) *expr.Expr {
			return expr.Or(mapped(test.Conjuncts(), func(term *expr.Expr) *expr.Expr { return isNull(term.Args[side]) })...)
		}
		probe("unknown", func(n logical.Node) (logical.Node, *expr.Expr) { return filtered(n, anyNull(1)), isNull(test) })
		probe("unknown", func(n logical.Node) (logical.Node, *expr.Expr) {
			keyed := b.extend(n)
			key := keyed.column(boolean(true), "has_null")
			return keyed.finish(), expr.And(expr.Test(expr.OpEq, anyNull(0), expr.Ref(key)), isNull(test))
		})
	}
	p.node.Input = left
	p.define(mark, caseOf(marks[0], boolean(true), expr.Or(marks[1:]...), null(types.Boolean), boolean(false)))
	return rows.around(&p.node, len(marks))
}

// separable reports whether only the second operand of each equality reads the right columns, and reads no others.
func separable(test *expr.Expr, right logical.ColumnSet) bool {
	return !slices.ContainsFunc(test.Conjuncts(), func(term *expr.Expr) bool {
		return right.Touches(term.Args[0]) || !right.Covers(term.Args[1])
	})
}
