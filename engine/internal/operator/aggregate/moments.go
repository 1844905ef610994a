package aggregate

import (
	"math"

	"github.com/daftui/daftui/internal/types"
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

func momentsAt(columns []*vector.Vector, row int) moments {
	at := func(c int) float64 { return columns[c].F64[row] }
	if len(columns) == singleMomentColumns {
		return moments{at(0), at(1), at(1), at(2), at(2), at(2)}
	}
	return moments{at(0), at(1), at(3), at(2), at(4), at(5)}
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

func ratio(over, under float64) types.Value {
	if under <= 0 {
		return types.NullOf(types.Double)
	}
	return types.DoubleValue(over / under)
}

func root(v types.Value) types.Value {
	v.F64 = math.Sqrt(v.F64)
	return v
}

var statistics = map[string]func(moments) types.Value{
	"var_samp":    func(m moments) types.Value { return ratio(m.xx, m.n-1) },
	"var_pop":     func(m moments) types.Value { return ratio(m.xx, m.n) },
	"stddev_samp": func(m moments) types.Value { return root(ratio(m.xx, m.n-1)) },
	"stddev_pop":  func(m moments) types.Value { return root(ratio(m.xx, m.n)) },
	"covar_samp":  func(m moments) types.Value { return ratio(m.xy, m.n-1) },
	"covar_pop":   func(m moments) types.Value { return ratio(m.xy, m.n) },
	"corr":        func(m moments) types.Value { return ratio(m.xy, math.Sqrt(m.xx*m.yy)) },

	// A regression takes the dependent variable first.
	"regr_slope":     func(m moments) types.Value { return ratio(m.xy, m.yy) },
	"regr_intercept": func(m moments) types.Value { return ratio(float64(m.meanX*m.yy)-float64(m.meanY*m.xy), m.yy) },
	"regr_r2": func(m moments) types.Value {
		if m.xx == 0 {
			return ratio(m.yy, m.yy)
		}
		return ratio(m.xy*m.xy, m.xx*m.yy)
	},
}

// momentSums takes in pairs of values, or the columns of other moments.
type momentSums struct{ column[moments] }

func (s *momentSums) add(rows *assignment, inputs []*vector.Vector) error {
	for row, id := range rows.ids {
		if len(inputs) >= singleMomentColumns {
			s.values[id].merge(momentsAt(inputs, row))
		} else if !inputs[0].IsNull(row) && !inputs[1].IsNull(row) {
			s.values[id].merge(momentsOf(inputs[0].F64[row], inputs[1].F64[row]))
		}
	}
	return nil
}

func (s *momentSums) emit(out []*vector.Vector, first, n int) {
	for i, m := range s.values[first : first+n] {
		out[0].F64[i], out[1].F64[i], out[2].F64[i] = m.n, m.meanX, m.xx
		if len(out) == momentColumns {
			out[3].F64[i], out[4].F64[i], out[5].F64[i] = m.meanY, m.yy, m.xy
		}
	}
}
