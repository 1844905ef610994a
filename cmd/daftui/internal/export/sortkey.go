package export

import (
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// SortKey gives a column's values as bytes that sort as the values do, and are equal where they are. NULL sorts last.
// The bytes are those by which the engine orders the elements of a list.
func SortKey(column arrow.Array) Speller { return orNull(column, nested.Null, valueKey(column)) }

func valueKey(column arrow.Array) Speller {
	switch column := column.(type) {
	case *array.SparseUnion:
		return spellMixed(column, mixedKey)
	case *array.Boolean:
		return keyOf(column.Value, nested.AppendBool)
	case *array.Int16:
		return integerKey(column.Value)
	case *array.Int32:
		return integerKey(column.Value)
	case *array.Int64:
		return integerKey(column.Value)
	case *array.Date32:
		return integerKey(column.Value)
	case *array.Time64:
		return integerKey(column.Value)
	case *array.Timestamp:
		return integerKey(column.Value)
	case *array.Float32:
		return func(dst []byte, row int) []byte { return appendFloatKey(dst, float64(column.Value(row))) }
	case *array.Float64:
		return keyOf(column.Value, appendFloatKey)
	case *array.Decimal128:
		return func(dst []byte, row int) []byte {
			return nested.AppendInt128(dst, column.Value(row).HighBits(), column.Value(row).LowBits())
		}
	case *array.MonthDayNanoInterval:
		return func(dst []byte, row int) []byte {
			span := types.IntervalSpan(packed(column.Value(row)))
			return nested.AppendInt128(dst, span.Hi, span.Lo)
		}
	case *array.Binary:
		return keyOf(column.ValueString, nested.AppendText)
	case *array.String:
		return keyOf(column.Value, nested.AppendText)
	case *array.LargeString:
		return keyOf(column.Value, nested.AppendText)
	case *array.FixedSizeBinary:
		return func(dst []byte, row int) []byte { return nested.AppendText(dst, string(column.Value(row))) }
	case *array.Struct:
		return structKey(column)
	case array.ListLike:
		element := SortKey(column.ListValues())
		return func(dst []byte, row int) []byte {
			dst = nested.AppendOpen(dst)
			for at, end := column.ValueOffsets(row); at < end; at++ {
				dst = element(dst, int(at))
			}
			return nested.AppendClose(dst)
		}
	}
	panic("no result has a column of " + column.DataType().String())
}

func keyOf[T any](value func(row int) T, appendKey func([]byte, T) []byte) Speller {
	return func(dst []byte, row int) []byte { return appendKey(dst, value(row)) }
}

func integerKey[T ~int16 | ~int32 | ~int64](value func(row int) T) Speller {
	return func(dst []byte, row int) []byte { return nested.AppendInt(dst, int64(value(row))) }
}

// appendFloatKey makes the two zeros equal.
func appendFloatKey(dst []byte, x float64) []byte {
	if x == 0 {
		return nested.AppendFloat(dst, 0)
	}
	return nested.AppendFloat(dst, x)
}

func structKey(column *array.Struct) Speller {
	fields := make([]Speller, column.NumField())
	for i := range fields {
		fields[i] = SortKey(column.Field(i))
	}
	return func(dst []byte, row int) []byte {
		dst = nested.AppendOpen(dst)
		for _, field := range fields {
			dst = field(dst, row)
		}
		return nested.AppendClose(dst)
	}
}

// mixedKey orders as SQLite does: numbers by their value, then text, then blobs. An integer is the nearest double,
// and then what that misses.
func mixedKey(member arrow.Array) Speller {
	const numbers, texts, blobs = 0, 1, 2
	key := valueKey(member)
	switch member := member.(type) {
	case *array.Int64:
		return func(dst []byte, row int) []byte {
			value := member.Value(row)
			nearest, missed := float64(value), value-math.MaxInt64-1
			if nearest < 1<<63 {
				missed = value - int64(nearest)
			}
			return nested.AppendInt(appendFloatKey(append(dst, numbers), nearest), missed)
		}
	case *array.Float64:
		return func(dst []byte, row int) []byte { return nested.AppendInt(key(append(dst, numbers), row), 0) }
	case *array.String:
		return func(dst []byte, row int) []byte { return key(append(dst, texts), row) }
	}
	return func(dst []byte, row int) []byte { return key(append(dst, blobs), row) }
}
