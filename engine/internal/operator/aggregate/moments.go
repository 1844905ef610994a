package aggregate

import (
	"math"

	"github.com/daftui/daftui/internal/vector"
)

// Moments travel in so many columns. Those of a single value, which is paired with itself, need only n, meanX and xx.
const momentColumns, singleMomentColumns = 6, 3

// moments describes pairs of values by their means and their sums of squared
// deviations, which stay accurate where sums of squares would cancel.
type moments struct{ n, meanX, meanY, xx, yy, xy float64 }

// momentsOf describes one pair. An infinite value has no deviation that is a number.
func momentsOf(x, y float64) moments {
	return moments{n: 1, meanX: x, meanY: y, xx: x * 0, yy: y * 0, xy: float64(x*0) + float64(y*0)}
}

func (m *moments) read(columns []*vector.Vector, row int) {
	m.n, m.meanX, m.xx = columns[0].F64[row], columns[1].F64[row], columns[2].F64[row]
	if len(columns) == singleMomentColumns {
		m.meanY, m.yy, m.xy = m.meanX, m.xx, m.xx
	} else {
		m.meanY, m.yy, m.xy = columns[3].F64[row], columns[4].F64[row], columns[5].F64[row]
	}
}

func (m *moments) merge(other moments) {
	switch {
	case other.n == 0:
	case m.n == 0:
		*m = other
	default:
		share := other.n / (m.n + other.n)
		dx, dy, weight := other.meanX-m.meanX, other.meanY-m.meanY, m.n*share
		*m = moments{
			n: m.n + other.n, meanX: m.meanX + float64(dx*share), meanY: m.meanY + float64(dy*share),
			xx: m.xx + other.xx + float64(dx*dx*weight),
			yy: m.yy + other.yy + float64(dy*dy*weight),
			xy: m.xy + other.xy + float64(dx*dy*weight),
		}
	}
}

// A statistic finishes an aggregate that accumulates moments. It is NULL unless it is defined.
type statistic func(*moments) (value float64, defined bool)

func ratio(over, under float64) (float64, bool) { return over / under, !(under <= 0) }

func root(square float64, defined bool) (float64, bool) { return math.Sqrt(square), defined }

var statistics = map[string]statistic{
	"var_samp":    func(m *moments) (float64, bool) { return ratio(m.xx, m.n-1) },
	"var_pop":     func(m *moments) (float64, bool) { return ratio(m.xx, m.n) },
	"stddev_samp": func(m *moments) (float64, bool) { return root(ratio(m.xx, m.n-1)) },
	"stddev_pop":  func(m *moments) (float64, bool) { return root(ratio(m.xx, m.n)) },
	"covar_samp":  func(m *moments) (float64, bool) { return ratio(m.xy, m.n-1) },
	"covar_pop":   func(m *moments) (float64, bool) { return ratio(m.xy, m.n) },
	"corr":        func(m *moments) (float64, bool) { return ratio(m.xy, math.Sqrt(m.xx*m.yy)) },

	// A regression takes the dependent variable first.
	"regr_slope": func(m *moments) (float64, bool) { return ratio(m.xy, m.yy) },
	"regr_intercept": func(m *moments) (float64, bool) {
		return ratio(float64(m.meanX*m.yy)-float64(m.meanY*m.xy), m.yy)
	},
	"regr_r2": func(m *moments) (float64, bool) {
		if m.xx == 0 {
			return ratio(m.yy, m.yy)
		}
		return ratio(m.xy*m.xy, m.xx*m.yy)
	},
}

func (s statistic) finish(columns []*vector.Vector, out *vector.Vector) {
	m := new(moments)
	for row := range out.F64 {
		m.read(columns, row)
		if value, defined := s(m); defined {
			out.F64[row] = value
		} else {
			out.F64[row] = 0
			out.SetNull(row)
		}
	}
}

// momentSums takes in pairs of values, or the columns of other moments.
type momentSums struct{ column[moments] }

func (s *momentSums) add(rows *assignment, inputs []*vector.Vector) error {
	var other moments
	for row, id := range rows.ids {
		if len(inputs) == momentColumns {
			other.read(inputs, row)
			s.values[id].merge(other)
		} else if !inputs[0].IsNull(row) && !inputs[1].IsNull(row) {
			s.values[id].merge(momentsOf(inputs[0].F64[row], inputs[1].F64[row]))
		}
	}
	return nil
}

func (s *momentSums) emit(out []*vector.Vector, first, n int) {
	for i, m := range s.values[first : first+n] {
		out[0].F64[i], out[1].F64[i], out[2].F64[i] = m.n, m.meanX, m.xx
		out[3].F64[i], out[4].F64[i], out[5].F64[i] = m.meanY, m.yy, m.xy
	}
}

// spread is the moments of single values, in half the room.
type spread struct{ n, mean, squares float64 }

// merge computes what moments.merge does. The other has at least one value.
func (s *spread) merge(n, mean, squares float64) {
	if s.n > 0 {
		share, d := n/(s.n+n), mean-s.mean
		mean, squares = s.mean+float64(d*share), s.squares+squares+float64(d*d*(s.n*share))
	}
	s.n, s.mean, s.squares = s.n+n, mean, squares
}

// spreadSums takes in values, or the columns of other spreads.
type spreadSums struct{ column[spread] }

func (s *spreadSums) add(rows *assignment, inputs []*vector.Vector) error {
	spreads, first := s.values, inputs[0]
	if len(inputs) == singleMomentColumns {
		means, squares := inputs[1].F64, inputs[2].F64
		for row, id := range rows.ids {
			if n := first.F64[row]; n > 0 {
				spreads[id].merge(n, means[row], squares[row])
			}
		}
		return nil
	}
	for row, id := range rows.ids {
		if x := first.F64[row]; !first.IsNull(row) {
			spreads[id].merge(1, x, float64(x*0))
		}
	}
	return nil
}

func (s *spreadSums) emit(out []*vector.Vector, first, n int) {
	counts, means, squares := out[0].F64, out[1].F64, out[2].F64
	for i, one := range s.values[first : first+n] {
		counts[i], means[i], squares[i] = one.n, one.mean, one.squares
	}
}
