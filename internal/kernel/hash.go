// Package kernel holds the typed loops that expressions, scans and operators
// share.
package kernel

import (
	"math"
	"math/bits"
	"unsafe"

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
	for ; len(keys) >= 2; keys = keys[2:] {
		if a, b := keys[0], keys[1]; a.Layout == types.LayoutInt64 && b.Layout == types.LayoutInt64 {
			hashPairs(out, a.I64, b.I64)
		} else {
			hashInto(out, a)
			hashInto(out, b)
		}
	}
	if len(keys) == 1 {
		hashInto(out, keys[0])
	}
	return out
}

// hashPairs takes in two columns in one pass. Multiplying by an odd number loses nothing, and mixes the first enough.
func hashPairs(out []uint64, a, b []int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i, hash := range out {
		out[i] = Mix(bits.RotateLeft64((hash^uint64(a[i]))*0x9fb21c651e98df25, 32) ^ uint64(b[i]))
	}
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
		var words [256]uint64
		for texts := v.Str[:len(out)]; len(texts) > 0; {
			n := min(len(texts), len(words))
			hashTexts(words[:n], texts)
			for i, word := range words[:n] {
				out[i] = Mix(out[i] ^ word)
			}
			texts, out = texts[n:], out[n:]
		}
	}
}

// hashTexts gives each text a word, which still needs mixing. One of up to 16 bytes is known by its length
// and its first and last bytes.
func hashTexts(out []uint64, texts []string) {
	for i, text := range texts[:len(out)] {
		p, n := unsafe.Pointer(unsafe.StringData(text)), len(text)
		var word uint64
		switch {
		case n > 16:
			word = xxh3.HashString(text)
		case n >= 8:
			word = Mix(Mix(load[uint64](p, 0))^uint64(n)) ^ load[uint64](p, n-8)
		case n >= 4:
			word = uint64(load[uint32](p, 0))<<32 | uint64(load[uint32](p, n-4))
		case n > 0:
			word = uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
		}
		out[i] = word + uint64(n)*0x9fb21c651e98df25
	}
}

const maxHashedDictionary = 256

// hashCodes hashes each value of a small dictionary once.
func hashCodes(out []uint64, v *vector.Vector) {
	var hashes [maxHashedDictionary]uint64
	hashTexts(hashes[:len(v.Dict.Values)], v.Dict.Values)
	for i, code := range v.Codes[:len(out)] {
		out[i] = Mix(out[i] ^ hashes[code%maxHashedDictionary])
	}
}
