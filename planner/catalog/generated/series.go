package generated

import (
	"context"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

// series is a table of evenly spaced values with constant bounds, of any type that is held as an int64.
type series struct {
	name      string
	valueType types.Type
	values    function.Progression
}

// NewSeries counts from start to end. A NULL among the three, or a step of zero, gives no rows.
func NewSeries(name string, start, end, step types.Value, includesEnd bool) (catalog.Table, error) {
	t := &series{name: name, valueType: start.Type}
	return t, t.values.Reset(start, end, step, includesEnd)
}

func (t *series) Name() string { return t.name }

func (t *series) Format() string { return "series" }

func (t *series) Fields() []catalog.Field {
	return []catalog.Field{{Name: t.name, Type: t.valueType}, {Name: "ordinality", Type: types.BigInt}}
}

func (t *series) Rows() catalog.RowCount { return catalog.RowCount{Rows: t.values.Rows, Exact: true} }

func (t *series) value(field int, row int64) int64 {
	if field == 1 {
		return row + 1
	}
	return t.values.Int(row)
}

func (t *series) Statistics(field int) catalog.Statistics {
	statistics := catalog.Statistics{NoNulls: true, Distinct: float64(t.values.Rows)}
	if t.values.Rows > 0 {
		first, last, fieldType := t.value(field, 0), t.value(field, t.values.Rows-1), t.Fields()[field].Type
		statistics.Min = &types.Value{Type: fieldType, I64: min(first, last)}
		statistics.Max = &types.Value{Type: fieldType, I64: max(first, last)}
		statistics.Sorted = first <= last
	}
	return statistics
}

func (t *series) Scan(_ context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	const taskRows = 1 << 17
	return Scan(request, t.values.Rows, taskRows, func(v *vector.Vector, field int, first int64) {
		for i := range v.I64 {
			v.I64[i] = t.value(field, first+int64(i))
		}
	}), nil
}
