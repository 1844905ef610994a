package aggregate

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/internal/vector"
)

func TestWithinAnEraACodeHasOneValue(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var n numbering
		meanings := map[[2]uint64]string{}
		for range 8 {
			values := make([]string, rapid.SampledFrom([]int{1, 5, 100, 5000}).Draw(r, "size"))
			first := rapid.IntRange(0, 200).Draw(r, "first")
			for i := range values {
				values[i] = strconv.Itoa(first + i/2)
			}
			n.follow(vector.NewDictionary(values))
			for i := range values {
				code := uint32(i)
				if !n.isDirect() {
					code = n.codes[i]
				}
				key, takesNull := [2]uint64{n.era, uint64(code)}, code == 0 && !n.isDirect()
				if before, known := meanings[key]; known && before != values[i] || takesNull || uint64(code) >= n.size {
					r.Fatalf("code %d of %d stands for %q and %q", code, n.size, before, values[i])
				}
				meanings[key] = values[i]
			}
		}
	})
}

func TestCodesOutlastASmallDictionary(t *testing.T) {
	var n numbering
	n.follow(vector.NewDictionary([]string{"a", "b"}))
	era, b := n.era, n.codes[1]
	if n.follow(vector.NewDictionary([]string{"b", "a"})); n.era != era || n.codes[0] != b {
		t.Fatalf("b had code %d in era %d, and now has %d in era %d", b, era, n.codes[0], n.era)
	}
}
