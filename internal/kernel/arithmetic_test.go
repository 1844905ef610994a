package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func FuzzArithmetic(f *testing.F) {
	for seed, factor := range []int64{0, 1, -1, 100, 1 << 32, -1<<32 - 7, math.MinInt64} {
		f.Add(uint64(seed), factor, -factor/3, uint8(9*seed), uint8(3+11*seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64, factor, offset int64, shift, n uint8) {
		random, a, b := rand.New(rand.NewPCG(seed, 0)), make([]int64, n), make([]int64, n)
		var sum types.Int128
		for i := range a {
			a[i], b[i] = int64(random.Uint64())>>(shift%64), int64(random.Uint64())>>random.IntN(64)
			sum = sum.Add(types.Widen(a[i]))
		}
		out := make([]int64, n)
		check := func(name string, bound, wantBound uint64, want func(x, y int64) int64) {
			for i := range a {
				if out[i] != want(a[i], b[i]) || bound != wantBound {
					t.Fatalf("%s gives %d for %d and %d, with the bound %x, not %x", name, out[i], a[i], b[i], bound,
						wantBound)
				}
			}
		}
		both := Bound(slices.Concat(a, b))
		check("Add", Add(out, a, b), both, func(x, y int64) int64 { return x + y })
		check("Subtract", Subtract(out, a, b), both, func(x, y int64) int64 { return x - y })
		check("Affine", Affine(out, a, factor, offset), Bound(a), func(x, _ int64) int64 { return x*factor + offset })
		aBound, bBound := Multiply(out, a, b)
		check("Multiply", aBound, Bound(a), func(x, y int64) int64 { return x * y })
		if bBound != Bound(b) || Sum(a) != sum || SumRows(slices.Concat(a, []int64{1}), vector.AllRows(len(a))) != sum {
			t.Fatalf("the bound of %v is not %x, or the sum of %v is not %v", b, bBound, a, Sum(a))
		}
	})
}

func BenchmarkArithmetic(b *testing.B) {
	x, y, out := make([]int64, vector.BatchRows), make([]int64, vector.BatchRows), make([]int64, vector.BatchRows)
	for name, run := range map[string]func(){
		"add": func() { Add(out, x, y) }, "multiply": func() { Multiply(out, x, y) },
		"affine": func() { Affine(out, x, 3, 4) }, "sum": func() { Sum(x) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(vector.BatchRows)
			for b.Loop() {
				run()
			}
		})
	}
}
