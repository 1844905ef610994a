package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// keyOf gives the value by which a column is compared.
func (b *binder) keyOf(column expr.Column) *expr.Expr {
	return b.typer.Key(sqlerr.NoPlace, expr.Ref(column))
}

// asKeys replaces nested values by their keys, for an operator that compares whole rows by their bytes.
func (b *binder) asKeys(at build.Builder, r relation) relation {
	if !slices.ContainsFunc(expr.Types(r.columns), function.NeedsKey) {
		return r
	}
	p := at.Project(r.node)
	r.columns = build.Map(r.columns, func(c expr.Column) expr.Column {
		return p.Column(b.typer.NestedKey(expr.Ref(c)), c.Name)
	})
	r.node = p.Finish()
	return r
}

// distinctOutput applies DISTINCT, and then ORDER BY and LIMIT.
func (k *block) distinctOutput(at build.Builder, r relation, keys []expr.SortKey, natural rowOrder) relation {
	s, selected := k.scope, build.Set{}
	for _, t := range k.targets.all {
		selected.Add(t.value)
		selected.Add(s.typer.Key(sqlerr.NoPlace, s.typer.With(t.value, t.facts)))
	}
	for _, key := range k.order {
		if selected.Index(key.Value) < 0 && !s.dialect.BareColumns {
			const message = "with SELECT DISTINCT, ORDER BY %s must be in the select list"
			s.Fail(sqlerr.At(k.query.OrderBy[0].At, message, build.Label(key.Value.String())).
				WithHint("select it too, or use GROUP BY and order by min(...)"))
		}
	}
	// Rows come in the order of their first occurrence.
	r.order = natural
	natural.keys = natural.keys[:decidingKeys(r.columns, keys, natural.sortKeys())]
	hidden := natural.with(columnsOf(keys))
	r, moved := s.distinct(at, r, hidden)
	order := rowOrder{keys: orderingsOf(keys)}.moved(hidden, moved)
	natural = natural.moved(hidden, moved)
	natural.sorted = len(natural.keys) > 0 && !natural.joined && !natural.unknown
	return s.finished(at, k.query, r, order.sortKeys(), natural)
}

// decidingKeys counts the keys of an order that can break ties between distinct rows, after some other keys.
func decidingKeys(columns []expr.Column, before, order []expr.SortKey) int {
	open := map[expr.ColumnID]bool{}
	for _, column := range columns {
		open[column.ID] = true
	}
	for i, key := range slices.Concat(before, order) {
		if delete(open, key.Column.ID); len(open) == 0 {
			return max(i+1-len(before), 0)
		}
	}
	return len(order)
}

// distinct keeps one of the rows that are equal, as the collations of their columns compare them: the first in the
// relation's order. It carries that row's value of some hidden columns along, and gives their new columns.
func (b *binder) distinct(at build.Builder, r relation, hidden []expr.Column) (relation, []expr.Column) {
	p := at.Extend(r.node)
	keys := p.Columns(build.Map(r.columns, b.keyOf))
	groups := &logical.Aggregate{Input: p.Finish(), Keys: keys, Origin: at.Origin}
	all := slices.Concat(r.columns, hidden)
	values := map[expr.ColumnID]*expr.Expr{}
	for _, key := range keys {
		values[key.ID] = expr.Ref(key)
	}
	for _, column := range all {
		if values[column.ID] == nil {
			values[column.ID] = b.firstOf(groups, column, r.order.keys)
		}
	}
	p = at.Project(groups)
	for i, old := range all {
		all[i] = p.Column(values[old.ID], old.Name)
		all[i].Name = old.Name
		b.typer.Declare(all[i], b.typer.Declared(old))
	}
	visible := len(r.columns)
	r.node, r.columns, r.order = p.Finish(), all[:visible:visible], rowOrder{}
	return r, all[visible:]
}

// firstOf adds the call that gives a column's value in the first row of each group.
func (b *binder) firstOf(groups *logical.Aggregate, column expr.Column, order []build.Ordering) *expr.Expr {
	value := expr.Ref(column)
	call := &aggregateCall{Aggregate: expr.Aggregate{Func: "min", Args: []*expr.Expr{value}}}
	// The first rowid is the least. For any other key that would be wrong, as min skips NULLs.
	if len(order) == 0 || order[0].Value.Column == column.ID && !order[0].Descending && b.rowIDs[column.ID] {
		call.Output = b.ids.Column(column.Name, column.Type)
		groups.Calls = append(groups.Calls, call.Aggregate)
		return expr.Ref(call.Output)
	}
	call.pickFirstOf(value, order)
	call.Output = b.ids.Column(column.Name, types.Blob)
	groups.Calls = append(groups.Calls, call.Aggregate)
	return expr.Call(function.Unranked(column.Type), expr.Ref(call.Output))
}
