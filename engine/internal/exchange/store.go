package exchange

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/internal/memory"
)

// The store evicts pages only when a reservation does not fit the budget, and does so on the goroutine that asked. It
// takes the newest page first. Pages are read in the order in which they were written, so the newest is needed last.
//
// A reader must never see a block that is being freed, yet must take no lock. Each page therefore has one atomic word:
// its number of readers, and three flags. Every change is an atomic operation on that word, and exactly one party comes
// to own the block:
//
//   - A reader adds one, unless a flag is set. If the page is being evicted, it waits and then reads from disk.
//   - An evictor changes zero to "evicting", so it never takes a page that is being read or has been freed.
//   - Free sets "freed". It releases the block if there was no reader, and otherwise the last reader does.

// Store keeps track of all full pages of one query, and moves them to disk
// when the budget asks for room. Admitting, reading and freeing a page in memory take no lock.
type Store struct {
	budget    *memory.Budget
	batchRows int
	spillAll  bool
	file      spillFile

	// newest begins the linked list of the pages that have not yet been moved to resident.
	newest atomic.Pointer[Page]

	mu      sync.Mutex
	evicted *sync.Cond
	// resident is a stack: the newest page goes first, as older ones are read sooner.
	resident []*Page
	// sweepAt is the length of resident at which freed pages are next removed from it.
	sweepAt int
	writing int
	// displaced is the memory that the pages now on disk would take.
	displaced, peakDemand int64
	// spilled counts the pages on disk, and ledger is the account that pays for knowing where they are.
	spilled, freePages int
	ledger             *memory.Account

	// While work is undoable, spilledSince lists the pages that went to disk since the file had the length endAtMark.
	undoable     bool
	spilledSince []*Page
	endAtMark    int64
}

// A page on disk still has a record on the Go heap, so a query that spills hundreds of times its limit would outgrow
// it. The first freePages records come out of what the process may take beyond the limit, and the others are charged.
const pageRecordBytes, freePages = 256, 96 << 10

// Config sets up a store.
type Config struct {
	// BatchRows is the most rows in a page.
	BatchRows int
	// CreateFile makes the spill file, when the first page has to go.
	CreateFile func() (File, error)
	// SpillAll sends every page to disk at once, for tests.
	SpillAll bool
}

// NewStore makes a store that spills pages whenever budget runs short.
func NewStore(budget *memory.Budget, config Config) *Store {
	s := &Store{budget: budget, batchRows: config.BatchRows, spillAll: config.SpillAll}
	s.ledger, s.freePages = budget.NewAccount(), freePages
	s.file.create = config.CreateFile
	s.evicted = sync.NewCond(&s.mu)
	budget.OnPressure(s.reclaim)
	return s
}

// Close removes the spill file. The budget's Close frees the pages.
func (s *Store) Close() error { return s.file.close() }

// PeakDemand is the most memory that the query would have held if no page had gone to disk.
func (s *Store) PeakDemand() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(s.peakDemand, s.budget.Peak())
}

func (s *Store) admit(page *Page) error {
	const listEvery = 1024 // Until they are listed, freed pages are not collected.
	if s.spillAll {
		s.mu.Lock()
		defer s.mu.Unlock()
		page.state.Store(evicting)
		_, err := s.evict(page)
		return err
	}
	for {
		older, depth := s.newest.Load(), 1
		if older != nil {
			depth += older.depth
		}
		if page.older, page.depth = older, depth; !s.newest.CompareAndSwap(older, page) {
			continue
		}
		if depth >= listEvery && s.mu.TryLock() {
			s.listNewest()
			s.mu.Unlock()
		}
		return nil
	}
}

// listNewest moves the pages admitted since its last call to resident.
func (s *Store) listNewest() {
	listed := len(s.resident)
	for page := s.newest.Swap(nil); page != nil; page, page.older = page.older, nil {
		s.resident = append(s.resident, page)
	}
	slices.Reverse(s.resident[listed:])
	if len(s.resident) > s.sweepAt {
		s.resident = slices.DeleteFunc(s.resident, func(page *Page) bool { return page.state.Load()&freed != 0 })
		s.sweepAt = 2 * len(s.resident)
	}
}

func (s *Store) reclaim(wanted int64) (freed int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for freed < wanted && err == nil {
		page := s.takeVictim()
		if page == nil {
			if freed == 0 && s.writing > 0 { // Another worker is about to make room.
				s.evicted.Wait()
				return 1, nil
			}
			break
		}
		var size int64
		size, err = s.evict(page)
		freed += size
	}
	return freed, err
}

// takeVictim claims the newest page that nobody reads.
func (s *Store) takeVictim() *Page {
	s.listNewest()
	for i := len(s.resident) - 1; i >= 0; i-- {
		page := s.resident[i]
		claimed := page.state.CompareAndSwap(0, evicting)
		if claimed || page.state.Load()&freed != 0 {
			s.resident = slices.Delete(s.resident, i, i+1)
		}
		if claimed {
			return page
		}
	}
	return nil
}

// evict writes a claimed page out and frees its block. It is called with the lock held, and lets go of it meanwhile.
func (s *Store) evict(page *Page) (int64, error) {
	var outcome int32
	s.writing++
	defer func() {
		page.state.Store(outcome)
		s.writing--
		s.evicted.Broadcast()
	}()
	where, err := s.writeUnlocked(page)
	if err != nil {
		return 0, err
	}
	size := int64(cap(page.block))
	page.displaced = size
	s.peakDemand = max(s.peakDemand, s.budget.Used()+s.displaced)
	s.displaced += size
	page.owner.account.Spilled.Add(int64(page.Bytes()))
	page.owner.account.Free(page.block)
	if s.spilled++; s.spilled > s.freePages {
		s.ledger.Overdraw(pageRecordBytes)
	}
	if s.undoable {
		s.spilledSince = append(s.spilledSince, page)
	}
	page.disk, page.block, outcome = where, nil, onDisk
	return size, nil
}

func (s *Store) writeUnlocked(page *Page) (extent, error) {
	s.mu.Unlock()
	defer s.mu.Lock()
	return s.file.write(page)
}

// settledState waits for the end of a page's eviction, if that has begun.
func (s *Store) settledState(page *Page) int32 {
	state := page.state.Load()
	if state != evicting {
		return state
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for state = page.state.Load(); state == evicting; state = page.state.Load() {
		s.evicted.Wait()
	}
	return state
}

// pin keeps a page in memory and returns its block, or returns nil if it is on disk.
func (s *Store) pin(page *Page) ([]byte, error) {
	for {
		switch state := s.settledState(page); {
		case state&freed != 0:
			return nil, errors.New("internal error: a page was read after it was freed")
		case state == onDisk:
			return nil, nil
		case page.state.CompareAndSwap(state, state+1):
			return page.block, nil
		}
	}
}

func (p *Page) unpin() {
	if p.state.Add(-1) == freed {
		p.release()
	}
}

func (s *Store) readBack(page *Page, into []byte) error {
	page.owner.account.ReadBack.Add(int64(page.Bytes()))
	return s.file.read(&page.disk, into)
}

// free releases a page. If it is being read, its last reader releases the block.
func (s *Store) free(page *Page) {
	state := s.settledState(page)
	for !page.state.CompareAndSwap(state, state|freed) {
		state = s.settledState(page)
	}
	switch state {
	case 0:
		page.release()
	case onDisk:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.peakDemand = max(s.peakDemand, s.budget.Used()+s.displaced)
		s.displaced -= page.displaced
		if s.spilled--; s.spilled >= s.freePages {
			s.ledger.Release(pageRecordBytes)
		}
	}
}

func (p *Page) release() {
	p.owner.account.Free(p.block)
	p.block = nil
}
