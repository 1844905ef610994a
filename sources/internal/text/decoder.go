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
	*buffer = (*buffer)[:0]
	var members []string
	for i, value := range values {
		if out.Str[i] = ""; value == "" {
			continue
		}
		start := len(*buffer)
		var ok bool
		if *buffer, ok = d.appendItems(*buffer, value, &members); !ok {
			return i + 1
		}
		// Once the buffer has moved, earlier values stay in the old one.
		encoded := (*buffer)[start:]
		out.Str[i] = unsafe.String(unsafe.SliceData(encoded), len(encoded))
	}
	return 0
}

// appendItems encodes the elements of a JSON array, or the members of an object. Members is a stack.
func (d *decoder) appendItems(encoded []byte, value string, members *[]string) (_ []byte, ok bool) {
	ok = true
	if d.typ.Kind == types.KindList {
		for element, rest := cutElement(value[1:]); element != "" && ok; element, rest = cutElement(rest) {
			encoded, ok = d.children[0].appendItem(encoded, element, members)
		}
		return encoded, ok
	}
	base := len(*members)
	*members = append(*members, make([]string, len(d.children))...)
	fields, place := d.typ.Fields(), 0
	for key, member, rest := cutMember(value[1:]); member != ""; key, member, rest = cutMember(rest) {
		if place >= len(fields) || fields[place].Name != key {
			place = d.fields[key]
		}
		(*members)[base+place], place = member, place+1
	}
	for i := 0; i < len(d.children) && ok; i++ {
		encoded, ok = d.children[i].appendItem(encoded, (*members)[base+i], members)
	}
	*members = (*members)[:base]
	return encoded, ok
}

func (d *decoder) appendItem(encoded []byte, value string, members *[]string) ([]byte, bool) {
	switch kind := d.typ.Kind; {
	case value == "" || value[0] == 'n':
		return nested.AppendNull(encoded), true
	case d.typ.IsNested():
		encoded, ok := d.appendItems(nested.AppendOpen(encoded), value, members)
		return nested.AppendClose(encoded), ok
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
