package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// outerToInnerJoin turns an outer join into an inner one where no padded row can reach the result.
//
//	a LEFT JOIN b ON a.k = b.k WHERE b.x > 0      →      a JOIN b ON a.k = b.k WHERE b.x > 0
//
// An outer join adds only rows in which one side is all NULL. If a condition above cannot be true of
// such a row, they are all dropped again. A full join becomes a left join in the same way. Inner
// joins can be ordered freely, and conditions can be pushed into both of their sides.
var outerToInnerJoin = Rule{
	Name:        "outer_to_inner_join",
	Description: "Stop keeping unmatched rows that a later condition drops anyway.",
	apply:       func(_ *Optimizer, root logical.Node) logical.Node { return tightenJoins(root, nil) },
}

// tightenJoins rewrites a node whose rows matter only if all of demands are true of them.
func tightenJoins(node logical.Node, demands []*expr.Expr) logical.Node {
	switch n := node.(type) {
	case *logical.Filter:
		demands = slices.Concat(n.Predicate.Conjuncts(), demands)
	case *logical.Project:
		demands = demandsBelow(n, demands)
	case *logical.Unnest:
		// The input's columns pass through, so the demands on them hold below.
	case *logical.Join:
		return tightenJoin(n, demands)
	default:
		demands = nil
	}
	return logical.MapChildren(node, func(child logical.Node) logical.Node { return tightenJoins(child, demands) })
}

// demandsBelow restates demands over a projection's input. Leaving one out loses only a chance to improve a join.
func demandsBelow(n *logical.Project, demands []*expr.Expr) (below []*expr.Expr) {
	const mostNodes = 400
	defined, fits := n.Definitions(), growthLimit(mostNodes)
	for _, demand := range demands {
		if inlined := demand.Substitute(defined); fits(demand, inlined) {
			below = append(below, inlined)
		}
	}
	return below
}

func tightenJoin(n *logical.Join, demands []*expr.Expr) logical.Node {
	demanded := func(side logical.Node) bool {
		columns := logical.Given(side)
		return slices.ContainsFunc(demands, func(demand *expr.Expr) bool { return rejectsNulls(demand, columns) })
	}
	join := *n
	if join.Kind == logical.Full {
		if demanded(n.Left) {
			join.Kind = logical.Left
		} else if demanded(n.Right) {
			join.Kind, join.Left, join.Right = logical.Left, n.Right, n.Left
		}
	}
	if join.Kind == logical.Left && demanded(join.Right) {
		join.Kind = logical.Inner
	}
	var ofLeft, ofRight []*expr.Expr
	switch own := n.Condition.Conjuncts(); {
	case join.Kind == logical.Inner || join.Kind == logical.Semi:
		ofLeft = slices.Concat(demands, own)
		ofRight = ofLeft
	case join.NullAware:
		ofLeft = demands
	case join.Kind != logical.Full:
		ofLeft, ofRight = demands, own
	}
	join.Left, join.Right = tightenJoins(join.Left, ofLeft), tightenJoins(join.Right, ofRight)
	if join == *n {
		return n
	}
	return &join
}
