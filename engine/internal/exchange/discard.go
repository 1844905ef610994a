package exchange

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/memory"
)

// Mark begins a stretch of work that Discard may undo, or with undoable false one that it will not.
// No worker may be running.
func (s *Store) Mark(undoable bool) {
	s.undoable, s.spilledSince, s.endAtMark = undoable, nil, s.file.end.Load()
}

// Discard frees every page of some accounts, which must have been opened since Mark. The spill file is cut back to the
// last page of any other account. No worker may be running.
func (s *Store) Discard(accounts []*memory.Account) error {
	s.listNewest()
	end := s.endAtMark
	for _, page := range slices.Concat(s.resident, s.spilledSince) {
		if slices.Contains(accounts, page.owner.account) {
			s.free(page)
			continue
		}
		for where := &page.disk; where != nil; where = where.next {
			end = max(end, where.offset+int64(where.length))
		}
	}
	if end == s.file.end.Swap(end) {
		return nil
	}
	if err := s.file.file.Truncate(end); err != nil {
		return fmt.Errorf("cannot shorten the spill file: %w", err)
	}
	return nil
}
