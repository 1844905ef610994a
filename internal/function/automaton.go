package function

import (
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton is a deterministic automaton for ASCII text, built lazily from a program of package regexp/syntax.
//
// This is the subset construction. A thread is an instruction of the program at which a match in progress waits for
// the next byte, and a state is a list of threads. A move from a state on a byte is worked out the first time that a
// text needs it, and is a look-up from then on. Threads stay in order of preference, so that the match is the one that
// package regexp finds: the leftmost, and among those the one by the first alternatives.
type automaton struct {
	program *syntax.Prog
	// restarts lets a match begin at any place.
	restarts bool
	// asserts means that the program has ^, $ or \b, so that a state must remember the character before it.
	asserts bool
	// cancelled reports whether the query was cancelled.
	cancelled func() bool
	// gaveUp is set when there would be too many states, or on cancellation. Results are then void.
	gaveUp bool
	// moves has a row for each state, and in it a move for each byte and for the end of the text.
	// A move is the offset of the next row, plus matchFlag if a match ends before the byte; or zero until it is known.
	moves  []uint32
	states []automatonState
	rows   map[string]uint32
	// starts has the first row for a match after each byte, or at the start of the text.
	starts [rowLength]uint32

	// origins and path let appendGroups walk a match backward to find its groups. For each move, origins has the
	// origin of its match, and then that of each thread of the next state. It is kept only without restarts.
	origins [][]origin
	// path is the moves made by the last call of end.
	path []uint32
}

// origin is a thread of the state before a move, and the places of groups that it passed on its way.
type origin struct {
	thread uint32
	places uint64
}

// mostTracedPlaces is the number of bits in an origin's places.
const mostTracedPlaces = 64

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

func newAutomaton(program *syntax.Prog, restarts, asserts bool, cancelled func() bool) *automaton {
	return &automaton{
		program: program, restarts: restarts, asserts: asserts, cancelled: cancelled,
		moves: make([]uint32, 2*rowLength), states: make([]automatonState, 2), rows: map[string]uint32{},
	}
}

// accepts reports whether a match starts at the place, or for an automaton that restarts, at any later one.
func (a *automaton) accepts(s string, from int) bool {
	row := a.start(s, from)
	moves := a.moves
	for s = s[from:]; s != ""; {
		chunk := s[:min(len(s), bytesBetweenPolls)]
		for i := range len(chunk) {
			move := moves[row+uint32(chunk[i])]
			if move <= deadRow || move&matchFlag != 0 {
				if move = a.move(row, chunk[i]); move == deadRow || move&matchFlag != 0 {
					return move != deadRow
				}
				moves = a.moves
			}
			row = move
		}
		if s = s[len(chunk):]; s != "" && a.cancelled() {
			return false
		}
	}
	return a.move(row, endOfText)&matchFlag != 0
}

// end gives the end of the preferred match from a place, or -1, and the number of bytes that it read.
func (a *automaton) end(s string, from int) (end, read int) {
	row, end := a.start(s, from), -1
	a.path = slices.Grow(a.path[:0], len(s)-from+1)
	path := a.path[:len(s)-from+1]
	for i := from; i < len(s); i++ {
		path[i-from] = row + uint32(s[i])
		move := a.move(row, s[i])
		if move&matchFlag != 0 {
			end = i
		}
		if row = move &^ matchFlag; row == deadRow {
			return end, i - from
		}
	}
	if path[len(s)-from] = row + endOfText; a.move(row, endOfText)&matchFlag != 0 {
		end = len(s)
	}
	return end, len(s) - from
}

// appendGroups adds n starts and ends of the groups in the match that end last found. A group that took no part has -1.
func (a *automaton) appendGroups(places []int, n, start, end int) []int {
	for range n {
		places = append(places, -1)
	}
	own, path := places[len(places)-n-2:], a.path[:end-start+1]
	// A repeated group keeps its last repetition, which a backward walk meets first.
	missing, next := (uint64(1)<<n-1)<<2, uint32(0)
	for i := len(path) - 1; i >= 0 && missing != 0; i-- {
		from := a.origins[path[i]][next]
		for passed := from.places & missing; passed != 0; passed &= passed - 1 {
			own[bits.TrailingZeros64(passed)] = start + i
		}
		missing, next = missing&^from.places, from.thread+1
	}
	return places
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
	if a.cancelled() {
		a.gaveUp = true
		return deadRow
	}
	state, seen := a.states[row/rowLength], make([]bool, len(a.program.Inst))
	type thread struct {
		at uint32
		origin
	}
	var waiting []thread
	for i, at := range slices.Backward(state.threads) {
		waiting = append(waiting, thread{at, origin{thread: uint32(i)}})
	}
	context, origins := syntax.EmptyOpContext(state.before, character(b)), []origin{{}}
	var next []uint32
	var matched uint32
	for len(waiting) > 0 && matched == 0 {
		t := waiting[len(waiting)-1]
		if waiting = waiting[:len(waiting)-1]; seen[t.at] {
			continue
		}
		seen[t.at] = true
		switch inst := &a.program.Inst[t.at]; inst.Op {
		case syntax.InstMatch:
			matched, origins[0] = matchFlag, t.origin
		case syntax.InstAlt, syntax.InstAltMatch:
			waiting = append(waiting, thread{inst.Arg, t.origin}, thread{inst.Out, t.origin})
		case syntax.InstCapture:
			waiting = append(waiting, thread{inst.Out, origin{t.thread, t.places | 1<<inst.Arg}})
		case syntax.InstNop, syntax.InstEmptyWidth:
			if inst.Op == syntax.InstNop || syntax.EmptyOp(inst.Arg)&^context == 0 {
				waiting = append(waiting, thread{inst.Out, t.origin})
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if b != endOfText && inst.MatchRune(rune(b)) {
				next, origins = append(next, inst.Out), append(origins, t.origin)
			}
		}
	}
	if a.restarts {
		// Only whether there is a match counts, so the order does not, and fewer states differ.
		next = slices.Compact(slices.Sorted(slices.Values(append(next, uint32(a.program.Start)))))
	} else {
		a.origins = append(a.origins, make([][]origin, len(a.moves)-len(a.origins))...)
		a.origins[row+uint32(b)] = origins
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
		a.gaveUp, row = true, deadRow
	default:
		row = uint32(len(a.moves))
		a.rows[string(key)], a.states, a.moves = row, append(a.states, state),
			append(a.moves, make([]uint32, rowLength)...)
	}
	return row
}
