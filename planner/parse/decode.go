package parse

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Decode gives the text of a SQL file, however its editor saved it: UTF-8 or
// UTF-16, with or without a byte order mark, or else Windows-1252.
func Decode(file []byte) string {
	switch {
	case bytes.HasPrefix(file, []byte{0xFF, 0xFE}):
		return decodeUTF16(file[2:], binary.LittleEndian)
	case bytes.HasPrefix(file, []byte{0xFE, 0xFF}):
		return decodeUTF16(file[2:], binary.BigEndian)
	// SQL starts with an ASCII character, which has one zero byte in UTF-16.
	case len(file) >= 2 && file[0] != 0 && file[1] == 0:
		return decodeUTF16(file, binary.LittleEndian)
	case len(file) >= 2 && file[0] == 0 && file[1] != 0:
		return decodeUTF16(file, binary.BigEndian)
	}
	file = bytes.TrimPrefix(file, []byte("\ufeff"))
	if utf8.Valid(file) {
		return string(file)
	}
	return decodeWindows1252(file)
}

func decodeUTF16(file []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(file)/2)
	for i := range units {
		units[i] = order.Uint16(file[2*i:])
	}
	return string(utf16.Decode(units))
}

func decodeWindows1252(file []byte) string {
	// The encoding is Latin-1 but for these, from 0x80 on.
	special := []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ")
	var text strings.Builder
	for _, c := range file {
		if c >= 0x80 && c < 0xA0 {
			text.WriteRune(special[c-0x80])
		} else {
			text.WriteRune(rune(c))
		}
	}
	return text.String()
}
