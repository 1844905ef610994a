package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// firstMatch finds the as-of join in a join of which only the first rows for each left row are kept.
//
//	Window row_number() by t.id order q.at DESC, top 1        Window row_number() by t.id order q.at DESC, top 1
//	  Join on q.at <= t.at                               →      Join as-of on q.at <= t.at, by q.at DESC
//	    Scan t                                                    Scan t
//	    Scan q                                                    Scan q
//
// The partition keys read only the left side, so all pairs of a left row are in one partition. The sort keys that read
// the right side order those pairs, and only the first can get the number 1. The window stays, as left rows may share
// a partition. DISTINCT ON has this shape too, and so has a correlated subquery with a LIMIT.
var firstMatch = Rule{
	Name:        "first_match",
	Description: "Join each row only to its first matches, where a row number drops the others.",
	regroups:    true,
	apply: byEstimates(func(o *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Window)
		if !ok || n.Top == 0 || !all(n.Calls, func(c expr.WindowCall) bool { return c.Func == "row_number" }) {
			return node
		}
		return o.joinFirstMatches(n)
	}),
}

func (o *Optimizer) joinFirstMatches(n *logical.Window) logical.Node {
	join, inline := joinBelow(n.Input)
	for _, way := range eitherWay(join) {
		left, right := logical.Given(way.Left), logical.Given(way.Right)
		var order []build.Ordering
		for _, key := range n.OrderBy {
			if value := inline(expr.Ref(key.Column)); !left.Covers(value) {
				order = append(order, build.Ordering{Value: value, Descending: key.Descending, NullsFirst: key.NullsFirst})
			}
		}
		isSearchable := func(key build.Ordering) bool { return right.Covers(key.Value) && o.movable(key.Value) }
		earlier, found := o.earlierRows(&way)
		if !found || len(order) == 0 || !all(mapSlice(expr.Refs(n.PartitionBy), inline), left.Covers) ||
			!all(order, isSearchable) || !o.repaysSorting(way, earlier) {
			continue
		}
		if n.Top > 1 {
			if !expr.Equal(order[0].Value, earlier.nearest.Value) {
				continue
			}
			return replace(n, join, o.joinFirstFew(&way, earlier.keys, order, n.Top))
		}
		b := build.Builder{IDs: o.plan.IDs, Origin: way.Origin}
		searched := b.Extend(way.Right)
		matched := expr.Ref(searched.Column(boolean(true), "matched"))
		var first logical.Node = b.AsOfJoin(way.Left, searched, order, way.Condition)
		if way.Kind == logical.Inner {
			first = b.Filter(first, matched)
		}
		return replace(n, join, first)
	}
	return n
}

// joinFirstFew pairs each left row with its first count matches. The inequalities are on the first sort key, so among
// the right rows with equal keys, a row's matches follow one another. Those rows are numbered once, an as-of join finds
// the number of the first match, and a second join takes a range of numbers from there.
func (o *Optimizer) joinFirstFew(
	n *logical.Join, keys []expr.Column, order []build.Ordering, count int64,
) logical.Node {
	b := build.Builder{IDs: o.plan.IDs, Origin: n.Origin}
	sorted := b.Extend(n.Right)
	sortKeys := sorted.SortKeys(order)
	numbered, number := b.Numbered(sorted.Finish(), "row_number", keys, sortKeys)
	columns := numbered.Columns()
	rows, searched := b.Shared("numbered rows", numbered, columns), b.Fresh(columns)

	rename := build.Renaming(columns, searched)
	nearest := rename.Orderings([]build.Ordering{order[0], {Value: expr.Ref(number)}})
	found := b.Project(b.AsOfJoin(n.Left, b.Extend(b.Read(rows, searched)), nearest, rename.Expr(n.Condition)))
	found.Pass(n.Left.Columns()...)
	first := o.plan.IDs.Column("first match", types.BigInt)
	found.Define(first, nearest[1].Value)

	minus, err := function.Resolve("-", []types.Type{types.BigInt, types.BigInt}, nil)
	if err != nil {
		panic(err) // Any two integers have a difference.
	}
	skipped := expr.Call(minus, expr.Ref(number), expr.Ref(first))
	return rows.Around(b.Join(n.Kind, found.Finish(), b.Read(rows, columns), n.Condition,
		expr.Test(expr.OpGe, expr.Ref(number), expr.Ref(first)), expr.Test(expr.OpLt, skipped, build.BigInt(count))))
}
