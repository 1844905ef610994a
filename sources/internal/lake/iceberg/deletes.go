package iceberg

// A delete file applies to the data files of its partition that are older than it, by their sequence numbers. One of
// positions also applies to files of its own commit. One of equalities applies to all partitions if it has none.
//
// Many data files share the same delete files, and reading those for each would take quadratic time. So they are
// loaded once for a partition, and kept while any reader is in it.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/internal/fileset"
)

// deleteIndex finds the deletes of a data file.
type deleteIndex struct {
	// ofFile has the position deletes that name one data file, by its location. The others are by scope.
	ofFile, positions map[string]*positionDeletes
	// equalities is by scope, which is empty for those of all partitions.
	equalities map[string][]*equalityDeletes
}

func (t *table) indexDeletes(entries []*entry) (*deleteIndex, error) {
	x := &deleteIndex{
		ofFile: map[string]*positionDeletes{}, positions: map[string]*positionDeletes{},
		equalities: map[string][]*equalityDeletes{},
	}
	for _, e := range entries {
		switch e.content {
		case contentPositionDeletes:
			groups, key := x.positions, e.scope
			if only := e.onlyDataFile(); only != "" {
				groups, key = x.ofFile, only
			}
			if groups[key] == nil {
				groups[key] = &positionDeletes{table: t, dataFiles: map[string]*entry{}}
			}
			groups[key].add(e)
		case contentEqualityDeletes:
			if err := x.addEqualities(t, e); err != nil {
				return nil, err
			}
		}
	}
	return x, nil
}

func (x *deleteIndex) addEqualities(t *table, e *entry) error {
	scope, ids := e.scope, slices.Sorted(slices.Values(e.equalityIDs))
	if e.spec.isUnpartitioned() {
		scope = ""
	}
	i := slices.IndexFunc(x.equalities[scope], func(d *equalityDeletes) bool { return slices.Equal(d.ids, ids) })
	if i < 0 {
		added, err := t.newEqualityDeletes(ids)
		if err != nil {
			return fmt.Errorf("the equality deletes in %s cannot be applied: %w", e.path, err)
		}
		i, x.equalities[scope] = len(x.equalities[scope]), append(x.equalities[scope], added)
	}
	x.equalities[scope][i].add(e)
	return nil
}

// of gives nil if no delete file applies.
func (x *deleteIndex) of(data *entry) fileset.Deletions {
	d := &deletions{data: data}
	for _, group := range []*positionDeletes{x.ofFile[data.location], x.positions[data.scope]} {
		if group != nil && group.newest >= data.sequence {
			group.dataFiles[data.location], d.groups = data, append(d.groups, group)
		}
	}
	for _, group := range slices.Concat(x.equalities[""], x.equalities[data.scope]) {
		if group.newest > data.sequence {
			d.groups = append(d.groups, group)
		}
	}
	if d.groups == nil {
		return nil
	}
	return d
}

// deleteFiles are delete files that are loaded together.
type deleteFiles struct {
	files []*entry
	// newest is their highest sequence number.
	newest int64
}

func (d *deleteFiles) add(e *entry) {
	d.files, d.newest = append(d.files, e), max(d.newest, e.sequence)
}

// deleteGroup is position deletes or equality deletes.
type deleteGroup interface {
	open(ctx context.Context, account *memory.Account, data *entry) (fileset.DeletedRows, error)
}

// deletions implements fileset.Deletions.
type deletions struct {
	data   *entry
	groups []deleteGroup
}

// Count cannot tell, since delete files may repeat each other.
func (*deletions) Count() int64 { return -1 }

func (d *deletions) Open(ctx context.Context, account *memory.Account) (fileset.DeletedRows, error) {
	var all allDeleted
	for _, group := range d.groups {
		opened, err := group.open(ctx, account, d.data)
		if err != nil {
			all.Close()
			return nil, err
		}
		all = append(all, opened)
	}
	return all, nil
}

type allDeleted []fileset.DeletedRows

func (all allDeleted) Mark(ctx context.Context, first, rows int64, bits []uint64) error {
	for _, some := range all {
		if err := some.Mark(ctx, first, rows, bits); err != nil {
			return err
		}
	}
	return nil
}

func (all allDeleted) Close() {
	for _, some := range all {
		some.Close()
	}
}

// shared is a value that its first user loads, and its last user frees.
type shared[T interface{ free() }] struct {
	mu    sync.Mutex
	users int
	value T
}

// acquire gives the value. If load fails, it must have freed what it took.
func (s *shared[T]) acquire(load func() (T, error)) (_ T, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == 0 {
		s.value, err = load()
	}
	if err == nil {
		s.users++
	}
	return s.value, err
}

func (s *shared[T]) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users == 0 {
		var none T
		s.value.free()
		s.value = none
	}
}

// tooLarge says what did not fit, if err is that of the memory limit.
func tooLarge(table string, err error) error {
	if _, is := errors.AsType[*memory.LimitError](err); is {
		return fmt.Errorf("the delete files of one partition of %s must be held at once, "+
			"and compacting the table would remove them: %w", table, err)
	}
	return err
}
