package optimize

import "github.com/daftui/daftui/planner/logical"

var pushLimits = Rule{
	Name:        "push_limits",
	Description: "Move LIMIT down to its ORDER BY, and into the inputs that need give no more rows.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		if limit, ok := node.(*logical.Limit); ok {
			return pushLimit(limit)
		}
		return node
	}),
}

func pushLimit(n *logical.Limit) logical.Node {
	// A negative sum is a Limit without a count, or one too large to matter.
	rows := n.Offset + n.Count
	capped := func(input logical.Node) logical.Node {
		if n.Count == logical.NoLimit || rows < 0 {
			return input
		}
		return pushLimit(&logical.Limit{Input: input, Count: rows})
	}
	switch input := n.Input.(type) {
	case *logical.Project:
		return withChildren(input, pushLimit(&logical.Limit{Input: input.Input, Offset: n.Offset, Count: n.Count}))
	case *logical.With:
		return withChildren(input, input.Definition, pushLimit(&logical.Limit{Input: input.Body, Offset: n.Offset, Count: n.Count}))
	case *logical.Union:
		return withChildren(n, logical.MapChildren(input, capped))
	case *logical.Join:
		if input.Kind == logical.Left || input.Kind == logical.Mark || input.Kind == logical.Single {
			return withChildren(n, withChildren(input, capped(input.Left), input.Right))
		}
	}
	return n
}
