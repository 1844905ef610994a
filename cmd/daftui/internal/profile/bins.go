package profile

import (
	"fmt"
	"math"
	"strconv"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/stages/record"
)

// mostBins is about as many as a histogram has at most. It has at least two fifths of that, if the values allow.
const mostBins = 64

// bins cuts an axis at the multiples of a round width: step × 10^exponent.
//
// A round width holds equally many whole numbers, prices or days in each bin, so evenly spread values look even. The
// bin of a value is found in floating point, where 0.29 / 0.01 falls just short of 29. So slack is added, which is a
// few rounding errors, and the width is kept so far above those that the slack is a tiny part of it.
type bins struct {
	scale       scale
	step        int64
	exponent    int
	slack       float64
	first, last int64
	// endsOnEdge says that the last bin has room for several values, and holds only its least.
	endsOnEdge bool
}

const secondsPerDay = 86400

func (k kind) cut(low, high float64) bins {
	magnitude := max(math.Abs(low), math.Abs(high))
	least := max(high/mostBins-low/mostBins, math.Ldexp(magnitude, -40))
	unit, places := int64(1), k.places
	switch {
	case k.scale < dates:
	case k.scale == dates || least > secondsPerDay/2:
		unit = secondsPerDay
	case least > 3600/2:
		unit = 3600
	case least > 60/2:
		unit = 60
	default:
		places = 6
	}
	b := bins{scale: k.scale, exponent: max(int(math.Floor(math.Log10(max(least/float64(unit), 1e-300)))), -places)}
	for _, multiple := range []int64{1, 2, 5, 10} {
		if b.step = multiple * unit; b.edge(1) >= least {
			break
		}
	}
	b.slack = math.Ldexp(magnitude/b.edge(1), -50)
	b.first, b.last = int64(math.Floor(low/b.edge(1)+b.slack)), int64(math.Floor(high/b.edge(1)+b.slack))
	b.endsOnEdge = high <= b.edge(b.last) && (b.exponent > -places || b.step > unit)
	return b
}

// edge is where a bin begins. It goes through decimal digits, so that the third of 0.1 begins at 0.3.
func (b bins) edge(bin int64) float64 {
	x, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", bin*b.step, b.exponent), 64)
	return max(x, -math.MaxFloat64)
}

// sql gives the bin of a position.
func (b bins) sql(position string) string {
	return fmt.Sprintf("floor(%s / '%g'::float8 + '%g'::float8)::bigint", position, b.edge(1), b.slack)
}

// fill lists every bin. A row that came into the table between the passes may lie outside, and counts for the nearest.
func (b bins) fill(rows map[int64]int64) []record.ValueCount {
	filled := make([]record.ValueCount, b.last-b.first+1)
	for i := range filled {
		filled[i].Value = b.spell(b.edge(b.first + int64(i)))
	}
	for bin, n := range rows {
		filled[max(min(bin, b.last), b.first)-b.first].Rows += n
	}
	// Ids from 1 to 1,000 would end in a bin of one row, which looks like a fall. The bin before takes that row.
	if n := len(filled); b.endsOnEdge && n > 1 && 2*filled[n-1].Rows < filled[n-2].Rows {
		filled[n-2].Rows += filled[n-1].Rows
		return filled[:n-1]
	}
	return filled
}

func (b bins) spell(position float64) string {
	micros := int64(math.Round(position * 1e6))
	switch b.scale {
	case dates:
		return string(types.AppendDate(nil, int64(position/secondsPerDay)))
	case times:
		return string(types.AppendTime(nil, micros))
	case timestamps, instants:
		return string(types.AppendTimestamp(nil, micros, b.scale == instants))
	case durations:
		days, micros := int32(position/secondsPerDay), int64(math.Round(math.Mod(position, secondsPerDay)*1e6))
		return string(types.AppendInterval(nil, types.PackInterval(0, days, micros)))
	default:
		return string(types.AppendFloat(nil, position, 64))
	}
}
