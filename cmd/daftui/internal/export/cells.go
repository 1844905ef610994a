package export

import (
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/internal/types"
)

// Speller appends the text of a column's value, which must not be NULL.
type Speller func(dst []byte, row int) []byte

// Spell gives a column's values as CSV has them, before any quoting.
func Spell(column arrow.Array) Speller {
	switch column := column.(type) {
	case *array.SparseUnion:
		return spellMixed(column, Spell)
	case *array.Boolean:
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, column.Value(row)) }
	case *array.Int16:
		return spellIntegers(column.Int16Values())
	case *array.Int32:
		return spellIntegers(column.Int32Values())
	case *array.Int64:
		return spellIntegers(column.Int64Values())
	case *array.Float32:
		return func(dst []byte, row int) []byte { return types.AppendFloat(dst, float64(column.Value(row)), 32) }
	case *array.Float64:
		return func(dst []byte, row int) []byte { return types.AppendFloat(dst, column.Value(row), 64) }
	case *array.Decimal128:
		scale := int(column.DataType().(*arrow.Decimal128Type).Scale)
		return func(dst []byte, row int) []byte {
			value := column.Value(row)
			return types.AppendDecimal(dst, types.Int128{Lo: value.LowBits(), Hi: value.HighBits()}, scale)
		}
	case *array.String:
		return func(dst []byte, row int) []byte { return append(dst, column.Value(row)...) }
	case array.BinaryLike:
		if blobs, ok := column.(interface{ ValueString(int) string }); ok {
			return func(dst []byte, row int) []byte { return types.AppendBlob(dst, blobs.ValueString(row)) }
		}
	}
	return spellTemporal(column)
}

func spellIntegers[T int16 | int32 | int64](values []T) Speller {
	return func(dst []byte, row int) []byte { return strconv.AppendInt(dst, int64(values[row]), 10) }
}

func spellTemporal(column arrow.Array) Speller {
	switch column := column.(type) {
	case *array.Date32:
		return func(dst []byte, row int) []byte { return types.AppendDate(dst, int64(column.Value(row))) }
	case *array.Time64:
		unit := column.DataType().(*arrow.Time64Type).Unit
		return func(dst []byte, row int) []byte { return types.AppendTime(dst, micros(int64(column.Value(row)), unit)) }
	case *array.Timestamp:
		kind := column.DataType().(*arrow.TimestampType)
		return func(dst []byte, row int) []byte {
			return types.AppendTimestamp(dst, micros(int64(column.Value(row)), kind.Unit), kind.TimeZone != "")
		}
	case *array.MonthDayNanoInterval:
		return func(dst []byte, row int) []byte {
			value := column.Value(row)
			return types.AppendInterval(dst, types.PackInterval(value.Months, value.Days, value.Nanoseconds/1000))
		}
	case *array.MonthInterval:
		return func(dst []byte, row int) []byte {
			return types.AppendInterval(dst, types.PackInterval(int32(column.Value(row)), 0, 0))
		}
	case *array.Duration:
		unit := column.DataType().(*arrow.DurationType).Unit
		return func(dst []byte, row int) []byte {
			return types.AppendInterval(dst, types.PackInterval(0, 0, micros(int64(column.Value(row)), unit)))
		}
	}
	// What is left comes from Spark: nested values, which Arrow spells as JSON, and rare widths.
	return func(dst []byte, row int) []byte { return append(dst, column.ValueStr(row)...) }
}

func micros(value int64, unit arrow.TimeUnit) int64 {
	if unit == arrow.Nanosecond {
		return value / 1000
	}
	return value * (int64(unit.Multiplier()) / 1000)
}

func isNumber(column arrow.Array) bool {
	id := column.DataType().ID()
	return arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id)
}

// NullTest tells a column's NULLs, also where its type has no validity bitmap.
func NullTest(column arrow.Array) func(row int) bool {
	if mixed, isMixed := column.(*array.SparseUnion); isMixed {
		return func(row int) bool { return mixed.Field(mixed.ChildID(row)).IsNull(row) }
	}
	switch column.NullN() {
	case 0:
		return func(int) bool { return false }
	case column.Len():
		return func(int) bool { return true }
	}
	return column.IsNull
}
