package function

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// piece is some literal text, after so many characters of any kind.
type piece struct {
	skip    int
	literal string
}

// segment is the part of a LIKE pattern between two %.
type segment []piece

// likePattern is a LIKE pattern cut at each %. The first segment must match at
// the start and the last at the end. Those between take the earliest match,
// which leaves the most room for the rest, so nothing is ever tried twice.
type likePattern struct {
	segments []segment
	// A plain pattern has a % and no _. Matching it needs only its prefix, its suffix and the literals between.
	plain          bool
	prefix, suffix string
	middle         []string
	// probe, if set, quickly rules out the texts of a batch that lack the longest literal.
	probe *kernel.Probe
	// For the SQLite dialect: folds means that the pattern has ASCII letters, which are in lower case, and
	// countsCharacters that it has _ or more than ASCII.
	folds, countsCharacters bool
}

var errDanglingEscape = errors.New(`a LIKE pattern must not end with its escape character; double it to match it`)

func compileLike(pattern string) (*likePattern, error) {
	p := &likePattern{plain: true, segments: []segment{{{}}}}
	var literal []byte
	for i := 0; i <= len(pattern); i++ {
		if i < len(pattern) && pattern[i] != '%' && pattern[i] != '_' {
			if i += types.BoolToInt(pattern[i] == '\\'); i == len(pattern) {
				return nil, errDanglingEscape
			}
			literal = append(literal, pattern[i])
			continue
		}
		current := &p.segments[len(p.segments)-1]
		last := &(*current)[len(*current)-1]
		last.literal, literal = string(literal), literal[:0]
		switch {
		case i == len(pattern):
		case pattern[i] == '%':
			p.segments = append(p.segments, segment{{}})
		case last.literal == "":
			p.plain = false
			last.skip++
		default:
			p.plain, *current = false, append(*current, piece{skip: 1})
		}
	}
	if n := len(p.segments); n > 1 && p.plain {
		p.prefix, p.suffix = p.segments[0][0].literal, p.segments[n-1][0].literal
		for _, s := range p.segments[1 : n-1] {
			p.middle = append(p.middle, s[0].literal)
		}
	} else {
		p.plain = false
	}
	return p, nil
}

func (p *likePattern) matches(c *Call, s string) bool {
	if !p.plain {
		return p.matchesSegments(c, s)
	}
	if len(s) < len(p.prefix)+len(p.suffix) || p.prefix != "" && s[:len(p.prefix)] != p.prefix ||
		p.suffix != "" && s[len(s)-len(p.suffix):] != p.suffix {
		return false
	}
	s = s[len(p.prefix) : len(s)-len(p.suffix)]
	for _, part := range p.middle {
		found := strings.Index(s, part)
		if found < 0 {
			return false
		}
		s = s[found+len(part):]
	}
	return true
}

func (p *likePattern) matchesSegments(c *Call, s string) bool {
	last := len(p.segments) - 1
	s, matched := p.segments[0].cutStart(s)
	if !matched || last == 0 {
		return matched && s == ""
	}
	s, matched = p.segments[last].cutEnd(s)
	for i := 1; matched && i < last; i++ {
		s, matched = p.segments[i].cutEarliest(c, s)
	}
	return matched
}

func (g segment) cutStart(s string) (rest string, matched bool) {
	for _, p := range g {
		for range p.skip {
			if s == "" {
				return "", false
			}
			_, size := utf8.DecodeRuneInString(s)
			s = s[size:]
		}
		if s, matched = strings.CutPrefix(s, p.literal); !matched {
			return "", false
		}
	}
	return s, true
}

func (g segment) cutEnd(s string) (rest string, matched bool) {
	for i := len(g) - 1; i >= 0; i-- {
		if s, matched = strings.CutSuffix(s, g[i].literal); !matched {
			return "", false
		}
		for range g[i].skip {
			if s == "" {
				return "", false
			}
			_, size := utf8.DecodeLastRuneInString(s)
			s = s[:len(s)-size]
		}
	}
	return s, true
}

// cutEarliest tries each place in turn, which is quadratic at worst.
func (g segment) cutEarliest(c *Call, s string) (rest string, matched bool) {
	for !c.cancelled() {
		if g[0].skip == 0 {
			found := strings.Index(s, g[0].literal)
			if found < 0 {
				return "", false
			}
			s = s[found:]
		}
		if rest, matched = g.cutStart(s); matched || s == "" {
			return rest, matched
		}
		_, size := utf8.DecodeRuneInString(s)
		s = s[size:]
	}
	return "", false
}

// LikePrefix gives the text that every match of a LIKE pattern starts with.
func LikePrefix(pattern string) string {
	if p, err := compileLike(pattern); err == nil && p.segments[0][0].skip == 0 {
		return p.segments[0][0].literal
	}
	return ""
}

// sought is the longest literal that has no fixed place.
func (p *likePattern) sought() (longest string) {
	for i := 1; i < len(p.segments)-1; i++ {
		for _, piece := range p.segments[i] {
			if len(piece.literal) > len(longest) {
				longest = piece.literal
			}
		}
	}
	return longest
}

// likeKernels makes the kernels of LIKE or ILIKE.
func likeKernels(ignoreCase bool) func() Kernel {
	compile := func(pattern string) (*likePattern, error) {
		if ignoreCase {
			pattern = strings.ToLower(pattern)
		}
		p, err := compileLike(pattern)
		if err == nil && (len(p.sought()) > 1 || ignoreCase) {
			p.probe = kernel.NewProbe(p.sought(), ignoreCase)
		}
		return p, err
	}
	match := func(c *Call, p *likePattern, s string) bool {
		if ignoreCase {
			return matchIgnoringCase(c, p, s)
		}
		return p.matches(c, s)
	}
	return matchingKernels(compile, match)
}

// matchingKernels matches a constant pattern in one loop over the batch, and only against the rows that pass its probe.
func matchingKernels(
	compile func(string) (*likePattern, error), match func(*Call, *likePattern, string) bool,
) func() Kernel {
	varying := prepared(1, compile, func(c *Call, p *likePattern) bool { return match(c, p, at[string](c, 0)) })
	return func() Kernel {
		var last memo[*likePattern]
		return quickly(func(c *Call) bool {
			if !c.Args[1].Constant {
				return false
			}
			p, err := last.get(c.Args[1].Str[0], compile)
			if err != nil {
				return false
			}
			texts, out := c.Args[0].Str[:c.Rows], c.Out.Bool
			if p.probe != nil {
				p.probe.MayContain(texts, out)
			} else {
				kernel.AllTrue(out, len(out))
			}
			for i, possible := range out {
				if possible && !c.cancelled() {
					out[i] = match(c, p, texts[i])
				}
			}
			return c.err == nil
		}, varying)()
	}
}

func matchIgnoringCase(c *Call, p *likePattern, s string) bool {
	before := c.Text.mark()
	matched := p.matches(c, lower(c, s))
	c.Text.rewind(before)
	return matched
}

// withBackslashes rewrites a pattern that has another escape character, or none.
func withBackslashes(out []byte, pattern, escape string) ([]byte, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errors.New("ESCAPE takes one character, not " + types.TextValue(escape).Brief())
	}
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped:
			out, escaped = utf8.AppendRune(out, r), false
		case string(r) == escape:
			out, escaped = append(out, '\\'), true
		case r == '\\':
			out = append(out, `\\`...)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return out, nil
}

func likeEscape(c *Call, pattern, escape string) string {
	out, err := withBackslashes(c.buffer(), pattern, escape)
	c.fail(err)
	return c.keep(out)
}

// escapedLike is the form with ESCAPE. It rewrites the patterns, and hands them to the form without.
func escapedLike(plain func() Kernel) form {
	newKernel := func() Kernel {
		match, rewrite, patterns := plain(), each2(likeEscape)(), Call{Out: &vector.Vector{}}
		return func(c *Call) error {
			args := c.Args
			defer func() { c.Args = args }()
			constant := args[1].Constant && args[2].Constant
			switch {
			case kernel.CountNulls(c.Out) == c.Rows:
				return nil
			case constant:
				patterns.Begin(text, 1)
			default:
				patterns.Begin(text, c.Rows)
				patterns.Out.Valid = c.Out.Valid
			}
			patterns.Args, patterns.Text = args[1:], c.Text
			if err := rewrite(&patterns); err != nil {
				return err
			}
			c.Args = []Arg{args[0], {patterns.Out, constant}}
			return match(c)
		}
	}
	return takes{text, text, text}.gives(boolean, newKernel).with(func(r *request, b *Bound) {
		pattern, patternKnown := r.literal(1)
		escape, escapeKnown := r.literal(2)
		if b.Fallible = !patternKnown || !escapeKnown; !b.Fallible {
			var rewritten []byte
			if rewritten, r.err = withBackslashes(nil, pattern, escape); r.err == nil {
				_, r.err = compileLike(string(rewritten))
			}
		}
	})
}
