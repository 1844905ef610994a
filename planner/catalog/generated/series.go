package generated

import (
	"context"
	"math"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

// series is a table of evenly spaced values with constant bounds, of any type that is held as an int64.
type series struct {
	name              string
	valueType         types.Type
	start, step, rows int64
	// listed has the values when the step has months, which differ in length.
	listed []int64
}

// NewSeries counts from start to end. A NULL among the three gives no rows.
func NewSeries(name string, start, end, step types.Value, includesEnd bool) (catalog.Table, error) {
	t := &series{name: name, valueType: start.Type, start: start.I64, step: step.I64}
	if start.Null || end.Null || step.Null {
		return t, nil
	}
	months, days, micros := types.UnpackInterval(step.I128)
	if step.Type == types.Interval {
		span := types.IntervalSpan(step.I128)
		if t.step = int64(span.Lo); !span.FitsInt64() {
			t.step = math.MaxInt64 * int64(span.Sign())
		}
	}
	within := func(v int64) bool { return v != end.I64 && v < end.I64 == (t.step > 0) || v == end.I64 && includesEnd }
	switch {
	case t.step == 0:
		return nil, sqlerr.New("the step of %s must not be zero", name)
	case months != 0:
		if months > 0 != (t.step > 0) || (days != 0 || micros != 0) && (days < 0 || micros < 0) != (months < 0) {
			return nil, sqlerr.New("a step whose parts differ in sign is not supported").
				WithHint("give months and days the same sign")
		}
		for v := start.I64; within(v) && v >= types.MinTimestamp && v <= types.MaxTimestamp; {
			t.listed = append(t.listed, v)
			day, time := types.SplitTimestamp(v)
			day = function.AddMonths(day, int64(months)) + int64(days) + micros/types.MicrosPerDay
			if day < types.MinDate-2 || day > types.MaxDate+2 {
				break // The timestamp could overflow.
			}
			v = day*types.MicrosPerDay + time + micros%types.MicrosPerDay
		}
		t.rows = int64(len(t.listed))
	case within(start.I64):
		steps, rest := types.Widen(end.I64).Sub(types.Widen(start.I64)).QuoRem(types.Widen(t.step))
		if t.rows = int64(steps.Lo); rest.Sign() != 0 || includesEnd {
			t.rows++
		}
		if !steps.FitsInt64() || t.rows < 0 {
			return nil, sqlerr.New("overflow: %s would have more than %d rows", name, int64(math.MaxInt64))
		}
	}
	return t, nil
}

func (t *series) Name() string { return t.name }

func (t *series) Format() string { return "series" }

func (t *series) Fields() []catalog.Field {
	return []catalog.Field{{Name: t.name, Type: t.valueType}, {Name: "ordinality", Type: types.BigInt}}
}

func (t *series) Rows() catalog.RowCount { return catalog.RowCount{Rows: t.rows, Exact: true} }

func (t *series) value(field int, row int64) int64 {
	switch {
	case field == 1:
		return row + 1
	case t.listed != nil:
		return t.listed[row]
	}
	return t.start + row*t.step
}

func (t *series) Statistics(field int) catalog.Statistics {
	statistics := catalog.Statistics{NoNulls: true, Distinct: float64(t.rows)}
	if t.rows > 0 {
		first, last, fieldType := t.value(field, 0), t.value(field, t.rows-1), t.Fields()[field].Type
		statistics.Min = &types.Value{Type: fieldType, I64: min(first, last)}
		statistics.Max = &types.Value{Type: fieldType, I64: max(first, last)}
		statistics.Sorted = first <= last
	}
	return statistics
}

func (t *series) Scan(_ context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	const taskRows = 1 << 17
	return Scan(request, t.rows, taskRows, func(v *vector.Vector, field int, first int64) {
		for i := range v.I64 {
			v.I64[i] = t.value(field, first+int64(i))
		}
	}), nil
}
