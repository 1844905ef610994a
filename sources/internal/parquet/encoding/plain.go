package encoding

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/daftui/daftui/sources/internal/parquet/format"
)

var errValues = errors.New("a page holds fewer values than its header gives")

// Plainer rewrites the values of a page in a rarer encoding as plain ones, a few at
// a time, so that one set of conversions serves all encodings. A boolean becomes a byte.
type Plainer struct {
	encoding format.Encoding
	// width is the size of a plain value, or zero if each has its length before it.
	width int
	data  []byte
	// done counts the values read.
	done int

	runs              Hybrid
	numbers, prefixes Delta
	previous          []byte
	flags             []uint32
	values, shared    []int64
}

// Reset begins a page's values.
func (p *Plainer) Reset(encoding format.Encoding, physical format.Physical, width int, data []byte) (err error) {
	p.encoding, p.width, p.data, p.done, p.previous = encoding, width, data, 0, p.previous[:0]
	isBytes := physical == format.ByteArray || physical == format.FixedBytes
	switch {
	case physical == format.Boolean && encoding == format.Plain:
		return nil
	case physical == format.Boolean && encoding == format.RLE:
		p.runs.Reset(data[min(4, len(data)):], 1, 2)
		return nil
	case encoding == format.ByteStreamSplit && width > 0 && physical != format.Boolean:
		if len(data)%width != 0 {
			return errValues
		}
		return nil
	case encoding == format.DeltaBinaryPacked && (physical == format.Int32 || physical == format.Int64):
		return p.numbers.Reset(data)
	case encoding == format.DeltaByteArray && isBytes:
		if data, err = begin(&p.prefixes, data); err != nil {
			return err
		}
		fallthrough
	case encoding == format.DeltaLengthByteArray && isBytes:
		p.data, err = begin(&p.numbers, data)
		return err
	}
	return fmt.Errorf("a page has encoding number %d, which is not known for its type", encoding)
}

func begin(d *Delta, data []byte) (after []byte, err error) {
	if err := d.Reset(data); err != nil {
		return nil, err
	}
	return d.After()
}

// Read gives the next n values in bytes from take, which it calls once.
func (p *Plainer) Read(n int, take func(size int) ([]byte, error)) ([]byte, error) {
	if p.encoding == format.DeltaLengthByteArray || p.encoding == format.DeltaByteArray {
		return p.byteArrays(n, take)
	}
	if p.encoding == format.ByteStreamSplit && p.done+n > len(p.data)/p.width {
		return nil, errValues
	}
	out, err := take(n * p.width)
	if err != nil {
		return nil, err
	}
	switch p.encoding {
	case format.Plain:
		err = p.bits(out)
	case format.RLE:
		p.flags = slices.Grow(p.flags[:0], n)[:n]
		err = p.runs.Read(p.flags)
		for i, flag := range p.flags {
			out[i] = byte(flag)
		}
	case format.ByteStreamSplit:
		p.interleave(out, n)
	default:
		err = p.integers(out, n)
	}
	p.done += n
	return out, err
}

func (p *Plainer) bits(out []byte) error {
	if p.done+len(out) > 8*len(p.data) {
		return errValues
	}
	bit := p.done
	for ; len(out) >= 8; out, bit = out[8:], bit+8 {
		// The product puts bit i of the lower seven at the bottom of byte i.
		eight := wordAt(p.data, bit>>3) >> (bit & 7)
		binary.LittleEndian.PutUint64(out, eight&0x7f*0x0002040810204081&0x0101010101010101|eight&0x80<<49)
	}
	for i := range out {
		out[i] = p.data[(bit+i)>>3] >> ((bit + i) & 7) & 1
	}
	return nil
}

func (p *Plainer) interleave(out []byte, n int) {
	count := len(p.data) / p.width
	width, stream := p.width, func(i int) []byte { return p.data[i*count+p.done:][:n] }
	at := 0
	for ; at+4 <= width; at += 4 {
		a, b, c, d := stream(at), stream(at+1), stream(at+2), stream(at+3)
		for i := range a {
			word := uint32(a[i]) | uint32(b[i])<<8 | uint32(c[i])<<16 | uint32(d[i])<<24
			binary.LittleEndian.PutUint32(out[i*width+at:], word)
		}
	}
	for ; at < width; at++ {
		for i, b := range stream(at) {
			out[i*width+at] = b
		}
	}
}

func (p *Plainer) integers(out []byte, n int) error {
	if p.width == 8 {
		return p.numbers.Read(unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(out))), n))
	}
	p.values = slices.Grow(p.values[:0], n)[:n]
	err := p.numbers.Read(p.values)
	for i, value := range p.values {
		binary.LittleEndian.PutUint32(out[4*i:], uint32(value))
	}
	return err
}

// CanView reports whether the page holds each byte array in one piece.
func (p *Plainer) CanView() bool { return p.encoding == format.DeltaLengthByteArray }

// View is Read without a copy, where CanView allows it: out points into the page.
func (p *Plainer) View(out []string) error {
	if _, err := p.measureByteArrays(len(out)); err != nil {
		return err
	}
	text := unsafe.String(unsafe.SliceData(p.data), len(p.data))
	for i, length := range p.values {
		out[i], text = text[:uint32(length)], text[uint32(length):]
	}
	p.data = p.data[len(p.data)-len(text):]
	return nil
}

// measureByteArrays reads n lengths of suffixes and of shared prefixes, checks them, and adds them up.
func (p *Plainer) measureByteArrays(n int) (size int, err error) {
	p.values, p.shared = slices.Grow(p.values[:0], n)[:n], slices.Grow(p.shared[:0], n)[:n]
	if err := p.numbers.Read(p.values); err != nil {
		return 0, err
	}
	if p.encoding == format.DeltaLengthByteArray {
		clear(p.shared)
	} else if err := p.prefixes.Read(p.shared); err != nil {
		return 0, err
	}
	left, last := len(p.data), len(p.previous)
	for i := range n {
		suffix, prefix := int(uint32(p.values[i])), int(uint32(p.shared[i]))
		if suffix > left || prefix > last || p.width > 0 && prefix+suffix != p.width {
			return 0, errDelta
		}
		left, last = left-suffix, prefix+suffix
		size += last
	}
	if p.width == 0 {
		size += 4 * n
	}
	return size, nil
}

func (p *Plainer) byteArrays(n int, take func(size int) ([]byte, error)) ([]byte, error) {
	size, err := p.measureByteArrays(n)
	if err != nil {
		return nil, err
	}
	out, err := take(size)
	if err != nil {
		return nil, err
	}
	rest, last := out, p.previous
	for i := range n {
		suffix, prefix := int(uint32(p.values[i])), int(uint32(p.shared[i]))
		if p.width == 0 {
			binary.LittleEndian.PutUint32(rest, uint32(prefix+suffix))
			rest = rest[4:]
		}
		copy(rest, last[:prefix])
		copy(rest[prefix:], p.data[:suffix])
		last, rest, p.data = rest[:prefix+suffix], rest[prefix+suffix:], p.data[suffix:]
	}
	p.previous = append(p.previous[:0], last...)
	return out, nil
}
