package kernel

import (
	"sync/atomic"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Threshold is the worst value of a sort's first key that can still be among
// the rows of its LIMIT. Sorters tighten it while scans read it, all at once.
type Threshold struct {
	Descending, NullsFirst bool
	worst                  atomic.Pointer[types.Value]
}

// HasThreshold reports whether a key of this type can have a threshold.
func HasThreshold(t types.Type) bool {
	layout := t.Layout()
	return layout == types.LayoutInt64 || layout == types.LayoutFloat64 || layout == types.LayoutString
}

// Tighten says that no row that sorts after value is wanted. The value is not NULL.
func (t *Threshold) Tighten(value types.Value) {
	for {
		worst := t.worst.Load()
		if worst != nil && !t.after(types.Compare(*worst, value)) || t.worst.CompareAndSwap(worst, &value) {
			return
		}
	}
}

func (t *Threshold) after(order int) bool { return order != 0 && (order < 0) == t.Descending }

// IsSet reports whether the threshold excludes anything yet.
func (t *Threshold) IsSet() bool { return t.worst.Load() != nil }

// Excludes reports whether no value from low to high is wanted. It says nothing of NULLs.
func (t *Threshold) Excludes(low, high types.Value) bool {
	worst := t.worst.Load()
	return worst != nil && t.after(types.Compare(low, *worst)) && t.after(types.Compare(high, *worst))
}

// Select lists, in out's storage, the rows of v that may be wanted. It may keep NULLs that are not.
func (t *Threshold) Select(v *vector.Vector, out []int32) []int32 {
	out = vector.Resize(out, v.Len())
	worst, kept := t.worst.Load(), 0
	switch {
	case worst == nil:
		kept = copy(out, vector.AllRows(len(out)))
	case v.Valid != nil && t.NullsFirst:
		for row := range out {
			out[kept] = int32(row)
			kept += types.BoolToInt(v.IsNull(row) || !t.after(types.Compare(v.Value(row), *worst)))
		}
	case v.Layout == types.LayoutInt64 && t.Descending:
		kept = SelectRange(v.I64, worst.I64, 1<<63-1-uint64(worst.I64), out)
	case v.Layout == types.LayoutInt64:
		kept = SelectRange(v.I64, -1<<63, 1<<63+uint64(worst.I64), out)
	case v.Layout == types.LayoutFloat64:
		for row, value := range v.F64 {
			out[kept] = int32(row)
			kept += types.BoolToInt(!t.after(types.CompareFloats(value, worst.F64)))
		}
	default:
		for row, text := range v.Str {
			out[kept] = int32(row)
			kept += types.BoolToInt(t.Descending && text >= worst.Str || !t.Descending && text <= worst.Str)
		}
	}
	return out[:kept]
}
