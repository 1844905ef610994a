package kernel

import "github.com/daftui/daftui/internal/types"

// The loops of this file wrap around on overflow. They give bounds, from which
// the caller tells once a batch whether that can have happened. A bound is the
// bitwise OR of magnitudes: if it has n bits, every value lies in [-2^n, 2^n).

// Magnitude is x without its sign, and one less if x is negative.
func Magnitude(x int64) uint64 { return uint64(x ^ x>>63) }

// Bound gives the bound of values.
func Bound(values []int64) (bound uint64) {
	for _, x := range values {
		bound |= Magnitude(x)
	}
	return bound
}

// Add sets out to a+b, and gives one bound of both.
func Add(out, a, b []int64) uint64 {
	out, b = out[:len(a)], b[:len(a)]
	done, bound := addStart(out, a, b, 0)
	for i := done; i < len(a); i++ {
		bound |= Magnitude(a[i]) | Magnitude(b[i])
		out[i] = a[i] + b[i]
	}
	return bound
}

// Subtract sets out to a-b, and gives one bound of both.
func Subtract(out, a, b []int64) uint64 {
	out, b = out[:len(a)], b[:len(a)]
	done, bound := addStart(out, a, b, -1)
	for i := done; i < len(a); i++ {
		bound |= Magnitude(a[i]) | Magnitude(b[i])
		out[i] = a[i] - b[i]
	}
	return bound
}

// Multiply sets out to a*b, and gives the bound of each.
func Multiply(out, a, b []int64) (aBound, bBound uint64) {
	out, b = out[:len(a)], b[:len(a)]
	done, aBound, bBound := multiplyStart(out, a, b)
	for i := done; i < len(a); i++ {
		aBound, bBound = aBound|Magnitude(a[i]), bBound|Magnitude(b[i])
		out[i] = a[i] * b[i]
	}
	return aBound, bBound
}

// Affine sets out to a*factor+offset, and gives the bound of a.
func Affine(out, a []int64, factor, offset int64) uint64 {
	out = out[:len(a)]
	done, bound := affineStart(out, a, factor, offset)
	for i := done; i < len(a); i++ {
		bound |= Magnitude(a[i])
		out[i] = a[i]*factor + offset
	}
	return bound
}

// Sum adds up fewer than 2^31 values exactly.
func Sum(values []int64) types.Int128 {
	done, wrapped, highs := sumStart(values)
	for _, value := range values[done:] {
		wrapped, highs = wrapped+value, highs+value>>32
	}
	return unwrap(wrapped, highs)
}

// SumRows is Sum of some of the values, each listed once.
func SumRows(values []int64, rows []int32) types.Int128 {
	if len(rows) == len(values) {
		return Sum(values)
	}
	var wrapped, highs int64
	for _, row := range rows {
		value := values[row]
		wrapped, highs = wrapped+value, highs+value>>32
	}
	return unwrap(wrapped, highs)
}

// unwrap recovers a 128-bit sum without a carry for each value: the sum of the values' high halves tells how often the
// plain sum wrapped around.
func unwrap(wrapped, highs int64) types.Int128 {
	lows := uint64(wrapped - highs<<32)
	return types.Int128{Lo: uint64(highs << 32), Hi: highs >> 32}.Add(types.Int128{Lo: lows})
}
