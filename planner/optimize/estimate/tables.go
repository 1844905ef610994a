package estimate

import (
	"math"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// tables holds what the catalog says about the columns of one query's tables.
type tables struct {
	fields map[field]*Column
	origin map[expr.ColumnID]field
}

type field struct {
	table catalog.Table
	index int
	typ   types.Type
}

// denseSpan is the most slots for each value at which an array still beats a hash table.
const denseSpan = 16

func newTables(root logical.Node) *tables {
	t := &tables{fields: map[field]*Column{}, origin: map[expr.ColumnID]field{}}
	var equalities []*expr.Expr
	logical.Visit(root, func(node logical.Node) {
		switch n := node.(type) {
		case *logical.Scan:
			for i, column := range n.Read {
				t.origin[column.ID] = field{n.Table, n.Fields[i], column.Type}
			}
		case *logical.Join:
			equalities = append(equalities, n.Condition.Conjuncts()...)
		case *logical.Filter:
			equalities = append(equalities, n.Predicate.Conjuncts()...)
		}
	})
	for changed := true; changed; {
		changed = false
		for _, equality := range equalities {
			a, b, ok := logical.ComparedColumns(equality)
			if ok && t.origin[a.ID].table != nil && t.origin[b.ID].table != nil {
				x, y := t.column(t.origin[a.ID]), t.column(t.origin[b.ID])
				changed = refersTo(x, y) || refersTo(y, x) || changed
			}
		}
	}
	return t
}

// refersTo guesses a foreign key. If a column's count of distinct values is only an upper bound, it is
// lowered to that of the column that it is joined with. The result says whether it was.
func refersTo(foreign, key *Column) bool {
	if foreign.Known || foreign.Domain <= key.Domain {
		return false
	}
	span := foreign.High - foreign.Low
	narrower, sparser := key.High-key.Low < span/2, key.Domain*denseSpan*4 < min(span, foreign.Domain)
	if foreign.Ranged && key.Ranged && (narrower || sparser) {
		return false // The other side lists only some of the values.
	}
	foreign.Domain, foreign.Distinct = key.Domain, key.Domain
	return true
}

// TableRows is the size of a table.
func TableRows(table catalog.Table) float64 { return clampRows(float64(table.Rows().Rows)) }

// TableColumn describes a column as its table holds it, if a scan makes the column.
func (e *Estimator) TableColumn(id expr.ColumnID) (column Column, tableRows float64, found bool) {
	origin, found := e.tables.origin[id]
	if !found {
		return column, 0, false
	}
	return *e.tables.column(origin), TableRows(origin.table), true
}

func (t *tables) column(f field) *Column {
	if t.fields[f] == nil {
		t.fields[f] = describe(f.typ, f.table.Statistics(f.index), TableRows(f.table))
	}
	return t.fields[f]
}

func describe(t types.Type, stats catalog.Statistics, rows float64) *Column {
	c := &Column{
		Domain: rows, NullFraction: stats.NullFraction, NoNulls: stats.NoNulls, Sorted: stats.Sorted, Width: widthOf(t),
	}
	if t.Layout() == types.LayoutString && stats.Width > 0 {
		c.Width = stringViewBytes + stats.Width
	}
	if stats.Min != nil && stats.Max != nil {
		c.setRange(t, *stats.Min, *stats.Max, rows)
	}
	switch {
	case stats.Distinct > 0:
		c.Domain, c.Known = min(c.Domain, stats.Distinct), true
	case t.Kind == types.KindBoolean:
		c.Domain, c.Known = 2, true
	}
	c.Domain = max(c.Domain, 1)
	c.Distinct = c.Domain
	c.Dense = t.IsInteger() && (!c.Ranged || c.High-c.Low <= denseSpan*rows)
	return c
}

func (c *Column) setRange(t types.Type, least, greatest types.Value, rows float64) {
	if t.Layout() == types.LayoutString {
		if t.Kind == types.KindText && least.Str <= greatest.Str {
			c.Text = &TextRange{Least: least.Str, Greatest: greatest.Str, matches: map[*expr.Expr]int{}}
		}
		if len(least.Str) == 1 && len(greatest.Str) == 1 && c.Width < stringViewBytes+2 {
			c.Domain = min(c.Domain, float64(greatest.Str[0])-float64(least.Str[0])+1)
		}
		return
	}
	low, hasLow := Number(least)
	high, hasHigh := Number(greatest)
	if !hasLow || !hasHigh || low > high {
		return
	}
	c.Ranged, c.Low, c.High = true, low, high
	if t.IsFloat() {
		return
	}
	// The range gives the count of distinct values only if the rows probably fill it: there are as many
	// rows as values, as in a key, or at least twice as many.
	values := math.Round((high-low)*math.Pow10(int(t.Scale))) + 1
	c.Domain, c.Known = min(values, rows), values == rows || values <= rows/2
}

// unfiltered estimates all that a scan reads, before its filters.
func (e *Estimator) unfiltered(scan *logical.Scan) *Relation {
	r := &Relation{Rows: TableRows(scan.Table), Columns: make([]Column, len(scan.Read))}
	for i, column := range scan.Read {
		r.Columns[i] = *e.tables.column(field{scan.Table, scan.Fields[i], column.Type})
		r.Columns[i].ID, r.Columns[i].Source = column.ID, Source{scan.Read[0].ID, r.Rows}
	}
	return r
}

// Alias says that a new column is a copy of one that the estimator knows.
func (e *Estimator) Alias(alias, original expr.ColumnID) {
	if origin, found := e.tables.origin[original]; found {
		e.tables.origin[alias] = origin
	}
}
