package decorrelate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// A subquery that ends in ORDER BY ... LIMIT 1 gives, for each outer row, the first of its rows that meets the
// correlated conditions. That is what an as-of join gives, without making the other pairs:
//
//	SELECT (SELECT price FROM quotes WHERE coin = t.coin AND at <= t.at ORDER BY at DESC LIMIT 1) FROM trades t
//
//	Dependent join                                      As-of join on coin = t.coin AND at <= t.at, by at DESC
//	  Scan trades                                         Scan trades
//	  Limit 1                                   =>        Scan quotes
//	    Sort at DESC
//	      Filter coin = t.coin AND at <= t.at
//	        Scan quotes
//
// The select list is computed above the join, so it may read the outer row. A min or a max is the first row too.

// firstRow is a subquery that gives values of the first row of its input in some order.
type firstRow struct {
	input  logical.Node
	order  []build.Ordering
	values []*expr.Expr
}

// asFirstRow takes a plan apart. It gives false for any other shape.
func asFirstRow(plan logical.Node) (first firstRow, ok bool) {
	first = firstRow{input: plan, values: expr.Refs(plan.Columns())}
	if !first.inlineProjections() {
		return first, false
	}
	limit, isLimit := first.input.(*logical.Limit)
	if !isLimit || limit.Count != 1 || limit.Offset > 0 {
		return first, false
	}
	var keys []expr.SortKey
	first.input, keys = build.WithoutSort(limit.Input)
	first.order = build.Map(keys, func(key expr.SortKey) build.Ordering {
		return build.Ordering{Value: expr.Ref(key.Column), Descending: key.Descending, NullsFirst: key.NullsFirst}
	})
	ok = len(keys) > 0 && first.inlineProjections()
	return first, ok
}

func (f *firstRow) inlineProjections() bool {
	for {
		project, isProject := f.input.(*logical.Project)
		if !isProject {
			return true
		}
		small := !slices.ContainsFunc(project.Exprs, (*expr.Expr).Volatile)
		inline := build.OnExprs(func(e *expr.Expr) *expr.Expr {
			e, fits := inlined(e, project)
			small = small && fits
			return e
		})
		f.input, f.values, f.order = project.Input, inline.Exprs(f.values), inline.Orderings(f.order)
		if !small {
			return false
		}
	}
}

// applyAsOf is apply for a subquery that gives a first row. It gives false where another way is better.
func (j *Joiner) applyAsOf(kind logical.JoinKind, right logical.Node, condition *expr.Expr) bool {
	if kind != logical.Inner && kind != logical.Left {
		return false
	}
	first, ok := asFirstRow(right)
	return ok && j.joinFirstRow(kind, first, right.Columns(), condition)
}

// joinExtreme joins an aggregate without keys whose one call is min or max. It gives false for any other.
func (j *Joiner) joinExtreme(n *logical.Aggregate) bool {
	if len(n.Calls) != 1 || n.Calls[0].Filter != nil {
		return false
	}
	call := n.Calls[0]
	extreme := call.Traits().Accumulator
	if extreme != function.AccumulatesMin && extreme != function.AccumulatesMax ||
		call.Args[0].Volatile() || call.Args[0].Type != call.Output.Type {
		return false
	}
	order := []build.Ordering{{Value: call.Args[0], Descending: extreme == function.AccumulatesMax}}
	first := firstRow{input: n.Input, order: order, values: call.Args[:1]}
	return first.inlineProjections() && j.joinFirstRow(logical.Left, first, n.Columns(), nil)
}

// joinFirstRow gives each outer row the values of its first row, as the columns output, if they meet a condition.
func (j *Joiner) joinFirstRow(kind logical.JoinKind, first firstRow, output []expr.Column, condition *expr.Expr) bool {
	outer := logical.Given(j.rows)
	if slices.ContainsFunc(first.order, func(o build.Ordering) bool { return outer.Touches(o.Value) }) {
		return false
	}
	input, conditions, ok := puller{outer, j.b}.pull(first.input)
	if !ok || j.risky && failsUnguarded(input, first.order, conditions) {
		return false
	}
	if conditions = withLeadingComparisons(conditions); !searchesInOrder(conditions, first.order[0].Value, outer, input) {
		return false
	}
	hidesRows := kind == logical.Left && condition != nil
	if hidesRows { // No column may then pass through as it is.
		rename := build.Renaming(input.Columns(), j.b.Fresh(input.Columns()))
		input, conditions = rename.Tree(input), rename.Exprs(conditions)
		first.order, first.values = rename.Orderings(first.order), rename.Exprs(first.values)
	}
	right := j.b.Extend(input)
	matched := expr.Ref(right.Column(build.Boolean(true), "matched"))
	join := j.b.AsOfJoin(j.rows, right, first.order, build.AllOf(j.guard, build.AllOf(conditions...)))

	var joined logical.Node = join
	if kind == logical.Inner {
		joined = j.b.Filter(join, matched)
	} else if hidesRows {
		values := map[expr.ColumnID]*expr.Expr{}
		for i, column := range output {
			values[column.ID] = first.values[i]
		}
		matched = build.Case(matched, condition.Substitute(values), build.Boolean(false))
		condition = nil
	}
	p := j.b.Project(joined)
	p.Pass(j.rows.Columns()...)
	for i, value := range first.values {
		isPadded := value.Op == expr.OpColumn && logical.Gives(input, value.Column)
		if hidesRows || kind == logical.Left && !isPadded {
			value = build.OnlyIf(matched, value)
		}
		p.Define(output[i], value)
	}
	j.rows = j.b.Filter(p.Finish(), condition)
	return true
}

// failsUnguarded reports whether an as-of join could fail for an outer row that does not reach the subquery. The guard
// is the first term of the join's condition, so it covers the others, but not the right side or the keys.
func failsUnguarded(input logical.Node, order []build.Ordering, conditions []*expr.Expr) bool {
	isKey := func(term *expr.Expr) bool { return term.Op == expr.OpEq || term.Op == expr.OpNotDistinct }
	return canFail(input) || slices.ContainsFunc(order, func(o build.Ordering) bool { return o.Value.Fallible() }) ||
		slices.ContainsFunc(conditions, func(term *expr.Expr) bool { return isKey(term) && term.Fallible() })
}

// withLeadingComparisons adds a <= b after a comparison of rows, which is spelled a < b OR (a = b AND ...).
func withLeadingComparisons(conditions []*expr.Expr) []*expr.Expr {
	for _, term := range conditions {
		if leading := leadingComparison(term); leading != nil {
			conditions = append(conditions, leading)
		}
	}
	return conditions
}

func leadingComparison(term *expr.Expr) *expr.Expr {
	branches := term.Disjuncts()
	strict := branches[0]
	if len(branches) == 1 || strict.Op != expr.OpLt && strict.Op != expr.OpGt {
		return nil
	}
	for _, branch := range branches[1:] {
		if !expr.Equal(branch.Conjuncts()[0], expr.Test(expr.OpEq, strict.Args...)) {
			return nil
		}
	}
	if strict.Op == expr.OpLt {
		return expr.Test(expr.OpLe, strict.Args...).From(term.Origin)
	}
	return expr.Test(expr.OpGe, strict.Args...).From(term.Origin)
}

// searchesInOrder reports whether an as-of join finds the first match without testing many rows before it. It searches
// by equalities, by inequalities on its first sort key, and by one other. With only equalities, it is not needed.
func searchesInOrder(conditions []*expr.Expr, key *expr.Expr, outer logical.ColumnSet, input logical.Node) bool {
	inner := logical.Given(input)
	var others []*expr.Expr
	for _, term := range conditions {
		if term.Op == expr.OpOr && slices.ContainsFunc(term.Args, isEquality) && leadingComparison(term) == nil {
			return false
		}
		if inner.Touches(term) && term.Op != expr.OpEq && term.Op != expr.OpNotDistinct {
			others = append(others, term)
		}
	}
	for _, term := range others {
		own, isSplit := innerOperand(term, outer, inner)
		if isSplit && (len(others) == 1 || term.Op != expr.OpNe && expr.Equal(own, key)) {
			return true
		}
	}
	return false
}

// innerOperand takes an inequality of which one operand reads only inner columns, and the other none.
func innerOperand(term *expr.Expr, outer, inner logical.ColumnSet) (*expr.Expr, bool) {
	for i := 0; term.Op >= expr.OpNe && term.Op <= expr.OpGe && i < 2; i++ {
		if !outer.Touches(term.Args[i]) && !inner.Touches(term.Args[1-i]) {
			return term.Args[i], true
		}
	}
	return nil, false
}
