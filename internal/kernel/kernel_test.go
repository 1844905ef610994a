package kernel

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func checkProbe(t *testing.T, text, literal string, ignoreCase bool) {
	t.Helper()
	texts := []string{text, "", text[len(text)/3:], text[:len(text)/2]}
	p, got, want := newProbe(literal, ignoreCase), make([]bool, len(texts)), make([]bool, len(texts))
	p.MayContain(texts, got)
	p.mayContainPlain(texts, want)
	for i, s := range texts {
		contains := strings.Contains(s, literal) || ignoreCase && strings.Contains(strings.ToLower(s), literal)
		if got[i] != want[i] || contains && !got[i] {
			t.Fatalf("%q in %q, ignoring case %t: got %t, and %t from the twin", literal, s, ignoreCase, got[i],
				want[i])
		}
	}
}

func FuzzProbe(f *testing.F) {
	f.Add(strings.Repeat("regular ", 12)+"special", "special", false)
	f.Add("a thermometer that shows 300 \u212aelvin", "kelvin", true)
	f.Fuzz(func(t *testing.T, text, literal string, ignoreCase bool) {
		if literal != "" {
			checkProbe(t, text, literal, ignoreCase)
		}
	})
}

func TestProbeAtEveryPlace(t *testing.T) {
	for _, literal := range []string{"x", "xy", "special", "longer than sixteen bytes"} {
		for size := range 150 {
			checkProbe(t, strings.Repeat("-", size), literal, false)
			for place := range size + 1 {
				before, after := strings.Repeat("-", place), strings.Repeat("-", size-place)
				checkProbe(t, before+literal+after, literal, false)
				checkProbe(t, before+strings.ToUpper(literal)+after, literal, place%2 == 0)
			}
		}
	}
}

func TestDivide(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		divisor := max(r.Int64()>>r.IntN(63), 1)
		values := []int64{0, 1, -1, divisor, -divisor, divisor - 1, math.MaxInt64, math.MinInt64,
			int64(r.Uint64()) >> r.IntN(64)}
		cut, floor := make([]int64, len(values)), make([]int64, len(values))
		Divide(cut, values, uint64(divisor), 0, 0)
		Divide(floor, values, uint64(divisor), 0, uint64(divisor-1))
		for i, x := range values {
			if cut[i] != x/divisor || floor[i] != x/divisor+(x%divisor)>>63 {
				t.Fatalf("%d / %d: got %d, and %d rounding down", x, divisor, cut[i], floor[i])
			}
		}
	}
}
