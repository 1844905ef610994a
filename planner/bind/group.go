package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// maxGroupingSets is PostgreSQL's limit too.
const maxGroupingSets = 4096

// groups is a bound GROUP BY. A plain one has a single set, of all the keys.
type groups struct {
	keys []*expr.Expr
	// sets hold positions in keys.
	sets [][]int
	// determined has further columns with one value in each group.
	determined map[expr.ColumnID]bool
}

// groupingCall is GROUPING(...), which says which keys the row's set leaves out.
type groupingCall struct {
	args   []*expr.Expr
	output expr.Column
	at     int
}

func (g *groups) position(e *expr.Expr) int {
	return slices.IndexFunc(g.keys, func(key *expr.Expr) bool { return key == e || expr.Equal(key, e) })
}

func (g *groups) add(e *expr.Expr) int {
	if i := g.position(e); i >= 0 {
		return i
	}
	g.keys = append(g.keys, e)
	return len(g.keys) - 1
}

// calls reports whether an expression uses an aggregate or a window function of the scope.
func (s *scope) calls(e *expr.Expr) bool {
	return logical.SetOf(slices.Concat(
		mapped(s.aggregates, func(call *aggregateCall) expr.Column { return call.Output }),
		mapped(s.windows, func(call *windowCall) expr.Column { return call.Output }),
		mapped(s.groupings, func(call *groupingCall) expr.Column { return call.output }),
	)).Touches(e)
}

func (b *binder) groupBy(n *parse.Node, targets []target, s *scope) *groups {
	g := &groups{sets: [][]int{nil}}
	keysOf := func(item *parse.Node) (keys []int) {
		if bareName(item) == parse.All {
			for _, t := range targets {
				if !s.calls(t.value) && !isConstant(t.value) {
					keys = append(keys, g.add(t.value))
				}
			}
			return keys
		}
		for _, part := range rowItems(item) {
			key := b.outputOrExpression(part, "GROUP BY", targets, s)
			if s.calls(key) {
				b.fail(sqlerr.At(part.Location(), "aggregate and window functions are not allowed in GROUP BY").
					WithHint("group by the other items of the select list"))
			}
			keys = append(keys, g.add(key))
		}
		return keys
	}
	for _, item := range n.List("groupClause") {
		factor := groupingSets(item, keysOf)
		if len(g.sets)*len(factor) > maxGroupingSets {
			b.fail(sqlerr.At(item.Location(), "GROUP BY has more than %d grouping sets", maxGroupingSets))
			return g
		}
		var product [][]int
		for _, set := range g.sets {
			for _, more := range factor {
				union := slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, more))))
				if !n.Flag("groupDistinct") || !slices.ContainsFunc(product, func(s []int) bool { return slices.Equal(s, union) }) {
					product = append(product, union)
				}
			}
		}
		g.sets = product
	}
	return g
}

// groupingSets expands an item of GROUP BY. It stops soon after it has too many.
func groupingSets(item *parse.Node, keysOf func(*parse.Node) []int) [][]int {
	if item.Kind() != "GroupingSet" {
		return [][]int{keysOf(item)}
	}
	sets := [][]int{nil}
	if item.Text("kind") == "GROUPING_SET_SETS" {
		sets = nil
	}
	for _, part := range item.List("content") {
		if len(sets) > maxGroupingSets {
			break
		}
		switch item.Text("kind") {
		case "GROUPING_SET_SETS":
			sets = append(sets, groupingSets(part, keysOf)...)
		case "GROUPING_SET_ROLLUP":
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], keysOf(part)))
		default:
			keys := keysOf(part)
			sets = append(mapped(sets, func(set []int) []int { return slices.Concat(set, keys) }), sets...)
		}
	}
	return sets
}

func (b *binder) grouping(n *parse.Node, s *scope) *expr.Expr {
	if s.noAggregates != "" {
		return b.fail(sqlerr.At(n.Location(), "GROUPING is not allowed in %s", s.noAggregates))
	}
	call := &groupingCall{args: b.expressionList(n.List("args"), s), at: n.Location()}
	if len(call.args) > 31 {
		return b.fail(sqlerr.At(n.Location(), "GROUPING takes at most 31 arguments"))
	}
	for _, earlier := range s.groupings {
		if slices.EqualFunc(earlier.args, call.args, expr.Equal) {
			return expr.Ref(earlier.output)
		}
	}
	call.output = b.ids.Column("grouping", types.Integer)
	s.groupings = append(s.groupings, call)
	return expr.Ref(call.output)
}

// group adds the aggregation, and restates the block in terms of its columns.
func (b *binder) group(input logical.Node, g *groups, k *block, s *scope) logical.Node {
	attacher := b.attacher(&input)
	keyValues := attacher.exprs(g.keys)
	for _, call := range s.aggregates {
		call.rewrite(attacher)
	}
	p := b.extend(input)
	keys := make([]expr.Column, len(keyValues))
	for i, value := range keyValues {
		name := ""
		if t := slices.IndexFunc(k.targets, func(t target) bool { return t.aliased && expr.Equal(t.value, g.keys[i]) }); t >= 0 {
			name = k.targets[t].name
		}
		keys[i] = p.column(value, name)
	}
	var set expr.Column
	groupKeys := appendNew(nil, keys...)
	if len(g.sets) > 1 {
		input, keys, set = b.expandSets(p, keys, g.sets, s.aggregates)
		groupKeys = append(slices.Clip(keys), set)
	} else {
		input = p.finish()
	}

	r := &regrouper{binder: b, scope: s, groups: g, columns: keys, groupings: map[expr.ColumnID]*expr.Expr{}, visited: map[*subquery]bool{}}
	for _, call := range s.groupings {
		r.groupings[call.output.ID] = b.groupingValue(call, g, set)
	}
	after := onExpressions(r.restate)
	k.rewriteOutput(after)
	k.having, k.qualify = after.optional(k.having), after.optional(k.qualify)
	for _, call := range k.windows {
		call.rewrite(after)
	}
	if len(groupKeys)+len(s.aggregates) == 0 {
		return oneRow()
	}
	return b.aggregate(input, groupKeys, s.aggregates)
}

// expandSets repeats each row for every grouping set, with NULL for the keys that the set leaves out.
func (b *binder) expandSets(p *projection, keys []expr.Column, sets [][]int, calls []*aggregateCall) (node logical.Node, newKeys []expr.Column, set expr.Column) {
	// The calls come to read only columns, and to skip a row by its NULL.
	var carried, copies []expr.Column
	carry := func(e *expr.Expr) *expr.Expr {
		column := p.column(e, "")
		if expr.Position(carried, column.ID) < 0 {
			carried, copies = append(carried, column), append(copies, b.ids.Column(column.Name, column.Type))
		}
		return expr.Ref(copies[expr.Position(carried, column.ID)])
	}
	for _, call := range calls {
		if len(call.Args) == 0 {
			call.Args = []*expr.Expr{boolean(true)}
		}
		for i, arg := range call.Args {
			if i == 0 || !isConstant(arg) {
				call.Args[i] = carry(onlyIf(call.Filter, arg))
			}
		}
		call.Filter, call.order = nil, mapped(call.order, onExpressions(carry).ordering)
	}
	newKeys, set = b.fresh(keys), b.ids.Column("grouping_set", types.Integer)
	output := slices.Concat(newKeys, []expr.Column{set}, copies)
	nulls := mapped(output, func(c expr.Column) *expr.Expr { return null(c.Type) })
	var rows, totals [][]*expr.Expr
	for i, members := range sets {
		row := slices.Clone(nulls)
		row[len(keys)] = integer(i)
		if len(members) == 0 {
			totals = append(totals, slices.Clone(row))
		}
		for _, member := range members {
			row[member] = expr.Ref(keys[member])
		}
		copy(row[len(keys)+1:], refs(carried))
		rows = append(rows, row)
	}
	if len(totals) == 0 {
		return &logical.Expand{Input: p.finish(), Output: output, Rows: rows}, newKeys, set
	}
	// A set without keys gives a row even for an empty input, so it gets one row that every call skips.
	expand := &logical.Expand{Input: p.finish(), Output: b.fresh(output), Rows: rows}
	blanks := &logical.Values{Output: b.fresh(output), Rows: totals}
	sources := [][]expr.ColumnID{expr.IDs(expand.Output), expr.IDs(blanks.Output)}
	return &logical.Union{Inputs: []logical.Node{expand, blanks}, Sources: sources, Output: output}, newKeys, set
}

func (b *binder) groupingValue(call *groupingCall, g *groups, set expr.Column) *expr.Expr {
	masks := make([]int, len(g.sets))
	for _, arg := range call.args {
		key := g.position(arg)
		if key < 0 {
			return b.fail(sqlerr.At(call.at, "%s is an argument of GROUPING, but is not in GROUP BY", label(arg.String())))
		}
		for i, members := range g.sets {
			masks[i] = masks[i]<<1 | types.BoolToInt(!slices.Contains(members, key))
		}
	}
	var branches []*expr.Expr
	for i, mask := range masks {
		if mask != masks[0] {
			branches = append(branches, expr.Test(expr.OpEq, expr.Ref(set), integer(i)), integer(mask))
		}
	}
	if len(branches) == 0 {
		return integer(masks[0])
	}
	return caseOf(append(branches, integer(masks[0]))...)
}

// regrouper restates expressions over a SELECT's input as expressions over its groups.
type regrouper struct {
	*binder
	scope  *scope
	groups *groups
	// columns has the column of each key.
	columns   []expr.Column
	groupings map[expr.ColumnID]*expr.Expr
	visited   map[*subquery]bool
}

func (r *regrouper) restate(e *expr.Expr) *expr.Expr {
	// A constant that is also a key stays a constant inside other expressions,
	// unless grouping sets can make the key NULL.
	if i := r.groups.position(e); i >= 0 && (e.Op != expr.OpConst || e == r.groups.keys[i] && len(r.groups.sets) > 1) {
		return expr.Ref(r.columns[i])
	}
	if e.Op == expr.OpColumn {
		if value := r.groupings[e.Column]; value != nil {
			return value
		}
		if r.groups.determined[e.Column] && r.scope.owns(e.Column) {
			call := &aggregateCall{Aggregate: expr.Aggregate{Func: "any_value", Args: []*expr.Expr{e}, Output: r.ids.Column(e.Name, e.Type)}}
			r.scope.aggregates, r.groupings[e.Column] = append(r.scope.aggregates, call), expr.Ref(call.Output)
			return r.groupings[e.Column]
		}
		r.visit(e)
		return e
	}
	if len(e.Args) == 0 {
		return e
	}
	restated := *e
	restated.Args = mapped(e.Args, r.restate)
	return &restated
}

// visit looks at a column that is not a key.
func (r *regrouper) visit(column *expr.Expr) {
	if q := r.subqueries[column.Column]; q != nil && !r.visited[q] {
		r.visited[q] = true
		if q.kind == seriesSubquery {
			r.unsupported(q.at, "generate_series or unnest in a select list with grouping", "put it in FROM")
		}
		inside := onExpressions(func(e *expr.Expr) *expr.Expr {
			return e.Rewrite(func(e *expr.Expr) *expr.Expr {
				if e.Op == expr.OpColumn {
					return r.restate(e)
				}
				return e
			})
		})
		q.node, q.test = inside.tree(q.node), onExpressions(r.restate).optional(q.test)
	}
	if !r.scope.owns(column.Column) {
		return
	}
	at, found := r.places[column]
	if !found {
		at = sqlerr.NoPlace
	}
	r.fail(sqlerr.At(at, "column %q must appear in GROUP BY or be used in an aggregate function", column.Name).
		WithHint("add it to GROUP BY, or pick a row's value with any_value(%s) or arg_max(%[1]s, key)", column.Name))
}
