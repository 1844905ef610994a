package types

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"
)

// String is the value's text form, as in CSV output, or NULL.
func (v Value) String() string {
	if v.Type == Text && !v.Null {
		return v.Str
	}
	return string(v.Append(nil))
}

// Append appends the value's text form.
func (v Value) Append(dst []byte) []byte {
	if v.Null {
		return append(dst, "NULL"...)
	}
	switch v.Type.Kind {
	case KindBoolean:
		return strconv.AppendBool(dst, v.Bool)
	case KindDecimal:
		return AppendDecimal(dst, v.Unscaled(), int(v.Type.Scale))
	case KindReal:
		return AppendFloat(dst, v.F64, 32)
	case KindDouble:
		return AppendFloat(dst, v.F64, 64)
	case KindList, KindStruct, KindMap:
		return appendNestedJSON(dst, v.Type, v.Str)
	case KindText, KindVariant:
		return append(dst, v.Str...)
	case KindBlob:
		return AppendBlob(dst, v.Str)
	case KindDate:
		return AppendDate(dst, v.I64)
	case KindTime:
		return AppendTime(dst, v.I64)
	case KindTimestamp, KindTimestampTZ:
		return AppendTimestamp(dst, v.I64, v.Type == TimestampTZ)
	case KindTimestampNS, KindTimestampTZNS:
		return AppendNanoTimestamp(dst, v.I64, v.Type.IsZoned())
	case KindUUID:
		id := UnpackUUID(v.I128)
		return AppendUUID(dst, id[:])
	case KindInterval:
		return AppendInterval(dst, v.I128)
	case KindNull, KindSmallInt, KindInteger, KindBigInt:
	}
	return strconv.AppendInt(dst, v.I64, 10)
}

// SQL is the value as a literal.
func (v Value) SQL() string {
	switch finite := !math.IsNaN(v.F64) && !math.IsInf(v.F64, 0); {
	case v.Null, v.Type == Boolean:
		return strings.ToUpper(v.String())
	case v.Type.IsNumeric() && finite:
		return v.String()
	case v.Type == Text:
		return quote(v.Str)
	case v.Type.IsFloat(), v.Type == Blob, v.Type.IsNested():
		return "CAST(" + quote(v.String()) + " AS " + v.Type.String() + ")"
	}
	return v.Type.String() + " " + quote(v.String())
}

// Brief is SQL with a long text cut short, for messages.
func (v Value) Brief() string {
	const most = 80
	if v.Type.IsNested() && !v.Null {
		v = TextValue(v.String())
	}
	if len(v.Str) > most {
		v.Str = strings.ToValidUTF8(v.Str[:most], "")
		return v.SQL() + "..."
	}
	return v.SQL()
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// AppendBlob appends bytes as \x0aff.
func AppendBlob(dst []byte, blob string) []byte {
	return hex.AppendEncode(append(dst, `\x`...), unsafe.Slice(unsafe.StringData(blob), len(blob)))
}

// AppendFloat appends the shortest text that reads back as f in a float of
// bitSize bits. As in PostgreSQL, only very large and small numbers get an exponent.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	smallest, limit := 1e-4, 1e15
	if bitSize == 32 {
		smallest, limit = float64(float32(1e-4)), 1e6
	}
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size >= limit, size < smallest && size != 0:
		return strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
}

// AppendDecimal appends an unscaled decimal with scale digits after the point.
func AppendDecimal(dst []byte, v Int128, scale int) []byte {
	if v.Hi < 0 {
		dst, v = append(dst, '-'), v.Neg()
	}
	if v.Hi == 0 && scale > 0 && scale <= MaxNarrowPrecision {
		whole, fraction := v.Lo/powersOfTen[scale].Lo, v.Lo%powersOfTen[scale].Lo
		return AppendPadded(append(AppendUint(dst, whole), '.'), fraction, scale)
	}
	var buffer [40]byte
	digits := buffer[:0]
	if v.Hi == 0 {
		digits = strconv.AppendUint(digits, v.Lo, 10)
	} else {
		upper, lower := bits.Div64(uint64(v.Hi), v.Lo, 1e19)
		digits = AppendPadded(strconv.AppendUint(digits, upper, 10), lower, 19)
	}
	whole := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	for dst = append(dst, "0."...); whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// AppendUint is strconv.AppendUint in base ten, with eight digits at a time worked out in one word.
func AppendUint(dst []byte, v uint64) []byte {
	const zeros = 0x3030303030303030
	if v >= 1e8 {
		return binary.LittleEndian.AppendUint64(AppendUint(dst, v/1e8), eightDigits(v%1e8)|zeros)
	}
	digits := eightDigits(v)
	leading := bits.TrailingZeros64(digits|1<<56) / 8
	dst = binary.LittleEndian.AppendUint64(dst, digits>>(8*leading&63)|zeros)
	return dst[:len(dst)-leading]
}

// AppendInt is AppendUint with a sign. Both may overwrite up to seven bytes past the text, in dst's spare capacity.
func AppendInt(dst []byte, v int64) []byte {
	if v < 0 {
		return AppendUint(append(dst, '-'), -uint64(v))
	}
	return AppendUint(dst, uint64(v))
}

// eightDigits has the digits of a number below 1e8 in its bytes, the first in the lowest.
// Each step halves all fields at once, dividing by multiplication.
func eightDigits(v uint64) uint64 {
	fours := v/10_000 | v%10_000<<32
	hundreds := fours * 10_486 >> 20 & 0x7f_0000007f
	twos := hundreds | (fours-hundreds*100)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-tens*10)<<8
}

// AppendPadded appends v with zeros in front, up to width digits.
func AppendPadded(dst []byte, v uint64, width int) []byte {
	switch {
	case width == 2 && v < 100:
		return append(dst, byte('0'+v/10), byte('0'+v%10))
	case width == 4 && v < 10_000:
		return append(dst, byte('0'+v/1000), byte('0'+v/100%10), byte('0'+v/10%10), byte('0'+v%10))
	}
	for ; width > 1 && v < powersOfTen[width-1].Lo; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, v, 10)
}

func appendPair(dst []byte, separator byte, v int64) []byte {
	return append(dst, separator, byte('0'+v/10), byte('0'+v%10))
}

// AppendDate appends days since 1970 as 2024-06-01.
func AppendDate(dst []byte, days int64) []byte { return appendEra(appendCivil(dst, days), days) }

func appendCivil(dst []byte, days int64) []byte {
	year, month, day := CivilFromDays(days)
	if year < 1 {
		year = 1 - year
	}
	return appendPair(appendPair(AppendPadded(dst, uint64(year), 4), '-', int64(month)), '-', int64(day))
}

func appendEra(dst []byte, days int64) []byte {
	if days < MinFourDigitDate {
		return append(dst, " BC"...)
	}
	return dst
}

// AppendTime appends microseconds as 08:30:00.25, with any number of hours.
func AppendTime(dst []byte, micros int64) []byte {
	size := uint64(micros)
	if micros < 0 {
		dst, size = append(dst, '-'), -size
	}
	dst = AppendPadded(dst, size/MicrosPerHour, 2)
	dst = appendPair(appendPair(dst, ':', int64(size/MicrosPerMinute%60)), ':', int64(size/MicrosPerSecond%60))
	if fraction := size % MicrosPerSecond; fraction != 0 {
		for dst = AppendPadded(append(dst, '.'), fraction, 6); dst[len(dst)-1] == '0'; {
			dst = dst[:len(dst)-1]
		}
	}
	return dst
}

// AppendTimestamp appends microseconds since 1970 as 2024-06-01 08:30:00.25, and +00 if zoned.
func AppendTimestamp(dst []byte, micros int64, zoned bool) []byte {
	days, time := SplitTimestamp(micros)
	dst = AppendTime(append(appendCivil(dst, days), ' '), time)
	if zoned {
		dst = append(dst, "+00"...)
	}
	return appendEra(dst, days)
}

// AppendInterval appends a packed interval as PostgreSQL does: 1 year 2 mons -3 days +04:05:06.
func AppendInterval(dst []byte, v Int128) []byte {
	months, days, micros := UnpackInterval(v)
	start, afterNegative := len(dst), false
	begin := func(amount int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if afterNegative && amount > 0 {
			dst = append(dst, '+')
		}
		afterNegative = amount < 0
	}
	units := [...]string{" year", " mon", " day"}
	for i, amount := range [...]int32{months / 12, months % 12, days} {
		if amount == 0 {
			continue
		}
		begin(int64(amount))
		if dst = append(strconv.AppendInt(dst, int64(amount), 10), units[i]...); amount != 1 {
			dst = append(dst, 's')
		}
	}
	if micros != 0 || len(dst) == start {
		begin(micros)
		dst = AppendTime(dst, micros)
	}
	return dst
}
