// Package format parses Parquet's footers and page headers. It keeps only what a
// scan needs, which makes it several times as fast as code
// generated from the Thrift definition.
package format

import (
	"encoding/binary"
	"errors"
)

// ErrShort says that the bytes ended inside a structure.
var ErrShort = errors.New("its metadata ends too early")

var errMalformed = errors.New("its metadata is malformed")

// The types of Thrift's compact protocol.
const (
	wireStop = iota
	wireTrue
	wireFalse
	wireByte
	wireI16
	wireI32
	wireI64
	wireDouble
	wireBinary
	wireList
	wireSet
	wireMap
	wireStruct
	wireUUID
)

const maxSkipDepth = 64

// thrift reads the compact protocol. The first fault sticks, and ends every loop.
type thrift struct {
	data []byte
	at   int
	err  error
}

// field is the place within one struct.
type field struct {
	id   int
	wire byte
}

func (t *thrift) fail(err error) {
	if t.err == nil {
		t.err = err
	}
	t.at = len(t.data)
}

func (t *thrift) byte() byte {
	if t.at >= len(t.data) {
		t.fail(ErrShort)
		return wireStop
	}
	t.at++
	return t.data[t.at-1]
}

func (t *thrift) uvarint() uint64 {
	if t.at < len(t.data) && t.data[t.at] < 0x80 {
		t.at++
		return uint64(t.data[t.at-1])
	}
	v, n := binary.Uvarint(t.data[t.at:])
	switch {
	case n == 0:
		t.fail(ErrShort)
	case n < 0:
		t.fail(errMalformed)
	default:
		t.at += n
	}
	return v
}

func (t *thrift) zigzag() int64 {
	v := t.uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

func (t *thrift) take(n uint64) []byte {
	if n > uint64(len(t.data)-t.at) {
		t.fail(ErrShort)
		return nil
	}
	t.at += int(n)
	return t.data[t.at-int(n) : t.at : t.at]
}

// next moves f to the struct's next field, and is false at its end.
func (t *thrift) next(f *field) bool {
	head := t.byte()
	if f.wire = head & 15; f.wire == wireStop {
		return false
	}
	if head>>4 == 0 {
		f.id = int(t.zigzag())
	} else {
		f.id += int(head >> 4)
	}
	return t.err == nil
}

// is reports whether f has the given type, and skips it if not, as Thrift does.
func (t *thrift) is(f field, wire byte) bool {
	if f.wire != wire {
		t.skip(f)
	}
	return f.wire == wire
}

func (t *thrift) int(f field) int64 {
	switch f.wire {
	case wireByte:
		return int64(int8(t.byte()))
	case wireI16, wireI32, wireI64:
		return t.zigzag()
	}
	t.skip(f)
	return 0
}

func (t *thrift) int32(f field) int32 {
	v := t.int(f)
	if v != int64(int32(v)) {
		t.fail(errMalformed)
	}
	return int32(v)
}

func (t *thrift) bool(f field) bool {
	t.skip(f)
	return f.wire == wireTrue
}

func (t *thrift) binary(f field) []byte {
	if !t.is(f, wireBinary) {
		return nil
	}
	return t.take(t.uvarint())
}

// list reads the head of a list. Its length is at most the bytes that remain.
func (t *thrift) list(f field) (n int, element field) {
	if !t.is(f, wireList) {
		return 0, element
	}
	head := t.byte()
	size := uint64(head >> 4)
	if size == 15 {
		size = t.uvarint()
	}
	if size > uint64(len(t.data)-t.at) {
		t.fail(ErrShort)
		return 0, element
	}
	return int(size), field{wire: head & 15}
}

// structs reads a list of structs with read, which is told how many are left.
func (t *thrift) structs(f field, read func(left int)) {
	n, element := t.list(f)
	if n > 0 && element.wire != wireStruct {
		t.fail(errMalformed)
	}
	for ; n > 0 && t.err == nil; n-- {
		read(n)
	}
}

func (t *thrift) skip(f field) { t.skipValue(f.wire, 0) }

func (t *thrift) skipValue(wire byte, depth int) {
	if depth > maxSkipDepth {
		t.fail(errMalformed)
		return
	}
	switch wire {
	case wireTrue, wireFalse:
	case wireByte:
		t.take(1)
	case wireI16, wireI32, wireI64:
		t.uvarint()
	case wireDouble:
		t.take(8)
	case wireUUID:
		t.take(16)
	case wireBinary:
		t.take(t.uvarint())
	case wireList, wireSet:
		n, element := t.list(field{wire: wireList})
		for ; n > 0 && t.err == nil; n-- {
			t.skipElement(element.wire, depth)
		}
	case wireMap:
		if n := t.uvarint(); n > 0 {
			for wires := t.byte(); n > 0 && t.err == nil; n-- {
				t.skipElement(wires>>4, depth)
				t.skipElement(wires&15, depth)
			}
		}
	case wireStruct:
		for f := (field{}); t.next(&f); {
			t.skipValue(f.wire, depth+1)
		}
	default:
		t.fail(errMalformed)
	}
}

// skipElement differs from skipValue in that a boolean in a collection takes a byte.
func (t *thrift) skipElement(wire byte, depth int) {
	if wire == wireTrue || wire == wireFalse {
		wire = wireByte
	}
	t.skipValue(wire, depth+1)
}
