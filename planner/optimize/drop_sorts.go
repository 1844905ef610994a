package optimize

import "github.com/daftui/daftui/planner/logical"

// dropSorts removes a sort below a join, a grouping or another sort.
//
// SQL promises no order in a subquery's rows, and these three nodes keep none. The search stops at a
// limit, where the order decides which rows are kept.
var dropSorts = Rule{
	Name:        "drop_sorts",
	Description: "Drop an ORDER BY whose order a join, a grouping or another ORDER BY loses.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		switch node.(type) {
		case *logical.Join, *logical.Aggregate, *logical.Sort:
			return logical.MapChildren(node, unsorted)
		}
		return node
	}),
}

func unsorted(node logical.Node) logical.Node {
	switch n := node.(type) {
	case *logical.Sort:
		return n.Input
	case *logical.Project, *logical.Filter, *logical.Unnest:
		return logical.MapChildren(node, unsorted)
	}
	return node
}
