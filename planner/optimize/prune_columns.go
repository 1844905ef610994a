package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// pruneColumns is projection pushdown: from the result downward, each node keeps only the columns that
// something above it reads.
//
// A column that nobody reads cannot change a row. A whole join goes too if none of its right columns
// is read and it gives each left row exactly once: a mark join, or a left join on a unique key.
var pruneColumns = Rule{
	Name:        "prune_columns",
	Description: "Read and compute only the columns that the result depends on.",
	apply:       func(o *Optimizer, root logical.Node) logical.Node { return prune(root, o.output) },
}

// prune gives a node with at least the needed columns. Joins and filters may
// keep others; the physical plan drops those where they are last read.
func prune(node logical.Node, needed logical.ColumnSet) logical.Node {
	if with, ok := node.(*logical.With); ok {
		pruned := withChildren(with, with.Definition, prune(with.Body, needed)).(*logical.With)
		if references(pruned.Body, with.ID) == 0 {
			return pruned.Body
		}
		return withChildren(pruned, prune(with.Definition, logical.NeededBelow(pruned, nil)), pruned.Body)
	}
	narrow, replaced := narrowOutput(node, needed)
	if project, ok := node.(*logical.Project); ok && replaced {
		return pruneIdle(project, needed)
	}
	if replaced {
		return prune(narrow, needed)
	}
	below := logical.NeededBelow(narrow, needed)
	return logical.MapChildren(narrow, func(child logical.Node) logical.Node { return prune(child, below) })
}

// pruneIdle drops a Project that only passes columns on, unless it hides very many. Without it, each step of a long
// chain would give the working columns of all earlier steps, and be estimated with them.
func pruneIdle(n *logical.Project, needed logical.ColumnSet) logical.Node {
	const mostHidden = 32
	input, output := prune(n.Input, needed), needed.Keep(n.Output)
	switch {
	case len(output) == 0 || len(input.Columns())-len(output) <= mostHidden:
		return input
	case len(output) == len(n.Output):
		return withChildren(n, input)
	}
	return &logical.Project{Input: input, Output: output, Exprs: expr.Refs(output), Origin: n.Origin}
}

// narrowOutput drops the columns that a node makes and nobody needs. If the node then does nothing,
// it is replaced by its input.
func narrowOutput(node logical.Node, needed logical.ColumnSet) (narrow logical.Node, replaced bool) {
	if n, ok := node.(*logical.Join); ok {
		idle := n.Kind == logical.Mark && !needed.Has(n.Mark.ID) ||
			(n.Kind == logical.Left || n.Kind == logical.AsOf) && len(needed.Keep(n.Right.Columns())) == 0 &&
				(n.Kind == logical.AsOf || atMostOneMatch(n))
		if idle {
			return n.Left, true
		}
		return node, false
	}
	columns := node.Columns()
	kept := positionsIn(columns, needed)
	if n, ok := node.(*logical.Project); ok && all(kept, func(i int) bool { return n.Passes(i) }) {
		return n.Input, true
	}
	if len(kept) == len(columns) {
		return node, false
	}
	output := pick(columns, kept)
	pickRow := func(row []*expr.Expr) []*expr.Expr { return pick(row, kept) }
	switch n := node.(type) {
	case *logical.Scan:
		return narrowScan(n, kept), false
	case *logical.Values:
		return &logical.Values{Output: output, Rows: mapSlice(n.Rows, pickRow), Origin: n.Origin}, false
	case *logical.Project:
		return &logical.Project{Input: n.Input, Output: output, Exprs: pickRow(n.Exprs), Origin: n.Origin}, false
	case *logical.Expand:
		return &logical.Expand{Input: n.Input, Output: output, Rows: mapSlice(n.Rows, pickRow), Origin: n.Origin}, false
	case *logical.Unnest:
		return narrowUnnest(n, needed), false
	case *logical.SharedRef:
		ref := *n
		ref.Sources, ref.Output = pick(n.Sources, kept), output
		return &ref, false
	case *logical.Union:
		sources := mapSlice(n.Sources, func(ids []expr.ColumnID) []expr.ColumnID { return pick(ids, kept) })
		return &logical.Union{Inputs: n.Inputs, Sources: sources, Output: output, Origin: n.Origin}, false
	case *logical.Aggregate:
		calls := only(n.Calls, func(call expr.Aggregate) bool { return needed.Has(call.Output.ID) })
		if len(calls) == 0 && len(n.Keys) == 0 {
			return &logical.Values{Rows: [][]*expr.Expr{{}}, Origin: logical.Relations(n)[0]}, false
		} else if len(calls) < len(n.Calls) {
			return withCalls(n, calls), false
		}
	case *logical.Window:
		calls := only(n.Calls, func(call expr.WindowCall) bool { return needed.Has(call.Output.ID) })
		if len(calls) == 0 {
			return n.Input, true
		} else if len(calls) < len(n.Calls) {
			window := *n
			window.Calls = calls
			return &window, false
		}
	}
	return node, false
}

// narrowScan keeps the given output columns, and after them those that filters read.
func narrowScan(n *logical.Scan, kept []int) *logical.Scan {
	scan := *n
	scan.Output = len(kept)
	tested := logical.ColumnSet(nil).WithReads(n.Filters...)
	for i, column := range n.Read {
		if tested.Has(column.ID) && !slices.Contains(kept, i) {
			kept = append(kept, i)
		}
	}
	scan.Read, scan.Fields = pick(n.Read, kept), pick(n.Fields, kept)
	return &scan
}
