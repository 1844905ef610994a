package sqlite

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// convert makes v the given rows of one column of cells. Each loop takes the
// usual way of storing its type, and leaves every other value to convertOne.
func (t *table) convert(v *vector.Vector, c *column, cells *capi.Cells, slot int, rows []int32, others []int32) ([]int32, error) {
	v.Reset(c.typ, len(rows))
	kinds, values := cells.Column(slot)
	others = others[:0]
	switch {
	case c.typ == types.BigInt:
		for i, row := range rows {
			if v.I64[i] = values[row]; kinds[row] != capi.Integer {
				others = append(others, int32(i))
			}
		}
	case c.typ == types.Double:
		for i, row := range rows {
			f, ok := storedFloat(kinds[row], values[row])
			if v.F64[i] = f; !ok {
				others = append(others, int32(i))
			}
		}
	case c.typ.Kind == types.KindDecimal && v.Layout == types.LayoutInt64:
		unit, limit := float64(types.Pow10Int64(int(c.typ.Scale))), min(float64(types.Pow10Int64(int(c.typ.Precision))), safeUnits)
		for i, row := range rows {
			f, ok := storedFloat(kinds[row], values[row])
			units, whole := wholeUnits(f*unit, limit)
			if v.I64[i] = units; !ok || !whole {
				others = append(others, int32(i))
			}
		}
	case c.typ == types.Text:
		for i, row := range rows {
			if kinds[row] == capi.Text {
				v.Str[i] = cells.View(values[row])
			} else {
				others = append(others, int32(i))
			}
		}
	case c.typ == types.Date:
		for i, row := range rows {
			ok := kinds[row] == capi.Text && uint32(values[row]) == dayLength
			if ok {
				v.I64[i], ok = isoDay(cells.View(values[row]))
			}
			if !ok {
				others = append(others, int32(i))
			}
		}
	default:
		others = append(others, vector.AllRows(len(rows))...)
	}
	for _, i := range others {
		if kinds[rows[i]] == capi.Null {
			v.SetNull(int(i))
			continue
		}
		stored := cells.Peek(slot, int(rows[i]))
		value, fits := t.convertOne(c, stored)
		if !fits {
			return others, t.misfit(c, stored)
		}
		v.Set(int(i), value)
	}
	return others, nil
}

// storedFloat gives a real, or an integer that a double is sure to hold.
func storedFloat(kind capi.Kind, value int64) (float64, bool) {
	if kind == capi.Real {
		return math.Float64frombits(uint64(value)), true
	}
	return float64(value), kind == capi.Integer && uint64(value+1<<53) <= 1<<54
}

// Below safeUnits, a double's own error is far less than one unit of a decimal.
const safeUnits = 1e14

// wholeUnits rounds away the error of binary arithmetic, and reports whether there was no more to lose.
func wholeUnits(units, limit float64) (int64, bool) {
	rounded := math.RoundToEven(units)
	size := math.Abs(rounded)
	return int64(rounded), size < limit && math.Abs(float64(units)-rounded) <= 1e-6+size*0x1p-50
}

// convertOne converts any value but NULL, and reports whether it fits the column's type.
func (t *table) convertOne(c *column, stored capi.Value) (v types.Value, fits bool) {
	v.Type = c.typ
	switch {
	case c.typ == types.Text:
		v.Str, fits = asText(stored), true
	case c.typ == types.Blob && stored.IsNumber():
		v.Str, fits = asText(stored), true
	case c.typ == types.Blob:
		v.Str, fits = stored.Text, true
	case stored.Kind == capi.Text && stored.Text == "":
		v.Null, fits = true, true
	case c.typ == types.Boolean:
		v.Bool, fits = asBoolean(stored)
	case c.isMoment():
		v.I64, fits = t.asMoment(c, stored)
	case !stored.IsNumber():
	case c.typ == types.BigInt && stored.Kind == capi.Integer:
		v.I64, fits = stored.Int, true
	case c.typ == types.BigInt:
		v.I64 = int64(stored.Real)
		fits = math.Abs(stored.Real) < 0x1p63 && float64(v.I64) == stored.Real
	case c.typ == types.Double:
		v.F64 = stored.Float()
		fits = stored.Kind == capi.Real || v.F64 < 0x1p63 && int64(v.F64) == stored.Int
	case c.typ.Kind == types.KindDecimal:
		return asDecimal(c.typ, stored)
	}
	return v, fits
}

func asText(stored capi.Value) string {
	switch {
	case stored.Kind == capi.Integer:
		return integerLiteral(stored.Int)
	case stored.Kind == capi.Real:
		return realText(stored.Real)
	case stored.Kind == capi.Blob && !utf8.ValidString(stored.Text):
		return string(types.AppendBlob(nil, stored.Text))
	}
	return stored.Text
}

func asBoolean(stored capi.Value) (value, fits bool) {
	if stored.IsNumber() {
		return stored.Float() == 1, stored.Float() == 0 || stored.Float() == 1
	}
	parsed, err := types.TryParse(types.Boolean, stored.Text)
	return parsed.Bool, err == nil && stored.Kind == capi.Text
}

func asDecimal(t types.Type, stored capi.Value) (types.Value, bool) {
	precision, scale := int(t.Precision), int(t.Scale)
	if stored.Kind == capi.Integer {
		units, ok := types.Rescale(types.Widen(stored.Int), 0, scale)
		return types.DecimalValue(t, units), ok && units.FitsPrecision(precision)
	}
	if units, whole := wholeUnits(stored.Real*math.Pow10(scale), min(math.Pow10(precision), safeUnits)); whole {
		return types.DecimalValue(t, types.Widen(units)), true
	}
	// SQLite promises 15 digits of a number that was written with more.
	for _, digits := range []int{-1, 14} {
		units, err := types.ParseDecimal(strconv.FormatFloat(stored.Real, 'e', digits, 64), t)
		if err != nil {
			break
		}
		back, _ := strconv.ParseFloat(string(types.AppendDecimal(nil, units, scale)), 64) // It is a number.
		if math.Abs(back-stored.Real) <= math.Abs(stored.Real)*0x1p-50 {
			return types.DecimalValue(t, units), true
		}
	}
	return types.Value{}, false
}

// misfit is the error for a value that is not of its column's type.
func (t *table) misfit(c *column, stored capi.Value) error {
	const mostShown = 60
	more := ""
	if len(stored.Text) > mostShown {
		stored.Text, more = strings.ToValidUTF8(stored.Text[:mostShown], ""), "..."
	}
	return fmt.Errorf("column %s of %s is read as %s, but holds %s%s; to read it as text, add --as-text %s",
		c.sql, quoteName(t.name), c.typ, literal(stored), more, shellWord(t.name+":"+c.name))
}

// shellWord quotes text for a shell, if it needs that.
func shellWord(text string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:.-"
	if strings.Trim(text, harmless) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
