package build

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
)

// Projection collects the columns of a Project. It computes equal expressions once.
type Projection struct {
	ids       *logical.IDs
	node      logical.Project
	available map[expr.ColumnID]expr.Column
	chosen    map[expr.ColumnID]bool
	// results has the column of each expression in computed.
	computed Set
	results  []expr.Column
}

// Project starts a projection with no columns.
func (b Builder) Project(input logical.Node) *Projection {
	return &Projection{
		ids:       b.IDs,
		node:      logical.Project{Input: input, Origin: b.Origin},
		available: byID(input.Columns()),
		chosen:    map[expr.ColumnID]bool{},
	}
}

// Extend starts a projection with all the input's columns.
func (b Builder) Extend(input logical.Node) *Projection {
	p := b.Project(input)
	p.Pass(input.Columns()...)
	return p
}

// Keep leaves only the given columns.
func (b Builder) Keep(input logical.Node, columns []expr.Column) logical.Node {
	p := b.Project(input)
	p.Columns(expr.Refs(columns))
	return p.Finish()
}

// Pass lets columns of the input through.
func (p *Projection) Pass(columns ...expr.Column) {
	for _, column := range columns {
		if !p.chosen[column.ID] {
			p.Define(column, expr.Ref(column))
		}
	}
}

// Define adds a column that holds e.
func (p *Projection) Define(column expr.Column, e *expr.Expr) {
	p.chosen[column.ID] = true
	p.node.Output, p.node.Exprs = append(p.node.Output, column), append(p.node.Exprs, e)
}

// Column gives a column that holds e. Without a name, a new one is named after e.
// A column of an outer query is copied, so that only expressions ever refer to one.
func (p *Projection) Column(e *expr.Expr, name string) expr.Column {
	return p.ColumnFrom(p.node.Origin, e, name)
}

// ColumnFrom is Column for an expression with a place of its own in the query.
func (p *Projection) ColumnFrom(id origin.ID, e *expr.Expr, name string) expr.Column {
	if column, found := p.available[e.Column]; found && e.Op == expr.OpColumn {
		if !p.chosen[column.ID] {
			p.Define(column, expr.Ref(column).From(id))
		}
		return column
	}
	if i := p.computed.Add(e); i < len(p.results) {
		return p.results[i]
	}
	if name == "" {
		name = Label(e.String())
	}
	column := p.ids.Column(name, e.Type)
	p.results = append(p.results, column)
	p.Define(column, e.From(id))
	return column
}

// Columns gives distinct columns that hold the expressions.
func (p *Projection) Columns(exprs []*expr.Expr) []expr.Column {
	return AppendNew(nil, Map(exprs, func(e *expr.Expr) expr.Column { return p.Column(e, "") })...)
}

// Ordering is a sort key that is not a column yet.
type Ordering struct {
	Value                  *expr.Expr
	Descending, NullsFirst bool
}

// Equal reports whether two keys sort alike.
func (o Ordering) Equal(other Ordering) bool {
	return o.Descending == other.Descending && o.NullsFirst == other.NullsFirst && expr.Equal(o.Value, other.Value)
}

// SortKeys computes the keys. It drops one that repeats an earlier one, since that decides nothing.
func (p *Projection) SortKeys(order []Ordering) (keys []expr.SortKey) {
	used := map[expr.ColumnID]bool{}
	for _, o := range order {
		if column := p.Column(o.Value, ""); !used[column.ID] {
			used[column.ID] = true
			keys = append(keys, expr.SortKey{Column: column, Descending: o.Descending, NullsFirst: o.NullsFirst})
		}
	}
	return keys
}

// Finish gives the Project, or its input if it would change nothing.
func (p *Projection) Finish() logical.Node {
	isNew := func(c expr.Column) bool { return p.available[c.ID].ID == 0 }
	if len(p.node.Output) == len(p.available) && !slices.ContainsFunc(p.node.Output, isNew) {
		return p.node.Input
	}
	node := p.node
	return &node
}
