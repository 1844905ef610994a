package sorting

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Run is rows in order.
type Run struct {
	Pages []*exchange.Page
	// starts has the number of each page's first row, and last the number of rows.
	starts []int64
	// marks has the keys of some rows, by which ranges are chosen and found, and marked their numbers.
	marks  []*vector.Vector
	marked []int64
}

// markBytes is the most text in the key at which a range begins. A mark keeps
// a byte more, so that it compares with any such key as its whole row does.
const markBytes = 256

// runPageBytes is small enough that a page of each of many runs fits the allowance.
func runPageBytes(env operator.Env) int64 { return min(max(env.Allowance/256, 16<<10), 128<<10) }

// runWriter writes a run, or a stretch of one.
type runWriter struct {
	layout *layout
	writer *exchange.Writer
	pages  []*exchange.Page
	rows   int64
	// marks has the values of each key, in the rows that marked numbers.
	marks  [][]types.Value
	marked []int64
}

func newRunWriter(env operator.Env, l *layout) *runWriter {
	writer := env.Store.New(env.Account, l.schema, exchange.Options{}).NewWriter(runPageBytes(env))
	return &runWriter{layout: l, writer: writer, marks: make([][]types.Value, len(l.keys))}
}

// Push appends rows.
func (w *runWriter) Push(b *vector.Batch) error {
	for i, key := range w.layout.keys {
		w.marks[i] = append(w.marks[i], shortValue(b.Columns[key.Column], 0, markBytes+1))
	}
	w.marked = append(w.marked, w.rows)
	w.rows += int64(b.Rows)
	return w.writer.Push(b)
}

// shortValue copies a row's value, with no more than so many bytes of text.
func shortValue(column *vector.Vector, row, most int) types.Value {
	if column.Layout == types.LayoutString && len(column.Str[row]) > most {
		return types.Value{Type: column.Type, Str: string([]byte(column.Str[row][:most]))}
	}
	return column.Value(row)
}

func (w *runWriter) close() (err error) {
	w.pages, err = w.writer.Take()
	return err
}

// joinStretches makes a run of what closed writers wrote.
func joinStretches(l *layout, stretches ...*runWriter) Run {
	run := Run{starts: []int64{0}}
	marks := make([][]types.Value, len(l.keys))
	for _, w := range stretches {
		for _, row := range w.marked {
			run.marked = append(run.marked, run.rows()+row)
		}
		for i := range marks {
			marks[i] = append(marks[i], w.marks[i]...)
		}
		for _, page := range w.pages {
			run.Pages, run.starts = append(run.Pages, page), append(run.starts, run.rows()+int64(page.Rows()))
		}
	}
	run.marks = l.keyColumns(marks)
	return run
}

func (r *Run) rows() int64 { return r.starts[len(r.Pages)] }

// Free gives up the pages of runs.
func Free(runs []Run) {
	for _, run := range runs {
		exchange.Free(run.Pages)
	}
}
