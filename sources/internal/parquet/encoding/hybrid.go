// Package encoding decodes Parquet's encodings of levels and values.
package encoding

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"unsafe"
)

var (
	errRuns     = errors.New("a page's levels or codes end too early")
	errTooLarge = errors.New("a page holds a level or a dictionary code that is out of range")
)

// MaxWidth is the most bits that a level or a code can have.
const MaxWidth = 32

// Source gives bytes a stretch at a time, as page.Reader does.
type Source interface {
	Peek(n int) ([]byte, error)
	Advance(n int)
	Left() int
}

// Hybrid decodes the mix of repeated and bit-packed runs that holds levels and dictionary codes.
type Hybrid struct {
	// data is the bytes not yet decoded. For a stream, it is the rest of the lent bytes that more gave last.
	data  []byte
	more  Source
	lent  int
	width int
	limit uint32

	// left counts what remains of the current run. That repeats value, unless it
	// is packed: then it goes on at position index, below 8, of data.
	left   int
	value  uint32
	packed bool
	index  int
}

// Reset begins data, whose values have width bits and must be less than limit.
func (h *Hybrid) Reset(data []byte, width int, limit uint32) {
	*h = Hybrid{data: data, width: width, limit: limit}
}

// Stream is Reset for all that is left in a source, which nothing else may use meanwhile.
func (h *Hybrid) Stream(from Source, width int, limit uint32) {
	*h = Hybrid{more: from, width: width, limit: limit}
}

// refill makes data n bytes long, or more, unless the source ends before.
func (h *Hybrid) refill(n int) (err error) {
	if h.more != nil {
		const ahead = 4 << 10
		h.more.Advance(h.lent - len(h.data))
		h.data, err = h.more.Peek(min(n+ahead, h.more.Left()))
		h.lent = len(h.data)
	}
	return err
}

func (h *Hybrid) nextRun() error {
	if longest := binary.MaxVarintLen64 + MaxWidth/8; len(h.data) < longest {
		if err := h.refill(longest); err != nil {
			return err
		}
	}
	head, n := binary.Uvarint(h.data)
	if n <= 0 || head >= 1<<33 {
		return errRuns
	}
	h.data, h.left, h.packed = h.data[n:], int(head>>1), head&1 == 1
	if h.packed {
		h.left *= 8
		return nil
	}
	size := (h.width + 7) / 8
	if size > len(h.data) {
		return errRuns
	}
	h.value, h.data = uint32(wordAt(h.data, 0)&(1<<(8*size)-1)), h.data[size:]
	if h.value >= h.limit && h.left > 0 {
		return errTooLarge
	}
	return nil
}

// Read decodes the next len(out) values.
func (h *Hybrid) Read(out []uint32) error { return h.pass(len(out), out) }

// Skip passes over n values.
func (h *Hybrid) Skip(n int) error { return h.pass(n, nil) }

// pass goes over count values, and writes them to out unless that is nil.
func (h *Hybrid) pass(count int, out []uint32) error {
	for at := 0; at < count; {
		if h.left == 0 {
			if out != nil {
				if at += h.wholeRuns(out[at:]); at == count {
					break
				}
			}
			if err := h.nextRun(); err != nil {
				return err
			}
			continue
		}
		n := min(h.left, count-at)
		if h.packed {
			end := h.index + n
			if size := (end*h.width + 7) >> 3; size > len(h.data) {
				if err := h.refill(size); err != nil || size > len(h.data) {
					return cmp.Or(err, errRuns)
				}
			}
			if out != nil && unpack(out[at:at+n], h.data, h.index, h.width) >= h.limit {
				return errTooLarge
			}
			h.data, h.index = h.data[end>>3*h.width:], end&7
		} else if out != nil {
			fill(out[at:at+n], h.value)
		}
		at, h.left = at+n, h.left-n
	}
	return nil
}

// wholeRuns is the quick way through short runs. It decodes those that have a header of one byte and lie well inside
// both the data and out, and counts their values. It stops before a faulty run, which the slow way then reports.
func (h *Hybrid) wholeRuns(out []uint32) (done int) {
	const reach = 32 // No load goes further past a run.
	data, width, limit := h.data, h.width, h.limit
	size := (width + 7) / 8
	mask := uint32(uint64(1)<<(8*size) - 1)
	for len(data) > reach && data[0] < 0x80 {
		n := int(data[0] >> 1)
		if data[0]&1 == 1 {
			end := 1 + n*width
			if n == 0 || 8*n > len(out)-done || end+reach > len(data) ||
				unpackGroups(out[done:done+8*n], data[1:], width) >= limit {
				break
			}
			data, done = data[end:], done+8*n
			continue
		}
		value := binary.LittleEndian.Uint32(data[1:]) & mask
		if n+16 > len(out)-done || value >= limit {
			break
		}
		// Writing past the run's end spares a branch on its length.
		pair := uint64(value) * (1<<32 + 1)
		for at := done; at < done+n; at += 16 {
			to := (*[8]uint64)(unsafe.Pointer((*[16]uint32)(out[at:])))
			to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = pair, pair, pair, pair, pair, pair, pair, pair
		}
		data, done = data[1+size:], done+n
	}
	h.data = data
	return done
}

// ReadBits goes over n values of one bit. It clears bit at+i of set if value i is zero, and counts the others.
// It is not for a stream.
func (h *Hybrid) ReadBits(set []uint64, at, n int) (ones int, err error) {
	for end := at + n; at < end; {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return 0, err
			}
			continue
		}
		count := min(h.left, end-at)
		switch last := h.index + count; {
		case h.packed && (last+7)>>3 > len(h.data):
			return 0, errRuns
		case h.packed:
			ones += andBits(set, at, h.data, h.index, count)
			h.data, h.index = h.data[last>>3:], last&7
		case h.value == 0:
			andBits(set, at, nil, 0, count)
		default:
			ones += count
		}
		at, h.left = at+count, h.left-count
	}
	return ones, nil
}

// andBits ands n bits of set, from at, with those of data, from index, and counts the ones there.
// Bits past the end of data are zeros.
func andBits(set []uint64, at int, data []byte, index, n int) (ones int) {
	for n > 0 {
		count := min(n, 64-at&63)
		word := wordAt(data, index>>3) >> (index & 7)
		if next := index>>3 + 8; next < len(data) {
			word |= uint64(data[next]) << 1 << (63 - index&7)
		}
		mask := ^uint64(0) >> ((64 - count) & 63)
		ones += bits.OnesCount64(word & mask)
		set[at>>6] &^= mask &^ word << (at & 63)
		at, index, n = at+count, index+count, n-count
	}
	return ones
}

// SkipRepeats passes over the next n values if they all are repeats of value. It is not for a stream.
func (h *Hybrid) SkipRepeats(value uint32, n int) bool {
	ahead := *h
	for {
		if ahead.left > 0 && (ahead.packed || ahead.value != value) {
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
	for pair := uint64(value) * (1<<32 + 1); len(out) >= 8; out = out[8:] {
		to := (*[4]uint64)(unsafe.Pointer((*[8]uint32)(out)))
		to[0], to[1], to[2], to[3] = pair, pair, pair, pair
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
