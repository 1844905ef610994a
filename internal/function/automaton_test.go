package function

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// checkAutomata compares with package regexp's own list of matches, both with the automata and without them.
func checkAutomata(t *testing.T, pattern, flags string, texts ...string) {
	t.Helper()
	p, err := compileRegexp(pattern, flags)
	if err != nil {
		return
	}
	c := &Call{}
	find := func(s string, most int, groups bool) (found [][]int) {
		p.find(c, s, most, groups, func(match []int) { found = append(found, slices.Clone(match)) })
		return found
	}
	sameEnds := func(a, b []int) bool { return slices.Equal(a[:2], b[:2]) }
	for _, s := range texts {
		want := p.FindAllStringSubmatchIndex(s, -1)
		for _, p.calls = range []int{0, callsBeforeAutomata} {
			if p.matches(c, s) != (want != nil) {
				t.Fatalf("%q (%s) on %.80q: matches is not %t", pattern, flags, s, want != nil)
			}
			if got := find(s, allMatches, true); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%q (%s) on %.80q: got %v, want %v", pattern, flags, s, got, want)
			}
			first := want[:min(len(want), 1)]
			if got := find(s, 1, false); !slices.EqualFunc(got, first, sameEnds) {
				t.Fatalf("%q (%s) on %.80q: got first %v, want %v", pattern, flags, s, got, first)
			}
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
	pieces := strings.Fields(`a a b b B . . * * + ? *? | ( ) (a|ab) (b*) (|a) (.) (a)|(b) ((a)|b)+ (a*)+ ` +
		`(a*?)* (\b|a) ^ $ \b \B \s \w [^a] {2} {1,3} é`)
	letters := []string{"a", "a", "b", "b", "A", " ", "\n", "-"}
	for range 8000 {
		texts := []string{"éa b", randomText(r, []string{"a", "b", "é", " ", "\n", "\xc3", "日"}, 8)}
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

func TestLongTextsAreSearchedThroughAReader(t *testing.T) {
	gap := strings.Repeat("x", 1<<19)
	for _, pattern := range []string{`ab`, `^ab`, `\bab\b`, `(a)(b)?$`, `(?m)^é?a`} {
		checkAutomata(t, pattern, "", "ab "+gap+"ab éab\nab "+gap+"\néa")
	}
}

// BenchmarkRegexp gives the time for one text of about 80 bytes, with our automata and with package regexp alone.
func BenchmarkRegexp(b *testing.B) {
	r := rand.New(rand.NewPCG(5, 6))
	words := strings.Fields("the parcel was slowly sent to a wrong depot and Order 4711 came back on 2024-06-01 " +
		"ask ann@example.org or see https://www.example.org/help for an error timeout refund of 19.99")
	texts := make([]string, 4096)
	for i := range texts {
		for len(texts[i]) < 76 {
			texts[i] += words[r.IntN(len(words))] + " "
		}
	}
	for _, job := range []struct {
		name, pattern string
		// most is the number of matches to find, with their groups. Zero asks only whether there is one.
		most int
	}{
		{"match_literal", `wrong depot`, 0},
		{"match_alternatives", `(error|timeout|refund) .*\d{4}`, 0},
		{"match_ignoring_case", `(?i)order \d+`, 0},
		{"extract_groups", `(\w+)@(\w+)\.org`, 1},
		{"find_all", `\d+`, allMatches},
	} {
		p, err := compileRegexp(job.pattern, "")
		if err != nil {
			b.Fatal(err)
		}
		b.Run(job.name+"/automata", func(b *testing.B) {
			c := &Call{}
			for i := 0; b.Loop(); i++ {
				if s := texts[i%len(texts)]; job.most == 0 {
					p.matches(c, s)
				} else {
					p.find(c, s, job.most, true, func([]int) {})
				}
			}
		})
		b.Run(job.name+"/regexp", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if s := texts[i%len(texts)]; job.most == 0 {
					p.MatchString(s)
				} else {
					p.FindAllStringSubmatchIndex(s, job.most)
				}
			}
		})
	}
}

func FuzzAutomata(f *testing.F) {
	f.Add(`(\w+)ly\b|^x*`, "slyly bold")
	f.Fuzz(func(t *testing.T, pattern, text string) { checkAutomata(t, pattern, "", text) })
}
