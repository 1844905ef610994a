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
	// levels is 1 for each row that has a value, and else 0.
	levels []uint32
	words  []uint64
	texts  []string
}

func (v *storedValues) reset() {
	clear(v.texts) // They would keep their batches alive.
	v.levels, v.words, v.texts = v.levels[:0], v.words[:0], v.texts[:0]
}

// add appends a batch's column. Text is not copied, so the batch must outlive the chunk's encoding.
func (v *storedValues) add(column arrow.Array) {
	first := len(v.levels)
	v.levels = slices.Grow(v.levels, column.Len())[:first+column.Len()]
	levels := v.levels[first:]
	for row := range levels {
		levels[row] = 1
	}
	if mayHaveNulls(column) {
		isNull := NullTest(column)
		for row := range levels {
			levels[row] = uint32(types.BoolToInt(!isNull(row)))
		}
	}
	switch column := column.(type) {
	case *array.Boolean:
		v.words = appendPresent(v.words, levels, func(row int) uint64 {
			return uint64(types.BoolToInt(column.Value(row)))
		})
	case *array.Int8:
		v.words = appendIntegers(v.words, levels, column.Int8Values())
	case *array.Int16:
		v.words = appendIntegers(v.words, levels, column.Int16Values())
	case *array.Int32:
		v.words = appendIntegers(v.words, levels, column.Int32Values())
	case *array.Int64:
		v.words = appendIntegers(v.words, levels, column.Int64Values())
	case *array.Date32:
		v.words = appendIntegers(v.words, levels, column.Date32Values())
	case *array.Float32:
		v.words = appendPresent(v.words, levels, func(row int) uint64 {
			return uint64(math.Float32bits(column.Value(row)))
		})
	case *array.Float64:
		v.words = appendPresent(v.words, levels, func(row int) uint64 { return math.Float64bits(column.Value(row)) })
	case *array.Time64:
		unit := column.DataType().(*arrow.Time64Type).Unit
		v.words = appendPresent(v.words, levels, func(row int) uint64 {
			return uint64(micros(int64(column.Value(row)), unit))
		})
	case *array.Timestamp:
		unit := column.DataType().(*arrow.TimestampType).Unit
		v.words = appendPresent(v.words, levels, func(row int) uint64 {
			return uint64(micros(int64(column.Value(row)), unit))
		})
	case *array.Decimal128:
		v.addDecimals(levels, column.Values(), column.DataType().(*arrow.Decimal128Type).Precision)
	case *array.String:
		v.texts = appendPresent(v.texts, levels, column.Value)
	case *array.Binary:
		v.texts = appendPresent(v.texts, levels, column.ValueString)
	default:
		v.addSpelled(levels, Spell(column))
	}
}

func (v *storedValues) addDecimals(levels []uint32, values []decimal128.Num, precision int32) {
	if precision <= types.MaxNarrowPrecision {
		v.words = appendPresent(v.words, levels, func(row int) uint64 { return values[row].LowBits() })
		return
	}
	v.addSpelled(levels, func(dst []byte, row int) []byte {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(values[row].HighBits())),
			values[row].LowBits())
	})
}

func (v *storedValues) addSpelled(levels []uint32, spell Speller) {
	var all []byte
	v.texts = appendPresent(v.texts, levels, func(row int) string {
		start := len(all)
		all = spell(all, row)
		return unsafe.String(unsafe.SliceData(all[start:]), len(all)-start) // Appending never changes what is there.
	})
}

func appendPresent[T any](to []T, levels []uint32, value func(row int) T) []T {
	for row, level := range levels {
		if level != 0 {
			to = append(to, value(row))
		}
	}
	return to
}

func appendIntegers[T ~int8 | ~int16 | ~int32 | ~int64](to []uint64, levels []uint32, values []T) []uint64 {
	return appendPresent(to, levels, func(row int) uint64 { return uint64(values[row]) })
}
