package function

import (
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// compiledRegexp is a regular expression for one worker.
//
// Package regexp simulates a nondeterministic automaton, which follows every alternative at each byte. So ASCII
// text goes through deterministic automata instead, at one look-up a byte: BenchmarkRegexp measures the gain.
// Package regexp takes all other text, and any pattern or text on which the automata give up.
type compiledRegexp struct {
	*regexp.Regexp
	// global is the flag g: replace every match.
	global bool

	// tree and program are the parsed and the compiled pattern.
	tree    *syntax.Regexp
	program *syntax.Prog
	// asserts means that the pattern has ^, $ or \b, which look at the characters around a place.
	asserts bool
	// afterCharacter is any one character and then the pattern, as a group. It is compiled on first use.
	afterCharacter *regexp.Regexp

	// anywhere finds whether there is a match, and anchored where one ends.
	anywhere, anchored *automaton
	calls              int
	// places is storage for locate.
	places []int
}

func newCompiledRegexp(source string) (*compiledRegexp, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &compiledRegexp{tree: tree}
	if p.program, err = syntax.Compile(tree.Simplify()); err != nil {
		return nil, err
	}
	p.asserts = slices.ContainsFunc(p.program.Inst, func(i syntax.Inst) bool { return i.Op == syntax.InstEmptyWidth })
	p.Regexp, err = regexp.Compile(source)
	return p, err
}

// callsBeforeAutomata keeps a pattern that changes with every row from building automata that it never repays.
const callsBeforeAutomata = 16

// useAutomata reports whether the automata can read a text. It makes them once the pattern has been used enough.
func (p *compiledRegexp) useAutomata(c *Call, s string) bool {
	if p.calls++; p.calls < callsBeforeAutomata {
		return false
	}
	if p.anywhere == nil {
		restarts := p.program.StartCond()&syntax.EmptyBeginText == 0
		p.anywhere = newAutomaton(p.program, restarts, p.asserts, c.cancelled)
		p.anchored = newAutomaton(p.program, false, p.asserts, c.cancelled)
	}
	return !p.anywhere.gaveUp && !p.anchored.gaveUp && isASCII(s)
}

// matches reports whether the pattern matches anywhere in s.
func (p *compiledRegexp) matches(c *Call, s string) bool {
	if p.useAutomata(c, s) {
		if found := p.anywhere.accepts(s, p.earliestStart(s, 0)); !p.anywhere.gaveUp {
			return found
		}
	}
	if p.isQuick(s) {
		return p.MatchString(s)
	}
	return p.search(c, s, 0) != nil
}

// earliestStart skips, from a place, the text that lacks the literal with which every match starts.
func (p *compiledRegexp) earliestStart(s string, from int) int {
	prefix, _ := p.LiteralPrefix()
	if prefix == "" {
		return from
	}
	if at := strings.Index(s[from:], prefix); at >= 0 {
		return from + at
	}
	return len(s)
}

// allMatches, as the most matches to find, sets no limit.
const allMatches = -1

// find visits the first matches in s, as FindAllStringSubmatchIndex would list them.
// A match has its groups only if they are wanted, and is lent until the next search.
func (p *compiledRegexp) find(c *Call, s string, most int, groups bool, visit func(match []int)) {
	if p.useAutomata(c, s) {
		if p.anywhere.restarts && !p.matches(c, s) {
			return
		}
		width := 2
		if groups {
			width += 2 * p.NumSubexp()
		}
		if width <= mostTracedPlaces && p.locate(s, most, width) {
			for at := 0; at < len(p.places) && c.running(); at += width {
				visit(p.places[at : at+width])
			}
			return
		}
	}
	for from, previousEnd := 0, -1; most != 0 && from <= len(s) && c.running(); {
		match := p.search(c, s, from)
		if match == nil {
			return
		}
		// An empty match right after another does not count.
		if match[1] > match[0] || match[0] != previousEnd {
			visit(match)
			most--
		}
		if from, previousEnd = match[1], match[1]; match[1] == match[0] {
			_, size := utf8.DecodeRuneInString(s[from:])
			from += max(size, 1)
		}
	}
}

// isQuick reports whether one search by package regexp is sure to end within some tens of milliseconds.
func (p *compiledRegexp) isQuick(s string) bool { return len(s)*len(p.program.Inst) < 1<<21 }

// search gives the first match that starts at or after a place, with its groups, or nil.
//
// Package regexp can neither be stopped nor begin within a text. So a long search reads through a reader that ends
// when the query is cancelled. And a pattern with ^ or \b, which look back by one character, begins one byte early
// and skips that byte. Half a character serves as well as the whole, as neither is a letter of ASCII or a line break.
func (p *compiledRegexp) search(c *Call, s string, from int) []int {
	quick, re := p.isQuick(s[from:]), p.Regexp
	if !quick {
		from = p.earliestStart(s, from)
	}
	looksBack := from > 0 && p.asserts
	if looksBack {
		if p.afterCharacter == nil {
			var err error
			if p.afterCharacter, err = regexp.Compile(`(?s:.)(` + p.tree.String() + `)`); err != nil {
				c.fail(invalidRegexp(p.String(), err))
				return nil
			}
		}
		re, from = p.afterCharacter, from-1
	}
	var match []int
	if quick {
		match = re.FindStringSubmatchIndex(s[from:])
	} else {
		match = re.FindReaderSubmatchIndex(&stoppableReader{c, s[from:]})
	}
	if match != nil && looksBack {
		match = match[2:]
	}
	for i, place := range match {
		if place >= 0 {
			match[i] += from
		}
	}
	return match
}

// stoppableReader reads a text, and ends early if the query is cancelled.
type stoppableReader struct {
	call *Call
	rest string
}

func (r *stoppableReader) ReadRune() (rune, int, error) {
	if r.rest == "" || r.call.cancelled() {
		return 0, 0, io.EOF
	}
	next, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
	return next, size, nil
}

// locate lists in p.places the first matches, each as width starts and ends of itself and its groups.
// It tries every start, which is quadratic at worst, so it gives false once it has read the text many times over.
func (p *compiledRegexp) locate(s string, most, width int) bool {
	const stepsPerByte, longestTraced = 32, 1 << 20
	if p.places = p.places[:0]; len(s) > longestTraced {
		return false
	}
	steps, previousEnd := stepsPerByte*(len(s)+1), -1
	for start := 0; start <= len(s) && len(p.places) != width*most && (start == 0 || p.anywhere.restarts); {
		end, read := p.anchored.end(s, start)
		if steps -= read; steps < 0 || p.anchored.gaveUp {
			return false
		}
		if end > start || end == start && start != previousEnd {
			if p.places, previousEnd = append(p.places, start, end), end; width > 2 {
				p.places = p.anchored.appendGroups(p.places, width-2, start, end)
			}
		}
		start = max(end, start+1)
	}
	return true
}
