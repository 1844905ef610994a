package logical

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
)

// Visit calls visit for a node and everything below it, parents first.
func Visit(node Node, visit func(Node)) {
	visit(node)
	for _, child := range node.Children() {
		Visit(child, visit)
	}
}

// MapChildren applies change to each child, and copies the node only if one changed.
func MapChildren(node Node, change func(Node) Node) Node {
	children, copied := node.Children(), false
	for i, child := range children {
		if changed := change(child); changed != child {
			if !copied {
				children, copied = slices.Clone(children), true
			}
			children[i] = changed
		}
	}
	if !copied {
		return node
	}
	return node.WithChildren(children)
}

// Transform applies change to every node, children first.
func Transform(node Node, change func(Node) Node) Node {
	return change(MapChildren(node, func(child Node) Node { return Transform(child, change) }))
}

// OwnExprs lists the expressions that a node itself evaluates. It leaves out
// the plain columns by which the node groups or sorts.
func OwnExprs(node Node) []*expr.Expr {
	var exprs []*expr.Expr
	switch n := node.(type) {
	case *Scan:
		return n.Filters
	case *Values:
		return slices.Concat(n.Rows...)
	case *Expand:
		return slices.Concat(n.Rows...)
	case *Project:
		return n.Exprs
	case *Unnest:
		return n.Args()
	case *Filter:
		exprs = append(exprs, n.Predicate)
	case *Join:
		exprs = append(exprs, n.Condition)
	case *Aggregate:
		for _, call := range n.Calls {
			exprs = append(append(exprs, call.Args...), call.Filter)
		}
	case *Window:
		for _, call := range n.Calls {
			exprs = append(append(exprs, call.Args...), call.Filter, call.Frame.Start.Offset, call.Frame.End.Offset)
		}
	}
	return slices.DeleteFunc(exprs, func(e *expr.Expr) bool { return e == nil })
}

// NeededBelow gives the columns that a node's children must supply if its
// parent needs the given ones. The set may also hold columns that no child has.
func NeededBelow(node Node, needed ColumnSet) ColumnSet {
	var keys []expr.SortKey
	switch n := node.(type) {
	case *Project, *Expand:
		needed = nil
	case *Aggregate:
		needed = SetOf(n.Keys)
	case *Window:
		needed, keys = needed.WithColumns(n.PartitionBy...), n.OrderBy
	case *Sort:
		keys = n.Keys
	case *Join:
		keys = n.Order.Keys()
	case *Union:
		return ColumnSet(nil).With(slices.Concat(n.Sources...)...)
	case *Recursive:
		return ColumnSet(nil).With(n.AnchorSources...).With(n.StepSources...)
	case *With:
		Visit(n.Body, func(below Node) {
			if ref, ok := below.(*SharedRef); ok && ref.ID == n.ID {
				needed = needed.With(ref.Sources...)
			}
		})
	}
	needed = needed.WithReads(OwnExprs(node)...)
	for _, key := range keys {
		needed.add(key.Column.ID)
	}
	return needed
}

// ColumnsByID lists the columns of a node that have the given ids, in their order.
func ColumnsByID(node Node, ids []expr.ColumnID) []expr.Column {
	all, columns := node.Columns(), make([]expr.Column, len(ids))
	for i, id := range ids {
		columns[i] = all[expr.Position(all, id)]
	}
	return columns
}

// Filtered puts terms above a node, if there are any.
func Filtered(node Node, terms []*expr.Expr) Node {
	if len(terms) == 0 {
		return node
	}
	return &Filter{Input: node, Predicate: expr.And(terms...), Origin: terms[0].Origin}
}

// Passes reports whether a Project's column i comes through under its own id.
func (n *Project) Passes(i int) bool {
	return n.Exprs[i].Op == expr.OpColumn && n.Exprs[i].Column == n.Output[i].ID
}

// Definitions maps each column that a Project computes or renames to its expression.
func (n *Project) Definitions() map[expr.ColumnID]*expr.Expr {
	defined := map[expr.ColumnID]*expr.Expr{}
	for i, column := range n.Output {
		if !n.Passes(i) {
			defined[column.ID] = n.Exprs[i]
		}
	}
	return defined
}

// SourceOf gives the input column that a Project copies to an output column.
func (n *Project) SourceOf(output expr.ColumnID) (expr.ColumnID, bool) {
	if i := expr.Position(n.Output, output); i >= 0 && n.Exprs[i].Op == expr.OpColumn {
		return n.Exprs[i].Column, true
	}
	return 0, false
}

// HashKey is an equality between a column of each side of a join.
type HashKey struct {
	Left, Right expr.Column
	NullsMatch  bool
}

// HashKeys splits a join's condition into its keys and the rest.
func (n *Join) HashKeys() (keys []HashKey, rest []*expr.Expr) {
	if n.Condition == nil {
		return nil, nil
	}
	right := Given(n.Right)
	for _, term := range n.Condition.Conjuncts() {
		a, b, ok := ComparedColumns(term)
		if !ok || right.Has(a.ID) == right.Has(b.ID) {
			rest = append(rest, term)
			continue
		}
		if right.Has(a.ID) {
			a, b = b, a
		}
		keys = append(keys, HashKey{Left: a, Right: b, NullsMatch: term.Op == expr.OpNotDistinct})
	}
	return keys, rest
}

// ComparedColumns takes apart "a = b" or "a IS NOT DISTINCT FROM b" over two plain columns.
func ComparedColumns(e *expr.Expr) (a, b expr.Column, ok bool) {
	isEquality := e.Op == expr.OpEq || e.Op == expr.OpNotDistinct
	if !isEquality || e.Args[0].Op != expr.OpColumn || e.Args[1].Op != expr.OpColumn {
		return a, b, false
	}
	return ReferredColumn(e.Args[0]), ReferredColumn(e.Args[1]), true
}

// ReferredColumn is the column that an expression of OpColumn names.
func ReferredColumn(ref *expr.Expr) expr.Column {
	return expr.Column{ID: ref.Column, Name: ref.Name, Type: ref.Type}
}

// Finished stands for a subplan whose stage has run. Only the re-planner makes one.
type Finished struct {
	leaf
	Stage  int
	Output []expr.Column
	// Sources[i] is the column of the stage that becomes Output[i].
	Sources []expr.ColumnID
	// Plain says that the stage left rows, not aggregate states or sorted runs.
	Plain bool
	// Replaces is the subplan that the node stands for.
	Replaces Node
}

// Columns lists the columns that the node gives.
func (n *Finished) Columns() []expr.Column { return n.Output }

// WithChildren returns the node, which has no inputs.
func (n *Finished) WithChildren([]Node) Node { return n }
