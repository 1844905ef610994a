package kernel

import (
	"math"
	"math/bits"

	"github.com/daftui/daftui/internal/types"
)

// Divide sets out to a/divisor, for a divisor above zero, by multiplying with its reciprocal.
// To round, it first adds a bias below the divisor to each magnitude: one for values from zero up, one for those below.
func Divide(out, a []int64, divisor, positiveBias, negativeBias uint64) {
	out = out[:len(a)]
	reciprocal, biases := math.MaxUint64/divisor, positiveBias^negativeBias
	for i, x := range a {
		sign := x >> 63
		n := uint64(x^sign-sign) + (positiveBias ^ biases&uint64(sign))
		// The estimate is at most one too small.
		q, _ := bits.Mul64(n, reciprocal)
		q += uint64(types.BoolToInt(n-q*divisor >= divisor))
		out[i] = int64(q) ^ sign - sign
	}
}
