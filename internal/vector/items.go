package vector

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// ItemAppender appends the rows of v from first up to end as items of a nested value.
type ItemAppender func(dst []byte, v *Vector, first, end int) []byte

// ItemAppender chooses the appender for v's type and layout, so that it is chosen once for a batch.
func (v *Vector) ItemAppender() ItemAppender {
	switch {
	case v.Type.IsNested():
		return appendNestedItems
	case v.Type == types.Interval:
		return appendIntervalItems
	}
	return itemAppenders[v.Layout]
}

var itemAppenders = [...]ItemAppender{
	types.LayoutInt64: func(dst []byte, v *Vector, first, end int) []byte {
		return appendItems(dst, v, v.I64, first, end, nested.AppendInt)
	},
	types.LayoutFloat64: func(dst []byte, v *Vector, first, end int) []byte {
		return appendItems(dst, v, v.F64, first, end, nested.AppendFloat)
	},
	types.LayoutInt128: func(dst []byte, v *Vector, first, end int) []byte {
		return appendItems(dst, v, v.I128, first, end, func(dst []byte, wide types.Int128) []byte {
			return nested.AppendInt128(dst, wide.Hi, wide.Lo)
		})
	},
	types.LayoutBool: func(dst []byte, v *Vector, first, end int) []byte {
		return appendItems(dst, v, v.Bool, first, end, nested.AppendBool)
	},
	types.LayoutString: func(dst []byte, v *Vector, first, end int) []byte {
		return appendItems(dst, v, v.Str, first, end, nested.AppendText)
	},
}

func appendNestedItems(dst []byte, v *Vector, first, end int) []byte {
	return appendItems(dst, v, v.Str, first, end, nested.AppendNested)
}

func appendIntervalItems(dst []byte, v *Vector, first, end int) []byte {
	return appendItems(dst, v, v.I128, first, end, types.AppendIntervalItem)
}

func appendItems[T any](dst []byte, v *Vector, values []T, first, end int, add func([]byte, T) []byte) []byte {
	for row := first; row < end; row++ {
		if v.IsNull(row) {
			dst = nested.AppendNull(dst)
		} else {
			dst = add(dst, values[row])
		}
	}
	return dst
}

// SetItems makes v a vector of type t with a row for each item. Text and nested values are views of the items.
// The items may be v.Str itself.
func (v *Vector) SetItems(t types.Type, items []string) {
	v.Reset(t, len(items))
	switch {
	case t.IsNested():
		readItems(v, v.Str, items, nested.Body)
	case t == types.Interval:
		readItems(v, v.I128, items, types.IntervalItem)
	case v.Layout == types.LayoutInt64:
		readItems(v, v.I64, items, nested.Int)
	case v.Layout == types.LayoutFloat64:
		readItems(v, v.F64, items, nested.Float)
	case v.Layout == types.LayoutBool:
		readItems(v, v.Bool, items, nested.Bool)
	case v.Layout == types.LayoutString:
		readItems(v, v.Str, items, nested.Text)
	default:
		readItems(v, v.I128, items, func(item string) (wide types.Int128) {
			wide.Hi, wide.Lo = nested.Int128(item)
			return wide
		})
	}
}

func readItems[T any](v *Vector, values []T, items []string, read func(string) T) {
	var zero T
	for row, item := range items {
		if nested.IsNull(item) {
			values[row] = zero
			v.Validity()[row>>6] &^= 1 << (row & 63)
		} else {
			values[row] = read(item)
		}
	}
}

// Span packs the place and the number of a list's elements. A NULL has none. Each row's span begins where that of the
// row before ends.
func Span(first, count int32) int64 { return int64(first)<<32 | int64(count) }

// UnpackSpan is the inverse of Span.
func UnpackSpan(span int64) (first, count int32) { return int32(span >> 32), int32(span) }
