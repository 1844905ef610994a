package optimize

import "github.com/daftui/daftui/planner/logical"

// simplifySingleJoins gives a scalar subquery an ordinary join, which can be ordered with the others.
//
// A single join is a left join that fails on a second match. If the right side is proven unique on
// the join's keys, it cannot fail, and is a left join. If that side always has exactly one row and
// every pair matches, no row is ever padded, and it is an inner join.
var simplifySingleJoins = Rule{
	Name:        "simplify_single_joins",
	Description: "Join a scalar subquery as any other input where it cannot give a second row.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Join)
		if !ok || n.Kind != logical.Single && n.Kind != logical.Left {
			return node
		}
		join := *n
		switch {
		case (n.Condition == nil || isTrue(n.Condition)) && exactlyOneRow(n.Right):
			join.Kind = logical.Inner
		case n.Kind == logical.Single && atMostOneMatch(n):
			join.Kind = logical.Left
		default:
			return node
		}
		return &join
	}),
}
