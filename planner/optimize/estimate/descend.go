package estimate

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// Descend finds the leaves to which a runtime filter on a node's column can be pushed, and visits each
// with its own column. It passes only nodes where dropping an input row whose value fails the filter
// changes no output row whose value passes it.
func Descend(node logical.Node, column expr.ColumnID, visit func(leaf logical.Node, column expr.ColumnID)) {
	switch n := node.(type) {
	case *logical.Scan, *logical.SharedRef:
		visit(node, column)
	case *logical.Finished:
		if n.Plain {
			visit(node, column)
		}
	case *logical.Filter:
		Descend(n.Input, column, visit)
	case *logical.Sort:
		Descend(n.Input, column, visit)
	case *logical.Unnest:
		if logical.Gives(n.Input, column) {
			Descend(n.Input, column, visit)
		}
	case *logical.With:
		Descend(n.Body, column, visit)
	case *logical.Project:
		if source, copied := n.SourceOf(column); copied {
			Descend(n.Input, source, visit)
		}
	case *logical.Aggregate:
		if expr.Position(n.Keys, column) >= 0 {
			Descend(n.Input, column, visit)
		}
	case *logical.Window:
		if expr.Position(n.PartitionBy, column) >= 0 {
			Descend(n.Input, column, visit)
		}
	case *logical.Union:
		if at := expr.Position(n.Output, column); at >= 0 {
			for i, input := range n.Inputs {
				Descend(input, n.Sources[i][at], visit)
			}
		}
	case *logical.Join:
		descendJoin(n, column, visit)
	}
}

func descendJoin(n *logical.Join, column expr.ColumnID, visit func(logical.Node, expr.ColumnID)) {
	onLeft := !logical.Gives(n.Right, column) && column != n.Mark.ID
	if n.Kind == logical.Full || !onLeft && n.Kind != logical.Inner {
		return
	}
	near, far := n.Left, n.Right
	if !onLeft {
		near, far = far, near
	}
	Descend(near, column, visit)
	if n.NullAware { // A NULL on the right changes the mark of every left row.
		return
	}
	keys, _ := n.HashKeys()
	for _, key := range keys {
		if key.Left.ID == column {
			Descend(far, key.Right.ID, visit)
			return
		} else if key.Right.ID == column {
			Descend(far, key.Left.ID, visit)
			return
		}
	}
}
