package parquet

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/prune"
)

func (s *scan) thresholdRange(threshold *catalog.Threshold, p piece, spare *vector.Vector) prune.Range {
	return p.file.recorded(s.columns[threshold.Column], p.rowGroup(), spare)
}

// bestFirst orders pieces for top-N pushdown. Those whose statistics promise the best values go first,
// so that the nth best value soon rules out the others.
func (s *scan) bestFirst(threshold *catalog.Threshold, pieces []piece) {
	type promise struct {
		piece
		// Those that must be read whatever the threshold have rank 0, and those with only unwanted NULLs 2.
		rank int
		best types.Value
	}
	promises := make([]promise, len(pieces))
	var spare vector.Vector
	for i, p := range pieces {
		switch values := s.thresholdRange(threshold, p, &spare); {
		case values.Bounded && threshold.Descending:
			promises[i] = promise{p, 1, values.High}
		case values.Bounded:
			promises[i] = promise{p, 1, values.Low}
		case values.MayBeValue || threshold.NullsFirst:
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

// extremesFirst puts first, for each min or max, the piece whose statistics promise the best value.
func (s *scan) extremesFirst(pieces []piece) {
	for i := range min(len(s.request.Extremes), len(pieces)) {
		s.bestFirst(&s.request.Extremes[i], pieces[i:])
	}
}

// isUnwanted reports whether no row of a piece can beat the top N, or the min and max, found so far.
func (s *scan) isUnwanted(p piece) bool {
	for i := range s.request.Extremes {
		if !s.isBeyond(&s.request.Extremes[i], p) {
			return false
		}
	}
	return s.request.Extremes != nil || s.isBeyond(s.request.Threshold, p)
}

func (s *scan) isBeyond(threshold *catalog.Threshold, p piece) bool {
	if threshold == nil || !threshold.IsSet() {
		return false
	}
	values := s.thresholdRange(threshold, p, new(vector.Vector))
	if s.columns[threshold.Column].Type.IsFloat() { // Statistics leave NaN out, and it is the greatest value.
		values.High.F64 = math.NaN()
	}
	if values.MayBeNull && threshold.NullsFirst {
		return false
	}
	return !values.MayBeValue || values.Bounded && threshold.Excludes(values.Low, values.High)
}
