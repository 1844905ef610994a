package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// innerToSemiJoin stops a join from repeating rows of which only one copy counts.
//
//	Aggregate distinct i.brand               Aggregate distinct i.brand
//	  Join inner on s.item = i.id     →        Join semi on s.item = i.id
//	    Scan s                                   Scan i
//	    Scan i                                   Scan s
//
// If all that is read of some inner joins comes from one input, then the others only say how often each of its rows
// occurs. Below a DISTINCT, a min or a max, and on the right of a semi join, it matters only whether that is never.
// The other inputs are then joined first, so the rule applies only where that is estimated to cost nothing.
var innerToSemiJoin = Rule{
	Name:        "inner_to_semi_join",
	Description: "Only test for a match where repeated rows make no difference.",
	regroups:    true,
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		return o.dropRepeats(root, o.output, false)
	},
}

// dropRepeats rewrites a node of which some columns are needed. With asSet, only its distinct rows matter.
func (o *Optimizer) dropRepeats(node logical.Node, needed logical.ColumnSet, asSet bool) logical.Node {
	if n, ok := node.(*logical.Join); ok && asSet && n.Kind == logical.Inner && !o.cancelled() {
		node = o.asSemiJoin(n, needed)
	}
	below, child := logical.NeededBelow(node, needed), -1
	isSteady := !slices.ContainsFunc(logical.OwnExprs(node), (*expr.Expr).Volatile)
	return logical.MapChildren(node, func(input logical.Node) logical.Node {
		child++
		return o.dropRepeats(input, below, isSteady && takesAsSet(node, child, asSet))
	})
}

// takesAsSet reports whether repeats in a node's child make no difference, given whether they do in the node.
func takesAsSet(node logical.Node, child int, asSet bool) bool {
	switch n := node.(type) {
	case *logical.Aggregate:
		return all(n.Calls, ignoresRepeats)
	case *logical.Project, *logical.Filter, *logical.Union:
		return asSet
	case *logical.Join:
		return child == 1 && !n.Kind.GivesPairs() || asSet && (child == 0 || n.Kind == logical.Left)
	}
	return false
}

func (o *Optimizer) asSemiJoin(n *logical.Join, needed logical.ColumnSet) logical.Node {
	inputs, terms := innerJoins(n)
	read := only(inputs, func(input logical.Node) bool { return len(needed.Keep(input.Columns())) > 0 })
	if len(read) != 1 || !all(terms, o.movable) {
		return n
	}
	kept, columns := read[0], logical.Given(read[0])
	least := leastReduction * o.Estimator.Of(kept).Rows
	// Two inputs leave no order to spoil.
	isQuadratic := len(inputs) == 2 && o.repeats(*n, only(terms, isEquality)) >= fewRepeats
	if !isQuadratic && all(inputs, func(input logical.Node) bool { return o.Estimator.Of(input).Rows < least }) {
		return n
	}
	semi := &logical.Join{
		Kind: logical.Semi, Left: kept, Right: withoutInput(n, kept, columns),
		Condition: conjunction(only(terms, columns.Touches)), Origin: n.Origin,
	}
	if isQuadratic {
		return semi
	}
	if keys, _ := semi.HashKeys(); len(keys) == 0 {
		return n
	}
	if joined := o.ordered(n).Rows; joined < least || o.ordered(semi.Right).Rows > 2*joined {
		return n
	}
	return semi
}

func isEquality(term *expr.Expr) bool { return term.Op == expr.OpEq || term.Op == expr.OpNotDistinct }
