package operator

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Positions finds columns among others.
func Positions(among []expr.Column, ids []expr.ColumnID) ([]int, error) {
	positions := make([]int, len(ids))
	for i, id := range ids {
		if positions[i] = expr.Position(among, id); positions[i] < 0 {
			return nil, fmt.Errorf("internal error: the plan uses column #%d where it is not available", id)
		}
	}
	return positions, nil
}

// Filter passes on the output columns of the rows for which predicate is true.
func Filter(env Env, predicate *expr.Expr, input, output []expr.Column, next Emit) (Emit, error) {
	test, err := env.Timings.NewPredicate(env.Account, predicate, input)
	if err != nil {
		return nil, err
	}
	columns, err := Positions(input, expr.IDs(output))
	if err != nil {
		return nil, err
	}
	picked, kept := &vector.Batch{}, vector.NewBatch(len(output))
	return func(b *vector.Batch) error {
		rows, err := test.Select(b)
		switch {
		case err != nil || len(rows) == 0:
			return err
		case len(rows) == b.Rows:
			return next(Pick(picked, b, columns))
		}
		kept.Gather(Pick(picked, b, columns), rows)
		return next(kept)
	}, nil
}

// Project passes on each batch once for each list of expressions.
func Project(env Env, lists [][]*expr.Expr, input []expr.Column, next Emit) (Emit, error) {
	evaluators := make([]*expr.Evaluator, len(lists))
	for i, list := range lists {
		var err error
		if evaluators[i], err = env.Timings.NewEvaluator(env.Account, list, input); err != nil {
			return nil, err
		}
	}
	out := &vector.Batch{}
	pass := func(part *vector.Batch, values []*vector.Vector) error {
		out.Columns, out.Rows = values, part.Rows
		return next(out)
	}
	return func(b *vector.Batch) error {
		for _, evaluator := range evaluators {
			if err := evaluator.Each(b, pass); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// Values emits literal rows. A row that still has text to compute may be long, so it goes in a batch of its own.
func Values(env Env, rows [][]*expr.Expr, columns []expr.Column, emit Emit) (err error) {
	b := vector.NewBatch(len(columns))
	for ; len(rows) > 0 && err == nil; rows = rows[max(b.Rows, 1):] {
		most := min(len(rows), env.BatchRows)
		for c, column := range b.Columns {
			column.Reset(columns[c].Type, most)
		}
		for b.Rows = 0; b.Rows < most && foldRow(b, rows[b.Rows]); {
			b.Rows++
		}
		for _, column := range b.Columns {
			column.Truncate(b.Rows)
		}
		if b.Rows > 0 {
			err = emit(b)
		} else {
			err = computeRow(env, rows[0], columns, emit)
		}
	}
	return err
}

// foldRow writes a row after those of b. It reports false for one that computes text, or that Fold refuses.
func foldRow(b *vector.Batch, row []*expr.Expr) bool {
	for c, e := range row {
		if e.Op != expr.OpConst && e.Type.Layout() == types.LayoutString {
			return false
		}
		value, err := expr.Fold(e)
		if err != nil {
			return false
		}
		b.Columns[c].Set(b.Rows, value)
	}
	return true
}

func computeRow(env Env, row []*expr.Expr, columns []expr.Column, emit Emit) error {
	typed := make([]*expr.Expr, len(row))
	for c, e := range row {
		typed[c] = expr.Cast(e, columns[c].Type)
	}
	project, err := Project(env, [][]*expr.Expr{typed}, nil, emit)
	if err != nil {
		return err
	}
	return project(&vector.Batch{Rows: 1})
}

// Limit counts the rows of all workers.
type Limit struct {
	// Reached is the error with which this limit, and no other, stops its input.
	Reached      error
	first, end   int64
	seen, passed atomic.Int64
}

// NewLimit skips offset rows and keeps count, or all if count is negative.
func NewLimit(offset, count int64) *Limit {
	l := &Limit{Reached: errors.New("limit reached"), first: offset, end: offset + count}
	if count < 0 || l.end < 0 {
		l.end = math.MaxInt64
	}
	return l
}

// Worker makes one worker's instance of the limit. It returns Reached only when all workers have passed on every row
// that is kept, so that stopping them loses none.
func (l *Limit) Worker(next Emit) Emit {
	part := &vector.Batch{}
	return func(b *vector.Batch) error {
		end := l.seen.Add(int64(b.Rows))
		start := end - int64(b.Rows)
		from, to := max(start, l.first), min(end, l.end)
		if from >= to {
			return nil
		}
		if err := next(part.Slice(b, int(from-start), int(to-from))); err != nil {
			return err
		}
		if l.passed.Add(to-from) == l.end-l.first {
			return l.Reached
		}
		return nil
	}
}
