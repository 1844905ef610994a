package bind

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// query binds a SELECT, a VALUES list or a set operation, with its WITH, ORDER BY and LIMIT.
func (b *binder) query(n *parse.Node, outer *scope) relation {
	switch {
	case b.stopped():
		return noRelation()
	case n.Kind() != "SelectStmt" && n.Kind() != "":
		b.fail(parse.ReadOnly(n.Location(), strings.ToUpper(strings.TrimSuffix(n.Kind(), "Stmt"))))
		return noRelation()
	case n.Child("intoClause") != nil:
		b.fail(parse.ReadOnly(n.Child("intoClause").Location(), "SELECT INTO"))
	case n.List("lockingClause") != nil:
		b.fail(sqlerr.New("FOR UPDATE and FOR SHARE are refused: sources are read-only").WithHint("leave the clause out"))
	}
	s := b.with(n.Child("withClause"), outer)
	var r relation
	switch {
	case isSetOperation(n):
		r = b.sortedByOutput(n, b.setOperation(n, s), s)
	case n.List("valuesLists") != nil:
		r = b.sortedByOutput(n, b.values(n.List("valuesLists"), s), s)
	default:
		r = b.selectBlock(n, s)
	}
	if b.err != nil {
		return noRelation()
	}
	r.node = s.defineCTEs(r.node)
	return r
}

// ordering is a key of ORDER BY.
type ordering struct {
	value                  *expr.Expr
	descending, nullsFirst bool
}

func (r rewriter) ordering(o ordering) ordering {
	o.value = r.expression(o.value)
	return o
}

func sameOrdering(a, b ordering) bool {
	return a.descending == b.descending && a.nullsFirst == b.nullsFirst && expr.Equal(a.value, b.value)
}

func (b *binder) orderingOf(item *parse.Node, value *expr.Expr) ordering {
	if item.Text("sortby_dir") == "SORTBY_USING" {
		b.unsupported(item.Location(), "ORDER BY ... USING", "write ASC or DESC")
	}
	if isCaseless(item.Child("node")) {
		value = b.caseless(item.Location(), value)
	}
	o := ordering{value: value, descending: item.Text("sortby_dir") == "SORTBY_DESC"}
	nulls := item.Text("sortby_nulls")
	o.nullsFirst = nulls == "SORTBY_NULLS_FIRST" || o.descending && nulls != "SORTBY_NULLS_LAST"
	return o
}

// orderings binds the ORDER BY of a window or an aggregate, which has only expressions.
func (b *binder) orderings(items []*parse.Node, s *scope) []ordering {
	return mapped(items, func(item *parse.Node) ordering {
		return b.orderingOf(item, b.expression(withoutCaseless(item.Child("node")), s))
	})
}

// orderBy binds the ORDER BY of a query.
func (b *binder) orderBy(items []*parse.Node, targets []target, s *scope) []ordering {
	var order []ordering
	for _, item := range items {
		if bareName(item.Child("node")) != parse.All {
			order = append(order, b.orderingOf(item, b.outputOrExpression(withoutCaseless(item.Child("node")), "ORDER BY", targets, s)))
			continue
		}
		for _, t := range targets {
			order = append(order, b.orderingOf(item, t.value))
		}
	}
	return order
}

// outputOrExpression binds an item of ORDER BY, DISTINCT ON or GROUP BY, which may name a select item.
func (b *binder) outputOrExpression(n *parse.Node, clause string, targets []target, s *scope) *expr.Expr {
	if position := n.Child("ival"); position != nil && n.Kind() == "A_Const" {
		if i := position.Int("ival"); i >= 1 && i <= len(targets) {
			return targets[i-1].value
		}
		return b.fail(sqlerr.At(n.Location(), "%s position %d is not in the select list", clause, position.Int("ival")).
			WithHint("it has %s", plural(len(targets), "column")))
	}
	if n.Child("sval") != nil && n.Kind() == "A_Const" {
		name := n.Child("sval").Text("sval")
		if slices.ContainsFunc(targets, func(t target) bool { return strings.EqualFold(t.name, name) }) {
			return b.fail(sqlerr.At(n.Location(), "%s has a text constant where a name is meant", clause).WithHint("write %s", parse.Quote(name)))
		}
	}
	// In GROUP BY a column of the input comes before an output of the same name.
	if name := bareName(n); name != "" && (clause != "GROUP BY" || len(lookup(s.bindings, nil, name)) != 1) {
		if e := b.outputNamed(n.Location(), name, clause, targets); e != nil {
			return e
		}
	}
	for _, t := range targets {
		if bareName(n) == "" && parse.Same(t.source, n) {
			return t.value
		}
	}
	return b.expression(n, s)
}

// outputNamed gives nil if no select item has the name.
func (b *binder) outputNamed(at int, name, clause string, targets []target) *expr.Expr {
	exact := slices.ContainsFunc(targets, func(t target) bool { return t.name == name })
	var found *expr.Expr
	for _, t := range targets {
		if t.name != name && (exact || !strings.EqualFold(t.name, name)) {
			continue
		}
		if found != nil && !expr.Equal(found, t.value) {
			return b.fail(sqlerr.At(at, "%s %q is ambiguous", clause, name).WithHint("use the column's position, or its table's name"))
		}
		found = t.value
	}
	return found
}

// sortedByOutput applies ORDER BY and LIMIT to a set operation or a VALUES list.
func (b *binder) sortedByOutput(n *parse.Node, r relation, outer *scope) relation {
	s := outer.within("the ORDER BY of a set operation", bindingsOf("", r.columns))
	targets := mapped(r.columns, func(c expr.Column) target { return target{name: c.Name, value: expr.Ref(c)} })
	var order []ordering
	for _, item := range n.List("sortClause") {
		key := item.Child("node")
		if i := placeInBranches(n, key); i >= 0 && i < len(targets) && len(lookup(s.bindings, nil, bareName(key))) == 0 {
			order = append(order, b.orderingOf(item, targets[i].value))
		} else {
			order = append(order, b.orderBy([]*parse.Node{item}, targets, s)...)
		}
	}
	if b.err != nil {
		return noRelation()
	}
	order = mapped(order, b.attacher(&r.node).ordering)
	p := b.extend(r.node)
	keys := p.sortKeys(order)
	r.node = b.keep(b.sortAndLimit(n, p.finish(), keys), r.columns)
	return r
}

// placeInBranches finds, as SQLite and DuckDB do, the select item of any branch that is the column t.x or has the name x. It gives -1 if there is none.
func placeInBranches(query, key *parse.Node) int {
	if key.Kind() != "ColumnRef" {
		return -1
	}
	if isSetOperation(query) {
		if i := placeInBranches(query.Child("larg"), key); i >= 0 {
			return i
		}
		return placeInBranches(query.Child("rarg"), key)
	}
	for i, item := range query.List("targetList") {
		value := item.Child("val")
		if slices.Contains(value.Names("fields"), "") {
			break // the places after a star are not known here
		}
		if parse.Same(value, key) || bareName(key) != "" && strings.EqualFold(bareName(key), cmp.Or(item.Text("name"), lastName(value, "fields"))) {
			return i
		}
	}
	return -1
}

func (b *binder) sortAndLimit(n *parse.Node, input logical.Node, keys []expr.SortKey) logical.Node {
	limit := &logical.Limit{Offset: max(b.rowCount(n.Child("limitOffset"), "OFFSET"), 0), Count: b.rowCount(n.Child("limitCount"), "LIMIT")}
	if n.Text("limitOption") == "LIMIT_OPTION_WITH_TIES" && limit.Count > 0 {
		ranked, rank := b.numbered(input, "rank", nil, keys)
		input = filtered(ranked, expr.Test(expr.OpLe, expr.Ref(rank), bigint(limitEnd(limit))))
		limit.Count = logical.NoLimit
	}
	if len(keys) > 0 {
		input = &logical.Sort{Input: input, Keys: keys}
	}
	if limit.Offset == 0 && limit.Count == logical.NoLimit {
		return input
	}
	limit.Input = input
	if limit.Count != logical.NoLimit {
		limit.Count = limitEnd(limit) - limit.Offset
	}
	return limit
}

// limitEnd is the number of the last row that a limit keeps, without overflow.
func limitEnd(limit *logical.Limit) int64 {
	return limit.Offset + min(limit.Count, math.MaxInt64-limit.Offset)
}

// rowCount gives NoLimit for nothing, for NULL, and for SQLite's LIMIT -1.
func (b *binder) rowCount(n *parse.Node, clause string) int64 {
	if n == nil {
		return logical.NoLimit
	}
	n.Walk(func(part *parse.Node) bool {
		if part.Kind() == "ColumnRef" || part.Kind() == "SubLink" {
			b.fail(sqlerr.At(part.Location(), "%s must be a constant", clause).WithHint("for a computed number of rows, filter on row_number() OVER (ORDER BY ...)"))
		}
		return true
	})
	count := b.constant(n, types.BigInt, clause, (&scope{}).within(clause, nil))
	if count.Null || count.I64 == -1 && clause == "LIMIT" {
		return logical.NoLimit
	}
	if count.I64 < 0 {
		b.fail(sqlerr.At(n.Location(), "%s must not be negative, and is %d", clause, count.I64))
	}
	return count.I64
}

func (b *binder) values(lists []*parse.Node, outer *scope) relation {
	s := outer.within("VALUES", nil)
	rows := mapped(lists, func(list *parse.Node) []*expr.Expr { return b.expressionList(list.List("items"), s) })
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			b.fail(sqlerr.At(lists[i].Location(), "this row of VALUES has %s, and the first has %d", plural(len(row), "value"), len(rows[0])))
			return noRelation()
		}
	}
	columns, constant := make([]expr.Column, len(rows[0])), true
	untyped := make([]bool, len(columns))
	for c := range columns {
		untyped[c] = len(rows) == 1 && b.isLiteral(rows[0][c])
		column := b.merge(lists[0].List("items")[c].Location(), "VALUES", mapped(rows, func(row []*expr.Expr) *expr.Expr { return row[c] }))
		for r, e := range column {
			rows[r][c], constant = e, constant && isConstant(e)
		}
		columns[c] = b.ids.Column("column"+strconv.Itoa(c+1), column[0].Type)
	}
	switch {
	case b.err != nil:
		return noRelation()
	case constant:
		return relation{node: &logical.Values{Output: columns, Rows: rows}, columns: columns, untyped: untyped}
	}
	input := oneRow()
	rows = mapped(rows, b.attacher(&input).exprs)
	return relation{node: &logical.Expand{Input: input, Output: columns, Rows: rows}, columns: columns}
}
