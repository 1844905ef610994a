package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// mergeProjections makes one projection of two, and lifts projections out from between joins.
//
// Merging substitutes definitions for columns. It is done only if no value would then be computed
// twice. A projection works on each row alone, so it can as well come after a join, unless that join
// pads its side with NULLs: coalesce(x, 0) of a padded row would be 0, not NULL.
var mergeProjections = Rule{
	Name:        "merge_projections",
	Description: "Lift projections from between joins, so that the joins can be ordered together, and merge them.",
	apply:       bottomUp(func(_ *Optimizer, node logical.Node) logical.Node { return mergeProjection(node) }),
}

func mergeProjection(node logical.Node) logical.Node {
	switch n := node.(type) {
	case *logical.Project:
		if below, ok := n.Input.(*logical.Project); ok && canInline(below, n.Exprs) {
			defined := below.Definitions()
			exprs := mapSlice(n.Exprs, func(e *expr.Expr) *expr.Expr { return e.Substitute(defined) })
			return &logical.Project{Input: below.Input, Output: n.Output, Exprs: exprs, Origin: n.Origin}
		}
	case *logical.Join:
		for side, child := range n.Children() {
			below, ok := child.(*logical.Project)
			if ok && (n.Kind == logical.Inner || side == 0 && n.Kind != logical.Full) && canLift(below, n.Condition) {
				return lift(n, side, below)
			}
		}
	}
	return node
}

// canInline reports whether readers can take in a Project's expressions with none computed twice.
func canInline(n *logical.Project, readers []*expr.Expr) bool {
	defined, read := n.Definitions(), map[expr.ColumnID]bool{}
	once := true
	for _, reader := range readers {
		reader.Walk(func(e *expr.Expr) {
			definition := defined[e.Column]
			if e.Op == expr.OpColumn && definition != nil && definition.Op != expr.OpColumn && !isConst(definition) {
				once = once && !read[e.Column] && !definition.Volatile()
				read[e.Column] = true
			}
		})
	}
	return once
}

// canLift reports whether a Project should move above a join with the given condition. It should if
// it only renames, or if it has more joins below it and computes nothing that the condition reads.
func canLift(n *logical.Project, condition *expr.Expr) bool {
	if all(n.Exprs, func(e *expr.Expr) bool { return e.Op == expr.OpColumn }) {
		return true
	}
	input := n.Input
	if filter, ok := input.(*logical.Filter); ok {
		input = filter.Input
	}
	if _, joins := input.(*logical.Join); !joins || slices.ContainsFunc(n.Exprs, (*expr.Expr).Volatile) {
		return false
	}
	return all(condition.Columns(), func(id expr.ColumnID) bool {
		at := expr.Position(n.Output, id)
		return at < 0 || n.Exprs[at].Op == expr.OpColumn
	})
}

func lift(n *logical.Join, side int, below *logical.Project) logical.Node {
	defined := below.Definitions()
	children := n.Children()
	children[side] = below.Input
	join := n.WithChildren(children).(*logical.Join)
	join.Condition = n.Condition.Substitute(defined)
	output := n.Columns()
	exprs := mapSlice(output, func(column expr.Column) *expr.Expr { return expr.Ref(column).Substitute(defined) })
	lifted := &logical.Project{Input: mergeProjection(join), Output: output, Exprs: exprs, Origin: below.Origin}
	return mergeProjection(lifted)
}
