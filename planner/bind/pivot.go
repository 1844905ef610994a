package bind

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// Runner is a catalog that can also run a plan of one text column, without NULLs, and give its rows.
// A PIVOT without a list of values needs one, since the data decides its columns.
type Runner interface {
	Texts(ctx context.Context, plan *logical.Plan) ([]string, error)
}

// pivotColumn is one combination of entries: the rows that meet its conditions, under a name.
type pivotColumn struct {
	names      []string
	conditions []syntax.Expr
}

// pivot is a grouping with a copy of each aggregate for each combination of entries, which sees only those rows.
func (b *binder) pivot(n *syntax.Pivot, before []names.Binding, outer *scope) source {
	from, w := b.fromItem(n.Source, before, outer), writer{n.Place}
	aggregates := n.Aggregates
	if aggregates == nil {
		aggregates = []*syntax.Item{w.item(w.countRows())}
	}
	for _, item := range n.GroupBy {
		b.refuseConstants(item.Value)
	}
	columns := []pivotColumn{{}}
	for _, key := range n.Keys {
		if b.refuseConstants(key.Values...); b.Failed() {
			return noSource()
		}
		entries := b.pivotEntries(n, key, outer)
		if len(columns)*len(entries)*len(aggregates) > maxPivotColumns {
			b.Fail(tooManyPivotColumns(key.At))
		}
		if b.Failed() {
			return noSource()
		}
		columns = outer.within("PIVOT", nil).combined(columns, key, entries)
	}

	grouped := &syntax.Select{Place: n.Place, Items: slices.Clone(n.GroupBy)}
	if n.GroupBy == nil {
		for _, c := range unmentioned(from.bindings, &syntax.Pivot{Keys: keysAlone(n.Keys), Aggregates: aggregates}) {
			grouped.Items = append(grouped.Items, w.item(w.column(c)))
		}
	}
	for i := range grouped.Items {
		grouped.GroupBy = append(grouped.GroupBy, w.literal(syntax.Integer, strconv.Itoa(i+1)))
	}
	for _, column := range columns {
		for _, aggregate := range aggregates {
			name := column.names
			if len(aggregates) > 1 || aggregate.Alias != "" || len(name) == 0 {
				name = append(slices.Clip(name), cmp.Or(aggregate.Alias, b.spelling(aggregate.Value, n.Aggregates != nil)))
			}
			item := &syntax.Item{Place: aggregate.Place, Value: aggregate.Value, Alias: strings.Join(name, "_")}
			grouped.Items, b.pivotConditions[item] = append(grouped.Items, item), column.conditions
		}
	}
	if len(grouped.Items) == 0 {
		b.Fail(sqlerr.At(n.At, "PIVOT has no columns: it found no values, and groups by nothing"))
	}
	if b.Failed() {
		return noSource()
	}
	r := b.selectFrom(&syntax.Query{Place: n.Place}, grouped, from, outer)
	return source{node: r.node, bindings: b.aliased(n.At, n.Alias, "", distinctlyNamed(r.columns))}
}

// refuseConstants is for the keys of a PIVOT. There 1 is no position and 'year' no name, so all rows would be one.
func (b *binder) refuseConstants(keys ...syntax.Expr) {
	for _, key := range keys {
		if constant, is := key.(*syntax.Literal); is {
			b.Fail(sqlerr.At(constant.At, "a key of PIVOT cannot be a constant").
				WithHint("write the column's name, in double quotes if it needs any"))
		}
	}
}

// spelling names a column after its aggregate.
func (b *binder) spelling(aggregate syntax.Expr, isWritten bool) string {
	if !isWritten {
		return "count"
	}
	return strings.Join(strings.Fields(b.Text(aggregate.Span())), " ")
}

// keysAlone leaves the entries out, in which a name is a value and no column.
func keysAlone(keys []*syntax.PivotKey) []*syntax.PivotKey {
	return build.Map(keys, func(key *syntax.PivotKey) *syntax.PivotKey { return &syntax.PivotKey{Values: key.Values} })
}

// unmentioned gives the columns of * that some syntax does not use.
func unmentioned(bindings []names.Binding, n syntax.Node) []names.Binding {
	used, all := map[expr.ColumnID]bool{}, names.Set{All: bindings}
	syntax.Walk(n, func(node syntax.Node) bool {
		if ref, isRef := node.(*syntax.ColumnRef); isRef {
			found := all.Lookup(ref.Qualifier, ref.Name)
			if len(found) == 0 && len(ref.Qualifier) > 0 { // A field of a struct.
				found = all.Lookup(nil, ref.Qualifier[0])
			}
			for _, c := range found {
				used[c.Column.ID] = true
			}
		}
		return true
	})
	return slices.DeleteFunc(slices.Clone(bindings), func(c names.Binding) bool {
		return c.Synonym || c.Merged || used[c.Column.ID]
	})
}

// combined pairs each column so far with each entry of one more key.
func (s *scope) combined(columns []pivotColumn, key *syntax.PivotKey, entries []*syntax.PivotEntry) []pivotColumn {
	var own, all []pivotColumn
	for _, entry := range entries {
		if len(entry.Values) != len(key.Values) {
			s.Fail(sqlerr.At(entry.At, "this entry of PIVOT has %d values, and needs %d", len(entry.Values), len(key.Values)))
			return nil
		}
		var column pivotColumn
		for i, value := range entry.Values {
			w, name := writer{entry.Place}, syntax.BareName(value)
			if name != "" {
				value = w.literal(syntax.String, name)
			}
			condition := w.binary("=", key.Values[i], value)
			switch literal, isLiteral := value.(*syntax.Literal); {
			case !isLiteral:
				name = s.constant(value, types.Null, "an entry of PIVOT").String()
			case literal.Kind == syntax.Null:
				name, condition = "NULL", &syntax.IsNull{Place: w.Place, Operand: key.Values[i]}
			default:
				name = cmp.Or(literal.Text, "''")
			}
			column.names, column.conditions = append(column.names, name), append(column.conditions, condition)
		}
		if entry.Name != "" {
			column.names = []string{entry.Name}
		}
		own = append(own, column)
	}
	for _, a := range columns {
		for _, b := range own {
			all = append(all, pivotColumn{slices.Concat(a.names, b.names), slices.Concat(a.conditions, b.conditions)})
		}
	}
	return all
}

// withPivotConditions gives an aggregate call that sees only the rows of the PIVOT's column that is being bound.
func (s *scope) withPivotConditions(n *syntax.Call) *syntax.Call {
	if len(s.onlyRows) == 0 {
		return n
	}
	own, terms := *n, s.onlyRows
	if (n.Name == "first" || n.Name == "last") && n.OrderBy == nil { // It is how people say that a cell has one row.
		own.Name = "any_value"
	}
	if n.Filter != nil {
		terms = append(slices.Clip(terms), n.Filter)
	}
	if own.Filter = terms[0]; len(terms) > 1 {
		own.Filter = &syntax.And{Place: n.Place, Terms: terms}
	}
	return &own
}

// pivotEntries gives those that are listed, or else runs a query for them: the key's distinct values, as text and in
// the order of that text.
func (b *binder) pivotEntries(n *syntax.Pivot, key *syntax.PivotKey, outer *scope) []*syntax.PivotEntry {
	if entries, known := b.foundEntries[key]; known || key.Entries != nil || b.Failed() {
		return append(entries, key.Entries...)
	}
	runner, canRun := b.catalog.(Runner)
	if !canRun || len(key.Values) > 1 || b.recursing > 0 {
		b.Fail(sqlerr.At(key.At, "this PIVOT needs a list of values").WithHint("write IN (...) after the column"))
		return nil
	}
	w := writer{key.Place}
	value, from := key.Values[0], n.Source
	if key.Query != nil {
		value = w.column(names.Binding{Column: expr.Column{Name: "entry"}})
		from = &syntax.DerivedTable{Place: w.Place, Query: key.Query, Alias: syntax.Alias{Columns: []string{"entry"}}}
	}
	query := &syntax.Query{
		Place: w.Place, Limit: w.literal(syntax.Integer, strconv.Itoa(maxPivotColumns+1)),
		Body: &syntax.Select{
			Place: w.Place, Distinct: true, Items: []*syntax.Item{w.item(w.cast(value, "text"))},
			From: []syntax.Table{from}, Where: &syntax.IsNull{Place: w.Place, Operand: value, Negated: true},
		},
	}
	plan, err := b.another().plan(outer.withItsCTEs(query))
	if err != nil {
		return nil
	}
	texts, err := runner.Texts(b.Ctx, plan)
	if err != nil {
		b.FailWith(key.At, err)
		return nil
	}
	slices.Sort(texts)
	b.foundEntries[key] = build.Map(texts, func(text string) *syntax.PivotEntry {
		return &syntax.PivotEntry{Place: w.Place, Values: []syntax.Expr{w.literal(syntax.String, text)}}
	})
	return b.foundEntries[key]
}

// withItsCTEs puts a query inside the WITH clauses that a scope can see, so that it can be bound by itself.
func (s *scope) withItsCTEs(query *syntax.Query) *syntax.Query {
	for ; s != nil; s = s.outer {
		if len(s.ctes) > 0 {
			query = syntax.SelectAll(&syntax.DerivedTable{Place: query.Place, Query: query})
			query.With, query.Recursive = build.Map(s.ctes, func(c *cte) *syntax.CTE { return c.syntax }), s.recursiveCTEs
		}
	}
	return query
}

// unpivot gives each row once for each entry, with the entry's name and values in place of the entries' columns.
func (b *binder) unpivot(n *syntax.Unpivot, before []names.Binding, outer *scope) source {
	from, w := b.fromItem(n.Source, before, outer), writer{n.Place}
	if b.Failed() {
		return noSource()
	}
	s := outer.within("UNPIVOT", from.bindings)
	entries := s.listedColumns(n.Entries)
	// Each value is computed once, beside the columns that stay.
	kept := unmentioned(from.bindings, &syntax.Unpivot{Entries: entries})
	items := build.Map(kept, func(c names.Binding) *syntax.Item { return w.item(w.column(c)) })
	for _, entry := range entries {
		if len(entry.Values) != len(n.Values) {
			const message = "this entry of UNPIVOT has %d values, and %d columns are named for them"
			b.Fail(sqlerr.At(entry.At, message, len(entry.Values), len(n.Values)))
		}
		items = append(items, build.Map(entry.Values, writer{entry.Place}.item)...)
	}
	if len(entries) == 0 {
		b.Fail(sqlerr.At(n.At, "UNPIVOT has no columns to turn into rows"))
	}
	input := b.selectFrom(&syntax.Query{Place: n.Place}, &syntax.Select{Place: n.Place, Items: items}, from, outer)
	if b.Failed() {
		return noSource()
	}

	staying, values := input.columns[:len(kept)], expr.Refs(input.columns[len(kept):])
	output := append(b.fresh(staying), b.ids.Column(n.Name, types.Text))
	rows := build.Map(entries, func(entry *syntax.PivotEntry) []*expr.Expr {
		return append(expr.Refs(staying), build.Text(cmp.Or(entry.Name, s.entryName(entry))))
	})
	var present []*expr.Expr
	for v, name := range n.Values {
		var ofEntries []*expr.Expr
		for e := range entries {
			ofEntries = append(ofEntries, values[e*len(n.Values)+v])
		}
		ofEntries = b.typer.Merge(n.At, "UNPIVOT", ofEntries)
		for e := range entries {
			rows[e] = append(rows[e], ofEntries[e])
		}
		output = append(output, b.ids.Column(name, ofEntries[0].Type))
		present = append(present, build.Not(build.IsNull(expr.Ref(output[len(output)-1]))))
	}
	if n.IncludeNulls {
		present = nil
	}
	at := b.at(n.Place)
	node := at.Filter(at.Expand(input.node, output, rows), present...)
	return source{node: node, bindings: b.aliased(n.At, n.Alias, "", distinctlyNamed(output))}
}

// listedColumns replaces COLUMNS(...) by an entry for each of its columns. As in DuckDB, a string or a number is the
// name of a column, so ON 2020, 2021 needs no quotes.
func (s *scope) listedColumns(entries []*syntax.PivotEntry) (listed []*syntax.PivotEntry) {
	for _, entry := range entries {
		if _, isStar := entry.Values[0].(*syntax.Star); isStar || entry.Selects {
			listed = append(listed, s.selectedColumns(entry)...)
			continue
		}
		values := build.Map(entry.Values, asColumnName)
		listed = append(listed, &syntax.PivotEntry{Place: entry.Place, Values: values, Name: entry.Name})
	}
	return listed
}

func asColumnName(value syntax.Expr) syntax.Expr {
	if l, is := value.(*syntax.Literal); is && (l.Kind == syntax.String || l.Kind == syntax.Integer) {
		return &syntax.ColumnRef{Place: l.Place, Name: l.Text}
	}
	return value
}

// selectedColumns takes a star, a list of names, or a regular expression.
func (s *scope) selectedColumns(entry *syntax.PivotEntry) []*syntax.PivotEntry {
	switch choice := entry.Values[0].(type) {
	case *syntax.Star:
		return s.starEntries(entry.Place, choice)
	case *syntax.Array:
		return build.Map(choice.Items, func(name syntax.Expr) *syntax.PivotEntry {
			return &syntax.PivotEntry{Place: entry.Place, Values: []syntax.Expr{asColumnName(name)}}
		})
	case *syntax.Literal:
		pattern, err := regexp.Compile(choice.Text)
		if err != nil || choice.Kind != syntax.String {
			break
		}
		all := s.starEntries(entry.Place, &syntax.Star{Place: entry.Place})
		matching := slices.DeleteFunc(all, func(e *syntax.PivotEntry) bool { return !pattern.MatchString(e.Name) })
		if len(matching) == 0 {
			s.Fail(sqlerr.At(entry.At, "no column's name matches this regular expression"))
		}
		return matching
	}
	s.Fail(sqlerr.At(entry.At, "COLUMNS takes a star, a list of names or a valid regular expression"))
	return nil
}

func (s *scope) starEntries(place syntax.Place, star *syntax.Star) (entries []*syntax.PivotEntry) {
	if slices.ContainsFunc(star.Changes, func(c *syntax.StarChange) bool { return c.Replacement != nil }) {
		s.Unsupported(star.At, "REPLACE in UNPIVOT", "replace the columns in a subquery")
		return nil
	}
	byID := map[expr.ColumnID]names.Binding{}
	for _, c := range slices.Backward(s.columns.All) {
		byID[c.Column.ID] = c
	}
	for _, t := range s.star(star) {
		value := writer{place}.column(byID[t.value.Column])
		entries = append(entries, &syntax.PivotEntry{Place: place, Values: []syntax.Expr{value}, Name: t.name})
	}
	return entries
}

// entryName joins the names of the first column in each of an entry's values.
func (s *scope) entryName(entry *syntax.PivotEntry) string {
	return strings.Join(build.Map(entry.Values, func(value syntax.Expr) (name string) {
		syntax.Walk(value, func(node syntax.Node) bool {
			if ref, isRef := node.(*syntax.ColumnRef); isRef && name == "" {
				name = outputName(ref, s)
			}
			return name == ""
		})
		return cmp.Or(name, s.Text(value.Span()))
	}), "_")
}
