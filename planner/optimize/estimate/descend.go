package estimate

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// Descend finds the leaves to which a runtime filter on a node's column can be pushed, and visits each
// with its own column. It passes only nodes where dropping an input row whose value fails the filter
// changes no output row whose value passes it.
func Descend(node logical.Node, column expr.ColumnID, visit func(leaf logical.Node, column expr.ColumnID)) {
	descend(node, column, func(source logical.Node, id expr.ColumnID) {
		if _, computes := source.(*logical.Project); !computes {
			visit(source, id)
		}
	})
}

// descend also visits a projection that computes the column.
func descend(node logical.Node, column expr.ColumnID, visit func(logical.Node, expr.ColumnID)) {
	switch n := node.(type) {
	case *logical.Scan, *logical.SharedRef:
		visit(node, column)
	case *logical.Finished:
		if n.Plain {
			visit(node, column)
		}
	case *logical.Filter:
		descend(n.Input, column, visit)
	case *logical.Sort:
		descend(n.Input, column, visit)
	case *logical.Unnest:
		if logical.Gives(n.Input, column) {
			descend(n.Input, column, visit)
		}
	case *logical.With:
		descend(n.Body, column, visit)
	case *logical.Project:
		if source, copied := n.SourceOf(column); copied {
			descend(n.Input, source, visit)
		} else {
			visit(node, column)
		}
	case *logical.Aggregate:
		if expr.Position(n.Keys, column) >= 0 {
			descend(n.Input, column, visit)
		}
	case *logical.Window:
		if expr.Position(n.PartitionBy, column) >= 0 {
			descend(n.Input, column, visit)
		}
	case *logical.Union:
		if at := expr.Position(n.Output, column); at >= 0 {
			for i, input := range n.Inputs {
				descend(input, n.Sources[i][at], visit)
			}
		}
	case *logical.Join:
		descendJoin(n, column, visit)
	}
}

// DescendToIndex is Descend for a column that is computed straight from one column of a table with indexes.
// Such a table may find the rows by the value, as in an index on an expression or in a collation.
func DescendToIndex(
	node logical.Node, column expr.ColumnID, visit func(scan logical.Node, from expr.ColumnID, value *expr.Expr),
) {
	descend(node, column, func(leaf logical.Node, id expr.ColumnID) {
		n, computes := leaf.(*logical.Project)
		if !computes {
			return
		}
		scan, isScan := n.Input.(*logical.Scan)
		at := expr.Position(n.Output, id)
		if !isScan || at < 0 || len(catalog.TraitsOf(scan.Table).Indexes) == 0 {
			return
		}
		if value := n.Exprs[at]; len(value.Columns()) == 1 && !value.Volatile() {
			visit(scan, value.Columns()[0], value)
		}
	})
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
	descend(near, column, visit)
	if n.NullAware { // A NULL on the right changes the mark of every left row.
		return
	}
	keys, _ := n.HashKeys()
	for _, key := range keys {
		if key.Left.ID == column {
			descend(far, key.Right.ID, visit)
			return
		} else if key.Right.ID == column {
			descend(far, key.Left.ID, visit)
			return
		}
	}
}
