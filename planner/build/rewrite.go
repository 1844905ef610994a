package build

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// Rewriter changes the expressions and the columns that nodes hold.
type Rewriter struct {
	change func(*expr.Expr) *expr.Expr
	// renamed has the new id of each column that gets one.
	renamed map[expr.ColumnID]expr.ColumnID
}

// OnExprs leaves the columns that a node makes or names as they are. change is never given nil.
func OnExprs(change func(*expr.Expr) *expr.Expr) Rewriter { return Rewriter{change: change} }

// Substituting makes expressions read other columns.
func Substituting(from, to []expr.Column) Rewriter {
	with := Substitution(from, to)
	return OnExprs(func(e *expr.Expr) *expr.Expr { return e.Substitute(with) })
}

// Renaming gives columns other ids, both where they are made and where they are used.
func Renaming(from, to []expr.Column) Rewriter {
	r := Substituting(from, to)
	r.renamed = make(map[expr.ColumnID]expr.ColumnID, len(from))
	for i, column := range from {
		r.renamed[column.ID] = to[i].ID
	}
	return r
}

// Expr rewrites an expression, which may be nil.
func (r Rewriter) Expr(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return r.change(e)
}

// Exprs rewrites a list of expressions.
func (r Rewriter) Exprs(list []*expr.Expr) []*expr.Expr { return Map(list, r.change) }

// Orderings rewrites the values of sort keys.
func (r Rewriter) Orderings(order []Ordering) []Ordering {
	return Map(order, func(o Ordering) Ordering {
		o.Value = r.change(o.Value)
		return o
	})
}

func (r Rewriter) id(id expr.ColumnID) expr.ColumnID {
	if renamed, found := r.renamed[id]; found {
		return renamed
	}
	return id
}

func (r Rewriter) ids(list []expr.ColumnID) []expr.ColumnID { return Map(list, r.id) }

func (r Rewriter) column(c expr.Column) expr.Column {
	c.ID = r.id(c.ID)
	return c
}

func (r Rewriter) columns(list []expr.Column) []expr.Column { return Map(list, r.column) }

func (r Rewriter) sortKey(key expr.SortKey) expr.SortKey {
	key.Column = r.column(key.Column)
	return key
}

// Aggregate rewrites a call of an aggregate function.
func (r Rewriter) Aggregate(c expr.Aggregate) expr.Aggregate {
	c.Args, c.Filter, c.Output = r.Exprs(c.Args), r.Expr(c.Filter), r.column(c.Output)
	return c
}

// WindowCall rewrites a call with OVER.
func (r Rewriter) WindowCall(c expr.WindowCall) expr.WindowCall {
	c.Args, c.Filter, c.Output = r.Exprs(c.Args), r.Expr(c.Filter), r.column(c.Output)
	c.Frame.Start.Offset, c.Frame.End.Offset = r.Expr(c.Frame.Start.Offset), r.Expr(c.Frame.End.Offset)
	return c
}

// Node copies a node with its changes, over the same children. While a query is being bound, a scan has
// no filters. Values never reads a column.
func (r Rewriter) Node(node logical.Node) logical.Node {
	node = node.WithChildren(node.Children())
	switch n := node.(type) {
	case *logical.Scan:
		c := *n
		c.Read = r.columns(n.Read)
		return &c
	case *logical.Values:
		c := *n
		c.Output = r.columns(n.Output)
		return &c
	case *logical.SharedRef:
		c := *n
		c.Sources, c.Output = r.ids(n.Sources), r.columns(n.Output)
		return &c
	case *logical.Filter:
		n.Predicate = r.Expr(n.Predicate)
	case *logical.Project:
		n.Output, n.Exprs = r.columns(n.Output), r.Exprs(n.Exprs)
	case *logical.Join:
		n.Condition, n.Mark = r.Expr(n.Condition), r.column(n.Mark)
		if n.Order != nil {
			order := logical.Order(Map(n.Order.Keys(), r.sortKey))
			n.Order = &order
		}
	case *logical.Aggregate:
		n.Keys, n.Calls = r.columns(n.Keys), Map(n.Calls, r.Aggregate)
	case *logical.Expand:
		n.Output, n.Rows = r.columns(n.Output), Map(n.Rows, r.Exprs)
	case *logical.Unnest:
		n.Ordinality = r.column(n.Ordinality)
		return n.WithSequences(func(s expr.Sequence) expr.Sequence {
			return expr.Sequence{Kind: s.Kind, Args: r.Exprs(s.Args), Output: r.columns(s.Output)}
		})
	case *logical.Window:
		n.PartitionBy, n.OrderBy = r.columns(n.PartitionBy), Map(n.OrderBy, r.sortKey)
		n.Calls = Map(n.Calls, r.WindowCall)
	case *logical.Sort:
		n.Keys = Map(n.Keys, r.sortKey)
	case *logical.Union:
		n.Sources, n.Output = Map(n.Sources, r.ids), r.columns(n.Output)
	case *logical.Recursive:
		n.AnchorSources, n.StepSources, n.Output = r.ids(n.AnchorSources), r.ids(n.StepSources), r.columns(n.Output)
	}
	return node
}

// Tree rewrites a node and all below it.
func (r Rewriter) Tree(n logical.Node) logical.Node { return logical.Transform(n, r.Node) }
