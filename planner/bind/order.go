package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

// ordering binds a sort key, whose value comes from bind.
func (s *scope) ordering(key *syntax.SortKey, bind func(syntax.Expr) *expr.Expr) build.Ordering {
	nullsFirst := key.Descending == s.dialect.NullsHighest
	if key.Nulls != syntax.NullsDefault {
		nullsFirst = key.Nulls == syntax.NullsFirst
	}
	value := s.typer.Key(key.At, s.typer.Value(bind(key.Value)))
	return build.Ordering{Value: value, Descending: key.Descending, NullsFirst: nullsFirst}
}

// orderings binds the ORDER BY of a window or an aggregate, which has only expressions.
func (s *scope) orderings(keys []*syntax.SortKey) []build.Ordering {
	return build.Map(keys, func(key *syntax.SortKey) build.Ordering { return s.ordering(key, s.expression) })
}

// orderBy binds the ORDER BY of a query.
func (s *scope) orderBy(keys []*syntax.SortKey, list *targets) (order []build.Ordering) {
	for _, key := range keys {
		if _, all := key.Value.(*syntax.All); all {
			for _, t := range list.all {
				order = append(order, s.ordering(key, func(syntax.Expr) *expr.Expr { return t.value }))
			}
			continue
		}
		bind := func(n syntax.Expr) *expr.Expr { return s.outputOrExpression(n, "ORDER BY", list) }
		order = append(order, s.ordering(key, bind))
	}
	return order
}

// noteOrder keeps which of the result's columns the outermost ORDER BY sorts by.
func (b *binder) noteOrder(order []build.Ordering, list *targets) {
	if b.depth > 1 || b.Failed() {
		return
	}
	for _, key := range order {
		at := slices.IndexFunc(list.all, func(t target) bool { return expr.Equal(t.value, key.Value) })
		if b.sortedBy = append(b.sortedBy, at+1); at < 0 {
			return
		}
	}
}

// outputOrExpression binds a key of ORDER BY, DISTINCT ON or GROUP BY, which may refer to a select item.
func (s *scope) outputOrExpression(n syntax.Expr, clause string, list *targets) *expr.Expr {
	literal, isLiteral := n.(*syntax.Literal)
	collate, isCollate := n.(*syntax.Collate)
	var output *expr.Expr
	switch name := syntax.BareName(n); {
	case isLiteral && literal.Kind == syntax.Integer:
		if i, _ := strconv.Atoi(literal.Text); i >= 1 && i <= len(list.all) {
			return list.all[i-1].value
		}
		return s.Fail(sqlerr.At(literal.At, "%s position %s is not in the select list", clause, literal.Text).
			WithHint("it has %s", figure.Plural(len(list.all), "column")))
	case isLiteral && literal.Kind == syntax.String && len(list.named(literal.Text)) > 0:
		return s.Fail(sqlerr.At(literal.At, "%s has a text constant where a name is meant", clause).
			WithHint("write %s", parse.Quote(literal.Text)))
	case isCollate:
		return s.typer.Collated(s.outputOrExpression(collate.Operand, clause, list), s.collationNamed(collate))
	case name == "":
		output = list.writtenAs(n)
	case clause != "GROUP BY" || len(s.columns.Lookup(nil, name)) != 1:
		// In GROUP BY, a column of the input comes before an output of the same name.
		output = s.outputNamed(n.Span().At, name, clause, list)
	}
	if output != nil {
		return output
	}
	return s.expression(n)
}

// outputNamed gives nil if no select item has the name.
func (s *scope) outputNamed(at int, name, clause string, list *targets) (found *expr.Expr) {
	candidates := list.named(name)
	exact := slices.ContainsFunc(candidates, func(t target) bool { return t.name == name })
	for _, t := range candidates {
		if exact && t.name != name {
			continue
		}
		if found != nil && !expr.Equal(found, t.value) {
			return s.Fail(sqlerr.At(at, "%s %q is ambiguous", clause, name).
				WithHint("use the column's position, or its table's name"))
		}
		found = t.value
	}
	return found
}

// sortedByOutput applies ORDER BY and LIMIT to a set operation or a VALUES list.
func (b *binder) sortedByOutput(n *syntax.Query, r relation, outer *scope) relation {
	s := outer.within("the ORDER BY of a set operation", names.Of("", r.columns))
	list := &targets{all: build.Map(r.columns, func(c expr.Column) target {
		return target{name: c.Name, value: expr.Ref(c)}
	})}
	var order []build.Ordering
	for _, key := range n.OrderBy {
		if b.dialect.SortsUnionByItem && !isNameOrPosition(key.Value) {
			b.HandOver(sqlerr.ReasonConstruct, "it sorts a set operation by an expression")
		}
		i := -1
		if ref, isRef := key.Value.(*syntax.ColumnRef); isRef && len(s.columns.Lookup(nil, syntax.BareName(ref))) == 0 {
			i = placeInBranches(n, ref)
		}
		if i >= 0 && i < len(list.all) {
			order = append(order, s.ordering(key, func(syntax.Expr) *expr.Expr { return list.all[i].value }))
		} else {
			order = append(order, s.orderBy([]*syntax.SortKey{key}, list)...)
		}
	}
	if b.Failed() {
		return noRelation()
	}
	b.noteOrder(order, list)
	joiner, at := b.subqueries.JoinTo(r.node), b.at(n.Place)
	order = joiner.Rewriter().Orderings(order)
	p := at.Extend(joiner.Plan())
	keys, natural := p.SortKeys(order), r.order.computed(p)
	r.node = p.Finish()
	return b.finished(at, n, r, keys, natural)
}

func isNameOrPosition(key syntax.Expr) bool {
	switch n := key.(type) {
	case *syntax.Collate:
		return isNameOrPosition(n.Operand)
	case *syntax.ColumnRef, *syntax.Literal:
		return true
	}
	return false
}

// placeInBranches finds, as SQLite and DuckDB do, the select item of any branch that is the column t.x or has
// the name x. It gives -1 if there is none.
func placeInBranches(query *syntax.Query, key *syntax.ColumnRef) int {
	switch n := query.Body.(type) {
	case *syntax.SetOperation:
		if i := placeInBranches(n.Left, key); i >= 0 {
			return i
		}
		return placeInBranches(n.Right, key)
	case *syntax.Select:
		for i, item := range n.Items {
			if _, isStar := item.Value.(*syntax.Star); isStar {
				break // The places after a star are not known here.
			}
			ref, isRef := item.Value.(*syntax.ColumnRef)
			if !isRef {
				ref = &syntax.ColumnRef{}
			}
			if ref.Name == key.Name && slices.Equal(ref.Qualifier, key.Qualifier) ||
				len(key.Qualifier) == 0 && strings.EqualFold(key.Name, cmp.Or(item.Alias, ref.Name)) {
				return i
			}
		}
	}
	return -1
}

func (b *binder) sortAndLimit(n *syntax.Query, input logical.Node, keys []expr.SortKey) logical.Node {
	limit := &logical.Limit{Offset: max(b.rowCount(n.Offset, "OFFSET"), 0), Count: b.rowCount(n.Limit, "LIMIT")}
	var places []syntax.Place
	for _, count := range []syntax.Expr{n.Limit, n.Offset} {
		if count != nil {
			places = append(places, count.Span())
		}
	}
	if n.WithTies && limit.Count > 0 {
		at := b.at(append(places, syntax.Cover(n.OrderBy))...)
		ranked, rank := at.Numbered(input, "rank", nil, keys)
		input = at.Filter(ranked, expr.Test(expr.OpLe, expr.Ref(rank), build.BigInt(build.LimitEnd(limit))))
		limit.Count = logical.NoLimit
	}
	if len(keys) > 0 {
		sort := places
		if n.OrderBy != nil {
			sort = []syntax.Place{syntax.Cover(n.OrderBy)}
		}
		input = &logical.Sort{Input: input, Keys: keys, Origin: b.at(sort...).Origin}
	}
	if limit.Offset == 0 && limit.Count == logical.NoLimit {
		return input
	}
	limit.Input, limit.Origin = input, b.at(places...).Origin
	if limit.Count != logical.NoLimit {
		limit.Count = build.LimitEnd(limit) - limit.Offset
	}
	return limit
}

// rowCount gives NoLimit for nothing, for NULL, and for SQLite's LIMIT -1.
func (b *binder) rowCount(n syntax.Expr, clause string) int64 {
	if n == nil {
		return logical.NoLimit
	}
	syntax.Walk(n, func(part syntax.Node) bool {
		switch part.(type) {
		case *syntax.ColumnRef, *syntax.Star, *syntax.Subquery, *syntax.Exists, *syntax.QuantifiedSubquery:
			b.Fail(sqlerr.At(part.Span().At, "%s must be a constant", clause).
				WithHint("for a computed number of rows, filter on row_number() OVER (ORDER BY ...)"))
		}
		return true
	})
	count := (&scope{binder: b, rules: forbidding(clause)}).constant(n, types.BigInt, clause)
	if count.Null || count.I64 == -1 && clause == "LIMIT" || count.I64 < 0 && b.dialect.NegativeLimits {
		return logical.NoLimit
	}
	if count.I64 < 0 {
		b.Fail(sqlerr.At(n.Span().At, "%s must not be negative, and is %d", clause, count.I64))
	}
	return count.I64
}
