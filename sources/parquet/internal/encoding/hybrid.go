// Package encoding decodes Parquet's encodings of levels and values.
// It is not offered to other programs.
package encoding

import (
	"encoding/binary"
	"errors"
)

var (
	errRuns     = errors.New("a page's levels or codes end too early")
	errTooLarge = errors.New("a page holds a level or a dictionary code that is out of range")
)

// MaxWidth is the most bits that a level or a code can have.
const MaxWidth = 32

// Hybrid decodes the mix of repeated and bit-packed runs that holds levels and dictionary codes.
type Hybrid struct {
	// data follows the current run.
	data  []byte
	width int
	limit uint32

	// left counts what remains of the current run. That repeats value, unless
	// packed is set: then it goes on at position index there.
	left   int
	value  uint32
	packed []byte
	index  int
}

// Reset begins data, whose values have width bits and must be less than limit.
func (h *Hybrid) Reset(data []byte, width int, limit uint32) {
	*h = Hybrid{data: data, width: width, limit: limit}
}

func (h *Hybrid) nextRun() error {
	head, n := binary.Uvarint(h.data)
	if n <= 0 || head >= 1<<33 {
		return errRuns
	}
	data, count := h.data[n:], int(head>>1)
	if head&1 == 1 {
		size := count * h.width
		h.left, h.packed, h.index = count*8, data, 0
		if size > len(data) { // The last run need not be padded.
			size, h.left = len(data), len(data)*8/h.width
		}
		h.data = data[size:]
		return nil
	}
	size := (h.width + 7) / 8
	if size > len(data) {
		return errRuns
	}
	h.left, h.packed, h.value, h.data = count, nil, 0, data[size:]
	for i, b := range data[:size] {
		h.value |= uint32(b) << (8 * i)
	}
	if h.value >= h.limit && count > 0 {
		return errTooLarge
	}
	return nil
}

// Read decodes the next len(out) values.
func (h *Hybrid) Read(out []uint32) error {
	for len(out) > 0 {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return err
			}
			continue
		}
		n := min(h.left, len(out))
		if h.packed == nil {
			fill(out[:n], h.value)
		} else if unpack(out[:n], h.packed, h.index, h.width) >= h.limit {
			return errTooLarge
		}
		out, h.left, h.index = out[n:], h.left-n, h.index+n
	}
	return nil
}

// Skip passes over n values.
func (h *Hybrid) Skip(n int) error {
	for n > h.left {
		n -= h.left
		if err := h.nextRun(); err != nil {
			return err
		}
	}
	h.left, h.index = h.left-n, h.index+n
	return nil
}

// SkipRepeats passes over the next n values if they all are repeats of value.
func (h *Hybrid) SkipRepeats(value uint32, n int) bool {
	ahead := *h
	for {
		if ahead.left > 0 && (ahead.packed != nil || ahead.value != value) {
			return false
		}
		if n <= ahead.left {
			ahead.left -= n
			*h = ahead
			return true
		}
		if n -= ahead.left; ahead.nextRun() != nil {
			return false
		}
	}
}

func fill(out []uint32, value uint32) {
	for ; len(out) >= 8; out = out[8:] {
		*(*[8]uint32)(out) = [8]uint32{value, value, value, value, value, value, value, value}
	}
	for i := range out {
		out[i] = value
	}
}

// unpackGo decodes len(out) values from position index of packed, and gives the largest.
func unpackGo(out []uint32, packed []byte, index, width int) (largest uint32) {
	mask, bit := uint32(uint64(1)<<width-1), index*width
	for i := range out {
		out[i] = uint32(wordAt(packed, bit>>3)>>(bit&7)) & mask
		largest = max(largest, out[i])
		bit += width
	}
	return largest
}

// wordAt reads 8 bytes, with zeros for those past the end.
func wordAt(data []byte, at int) uint64 {
	if at+8 <= len(data) {
		return binary.LittleEndian.Uint64(data[at:])
	}
	var word uint64
	for ; at < len(data); data = data[:len(data)-1] {
		word = word<<8 | uint64(data[len(data)-1])
	}
	return word
}

// RepackLevels appends to out, as one run for Hybrid, n levels in the deprecated
// encoding that packs from the highest bit down.
func RepackLevels(out, data []byte, n, width int) []byte {
	groups := (n + 7) / 8
	out = binary.AppendUvarint(out, uint64(groups)<<1|1)
	start := len(out)
	out = append(out, make([]byte, groups*width)...)
	for bit := range n * width {
		to := bit - bit%width + width - 1 - bit%width
		out[start+to>>3] |= data[bit>>3] >> (7 - bit&7) & 1 << (to & 7)
	}
	return out
}
