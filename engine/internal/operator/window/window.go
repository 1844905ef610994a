// Package window computes window functions.
//
// It sorts its rows into pages, and flags each row that begins a partition or a group of peers. The ends of a frame
// mostly move forward, so they are cursors that each hold one page. A partition of any size therefore takes little
// memory. Calls that give one value for a whole partition are computed by hashing instead, while that fits.
package window

import (
	"errors"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// Spec describes window calls that share a partitioning and an order.
type Spec struct {
	input       []expr.Column
	sort        *sorting.Spec
	partitionBy int
	// The sorted rows have the input's columns, then the computed arguments, then the bounds of RANGE frames.
	computed, bounds []*expr.Expr
	calls            []call
	// unsorted, if set, is the quicker way for rows that fit in memory.
	unsorted *unsorted
}

// call is a window call, with the positions of its stored columns.
type call struct {
	expr.WindowCall
	// number is its place among the spec's calls.
	number     int
	args       []int
	start, end int
}

// notStored is the position of a constant offset or default. Hundreds of calls of lag would otherwise widen each row.
const notStored = -1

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
	s := &Spec{
		input: input, sort: sort, partitionBy: len(partitionBy),
		unsorted: newUnsorted(input, partitionBy, orderBy, calls),
	}
	for i, written := range calls {
		c := call{WindowCall: written, number: i}
		for n, arg := range aggregate.Filtered(c.Args, c.Filter) {
			if n > 0 && arg.Op == expr.OpConst && c.Traits().Picks != function.PicksNothing {
				c.args = append(c.args, notStored)
			} else {
				c.args = append(c.args, s.store(arg))
			}
		}
		s.calls = append(s.calls, c)
	}
	for i := range s.calls {
		if c := &s.calls[i]; c.Frame.Unit == expr.FrameRange {
			c.start, c.end = s.storeBound(c.Frame.Start.Offset), s.storeBound(c.Frame.End.Offset)
		}
	}
	return s, nil
}

// store gives the position at which an expression's values will be found.
func (s *Spec) store(e *expr.Expr) int {
	if e.Op == expr.OpColumn && expr.Position(s.input, e.Column) >= 0 {
		return expr.Position(s.input, e.Column)
	}
	s.computed = append(s.computed, e)
	return len(s.input) + len(s.computed) - 1
}

func (s *Spec) storeBound(e *expr.Expr) int {
	if e == nil {
		return -1
	}
	s.bounds = append(s.bounds, e)
	return len(s.input) + len(s.computed) + len(s.bounds) - 1
}

// schema is that of the sorted rows. The flags end it.
func (s *Spec) schema() []types.Type {
	schema := expr.Types(s.input)
	for _, e := range slices.Concat(s.computed, s.bounds) {
		schema = append(schema, e.Type)
	}
	return append(schema, types.Boolean, types.Boolean)
}

// Input is pages that hold whole partitions.
type Input struct {
	Pages []*exchange.Page
	// Columns has the position in the pages of each input column.
	Columns []int
	// Consume says that the pages have no other reader, and are to be freed.
	Consume bool
}

func (in *Input) release() {
	if in.Consume {
		exchange.Free(in.Pages)
	}
}

// Evaluation is an input that is ready for its calls to be computed, by tasks that may run at once.
type Evaluation interface {
	Tasks() int
	// Emit gives a task's rows: the input's columns and then the calls' results.
	Emit(env operator.Env, task int, emit operator.Emit) error
	// Free may be called again.
	Free()
}

// Prepare sorts or groups an input that has rows. It may hold env's allowance for each of the workers.
func Prepare(env operator.Env, spec *Spec, input *Input, parallel exchange.Parallel) (Evaluation, error) {
	if spec.unsorted.fits(env, input, parallel.Workers) {
		if groups, err := spec.unsorted.prepare(env, spec, input, parallel); !errors.Is(err, errTooManyPartitions) {
			env.Note("hashed, not sorted")
			return groups, err
		}
	}
	return sortRows(env, spec, input, parallel)
}

// Run evaluates an input on the calling worker alone.
func Run(env operator.Env, spec *Spec, input *Input, emit operator.Emit) error {
	if len(input.Pages) == 0 {
		return nil
	}
	rows, err := Prepare(env, spec, input, env.Alone())
	if err != nil {
		return err
	}
	defer rows.Free()
	return env.Serial(rows.Tasks(), func(task int) error { return rows.Emit(env, task, emit) })
}
