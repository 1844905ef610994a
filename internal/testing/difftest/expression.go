package difftest

import "slices"

// term is an expression that is ready for use, such as a column.
type term struct {
	sql  *node
	kind kind
	// hidden says that subqueries cannot name it.
	hidden bool
}

// scope is what an expression may use.
type scope struct {
	local, outer []term
	// input is set where aggregates are allowed, and is the scope of their arguments.
	input *scope
	// subqueries is how deeply they may still nest, and budget how many rows each may read.
	subqueries, budget int
}

// flat allows neither subqueries nor the columns of outer queries.
func (s scope) flat() scope { return scope{local: s.local, input: s.input} }

// inner is the scope that a subquery starts from. SQLite runs it only once if it is not correlated.
func (g *generator) inner(s scope) scope {
	if g.oneIn(5) {
		return scope{subqueries: s.subqueries - 1, budget: rowBudget / 2}
	}
	visible := slices.DeleteFunc(slices.Clone(s.local), func(t term) bool { return t.hidden })
	return scope{outer: append(visible, s.outer...), subqueries: s.subqueries - 1, budget: s.budget}
}

func ofKind(terms []term, k kind) []term {
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t.kind != k })
}

func (g *generator) anyKind() kind {
	return pick(g.dice, kindInteger, kindInteger, kindInteger, kindInteger, kindNumber, kindNumber, kindText, kindText,
		kindDate, kindBoolean)
}

// someKind favours the kinds that a scope has columns of.
func (g *generator) someKind(s scope) kind {
	if len(s.local) == 0 || g.oneIn(8) {
		return g.anyKind()
	}
	return pick(g.dice, s.local...).kind
}

func (g *generator) constant(k kind) *node {
	if g.oneIn(25) {
		return either("CAST(NULL AS %s)", "NULL%.0s",
			[...]string{"INTEGER", "DOUBLE PRECISION", "TEXT", "DATE", "BOOLEAN", "DOUBLE PRECISION"}[k])
	}
	return constantOf(k, g.IntN(pick(g.dice, 4, 8, 14)))
}

func constantOf(k kind, rank int) *node {
	spelled := literal(valueOf(k, rank))
	if k == kindDate {
		return either("DATE %s", "%s", spelled)
	}
	if spelled[0] == '-' {
		return both("(%s)", spelled)
	}
	return text(spelled)
}

// leaf is a column or an aggregate if there is one, and otherwise a constant.
func (g *generator) leaf(s scope, k kind) *node {
	local, outer := ofKind(s.local, k), ofKind(s.outer, k)
	switch {
	case s.input != nil && (len(local) == 0 || g.oneIn(2)):
		return g.aggregate(*s.input, k)
	case len(outer) > 0 && (len(local) == 0 || g.oneIn(5)):
		return pick(g.dice, outer...).sql
	case len(local) > 0:
		return pick(g.dice, local...).sql
	case k == kindNumber || k == kindRatio:
		return g.leaf(s, kindInteger)
	}
	return g.constant(k)
}

// operand is the second argument of an operator, which is often a constant.
func (g *generator) operand(s scope, k kind, depth int) *node {
	if g.oneIn(2) {
		return g.constant(k)
	}
	return g.expression(s, k, depth)
}

func (g *generator) expression(s scope, k kind, depth int) *node {
	if depth <= 0 || g.oneIn(2) {
		return both("%s", g.leaf(s, k)).or(constantOf(k, 2))
	}
	if s.subqueries > 0 && g.oneIn(5) {
		return g.scalarSubquery(s, k).or(constantOf(k, 2))
	}
	if k == kindBoolean && !g.oneIn(4) {
		return g.condition(s, depth-1)
	}
	if k == kindNumber && g.oneIn(6) {
		return g.expression(s, kindInteger, depth)
	}
	x := g.expression(s, k, depth-1)
	var n *node
	switch {
	case k == kindBoolean || k == kindRatio || g.oneIn(3):
		n = g.conditional(s, k, x, depth-1)
	case k == kindInteger:
		n = g.integer(s, x, depth-1)
	case k == kindNumber:
		n = g.number(s, x, depth-1)
	case k == kindText:
		n = g.text(s, x, depth-1)
	default:
		n = g.date(x)
	}
	return n.or(constantOf(k, 2), x)
}

func (g *generator) conditional(s scope, k kind, x *node, depth int) *node {
	y := g.operand(s, k, depth)
	switch g.IntN(8) {
	case 0, 1:
		return both("coalesce(%s, %s)", x, y).or(y)
	case 2:
		return both("nullif(%s, %s)", x, y).or(y)
	case 3:
		return both("CASE WHEN %s THEN %s END", g.condition(s, depth), x)
	case 4:
		by := g.someKind(s)
		return both("CASE %s WHEN %s THEN %s WHEN %s THEN %s END", g.expression(s, by, depth), g.constant(by), x,
			g.operand(s, by, 0), y).or(y)
	case 5:
		return either("greatest(%s, %s)", "coalesce(max(%[1]s, %[2]s), %[1]s, %[2]s)", x, y).or(y)
	}
	return both(pick(g.dice, "CASE WHEN %s THEN %s ELSE %s END", "iif(%s, %s, %s)"), g.condition(s, depth), x, y).or(y)
}

func (g *generator) integer(s scope, x *node, depth int) *node {
	switch g.IntN(12) {
	case 0:
		return both(pick(g.dice, "abs(%s)", "(- %s)", "sign(%s)", "(%s & 6)", "(%s * 3)", "CAST(%s AS BIGINT)"), x)
	case 1:
		return both("((%s %% 5) * %s)", x, g.expression(s, kindInteger, 0))
	case 2:
		return both("length(%s)", g.expression(s, kindText, depth))
	case 3:
		return both("instr(%s, %s)", g.expression(s, kindText, depth), g.operand(s, kindText, 0))
	case 4:
		return either("(%s - %s)", "CAST(julianday(%s) - julianday(%s) AS INTEGER)", g.expression(s, kindDate, depth),
			g.operand(s, kindDate, 0))
	case 5:
		return either("year(%s)", "CAST(strftime('%%Y', %s) AS INTEGER)", g.expression(s, kindDate, depth))
	case 6:
		return both("CAST(%s AS INTEGER)", g.condition(s, depth))
	}
	y := g.operand(s, kindInteger, depth)
	if g.oneIn(6) {
		return g.quotient(x, y).or(y)
	}
	return both("(%s %s %s)", x, pick(g.dice, "+", "+", "-", "-", "%"), y).or(y)
}

// quotient divides whole numbers. As in PostgreSQL, a sum of BIGINTs is a decimal, which / would not cut.
func (g *generator) quotient(x, y *node) *node {
	return either(pick(g.dice, "div(%s, %s)", "(CAST(%s AS BIGINT) / CAST(%s AS BIGINT))"), "(%s / %s)", x, y)
}

func (g *generator) number(s scope, x *node, depth int) *node {
	if g.oneIn(2) {
		return both(pick(g.dice, "abs(%s)", "(- %s)", "round(%s)", "(%s * 1.5)", "(%s * -2)", "(%s / 2.0)",
			"CAST(%s AS DOUBLE PRECISION)"), x)
	}
	y := g.operand(s, pick(g.dice, kindNumber, kindInteger), depth)
	return both("(%s %s %s)", x, pick(g.dice, "+", "-"), y).or(y)
}

func (g *generator) text(s scope, x *node, depth int) *node {
	switch g.IntN(8) {
	case 0:
		return both("substr(%s, %s, %s)", x, pick(g.dice, 1, 1, 2, 3, 0, -1, -2), g.IntN(4))
	case 1: // SQLite ignores a NULL replacement for the empty text.
		return both("replace(%s, %s, %s)", x, g.constant(kindText), constantOf(kindText, g.IntN(4)))
	case 2:
		return both("CAST(%s AS TEXT)", g.expression(s, pick(g.dice, kindInteger, kindDate), depth))
	case 3:
		return both("strftime(%s, %s)", pick(g.dice, "'%Y-%m'", "'%d'", "'%w'"), g.expression(s, kindDate, depth))
	case 4, 5:
		y := g.operand(s, kindText, depth)
		return both("(%s || %s)", x, y).or(y)
	}
	return both(pick(g.dice, "lower(%s)", "upper(%s)", "trim(%s)", "ltrim(%s, 'a')", "rtrim(%s)", "substr(%s, 2)"), x)
}

func (g *generator) date(x *node) *node {
	if g.oneIn(2) {
		return either("(%s + %s)", "date(%s, '+%s days')", x, g.IntN(9))
	}
	return both("date(%s, %s)", x, pick(g.dice, "'start of month'", "'-1 day'", "'+1 month'", "'weekday 1'"))
}

func (g *generator) comparison() string {
	return pick(g.dice, "=", "=", "<>", "<>", "<", "<=", ">", ">=")
}

func (g *generator) not() *node {
	if g.oneIn(3) {
		return optional("NOT ")
	}
	return text("")
}

// comparable gives a kind that can be compared with k.
func (g *generator) comparable(k kind) kind {
	switch {
	case k == kindInteger && g.oneIn(8):
		return pick(g.dice, kindNumber, kindRatio)
	case (k == kindNumber || k == kindRatio) && g.oneIn(3):
		return pick(g.dice, kindInteger, kindNumber, kindRatio)
	}
	return k
}

func (g *generator) condition(s scope, depth int) *node {
	return g.anyCondition(s, depth).or(text("true"), text("false"))
}

func (g *generator) anyCondition(s scope, depth int) *node {
	if s.subqueries > 0 && g.oneIn(4) {
		return g.subqueryCondition(s)
	}
	if depth > 0 && g.oneIn(3) {
		p, q := g.condition(s, depth-1), g.condition(s, depth-1)
		switch g.IntN(8) {
		case 0:
			return both("(NOT %s)", p).or(p)
		case 1:
			return both("(%s IS %s%s)", p, g.not(), pick(g.dice, "TRUE", "FALSE", "NULL")).or(p)
		case 2:
			return both("(%[1]s AND %[2]s OR %[1]s AND %[3]s)", p, q, g.condition(s, 0)).or(p, q)
		}
		return both("(%s %s %s)", p, pick(g.dice, "AND", "OR", "OR"), q).or(p, q)
	}
	k := g.someKind(s)
	x := g.expression(s, k, depth)
	switch choice := g.IntN(12); {
	case choice == 0:
		return both("(%s IS %sNULL)", x, pick(g.dice, "", "NOT "))
	case choice == 1:
		return both("(%s %sBETWEEN %s AND %s)", x, g.not(), constantOf(k, g.IntN(3)), g.operand(s, g.comparable(k), 0))
	case choice == 2:
		values := []*node{g.operand(s, k, 0)}
		for range pick(g.dice, 0, 1, 2, 3, 9) {
			values = append(values, optional(", %s", g.constant(g.comparable(k))))
		}
		return both("(%s %sIN (%s))", x, g.not(), list("", values))
	case choice == 3:
		return both("(%s IS %sDISTINCT FROM %s)", x, g.not(), g.operand(s, g.comparable(k), depth))
	case choice < 8 && k == kindText:
		pattern := pick(g.dice, "'a%'", "'%a'", "'%b%'", "'_'", "'a_%'", "'%'", "'a%c'", "'__'", "'A%'", "'%t%l%'",
			"'ab'")
		if g.oneIn(4) {
			return either("(%s %sILIKE %s)", "(lower(%s) %sLIKE lower(%s))", x, g.not(), pattern)
		}
		return both("(%s %sLIKE %s)", x, g.not(), pattern)
	case choice < 8 && k == kindBoolean:
		return both("%s", x)
	case choice == 8 && g.oneIn(3):
		other := g.someKind(s)
		return both("((%s, %s) %s (%s, %s))", x, g.leaf(s, other), g.comparison(), g.operand(s, k, 0),
			g.operand(s, other, 0))
	}
	return both("(%s %s %s)", x, g.comparison(), g.operand(s, g.comparable(k), depth))
}

// varying is an expression over a column of the scope itself. A constant would
// mean a position in GROUP BY, and an aggregate of outer columns belongs to the outer query.
func (g *generator) varying(s scope, t term) *node {
	if !g.oneIn(4) {
		return t.sql
	}
	if t.kind == kindInteger && g.oneIn(2) {
		return both("(%s %s %s)", t.sql, pick(g.dice, "+", "%", "-"), g.operand(s, kindInteger, 1)).or(t.sql)
	}
	return g.conditional(s, t.kind, t.sql, 1).or(t.sql)
}
