package aggregate

import (
	"math"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// integerExtreme is min or max of values held as int64. It keeps them with bits
// flipped so that the better one is the greater unsigned, and zero is the worst.
type integerExtreme struct {
	nullable[int64]
	greatest bool
}

func (e *integerExtreme) flips() int64 {
	if e.greatest {
		return math.MinInt64
	}
	return math.MaxInt64
}

func (e *integerExtreme) add(rows *assignment, inputs []*vector.Vector) error {
	input, best, flips := inputs[0], e.values, e.flips()
	if input.Valid == nil {
		for row, value := range input.I64[:len(rows.ids)] {
			kept := &best[rows.ids[row]]
			*kept = int64(max(uint64(*kept), uint64(value^flips)))
		}
		return e.track(rows, input)
	}
	for row, id := range rows.ids {
		if !input.IsNull(row) {
			best[id] = int64(max(uint64(best[id]), uint64(input.I64[row]^flips)))
		}
	}
	return e.track(rows, input)
}

func (e *integerExtreme) emit(out []*vector.Vector, first, n int) {
	flips := e.flips()
	for i, value := range e.values[first : first+n] {
		out[0].I64[i] = value ^ flips
	}
	e.emitNulls(out[0], first, n)
}

// folded keeps a group's first value, and combines each later one into it.
type folded[T any] struct {
	column[optional[T]]
	slice func(*vector.Vector) []T
	// combine is nil if the first value stands.
	combine func(kept, next T) (T, error)
}

type optional[T any] struct {
	value T
	set   bool
}

func newFolded(account *memory.Account, s state) accumulator {
	switch s.input.Layout() {
	case types.LayoutFloat64:
		return fold(account, func(v *vector.Vector) []float64 { return v.F64 }, choosing(s.kind, types.CompareFloats))
	case types.LayoutBool:
		compare := func(a, b bool) int { return types.BoolToInt(a) - types.BoolToInt(b) }
		return fold(account, func(v *vector.Vector) []bool { return v.Bool }, choosing(s.kind, compare))
	case types.LayoutInt128:
		return fold(account, wideValues(), wideCombiner(s))
	case types.LayoutInt64, types.LayoutString:
	}
	return fold(account, func(v *vector.Vector) []int64 { return v.I64 }, bitCombiner(s.kind))
}

func fold[T any](account *memory.Account, slice func(*vector.Vector) []T, combine func(T, T) (T, error)) *folded[T] {
	return &folded[T]{column: column[optional[T]]{account: account}, slice: slice, combine: combine}
}

func choosing[T any](kind stateKind, compare func(a, b T) int) func(T, T) (T, error) {
	if kind == anyState {
		return nil
	}
	return func(kept, next T) (T, error) {
		if order := compare(next, kept); order != 0 && (order > 0) == (kind == maxState) {
			return next, nil
		}
		return kept, nil
	}
}

func wideCombiner(s state) func(a, b types.Int128) (types.Int128, error) {
	switch {
	case s.kind == sumState:
		return addIntervals
	case s.input == types.Interval:
		return choosing(s.kind, func(a, b types.Int128) int { return types.IntervalSpan(a).Cmp(types.IntervalSpan(b)) })
	}
	return choosing(s.kind, types.Int128.Cmp)
}

func bitCombiner(kind stateKind) func(a, b int64) (int64, error) {
	switch kind {
	case bitAndState:
		return func(a, b int64) (int64, error) { return a & b, nil }
	case bitOrState:
		return func(a, b int64) (int64, error) { return a | b, nil }
	case bitXorState:
		return func(a, b int64) (int64, error) { return a ^ b, nil }
	}
	return nil
}

// wideValues reads wide decimals, which may come as int64.
func wideValues() func(*vector.Vector) []types.Int128 {
	var widened []types.Int128
	return func(v *vector.Vector) []types.Int128 {
		if v.Layout == types.LayoutInt128 {
			return v.I128
		}
		widened = vector.Resize(widened, len(v.I64))
		for i, value := range v.I64 {
			widened[i] = types.Widen(value)
		}
		return widened
	}
}

func (f *folded[T]) add(rows *assignment, inputs []*vector.Vector) (err error) {
	input, values := inputs[0], f.slice(inputs[0])
	for row, id := range rows.ids {
		switch kept := &f.values[id]; {
		case input.IsNull(row):
		case !kept.set:
			*kept = optional[T]{values[row], true}
		case f.combine != nil:
			if kept.value, err = f.combine(kept.value, values[row]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *folded[T]) emit(out []*vector.Vector, first, n int) {
	values := f.slice(out[0])
	for i, kept := range f.values[first : first+n] {
		if values[i] = kept.value; !kept.set {
			out[0].SetNull(i)
		}
	}
}
