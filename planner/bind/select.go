package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// block is one SELECT while its clauses are stacked on its FROM clause.
//
// All its expressions are bound first, over the columns of FROM, with further columns standing in for aggregates,
// windows and subqueries. Each later step computes some of those, and restates what is left in terms of its result.
type block struct {
	scope  *scope
	query  *syntax.Query
	syntax *syntax.Select
	// rows is the plan so far.
	rows logical.Node

	targets         *targets
	having, qualify *expr.Expr
	order           []build.Ordering
	distinctOn      []*expr.Expr
	// natural is the order of the rows before ORDER BY, and input is that of the rows before grouping.
	natural, input rowOrder
}

func (b *binder) selectBlock(query *syntax.Query, n *syntax.Select, outer *scope) relation {
	joining := b.joining
	b.joining = n.Items
	from := b.from(n, outer)
	b.joining = joining
	b.noteListed(n.From)
	return b.selectFrom(query, n, from, outer)
}

// selectFrom binds the clauses of a SELECT whose FROM is bound.
func (b *binder) selectFrom(query *syntax.Query, n *syntax.Select, from source, outer *scope) relation {
	s := &scope{binder: b, outer: outer, columns: names.Set{All: from.bindings}, windowDefinitions: n.Windows}
	k := &block{scope: s, query: query, syntax: n, rows: from.node, natural: from.order, targets: s.selectList(n)}
	s.items = n.Items
	k.inheritOrder()

	s.rules = forbidding("WHERE")
	for _, condition := range from.late {
		k.filter(condition, s.clause(condition, "ON"))
	}
	k.filter(n.Where, s.clause(n.Where, "WHERE"))
	s.rules = forbidding("GROUP BY")
	s.admitsSets = true
	groups := k.groupBy()
	s.rules = rules{noWindows: "HAVING"}
	s.groups, groups.determined = groups, b.determinedBy(groups, k.rows)
	k.having = s.clause(n.Having, "HAVING")
	s.rules = rules{}
	k.qualify = s.clause(n.Qualify, "QUALIFY")
	s.admitsSets = true
	k.order = s.orderBy(query.OrderBy, k.targets)
	b.noteOrder(k.order, k.targets)
	for _, key := range n.DistinctOn {
		value := s.outputOrExpression(key, "DISTINCT ON", k.targets)
		k.distinctOn = append(k.distinctOn, s.typer.Key(key.Span().At, value))
	}

	grouped := n.GroupBy != nil || n.Having != nil || len(s.aggregates.all)+len(s.groupings) > 0
	if !b.Failed() && b.dialect.KeepsRowOrder {
		k.followRowOrder(groups, grouped)
	}
	if !b.Failed() && grouped {
		k.group(groups)
	}
	if b.Failed() {
		return noRelation()
	}
	k.filter(n.Having, k.having)
	k.computeWindows(s.windows.all)
	k.filter(n.Qualify, k.qualify)
	k.unnest(s.waitingUnnests())
	if k.attach(k.rewriteOutput); b.Stopped() {
		return noRelation()
	}
	return k.output()
}

// filter applies the bound condition of a clause, which may be absent.
func (k *block) filter(clause syntax.Expr, condition *expr.Expr) {
	if s := k.scope; clause != nil && !s.Failed() {
		k.rows = s.subqueries.Filter(s.at(clause.Span()), k.rows, condition)
	}
}

// attach joins the subqueries of all the expressions to which use applies its rewriter.
func (k *block) attach(use func(build.Rewriter)) {
	joiner := k.scope.subqueries.JoinTo(k.rows)
	use(joiner.Rewriter())
	k.rows = joiner.Plan()
}

// rewriteOutput changes what is computed last: the select list, ORDER BY and DISTINCT ON.
func (k *block) rewriteOutput(r build.Rewriter) {
	// A volatile select item must stay the same node as the sort key that names it.
	done := map[*expr.Expr]*expr.Expr{}
	once := build.OnExprs(func(e *expr.Expr) *expr.Expr {
		if done[e] == nil {
			done[e] = r.Expr(e)
		}
		return done[e]
	})
	for i, t := range k.targets.all {
		k.targets.all[i].value = once.Expr(t.value)
	}
	k.order, k.distinctOn = once.Orderings(k.order), once.Exprs(k.distinctOn)
	k.natural.keys = once.Orderings(k.natural.keys)
}

// inheritOrder gives a string_agg or array_agg without an order of its own that of a sorted subquery in FROM,
// which is how SQLite's users write one. In their own dialect followRowOrder does that, and more.
func (k *block) inheritOrder() {
	lacksOrder := func(call *aggregateCall) bool {
		return call.Traits().Gathers() && len(call.order) == 0
	}
	if k.scope.dialect.KeepsRowOrder || !slices.ContainsFunc(k.scope.aggregates.all, lacksOrder) {
		return
	}
	var keys []expr.SortKey
	k.rows, keys = build.WithoutSort(k.rows)
	for _, call := range k.scope.aggregates.all {
		if lacksOrder(call) {
			call.order = build.Map(keys, func(key expr.SortKey) build.Ordering {
				value := expr.Ref(key.Column)
				return build.Ordering{Value: value, Descending: key.Descending, NullsFirst: key.NullsFirst}
			})
		}
	}
}

// output computes the select list, and applies DISTINCT, ORDER BY and LIMIT.
func (k *block) output() relation {
	s := k.scope
	if len(s.aliases.written) > 0 {
		// With all their definitions at the top, the items of one Project share them.
		k.rewriteOutput(build.OnExprs(func(e *expr.Expr) *expr.Expr { return expr.Let(gatherAliases(e)) }))
	}
	at := s.at(syntax.Cover(k.syntax.Items))
	p, result := at.Project(k.rows), relation{}
	taken := map[expr.ColumnID]bool{}
	for _, t := range k.targets.all {
		column := p.ColumnFrom(t.origin, t.value, t.alias())
		// A column has one set of facts, so x COLLATE NOCASE cannot share that of x.
		facts, shared := t.facts.AsColumn(), t.value.Op == expr.OpColumn && !s.computed[column.ID] || taken[column.ID]
		if shared && s.typer.Declared(column) != facts {
			column = s.ids.Column(column.Name, column.Type)
			p.Define(column, t.value.From(t.origin))
		}
		s.typer.Declare(column, facts)
		taken[column.ID] = true
		column.Name = t.name
		result.columns = append(result.columns, column)
		result.collations = append(result.collations, t.facts.Collation)
		result.untyped = append(result.untyped, s.typer.IsLiteral(t.value))
	}
	keys, on := p.SortKeys(k.order), p.Columns(k.distinctOn)
	natural := k.natural.computed(p)
	result.node = p.Finish()
	switch {
	case len(on) > 0:
		at := s.at(syntax.Cover(k.syntax.DistinctOn))
		within := slices.DeleteFunc(slices.Clone(keys), func(key expr.SortKey) bool {
			return expr.Position(on, key.Column.ID) >= 0
		})
		numbered, number := at.Numbered(result.node, "row_number", on, within)
		result.node = at.Filter(numbered, expr.Test(expr.OpEq, expr.Ref(number), build.BigInt(1)))
	case k.syntax.Distinct:
		words := syntax.Place{Start: k.syntax.Start, End: syntax.Cover(k.syntax.Items).End}
		return k.distinctOutput(s.removingDuplicates("DISTINCT", words), result, keys, natural)
	}
	return s.finished(at, k.query, result, keys, natural)
}
