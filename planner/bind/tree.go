package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// rewriter changes what one node holds. Neither function is given a nil expression.
type rewriter struct {
	expression func(*expr.Expr) *expr.Expr
	id         func(expr.ColumnID) expr.ColumnID
}

// onExpressions leaves the columns that a node makes or names as they are.
func onExpressions(change func(*expr.Expr) *expr.Expr) rewriter {
	return rewriter{expression: change, id: func(id expr.ColumnID) expr.ColumnID { return id }}
}

func substituting(with map[expr.ColumnID]*expr.Expr) rewriter {
	return onExpressions(func(e *expr.Expr) *expr.Expr { return e.Substitute(with) })
}

// renaming gives columns other ids, both where they are made and where they are used.
func renaming(from, to []expr.Column) rewriter {
	ids := make(map[expr.ColumnID]expr.ColumnID, len(from))
	for i, column := range from {
		ids[column.ID] = to[i].ID
	}
	r := substituting(substitution(from, to))
	r.id = func(id expr.ColumnID) expr.ColumnID {
		if renamed, found := ids[id]; found {
			return renamed
		}
		return id
	}
	return r
}

func (r rewriter) optional(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return r.expression(e)
}

func (r rewriter) exprs(list []*expr.Expr) []*expr.Expr { return mapped(list, r.expression) }

func (r rewriter) column(c expr.Column) expr.Column {
	c.ID = r.id(c.ID)
	return c
}

func (r rewriter) columns(list []expr.Column) []expr.Column { return mapped(list, r.column) }

func (r rewriter) ids(list []expr.ColumnID) []expr.ColumnID { return mapped(list, r.id) }

func (r rewriter) sortKey(key expr.SortKey) expr.SortKey {
	key.Column = r.column(key.Column)
	return key
}

func (r rewriter) aggregate(c expr.Aggregate) expr.Aggregate {
	c.Args, c.Filter, c.Output = r.exprs(c.Args), r.optional(c.Filter), r.column(c.Output)
	return c
}

func (r rewriter) windowCall(c expr.WindowCall) expr.WindowCall {
	c.Args, c.Filter, c.Output = r.exprs(c.Args), r.optional(c.Filter), r.column(c.Output)
	c.Frame.Start.Offset, c.Frame.End.Offset = r.optional(c.Frame.Start.Offset), r.optional(c.Frame.End.Offset)
	return c
}

// node copies a node with its changes, over the same children. The binder's
// scans have no filters, and Values reads no columns.
func (r rewriter) node(n logical.Node) logical.Node {
	switch n := n.WithChildren(n.Children()).(type) {
	case *logical.Scan:
		c := *n
		c.Read = r.columns(n.Read)
		return &c
	case *logical.Values:
		return &logical.Values{Output: r.columns(n.Output), Rows: n.Rows}
	case *logical.SharedRef:
		return &logical.SharedRef{ID: n.ID, Name: n.Name, Sources: r.ids(n.Sources), Output: r.columns(n.Output)}
	case *logical.Filter:
		n.Predicate = r.expression(n.Predicate)
		return n
	case *logical.Project:
		n.Output, n.Exprs = r.columns(n.Output), r.exprs(n.Exprs)
		return n
	case *logical.Join:
		n.Condition, n.Mark = r.optional(n.Condition), r.column(n.Mark)
		return n
	case *logical.Aggregate:
		n.Keys, n.Calls = r.columns(n.Keys), mapped(n.Calls, r.aggregate)
		return n
	case *logical.Expand:
		n.Output, n.Rows = r.columns(n.Output), mapped(n.Rows, r.exprs)
		return n
	case *logical.Window:
		n.PartitionBy, n.OrderBy, n.Calls = r.columns(n.PartitionBy), mapped(n.OrderBy, r.sortKey), mapped(n.Calls, r.windowCall)
		return n
	case *logical.Sort:
		n.Keys = mapped(n.Keys, r.sortKey)
		return n
	case *logical.Union:
		n.Sources, n.Output = mapped(n.Sources, r.ids), r.columns(n.Output)
		return n
	case *logical.Recursive:
		n.AnchorSources, n.StepSources, n.Output = r.ids(n.AnchorSources), r.ids(n.StepSources), r.columns(n.Output)
		return n
	}
	return n
}

func (r rewriter) tree(n logical.Node) logical.Node { return logical.Transform(n, r.node) }

// anyNode reports whether some node of a tree passes a test.
func anyNode(n logical.Node, test func(logical.Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Children(), func(child logical.Node) bool { return anyNode(child, test) })
}

// readAt reports whether one node reads any of the columns.
func readAt(n logical.Node, columns logical.ColumnSet) bool {
	return len(n.Children()) > 0 && slices.ContainsFunc(logical.OwnExprs(n), columns.Touches)
}

func readIn(tree logical.Node, columns logical.ColumnSet) bool {
	return anyNode(tree, func(n logical.Node) bool { return readAt(n, columns) })
}

// correlation lists the columns of outer that inner reads.
func correlation(outer, inner logical.Node) []expr.Column {
	var exprs []*expr.Expr
	logical.Visit(inner, func(n logical.Node) { exprs = append(exprs, logical.OwnExprs(n)...) })
	if len(exprs) == 0 {
		return nil
	}
	return logical.ColumnSet{}.WithReads(exprs...).Keep(outer.Columns())
}

// shared is a subplan that is computed once and read several times.
type shared struct {
	id         int
	name       string
	definition logical.Node
	sources    []expr.ColumnID
}

// share moves a subplan into a definition under other ids, so that one reader can go on under the old ones.
func (b *binder) share(name string, n logical.Node) shared {
	columns := n.Columns()
	moved := b.fresh(columns)
	return shared{id: b.ids.Shared(), name: name, definition: renaming(columns, moved).tree(n), sources: expr.IDs(moved)}
}

func (s shared) read(as []expr.Column) logical.Node {
	return &logical.SharedRef{ID: s.id, Name: s.name, Sources: s.sources, Output: as}
}

// around puts the definition in reach of its readers in body: in place of the
// reader if there is only one, else above them all.
func (s shared) around(body logical.Node, readers int) logical.Node {
	switch readers {
	case 0:
		return body
	case 1:
		return logical.Transform(body, func(n logical.Node) logical.Node {
			ref, isRef := n.(*logical.SharedRef)
			if !isRef || ref.ID != s.id {
				return n
			}
			columns := s.definition.Columns()
			exprs := mapped(ref.Sources, func(id expr.ColumnID) *expr.Expr { return expr.Ref(columns[expr.Position(columns, id)]) })
			return &logical.Project{Input: s.definition, Output: ref.Output, Exprs: exprs}
		})
	}
	return &logical.With{ID: s.id, Name: s.name, Definition: s.definition, Body: body}
}
