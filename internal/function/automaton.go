package function

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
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
		p.anywhere, p.anchored = newAutomaton(program, program.StartCond()&syntax.EmptyBeginText == 0), newAutomaton(program, false)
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

// find is FindAllStringSubmatchIndex, but need not give groups unless they are wanted. The result lasts until the next call.
func (p *compiledRegexp) find(s string, most int, groups bool) [][]int {
	if !p.automata(s) {
		return p.FindAllStringSubmatchIndex(s, most)
	}
	if !p.matches(s) {
		return nil
	}
	groups = groups && p.NumSubexp() > 0
	if groups && p.anchored.asserts || !p.locate(s, most) {
		return p.FindAllStringSubmatchIndex(s, most)
	}
	p.found = p.found[:0]
	for match := range slices.Chunk(p.places, 2) {
		if start := match[0]; groups {
			// Without assertions, the text around a match has no say in its groups.
			match = p.FindStringSubmatchIndex(s[start:match[1]])
			for i, place := range match {
				match[i] += start * types.BoolToInt(place >= 0)
			}
		}
		p.found = append(p.found, match)
	}
	return p.found
}

// locate lists the start and end of each match in places. It tries every start, and
// gives up on a text for which that takes much more than linear time.
func (p *compiledRegexp) locate(s string, most int) bool {
	const stepsPerByte = 32
	p.places = p.places[:0]
	steps, previousEnd := stepsPerByte*(len(s)+1), -1
	for start := 0; start <= len(s) && len(p.places) != 2*most; {
		end, read := p.anchored.end(s, start)
		if steps -= read; steps < 0 || p.anchored.full {
			return false
		}
		if end > start || end == start && start != previousEnd {
			p.places, previousEnd = append(p.places, start, end), end
		}
		start = max(end, start+1)
	}
	return true
}

// automaton is a deterministic automaton for ASCII text, whose states are made as texts reach them.
type automaton struct {
	program *syntax.Prog
	prefix  string
	// restarts lets a match begin at any place.
	restarts bool
	// asserts means that the program has ^, $ or \b, which look at the characters around a place.
	asserts bool
	// full means that there would be too many states. Results are then void.
	full bool
	// moves has a row for each state, and in it a move for each byte and for the end of the text.
	// A move is the offset of the next row, plus matchFlag if a match ends before the byte; or zero until it is known.
	moves  []uint32
	states []automatonState
	rows   map[string]uint32
	// starts has the first row for a match after each byte, or at the start of the text.
	starts [rowLength]uint32
}

type automatonState struct {
	// threads are instructions, the preferred first.
	threads []uint32
	before  rune
}

const (
	endOfText  = utf8.RuneSelf
	matchFlag  = 1
	rowLength  = endOfText + 2
	deadRow    = rowLength
	mostStates = 1000
)

func newAutomaton(program *syntax.Prog, restarts bool) *automaton {
	a := &automaton{program: program, restarts: restarts, moves: make([]uint32, 2*rowLength), states: make([]automatonState, 2), rows: map[string]uint32{}}
	a.asserts = slices.ContainsFunc(program.Inst, func(i syntax.Inst) bool { return i.Op == syntax.InstEmptyWidth })
	a.prefix, _ = program.Prefix()
	return a
}

// accepts reports whether a match starts at the place, or for an automaton that restarts, at any later one.
func (a *automaton) accepts(s string, from int) bool {
	row := a.start(s, from)
	moves := a.moves
	for i := from; i < len(s); i++ {
		move := moves[row+uint32(s[i])]
		if move <= deadRow || move&matchFlag != 0 {
			if move = a.move(row, s[i]); move == deadRow || move&matchFlag != 0 {
				return move != deadRow
			}
			moves = a.moves
		}
		row = move
	}
	return a.move(row, endOfText)&matchFlag != 0
}

// end gives the end of the preferred match from a place, or -1, and the number of bytes that it read.
func (a *automaton) end(s string, from int) (end, read int) {
	row, end := a.start(s, from), -1
	for i := from; i < len(s); i++ {
		move := a.move(row, s[i])
		if move&matchFlag != 0 {
			end = i
		}
		if row = move &^ matchFlag; row == deadRow {
			return end, i - from
		}
	}
	if a.move(row, endOfText)&matchFlag != 0 {
		end = len(s)
	}
	return end, len(s) - from
}

func (a *automaton) start(s string, at int) uint32 {
	before := byte(endOfText)
	if at > 0 {
		before = s[at-1]
	}
	if a.starts[before] == 0 {
		a.starts[before] = a.row([]uint32{uint32(a.program.Start)}, before)
	}
	return a.starts[before]
}

func (a *automaton) move(row uint32, b byte) uint32 {
	if move := a.moves[row+uint32(b)]; move != 0 {
		return move
	}
	return a.learn(row, b)
}

// character stands for all the bytes that assertions treat alike.
func character(b byte) rune {
	switch {
	case b == endOfText:
		return -1
	case b == '\n':
		return '\n'
	case syntax.IsWordChar(rune(b)):
		return 'a'
	}
	return ' '
}

// learn works out a move. Threads that are less preferred than one that matches are dropped.
func (a *automaton) learn(row uint32, b byte) uint32 {
	state, seen := a.states[row/rowLength], make([]bool, len(a.program.Inst))
	context, waiting := syntax.EmptyOpContext(state.before, character(b)), slices.Clone(state.threads)
	slices.Reverse(waiting)
	var next []uint32
	var matched uint32
	for len(waiting) > 0 && matched == 0 {
		at := waiting[len(waiting)-1]
		if waiting = waiting[:len(waiting)-1]; seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &a.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			matched = matchFlag
		case syntax.InstAlt, syntax.InstAltMatch:
			waiting = append(waiting, inst.Arg, inst.Out)
		case syntax.InstNop, syntax.InstCapture:
			waiting = append(waiting, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				waiting = append(waiting, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if b != endOfText && inst.MatchRune(rune(b)) {
				next = append(next, inst.Out)
			}
		}
	}
	if a.restarts {
		// Only whether there is a match counts, so the order does not, and fewer states differ.
		next = slices.Compact(slices.Sorted(slices.Values(append(next, uint32(a.program.Start)))))
	}
	move := a.row(next, b) | matched
	a.moves[row+uint32(b)] = move
	return move
}

// row finds or adds the state that has these threads after a byte.
func (a *automaton) row(threads []uint32, before byte) uint32 {
	if len(threads) == 0 {
		return deadRow
	}
	state := automatonState{threads: threads}
	if a.asserts {
		state.before = character(before)
	}
	key := []byte{byte(state.before)}
	for _, thread := range threads {
		key = binary.AppendUvarint(key, uint64(thread))
	}
	row, found := a.rows[string(key)]
	switch {
	case found:
	case len(a.states) == mostStates:
		a.full, row = true, deadRow
	default:
		row = uint32(len(a.moves))
		a.rows[string(key)], a.states, a.moves = row, append(a.states, state), append(a.moves, make([]uint32, rowLength)...)
	}
	return row
}
