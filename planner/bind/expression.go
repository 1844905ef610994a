package bind

import (
	"cmp"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/decorrelate"
	"github.com/daftui/daftui/planner/syntax"
)

func (s *scope) expression(node syntax.Expr) *expr.Expr {
	const workPerLook = 1024
	if s.work++; s.work > maxWork {
		return s.Fail(tooLarge(node.Span().At))
	}
	if s.Failed() || s.work%workPerLook == 0 && s.Stopped() {
		return build.Null(types.Null)
	}
	// A COLLATE anywhere in an expression holds for all of it. Of several, the leftmost wins.
	before := s.collation
	s.collation = ""
	e := s.construct(node)
	if s.collation != "" {
		e = s.typer.Collated(e, s.collation)
	}
	s.collation = cmp.Or(before, s.collation)
	return e
}

func (s *scope) construct(node syntax.Expr) *expr.Expr {
	switch n := node.(type) {
	case *syntax.ColumnRef:
		return s.reference(n)
	case *syntax.Literal:
		return s.typer.Literal(n)
	case *syntax.Parameter:
		return s.typer.Parameter(n)
	case *syntax.Unary:
		return s.typer.Unary(n.At, n.Operator, s.expression(n.Operand))
	case *syntax.Binary:
		return s.typer.Binary(n.At, n.Operator, s.row(n.Left), s.row(n.Right))
	case *syntax.IsDistinct:
		return notIf(!n.Negated, s.typer.Binary(n.At, typing.NotDistinct, s.row(n.Left), s.row(n.Right)))
	case *syntax.Between:
		return s.typer.Between(n.At, s.row(n.Subject), s.row(n.Low), s.row(n.High), n.Negated, n.Symmetric)
	case *syntax.InList:
		return notIf(n.Negated, s.typer.In(n.At, s.row(n.Subject), build.Map(n.Items, s.row)))
	case *syntax.QuantifiedList:
		return s.typer.Quantified(n.At, n.Operator, n.All, s.row(n.Subject), build.Map(n.Items, s.row))
	case *syntax.And:
		return expr.And(s.conditions(n.Terms, "AND")...)
	case *syntax.Or:
		return expr.Or(s.conditions(n.Terms, "OR")...)
	case *syntax.Not:
		operand := s.condition(n.Operand, "NOT")
		if operand.Op == expr.OpNot {
			return operand.Args[0]
		}
		return build.Not(operand)
	case *syntax.IsNull:
		test := func(e *expr.Expr) *expr.Expr { return notIf(n.Negated, build.IsNull(s.typer.Presence(e))) }
		return expr.And(build.Map(s.row(n.Operand), test)...)
	case *syntax.IsTruth:
		return s.isTruth(n)
	case *syntax.Case:
		return s.caseExpression(n)
	case *syntax.Cast:
		return s.typer.ExplicitCast(n, s.expression(n.Value))
	case *syntax.Collate:
		return s.collate(n)
	case *syntax.Call:
		return s.placed(n.Place, s.call(n))
	case *syntax.ValueFunction:
		return s.valueFunction(n)
	case *syntax.Grouping:
		return s.grouping(n)
	case *syntax.Subquery:
		return s.subquery(decorrelate.Scalar, n.Place, n.Query, nil)
	case *syntax.Exists:
		return s.subquery(decorrelate.Exists, n.Place, n.Query, nil)
	case *syntax.QuantifiedSubquery:
		return notIf(n.All, s.subquery(decorrelate.Any, n.Place, n.Query, n))
	}
	if e := s.nestedSyntax(node); e != nil {
		return e
	}
	return s.misplaced(node)
}

// placed gives a call an origin of its own, so that its time is counted on its own line.
func (s *scope) placed(place syntax.Place, e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpCall {
		return e
	}
	return s.typer.From(s.at(place).Origin, e)
}

// misplaced refuses a construct that is not a value by itself.
func (s *scope) misplaced(node syntax.Expr) *expr.Expr {
	at := node.Span().At
	switch node.(type) {
	case *syntax.Star:
		return s.Fail(sqlerr.At(at, "* cannot be used inside an expression").
			WithHint("name a column, or write count(*)"))
	case *syntax.Lambda:
		return s.Unsupported(at, "a lambda in this place", "list_transform and list_filter take one")
	case *syntax.NamedArg:
		return s.Unsupported(at, "a named argument to this function", "pass arguments by position")
	}
	return s.Unsupported(at, "ALL or a grouping set in this place", "name the keys")
}

func notIf(negated bool, e *expr.Expr) *expr.Expr {
	if negated {
		return build.Not(e)
	}
	return e
}

func (s *scope) expressions(items []syntax.Expr) []*expr.Expr { return build.Map(items, s.expression) }

func (s *scope) row(n syntax.Expr) typing.Row { return s.expressions(syntax.RowItems(n)) }

func (s *scope) condition(n syntax.Expr, clause string) *expr.Expr {
	return s.typer.Truth(n.Span().At, clause, s.expression(n))
}

func (s *scope) conditions(terms []syntax.Expr, clause string) []*expr.Expr {
	return build.Map(terms, func(term syntax.Expr) *expr.Expr { return s.condition(term, clause) })
}

// clause binds the condition of WHERE, ON or the like, which may be nil. Each term of its AND gets an origin.
func (s *scope) clause(n syntax.Expr, name string) *expr.Expr {
	switch n := n.(type) {
	case nil:
		return nil
	case *syntax.And:
		return expr.And(build.Map(n.Terms, func(term syntax.Expr) *expr.Expr { return s.clause(term, "AND") })...)
	}
	id := s.at(n.Span()).Origin
	terms := s.condition(n, name).Conjuncts()
	return expr.And(build.Map(terms, func(term *expr.Expr) *expr.Expr { return s.typer.From(id, term) })...)
}

// constant computes an expression that must not depend on a row. If t is Null, it keeps its own type.
func (s *scope) constant(n syntax.Expr, t types.Type, what string) types.Value {
	e, at := s.expression(n), n.Span().At
	if !build.IsConstant(e) {
		s.Fail(sqlerr.At(at, "%s must be a constant", what).WithHint("write its value, without columns or subqueries"))
		return types.NullOf(t)
	}
	if t != types.Null {
		e = s.typer.Convert(at, e, t)
	}
	return s.typer.Fold(at, e)
}

func (s *scope) caseExpression(n *syntax.Case) *expr.Expr {
	var subject *expr.Expr
	if n.Subject != nil {
		subject = s.expression(n.Subject)
	}
	var conditions, results []*expr.Expr
	for _, when := range n.Whens {
		if subject == nil {
			conditions = append(conditions, s.condition(when.Test, "WHEN"))
		} else {
			equal := s.typer.Compare(when.Test.Span().At, expr.OpEq, subject, s.expression(when.Test))
			conditions = append(conditions, equal)
		}
		results = append(results, s.expression(when.Result))
	}
	otherwise := build.Null(types.Null)
	if n.Else != nil {
		otherwise = s.expression(n.Else)
	}
	if subject != nil {
		return s.typer.SimpleCase(n.At, subject, conditions, append(results, otherwise))
	}
	return s.typer.SearchedCase(n.At, "CASE", conditions, append(results, otherwise))
}

func (s *scope) isTruth(n *syntax.IsTruth) *expr.Expr {
	name := "IS " + string(n.Truth)
	if n.Negated {
		name = "IS NOT " + string(n.Truth)
	}
	value := s.condition(n.Operand, name)
	if n.Truth == syntax.Unknown {
		return notIf(n.Negated, build.IsNull(value))
	}
	return notIf(n.Negated, expr.Test(expr.OpNotDistinct, value, build.Boolean(n.Truth == syntax.True)))
}

func (s *scope) collate(n *syntax.Collate) *expr.Expr {
	operand := s.expression(n.Operand)
	s.collation = s.collationNamed(n)
	return operand
}

func (s *scope) collationNamed(n *syntax.Collate) string {
	name := strings.Join(n.Name, ".")
	collation, known := s.dialect.Collations[strings.ToLower(name)]
	if !known {
		s.Unsupported(n.At, "COLLATE "+strings.ToUpper(name), "there are BINARY, NOCASE and RTRIM")
	}
	return collation
}

// subquery binds a query within an expression, and gives its stand-in. quantified is nil unless kind is Any.
func (s *scope) subquery(
	kind decorrelate.Kind, place syntax.Place, query *syntax.Query, quantified *syntax.QuantifiedSubquery,
) *expr.Expr {
	var operand typing.Row
	if quantified != nil {
		operand = s.row(quantified.Subject)
	}
	if s.subqueryCount++; s.subqueryCount > maxSubqueries {
		return s.Fail(tooManySubqueries(place.At))
	}
	s.ids.Origins.Subqueries = append(s.ids.Origins.Subqueries, origin.Block{Span: spanOf(place)})
	series, collation := s.admitsSets, s.collation
	s.admitsSets = false
	s.nesting++
	r := s.query(query, s)
	s.nesting--
	s.admitsSets, s.collation = series, collation
	if kind == decorrelate.Scalar && s.dialect.ScalarTakesFirst {
		r.node = firstRow(s.at(place), r)
	}
	q := &decorrelate.Subquery{Kind: kind, Plan: r.node, Origin: s.at(place).Origin}
	switch want := max(len(operand), 1); {
	case s.Failed():
		return build.Null(types.Null)
	case kind == decorrelate.Exists:
	case len(r.columns) != want:
		given := figure.Plural(len(r.columns), "column")
		return s.Fail(sqlerr.At(place.At, "the subquery gives %s where it must give %d", given, want).
			WithHint("for several values, join to it in FROM"))
	case kind == decorrelate.Scalar:
		own := r.node.Columns()
		q.Column = own[expr.Position(own, r.columns[0].ID)]
		facts := s.typer.Declared(q.Column)
		facts.Collation, facts.Explicit = "", false
		return s.typer.With(s.subqueries.Add(q), facts)
	default:
		test := s.typer.Binary(place.At, quantified.Operator, operand, expr.Refs(r.columns))
		if q.Test = s.typer.Truth(place.At, "ANY or ALL", test); quantified.All {
			q.Test = typing.Negation(q.Test)
		}
	}
	return s.subqueries.Add(q)
}
