// Package kernel holds the typed loops that expressions, scans and operators
// share.
package kernel

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Mix spreads every bit of x over the whole result.
func Mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93
}

// FloatKey gives floats that are equal in SQL the same bits: both zeros, and all NaNs.
func FloatKey(f float64) uint64 {
	if math.IsNaN(f) {
		return math.Float64bits(math.NaN())
	}
	return math.Float64bits(f + 0)
}

// Hash hashes each of n rows of the key columns into out's storage. Values
// that are equal in SQL hash alike, and a NULL hashes as its type's zero.
func Hash(keys []*vector.Vector, n int, out []uint64) []uint64 {
	out = vector.Resize(out, n)
	clear(out)
	for _, key := range keys {
		hashInto(out, key)
	}
	return out
}

func hashInto(out []uint64, v *vector.Vector) {
	switch v.Layout {
	case types.LayoutInt64:
		for i, x := range v.I64[:len(out)] {
			out[i] = Mix(out[i] ^ uint64(x))
		}
	case types.LayoutFloat64:
		for i, x := range v.F64[:len(out)] {
			out[i] = Mix(out[i] ^ FloatKey(x))
		}
	case types.LayoutInt128:
		for i, x := range v.I128[:len(out)] {
			if v.Type.Kind == types.KindInterval {
				x = types.IntervalSpan(x)
			}
			out[i] = Mix(Mix(out[i]^x.Lo) ^ uint64(x.Hi))
		}
	case types.LayoutBool:
		for i, x := range v.Bool[:len(out)] {
			out[i] = Mix(out[i] ^ uint64(types.BoolToInt(x)))
		}
	case types.LayoutString:
		if v.Dict != nil && len(v.Dict.Values) <= min(maxHashedDictionary, len(out)/2) {
			hashCodes(out, v)
			return
		}
		for i, x := range v.Str[:len(out)] {
			out[i] = Mix(out[i] ^ xxh3.HashString(x))
		}
	}
}

const maxHashedDictionary = 256

// hashCodes hashes each value of a small dictionary once.
func hashCodes(out []uint64, v *vector.Vector) {
	var hashes [maxHashedDictionary]uint64
	for code, text := range v.Dict.Values {
		hashes[code] = xxh3.HashString(text)
	}
	for i, code := range v.Codes[:len(out)] {
		out[i] = Mix(out[i] ^ hashes[code%maxHashedDictionary])
	}
}
