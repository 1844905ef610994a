package types

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strings"
)

// UUIDBytes is the size of a UUID in a file.
const UUIDBytes = 16

// PackUUID lays the bytes of a UUID out as an Int128 that sorts as they do.
func PackUUID(id []byte) Int128 {
	return Int128{Hi: int64(binary.BigEndian.Uint64(id)) ^ math.MinInt64, Lo: binary.BigEndian.Uint64(id[8:])}
}

// UnpackUUID undoes PackUUID.
func UnpackUUID(v Int128) (id [UUIDBytes]byte) {
	binary.BigEndian.PutUint64(id[:], uint64(v.Hi^math.MinInt64))
	binary.BigEndian.PutUint64(id[8:], v.Lo)
	return id
}

// AppendUUID appends the bytes of a UUID as 0b1c2d3e-4f50-4162-8374-95a6b7c8d9ea.
func AppendUUID(dst, id []byte) []byte {
	dst = hex.AppendEncode(dst, id[:4])
	for _, part := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), part)
	}
	return dst
}

// parseUUID reads 32 digits in either case, with hyphens anywhere, and perhaps in braces or after urn:uuid:.
func parseUUID(text string) (Int128, error) {
	const urn = "urn:uuid:"
	if len(text) > len(urn) && strings.EqualFold(text[:len(urn)], urn) {
		text = text[len(urn):]
	} else if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		text = text[1 : len(text)-1]
	}
	var digits [2 * UUIDBytes]byte
	n := 0
	for i := range len(text) {
		if text[i] != '-' {
			digits[n%len(digits)], n = text[i], n+1
		}
	}
	var id [UUIDBytes]byte
	if n != len(digits) {
		return Int128{}, ErrSyntax
	}
	if _, err := hex.Decode(id[:], digits[:]); err != nil {
		return Int128{}, ErrSyntax
	}
	return PackUUID(id[:]), nil
}
