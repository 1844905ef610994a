package decorrelate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// A subquery for the last few rows before the outer one is correlated by equalities, and by inequalities on its first
// sort key. In the order of its rows with equal keys, those that match then follow one another. So the rows are
// numbered once, an as-of join finds the number of the first match, and the limit becomes a range of numbers:
//
//	SELECT ... FROM trades t, LATERAL (SELECT price FROM quotes WHERE at <= t.at ORDER BY at DESC LIMIT 3) q
//
//	Dependent join                            Dependent join
//	  Scan trades                               As-of join on at <= t.at, by at DESC, n: gives first = n
//	  Limit 3                         =>          Scan trades
//	    Sort at DESC                              numbered quotes
//	      Filter at <= t.at                     Filter at <= t.at AND n - first >= 0 AND n - first < 3
//	        Scan quotes                           numbered quotes

// byPosition replaces such a limit, near the top of a plan. It adds the first number to j.rows.
func (j *Joiner) byPosition(node logical.Node) logical.Node {
	switch n := node.(type) {
	case *logical.Limit:
		if replaced := j.limitByPosition(n); replaced != nil {
			return replaced
		}
	case *logical.Project, *logical.Filter, *logical.Aggregate, *logical.Sort, *logical.Window:
	default:
		return node
	}
	return logical.MapChildren(node, j.byPosition)
}

// limitByPosition gives nil for any other limit.
func (j *Joiner) limitByPosition(n *logical.Limit) logical.Node {
	outer := logical.Given(j.rows)
	ordered, order := build.WithoutSort(n.Input)
	if j.risky || n.Count == logical.NoLimit || len(order) == 0 || !readIn(ordered, outer) {
		return nil
	}
	input, conditions, ok := puller{outer, j.b}.pull(ordered)
	if !ok {
		return nil
	}
	inner := logical.Given(input)
	isBound := func(term *expr.Expr) bool {
		own, isSplit := innerOperand(term, outer, inner)
		return isSplit && term.Op != expr.OpNe && expr.Equal(own, expr.Ref(order[0].Column)) && !own.Type.IsNested()
	}
	others := slices.DeleteFunc(slices.Clone(conditions), isBound)
	bounds := slices.DeleteFunc(conditions, func(term *expr.Expr) bool { return !isBound(term) })
	input, keys, ok := puller{outer, j.b}.keyedBy(input, others)
	if !ok || len(bounds) == 0 {
		return nil
	}
	condition := build.AllOf(slices.Concat(others, bounds)...)
	numbered, number := j.b.Numbered(input, "row_number", keys, order)
	columns := numbered.Columns()
	rows, searched := j.b.Share("numbered rows", numbered), j.b.Fresh(columns)
	rows.Materialized, j.shared = true, append(j.shared, rows)

	rename := build.Renaming(columns, searched)
	nearest := rename.Orderings([]build.Ordering{
		{Value: expr.Ref(order[0].Column), Descending: order[0].Descending}, {Value: expr.Ref(number)},
	})
	p := j.b.Project(j.b.AsOfJoin(j.rows, j.b.Extend(j.b.Read(rows, searched)), nearest, rename.Expr(condition)))
	p.Pass(j.rows.Columns()...)
	first := j.b.IDs.Column("first match", types.BigInt)
	p.Define(first, nearest[1].Value)
	j.rows = p.Finish()

	minus, _ := function.Resolve("-", []types.Type{types.BigInt, types.BigInt}, nil)
	skipped := expr.Call(minus, expr.Ref(number), expr.Ref(first))
	within := j.b.Filter(j.b.Read(rows, columns), condition,
		expr.Test(expr.OpGe, skipped, build.BigInt(n.Offset)), expr.Test(expr.OpLt, skipped, build.BigInt(build.LimitEnd(n))))
	return &logical.Sort{Input: within, Keys: []expr.SortKey{{Column: number}}, Origin: n.Origin}
}
