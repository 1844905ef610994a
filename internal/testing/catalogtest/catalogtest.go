// Package catalogtest is a catalog of tables in memory, for tests. Its scans
// are real, and a table's size and statistics can be set apart from its rows.
package catalogtest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

// Catalog is a list of tables. Close does nothing, so one may serve many queries.
type Catalog struct{ Tables []*Table }

// New makes a catalog of tables.
func New(tables ...*Table) *Catalog { return &Catalog{Tables: tables} }

// Add adds a table, in place of any of the same name.
func (c *Catalog) Add(table *Table) {
	c.Tables = append(slices.DeleteFunc(c.Tables, func(t *Table) bool { return strings.EqualFold(t.name, table.name) }),
		table)
}

// Get finds a table, or gives nil.
func (c *Catalog) Get(name string) *Table {
	for _, table := range c.Tables {
		if strings.EqualFold(table.name, name) {
			return table
		}
	}
	return nil
}

// Table finds a table. None has a schema.
func (c *Catalog) Table(_ context.Context, schema, name string) (catalog.Table, error) {
	if table := c.Get(name); table != nil && schema == "" {
		return table, nil
	}
	return nil, nil
}

// Names lists the tables.
func (c *Catalog) Names() []string {
	names := make([]string, len(c.Tables))
	for i, table := range c.Tables {
		names[i] = table.name
	}
	return names
}

// Function knows no table function.
func (c *Catalog) Function(context.Context, string, []types.Value, map[string]types.Value) (catalog.Table, error) {
	return nil, nil
}

// Warnings gives none.
func (c *Catalog) Warnings() []string { return nil }

// Close does nothing.
func (c *Catalog) Close() error { return nil }

// Table is rows in memory. Its setters return it, and are for use before it is queried.
type Table struct {
	// TaskRows is the size of a scan's tasks; by default a thousand rows.
	TaskRows int

	name       string
	fields     []catalog.Field
	data       [][]types.Value
	claimed    *catalog.RowCount
	statistics map[int]catalog.Statistics
}

// NewTable makes an empty table of columns such as "id BIGINT, price DECIMAL(15,2)".
// Like the other builders here, it panics on a mistake in the test.
func NewTable(name, columns string) *Table {
	var fields []catalog.Field
	for _, column := range splitList(columns) {
		name, typ := cutType(column)
		fields = append(fields, catalog.Field{Name: name, Type: typ})
	}
	return NewTableOf(name, fields)
}

// NewTableOf makes an empty table of the given fields.
func NewTableOf(name string, fields []catalog.Field) *Table {
	return &Table{TaskRows: 1000, name: name, fields: fields, statistics: map[int]catalog.Statistics{}}
}

// splitList cuts at the commas outside parentheses.
func splitList(list string) (parts []string) {
	depth, start := 0, 0
	for i, r := range list + "," {
		if depth += types.BoolToInt(r == '(') - types.BoolToInt(r == ')'); r == ',' && depth == 0 {
			parts, start = append(parts, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return parts
}

// cutType reads a name, which may have spaces, and then a type.
func cutType(column string) (string, types.Type) {
	head, _, _ := strings.Cut(column, "(")
	space := strings.LastIndexByte(head, ' ')
	return column[:space], typeNamed(column[space+1:])
}

func typeNamed(name string) types.Type {
	if element, found := strings.CutSuffix(name, "[]"); found {
		return types.List(typeNamed(element))
	}
	switch kind, parts, _ := strings.Cut(strings.TrimSuffix(name, ")"), "("); kind {
	case "MAP":
		return types.Map(typeNamed(splitList(parts)[0]), typeNamed(splitList(parts)[1]))
	case "STRUCT":
		var fields []types.Field
		for _, part := range splitList(parts) {
			name, typ := cutType(part)
			fields = append(fields, types.Field{Name: name, Type: typ})
		}
		return types.Struct(fields...)
	}
	name = strings.ToUpper(name)
	var precision, scale int
	if _, err := fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale); err == nil {
		return types.Decimal(precision, scale)
	}
	for kind := types.KindNull; kind <= types.KindInterval; kind++ {
		if t := (types.Type{Kind: kind}); t.String() == name {
			return t
		}
	}
	panic("catalogtest: no type " + name)
}

// Insert adds a row. A value is nil for NULL, a types.Value of the column's
// type, or anything that prints as text of that type.
func (t *Table) Insert(values ...any) *Table {
	if len(values) != len(t.fields) {
		panic(fmt.Sprintf("catalogtest: %d values for the %d columns of %s", len(values), len(t.fields), t.name))
	}
	row := make([]types.Value, len(values))
	for i, value := range values {
		row[i] = valueOf(t.fields[i].Type, value)
	}
	t.data = append(t.data, row)
	return t
}

func valueOf(t types.Type, value any) types.Value {
	switch value := value.(type) {
	case nil:
		return types.NullOf(t)
	case types.Value:
		return value
	}
	parsed, err := types.Parse(t, fmt.Sprint(value))
	if err != nil {
		panic(err)
	}
	return parsed
}

// SetRows makes the table claim a size, whatever it holds.
func (t *Table) SetRows(rows int64, exact bool) *Table {
	t.claimed = &catalog.RowCount{Rows: rows, Exact: exact}
	return t
}

// SetStatistics makes the table claim statistics for a column, whatever it holds.
func (t *Table) SetStatistics(column string, statistics catalog.Statistics) *Table {
	t.statistics[t.field(column)] = statistics
	return t
}

func (t *Table) field(column string) int {
	i := slices.IndexFunc(t.fields, func(f catalog.Field) bool { return f.Name == column })
	if i < 0 {
		panic("catalogtest: no column " + column)
	}
	return i
}

// Name is the table's name.
func (t *Table) Name() string { return t.name }

// Format is "memory".
func (t *Table) Format() string { return "memory" }

// Fields lists the columns.
func (t *Table) Fields() []catalog.Field { return t.fields }

// Rows is the size that was set, or else the true one.
func (t *Table) Rows() catalog.RowCount {
	if t.claimed != nil {
		return *t.claimed
	}
	return catalog.RowCount{Rows: int64(len(t.data)), Exact: true}
}

// Statistics gives those that were set, or else the range and the NULLs of the rows.
func (t *Table) Statistics(field int) catalog.Statistics {
	statistics, found := t.statistics[field]
	if found || len(t.data) == 0 {
		return statistics
	}
	nulls := 0
	for _, row := range t.data {
		value := &row[field]
		if value.Null {
			nulls++
			continue
		}
		if statistics.Min == nil || types.Compare(*value, *statistics.Min) < 0 {
			statistics.Min = value
		}
		if statistics.Max == nil || types.Compare(*value, *statistics.Max) > 0 {
			statistics.Max = value
		}
	}
	statistics.NoNulls, statistics.NullFraction = nulls == 0, float64(nulls)/float64(len(t.data))
	return statistics
}
