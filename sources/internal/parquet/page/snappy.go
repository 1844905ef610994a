package page

import (
	"encoding/binary"
	"errors"
)

// snappyHistory is how far back the usual encoders let a copy reach.
const snappyHistory = 64 << 10

// longestTag is the most bytes of a Snappy element before its literal bytes.
const longestTag = 5

var (
	errSnappy     = errors.New("a page is not valid Snappy")
	errOutOfReach = errors.New("a copy reaches behind the history that is kept")
)

// snappyStream is the place within a Snappy block that is decompressed piece by piece.
type snappyStream struct {
	// literal is how many bytes of the current literal are still to be copied.
	literal int
	// whole is set once a copy has reached beyond snappyHistory: the page is then
	// decompressed anew, and nothing of it is dropped.
	whole bool
	loops snappyLoops
}

func (r *Reader) openSnappy() error {
	data, err := r.peekCompressed(binary.MaxVarintLen32)
	if err != nil {
		return err
	}
	size, n := binary.Uvarint(data)
	if n <= 0 || size != uint64(r.pending) {
		return errSnappy
	}
	r.in.advance(n)
	r.valuesStart, r.snappy = r.in.at, snappyStream{}
	return nil
}

func (r *Reader) produceSnappy(n int) error {
	s := &r.snappy
	if !s.whole {
		if err := r.makeRoom(n, snappyHistory); err != nil {
			return err
		}
	}
	err := r.inflateSnappy(r.at + n)
	if errors.Is(err, errOutOfReach) {
		consumed := r.size - r.Left()
		if err := r.out.Reserve(r.size+slackBytes, nil); err != nil {
			return err
		}
		r.in.seek(r.valuesStart)
		s.whole, s.literal = true, 0
		r.at, r.end, r.pending = consumed, 0, r.size
		return r.inflateSnappy(r.at + n)
	}
	return err
}

// inflateSnappy decompresses until the buffer is filled up to goal. The fast loop
// does most of it, and leaves to snappyElement whatever is rare or near an edge.
func (r *Reader) inflateSnappy(goal int) error {
	const enoughInput = 1 << 10
	s := &r.snappy
	for r.end < goal {
		if s.literal > 0 {
			n := min(s.literal, len(r.out.Bytes)-slackBytes-r.end)
			if err := r.in.read(r.out.Bytes[r.end : r.end+n]); err != nil {
				return err
			}
			r.end, r.pending, s.literal = r.end+n, r.pending-n, s.literal-n
			continue
		}
		src, err := r.peekCompressed(enoughInput)
		if err != nil {
			return err
		}
		end, used := s.loops.run(r.out.Bytes, r.end, goal, src)
		if used == 0 {
			if end, used, err = r.snappyElement(src); err != nil {
				return err
			}
		}
		r.in.advance(used)
		r.end, r.pending = end, r.pending-(end-r.end)
		if s.literal > min(r.pending, r.compressedLeft()) {
			return errSnappy
		}
	}
	if r.pending == 0 && r.compressedLeft() != 0 {
		return errSnappy
	}
	return nil
}

// snappyElement makes the copy at the start of src, or notes the length of the literal there.
func (r *Reader) snappyElement(src []byte) (end, used int, err error) {
	var head [8]byte
	copy(head[:longestTag], src)
	length, offset, used := parseSnappyTag(binary.LittleEndian.Uint64(head[:]))
	switch {
	case used > len(src) || offset == 0 || offset > r.size-r.pending:
		return 0, 0, errSnappy
	case offset < 0:
		r.snappy.literal = length
		return r.end, used, nil
	case offset > r.end:
		return 0, 0, errOutOfReach
	}
	repeat(r.out.Bytes, r.end, offset, length)
	return r.end + length, used, nil
}

// parseSnappyTag reads the element whose first bytes are in head. A literal has offset -1.
func parseSnappyTag(head uint64) (length, offset, used int) {
	upper, rest := int(head&0xff>>2), head>>8
	switch head & 3 {
	case 1:
		return upper&7 + 4, upper>>3<<8 | int(uint8(rest)), 2
	case 2:
		return upper + 1, int(uint16(rest)), 3
	case 3:
		return upper + 1, int(uint32(rest)), 5
	}
	if extra := upper - 59; extra > 0 {
		return int(rest&(1<<(8*extra)-1)) + 1, -1, 1 + extra
	}
	return upper + 1, -1, 1
}

// repeat writes length bytes at dst[at:] from offset bytes before, which they may overlap.
func repeat(dst []byte, at, offset, length int) {
	from, end := at-offset, at+length
	for at < end {
		at += copy(dst[at:end], dst[from:at])
	}
}

// snappyRunGo decodes whole elements from src to dst[at:], and gives the new end of
// the output and the input used. It stops once past goal, before an element that is
// invalid, or near the end of either slice. It may write anywhere in dst[at:].
func snappyRunGo(dst []byte, at, goal int, src []byte) (end, used int) {
	const margin = 80
	for at < goal && used+margin <= len(src) && at+margin <= len(dst) {
		length, offset, n := parseSnappyTag(binary.LittleEndian.Uint64(src[used:]))
		switch {
		case offset < 0 && length <= 16:
			*(*[16]byte)(dst[at:]) = *(*[16]byte)(src[used+n:])
			n += length
		case offset < 0 && length <= min(len(src)-used-n, len(dst)-at):
			n += copy(dst[at:at+length], src[used+n:])
		case offset <= 0 || offset > at:
			return at, used
		case length <= min(offset, 16):
			*(*[16]byte)(dst[at:]) = *(*[16]byte)(dst[at-offset:])
		default:
			repeat(dst, at, offset, length)
		}
		at, used = at+length, used+n
	}
	return at, used
}
