package function

import (
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
)

// The texts that start with a prefix lie in one range, from the prefix up to the prefix and the greatest byte. That
// byte is in no valid text, and is lowered in any other. So a join can search by a pattern that comes from a column.

// PrefixRange is three functions of one text, which a query cannot call. Wherever a text matches a pattern,
// Least(pattern) <= Key(text) <= Most(pattern).
type PrefixRange struct{ Least, Key, Most *Bound }

// PrefixRangeOf takes the traits of a function of a text and a pattern. It gives false if a match tells nothing of how
// the text starts.
func PrefixRangeOf(t Traits) (PrefixRange, bool) {
	switch {
	case t.TestsPrefix:
		return newPrefixRange("prefix", "", false), true
	case t.Pattern == PatternLike:
		return newPrefixRange("like", likeSpecials, false), true
	case t.Pattern == PatternILike:
		return newPrefixRange("ilike", likeSpecials, true), true
	}
	return PrefixRange{}, false
}

// likeSpecials end the literal start of a pattern. SQLite ends a whole pattern at a NUL.
const likeSpecials = "%_\\\x00"

func newPrefixRange(name, specials string, ignoresCase bool) PrefixRange {
	prefix := func(pattern string) string {
		if end := strings.IndexAny(pattern, specials+string(utf8.RuneError)); end >= 0 {
			pattern = pattern[:end]
		}
		if ignoresCase {
			return strings.ToLower(pattern)
		}
		return pattern
	}
	key := func(text string) string {
		if ignoresCase {
			return strings.ToLower(text)
		}
		return strings.ReplaceAll(text, "\xff", "\xfe")
	}
	bound := func(suffix string, f func(string) string) *Bound {
		return &Bound{Name: name + suffix, Params: []types.Type{text}, Result: text, Strict: true, NewKernel: pure1(f)}
	}
	return PrefixRange{
		Least: bound("_least", prefix), Key: bound("_key", key),
		Most: bound("_most", func(pattern string) string { return prefix(pattern) + "\xff" }),
	}
}
