package optimize

import "github.com/daftui/daftui/planner/logical"

var shareSubplans = Rule{
	Name:  "share_subplans",
	apply: func(o *Optimizer, root logical.Node) logical.Node { return root },
}
