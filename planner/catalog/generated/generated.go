// Package generated scans a table whose rows can be made on demand from their
// numbers, such as a series. It is not offered to other programs.
package generated

import (
	"context"
	"sync/atomic"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/catalog/rowfilter"
)

// Fill writes a field's values into every row of v, from the table's row first on.
// It is called from several goroutines at once.
type Fill func(v *vector.Vector, field int, first int64)

// Scan reads a table of the given size, in tasks of about taskRows rows.
func Scan(request catalog.ScanRequest, rows, taskRows int64, fill Fill) catalog.Scan {
	const maxTasks, samplePlaces = 4096, 4
	s := &scan{request: request, fill: fill}
	taskRows = max(taskRows, rows/maxTasks+1)
	stride := taskRows
	if request.SampleRows > 0 && request.SampleRows < rows {
		taskRows, stride = request.SampleRows/samplePlaces+1, rows/samplePlaces+1
	}
	for first := int64(0); first < rows; first += min(stride, rows-first) {
		s.firsts = append(s.firsts, first)
		s.tasks = append(s.tasks, catalog.Task{Rows: min(taskRows, rows-first), Bytes: -1})
	}
	return s
}

type scan struct {
	request  catalog.ScanRequest
	fill     Fill
	tasks    []catalog.Task
	firsts   []int64
	rowsRead atomic.Int64
}

func (s *scan) Tasks() []catalog.Task { return s.tasks }

func (s *scan) Summary() catalog.ScanSummary {
	return catalog.ScanSummary{RowsRead: s.rowsRead.Load(), Unpushed: s.request.Filters}
}

func (s *scan) NewReader(account *memory.Account, batchRows int) (catalog.Reader, error) {
	r := &reader{scan: s, batchRows: int64(batchRows)}
	r.all, r.kept = vector.NewBatch(len(s.request.Columns)), vector.NewBatch(len(s.request.Columns))
	var err error
	r.filter, err = rowfilter.New(account, &s.request, nil, r.load)
	return r, err
}

type reader struct {
	*scan
	batchRows int64
	filter    *rowfilter.Filter
	all, kept *vector.Batch
}

func (r *reader) Read(ctx context.Context, task int, emit func(*vector.Batch) error) error {
	for first, left := r.firsts[task], r.tasks[task].Rows; left > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows := min(left, r.batchRows)
		r.make(first, int(rows))
		if _, err := r.filter.Pass(vector.AllRows(int(rows)), emit); err != nil {
			return err
		}
		first, left = first+rows, left-rows
	}
	return nil
}

func (r *reader) make(first int64, rows int) {
	for i, v := range r.all.Columns {
		v.Reset(r.request.Columns[i].Type, rows)
		r.fill(v, r.request.Fields[i], first)
	}
	r.all.Rows = rows
	r.rowsRead.Add(int64(rows))
}

func (r *reader) load(column int, rows []int32) (*vector.Vector, error) {
	if len(rows) == r.all.Rows {
		return r.all.Columns[column], nil
	}
	r.kept.Columns[column].Gather(r.all.Columns[column], rows)
	return r.kept.Columns[column], nil
}

func (r *reader) Close() {}
