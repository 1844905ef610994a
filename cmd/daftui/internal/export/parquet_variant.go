package export

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/types"
)

// variantEncoder turns JSON into Parquet's Variant encoding, which has two parts. The metadata lists the names of all
// members, in order, and the value refers to them by number.
type variantEncoder struct {
	tokens []token
	names  []string
	// members is a stack of the members and elements of the objects and arrays that are being written.
	members []member
	header  []byte
}

// token is a bracket or a scalar of JSON. A string is without its quotes and escapes.
type token struct {
	// kind is the first byte as written, or ':' for the name of a member.
	kind byte
	text string
}

type member struct{ name, offset int }

// The low two bits of a value's first byte.
const (
	variantPrimitive = iota
	variantShortString
	variantObject
	variantArray
)

// The first bytes of primitive values. The wider integers and decimals follow the first of their kind.
const (
	variantNull, variantTrue, variantFalse         = 0 << 2, 1 << 2, 2 << 2
	variantInt8, variantDouble, variantDecimal4    = 3 << 2, 7 << 2, 8 << 2
	variantString, longestShortString, nextOfAKind = 16 << 2, 63, 1 << 2
)

// read splits valid JSON into tokens in one pass, so that deep values cost no more than flat ones.
func (e *variantEncoder) read(text string) {
	e.tokens, e.names = e.tokens[:0], e.names[:0]
	for at := 0; at < len(text); {
		kind, end := text[at], at+1
		switch kind {
		case ',', ' ', '\t', '\r', '\n':
		case ':':
			name := &e.tokens[len(e.tokens)-1]
			name.kind, e.names = kind, append(e.names, name.text)
		case '[', ']', '{', '}':
			e.tokens = append(e.tokens, token{kind: kind})
		default:
			scalar := gjson.Parse(text[at:])
			if end = at + len(scalar.Raw); kind != '"' {
				scalar.Str = scalar.Raw
			}
			e.tokens = append(e.tokens, token{kind, scalar.Str})
		}
		at = end
	}
	slices.Sort(e.names)
	e.names = slices.Compact(e.names)
}

func (e *variantEncoder) appendMetadata(dst []byte, text string) []byte {
	const version, sorted = 1, 1 << 4
	e.read(text)
	size := 0
	for _, name := range e.names {
		size += len(name)
	}
	width, end := widthOf(max(size, len(e.names))), 0
	dst = appendUint(appendUint(append(dst, version|sorted|byte(width-1)<<6), len(e.names), width), 0, width)
	for _, name := range e.names {
		end += len(name)
		dst = appendUint(dst, end, width)
	}
	for _, name := range e.names {
		dst = append(dst, name...)
	}
	return dst
}

func (e *variantEncoder) appendValue(dst []byte, text string) []byte {
	e.read(text)
	dst, _ = e.value(dst, e.tokens)
	return dst
}

// value appends the first value of some tokens, and gives those that are left.
func (e *variantEncoder) value(dst []byte, tokens []token) ([]byte, []token) {
	first, rest := tokens[0], tokens[1:]
	switch first.kind {
	case '[', '{':
		return e.container(dst, first.kind == '{', rest)
	case 'n':
		return append(dst, variantNull), rest
	case 't':
		return append(dst, variantTrue), rest
	case 'f':
		return append(dst, variantFalse), rest
	case '"':
		if len(first.text) <= longestShortString {
			return append(append(dst, byte(len(first.text))<<2|variantShortString), first.text...), rest
		}
		return append(appendUint(append(dst, variantString), len(first.text), 4), first.text...), rest
	}
	return appendVariantNumber(dst, first.text), rest
}

// container writes the values as they come, and then puts their header before them.
func (e *variantEncoder) container(dst []byte, isObject bool, tokens []token) ([]byte, []token) {
	start, below := len(dst), len(e.members)
	for tokens[0].kind != ']' && tokens[0].kind != '}' {
		m := member{offset: len(dst) - start}
		if isObject {
			m.name, _ = slices.BinarySearch(e.names, tokens[0].text)
			tokens = tokens[1:]
		}
		e.members = append(e.members, m)
		dst, tokens = e.value(dst, tokens)
	}
	members := e.members[below:]
	e.members = e.members[:below]
	if isObject { // Members are listed by name. Of those with one name the first counts, as for the JSON operators.
		slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.name, b.name) })
		members = slices.CompactFunc(members, func(a, b member) bool { return a.name == b.name })
	}
	large := types.BoolToInt(len(members) > math.MaxUint8)
	width, nameWidth := widthOf(len(dst)-start), widthOf(len(e.names))
	first := variantArray | (width-1)<<2 | large<<4
	if isObject {
		first = variantObject | (width-1)<<2 | (nameWidth-1)<<4 | large<<6
	}
	header := appendUint(append(e.header[:0], byte(first)), len(members), 1+3*large)
	for i := 0; isObject && i < len(members); i++ {
		header = appendUint(header, members[i].name, nameWidth)
	}
	for _, m := range members {
		header = appendUint(header, m.offset, width)
	}
	e.header = appendUint(header, len(dst)-start, width)
	return slices.Insert(dst, start, e.header...), tokens[1:]
}

// appendVariantNumber chooses a type that reads back as the same digits: an integer, a double if this is how one is
// spelled, and else a decimal.
func appendVariantNumber(dst []byte, text string) []byte {
	if !strings.ContainsAny(text, ".eE") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			size := bits.Len(uint(bits.Len64(uint64(n^n>>63)) / 8)) // It takes 1<<size bytes.
			return appendUint(append(dst, byte(variantInt8+size*nextOfAKind)), int(n), 1<<size)
		}
	}
	double, _ := strconv.ParseFloat(text, 64) // One that is too large is infinite.
	var spelled [32]byte
	if string(types.AppendFloat(spelled[:0], double, 64)) != text {
		if exact, err := types.ParseNumber(text); err == nil && exact.Type.IsExact() {
			return appendVariantDecimal(dst, exact.Unscaled(), exact.Type.AsDecimal())
		}
	}
	return binary.LittleEndian.AppendUint64(append(dst, variantDouble), math.Float64bits(double))
}

func appendVariantDecimal(dst []byte, unscaled types.Int128, t types.Type) []byte {
	const digitsIn4Bytes = 9
	size := types.BoolToInt(t.Precision > digitsIn4Bytes) + types.BoolToInt(t.Precision > types.MaxNarrowPrecision)
	dst = append(dst, byte(variantDecimal4+size*nextOfAKind), t.Scale)
	end := len(dst) + 4<<size
	dst = binary.LittleEndian.AppendUint64(dst, unscaled.Lo)
	return binary.LittleEndian.AppendUint64(dst, uint64(unscaled.Hi))[:end]
}

// widthOf is how many bytes a count or an offset takes.
func widthOf(n int) int { return max(1, (bits.Len(uint(n))+7)/8) }

func appendUint(dst []byte, n, width int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+width]
}
