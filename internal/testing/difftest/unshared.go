package difftest

import "slices"

// unshared is a subquery with a construct that SQLite lacks, and gets by its definition.
func (g *generator) unshared(s scope) relation {
	from, input := g.filtered(s, 0)
	// A column of USING is left out, as it is another name for one of the others.
	columns := slices.DeleteFunc(slices.Clone(input.local), func(t term) bool { return t.hidden })
	first, second := pick(g.dice, columns...), pick(g.dice, columns...)
	kinds := []kind{first.kind, second.kind, kindInteger}
	var sql *node
	switch g.IntN(3) {
	case 0:
		sql = either("(SELECT DISTINCT ON (%[1]s) %[1]s AS c0, %[2]s AS c1, 1 AS c2 FROM %[3]s ORDER BY %[1]s, %[4]s)",
			"(SELECT * FROM (SELECT %[1]s AS c0, %[2]s AS c1, row_number() OVER (PARTITION BY %[1]s ORDER BY "+
				"%[4]s) AS c2 FROM %[3]s) WHERE c2 = 1)",
			first.sql, second.sql, from.sql, g.sortKey(second.sql))
	case 1:
		const ranked = "SELECT %[1]s AS c0, %[2]s AS c1, %[5]s OVER (PARTITION BY %[1]s ORDER BY %[4]s) AS c2 " +
			"FROM %[3]s"
		sql = either("("+ranked+" QUALIFY %[5]s OVER (PARTITION BY %[1]s ORDER BY %[4]s) %[6]s)",
			"(SELECT * FROM ("+ranked+") WHERE c2 %[6]s)", first.sql, second.sql, from.sql,
			g.sortKey(second.sql), pick(g.dice, "row_number()", "rank()", "dense_rank()"),
			pick(g.dice, "= 1", "<= 2", "< 4", "> 1"))
	default:
		sql = g.groupingSets(from, input, first, second)
	}
	return g.aliased(sql, stored{columns: numbered(kinds), rows: from.rows})
}

func (g *generator) groupingSets(from relation, input scope, first, second term) *node {
	const (
		bySecond = " UNION ALL SELECT NULL, %[2]s, %[3]s FROM %[4]s GROUP BY %[2]s"
		rollup   = "(SELECT %[1]s AS c0, %[2]s AS c1, %[3]s AS c2 FROM %[4]s GROUP BY %[1]s, %[2]s" +
			" UNION ALL SELECT %[1]s, NULL, %[3]s FROM %[4]s GROUP BY %[1]s UNION ALL SELECT NULL, NULL, %[3]s " +
			"FROM %[4]s"
	)
	total := g.aggregate(input, kindInteger)
	if first.sql.render(postgres) == second.sql.render(postgres) { // The sets would not be those of the definition.
		return both("(SELECT %[1]s AS c0, %[1]s AS c1, %[2]s AS c2 FROM %[3]s GROUP BY 1, 2)", first.sql, total,
			from.sql)
	}
	keyword, definition := "ROLLUP", rollup
	if g.oneIn(2) {
		keyword, definition = "CUBE", rollup+bySecond
	}
	return either("(SELECT %[1]s AS c0, %[2]s AS c1, %[3]s AS c2 FROM %[4]s GROUP BY "+keyword+" (%[1]s, %[2]s))",
		definition+")",
		first.sql, second.sql, total, from.sql)
}
