package column

import (
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Window is consecutive rows of one column, before any filter. A scan picks from it the rows that pass,
// to make a batch. Dictionary-coded values stay codes until they are picked.
type Window struct {
	Rows int
	// Values has a value for each row, unless Codes is set. Then it is the
	// dictionary, in which a NULL has a code too.
	Values *vector.Vector
	Codes  []uint32
	// Valid is nil if no row is NULL.
	Valid []uint64
	// Dictionary is the identity of the dictionary, which holds for as long as its values do.
	Dictionary *vector.Dictionary
}

// Pick gives the given rows, or all if rows is nil, in spare or in the window's own vector.
func (w *Window) Pick(rows []int32, spare *vector.Vector) *vector.Vector {
	if rows == nil && w.Codes == nil {
		return w.Values
	}
	n := len(rows)
	if rows == nil {
		n = w.Rows
	}
	spare.ResetAs(w.Values.Type, w.Values.Layout, n)
	w.CopyTo(spare, 0, rows)
	return spare
}

// CopyTo writes the given rows, or all if rows is nil, to v at a position. The vector
// must be long enough, and since its Reset have been written only before that position.
func (w *Window) CopyTo(v *vector.Vector, at int, rows []int32) {
	switch from := w.Values; from.Layout {
	case types.LayoutInt64:
		pick(v.I64[at:], from.I64, w.Codes, rows)
	case types.LayoutFloat64:
		pick(v.F64[at:], from.F64, w.Codes, rows)
	case types.LayoutInt128:
		pick(v.I128[at:], from.I128, w.Codes, rows)
	case types.LayoutBool:
		pick(v.Bool[at:], from.Bool, w.Codes, rows)
	case types.LayoutString:
		w.copyText(v, at, rows)
	}
	if w.Valid == nil {
		return
	}
	switch {
	case rows != nil:
		v.GatherNulls(at, w.Valid, rows)
	case at == 0 && w.Rows == v.Len():
		copy(v.Validity(), w.Valid)
	default:
		v.GatherNulls(at, w.Valid, vector.AllRows(w.Rows))
	}
}

func (w *Window) copyText(v *vector.Vector, at int, rows []int32) {
	if w.Codes == nil || at > 0 && v.Dict != w.Dictionary {
		v.Dict = nil
		pick(v.Str[at:], w.Values.Str, w.Codes, rows)
		return
	}
	if at == 0 {
		v.Dict, v.Codes = w.Dictionary, vector.Resize(v.Codes, len(v.Str))
	}
	n := pick(v.Codes[at:], w.Codes, nil, rows)
	pick(v.Str[at:], w.Values.Str, v.Codes[at:at+n], nil)
}

// pick sets to[i] to from[codes[rows[i]]], where nil codes or rows change nothing, and counts them.
func pick[T any](to, from []T, codes []uint32, rows []int32) int {
	switch {
	case rows == nil && codes == nil:
		return copy(to, from)
	case rows == nil:
		to = to[:len(codes)]
		for i, code := range codes {
			to[i] = from[code]
		}
		return len(codes)
	case codes == nil:
		vector.GatherSlice(to, from, rows)
	default:
		to = to[:len(rows)]
		for i, row := range rows {
			to[i] = from[codes[row]]
		}
	}
	return len(rows)
}

// SelectCoded lists, in out's storage, those of the given rows (all, if nil) whose
// code has a 1 in keep. The storage may be that of rows.
func (w *Window) SelectCoded(keep []uint8, rows, out []int32) []int32 {
	// Rows are looked up 64 at a time, and only then listed. In one loop each lookup
	// would wait for the one before, on machines where loads may not pass stores.
	kept, all := 0, rows == nil
	if all {
		rows = vector.AllRows(w.Rows)
	}
	out = out[:len(rows)]
	for first := 0; first < len(rows); first += 64 {
		part := rows[first:min(first+64, len(rows))]
		var passed uint64
		if all {
			passed = keptCodes(keep, w.Codes[first:][:len(part)])
		} else {
			passed = keptRows(keep, w.Codes, part)
		}
		kept += kernel.KeepMarked(out[kept:], part, passed)
	}
	return out[:kept]
}

// keptCodes has bit i set if keep has a 1 for code i of at most 64.
func keptCodes(keep []uint8, codes []uint32) (passed uint64) {
	for ; len(codes) >= 4; codes = codes[:len(codes)-4] {
		c := (*[4]uint32)(codes[len(codes)-4:])
		passed = passed<<4 + uint64(keep[c[0]]) + 2*uint64(keep[c[1]]) + 4*(uint64(keep[c[2]])+2*uint64(keep[c[3]]))
	}
	for i := len(codes) - 1; i >= 0; i-- {
		passed = 2*passed + uint64(keep[codes[i]])
	}
	return passed
}

// keptRows is keptCodes for the codes of some rows.
func keptRows(keep []uint8, codes []uint32, rows []int32) (passed uint64) {
	for i := len(rows) - 1; i >= 0; i-- {
		passed = 2*passed + uint64(keep[codes[rows[i]]])
	}
	return passed
}

// Constant makes windows in which every row has one value.
type Constant struct {
	window Window
	value  vector.Vector
	zeros  []uint32
	nulls  []uint64
}

// Set changes the value.
func (c *Constant) Set(value types.Value) {
	c.value.Fill(value, 1)
	c.window = Window{Values: &c.value, Dictionary: vector.NewDictionary(c.value.Str)}
}

// Load gives a window of n rows.
func (c *Constant) Load(_ int64, n int) (*Window, error) {
	c.zeros = vector.Resize(c.zeros, n)
	c.window.Rows, c.window.Codes = n, c.zeros
	if c.value.IsNull(0) {
		c.nulls = vector.Resize(c.nulls, vector.Words(n))
		c.window.Valid = c.nulls
	}
	return &c.window, nil
}
