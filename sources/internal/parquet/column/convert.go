package column

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"unsafe"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/page"
)

// converter turns plain values into those of vectors.
type converter struct {
	leaf *Leaf
	// truncated is set once digits finer than a microsecond have been dropped.
	truncated bool
	items     []string
}

// viewAs reads the start of data as n values. Every supported machine is
// little-endian, and allows numbers at any address.
func viewAs[T int32 | uint32 | int64 | float32 | float64](data []byte, n int) []T {
	var zero T
	data = data[:n*int(unsafe.Sizeof(zero))]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), n)
}

func viewText(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func widen[From int32 | uint32 | float32, To int64 | float64](to []To, from []From) {
	to = to[:len(from)]
	for i, value := range from {
		to[i] = To(value)
	}
}

// splitByteArrays fills out with views of values that have their lengths before
// them. It stops where data ends, and gives the values made and the bytes that they took.
func splitByteArrays(out []string, data []byte) (made, used int) {
	base := unsafe.Pointer(unsafe.SliceData(data))
	for i := range out {
		if len(data)-used < 4 {
			return i, used
		}
		length := int(*(*uint32)(unsafe.Add(base, used)))
		if length > len(data)-used-4 {
			return i, used
		}
		// An empty value points at its length, as it must not point past the end.
		out[i] = *(*string)(unsafe.Pointer(&textHeader{unsafe.Add(base, used+3+min(length, 1)), length}))
		used += 4 + length
	}
	return len(out), used
}

// textHeader is a string, made without the checks of unsafe.String.
type textHeader struct {
	data   unsafe.Pointer
	length int
}

// byteArrays is where splitByteArrays should put n values that are meant for v at a position.
func (c *converter) byteArrays(v *vector.Vector, at, n int) []string {
	if c.leaf.conversion == fromBytes {
		return v.Str[at : at+n]
	}
	c.items = vector.Resize(c.items, n)
	return c.items
}

// convert writes the first n values of data to v at a position. Text may point into data.
func (c *converter) convert(v *vector.Vector, at, n int, data []byte) error {
	width := c.leaf.width
	if n*width > len(data) {
		return page.ErrShort
	}
	if c.leaf.conversion < fromBytes {
		err := c.convertNumbers(v, at, n, data)
		if c.leaf.julian != nil {
			c.leaf.julian.convert(c.leaf.Type, v.I64[at:at+n])
		}
		return err
	}
	if c.leaf.conversion == fromBigEndian && width > 0 && width <= 16 {
		return fixedDecimals(v, at, n, data, width)
	}
	items := c.byteArrays(v, at, n)
	if width > 0 {
		for i := range items {
			items[i] = viewText(data[i*width:][:width])
		}
	} else if made, _ := splitByteArrays(items, data); made < n {
		return page.ErrShort
	}
	return c.convertByteArrays(v, at, items)
}

func (c *converter) convertNumbers(v *vector.Vector, at, n int, data []byte) error {
	switch c.leaf.conversion {
	case fromBool:
		for i, b := range data[:n] {
			v.Bool[at+i] = b != 0
		}
	case fromInt32:
		widenInt32(v.I64[at:], viewAs[int32](data, n))
	case fromUint32:
		widen(v.I64[at:], viewAs[uint32](data, n))
	case fromInt64:
		copy(v.I64[at:], viewAs[int64](data, n))
	case fromUint64:
		for i, value := range viewAs[int64](data, n) {
			v.I128[at+i] = types.Int128{Lo: uint64(value)}
		}
	case fromFloat16:
		for i := range n {
			v.F64[at+i] = float16(binary.LittleEndian.Uint16(data[2*i:]))
		}
	case fromFloat32:
		widen(v.F64[at:], viewAs[float32](data, n))
	case fromFloat64:
		copy(v.F64[at:], viewAs[float64](data, n))
	case fromDuration:
		return c.convertDurations(v.I128[at:at+n], viewAs[int64](data, n))
	default:
		return c.convertTimes(v.I64[at:at+n], data)
	}
	return nil
}

func (c *converter) convertTimes(out []int64, data []byte) error {
	switch c.leaf.conversion {
	case fromMillis32:
		for i, millis := range viewAs[int32](data, len(out)) {
			out[i] = int64(millis) * 1000
		}
	case fromMillis64:
		for i, millis := range viewAs[int64](data, len(out)) {
			if millis > math.MaxInt64/1000 || millis < math.MinInt64/1000 {
				return fmt.Errorf("the timestamp of %d milliseconds is out of range", millis)
			}
			out[i] = millis * 1000
		}
	case fromNanos:
		for i, nanos := range viewAs[int64](data, len(out)) {
			out[i] = c.micros(nanos)
		}
	default:
		const julianEpoch, mostDays = 2_440_588, math.MaxInt64/types.MicrosPerDay - 200_000
		for i := range out {
			value := data[12*i:][:12]
			days := int64(int32(binary.LittleEndian.Uint32(value[8:]))) - julianEpoch
			if days > mostDays || days < -mostDays {
				return fmt.Errorf("the timestamp of %d days is out of range", days)
			}
			out[i] = days*types.MicrosPerDay + c.micros(int64(binary.LittleEndian.Uint64(value)))
		}
	}
	return nil
}

// convertDurations gives intervals of days and less, as a difference of timestamps is.
func (c *converter) convertDurations(out []types.Int128, durations []int64) error {
	microsInUnit := [...]int64{format.Seconds: 1e6, format.Millis: 1e3, format.Micros: 1, format.Nanos: 1}[c.leaf.unit]
	unitsInDay := types.MicrosPerDay / microsInUnit
	for i, units := range durations {
		if c.leaf.unit == format.Nanos {
			c.truncated = c.truncated || units%types.NanosPerMicro != 0
			units /= types.NanosPerMicro
		}
		days := units / unitsInDay
		if days != int64(int32(days)) {
			return fmt.Errorf("the duration of %d days is out of range", days)
		}
		out[i] = types.PackInterval(0, int32(days), units%unitsInDay*microsInUnit)
	}
	return nil
}

// micros rounds down, so that a timestamp before 1970 also just loses its last digits.
func (c *converter) micros(nanos int64) int64 {
	rest := nanos % 1000
	if rest != 0 {
		c.truncated = true
	}
	return nanos/1000 + rest>>63
}

func float16(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	value := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		value = math.Inf(1)
	case exponent == 31:
		return math.NaN()
	}
	if bits>>15 == 1 {
		return -value
	}
	return value
}

// convertByteArrays finishes the values that were put where byteArrays said.
func (c *converter) convertByteArrays(v *vector.Vector, at int, items []string) error {
	switch c.leaf.conversion {
	case fromBigEndian:
		return convertDecimals(v, at, items)
	case fromLongDecimal:
		return c.narrowDecimals(v, at, items)
	case fromUUID:
		for i, item := range items {
			v.I128[at+i] = types.PackUUID([]byte(item))
		}
	case fromInterval:
		for i, item := range items {
			part := func(i int) uint32 { return binary.LittleEndian.Uint32([]byte(item[4*i:][:4])) }
			v.I128[at+i] = types.PackInterval(int32(part(0)), int32(part(1)), int64(part(2))*1000)
		}
	}
	return nil
}

var errDecimal = errors.New("a decimal has more digits than its type allows")

func convertDecimals(v *vector.Vector, at int, items []string) error {
	for i, item := range items {
		value, fits := bigEndian(item)
		switch {
		case fits && v.Layout == types.LayoutInt128:
			v.I128[at+i] = value
		case fits && value.FitsInt64():
			v.I64[at+i] = int64(value.Lo)
		default:
			return errDecimal
		}
	}
	return nil
}

// fixedDecimals is convertDecimals for n values of a width up to 16 bytes.
func fixedDecimals(v *vector.Vector, at, n int, data []byte, width int) error {
	var last [8]byte
	// Each value is loaded with the bytes that follow it, which a shift then drops.
	shift, wide := uint(-8*width)&63, v.Layout == types.LayoutInt128
	for i := range n {
		bytes := data[i*width:]
		if len(bytes) < 8 {
			copy(last[:], bytes)
			bytes = last[:]
		}
		upper := int64(binary.BigEndian.Uint64(bytes)) >> shift
		value := types.Widen(upper)
		if width > 8 {
			value = types.Int128{Hi: upper, Lo: binary.BigEndian.Uint64(bytes[width-8:])}
		}
		switch {
		case wide:
			v.I128[at+i] = value
		case value.FitsInt64():
			v.I64[at+i] = int64(value.Lo)
		default:
			return errDecimal
		}
	}
	return nil
}

// bigEndian reads a two's complement integer of any length.
func bigEndian(item string) (value types.Int128, fits bool) {
	if item != "" && item[0] >= 0x80 {
		value = types.Widen(-1)
	}
	for i := range len(item) {
		if value.Hi>>55 != value.Hi>>63 {
			return value, false
		}
		value = types.Int128{Hi: value.Hi<<8 | int64(value.Lo>>56), Lo: value.Lo<<8 | uint64(item[i])}
	}
	return value, true
}

// narrowDecimals converts decimals of more than 38 digits to the leaf's type, and fails on one that would change.
func (c *converter) narrowDecimals(v *vector.Vector, at int, items []string) error {
	const mostDropped = 1000 // Beyond any writer's scale, and it keeps the power cheap.
	t := c.leaf.Type
	dropped := min(int64(c.leaf.node.Scale)-int64(t.Scale), mostDropped)
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(dropped), nil)
	var unscaled, rest big.Int
	for i, item := range items {
		if unscaled.SetBytes([]byte(item)); item != "" && item[0] >= 0x80 {
			unscaled.Sub(&unscaled, rest.Lsh(big.NewInt(1), uint(8*len(item))))
		}
		unscaled.QuoRem(&unscaled, divisor, &rest)
		value, fits := bigEndian("\x00" + string(unscaled.Bytes()))
		if rest.Sign() != 0 || !fits || !value.FitsPrecision(types.MaxPrecision) {
			return fmt.Errorf("it is DECIMAL(%d,%d), and has a value that %s cannot hold; SQL has at most %d digits, "+
				"so write the column again as text or as doubles",
				c.leaf.node.Precision, c.leaf.node.Scale, t, types.MaxPrecision)
		}
		if v.I128[at+i] = value; unscaled.Sign() < 0 {
			v.I128[at+i] = value.Neg()
		}
	}
	return nil
}
