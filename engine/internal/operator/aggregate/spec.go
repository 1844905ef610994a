// Package aggregate is grouping and the aggregate functions.
//
// Every aggregate here has a state that can be merged: the state of two sets of rows follows from the states of each.
// So grouping takes two steps. In the first, Partial, each worker reduces its own rows to states and writes them to an
// exchange that is partitioned by the keys. In the second, Final, one worker merges all states of a partition. The
// result is the same however the rows were divided, which is what lets Partial empty its table at any time.
package aggregate

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// stateKind is a kind of running state. Calls share states: sum(x) and avg(x) keep one sum.
type stateKind uint8

const (
	countState stateKind = iota // rows, or with an argument its values
	totalState                  // a sum of counts
	sumState                    // of integers, decimals, floats or intervals
	minState                    // also bool_and
	maxState                    // also bool_or
	anyState                    // the first value
	bitAndState
	bitOrState
	bitXorState
	momentsState // of one or two doubles
	mergedMomentsState
	compensatedState // a sum of doubles, and its error
	collectionState  // array_agg
	sketchState      // approx_count_distinct
	mergedSketchState
)

// stateKinds gives the state that implements each of the registry's accumulators. A mean keeps a count as well.
var stateKinds = map[function.Accumulator]stateKind{
	function.AccumulatesCount:   countState,
	function.AccumulatesSum:     sumState,
	function.AccumulatesMean:    sumState,
	function.AccumulatesMin:     minState,
	function.AccumulatesMax:     maxState,
	function.AccumulatesFirst:   anyState,
	function.AccumulatesBitAnd:  bitAndState,
	function.AccumulatesBitOr:   bitOrState,
	function.AccumulatesBitXor:  bitXorState,
	function.AccumulatesMoments: momentsState,
	function.AccumulatesSketch:  sketchState,
}

// state is one running state, fed from columns of a batch.
type state struct {
	kind   stateKind
	inputs []int
	// input is the type of the first of inputs.
	input types.Type
}

// columns is the types in which the state travels through an exchange.
func (s state) columns() []types.Type {
	switch {
	case s.kind == countState || s.kind == totalState:
		return []types.Type{types.BigInt}
	case s.kind == momentsState || s.kind == mergedMomentsState:
		if s.kind == momentsState && s.inputs[0] == s.inputs[1] || len(s.inputs) == singleMomentColumns {
			return slices.Repeat([]types.Type{types.Double}, singleMomentColumns)
		}
		return slices.Repeat([]types.Type{types.Double}, momentColumns)
	case s.kind == sketchState:
		return []types.Type{types.Blob}
	case s.kind == compensatedState:
		return []types.Type{types.Double, types.Double}
	case s.kind == sumState && s.input.IsFloat():
		return []types.Type{types.Double}
	case s.kind == sumState && s.input != types.Interval:
		return []types.Type{types.Decimal(types.MaxPrecision, int(s.input.Scale))}
	}
	return []types.Type{s.input}
}

// merger is the state that merges columns of this one, which begin at first.
func (s state) merger(first int) state {
	merger := state{kind: s.kind, input: s.columns()[0]}
	for i := range s.columns() {
		merger.inputs = append(merger.inputs, first+i)
	}
	switch s.kind {
	case countState:
		merger.kind = totalState
	case momentsState:
		merger.kind = mergedMomentsState
	case sketchState:
		merger.kind = mergedSketchState
	}
	return merger
}

// result computes a call from state columns, counted from the first after the keys.
type result struct {
	accumulator function.Accumulator
	compensated bool
	statistic   statistic
	output      types.Type
	columns     []int
}

// Spec describes an aggregation, for both of its steps.
type Spec struct {
	input []expr.Column
	keys  []int
	// Schema is that of the exchange between the steps: the keys, then the states.
	Schema    []types.Type
	arguments []*expr.Expr
	states    []state
	mergers   []state
	results   []result
}

// NewSpec plans the states that calls need.
func NewSpec(input, keys []expr.Column, calls []expr.Aggregate) (*Spec, error) {
	positions, err := operator.Positions(input, expr.IDs(keys))
	if err != nil {
		return nil, err
	}
	s := &Spec{input: input, keys: positions, Schema: expr.Types(keys)}
	for _, call := range calls {
		if call.Distinct {
			return nil, fmt.Errorf("internal error: %s(DISTINCT) reached the engine", call.Func)
		}
		args := slices.Clone(Filtered(call.Args, call.Filter))
		for i, arg := range args {
			args[i] = arg.From(call.Origin)
		}
		r := result{accumulator: call.Traits().Accumulator, statistic: statistics[call.Func], output: call.Output.Type}
		switch kind, found := stateKinds[r.accumulator]; {
		case call.Traits().Holistic == function.HolisticCollection:
			r.columns = s.share(collectionState, args)
		case !found:
			return nil, fmt.Errorf("internal error: no aggregate is named %s", call.Func)
		case call.Traits().Compensated:
			r.compensated, r.columns = true, s.share(compensatedState, args)
			if r.accumulator == function.AccumulatesMean {
				r.columns = slices.Concat(r.columns, s.share(countState, args))
			}
		case r.accumulator == function.AccumulatesMean:
			r.columns = slices.Concat(s.share(sumState, args), s.share(countState, args))
		case kind == momentsState:
			r.columns = s.share(kind, []*expr.Expr{args[0], args[len(args)-1]})
		default:
			r.columns = s.share(kind, args)
		}
		s.results = append(s.results, r)
	}
	return s, nil
}

// Filtered gives arguments that are NULL, and not evaluated, in the rows that fail filter.
func Filtered(args []*expr.Expr, filter *expr.Expr) []*expr.Expr {
	if filter == nil {
		return args
	}
	if len(args) == 0 {
		args = []*expr.Expr{expr.Const(types.BoolValue(true))}
	}
	filtered := make([]*expr.Expr, len(args))
	for i, arg := range args {
		filtered[i] = &expr.Expr{
			Op: expr.OpCase, Type: arg.Type, Args: []*expr.Expr{filter, arg, expr.Const(types.NullOf(arg.Type))},
		}
	}
	return filtered
}

// share finds or adds a state, and gives its columns.
func (s *Spec) share(kind stateKind, args []*expr.Expr) []int {
	wanted := state{kind: kind}
	for _, arg := range args {
		at := slices.IndexFunc(s.arguments, func(known *expr.Expr) bool { return expr.Equal(known, arg) })
		if at < 0 {
			at, s.arguments = len(s.arguments), append(s.arguments, arg)
		}
		wanted.inputs, wanted.input = append(wanted.inputs, at), args[0].Type
	}
	at := slices.IndexFunc(s.states, func(known state) bool {
		return known.kind == kind && slices.Equal(known.inputs, wanted.inputs)
	})
	if at < 0 {
		at, s.states = len(s.states), append(s.states, wanted)
		s.mergers = append(s.mergers, wanted.merger(len(s.Schema)-len(s.keys)))
		s.Schema = append(s.Schema, wanted.columns()...)
	}
	return s.mergers[at].inputs
}

// collects reports whether a group's states grow with its rows.
func (s *Spec) collects() bool {
	return slices.ContainsFunc(s.states, func(s state) bool { return s.kind == collectionState || s.kind == sketchState })
}

func (s *Spec) keyTypes() []types.Type { return s.Schema[:len(s.keys)] }
