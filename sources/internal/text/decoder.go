package text

import (
	"unsafe"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/internal/vector"
)

// decoder turns the values of a column, or of one place in nested values, into those of its type.
type decoder struct {
	typ               types.Type
	options           *Options
	comma, monthFirst bool
	// children has one for each field of a struct, or for a list's element. Fields finds the former by key.
	children []*decoder
	fields   map[string]int
}

// decode fills a vector from a parser's cells. It gives the first one that does not fit the type, or -1.
// Nested values are encoded into buffer.
func (d *decoder) decode(out *vector.Vector, values []string, nulls []int32, buffer *[]byte) (misfit int) {
	out.Reset(d.typ, len(values))
	isJSON, hasPatterns := d.options.Format == JSON, d.options.hasPatterns()
	switch kind := d.typ.Kind; {
	case kind == types.KindText && !isJSON:
		copy(out.Str, values)
	case kind == types.KindText:
		for i, value := range values {
			out.Str[i] = plainJSON(value)
		}
	case d.typ.IsNested():
		misfit = d.decodeNested(out, values, buffer)
	case kind == types.KindBigInt:
		misfit = decodeEach(d, out, out.I64, values, d.quickInteger)
	case kind == types.KindDouble:
		misfit = decodeEach(d, out, out.F64, values, d.quickDouble)
	case kind == types.KindDate && !hasPatterns:
		misfit = decodeEach(d, out, out.I64, values, func(value string) (int64, bool) {
			value = d.bare(value)
			days, ok := isoDate(value)
			return days, ok && len(value) == isoLength
		})
	case (kind == types.KindTimestamp || kind == types.KindTimestampTZ) && !hasPatterns:
		misfit = decodeEach(d, out, out.I64, values, func(value string) (int64, bool) {
			micros, zoned, ok := isoTimestamp(d.bare(value))
			return micros, ok && (!zoned || kind == types.KindTimestampTZ)
		})
	default:
		for i := 0; i < len(values) && misfit == 0; i++ {
			misfit = d.set(out, i, values[i])
		}
	}
	for _, row := range nulls {
		out.SetNull(int(row))
	}
	return misfit - 1
}

// The functions that decode calls give the place of a misfit from 1, or 0.

func decodeEach[T any](d *decoder, out *vector.Vector, slots []T, values []string, quick func(string) (T, bool)) int {
	for i, value := range values {
		ok := false
		if value != "" {
			slots[i], ok = quick(value)
		}
		if !ok && d.set(out, i, value) != 0 {
			return i + 1
		}
	}
	return 0
}

func (d *decoder) set(out *vector.Vector, i int, text string) int {
	value, err := d.value(text)
	if err != nil {
		return i + 1
	}
	out.Set(i, value)
	return 0
}

// bare takes the quotes off a JSON string, and leaves its escapes.
func (d *decoder) bare(value string) string {
	if value[0] == '"' && d.options.Format == JSON {
		return value[1 : len(value)-1]
	}
	return value
}

// plainJSON gives a string's text, and any other value as it is written.
func plainJSON(value string) string {
	if value != "" && value[0] == '"' {
		return unescape(value)
	}
	return value
}

// value is the slow way, which takes every spelling. The type is not nested.
func (d *decoder) value(text string) (types.Value, error) {
	if d.options.Format == JSON && d.typ != types.Variant {
		text = plainJSON(text)
	}
	switch {
	case d.typ == types.Text:
		return types.TextValue(text), nil
	case isBlank(text):
		return types.NullOf(d.typ), nil
	case d.typ.IsNumeric() && d.options.Format == CSV:
		text = d.standardNumber(trim(text))
	case d.typ.HasDate():
		text = d.standardMoment(trim(text))
	}
	return types.TryParse(d.typ, text)
}

func (d *decoder) decodeNested(out *vector.Vector, values []string, buffer *[]byte) int {
	e := encoder{encoded: (*buffer)[:0]}
	for i, value := range values {
		if out.Str[i] = ""; value == "" {
			continue
		}
		start := len(e.encoded)
		if e.items(d, value, 0); e.failed {
			return i + 1
		}
		// Once the buffer has moved, earlier values stay in the old one.
		encoded := e.encoded[start:]
		out.Str[i] = unsafe.String(unsafe.SliceData(encoded), len(encoded))
	}
	*buffer = e.encoded
	return 0
}

// encoder turns JSON that has been checked into nested values. Its methods take the offset of a value, and give the
// one after it.
type encoder struct {
	encoded []byte
	// spans is a stack: where the item of each field of the open structs lies in encoded.
	spans  [][2]int
	failed bool
}

// items encodes the elements of an array, or the members of an object.
func (e *encoder) items(d *decoder, text string, at int) int {
	if at = nextItem(text, at+1); d.typ.Kind == types.KindStruct {
		return e.members(d, text, at)
	}
	for text[at] != ']' {
		at = nextItem(text, e.item(d.children[0], text, at))
	}
	return at + 1
}

// members encodes them as they come, and then puts them in the struct's order unless that is it.
func (e *encoder) members(d *decoder, text string, at int) int {
	fields, base, start := d.typ.Fields(), len(e.spans), len(e.encoded)
	e.spans = append(e.spans, make([][2]int, len(fields))...)
	place, inOrder := 0, true
	for ; text[at] != '}'; place++ {
		key, value := memberAt(text, at)
		if place >= len(fields) || fields[place].Name != key {
			place, inOrder = d.fields[key], false
		}
		first := len(e.encoded)
		at = nextItem(text, e.item(d.children[place], text, value))
		e.spans[base+place] = [2]int{first, len(e.encoded)}
	}
	if end := len(e.encoded); !inOrder || place < len(fields) {
		for _, span := range e.spans[base:] {
			if e.encoded = append(e.encoded, e.encoded[span[0]:span[1]]...); span[0] == span[1] {
				e.encoded = nested.AppendNull(e.encoded)
			}
		}
		e.encoded = append(e.encoded[:start], e.encoded[end:]...)
	}
	e.spans = e.spans[:base]
	return at + 1
}

func (e *encoder) item(d *decoder, text string, at int) (end int) {
	if d.typ.IsNested() && text[at] != 'n' {
		e.encoded = nested.AppendOpen(e.encoded)
		end = e.items(d, text, at)
		e.encoded = nested.AppendClose(e.encoded)
		return end
	}
	end = passValue(text, at, 0)
	var ok bool
	if e.encoded, ok = d.appendItem(e.encoded, text[at:end]); !ok {
		e.failed = true
	}
	return end
}

func (d *decoder) appendItem(encoded []byte, value string) ([]byte, bool) {
	switch kind := d.typ.Kind; {
	case value[0] == 'n':
		return nested.AppendNull(encoded), true
	case kind == types.KindText:
		return nested.AppendText(encoded, plainJSON(value)), true
	case kind == types.KindBigInt:
		if n, ok := d.quickInteger(value); ok {
			return nested.AppendInt(encoded, n), true
		}
	case kind == types.KindDouble:
		if f, ok := d.quickDouble(value); ok {
			return nested.AppendFloat(encoded, f), true
		}
	}
	v, err := d.value(value)
	return v.AppendItem(encoded), err == nil
}
