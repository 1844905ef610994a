package function

import (
	"math"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
)

// Progression is the values of generate_series or range: numbers of one type, or timestamps an interval apart.
// Of Int, Wide and Float, only the method for the type's layout has a meaning.
type Progression struct {
	Rows int64

	start, step           types.Int128
	floatStart, floatStep float64
	// listed has the values when the step has months, which differ in length.
	listed []int64
}

// Int is the value at an index from 0.
func (p *Progression) Int(i int64) int64 {
	if len(p.listed) > 0 {
		return p.listed[i]
	}
	return int64(p.start.Lo + uint64(i)*p.step.Lo)
}

// Wide is Int for wide decimals.
func (p *Progression) Wide(i int64) types.Int128 {
	distance, _ := p.step.MulChecked(types.Widen(i)) // It is within the distance to the end.
	return p.start.Add(distance)
}

// Float is Int for floats. Multiplying keeps rounding errors from adding up.
func (p *Progression) Float(i int64) float64 { return p.floatStart + float64(float64(i)*p.floatStep) }

// Reset counts from start to end. A NULL among the three, or a step of zero, gives no rows.
func (p *Progression) Reset(start, end, step types.Value, includesEnd bool) error {
	*p = Progression{listed: p.listed[:0]}
	switch months, _, _ := types.UnpackInterval(step.I128); {
	case start.Null || end.Null || step.Null:
		return nil
	case start.Type.IsFloat():
		return p.countFloats(start.F64, end.F64, step.F64, includesEnd)
	case start.Type.Layout() == types.LayoutInt128:
		return p.count(start.I128, end.I128, step.I128, includesEnd)
	case step.Type != types.Interval:
		return p.count(types.Widen(start.I64), types.Widen(end.I64), types.Widen(step.I64), includesEnd)
	case months != 0:
		return p.listMonths(start, end.I64, step.I128, includesEnd)
	}
	span, _ := types.IntervalSpan(step.I128).MulChecked(types.Widen(ticksPerMicrosecond(start.Type)))
	return p.count(types.Widen(start.I64), types.Widen(end.I64), span, includesEnd)
}

func ticksPerMicrosecond(t types.Type) int64 {
	if t.IsNano() {
		return 1000
	}
	return 1
}

func seriesOverflow() error {
	return sqlerr.New("overflow: the series would have more than %d rows", int64(math.MaxInt64))
}

func (p *Progression) count(start, end, step types.Int128, includesEnd bool) error {
	p.start, p.step = start, step
	distance, fits := end.AddChecked(start.Neg())
	switch direction := end.Cmp(start); {
	case step.Sign() == 0 || direction == -step.Sign():
		return nil
	case !fits:
		return sqlerr.New("overflow: the start and the end of the series lie too far apart")
	}
	steps, rest := distance.QuoRem(step)
	if p.Rows = int64(steps.Lo); rest.Sign() != 0 || includesEnd {
		p.Rows++
	}
	if !steps.FitsInt64() || p.Rows < 0 {
		return seriesOverflow()
	}
	return nil
}

func (p *Progression) countFloats(start, end, step float64, includesEnd bool) error {
	p.floatStart, p.floatStep = start, step
	steps := math.Floor((end - start) / step)
	switch {
	case step == 0 || math.IsInf(step, 0) || math.IsNaN(steps) || steps < 0:
		return nil
	case steps >= math.MaxInt64:
		return seriesOverflow()
	}
	// The quotient was rounded, so the values around it decide.
	for _, i := range [...]int64{int64(steps) - 1, int64(steps), int64(steps) + 1} {
		if v := p.Float(i); v != end && v < end == (step > 0) || v == end && includesEnd {
			p.Rows = i + 1
		}
	}
	return nil
}

// listMonths adds the step to each value in turn, so a day that a short month has cut stays cut, as in PostgreSQL.
func (p *Progression) listMonths(start types.Value, end int64, step types.Int128, includesEnd bool) error {
	months, days, micros := types.UnpackInterval(step)
	rises := months > 0
	if rises && (days < 0 || micros < 0) || !rises && (days > 0 || micros > 0) {
		return sqlerr.New("a step whose parts differ in sign is not supported").
			WithHint("give months and days the same sign")
	}
	ticks := ticksPerMicrosecond(start.Type)
	finer := (start.I64%ticks + ticks) % ticks
	for at := (start.I64 - finer) / ticks; at >= types.MinTimestamp && at <= types.MaxTimestamp; {
		v := at*ticks + finer
		overflows := at >= math.MaxInt64/ticks || at < math.MinInt64/ticks
		if overflows || v == end && !includesEnd || v != end && v < end != rises {
			break
		}
		p.listed = append(p.listed, v)
		day, time := types.SplitTimestamp(at)
		day = AddMonths(day, int64(months)) + int64(days) + micros/types.MicrosPerDay
		if day < types.MinDate-2 || day > types.MaxDate+2 {
			break // The timestamp could overflow.
		}
		at = day*types.MicrosPerDay + time + micros%types.MicrosPerDay
	}
	p.Rows = int64(len(p.listed))
	return nil
}
