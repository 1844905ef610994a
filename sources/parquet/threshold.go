package parquet

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func (s *scan) thresholdSpan(p piece, spare *vector.Vector) span {
	return p.file.recorded(s.columns[s.request.Threshold.Column], p.rowGroup(), spare)
}

// bestFirst puts first the pieces that promise the first rows of the sort, so that
// its threshold soon rules out the others.
func (s *scan) bestFirst(pieces []piece) {
	type promise struct {
		piece
		// Those that must be read whatever the threshold have rank 0, and those with only unwanted NULLs 2.
		rank int
		best types.Value
	}
	threshold, promises := s.request.Threshold, make([]promise, len(pieces))
	var spare vector.Vector
	for i, p := range pieces {
		switch values := s.thresholdSpan(p, &spare); {
		case values.bounded && threshold.Descending:
			promises[i] = promise{p, 1, values.high}
		case values.bounded:
			promises[i] = promise{p, 1, values.low}
		case values.mayBeValue || threshold.NullsFirst:
			promises[i] = promise{piece: p}
		default:
			promises[i] = promise{piece: p, rank: 2}
		}
	}
	slices.SortStableFunc(promises, func(a, b promise) int {
		switch {
		case a.rank != 1 || b.rank != 1:
			return a.rank - b.rank
		case threshold.Descending:
			return types.Compare(b.best, a.best)
		}
		return types.Compare(a.best, b.best)
	})
	for i := range pieces {
		pieces[i] = promises[i].piece
	}
}

// beyondThreshold reports whether the sort by now wants none of a piece's rows.
func (s *scan) beyondThreshold(p piece) bool {
	threshold := s.request.Threshold
	if threshold == nil || !threshold.IsSet() {
		return false
	}
	values := s.thresholdSpan(p, new(vector.Vector))
	if s.columns[threshold.Column].Type.IsFloat() { // Statistics leave NaN out, and it is the greatest value.
		values.high.F64 = math.NaN()
	}
	if values.mayBeNull && threshold.NullsFirst {
		return false
	}
	return !values.mayBeValue || values.bounded && threshold.Excludes(values.low, values.high)
}
