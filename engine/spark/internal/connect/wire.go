package connect

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded protocol buffer. Field numbers, named where they are
// used, are those of the definitions in Spark's connect jar.
type Message []byte

// With appends a nested message.
func (m Message) With(field protowire.Number, nested Message) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), nested)
}

// WithText appends a string.
func (m Message) WithText(field protowire.Number, text string) Message {
	return m.With(field, Message(text))
}

// WithNumber appends an integer, a boolean or an enumeration.
func (m Message) WithNumber(field protowire.Number, number int64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(number))
}

// WithDouble appends a 64-bit floating-point number.
func (m Message) WithDouble(field protowire.Number, number float64) Message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), math.Float64bits(number))
}

func nest(field protowire.Number, nested Message) Message { return Message{}.With(field, nested) }

func text(field protowire.Number, value string) Message { return Message{}.WithText(field, value) }

// scan visits each field's encoded value, and reports whether m was well formed.
func (m Message) scan(visit func(field protowire.Number, kind protowire.Type, value []byte)) bool {
	for len(m) > 0 {
		field, kind, tagLength := protowire.ConsumeTag(m)
		if tagLength < 0 {
			return false
		}
		length := protowire.ConsumeFieldValue(field, kind, m[tagLength:])
		if length < 0 {
			return false
		}
		visit(field, kind, m[tagLength:tagLength+length])
		m = m[tagLength+length:]
	}
	return true
}

func (m Message) wellFormed() bool {
	return m.scan(func(protowire.Number, protowire.Type, []byte) {})
}

// All returns the values of a repeated message or string.
func (m Message) All(want protowire.Number) []Message {
	var all []Message
	m.scan(func(field protowire.Number, kind protowire.Type, value []byte) {
		if field == want && kind == protowire.BytesType {
			nested, _ := protowire.ConsumeBytes(value)
			all = append(all, nested)
		}
	})
	return all
}

// Get follows a path of nested fields. It returns nil if one is absent.
func (m Message) Get(path ...protowire.Number) Message {
	for _, field := range path {
		all := m.All(field)
		if len(all) == 0 {
			return nil
		}
		m = all[len(all)-1]
	}
	return m
}

// Text returns the string at the end of a path, or "".
func (m Message) Text(path ...protowire.Number) string { return string(m.Get(path...)) }

// Number returns an integer field, and whether it is present.
func (m Message) Number(want protowire.Number) (number int64, present bool) {
	m.scan(func(field protowire.Number, kind protowire.Type, value []byte) {
		if field == want && kind == protowire.VarintType {
			bits, _ := protowire.ConsumeVarint(value)
			number, present = int64(bits), true
		}
	})
	return number, present
}

// Int returns an integer field, or zero.
func (m Message) Int(field protowire.Number) int64 {
	number, _ := m.Number(field)
	return number
}
