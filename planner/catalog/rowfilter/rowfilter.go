// Package rowfilter applies a scan's filters for a source that has no quicker way of its own.
// It is not offered to other programs.
package rowfilter

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

// Load makes a vector of some rows of the source's current batch. The column is a position in the request's Columns,
// and the rows ascend. The vector must stay valid until that column is loaded again.
type Load func(column int, rows []int32) (*vector.Vector, error)

// Filter is one reader's conditions, runtime filters and top-N threshold. It loads a column only for the rows that
// are left when the column is needed. So a value that does not fit its type is no error in a row that the query
// has ruled out.
type Filter struct {
	request *catalog.ScanRequest
	counts  []catalog.FilterCounts
	load    Load

	conditions []condition
	// keyValues has an evaluator for each runtime filter that tests a computed value.
	keyValues []*expr.Evaluator
	// all has every column of the request, and output those that go on.
	all, output vector.Batch
	// holds says how many rows each column was loaded for, or is -1. As rows
	// are only ever dropped, an equal number means the same rows.
	holds []int

	rows, kept []int32
	keyScratch kernel.KeyScratch
}

type condition struct {
	predicate *expr.Predicate
	columns   []int
}

// New compiles a request's filters. Counts is nil, or has an entry for each of its Filters.
func New(
	account *memory.Account, request *catalog.ScanRequest, counts []catalog.FilterCounts, load Load,
) (*Filter, error) {
	columns := request.Columns
	f := &Filter{request: request, counts: counts, load: load, holds: make([]int, len(columns))}
	f.all.Columns = make([]*vector.Vector, len(columns))
	f.output.Columns = f.all.Columns[:request.Output]
	for _, e := range request.Filters {
		predicate, err := request.Timings.NewPredicate(account, e, columns)
		if err != nil {
			return nil, err
		}
		f.conditions = append(f.conditions, condition{predicate, Positions(e, columns)})
	}
	f.keyValues = make([]*expr.Evaluator, len(request.RuntimeFilters))
	for i, filter := range request.RuntimeFilters {
		if filter.Value == nil {
			continue
		}
		var err error
		if f.keyValues[i], err = expr.NewEvaluator(account, []*expr.Expr{filter.Value}, columns); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Positions gives the places among columns of those that e reads.
func Positions(e *expr.Expr, columns []expr.Column) (places []int) {
	for _, id := range e.Columns() {
		places = append(places, expr.Position(columns, id))
	}
	return places
}

// Pass gives emit those of some rows that pass, unless none does, and counts them. For a whole batch of n rows,
// rows is vector.AllRows(n).
func (f *Filter) Pass(rows []int32, emit func(*vector.Batch) error) (int, error) {
	f.rows = append(f.rows[:0], rows...)
	for i := range f.holds {
		f.holds[i] = -1
	}
	for i := 0; i < len(f.conditions) && len(f.rows) > 0; i++ {
		if err := f.applyCondition(i); err != nil {
			return 0, err
		}
	}
	for i := 0; i < len(f.keyValues) && len(f.rows) > 0; i++ {
		if err := f.applyKeys(i); err != nil {
			return 0, err
		}
	}
	if top := f.request.Threshold; top != nil && top.Column >= 0 && top.IsSet() && len(f.rows) > 0 {
		if err := f.need(top.Column); err != nil {
			return 0, err
		}
		f.kept = top.Select(f.all.Columns[top.Column], f.kept)
		f.keep(f.kept, nil)
	}
	if len(f.rows) == 0 {
		return 0, nil
	}
	for column := range f.output.Columns {
		if err := f.need(column); err != nil {
			return 0, err
		}
	}
	f.output.Rows = len(f.rows)
	return len(f.rows), emit(&f.output)
}

func (f *Filter) applyCondition(i int) error {
	for _, column := range f.conditions[i].columns {
		if err := f.need(column); err != nil {
			return err
		}
	}
	f.all.Rows = len(f.rows)
	kept, err := f.conditions[i].predicate.Select(&f.all)
	if err != nil {
		return err
	}
	var counts *catalog.FilterCounts
	if f.counts != nil {
		counts = &f.counts[i]
	}
	f.keep(kept, counts)
	return nil
}

func (f *Filter) applyKeys(i int) error {
	filter := &f.request.RuntimeFilters[i]
	if err := f.need(filter.Column); err != nil {
		return err
	}
	keys := f.all.Columns[filter.Column]
	if filter.Value != nil {
		f.all.Rows = len(f.rows)
		values, err := f.keyValues[i].Eval(&f.all)
		if err != nil {
			return err
		}
		keys = values[0]
	}
	f.kept = filter.Keys.Select(keys, f.kept, &f.keyScratch)
	f.keep(f.kept, filter.Counts)
	return nil
}

// keep narrows the rows to those at some positions. Counts may be nil.
func (f *Filter) keep(positions []int32, counts *catalog.FilterCounts) {
	if counts != nil {
		counts.In.Add(int64(len(f.rows)))
		counts.Kept.Add(int64(len(positions)))
	}
	if len(positions) < len(f.rows) {
		vector.GatherSlice(f.rows, f.rows, positions)
		f.rows = f.rows[:len(positions)]
	}
}

func (f *Filter) need(column int) (err error) {
	if f.holds[column] != len(f.rows) {
		f.holds[column] = len(f.rows)
		f.all.Columns[column], err = f.load(column, f.rows)
	}
	return err
}
