package memory

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mappings holds free mappings, slabs among them. It makes no system call under its lock.
type mappings struct {
	mu sync.Mutex
	// free has the oldest first, and bytes is their total.
	free  [][]byte
	bytes atomic.Int64
}

// get reuses a mapping, or else makes one, which is fresh.
func (m *mappings) get(size int, room int64) (block []byte, fresh bool, err error) {
	if block = m.takeSmallest(size); block == nil {
		m.shed(max(room, 0))
		block, err = mapAligned(size)
		return block, true, err
	}
	aligned := min(len(block), (size+slabBytes-1)&^(slabBytes-1))
	if rest := block[aligned:]; len(rest) > 0 {
		m.put(rest)
	}
	unmap(block[size:aligned])
	return block[:size:size], false, nil
}

func (m *mappings) put(block []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.free = append(m.free, block)
	m.bytes.Add(int64(len(block)))
}

func (m *mappings) takeSmallest(atLeast int) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	best := -1
	for i, free := range slices.Backward(m.free) {
		if len(free) >= atLeast && (best < 0 || len(free) < len(m.free[best])) {
			if best = i; len(free) == atLeast {
				break
			}
		}
	}
	if best < 0 {
		return nil
	}
	block := m.free[best]
	m.free = slices.Delete(m.free, best, best+1)
	m.bytes.Add(-int64(len(block)))
	return block
}

// shed unmaps the oldest until keep bytes are left.
func (m *mappings) shed(keep int64) {
	for m.bytes.Load() > keep {
		unmap(m.takeOldest())
	}
}

func (m *mappings) takeOldest() (block []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.free) > 0 {
		block, m.free = m.free[0], m.free[1:]
		m.bytes.Add(-int64(len(block)))
	}
	return block
}

// mapAligned maps size bytes on a slab boundary, where huge pages can back them.
func mapAligned(size int) ([]byte, error) {
	const access, flags = unix.PROT_READ | unix.PROT_WRITE, unix.MAP_ANON | unix.MAP_PRIVATE
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size+slabBytes), access, flags)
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
		// It fails only for a range that is not mapped.
		_ = unix.MunmapPtr(unsafe.Pointer(&block[0]), uintptr(len(block)))
	}
}
