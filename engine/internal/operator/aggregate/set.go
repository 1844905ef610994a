package aggregate

import (
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Set remembers rows, to tell new ones from those seen before. It cannot spill.
type Set struct {
	groups *groups
	ids    []int32
	out    *vector.Batch
}

// NewSet makes an empty set.
func NewSet(account *memory.Account, schema []types.Type) *Set {
	return &Set{groups: newGroups(account, schema), out: vector.NewBatch(len(schema))}
}

// Filter takes in batches, and passes on their rows that were new.
func (s *Set) Filter(next operator.Emit) operator.Emit {
	return func(b *vector.Batch) error {
		if need := s.groups.count() + b.Rows; need > s.groups.keys.Capacity() {
			if err := s.groups.keys.Grow(capacityFor(need)); err != nil {
				return err
			}
		}
		s.ids = vector.Resize(s.ids, b.Rows)
		if err := s.groups.findOrAdd(b.Columns, b.Rows, s.ids); err != nil || len(s.groups.fresh) == 0 {
			return err
		}
		s.out.Gather(b, s.groups.fresh)
		return next(s.out)
	}
}

// Each emits all rows of the set.
func (s *Set) Each(batchRows int, emit operator.Emit) error {
	for first, n := 0, s.groups.count(); first < n; first += batchRows {
		s.ids = operator.Ascending(s.ids, first, min(first+batchRows, n))
		s.out.Gather(&s.groups.keys.Batch, s.ids)
		if err := emit(s.out); err != nil {
			return err
		}
	}
	return nil
}

// Free gives back the set's memory.
func (s *Set) Free() { s.groups.free() }
