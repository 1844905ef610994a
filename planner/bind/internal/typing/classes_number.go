package typing

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/dialect"
)

// maxRepeated bounds an expression that is written out again to find its class, as each level may double it.
const maxRepeated = 1000

// mayBeInteger reports whether a number is an integer in some rows.
func (t classes) mayBeInteger(e *expr.Expr) bool {
	return e.Type != types.Double || t.Facts(e).Class != AlwaysReal
}

// isInteger tests whether a number is an integer. Where nothing tells, a whole number is handed over.
func (t classes) isInteger(e *expr.Expr) *expr.Expr {
	n := t.noteOf(e)
	switch {
	case e.Type != types.Double || n.Class == AlwaysReal:
		return build.Boolean(t.mayBeInteger(e))
	case e.Volatile() || build.Size(e, maxRepeated) > maxRepeated:
		t.HandOver(sqlerr.ReasonMixedTypes, "an expression gives both integers and reals")
		return build.Boolean(false)
	case n.Class == IntegerOrReal && n.isInteger != nil:
		return n.isInteger()
	}
	whole := expr.Test(expr.OpEq, e, t.convert(t.convert(e, types.BigInt), types.Double))
	if n.Class == IntegerIfWhole {
		return whole
	}
	why := sqlerr.OnlySQLite(sqlerr.ReasonMixedTypes, "an expression gives both integers and reals")
	return build.Case(whole, expr.Call(function.HandOver(e.Type, types.Boolean, why), e), build.Boolean(false))
}

// integerIf marks a DOUBLE that is an integer where a test holds.
func (t classes) integerIf(e *expr.Expr, test func() *expr.Expr) *expr.Expr {
	return t.noted(e, note{Facts: Facts{Class: IntegerOrReal}, isInteger: test})
}

// Summed notes the class of a sum, which is an integer if all its terms are. all builds that test from the test of
// one term, and may be nil.
func (t *Typer) Summed(sum, term *expr.Expr, all func(test *expr.Expr) *expr.Expr) *expr.Expr {
	switch c := (classes{t}); {
	case !t.dialect.StorageClasses:
		return sum
	case sum.Type.Kind == types.KindDecimal:
		return expr.Cast(sum, types.BigInt)
	case t.Facts(term).Class == AlwaysReal:
		return sum
	case all == nil:
		return c.integerIf(sum, nil)
	default:
		return c.integerIf(sum, func() *expr.Expr {
			return all(build.OnlyIf(build.Not(build.IsNull(term)), c.Value(c.isInteger(term))))
		})
	}
}

// exact gives a number as a DOUBLE that has all the digits of an integer.
func (t classes) exact(e *expr.Expr) *expr.Expr {
	call := expr.Call(function.Exact(e.Type), e)
	if e.Op == expr.OpConst {
		return t.folded(call)
	}
	return call
}

// Shown gives a column of the query's result. Arithmetic in a DOUBLE must not have cost an integer its last digits.
func (t *Typer) Shown(column expr.Column) *expr.Expr {
	switch e := expr.Ref(column); {
	case column.Type == types.Null: // As in PostgreSQL, a column of bare NULLs is text.
		return expr.Cast(e, types.Text)
	case t.Facts(e).Class == IntegerOrReal:
		return classes{t}.exact(e)
	default:
		return e
	}
}

// asInteger gives the value of a number in the rows where it is an integer.
func (t classes) asInteger(e *expr.Expr) *expr.Expr {
	if e.Type == types.BigInt {
		return e
	}
	return t.convert(t.exact(e), types.BigInt)
}

// number gives an operand of arithmetic. Text counts as the number that it starts with.
func (t classes) number(at int, e *expr.Expr) *expr.Expr {
	if e = t.Value(e); e.Type.IsNumeric() || e.Type == types.Null {
		return e
	}
	text := t.folded(t.Cast(t.unguarded(e, types.Text), types.Text))
	isInteger := t.folded(t.Call(at, "is_integer", text))
	switch {
	case text.Op != expr.OpConst:
		return t.integerIf(t.exact(t.convert(text, types.Double)), func() *expr.Expr { return isInteger })
	case isInteger.Value.Bool:
		return t.convert(text, types.BigInt)
	}
	return t.convert(text, types.Double)
}

func (t classes) Unary(at int, operator string, operand *expr.Expr) *expr.Expr {
	switch facts := t.Facts(operand); operator {
	case "+":
		facts.Affinity = catalog.AffinityNone
		return t.With(operand, facts)
	case "-":
		return t.operate(at, "-", build.BigInt(0), operand)
	}
	return t.Call(at, operator, operand)
}

func (t classes) operate(at int, operator string, left, right *expr.Expr) *expr.Expr {
	switch operator {
	case "+", "-", "*", "/", "%":
	default:
		return t.call(at, operator, []*expr.Expr{left, right})
	}
	if operator == "-" && t.dialect.Tentative && t.isMoment(left) && t.isMoment(right) {
		t.Abandon(dialect.ErrNotMeant)
	}
	a, b := t.number(at, left), t.number(at, right)
	var result *expr.Expr
	switch {
	case isNull(a) || isNull(b):
		return build.Null(types.Null)
	case operator == "%":
		bound, err := t.resolve(operator, []types.Type{a.Type, b.Type}, nil)
		if err != nil {
			return t.FailWith(at, err)
		}
		result = expr.Call(bound, t.Cast(left, types.BigInt), t.Cast(right, types.BigInt))
	case a.Type == types.BigInt && b.Type == types.BigInt:
		return t.Call(at, operator, a, b)
	case !t.mayBeInteger(a) || !t.mayBeInteger(b):
		return t.Call(at, operator, t.Cast(a, types.Double), t.Cast(b, types.Double))
	default:
		result = t.Call(at, operator, t.Widen(a, types.Double), t.Widen(b, types.Double))
	}
	if result.Type != types.Double || !t.mayBeInteger(a) || !t.mayBeInteger(b) {
		return result
	}
	both := func() *expr.Expr { return expr.And(t.isInteger(a), t.isInteger(b)) }
	if operator == "/" {
		result = build.Case(both(), t.exact(t.Call(at, "/", t.asInteger(a), t.asInteger(b))), result)
	}
	return t.integerIf(result, both)
}

// isMoment reports whether a value is the text of a date.
func (t classes) isMoment(e *expr.Expr) bool {
	if e.Op == expr.OpConst && e.Type == types.Text {
		_, err := types.Parse(types.Timestamp, e.Value.Str)
		return err == nil && len(e.Value.Str) >= len("2024-06-01")
	}
	return t.Facts(e).Moment
}
