// Package nested encodes lists, structs and maps as byte strings. Equal values have equal bytes, and the bytes sort as
// the values do, so joins, groups, sorts and spilling treat a nested value as they treat text. For the two exceptions,
// see Compare.
//
// A value is a sequence of items: a list's elements, a struct's fields in order, or a map's entries, each a struct
// of key and value. An item begins with a tag, from which its end can be found without knowing its type:
//
//	01 items 00     a list, struct or map
//	02 bytes 00     text or a blob, with each zero byte written as 00 FF
//	03 8 bytes      a float, with its bits ordered as an unsigned integer
//	04, 05          false, true
//	06 24 bytes     an interval: its length, then its months and days
//	40+n n bytes    an integer of up to 16 bytes, big-endian, with no leading zeros
//	3F-n n bytes    a negative integer likewise, with no leading ones
//	FE              NULL
//
// The order is right because two items of one type differ at a byte that orders them, unless one is text that the
// other continues with a zero byte; then FF stands against the next tag or the end, which is less. The end of a list
// is below every tag, so a list sorts before its extensions, and NULL is above every tag, so it sorts last.
//
// A whole value has no tag and no end mark, so the empty string is the empty list, and Body opens a nested item
// without a copy. The encoding is never stored, so readers trust it.
package nested

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"strings"
	"unsafe"
)

const (
	tagEnd      = 0x00
	tagOpen     = 0x01
	tagBytes    = 0x02
	tagFloat    = 0x03
	tagFalse    = 0x04
	tagTrue     = 0x05
	tagInterval = 0x06
	tagZero     = 0x40
	tagNull     = 0xfe
	escape      = 0xff

	signBit = 1 << 63
)

// Null is the item of a NULL of any type.
const Null = "\xfe"

// AppendNull appends a NULL item.
func AppendNull(dst []byte) []byte { return append(dst, tagNull) }

// AppendOpen begins a nested item. Its items follow, and then AppendClose.
func AppendOpen(dst []byte) []byte { return append(dst, tagOpen) }

// AppendClose ends a nested item.
func AppendClose(dst []byte) []byte { return append(dst, tagEnd) }

// AppendNested appends a whole list, struct or map as one item.
func AppendNested(dst []byte, value string) []byte {
	return append(append(append(dst, tagOpen), value...), tagEnd)
}

// AppendBool appends a boolean.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, tagTrue)
	}
	return append(dst, tagFalse)
}

// AppendInt appends any value that is held as an int64. It may overwrite eight bytes of dst's spare capacity.
func AppendInt(dst []byte, v int64) []byte {
	sign := v >> 63
	n := (bits.Len64(uint64(v^sign)) + 7) >> 3
	dst = binary.BigEndian.AppendUint64(append(dst, byte(tagZero+(int64(n)^sign))), uint64(v)<<(-8*n&63))
	return dst[:len(dst)-8+n]
}

// AppendInt128 appends a wide integer. One that fits an int64 has the bytes that AppendInt gives.
func AppendInt128(dst []byte, hi int64, lo uint64) []byte {
	if hi == int64(lo)>>63 {
		return AppendInt(dst, int64(lo))
	}
	sign := hi >> 63
	n := (bits.Len64(uint64(hi^sign)) + 7) >> 3
	dst = append(dst, byte(tagZero+(int64(n+8)^sign)))
	for n--; n >= 0; n-- {
		dst = append(dst, byte(hi>>(8*n)))
	}
	return binary.BigEndian.AppendUint64(dst, lo)
}

// AppendFloat appends a float. Every NaN becomes one value, which sorts last.
func AppendFloat(dst []byte, f float64) []byte {
	word := math.Float64bits(f)
	if math.IsNaN(f) {
		word = math.Float64bits(math.NaN())
	}
	return binary.BigEndian.AppendUint64(append(dst, tagFloat), word^(uint64(int64(word)>>63)|signBit))
}

// AppendInterval appends an interval, given as its length in microseconds and its packed months and days.
func AppendInterval(dst []byte, spanHi int64, spanLo uint64, monthsAndDays int64) []byte {
	dst = binary.BigEndian.AppendUint64(append(dst, tagInterval), uint64(spanHi)^signBit)
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, spanLo), uint64(monthsAndDays))
}

// AppendText appends text or a blob.
func AppendText(dst []byte, text string) []byte {
	dst = append(dst, tagBytes)
	for {
		zero := strings.IndexByte(text, 0)
		if zero < 0 {
			return append(append(dst, text...), tagEnd)
		}
		dst, text = append(append(dst, text[:zero+1]...), escape), text[zero+1:]
	}
}

// sizes has the size of an item by its tag, or 0 if the tag does not tell.
var sizes = func() (sizes [256]uint8) {
	sizes[tagFloat], sizes[tagFalse], sizes[tagTrue], sizes[tagInterval], sizes[tagNull] = 9, 1, 1, 25, 1
	for n := range uint8(17) {
		sizes[tagZero+n], sizes[tagZero-1-n] = 1+n, 1+n
	}
	return sizes
}()

// Size is the length of the first of some items. There must be one.
func Size(items string) int {
	if n := sizes[items[0]]; n != 0 {
		return int(n)
	}
	return variableSize(items)
}

func variableSize(items string) int {
	at, depth := 0, 0
	for {
		switch tag := items[at]; tag {
		case tagOpen:
			at, depth = at+1, depth+1
		case tagEnd:
			at, depth = at+1, depth-1
		case tagBytes:
			for more := true; more; more = at < len(items) && items[at] == escape {
				at += strings.IndexByte(items[at:], tagEnd) + 1
			}
		default:
			at += int(sizes[tag])
		}
		if depth == 0 {
			return at
		}
	}
}

// Cut splits off the first item. If there is none, as in the slot of a NULL struct, it gives Null.
func Cut(items string) (first, rest string) {
	if items == "" {
		return Null, ""
	}
	n := Size(items)
	return items[:n], items[n:]
}

// Items yields the items of a value.
func Items(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := value; rest != ""; {
			n := Size(rest)
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Count is the number of items in a value.
func Count(value string) (n int) {
	for ; value != ""; n++ {
		value = value[Size(value):]
	}
	return n
}

// Skip drops the first n items, or all if there are fewer.
func Skip(value string, n int) string {
	for ; n > 0 && value != ""; n-- {
		value = value[Size(value):]
	}
	return value
}

// At is the item at an index from 0, or Null past the end.
func At(value string, index int) string {
	item, _ := Cut(Skip(value, index))
	return item
}

// IsNull reports whether an item is NULL. The readers below take an item that is not.
func IsNull(item string) bool { return item[0] == tagNull }

// Body is the list, struct or map that a nested item holds.
func Body(item string) string { return item[1 : len(item)-1] }

// Entry splits an item of a map into the items of its key and value.
func Entry(item string) (key, value string) { return Cut(Body(item)) }

// Bool reads a boolean.
func Bool(item string) bool { return item[0] == tagTrue }

// Int reads an integer that fits an int64.
func Int(item string) int64 {
	v := (int64(item[0]) - tagZero) >> 63
	for i := 1; i < len(item); i++ {
		v = v<<8 | int64(item[i])
	}
	return v
}

// Int128 reads any integer.
func Int128(item string) (hi int64, lo uint64) {
	hi = (int64(item[0]) - tagZero) >> 63
	lo = uint64(hi)
	for i := 1; i < len(item); i++ {
		hi, lo = hi<<8|int64(lo>>56), lo<<8|uint64(item[i])
	}
	return hi, lo
}

// Float reads a float.
func Float(item string) float64 {
	word := wordAt(item, 1)
	return math.Float64frombits(word ^ (uint64(int64(^word)>>63) | signBit))
}

// Interval gives the low word of an interval's length, and its packed months and days.
func Interval(item string) (spanLo uint64, monthsAndDays int64) {
	return wordAt(item, 9), int64(wordAt(item, 17))
}

// Text reads text or a blob. It is a view of the item, unless it has a zero byte.
func Text(item string) string {
	text := Body(item)
	if strings.IndexByte(text, 0) < 0 {
		return text
	}
	return strings.ReplaceAll(text, "\x00\xff", "\x00")
}

func wordAt(item string, at int) uint64 {
	return binary.BigEndian.Uint64(unsafe.Slice(unsafe.StringData(item), len(item))[at:])
}
