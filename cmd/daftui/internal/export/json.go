package export

import (
	"encoding/hex"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

// newJSON writes one object for each row and line: bare if lines is set, else in an array.
func newJSON(schema *arrow.Schema, lines bool) textFormat {
	var keys [][]byte
	for i, name := range uniqueNames(schema) {
		var key []byte
		if i > 0 {
			key = append(key, ',')
		}
		keys = append(keys, append(appendJSON(key, name), ':'))
	}
	format := textFormat{head: []byte("["), tail: []byte("\n]\n")}
	firstOpening, opening, closing := "\n{", ",\n{", "}"
	if lines {
		format, firstOpening, opening, closing = textFormat{}, "{", "{", "}\n"
	}
	for _, key := range keys {
		format.keyBytes += len(key)
	}
	format.encode = func(dst []byte, batch arrow.Record, first bool) []byte {
		columns := spellers(batch, "null", jsonSpeller)
		for row := range int(batch.NumRows()) {
			if first && row == 0 {
				dst = append(dst, firstOpening...)
			} else {
				dst = append(dst, opening...)
			}
			for i, spell := range columns {
				dst = spell(append(dst, keys[i]...), row)
			}
			dst = append(dst, closing...)
		}
		return dst
	}
	return format
}

func jsonSpeller(column arrow.Array) Speller {
	if mixed, isMixed := column.(*array.SparseUnion); isMixed {
		return spellMixed(mixed, jsonSpeller)
	}
	if !isJSON(column) {
		return jsonScalar(column, appendJSON)
	}
	spell := Spell(column)
	var scratch []byte
	return func(dst []byte, row int) []byte {
		scratch = spell(scratch[:0], row)
		return appendSafely(dst, scratch)
	}
}

// jsonScalar spells a column that is not JSON already. quote writes a string.
func jsonScalar(column arrow.Array, quote func(dst []byte, text string) []byte) Speller {
	spell := Spell(column)
	quoted := func(dst []byte, row int) []byte { return append(spell(append(dst, '"'), row), '"') }
	switch id := column.DataType().ID(); {
	case arrow.IsFloating(id):
		return func(dst []byte, row int) []byte {
			if number := spell(dst, row); unicode.IsDigit(rune(number[len(number)-1])) {
				return number
			}
			return quoted(dst, row) // JSON has no NaN or Infinity.
		}
	case isNumber(column) || id == arrow.BOOL:
		return spell
	case needsNoQuoting(column):
		return quoted
	}
	text := AsString(column)
	return func(dst []byte, row int) []byte { return quote(dst, text(row)) }
}

// appendJSON escapes every control character, so that the text is safe on a terminal too.
func appendJSON(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r >= ' ' && r <= '~':
			dst = append(dst, byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		default:
			dst = appendSafeRune(dst, r)
		}
	}
	return append(dst, '"')
}

// appendSafely appends valid JSON on one line, and escapes what appendJSON does. In valid JSON, a character below the
// space can only be a blank between tokens, and one above the tilde can only be in a string.
func appendSafely(dst, json []byte) []byte {
	for len(json) > 0 {
		plain := 0
		for plain < len(json) && json[plain]-' ' <= '~'-' ' {
			plain++
		}
		r, size := utf8.DecodeRune(json[plain:])
		if dst = append(dst, json[:plain]...); size > 0 && r > '~' {
			dst = appendSafeRune(dst, r)
		}
		json = json[plain+size:]
	}
	return dst
}

func appendSafeRune(dst []byte, r rune) []byte {
	if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
		return hex.AppendEncode(append(dst, `\u`...), []byte{byte(r >> 8), byte(r)})
	}
	return utf8.AppendRune(dst, r)
}
