package function

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
)

func patternTopic() topic {
	two, like, ilike := takes{text, text}, likeKernels(false), likeKernels(true)
	return topic{title: "Patterns", kind: KindScalar, lenient: true,
		intro: "Regular expressions have [RE2's syntax](https://github.com/google/re2/wiki/Syntax): a search takes " +
			"linear time, and there are no back-references or look-around. " +
			"`\\w` and `\\b` know only the letters of ASCII; `\\pL` is any letter. " +
			"PostgreSQL's `\\y`, `\\m` and `\\M` are read too. " +
			"`.` also matches a line break, and an empty match right after another match does not count. " +
			"The flags are `i` (ignore case), `c` (match case), `n` or `m` (match line by line), `s` (match across " +
			"lines), `q` (the pattern is plain text) and, for `regexp_replace`, `g` (every match). " +
			"A pattern may have up to 1 MiB.",
		definitions: []definition{
			{
				names:   "like ~~",
				traits:  Traits{Precedence: PrecedenceLike, Pattern: PatternLike},
				usage:   "text LIKE pattern [ESCAPE character]",
				example: "'green tea' LIKE 'gr_en%'",
				doc: "`%` matches any text and `_` one character, unless a backslash comes before it. " +
					"It is case-sensitive.",
				forms: []form{checking(two.gives(boolean, like), 1, compileLike), escapedLike(like)},
			},
			{
				names:   "ilike ~~*",
				traits:  Traits{Precedence: PrecedenceLike, Pattern: PatternILike},
				usage:   "text ILIKE pattern",
				doc:     "LIKE without regard to letter case.",
				example: "'Été' ILIKE 'é%'",
				forms:   []form{checking(two.gives(boolean, ilike), 1, compileLike), escapedLike(ilike)},
			},
			{
				names:   "like_escape",
				usage:   "like_escape(pattern, character)",
				doc:     "Rewrites a pattern to escape with a backslash, as ESCAPE does.",
				example: "like_escape('10!%', '!')",
				forms:   []form{two.gives(text, each2(likeEscape)).fallible()},
			},
			{
				names:   "similar_to_escape",
				usage:   "text SIMILAR TO pattern [ESCAPE character]",
				example: "'abc' SIMILAR TO '%(b|d)%'",
				doc:     "LIKE with the groups, alternatives, classes and counts of a regular expression.",
				forms:   []form{two.gives(text, each1(similarToRegexp)).optional(1)},
			},
			{
				names:   "glob",
				usage:   "text GLOB pattern; glob(pattern, text)",
				doc:     "SQLite's match with `*`, `?` and `[a-z]`.",
				example: "glob('*.[ch]', 'main.c')",
				forms: []form{
					checking(two.gives(boolean, prepared(0, compileGlob, func(c *Call, p *compiledRegexp) bool {
						return p.matches(c, at[string](c, 1))
					})), 0, compileGlob),
				},
			},
			{
				names:   "~",
				traits:  Traits{Pattern: PatternRegexp},
				usage:   "text ~ pattern; text !~ pattern; text REGEXP pattern",
				doc:     "Whether a regular expression matches anywhere, or nowhere.",
				example: "'daft' ~ '^d.*t$'",
				forms:   []form{regexpForm(two, boolean, "", regexpMatches)},
			},
			{
				names:   "~*",
				traits:  Traits{Pattern: PatternRegexp},
				usage:   "text ~* pattern; text !~* pattern",
				doc:     "Like `~`, but ignores letter case.",
				example: "'DAFT' ~* 'af'",
				forms:   []form{regexpForm(two, boolean, "i", regexpMatches)},
			},
			{
				names:   "regexp_like regexp_matches",
				traits:  Traits{Pattern: PatternRegexp},
				usage:   "regexp_like(text, pattern [, flags])",
				doc:     "Whether the pattern matches anywhere in the text.",
				example: `regexp_like('Q17', 'q\d+', 'i')`,
				forms: []form{
					regexpForm(two, boolean, "", regexpMatches),
					regexpForm(takes{text, text, text}, boolean, "", regexpMatches),
				},
			},
			{
				names:   "regexp_full_match",
				traits:  Traits{Pattern: PatternRegexp},
				usage:   "regexp_full_match(text, pattern)",
				doc:     "Whether the pattern matches the whole text.",
				example: "regexp_full_match('ab', 'a|ab')",
				forms:   []form{regexpForm(two, boolean, wholeText, regexpMatches)},
			},
			{
				names:   "regexp_count",
				usage:   "regexp_count(text, pattern)",
				doc:     "The number of matches.",
				example: "regexp_count('banana', 'an')",
				forms:   []form{regexpForm(two, integer, "", regexpCount)},
			},
			{
				names:   "regexp_instr",
				usage:   "regexp_instr(text, pattern)",
				doc:     "The position of the first match, or 0.",
				example: `regexp_instr('ab12', '\d')`,
				forms:   []form{regexpForm(two, integer, "", regexpPosition)},
			},
			{
				names:   "regexp_substr",
				usage:   "regexp_substr(text, pattern)",
				doc:     "The first match, or NULL.",
				example: `regexp_substr('ab12', '\d+')`,
				forms: []form{
					regexpForm(two, text, "", func(c *Call, p *compiledRegexp, s string) string {
						return p.groupOrNull(c, s, 0)
					}),
				},
			},
			{
				names:   "regexp_extract",
				usage:   "regexp_extract(text, pattern [, group [, flags]])",
				doc:     "The first match or one of its groups, or the empty text.",
				example: `regexp_extract('k=42', '(\w)=(\d+)', 2)`, forms: []form{
					regexpForm(takes{text, text, bigint}, text, "", regexpExtract).optional(1),
					regexpFormWithFlags(takes{text, text, bigint, text}, text, "", 3, regexpExtract),
				},
			},
			{
				names:   "regexp_replace",
				usage:   "regexp_replace(text, pattern, replacement [, flags])",
				example: `regexp_replace('a1b22', '(\d+)', '<\1>', 'g')`,
				doc: "Replaces the first match, or with `g` all. " +
					"`\\1` to `\\9` stand for groups, and `\\&` or `\\0` for the match.",
				forms: []form{replaceForm(takes{text, text, text}), replaceForm(takes{text, text, text, text})},
			},
		}}
}

// wholeText is the flag, which no user can type by chance, that anchors a pattern at both ends.
const wholeText = "\x00"

// longestRegexp bounds the time that compiling takes, which cannot be interrupted.
const longestRegexp = 1 << 20

var errLongRegexp = fmt.Errorf("a regular expression or a glob may have at most %d MiB", longestRegexp>>20)

func compileRegexp(pattern, flags string) (*compiledRegexp, error) {
	if len(pattern) > longestRegexp {
		return nil, errLongRegexp
	}
	source, ignoreCase, mode := postgresEscapes.Replace(pattern), "", "s"
	for _, flag := range flags {
		switch string(flag) {
		case "i":
			ignoreCase = "i"
		case "c":
			ignoreCase = ""
		case "n", "m":
			mode = "m"
		case "s":
			mode = "s"
		case "q":
			source = regexp.QuoteMeta(pattern)
		case "g":
			// It changes what is done with the matches, and not the pattern.
		case wholeText:
			source = `\A(?:` + source + `)\z`
		default:
			return nil, fmt.Errorf("unknown regular expression flag %q; the flags are i, c, n, m, s, q and g", flag)
		}
	}
	p, err := newCompiledRegexp("(?" + ignoreCase + mode + ")" + source)
	if err != nil {
		return nil, invalidRegexp(pattern, err)
	}
	if !strings.Contains(flags, "q") {
		if err := checkWordEdges(pattern); err != nil {
			return nil, fmt.Errorf("unsupported regular expression %s: %w", types.TextValue(pattern).Brief(), err)
		}
	}
	p.global = strings.Contains(flags, "g")
	return p, nil
}

func invalidRegexp(pattern string, err error) error {
	if fault := (*syntax.Error)(nil); errors.As(err, &fault) {
		err = errors.New(fault.Code.String())
	}
	return fmt.Errorf("invalid regular expression %s: %w; the syntax is RE2's, without look-around or back-references",
		types.TextValue(pattern).Brief(), err)
}

// regexpForm takes the text, then the pattern. A third text parameter holds the flags.
func regexpForm[R scalar](params takes, result types.Type, flags string,
	f func(c *Call, p *compiledRegexp, s string) R) form {
	flagsArg := -1
	if len(params) == 3 && params[2] == text {
		flagsArg = 2
	}
	return regexpFormWithFlags(params, result, flags, flagsArg, f)
}

func replaceForm(params takes) form {
	flagsArg := -1
	if len(params) == 4 {
		flagsArg = 3
	}
	return regexpFormWithFlags(params, text, "", flagsArg, regexpReplace)
}

func regexpFormWithFlags[R scalar](params takes, result types.Type, flags string, flagsArg int,
	f func(*Call, *compiledRegexp, string) R) form {
	newKernel := func() Kernel {
		var last memo[*compiledRegexp]
		current := flags
		compile := func(pattern string) (*compiledRegexp, error) { return compileRegexp(pattern, current) }
		return each2(func(c *Call, s, pattern string) (result R) {
			if flagsArg > 0 && at[string](c, flagsArg) != current {
				current, last.set = strings.Clone(at[string](c, flagsArg)), false
			}
			p, err := last.get(pattern, compile)
			if c.fail(err); err != nil {
				return result
			}
			return f(c, p, s)
		})()
	}
	return params.gives(result, newKernel).with(func(r *request, b *Bound) {
		pattern, known := r.literal(1)
		given := flags
		if known && flagsArg > 0 {
			given, known = r.literal(flagsArg)
		}
		if b.Fallible = !known; known {
			_, r.err = compileRegexp(pattern, given)
		}
	})
}

func regexpMatches(c *Call, p *compiledRegexp, s string) bool { return p.matches(c, s) }

func regexpCount(c *Call, p *compiledRegexp, s string) (count int64) {
	p.find(c, s, allMatches, false, func([]int) { count++ })
	return count
}

func regexpPosition(c *Call, p *compiledRegexp, s string) (position int64) {
	p.find(c, s, 1, false, func(match []int) { position = length(s[:match[0]]) + 1 })
	return position
}

// group gives group n of the first match. Group 0 is the match itself.
func (p *compiledRegexp) group(c *Call, s string, n int64) (group string, found bool) {
	p.find(c, s, 1, n > 0, func(match []int) {
		if found = n >= 0 && n < int64(len(match)/2) && match[2*n] >= 0; found {
			group = s[match[2*n]:match[2*n+1]]
		}
	})
	return group, found
}

func (p *compiledRegexp) groupOrNull(c *Call, s string, n int64) string {
	group, found := p.group(c, s, n)
	if !found {
		c.null()
	}
	return group
}

func regexpExtract(c *Call, p *compiledRegexp, s string) string {
	group, _ := p.group(c, s, atOr(c, 2, int64(0)))
	return group
}

// regexpSubstring is substring(text FROM pattern): the first group, or without groups the match.
func regexpSubstring(c *Call, p *compiledRegexp, s string) string {
	return p.groupOrNull(c, s, int64(min(p.NumSubexp(), 1)))
}

func regexpReplace(c *Call, p *compiledRegexp, s string) string {
	out, replacement, most := c.buffer(), at[string](c, 2), 1
	if p.global {
		most = allMatches
	}
	done, matched := 0, false
	p.find(c, s, most, strings.Contains(replacement, `\`), func(match []int) {
		out = expand(c, append(out, s[done:match[0]]...), replacement, s, match)
		done, matched = match[1], true
		c.tooLong(int64(len(out)))
	})
	if !matched {
		return s
	}
	return c.keep(append(out, s[done:]...))
}

// expand appends a replacement, with the match and its groups in place of the escapes that stand for them.
func expand(c *Call, out []byte, replacement, s string, match []int) []byte {
	for {
		plain, rest, found := strings.Cut(replacement, `\`)
		if !found || rest == "" || c.cancelled() || c.tooLong(int64(len(out))) {
			return append(out, replacement...)
		}
		out, replacement = append(out, plain...), rest[1:]
		switch code := rest[0]; {
		case code == '&':
			out = append(out, s[match[0]:match[1]]...)
		case code == '\\':
			out = append(out, code)
		case code < '0' || code > '9':
			out = append(out, '\\', code)
		case 2*int(code-'0') < len(match) && match[2*(code-'0')] >= 0:
			out = append(out, s[match[2*(code-'0')]:match[2*(code-'0')+1]]...)
		}
	}
}

func similarToRegexp(c *Call, pattern string) string {
	escape := atOr(c, 1, `\`)
	out, escaped, inClass := append(c.buffer(), "^(?:"...), false, false
	for _, r := range pattern {
		switch {
		case c.cancelled():
			return ""
		case escaped:
			out, escaped = utf8.AppendRune(append(out, '\\'), r), false
		case string(r) == escape:
			escaped = true
		case r == '\\', !inClass && strings.ContainsRune(".^$", r):
			out = append(out, '\\', byte(r))
		case inClass:
			out, inClass = utf8.AppendRune(out, r), r != ']'
		case r == '%':
			out = append(out, ".*"...)
		case r == '_':
			out = append(out, '.')
		default:
			out, inClass = utf8.AppendRune(out, r), r == '['
		}
	}
	return c.keep(append(out, ")$"...))
}

func compileGlob(pattern string) (*compiledRegexp, error) {
	if len(pattern) > longestRegexp {
		return nil, errLongRegexp
	}
	inClass := strings.NewReplacer(`\`, `\\`, `[`, `\[`)
	var source strings.Builder
	for rest := pattern; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch r {
		case '*':
			source.WriteString(".*")
		case '?':
			source.WriteString(".")
		case '[':
			first := min(len(rest), 2+types.BoolToInt(strings.HasPrefix(rest, "[^")))
			end := strings.IndexByte(rest[first:], ']')
			if end < 0 {
				return nil, fmt.Errorf("the glob %s has a [ without its ]", types.TextValue(pattern).Brief())
			}
			size = first + end + 1
			source.WriteString("[" + inClass.Replace(rest[1:size]))
		default:
			source.WriteString(regexp.QuoteMeta(string(r)))
		}
		rest = rest[size:]
	}
	return compileRegexp(source.String(), wholeText)
}
