package kernel

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// MatchPairs clears same[i] unless a[aRows[i]] and b[bRows[i]] are not
// distinct: equal, or both NULL. The vectors have one layout.
func MatchPairs(a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32, same []bool) {
	bRows, same = bRows[:len(aRows)], same[:len(aRows)]
	switch {
	case a.Layout == types.LayoutInt64:
		matchPairs(a.I64, aRows, b.I64, bRows, same)
	case a.Layout == types.LayoutString:
		matchPairs(a.Str, aRows, b.Str, bRows, same)
	case a.Layout == types.LayoutBool:
		matchPairs(a.Bool, aRows, b.Bool, bRows, same)
	case a.Layout == types.LayoutFloat64:
		for i, row := range aRows {
			same[i] = same[i] && FloatKey(a.F64[row]) == FloatKey(b.F64[bRows[i]])
		}
	case a.Type.Kind == types.KindInterval:
		for i, row := range aRows {
			same[i] = same[i] && types.IntervalSpan(a.I128[row]) == types.IntervalSpan(b.I128[bRows[i]])
		}
	default:
		matchPairs(a.I128, aRows, b.I128, bRows, same)
	}
	if a.Valid != nil || b.Valid != nil {
		for i, row := range aRows {
			same[i] = same[i] && a.IsNull(int(row)) == b.IsNull(int(bRows[i]))
		}
	}
}

func matchPairs[T comparable](a []T, aRows []int32, b []T, bRows []int32, same []bool) {
	bRows, same = bRows[:len(aRows)], same[:len(aRows)]
	for i, row := range aRows {
		if a[row] != b[bRows[i]] {
			same[i] = false
		}
	}
}

// AllTrue gives n true values in flags' storage.
func AllTrue(flags []bool, n int) []bool {
	flags = vector.Resize(flags, n)
	if n > 0 {
		flags[0] = true
	}
	for done := 1; done < n; done *= 2 {
		copy(flags[done:], flags[:done])
	}
	return flags
}
