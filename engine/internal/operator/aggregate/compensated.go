package aggregate

import (
	"math"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/vector"
)

// compensated is a sum of doubles, and the sum of what each addition lost to rounding.
//
// Each loss is exact, so the two together hold about twice the digits of a double. Unless the values all but cancel,
// the total is therefore the true sum rounded once. It is SQLite's, in whatever order the rows are added.
type compensated struct{ rounded, lost float64 }

// plus is Knuth's TwoSum.
func (c compensated) plus(x float64) compensated {
	sum := c.rounded + x
	taken := sum - c.rounded
	return compensated{sum, c.lost + ((c.rounded - (sum - taken)) + (x - taken))}
}

// total is NaN for a sum of both infinities, which SQLite gives as NULL.
func (c compensated) total() float64 {
	if math.IsNaN(c.lost) || math.IsInf(c.lost, 0) {
		return c.rounded
	}
	return c.rounded + c.lost
}

// compensatedSums takes in doubles, or the two columns of other sums.
type compensatedSums struct{ nullable[compensated] }

func (s *compensatedSums) add(rows *assignment, inputs []*vector.Vector) error {
	values, sums := inputs[0].F64, s.values
	for id, members := range rows.members {
		sum := sums[id]
		for _, row := range members {
			sum = sum.plus(values[row])
		}
		sums[id] = sum
	}
	if rows.members == nil {
		for row, id := range rows.ids {
			sums[id] = sums[id].plus(values[row])
		}
	}
	if len(inputs) > 1 {
		for row, id := range rows.ids {
			sums[id].lost += inputs[1].F64[row]
		}
	}
	return s.track(rows, inputs[0])
}

func (s *compensatedSums) emit(out []*vector.Vector, first, n int) {
	for i, sum := range s.values[first : first+n] {
		out[0].F64[i], out[1].F64[i] = sum.rounded, sum.lost
	}
	s.emitNulls(out[0], first, n)
}

func (r result) finishCompensated(states []*vector.Vector, out *vector.Vector) {
	rounded, lost := states[r.columns[0]], states[r.columns[1]]
	for i := range out.F64 {
		switch out.F64[i] = (compensated{rounded.F64[i], lost.F64[i]}).total(); {
		case rounded.IsNull(i) || math.IsNaN(out.F64[i]):
			out.SetNull(i)
		case r.accumulator == function.AccumulatesMean:
			out.F64[i] /= float64(states[r.columns[2]].I64[i])
		}
	}
}
