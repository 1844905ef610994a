package page

import (
	"math"
	"sync"

	"golang.org/x/sys/cpu"
)

// Snappy and Zstandard both describe their output as literals and copies. Decoding one of
// these at a time waits on each for the next, and mispredicts its kind. So both decoders
// first list a round of moves, which one loop then makes without a branch on their kind.

var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

const (
	mostMoves = 1024
	// overreach is how far past the end of a move its source is read and its target written.
	overreach = 64
	// underreach is how far before its start a source is read.
	underreach = 8
	// spareMoves follow the last, so that vectors of them can be loaded and stored.
	spareMoves = 16
)

// moves is the storage for one round.
type moves struct {
	// A source is a place in the literals, or ^offset for a copy from that far back.
	sources [mostMoves + spareMoves]int32
	// No copy has length zero. The top bit is for markMoves.
	lengths [mostMoves + spareMoves]uint32
}

var movePool = sync.Pool{New: func() any { return new(moves) }}

// careful marks a move that one load and one store may not make. On a move of no length it ends the round.
const careful = 1 << 31

// run makes the first n moves at dst[at:], and gives their end. It may write anywhere in
// dst[at:]. It fails if a copy's source is not in dst, or the output comes within
// overreach of its end. The caller sees to it that there is memory to read from
// underreach before the literals to overreach after the last one.
func (m *moves) run(n int, literals *byte, dst []byte, at int) (end int, valid bool) {
	clear(m.sources[n : n+8])
	clear(m.lengths[n : n+8])
	bytes, near := markMoves(m, n, min(at-underreach, math.MaxInt32))
	m.lengths[n] = careful
	if at+bytes+overreach > len(dst) {
		return at, false
	}
	byWords := at >= 2*underreach && near > n/4
	return at + bytes, makeMoves(m, literals, &dst[0], at, &periods, byWords)
}

// period spreads the source of a copy that overlaps it: bytes has 0, 1, ... offset-1
// over and over, and step is as many whole periods as fit.
type period struct {
	bytes [16]byte
	step  int
}

var periods = func() (byOffset [17]period) {
	for offset := 1; offset < len(byOffset); offset++ {
		p := &byOffset[offset]
		for i := range p.bytes {
			p.bytes[i] = byte(i % offset)
		}
		p.step = len(p.bytes) / offset * offset
	}
	return byOffset
}()

// markMoves marks copies that overlap their source or reach further back than safe. It adds
// up the lengths, and counts the copies from a few whole words back, as sorted keys have them.
//
//go:noescape
func markMoves(m *moves, n, safe int) (bytes, near int)

//go:noescape
func makeMoves(m *moves, literals, dst *byte, at int, periods *[17]period, byWords bool) (valid bool)
