// Package window computes window functions. It sorts its rows into pages and
// then moves cursors over them, so a partition of any size takes little memory.
// It is not offered to other programs.
package window

import (
	"errors"
	"slices"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/engine/operator/aggregate"
	"github.com/daftui/daftui/engine/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Spec describes window calls that share a partitioning and an order.
type Spec struct {
	input       []expr.Column
	sort        sorting.Spec
	partitionBy int
	// computed are the arguments and frame bounds, which are stored after the input's columns.
	computed []*expr.Expr
	calls    []call
	// unsorted, if set, is the quicker way for rows that fit in memory.
	unsorted *unsorted
}

// call is a window call, with the positions of its stored columns.
type call struct {
	expr.WindowCall
	args       []int
	start, end int
}

// NewSpec plans the calls.
func NewSpec(input, partitionBy []expr.Column, orderBy []expr.SortKey, calls []expr.WindowCall) (*Spec, error) {
	var keys []expr.SortKey
	for _, column := range partitionBy {
		keys = append(keys, expr.SortKey{Column: column})
	}
	sort, err := sorting.NewSpec(input, input, append(keys, orderBy...), 0)
	if err != nil {
		return nil, err
	}
	s := &Spec{input: input, sort: *sort, partitionBy: len(partitionBy), unsorted: newUnsorted(input, partitionBy, orderBy, calls)}
	for _, source := range calls {
		c := call{WindowCall: source}
		for _, arg := range aggregate.Filtered(c.Args, c.Filter) {
			c.args = append(c.args, s.store(arg))
		}
		if c.Frame.Unit == expr.FrameRange {
			c.start, c.end = s.store(c.Frame.Start.Offset), s.store(c.Frame.End.Offset)
		}
		s.calls = append(s.calls, c)
	}
	return s, nil
}

// store gives the position at which an expression's values will be found.
func (s *Spec) store(e *expr.Expr) int {
	switch {
	case e == nil:
		return -1
	case e.Op == expr.OpColumn && expr.Position(s.input, e.Column) >= 0:
		return expr.Position(s.input, e.Column)
	}
	s.computed = append(s.computed, e)
	return len(s.input) + len(s.computed) - 1
}

// schema is that of the sorted rows. Two flags end it: whether a row begins a
// partition, and whether it begins a group of peers.
func (s *Spec) schema() []types.Type {
	schema := expr.Types(s.input)
	for _, e := range s.computed {
		schema = append(schema, e.Type)
	}
	return append(schema, types.Boolean, types.Boolean)
}

// Input is pages that hold whole partitions.
type Input struct {
	Pages []*exchange.Page
	// Columns has the position in the pages of each input column.
	Columns []int
	runs    []sorting.Run
}

// Presort shares the sorting of a large input among workers. The input then has no more use for its pages.
func (in *Input) Presort(env operator.Env, spec *Spec, parallel exchange.Parallel) (done bool, err error) {
	if rows, _ := exchange.Size(in.Pages); len(spec.sort.Keys) == 0 || rows <= sorting.MaxRunRows || spec.unsorted.fits(env, in) {
		return false, nil
	}
	in.runs, err = sorting.Runs(env, &spec.sort, in.Pages, in.Columns, parallel)
	return err == nil, err
}

func (in *Input) inOrder(env operator.Env, spec *Spec, emit operator.Emit) error {
	switch {
	case in.runs != nil:
		defer sorting.Free(in.runs)
		return sorting.Merge(env, &spec.sort, in.runs, sorting.Range{}, emit)
	case len(spec.sort.Keys) == 0:
		return env.Each(in.Pages, in.Columns, emit)
	}
	return sorting.Pages(env, &spec.sort, in.Pages, in.Columns, emit)
}

// Run emits the input's columns and the calls' results.
func Run(env operator.Env, spec *Spec, input *Input, emit operator.Emit) error {
	if len(input.Pages) == 0 {
		return nil
	}
	if spec.unsorted.fits(env, input) {
		if err := spec.unsorted.run(env, spec, input, emit); !errors.Is(err, errTooManyPartitions) {
			env.Note("hashed, not sorted")
			return err
		}
	}
	sorted, err := sortRows(env, spec, input)
	if err != nil {
		return err
	}
	defer exchange.Free(sorted)
	rows := newSequence(env, sorted, spec.schema())
	defer rows.close()
	at := newPlace(rows)
	functions := make([]function, len(spec.calls))
	for i := range spec.calls {
		if functions[i], err = newFunction(spec, &spec.calls[i], at); err != nil {
			return err
		}
	}
	results, out := vector.NewBatch(len(functions)), &vector.Batch{}
	return env.Each(sorted, exchange.AllColumns(len(spec.input)), func(b *vector.Batch) error {
		for i, result := range results.Columns {
			result.Reset(spec.calls[i].Output.Type, b.Rows)
		}
		for row := range b.Rows {
			at.advance()
			for i, compute := range functions {
				compute(results.Columns[i], row)
			}
			if rows.err != nil {
				return rows.err
			}
		}
		out.Columns, out.Rows = append(append(out.Columns[:0], b.Columns...), results.Columns...), b.Rows
		return emit(out)
	})
}

func sortRows(env operator.Env, spec *Spec, input *Input) ([]*exchange.Page, error) {
	const pageBytes = 64 << 10
	computed, err := expr.NewEvaluator(spec.computed, spec.input)
	if err != nil {
		return nil, err
	}
	writer := env.Store.New(env.Account, spec.schema(), exchange.Options{}).NewWriter(pageBytes)
	bounds, out := newBoundaries(spec), &vector.Batch{}
	write := func(b *vector.Batch) error {
		values, err := computed.Eval(b)
		if err != nil {
			return err
		}
		out.Columns, out.Rows = slices.Concat(b.Columns, values, bounds.find(b)), b.Rows
		return writer.Push(out)
	}
	if err := input.inOrder(env, spec, write); err != nil {
		return nil, err
	}
	return writer.Take()
}
