package sorting

import (
	"math/bits"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// MaxRunRows keeps a run small enough to sort between two checks for cancellation, and mostly in the cache.
const MaxRunRows = 128 << 10

// Sorter turns one worker's rows into sorted runs.
type Sorter struct {
	env      operator.Env
	spec     *Spec
	layout   *layout
	ordering ordering
	buffer   *operator.Buffer
	runs     []Run

	// cutoff has the keys of a row at or past which none can be within the limit. It is nil until that many rows have
	// come.
	cutoff []*vector.Vector

	words          []uint64
	rows           []int32
	picked, sorted vector.Batch
}

// NewSorter makes a sorter.
func NewSorter(env operator.Env, spec *Spec) *Sorter {
	l := &spec.layout
	s := &Sorter{
		env: env, spec: spec, layout: l, buffer: operator.NewBuffer(env.Account, l.schema),
		sorted: *vector.NewBatch(len(l.schema)),
	}
	s.ordering.keys = l.keys
	return s
}

// Push takes in a batch.
func (s *Sorter) Push(b *vector.Batch) error {
	b = operator.Pick(&s.picked, b, s.layout.sources)
	rows := vector.AllRows(b.Rows)
	if s.cutoff != nil {
		rows = s.beforeCutoff(b)
	}
	for len(rows) > 0 {
		n, textBytes := operator.TextWithin(b.Columns, rows, s.env.Allowance/4)
		if err := s.makeRoom(n, textBytes); err != nil {
			return err
		}
		if err := s.buffer.Append(b.Columns, rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	limit, held := s.spec.Limit, int64(s.buffer.Rows)
	// The first threshold is set early, as it ends a scan that gives the best rows first.
	isFirst := s.spec.Threshold != nil && s.cutoff == nil && held >= limit && limit <= int64(s.env.BatchRows)
	if limit > 0 && len(s.spec.Keys) > 0 && (isFirst || (held-int64(s.env.BatchRows/4))/2 >= limit) {
		return s.keepBest()
	}
	return nil
}

// beforeCutoff lists the rows that may be within the limit. A quick test of the first key rules out most.
func (s *Sorter) beforeCutoff(b *vector.Batch) []int32 {
	key := s.layout.keys[0]
	column, candidates := b.Columns[key.Column], vector.AllRows(b.Rows)
	s.words, s.rows = vector.Resize(s.words, b.Rows), vector.Resize(s.rows, b.Rows)
	if !s.cutoff[key.Column].IsNull(0) && (column.Valid == nil || !key.NullsFirst) {
		var cutoff [1]uint64
		OrderWords(s.cutoff[key.Column], cutoff[:])
		OrderWords(column, s.words)
		kept, flips := 0, key.flips()
		for row, word := range s.words {
			s.rows[kept] = int32(row)
			kept += types.BoolToInt(word^flips <= cutoff[0]^flips)
		}
		candidates = s.rows[:kept]
	}
	kept := 0
	for _, row := range candidates {
		s.rows[kept] = row
		kept += types.BoolToInt(compareRows(s.layout.keys, b.Columns, int(row), s.cutoff, 0) < 0)
	}
	return s.rows[:kept]
}

func (s *Sorter) makeRoom(rows int, textBytes int64) error {
	capacityFor := func(n int) int {
		if n <= s.buffer.Capacity() {
			return s.buffer.Capacity()
		}
		return 1 << bits.Len(uint(max(n, 64)-1))
	}
	capacity := capacityFor(s.buffer.Rows + rows)
	if capacity > MaxRunRows || s.buffer.BytesAt(capacity)+int64(capacity)*entryBytes+textBytes > s.env.Allowance {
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
	out := newRunWriter(s.env, s.layout)
	if err := s.drain(len(s.buffer.Columns), out.Push); err != nil {
		return err
	}
	err := out.close()
	s.runs = append(s.runs, joinStretches(s.layout, out))
	return err
}

// drain sorts the buffer, emits so many of its columns, and clears it.
func (s *Sorter) drain(columns int, emit operator.Emit) error {
	block, err := s.env.Account.Alloc(s.buffer.Rows * entryBytes)
	if err != nil {
		return err
	}
	defer s.env.Account.Free(block)
	defer s.buffer.Clear()
	order := s.ordering.order(s.buffer.Columns, s.buffer.Rows, memory.View[uint64](block))
	if limit := s.spec.Limit; limit > 0 && int64(s.buffer.Rows) >= limit {
		order.entries = order.entries[:limit]
		s.setCutoff(order.at(int(limit) - 1))
	}
	var rows []int32 // Not the sorter's own, which may hold those of a batch that waits for room.
	out := &vector.Batch{Columns: s.sorted.Columns[:columns]}
	return emitInOrder(s.env, s.buffer.Columns[:columns], order, &rows, out, emit)
}

func (s *Sorter) setCutoff(row int) {
	values := make([][]types.Value, len(s.layout.keys))
	for i, key := range s.layout.keys {
		values[i] = []types.Value{s.buffer.Columns[key.Column].Value(row)}
	}
	if s.cutoff = s.layout.keyColumns(values); s.spec.Threshold != nil && !values[0][0].Null {
		s.spec.Threshold.Tighten(values[0][0])
	}
}

// Close frees the sorter and gives its runs.
func (s *Sorter) Close() ([]Run, error) {
	defer s.buffer.Free()
	err := s.endRun()
	return s.runs, err
}
