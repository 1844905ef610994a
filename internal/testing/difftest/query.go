package difftest

import "fmt"

// generator makes one query.
type generator struct {
	dice
	tables, shared []stored
	derived        []derived
	aliases        int
}

// rows is a query whose columns are c0, c1 and so on.
type rows struct {
	sql *node
	// count is a guess, to keep queries cheap.
	count int
}

// statement is a whole query. If isSorted, the order of its rows is part of the answer.
type statement struct {
	sql      *node
	isSorted bool
}

// rowBudget bounds the combinations of rows that SQLite's nested loops try.
const rowBudget = 30_000

// newStatement mostly makes short queries, which find more faults in the same time.
func newStatement(seed uint64, tables []*table) statement {
	g := &generator{dice: newDice(seed, streamQuery)}
	for _, t := range tables {
		g.tables = append(g.tables, stored{name: t.name, columns: t.columns, rows: len(t.rows), hasID: true})
	}
	longest := 900
	if g.oneIn(10) {
		longest = 4000
	}
	for {
		g.shared, g.derived, g.aliases = nil, nil, 0
		if st := g.statement(); len(st.sql.render(postgres)) <= longest {
			return st
		}
	}
}

func (g *generator) statement() statement {
	s := scope{subqueries: pick(g.dice, 0, 0, 1, 1, 1, 2, 3), budget: rowBudget}
	with, kinds := g.with(), g.kinds()
	if g.oneIn(8) {
		return statement{sql: both("%s%s", with, g.top(s, kinds)), isSorted: true}
	}
	body := g.unsorted(s, kinds, pick(g.dice, 1, 1, 2))
	if !g.oneIn(3) {
		return statement{sql: both("%s%s", with, body.sql)}
	}
	limit := text("")
	if g.oneIn(2) {
		limit = g.limit()
	}
	return statement{sql: both("%s%s%s%s", with, body.sql, g.orderBy(kinds), limit), isSorted: true}
}

// top sorts first by what is not in the result, and then by the result's names.
func (g *generator) top(s scope, kinds []kind) *node {
	from, s := g.filtered(s, 1)
	keys := []*node{g.sortKey(g.varying(s, pick(g.dice, s.local...)))}
	var items []*node
	for i, k := range kinds {
		items = append(items, both("%s AS o%s", g.expression(s, k, 1), i))
		keys = append(keys, g.sortKey(both("o%s", i)))
	}
	return both("SELECT %s FROM %s ORDER BY %s%s", list(", ", items), from.sql, list(", ", keys), g.limit())
}

func (g *generator) with() *node {
	if !g.oneIn(5) {
		return text("")
	}
	var definitions []*node
	for i := range 1 + g.IntN(2) {
		name, kinds := fmt.Sprint("w", i), g.kinds()
		var body rows
		if g.oneIn(4) {
			kinds = []kind{kindInteger, kindInteger}
			body = g.recursive(name)
		} else {
			body = g.query(scope{subqueries: g.IntN(2), budget: rowBudget / 100}, kinds, 1)
		}
		definitions = append(definitions,
			both("%s AS %s(%s)", name, pick(g.dice, "", "", "", "MATERIALIZED "), body.sql))
		g.shared = append(g.shared, stored{name: name, columns: numbered(kinds), rows: body.count})
	}
	return optional("WITH RECURSIVE %s ", list(", ", definitions).or(definitions...))
}

// recursive walks a few steps along the rows of a table. c1 counts the steps.
func (g *generator) recursive(name string) rows {
	start, edges := g.named(g.tables[0]), g.named(g.storedTable(20))
	walked := g.named(stored{name: name, columns: numbered([]kind{kindInteger, kindInteger})})
	step := scope{local: product(walked, edges).columns}
	return rows{count: 60, sql: both(
		"SELECT CAST(%s AS BIGINT) AS c0, 0 AS c1 FROM %s %s SELECT CAST(%s AS BIGINT), %s + 1 FROM %s %s %s ON %s "+
			"WHERE %[5]s < %[10]s",
		g.expression(scope{local: start.columns}, kindInteger, 1), start.sql, pick(g.dice, "UNION", "UNION ALL"),
		g.expression(step, kindInteger, 1), walked.columns[1].sql, walked.sql, pick(g.dice, "JOIN", "LEFT JOIN"),
		edges.sql,
		g.link(walked.columns[:1], edges.columns, "="), 1+g.IntN(3))}
}

// query is a subquery. Depth is how deeply more may nest in its FROM clause.
func (g *generator) query(s scope, kinds []kind, depth int) rows {
	if depth > 0 && g.oneIn(25) {
		return g.withOwnTable(s, kinds)
	}
	if len(s.outer) > 0 && g.oneIn(40) {
		var items []*node
		for i, k := range kinds {
			items = append(items, both("%s AS c%s", g.expression(s, k, 1), i))
		}
		return rows{sql: both("SELECT %s%s", list(", ", items), optional(" WHERE %s", g.condition(s, 1))), count: 1}
	}
	body := g.unsorted(s, kinds, depth)
	if g.oneIn(7) {
		body.sql = both("%s%s%s", body.sql, g.orderBy(kinds), g.limit()).or(body.sql)
	}
	return body
}

// withOwnTable is a subquery with a WITH clause, which may be correlated.
func (g *generator) withOwnTable(s scope, kinds []kind) rows {
	shared, derived := g.shared, g.derived
	defer func() { g.shared, g.derived = shared, derived }()
	name, ownKinds := "w"+g.alias(), g.kinds()
	own := g.query(s, ownKinds, 0)
	g.shared = []stored{{name: name, columns: numbered(ownKinds), rows: own.count}}
	body := g.selection(s, kinds, 1)
	body.sql = both("WITH %s AS (%s) %s", name, own.sql, body.sql).or(body.sql)
	return body
}

// orderBy sorts by every column, which leaves no tie that could be seen.
func (g *generator) orderBy(kinds []kind) *node {
	var keys []*node
	for _, i := range g.Perm(len(kinds)) {
		keys = append(keys, g.sortKey(text(fmt.Sprint(i+1))))
	}
	return both(" ORDER BY %s", list(", ", keys))
}

func (g *generator) limit() *node {
	return optional(" LIMIT %s%s", pick(g.dice, 1, 1, 2, 3, 3, 5, 5, 10, 10, 40, 3000, 0),
		pick(g.dice, "", "", "", " OFFSET 1", " OFFSET 3"))
}

func (g *generator) unsorted(s scope, kinds []kind, depth int) rows {
	if !g.oneIn(8) {
		return g.selection(s, kinds, depth)
	}
	left, right := g.selection(s, kinds, depth-1), g.selection(s, kinds, depth-1)
	combined := rows{count: left.count + right.count}
	switch operator := pick(g.dice, "UNION", "UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT", "EXCEPT"); {
	case operator[0] != 'U' && g.oneIn(2):
		combined.sql = withDuplicates(operator, left.sql, right.sql, kinds)
	case operator != "INTERSECT" && g.oneIn(4): // Only in SQLite does INTERSECT bind as loosely as the others.
		third := g.selection(s, kinds, 0)
		combined.sql = both("%s %s %s %s %s", left.sql, operator, right.sql,
			pick(g.dice, "UNION", "UNION ALL", "EXCEPT"), third.sql).or(third.sql)
	default:
		combined.sql = both("%s %s %s", left.sql, operator, right.sql)
	}
	combined.sql.or(left.sql, right.sql)
	return combined
}

// withDuplicates is INTERSECT ALL or EXCEPT ALL, for which SQLite numbers the copies of each row.
func withDuplicates(operator string, left, right *node, kinds []kind) *node {
	var names []*node
	for _, c := range numbered(kinds) {
		names = append(names, text(c.name))
	}
	const copies = "SELECT *, row_number() OVER (PARTITION BY %[4]s) FROM "
	return either("%[1]s %[2]s ALL %[3]s", "SELECT %[4]s FROM ("+copies+"(%[1]s) %[2]s "+copies+"(%[3]s))", left,
		operator, right, list(", ", names))
}

// selection is one SELECT.
func (g *generator) selection(s scope, kinds []kind, depth int) rows {
	from, s := g.filtered(s, max(depth, 0))
	grouping := text("")
	var items []*node
	isGrouped := g.oneIn(3)
	if isGrouped {
		grouping, s = g.grouped(&from, s)
	}
	isTotal := isGrouped && len(s.local) == 0
	hasWindows, mayCountRows := !isTotal && g.oneIn(5), true
	for i, k := range kinds {
		var item *node
		switch {
		case isTotal && i == 0: // Without it, the query might have no aggregate at all.
			item = g.aggregate(*s.input, k)
		case hasWindows && g.oneIn(2):
			windowed := s
			if isGrouped {
				windowed.local = append([]term{{sql: g.aggregate(s.input.flat(), kindInteger), kind: kindInteger}},
					s.local...)
			}
			item = g.window(windowed, k, from.identity, mayCountRows).or(constantOf(k, 2))
			mayCountRows = from.isUnique
		default:
			item = g.expression(s, k, 2)
		}
		items = append(items, both("%s AS c%s", item, i))
	}
	distinct := text("")
	if g.oneIn(8) {
		distinct = optional("DISTINCT ")
	}
	return rows{sql: both("SELECT %s%s FROM %s%s", distinct, list(", ", items), from.sql, grouping), count: from.rows}
}

// grouped gives GROUP BY and HAVING, and the scope of the groups, which from then describes.
func (g *generator) grouped(from *relation, input scope) (*node, scope) {
	groups := scope{outer: input.outer, input: &input, subqueries: input.subqueries, budget: input.budget}
	from.identity, from.isUnique, from.rows = nil, true, min(from.rows, 20)
	for range pick(g.dice, 0, 1, 1, 1, 2, 2, 3) {
		column := pick(g.dice, input.local...)
		key := term{sql: g.varying(input.flat(), column), kind: column.kind}
		key.hidden = column.hidden || key.sql != column.sql
		groups.local, from.identity = append(groups.local, key), append(from.identity, key.sql)
	}
	clauses := text("")
	if len(from.identity) > 0 {
		clauses = both(" GROUP BY %s", list(", ", from.identity)).or(text(""))
	}
	if g.oneIn(4) {
		clauses = both("%s%s", clauses, optional(" HAVING %s", g.condition(groups, 1)))
	}
	return clauses, groups
}
