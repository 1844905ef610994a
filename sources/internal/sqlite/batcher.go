package sqlite

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog/rowfilter"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// batcher filters stored values and gives them their types.
type batcher struct {
	scan   *scan
	filter *rowfilter.Filter
	// all has every column of the request, converted from cells.
	all   *vector.Batch
	cells *capi.Cells

	rows, others []int32
}

func newBatcher(s *scan, account *memory.Account) (b *batcher, err error) {
	b = &batcher{scan: s, all: vector.NewBatch(len(s.request.Columns))}
	b.filter, err = rowfilter.New(account, &s.request, s.counts, b.convert)
	return b, err
}

// evaluate computes values from some columns of one row, and reports whether it could.
func (b *batcher) evaluate(
	cells *capi.Cells, row int, values *expr.Evaluator, columns []int,
) (results []types.Value, ok bool) {
	b.cells, b.rows, b.all.Rows = cells, append(b.rows[:0], int32(row)), 1
	for _, column := range columns {
		if _, err := b.convert(column, b.rows); err != nil {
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
	rows := vector.AllRows(n)
	if walking := b.scan.walking; walking != nil && walking.gaveUp {
		b.rows = b.scan.dropGiven(cells, append(b.rows[:0], rows...))
		rows = b.rows
	}
	b.cells = cells
	return b.filter.Pass(rows, emit)
}

func (b *batcher) convert(column int, rows []int32) (v *vector.Vector, err error) {
	t, slot := b.scan.table, b.scan.slots[column]
	c, v := t.columns[b.scan.request.Fields[column]], b.all.Columns[column]
	if t.asStored && !c.asText {
		return v, t.copyStored(v, c, b.cells, slot, rows)
	}
	b.others, err = t.convert(v, c, b.cells, slot, rows, b.others)
	return v, t.snapshot.fail(err)
}
