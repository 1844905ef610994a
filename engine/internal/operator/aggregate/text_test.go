package aggregate

import (
	"cmp"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/operator/operatortest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// nearlyEqualText is a run of one byte, with at most one other. Zeros look like a prefix's padding.
func nearlyEqualText(random *rand.Rand, longest int) string {
	const bytes = "\x00\x01a\xff"
	text := []byte(strings.Repeat(string([]byte{bytes[random.IntN(len(bytes))]}), random.IntN(longest+1)))
	if len(text) > 0 {
		text[random.IntN(len(text))] = bytes[random.IntN(len(bytes))]
	}
	return string(text)
}

func TestPrefixesSortAsTheirTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		a, b := nearlyEqualText(random, prefixBytes+3), nearlyEqualText(random, prefixBytes+3)
		want := strings.Compare(a, b)
		if min(len(a), len(b)) > prefixBytes {
			want = strings.Compare(a[:prefixBytes], b[:prefixBytes])
		}
		x, y := prefixOf(a), prefixOf(b)
		if got := cmp.Or(cmp.Compare(x.high, y.high), cmp.Compare(x.low, y.low)); got != want {
			t.Fatalf("the prefixes of %q and %q compare as %d, want %d", a, b, got, want)
		}
	}
}

func TestExtremesOfNearlyEqualTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, longest := range []int{1, prefixBytes + 2, 3 * cacheLine} {
		for _, groups := range []int64{1, 40, 3000} {
			batches := operatortest.Integers(10_000, operatortest.Scattered(groups))
			for _, b := range batches {
				texts := vector.New(types.Text, b.Rows)
				for row := range b.Rows {
					if random.IntN(4) == 0 {
						texts.SetNull(row)
					} else {
						texts.Str[row] = nearlyEqualText(random, longest)
					}
				}
				b.Columns = append(b.Columns, texts)
			}
			env, free := operatortest.Env(t, 16<<20, vector.BatchRows)
			check(t, env, []types.Type{types.BigInt, types.Text}, batches)
			free()
		}
	}
}
