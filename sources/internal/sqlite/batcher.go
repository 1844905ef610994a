package sqlite

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// batcher filters stored values and gives them their types. It converts a column
// only for the rows that are left when it is needed, so a value that does not
// fit its type is no error in a row that the query has ruled out.
type batcher struct {
	scan    *scan
	filters []filter
	// keyValues has an evaluator for each runtime filter that tests a computed value.
	keyValues []*expr.Evaluator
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
		b.filters = append(b.filters, filter{predicate, positions(condition, columns)})
	}
	b.keyValues = make([]*expr.Evaluator, len(s.request.RuntimeFilters))
	for i, f := range s.request.RuntimeFilters {
		if f.Value == nil {
			continue
		}
		var err error
		if b.keyValues[i], err = expr.NewEvaluator(account, []*expr.Expr{f.Value}, columns); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// positions gives the places among columns of those that e reads.
func positions(e *expr.Expr, columns []expr.Column) (places []int) {
	for _, id := range e.Columns() {
		places = append(places, expr.Position(columns, id))
	}
	return places
}

// evaluate computes values from some columns of one row, and reports whether it could.
func (b *batcher) evaluate(
	cells *capi.Cells, row int, values *expr.Evaluator, columns []int,
) (results []types.Value, ok bool) {
	b.rows, b.all.Rows = append(b.rows[:0], int32(row)), 1
	for _, column := range columns {
		if b.holds[column] = -1; b.convert(cells, column) != nil {
			return nil, false
		}
	}
	vectors, err := values.Eval(b.all)
	for _, v := range vectors {
		results = append(results, v.Value(0))
	}
	return results, err == nil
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
	for i, f := range b.filters {
		for _, column := range f.columns {
			if err := b.convert(cells, column); err != nil {
				return 0, err
			}
		}
		b.all.Rows = len(b.rows)
		kept, err := f.predicate.Select(b.all)
		b.scan.counts[i].In.Add(int64(len(b.rows)))
		b.scan.counts[i].Kept.Add(int64(len(kept)))
		if err != nil || !b.keep(kept) {
			return 0, err
		}
	}
	for i, f := range b.scan.request.RuntimeFilters {
		if err := b.convert(cells, f.Column); err != nil {
			return 0, err
		}
		keys := b.all.Columns[f.Column]
		if f.Value != nil {
			b.all.Rows = len(b.rows)
			values, err := b.keyValues[i].Eval(b.all)
			if err != nil {
				return 0, err
			}
			keys = values[0]
		}
		b.kept = f.Keys.Select(keys, b.kept, &b.keyScratch)
		if f.Counts != nil {
			f.Counts.In.Add(int64(len(b.rows)))
			f.Counts.Kept.Add(int64(len(b.kept)))
		}
		if !b.keep(b.kept) {
			return 0, nil
		}
	}
	if top := b.scan.request.Threshold; top != nil && top.Column >= 0 && top.IsSet() {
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
