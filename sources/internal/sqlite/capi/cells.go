package capi

import (
	"math"
	"strings"
	"unsafe"
)

// Kind is the storage class of a value.
type Kind uint8

// The storage classes, numbered as in SQLite.
const (
	Integer Kind = iota + 1
	Real
	Text
	Blob
	Null
)

// Cells is a batch of values as SQLite stores them, a column after another.
type Cells struct {
	// Stride is the most rows that a column holds.
	Stride int
	Kinds  []Kind
	// Values has an integer, the bits of a real, or offset<<32 | length of a piece of Bytes.
	Values []int64
	Bytes  []byte
}

// Column gives the kinds and values of one column.
func (c *Cells) Column(column int) ([]Kind, []int64) {
	start := column * c.Stride
	return c.Kinds[start : start+c.Stride], c.Values[start : start+c.Stride]
}

// View is the text or blob that an entry of Values points at. It is not a copy.
func (c *Cells) View(value int64) string {
	start := uint64(value) >> 32
	piece := c.Bytes[start : start+uint64(uint32(value))]
	return unsafe.String(unsafe.SliceData(piece), len(piece))
}

// Value copies one cell.
func (c *Cells) Value(column, row int) Value {
	v := c.Peek(column, row)
	v.Text = strings.Clone(v.Text)
	return v
}

// Peek is Value, but its text is a View.
func (c *Cells) Peek(column, row int) Value {
	kind, value := c.Kinds[column*c.Stride+row], c.Values[column*c.Stride+row]
	switch kind {
	case Integer:
		return Value{Kind: kind, Int: value}
	case Real:
		return Value{Kind: kind, Real: math.Float64frombits(uint64(value))}
	case Text, Blob:
		return Value{Kind: kind, Text: c.View(value)}
	}
	return Value{Kind: Null}
}

// Value is one value as SQLite stores it. Text holds a blob's bytes too.
type Value struct {
	Kind Kind
	Int  int64
	Real float64
	Text string
}

// IsNumber reports whether v is an integer or a real.
func (v Value) IsNumber() bool { return v.Kind == Integer || v.Kind == Real }

// Float is a number as a float.
func (v Value) Float() float64 {
	if v.Kind == Integer {
		return float64(v.Int)
	}
	return v.Real
}
