package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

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
	if replaced {
		return prune(narrow, needed)
	}
	below := logical.NeededBelow(narrow, needed)
	return logical.MapChildren(narrow, func(child logical.Node) logical.Node { return prune(child, below) })
}

// narrowOutput drops what a node makes in vain, or replaces it by its input if that is all it makes.
func narrowOutput(node logical.Node, needed logical.ColumnSet) (narrow logical.Node, replaced bool) {
	if n, ok := node.(*logical.Join); ok {
		idle := n.Kind == logical.Mark && !needed.Has(n.Mark.ID) ||
			n.Kind == logical.Left && len(needed.Keep(n.Right.Columns())) == 0 && atMostOneMatch(n)
		if idle {
			return n.Left, true
		}
		return node, false
	}
	columns := node.Columns()
	kept := positionsIn(columns, needed)
	if n, ok := node.(*logical.Project); ok && all(kept, func(i int) bool { return passes(n, i) }) {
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
		return &logical.Values{Output: output, Rows: mapSlice(n.Rows, pickRow)}, false
	case *logical.Project:
		return &logical.Project{Input: n.Input, Output: output, Exprs: pickRow(n.Exprs)}, false
	case *logical.Expand:
		return &logical.Expand{Input: n.Input, Output: output, Rows: mapSlice(n.Rows, pickRow)}, false
	case *logical.SharedRef:
		return &logical.SharedRef{ID: n.ID, Name: n.Name, Sources: pick(n.Sources, kept), Output: output}, false
	case *logical.Union:
		sources := mapSlice(n.Sources, func(ids []expr.ColumnID) []expr.ColumnID { return pick(ids, kept) })
		return &logical.Union{Inputs: n.Inputs, Sources: sources, Output: output}, false
	case *logical.Aggregate:
		calls := slices.DeleteFunc(slices.Clone(n.Calls), func(call expr.Aggregate) bool { return !needed.Has(call.Output.ID) })
		if len(calls) == 0 && len(n.Keys) == 0 {
			return &logical.Values{Rows: [][]*expr.Expr{{}}}, false
		} else if len(calls) < len(n.Calls) {
			return &logical.Aggregate{Input: n.Input, Keys: n.Keys, Calls: calls}, false
		}
	case *logical.Window:
		calls := slices.DeleteFunc(slices.Clone(n.Calls), func(call expr.WindowCall) bool { return !needed.Has(call.Output.ID) })
		if len(calls) == 0 {
			return n.Input, true
		} else if len(calls) < len(n.Calls) {
			return &logical.Window{Input: n.Input, PartitionBy: n.PartitionBy, OrderBy: n.OrderBy, Calls: calls}, false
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
