package memory

import (
	"math/bits"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// arena is a buddy allocator: it cuts slabs into blocks by halving, and joins two free halves again. Its lock is
// contended only when one core frees what another allocated.
type arena struct {
	mu sync.Mutex
	// The free pieces of its slabs, by the log of their size. Those in parts
	// may have memory behind them, and those in bare have none.
	parts, bare pieces
}

type pieces [slabShift]map[uintptr]unsafe.Pointer

func (p *pieces) add(start unsafe.Pointer, shift int) {
	if p[shift] == nil {
		p[shift] = map[uintptr]unsafe.Pointer{}
	}
	p[shift][uintptr(start)] = start
}

// take removes the piece at an address, and gives nil if there is none.
func (p *pieces) take(address uintptr, shift int) unsafe.Pointer {
	start := p[shift][address]
	delete(p[shift], address)
	return start
}

func (p *pieces) takeSmallest(atLeast int) (unsafe.Pointer, int) {
	for shift := atLeast; shift < slabShift; shift++ {
		for address := range p[shift] {
			return p.take(address, shift), shift
		}
	}
	return nil, slabShift
}

func (a *arena) get(p *pool, size int, room int64) ([]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	want, gained := bits.TrailingZeros(uint(size)), 0
	start, shift := a.parts.takeSmallest(want)
	if start != nil {
		gained -= 1 << shift
	} else if start, shift = a.bare.takeSmallest(want); start != nil {
		p.whole.shed(max(room, idleBytes))
	} else {
		slab, _, err := p.whole.get(slabBytes, room)
		if err != nil {
			return nil, err
		}
		start = unsafe.Pointer(&slab[0])
	}
	for ; shift > want; shift-- {
		a.parts.add(unsafe.Add(start, 1<<(shift-1)), shift-1)
		gained += 1 << (shift - 1)
	}
	p.partBytes.Add(int64(gained))
	return unsafe.Slice((*byte)(start), size), nil
}

// put takes a block back, and gives up its slab if all of that is now free.
func (a *arena) put(p *pool, block []byte) (slab []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	start, gained := unsafe.Pointer(&block[0]), 0
	for shift := bits.TrailingZeros(uint(len(block))); shift < slabShift; shift++ {
		address := uintptr(start) ^ 1<<shift
		buddy := a.parts.take(address, shift)
		if buddy != nil {
			gained -= 1 << shift
		} else if buddy = a.bare.take(address, shift); buddy == nil {
			a.parts.add(start, shift)
			p.partBytes.Add(int64(gained + 1<<shift))
			return nil
		}
		if address < uintptr(start) {
			start = buddy
		}
	}
	p.partBytes.Add(int64(gained))
	return unsafe.Slice((*byte)(start), slabBytes)
}

// strip returns the memory behind free pieces to the system, the largest first, until the free pieces of the whole pool
// hold no more than most bytes.
func (a *arena) strip(p *pool, most int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// Advice on less than a page of the system would reach the piece's neighbours.
	for shift := slabShift - 1; 1<<shift >= os.Getpagesize(); shift-- {
		for address := range a.parts[shift] {
			start := a.parts.take(address, shift)
			_ = unix.Madvise(unsafe.Slice((*byte)(start), 1<<shift), unix.MADV_DONTNEED) // It is only advice.
			a.bare.add(start, shift)
			if p.partBytes.Add(-1<<shift) <= most {
				return
			}
		}
	}
}
