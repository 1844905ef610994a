package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// rowOrder is the order in which SQLite gives some rows although no ORDER BY asks for it: a table's by rowid, groups
// by their keys. SQL promises none of that, and yet it decides what people see: ties, the rows under a LIMIT, the
// text of a group_concat, the value of a bare column. The engine's workers keep no such order, so the binder adds
// these keys wherever an answer depends on it. In a dialect without KeepsRowOrder, it is always the zero value.
type rowOrder struct {
	keys []build.Ordering
	// sorted says that SQLite has sorted the rows, so that the result is sorted too.
	// applied says that the plan gives them in that order already.
	sorted, applied bool
	// joined says that the rows come from several tables, so that the engine gives them in no order.
	joined bool
	// unknown says that the keys are only the likeliest.
	unknown bool
	// loops has those of a FROM clause, from the outermost in, if SQLite's plan has them all.
	loops []loop
}

// leaveOpen hands the query over once it is bound, as its answer rests on an order that only SQLite knows.
func (b *binder) leaveOpen(why string) {
	if b.readsSQLite {
		b.openChoice = why
	}
}

// read is the order as an outer query gets it.
func (o rowOrder) read() rowOrder {
	o.applied, o.loops = false, nil
	return o
}

// computed makes the keys columns of a projection.
func (o rowOrder) computed(p *build.Projection) rowOrder {
	o.keys = orderingsOf(p.SortKeys(o.keys))
	return o
}

func orderingsOf(keys []expr.SortKey) []build.Ordering {
	return build.Map(keys, func(key expr.SortKey) build.Ordering {
		return build.Ordering{Value: expr.Ref(key.Column), Descending: key.Descending, NullsFirst: key.NullsFirst}
	})
}

// sortKeys gives the keys of an order that has been computed.
func (o rowOrder) sortKeys() []expr.SortKey {
	return build.Map(o.keys, func(key build.Ordering) expr.SortKey {
		column := expr.Column{ID: key.Value.Column, Name: key.Value.Name, Type: key.Value.Type}
		return expr.SortKey{Column: column, Descending: key.Descending, NullsFirst: key.NullsFirst}
	})
}

// with appends the columns of a computed order to those that a list lacks.
func (o rowOrder) with(columns []expr.Column) []expr.Column {
	return build.AppendNew(columns, columnsOf(o.sortKeys())...)
}

func columnsOf(keys []expr.SortKey) []expr.Column {
	return build.Map(keys, func(key expr.SortKey) expr.Column { return key.Column })
}

// moved restates the order over other columns.
func (o rowOrder) moved(from, to []expr.Column) rowOrder {
	with := build.Substitution(from, to)
	o.keys = build.OnExprs(func(e *expr.Expr) *expr.Expr { return e.Substitute(with) }).Orderings(o.keys)
	return o
}

func sortedBy(at build.Builder, rows logical.Node, order []build.Ordering) logical.Node {
	if len(order) == 0 {
		return rows
	}
	p := at.Extend(rows)
	keys := p.SortKeys(order)
	return &logical.Sort{Input: p.Finish(), Keys: keys, Origin: at.Origin}
}

// finished applies a query's ORDER BY, which has the given keys, and its LIMIT. The rows' own order breaks ties.
func (b *binder) finished(
	at build.Builder, n *syntax.Query, r relation, keys []expr.SortKey, natural rowOrder,
) relation {
	limited := n.Limit != nil || n.Offset != nil
	// To sort a join for its LIMIT would take all its rows, where SQLite stops after a few.
	if limited && n.OrderBy == nil && (natural.joined || natural.unknown && len(natural.keys) > 0) {
		b.leaveOpen("its LIMIT has no ORDER BY, so SQLite's plan decides which rows it keeps")
	}
	// A scan keeps the order of a table's rows, unless its LIMIT becomes part of a join.
	r.order = natural
	if b.dialect.KeepsRowOrder && (n.OrderBy != nil || limited && (natural.sorted || b.nesting > 0)) {
		for _, tie := range natural.sortKeys() {
			if !slices.ContainsFunc(keys, func(key expr.SortKey) bool { return key.Column.ID == tie.Column.ID }) {
				keys = append(keys, tie)
			}
		}
		r.order = rowOrder{keys: orderingsOf(keys), sorted: true, applied: true}
	}
	r.node = at.Keep(b.sortAndLimit(n, r.node, keys), r.order.with(r.columns))
	return r
}

// firstRow cuts a subquery that is used as a value down to its first row, if it is sorted. Any other is left whole:
// it rarely has a second row, and then the join fails, which hands the query over.
func firstRow(at build.Builder, r relation) logical.Node {
	if !r.order.sorted {
		return r.node
	}
	if !r.order.applied {
		r.node = sortedBy(at, r.node, r.order.keys)
	}
	return &logical.Limit{Input: r.node, Count: 1, Origin: at.Origin}
}

// followRowOrder gives the order of the rows to the calls that depend on it, and finds that of the block's result.
func (k *block) followRowOrder(g *groups, grouped bool) {
	s := k.scope
	// Subqueries become joins, which lose the order that a scan has.
	k.natural.sorted = k.natural.sorted || s.subqueryCount > 0 && !k.natural.joined
	switch {
	case len(s.aggregates.all) == 1 && len(g.keys.Exprs) == 0: // A lone min or max is read from one end of an index.
		k.natural = k.natural.towards(s.aggregates.all[0].extreme)
	case len(s.windows.all) > 0:
		k.natural = k.natural.towards(s.windows.all[len(s.windows.all)-1].sortKeys())
	default:
		k.natural = k.natural.towards(k.order)
	}
	if grouped {
		k.input, k.natural = k.natural, k.groupOrder(g)
	}
	for _, call := range s.aggregates.all {
		if call.extreme != nil && rankedArgs(call.Args) != nil { // A collation finds several spellings equal.
			call.pickFirstOf(call.argument, slices.Concat(call.extreme, k.input.keys))
		}
		if call.Traits().Holistic == function.HolisticConcatenation && !call.Distinct {
			if call.order == nil && (k.input.unknown || len(k.input.keys) == 0) {
				s.leaveOpen("SQLite's plan decides the order of the values in its group_concat")
			}
			call.order = slices.Concat(call.order, k.input.keys)
		}
	}
	k.followWindows()
	// Rows that are all alike have no order to keep, as in SELECT 1 ... LIMIT 1.
	if !slices.ContainsFunc(k.targets.all, func(t target) bool { return !build.IsConstant(t.value) }) {
		k.natural = rowOrder{}
	}
}

// followWindows breaks the ties of windows. SQLite sorts for each in turn, from the last one that is written.
func (k *block) followWindows() {
	var windows [][]*windowCall
	for _, call := range k.scope.windows.all {
		i := slices.IndexFunc(windows, func(calls []*windowCall) bool { return calls[0].sameWindow(call) })
		if i < 0 {
			i, windows = len(windows), append(windows, nil)
		}
		windows[i] = append(windows[i], call)
	}
	for _, calls := range slices.Backward(windows) {
		keys := calls[0].sortKeys()
		for _, call := range calls {
			if call.tellsPeersApart() {
				call.order = slices.Concat(call.order, k.natural.keys)
			}
		}
		if len(keys) > 0 {
			k.natural = rowOrder{keys: append(keys, k.natural.keys...), sorted: true}
		}
	}
}

func (c *windowCall) sortKeys() []build.Ordering {
	return slices.Concat(build.Map(c.partition, ascending), c.order)
}

func ascending(e *expr.Expr) build.Ordering { return build.Ordering{Value: e, NullsFirst: true} }

// groupOrder is that of the keys. If it must sort by them, and ORDER BY has as many, SQLite gives them the directions
// of ORDER BY, hoping to save a second sort.
func (k *block) groupOrder(g *groups) rowOrder {
	keys := build.Map(g.keys.Exprs, ascending)
	switch written := k.query.OrderBy; {
	case len(keys) > 0 && k.natural.comesGrouped(keys[0].Value):
		isOther := func(key build.Ordering) bool { return g.keys.Index(key.Value) < 0 }
		keys = append(slices.DeleteFunc(slices.Clone(k.natural.keys), isOther), keys...)
	case len(written) == len(keys) && len(keys) == len(k.syntax.GroupBy):
		for i, key := range written {
			keys[i].Descending, keys[i].NullsFirst = key.Descending, !key.Descending
		}
	}
	return rowOrder{keys: keys, sorted: len(keys) > 0}
}

// tellsPeersApart reports whether a call's result depends on the order of rows with equal keys, while further keys
// would leave its frames as they are.
func (c *windowCall) tellsPeersApart() bool {
	traits, frame := c.Traits(), c.Frame
	fromStart := frame.Start.Kind == expr.UnboundedPreceding && frame.Exclude == expr.ExcludeNothing
	switch {
	case c.Func == "row_number" || c.Func == "ntile":
		return true
	case traits.Picks == function.PicksPreceding || traits.Picks == function.PicksFollowing:
		return true
	case frame.Unit == expr.FrameRows:
		return frame.Exclude == expr.ExcludeNothing || frame.Exclude == expr.ExcludeCurrentRow
	case traits.Picks == function.PicksFirstInFrame && frame.End.Kind == expr.CurrentRow:
		return fromStart
	}
	inOrder := traits.Picks != function.PicksNothing || traits.Holistic == function.HolisticConcatenation
	return inOrder && fromStart && frame.End.Kind == expr.UnboundedFollowing
}

// pickBareColumns completes the calls that give the columns which are neither grouped nor aggregated. All take the
// same row of a group: the first with the result of min or max if the query has one of those, and else the first.
func (k *block) pickBareColumns(bare []*aggregateCall) {
	s := k.scope
	if len(bare) == 0 {
		return
	}
	var order []build.Ordering
	for _, call := range s.aggregates.all {
		if call.extreme == nil {
			continue
		}
		if order != nil || call.Distinct || call.Filter != nil && rankedArgs(call.Args) == nil {
			s.leaveOpen("it has a bare column beside several calls of min and max, or one that skips rows")
		}
		// While all values are NULL, SQLite takes each new row.
		order = slices.Clone(call.extreme)
		for _, key := range k.input.keys {
			key.Value = build.OnlyIf(build.IsNull(call.extreme[0].Value), key.Value)
			order = append(order, reversed(key))
		}
	}
	if order = append(order, k.input.keys...); len(k.input.keys) == 0 {
		for _, call := range bare {
			order = append(order, ascending(call.Args[0]))
		}
	}
	for _, call := range bare {
		call.pickFirstOf(call.Args[0], order)
		s.aggregates.all = append(s.aggregates.all, call)
	}
}
