package difftest

// scalarSubquery gives at most one row.
func (g *generator) scalarSubquery(s scope, k kind) *node {
	switch g.IntN(6) {
	case 0:
		rows := g.query(g.inner(s), []kind{k}, 0)
		return both("(SELECT * FROM (%s) AS %s ORDER BY %s LIMIT 1%s)", rows.sql, g.alias(), g.sortKey(text("1")),
			pick(g.dice, "", "", " OFFSET 1"))
	case 1:
		inner := g.inner(s)
		from := g.named(pick(g.dice, g.tables...))
		inner.local = from.columns
		key := g.expression(scope{local: inner.outer}, kindInteger, 1)
		return both("(SELECT %s FROM %s WHERE %s = %s)", g.expression(inner, k, 1), from.sql, from.identity[0], key)
	}
	from, inner := g.filtered(g.inner(s), 1)
	totals := scope{outer: inner.outer, input: &inner}
	value := g.aggregate(inner, k)
	if k == kindInteger && g.oneIn(3) {
		value = both("(%s + %s)", value, g.operand(totals, k, 1)).or(value)
	} else if g.oneIn(5) {
		value = g.conditional(totals, k, value, 0).or(value)
	}
	having := text("")
	if g.oneIn(8) {
		having = optional(" HAVING %s", g.condition(totals, 0))
	}
	return both("(SELECT %s FROM %s%s)", value, from.sql, having)
}

func (g *generator) subqueryCondition(s scope) *node {
	k := g.someKind(s)
	switch choice := g.IntN(10); {
	case choice < 3: // Straight under EXISTS, SQLite ignores DISTINCT even where an OFFSET makes it count.
		return either("(%sEXISTS (%s))", "(%sEXISTS (SELECT 1 FROM (%s)))", g.not(),
			g.query(g.inner(s), []kind{k}, 1).sql)
	case choice < 6:
		return both("(%s %sIN (%s))", g.expression(s, k, 1), g.not(),
			g.query(g.inner(s), []kind{g.comparable(k)}, 1).sql)
	case choice == 6:
		other := g.someKind(s)
		return both("((%s, %s) %sIN (%s))", g.leaf(s, k), g.leaf(s, other), g.not(),
			g.query(g.inner(s), []kind{k, other}, 1).sql)
	case choice == 7 && s.input == nil:
		inner := g.inner(s)
		inner.budget = s.budget // SQLite goes through the rows for each comparison.
		return g.quantified(g.leaf(s, k), g.query(inner, []kind{k}, 1).sql)
	}
	return both("(%s %s %s)", g.expression(s, k, 1), g.comparison(), g.scalarSubquery(s, g.comparable(k)))
}

// quantified is a comparison with ANY or ALL, which SQLite gets by its definition.
func (g *generator) quantified(x, rows *node) *node {
	const definition = "(SELECT CASE WHEN sum(holds = %[5]s) > 0 THEN %[5]s WHEN count(*) = count(holds) THEN NOT " +
		"%[5]s END " +
		"FROM (SELECT %[1]s %[2]s c0 AS holds FROM (%[4]s)))"
	quantifier, decisive := "ANY", 1
	if g.oneIn(2) {
		quantifier, decisive = "ALL", 0
	}
	return either("(%[1]s %[2]s %[3]s (%[4]s))", definition, x, g.comparison(), quantifier, rows, decisive)
}
