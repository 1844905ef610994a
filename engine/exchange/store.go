package exchange

import (
	"errors"
	"sync"

	"github.com/daftui/daftui/internal/memory"
)

// Store keeps track of all full pages of one query, and moves them to disk
// when the budget asks for room.
type Store struct {
	budget    *memory.Budget
	batchRows int
	spillAll  bool
	file      spillFile

	mu      sync.Mutex
	evicted *sync.Cond
	// resident is a stack: the newest page goes first, as older ones are read sooner.
	resident []*Page
	stale    int
	writing  int
	// displaced is the memory that the pages now on disk would take.
	displaced, peakDemand int64
}

// Config sets up a store.
type Config struct {
	// BatchRows is the most rows in a page.
	BatchRows int
	// CreateFile makes the spill file, when the first page has to go.
	CreateFile func() (File, error)
	// SpillAll sends every page to disk at once, for tests.
	SpillAll bool
}

// NewStore makes the store that relieves budget.
func NewStore(budget *memory.Budget, config Config) *Store {
	s := &Store{budget: budget, batchRows: config.BatchRows, spillAll: config.SpillAll}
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
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spillAll {
		_, err := s.evict(page)
		return err
	}
	s.resident = append(s.resident, page)
	return nil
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

func (s *Store) takeVictim() *Page {
	for i := len(s.resident) - 1; i >= 0; i-- {
		if page := s.resident[i]; page.pins == 0 {
			s.resident = append(s.resident[:i], s.resident[i+1:]...)
			if !page.freed {
				return page
			}
			s.stale--
		}
	}
	return nil
}

// evict writes a page out and frees its block. It is called with the lock held, and lets go of it meanwhile.
func (s *Store) evict(page *Page) (int64, error) {
	page.evicting = true
	s.writing++
	defer func() {
		page.evicting = false
		s.writing--
		s.evicted.Broadcast()
	}()
	where, err := s.writeUnlocked(page)
	if err != nil {
		return 0, err
	}
	size := int64(cap(page.block))
	where.displaced = size
	s.peakDemand = max(s.peakDemand, s.budget.Used()+s.displaced)
	s.displaced += size
	page.owner.account.Spilled.Add(int64(page.Bytes()))
	page.owner.account.Free(page.block)
	page.disk, page.block = where, nil
	return size, nil
}

func (s *Store) writeUnlocked(page *Page) (extent, error) {
	s.mu.Unlock()
	defer s.mu.Lock()
	return s.file.write(page.pack)
}

// pin keeps a page in memory and returns its block, or returns nil if it is on disk.
func (s *Store) pin(page *Page) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for page.evicting {
		s.evicted.Wait()
	}
	if page.freed {
		return nil, errors.New("internal error: a page was read after it was freed")
	}
	if page.block != nil {
		page.pins++
	}
	return page.block, nil
}

func (s *Store) unpin(page *Page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if page.pins--; page.pins == 0 && page.freed {
		page.release()
	}
}

func (s *Store) readBack(page *Page, into []byte) error {
	page.owner.account.ReadBack.Add(int64(page.Bytes()))
	return s.file.read(page.disk, into)
}

func (s *Store) free(page *Page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for page.evicting {
		s.evicted.Wait()
	}
	if page.freed {
		return
	}
	page.freed = true
	if page.block == nil {
		s.peakDemand = max(s.peakDemand, s.budget.Used()+s.displaced)
		s.displaced -= page.disk.displaced
		return
	}
	if page.pins == 0 {
		page.release()
	}
	if s.stale++; s.stale > 1024 && s.stale > len(s.resident)/2 {
		s.dropFreed()
	}
}

func (p *Page) release() {
	p.owner.account.Free(p.block)
	p.block = nil
}

func (s *Store) dropFreed() {
	kept := s.resident[:0]
	for _, page := range s.resident {
		if !page.freed {
			kept = append(kept, page)
		}
	}
	clear(s.resident[len(kept):])
	s.resident, s.stale = kept, 0
}
