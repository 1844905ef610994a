// Package text is styled terminal text, measured in cells. Everything that is
// drawn is built from its spans, which cannot hold a control character, so
// users' text never reaches the terminal as an escape sequence.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Safe spells out control characters, invalid bytes and the characters that
// reorder text, as Go would: a newline becomes \n and an escape \x1b.
func Safe(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	var safe strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			safe.WriteString(`\n`)
		case r == '\r':
			safe.WriteString(`\r`)
		case r == '\t':
			safe.WriteString(`\t`)
		case size == 1 && (r == utf8.RuneError || unicode.IsControl(r)):
			fmt.Fprintf(&safe, `\x%02x`, s[0])
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteString(s[:size])
		}
		s = s[size:]
	}
	return safe.String()
}

// OneLine joins the words of s with single spaces.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// FirstCharacter returns the first thing in s that a reader takes for one
// character, with its accents and joiners, and its width.
func FirstCharacter(s string) (character string, cells int) {
	if len(s) > 0 && s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return s[:1], 1
	}
	return ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
}

func width(safe string) int {
	if isPrintableASCII(safe) {
		return len(safe)
	}
	return ansi.StringWidth(safe)
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}
