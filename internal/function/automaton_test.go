package function

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func checkAutomata(t *testing.T, pattern, flags string, texts ...string) {
	t.Helper()
	p, err := compileRegexp(pattern, flags)
	if err != nil {
		return
	}
	p.calls = callsBeforeAutomata
	for _, s := range texts {
		want := p.FindAllStringSubmatchIndex(s, -1)
		if p.matches(s) != (want != nil) {
			t.Fatalf("%q (%s) on %q: matches is not %t", pattern, flags, s, want != nil)
		}
		if got := p.find(s, -1, true); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%q (%s) on %q: got %v, want %v", pattern, flags, s, got, want)
		}
		first := want[:min(len(want), 1)]
		if got := p.find(s, 1, false); !slices.EqualFunc(got, first, func(a, b []int) bool {
			return slices.Equal(a[:2], b[:2])
		}) {
			t.Fatalf("%q (%s) on %q: got first %v, want %v", pattern, flags, s, got, first)
		}
	}
}

func randomText(r *rand.Rand, parts []string, most int) string {
	var text strings.Builder
	for range r.IntN(most + 1) {
		text.WriteString(parts[r.IntN(len(parts))])
	}
	return text.String()
}

func TestAutomataAgreeWithPackageRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`a a b b B . . * * + ? *? | ( ) (a|ab) (b*) (|a) (.) (a)|(b) ((a)|b)+ (a*)+ (a*?)* (\b|a) ^ $ \b \B \s \w [^a] {2} {1,3} é`)
	letters := []string{"a", "a", "b", "b", "A", " ", "\n", "-"}
	for range 8000 {
		texts := []string{"éa b"}
		for range 6 {
			texts = append(texts, randomText(r, letters, 10))
		}
		checkAutomata(t, randomText(r, pieces, 7), []string{"", "", "i", "m"}[r.IntN(4)], texts...)
	}
}

func TestAutomataGiveWayOnHardCases(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	long := func() string { return randomText(r, []string{"a", "b"}, 5000) }
	checkAutomata(t, "a[ab]{12}c", "", long()+"c", long()+"c", long()+strings.Repeat("a", 13)+"c")
	checkAutomata(t, "a*b|c", "", strings.Repeat("a", 2000)+"c")
}

func FuzzAutomata(f *testing.F) {
	f.Add(`(\w+)ly\b|^x*`, "slyly bold")
	f.Fuzz(func(t *testing.T, pattern, text string) { checkAutomata(t, pattern, "", text) })
}
