package column

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSpreadPutsValuesInTheValidRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		checkSpread(t, random, uint32(7777))
		checkSpread(t, random, int64(0))
		checkSpread(t, random, float64(0))
	}
}

func checkSpread[T uint32 | int64 | float64](t *testing.T, random *rand.Rand, null T) {
	t.Helper()
	first, count, share := random.IntN(70), 1+random.IntN(200), []float64{0, 0.5, 0.95, 1}[random.IntN(4)]
	s := spreading{valid: make([]uint64, (first+count+63)/64), from: first, end: first + count}
	values := slices.Repeat([]T{9999}, s.end)
	want := slices.Clone(values)
	for row := first; row < s.end; row++ {
		if want[row] = null; random.Float64() < share {
			s.valid[row/64] |= 1 << (row % 64)
			want[row], values[s.from] = T(row+1), T(row+1)
			s.from++
		}
	}
	plain, twin := slices.Clone(values), s
	spreadDownTo(&twin, plain, first, null)
	if spreadNumbers(&s, values, first, null); !slices.Equal(values, want) || !slices.Equal(plain, want) {
		t.Fatalf("from row %d: got %v and in Go %v, want %v", first, values, plain, want)
	}
}

func TestWidenKeepsSigns(t *testing.T) {
	for n := range 40 {
		from, got, want := make([]int32, n), make([]int64, n), make([]int64, n)
		for i := range from {
			from[i] = int32(i-20) << 26
		}
		widen(want, from)
		if widenInt32(got, from); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
