package window

import (
	"slices"
	"unsafe"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// sorted is an input's rows in order, in pages, numbered from zero. Once made it is only read.
type sorted struct {
	spec   *Spec
	schema []types.Type
	pages  []*exchange.Page
	// starts has each page's first row, and last the number of rows.
	starts []int64
	pieces []piece
}

// source emits a stretch of the rows in order.
type source func(operator.Emit) error

func sortRows(env operator.Env, spec *Spec, input *Input, parallel exchange.Parallel) (*sorted, error) {
	sources, runs, err := input.inOrder(env, spec, parallel)
	if err != nil {
		return nil, err
	}
	s := &sorted{spec: spec, schema: spec.schema(), starts: []int64{0}}
	stretches := make([][]*exchange.Page, len(sources))
	err = parallel.Run(len(sources), func(i int) (err error) {
		stretches[i], err = s.write(env, sources[i], i > 0)
		return err
	})
	sorting.Free(runs)
	if input.release(); err != nil {
		return nil, err
	}
	for _, pages := range stretches {
		if err := s.appendPiece(env, pages); err != nil {
			return nil, err
		}
	}
	return s, s.survey(env, parallel)
}

// inOrder gives sources that one after another emit the input in order, and the runs that they read.
func (in *Input) inOrder(
	env operator.Env, spec *Spec, parallel exchange.Parallel,
) (sources []source, runs []sorting.Run, err error) {
	switch {
	case len(spec.sort.Keys) == 0:
		for _, pages := range cutPages(in.Pages, parallel.Workers) {
			sources = append(sources, func(emit operator.Emit) error { return env.Each(pages, in.Columns, emit) })
		}
	case parallel.Workers == 1:
		sources = []source{func(emit operator.Emit) error {
			return sorting.Pages(env, spec.sort, in.Pages, in.Columns, emit)
		}}
	default:
		if runs, err = sorting.Runs(env, spec.sort, in.Pages, in.Columns, parallel); err != nil {
			return nil, nil, err
		}
		in.release()
		for _, within := range sorting.Ranges(spec.sort, runs, parallel.Workers) {
			sources = append(sources, func(emit operator.Emit) error {
				return sorting.Merge(env, spec.sort, runs, within, emit)
			})
		}
	}
	return sources, runs, nil
}

// cutPages makes tasks for so many workers.
func cutPages(pages []*exchange.Page, workers int) [][]*exchange.Page {
	const tasksPerWorker, mostPages = 4, 32
	if workers == 1 {
		return [][]*exchange.Page{pages}
	}
	return slices.Collect(slices.Chunk(pages, min(len(pages)/(tasksPerWorker*workers)+1, mostPages)))
}

func (s *sorted) newWriter(env operator.Env) *exchange.Writer {
	const pageBytes = 128 << 10
	return env.Store.New(env.Account, s.schema, exchange.Options{}).NewWriter(min(pageBytes, env.Allowance/16))
}

// write stores a source's rows with their computed columns and flags. The first row's flags depend on the row before
// it, which another task may be writing. So that row gets a page of its own, which appendPiece corrects.
func (s *sorted) write(env operator.Env, from source, followsOthers bool) ([]*exchange.Page, error) {
	computed, err := env.Timings.NewEvaluator(env.Account, s.spec.computed, s.spec.input)
	if err != nil {
		return nil, err
	}
	ranges, err := newRangeBounds(env, s.spec)
	if err != nil {
		return nil, err
	}
	var pages []*exchange.Page
	writer, bounds, out := s.newWriter(env), newBoundaries(s.spec), &vector.Batch{}
	store := func(b *vector.Batch, values []*vector.Vector) (err error) {
		limits, err := ranges.compute(b)
		if err != nil {
			return err
		}
		out.Columns, out.Rows = slices.Concat(b.Columns, values, limits, bounds.find(b)), b.Rows
		if !followsOthers || pages != nil {
			return writer.Push(out)
		}
		var part vector.Batch
		if pages, err = takeAfter(writer, part.Slice(out, 0, 1)); err != nil {
			return err
		}
		return writer.Push(part.Slice(out, 1, b.Rows-1))
	}
	if err := from(func(b *vector.Batch) error { return computed.Each(b, store) }); err != nil {
		return nil, err
	}
	rest, err := writer.Take()
	return append(pages, rest...), err
}

func takeAfter(writer *exchange.Writer, last *vector.Batch) ([]*exchange.Page, error) {
	if err := writer.Push(last); err != nil {
		return nil, err
	}
	return writer.Take()
}

func (s *sorted) appendPiece(env operator.Env, pages []*exchange.Page) (err error) {
	if len(pages) == 0 {
		return nil
	}
	if len(s.pages) > 0 {
		if pages[0], err = s.withTrueFlags(env, pages[0]); err != nil {
			return err
		}
	}
	first := s.rows()
	for _, page := range pages {
		s.starts, s.pages = append(s.starts, s.rows()+int64(page.Rows())), append(s.pages, page)
	}
	s.pieces = append(s.pieces, piece{span: span{first, s.rows()}, pages: pages})
	return nil
}

// withTrueFlags rewrites a page of one row, with the flags that it has when it follows all pages so far.
func (s *sorted) withTrueFlags(env operator.Env, page *exchange.Page) (*exchange.Page, error) {
	var mended []*exchange.Page
	bounds, isAfter := newBoundaries(s.spec), false
	pages, columns := []*exchange.Page{s.pages[len(s.pages)-1], page}, exchange.AllColumns(len(s.schema)-len(allFlags))
	err := env.Each(pages, columns, func(b *vector.Batch) (err error) {
		if !isAfter {
			bounds.follow(b)
			isAfter = true
			return nil
		}
		row := &vector.Batch{Columns: slices.Concat(b.Columns, bounds.find(b)), Rows: 1}
		mended, err = takeAfter(s.newWriter(env), row)
		return err
	})
	if exchange.Free([]*exchange.Page{page}); err != nil {
		return nil, err
	}
	return mended[0], nil
}

func (s *sorted) rows() int64 { return s.starts[len(s.pages)] }

// Tasks implements Evaluation.
func (s *sorted) Tasks() int {
	if slices.ContainsFunc(s.spec.calls, call.needsOnePass) {
		return 1
	}
	return len(s.pieces)
}

// Emit implements Evaluation.
func (s *sorted) Emit(env operator.Env, task int, emit operator.Emit) (err error) {
	rows, pages := newSequence(env, s), s.pieces[task].pages
	defer rows.close()
	if s.Tasks() == 1 {
		pages = s.pages
	}
	at, functions := newPlace(rows, &s.pieces[task]), make([]rowFunction, len(s.spec.calls))
	for i := range functions {
		if functions[i], err = newFunction(s.spec, &s.spec.calls[i], at); err != nil {
			return err
		}
	}
	results, out, part := vector.NewBatch(len(functions)), &vector.Batch{}, &vector.Batch{}
	return env.Each(pages, exchange.AllColumns(len(s.spec.input)), func(b *vector.Batch) error {
		for first := 0; first < b.Rows; first += out.Rows {
			done := s.computeRows(at, functions, results, b.Rows-first)
			if rows.err != nil {
				return rows.err
			}
			out.Columns, out.Rows = append(out.Columns[:0], part.Slice(b, first, done).Columns...), done
			out.Columns = append(out.Columns, results.Columns...)
			if err := emit(out); err != nil {
				return err
			}
		}
		return nil
	})
}

// computeRows leaves the calls' values for up to n more rows in results, and says for how many. Text results are
// copies on the Go heap, so it stops early once they fill the worker's scratch space.
func (s *sorted) computeRows(at *place, functions []rowFunction, results *vector.Batch, n int) (done int) {
	var texts []*vector.Vector
	for i, result := range results.Columns {
		if result.Reset(s.spec.calls[i].Output.Type, n); result.Layout == types.LayoutString {
			clear(result.Str) // Stale slots would keep long values alive.
			texts = append(texts, result)
		}
	}
	for room := at.rows.env.Account.Budget().Scratch(); done < n && at.rows.err == nil; {
		at.advance()
		for i, compute := range functions {
			compute(results.Columns[i], done)
		}
		before := room
		for _, column := range texts {
			if done == 0 || unsafe.StringData(column.Str[done]) != unsafe.StringData(column.Str[done-1]) {
				room -= len(column.Str[done])
			}
		}
		// The first row never ends a batch: the rows after it may all share its text.
		if done++; room < 0 && room < before && done > 1 {
			break
		}
	}
	for _, result := range results.Columns {
		result.Truncate(done)
	}
	return done
}

// Free implements Evaluation.
func (s *sorted) Free() { exchange.Free(s.pages) }
