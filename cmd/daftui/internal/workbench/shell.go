package workbench

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"
)

// shellLine spells words so that a shell reads them back, also when they are copied from a screen.
func shellLine(words ...string) string {
	spelt := make([]string, len(words))
	for i, word := range words {
		spelt[i] = shellquote.Join(word)
		if strings.ContainsFunc(word, isUnseen) {
			spelt[i] = withEscapes(word)
		} else if strings.ContainsAny(spelt[i][:1], "#=") { // These begin a comment, and in zsh a program's name.
			spelt[i] = `\` + spelt[i]
		}
	}
	return strings.Join(spelt, " ")
}

// isUnseen reports a character that a screen does not show as itself, such as a tab.
func isUnseen(r rune) bool { return r == utf8.RuneError || r != '\n' && !unicode.IsGraphic(r) }

// withEscapes uses POSIX's dollar-single-quotes.
func withEscapes(word string) string {
	known := map[rune]string{'\\': `\\`, '\'': `\'`, '\t': `\t`, '\r': `\r`}
	var out strings.Builder
	for word != "" {
		r, size := utf8.DecodeRuneInString(word)
		switch {
		case known[r] != "":
			out.WriteString(known[r])
		case isUnseen(r):
			for _, b := range []byte(word[:size]) {
				fmt.Fprintf(&out, `\%03o`, b)
			}
		default:
			out.WriteRune(r)
		}
		word = word[size:]
	}
	return "$'" + out.String() + "'"
}
