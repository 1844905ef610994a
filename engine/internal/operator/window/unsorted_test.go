package window

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator/operatortest"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/testing/vectortest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func TestHashingAgreesWithSorting(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		env, free := operatortest.Env(t, rapid.SampledFrom([]int64{32 << 10, 8 << 20}).Draw(r, "allowance"), 100)
		defer free()
		typ := rapid.SampledFrom([]types.Type{types.BigInt, types.Double}).Draw(r, "type")
		input := operatortest.Columns(1, vectortest.Schema().Draw(r, "key")[0], typ)
		value := expr.Ref(input[1])
		fraction := expr.Const(types.DoubleValue(rapid.SampledFrom([]float64{0, 0.3, 0.5, 1}).Draw(r, "fraction")))
		whole := expr.Frame{
			Start: expr.FrameBound{Kind: expr.UnboundedPreceding}, End: expr.FrameBound{Kind: expr.UnboundedFollowing},
		}
		calls := []expr.WindowCall{
			{
				Func: "percentile_disc", Args: []*expr.Expr{value, fraction}, Frame: whole,
				Output: expr.Column{Type: typ},
			},
			{Func: "count", Args: []*expr.Expr{value}, Frame: whole, Output: expr.Column{Type: types.BigInt}},
			{
				Func: "percentile_cont", Args: []*expr.Expr{value, fraction}, Frame: whole,
				Output: expr.Column{Type: typ},
			},
		}[:2+types.BoolToInt(typ == types.Double)]
		order := []expr.SortKey{{Column: input[1], Descending: rapid.Bool().Draw(r, "descending")}}
		spec, err := NewSpec(input, input[:rapid.IntRange(0, 1).Draw(r, "keys")], order, calls)
		if err != nil || spec.unsorted == nil {
			r.Fatalf("not computed by hashing: %v", err)
		}
		pages, err := operatortest.Pages(env, expr.Types(input),
			rapid.SliceOfN(vectortest.Batch(expr.Types(input), 200), 1, 5).Draw(r, "batches")...)
		if err != nil {
			r.Fatal(err)
		}
		var lines [2][]string
		for i := range lines {
			err := Run(env, spec, &Input{Pages: pages, Columns: []int{0, 1}}, func(b *vector.Batch) error {
				for _, result := range b.Columns[2:] {
					for row := range result.F64 {
						result.F64[row] += 0 // Either zero may stand for both.
					}
				}
				lines[i] = append(lines[i], vectortest.Lines(b)...)
				return nil
			})
			if slices.Sort(lines[i]); err != nil {
				r.Fatal(err)
			}
			spec.unsorted = nil
		}
		if exchange.Free(pages); !slices.Equal(lines[0], lines[1]) || env.Account.Budget().Used() != 0 {
			r.Fatalf("hashed %q, sorted %q; %d bytes left reserved", lines[0], lines[1], env.Account.Budget().Used())
		}
	})
}

func TestSelectionFindsTheWordsOfAnyRank(t *testing.T) {
	const n = 5 * leastNarrowed
	env, free := operatortest.Env(t, 1<<20, 100)
	defer free()
	for _, distinct := range []uint64{1, 3, 1000, math.MaxUint64} {
		words, random := make([]uint64, n), rand.New(rand.NewPCG(distinct, 0))
		for i := range words {
			words[i] = ^random.Uint64N(distinct)
		}
		want := slices.Sorted(slices.Values(words))
		for _, rank := range []int{0, 1, n / 3, n / 2, n - 2, n - 1} {
			pair, err := selectPair(env, slices.Clone(words), rank, operatortest.Workers(3))
			if own := want[rank:min(rank+2, n)]; err != nil || !slices.Equal(pair[:len(own)], own) {
				t.Errorf("rank %d among %d values is %v, not %v (%v)", rank, distinct, pair, own, err)
			}
		}
	}
}
