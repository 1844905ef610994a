// Package vector holds columns of values and batches of them. Numbers and
// validity bitmaps are laid out as Arrow's buffers. Text is a view of bytes
// that lie elsewhere, such as in a decompressed page, so it is never copied
// on its way through a stage.
package vector

import (
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/daftui/daftui/internal/types"
)

// BatchRows is the usual size of a batch: a few columns of it fit the L2 cache.
const BatchRows = 4096

// Vector is a column of values. Only the slice of its Layout is in use.
//
// A NULL's slot always holds the zero value, so sums, hashes and comparisons
// can run over all slots without looking at Valid.
type Vector struct {
	Type types.Type
	// Layout is Type.Layout(), except that a wide decimal whose values all fit
	// may be held as int64 where a function's contract says so.
	Layout types.Layout

	I64  []int64
	F64  []float64
	I128 []types.Int128
	Bool []bool
	Str  []string

	// Valid has a set bit for each row that is not NULL, or is nil if none is.
	// Bits past the last row mean nothing.
	Valid []uint64

	// Dict, if set, is a hint about a text vector: Str[i] is
	// Dict.Values[Codes[i]] in every row, NULLs too. It can always be ignored.
	Dict  *Dictionary
	Codes []uint32

	spareValid []uint64
}

// Dictionary is the values that a text vector's codes stand for. They need not be distinct.
type Dictionary struct {
	// ID is never used twice, so work done once per dictionary can be kept under it.
	ID     uint64
	Values []string
}

var dictionaries atomic.Uint64

// NewDictionary gives values a new identity.
func NewDictionary(values []string) *Dictionary {
	return &Dictionary{ID: dictionaries.Add(1), Values: values}
}

// New makes a vector of n zero values.
func New(t types.Type, n int) *Vector {
	v := &Vector{}
	v.Reset(t, n)
	return v
}

// Reset readies v for n values of type t, none of them NULL, and reuses its
// storage. The slots hold stale values until they are written.
func (v *Vector) Reset(t types.Type, n int) { v.ResetAs(t, t.Layout(), n) }

// ResetAs is Reset with a chosen layout.
func (v *Vector) ResetAs(t types.Type, layout types.Layout, n int) {
	v.Type, v.Layout, v.Valid, v.Dict = t, layout, nil, nil
	switch layout {
	case types.LayoutInt64:
		v.I64 = Resize(v.I64, n)
	case types.LayoutFloat64:
		v.F64 = Resize(v.F64, n)
	case types.LayoutInt128:
		v.I128 = Resize(v.I128, n)
	case types.LayoutBool:
		v.Bool = Resize(v.Bool, n)
	case types.LayoutString:
		v.Str = Resize(v.Str, n)
	}
}

// Truncate keeps the first n rows.
func (v *Vector) Truncate(n int) {
	valid := v.Valid
	v.ResetAs(v.Type, v.Layout, n)
	if valid != nil {
		v.Valid = valid[:Words(n)]
	}
}

// Resize gives a slice of n elements, in s's storage if that is large enough.
// It does not keep the contents.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, 2*cap(s)))
}

// Len is the number of rows.
func (v *Vector) Len() int {
	switch v.Layout {
	case types.LayoutFloat64:
		return len(v.F64)
	case types.LayoutInt128:
		return len(v.I128)
	case types.LayoutBool:
		return len(v.Bool)
	case types.LayoutString:
		return len(v.Str)
	case types.LayoutInt64:
	}
	return len(v.I64)
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return v.Valid != nil && v.Valid[i>>6]>>(i&63)&1 == 0 }

// Validity returns Valid for writing, and first makes it, all set, if it is nil.
func (v *Vector) Validity() []uint64 {
	if v.Valid == nil {
		v.spareValid = AllSet(v.spareValid, max(1, v.Len()))
		v.Valid = v.spareValid
	}
	return v.Valid
}

// AllSet gives a bitmap of n set bits, in the storage of words.
func AllSet(words []uint64, n int) []uint64 {
	words = Resize(words, Words(n))
	fill(words, ^uint64(0))
	return words
}

// ValueBytes is the size of one slot of a vector, apart from any text that it points to.
func ValueBytes(layout types.Layout) int {
	switch layout {
	case types.LayoutBool:
		return 1
	case types.LayoutInt128, types.LayoutString:
		return 16
	case types.LayoutInt64, types.LayoutFloat64:
	}
	return 8
}

// Words is the length of a bitmap of n bits.
func Words(n int) int { return (n + 63) >> 6 }

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) {
	v.Validity()[i>>6] &^= 1 << (i & 63)
	v.Dict = nil
	v.store(i, types.Value{})
}

// ZeroNulls zeroes the slots of NULLs, after a kernel has run over all rows.
func (v *Vector) ZeroNulls() {
	switch v.Layout {
	case types.LayoutInt64:
		zeroNulls(v.I64, v.Valid)
	case types.LayoutFloat64:
		zeroNulls(v.F64, v.Valid)
	case types.LayoutInt128:
		zeroNulls(v.I128, v.Valid)
	case types.LayoutBool:
		zeroNulls(v.Bool, v.Valid)
	case types.LayoutString:
		zeroNulls(v.Str, v.Valid)
	}
}

func zeroNulls[T any](values []T, valid []uint64) {
	var zero T
	for w, word := range valid {
		for nulls := ^word; nulls != 0; nulls &= nulls - 1 {
			i := w<<6 + bits.TrailingZeros64(nulls)
			if i >= len(values) {
				return
			}
			values[i] = zero
		}
	}
}

// Value copies row i out of the vector. It is not for hot loops.
func (v *Vector) Value(i int) types.Value {
	value := types.Value{Type: v.Type, Null: v.IsNull(i)}
	switch v.Layout {
	case types.LayoutInt64:
		if v.Type.Layout() == types.LayoutInt128 {
			value.I128 = types.Widen(v.I64[i])
		} else {
			value.I64 = v.I64[i]
		}
	case types.LayoutFloat64:
		value.F64 = v.F64[i]
	case types.LayoutInt128:
		value.I128 = v.I128[i]
	case types.LayoutBool:
		value.Bool = v.Bool[i]
	case types.LayoutString:
		value.Str = strings.Clone(v.Str[i])
	}
	return value
}

// Set writes row i. It is not for hot loops.
func (v *Vector) Set(i int, value types.Value) {
	if value.Null {
		v.SetNull(i)
		return
	}
	if v.Valid != nil {
		v.Valid[i>>6] |= 1 << (i & 63)
	}
	v.Dict = nil
	v.store(i, value)
}

func (v *Vector) store(i int, value types.Value) {
	switch v.Layout {
	case types.LayoutInt64:
		v.I64[i] = value.I64
	case types.LayoutFloat64:
		v.F64[i] = value.F64
	case types.LayoutInt128:
		v.I128[i] = value.I128
	case types.LayoutBool:
		v.Bool[i] = value.Bool
	case types.LayoutString:
		v.Str[i] = value.Str
	}
}

// Fill makes v n copies of a value.
func (v *Vector) Fill(value types.Value, n int) {
	v.Reset(value.Type, n)
	if value.Null {
		clear(v.Validity())
		value = types.Value{}
	}
	switch v.Layout {
	case types.LayoutInt64:
		fill(v.I64, value.I64)
	case types.LayoutFloat64:
		fill(v.F64, value.F64)
	case types.LayoutInt128:
		fill(v.I128, value.I128)
	case types.LayoutBool:
		fill(v.Bool, value.Bool)
	case types.LayoutString:
		fill(v.Str, value.Str)
	}
}

func fill[T any](values []T, value T) {
	const written = 16 // The rest is copied, in ever longer stretches.
	for i := range values[:min(len(values), written)] {
		values[i] = value
	}
	for done := written; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}

// FromValues makes a vector of the given values.
func FromValues(t types.Type, values ...types.Value) *Vector {
	v := New(t, len(values))
	for i, value := range values {
		v.Set(i, value)
	}
	return v
}

// Batch is rows in columns. It may have rows and no columns.
//
// A batch that is passed to a function is lent, text and all, until that
// function returns. The borrower does not write to it, and copies what it keeps.
type Batch struct {
	Columns []*Vector
	Rows    int
	// Elements is set only between a scan and the unnest that asked it for spans. If Elements[i] is not nil, then
	// column i is not lists but BIGINTs: the Span of each list's elements in that vector.
	Elements []*Vector
}

// NewBatch makes a batch of no rows with an empty vector for each column.
func NewBatch(columns int) *Batch {
	b := &Batch{Columns: make([]*Vector, columns)}
	for i := range b.Columns {
		b.Columns[i] = &Vector{}
	}
	return b
}

var identity = ascending(2 * BatchRows)

func ascending(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// AllRows is the selection 0, 1, ... n-1. It is shared, and must not be written.
func AllRows(n int) []int32 {
	if n > len(identity) {
		return ascending(n)
	}
	return slices.Clip(identity[:n])
}
