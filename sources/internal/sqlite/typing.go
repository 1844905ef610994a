package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// Typed implements catalog.Untyped.
func (t *table) Typed(ctx context.Context, reading catalog.Reading) (catalog.Table, error) {
	typed := &table{relation: t.relation, ctx: ctx, rows: t.rows, asStored: reading.AsStored}
	var used []*column
	key := fmt.Sprint(reading.AsStored)
	for i, c := range t.columns {
		c = c.copy()
		if typed.columns = append(typed.columns, c); reading.Uses == nil || reading.Uses(c.name) {
			used, key = append(used, c), fmt.Sprint(key, " ", i)
		}
	}
	t.readingsMu.Lock()
	defer t.readingsMu.Unlock()
	if known := t.readings[key]; known != nil {
		return known, nil
	}
	settle := typed.settleTypes
	if reading.AsStored {
		settle = typed.settleStoredTypes
	}
	if err := settle(ctx, used); err != nil {
		return nil, t.snapshot.fail(fmt.Errorf("%s %s cannot be read: %w", t.kind(), quoteName(t.name), err))
	}
	typed.listFields()
	t.readings[key] = typed
	return typed, nil
}

func (t *table) kind() string {
	if t.root == 0 {
		return "view"
	}
	return "table"
}

func (t *table) listFields() {
	for _, c := range t.columns {
		if c.hidden && !t.asStored {
			break
		}
		field := catalog.Field{
			Name: c.name, Type: c.typ, Affinity: c.affinity,
			RowID: c.isRowid, Hidden: c.hidden, WholeIsInteger: c.wholeIsInteger,
		}
		if c.collation != binaryCollation {
			field.Collation = c.collation
		}
		t.fields = append(t.fields, field)
	}
}

// settleTypes finds the types that a declaration does not tell, from all of the values.
func (t *table) settleTypes(ctx context.Context, columns []*column) error {
	if err := t.settleNumbers(ctx, columns); err != nil {
		return err
	}
	unknown := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		// SQLite reports the declaration of only one arm of a UNION.
		doubtful := t.program.compound && (c.typ == types.BigInt || c.typ == types.Double)
		return c.typ != types.Null && !doubtful
	})
	for some := range slices.Chunk(unknown, 2*columnsAtOnce) {
		if err := t.inferTypes(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// settleNumbers finds from a sample what the numbers of some columns stand for: the unit of a time, and whether
// a NUMERIC without sizes holds integers that a double would round.
func (t *table) settleNumbers(ctx context.Context, columns []*column) error {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		return !c.isMoment() && (c.typ != types.Double || c.affinity != catalog.AffinityNumeric)
	})
	for some := range slices.Chunk(columns, columnsAtOnce) {
		counts := make([]census, len(some))
		if t.root != 0 { // Sampling a view may cost as much as reading it.
			var err error
			if counts, _, err = t.takeCensus(ctx, some); err != nil {
				return err
			}
		}
		for i, c := range some {
			if seen := counts[i]; c.isMoment() {
				t.settleUnit(c, seen)
			} else if seen.longIntegers && seen.of[capi.Real] == 0 {
				c.typ = types.BigInt
			}
		}
	}
	return nil
}

// inferTypes reads the whole table to find what some columns hold, and counts the rows on the way.
func (t *table) inferTypes(ctx context.Context, columns []*column) error {
	list := []string{"count(*)"}
	for _, c := range columns {
		list = append(list, "daftui_kinds("+c.sql+")")
	}
	rows, err := t.snapshot.query(ctx, statement{list: strings.Join(list, ", "), from: t.from}.String())
	if err != nil {
		return err
	}
	t.rows = catalog.RowCount{Rows: rows[0][0].Int, Exact: true}
	for i, c := range columns {
		holds := rows[0][i+1].Int
		if holds&capi.HoldsText != 0 && holds&(capi.HoldsInteger|capi.HoldsReal) != 0 {
			if holds, err = t.settleMixture(ctx, c, holds); err != nil {
				return err
			}
		}
		inferred, regular := inferredType(holds)
		c.regular = regular
		// A declared type stays if there are no values, or if it is DOUBLE and they all happen to be whole.
		keepsDeclared := inferred == types.Null || c.typ == types.Double && inferred == types.BigInt
		if c.typ == types.Null || !keepsDeclared {
			c.typ = inferred
		}
	}
	return nil
}

// settleMixture decides on a column of numbers and text. As text, 9 would be greater than 10. So unless most values
// are text it is a column of numbers, in which the text is an error. It gives what the column is taken to hold.
func (t *table) settleMixture(ctx context.Context, c *column, holds int64) (int64, error) {
	list := fmt.Sprintf("sum(%[1]s < '') >= sum(%[1]s > '')", c.collated(binaryCollation).sql)
	rows, err := t.snapshot.query(ctx, statement{list: list, from: t.from}.String())
	if err != nil {
		return 0, err
	}
	numbers := holds&^(capi.HoldsText|capi.HoldsBlob) | capi.HoldsEmptyText
	if asNumbers, _ := inferredType(numbers); rows[0][0].Int != 0 && asNumbers != types.Text {
		return numbers, nil
	}
	t.warn(c, remarkMixed)
	return holds, nil
}

// inferredType gives the narrowest type that loses nothing of what a column holds.
func inferredType(holds int64) (t types.Type, regular bool) {
	const numbers = capi.HoldsInteger | capi.HoldsReal | capi.HoldsLongInteger
	const texts = capi.HoldsText | capi.HoldsEmptyText
	only := func(kinds int64) bool { return holds&^kinds == 0 }
	switch {
	case holds == 0:
		return types.Null, true
	case only(texts):
		return types.Text, true
	case only(capi.HoldsInteger | capi.HoldsLongInteger | capi.HoldsEmptyText):
		return types.BigInt, only(numbers)
	case only(capi.HoldsInteger | capi.HoldsReal | capi.HoldsEmptyText):
		return types.Double, only(numbers)
	case only(capi.HoldsBlob | capi.HoldsEmptyText):
		return types.Blob, only(capi.HoldsBlob)
	}
	return types.Text, false
}
