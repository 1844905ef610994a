package difftest

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// kind is a set of types whose values both engines treat alike.
type kind int

const (
	kindInteger kind = iota
	// kindNumber is doubles, decimals and integers.
	kindNumber
	kindText
	kindDate
	kindBoolean
	// kindRatio is a rounded quotient, which is compared but never added up.
	kindRatio
)

const decimalType = "DECIMAL(12,2)"

type column struct {
	name, declared string
	kind           kind
}

// table has the column id first, which is unique and never NULL. Columns of
// one name are of one kind in all tables.
type table struct {
	name    string
	columns []column
	// rows hold nil, int64, float64, string, time.Time and bool.
	rows   [][]any
	layout layout
	// isMotley marks a table that only a SQLite file can hold.
	isMotley bool
}

// layout is how a table is stored, which may not change an answer.
type layout struct {
	// key follows id's type in SQLite, and options the list of columns.
	key, options string
	index        string
	isView       bool

	groupRows, files int
	dictionary       bool
}

const (
	tablesInData = 4
	// fewRows bounds the first table, which is what remains when a query can afford no other.
	fewRows = 5
)

var (
	words = []string{"a", "b", "", "ab", "A", "abc", "Ab", "b a", " a", "ba ", "it's", "日本", "a%", "a_c", "10", "9",
		"a text too long to be held inline", "a text too long to be held in full"}
	firstDay = time.Date(2023, 12, 26, 0, 0, 0, 0, time.UTC)
)

func newData(seed uint64) []*table {
	d := newDice(seed, streamData)
	// Only large tables fill batches and pages, and are decoded without SQLite's help.
	tables, isLarge := make([]*table, tablesInData), seed%8 == 7
	for i := range tables {
		rows := pick(d, 0, 1, 3, 8, 8, 12, 12, 20, 20, 30, 60)
		if i == 0 {
			rows = 2 + d.IntN(fewRows-1)
		} else if i < 3 && isLarge {
			rows = pick(d, 100, 300, 300, 2500, 2500, 12_000)
		}
		tables[i] = newTable(d, fmt.Sprint("t", i), rows)
	}
	return tables
}

func newTable(d dice, name string, rows int) *table {
	t := &table{name: name, columns: []column{{"id", "INTEGER", kindInteger}}}
	for i, c := range []column{
		{"i", pick(d, "BIGINT", "INT"), kindInteger},
		{"s", "TEXT", kindText},
		{"j", pick(d, "BIGINT", "INT"), kindInteger},
		{"x", pick(d, "DOUBLE", decimalType), kindNumber},
		{"y", pick(d, "DOUBLE", decimalType), kindNumber},
		{"u", "VARCHAR(40)", kindText},
		{"d", "DATE", kindDate},
		{"b", "BOOLEAN", kindBoolean},
	} {
		if i < 2 || !d.oneIn(3) {
			t.columns = append(t.columns, c)
		}
	}
	first, step := pick[int64](d, 0, 1, 1, -3), pick[int64](d, 1, 1, 1, 2)
	for i := range rows {
		t.rows = append(t.rows, []any{first + int64(i)*step})
	}
	for _, c := range t.columns[1:] {
		nulls, hot := pick(d, 0, 0, 0.1, 0.1, 0.2, 0.2, 0.5, 0.5, 0.9), pick(d, 0, 0, 0, 0.5)
		spread, isSorted := pick(d, 3, 6, 6, 12, max(rows, 2)), d.oneIn(5)
		for i := range t.rows {
			rank := d.IntN(spread)
			if isSorted {
				rank = i * spread / rows
			} else if d.Float64() < hot {
				rank = 2
			}
			value := valueOf(c.kind, rank)
			if d.Float64() < nulls {
				value = nil
			} else if c.declared == "BIGINT" && spread == 12 && rank > 9 {
				value = int64(rank-10)*10_000_000_000 - 5_000_000_000
			}
			t.rows[i] = append(t.rows[i], value)
		}
	}
	t.layout = layout{
		key: pick(d, "", " NOT NULL", " PRIMARY KEY", " PRIMARY KEY"), index: pick(d, "", "", "i", "s", "i, s"),
		isView:    d.oneIn(8),
		groupRows: max(pick(d, 4, 10, 10_000), rows/5), files: pick(d, 1, 1, 3), dictionary: !d.oneIn(3),
	}
	if t.layout.key == " PRIMARY KEY" && d.oneIn(3) {
		t.layout.options = " WITHOUT ROWID"
	}
	return t
}

// valueOf gives the values of a kind, the most common ones for the lowest ranks.
func valueOf(k kind, rank int) any {
	switch k {
	case kindInteger:
		return int64(rank - 1)
	case kindText:
		if rank >= len(words) {
			return words[rank%len(words)] + strconv.Itoa(rank)
		}
		return words[rank]
	case kindDate:
		return firstDay.AddDate(0, 0, rank*rank%400)
	case kindBoolean:
		return rank%2 == 0
	}
	return float64(rank-1)/2 + float64(rank%5/4)/4
}

// literal spells a value for SQLite.
func literal(value any) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case string:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case []byte:
		return fmt.Sprintf("x'%x'", value)
	case time.Time:
		return literal(value.Format(time.DateOnly))
	case float64:
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
	return fmt.Sprint(value)
}

// script makes and fills the table in SQLite.
func (t *table) script(l layout) string {
	var columns, rows []string
	for _, c := range t.columns {
		columns = append(columns, c.name+" "+c.declared)
	}
	columns[0] += l.key
	name := t.name
	if l.isView {
		name += "_rows"
	}
	script := fmt.Sprintf("CREATE TABLE %s (%s)%s;\n", name, strings.Join(columns, ", "), l.options)
	for _, row := range t.rows {
		values := make([]string, len(row))
		for i, value := range row {
			values[i] = literal(value)
		}
		rows = append(rows, "("+strings.Join(values, ", ")+")")
	}
	if len(rows) > 0 {
		script += fmt.Sprintf("INSERT INTO %s VALUES %s;\n", name, strings.Join(rows, ", "))
	}
	if l.index != "" {
		script += fmt.Sprintf("CREATE INDEX %[1]s_index ON %[1]s (%[2]s); ANALYZE %[1]s;\n", name, l.index)
	}
	if l.isView {
		script += fmt.Sprintf("CREATE VIEW %s AS SELECT * FROM %s;\n", t.name, name)
	}
	return script
}
