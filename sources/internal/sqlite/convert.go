package sqlite

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// Remarks complete "column c of t ...". There is one for each way in which a value is not read just as it is
// stored. They go into the run record, so they quote no value.
const (
	remarkEmpty   = "holds empty strings, which are read as NULL"
	remarkRounded = "holds numbers with the rounding errors of binary arithmetic, which are read as the nearest decimal"
	remarkBinary  = "holds blobs that are not UTF-8, which are read as hexadecimal text"
	remarkNumbers = "holds numbers, which are read as the bytes of their text"
	remarkMixed   = "holds numbers among its text, which are read as text and compare as text"
	remarkFiner   = "has digits finer than a microsecond, which are dropped"
	remarkUnit    = "holds numbers, which are read as "
)

// warn passes on a remark about a column, once.
func (t *table) warn(c *column, remark string) {
	if _, told := c.remarks.LoadOrStore(remark, nil); !told {
		t.snapshot.options.Warn(fmt.Sprintf("column %s of %s %s", c.sql, quoteName(t.name), remark))
	}
}

// convert makes v the given rows of one column of cells. Each loop takes the
// usual way of storing its type, and leaves every other value to convertOne.
func (t *table) convert(
	v *vector.Vector, c *column, cells *capi.Cells, slot int, rows, others []int32,
) ([]int32, error) {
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
		perOne := float64(types.Pow10Int64(int(c.typ.Scale)))
		limit := min(float64(types.Pow10Int64(int(c.typ.Precision))), safeUnits)
		for i, row := range rows {
			f, ok := storedFloat(kinds[row], values[row])
			units, exact := exactUnits(f, perOne, limit)
			if v.I64[i] = units; !ok || !exact {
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
	case c.typ.IsTimestamp():
		for i, row := range rows {
			ok := kinds[row] == capi.Text
			if ok {
				v.I64[i], ok = isoSecond(cells.View(values[row]))
			}
			if !ok {
				others = append(others, int32(i))
			}
		}
	default:
		others = append(others, vector.AllRows(len(rows))...)
	}
	lastRemark := ""
	for _, i := range others {
		if kinds[rows[i]] == capi.Null {
			v.SetNull(int(i))
			continue
		}
		stored := cells.Peek(slot, int(rows[i]))
		value, remark, fits := c.convertOne(stored)
		if !fits {
			return others, t.misfit(c, stored)
		}
		if remark != "" && remark != lastRemark {
			t.warn(c, remark)
			lastRemark = remark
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
	return float64(value), kind == capi.Integer && fitsDouble(value)
}

// convertOne converts any value but NULL, and reports whether it fits the column's type.
func (c *column) convertOne(stored capi.Value) (v types.Value, remark string, fits bool) {
	v.Type = c.typ
	switch {
	case c.typ == types.Text && stored.Kind == capi.Blob && !utf8.ValidString(stored.Text):
		v.Str, remark, fits = string(types.AppendBlob(nil, stored.Text)), remarkBinary, true
	case c.typ == types.Text:
		v.Str, fits = asText(stored), true
	case c.typ == types.Blob && stored.IsNumber():
		v.Str, remark, fits = asText(stored), remarkNumbers, true
	case c.typ == types.Blob:
		v.Str, fits = stored.Text, true
	case stored.Kind == capi.Text && stored.Text == "":
		v.Null, remark, fits = true, remarkEmpty, true
	case c.typ == types.Boolean:
		v.Bool, fits = asBoolean(stored)
	case c.isMoment():
		v.I64, remark, fits = c.asMoment(stored)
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
	return v, remark, fits
}

func asText(stored capi.Value) string {
	switch stored.Kind {
	case capi.Integer:
		return integerLiteral(stored.Int)
	case capi.Real:
		return realText(stored.Real)
	default:
		return stored.Text
	}
}

func asBoolean(stored capi.Value) (value, fits bool) {
	if stored.IsNumber() {
		return stored.Float() == 1, stored.Float() == 0 || stored.Float() == 1
	}
	parsed, err := types.TryParse(types.Boolean, stored.Text)
	return parsed.Bool, err == nil && stored.Kind == capi.Text
}

// misfit is the error for a value that is not of its column's type.
func (t *table) misfit(c *column, stored capi.Value) error {
	if c.isMoment() && stored.IsNumber() {
		if _, err := c.unit(); err != nil {
			return err
		}
	}
	const mostShown = 60
	more := ""
	if len(stored.Text) > mostShown {
		stored.Text, more = strings.ToValidUTF8(stored.Text[:mostShown], ""), "..."
	}
	return MisfitError(fmt.Sprintf("column %s of %s is read as %s, but holds %s%s; to read it as text, add --as-text %s",
		c.sql, quoteName(t.name), c.typ, literal(stored), more, shellWord(t.name+":"+c.name)))
}

// MisfitError says that a column's values are not all of one type, so that it can be read only as text.
type MisfitError string

func (e MisfitError) Error() string { return string(e) }

// shellWord quotes text for a shell, if it needs that.
func shellWord(text string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:.-"
	if strings.Trim(text, harmless) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
