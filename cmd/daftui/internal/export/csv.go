package export

import (
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
)

// formulaStarts are the first characters that make a spreadsheet evaluate a cell.
const formulaStarts = "=+-@\t\r\n"

var csvSpecial = [256]bool{',': true, '"': true, '\r': true, '\n': true}

func newCSV(schema *arrow.Schema, escapeFormulas bool) textFormat {
	var head []byte
	for i, field := range schema.Fields() {
		if i > 0 {
			head = append(head, ',')
		}
		head = appendCSV(head, field.Name, escapeFormulas)
	}
	speller := func(column arrow.Array) Speller {
		if needsNoQuoting(column) {
			return Spell(column)
		}
		text := asString(column)
		return func(dst []byte, row int) []byte { return appendCSV(dst, text(row), escapeFormulas) }
	}
	encode := func(dst []byte, batch arrow.Record, _ bool) []byte {
		columns := spellers(batch, "", speller)
		for row := range int(batch.NumRows()) {
			for i, spell := range columns {
				if i > 0 {
					dst = append(dst, ',')
				}
				dst = spell(dst, row)
			}
			dst = append(dst, '\n')
		}
		return dst
	}
	return textFormat{head: append(head, '\n'), encode: encode}
}

func appendCSV(dst []byte, text string, escapeFormulas bool) []byte {
	isFormula := escapeFormulas && looksLikeFormula(text)
	quoted := text == "" || isFormula
	for i := 0; i < len(text) && !quoted; i++ {
		quoted = csvSpecial[text[i]]
	}
	if !quoted {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	if isFormula {
		dst = append(dst, '\'')
	}
	for {
		before, after, found := strings.Cut(text, `"`)
		if dst = append(append(dst, before...), '"'); !found {
			return dst
		}
		dst, text = append(dst, '"'), after
	}
}

func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text != "" && strings.IndexByte(formulaStarts, text[0]) >= 0
}
