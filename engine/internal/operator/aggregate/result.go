package aggregate

import (
	"errors"
	"math"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

var (
	errSumOverflow        = errors.New("overflow: a sum has more than 38 digits; cast the values to DOUBLE")
	errIntegerSumOverflow = errors.New("overflow: a sum is out of range for BIGINT; cast the values to BIGINT")
	errIntervalOverflow   = errors.New("overflow: a sum of intervals is out of range")
)

func overNothing(accumulator function.Accumulator, output types.Type) types.Value {
	counts := accumulator == function.AccumulatesCount || accumulator == function.AccumulatesSketch
	return types.Value{Type: output, Null: !counts}
}

// compute gives a call's column: one of states, or else out.
func (r result) compute(states []*vector.Vector, out *vector.Vector, n int) (*vector.Vector, error) {
	first := states[r.columns[0]]
	switch {
	case r.compensated:
		out.Reset(r.output, n)
		r.finishCompensated(states, out)
		return out, nil
	case r.accumulator == function.AccumulatesMean:
		out.Reset(r.output, n)
		averages(first, states[r.columns[1]].I64, out)
		return out, nil
	case r.accumulator == function.AccumulatesSketch:
		out.Reset(r.output, n)
		for i, sketch := range first.Str[:n] {
			if out.I64[i] = 0; !first.IsNull(i) {
				out.I64[i] = countDistinct(sketch)
			}
		}
		return out, nil
	case r.statistic != nil:
		out.Reset(r.output, n)
		r.statistic.finish(states[r.columns[0]:][:len(r.columns)], out)
		return out, nil
	case r.accumulator == function.AccumulatesSum && r.output == types.BigInt:
		out.Reset(r.output, n)
		for i, sum := range first.I128[:n] {
			if out.I64[i] = int64(sum.Lo); !sum.FitsInt64() {
				return nil, errIntegerSumOverflow
			}
		}
		if first.Valid != nil {
			copy(out.Validity(), first.Valid)
		}
		return out, nil
	case r.accumulator == function.AccumulatesSum && first.Type.Kind == types.KindDecimal:
		for _, sum := range first.I128 {
			if !sum.FitsInt64() && !sum.FitsPrecision(types.MaxPrecision) {
				return nil, errSumOverflow
			}
		}
	}
	return first, nil
}

func averages(sums *vector.Vector, counts []int64, out *vector.Vector) {
	unit := math.Pow10(int(sums.Type.Scale))
	for i, count := range counts {
		switch {
		case count == 0:
			out.SetNull(i)
		case sums.Layout == types.LayoutFloat64:
			out.F64[i] = sums.F64[i] / float64(count)
		case sums.Type == types.Interval:
			out.I128[i] = averageInterval(sums.I128[i], count)
		default:
			out.F64[i] = sums.I128[i].Float64() / (unit * float64(count))
		}
	}
}

// averageInterval carries what is left of months into days, and of days into time.
func averageInterval(sum types.Int128, count int64) types.Int128 {
	const daysInMonth = 30
	months, days, micros := types.UnpackInterval(sum)
	allDays := int64(days) + int64(months)%count*daysInMonth
	carried := (float64(float64(allDays%count)*types.MicrosPerDay) + float64(micros%count)) / float64(count)
	return types.PackInterval(int32(int64(months)/count), int32(allDays/count),
		micros/count+int64(math.RoundToEven(carried)))
}

func addIntervals(a, b types.Int128) (types.Int128, error) {
	aMonths, aDays, aMicros := types.UnpackInterval(a)
	bMonths, bDays, bMicros := types.UnpackInterval(b)
	months, days, micros := int64(aMonths)+int64(bMonths), int64(aDays)+int64(bDays), aMicros+bMicros
	if months != int64(int32(months)) || days != int64(int32(days)) || (micros^aMicros)&(micros^bMicros) < 0 {
		return a, errIntervalOverflow
	}
	return types.PackInterval(int32(months), int32(days), micros), nil
}

func addWide(a, b types.Int128) (types.Int128, error) {
	sum := a.Add(b)
	if (sum.Hi^a.Hi)&(sum.Hi^b.Hi) < 0 {
		return a, errSumOverflow
	}
	return sum, nil
}
