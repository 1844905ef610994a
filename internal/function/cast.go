package function

import (
	"errors"
	"math"
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
)

// CanCast reports whether there is a cast between two types. It may still fail for some values.
func CanCast(from, to types.Type) bool { return Cast(from, to, false) != nil }

// CastIsFree reports whether a cast changes neither the numbers that hold the
// values nor their order, so that a vector only needs the new type.
func CastIsFree(from, to types.Type) bool {
	if from.IsExact() && to.IsExact() {
		return from.Scale == to.Scale && widens(from, to)
	}
	return from == to || from == types.Real && to == double || from.IsTimestamp() && to.IsTimestamp() ||
		from.IsNano() && to.IsNano()
}

// widens reports whether every value of one exact type fits another, even if rounded.
func widens(from, to types.Type) bool {
	if to.IsInteger() && from.IsInteger() {
		return from.Kind <= to.Kind
	}
	source, target := from.AsDecimal(), to.AsDecimal()
	room := int(target.Precision-target.Scale) - types.BoolToInt(to.IsInteger() || target.Scale < source.Scale)
	return int(source.Precision-source.Scale) <= room
}

// Cast is the conversion between two types, or nil if there is none. With try,
// a value that does not convert gives NULL.
func Cast(from, to types.Type, try bool) *Bound {
	b := &Bound{Name: "cast", Params: takes{from}, Result: to, Strict: true, Fallible: true, Narrow: true}
	k := caster{from, to, try}
	switch {
	case from == types.Null:
		b.Fallible, b.NewKernel = false, stateless(func(c *Call) error { clear(c.Out.Validity()); return nil })
	case from.IsExact() && to.IsExact():
		b.Fallible, b.Cheap, b.NewKernel = !widens(from, to), to.Scale >= from.Scale, k.exactToExact()
	case CastIsFree(from, to):
		b.Fallible, b.NewKernel = false, stateless(copyArgument)
	case from.IsNested() && to.IsNested():
		return castNested(b, from, to, try)
	case from == text:
		b.NewKernel = k.fromText()
	case to == text:
		b.Fallible, b.NewKernel = false, each(func(c *Call) string { return c.keep(c.appendText(c.buffer(), 0)) })
	case from.IsExact() && to.IsFloat():
		b.Fallible, b.Cheap, b.NewKernel = false, true, k.exactToFloat()
	case from.IsFloat() && to.IsExact():
		b.NewKernel = quickly(floatsToIntegers, eachExact(k.floatToExact))
	case from == blob && to == types.UUID:
		b.NewKernel = each1(k.blobToUUID)
	case from == double && to == types.Real:
		b.NewKernel = each1(k.doubleToReal)
	case from.HasDate() && to.IsNano():
		b.NewKernel = each1(k.toNanos)
	case from == date && to.IsTimestamp():
		// A date too far away for a timestamp stays at the far end: see farthestDay.
		b.Fallible, b.Cheap, b.NewKernel = false, true, stateless(dateToTimestamp)
	case from == boolean && to.IsExact() && to.Precision == to.Scale && !to.IsInteger():
		return nil
	default:
		if b.Fallible, b.NewKernel = false, plainCast(from, to); b.NewKernel == nil {
			return nil
		}
	}
	b.Fallible = b.Fallible && !try
	return b
}

// plainCast gives the casts that cannot fail and need no fast path.
func plainCast(from, to types.Type) func() Kernel {
	switch {
	case from == boolean && to.IsExact():
		return eachExact(func(c *Call) (v types.Int128) {
			if at[bool](c, 0) {
				v = types.Pow10(int(to.Scale))
			}
			return v
		})
	case from == boolean && to.IsFloat():
		return pure1(func(b bool) float64 { return float64(types.BoolToInt(b)) })
	case from.IsExact() && to == boolean:
		return each(func(c *Call) bool { return c.unscaled(0) != types.Int128{} })
	case from.IsFloat() && to == boolean:
		return pure1(func(f float64) bool { return f != 0 })
	case from.IsTimestamp() && to == date:
		return pure1(dateOf)
	case from.IsTimestamp() && to == clock:
		return pure1(timeOf)
	case from.IsNano() && to.IsTimestamp():
		return pure1(microsOf)
	case from.IsNano() && to == date:
		return pure1(func(nanos int64) int64 { return dateOf(microsOf(nanos)) })
	case from.IsNano() && to == clock:
		return pure1(func(nanos int64) int64 { return timeOf(microsOf(nanos)) })
	case from == types.UUID && to == blob:
		return each1(func(c *Call, v types.Int128) string {
			id := types.UnpackUUID(v)
			return c.keep(append(c.buffer(), id[:]...))
		})
	case from == clock && to == interval:
		return pure1(func(micros int64) types.Int128 { return types.PackInterval(0, 0, micros) })
	case from == interval && to == clock:
		return pure1(func(v types.Int128) int64 { return timeOf(int64(v.Lo)) })
	}
	return nil
}

func dateOf(micros int64) int64 {
	days, _ := types.SplitTimestamp(micros)
	return days
}

func timeOf(micros int64) int64 {
	_, time := types.SplitTimestamp(micros)
	return time
}

func copyArgument(c *Call) error {
	from, to := c.Args[0], c.Out
	switch to.Layout {
	case types.LayoutInt64:
		copy(to.I64, from.I64)
	case types.LayoutFloat64:
		copy(to.F64, from.F64)
	case types.LayoutInt128:
		copy(to.I128, from.I128)
	case types.LayoutBool:
		copy(to.Bool, from.Bool)
	case types.LayoutString:
		copy(to.Str, from.Str)
	}
	return nil
}

func dateToTimestamp(c *Call) error {
	if kernel.Affine(c.Out.I64, c.Args[0].I64, types.MicrosPerDay, 0) < farthestDay {
		return nil
	}
	for i, days := range c.Args[0].I64 {
		c.Out.I64[i] = midnightOf(days)
	}
	return nil
}

// appendText appends the text form of an argument in the current row.
func (c *Call) appendText(dst []byte, arg int) []byte {
	switch a, row := c.Args[arg], c.row&c.Args[arg].mask(); a.Type.Kind {
	case types.KindText:
		return append(dst, a.Str[row]...)
	case types.KindSmallInt, types.KindInteger, types.KindBigInt:
		return types.AppendInt(dst, a.I64[row])
	case types.KindDecimal:
		return types.AppendDecimal(dst, c.unscaled(arg), int(a.Type.Scale))
	case types.KindDate:
		return types.AppendDate(dst, a.I64[row])
	default:
		return c.value(arg).Append(dst)
	}
}

type caster struct {
	from, to types.Type
	try      bool
}

// refuse ends the current row with NULL or an error, for types.ErrSyntax or types.ErrRange.
func (k caster) refuse(c *Call, reason error) {
	if k.try {
		c.null()
	} else {
		c.fail(errors.New(types.CastError(c.value(0), k.to, reason).Error() + "; TRY_CAST gives NULL for such a value"))
	}
}

func (k caster) exactToExact() func() Kernel {
	checked := eachExact(func(c *Call) types.Int128 {
		v, intact := types.Rescale(c.unscaled(0), int(k.from.Scale), int(k.to.Scale))
		if !intact || !fitsExact(v, k.to) {
			k.refuse(c, types.ErrRange)
		}
		return v
	})
	up := int(k.to.Scale) - int(k.from.Scale)
	if up < 0 || up > types.MaxNarrowPrecision {
		return quickly(func(c *Call) bool { return nearest.dropDigits(c, -up) }, checked)
	}
	factor, slow := types.Pow10Int64(up), checked()
	room := safeBits(k.to) - bits.Len64(uint64(factor-1))
	return stateless(func(c *Call) error {
		if c.Args[0].Layout == types.LayoutInt64 &&
			bits.Len64(kernel.Affine(c.narrow(), c.Args[0].I64, factor, 0)) <= room {
			return nil
		}
		return slow(c)
	})
}

func (k caster) exactToFloat() func() Kernel {
	const exactBits, exactPowers = 53, 22
	scale := int(k.from.Scale)
	unit := math.Pow10(scale)
	toDoubles := func(c *Call) bool {
		from := c.Args[0]
		if from.Layout != types.LayoutInt64 || scale > exactPowers ||
			scale > 0 && kernel.Bound(from.I64)>>exactBits != 0 {
			return false
		}
		out := c.Out.F64[:len(from.I64)]
		for i, x := range from.I64 {
			out[i] = float64(x)
		}
		for i := 0; i < len(out) && scale > 0; i++ {
			out[i] /= unit
		}
		return true
	}
	if k.to != types.Real {
		return quickly(toDoubles, each(func(c *Call) float64 { return types.DecimalToFloat(c.unscaled(0), scale) }))
	}
	return each(func(c *Call) float64 {
		// Rounding twice can only go wrong from a double that lies halfway between two floats.
		const droppedBits, halfway = 1<<29 - 1, 1 << 28
		if f := types.DecimalToFloat(c.unscaled(0), scale); math.Float64bits(f)&droppedBits != halfway &&
			scale <= exactPowers {
			return float64(float32(f))
		}
		digits := types.AppendDecimal(c.buffer(), c.unscaled(0), scale)
		f, _ := strconv.ParseFloat(c.keep(digits), 32) // 38 digits are in range
		return f
	})
}

// floatToExact rounds as PostgreSQL does: to an integer halves go to even, and
// to a decimal they go away from zero, judged by the float's shortest text.
func (k caster) floatToExact(c *Call) types.Int128 {
	f := at[float64](c, 0)
	if k.to.IsInteger() {
		f = math.RoundToEven(f)
		v := types.Widen(int64(f))
		if inRange := f >= -0x1p63 && f < 0x1p63; !inRange || !fitsExact(v, k.to) {
			k.refuse(c, types.ErrRange)
		}
		return v
	}
	v, err := floatToDecimal(f, 64-32*types.BoolToInt(k.from == types.Real), k.to)
	if err != nil {
		k.refuse(c, types.ErrRange)
	}
	return v
}

func floatToDecimal(f float64, bitSize int, to types.Type) (types.Int128, error) {
	// Away from a half, and with digits to spare, the error of one multiplication cannot matter.
	if scaled := float64(f * math.Pow10(int(to.Scale))); bitSize == 64 && math.Abs(scaled) < 1e12 {
		if nearest := math.Round(scaled); math.Abs(scaled-nearest) < 0.49 &&
			fitsExact(types.Widen(int64(nearest)), to) {
			return types.Widen(int64(nearest)), nil
		}
	}
	var buffer [32]byte
	digits := strconv.AppendFloat(buffer[:0], f, 'e', -1, bitSize)
	return types.ParseDecimal(unsafe.String(&digits[0], len(digits)), to)
}

func (k caster) doubleToReal(c *Call, f float64) float64 {
	rounded := float64(float32(f))
	if math.IsInf(rounded, 0) && !math.IsInf(f, 0) {
		k.refuse(c, types.ErrRange)
	}
	return rounded
}

// blobToUUID takes the 16 bytes of a UUID, or its text.
func (k caster) blobToUUID(c *Call, bytes string) types.Int128 {
	if len(bytes) == types.UUIDBytes {
		return types.PackUUID([]byte(bytes))
	}
	v, err := types.TryParse(k.to, bytes)
	if err != nil {
		k.refuse(c, err)
	}
	return v.I128
}

// BytesAsText takes a blob's bytes for text, where a cast would spell them in hexadecimal.
func BytesAsText() *Bound {
	return &Bound{
		Name: "bytes_as_text", Params: takes{blob}, Result: text, Strict: true, Cheap: true,
		NewKernel: stateless(copyArgument),
	}
}

func (k caster) fromText() func() Kernel {
	parse := func(c *Call, s string) types.Value {
		v, err := types.TryParse(k.to, s)
		if err != nil {
			k.refuse(c, err)
		} else if v.Null { // JSON's null
			c.null()
		}
		return v
	}
	switch {
	case k.to == double:
		return each1(func(c *Call, s string) float64 {
			// Both numbers are exact, so the quotient is rounded once. Zero may be negative.
			if n, scale, valid := shortNumber(s); valid && n != 0 && kernel.Magnitude(n) < 1<<53 {
				return float64(n) / float64(types.Pow10Int64(max(scale, 0)))
			}
			return parse(c, s).F64
		})
	case k.to.IsExact() && k.to.Layout() == types.LayoutInt64:
		usualScale, room := int(k.to.Scale)-types.BoolToInt(k.to.IsInteger()), safeBits(k.to)
		return each1(func(c *Call, s string) int64 {
			if n, scale, valid := shortNumber(s); valid && scale == usualScale && kernel.Magnitude(n)>>room == 0 {
				return n
			}
			return parse(c, s).I64
		})
	}
	switch k.to.Layout() {
	case types.LayoutFloat64:
		return each1(func(c *Call, s string) float64 { return parse(c, s).F64 })
	case types.LayoutInt128:
		return each1(func(c *Call, s string) types.Int128 { return parse(c, s).I128 })
	case types.LayoutBool:
		return each1(func(c *Call, s string) bool { return parse(c, s).Bool })
	case types.LayoutString:
		return each1(func(c *Call, s string) string { return parse(c, s).Str })
	case types.LayoutInt64:
	}
	return each1(func(c *Call, s string) int64 { return parse(c, s).I64 })
}
