package function

import (
	"math"
	"math/bits"
	"slices"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
)

// This file has the fast paths for numbers that are held as int64. Each gives false for a batch that it cannot
// handle, and quickly then runs the general kernel.

// allNarrow reports whether every argument is held as int64.
func (c *Call) allNarrow() bool {
	for _, a := range c.Args {
		if a.Layout != types.LayoutInt64 {
			return false
		}
	}
	return true
}

func divideByConstant(c *Call) bool {
	if !c.Args[1].Constant || c.Args[1].I64[0] <= 0 {
		return false
	}
	kernel.Divide(c.Out.I64, c.Args[0].I64, uint64(c.Args[1].I64[0]), 0, 0)
	return true
}

func remainderByConstant(c *Call) bool {
	if !divideByConstant(c) {
		return false
	}
	out, divisor := c.Out.I64, c.Args[1].I64[0]
	for i, x := range c.Args[0].I64[:len(out)] {
		out[i] = x - out[i]*divisor
	}
	return true
}

// dropDigits rounds off the last digits of the first argument.
func (d direction) dropDigits(c *Call, digits int) bool {
	if !c.allNarrow() || digits < 0 || digits > types.MaxNarrowPrecision {
		return false
	}
	unit := uint64(types.Pow10Int64(digits))
	bias := [...][2]uint64{nearest: {unit / 2, unit / 2}, towardZero: {}, down: {0, unit - 1}, up: {unit - 1, 0}}[d]
	kernel.Divide(c.narrow(), c.Args[0].I64, unit, bias[0], bias[1])
	return c.resultFits()
}

func (c *Call) resultFits() bool { return bits.Len64(kernel.Bound(c.Out.I64)) <= safeBits(c.Out.Type) }

// changeSigns negates all values, or only those below zero.
func changeSigns(c *Call, all bool) bool {
	if !c.allNarrow() {
		return false
	}
	out, flip := c.narrow(), -int64(types.BoolToInt(all))
	for i, x := range c.Args[0].I64[:len(out)] {
		sign := x>>63 | flip
		out[i] = x ^ sign - sign
	}
	return bits.Len64(kernel.Bound(c.Args[0].I64)) < safeBits(c.Out.Type)
}

func divideNarrowDecimals(c *Call, up, down float64) bool {
	if !c.allNarrow() {
		return false
	}
	a, b, out := c.Args[0].I64, c.Args[1].I64, c.Out.F64
	aMask, bMask := c.Args[0].mask(), c.Args[1].mask()
	for i := range out {
		if b[i&bMask] == 0 {
			c.row = i
			c.null()
		}
		out[i] = float64(a[i&aMask])*up/(float64(b[i&bMask])*down) + 0
	}
	return true
}

// extremeWithoutNulls is greatest if sign is 1, and least if it is -1.
func extremeWithoutNulls(c *Call, sign int) bool {
	if slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Valid != nil }) || len(c.Args) < 2 {
		return false
	}
	best, bestMask, out := c.Args[0].I64, c.Args[0].mask(), c.Out.I64
	flip := int64(sign) >> 63 // complements have the opposite order
	for _, arg := range c.Args[1:] {
		other, mask := arg.I64, arg.mask()
		for i := range out {
			out[i] = max(best[i&bestMask]^flip, other[i&mask]^flip) ^ flip
		}
		best, bestMask = out, -1
	}
	return true
}

func floatsToIntegers(c *Call) bool {
	if !c.Out.Type.IsInteger() {
		return false
	}
	out := c.Out.I64
	for i, f := range c.Args[0].F64[:len(out)] {
		if inRange := math.Abs(f) < 0x1p62; !inRange {
			return false
		}
		out[i] = int64(math.RoundToEven(f))
	}
	return c.resultFits()
}

// shortNumber reads a sign and at most 18 digits, with or without a point among them.
// The scale is -1 if there is no point.
func shortNumber(s string) (unscaled int64, scale int, valid bool) {
	negative := s != "" && s[0] == '-'
	if s = s[types.BoolToInt(negative):]; len(s) > types.MaxNarrowPrecision || s == "" || s == "." {
		return 0, 0, false
	}
	scale = -1
	for i := range len(s) {
		switch digit := s[i] - '0'; {
		case digit <= 9:
			unscaled = unscaled*10 + int64(digit)
		case s[i] == '.' && scale < 0:
			scale = len(s) - 1 - i
		default:
			return 0, 0, false
		}
	}
	if negative {
		unscaled = -unscaled
	}
	return unscaled, scale, true
}
