package function

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// compiledRegexp is a regular expression for one worker. Package regexp follows
// every alternative at each byte, so ASCII text goes through automata, at one look-up a byte.
type compiledRegexp struct {
	*regexp.Regexp
	global bool
	// anywhere finds whether there is a match, and anchored where one ends.
	anywhere, anchored *automaton
	calls              int
	// places and found are storage for the results of find.
	places []int
	found  [][]int
}

const callsBeforeAutomata = 16

// automata makes them when they are due, and reports whether they serve for a text.
func (p *compiledRegexp) automata(s string) bool {
	// A pattern that changes with every row would never repay them.
	if p.calls++; p.calls < callsBeforeAutomata {
		return false
	}
	if p.anywhere == nil {
		tree, _ := syntax.Parse(p.String(), syntax.Perl) // it has compiled once
		program, _ := syntax.Compile(tree.Simplify())
		p.anywhere, p.anchored = newAutomaton(program, program.StartCond()&syntax.EmptyBeginText == 0),
			newAutomaton(program, false)
	}
	return !p.anywhere.full && !p.anchored.full && isASCII(s)
}

func (p *compiledRegexp) matches(s string) bool {
	if p.automata(s) {
		if found := p.anywhere.accepts(p.fromPrefix(s)); !p.anywhere.full {
			return found
		}
	}
	return p.MatchString(s)
}

// fromPrefix gives s and the first place at which a match can start, as far as a quick search tells.
func (p *compiledRegexp) fromPrefix(s string) (string, int) {
	if prefix := p.anywhere.prefix; prefix != "" {
		if at := strings.Index(s, prefix); at >= 0 {
			return s, at
		}
		return s, len(s)
	}
	return s, 0
}

// find is FindAllStringSubmatchIndex, but need not give groups unless they are
// wanted. The result lasts until the next call.
func (p *compiledRegexp) find(s string, most int, groups bool) [][]int {
	if !p.automata(s) {
		return p.FindAllStringSubmatchIndex(s, most)
	}
	if p.anywhere.restarts && !p.matches(s) {
		return nil
	}
	width := 2
	if groups {
		width += 2 * p.NumSubexp()
	}
	if width > mostTracedPlaces || !p.locate(s, most, width) {
		return p.FindAllStringSubmatchIndex(s, most)
	}
	p.found = slices.AppendSeq(p.found[:0], slices.Chunk(p.places, width))
	return p.found
}

// locate lists in places so many of the starts and ends of each match and its groups. It tries
// every start, and gives up on a text for which that takes much more than linear time.
func (p *compiledRegexp) locate(s string, most, width int) bool {
	const stepsPerByte, longestTraced = 32, 1 << 20
	if p.places = p.places[:0]; len(s) > longestTraced {
		return false
	}
	steps, previousEnd := stepsPerByte*(len(s)+1), -1
	for start := 0; start <= len(s) && len(p.places) != width*most && (start == 0 || p.anywhere.restarts); {
		end, read := p.anchored.end(s, start)
		if steps -= read; steps < 0 || p.anchored.full {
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
