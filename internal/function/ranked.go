package function

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// RankedName is the name of the functions that Ranked makes.
const RankedName = "ranked"

// Direction is how Ranked sorts by a key.
type Direction struct{ Descending, NullsFirst bool }

// Ranked packs a value and its keys into a blob that sorts as the keys do. The least blob of a
// group then holds the value of its first row, without a sort. The arguments are the value, the
// keys, and a constant that names the directions, so that calls which differ in them are not equal.
func Ranked(args []types.Type, directions []Direction) *Bound {
	pack := func(c *Call) string {
		out := c.buffer()
		for i, direction := range directions {
			out = c.appendSortKey(out, i+1, direction)
		}
		start := len(out)
		if !c.isNull(0) {
			out = c.appendRaw(append(out, 1), 0)
		}
		return c.keep(binary.LittleEndian.AppendUint32(out, uint32(len(out)-start)))
	}
	traits := Traits{PacksValue: true}
	if len(directions) > 0 {
		traits.FirstDirection = directions[0]
	}
	usual := func(c *Call) bool { return len(directions) == 1 && c.packByNumber(directions[0]) }
	return &Bound{Name: RankedName, Traits: traits, Params: args, Result: blob, NewKernel: quickly(usual, each(pack))}
}

// packByNumber packs a whole batch in one piece, if the key is a word, the value is a word or text, and none is NULL.
func (c *Call) packByNumber(direction Direction) bool {
	const before, after = 1 + 8 + 1, 4 // The key and two markers; the value's size.
	value, key, out := c.Args[0], c.Args[1], c.Out.Str
	isWord := func(a Arg) bool { return a.Layout == types.LayoutInt64 || a.Layout == types.LayoutFloat64 }
	isFull := func(a Arg) bool { return !a.Constant && kernel.CountNulls(a.Vector) == 0 }
	isText := value.Layout == types.LayoutString
	if !isWord(key) || !isWord(value) && !isText || !isFull(key) || !isFull(value) || c.Out.Valid != nil {
		return false
	}
	size := len(out) * (before + after + 8*types.BoolToInt(!isText))
	for i := 0; isText && i < len(out); i++ {
		size += len(value.Str[i])
	}
	if c.Text.made+size > c.Text.Room {
		return false
	}
	rest, flip := slices.Grow(c.buffer(), size)[:size], -uint64(types.BoolToInt(direction.Descending))
	c.keep(rest)
	for row := range out {
		front, end := (*[before]byte)(rest), before+8
		front[0], front[before-1] = 1, 1
		binary.BigEndian.PutUint64(front[1:], sortingWord(key.Vector, row)^flip)
		switch {
		case isText:
			end = before + copy(rest[before:], value.Str[row])
		case value.Layout == types.LayoutInt64:
			binary.LittleEndian.PutUint64(rest[before:], uint64(value.I64[row]))
		default:
			binary.LittleEndian.PutUint64(rest[before:], math.Float64bits(value.F64[row]))
		}
		binary.LittleEndian.PutUint32(rest[end:], uint32(end-before+1))
		out[row], rest = stringOf(rest[:end+after]), rest[end+after:]
	}
	return true
}

const signBit = 1 << 63

// sortingWord sorts, unsigned, as an integer or a double does.
func sortingWord(v *vector.Vector, row int) uint64 {
	if v.Layout == types.LayoutInt64 {
		return uint64(v.I64[row]) ^ signBit
	}
	key := kernel.FloatKey(v.F64[row])
	return key ^ (uint64(int64(key)>>63) | signBit)
}

func (c *Call) appendSortKey(out []byte, arg int, direction Direction) []byte {
	if c.isNull(arg) {
		return append(out, byte(2*types.BoolToInt(!direction.NullsFirst)))
	}
	out = append(out, 1)
	a, row, flip := c.Args[arg], c.row&c.Args[arg].mask(), -uint64(types.BoolToInt(direction.Descending))
	switch a.Layout {
	case types.LayoutInt64, types.LayoutFloat64:
		return binary.BigEndian.AppendUint64(out, sortingWord(a.Vector, row)^flip)
	case types.LayoutInt128:
		v := a.I128[row]
		if a.Type == interval {
			v = types.IntervalSpan(v)
		}
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(out, uint64(v.Hi)^signBit^flip), v.Lo^flip)
	case types.LayoutBool:
		return append(out, byte(types.BoolToInt(a.Bool[row]))^byte(flip))
	case types.LayoutString:
	}
	// Two zero bytes mark the end of the text. A zero byte within it is escaped as zero, one, which keeps the order.
	text := bytesOf(a.Str[row])
	if bytes.IndexByte(text, 0) < 0 {
		for ; len(text) >= 8; text = text[8:] {
			out = binary.LittleEndian.AppendUint64(out, binary.LittleEndian.Uint64(text)^flip)
		}
	}
	for _, b := range text {
		if out = append(out, b^byte(flip)); b == 0 {
			out = append(out, 1^byte(flip))
		}
	}
	return append(out, byte(flip), byte(flip))
}

func (c *Call) appendRaw(out []byte, arg int) []byte {
	switch a, row := c.Args[arg], c.row&c.Args[arg].mask(); a.Layout {
	case types.LayoutInt64:
		return binary.LittleEndian.AppendUint64(out, uint64(a.I64[row]))
	case types.LayoutFloat64:
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(a.F64[row]))
	case types.LayoutInt128:
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(out, a.I128[row].Lo),
			uint64(a.I128[row].Hi))
	case types.LayoutBool:
		return append(out, byte(types.BoolToInt(a.Bool[row])))
	default:
		return append(out, a.Str[row]...)
	}
}

// Unranked takes the value, of type t, out of a blob that Ranked made.
func Unranked(t types.Type) *Bound {
	word := func(raw string) uint64 { return binary.LittleEndian.Uint64(bytesOf(raw)) }
	kernels := [...]func() Kernel{
		types.LayoutInt64:   unpack(func(raw string) int64 { return int64(word(raw)) }),
		types.LayoutFloat64: unpack(func(raw string) float64 { return math.Float64frombits(word(raw)) }),
		types.LayoutInt128: unpack(func(raw string) types.Int128 {
			return types.Int128{Lo: word(raw), Hi: int64(word(raw[8:]))}
		}),
		types.LayoutBool:   unpack(func(raw string) bool { return raw[0] != 0 }),
		types.LayoutString: unpack(func(raw string) string { return raw }),
	}
	return &Bound{Name: "value", Params: takes{blob}, Result: t, Strict: true, NewKernel: kernels[t.Layout()]}
}

func unpack[R scalar](read func(raw string) R) func() Kernel {
	return each1(func(c *Call, packed string) (value R) {
		end, size := len(packed)-4, 0
		if packed != "" { // A dictionary has the empty blob for a NULL.
			size = int(binary.LittleEndian.Uint32(bytesOf(packed[end:])))
		}
		if size == 0 {
			c.null()
			return value
		}
		return read(packed[end-size+1 : end])
	})
}
