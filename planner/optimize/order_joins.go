package optimize

import "github.com/daftui/daftui/planner/logical"

// orderJoins picks the cheapest order of joins. Package joinorder says why every order that it tries is right.
var orderJoins = Rule{
	Name:        "order_joins",
	Description: "Choose the order of joins, and the side that each builds, by estimated cost.",
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		ordered, _ := o.Reorder(root, o.Estimator, 0, 0)
		return ordered
	},
}
