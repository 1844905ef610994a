package record

import (
	"maps"
	"slices"
	"testing"
)

func TestRowsAreHeldBackOnlyUpToTheLimitOrTheJoin(t *testing.T) {
	rows := Known[int64]
	scan := func(kept int64) *Operator {
		filter := JoinFilter{Stage: 1, RowsIn: rows(100), RowsKept: rows(kept)}
		return &Operator{ID: 2, Kind: OpScan, Scan: &Scan{JoinFilters: []JoinFilter{filter}}}
	}
	over := func(id int, kind string, inputs ...*Operator) *Operator {
		return &Operator{ID: id, Kind: kind, Children: inputs}
	}
	joined := func(probe *Operator) *Operator {
		join := over(5, OpJoin, over(3, OpFilter, probe), &Operator{ID: 4, Kind: OpRead, Stage: Known(1)})
		return over(6, OpProject, join)
	}
	limited := func(got int64) *Operator {
		limit := over(7, OpLimit, joined(scan(100)))
		limit.EstimatedRows, limit.Rows = rows(10), rows(got)
		return limit
	}
	for name, test := range map[string]struct {
		root *Operator
		want []int
	}{
		"a filter that dropped rows":   {joined(scan(7)), []int{2, 3}},
		"a filter that dropped none":   {joined(scan(100)), nil},
		"a LIMIT that was reached":     {limited(10), []int{2, 3, 4, 5, 6}},
		"a LIMIT that was not reached": {limited(4), nil},
	} {
		run := &Run{Stages: []Stage{{ID: 1, Root: over(1, OpScan)}, {ID: 2, Root: test.root}}}
		if got := slices.Sorted(maps.Keys(run.HeldBack())); !slices.Equal(got, test.want) {
			t.Errorf("%s holds back %v, want %v", name, got, test.want)
		}
	}
}
