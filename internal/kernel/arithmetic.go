package kernel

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
func Add(out, a, b []int64) (bound uint64) {
	out, b = out[:len(a)], b[:len(a)]
	for i, x := range a {
		bound |= Magnitude(x) | Magnitude(b[i])
		out[i] = x + b[i]
	}
	return bound
}

// Subtract sets out to a-b, and gives one bound of both.
func Subtract(out, a, b []int64) (bound uint64) {
	out, b = out[:len(a)], b[:len(a)]
	for i, x := range a {
		bound |= Magnitude(x) | Magnitude(b[i])
		out[i] = x - b[i]
	}
	return bound
}

// Multiply sets out to a*b, and gives the bound of each.
func Multiply(out, a, b []int64) (aBound, bBound uint64) {
	out, b = out[:len(a)], b[:len(a)]
	for i, x := range a {
		y := b[i]
		aBound, bBound = aBound|Magnitude(x), bBound|Magnitude(y)
		out[i] = x * y
	}
	return aBound, bBound
}

// Affine sets out to a*factor+offset, and gives the bound of a.
func Affine(out, a []int64, factor, offset int64) (bound uint64) {
	out = out[:len(a)]
	for i, x := range a {
		bound |= Magnitude(x)
		out[i] = x*factor + offset
	}
	return bound
}
