package sorting

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/engine/operator/operatortest"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/internal/vector/vectortest"
)

func sortByRanges(env operator.Env, spec *Spec, batches []*vector.Batch, emit operator.Emit) error {
	sorter := NewSorter(env, spec)
	for _, b := range batches {
		if err := sorter.Push(b); err != nil {
			return err
		}
	}
	runs, err := sorter.Close()
	if err == nil {
		runs, err = Reduce(env, spec, runs, env.Alone())
	}
	if err != nil {
		return err
	}
	defer Free(runs)
	ranges := Ranges(runs)
	return env.Serial(len(ranges), func(i int) error { return Merge(env, spec, runs, ranges[i], emit) })
}

func compareRows(keys []Key, a, b []types.Value) int {
	for _, key := range keys {
		x, y := a[key.Column], b[key.Column]
		switch {
		case x.Null && y.Null:
		case x.Null || y.Null:
			return 1 - 2*types.BoolToInt(x.Null == key.NullsFirst)
		case types.Compare(x, y) != 0:
			return types.Compare(x, y) * (1 - 2*types.BoolToInt(key.Descending))
		}
	}
	return 0
}

func TestOrderIsThatOfAStableComparisonSort(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		env, free := operatortest.Env(t, rapid.SampledFrom([]int64{1 << 10, 64 << 10, 8 << 20}).Draw(r, "allowance"), rapid.SampledFrom([]int{5, 4096}).Draw(r, "batch"))
		defer free()
		schema := vectortest.Schema().Draw(r, "schema")
		spec := &Spec{Columns: exchange.AllColumns(len(schema)), Types: schema, Limit: rapid.SampledFrom([]int64{0, 0, 1, 7, 100}).Draw(r, "limit")}
		for column := range rapid.IntRange(1, len(schema)).Draw(r, "keys") {
			spec.Keys = append(spec.Keys, Key{column, rapid.Bool().Draw(r, "descending"), rapid.Bool().Draw(r, "nulls first")})
		}
		if first := spec.Keys[0]; kernel.HasThreshold(schema[0]) {
			spec.Threshold = &kernel.Threshold{Descending: first.Descending, NullsFirst: first.NullsFirst}
		}
		batches := rapid.SliceOfN(vectortest.Batch(schema, 300), 0, 12).Draw(r, "batches")
		var rows [][]types.Value
		for _, b := range batches {
			rows = append(rows, vectortest.Rows(b)...)
		}
		slices.SortStableFunc(rows, func(a, b []types.Value) int { return compareRows(spec.Keys, a, b) })
		var got []string
		if err := sortByRanges(env, spec, batches, func(b *vector.Batch) error { got = append(got, vectortest.Lines(b)...); return nil }); err != nil {
			r.Fatal(err)
		}
		if spec.Limit > 0 {
			rows, got = rows[:min(len(rows), int(spec.Limit))], got[:min(len(got), int(spec.Limit))]
		}
		if len(got) != len(rows) || env.Account.Budget().Used() != 0 {
			r.Fatalf("%d rows of %d, with %d bytes left reserved", len(got), len(rows), env.Account.Budget().Used())
		}
		for i, row := range rows {
			if want := vectortest.Line(row); got[i] != want {
				r.Fatalf("row %d is %s, not %s", i, got[i], want)
			}
			if spec.Threshold != nil && !row[0].Null && spec.Threshold.Excludes(row[0], row[0]) {
				r.Fatalf("the threshold excludes row %d", i)
			}
		}
	})
}

func BenchmarkSort(b *testing.B) {
	const rows = 1 << 20
	batches := operatortest.Integers(rows, operatortest.Scattered(1<<30), operatortest.Scattered(100))
	for name, limit := range map[string]int64{"all": 0, "top 100": 100} {
		b.Run(name, func(b *testing.B) {
			env, free := operatortest.Env(b, 256<<20, vector.BatchRows)
			defer free()
			spec := &Spec{Keys: []Key{{}}, Columns: []int{0, 1}, Types: []types.Type{types.BigInt, types.BigInt}, Limit: limit}
			b.SetBytes(rows)
			for b.Loop() {
				if err := sortByRanges(env, spec, batches, func(*vector.Batch) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
