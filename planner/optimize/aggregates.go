package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// ignoresRepeats reports whether a call gives the same result however often each row comes.
func ignoresRepeats(call expr.Aggregate) bool {
	return call.Distinct || call.Traits().IgnoresRepeats()
}

// decomposable reports whether a call can be computed for parts of a group and then combined.
func decomposable(call expr.Aggregate) bool {
	traits := call.Traits()
	return traits.IgnoresRepeats() || traits.Decomposable() && !call.Distinct
}

// operands lists all that a call evaluates for a row.
func operands(call expr.Aggregate) []*expr.Expr {
	if call.Filter == nil {
		return call.Args
	}
	return append(slices.Clip(call.Args), call.Filter)
}

// twoLevels gathers the calls of an aggregate that is done in two steps, and
// the columns that must be computed from them afterwards.
type twoLevels struct {
	ids *logical.IDs
	// from is the origin of the aggregate that is being split.
	from origin.ID
	// early, if set, has the only columns that the first step sees. The second step tests any other conditions.
	early logical.ColumnSet
	// parts are computed for parts of each group; calls for the whole of it.
	parts, calls []expr.Aggregate
	columns      []expr.Column
	exprs        []*expr.Expr
}

// split computes a decomposable call in both steps.
func (s *twoLevels) split(call expr.Aggregate) {
	switch call.Distinct = false; call.Traits().Accumulator {
	case function.AccumulatesCount:
		s.compute(call.Output, zeroIfNull(expr.Cast(s.total(call), call.Output.Type)))
	case function.AccumulatesMean:
		sum, count := call, call
		sum.Func, sum.Output = "sum", expr.Column{Name: "sum", Type: types.Double}
		if t := call.Args[0].Type; t.IsExact() {
			sum.Output.Type = types.Decimal(types.MaxPrecision, int(t.Scale))
		}
		count.Func, count.Output = "count", expr.Column{Name: "count", Type: types.BigInt}
		s.compute(call.Output, quotient(s.total(sum), s.total(count)))
	default:
		args := []*expr.Expr{s.part(call)}
		s.calls = append(s.calls, expr.Aggregate{Func: call.Func, Args: args, Output: call.Output, Origin: call.Origin})
	}
}

// part finds or adds a call in the first step.
func (s *twoLevels) part(call expr.Aggregate) *expr.Expr {
	if s.early != nil && !all(operands(call), s.early.Covers) {
		return s.chosenPart(call)
	}
	at := slices.IndexFunc(s.parts, func(other expr.Aggregate) bool { return sameCall(other, call) })
	if at < 0 {
		call.Output = s.ids.Column(call.Output.Name, call.Output.Type)
		at, s.parts = len(s.parts), append(s.parts, call)
	}
	return expr.Ref(s.parts[at].Output)
}

// chosenPart moves a call's conditions to the second step: sum(CASE WHEN c THEN x END) becomes the sum of
// CASE WHEN c THEN sum(x) END. All rows of a part must agree on them. See lateConditions.
func (s *twoLevels) chosenPart(call expr.Aggregate) *expr.Expr {
	if filter := call.Filter; filter != nil {
		call.Filter, call.Output.Name = nil, call.Func
		return onlyWhere(filter, s.part(call))
	}
	choice := *call.Args[0]
	choice.Type, choice.Args = call.Output.Type, slices.Clone(choice.Args)
	for i, arg := range choice.Args {
		switch {
		case i%2 == 0 && i < len(choice.Args)-1:
		case isConst(arg) && arg.Value.Null:
			choice.Args[i] = null(choice.Type)
		default:
			call.Args, call.Output.Name = []*expr.Expr{arg}, call.Func
			choice.Args[i] = s.part(call)
		}
	}
	return &choice
}

// lateConditions divides what a call evaluates into the values that it takes in, and the conditions of its FILTER
// and CASE, which read other columns than the early ones.
func lateConditions(call expr.Aggregate, early logical.ColumnSet) (values, conditions []*expr.Expr) {
	if all(operands(call), early.Covers) {
		return operands(call), nil
	}
	if filter := call.Filter; filter != nil {
		call.Filter = nil
		values, conditions = lateConditions(call, early)
		return values, append(slices.Clip(conditions), filter)
	}
	choice := call.Args[0]
	if len(call.Args) > 1 || choice.Op != expr.OpCase || !all(choice.Branches(), early.Covers) {
		return call.Args, nil
	}
	for i := 0; i < len(choice.Args)-1; i += 2 {
		conditions = append(conditions, choice.Args[i])
	}
	return choice.Branches(), conditions
}

func sameCall(a, b expr.Aggregate) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct &&
		expr.Equal(a.Filter, b.Filter) && slices.EqualFunc(a.Args, b.Args, expr.Equal)
}

// total adds up the parts of a sum or a count.
func (s *twoLevels) total(call expr.Aggregate) *expr.Expr {
	output := s.ids.Column(call.Output.Name, call.Output.Type)
	if call.Traits().Counts() {
		output.Type = types.Decimal(types.MaxPrecision, 0)
	}
	args := []*expr.Expr{s.part(call)}
	s.calls = append(s.calls, expr.Aggregate{Func: "sum", Args: args, Output: output, Origin: call.Origin})
	return expr.Ref(output)
}

func (s *twoLevels) compute(column expr.Column, e *expr.Expr) {
	s.columns, s.exprs = append(s.columns, column), append(s.exprs, e)
}

// over builds the second step and what follows it.
func (s *twoLevels) over(input logical.Node, keys []expr.Column) logical.Node {
	aggregate := &logical.Aggregate{Input: input, Keys: keys, Calls: s.calls, Origin: s.from}
	if len(s.columns) == 0 {
		return aggregate
	}
	return extend(aggregate, s.columns, s.exprs)
}

func zeroIfNull(count *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCoalesce, Type: count.Type, Args: []*expr.Expr{count, expr.Const(types.IntValue(0))}}
}

// quotient divides a sum by a count, and rounds just as avg does.
func quotient(sum, count *expr.Expr) *expr.Expr {
	divide, err := function.Resolve("/", []types.Type{sum.Type, count.Type}, nil)
	if err != nil {
		panic(err) // Any two numbers can be divided.
	}
	return expr.Call(divide, expr.Cast(sum, divide.Params[0]), expr.Cast(count, divide.Params[1]))
}
