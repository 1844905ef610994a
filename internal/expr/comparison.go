package expr

import (
	"math"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// test is a condition on the values of its operands.
type test struct {
	operands []*Expr
	// strict means that a row with a NULL operand does not pass, whatever run says of it.
	strict bool
	// run lists in out the rows that pass. Out may share the storage of rows.
	run func(args []function.Arg, rows, out []int32) []int32
}

// testOf gives the test for the rows where e is want.
func (c *compiler) testOf(e *Expr, want bool) test {
	if operand, r := c.rangeOf(e, want); r != nil {
		return r.test(operand)
	}
	switch e.Op {
	case OpEq, OpNe, OpLt, OpLe, OpGt, OpGe:
		return newComparison(e, want)
	case OpNotDistinct:
		return newNotDistinct(e, want)
	case OpIn:
		return newMembership(e, want)
	case OpIsNull:
		return test{operands: e.Args, run: func(args []function.Arg, rows, out []int32) []int32 {
			return selectNulls(args[0].Valid, want, rows, out)
		}}
	case OpNot:
		e, want = asBoolean(e.Args[0]), !want
	}
	return test{operands: []*Expr{e}, strict: true, run: func(args []function.Arg, rows, out []int32) []int32 {
		return out[:kernel.SelectFlagsAmong(args[0].Bool, want, rows, out)]
	}}
}

// selectNulls lists the rows for which being NULL is want.
func selectNulls(valid []uint64, want bool, rows, out []int32) []int32 {
	if valid == nil {
		return out[:copy(out, rows[:len(rows)*types.BoolToInt(!want)])]
	}
	kept := 0
	for first := 0; first < len(rows); first += 64 {
		part := rows[first:min(first+64, len(rows))]
		marks := vector.NullsAt(valid, part)
		if !want {
			marks ^= 1<<len(part) - 1
		}
		kept += kernel.KeepMarked(out[kept:], part, marks)
	}
	return out[:kept]
}

// relation is a comparison reduced to whether a = b, or a < b, is want.
type relation struct {
	a, b       *Expr
	less, want bool
}

func relationOf(e *Expr, want bool) relation {
	r := relation{
		a: e.Args[0], b: e.Args[1], less: e.Op >= OpLt && e.Op <= OpGe,
		want: want != (e.Op == OpNe || e.Op == OpLe || e.Op == OpGe),
	}
	if e.Op == OpGt || e.Op == OpLe {
		r.a, r.b = r.b, r.a
	}
	if r.a.Type == types.Null {
		r.a = Cast(r.a, r.b.Type)
	} else if r.b.Type == types.Null {
		r.b = Cast(r.b, r.a.Type)
	}
	return r
}

// valueRange is the integers, dates or unscaled decimals from low to high, or those outside.
type valueRange struct {
	low, high types.Int128
	outside   bool
}

// rangeOf describes the rows where e is want as a range, if e compares such a value with a constant.
func (c *compiler) rangeOf(e *Expr, want bool) (operand *Expr, _ *valueRange) {
	if e.Op < OpEq || e.Op > OpGe || c.unfolded {
		return nil, nil
	}
	r := relationOf(e, want)
	operand, limit := r.a, r.b
	flipped := c.facts.of(operand).constant()
	if flipped {
		operand, limit = limit, operand
	}
	if operand.Type.Layout() != types.LayoutInt64 && !isWideDecimal(operand.Type) || c.facts.of(operand).constant() ||
		!c.facts.of(limit).constant() {
		return nil, nil
	}
	value, err := c.fold(limit)
	if err != nil || value.Null {
		return nil, nil
	}
	x, step := value.Unscaled(), types.Widen(int64(types.BoolToInt(r.want)))
	switch {
	case !r.less:
		return operand, &valueRange{low: x, high: x, outside: !r.want}
	case r.want != flipped:
		return operand, &valueRange{low: types.Int128{Hi: math.MinInt64}, high: x.Sub(step)}
	}
	return operand, &valueRange{low: x.Add(step), high: types.Int128{Hi: math.MaxInt64}}
}

func (r *valueRange) intersect(other *valueRange) {
	if other.low.Cmp(r.low) > 0 {
		r.low = other.low
	}
	if other.high.Cmp(r.high) < 0 {
		r.high = other.high
	}
}

func (r *valueRange) test(operand *Expr) test { return test{[]*Expr{operand}, true, r.run} }

func (r *valueRange) run(args []function.Arg, rows, out []int32) []int32 {
	v := args[0]
	if v.Layout == types.LayoutInt128 {
		return selectWhere(rows, out, !r.outside, func(row int32) bool {
			return v.I128[row].Cmp(r.low) >= 0 && v.I128[row].Cmp(r.high) <= 0
		})
	}
	narrow := valueRange{low: types.Widen(math.MinInt64), high: types.Widen(math.MaxInt64)}
	if narrow.intersect(r); narrow.low.Cmp(narrow.high) > 0 {
		return out[:copy(out, rows[:len(rows)*types.BoolToInt(r.outside)])]
	}
	low, span := int64(narrow.low.Lo), narrow.high.Lo-narrow.low.Lo
	if r.outside {
		low, span = int64(narrow.high.Lo)+1, ^span-1
	}
	if len(rows) == len(v.I64) {
		return out[:kernel.SelectRange(v.I64, low, span, out)]
	}
	return out[:kernel.SelectRangeAmong(v.I64, low, span, rows, out)]
}

// selectWhere lists the rows for which holds gives want. It is small enough to be inlined with holds.
func selectWhere(rows, out []int32, want bool, holds func(row int32) bool) []int32 {
	kept := 0
	for _, row := range rows {
		out[kept] = row
		kept += types.BoolToInt(holds(row) == want)
	}
	return out[:kept]
}

// comparison compares two operands of any one type.
type comparison struct {
	relation
	widened vector.Vector
}

func newComparison(e *Expr, want bool) test {
	k := &comparison{relation: relationOf(e, want)}
	return test{[]*Expr{k.a, k.b}, true, k.run}
}

func (k *comparison) run(args []function.Arg, rows, out []int32) []int32 {
	a, b := args[0], args[1]
	if a.Layout != b.Layout {
		a.Vector, b.Vector = widen(a.Vector, &k.widened), widen(b.Vector, &k.widened)
	}
	aMask, bMask := maskOf(a), maskOf(b)
	switch a.Layout {
	case types.LayoutInt64:
		if k.less && len(rows) == len(a.I64) && len(rows) == len(b.I64) {
			return out[:kernel.SelectLess(a.I64, b.I64, k.want, out)]
		}
		return compareOrdered(k.relation, a.I64, b.I64, aMask, bMask, rows, out)
	case types.LayoutString:
		return compareOrdered(k.relation, a.Str, b.Str, aMask, bMask, rows, out)
	case types.LayoutFloat64:
		return compareFloats(k.relation, a.F64, b.F64, aMask, bMask, rows, out)
	case types.LayoutInt128, types.LayoutBool:
	}
	sign := -types.BoolToInt(k.less)
	return selectWhere(rows, out, k.want, func(row int32) bool {
		i, j := row&aMask, row&bMask
		switch {
		case a.Layout == types.LayoutBool:
			return types.BoolToInt(a.Bool[i])-types.BoolToInt(b.Bool[j]) == sign
		case a.Type == types.Interval:
			return types.IntervalSpan(a.I128[i]).Cmp(types.IntervalSpan(b.I128[j])) == sign
		}
		return a.I128[i].Cmp(b.I128[j]) == sign
	})
}

func compareOrdered[T int64 | string](r relation, a, b []T, aMask, bMask int32, rows, out []int32) []int32 {
	if r.less {
		return selectWhere(rows, out, r.want, func(row int32) bool { return a[row&aMask] < b[row&bMask] })
	}
	return selectWhere(rows, out, r.want, func(row int32) bool { return a[row&aMask] == b[row&bMask] })
}

// compareFloats has NaN equal itself and come last.
func compareFloats(r relation, a, b []float64, aMask, bMask int32, rows, out []int32) []int32 {
	if r.less {
		return selectWhere(rows, out, r.want, func(row int32) bool {
			x, y := a[row&aMask], b[row&bMask]
			return types.BoolToInt(x >= y)|types.BoolToInt(math.IsNaN(x)) == 0
		})
	}
	return selectWhere(rows, out, r.want, func(row int32) bool {
		x, y := a[row&aMask], b[row&bMask]
		return types.BoolToInt(x == y)|types.BoolToInt(math.IsNaN(x))&types.BoolToInt(math.IsNaN(y)) != 0
	})
}

// newNotDistinct relies on the slots of NULLs being equal.
func newNotDistinct(e *Expr, want bool) test {
	equal := newComparison(e, true)
	var same undecided
	return test{operands: equal.operands, run: func(args []function.Arg, rows, out []int32) []int32 {
		a, b := args[0], args[1]
		same.begin(rows, max(a.Len(), b.Len()))
		same.claim(equal.run(args, rows, same.scratch))
		return selectWhere(rows, out, want, func(row int32) bool {
			return same.claimed[row] && a.IsNull(int(row&maskOf(a))) == b.IsNull(int(row&maskOf(b)))
		})
	}}
}
