package kernel

import (
	"math/bits"
	"unsafe"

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
		matchTexts(a.Str, aRows, b.Str, bRows, same)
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
		matchNulls(a.Valid, aRows, b.Valid, bRows, same)
	}
}

// matchNulls clears same[i] where just one of a pair is NULL. That is rare, so it compares a word of bits at a time.
func matchNulls(a []uint64, aRows []int32, b []uint64, bRows []int32, same []bool) {
	for first := 0; first < len(same); first += 64 {
		end := min(first+64, len(same))
		differ := vector.NullsAt(a, aRows[first:end]) ^ vector.NullsAt(b, bRows[first:end])
		for ; differ != 0; differ &= differ - 1 {
			same[first+bits.TrailingZeros64(differ)] = false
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

// matchTexts compares short texts by their first and last words, which may overlap, and so makes no call for them.
func matchTexts(a []string, aRows []int32, b []string, bRows []int32, same []bool) {
	bRows, same = bRows[:len(aRows)], same[:len(aRows)]
	for i, row := range aRows {
		x, y := a[row], b[bRows[i]]
		p, q, n := unsafe.Pointer(unsafe.StringData(x)), unsafe.Pointer(unsafe.StringData(y)), len(x)
		var differ uint64
		switch {
		case n != len(y):
			differ = 1
		case n > 16:
			differ = uint64(types.BoolToInt(x != y))
		case n >= 8:
			differ = (load[uint64](p, 0) ^ load[uint64](q, 0)) | (load[uint64](p, n-8) ^ load[uint64](q, n-8))
		case n >= 4:
			differ = uint64((load[uint32](p, 0) ^ load[uint32](q, 0)) | (load[uint32](p, n-4) ^ load[uint32](q, n-4)))
		case n > 0:
			differ = uint64((x[0] ^ y[0]) | (x[n/2] ^ y[n/2]) | (x[n-1] ^ y[n-1]))
		}
		if differ != 0 {
			same[i] = false
		}
	}
}

// load reads a number at any address, which every supported machine allows.
func load[T uint32 | uint64](text unsafe.Pointer, at int) T { return *(*T)(unsafe.Add(text, at)) }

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
