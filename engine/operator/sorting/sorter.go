package sorting

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

const (
	// MaxRunRows keeps the sorting of one run short enough to cancel, and near the cache.
	MaxRunRows = 256 << 10
	entryBytes = 2 * 16
)

// Spec describes a sort.
type Spec struct {
	Keys []Key
	// Columns are the positions of the input's columns that are kept, and Types their types.
	Columns []int
	Types   []types.Type
	// Limit, if positive, says that only so many rows from the start are read.
	Limit int64
	// Threshold, if set, hears of the first key past which no row is within Limit.
	Threshold *kernel.Threshold
}

// NewSpec describes a sort that keeps some of its input's columns.
func NewSpec(input, kept []expr.Column, keys []expr.SortKey, limit int64) (*Spec, error) {
	columns, err := operator.Positions(input, expr.IDs(kept))
	if err != nil {
		return nil, err
	}
	s := &Spec{Columns: columns, Types: expr.Types(kept), Limit: limit}
	for _, key := range keys {
		at, err := operator.Positions(input, []expr.ColumnID{key.Column.ID})
		if err != nil {
			return nil, err
		}
		s.Keys = append(s.Keys, Key{Column: at[0], Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return s, nil
}

// schema is that of a run: the kept columns, then each row's key.
func (s *Spec) schema() []types.Type { return append(slices.Clip(s.Types), types.Blob) }

// Sorter is one worker's side of a sort.
type Sorter struct {
	env     operator.Env
	spec    *Spec
	encoder encoder
	buffer  *operator.Buffer
	runs    []Run

	// No row at or past cutoff can be within the limit. It is empty until that many rows have come.
	cutoff    string
	firstType types.Type

	words        []uint64
	rows         []int32
	picked, kept *vector.Batch
}

// NewSorter makes a sorter.
func NewSorter(env operator.Env, spec *Spec) *Sorter {
	return &Sorter{env: env, spec: spec, encoder: encoder{keys: spec.Keys}, buffer: operator.NewBuffer(env.Account, spec.schema()), picked: &vector.Batch{}}
}

// Push takes in a batch.
func (s *Sorter) Push(b *vector.Batch) error {
	if s.spec.Threshold != nil {
		s.firstType = b.Columns[s.spec.Keys[0].Column].Type
	}
	if b = s.dropByFirstKey(b); b.Rows == 0 {
		return nil
	}
	keys := s.encoder.encode(b)
	rows := vector.AllRows(b.Rows)
	if s.cutoff != "" {
		s.rows = s.rows[:0]
		for row, key := range keys.Str {
			if key < s.cutoff {
				s.rows = append(s.rows, int32(row))
			}
		}
		rows = s.rows
	}
	if err := s.makeRoom(len(rows)); err != nil {
		return err
	}
	s.picked.Columns = append(operator.Pick(s.picked, b, s.spec.Columns).Columns, keys)
	if err := s.buffer.Append(s.picked.Columns, rows); err != nil {
		return err
	}
	if s.spec.Limit > 0 && len(s.spec.Keys) > 0 && int64(s.buffer.Rows-s.env.BatchRows/4)/2 >= s.spec.Limit {
		return s.keepBest()
	}
	return nil
}

// dropByFirstKey drops most rows past the cutoff before their keys are encoded.
func (s *Sorter) dropByFirstKey(b *vector.Batch) *vector.Batch {
	if s.cutoff == "" {
		return b
	}
	key := s.spec.Keys[0]
	column, cutoffIsNull := b.Columns[key.Column], (s.cutoff[0] == 0) == key.NullsFirst
	if column.Valid != nil || cutoffIsNull {
		return b
	}
	cutoff, flips := wordAt(s.cutoff, 1), key.flips()
	if column.Layout == types.LayoutString && strings.IndexByte(s.cutoff[1:min(9, len(s.cutoff))], byte(flips)) >= 0 {
		return b // The word holds more than the text's own bytes.
	}
	s.words, s.rows = leadingWords(column, s.words), vector.Resize(s.rows, b.Rows)
	kept := 0
	for row, word := range s.words {
		s.rows[kept] = int32(row)
		kept += types.BoolToInt(word^flips <= cutoff)
	}
	if kept > b.Rows/2 {
		return b
	}
	if s.kept == nil {
		s.kept = vector.NewBatch(len(b.Columns))
	}
	s.kept.Gather(b, s.rows[:kept])
	return s.kept
}

func (s *Sorter) makeRoom(rows int) error {
	capacityFor := func(n int) int {
		if n <= s.buffer.Capacity() {
			return s.buffer.Capacity()
		}
		return 1 << bits.Len(uint(max(n, 64)-1))
	}
	capacity := capacityFor(s.buffer.Rows + rows)
	if capacity > MaxRunRows || s.buffer.BytesAt(capacity)+int64(capacity)*entryBytes > s.env.Allowance {
		if err := s.endRun(); err != nil {
			return err
		}
		capacity = capacityFor(rows)
	}
	if capacity == s.buffer.Capacity() {
		return nil
	}
	return s.buffer.Grow(capacity)
}

// keepBest cuts the buffer down to the limit.
func (s *Sorter) keepBest() error {
	if err := s.endRun(); err != nil {
		return err
	}
	best := s.runs[len(s.runs)-1]
	s.runs = s.runs[:len(s.runs)-1]
	defer exchange.Free(best.Pages)
	return s.env.Each(best.Pages, exchange.AllColumns(len(s.buffer.Columns)), func(b *vector.Batch) error {
		return s.buffer.Append(b.Columns, vector.AllRows(b.Rows))
	})
}

func (s *Sorter) endRun() error {
	if s.buffer.Rows == 0 {
		return nil
	}
	out := newRunWriter(s.env, s.spec)
	if err := s.drain(len(s.buffer.Columns), out.Push); err != nil {
		return err
	}
	run, err := out.finish()
	s.runs = append(s.runs, run)
	return err
}

// drain sorts the buffer, emits so many of its columns, and clears it.
func (s *Sorter) drain(columns int, emit operator.Emit) error {
	n := s.buffer.Rows
	block, err := s.env.Account.Alloc(n * entryBytes)
	if err != nil {
		return err
	}
	defer s.env.Account.Free(block)
	defer s.buffer.Clear()
	entries, keys := memory.View[entry](block), s.buffer.Columns[len(s.spec.Types)].Str
	for row := range n {
		entries[row].row = int32(row)
	}
	sortEntries(entries[:n], entries[n:], keys, 0)
	if limit := s.spec.Limit; limit > 0 && int64(n) >= limit {
		n = int(limit)
		s.setCutoff(keys[entries[n-1].row])
	}

	from, sorted := &vector.Batch{Columns: s.buffer.Columns[:columns]}, vector.NewBatch(columns)
	var rows []int32
	for part := range slices.Chunk(entries[:n], s.env.BatchRows) {
		rows = vector.Resize(rows, len(part))
		for i, e := range part {
			rows[i] = e.row
		}
		sorted.Gather(from, rows)
		if err := emit(sorted); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sorter) setCutoff(key string) {
	if s.cutoff = strings.Clone(key); s.spec.Threshold == nil {
		return
	}
	if first := decodeFirst(s.cutoff, s.spec.Keys[0], s.firstType); !first.Null {
		s.spec.Threshold.Tighten(first)
	}
}

// Close frees the sorter and gives its runs.
func (s *Sorter) Close() ([]Run, error) {
	defer s.buffer.Free()
	err := s.endRun()
	return s.runs, err
}
