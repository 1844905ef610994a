package memory

import (
	"fmt"
	"math/bits"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	minShift = 12
	// A slab is one huge page. Smaller blocks are cut from slabs by halving.
	slabShift = 21
	slabBytes = 1 << slabShift
	// Blocks above half a slab are mappings of their own, in steps of largeStep.
	largeStep = 256 << 10
	// idleBytes of free memory are kept even when a budget has no room for them.
	idleBytes = 8 << 20
	// Free pieces of slabs may hold scatteredBytes more. Past that they give up their
	// memory, or a large table would come on top of the holes that spilled pages left for it.
	scatteredBytes = 8 << 20
)

// BlockSize is what an allocation of n bytes takes from a budget.
func BlockSize(n int) int {
	if n > slabBytes/2 {
		return (n + largeStep - 1) &^ (largeStep - 1)
	}
	return 1 << max(minShift, bits.Len(uint(max(n, 1)-1)))
}

// pool keeps freed blocks for reuse, because the first touch of new memory
// costs more than most operators spend on it.
type pool struct {
	mu sync.Mutex
	// parts holds the free pieces of slabs, by the log of their size.
	// Those in parts may have memory behind them, partBytes in all, and those in bare have none.
	parts, bare pieces
	partBytes   int64
	// whole holds free mappings, slabs among them, oldest first.
	whole      [][]byte
	wholeBytes int64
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

var blocks pool

// get returns a block of a size from BlockSize, and whether it is known to be
// zero. Room is how much free memory the pool may go on holding.
func (p *pool) get(size int, room int64) (block []byte, fresh bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.strip(room)
	if size > slabBytes/2 {
		return p.mapping(size, room)
	}
	want := bits.TrailingZeros(uint(size))
	start, shift := p.parts.takeSmallest(want)
	if start != nil {
		p.partBytes -= 1 << shift
	} else if start, shift = p.bare.takeSmallest(want); start != nil {
		p.shed(max(room, idleBytes))
	} else {
		slab, _, err := p.mapping(slabBytes, room)
		if err != nil {
			return nil, false, err
		}
		start = unsafe.Pointer(&slab[0])
	}
	for ; shift > want; shift-- {
		p.addPart(unsafe.Add(start, 1<<(shift-1)), shift-1)
	}
	return unsafe.Slice((*byte)(start), size), false, nil
}

func (p *pool) addPart(start unsafe.Pointer, shift int) {
	p.parts.add(start, shift)
	p.partBytes += 1 << shift
}

// strip takes the memory from behind free pieces, the largest first, until the pool holds little more than room.
func (p *pool) strip(room int64) {
	most := max(room-p.wholeBytes, 0) + scatteredBytes
	// Advice on less than a page of the system would reach the piece's neighbours.
	for shift := slabShift - 1; 1<<shift >= os.Getpagesize() && p.partBytes > most; shift-- {
		for address := range p.parts[shift] {
			start := p.parts.take(address, shift)
			_ = unix.Madvise(unsafe.Slice((*byte)(start), 1<<shift), unix.MADV_DONTNEED) // It is only advice.
			p.bare.add(start, shift)
			if p.partBytes -= 1 << shift; p.partBytes <= most {
				break
			}
		}
	}
}

func (p *pool) put(block []byte, room int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(block) <= slabBytes/2 {
		start, shift := unsafe.Pointer(&block[0]), bits.TrailingZeros(uint(len(block)))
		for ; shift < slabShift; shift++ {
			address := uintptr(start) ^ 1<<shift
			buddy := p.parts.take(address, shift)
			if buddy != nil {
				p.partBytes -= 1 << shift
			} else if buddy = p.bare.take(address, shift); buddy == nil {
				p.addPart(start, shift)
				return
			}
			if address < uintptr(start) {
				start = buddy
			}
		}
		block = unsafe.Slice((*byte)(start), slabBytes)
	}
	p.whole = append(p.whole, block)
	p.wholeBytes += int64(len(block))
	p.shed(max(room, idleBytes))
}

// mapping reuses the smallest free mapping that is large enough, or makes one.
func (p *pool) mapping(size int, room int64) (block []byte, fresh bool, err error) {
	best := -1
	for i, free := range slices.Backward(p.whole) {
		if len(free) >= size && (best < 0 || len(free) < len(p.whole[best])) {
			if best = i; len(free) == size {
				break
			}
		}
	}
	if best < 0 {
		p.shed(max(room, 0))
		block, err = mapAligned(size)
		return block, true, err
	}
	block = p.whole[best]
	p.whole = slices.Delete(p.whole, best, best+1)
	p.wholeBytes -= int64(len(block))
	aligned := min(len(block), (size+slabBytes-1)&^(slabBytes-1))
	if rest := block[aligned:]; len(rest) > 0 {
		p.whole = append(p.whole, rest)
		p.wholeBytes += int64(len(rest))
	}
	unmap(block[size:aligned])
	return block[:size:size], false, nil
}

func (p *pool) trim(keep int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shed(keep)
}

func (p *pool) shed(keep int64) {
	for p.wholeBytes > keep {
		unmap(p.whole[0])
		p.wholeBytes -= int64(len(p.whole[0]))
		p.whole = p.whole[1:]
	}
}

// mapAligned maps size bytes on a slab boundary, where huge pages can back them.
func mapAligned(size int) ([]byte, error) {
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size+slabBytes), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("the system refused %d bytes of memory (%w); set a lower --memory-limit", size, err)
	}
	all := unsafe.Slice((*byte)(start), size+slabBytes)
	skip := int(-uintptr(start) & (slabBytes - 1))
	unmap(all[:skip])
	unmap(all[skip+size:])
	block := all[skip : skip+size : skip+size]
	adviseHugePages(block)
	return block, nil
}

func unmap(block []byte) {
	if len(block) > 0 {
		_ = unix.MunmapPtr(unsafe.Pointer(&block[0]), uintptr(len(block))) // It fails only for a range that is not mapped.
	}
}
