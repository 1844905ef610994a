package parquet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

func sortFor(threshold *kernel.Threshold, values []types.Value) {
	slices.SortFunc(values, func(a, b types.Value) int {
		switch {
		case (a.Null || b.Null) && threshold.NullsFirst:
			return types.BoolToInt(b.Null) - types.BoolToInt(a.Null)
		case a.Null || b.Null:
			return types.BoolToInt(a.Null) - types.BoolToInt(b.Null)
		case threshold.Descending:
			return types.Compare(b, a)
		}
		return types.Compare(a, b)
	})
}

// readTop acts as a sort with a limit on the first column: it tightens the threshold after each batch.
func readTop(
	t *testing.T, table catalog.Table, threshold *kernel.Threshold, limit int,
) (top []types.Value, passed int, summary catalog.ScanSummary) {
	request := requestFor(table)
	request.Threshold = &catalog.Threshold{Threshold: threshold}
	scan := must(table.Scan(t.Context(), request))
	must(readBatches(t, scan, 100, func(b *vector.Batch) error {
		for row := range b.Rows {
			top = append(top, b.Columns[0].Value(row))
		}
		sortFor(threshold, top)
		if passed, top = passed+b.Rows, top[:min(limit, len(top))]; len(top) == limit && !top[limit-1].Null {
			threshold.Tighten(top[limit-1])
		}
		return nil
	}))
	return top, passed, scan.Summary()
}

func TestAThresholdKeepsTheFirstRowsOfTheSort(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		content, columns := randomFile(random, 1+random.IntN(1000))
		table, want := tableOf(t, content), columns[0]
		if !kernel.HasThreshold(table.Fields()[0].Type) {
			continue
		}
		threshold, limit := &kernel.Threshold{Descending: seed&1 == 0, NullsFirst: seed&2 == 0}, oneOf(random, 1, 7, 60)
		got, _, _ := readTop(t, table, threshold, limit)
		sortFor(threshold, want)
		if want = want[:min(limit, len(want))]; fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestAThresholdSkipsRowGroupsAndRows(t *testing.T) {
	table := tableOf(t, eventsFile(10_000, 1000))
	for descending, mostPassed := range map[bool]int{false: 100, true: 1000} {
		_, passed, summary := readTop(t, table, &kernel.Threshold{Descending: descending, NullsFirst: descending}, 10)
		if summary.RowGroupsRead != 1 || summary.RowGroupsSkipped != 9 || summary.RowsRead != 1000 ||
			passed > mostPassed {
			t.Errorf("descending %v: %d rows passed of %+v", descending, passed, summary)
		}
	}
}

func TestExtremesSkipOnlyWhatCannotBeatThem(t *testing.T) {
	skipped := int64(0)
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 3))
		content, columns := randomFile(random, 1+random.IntN(1000))
		table := tableOf(t, content)
		if table.Fields()[0].Type.Layout() != types.LayoutInt64 {
			continue
		}
		request := requestFor(table)
		request.Extremes = []catalog.Threshold{{Threshold: &kernel.Threshold{}},
			{Threshold: &kernel.Threshold{Descending: true}}}
		scan, read := must(table.Scan(t.Context(), request)), []types.Value{}
		must(readBatches(t, scan, 100, func(b *vector.Batch) error {
			for row := range b.Rows {
				if value := b.Columns[0].Value(row); !value.Null {
					read = append(read, value)
					request.Extremes[0].Tighten(value)
					request.Extremes[1].Tighten(value)
				}
			}
			return nil
		}))
		all := slices.DeleteFunc(columns[0], func(value types.Value) bool { return value.Null })
		if len(all) > 0 && (slices.MinFunc(read, types.Compare) != slices.MinFunc(all, types.Compare) ||
			slices.MaxFunc(read, types.Compare) != slices.MaxFunc(all, types.Compare)) {
			t.Errorf("seed %d: the rows read lack an extreme", seed)
		}
		skipped += scan.Summary().RowGroupsSkipped
	}
	if skipped == 0 {
		t.Error("no row group was ever skipped")
	}
}
