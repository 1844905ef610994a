package bind

import (
	"slices"
	"strconv"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

type subqueryKind uint8

const (
	scalarSubquery subqueryKind = iota
	existsSubquery
	anySubquery    // IN too; ALL is NOT ANY of the opposite test
	seriesSubquery // generate_series in a select list, which multiplies the rows
)

// subquery is bound, and waits to be joined to the rows that use it. Until then
// a column stands in for it, and its plan may read columns of outer queries.
type subquery struct {
	kind subqueryKind
	at   int
	name string
	node logical.Node
	// column is the result of a scalar subquery or a series.
	column expr.Column
	// test compares the outer operand of ANY with the subquery's columns.
	test *expr.Expr
	// value is what replaces the stand-in, once the subquery is joined.
	value *expr.Expr
}

func (b *binder) standIn(q *subquery, t types.Type) *expr.Expr {
	q.name += strconv.Itoa(len(b.subqueries) + 1)
	column := b.ids.Column(q.name, t)
	b.subqueries[column.ID] = q
	return expr.Ref(column)
}

func (b *binder) subLink(n *parse.Node, s *scope) *expr.Expr {
	kind, at := n.Text("subLinkType"), n.Location()
	if kind == "ARRAY_SUBLINK" {
		return b.unsupported(at, "ARRAY (SELECT ...)", "string_agg collects values as text")
	}
	var operand []*expr.Expr
	if left := n.Child("testexpr"); left != nil {
		operand = b.expressionList(rowItems(left), s)
	}
	series := s.admitsSeries
	s.admitsSeries = false
	r := b.query(n.Child("subselect"), s)
	s.admitsSeries = series
	switch want := max(len(operand), 1); {
	case b.err != nil:
		return null(types.Null)
	case kind == "EXISTS_SUBLINK":
		return b.standIn(&subquery{kind: existsSubquery, at: at, name: "exists", node: r.node}, types.Boolean)
	case len(r.columns) != want:
		return b.fail(sqlerr.At(at, "the subquery gives %s where it must give %d", plural(len(r.columns), "column"), want).
			WithHint("for several values, join to it in FROM"))
	case kind == "EXPR_SUBLINK":
		own := r.node.Columns()
		column := own[expr.Position(own, r.columns[0].ID)]
		return b.standIn(&subquery{kind: scalarSubquery, at: at, name: "subquery", node: r.node, column: column}, column.Type)
	}
	operator := lastName(n, "operName")
	if operator == "" {
		operator = "="
	}
	q := &subquery{kind: anySubquery, at: at, name: "in", node: r.node, test: b.truth(at, "ANY or ALL", b.binary(at, operator, operand, refs(r.columns)))}
	if kind == "ALL_SUBLINK" {
		q.test = negation(q.test)
		return not(b.standIn(q, types.Boolean))
	}
	return b.standIn(q, types.Boolean)
}

func (b *binder) seriesInSelect(n *parse.Node, s *scope) *expr.Expr {
	if !s.admitsSeries {
		return b.unsupported(n.Location(), functionName(n)+" in this place", "put it in FROM; it may also appear once in a select list")
	}
	s.admitsSeries = false
	r := b.series(n, s)
	if b.err != nil {
		return null(types.Null)
	}
	return b.standIn(&subquery{kind: seriesSubquery, at: n.Location(), node: r.node, column: r.columns[0]}, r.columns[0].Type)
}

// dependsOn reports whether a subquery, or one in its operand, reads any of the columns.
func (b *binder) dependsOn(q *subquery, columns logical.ColumnSet) bool {
	depends := readIn(q.node, columns)
	q.test.Walk(func(e *expr.Expr) {
		inner := b.subqueries[e.Column]
		depends = depends || columns.Has(e.Column) || inner != nil && b.dependsOn(inner, columns)
	})
	return depends
}

func (b *binder) attacher(input *logical.Node) rewriter {
	return onExpressions(func(e *expr.Expr) *expr.Expr { return b.attach(input, e) })
}

// attach joins the subqueries that e uses to the input, and gives e without stand-ins.
func (b *binder) attach(input *logical.Node, e *expr.Expr) *expr.Expr {
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		q := b.subqueries[e.Column]
		if q == nil || b.stopped() {
			return e
		}
		if q.value != nil {
			return q.value
		}
		q.test = b.attach(input, q.test)
		switch q.kind {
		case scalarSubquery:
			*input, q.value = b.joinScalar(*input, q)
		case seriesSubquery:
			*input, q.value = b.apply(logical.Inner, *input, q.node, nil), expr.Ref(q.column)
		default:
			*input, q.value = b.joinMark(*input, q)
		}
		return q.value
	})
}

func (b *binder) hasSubquery(e *expr.Expr) bool {
	return slices.ContainsFunc(e.Columns(), func(id expr.ColumnID) bool { return b.subqueries[id] != nil })
}

func (b *binder) splitBySubqueries(condition *expr.Expr) (plain, nested []*expr.Expr) {
	for _, term := range condition.Conjuncts() {
		if b.hasSubquery(term) {
			nested = append(nested, term)
		} else {
			plain = append(plain, term)
		}
	}
	return plain, nested
}

// filter applies a condition, which may be nil. Terms without subqueries come
// first, so that the subqueries see fewer rows.
func (b *binder) filter(input logical.Node, condition *expr.Expr) logical.Node {
	if b.err != nil {
		return input
	}
	plain, nested := b.splitBySubqueries(condition)
	input = filtered(input, plain...)
	for _, term := range nested {
		if joined := b.joinFilter(input, term); joined != nil {
			input = joined
			continue
		}
		term = b.attach(&input, term)
		input = filtered(input, term)
	}
	return input
}

// joinFilter gives a semi or an anti join for a term that is just EXISTS or ANY, or its negation; else nil.
func (b *binder) joinFilter(input logical.Node, term *expr.Expr) logical.Node {
	kind := logical.Semi
	if term.Op == expr.OpNot {
		kind, term = logical.Anti, term.Args[0]
	}
	q := b.subqueries[term.Column]
	if q == nil || q.value != nil || q.kind != existsSubquery && q.kind != anySubquery {
		return nil
	}
	correlated := len(correlation(input, q.node)) > 0
	if q.kind == anySubquery && !correlated && (kind == logical.Anti || !isEquality(q.test)) {
		return nil
	}
	q.test = b.attach(&input, q.test)
	right, test := matchable(q, correlated)
	if kind == logical.Anti && test != nil {
		test = coalesce(test, boolean(true))
	}
	return b.apply(kind, input, right, test)
}

// isEquality reports whether a test is one or more equalities, on which a join can hash.
func isEquality(test *expr.Expr) bool {
	return !slices.ContainsFunc(test.Conjuncts(), func(term *expr.Expr) bool { return term.Op != expr.OpEq })
}

// matchable strips from the top of EXISTS or ANY what cannot change whether a
// row matches. A correlated subquery's select list moves into the test.
func matchable(q *subquery, correlated bool) (logical.Node, *expr.Expr) {
	node, test := q.node, q.test
	for {
		switch n := node.(type) {
		case *logical.Project:
			if test != nil && (!correlated || slices.ContainsFunc(n.Exprs, (*expr.Expr).Volatile)) {
				return node, test
			}
			test = test.Substitute(definitions(n))
		case *logical.Aggregate:
			if len(n.Calls) > 0 {
				return node, test
			}
		case *logical.Limit:
			if test != nil || !correlated || n.Offset > 0 || n.Count == 0 {
				return node, test
			}
		case *logical.Sort:
		default:
			return node, test
		}
		node = node.Children()[0]
	}
}

// definitions maps the columns that a Project computes to their expressions.
func definitions(p *logical.Project) map[expr.ColumnID]*expr.Expr {
	with := make(map[expr.ColumnID]*expr.Expr, len(p.Output))
	for i, column := range p.Output {
		with[column.ID] = p.Exprs[i]
	}
	return with
}
