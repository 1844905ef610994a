package sqlite

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// batcher filters stored values and gives them their types. It converts a column
// only for the rows that are left when it is needed, so a value that does not
// fit its type is no error in a row that the query has ruled out.
type batcher struct {
	scan    *scan
	filters []filter
	// all has every column of the request, and output those that go on.
	all, output *vector.Batch
	// holds says how many rows each column was converted for, or is -1. As rows
	// are only ever dropped, an equal number means the same rows.
	holds []int

	rows, kept, others []int32
	keyScratch         kernel.KeyScratch
}

type filter struct {
	predicate *expr.Predicate
	columns   []int
}

func newBatcher(s *scan, account *memory.Account) (*batcher, error) {
	columns := s.request.Columns
	b := &batcher{scan: s, all: vector.NewBatch(len(columns)), holds: make([]int, len(columns))}
	b.output = &vector.Batch{Columns: b.all.Columns[:s.request.Output]}
	for _, condition := range s.request.Filters {
		predicate, err := s.request.Timings.NewPredicate(account, condition, columns)
		if err != nil {
			return nil, err
		}
		f := filter{predicate: predicate}
		for _, id := range condition.Columns() {
			f.columns = append(f.columns, expr.Position(columns, id))
		}
		b.filters = append(b.filters, f)
	}
	return b, nil
}

// pass gives emit those of the n rows in cells that pass the filters, and counts them.
func (b *batcher) pass(cells *capi.Cells, n int, emit func(*vector.Batch) error) (int, error) {
	b.rows = append(b.rows[:0], vector.AllRows(n)...)
	if walking := b.scan.walking; walking != nil && walking.gaveUp {
		if b.rows = b.scan.dropGiven(cells, b.rows); len(b.rows) == 0 {
			return 0, nil
		}
	}
	for i := range b.holds {
		b.holds[i] = -1
	}
	for _, f := range b.filters {
		for _, column := range f.columns {
			if err := b.convert(cells, column); err != nil {
				return 0, err
			}
		}
		b.all.Rows = len(b.rows)
		kept, err := f.predicate.Select(b.all)
		if err != nil || !b.keep(kept) {
			return 0, err
		}
	}
	for _, f := range b.scan.request.RuntimeFilters {
		if err := b.convert(cells, f.Column); err != nil {
			return 0, err
		}
		b.kept = f.Keys.Select(b.all.Columns[f.Column], b.kept, &b.keyScratch)
		if f.Counts != nil {
			f.Counts.In.Add(int64(len(b.rows)))
			f.Counts.Kept.Add(int64(len(b.kept)))
		}
		if !b.keep(b.kept) {
			return 0, nil
		}
	}
	if top := b.scan.request.Threshold; top != nil && top.IsSet() {
		if err := b.convert(cells, top.Column); err != nil {
			return 0, err
		}
		if b.kept = top.Select(b.all.Columns[top.Column], b.kept); !b.keep(b.kept) {
			return 0, nil
		}
	}
	for column := range b.output.Columns {
		if err := b.convert(cells, column); err != nil {
			return 0, err
		}
	}
	b.output.Rows = len(b.rows)
	return len(b.rows), emit(b.output)
}

// keep narrows the rows to some of them, and reports whether any are left.
func (b *batcher) keep(positions []int32) bool {
	if len(positions) < len(b.rows) {
		vector.GatherSlice(b.rows, b.rows, positions)
		b.rows = b.rows[:len(positions)]
	}
	return len(positions) > 0
}

func (b *batcher) convert(cells *capi.Cells, column int) (err error) {
	if b.holds[column] == len(b.rows) {
		return nil
	}
	b.holds[column] = len(b.rows)
	t := b.scan.table
	c := t.columns[b.scan.request.Fields[column]]
	if t.asStored && !c.asText {
		return t.copyStored(b.all.Columns[column], c, cells, b.scan.slots[column], b.rows)
	}
	b.others, err = t.convert(b.all.Columns[column], c, cells, b.scan.slots[column], b.rows, b.others)
	return t.snapshot.fail(err)
}
