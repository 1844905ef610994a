package window

import (
	"errors"
	"math"
	"sort"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// rangeBounds computes the values at which RANGE frames start and end, such as key + 5. The key has been computed
// already and the offset is a constant, so a bound can fail only by leaving the range of its type. Such a bound lies
// beyond every key. It is stored as NULL, which beside a key that is not NULL can mean nothing else.
type rangeBounds struct {
	env        operator.Env
	bounds     []*expr.Expr
	evaluators []*expr.Evaluator
	values     []*vector.Vector
	part       vector.Batch
}

func newRangeBounds(env operator.Env, spec *Spec) (*rangeBounds, error) {
	r := &rangeBounds{env: env, bounds: spec.bounds, values: vector.NewBatch(len(spec.bounds)).Columns}
	for _, bound := range spec.bounds {
		evaluator, err := expr.NewEvaluator(env.Account, []*expr.Expr{bound}, spec.input)
		if err != nil {
			return nil, err
		}
		r.evaluators = append(r.evaluators, evaluator)
	}
	return r, nil
}

// compute lends a vector for each bound.
func (r *rangeBounds) compute(b *vector.Batch) ([]*vector.Vector, error) {
	for i, out := range r.values {
		out.Reset(r.bounds[i].Type, b.Rows)
		if err := r.fill(out, r.evaluators[i], b, 0, b.Rows); err != nil {
			return nil, err
		}
	}
	return r.values, nil
}

// fill computes the rows from first up to end. It halves them until it has found those that overflow.
func (r *rangeBounds) fill(out *vector.Vector, bound *expr.Evaluator, b *vector.Batch, first, end int) error {
	err := bound.Each(r.part.Slice(b, first, end-first), func(part *vector.Batch, values []*vector.Vector) error {
		out.CopyRows(first, values[0], 0, part.Rows)
		first += part.Rows
		return nil
	})
	if _, isRefusal := errors.AsType[*memory.LimitError](err); err == nil || isRefusal {
		return err
	}
	if end-first == 1 {
		out.SetNull(first)
		return r.env.Context.Err()
	}
	middle := (first + end) / 2
	if err := r.fill(out, bound, b, first, middle); err != nil {
		return err
	}
	return r.fill(out, bound, b, middle, end)
}

// rangeEdge is the first row whose key is at, or for an end past, the current row's stored bound. It mostly moves
// forward, but adding months can take it back.
func rangeEdge(spec *Spec, stored int, isFollowing, isEnd bool, at *place) edge {
	key := spec.sort.Keys[len(spec.sort.Keys)-1]
	keys, own := at.rows.cursor(key.Column), at.rows.cursor(stored, key.Column)
	// isBefore takes a bound that is NULL or NaN to lie beyond all ordinary keys.
	isBefore := func(row int64, bound types.Value) bool {
		value := keys.value(0, row)
		switch {
		case value.Null:
			return key.NullsFirst
		case isBeyond(bound) && math.IsNaN(value.F64):
			return key.Descending
		case isBeyond(bound):
			return isFollowing
		}
		order := types.Compare(value, bound)
		return (order == 0 && isEnd) || (order != 0 && (order > 0) == key.Descending)
	}
	var row int64
	var last types.Value
	var hasLast bool
	return func() int64 {
		hasLast = hasLast && !at.entersPartition()
		bound := own.value(0, at.row)
		if isBeyond(bound) && isOffTheScale(own.value(1, at.row)) {
			if isEnd {
				return at.peers.end
			}
			return at.peers.start
		}
		switch {
		case !hasLast || isBeyond(bound) != isBeyond(last):
			row = at.partition.start
			row += int64(sort.Search(int(at.partition.size()), func(i int) bool {
				return !isBefore(row+int64(i), bound)
			}))
		case !isBeyond(bound) && types.Compare(bound, last) != 0 && (types.Compare(bound, last) > 0) == key.Descending:
			for row > at.partition.start && !isBefore(row-1, bound) {
				row--
			}
		}
		last, hasLast = bound, true
		for row < at.partition.end && isBefore(row, bound) {
			row++
		}
		return row
	}
}

// isBeyond reports whether a bound has overflowed, or is infinity less infinity.
func isBeyond(bound types.Value) bool { return bound.Null || math.IsNaN(bound.F64) }

// isOffTheScale reports whether no offset leads from a key to any other: it is NULL, NaN or an infinite moment.
func isOffTheScale(key types.Value) bool {
	switch {
	case key.Null:
		return true
	case key.Type == types.Date:
		return key.I64 < types.MinDate || key.I64 > types.MaxDate
	case key.Type.IsTimestamp():
		return key.I64 < types.MinTimestamp || key.I64 > types.MaxTimestamp
	}
	return math.IsNaN(key.F64)
}
