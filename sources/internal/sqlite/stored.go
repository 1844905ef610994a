package sqlite

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// Reading values as they are stored. A vector has one type, so each column gets the storage class that a sample of
// it shows. A wrong guess costs time and never an answer: the scan checks every value that it reads, and hands the
// query to SQLite at the first of another class.
//
// One mixture is too common for that. SQLite stores the prices 0.99 and 14.00 as a real and an integer. Such a column
// is read as doubles, and nothing is lost as long as exactly the whole numbers are integers.

// census counts a column's sampled values by storage class.
type census struct {
	of [capi.Null + 1]int
	// longIntegers says that some integer is too long for a double.
	longIntegers bool
	units        unitVotes
}

// settleStoredTypes gives columns the types of the values that they store.
func (t *table) settleStoredTypes(ctx context.Context, columns []*column) error {
	for _, c := range t.columns {
		c.typ = c.storedType(census{})
	}
	// Declared text is text in all but rare tables, and a rowid is an integer in all.
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		return c.isRowid || c.asText || c.storesOnlyText() && t.rows.Rows > sampleRows
	})
	for some := range slices.Chunk(columns, columnsAtOnce) {
		counts, whole, err := t.takeCensus(ctx, some)
		if err != nil {
			return err
		}
		for i, c := range some {
			c.settleStoredType(counts[i], whole)
		}
	}
	return nil
}

// takeCensus samples some columns. Whole says that the sample was all of the table.
func (t *table) takeCensus(ctx context.Context, columns []*column) (counts []census, whole bool, err error) {
	list := make([]string, len(columns))
	for i, c := range columns {
		// SQLite finds the class of a text or a blob without loading it.
		list[i] = "CASE typeof(" + c.sql + ") WHEN 'text' THEN '' WHEN 'blob' THEN x'' ELSE " + c.sql + " END"
	}
	limit := min(sampleRows, int64(sharedSampleCells/len(columns)))
	places := []statement{{list: strings.Join(list, ", "), from: t.from, limit: limit}}
	if t.rows.Rows >= limit {
		places = t.sampleStatements(places[0])
	}
	counts = make([]census, len(columns))
	rows := int64(0)
	for _, place := range places {
		err := t.snapshot.each(ctx, place.String(), func(cells *capi.Cells, row int) {
			rows++
			for i := range counts {
				v := cells.Peek(i, row)
				counts[i].of[v.Kind]++
				counts[i].units.add(v)
				counts[i].longIntegers = counts[i].longIntegers || v.Kind == capi.Integer && !fitsDouble(v.Int)
			}
		})
		if err != nil {
			return nil, false, err
		}
	}
	whole = len(places) == 1 && rows < limit && !t.program.random && !t.program.orderSensitive
	if whole {
		t.rows = catalog.RowCount{Rows: rows, Exact: true}
	}
	return counts, whole, nil
}

func (c *column) settleStoredType(seen census, whole bool) {
	c.typ = c.storedType(seen)
	integers, reals := seen.of[capi.Integer], seen.of[capi.Real]
	// The rest of a column that is declared to have fractions is likely to have some.
	expectsFractions := !whole && c.affinity == catalog.AffinityNumeric && declaresFractions(c.declared)
	if c.typ == types.BigInt && expectsFractions && !seen.longIntegers {
		c.typ = types.Double
	}
	mayHoldIntegers := integers > 0 || !whole && c.affinity.IsNumeric() && c.affinity != catalog.AffinityReal
	c.wholeIsInteger = c.typ == types.Double && mayHoldIntegers
	numbers, texts, blobs := integers+reals, seen.of[capi.Text], seen.of[capi.Blob]
	oneClass := max(numbers, texts, blobs) == numbers+texts+blobs
	c.regular = whole && oneClass && (c.typ != types.BigInt || reals == 0)
}

// storedType is the type of most of the values seen, or else the one that the declaration suggests.
func (c *column) storedType(seen census) types.Type {
	numbers, texts, blobs := seen.of[capi.Integer]+seen.of[capi.Real], seen.of[capi.Text], seen.of[capi.Blob]
	switch most := max(numbers, texts, blobs); {
	case c.asText:
		return types.Text
	case most == 0:
	case most == numbers && (seen.of[capi.Real] == 0 || seen.longIntegers):
		return types.BigInt
	case most == numbers:
		return types.Double
	case most == texts:
		return types.Text
	default:
		return types.Blob
	}
	switch declared, _ := declaredType(c.declared); {
	case c.isRowid, declared == types.BigInt, declared == types.Boolean:
		return types.BigInt
	case declared.IsNumeric():
		return types.Double
	case declared == types.Blob:
		return types.Blob
	}
	return types.Text
}

func declaresFractions(declared string) bool {
	t, _ := declaredType(declared)
	return t == types.Double || t.Scale > 0
}

func fitsDouble(i int64) bool { return uint64(i+1<<53) <= 1<<54 }

// copyStored makes v the given rows of one column of cells, or hands the query over if one is of another class.
func (t *table) copyStored(v *vector.Vector, c *column, cells *capi.Cells, slot int, rows []int32) error {
	v.Reset(c.typ, len(rows))
	kinds, values := cells.Column(slot)
	usual := true
	switch c.typ {
	case types.BigInt:
		for i, row := range rows {
			v.I64[i], usual = values[row], usual && kinds[row] == capi.Integer
		}
	case types.Double:
		for i, row := range rows {
			f, fits := c.storedDouble(kinds[row], values[row])
			v.F64[i], usual = f, usual && fits
		}
	default:
		want := c.stringKind()
		for i, row := range rows {
			if kinds[row] == want {
				v.Str[i] = cells.View(values[row])
			} else {
				usual = false
			}
		}
	}
	if usual {
		return nil
	}
	for i, row := range rows {
		if kinds[row] == capi.Null {
			v.SetNull(i)
		} else if !c.holdsAsStored(kinds[row], values[row]) {
			return sqlerr.OnlySQLite(sqlerr.ReasonMixedTypes, "column %s of %s holds %s among %s",
				c.sql, quoteName(t.name), kindNames[kinds[row]], c.storedName())
		}
	}
	return nil
}

// storedDouble gives a number as a double, and reports whether its storage class can be told from that.
func (c *column) storedDouble(kind capi.Kind, value int64) (float64, bool) {
	if kind == capi.Real {
		f := math.Float64frombits(uint64(value))
		return f, !c.wholeIsInteger || f != math.Trunc(f)
	}
	// A record holds a REAL column's 5.0 as 5.
	return float64(value),
		kind == capi.Integer && (c.wholeIsInteger && fitsDouble(value) || c.affinity == catalog.AffinityReal)
}

func (c *column) stringKind() capi.Kind {
	if c.typ == types.Blob {
		return capi.Blob
	}
	return capi.Text
}

func (c *column) holdsAsStored(kind capi.Kind, value int64) bool {
	switch c.typ {
	case types.BigInt:
		return kind == capi.Integer
	case types.Double:
		_, fits := c.storedDouble(kind, value)
		return fits
	}
	return kind == c.stringKind()
}

var kindNames = [...]string{capi.Integer: "integers", capi.Real: "reals", capi.Text: "text", capi.Blob: "blobs"}

func (c *column) storedName() string {
	switch {
	case c.wholeIsInteger:
		return "short integers and fractions"
	case c.typ == types.BigInt:
		return kindNames[capi.Integer]
	case c.typ == types.Double:
		return kindNames[capi.Real]
	}
	return kindNames[c.stringKind()]
}
