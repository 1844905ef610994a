package types

import (
	"math"
	"math/bits"
	"strconv"
)

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Widen(1)
	for n := 1; n < len(powers); n++ {
		hi, lo := bits.Mul64(powers[n-1].Lo, 10)
		powers[n] = Int128{Lo: lo, Hi: powers[n-1].Hi*10 + int64(hi)}
	}
	return powers
}()

// Pow10 is ten to the power n, for n from 0 to 38.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Pow10Int64 is ten to the power n, for n from 0 to 18.
func Pow10Int64(n int) int64 { return int64(powersOfTen[n].Lo) }

// Abs is the magnitude of a.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Sign gives -1, 0 or 1.
func (a Int128) Sign() int { return a.Cmp(Int128{}) }

// FitsPrecision reports whether a has at most p digits.
func (a Int128) FitsPrecision(p int) bool { return below(a.Abs(), powersOfTen[p]) }

// Digits counts the digits of a. Zero has one.
func (a Int128) Digits() int {
	n := 1
	for n <= MaxPrecision && !a.FitsPrecision(n) {
		n++
	}
	return n
}

// below compares two magnitudes as unsigned numbers.
func below(a, b Int128) bool {
	_, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	_, borrow = bits.Sub64(uint64(a.Hi), uint64(b.Hi), borrow)
	return borrow != 0
}

// Mul64 is the whole product of two int64s.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{Lo: lo, Hi: int64(hi) - a>>63&b - b>>63&a}
}

// AddChecked is a+b, and whether that fits 128 bits.
func (a Int128) AddChecked(b Int128) (Int128, bool) {
	sum := a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0
}

// MulChecked is a*b, and whether its magnitude fits 127 bits.
func (a Int128) MulChecked(b Int128) (Int128, bool) {
	if a.FitsInt64() && b.FitsInt64() {
		return Mul64(int64(a.Lo), int64(b.Lo)), true
	}
	negative := a.Hi^b.Hi < 0
	if a, b = a.Abs(), b.Abs(); b.Hi != 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	lost, upper := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(hi, upper, 0)
	product := Int128{Lo: lo, Hi: int64(hi)}
	fits := b.Hi == 0 && lost|carry == 0 && product.Hi >= 0
	if negative {
		product = product.Neg()
	}
	return product, fits
}

// QuoRem divides toward zero, as Go's / and % do. The divisor is not zero.
func (a Int128) QuoRem(b Int128) (quotient, remainder Int128) {
	quotient, remainder = divideMagnitudes(a.Abs(), b.Abs())
	if a.Hi^b.Hi < 0 {
		quotient = quotient.Neg()
	}
	if a.Hi < 0 {
		remainder = remainder.Neg()
	}
	return quotient, remainder
}

func divideMagnitudes(a, b Int128) (quotient, remainder Int128) {
	aHi, bHi := uint64(a.Hi), uint64(b.Hi)
	if bHi == 0 {
		lo, rest := bits.Div64(aHi%b.Lo, a.Lo, b.Lo)
		return Int128{Lo: lo, Hi: int64(aHi / b.Lo)}, Int128{Lo: rest}
	}
	// An estimate from the divisor's top 64 bits is at most one too small.
	shift := uint(bits.LeadingZeros64(bHi))
	estimate, _ := bits.Div64(aHi>>1, aHi<<63|a.Lo>>1, bHi<<shift|b.Lo>>(64-shift))
	estimate = max(estimate>>(63-shift), 1) - 1
	hi, lo := bits.Mul64(estimate, b.Lo)
	remainder = a.Sub(Int128{Lo: lo, Hi: int64(hi + estimate*bHi)})
	if !below(remainder, b) {
		estimate, remainder = estimate+1, remainder.Sub(b)
	}
	return Int128{Lo: estimate}, remainder
}

// DivRound divides, and rounds halves away from zero. The divisor is not zero.
func (a Int128) DivRound(b Int128) Int128 {
	quotient, remainder := a.QuoRem(b)
	if rest := remainder.Abs(); !below(rest, b.Abs().Sub(rest)) {
		return quotient.Add(Widen((a.Hi^b.Hi)>>63 | 1))
	}
	return quotient
}

// Rescale moves an unscaled decimal to another scale, rounding halves away
// from zero, and reports whether the result has at most 38 digits.
func Rescale(v Int128, from, to int) (Int128, bool) {
	switch {
	case to-from > MaxPrecision:
		return Int128{}, v == Int128{}
	case from-to > MaxPrecision:
		return Int128{}, true
	case to < from:
		return v.DivRound(Pow10(from - to)), true
	}
	scaled, fits := v.MulChecked(Pow10(to - from))
	return scaled, fits && scaled.FitsPrecision(MaxPrecision)
}

// DecimalToFloat is the double nearest to an unscaled decimal.
func DecimalToFloat(v Int128, scale int) float64 {
	const exactIntegers, exactPowers = 1 << 53, 22
	if x := int64(v.Lo); v.FitsInt64() &&
		(scale == 0 || scale <= exactPowers && -exactIntegers <= x && x <= exactIntegers) {
		return float64(x) / math.Pow10(scale)
	}
	var buffer [48]byte
	f, _ := strconv.ParseFloat(string(AppendDecimal(buffer[:0], v, scale)), 64) // the text is a number
	return f
}

// DecimalValue is a value of an integer or decimal type, which unscaled must fit.
func DecimalValue(t Type, unscaled Int128) Value {
	if t.Layout() == LayoutInt128 {
		return Value{Type: t, I128: unscaled}
	}
	return Value{Type: t, I64: int64(unscaled.Lo)}
}

// Unscaled gives the digits of an integer or decimal value in either layout.
func (v Value) Unscaled() Int128 {
	if v.Type.Layout() == LayoutInt128 {
		return v.I128
	}
	return Widen(v.I64)
}
