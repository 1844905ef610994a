package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/planner/logical"
)

// SQLite joins by nested loops, each over a table or an index. So its rows are ordered by the keys of the outermost
// loop, then by those of the next, and so on. Its own plan tells which loops those are.

// loop is the order in which SQLite reads one table of a FROM clause.
type loop struct {
	dialect.Loop
	keys []build.Ordering
}

// loopOver finds a table's loop in SQLite's plan. A name that several subqueries read in different ways has none.
func (b *binder) loopOver(name string) (dialect.Loop, bool) {
	var found []dialect.Loop
	for _, l := range b.dialect.Loops {
		_, withoutSchema, _ := strings.Cut(l.Table, ".")
		if !strings.EqualFold(l.Table, name) && !strings.EqualFold(withoutSchema, name) {
			continue
		}
		if l.Select == 0 && b.depth == 1 {
			return l, true
		}
		found = append(found, l)
	}
	// SQLite may have merged a subquery into the outermost SELECT, but not if the name is used there too.
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(l dialect.Loop) bool { return l.Select == 0 })
	}
	differs := func(l dialect.Loop) bool {
		l.Select = found[0].Select
		return l != found[0]
	}
	if len(found) == 0 || slices.ContainsFunc(found, differs) {
		return dialect.Loop{}, false
	}
	return found[0], true
}

// typed gives a table the types of the columns that the query names, and of those that order its rows.
func (b *binder) typed(name string, untyped catalog.Table) (catalog.Table, error) {
	table, err := catalog.Typed(b.Ctx, untyped, b.reading)
	if err != nil || b.reading.Uses == nil || !b.dialect.KeepsRowOrder {
		return table, err
	}
	planned, _ := b.loopOver(name)
	var more []string
	for _, key := range orderingKeys(table, planned) {
		if key.Field >= 0 && !table.Fields()[key.Field].RowID {
			more = append(more, table.Fields()[key.Field].Name)
		}
	}
	if more = slices.DeleteFunc(more, b.reading.Uses); len(more) == 0 {
		return table, nil
	}
	reading := b.reading
	reading.Uses = func(name string) bool { return b.reading.Uses(name) || slices.Contains(more, name) }
	return catalog.Typed(b.Ctx, untyped, reading)
}

// orderingKeys gives the keys by which a loop meets a table's rows: those of its index, and then the table's own.
func orderingKeys(table catalog.Table, planned dialect.Loop) (keys []catalog.IndexKey) {
	indexes := catalog.TraitsOf(table).Indexes
	if i := slices.IndexFunc(indexes, func(ix catalog.Index) bool { return ix.Name == planned.Index }); i >= 0 {
		// An outermost loop may look up a list of values, which it does in order.
		if keys = indexes[i].Keys; planned.Depth > 0 {
			keys = keys[min(planned.Fixed, len(keys)):]
		}
	}
	if i := slices.IndexFunc(table.Fields(), func(f catalog.Field) bool { return f.RowID }); i >= 0 {
		return append(slices.Clip(keys), catalog.IndexKey{Field: i})
	}
	if len(indexes) > 0 && indexes[0].Primary {
		return slices.Concat(keys, indexes[0].Keys)
	}
	return keys
}

// scanOrder is the order in which SQLite reads a table.
func (b *binder) scanOrder(name string, scan *logical.Scan) rowOrder {
	planned, isPlanned := b.loopOver(name)
	order := rowOrder{
		sorted:  planned.Index != "" && !planned.Irregular,
		unknown: b.dialect.Loops != nil && !isPlanned || planned.Irregular,
	}
	for _, key := range orderingKeys(scan.Table, planned) {
		// The engine knows neither the expressions of an index nor an application's collations.
		collation, known := b.dialect.Collations[cmp.Or(key.Collation, dialect.Binary)]
		if key.Field < 0 || !known {
			order.unknown = true
			continue
		}
		next := ascending(b.typer.Key(sqlerr.NoPlace, b.typer.Collated(expr.Ref(scan.Read[key.Field]), collation)))
		if key.Descending {
			next = reversed(next)
		}
		order.keys = append(order.keys, next)
	}
	if isPlanned {
		order.loops = []loop{{planned, order.keys}}
	}
	return order
}

// nested is the order of a join. Unless SQLite's plan has the loops of both sides, the left is taken as the outer.
func (b *binder) nested(left, right rowOrder) rowOrder {
	if !b.dialect.KeepsRowOrder {
		return rowOrder{}
	}
	order := rowOrder{joined: true, unknown: left.unknown || right.unknown}
	if left.loops == nil || right.loops == nil {
		order.keys, order.unknown = slices.Concat(left.keys, right.keys), true
		return order
	}
	order.loops = slices.Concat(left.loops, right.loops)
	slices.SortStableFunc(order.loops, func(a, b loop) int { return a.Depth - b.Depth })
	for _, l := range order.loops {
		order.keys = append(order.keys, l.keys...)
	}
	return order
}

// towards gives the order in which SQLite reads rows for an ORDER BY. If an index has the first key in the other
// direction, it reads that index backwards instead of sorting, which reverses the ties too.
func (o rowOrder) towards(sort []build.Ordering) rowOrder {
	if len(o.loops) == 0 || len(sort) == 0 || o.loops[0].SortsRows {
		return o
	}
	outer := o.loops[0].keys
	i := slices.IndexFunc(outer, func(key build.Ordering) bool { return expr.Equal(key.Value, sort[0].Value) })
	if i >= 0 && i <= o.loops[0].Fixed && outer[i].Descending != sort[0].Descending {
		o.keys = slices.Concat(build.Map(outer, reversed), o.keys[len(outer):])
	}
	return o
}

func reversed(key build.Ordering) build.Ordering {
	return build.Ordering{Value: key.Value, Descending: !key.Descending, NullsFirst: !key.NullsFirst}
}

// comesGrouped reports whether SQLite meets the groups one after another, so that it need not sort for them.
func (o rowOrder) comesGrouped(firstKey *expr.Expr) bool {
	if len(o.loops) > 0 {
		return !o.loops[0].SortsGroups
	}
	return len(o.keys) > 0 && expr.Equal(o.keys[0].Value, firstKey)
}
