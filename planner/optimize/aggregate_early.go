package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// leastReduction is how many rows must fall into each group for early grouping to pay.
const leastReduction = 8

var aggregateEarly = Rule{
	Name:        "aggregate_early",
	Description: "Group the large side of a join before the join, where that leaves few rows to join.",
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		return logical.Transform(root, func(node logical.Node) logical.Node {
			n, ok := node.(*logical.Aggregate)
			if !ok {
				return node
			}
			// With more joins below, the grouping would fix their order too soon.
			join, ok := n.Input.(*logical.Join)
			if !ok || join.Kind != logical.Inner && join.Kind != logical.Left || hasJoin(join.Left) || hasJoin(join.Right) {
				return node
			}
			for side := range join.Children() {
				if rewritten := o.groupSide(n, join, side); rewritten != nil {
					return rewritten
				}
			}
			return node
		})
	},
}

func hasJoin(root logical.Node) (found bool) {
	logical.Visit(root, func(node logical.Node) {
		_, joins := node.(*logical.Join)
		found = found || joins
	})
	return found
}

// groupSide groups one input of the join below an aggregate, or gives nil if it cannot or should not.
func (o *Optimizer) groupSide(n *logical.Aggregate, join *logical.Join, side int) logical.Node {
	children := join.Children()
	input := children[side]
	columns := logical.SetOf(input.Columns())
	padded := join.Kind == logical.Left && side == 1
	for _, call := range n.Calls {
		if !decomposable(call) || call.Filter != nil || !all(call.Args, columns.Covers) || !all(call.Args, o.movable) {
			return nil
		}
		// An unmatched row has no partial result, so it must count for nothing.
		if padded && !slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return nullWith(arg, columns) }) {
			return nil
		}
	}
	keys := logical.SetOf(n.Keys).WithReads(join.Condition).Keep(input.Columns())
	if len(keys) == 0 || join.Condition == nil || join.Condition.Volatile() {
		return nil
	}
	// Rows that the join drops would mostly have been filtered in the scan.
	rows := o.Estimator.Of(input)
	if min(rows.Rows, o.Estimator.Of(join).Rows) < leastReduction*estimate.Groups(rows, keys) {
		return nil
	}
	second := secondLevel{ids: o.plan.IDs}
	children[side] = &logical.Aggregate{Input: input, Keys: keys, Calls: mapSlice(n.Calls, second.split)}
	return second.over(join.WithChildren(children), n.Keys)
}
