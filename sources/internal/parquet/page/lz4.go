package page

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/pierrec/lz4/v4"
)

func unlz4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst[:len(dst):len(dst)])
	if err == nil && n != len(dst) {
		return errSize
	}
	return err
}

// unlz4Hadoop reads frames: a raw size, then blocks, each after its compressed size.
func unlz4Hadoop(dst, src []byte) bool {
	size := func(most int) (int, bool) {
		if len(src) < 4 {
			return 0, false
		}
		n := int(binary.BigEndian.Uint32(src))
		src = src[4:]
		return n, n <= most
	}
	for len(src) > 0 {
		raw, valid := size(len(dst))
		for valid && raw > 0 {
			var compressed int
			if compressed, valid = size(len(src) - 4); !valid {
				break
			}
			n, err := lz4.UncompressBlock(src[:compressed], dst[:raw:raw])
			if err != nil {
				return false
			}
			src, dst, raw = src[compressed:], dst[n:], raw-n
		}
		if !valid {
			return false
		}
	}
	return len(dst) == 0
}

var errLZ4 = errors.New("it is not valid LZ4")

// lz4Stream reads one block of any size. The library reads blocks only as a whole.
type lz4Stream struct {
	from *bufio.Reader
	// The last unread bytes of window are yet to be passed on. Those before are history.
	window []byte
	unread int
	// token begins the current sequence, which has so many literals left. Then comes its
	// offset, if inLiterals is set, and so many bytes of its copy.
	token                   byte
	inLiterals              bool
	literals, offset, match int
}

func (s *lz4Stream) Read(p []byte) (n int, err error) {
	const history = 64 << 10
	if s.unread == 0 {
		if s.window == nil {
			s.window = make([]byte, 0, 4*history)
		}
		s.window = s.window[:copy(s.window, s.window[max(0, len(s.window)-history):])]
		before := len(s.window)
		for err == nil && len(s.window) < cap(s.window) {
			err = s.step()
		}
		if s.unread = len(s.window) - before; s.unread > 0 && errors.Is(err, io.EOF) {
			err = nil
		}
		if err != nil {
			return 0, err
		}
	}
	n = copy(p, s.window[len(s.window)-s.unread:])
	s.unread -= n
	return n, nil
}

// step does the next part of a sequence, as far as the window has room.
func (s *lz4Stream) step() (err error) {
	at, room := len(s.window), cap(s.window)-len(s.window)
	switch {
	case s.literals > 0:
		n, err := s.from.Read(s.window[at : at+min(s.literals, room)])
		s.window, s.literals = s.window[:at+n], s.literals-n
		return err
	case s.inLiterals:
		offset, err := s.from.Peek(2)
		if err != nil {
			return err
		}
		if s.offset = int(binary.LittleEndian.Uint16(offset)); s.offset == 0 || s.offset > at {
			return errLZ4
		}
		_, _ = s.from.Discard(2) // They are in its buffer.
		s.match, err = s.length(s.token & 15)
		s.match, s.inLiterals = s.match+4, false
		return err
	case s.match > 0:
		n := min(s.match, room)
		s.window, s.match = s.window[:at+n], s.match-n
		repeat(s.window, at, s.offset, n)
		return nil
	}
	if s.token, err = s.from.ReadByte(); err == nil {
		s.literals, err = s.length(s.token >> 4)
		s.inLiterals = true
	}
	return err
}

// length completes a length that begins in half of a token.
func (s *lz4Stream) length(half byte) (int, error) {
	length := int(half)
	for more := half == 15; more; {
		next, err := s.from.ReadByte()
		if errors.Is(err, io.EOF) {
			err = errLZ4
		}
		if err != nil {
			return 0, err
		}
		length, more = length+int(next), next == math.MaxUint8
	}
	return length, nil
}
