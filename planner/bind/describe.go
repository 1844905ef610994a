package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// This file binds the statements that say what the data is like. Their columns have DuckDB's names.

func (b *binder) textColumns(names ...string) []expr.Column {
	return build.Map(names, func(name string) expr.Column { return b.ids.Column(name, types.Text) })
}

func (b *binder) showTables(n *syntax.ShowTables) source {
	tables := slices.SortedFunc(slices.Values(b.catalog.Names()), func(a, b string) int {
		return strings.Compare(names.Fold(a), names.Fold(b))
	})
	columns := b.textColumns("name")
	rows := build.Map(tables, func(name string) []*expr.Expr { return []*expr.Expr{build.Text(name)} })
	return source{node: b.at(n.Place).Values(columns, rows), bindings: names.Of("", columns)}
}

// describe reads no rows: the query is bound, and then dropped.
func (b *binder) describe(n *syntax.Describe, outer *scope) source {
	described := b.query(n.Query, outer.within("DESCRIBE", nil))
	columns, unknown := b.textColumns("column_name", "column_type", "null", "key", "default", "extra"), build.Null(types.Text)
	scan, _ := described.node.(*logical.Scan)
	var rows [][]*expr.Expr
	for i, column := range described.columns {
		nullable := "YES"
		if scan != nil && len(scan.Read) == len(described.columns) && scan.Read[i].ID == column.ID &&
			scan.Table.Statistics(scan.Fields[i]).NoNulls {
			nullable = "NO"
		}
		rows = append(rows, []*expr.Expr{
			build.Text(column.Name), build.Text(column.Type.String()), build.Text(nullable), unknown, unknown, unknown,
		})
	}
	return source{node: b.at(n.Place).Values(columns, rows), bindings: names.Of("", columns)}
}

// summarize computes all figures in one row of aggregates, and then gives that row once for each column.
func (b *binder) summarize(n *syntax.Summarize, outer *scope) source {
	input := b.query(n.Query, outer.within("SUMMARIZE", nil))
	if b.Failed() {
		return noSource()
	}
	w, unique := writer{n.Place}, distinctlyNamed(input.columns)
	var items []*syntax.Item
	for _, column := range unique {
		items = append(items, build.Map(w.summary(w.column(names.Binding{Column: column}), column.Type), w.item)...)
	}
	from := source{node: input.node, bindings: names.Of("", unique)}
	figures := b.selectFrom(&syntax.Query{Place: n.Place}, &syntax.Select{Place: n.Place, Items: items}, from, outer)
	if b.Failed() {
		return noSource()
	}
	output := b.textColumns("column_name", "column_type")
	for i, name := range summaryColumns {
		output = append(output, b.ids.Column(name, figures.columns[i].Type))
	}
	var rows [][]*expr.Expr
	for ofColumn := range slices.Chunk(expr.Refs(figures.columns), len(summaryColumns)) {
		column := input.columns[len(rows)]
		rows = append(rows, append([]*expr.Expr{build.Text(column.Name), build.Text(column.Type.String())}, ofColumn...))
	}
	return source{node: b.at(n.Place).Expand(figures.node, output, rows), bindings: names.Of("", output)}
}

var summaryColumns = []string{
	"min", "max", "approx_unique", "avg", "std", "q25", "q50", "q75", "count", "null_percentage",
}

// summary spells the summaryColumns of one column.
func (w writer) summary(x syntax.Expr, t types.Type) []syntax.Expr {
	text := func(value syntax.Expr) syntax.Expr { return w.cast(value, "text") }
	none, rows := text(w.literal(syntax.Null, "")), w.countRows()
	mean, deviation, quartiles := none, none, []syntax.Expr{none, none, none}
	if t.IsNumeric() {
		// Infinite values would make the deviation an error.
		number := w.cast(x, "float8")
		spread := w.call("stddev_samp", number)
		spread.Filter = w.call("isfinite", number)
		mean, deviation = text(w.call("avg", number)), text(spread)
	}
	if t.IsNumeric() || t.Kind == types.KindDate || t.Kind == types.KindTimestamp {
		for i, fraction := range []string{"0.25", "0.5", "0.75"} {
			quartiles[i] = text(w.call("quantile_disc", x, w.literal(syntax.Number, fraction)))
		}
	}
	nulls := w.binary("-", rows, w.call("count", x))
	share := w.binary("/", w.cast(nulls, "float8"), w.call("nullif", rows, w.literal(syntax.Integer, "0")))
	return slices.Concat(
		[]syntax.Expr{text(w.call("min", x)), text(w.call("max", x)), w.call("approx_count_distinct", x), mean, deviation},
		quartiles,
		[]syntax.Expr{rows, w.cast(w.binary("*", share, w.literal(syntax.Integer, "100")), "numeric", 9, 2)})
}

// distinctlyNamed gives a second x the name x_1, as DuckDB does.
func distinctlyNamed(columns []expr.Column) []expr.Column {
	taken, suffixes := map[string]bool{}, map[string]int{}
	return build.Map(columns, func(c expr.Column) expr.Column {
		for base := c.Name; taken[names.Fold(c.Name)]; {
			suffixes[base]++
			c.Name = base + "_" + strconv.Itoa(suffixes[base])
		}
		taken[names.Fold(c.Name)] = true
		return c
	})
}
