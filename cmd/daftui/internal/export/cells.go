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
	case *array.LargeString:
		return func(dst []byte, row int) []byte { return append(dst, column.Value(row)...) }
	case *array.Binary:
		return func(dst []byte, row int) []byte { return types.AppendBlob(dst, column.ValueString(row)) }
	case *array.FixedSizeBinary:
		return func(dst []byte, row int) []byte { return types.AppendUUID(dst, column.Value(row)) }
	case *array.Map:
		return spellMap(column)
	case *array.List:
		return spellEach(column, "[]", spellInside(column.ListValues()))
	case *array.Struct:
		return spellStruct(column)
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
		return func(dst []byte, row int) []byte { return types.AppendTime(dst, int64(column.Value(row))) }
	case *array.Timestamp:
		kind, write := column.DataType().(*arrow.TimestampType), types.AppendTimestamp
		if kind.Unit == arrow.Nanosecond {
			write = types.AppendNanoTimestamp
		}
		return func(dst []byte, row int) []byte { return write(dst, int64(column.Value(row)), kind.TimeZone != "") }
	case *array.MonthDayNanoInterval:
		return func(dst []byte, row int) []byte { return types.AppendInterval(dst, packed(column.Value(row))) }
	}
	panic("no result has a column of " + column.DataType().String())
}

func packed(v arrow.MonthDayNanoInterval) types.Int128 {
	return types.PackInterval(v.Months, v.Days, v.Nanoseconds/types.NanosPerMicro)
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
