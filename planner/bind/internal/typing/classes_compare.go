package typing

import (
	"math"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog"
)

// SQLite compares in two steps. First an operand's affinity may convert the other operand: a numeric one turns text
// that looks like a number into that number, and that of text turns a number without an affinity into text. Then
// numbers come before all text, and text before all blobs.
//
// Both steps are decided here wherever types and constants allow, so that a scan gets a plain comparison.

// operand is one side of a comparison. If isNumber is set, the value is text that stands for a number in some rows.
type operand struct{ value, isNumber *expr.Expr }

// operand applies the affinity of the other side to a value.
func (t classes) operand(at int, e *expr.Expr, other catalog.Affinity) operand {
	e = t.Value(e)
	n := t.noteOf(e)
	if other == catalog.AffinityText && n.Affinity == catalog.AffinityNone && e.Type != types.Blob {
		return operand{value: t.folded(t.Cast(t.unguarded(e, types.Text), types.Text))}
	}
	o := operand{value: t.folded(t.unguarded(e, types.Text)), isNumber: n.isNumber}
	// Text that is stored under a numeric affinity is there because it does not look like a number.
	if other.IsNumeric() && !n.Affinity.IsNumeric() && e.Type == types.Text {
		o.isNumber = t.Call(at, "is_number", o.value)
	}
	switch {
	case o.isNumber == nil || o.value.Op != expr.OpConst:
		return o
	case t.Fold(at, o.isNumber).Bool:
		return operand{value: t.number(at, o.value)}
	}
	return operand{value: o.value}
}

func (t classes) compare(at int, op expr.Op, left, right *expr.Expr, collation string) *expr.Expr {
	a, b := t.operand(at, left, t.Facts(right).Affinity), t.operand(at, right, t.Facts(left).Affinity)
	return once(t.compareOperands(at, op, a, b, collation), a.value, b.value)
}

func (t classes) compareOperands(at int, op expr.Op, a, b operand, collation string) *expr.Expr {
	compare := func(a, b operand) *expr.Expr { return t.compareOperands(at, op, a, b, collation) }
	asNumber := func(o operand) operand { return operand{value: t.exact(t.convert(o.value, types.Double))} }
	// The engine's NaN is above all numbers, as text is. One value for each side keeps an equality a join's key.
	numberOrAbove := func(o operand) operand {
		above := build.OnlyIf(build.Not(build.IsNull(o.value)), real(math.NaN()))
		return operand{value: build.Case(o.isNumber, asNumber(o).value, above)}
	}
	switch {
	case a.isNumber != nil && b.value.Type.IsNumeric():
		return compare(numberOrAbove(a), b)
	case b.isNumber != nil && a.value.Type.IsNumeric():
		return compare(a, numberOrAbove(b))
	case a.isNumber != nil:
		return build.Case(a.isNumber, compare(asNumber(a), b), compare(operand{value: a.value}, b))
	case b.isNumber != nil:
		return build.Case(b.isNumber, compare(a, asNumber(b)), compare(a, operand{value: b.value}))
	}
	x, y := t.alike(a.value, b.value)
	return expr.Test(op, t.keyBy(at, collation, x), t.keyBy(at, collation, y))
}

// alike gives two values of one type that compare as the given ones do.
func (t classes) alike(a, b *expr.Expr) (x, y *expr.Expr) {
	switch {
	case a.Type == b.Type && a.Type != types.Null:
		return a, b
	case isNull(a) && isNull(b):
		return build.Null(types.BigInt), build.Null(types.BigInt)
	case isNull(a):
		return build.Null(b.Type), b
	case isNull(b):
		return a, build.Null(a.Type)
	case a.Type == types.BigInt && b.Type == types.Double:
		return t.integerAndReal(a, b)
	case a.Type == types.Double && b.Type == types.BigInt:
		y, x = t.integerAndReal(b, a)
		return x, y
	}
	return t.rank(a), t.rank(b)
}

func (t classes) integerAndReal(i, r *expr.Expr) (x, y *expr.Expr) {
	switch f := r.Value.F64; {
	case r.Op != expr.OpConst:
		return t.exact(i), r
	case f == math.Trunc(f) && math.Abs(f) < math.MaxInt64:
		return i, build.BigInt(int64(f))
	case math.Abs(f) == math.MaxInt64+1: // Large integers round to it.
		return t.exact(i), r
	}
	// Rounding cannot carry an integer past a fraction, nor past a number beyond all integers.
	return t.convert(i, types.Double), r
}

// rank is the place of a value's storage class among the others, or NULL.
func (t classes) rank(e *expr.Expr) *expr.Expr {
	rank := build.BigInt(int64(types.BoolToInt(!e.Type.IsNumeric()) + types.BoolToInt(e.Type == types.Blob)))
	return t.folded(expr.Call(function.IfPresent(e.Type, rank.Type), e, rank))
}

// listed strips an item of an IN list: only the subject has an affinity and a collation there.
func (t classes) listed(item *expr.Expr) *expr.Expr {
	return t.folded(t.With(item, t.Facts(item).OfResult()))
}

func (t classes) among(at int, subject *expr.Expr, constants []*expr.Expr) *expr.Expr {
	facts, left := t.Facts(subject), t.operand(at, subject, catalog.AffinityNone)
	var terms []*expr.Expr
	in := expr.Test(expr.OpIn, t.keyBy(at, facts.Collation, left.value))
	for _, constant := range constants {
		right := t.operand(at, constant, facts.Affinity)
		if x, y := t.alike(left.value, right.value); x == left.value && y.Op == expr.OpConst && left.isNumber == nil {
			in.List = append(in.List, t.Fold(at, t.keyBy(at, facts.Collation, y)))
		} else {
			terms = append(terms, t.compareOperands(at, expr.OpEq, left, right, facts.Collation))
		}
	}
	if len(in.List) > 0 {
		terms = append(terms, in)
	}
	return once(expr.Or(terms...), left.value)
}
