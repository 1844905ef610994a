package sqlite

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// SQLite has no decimals: it stores 19.99 as the nearest double. A double is read as the decimal
// of which it is the nearest double, so nothing is lost. Any other is an error, unless it is off
// only by the rounding error of binary arithmetic, as 0.1 + 0.2 is.

const (
	// Below safeUnits, a double's own error is far less than one unit of a decimal.
	safeUnits = 1e14
	// exactPowers is the largest power of ten that a double holds.
	exactPowers = 22
)

// exactUnits gives the number below limit of which f is the nearest double, in units of 1/perOne, if there is one.
func exactUnits(f, perOne, limit float64) (int64, bool) {
	units := math.RoundToEven(f * perOne)
	return int64(units), math.Abs(units) < limit && units/perOne == f
}

func asDecimal(t types.Type, stored capi.Value) (v types.Value, remark string, fits bool) {
	precision, scale := int(t.Precision), int(t.Scale)
	if stored.Kind == capi.Integer {
		units, ok := types.Rescale(types.Widen(stored.Int), 0, scale)
		return types.DecimalValue(t, units), "", ok && units.FitsPrecision(precision)
	}
	perOne := math.Pow10(scale)
	units, nearest, ok := nearestDecimal(t, stored.Real, perOne)
	if nearest != stored.Real {
		remark, ok = remarkRounded, ok && isRoundingError(stored.Real, nearest, perOne)
	}
	return types.DecimalValue(t, units), remark, ok
}

// nearestDecimal rounds f to a decimal of type t, and gives that as a double too.
func nearestDecimal(t types.Type, f, perOne float64) (units types.Int128, nearest float64, ok bool) {
	rounded := math.RoundToEven(f * perOne)
	if t.Scale <= exactPowers && math.Abs(rounded) < min(math.Pow10(int(t.Precision)), safeUnits) {
		return types.Widen(int64(rounded)), rounded / perOne, true
	}
	units, err := types.ParseDecimal(strconv.FormatFloat(f, 'e', -1, 64), t)
	if err != nil {
		return units, 0, false
	}
	nearest, err = strconv.ParseFloat(string(types.AppendDecimal(nil, units, int(t.Scale))), 64)
	return units, nearest, err == nil
}

// isRoundingError reports whether f is what arithmetic on decimals leaves where the true result is nearest.
//
// Each step of such arithmetic errs by half a last bit of its operands, and its result has no finer bit set than
// theirs. That also holds when a subtraction cancels the leading digits: 1000.1 - 1000 is 0.10000000000002274, and
// 0.1 + 0.2 - 0.3 is exactly 2^-54. So the error must be within a few hundred of f's lowest set bit. A number that
// was meant, such as 0.0000009, uses all the bits of a double, and is far from that.
func isRoundingError(f, nearest, perOne float64) bool {
	const mantissaBits, mostSteps, mostOfAUnit, mostError = 53, 256, 1e-6, 1e-3
	fraction, exponent := math.Frexp(math.Abs(f))
	zeros := bits.TrailingZeros64(uint64(math.Ldexp(fraction, mantissaBits)))
	lowestBit := math.Ldexp(1, exponent-mantissaBits+zeros)
	return math.Abs(f-nearest) <= min(mostSteps*lowestBit, mostOfAUnit/perOne+math.Abs(f)*0x1p-50, mostError)
}
