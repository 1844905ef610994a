package sorting

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/operatortest"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/testing/vectortest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func sortByRanges(env operator.Env, spec *Spec, batches []*vector.Batch, workers int, emit operator.Emit) error {
	sorter := NewSorter(env, spec)
	for _, b := range batches {
		if err := sorter.Push(b); err != nil {
			return err
		}
	}
	runs, err := sorter.Close()
	if err == nil {
		runs, err = Reduce(env, spec, runs, operatortest.Workers(workers))
	}
	if err != nil {
		return err
	}
	defer Free(runs)
	ranges := Ranges(spec, runs, workers)
	return env.Serial(len(ranges), func(i int) error { return Merge(env, spec, runs, ranges[i], emit) })
}

func compareValues(keys []Key, a, b []types.Value) int {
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

func newSpec(t rapid.TB, schema []types.Type, kept int, keys []Key, limit int64) *Spec {
	input := operatortest.Columns(1, schema...)
	var sortKeys []expr.SortKey
	for _, key := range keys {
		sortKeys = append(sortKeys, expr.SortKey{
			Column: input[key.Column], Descending: key.Descending, NullsFirst: key.NullsFirst,
		})
	}
	spec, err := NewSpec(input, input[len(input)-kept:], sortKeys, limit)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// longTexts makes text that shares long stretches, also past markBytes, and has zero bytes and ends at every depth.
func longTexts(r *rapid.T, batches []*vector.Batch) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "texts"), 0))
	starts := []string{"", "ab\x00\x00\x00", strings.Repeat("x", markBytes-2), strings.Repeat("x", 2*markBytes)}
	starts = starts[random.IntN(len(starts)):]
	for _, b := range batches {
		for _, column := range b.Columns {
			for row := 0; column.Layout == types.LayoutString && row < b.Rows; row++ {
				if column.IsNull(row) {
					continue
				}
				text := starts[random.IntN(len(starts))]
				for range random.IntN(9) {
					text += string("\x00xy"[random.IntN(3)])
				}
				column.Set(row, types.Value{Type: column.Type, Str: text})
			}
		}
	}
}

func TestOrderIsThatOfAStableComparisonSort(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		env, free := operatortest.Env(t, rapid.SampledFrom([]int64{1 << 10, 64 << 10, 8 << 20}).Draw(r, "allowance"),
			rapid.SampledFrom([]int{5, 64, 4096}).Draw(r, "batch"))
		defer free()
		schema := vectortest.Schema().Draw(r, "schema")
		var keys []Key
		for column := range rapid.IntRange(1, len(schema)).Draw(r, "keys") {
			keys = append(keys, Key{column, rapid.Bool().Draw(r, "descending"), rapid.Bool().Draw(r, "nulls first")})
		}
		kept := rapid.IntRange(1, len(schema)).Draw(r, "kept")
		workers := rapid.SampledFrom([]int{1, 2, 64}).Draw(r, "workers")
		spec := newSpec(r, schema, kept, keys, rapid.SampledFrom([]int64{0, 0, 1, 7, 100}).Draw(r, "limit"))
		if first := spec.Keys[0]; kernel.HasThreshold(schema[0]) {
			spec.Threshold = &kernel.Threshold{Descending: first.Descending, NullsFirst: first.NullsFirst}
		}
		batches := rapid.SliceOfN(vectortest.Batch(schema, 300), 0, 12).Draw(r, "batches")
		if rapid.Bool().Draw(r, "long texts") {
			longTexts(r, batches)
		}
		var rows [][]types.Value
		for _, b := range batches {
			rows = append(rows, vectortest.Rows(b)...)
		}
		slices.SortStableFunc(rows, func(a, b []types.Value) int { return compareValues(spec.Keys, a, b) })
		var got []string
		if err := sortByRanges(env, spec, batches, workers, func(b *vector.Batch) error {
			got = append(got, vectortest.Lines(b)...)
			return nil
		}); err != nil {
			r.Fatal(err)
		}
		if spec.Limit > 0 {
			rows, got = rows[:min(len(rows), int(spec.Limit))], got[:min(len(got), int(spec.Limit))]
		}
		if len(got) != len(rows) || env.Account.Budget().Used() != 0 {
			r.Fatalf("%d rows of %d, with %d bytes left reserved", len(got), len(rows), env.Account.Budget().Used())
		}
		for i, row := range rows {
			if want := vectortest.Line(row[len(row)-kept:]); got[i] != want {
				r.Fatalf("row %d is %s, not %s", i, got[i], want)
			}
			if spec.Threshold != nil && !row[0].Null && spec.Threshold.Excludes(row[0], row[0]) {
				r.Fatalf("the threshold excludes row %d", i)
			}
		}
	})
}

func TestEqualKeysAreSharedOutEvenly(t *testing.T) {
	const rows, workers = 1 << 20, 8
	env, free := operatortest.Env(t, 64<<20, vector.BatchRows)
	defer free()
	spec := newSpec(t, []types.Type{types.BigInt, types.BigInt}, 1, []Key{{}}, 0)
	sorter := NewSorter(env, spec)
	for _, b := range operatortest.Integers(rows, func(int64) int64 {
		return 7
	}, func(row int64) int64 { return row }) {
		if err := sorter.Push(b); err != nil {
			t.Fatal(err)
		}
	}
	runs, err := sorter.Close()
	next := int64(0)
	for _, within := range Ranges(spec, runs, workers) {
		first := next
		err = errors.Join(err, Merge(env, spec, runs, within, func(b *vector.Batch) error {
			for _, row := range b.Columns[0].I64 {
				if next++; row != next-1 {
					return fmt.Errorf("row %d came in place of %d", row, next-1)
				}
			}
			return nil
		}))
		if next-first > rows/workers {
			t.Errorf("one range has %d rows", next-first)
		}
	}
	if err != nil || next != rows {
		t.Errorf("%d rows came: %v", next, err)
	}
}

func TestRadixOrdersWordsOfAnySpread(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n, width := rapid.SampledFrom([]int{25, 100, 3000, 70_000}).Draw(r, "n"), rapid.IntRange(1, 47).Draw(r, "width")
		random, rowBits := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0)), 17
		shift, skew := rapid.IntRange(rowBits, 64-width).Draw(r, "shift"), rapid.IntRange(1, width).Draw(r, "skew")
		entries := make([]uint64, n)
		for row := range entries {
			entries[row] = random.Uint64()>>(64-width)>>random.IntN(skew)<<shift | uint64(row)
		}
		want := slices.Sorted(slices.Values(entries))
		if new(radix).sort(entries, make([]uint64, n), rowBits); !slices.Equal(entries, want) {
			r.Fatal("the words are out of order")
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
			spec := newSpec(b, []types.Type{types.BigInt, types.BigInt}, 2, []Key{{}}, limit)
			b.SetBytes(rows)
			for b.Loop() {
				if err := sortByRanges(env, spec, batches, 1, func(*vector.Batch) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
