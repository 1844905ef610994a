package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// target is an item of the select list, or one column of a star.
type target struct {
	name  string
	value *expr.Expr
	// source is nil for a column of a star.
	source  *parse.Node
	aliased bool
}

// block is the expressions of a SELECT that are computed after grouping. In
// them, columns stand in for aggregates, windows and subqueries.
type block struct {
	targets         []target
	having, qualify *expr.Expr
	order           []ordering
	distinctOn      []*expr.Expr
	windows         []*windowCall
}

// rewriteOutput changes what is computed last: the select list, ORDER BY and DISTINCT ON.
func (k *block) rewriteOutput(r rewriter) {
	// A volatile select item must stay the same node as the sort key that names it.
	done, change := map[*expr.Expr]*expr.Expr{}, r.expression
	r.expression = func(e *expr.Expr) *expr.Expr {
		if done[e] == nil {
			done[e] = change(e)
		}
		return done[e]
	}
	for i := range k.targets {
		k.targets[i].value = r.expression(k.targets[i].value)
	}
	k.order, k.distinctOn = mapped(k.order, r.ordering), r.exprs(k.distinctOn)
}

func (b *binder) selectBlock(n *parse.Node, outer *scope) relation {
	input, bindings := b.from(n.List("fromClause"), outer)
	s := &scope{outer: outer, bindings: bindings, windowDefinitions: n.List("windowClause")}
	k := &block{targets: b.selectList(n, s)}
	s.aliases = n.List("targetList")
	input = b.inheritOrder(input, s)

	s.noAggregates, s.noWindows = "WHERE", "WHERE"
	input = b.filter(input, b.optionalCondition(n.Child("whereClause"), "WHERE", s))
	s.noAggregates, s.noWindows = "GROUP BY", "GROUP BY"
	groups := b.groupBy(n, k.targets, s)
	s.noAggregates, s.noWindows = "", "HAVING"
	s.groups, groups.determined = groups, b.determinedBy(groups, input)
	k.having = b.optionalCondition(n.Child("havingClause"), "HAVING", s)
	s.noWindows = ""
	if qualify := s.windowDefinition(parse.Qualify); qualify != nil {
		k.qualify = b.condition(qualify.List("partitionClause")[0], "QUALIFY", s)
	}
	k.order = b.orderBy(n.List("sortClause"), k.targets, s)
	for _, item := range n.List("distinctClause") {
		if item.Kind() != "" {
			k.distinctOn = append(k.distinctOn, b.outputOrExpression(item, "DISTINCT ON", k.targets, s))
		}
	}
	k.windows = s.windows
	if b.err != nil {
		return noRelation()
	}

	if n.List("groupClause") != nil || k.having != nil || len(s.aggregates)+len(s.groupings) > 0 {
		input = b.group(input, groups, k, s)
	}
	if b.err != nil {
		return noRelation()
	}
	input = b.filter(b.computeWindows(b.filter(input, k.having), k.windows), k.qualify)
	k.rewriteOutput(b.attacher(&input))
	return b.output(n, input, k)
}

// inheritOrder gives a string_agg without an order of its own that of a sorted subquery
// in FROM, which is how SQLite's users write one.
func (b *binder) inheritOrder(input logical.Node, s *scope) logical.Node {
	lacksOrder := func(call *aggregateCall) bool { return call.Func == "string_agg" && len(call.order) == 0 }
	if !slices.ContainsFunc(s.aggregates, lacksOrder) {
		return input
	}
	input, keys := b.withoutSort(input)
	for _, call := range s.aggregates {
		if lacksOrder(call) {
			call.order = mapped(keys, func(key expr.SortKey) ordering {
				return ordering{value: expr.Ref(key.Column), descending: key.Descending, nullsFirst: key.NullsFirst}
			})
		}
	}
	return input
}

// output computes the select list, and applies DISTINCT, ORDER BY and LIMIT.
func (b *binder) output(n *parse.Node, input logical.Node, k *block) relation {
	p, result := b.project(input), relation{}
	for _, t := range k.targets {
		name := ""
		if t.aliased {
			name = t.name
		}
		column := p.column(t.value, name)
		column.Name = t.name
		result.columns, result.untyped = append(result.columns, column), append(result.untyped, b.isLiteral(t.value))
	}
	keys, on := p.sortKeys(k.order), p.columns(k.distinctOn)
	input = p.finish()
	switch {
	case len(on) > 0:
		within := slices.DeleteFunc(slices.Clone(keys), func(key expr.SortKey) bool { return expr.Position(on, key.Column.ID) >= 0 })
		numbered, number := b.numbered(input, "row_number", on, within)
		input = filtered(numbered, expr.Test(expr.OpEq, expr.Ref(number), bigint(1)))
	case n.List("distinctClause") != nil:
		for _, key := range keys {
			if expr.Position(result.columns, key.Column.ID) < 0 {
				b.fail(sqlerr.At(n.List("sortClause")[0].Location(), "with SELECT DISTINCT, ORDER BY %s must be in the select list", key.Column.Name).
					WithHint("select it too, or use GROUP BY and order by min(...)"))
			}
		}
		input = distinct(input, result.columns)
	}
	result.node = b.keep(b.sortAndLimit(n, input, keys), result.columns)
	return result
}

func (b *binder) selectList(n *parse.Node, s *scope) []target {
	items := n.List("targetList")
	var targets []target
	s.admitsSeries = true
	for i, item := range items {
		s.aliases = items[:i]
		value := item.Child("val")
		switch {
		case starModifier(value) != "":
		case value.Kind() == "ColumnRef" && slices.Contains(value.Names("fields"), ""):
			targets = append(targets, b.star(value, items[i+1:], s)...)
		default:
			targets = append(targets, b.selectItem(item, s))
		}
	}
	s.admitsSeries = false
	if len(targets) == 0 {
		b.fail(sqlerr.At(n.Location(), "syntax error: the select list is empty").WithHint("name some columns after SELECT, or write *"))
	}
	return targets
}

func (b *binder) selectItem(item *parse.Node, s *scope) target {
	aggregates, windows := len(s.aggregates), len(s.windows)
	t := target{name: item.Text("name"), source: item.Child("val"), aliased: item.Text("name") != ""}
	t.value = b.expression(t.source, s)
	if !t.aliased {
		t.name = outputName(t.source, s)
		return t
	}
	// Plans read better when a call that is a whole item carries its alias.
	for _, call := range s.aggregates[aggregates:] {
		if call.Output.ID == t.value.Column {
			call.Output.Name, t.value.Name = t.name, t.name
		}
	}
	for _, call := range s.windows[windows:] {
		if call.Output.ID == t.value.Column {
			call.Output.Name, t.value.Name = t.name, t.name
		}
	}
	return t
}

const unnamed = "?column?"

// outputName names a select item without an alias, as PostgreSQL does. A column keeps the spelling of its source.
func outputName(n *parse.Node, s *scope) string {
	switch n.Kind() {
	case "ColumnRef":
		qualifier, name := splitName(n)
		if found := s.find(qualifier, name); len(found) == 1 {
			return found[0].column.Name
		}
		return name
	case "FuncCall":
		return functionName(n)
	case "TypeCast", "TryCast":
		arg := n.Child("arg")
		for arg.Kind() == "TypeCast" {
			arg = arg.Child("arg")
		}
		if name := outputName(arg, s); name != unnamed && name != "case" {
			return name
		}
		return typeName(n.Child("typeName"))
	case "CollateClause":
		return outputName(n.Child("arg"), s)
	case "CaseExpr":
		return "case"
	case "CoalesceExpr":
		return "coalesce"
	case "GroupingFunc":
		return "grouping"
	case "MinMaxExpr":
		return strings.ToLower(strings.TrimPrefix(n.Text("op"), "IS_"))
	case "SQLValueFunction":
		if found := s.find(nil, valueFunctionName(n)); len(found) == 1 {
			return found[0].column.Name
		}
		return valueFunctionName(n)
	case "A_Expr":
		if n.Text("kind") == "AEXPR_NULLIF" {
			return "nullif"
		}
	case "SubLink":
		return subqueryName(n)
	}
	return unnamed
}

func subqueryName(n *parse.Node) string {
	if n.Text("subLinkType") == "EXISTS_SUBLINK" {
		return "exists"
	}
	query := n.Child("subselect")
	for isSetOperation(query) {
		query = query.Child("larg")
	}
	items := query.List("targetList")
	if n.Text("subLinkType") != "EXPR_SUBLINK" || len(items) == 0 {
		return unnamed
	}
	if alias := items[0].Text("name"); alias != "" {
		return alias
	}
	if name := outputName(items[0].Child("val"), nil); name != "" {
		return name
	}
	return unnamed
}
