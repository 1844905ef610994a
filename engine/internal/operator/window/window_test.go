package window

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/engine/internal/operator/operatortest"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Frames here are longer than the slider's chunks and than pages, which those of the SQL corpus are not.
func TestLongSlidingFramesAgreeWithRecomputing(t *testing.T) {
	input := operatortest.Columns(1, types.BigInt, types.BigInt, types.BigInt)
	value := operatortest.Scattered(1_000_003)
	rapid.Check(t, func(r *rapid.T) {
		env, free := operatortest.Env(t, 256<<10, 700)
		defer free()
		rows := rapid.Int64Range(1, 5000).Draw(r, "rows")
		partitionRows := rapid.SampledFrom([]int64{7, 2500, 5000}).Draw(r, "partition")
		offsets := rapid.SliceOfN(rapid.SampledFrom([]int64{-5000, -2049, -1024, -3, 0, 1, 1023, 2048, 5000}), 2,
			2).Draw(r, "offsets")
		bound := func(offset int64) expr.FrameBound {
			return expr.FrameBound{
				Kind:   expr.CurrentRow + expr.BoundKind(cmp.Compare(offset, 0)),
				Offset: expr.Const(types.IntValue(max(offset, -offset))),
			}
		}
		frame := expr.Frame{Unit: expr.FrameRows, Start: bound(offsets[0]), End: bound(offsets[1])}
		args := []*expr.Expr{expr.Ref(input[2])}
		spec, err := NewSpec(input, input[:1], []expr.SortKey{{Column: input[1]}}, []expr.WindowCall{
			{Func: "min", Args: args, Frame: frame, Output: expr.Column{Type: types.BigInt}},
			{Func: "count", Args: args, Frame: frame, Output: expr.Column{Type: types.BigInt}},
		})
		if err != nil {
			r.Fatal(err)
		}
		batches := operatortest.Integers(int(rows), func(row int64) int64 {
			return row / partitionRows
		}, func(row int64) int64 { return row }, value)
		var values []int64
		for _, b := range batches {
			values = append(values, b.Columns[2].I64...)
		}
		slices.Reverse(batches)
		pages, err := operatortest.Pages(env, expr.Types(input), batches...)
		if err != nil {
			r.Fatal(err)
		}
		row := int64(0)
		err = Run(env, spec, &Input{Pages: pages, Columns: []int{0, 1, 2}}, func(b *vector.Batch) error {
			for i := range b.Rows {
				first := row / partitionRows * partitionRows
				start, end := max(row+offsets[0], first), min(row+offsets[1]+1, first+partitionRows, rows)
				least, count := b.Columns[3].Value(i), b.Columns[4].I64[i]
				if count != max(end-start, 0) || least.Null != (count == 0) ||
					(count > 0 && least.I64 != slices.Min(values[start:end])) {
					r.Fatalf("row %d has min %v of %d rows", row, least, count)
				}
				row++
			}
			return nil
		})
		if err != nil || row != rows {
			r.Fatalf("%d rows of %d: %v", row, rows, err)
		}
	})
}

func BenchmarkOnePartition(b *testing.B) {
	const rows = 1 << 20
	input := operatortest.Columns(1, types.BigInt)
	value, output := expr.Ref(input[0]), expr.Column{Type: types.BigInt}
	soFar := expr.Frame{
		Unit: expr.FrameRows, Start: expr.FrameBound{Kind: expr.UnboundedPreceding},
		End: expr.FrameBound{Kind: expr.CurrentRow},
	}
	for _, call := range []expr.WindowCall{
		{Func: "rank", Output: output},
		{Func: "sum", Args: []*expr.Expr{value}, Frame: soFar, Output: output},
		{Func: "percentile_disc", Args: []*expr.Expr{value, expr.Const(types.DoubleValue(0.5))}, Output: output},
	} {
		b.Run(call.Func, func(b *testing.B) {
			env, free := operatortest.Env(b, 256<<20, vector.BatchRows)
			defer free()
			spec, err := NewSpec(input, nil, []expr.SortKey{{Column: input[0]}}, []expr.WindowCall{call})
			pages, writing := operatortest.Pages(env, expr.Types(input),
				operatortest.Integers(rows, operatortest.Scattered(1<<30))...)
			b.SetBytes(rows)
			for b.Loop() {
				if err := errors.Join(err, writing,
					Run(env, spec, &Input{Pages: pages, Columns: []int{0}}, func(*vector.Batch) error {
						return nil
					})); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
