package optimize

import "github.com/daftui/daftui/planner/logical"

// pushLimits moves a limit below projections, so that it meets its sort and the two run as a top-N.
//
// A projection gives one row for each row, in order, so the limit may come first. A union's input
// need give at most OFFSET + LIMIT rows, and so need the left side of a join that keeps every left
// row. There the limit is copied down, and stays above too.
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
		return pushLimit(&logical.Limit{Input: input, Count: rows, Origin: n.Origin})
	}
	over := func(input logical.Node) logical.Node {
		return pushLimit(&logical.Limit{Input: input, Offset: n.Offset, Count: n.Count, Origin: n.Origin})
	}
	switch input := n.Input.(type) {
	case *logical.Project:
		return withChildren(input, over(input.Input))
	case *logical.With:
		return withChildren(input, input.Definition, over(input.Body))
	case *logical.Union:
		return withChildren(n, logical.MapChildren(input, capped))
	case *logical.Join:
		if input.Kind.KeepsLeftRows() {
			return withChildren(n, withChildren(input, capped(input.Left), input.Right))
		}
	}
	return n
}
