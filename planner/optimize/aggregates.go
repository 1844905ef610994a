package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// decomposable reports whether a call can be computed for parts of a group and then combined.
func decomposable(call expr.Aggregate) bool {
	switch call.Func {
	case "min", "max", "any_value", "bool_and", "bool_or", "bit_and", "bit_or":
		return true
	case "count", "sum", "bit_xor":
		return !call.Distinct
	}
	return false
}

// secondLevel gathers the calls of an aggregate that combines partial results,
// and the columns that must be computed from them afterwards.
type secondLevel struct {
	ids     *logical.IDs
	calls   []expr.Aggregate
	columns []expr.Column
	exprs   []*expr.Expr
}

// split gives the call that computes a decomposable call for a part of a group,
// and adds the one that combines the parts.
func (s *secondLevel) split(call expr.Aggregate) expr.Aggregate {
	part := call
	part.Output = s.ids.Column(call.Output.Name, call.Output.Type)
	combine := expr.Aggregate{Func: call.Func, Args: []*expr.Expr{expr.Ref(part.Output)}, Output: call.Output}
	if call.Func == "count" {
		combine.Func, combine.Output = "sum", s.ids.Column(call.Output.Name, types.Decimal(types.MaxPrecision, 0))
		s.compute(call.Output, zeroIfNull(expr.Cast(expr.Ref(combine.Output), call.Output.Type)))
	}
	s.calls = append(s.calls, combine)
	return part
}

func (s *secondLevel) compute(column expr.Column, e *expr.Expr) {
	s.columns, s.exprs = append(s.columns, column), append(s.exprs, e)
}

// over builds the aggregate and what follows it.
func (s *secondLevel) over(input logical.Node, keys []expr.Column) logical.Node {
	aggregate := &logical.Aggregate{Input: input, Keys: keys, Calls: s.calls}
	if len(s.columns) == 0 {
		return aggregate
	}
	return extend(aggregate, s.columns, s.exprs)
}

func zeroIfNull(count *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCoalesce, Type: count.Type, Args: []*expr.Expr{count, expr.Const(types.IntValue(0))}}
}
