package text

import (
	"encoding/binary"
	"unsafe"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// wordAt reads eight bytes of a text.
func wordAt(text string, at int) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text), len(text))[at:])
}

// findMarks sets a bit for each byte of a text that ends a line, or is one of two others. It fills as many words as
// the text needs.
func findMarks(marks []uint64, text string, a, b byte) {
	done := findMarksStart(marks, text, a, b)
	findMarksByWords(marks[done/64:], text[done:], a, b)
}

func findMarksByWords(marks []uint64, text string, a, b byte) {
	// differs has the high bit of each byte that is not c. No sum carries into the next byte.
	differs := func(word uint64, c byte) uint64 {
		x := word ^ lowBits*uint64(c)
		return (x&^highBits + ^uint64(highBits)) | x
	}
	clear(marks[:(len(text)+63)/64])
	at := 0
	for ; at+8 <= len(text); at += 8 {
		word := wordAt(text, at)
		found := highBits &^ (differs(word, a) & differs(word, b) & differs(word, '\n') & differs(word, '\r'))
		const gather = 0x0002040810204081 // The product has the eight high bits in its top byte.
		marks[at/64] |= found * gather >> 56 << (at % 64)
	}
	for ; at < len(text); at++ {
		if c := text[at]; c == a || c == b || c == '\n' || c == '\r' {
			marks[at/64] |= 1 << (at % 64)
		}
	}
}
