package function

import (
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
)

// sqlitePatternTopic has functions that take the text first, as the operators do.
func sqlitePatternTopic() topic {
	return topic{title: "Patterns", kind: KindScalar, definitions: []definition{
		{
			names: "like", usage: "text LIKE pattern [ESCAPE character]", example: "'Love Me Do' LIKE '%love%'",
			doc:    "`%` stands for any text and `_` for one character. Ignores the case of ASCII letters.",
			traits: Traits{Precedence: PrecedenceLike, Pattern: PatternILike},
			forms:  []form{sqliteLike},
		},
		{
			names: "glob", usage: "text GLOB pattern; glob(pattern, text)", example: "'a7' GLOB '[a-c]?'",
			doc:    "`*` stands for any text, `?` for one character, and `[...]` or `[^...]` for one of a set.",
			traits: Traits{Pattern: PatternGlob},
			forms: []form{takes{text, text}.gives(boolean, prepared(1, checkedPattern, func(c *Call, p string) bool {
				return matchGlob(c, p, c.characters(at[string](c, 0)))
			}))},
		},
		{
			names: "regexp", usage: "text REGEXP pattern; regexp(pattern, text)", example: "'daftui' REGEXP '^d.*i$'",
			doc: "Whether a regular expression matches anywhere. SQLite leaves its syntax to each application; here " +
				"it is RE2's, in which `\\w` and `\\b` know only ASCII.",
			traits: Traits{Pattern: PatternRegexp},
			forms:  []form{takes{text, text}.gives(boolean, prepared(1, compileRE2, matchRE2))},
		},
	}}
}

// compileRE2 leaves it to SQLite to refuse a pattern, since only SQLite knows whether a row comes to it.
func compileRE2(pattern string) (*compiledRegexp, error) {
	if len(pattern) <= longestRegexp {
		if compiled, err := newCompiledRegexp("(?s)" + pattern); err == nil {
			return compiled, nil
		}
	}
	return nil, sqlerr.OnlySQLite(sqlerr.ReasonValue, "a regular expression is very long, or is not valid")
}

func matchRE2(c *Call, p *compiledRegexp) bool { return p.matches(c, c.validText(at[string](c, 0))) }

// beforeNUL is the part of a text that SQLite's functions on characters see.
func beforeNUL(s string) string {
	if end := strings.IndexByte(s, 0); end >= 0 {
		return s[:end]
	}
	return s
}

const invalidText = "a text is not valid UTF-8"

// characters is beforeNUL for a function that counts characters.
func (c *Call) characters(s string) string { return c.validText(beforeNUL(s)) }

// validText hands over for invalid text, in which SQLite counts characters its own way.
func (c *Call) validText(s string) string {
	if !isASCII(s) && !utf8.ValidString(s) {
		c.handOver(invalidText)
	}
	return s
}

// checkedPattern refuses what is longer than SQLite allows, and invalid text.
func checkedPattern(pattern string) (string, error) {
	const longest = 50000
	if len(pattern) > longest || strings.ContainsRune(beforeNUL(pattern), utf8.RuneError) {
		return "", sqlerr.OnlySQLite(sqlerr.ReasonValue, "a pattern is very long, or is not valid UTF-8")
	}
	return beforeNUL(pattern), nil
}

func sqliteLike(r *request) *Bound {
	escape := ""
	if len(r.args) == 3 {
		var isConstant bool
		escape, isConstant = r.literal(2)
		if !isConstant || utf8.RuneCountInString(escape) != 1 || strings.ContainsAny(escape, "\x00%_\ufffd") {
			return nil
		}
	}
	compile := func(pattern string) (*likePattern, error) { return compileSQLiteLike(pattern, escape) }
	b := takes{text, text, text}.gives(boolean, matchingKernels(compile, matchSQLiteLike)).optional(1)(r)
	// Without letters or escapes a pattern means what it does in PostgreSQL, so its prefix can rule rows out.
	pattern, isConstant := r.literal(1)
	if isConstant && len(r.args) == 2 && !hasASCIILetter(pattern) &&
		!strings.ContainsAny(pattern, "\\\x00") {
		b.Traits = Traits{Precedence: PrecedenceLike, Pattern: PatternLike}
	}
	return b
}

func hasASCIILetter(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' })
}

func compileSQLiteLike(pattern, escape string) (*likePattern, error) {
	pattern, err := checkedPattern(pattern)
	if err != nil {
		return nil, err
	}
	rewritten, err := withBackslashes(nil, pattern, escape)
	if err != nil {
		return nil, err
	}
	flipASCIICase(rewritten, 'A')
	p, err := compileLike(string(rewritten))
	if err != nil {
		// A pattern that ends with its escape matches nothing. Nor does NUL, as texts are cut there.
		return compileLike("\x00")
	}
	p.folds, p.countsCharacters = hasASCIILetter(pattern), !isASCII(pattern) || strings.Contains(pattern, "_")
	if len(p.sought()) > 1 || p.folds {
		p.probe = kernel.NewProbe(p.sought(), p.folds)
	}
	return p, nil
}

func matchSQLiteLike(c *Call, p *likePattern, s string) bool {
	if p.plain && !p.countsCharacters {
		// Most rows fail on the prefix, and need not be read further.
		if len(s) < len(p.prefix) || !equalsInLowerCase(s[:len(p.prefix)], p.prefix) {
			return false
		}
		if p.suffix == "" && len(p.middle) == 0 {
			return true
		}
	}
	if s = beforeNUL(s); p.countsCharacters && !utf8.ValidString(s) {
		c.handOver(invalidText)
	}
	if !p.folds {
		return p.matches(c, s)
	}
	before := c.Text.mark()
	matched := p.matches(c, c.withCaseFlipped(s, 'A'))
	c.Text.rewind(before)
	return matched
}

// equalsInLowerCase reports whether s is lower once its ASCII letters are in lower case. Their lengths are equal.
func equalsInLowerCase(s, lower string) bool {
	for i := range len(lower) {
		if b := s[i]; b|byte(types.BoolToInt(b-'A' < 26))<<5 != lower[i] {
			return false
		}
	}
	return true
}

// flipASCIICase is flipCase for any text.
func flipASCIICase(text []byte, first byte) {
	if isASCII(stringOf(text)) {
		flipCase(text, first)
		return
	}
	for i, b := range text {
		if b-first < 26 {
			text[i] ^= 0x20
		}
	}
}

func (c *Call) withCaseFlipped(s string, first byte) string {
	out := append(c.buffer(), s...)
	flipASCIICase(out, first)
	return c.keep(out)
}

// matchGlob lets the latest * take one more character whenever the rest fails. An earlier * need never take more,
// as the latest can take those characters instead.
func matchGlob(c *Call, pattern, s string) bool {
	var afterStar, untaken string
	hasStar := false
	for s != "" && !c.cancelled() {
		if strings.HasPrefix(pattern, "*") {
			pattern = pattern[1:]
			afterStar, untaken, hasStar = pattern, s, true
			continue
		}
		r, size := utf8.DecodeRuneInString(s)
		if rest, matched := cutGlobElement(pattern, r); matched {
			pattern, s = rest, s[size:]
			continue
		}
		if !hasStar {
			return false
		}
		_, size = utf8.DecodeRuneInString(untaken)
		untaken = untaken[size:]
		pattern, s = afterStar, untaken
	}
	return strings.TrimLeft(pattern, "*") == ""
}

// cutGlobElement matches one character against the start of a pattern. A set that is not closed matches nothing.
func cutGlobElement(pattern string, r rune) (rest string, matched bool) {
	first, size := utf8.DecodeRuneInString(pattern)
	if first != '[' {
		return pattern[size:], size > 0 && (first == r || first == '?')
	}
	set, inverted := strings.CutPrefix(pattern[1:], "^")
	set, hasBracket := strings.CutPrefix(set, "]")
	set, rest, closed := strings.Cut(set, "]")
	found := hasBracket && r == ']'
	for previous := rune(0); set != ""; {
		member, size := utf8.DecodeRuneInString(set)
		if set = set[size:]; member == '-' && previous != 0 && set != "" {
			last, size := utf8.DecodeRuneInString(set)
			found, previous, set = found || previous <= r && r <= last, 0, set[size:]
		} else {
			found, previous = found || member == r, member
		}
	}
	return rest, closed && found != inverted
}
