package types

import (
	"cmp"
	"math/bits"
)

// Int128 is a two's complement integer, laid out as Arrow's Decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Widen converts an int64.
func Widen(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// FitsInt64 reports whether int64(a.Lo) is the whole value.
func (a Int128) FitsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Add wraps around on overflow.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi, _ := bits.Add64(uint64(a.Hi), uint64(b.Hi), carry)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Sub wraps around on overflow.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi, _ := bits.Sub64(uint64(a.Hi), uint64(b.Hi), borrow)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Neg is -a.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Cmp gives -1, 0 or 1.
func (a Int128) Cmp(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Float64 is a float close to a.
func (a Int128) Float64() float64 {
	switch {
	case a.FitsInt64():
		return float64(int64(a.Lo))
	case a.Hi < 0:
		n := a.Neg()
		return -(float64(float64(uint64(n.Hi))*0x1p64) + float64(n.Lo))
	}
	return float64(float64(a.Hi)*0x1p64) + float64(a.Lo)
}
