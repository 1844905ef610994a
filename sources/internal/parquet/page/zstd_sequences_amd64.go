package page

import (
	"encoding/binary"
	"math/bits"
)

// repeatedOffsets are the last three offsets, each plus offsetBias, and a spare.
type repeatedOffsets [4]uint32

// Offset values up to offsetBias name a repeated offset, and those above are a new one.
const offsetBias = 3

var firstOffsets = repeatedOffsets{1 + offsetBias, 4 + offsetBias, 8 + offsetBias}

// leadBytes come before a block's bits. A round of damaged sequences may read them all.
const leadBytes = mostMoves/2*12 + 8

// sequences decodes those of one block. Each is two moves: literals, and then a copy.
type sequences struct {
	left int
	// literal is the place of the next literal.
	literal int
	repeats repeatedOffsets
	states  [codeKinds]uint32
	tables  [codeKinds]stateTable
	// The bits of stream are read backward, from position down to the end of its lead.
	position int
	stream   [leadBytes + zstdBlockBytes + 8]byte
}

// begin readies the sequences section in data, which is not empty.
func (s *sequences) begin(frame *zstdStream, data []byte) (valid bool) {
	s.left, s.literal, s.repeats = int(data[0]), 0, frame.repeats
	switch {
	case s.left == 0:
		return len(data) == 1
	case s.left < 128:
		data = data[1:]
	case len(data) < 3:
		return false
	case s.left < 255:
		s.left, data = (s.left-128)<<8+int(data[1]), data[2:]
	default:
		s.left, data = 0x7f00+int(binary.LittleEndian.Uint16(data[1:])), data[3:]
	}
	if s.left == 0 || len(data) == 0 || data[0]&3 != 0 {
		return false
	}
	modes, data := data[0], data[1:]
	for code := range codeKinds {
		table, kind := &frame.tables[code], &codeKindsByNumber[code]
		if data, valid = table.read(modes>>(6-2*code)&3, data, kind); !valid {
			return false
		}
		table.build(&s.tables[code], kind)
	}
	if len(data) == 0 || data[len(data)-1] == 0 {
		return false
	}
	copy(s.stream[leadBytes:], data)
	s.position = 8*(leadBytes+len(data)-1) + bits.Len8(data[len(data)-1]) - 1
	for code := range codeKinds {
		s.states[code] = s.take(uint8(frame.tables[code].log))
	}
	return s.position >= 8*leadBytes
}

func (s *sequences) take(width uint8) uint32 {
	s.position -= int(width)
	return uint32(binary.LittleEndian.Uint64(s.stream[s.position>>3:])>>(s.position&7)) & (1<<width - 1)
}

// list decodes the next round of n moves.
func (s *sequences) list(m *moves) (n int, valid bool) {
	for n < mostMoves && s.left > 0 {
		// The last sequence has no next states.
		if most := min((mostMoves-n)/2, s.left-1); most > 0 {
			made := listSequences(s, &m.sources[n], most, &offsetChoices)
			if n, s.left = n+2*made, s.left-made; made == most {
				continue
			}
		}
		s.listOne(m, n)
		n += 2
	}
	return n, s.position == 8*leadBytes || s.position > 8*leadBytes && s.left > 0
}

// listOne is listSequences for one sequence of any kind.
func (s *sequences) listOne(m *moves, at int) {
	value := func(code int) uint32 {
		table, state := &s.tables[code], s.states[code]
		return table.bases[state].value + s.take(table.widths[state].value)
	}
	offset, match, literals := value(offsetCode), value(matchCode), value(literalCode)
	if s.left--; s.left > 0 {
		for _, code := range [...]int{literalCode, matchCode, offsetCode} {
			table, state := &s.tables[code], s.states[code]
			s.states[code] = table.bases[state].next + s.take(table.widths[state].next)
		}
	}
	s.repeats.use(offset, literals == 0)
	m.sources[at], m.lengths[at] = int32(s.literal), literals
	m.sources[at+1], m.lengths[at+1] = ^int32(s.repeats[0]-offsetBias), match
	s.literal += int(literals)
}

// use brings the offset that a value stands for to the front.
func (r *repeatedOffsets) use(value uint32, noLiterals bool) {
	choice := value - 1
	if noLiterals {
		choice++
	}
	switch {
	case value > offsetBias:
		r[0], r[1], r[2] = value, r[0], r[1]
	case choice == 1:
		r[0], r[1] = r[1], r[0]
	case choice == 2:
		r[0], r[1], r[2] = r[2], r[0], r[1]
	case choice == 3:
		r[0], r[1], r[2] = r[0]-1, r[0], r[1]
	}
}

// offsetChoice is repeatedOffsets.use as a shuffle and a sum, with the value in the spare place.
type offsetChoice struct{ shuffle, add repeatedOffsets }

// offsetChoices go by the value, up to the first that is a new offset, and by whether there are no literals.
var offsetChoices = func() (choices [offsetBias + 2][2]offsetChoice) {
	const first, step = 0x03020100, 0x04040404
	for value := uint32(1); value < uint32(len(choices)); value++ {
		for i := range choices[value] {
			c, given := &choices[value][i], value
			if c.shuffle = (repeatedOffsets{first, first + step, first + 2*step, first + 3*step}); value > offsetBias {
				given = c.shuffle[3]
			}
			if c.shuffle.use(given, i == 1); c.shuffle[0] == first-1 {
				c.shuffle[0], c.add[0] = first, ^uint32(0)
			}
		}
	}
	return choices
}()

// listSequences writes the moves of up to most sequences, from a place in moves.sources on.
// It stops before one of more than 56 bits.
//
//go:noescape
func listSequences(s *sequences, sources *int32, most int, choices *[offsetBias + 2][2]offsetChoice) (made int)
