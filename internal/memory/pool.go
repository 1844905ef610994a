package memory

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	minShift = 12
	// A slab is one huge page. Smaller blocks are cut from slabs by halving.
	slabShift = 21
	slabBytes = 1 << slabShift
	// Blocks above half a slab are mappings of their own, in steps of largeStep.
	largeStep = 256 << 10
	// While a budget has used no more than one part in roomyShare, such a mapping is made up to whole slabs, uncounted.
	// Its end is then a huge page too, where it would be hundreds of small ones.
	roomyShare = 16
	// idleBytes of free memory are kept even when a budget has no room for them.
	idleBytes = 8 << 20
	// Free pieces of slabs may hold scatteredBytes more. Past that, their memory is returned to the system. Otherwise
	// the holes that spilled pages leave would stay resident beside the large table that they made room for.
	scatteredBytes = 8 << 20
	// Each arena holds a slab that is partly free, so a budget uses one for every bytesPerArena of its limit.
	bytesPerArena = 32 << 20
)

// BlockSize is what an allocation of n bytes takes from a budget.
func BlockSize(n int) int {
	if n > slabBytes/2 {
		return (n + largeStep - 1) &^ (largeStep - 1)
	}
	return 1 << max(minShift, bits.Len(uint(max(n, 1)-1)))
}

// pool keeps freed blocks for reuse, because the first touch of new memory
// costs more than most operators spend on it. Each core takes its small blocks
// from an arena of its own, and the cores meet only for whole slabs.
type pool struct {
	arenas []arena
	// cores holds a number for each core that has allocated: a sync.Pool gives back what the same core put in.
	cores     sync.Pool
	coresSeen atomic.Int64
	// partBytes is the free pieces, in all arenas, that may have memory behind them.
	partBytes atomic.Int64
	whole     mappings
}

// lease is a block, with the arena that it was cut from if it is small. Its capacity is that of its mapping.
type lease struct {
	block []byte
	from  *arena
	// owner is set while the block is allocated.
	owner *Account
}

var blocks = pool{arenas: make([]arena, runtime.NumCPU())}

func (p *pool) ownArena(limit int64) *arena {
	core, known := p.cores.Get().(*int64)
	if !known {
		core = new(p.coresSeen.Add(1) - 1)
	}
	defer p.cores.Put(core)
	return &p.arenas[*core%min(max(limit/bytesPerArena, 1), int64(len(p.arenas)))]
}

// get returns a block of a size from BlockSize, and whether it is known to be
// zero. Room is how much free memory the pool may go on holding.
func (p *pool) get(size int, limit, room int64) (l lease, fresh bool, err error) {
	defer p.strip(room)
	if size > slabBytes/2 {
		mapped := size
		if limit-room <= limit/roomyShare {
			mapped = (size + slabBytes - 1) &^ (slabBytes - 1)
		}
		if l.block, fresh, err = p.whole.get(mapped, room); err == nil {
			l.block = l.block[:size]
		}
		return l, fresh, err
	}
	l.from = p.ownArena(limit)
	l.block, err = l.from.get(p, size, room)
	return l, false, err
}

func (p *pool) put(l lease, room int64) {
	if l.from != nil {
		l.block = l.from.put(p, l.block)
	}
	if l.block != nil {
		p.whole.put(l.block[:cap(l.block)])
		p.whole.shed(max(room, idleBytes))
	}
}

// strip returns the memory behind free pieces to the system, until the pool holds little more than room.
func (p *pool) strip(room int64) {
	most := max(room-p.whole.bytes.Load(), 0) + scatteredBytes
	for i := 0; i < len(p.arenas) && p.partBytes.Load() > most; i++ {
		p.arenas[i].strip(p, most)
	}
}
