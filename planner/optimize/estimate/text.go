package estimate

// Conditions on text, from a column's least and greatest value.
//
// Those two serve twice. They bound the column, which settles a prefix that both have or that lies outside of them.
// And they are two of its values, so a pattern that both match probably describes the column's format.

import (
	"strings"
	"unicode"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

// TextRange is the least and the greatest value of a text column.
type TextRange struct {
	Least, Greatest string
	// matches has, for each pattern that was tried, how many of the two it matches.
	matches map[*expr.Expr]int
}

// guessByMatches is the share that a pattern is taken to keep if it matches none, one or both of those values.
var guessByMatches = [3]float64{0.1, 0.3, 0.9}

// common is the number of bytes that all values begin with.
func (t *TextRange) common() (n int) {
	for n < min(len(t.Least), len(t.Greatest)) && t.Least[n] == t.Greatest[n] {
		n++
	}
	return n
}

// place puts a text on a line on which the column's values lie between 0 and 1. It reads the bytes after the common
// ones as the digits of a fraction. Their base is the alphabet in use, so that numbers as text are spread evenly.
func (t *TextRange) place(text string) float64 {
	const places = 8
	switch {
	case text < t.Least:
		return -1
	case text > t.Greatest:
		return 2
	}
	common := t.common()
	head := func(s string) string { return s[common:min(len(s), common+places)] }
	first, last := alphabet(head(t.Least) + head(t.Greatest) + head(text))
	fraction := func(s string) (at float64) {
		unit := 1.0
		for _, b := range []byte(head(s)) {
			unit /= float64(last-first) + 1
			at += float64(b-first) * unit
		}
		return at
	}
	low, high := fraction(t.Least), fraction(t.Greatest)
	if high <= low {
		return 0
	}
	return (fraction(text) - low) / (high - low)
}

// alphabet is the range of bytes in a text, widened to all digits or letters if it has one of them.
func alphabet(text string) (first, last byte) {
	first = 0xff
	for _, b := range []byte(text) {
		low, high := b, b
		for _, class := range [...]string{"09", "AZ", "az"} {
			if class[0] <= b && b <= class[1] {
				low, high = class[0], class[1]
			}
		}
		first, last = min(first, low), max(last, high)
	}
	return first, last
}

// prefixShare is the share of values that begin with a prefix.
func (t *TextRange) prefixShare(prefix string) float64 {
	// In words, each letter largely follows from those before it. In numbers, no digit does.
	const perLetter, perDigit = 0.75, 0.1
	common := t.common()
	switch {
	case prefix > t.Greatest || prefix < t.Least && !strings.HasPrefix(t.Least, prefix):
		return 0
	case len(prefix) <= common:
		return 1
	}
	lowest := t.Greatest[common]
	if common < len(t.Least) {
		lowest = t.Least[common]
	}
	kept := 1 / (float64(t.Greatest[common]-lowest) + 1)
	for _, r := range prefix[common+1:] {
		if unicode.IsDigit(r) {
			kept *= perDigit
		} else {
			kept *= perLetter
		}
	}
	return kept
}

// matching counts the ends of the range for which a test of the column is true.
func (t *TextRange) matching(test *expr.Expr, column expr.ColumnID) int {
	count, known := t.matches[test]
	if known {
		return count
	}
	for _, end := range [2]string{t.Least, t.Greatest} {
		value := map[expr.ColumnID]*expr.Expr{column: expr.Const(types.TextValue(end))}
		if result, err := expr.Fold(test.Substitute(value)); err == nil && !result.Null && result.Bool {
			count++
		}
	}
	t.matches[test] = count
	return count
}

// patternShare estimates a LIKE, a GLOB or a regular expression.
func patternShare(r *Relation, e *expr.Expr) share {
	columns := e.Columns()
	if len(columns) != 1 || e.Volatile() {
		return share{guessByMatches[0], true}
	}
	c := r.Column(columns[0])
	if c.Text == nil {
		return share{guessByMatches[0], true}
	}
	present := 1 - c.NullFraction
	guess, prefix := guessByMatches[c.Text.matching(e, c.ID)], e.LikePrefix()
	if prefix == "" || e.Args[0].Op != expr.OpColumn {
		return share{guess * present, true}
	}
	kept := c.Text.prefixShare(prefix)
	onlyPrefix := strings.TrimRight(e.Args[1].Value.Str, "%") == prefix && e.Args[1].Value.Str != prefix
	switch {
	case kept == 1 && onlyPrefix:
		return share{expected: present}
	case kept == 1:
		kept = guess
	case kept > 0:
		if !onlyPrefix {
			kept *= guessOther
		}
		kept = max(kept, 1/c.Domain)
	}
	return share{kept * present, true}
}
