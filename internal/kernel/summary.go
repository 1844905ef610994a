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
	// A NULL's slot holds zero, which matters only if it is the least or the greatest.
	if low, high = rangeOf(v.I64); v.Valid == nil || low != 0 && high != 0 {
		return low, high, low <= high
	}
	// Each NULL then stands in for a value that is there.
	first := 0
	for first < len(v.I64) && v.IsNull(first) {
		first++
	}
	if first == len(v.I64) {
		return math.MaxInt64, math.MinInt64, false
	}
	var block [256]int64
	low, high = v.I64[first], v.I64[first]
	for at := 0; at < len(v.I64); at += len(block) {
		n := copy(block[:], v.I64[at:])
		for w, word := range v.Valid[at>>6 : vector.Words(at+n)] {
			for nulls := ^word; nulls != 0; nulls &= nulls - 1 {
				block[w<<6+bits.TrailingZeros64(nulls)] = low
			}
		}
		least, greatest := rangeOf(block[:n])
		low, high = min(low, least), max(high, greatest)
	}
	return low, high, true
}

// rangeOfPlain is the twin of rangeOf in Go.
func rangeOfPlain(values []int64) (low, high int64) {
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
