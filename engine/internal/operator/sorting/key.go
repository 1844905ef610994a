// Package sorting is an external merge sort. Each worker sorts what fits its allowance and writes it as a run. Runs are
// merged in passes until one page of each fits in memory. The last merge is cut into ranges of keys, which workers
// merge independently.
package sorting

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

const signBit = 1 << 63

// Key orders rows by the column at a position.
type Key struct {
	Column     int
	Descending bool
	NullsFirst bool
}

func (k Key) flips() uint64 {
	if k.Descending {
		return math.MaxUint64
	}
	return 0
}

// compareRows orders row i of one batch and row j of another, which have the keys at the same positions.
func compareRows(keys []Key, a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	for _, key := range keys {
		x, y := a[key.Column], b[key.Column]
		if xNull, yNull := x.IsNull(i), y.IsNull(j); xNull != yNull {
			return 1 - 2*types.BoolToInt(xNull == key.NullsFirst)
		}
		var order int
		switch x.Layout {
		case types.LayoutInt64:
			order = cmp.Compare(x.I64[i], y.I64[j])
		case types.LayoutString:
			order = strings.Compare(x.Str[i], y.Str[j])
		case types.LayoutFloat64:
			order = types.CompareFloats(x.F64[i], y.F64[j])
		case types.LayoutInt128:
			order = wideAt(x, i).Cmp(wideAt(y, j))
		case types.LayoutBool:
			order = types.BoolToInt(x.Bool[i]) - types.BoolToInt(y.Bool[j])
		}
		if order != 0 {
			return order * (1 - 2*types.BoolToInt(key.Descending))
		}
	}
	return 0
}

// ValueOfWord undoes OrderWords, for a type that is held as int64 or float64.
func ValueOfWord(word uint64, t types.Type) types.Value {
	if t.Layout() == types.LayoutFloat64 {
		return types.Value{Type: t, F64: math.Float64frombits(word ^ (uint64(int64(^word)>>63) | signBit))}
	}
	return types.Value{Type: t, I64: int64(word ^ signBit)}
}

func wideAt(column *vector.Vector, row int) types.Int128 {
	if column.Type.Kind == types.KindInterval {
		return types.IntervalSpan(column.I128[row])
	}
	return column.I128[row]
}

func floatWord(value float64) uint64 {
	bits := kernel.FloatKey(value)
	return bits ^ (uint64(int64(bits)>>63) | signBit)
}

// OrderWords fills words with numbers for a column's first rows, which never order two values
// the wrong way round. They are exact for all but text and values that do not fit an int64.
func OrderWords(column *vector.Vector, words []uint64) {
	switch column.Layout {
	case types.LayoutInt64:
		for row, value := range column.I64[:len(words)] {
			words[row] = uint64(value) ^ signBit
		}
	case types.LayoutFloat64:
		for row, value := range column.F64[:len(words)] {
			words[row] = floatWord(value)
		}
	case types.LayoutBool:
		for row, value := range column.Bool[:len(words)] {
			words[row] = uint64(types.BoolToInt(value))
		}
	case types.LayoutInt128:
		for row := range words {
			value := wideAt(column, row)
			if words[row] = value.Lo ^ signBit; value.Hi != int64(value.Lo)>>63 {
				words[row] = ^uint64(value.Hi >> 63)
			}
		}
	case types.LayoutString:
		for row, text := range column.Str[:len(words)] {
			words[row] = wordAt(text, 0)
		}
	}
}

// wordAt reads eight bytes from depth on, with zeros past the end.
func wordAt(text string, depth int) uint64 {
	over := depth + 8 - len(text)
	switch {
	case over <= 0:
		return binary.BigEndian.Uint64([]byte(text[depth : depth+8]))
	case len(text) >= 8:
		return binary.BigEndian.Uint64([]byte(text[len(text)-8:])) << (8 * over)
	}
	var word uint64
	for i := depth; i < len(text); i++ {
		word |= uint64(text[i]) << (56 - 8*(i-depth))
	}
	return word
}
