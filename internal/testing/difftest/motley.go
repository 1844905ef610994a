package difftest

import "fmt"

// Motley tables and queries pay no heed to types, as SQLite lets them. Any value may meet any operator.
//
// Both sides have the same indexes, and so the same plan in SQLite. Queries on one table may therefore depend on the
// order of its rows: through ties, LIMIT, group_concat and bare columns.

var (
	motleyNumbers = []any{int64(2), int64(7), 2.5, int64(0), int64(-3), 0.5, int64(10), -1.25, int64(1), int64(9)}
	motleyWords   = []any{"a", "A", "b", "a ", "B", "", "ab", "Ab ", "é", "É", "_", "a%"}
	motleyDigits  = []any{"2", "10", "2.5", "9", "a", "07", " 7", "2.0", "12abc", "-3", "1e1", "", "0"}
	motleyMoments = []any{"2024-06-01", "2024-06-01 08:30:00", "2023-12-31", "2024-02-29T10:00", "", "soon"}
	motleyBlobs   = []any{[]byte("2"), []byte("a"), []byte("10"), []byte("A")}
	motleyJSON    = []any{
		`{"n":9,"s":"b","v":2}`, `{"n":47,"s":"a","v":"2"}`, `{"n":2.5,"s":"10","v":null}`, `{"n":true,"v":[1]}`, `{}`,
	}

	motleyColumns = []struct {
		name, declared string
		values         []any
	}{
		{"i", "INT", []any{int64(2), int64(7), int64(0), int64(-3), int64(10), int64(1)}},
		{"x", "REAL", motleyNumbers},
		{"p", "NUMERIC", motleyNumbers},
		{"n", "", []any{int64(2), int64(10), int64(9)}},
		{"s", "TEXT", motleyDigits},
		{"u", "", motleyDigits},
		{"w", "TEXT", motleyWords},
		{"c", "TEXT COLLATE NOCASE", motleyWords},
		{"r", "TEXT COLLATE RTRIM", motleyWords},
		{"d", "MOMENT", motleyMoments},
		{"b", "BLOB", motleyBlobs},
		{"j", "TEXT", motleyJSON},
	}
)

func newMotleyData(seed uint64) (tables []*table) {
	d := newDice(seed, streamData)
	for i := range 2 {
		t := &table{name: fmt.Sprint("t", i), columns: []column{{name: "id", declared: "INTEGER"}}, isMotley: true}
		t.layout.key, t.layout.index = pick(d, "", " PRIMARY KEY"), pick(d, "", "", "", "", "i", "c", "s", "w DESC, p")
		for row := range pick(d, 1, 6, 12, 12, 20) {
			t.rows = append(t.rows, []any{int64(row + 1)})
		}
		for _, c := range motleyColumns {
			t.columns = append(t.columns, column{name: c.name, declared: c.declared})
			nulls, values := pick(d, 0, 0.1, 0.3), c.values[:pick(d, 3, len(c.values), len(c.values))]
			for row := range t.rows {
				value := pick(d, values...)
				if d.Float64() < nulls {
					value = nil
				}
				t.rows[row] = append(t.rows[row], value)
			}
		}
		tables = append(tables, t)
	}
	return tables
}

// motley makes one query. Its columns are those that an expression may name.
type motley struct {
	dice
	columns []string
	// nests says that an expression may hold a subquery.
	nests bool
}

// over gives the generator for the columns of the tables with some aliases.
func (m motley) over(aliases ...string) motley {
	m.columns = nil
	for _, alias := range aliases {
		m.columns = append(m.columns, alias+".id", alias+".rowid")
		for _, c := range motleyColumns {
			m.columns = append(m.columns, alias+"."+c.name)
		}
	}
	return m
}

func (m motley) column() *node { return text(pick(m.dice, m.columns...)) }

func (m motley) constant() *node {
	if m.oneIn(8) {
		return text(pick(m.dice, "NULL", "TRUE", "FALSE", `"quoted"`, "0x10", "2.0", "1e1", "x'32'", "'2024'"))
	}
	return text(literal(pick(m.dice, pick(m.dice, motleyNumbers, motleyNumbers, motleyDigits, motleyWords)...)))
}

func (m motley) numeric(depth int) *node {
	x := pick(m.dice, m.constantNumber(), both("(%s + 0)", m.column()), both("(%s * 1)", m.expression(depth)))
	return x.or(text("1"))
}

func (m motley) constantNumber() *node { return text(literal(pick(m.dice, motleyNumbers...))) }

// expression often leaves out parentheses, so that precedence decides.
func (m motley) expression(depth int) *node {
	if depth <= 0 || m.oneIn(4) {
		if m.oneIn(3) {
			return m.constant()
		}
		return m.column()
	}
	x, y := m.expression(depth-1), m.expression(depth-1)
	n := m.operation(x, y, depth-1)
	if !m.oneIn(3) {
		n = both("(%s)", n)
	}
	return n.or(x, y)
}

func (m motley) operation(x, y *node, depth int) *node {
	switch m.IntN(16) {
	case 0, 1, 2:
		return both("%s %s %s", x, pick(m.dice, "+", "-", "*", "/", "/", "%", "||", "||", "&", "|"), y)
	case 3:
		return both("%s %s", pick(m.dice, "-", "+", "+", "NOT", "~"), x)
	case 4:
		return both("%s COLLATE %s", x, pick(m.dice, "NOCASE", "NOCASE", "RTRIM", "BINARY"))
	case 5:
		return both("CAST(%s AS %s)", x,
			pick(m.dice, "INTEGER", "REAL", "TEXT", "NUMERIC", "CHAR(1)", "DECIMAL(4,1)", "BLOB"))
	case 6:
		return both(pick(m.dice, "typeof(%s)", "abs(%s)", "length(%s)", "upper(%s)", "round(%s)", "quote(%s)",
			"hex(%s)", "substr(%s, 2)", "date(%s)", "strftime('%%Y', %s)",
			"printf('%%s|%%.1f', %[1]s, %[1]s)", "json_array(%s)"), x)
	case 7:
		return both(pick(m.dice, "coalesce(%s, %s)", "max(%s, %s)", "min(%s, %s)", "iif(%[1]s > 3, %[1]s, %[2]s)"),
			m.numeric(depth), m.numeric(depth))
	case 8:
		return both(pick(m.dice, "nullif(%s, %s)", "CASE WHEN %s THEN %s END", "CASE %s WHEN %s THEN 1 ELSE 0.5 END",
			"max(%s || '', CAST(%s AS TEXT))"), x, y)
	case 9:
		table := pick(m.dice, m.columns...)[:2]
		return both(pick(m.dice, "json_extract(%sj, '$.%s')", "%sj ->> '%s'"), table, pick(m.dice, "n", "s", "s", "v"))
	case 10:
		if m.nests {
			return m.subquery(x)
		}
	}
	return m.test(x, y)
}

func (m motley) comparison() string {
	return pick(m.dice, "=", "=", "==", "!=", "<", "<=", ">", ">=", "IS", "IS NOT")
}

func (m motley) test(x, y *node) *node {
	switch not := pick(m.dice, "", "", "NOT "); m.IntN(12) {
	case 0:
		return both("%s %sBETWEEN %s AND %s", x, not, m.expression(0), y)
	case 1, 2:
		return both("%s %sIN (%s, %s, %s)", x, not, m.constant(), m.constant(), m.expression(0))
	case 3:
		return both("%s %s%s", x, not, pick(m.dice, "LIKE 'a%'", "LIKE '2%'", "LIKE '%.5'", "LIKE '_'", "GLOB 'a*'",
			"LIKE 'a!%' ESCAPE '!'"))
	case 4:
		return both("%s %s", x, pick(m.dice, "ISNULL", "NOT NULL", "IS TRUE", "IS NOT FALSE", "IN () + 0"))
	case 5:
		return both("%s %s %s", x, pick(m.dice, "AND", "OR"), y)
	case 6:
		return both("((%s, %s) %s (%s, %s))", x, m.column(), m.comparison(), y, m.expression(0))
	}
	return both("%s %s %s", x, m.comparison(), y)
}

func (m motley) subquery(x *node) *node {
	inner := motley{dice: m.dice}.over("q")
	value := inner.expression(1)
	where := optional(" WHERE %s %s %s", inner.column(), m.comparison(), m.column())
	switch m.IntN(4) {
	case 0:
		return both("(SELECT %s FROM t1 AS q%s ORDER BY %s, q.id)", value, where, inner.key())
	case 1:
		return both("(SELECT %s(%s) FROM t1 AS q%s)", pick(m.dice, "count", "sum", "avg"), inner.column(), where)
	case 2:
		return both("%s %s (SELECT %s FROM t1 AS q WHERE q.id = 1)", x, m.comparison(), value)
	}
	return both("%s %sIN (SELECT %s FROM t1 AS q%s)", x, pick(m.dice, "", "NOT "), value, pick(m.dice, where, text("")))
}

// key is for GROUP BY or ORDER BY, where a constant would be a position.
func (m motley) key() *node {
	x := m.column()
	if m.oneIn(2) {
		return x
	}
	return both(pick(m.dice, "%s COLLATE NOCASE", "%s COLLATE BINARY", "+%s", "%s / 2", "%s > 2", "%s || ''"), x).or(x)
}

func (m motley) sortKey() *node {
	return both("%s%s", m.key(), pick(m.dice, "", "", " DESC", " DESC", " NULLS LAST"))
}

func (m motley) limit() *node {
	return optional("%s", pick(m.dice, "", "", " LIMIT 1", " LIMIT 3", " LIMIT 2, 3", " LIMIT -5 OFFSET 1"))
}

func (m motley) aggregate() *node {
	x := m.expression(1)
	call := both(pick(m.dice, "count(%s)", "count(DISTINCT %s)", "sum(%s)", "total(%s)", "avg(%s)", "min(%s)",
		"max(%s)", "group_concat(%s)"), x)
	return both(pick(m.dice, "%s", "%s", "%s / 2", "%s || ''", "%s > '2'"), call).or(call)
}

func newMotleyStatement(seed uint64, _ []*table) statement {
	m := motley{dice: newDice(seed, streamQuery), nests: true}.over("a")
	flat := motley{dice: m.dice}.over("a")
	where := text("")
	if m.oneIn(2) {
		where = optional(" WHERE %s", m.expression(2))
	}
	sorted := func(format string, parts ...any) statement {
		return statement{sql: both(format, parts...), isSorted: true}
	}
	switch m.IntN(12) {
	case 0, 1:
		return sorted("SELECT %s, %s, %s FROM t0 AS a%s GROUP BY %s%s%s",
			flat.aggregate(), m.column(), flat.expression(1), where, m.key(),
			pick(m.dice, text(""), text(" ORDER BY 1"), text(" ORDER BY 1 DESC")), m.limit())
	case 2:
		return sorted("SELECT %s, %s FROM t0 AS a%s", flat.aggregate(), m.column(), where)
	case 3:
		return sorted("SELECT a.id, %s FROM t0 AS a%s ORDER BY %s%s", m.expression(2), where, m.sortKey(), m.limit())
	case 4:
		return sorted("SELECT DISTINCT %s FROM t0 AS a%s%s", m.key(), where, m.limit())
	case 5:
		joined := m.over("a", "b")
		on := joined.test(m.expression(pick(m.dice, 0, 0, 1)), m.over("b").expression(pick(m.dice, 0, 0, 1)))
		return statement{sql: both("SELECT a.id, b.id FROM t0 AS a %s t1 AS b ON %s%s",
			pick(m.dice, "JOIN", "LEFT JOIN", ","), on, where)}
	case 6:
		outer := motley{dice: m.dice, columns: []string{"e.k", "e.l", "e.id"}}
		return statement{sql: both("SELECT %s FROM (SELECT a.id, %s AS k, %s AS l, a.j FROM t0 AS a%s) AS e",
			outer.expression(2), m.expression(1), m.key(), where)}
	case 7:
		x, other := m.key(), m.over("b")
		return statement{sql: both("SELECT count(*) FROM (SELECT %s FROM t0 AS a%s %s SELECT %s FROM t1 AS b)",
			x, where, pick(m.dice, "UNION", "INTERSECT", "EXCEPT"),
			pick(m.dice, other.key(), text("b."+pick(m.dice, "c", "w", "r"))))}
	case 8:
		call := both(pick(m.dice, "rank()%.0s", "row_number()%.0s", "sum(%s)", "lag(%s)", "count(%s)",
			"first_value(%s)"), flat.expression(1))
		return sorted("SELECT a.id, %s OVER (PARTITION BY %s ORDER BY %s) FROM t0 AS a%s",
			call, m.key(), m.sortKey(), where)
	case 9:
		return statement{sql: both("SELECT * FROM (SELECT a.id, a.%s FROM t0 AS a%s) AS a %s t1 AS b USING (%[1]s)",
			pick(m.dice, "i", "p", "c", "s"), where, pick(m.dice, "JOIN", "LEFT JOIN"))}
	}
	return statement{sql: both("SELECT %s AS e, a.id FROM t0 AS a%s", m.expression(3),
		pick(m.dice, where, text(" WHERE e"), optional(" WHERE e %s %s", m.comparison(), m.expression(0))))}
}
