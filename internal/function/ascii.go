package function

import (
	"encoding/binary"
	"unicode/utf8"
)

// everyByte times a byte is a word of eight such bytes.
const (
	everyByte = 0x0101010101010101
	topBits   = utf8.RuneSelf * everyByte
)

// isASCII reports whether every character of s is one byte.
func isASCII(s string) bool {
	var seen uint64
	if len(s) < 8 {
		for i := range len(s) {
			seen |= uint64(s[i])
		}
		return seen&topBits == 0
	}
	b := bytesOf(s)
	for seen = binary.LittleEndian.Uint64(b[len(b)-8:]); len(b) > 8; b = b[8:] {
		seen |= binary.LittleEndian.Uint64(b)
	}
	return seen&topBits == 0
}

// flipCase changes the case of the 26 letters from first on, in ASCII text.
func flipCase(text []byte, first byte) {
	if len(text) < 8 {
		for i, b := range text {
			if b-first < 26 {
				text[i] ^= 0x20
			}
		}
		return
	}
	// Adding these carries a byte's top bit if it is at least the first letter, and if it is past the last.
	from, past := uint64(0x80-first)*everyByte, uint64(0x80-26-first)*everyByte
	flip := func(word []byte) {
		w := binary.LittleEndian.Uint64(word)
		binary.LittleEndian.PutUint64(word, w^((w+from)&^(w+past)&topBits)>>2)
	}
	for flip(text[len(text)-8:]); len(text) > 8; text = text[8:] {
		flip(text)
	}
}
