package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// propagateEmpty removes the nodes that an empty input makes pointless.
//
//	a JOIN (… WHERE false)           →      no rows
//	a LEFT JOIN (… WHERE false)      →      a, padded with NULLs
//
// Most nodes give no rows for no rows. The exceptions are an aggregate without keys, which gives
// one, a union with other inputs, and a join that keeps unmatched rows. A re-plan runs this rule too,
// when a stage turns out to be empty.
var propagateEmpty = Rule{
	Name:        "propagate_empty",
	Description: "Drop the work that depends on an input without rows.",
	apply:       func(_ *Optimizer, root logical.Node) logical.Node { return logical.Transform(root, withoutEmpty) },
}

func isEmpty(node logical.Node) bool {
	values, ok := node.(*logical.Values)
	return ok && len(values.Rows) == 0
}

func withoutEmpty(node logical.Node) logical.Node {
	empty := false
	switch n := node.(type) {
	case *logical.Filter:
		empty = isEmpty(n.Input) || slices.ContainsFunc(n.Predicate.Conjuncts(), neverTrue)
	case *logical.Limit:
		empty = isEmpty(n.Input) || n.Count == 0
	case *logical.Project, *logical.Sort, *logical.Window, *logical.Expand, *logical.Unnest, *logical.Recursive:
		empty = isEmpty(node.Children()[0])
	case *logical.Aggregate:
		empty = isEmpty(n.Input) && len(n.Keys) > 0
	case *logical.Join:
		return joinWithoutEmpty(n)
	case *logical.Union:
		return unionWithoutEmpty(n)
	case *logical.With:
		if isEmpty(n.Definition) {
			return logical.Transform(n.Body, func(below logical.Node) logical.Node {
				if ref, ok := below.(*logical.SharedRef); ok && ref.ID == n.ID {
					return logical.NoRows(ref)
				}
				return withoutEmpty(below)
			})
		}
		if references(n.Body, n.ID) == 0 {
			return n.Body
		}
	}
	if empty {
		return logical.NoRows(node)
	}
	return node
}

func joinWithoutEmpty(n *logical.Join) logical.Node {
	noMatch := isEmpty(n.Right) || n.Kind != logical.Full && slices.ContainsFunc(n.Condition.Conjuncts(), neverTrue)
	switch {
	case isEmpty(n.Left) && n.Kind == logical.Full:
		return withoutEmpty(padWithNulls(n.Right, n.Left.Columns()))
	case isEmpty(n.Left), noMatch && (n.Kind == logical.Inner || n.Kind == logical.Semi):
		return logical.NoRows(n)
	case !noMatch:
		return n
	case n.Kind == logical.Anti:
		return n.Left
	case n.Kind == logical.Mark:
		return extend(n.Left, []expr.Column{n.Mark}, []*expr.Expr{boolean(false)})
	}
	return padWithNulls(n.Left, n.Right.Columns())
}

func unionWithoutEmpty(n *logical.Union) logical.Node {
	var kept []int
	for i, input := range n.Inputs {
		if !isEmpty(input) {
			kept = append(kept, i)
		}
	}
	switch len(kept) {
	case len(n.Inputs):
		return n
	case 0:
		return logical.NoRows(n)
	case 1:
		return rename(n.Inputs[kept[0]], n.Sources[kept[0]], n.Output, n.Origin)
	}
	return &logical.Union{
		Inputs: pick(n.Inputs, kept), Sources: pick(n.Sources, kept), Output: n.Output, Origin: n.Origin,
	}
}
