package bind

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/decorrelate"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// groups is a bound GROUP BY. A plain one has a single set, of all the keys.
type groups struct {
	keys build.Set
	// sets hold positions in keys.
	sets [][]int
	// read has the columns that the keys read.
	read logical.ColumnSet
	// determined has further columns with one value in each group.
	determined map[expr.ColumnID]bool
	// collated has the values whose keys are those of a collation. Each has a spelling, which is one of its group's.
	collated  build.Set
	spellings []spelling
}

// spelling is the aggregate that picks the text of a key, among those that its collation finds equal.
type spelling struct {
	key    int
	output expr.Column
}

// groupingCall is GROUPING(...), which says which keys the row's set leaves out.
type groupingCall struct {
	args   []*expr.Expr
	output expr.Column
	at     int
}

func (k *block) groupBy() *groups {
	g := &groups{sets: [][]int{nil}}
	for _, item := range k.syntax.GroupBy {
		factor := k.groupingSets(g, item)
		if len(g.sets)*len(factor) > maxGroupingSets {
			k.scope.Fail(sqlerr.At(item.Span().At, "GROUP BY has more than %d grouping sets", maxGroupingSets))
			return g
		}
		if len(factor) == 1 && len(g.sets) == 1 {
			g.sets[0] = append(g.sets[0], factor[0]...)
			continue
		}
		var product [][]int
		for _, set := range g.sets {
			for _, more := range factor {
				product = append(product, slices.Concat(set, more))
			}
		}
		g.sets = normalized(product, k.syntax.GroupDistinct)
	}
	g.sets = normalized(g.sets, k.syntax.GroupDistinct)
	g.read = g.read.WithReads(g.keys.Exprs...)
	return g
}

// normalized sorts the keys of each set. With distinct, it drops a set that repeats an earlier one.
func normalized(sets [][]int, distinct bool) (kept [][]int) {
	seen := map[string]bool{}
	for _, set := range sets {
		set = slices.Compact(slices.Sorted(slices.Values(set)))
		if distinct {
			key := fmt.Sprint(set)
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		kept = append(kept, set)
	}
	return kept
}

// groupingSets expands an item of GROUP BY. It stops soon after it has too many sets.
func (k *block) groupingSets(g *groups, item syntax.Expr) [][]int {
	n, isSets := item.(*syntax.GroupingSets)
	if !isSets {
		return [][]int{k.groupKeys(g, item)}
	}
	sets := [][]int{nil}
	if n.Kind == syntax.Sets {
		sets = nil
	}
	for i := 0; i < len(n.Items) && len(sets) <= maxGroupingSets; i++ {
		switch n.Kind {
		case syntax.Sets:
			sets = append(sets, k.groupingSets(g, n.Items[i])...)
		case syntax.Rollup:
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], k.groupKeys(g, n.Items[i])))
		case syntax.Cube:
			keys := k.groupKeys(g, n.Items[i])
			sets = append(build.Map(sets, func(set []int) []int { return slices.Concat(set, keys) }), sets...)
		}
	}
	return sets
}

// groupKeys binds a key, a row of keys or ALL, and gives their positions.
func (k *block) groupKeys(g *groups, item syntax.Expr) (keys []int) {
	s := k.scope
	if _, all := item.(*syntax.All); all {
		for _, t := range k.targets.all {
			if !s.usesCall(t.value) && !build.IsConstant(t.value) {
				keys = append(keys, k.addKey(g, item, t.value))
			}
		}
		return keys
	}
	for _, part := range syntax.RowItems(item) {
		key := s.outputOrExpression(part, "GROUP BY", k.targets)
		if s.usesCall(key) {
			s.Fail(sqlerr.At(part.Span().At, "aggregate and window functions are not allowed in GROUP BY").
				WithHint("group by the other items of the select list"))
		}
		keys = append(keys, k.addKey(g, part, s.typer.Value(key)))
	}
	return keys
}

// addKey groups by a value, as its collation compares it, and gives the key's position.
func (k *block) addKey(g *groups, item syntax.Expr, value *expr.Expr) int {
	s := k.scope
	key := s.typer.Key(item.Span().At, value)
	position := g.keys.Add(key)
	if key != value && !s.dialect.BareColumns && g.collated.Add(value) == len(g.spellings) {
		output := s.ids.Column(build.Label(value.String()), value.Type)
		least := expr.Aggregate{Func: "min", Args: []*expr.Expr{value}, Output: output}
		s.aggregates.all = append(s.aggregates.all, &aggregateCall{Aggregate: least, place: item.Span()})
		g.spellings = append(g.spellings, spelling{key: position, output: output})
	}
	return position
}

func (s *scope) grouping(n *syntax.Grouping) *expr.Expr {
	if s.noAggregates != "" {
		return s.Fail(sqlerr.At(n.At, "GROUPING is not allowed in %s", s.noAggregates))
	}
	call := &groupingCall{args: s.expressions(n.Args), at: n.At}
	if len(call.args) > 31 {
		return s.Fail(sqlerr.At(n.At, "GROUPING takes at most 31 arguments"))
	}
	for _, earlier := range s.groupings {
		if slices.EqualFunc(earlier.args, call.args, expr.Equal) {
			return expr.Ref(earlier.output)
		}
	}
	call.output = s.standIn("grouping", types.Integer)
	s.groupings = append(s.groupings, call)
	return expr.Ref(call.output)
}

// group adds the aggregation, and restates the rest of the block in terms of its columns.
func (k *block) group(g *groups) {
	s, at := k.scope, k.groupBuilder()
	k.unnestKeys(g)
	joiner := s.subqueries.JoinTo(k.rows)
	values := joiner.Rewriter().Exprs(g.keys.Exprs)
	for _, call := range s.aggregates.all {
		filter := joiner.Attach(call.Filter)
		guarded := build.OnExprs(func(e *expr.Expr) *expr.Expr { return joiner.AttachWhere(filter, e) })
		call.Filter, call.Args, call.order = filter, guarded.Exprs(call.Args), guarded.Orderings(call.order)
		call.extreme = guarded.Orderings(call.extreme)
	}
	p := at.Extend(joiner.Plan())
	keys := k.keyColumns(p, g, values)
	var set expr.Column
	groupKeys := build.AppendNew(nil, keys...)
	if len(g.sets) > 1 {
		k.rows, keys, set = expandSets(at, p, keys, g.sets, s.aggregates.all)
		groupKeys = append(slices.Clip(keys), set)
	} else {
		k.rows = p.Finish()
	}

	r := &regrouper{
		scope: s, groups: g, columns: keys,
		values: map[expr.ColumnID]*expr.Expr{}, visited: map[*decorrelate.Subquery]bool{},
	}
	for _, call := range s.groupings {
		r.values[call.output.ID] = r.groupingValue(call, set)
	}
	after := build.OnExprs(r.restate)
	k.rewriteOutput(after)
	k.having, k.qualify = after.Expr(k.having), after.Expr(k.qualify)
	for _, call := range s.windows.all {
		call.rewrite(after)
	}
	for _, call := range s.waitingUnnests() {
		call.Args = after.Exprs(call.Args)
	}
	k.pickBareColumns(r.bare)
	k.aggregate(at, groupKeys)
}

// groupBuilder is at the keys of GROUP BY and the calls of aggregates.
func (k *block) groupBuilder() build.Builder {
	places := build.Map(k.scope.aggregates.all, func(call *aggregateCall) syntax.Place { return call.place })
	if k.syntax.GroupBy != nil {
		places = slices.Insert(places, 0, syntax.Cover(k.syntax.GroupBy))
	}
	if len(places) == 0 {
		return k.scope.at(k.syntax.Place)
	}
	return k.scope.at(places...)
}

// keyColumns computes the keys. One that is also a select item takes that item's alias and origin.
func (k *block) keyColumns(p *build.Projection, g *groups, values []*expr.Expr) []expr.Column {
	items := make([]target, len(values))
	for _, t := range k.targets.all {
		if i := g.keys.Index(t.value); i >= 0 && items[i].alias() == "" {
			items[i] = t
		}
	}
	keys := make([]expr.Column, len(values))
	for i, value := range values {
		if items[i].origin == 0 {
			keys[i] = p.Column(value, "")
		} else {
			keys[i] = p.ColumnFrom(items[i].origin, value, items[i].alias())
		}
	}
	return keys
}

// aggregate groups the rows. A holistic call, but for array_agg, runs first as a window over each group, so its result
// is any value of that window that is not NULL.
func (k *block) aggregate(at build.Builder, keys []expr.Column) {
	calls := k.scope.aggregates.all
	if len(keys)+len(calls) == 0 {
		k.rows = at.OneRow()
		return
	}
	node := &logical.Aggregate{Keys: keys, Origin: at.Origin}
	var windows []*windowCall
	var lists []expr.Column
	var sortedLists []*expr.Expr
	for _, call := range calls {
		if call.Traits().Holistic == function.HolisticCollection {
			collect, sorted := call.collectInGroups(at)
			if node.Calls = append(node.Calls, collect); sorted != nil {
				lists, sortedLists = append(lists, call.Output), append(sortedLists, sorted)
			}
			continue
		}
		if !call.holistic() || call.isPlainMode() {
			node.Calls = append(node.Calls, call.Aggregate)
			continue
		}
		result := at.IDs.Column(call.Func, call.Output.Type)
		window := call.over(build.WholeFrame, result)
		window.FirstRowOnly = call.Traits().Holistic == function.HolisticConcatenation
		windows = append(windows,
			&windowCall{WindowCall: window, partition: expr.Refs(keys), order: call.order, place: call.place})
		node.Calls = append(node.Calls, anyValue(expr.Ref(result), call.Output))
	}
	k.computeWindows(windows)
	node.Input = k.rows
	k.rows = withSorted(at, node, lists, sortedLists)
}

func anyValue(e *expr.Expr, output expr.Column) expr.Aggregate {
	return expr.Aggregate{Func: "any_value", Args: []*expr.Expr{e}, Output: output}
}

// expandSets repeats each row for every grouping set, with NULL for the keys that the set leaves out.
// It gives the new columns of the keys, and the column that numbers the sets.
func expandSets(
	at build.Builder, p *build.Projection, keys []expr.Column, sets [][]int, calls []*aggregateCall,
) (node logical.Node, newKeys []expr.Column, set expr.Column) {
	carried, copies := carryArguments(at, p, calls)
	newKeys, set = at.Fresh(keys), at.IDs.Column("grouping_set", types.Integer)
	output := slices.Concat(newKeys, []expr.Column{set}, copies)
	nulls := build.Map(output, func(c expr.Column) *expr.Expr { return build.Null(c.Type) })
	var rows, totals [][]*expr.Expr
	for i, members := range sets {
		row := slices.Clone(nulls)
		row[len(keys)] = build.Integer(i)
		if len(members) == 0 {
			totals = append(totals, slices.Clone(row))
		}
		for _, member := range members {
			row[member] = expr.Ref(keys[member])
		}
		copy(row[len(keys)+1:], expr.Refs(carried))
		rows = append(rows, row)
	}
	if len(totals) == 0 {
		return at.Expand(p.Finish(), output, rows), newKeys, set
	}
	// A set without keys gives a row even for an empty input, so it gets one row that every call skips.
	expand, blanks := at.Expand(p.Finish(), at.Fresh(output), rows), at.Values(at.Fresh(output), totals)
	return &logical.Union{
		Inputs:  []logical.Node{expand, blanks},
		Sources: [][]expr.ColumnID{expr.IDs(expand.Output), expr.IDs(blanks.Output)},
		Output:  output,
		Origin:  at.Origin,
	}, newKeys, set
}

// carryArguments computes the arguments of calls as columns, and makes the calls read copies of those.
// A row that a call's FILTER rejects gets a NULL, which the call skips.
func carryArguments(at build.Builder, p *build.Projection, calls []*aggregateCall) (carried, copies []expr.Column) {
	copyOf := map[expr.ColumnID]expr.Column{}
	carry := func(e *expr.Expr) *expr.Expr {
		column := p.Column(e, "")
		if _, found := copyOf[column.ID]; !found {
			copyOf[column.ID] = at.IDs.Column(column.Name, column.Type)
			carried, copies = append(carried, column), append(copies, copyOf[column.ID])
		}
		return expr.Ref(copyOf[column.ID])
	}
	for _, call := range calls {
		if len(call.Args) == 0 {
			call.Args = []*expr.Expr{build.Boolean(true)}
		}
		for i, arg := range call.Args {
			if i == 0 || !build.IsConstant(arg) {
				call.Args[i] = carry(build.OnlyIf(call.Filter, arg))
			}
		}
		call.Filter, call.order = nil, build.OnExprs(carry).Orderings(call.order)
	}
	return carried, copies
}
