package decorrelate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// joinMark gives EXISTS or ANY as a value. A mark join keeps every left row, and adds whether it has a match.
func (j *Joiner) joinMark(q *Subquery) *expr.Expr {
	mark := j.b.IDs.Column(q.name, types.Boolean)
	correlated := len(Correlation(j.rows, q.Plan)) > 0 || j.risky
	right, test := matchable(q, correlated && !j.risky)
	switch {
	case q.Kind == Exists:
		if !correlated {
			right = &logical.Limit{Input: right, Count: 1, Origin: q.Origin}
		}
		right, belongs := j.decorrelate(right)
		j.rows = markJoin(j.b, j.rows, right, belongs, mark)
	case !correlated && test.Op == expr.OpEq:
		// Projections make both operands plain columns, whatever outer query they read.
		l, r := j.b.Extend(j.rows), j.b.Project(right)
		equal := expr.Test(expr.OpEq, expr.Ref(l.Column(test.Args[0], "")), expr.Ref(r.Column(test.Args[1], "")))
		join := markJoin(j.b, l.Finish(), r.Finish(), equal, mark)
		j.rows, join.NullAware = join, true
	case !correlated && test.Op >= expr.OpNe && test.Op <= expr.OpGe:
		return j.joinExtremes(right, test)
	default:
		right, belongs := j.decorrelate(right)
		j.rows = markThreeValued(j.b, j.rows, right, belongs, test, mark)
	}
	return expr.Ref(mark)
}

func markJoin(b build.Builder, left, right logical.Node, condition *expr.Expr, mark expr.Column) *logical.Join {
	join := b.Join(logical.Mark, left, right, condition)
	join.Mark = mark
	return join
}

// joinExtremes decides "x < ANY (...)" and the other inequalities from the least and the greatest value.
func (j *Joiner) joinExtremes(right logical.Node, test *expr.Expr) *expr.Expr {
	operand, value := test.Args[0], test.Args[1]
	summary := &logical.Aggregate{Input: right, Origin: j.b.Origin}
	call := func(name string, t types.Type, args ...*expr.Expr) *expr.Expr {
		output := j.b.IDs.Column(build.Label(logical.DescribeCall(name, args, false, nil)), t)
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
	unknown := expr.And(expr.Test(expr.OpLt, values, rows), build.Null(types.Boolean))
	j.rows = j.b.Join(logical.Inner, j.rows, summary)
	return expr.And(expr.Test(expr.OpGt, rows, build.BigInt(0)), expr.Or(append(passes, unknown)...))
}

// markThreeValued adds the column mark, which is SQL's ANY of a test over the right rows that meet a condition.
// It is true if one passes. Otherwise it is NULL if the test is NULL for one, and else false.
func markThreeValued(
	b build.Builder, left, right logical.Node, condition, test *expr.Expr, mark expr.Column,
) logical.Node {
	columns, passed := right.Columns(), left.Columns()
	rows := b.Share("subquery", right)
	read := func() logical.Node { return b.Read(rows, columns) }
	// probe takes a plan and a test in terms of right's own columns, and says whether a row of it passes.
	probe := func(name string, plan logical.Node, wanted *expr.Expr) *expr.Expr {
		rename, found := build.Renaming(columns, b.Fresh(columns)), b.IDs.Column(name, types.Boolean)
		left = markJoin(b, left, rename.Tree(plan), rename.Expr(build.AllOf(condition, wanted)), found)
		return expr.Ref(found)
	}
	matched, testIsNull := probe("matched", read(), test), build.IsNull(test)
	var unknown *expr.Expr
	if condition != nil || !isEquality(test) || !separable(test, logical.SetOf(columns)) {
		unknown = probe("unknown", read(), testIsNull)
	} else {
		// Only rows with a NULL, on either side, need to be compared with all of the other side.
		anyNull := func(side int) *expr.Expr {
			return expr.Or(build.Map(test.Conjuncts(), func(term *expr.Expr) *expr.Expr {
				return build.IsNull(term.Args[side])
			})...)
		}
		nullOnRight := probe("unknown", b.Filter(read(), anyNull(1)), testIsNull)
		keyed := b.Extend(read())
		hasNull := expr.Test(expr.OpEq, anyNull(0), expr.Ref(keyed.Column(build.Boolean(true), "has_null")))
		unknown = expr.Or(nullOnRight, probe("unknown", keyed.Finish(), expr.And(hasNull, testIsNull)))
	}
	p := b.Project(left)
	p.Pass(passed...)
	p.Define(mark, build.Case(matched, build.Boolean(true), unknown, build.Null(types.Boolean), build.Boolean(false)))
	return rows.Around(p.Finish())
}

// separable reports whether only the second operand of each equality reads the right columns, and reads no others.
func separable(test *expr.Expr, right logical.ColumnSet) bool {
	return !slices.ContainsFunc(test.Conjuncts(), func(term *expr.Expr) bool {
		return right.Touches(term.Args[0]) || !right.Covers(term.Args[1])
	})
}
