package prune

import (
	"math"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

// Union adds up the ranges of one column in a table's files or row groups, which come in the order of a scan.
type Union struct {
	all       Range
	unbounded bool
	// Parts counts the ranges that have values, and Ascents those that begin where all before them have ended.
	Parts, Ascents int
}

// Add adds the next range.
func (u *Union) Add(s Range) {
	all := &u.all
	all.MayBeNull = all.MayBeNull || s.MayBeNull
	if !s.MayBeValue {
		return
	}
	u.Parts++
	switch u.unbounded = u.unbounded || !s.Bounded; {
	case u.unbounded:
	case !all.MayBeValue:
		all.Low, all.High = s.Low, s.High
	default:
		u.Ascents += types.BoolToInt(types.Compare(s.Low, all.High) >= 0)
		if types.Compare(s.Low, all.Low) < 0 {
			all.Low = s.Low
		}
		if types.Compare(s.High, all.High) > 0 {
			all.High = s.High
		}
	}
	all.MayBeValue = true
}

// Statistics gives what the ranges tell: the bounds, NoNulls and Sorted.
func (u *Union) Statistics() catalog.Statistics {
	stats := catalog.Statistics{NoNulls: !u.all.MayBeNull}
	if low, high := u.all.Low, u.all.High; !u.unbounded && u.all.MayBeValue {
		stats.Min, stats.Max = &low, &high
		stats.Sorted = u.Parts > 1 && u.Ascents*10 >= (u.Parts-1)*9 && types.Compare(low, high) < 0
	}
	return stats
}

// ExtrapolateDistinct takes values to be drawn evenly from a set. It finds the
// set's size from how many a sample saw, and gives how many all values would see.
func ExtrapolateDistinct(seen, sample, all float64) float64 {
	expected := func(size, draws float64) float64 { return -size * math.Expm1(-draws/size) }
	low, high := seen, all*1e3
	for range 48 {
		if middle := math.Sqrt(low * high); expected(middle, sample) < seen {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Round(min(max(expected(low, all), seen), all))
}
