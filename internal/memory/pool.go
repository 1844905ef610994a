package memory

import (
	"fmt"
	"math/bits"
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
	parts [slabShift]map[uintptr]unsafe.Pointer
	// whole holds free mappings, slabs among them, oldest first.
	whole      [][]byte
	wholeBytes int64
}

var blocks pool

// get returns a block of a size from BlockSize, and whether it is known to be
// zero. Room is how much free memory the pool may go on holding.
func (p *pool) get(size int, room int64) (block []byte, fresh bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size > slabBytes/2 {
		return p.mapping(size, room)
	}
	want := bits.TrailingZeros(uint(size))
	start, shift := p.smallestPart(want)
	if start == nil {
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

func (p *pool) smallestPart(atLeast int) (unsafe.Pointer, int) {
	for shift := atLeast; shift < slabShift; shift++ {
		for address, start := range p.parts[shift] {
			delete(p.parts[shift], address)
			return start, shift
		}
	}
	return nil, slabShift
}

func (p *pool) addPart(start unsafe.Pointer, shift int) {
	if p.parts[shift] == nil {
		p.parts[shift] = map[uintptr]unsafe.Pointer{}
	}
	p.parts[shift][uintptr(start)] = start
}

func (p *pool) put(block []byte, room int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(block) <= slabBytes/2 {
		start, shift := unsafe.Pointer(&block[0]), bits.TrailingZeros(uint(len(block)))
		for ; shift < slabShift; shift++ {
			address := uintptr(start) ^ 1<<shift
			buddy, free := p.parts[shift][address]
			if !free {
				p.addPart(start, shift)
				return
			}
			delete(p.parts[shift], address)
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
