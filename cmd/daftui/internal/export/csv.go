package export

import (
	"io"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/internal/figure"
)

var csvSpecial = [256]bool{',': true, '"': true, '\r': true, '\n': true}

func writeCSV(out io.Writer, rows Rows, options Options) (note string, err error) {
	var escaped *atomic.Int64
	if options.EscapeFormulas {
		escaped = new(atomic.Int64)
	}
	err = writeText(out, rows, newCSV(rows.Schema(), escaped), options.Workers)
	if err != nil || escaped == nil || escaped.Load() == 0 {
		return "", err
	}
	return "put ' before " + figure.Plural(escaped.Load(), "cell") + " that a spreadsheet would execute; " +
		"--escape-formulas=false gives the exact text", nil
}

// newCSV escapes formulas, and counts them, unless escaped is nil.
func newCSV(schema *arrow.Schema, escaped *atomic.Int64) textFormat {
	var head []byte
	for i, field := range schema.Fields() {
		if i > 0 {
			head = append(head, ',')
		}
		head = appendCSV(head, field.Name, escaped)
	}
	speller := func(column arrow.Array) Speller {
		if needsNoQuoting(column) {
			return Spell(column)
		}
		text := AsString(column)
		return func(dst []byte, row int) []byte { return appendCSV(dst, text(row), escaped) }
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

func appendCSV(dst []byte, text string, escaped *atomic.Int64) []byte {
	if escaped != nil && IsFormula(text) {
		escaped.Add(1)
		text = "'" + text
	}
	quoted := text == ""
	for i := 0; i < len(text) && !quoted; i++ {
		quoted = csvSpecial[text[i]]
	}
	if !quoted {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for {
		before, after, found := strings.Cut(text, `"`)
		if dst = append(append(dst, before...), '"'); !found {
			return dst
		}
		dst, text = append(dst, '"'), after
	}
}

// IsFormula reports whether a spreadsheet would execute a cell: it begins with =, or it begins with +, - or @ and
// holds a function call or a | (which starts another program). Phone numbers and negative amounts do neither.
// Blanks in front are passed over, because some spreadsheets trim them.
func IsFormula(cell string) bool {
	for i := range len(cell) {
		switch cell[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '=':
			return true
		case '+', '-', '@':
			return strings.Contains(cell, "|") || holdsCall(cell)
		}
		break
	}
	return false
}

// holdsCall finds a name with a letter in it, such as LOG10, before a parenthesis.
func holdsCall(text string) bool {
	var afterName, afterSpace bool
	for _, r := range text {
		switch {
		case r == '(' && afterName:
			return true
		case unicode.IsLetter(r):
			afterName = true
		case unicode.IsDigit(r) || r == '_' || r == '.':
			afterName = afterName && !afterSpace
		case !unicode.IsSpace(r):
			afterName = false
		}
		afterSpace = unicode.IsSpace(r)
	}
	return false
}
