// Package memory is the one budget that every large allocation of a query goes
// through, and the pool of off-heap blocks behind it.
package memory

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/daftui/daftui/internal/figure"
)

// Budget is the memory of one query. It is safe for concurrent use.
type Budget struct {
	limit   int64
	scratch int
	poison  bool
	used    gauge
	recent  atomic.Int64
	reclaim func(bytes int64) (freed int64, err error)
	// live has the blocks that are allocated, spread by address so that workers seldom meet.
	live [1 << stripeBits]stripe
}

const stripeBits = 7

type stripe struct {
	mu     sync.Mutex
	blocks map[*byte]lease
	_      [48]byte // One stripe to a cache line.
}

func (b *Budget) stripeOf(start *byte) *stripe {
	const goldenRatio = 0x9e3779b97f4a7c15
	return &b.live[uint64(uintptr(unsafe.Pointer(start))>>minShift)*goldenRatio>>(64-stripeBits)]
}

func (s *stripe) add(start *byte, l lease) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.blocks == nil {
		s.blocks = map[*byte]lease{}
	}
	s.blocks[start] = l
}

func (s *stripe) take(start *byte) (l lease, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l, found = s.blocks[start]
	delete(s.blocks, start)
	return l, found
}

func (s *stripe) ownedBy(a *Account) (owned [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.blocks {
		if l.owner == a {
			owned = append(owned, l.block)
		}
	}
	return owned
}

func (s *stripe) takeAll() map[*byte]lease {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := s.blocks
	s.blocks = nil
	return all
}

// gauge is a figure and the highest that it has been.
type gauge struct{ now, peak atomic.Int64 }

func (g *gauge) add(n int64) { raise(&g.peak, g.now.Add(n)) }

func raise(peak *atomic.Int64, to int64) {
	for old := peak.Load(); to > old && !peak.CompareAndSwap(old, to); {
		old = peak.Load()
	}
}

// NewBudget makes a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit, scratch: MostScratch} }

// MostScratch is the most that Scratch gives.
const MostScratch = 2 << 20

// Scratch is how much text one step of one worker may keep on the Go heap without reserving it.
func (b *Budget) Scratch() int { return b.scratch }

// ShareScratch sets Scratch so that the total stays small when so many steps keep text. No worker may be running.
func (b *Budget) ShareScratch(steps int) {
	const total, least = 16 << 20, 128 << 10
	b.scratch = min(max(total/steps, least), MostScratch)
}

// Poison is a mode for tests, set before the first allocation. Every block is overwritten when it is freed, and
// again before it is handed out, so that code which reads freed or unwritten memory gives wrong rows every time.
func (b *Budget) Poison() { b.poison = true }

// Spoil overwrites memory that nobody may read any more. Read as a number, it is huge. Read as a pointer, it faults.
func Spoil(block []byte) {
	const pattern = 0xDB
	if len(block) > 0 {
		block[0] = pattern
	}
	for done := 1; done < len(block); done *= 2 {
		copy(block[done:], block[:done])
	}
}

// OnPressure sets what is called, before any allocation, to free memory by
// spilling when a reservation does not fit.
func (b *Budget) OnPressure(reclaim func(bytes int64) (freed int64, err error)) { b.reclaim = reclaim }

// Limit is the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used is what is reserved now.
func (b *Budget) Used() int64 { return b.used.now.Load() }

// Peak is the most that has been reserved.
func (b *Budget) Peak() int64 { return b.used.peak.Load() }

// TakeRecentPeak is the most that has been reserved since the last call.
func (b *Budget) TakeRecentPeak() int64 {
	used := b.Used()
	return max(used, b.recent.Swap(used))
}

// Warm touches the first slabs that the query will use, so that the system maps them while the query is planned. It
// does less for a small budget.
func (b *Budget) Warm() {
	for range (min(idleBytes, b.limit/8) - blocks.whole.bytes.Load()) / slabBytes {
		if slab, err := mapAligned(slabBytes); err == nil {
			slab[0] = 1
			blocks.whole.put(slab)
		}
	}
}

// Close frees every block that is still allocated, so that a failed query
// leaks nothing. No block may be touched afterwards.
func (b *Budget) Close() {
	for i := range b.live {
		for _, l := range b.live[i].takeAll() {
			b.recycle(l, 0)
		}
	}
	blocks.whole.shed(idleBytes)
}

func (b *Budget) recycle(l lease, room int64) {
	l.owner = nil
	if b.poison {
		Spoil(l.block)
	}
	blocks.put(l, room)
}

// LimitError says that memory which cannot be spilled did not fit.
type LimitError struct {
	Limit, Needed int64
}

func (e *LimitError) Error() string {
	const mib = 1 << 20
	enough := int64(16 * mib)
	for enough < 2*e.Needed {
		enough *= 2
	}
	return fmt.Sprintf("the memory limit of %s is too small for this query, even with spilling; "+
		"try --memory-limit %dMiB",
		figure.Bytes(e.Limit), enough/mib)
}

func (b *Budget) reserve(n int64) error {
	for {
		used := b.Used()
		if used+n <= b.limit {
			if b.used.now.CompareAndSwap(used, used+n) {
				raise(&b.used.peak, used+n)
				raise(&b.recent, used+n)
				return nil
			}
			continue
		}
		var freed int64
		if b.reclaim != nil {
			var err error
			if freed, err = b.reclaim(used + n - b.limit); err != nil {
				return err
			}
		}
		if freed == 0 && b.Used()+n > b.limit {
			return &LimitError{Limit: b.limit, Needed: b.Used() + n}
		}
	}
}

// Account is one operator's share of a budget. It is safe for concurrent use.
type Account struct {
	budget *Budget
	used   gauge

	// Spilled and ReadBack count the bytes of this account that went to disk and came back.
	Spilled, ReadBack atomic.Int64
}

// NewAccount opens an account.
func (b *Budget) NewAccount() *Account { return &Account{budget: b} }

// Budget is the budget that the account draws on.
func (a *Account) Budget() *Budget { return a.budget }

// Peak is the most that the account has held.
func (a *Account) Peak() int64 { return a.used.peak.Load() }

// Reserve counts memory that is allocated elsewhere, such as by SQLite. It
// spills to make room, and gives a *LimitError if that is not enough.
func (a *Account) Reserve(n int64) error {
	if err := a.budget.reserve(n); err != nil {
		return err
	}
	a.used.add(n)
	return nil
}

// Overdraw is Reserve for a caller that must not spill, and has just freed more than n. It never fails.
func (a *Account) Overdraw(n int64) {
	a.used.add(n)
	a.budget.used.now.Add(n)
}

// Release undoes Reserve.
func (a *Account) Release(n int64) {
	a.used.add(-n)
	a.budget.used.now.Add(-n)
}

// Alloc reserves and returns a block of n bytes off the Go heap, aligned to 64
// bytes, with stale contents. Its capacity may be larger, and may be used. It
// must never hold a pointer to the Go heap.
func (a *Account) Alloc(n int) ([]byte, error) {
	block, _, err := a.alloc(n)
	return block, err
}

func (a *Account) alloc(n int) (block []byte, fresh bool, err error) {
	size := BlockSize(n)
	if err := a.Reserve(int64(size)); err != nil {
		return nil, false, err
	}
	b := a.budget
	l, fresh, err := blocks.get(size, b.limit, b.limit-b.Used())
	if err != nil {
		a.Release(int64(size))
		return nil, false, err
	}
	if b.poison {
		Spoil(l.block)
		fresh = false
	}
	l.owner = a
	b.stripeOf(&l.block[0]).add(&l.block[0], l)
	return l.block[:n:len(l.block)], fresh, nil
}

// Free returns a block, of any length but from its start. A nil block is ignored.
func (a *Account) Free(block []byte) {
	if block == nil {
		return
	}
	b, start := a.budget, unsafe.SliceData(block)
	if l, found := b.stripeOf(start).take(start); found {
		a.Release(int64(len(l.block)))
		b.recycle(l, b.limit-b.Used())
	}
}

// FreeAll gives back all that some accounts of one budget hold. No block of theirs may be touched afterwards.
func FreeAll(accounts []*Account) {
	for _, a := range accounts {
		for i := range a.budget.live {
			for _, block := range a.budget.live[i].ownedBy(a) {
				a.Free(block)
			}
		}
		a.Release(a.used.now.Load())
	}
}

// View reads a block as a slice of T, which must hold no pointer to the Go heap.
func View[T any](block []byte) []T {
	var zero T
	size := int(unsafe.Sizeof(zero))
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(block))), cap(block)/size)[:len(block)/size]
}

// Bytes undoes View.
func Bytes[T any](values []T) []byte {
	var zero T
	size := int(unsafe.Sizeof(zero))
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), cap(values)*size)[:len(values)*size]
}

// Make allocates n zero values of T. Free them with Free(Bytes(values)).
func Make[T any](a *Account, n int) ([]T, error) {
	values, isZero, err := MakeStale[T](a, n)
	if !isZero {
		clear(Bytes(values))
	}
	return values, err
}

// MakeStale is Make without the zeroing. It says if the values happen to be zero.
func MakeStale[T any](a *Account, n int) (values []T, isZero bool, err error) {
	var zero T
	block, fresh, err := a.alloc(n * int(unsafe.Sizeof(zero)))
	return View[T](block), fresh, err
}
