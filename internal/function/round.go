package function

import (
	"math"
	"strconv"

	"github.com/daftui/daftui/internal/types"
)

// direction is a way of rounding.
type direction uint8

const (
	nearest direction = iota
	towardZero
	down
	up
)

// mostPlaces is more places than any double or decimal has.
const mostPlaces = 400

// rounding is the form of a function of a number and perhaps a number of places.
// A decimal gets that many places if they are constant.
func rounding(name string, d direction) form {
	return func(r *request) *Bound {
		if len(r.args) == 0 || len(r.args) > 1 && (d == down || d == up) {
			return nil
		}
		t, isNumber := r.number(0)
		b := &Bound{Params: takes{t, bigint}[:min(len(r.args), 2)], Result: t, Strict: true, Narrow: true}
		switch {
		case !isNumber:
			return nil
		case t.IsFloat():
			b.Params[0], b.Result = double, double
			b.NewKernel = pure1(func(x float64) float64 { return d.whole(x) + 0 })
			if len(r.args) > 1 {
				b.NewKernel = pure2(func(x float64, places int64) float64 { return d.float(x, clampPlaces(places)) })
			}
			return b
		case t.IsInteger():
			b.Fallible = len(r.args) > 1
		default:
			whole, scale := int(t.Precision-t.Scale)+1, 0
			if len(r.args) > 1 {
				scale = int(t.Scale)
				if places := r.constants[1]; places != nil && places.Type.IsInteger() {
					scale = int(min(max(places.I64, 0), int64(max(types.MaxPrecision-whole, scale))))
				}
			}
			b.Result, b.Fallible = cappedDecimal(whole, scale), whole+scale > types.MaxPrecision
		}
		from, to := int(t.Scale), int(b.Result.Scale)
		b.NewKernel = eachExact(func(c *Call) types.Int128 {
			places := min(clampPlaces(atOr(c, 1, int64(0))), from)
			v, intact := types.Rescale(d.drop(c.unscaled(0), from-places), places, to)
			return c.checkFits(name, v, intact)
		})
		b.NewKernel = quickly(func(c *Call) bool {
			toScale := len(c.Args) == 1 || c.Args[1].Constant && c.Args[1].I64[0] == int64(to)
			return toScale && d.dropDigits(c, from-to)
		}, b.NewKernel)
		return b
	}
}

func clampPlaces(places int64) int { return int(min(max(places, -mostPlaces), mostPlaces)) }

// drop rounds off the last digits of v.
func (d direction) drop(v types.Int128, digits int) types.Int128 {
	quotient, rest := types.Int128{}, v
	if digits <= types.MaxPrecision {
		if d == nearest {
			return v.DivRound(types.Pow10(digits))
		}
		quotient, rest = v.QuoRem(types.Pow10(digits))
	}
	if sign := rest.Sign(); d == up && sign > 0 || d == down && sign < 0 {
		return quotient.Add(types.Widen(int64(sign)))
	}
	return quotient
}

func (d direction) whole(x float64) float64 {
	switch d {
	case nearest:
		return math.Round(x)
	case towardZero:
		return math.Trunc(x)
	case down:
		return math.Floor(x)
	}
	return math.Ceil(x)
}

// float rounds the number that x prints as, so that 2.675 goes to 2.68 although its double is a little less.
func (d direction) float(x float64, places int) float64 {
	const exactPowers, safeSize, margin = 22, 1e12, 0.01
	if places == 0 || x == 0 || !isFinite(x) {
		return d.whole(x) + 0
	}
	if unit := math.Pow10(places); places > 0 && places <= exactPowers && math.Abs(x*unit) < safeSize {
		if low, high := d.whole(float64(x*unit)-margin), d.whole(float64(x*unit)+margin); low == high {
			return low/unit + 0
		}
	}
	digits, scale := shortestDigits(x)
	if scale <= places {
		return x
	}
	var buffer [48]byte
	rounded := append(types.AppendDecimal(buffer[:0], d.drop(digits, scale-places), 0), 'e')
	x, _ = strconv.ParseFloat(string(strconv.AppendInt(rounded, int64(-places), 10)),
		64) // past the range it is infinite
	return x
}

// shortestDigits gives the decimal that a finite x prints as.
func shortestDigits(x float64) (digits types.Int128, scale int) {
	var buffer [32]byte
	printed, n := strconv.AppendFloat(buffer[:0], math.Abs(x), 'e', -1, 64), int64(0)
	for scale = -1; printed[0] != 'e'; printed = printed[1:] {
		if printed[0] != '.' {
			n, scale = n*10+int64(printed[0]-'0'), scale+1
		}
	}
	exponent, _ := strconv.Atoi(string(printed[1:]))
	if x < 0 {
		n = -n
	}
	return types.Widen(n), scale - exponent
}
