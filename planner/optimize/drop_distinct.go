package optimize

import "github.com/daftui/daftui/planner/logical"

// dropDistinct removes a DISTINCT over rows that are proven to be distinct already.
//
//	Aggregate distinct a, b                  Join anti
//	  Join anti                         →      Aggregate distinct a, b
//	    Aggregate distinct a, b                ...
//	    ...
//
// Each group would hold one row. Chains of INTERSECT and EXCEPT have such a step for every operator.
var dropDistinct = Rule{
	Name:        "drop_distinct",
	Description: "Leave out a DISTINCT whose input has no duplicates.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Aggregate)
		if ok && len(n.Calls) == 0 && len(n.Keys) > 0 && uniqueOn(n.Input, logical.SetOf(n.Keys)) {
			return n.Input
		}
		return node
	}),
}
