package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// firstMatch finds the as-of join in a join of which only one row for each left row is kept.
//
//	Window row_number() by t.id order q.at DESC, top 1        Window row_number() by t.id order q.at DESC, top 1
//	  Join on q.at <= t.at                               →      Join as-of on q.at <= t.at, by q.at DESC
//	    Scan t                                                    Scan t
//	    Scan q                                                    Scan q
//
// The partition keys read only the left side, so all pairs of a left row are in one partition. The sort keys that read
// the right side order those pairs, and only the first can get the number 1. The window stays, as left rows may share
// a partition. DISTINCT ON has this shape too.
var firstMatch = Rule{
	Name:        "first_match",
	Description: "Join each row only to its first match, where a row number drops the others.",
	regroups:    true,
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		return logical.Transform(root, func(node logical.Node) logical.Node {
			n, ok := node.(*logical.Window)
			if !ok || n.Top != 1 || !all(n.Calls, func(c expr.WindowCall) bool { return c.Func == "row_number" }) {
				return node
			}
			return o.joinFirstMatches(n)
		})
	},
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
			!all(order, isSearchable) || !o.makesManyPairs(way, earlier.others) {
			continue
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
