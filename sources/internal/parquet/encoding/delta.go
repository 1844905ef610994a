package encoding

import (
	"encoding/binary"
	"errors"
)

var errDelta = errors.New("a page's delta encoding is damaged")

// Delta decodes DELTA_BINARY_PACKED integers. A copy of one goes on from the same place.
type Delta struct {
	// data follows the current miniblock.
	data                     []byte
	miniblocks, perMiniblock int
	// left counts the values not yet read, and started says that the first one has been.
	left    int
	started bool
	last    int64

	least  int64
	widths []byte
	// packed is the current miniblock, of which unread values begin at bit.
	packed             []byte
	width, bit, unread int
}

// Reset begins the integers at the start of data.
func (d *Delta) Reset(data []byte) error {
	var head [3]uint64
	for i := range head {
		value, n := binary.Uvarint(data)
		if n <= 0 || value >= 1<<31 {
			return errDelta
		}
		head[i], data = value, data[n:]
	}
	block, miniblocks := int(head[0]), int(head[1])
	first, n := binary.Varint(data)
	if n <= 0 || block == 0 || miniblocks == 0 || block%(8*miniblocks) != 0 {
		return errDelta
	}
	*d = Delta{
		data: data[n:], miniblocks: miniblocks, perMiniblock: block / miniblocks, left: int(head[2]), last: first,
	}
	return nil
}

func (d *Delta) nextMiniblock() error {
	if len(d.widths) == 0 {
		least, n := binary.Varint(d.data)
		if n <= 0 || d.miniblocks > len(d.data)-n {
			return errDelta
		}
		d.least, d.widths, d.data = least, d.data[n:n+d.miniblocks], d.data[n+d.miniblocks:]
	}
	d.width, d.widths = int(d.widths[0]), d.widths[1:]
	d.packed, d.bit, d.unread = d.data, 0, min(d.perMiniblock, d.left)
	if d.width > 64 || d.unread*d.width > 8*len(d.data) {
		return errDelta
	}
	d.data = d.data[min(len(d.data), d.perMiniblock/8*d.width):]
	return nil
}

// Read decodes the next len(out) values. Those of 32 bits are right in their low half.
func (d *Delta) Read(out []int64) error {
	if len(out) > d.left {
		return errDelta
	}
	if !d.started && len(out) > 0 {
		out[0], out, d.started = d.last, out[1:], true
		d.left--
	}
	for len(out) > 0 {
		if d.unread == 0 {
			if err := d.nextMiniblock(); err != nil {
				return err
			}
		}
		n := min(d.unread, len(out))
		d.accumulate(out[:n])
		out, d.unread, d.left = out[n:], d.unread-n, d.left-n
	}
	return nil
}

func (d *Delta) accumulate(out []int64) {
	packed, bit, width, last := d.packed, d.bit, d.width, d.last
	mask := uint64(1)<<width - 1
	if least := d.least; width <= 56 && (bit+len(out)*width)>>3+8 <= len(packed) {
		for i := range out {
			last += least + int64(binary.LittleEndian.Uint64(packed[bit>>3:])>>(bit&7)&mask)
			out[i], bit = last, bit+width
		}
		out = nil
	}
	for i := range out {
		word := wordAt(packed, bit>>3) >> (bit & 7)
		if bit&7+width > 64 {
			word |= uint64(packed[bit>>3+8]) << (64 - bit&7)
		}
		last += d.least + int64(word&mask)
		out[i] = last
		bit += width
	}
	d.bit, d.last = bit, last
}

// After gives the bytes that follow the integers. It is for a Delta that has not been read.
func (d Delta) After() ([]byte, error) {
	for d.left--; d.left > 0; d.left -= d.unread {
		if err := d.nextMiniblock(); err != nil {
			return nil, err
		}
	}
	return d.data, nil
}
