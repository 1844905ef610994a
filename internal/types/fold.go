package types

import "strings"

// FoldASCII lower-cases only A to Z, as PostgreSQL does to a word, and SQLite to a name or under NOCASE.
func FoldASCII(text string) string {
	isUpper := func(r rune) bool { return 'A' <= r && r <= 'Z' }
	if !strings.ContainsFunc(text, isUpper) {
		return text
	}
	folded := []byte(text)
	for i, c := range folded {
		if isUpper(rune(c)) {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}
