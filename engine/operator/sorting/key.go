// Package sorting orders rows: each worker writes sorted runs, which are then
// merged a range of keys at a time. It is not offered to other programs.
package sorting

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/daftui/daftui/engine/operator"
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

// encoder turns the keys of a row into bytes that compare as the row does. No
// row's bytes are a proper prefix of another's.
type encoder struct {
	keys  []Key
	bytes []byte
	ends  []int
	words []uint64
	out   vector.Vector
}

// encode lends the bytes of each row of a batch.
func (e *encoder) encode(b *vector.Batch) *vector.Vector {
	e.ends = vector.Resize(e.ends, b.Rows)
	e.bytes = vector.Resize(e.bytes, e.measure(b))
	for _, key := range e.keys {
		column := b.Columns[key.Column]
		for row, at := range e.ends {
			e.bytes[at] = byte(types.BoolToInt(column.IsNull(row) != key.NullsFirst))
			e.ends[row]++
		}
		if column.Layout == types.LayoutString {
			e.appendText(column.Str, byte(key.flips()))
			continue
		}
		e.words = leadingWords(column, e.words)
		e.appendWords(key.flips())
		if column.Layout == types.LayoutInt128 {
			for row := range e.words {
				e.words[row] = wideAt(column, row).Lo
			}
			e.appendWords(key.flips())
		}
	}
	e.out.Reset(types.Blob, b.Rows)
	start := 0
	for row, end := range e.ends {
		e.out.Str[row], start = operator.Text(e.bytes[start:end]), end
	}
	return &e.out
}

// measure leaves in ends where each row's bytes start, and gives their total.
func (e *encoder) measure(b *vector.Batch) int {
	clear(e.ends)
	fixed := 0
	for _, key := range e.keys {
		switch column := b.Columns[key.Column]; column.Layout {
		case types.LayoutString:
			fixed += 3
			for row := range e.ends {
				e.ends[row] += len(column.Str[row]) + strings.Count(column.Str[row], "\x00")
			}
		case types.LayoutInt128:
			fixed += 17
		default:
			fixed += 9
		}
	}
	total := 0
	for row, size := range e.ends {
		e.ends[row] = total
		total += size + fixed
	}
	return total
}

func (e *encoder) appendWords(flips uint64) {
	for row, at := range e.ends {
		binary.BigEndian.PutUint64(e.bytes[at:], e.words[row]^flips)
		e.ends[row] += 8
	}
}

// appendText writes a zero byte as 0, 1 and ends the text with 0, 0.
func (e *encoder) appendText(values []string, flips byte) {
	for row, at := range e.ends {
		out := e.bytes[at:at]
		for text, more := values[row], true; more; {
			var part string
			part, text, more = strings.Cut(text, "\x00")
			out = append(append(out, part...), 0, byte(types.BoolToInt(more)))
		}
		if flips != 0 {
			for i := range out {
				out[i] ^= flips
			}
		}
		e.ends[row] += len(out)
	}
}

// decodeFirst reads the first key back from a row's bytes. Its type must be one that can have a threshold.
func decodeFirst(bytes string, key Key, t types.Type) types.Value {
	if (bytes[0] == 0) == key.NullsFirst {
		return types.NullOf(t)
	}
	if t.Layout() != types.LayoutString {
		return ValueOfWord(wordAt(bytes, 1)^key.flips(), t)
	}
	var text []byte
	for at, flips := 1, byte(key.flips()); bytes[at] != flips || bytes[at+1] != flips; at++ {
		text = append(text, bytes[at]^flips)
		at += types.BoolToInt(bytes[at] == flips)
	}
	return types.Value{Type: t, Str: string(text)}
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

// OrderWords fills words with numbers that never order two values of a column
// the wrong way round, and that tell most values apart.
func OrderWords(column *vector.Vector, words []uint64) {
	if column.Layout != types.LayoutInt128 {
		leadingWords(column, words)
		return
	}
	for row := range words {
		value := wideAt(column, row)
		if words[row] = value.Lo ^ signBit; value.Hi != int64(value.Lo)>>63 {
			words[row] = ^uint64(value.Hi >> 63)
		}
	}
}

// leadingWords gives numbers that never order two values the wrong way round.
// They are exact for all but text and 128-bit values.
func leadingWords(column *vector.Vector, words []uint64) []uint64 {
	words = vector.Resize(words, column.Len())
	switch column.Layout {
	case types.LayoutInt64:
		for row, value := range column.I64 {
			words[row] = uint64(value) ^ signBit
		}
	case types.LayoutFloat64:
		for row, value := range column.F64 {
			bits := kernel.FloatKey(value)
			words[row] = bits ^ (uint64(int64(bits)>>63) | signBit)
		}
	case types.LayoutBool:
		for row, value := range column.Bool {
			words[row] = uint64(types.BoolToInt(value))
		}
	case types.LayoutInt128:
		for row := range words {
			words[row] = uint64(wideAt(column, row).Hi) ^ signBit
		}
	case types.LayoutString:
		for row, text := range column.Str {
			words[row] = wordAt(text, 0)
		}
	}
	return words
}

// wordAt reads eight bytes from depth on, with zeros past the end.
func wordAt(key string, depth int) uint64 {
	over := depth + 8 - len(key)
	switch {
	case over <= 0:
		return binary.BigEndian.Uint64([]byte(key[depth : depth+8]))
	case len(key) >= 8:
		return binary.BigEndian.Uint64([]byte(key[len(key)-8:])) << (8 * over)
	}
	var word uint64
	for i := depth; i < len(key); i++ {
		word |= uint64(key[i]) << (56 - 8*(i-depth))
	}
	return word
}
