package vector

import "github.com/daftui/daftui/internal/types"

// Gather makes v the given rows of from, which must be another vector. Text is not copied.
func (v *Vector) Gather(from *Vector, rows []int32) {
	v.ResetAs(from.Type, from.Layout, len(rows))
	switch from.Layout {
	case types.LayoutInt64:
		GatherSlice(v.I64, from.I64, rows)
	case types.LayoutFloat64:
		GatherSlice(v.F64, from.F64, rows)
	case types.LayoutInt128:
		GatherSlice(v.I128, from.I128, rows)
	case types.LayoutBool:
		GatherSlice(v.Bool, from.Bool, rows)
	case types.LayoutString:
		GatherSlice(v.Str, from.Str, rows)
		if from.Dict != nil {
			v.Dict, v.Codes = from.Dict, Resize(v.Codes, len(rows))
			GatherSlice(v.Codes, from.Codes, rows)
		}
	}
	v.GatherNulls(0, from.Valid, rows)
}

// GatherSlice sets to[i] to from[rows[i]].
func GatherSlice[T any](to, from []T, rows []int32) {
	to = to[:len(rows)]
	for i, row := range rows {
		to[i] = from[row]
	}
}

// GatherBits sets bit i of to from bit rows[i] of from.
func GatherBits(to, from []uint64, rows []int32) {
	for w := 0; len(rows) > 0; w++ {
		n := min(64, len(rows))
		to[w], rows = gatherWord(from, rows[:n]), rows[n:]
	}
}

// gatherWordPlain gives the bits of from at up to 64 rows. It is the twin of gatherWord in Go.
func gatherWordPlain(from []uint64, rows []int32) (word uint64) {
	for i := len(rows) - 1; i >= 0; i-- {
		word = 2*word + from[rows[i]>>6]>>(rows[i]&63)&1
	}
	return word
}

// NullsAt has bit i set if rows[i], of at most 64, is NULL by a validity bitmap.
func NullsAt(valid []uint64, rows []int32) uint64 {
	if valid == nil {
		return 0
	}
	return ^gatherWord(valid, rows) & (1<<len(rows) - 1)
}

// GatherNulls marks row at+i as NULL if bit rows[i] of valid is clear. A vector that gets no NULL gets no bitmap,
// so that the rows which a filter has rid of NULLs take the quick loops from there on.
func (v *Vector) GatherNulls(at int, valid []uint64, rows []int32) {
	for valid != nil && len(rows) > 0 {
		n := min(64-at&63, len(rows))
		if nulls := NullsAt(valid, rows[:n]); nulls != 0 {
			v.Validity()[at>>6] &^= nulls << (at & 63)
		}
		at, rows = at+n, rows[n:]
	}
}

// Gather makes b the given rows of from, which has as many columns.
func (b *Batch) Gather(from *Batch, rows []int32) {
	for i, column := range from.Columns {
		b.Columns[i].Gather(column, rows)
	}
	b.Rows = len(rows)
}

// CopyRows copies n rows of from, starting at first, over rows of v that are not NULL, starting at at. Text is not
// copied.
func (v *Vector) CopyRows(at int, from *Vector, first, n int) {
	switch end := first + n; from.Layout {
	case types.LayoutInt64:
		copy(v.I64[at:], from.I64[first:end])
	case types.LayoutFloat64:
		copy(v.F64[at:], from.F64[first:end])
	case types.LayoutInt128:
		copy(v.I128[at:], from.I128[first:end])
	case types.LayoutBool:
		copy(v.Bool[at:], from.Bool[first:end])
	case types.LayoutString:
		copy(v.Str[at:], from.Str[first:end])
	}
	v.CopyNulls(at, from, first, n)
}

// CopyNulls marks as NULL the rows of v, starting at at, whose partners are among n rows of from, starting at first.
func (v *Vector) CopyNulls(at int, from *Vector, first, n int) {
	if from.Valid == nil {
		return
	}
	valid := v.Validity()
	if (at|first)&63 == 0 {
		for ; n >= 64; at, first, n = at+64, first+64, n-64 {
			valid[at>>6] &= from.Valid[first>>6]
		}
	}
	for i := range n {
		valid[(at+i)>>6] &^= ^from.Valid[(first+i)>>6] >> ((first + i) & 63) & 1 << ((at + i) & 63)
	}
}

// View makes v share n rows of from, starting at first.
// A vector that has been a view must not be Reset: it would write into from.
func (v *Vector) View(from *Vector, first, n int) {
	v.Type, v.Layout, v.Valid, v.Dict = from.Type, from.Layout, nil, nil
	switch end := first + n; from.Layout {
	case types.LayoutInt64:
		v.I64 = from.I64[first:end]
	case types.LayoutFloat64:
		v.F64 = from.F64[first:end]
	case types.LayoutInt128:
		v.I128 = from.I128[first:end]
	case types.LayoutBool:
		v.Bool = from.Bool[first:end]
	case types.LayoutString:
		v.Str = from.Str[first:end]
	}
	if from.Valid == nil {
		return
	}
	words, shift := from.Valid[first>>6:Words(first+n)], first&63
	if v.Valid = words; shift == 0 {
		return
	}
	v.spareValid = Resize(v.spareValid, Words(n))
	v.Valid = v.spareValid
	for w := range v.Valid {
		if v.Valid[w] = words[w] >> shift; w+1 < len(words) {
			v.Valid[w] |= words[w+1] << (64 - shift)
		}
	}
}

// Slice lends n rows of from, starting at first, and copies no value. It gives from itself if those are all of its
// rows, and otherwise b, whose vectors become views.
func (b *Batch) Slice(from *Batch, first, n int) *Batch {
	if n == from.Rows {
		return from
	}
	for len(b.Columns) < len(from.Columns) {
		b.Columns = append(b.Columns, &Vector{})
	}
	b.Columns, b.Rows = b.Columns[:len(from.Columns)], n
	for i, column := range from.Columns {
		v := b.Columns[i]
		if v.View(column, first, n); column.Dict != nil {
			v.Dict, v.Codes = column.Dict, column.Codes[first:first+n]
		}
	}
	return b
}
