package optimize

import (
	"math"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// ordinaryMagnitude is how large the values of a column without statistics are taken to be.
const ordinaryMagnitude = 1e8

// movable reports whether an expression may be evaluated for rows that the
// query has ruled out: it gives the same value each time, and does not fail.
//
// Arithmetic fails only by overflow, and nearly every comparison of prices could
// overflow by its types alone. So it counts as safe when the ranges of its
// columns keep it in bounds.
func (o *Optimizer) movable(e *expr.Expr) bool {
	if e.Volatile() {
		return false
	}
	return o.cannotFail(e)
}

// Movable reports whether a condition may see rows that it did not see before.
func (o *Optimizer) Movable(e *expr.Expr) bool { return o.movable(e) }

func (o *Optimizer) cannotFail(e *expr.Expr) bool {
	if !e.Fallible() {
		return true
	}
	if !all(e.Args, o.cannotFail) {
		return false
	}
	if e.Op != expr.OpCall && e.Op != expr.OpCast || e.Op == expr.OpCall && !e.Func.Fallible {
		return true
	}
	if e.Op == expr.OpCast {
		alone := expr.Cast(expr.Ref(expr.Column{Type: e.Args[0].Type}), e.Type)
		if !alone.Fallible() {
			return true
		}
	}
	return o.magnitude(e) <= largest(e.Type)
}

// magnitude bounds the absolute value of arithmetic, and is infinite for anything else.
func (o *Optimizer) magnitude(e *expr.Expr) float64 {
	unbounded := math.Inf(1)
	switch {
	case e.Op == expr.OpConst && e.Value.Null:
		return 0
	case e.Op == expr.OpConst && e.Type.Kind == types.KindInterval:
		months, days, micros := types.UnpackInterval(e.Value.I128)
		return 31*math.Abs(float64(months)) + math.Abs(float64(days)) + math.Abs(float64(micros))/types.MicrosPerDay
	case !e.Type.IsNumeric() && !isMoment(e.Type), e.Op == expr.OpLocal:
		return unbounded
	case e.Op == expr.OpConst:
		if number, ok := estimate.Number(e.Value); ok {
			return inUnits(e.Type, math.Abs(number))
		}
		return unbounded
	case e.Op == expr.OpColumn:
		if column, _, found := o.Estimator.TableColumn(e.Column); found && column.Ranged {
			return inUnits(e.Type, max(-column.Low, column.High))
		}
		if isMoment(e.Type) {
			return largest(e.Type) / 2
		}
		return min(ordinaryMagnitude, largest(e.Type))
	case e.Op == expr.OpCast:
		return o.magnitude(e.Args[0])
	case e.Op == expr.OpCall:
		return o.magnitudeOfCall(e)
	}
	// Other operators pick among their operands.
	bound := 0.0
	for _, arg := range e.Args {
		if arg.Type.Kind != types.KindBoolean {
			bound = max(bound, o.magnitude(arg))
		}
	}
	return bound
}

func (o *Optimizer) magnitudeOfCall(e *expr.Expr) float64 {
	if e.Func.Gauge == function.GaugeMagnitude {
		return o.magnitude(e.Args[0]) + 1
	}
	switch e.Func.Growth {
	case function.GrowthSum:
		sum := 1.0
		for _, arg := range e.Args {
			sum += o.magnitude(arg)
		}
		return sum
	case function.GrowthProduct:
		return o.magnitude(e.Args[0]) * o.magnitude(e.Args[1])
	case function.GrowthQuotient, function.GrowthRemainder:
		if e.Type.IsFloat() {
			return o.magnitude(e.Args[0]) * ordinaryMagnitude
		}
		return o.magnitude(e.Args[0])
	}
	if !e.Func.Fallible {
		return min(ordinaryMagnitude, largest(e.Type))
	}
	return math.Inf(1)
}

func isMoment(t types.Type) bool {
	return t.Kind == types.KindDate || t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampTZ
}

// inUnits measures timestamps in days, as dates are.
func inUnits(t types.Type, magnitude float64) float64 {
	if isMoment(t) && t.Kind != types.KindDate {
		return magnitude / types.MicrosPerDay
	}
	return magnitude
}

// largest is a magnitude that a type is sure to hold.
func largest(t types.Type) float64 {
	const daysFromYearOneToEpoch = 719162
	switch {
	case t.Kind == types.KindSmallInt:
		return math.MaxInt16
	case t.Kind == types.KindInteger:
		return math.MaxInt32
	case t.Kind == types.KindBigInt:
		return 9e18
	case t.Kind == types.KindDecimal:
		return 0.9 * math.Pow10(int(t.Precision)-int(t.Scale))
	case t.Kind == types.KindReal:
		return math.MaxFloat32
	case t.Kind == types.KindDouble:
		return math.MaxFloat64
	case isMoment(t):
		return daysFromYearOneToEpoch
	}
	return -1
}
