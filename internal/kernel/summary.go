package kernel

import (
	"math"
	"math/bits"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// CountNulls counts the NULLs of a vector.
func CountNulls(v *vector.Vector) int {
	if v.Valid == nil {
		return 0
	}
	n, nulls := v.Len(), 0
	for _, word := range v.Valid[:n>>6] {
		nulls += bits.OnesCount64(^word)
	}
	if n&63 != 0 {
		nulls += bits.OnesCount64(^v.Valid[n>>6] << (64 - n&63))
	}
	return nulls
}

// Range gives the least and greatest value of a vector held as int64, if it has any.
func Range(v *vector.Vector) (low, high int64, found bool) {
	low, high = math.MaxInt64, math.MinInt64
	if v.Valid == nil {
		low, high = rangeOf(v.I64)
		return low, high, low <= high
	}
	for i, x := range v.I64 {
		if !v.IsNull(i) {
			low, high = min(low, x), max(high, x)
		}
	}
	return low, high, low <= high
}

func rangeOf(values []int64) (low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d := values[0], values[1], values[2], values[3]
		low, high = min(low, min(min(a, b), min(c, d))), max(high, max(max(a, b), max(c, d)))
	}
	for _, x := range values {
		low, high = min(low, x), max(high, x)
	}
	return low, high
}

// Summary describes some values of one column.
type Summary struct {
	HasNulls bool
	// Ranged is set for a column held as int64 that has a value. Min and Max are then its least and greatest.
	Ranged   bool
	Min, Max int64
}

// Summarize describes a vector.
func Summarize(v *vector.Vector) Summary {
	s := Summary{HasNulls: CountNulls(v) > 0}
	if v.Layout == types.LayoutInt64 {
		s.Min, s.Max, s.Ranged = Range(v)
	}
	return s
}

// Merge takes in the summary of other values.
func (s *Summary) Merge(other Summary) {
	s.HasNulls = s.HasNulls || other.HasNulls
	if other.Ranged && s.Ranged {
		s.Min, s.Max = min(s.Min, other.Min), max(s.Max, other.Max)
	} else if other.Ranged {
		s.Min, s.Max, s.Ranged = other.Min, other.Max, true
	}
}
