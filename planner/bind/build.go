package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// projection collects the columns of a Project.
type projection struct {
	ids       *logical.IDs
	node      logical.Project
	available map[expr.ColumnID]expr.Column
	chosen    map[expr.ColumnID]bool
	computed  []int
}

// project starts a projection with no columns.
func (b *binder) project(input logical.Node) *projection {
	p := &projection{ids: b.ids, node: logical.Project{Input: input}, available: map[expr.ColumnID]expr.Column{}, chosen: map[expr.ColumnID]bool{}}
	for _, column := range input.Columns() {
		p.available[column.ID] = column
	}
	return p
}

// extend starts a projection with all the input's columns.
func (b *binder) extend(input logical.Node) *projection {
	p := b.project(input)
	p.pass(input.Columns()...)
	return p
}

func (p *projection) pass(columns ...expr.Column) {
	for _, column := range columns {
		if !p.chosen[column.ID] {
			p.define(column, expr.Ref(column))
		}
	}
}

func (p *projection) define(column expr.Column, e *expr.Expr) {
	p.chosen[column.ID] = true
	p.node.Output, p.node.Exprs = append(p.node.Output, column), append(p.node.Exprs, e)
}

// column gives a column that holds e. Without a name, a new one is named after e.
// A column of an outer query is copied, so only expressions ever refer to one.
func (p *projection) column(e *expr.Expr, name string) expr.Column {
	if column, found := p.available[e.Column]; found && e.Op == expr.OpColumn {
		p.pass(column)
		return column
	}
	for _, i := range p.computed {
		if p.node.Exprs[i] == e || expr.Equal(p.node.Exprs[i], e) {
			return p.node.Output[i]
		}
	}
	if name == "" {
		name = label(e.String())
	}
	column := p.ids.Column(name, e.Type)
	p.computed = append(p.computed, len(p.node.Exprs))
	p.define(column, e)
	return column
}

// columns gives distinct columns that hold the expressions.
func (p *projection) columns(exprs []*expr.Expr) []expr.Column {
	var columns []expr.Column
	for _, e := range exprs {
		columns = appendNew(columns, p.column(e, ""))
	}
	return columns
}

// sortKeys drops a key that repeats an earlier one, as it decides nothing.
func (p *projection) sortKeys(order []ordering) []expr.SortKey {
	var keys []expr.SortKey
	for _, o := range order {
		column := p.column(o.value, "")
		if !slices.ContainsFunc(keys, func(key expr.SortKey) bool { return key.Column.ID == column.ID }) {
			keys = append(keys, expr.SortKey{Column: column, Descending: o.descending, NullsFirst: o.nullsFirst})
		}
	}
	return keys
}

// finish gives the Project, or its input if it would change nothing.
func (p *projection) finish() logical.Node {
	changes := func(c expr.Column) bool { return p.available[c.ID].ID == 0 }
	if len(p.node.Output) == len(p.available) && !slices.ContainsFunc(p.node.Output, changes) {
		return p.node.Input
	}
	return &p.node
}

// keep leaves only the given columns.
func (b *binder) keep(input logical.Node, columns []expr.Column) logical.Node {
	p := b.project(input)
	p.columns(refs(columns))
	return p.finish()
}

// convert casts each column to a type.
func (b *binder) convert(r relation, to []types.Type) relation {
	p, columns := b.project(r.node), slices.Clone(r.columns)
	for i, column := range r.columns {
		columns[i] = p.column(expr.Cast(expr.Ref(column), to[i]), column.Name)
		columns[i].Name = column.Name
	}
	return relation{node: p.finish(), columns: columns}
}

// label shortens an expression's text to serve as the name of its column in a plan.
func label(text string) string {
	const most = 60
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

func appendNew(columns []expr.Column, more ...expr.Column) []expr.Column {
	columns = slices.Clip(columns)
	for _, column := range more {
		if expr.Position(columns, column.ID) < 0 {
			columns = append(columns, column)
		}
	}
	return columns
}

func mapped[T, U any](items []T, change func(T) U) []U {
	if items == nil {
		return nil
	}
	result := make([]U, len(items))
	for i, item := range items {
		result[i] = change(item)
	}
	return result
}

func refs(columns []expr.Column) []*expr.Expr { return mapped(columns, expr.Ref) }

// fresh makes new columns like the given ones.
func (b *binder) fresh(columns []expr.Column) []expr.Column {
	return mapped(columns, func(c expr.Column) expr.Column { return b.ids.Column(c.Name, c.Type) })
}

// substitution maps columns to others, by position.
func substitution(from, to []expr.Column) map[expr.ColumnID]*expr.Expr {
	with := make(map[expr.ColumnID]*expr.Expr, len(from))
	for i, column := range from {
		with[column.ID] = expr.Ref(to[i])
	}
	return with
}

// allOf is the AND of the conditions that are not nil, or nil if there are none.
func allOf(conditions ...*expr.Expr) *expr.Expr {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(e *expr.Expr) bool { return e == nil })
	if len(conditions) == 0 {
		return nil
	}
	return expr.And(conditions...)
}

func filtered(input logical.Node, conditions ...*expr.Expr) logical.Node {
	if predicate := allOf(conditions...); predicate != nil {
		return &logical.Filter{Input: input, Predicate: predicate}
	}
	return input
}

func distinct(input logical.Node, columns []expr.Column) logical.Node {
	own := input.Columns()
	keys := mapped(appendNew(nil, columns...), func(c expr.Column) expr.Column { return own[expr.Position(own, c.ID)] })
	return &logical.Aggregate{Input: input, Keys: keys}
}

// sameValues matches columns by position, NULL with NULL too.
func sameValues(left, right []expr.Column) *expr.Expr {
	terms := make([]*expr.Expr, len(left))
	for i := range left {
		terms[i] = expr.Test(expr.OpNotDistinct, expr.Ref(left[i]), expr.Ref(right[i]))
	}
	return allOf(terms...)
}

// The frames of a call without a frame clause, and of one over its whole partition.
var (
	defaultFrame = expr.Frame{End: expr.FrameBound{Kind: expr.CurrentRow}}
	wholeFrame   = expr.Frame{End: expr.FrameBound{Kind: expr.UnboundedFollowing}}
)

// numbered adds row_number or rank.
func (b *binder) numbered(input logical.Node, name string, partition []expr.Column, order []expr.SortKey) (logical.Node, expr.Column) {
	number := b.ids.Column(name, types.BigInt)
	call := expr.WindowCall{Func: name, Frame: defaultFrame, Output: number}
	return &logical.Window{Input: input, PartitionBy: appendNew(nil, partition...), OrderBy: order, Calls: []expr.WindowCall{call}}, number
}

func not(e *expr.Expr) *expr.Expr { return expr.Test(expr.OpNot, e) }

func isNull(e *expr.Expr) *expr.Expr { return expr.Test(expr.OpIsNull, e) }

// caseOf takes WHEN, THEN, ..., ELSE, with results of one type.
func caseOf(args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCase, Type: args[1].Type, Args: args}
}

// onlyIf is e where a condition holds, else NULL. A nil condition always holds.
func onlyIf(condition, e *expr.Expr) *expr.Expr {
	if condition == nil {
		return e
	}
	return caseOf(condition, e, null(e.Type))
}

func coalesce(args ...*expr.Expr) *expr.Expr {
	if len(args) == 1 {
		return args[0]
	}
	return &expr.Expr{Op: expr.OpCoalesce, Type: args[0].Type, Args: args}
}
