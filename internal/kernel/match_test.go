package kernel

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func TestEveryByteOfATextCounts(t *testing.T) {
	texts := vector.New(types.Text, 0)
	for n := range 40 {
		texts.Str = append(texts.Str, strings.Repeat("\x00", n))
		for at := range n {
			texts.Str = append(texts.Str, strings.Repeat("\x00", at)+"\x01"+strings.Repeat("\x00", n-at-1))
		}
	}
	n := texts.Len()
	if hashes := Hash([]*vector.Vector{texts}, n, nil); len(slices.Compact(slices.Sorted(slices.Values(hashes)))) != n {
		t.Error("two texts have one hash")
	}
	for row := range n {
		same := AllTrue(nil, n)
		MatchPairs(texts, vector.AllRows(n), texts, slices.Repeat([]int32{int32(row)}, n), same)
		if slices.Index(same, true) != row || slices.Contains(same[row+1:], true) {
			t.Fatalf("%q does not match just itself", texts.Str[row])
		}
	}
}

func TestRangeLeavesOutNulls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		v, base := vector.New(types.BigInt, random.IntN(600)), int64(random.IntN(5)-3)*500
		share := []float64{0, 0.1, 0.99}[random.IntN(3)]
		var values []int64
		for row := range v.I64 {
			if v.I64[row] = base + random.Int64N(1000); random.Float64() < share {
				v.SetNull(row)
			} else {
				values = append(values, v.I64[row])
			}
		}
		low, high, found := Range(v)
		if found != (len(values) > 0) || found && (low != slices.Min(values) || high != slices.Max(values)) {
			t.Fatalf("got %d to %d (%t) for %v", low, high, found, values)
		}
	}
}
