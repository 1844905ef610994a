package page

import (
	"encoding/binary"
	"math/bits"
)

// The codes of a sequence, in the order of their tables.
const (
	literalCode = iota
	offsetCode
	matchCode
	codeKinds
)

const mostStates = 512

// codeKind describes one of the three codes.
type codeKind struct {
	mostLog int
	// least is the value of symbol 0. Each symbol's values follow those of the one before.
	least      int
	extraBits  []uint8
	usualLog   int
	usualCount []int16
}

var codeKindsByNumber = [codeKinds]codeKind{
	literalCode: {
		9, 0, []uint8{16: 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
		6, []int16{
			4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2,
			2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1,
		},
	},
	offsetCode: {
		8, 1, []uint8{
			0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
		},
		5, []int16{1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1},
	},
	matchCode: {
		9, 3, []uint8{32: 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
		6, []int16{
			1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
			1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
		},
	},
}

// fseTable is how many of the 1<<log states each symbol has; -1 stands for less than one.
type fseTable struct {
	log, symbols int
	counts       [64]int16
}

// read takes a table from the start of data, as a block's mode for it says.
func (t *fseTable) read(mode byte, data []byte, kind *codeKind) (rest []byte, valid bool) {
	const usual, single, described = 0, 1, 2
	switch mode {
	case usual:
		t.log, t.symbols = kind.usualLog, copy(t.counts[:], kind.usualCount)
	case single:
		if len(data) == 0 || int(data[0]) >= len(kind.extraBits) {
			return nil, false
		}
		*t = fseTable{symbols: int(data[0]) + 1}
		t.counts[data[0]], data = 1, data[1:]
	case described:
		return t.parse(data, kind)
	}
	return data, t.symbols > 0
}

func (t *fseTable) parse(data []byte, kind *codeKind) (rest []byte, valid bool) {
	at := 0
	peek := func(n int) int {
		var word [4]byte
		copy(word[:], data[min(at>>3, len(data)):])
		return int(binary.LittleEndian.Uint32(word[:])) >> (at & 7) & (1<<n - 1)
	}
	*t = fseTable{log: 5 + peek(4)}
	at += 4
	for left := 1 << t.log; left > 0; {
		if t.log > kind.mostLog || t.symbols >= len(kind.extraBits) {
			return nil, false
		}
		// Of the values up to left+1, the smallest ones take a bit less.
		width := bits.Len(uint(left + 1))
		short, value := 1<<width-2-left, peek(width-1)
		if at += width - 1; value >= short {
			value += peek(1) * (1<<(width-1) - short)
			at++
		}
		t.counts[t.symbols], left = int16(value-1), left-max(value-1, 1-value)
		t.symbols++
		for more := value == 1; more && t.symbols < len(kind.extraBits); at += 2 {
			t.symbols, more = t.symbols+peek(2), peek(2) == 3
		}
	}
	if used := (at + 7) / 8; used <= len(data) {
		return data[used:], true
	}
	return nil, false
}

// stateTable says for each state of a code how to get its value and the next state.
type stateTable struct {
	widths [mostStates]stateWidths
	bases  [mostStates]stateBases
}

// stateWidths are the numbers of bits to read, and stateBases what is added to those bits.
type (
	stateWidths struct{ value, next, both, _ uint8 }
	stateBases  struct{ value, next uint32 }
)

// build lays the symbols out over the states, whose counts add up to 1<<log.
func (t *fseTable) build(to *stateTable, kind *codeKind) {
	size := 1 << t.log
	var symbolAt [mostStates]uint8
	var symbols [64]struct {
		next, least uint32
		extra       uint8
	}
	high, least := size, kind.least
	for i, count := range t.counts[:t.symbols] {
		s := &symbols[i]
		s.next, s.least, s.extra = uint32(max(count, 1)), uint32(least), kind.extraBits[i]
		if least += 1 << s.extra; count < 0 {
			high--
			symbolAt[high] = uint8(i)
		}
	}
	at, step := 0, size>>1+size>>3+3
	for i, count := range t.counts[:t.symbols] {
		for range count {
			symbolAt[at] = uint8(i)
			for at = (at + step) & (size - 1); at >= high; {
				at = (at + step) & (size - 1)
			}
		}
	}
	upcoming := symbolAt[0]
	for state := range size {
		s := &symbols[upcoming&63]
		upcoming = symbolAt[(state+1)%mostStates] // Loaded before the stores, so that it need not wait for them.
		width := uint8(t.log+1-bits.Len32(s.next)) & 15
		to.widths[state] = stateWidths{value: s.extra, next: width, both: s.extra + width}
		to.bases[state] = stateBases{value: s.least, next: s.next<<width - uint32(size)}
		s.next++
	}
}
