package difftest

import (
	"fmt"
	"slices"
)

// stored is a table or a common table expression.
type stored struct {
	name    string
	columns []column
	rows    int
	// hasID says that the first column is unique.
	hasID bool
}

// derived is a subquery in FROM.
type derived struct {
	sql *node
	stored
}

// relation is a FROM clause or a part of one.
type relation struct {
	sql     *node
	columns []term
	// rows is a guess, to keep queries cheap.
	rows int
	// identity tells rows apart as far as they differ. If isUnique, they all differ.
	identity []*node
	isUnique bool
}

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprint("r", g.aliases)
}

func (g *generator) affordable(among []stored, budget int) stored {
	for range 4 {
		if choice := pick(g.dice, among...); choice.rows <= budget && (choice.rows > 1 || g.oneIn(3)) {
			return choice
		}
	}
	return g.tables[0]
}

func (g *generator) storedTable(budget int) stored { return g.affordable(g.tables, budget) }

// named gives a table, or a subquery in its place, an alias.
func (g *generator) named(t stored) relation { return g.aliased(text(t.name), t) }

func (g *generator) aliased(source *node, t stored) relation {
	alias := g.alias()
	r := relation{sql: both("%s AS %s", source, alias), rows: t.rows, isUnique: t.hasID}
	for i, c := range t.columns {
		r.columns = append(r.columns, term{sql: text(alias + "." + c.name), kind: c.kind})
		if i == 0 || !t.hasID {
			r.identity = append(r.identity, r.columns[i].sql)
		}
	}
	return r
}

func numbered(kinds []kind) []column {
	columns := make([]column, len(kinds))
	for i, k := range kinds {
		columns[i] = column{name: fmt.Sprint("c", i), kind: k}
	}
	return columns
}

func (g *generator) kinds() []kind {
	kinds := []kind{kindInteger}
	for range g.IntN(4) {
		if kinds = append(kinds, g.anyKind()); g.oneIn(12) {
			kinds[len(kinds)-1] = kindRatio
		}
	}
	return kinds
}

func (g *generator) relation(s scope, depth int) relation {
	switch {
	case len(g.shared) > 0 && g.oneIn(2):
		return g.named(g.affordable(g.shared, s.budget))
	case depth > 0 && g.oneIn(4):
		kinds := g.kinds()
		rows := g.query(s, kinds, depth-1)
		subquery := derived{both("(%s)", rows.sql), stored{columns: numbered(kinds), rows: rows.count}}
		if len(s.outer) == 0 {
			g.derived = append(g.derived, subquery)
		}
		return g.aliased(subquery.sql, subquery.stored)
	case depth > 0 && g.oneIn(12):
		return g.unshared(s)
	case g.oneIn(40):
		return g.values()
	case len(g.derived) > 0 && g.oneIn(4): // The optimizer may compute a repeated subquery once.
		if again := pick(g.dice, g.derived...); again.rows <= s.budget {
			return g.aliased(again.sql, again.stored)
		}
	}
	return g.named(g.storedTable(s.budget))
}

func (g *generator) values() relation {
	columns := []column{{name: "column1", kind: kindInteger}, {name: "column2", kind: g.anyKind()}}
	var rows []*node
	for range 1 + g.IntN(4) {
		rows = append(rows, both("(%s, %s)", g.constant(kindInteger), g.constant(columns[1].kind)))
	}
	return g.aliased(both("(VALUES %s)", list(", ", rows)), stored{columns: columns, rows: len(rows)})
}

// link compares a column of each side.
func (g *generator) link(left, right []term, operator string) *node {
	for range 8 {
		x := pick(g.dice, left...)
		if matches := ofKind(right, g.comparable(x.kind)); len(matches) > 0 && (x.kind != kindBoolean || g.oneIn(4)) {
			y := g.varying(scope{local: right}, pick(g.dice, matches...))
			return both("(%s %s %s)", x.sql, operator, y).or(text("true"))
		}
	}
	return text("true")
}

// linked is a join's condition, or the correlation of a subquery.
func (g *generator) linked(left, right []term) *node {
	first := g.link(left, right,
		pick(g.dice, "=", "=", "=", "=", "=", "=", "IS NOT DISTINCT FROM", g.comparison(), g.comparison()))
	if !g.oneIn(4) {
		return first
	}
	second := g.link(left, right, pick(g.dice, "=", g.comparison()))
	return both("(%s %s %s)", first, pick(g.dice, "AND", "AND", "OR"), second).or(first, second)
}

func product(left, right relation) relation {
	return relation{
		columns: slices.Concat(left.columns, right.columns), rows: max(left.rows, 1) * max(right.rows, 1),
		identity: slices.Concat(left.identity, right.identity), isUnique: left.isUnique && right.isUnique,
	}
}

func (g *generator) joinKind() *node {
	return text(pick(g.dice, "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN",
		"FULL JOIN")).or(text("JOIN"))
}

// joins joins so many relations, mostly from left to right.
func (g *generator) joins(s scope, count, depth int) relation {
	if count == 1 {
		return g.relation(s, depth)
	}
	onRight := 1
	if count > 2 && g.oneIn(4) {
		onRight = 2
	}
	left := g.joins(s, count-onRight, depth)
	if onRight == 1 && g.oneIn(5) {
		return g.lookUp(left)
	}
	s.budget /= max(left.rows, 1)
	right := g.joins(s, onRight, depth)
	if onRight > 1 {
		right.sql = both("(%s)", right.sql)
	}
	joined := product(left, right)
	if g.oneIn(15) {
		joined.sql = both("%s CROSS JOIN %s", left.sql, right.sql).or(left.sql, right.sql)
		return joined
	}
	on, how := g.linked(left.columns, right.columns), g.joinKind()
	if s.local, s.budget = joined.columns, s.budget/max(right.rows, 1); g.oneIn(3) {
		if how.render(postgres) == "FULL JOIN" && s.subqueries > 0 { // A subquery that uses both its sides is refused.
			s.local = pick(g.dice, left.columns, right.columns)
		}
		more := g.condition(s, 1)
		on = both("%s AND %s", on, more).or(on, more)
	}
	joined.sql = both("%s %s %s ON %s", left.sql, how, right.sql, on).or(left.sql, right.sql)
	return joined
}

// lookUp joins a table by its key, which is cheap whatever its size.
func (g *generator) lookUp(left relation) relation {
	right := g.named(pick(g.dice, g.tables...))
	joined, how := product(left, right), g.joinKind()
	if joined.rows = left.rows; how.render(postgres) == "RIGHT JOIN" || how.render(postgres) == "FULL JOIN" {
		how = text("LEFT JOIN")
	}
	on := both("%s = %s", right.identity[0], g.leaf(scope{local: left.columns}, kindInteger))
	if g.oneIn(3) {
		on = both("%s AND %s", on, g.condition(scope{local: joined.columns}, 1)).or(on)
	}
	joined.sql = both("%s %s %s ON %s", left.sql, how, right.sql, on).or(left.sql, right.sql)
	return joined
}

// using joins two tables on a column that they all have.
func (g *generator) using(s scope) relation {
	left := g.named(g.storedTable(s.budget))
	right := g.named(g.storedTable(s.budget / max(left.rows, 1)))
	key := pick(g.dice, g.tables[0].columns[:3]...)
	joined := product(left, right)
	joined.sql = both("%s %s %s USING (%s)", left.sql, g.joinKind(), right.sql, key.name)
	for range 4 {
		joined.columns = append(joined.columns, term{sql: text(key.name), kind: key.kind, hidden: true})
	}
	return joined
}

// filtered gives the FROM and WHERE clauses of a query, and the scope of their rows.
func (g *generator) filtered(s scope, depth int) (relation, scope) {
	count := pick(g.dice, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5)
	if len(s.outer) > 0 || depth == 0 {
		count = pick(g.dice, 1, 1, 1, 2)
	}
	var from relation
	var conditions []*node
	switch {
	case count > 1 && g.oneIn(5):
		// SQLite's comma binds as tightly as JOIN, so the two are not mixed.
		from = g.relation(s, depth)
		for range count - 1 {
			next := g.relation(scope{outer: s.outer, subqueries: s.subqueries, budget: s.budget / max(from.rows, 1)},
				depth)
			conditions = append(conditions, g.linked(from.columns, next.columns))
			sql := both("%s, %s", from.sql, next.sql).or(from.sql, next.sql)
			from = product(from, next)
			from.sql = sql
		}
	case count == 2 && g.oneIn(8):
		from = g.using(s)
	default:
		from = g.joins(s, count, depth)
	}
	s.local, s.budget = from.columns, s.budget/max(from.rows, 1)
	if len(s.outer) > 0 && !g.oneIn(4) {
		conditions = append(conditions, g.linked(s.local, s.outer))
	}
	for range pick(g.dice, 0, 0, 0, 1, 1, 1, 2) {
		conditions = append(conditions, g.condition(s, 2))
	}
	if len(conditions) > 0 {
		from.sql = both("%s%s", from.sql, optional(" WHERE %s", list(" AND ", conditions).or(conditions...)))
	}
	return from, s
}
