package rowdiff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

// matcher queries the two stored results, a and b. Its SQL holds no text of the user's: columns go by their numbers.
type matcher struct {
	engine   *engine.Engine
	settings engine.Settings
	columns  []column
	examples int
	found    *record.Difference
}

// onlyIn is the kind of a row that only the one side has.
var onlyIn = [2]string{record.ChangeRemoved, record.ChangeAdded}

func (m *matcher) match(ctx context.Context) error {
	rows, err := m.counts(ctx, "a", "count(*)", "(SELECT count(*) FROM b)")
	if err != nil {
		return err
	}
	if rows[0] == 1 && rows[1] == 1 { // A total is matched with the other total.
		return m.byKey(ctx, nil, [2]int64(rows))
	}
	key, err := m.findKey(ctx)
	switch {
	case err != nil:
		return err
	case key == nil:
		return m.byWholeRows(ctx)
	}
	return m.byKey(ctx, key, [2]int64(rows))
}

func (m *matcher) all() []int {
	all := make([]int, len(m.columns))
	for i := range all {
		all[i] = i
	}
	return all
}

// differs is the condition that a column differs in a pair of rows.
func (m *matcher) differs(i int) string {
	if c := m.columns[i]; c.inexact {
		return fmt.Sprintf("(a.t%[1]d <> b.t%[1]d AND coalesce(abs(a.f%[1]d / 2 - b.f%[1]d / 2) > "+
			"%[2]e * greatest(abs(a.f%[1]d), abs(b.f%[1]d)) + %[3]e, true))", i, tolerance/2, c.slack/2)
	}
	return fmt.Sprintf("a.t%[1]d <> b.t%[1]d", i)
}

func (m *matcher) byKey(ctx context.Context, key []int, rows [2]int64) error {
	d, on := m.found, "a.n = b.n"
	if len(key) > 0 {
		on = joined(key, "a.t%[1]d = b.t%[1]d", " AND ")
	}
	for _, i := range key {
		d.Key = append(d.Key, m.columns[i].name)
	}
	others := slices.DeleteFunc(m.all(), func(i int) bool { return slices.Contains(key, i) })
	var conditions, counted []string
	for _, i := range others {
		conditions = append(conditions, m.differs(i))
		counted = append(counted, "count(*) FILTER (WHERE "+m.differs(i)+")")
	}
	pairs, changed := "a JOIN b ON "+on, strings.Join(append(conditions, "false"), " OR ")
	counts, err := m.counts(ctx, pairs, append(counted, "count(*)", "count(*) FILTER (WHERE "+changed+")")...)
	if err != nil {
		return err
	}
	d.Matched, d.Changed = counts[len(others)], counts[len(others)+1]
	d.OnlyInBaseline, d.OnlyInCandidate = rows[0]-d.Matched, rows[1]-d.Matched
	var differing []int
	for at, i := range others {
		if counts[at] > 0 {
			differing = append(differing, i)
			d.Columns = append(d.Columns, record.ColumnDifference{Name: m.columns[i].name, Rows: counts[at]})
		}
	}
	if d.Changed > 0 {
		err = m.showChanged(ctx, pairs+" WHERE "+changed, key, differing)
	}
	for side := range tableNames {
		if rows[side] > d.Matched && err == nil {
			err = m.showRows(ctx, side, fmt.Sprintf("NOT EXISTS (SELECT 1 FROM %s WHERE %s)", tableNames[1-side], on))
		}
	}
	return err
}

// byWholeRows takes each result as a multiset, as EXCEPT ALL does.
func (m *matcher) byWholeRows(ctx context.Context) error {
	whole, err := m.overlapOf(ctx, m.all())
	if err != nil {
		return err
	}
	d := m.found
	d.Matched = whole.shared
	d.OnlyInBaseline, d.OnlyInCandidate = whole.rows[0]-whole.shared, whole.rows[1]-whole.shared
	for side, own := range tableNames {
		if whole.rows[side] > whole.shared && err == nil {
			groups := m.groups(m.all(), fmt.Sprintf(", min(n) FILTER (WHERE side = %d) AS earliest", side))
			surplus := fmt.Sprintf("SELECT earliest FROM %s WHERE in_%s > in_%s", groups, own, tableNames[1-side])
			err = m.showRows(ctx, side, fmt.Sprintf("n IN (%s ORDER BY 1 LIMIT %d)", surplus, m.examples))
		}
	}
	return err
}

// stored lists the stored columns of a table that hold the values of some columns.
func (m *matcher) stored(table string, columns []int) (list []string) {
	for _, i := range columns {
		if list = append(list, fmt.Sprintf("%s.t%d", table, i)); m.columns[i].inexact {
			list = append(list, fmt.Sprintf("%s.f%d", table, i))
		}
	}
	return list
}

// values reads what stored listed, and gives the arrays that follow.
func (m *matcher) values(arrays []arrow.Array, columns []int, row int) ([]record.NamedValue, []arrow.Array) {
	values := make([]record.NamedValue, len(columns))
	for at, i := range columns {
		text, number := arrays[0].(*array.Binary), (*array.Float64)(nil)
		if arrays = arrays[1:]; m.columns[i].inexact {
			number, arrays = arrays[0].(*array.Float64), arrays[1:]
		}
		values[at] = record.NamedValue{Column: m.columns[i].name, Value: readValue(text, number, row)}
	}
	return values, arrays
}

// showRows adds the first rows of one side for which a condition holds to the examples.
func (m *matcher) showRows(ctx context.Context, side int, condition string) error {
	table := tableNames[side]
	return m.show(ctx, m.stored(table, m.all()), table+" WHERE "+condition, table,
		func(arrays []arrow.Array, row int) record.RowExample {
			values, _ := m.values(arrays, m.all(), row)
			return record.RowExample{Kind: onlyIn[side], Row: values}
		})
}

func (m *matcher) showChanged(ctx context.Context, from string, key, differing []int) error {
	list := slices.Concat(m.stored("a", key), m.stored("a", differing), m.stored("b", differing))
	for _, i := range differing {
		list = append(list, m.differs(i))
	}
	return m.show(ctx, list, from, "a", func(arrays []arrow.Array, row int) record.RowExample {
		example := record.RowExample{Kind: record.ChangeChanged}
		example.Row, arrays = m.values(arrays, key, row)
		before, arrays := m.values(arrays, differing, row)
		after, differs := m.values(arrays, differing, row)
		for at, value := range before {
			if differs[at].(*array.Boolean).Value(row) {
				change := record.ValueChange{Column: value.Column, Baseline: value.Value, Candidate: after[at].Value}
				example.Changes = append(example.Changes, change)
			}
		}
		return example
	})
}

// show makes an example of each of the first rows of a query, in the order of one of the results.
func (m *matcher) show(
	ctx context.Context, list []string, from, orderOf string, read func([]arrow.Array, int) record.RowExample,
) error {
	if m.examples == 0 {
		return nil
	}
	sql := fmt.Sprintf("SELECT %s FROM %s ORDER BY %s.n LIMIT %d", strings.Join(list, ", "), from, orderOf, m.examples)
	return m.each(ctx, sql, func(arrays []arrow.Array, row int) {
		m.found.Examples = append(m.found.Examples, read(arrays, row))
	})
}

// counts gives aggregates over a table as whole numbers, with 0 for NULL.
func (m *matcher) counts(ctx context.Context, from string, aggregates ...string) (counts []int64, err error) {
	sql := "SELECT " + joined(aggregates, "CAST(coalesce(%s, 0) AS BIGINT)", ", ") + " FROM " + from
	err = m.each(ctx, sql, func(arrays []arrow.Array, row int) {
		for _, counted := range arrays {
			counts = append(counts, counted.(*array.Int64).Value(row))
		}
	})
	return counts, err
}

func (m *matcher) each(ctx context.Context, sql string, use func(arrays []arrow.Array, row int)) error {
	result, err := m.engine.Run(ctx, engine.Query{SQL: sql, Settings: m.settings})
	if err != nil {
		return err
	}
	return errors.Join(export.Each(result, func(batch arrow.Record) error {
		for row := range int(batch.NumRows()) {
			use(batch.Columns(), row)
		}
		return nil
	}), result.Close())
}

// joined formats each item, and joins the results.
func joined[T any](items []T, format, separator string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = fmt.Sprintf(format, item)
	}
	return strings.Join(parts, separator)
}
