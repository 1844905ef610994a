package export

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"github.com/daftui/daftui/internal/types"
)

// storedValues is a column chunk's values as Parquet stores them: those that are not NULL, as words or as bytes.
type storedValues struct {
	words    []uint64
	texts    []string
	variants variantEncoder
}

func (v *storedValues) reset() {
	clear(v.texts) // They would keep their batches alive.
	v.words, v.texts = v.words[:0], v.texts[:0]
}

// add appends some rows of a leaf's array. Text is not copied, so the batch must outlive the chunk's encoding.
func (v *storedValues) add(leaf *parquetLeaf, column arrow.Array, rows []int32) {
	switch column := column.(type) {
	case *array.Boolean:
		v.words = appendRows(v.words, rows, func(row int) uint64 { return uint64(types.BoolToInt(column.Value(row))) })
	case *array.Int16:
		v.words = appendIntegers(v.words, rows, column.Int16Values())
	case *array.Int32:
		v.words = appendIntegers(v.words, rows, column.Int32Values())
	case *array.Int64:
		v.words = appendIntegers(v.words, rows, column.Int64Values())
	case *array.Date32:
		v.words = appendIntegers(v.words, rows, column.Date32Values())
	case *array.Time64:
		v.words = appendIntegers(v.words, rows, column.Time64Values())
	case *array.Timestamp:
		v.words = appendIntegers(v.words, rows, column.TimestampValues())
	case *array.Float32:
		v.words = appendRows(v.words, rows, func(row int) uint64 { return uint64(math.Float32bits(column.Value(row))) })
	case *array.Float64:
		v.words = appendRows(v.words, rows, func(row int) uint64 { return math.Float64bits(column.Value(row)) })
	case *array.Decimal128:
		v.addDecimals(rows, column.Values(), column.DataType().(*arrow.Decimal128Type).Precision)
	case *array.String:
		v.texts = appendRows(v.texts, rows, column.Value)
	case *array.Binary:
		v.texts = appendRows(v.texts, rows, column.ValueString)
	case *array.FixedSizeBinary:
		v.texts = appendRows(v.texts, rows, func(row int) string { return view(column.Value(row)) })
	case *array.MonthDayNanoInterval:
		v.addIntervals(leaf.form, column, rows)
	case *array.LargeString:
		v.addSpelled(rows, func(dst []byte, row int) []byte {
			if leaf.form == asVariantMetadata {
				return v.variants.appendMetadata(dst, column.Value(row))
			}
			return v.variants.appendValue(dst, column.Value(row))
		})
	default: // A column of mixed types is text.
		v.addSpelled(rows, Spell(column))
	}
}

func (v *storedValues) addDecimals(rows []int32, values []decimal128.Num, precision int32) {
	if precision <= types.MaxNarrowPrecision {
		v.words = appendRows(v.words, rows, func(row int) uint64 { return values[row].LowBits() })
		return
	}
	v.addSpelled(rows, func(dst []byte, row int) []byte {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(values[row].HighBits())),
			values[row].LowBits())
	})
}

func (v *storedValues) addSpelled(rows []int32, spell Speller) {
	var all []byte
	v.texts = appendRows(v.texts, rows, func(row int) string {
		start := len(all)
		all = spell(all, row)
		return view(all[start:]) // Appending never changes what is there.
	})
}

func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func appendRows[T any](to []T, rows []int32, value func(row int) T) []T {
	to = slices.Grow(to, len(rows))
	for _, row := range rows {
		to = append(to, value(int(row)))
	}
	return to
}

func appendIntegers[T ~int16 | ~int32 | ~int64](to []uint64, rows []int32, values []T) []uint64 {
	return appendRows(to, rows, func(row int) uint64 { return uint64(values[row]) })
}
