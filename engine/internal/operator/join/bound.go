package join

import (
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// A bound is an inequality between the two sides. Each side's value becomes a word of 64 bits, so that every bound
// reads "build word <= probe word".
//
// An exact bound compares one value of each side, and its words keep their order. A linear bound comes from arithmetic
// that mixes the sides, as in abs(a - b) <= 3. Its terms are moved to their sides and summed as doubles, and each sum
// is widened by more than rounding can have moved it. So it cannot overflow, and never rules out a pair that matches.

// bound says that the sum of the terms of both sides is at most zero.
type bound struct {
	terms [2][]term
	kind  boundKind
	// strict says that the words of an exact bound differ.
	strict bool
	// nullsFirst is for byOrder.
	nullsFirst bool

	// A linear bound's sum may be off by slack, and by that share of the magnitudes of its terms.
	slack, share float64
	// skipsNulls says that a NULL term leaves the bound open. rejectsNaN says that a NaN term fails it.
	skipsNulls, rejectsNaN bool
}

type boundKind uint8

const (
	byLinear boundKind = iota
	byExact
	// byUnequal is <>, which admits all words but the probe row's own.
	byUnequal
	// byOrder admits all rows, and only sorts them. It has no term of the probe side.
	byOrder
	// byNothing fills a place.
	byNothing
)

type term struct {
	value  *expr.Expr
	factor float64
}

// exactBound takes <, <= or <>. With above, the build side's value is the greater.
func exactBound(op expr.Op, values [2]*expr.Expr, above bool) bound {
	b, factor := bound{kind: byExact, strict: op == expr.OpLt}, 1.0
	if op == expr.OpNe {
		b.kind = byUnequal
	} else if above {
		factor = -1
	}
	b.terms = [2][]term{probeSide: {{values[probeSide], -factor}}, buildSide: {{values[buildSide], factor}}}
	return b
}

// descends reports whether the words fall as the build side's first value rises.
func (b bound) descends() bool { return b.terms[buildSide][0].factor < 0 }

// ranked gives the build side's value if it does not fit a word, so that its rank must stand for it.
func (b bound) ranked() *expr.Expr {
	if b.kind == byLinear || b.kind == byNothing {
		return nil
	}
	value := b.terms[buildSide][0].value
	if layout := value.Type.Layout(); layout != types.LayoutString && layout != types.LayoutInt128 {
		return nil
	}
	return value
}

// opposition is 2 if two bounds hold one value from both ends, and 1 if they at least point different ways.
func opposition(x, y bound) int {
	for own := range x.terms {
		for _, t := range x.terms[own] {
			if len(t.value.Columns()) > 0 && slices.ContainsFunc(y.terms[own], func(u term) bool {
				return t.factor*u.factor < 0 && expr.Equal(t.value, u.value)
			}) {
				return 2
			}
		}
	}
	return types.BoolToInt(x.descends() != y.descends())
}

// orderedBounds picks a first bound whose words follow a sort key, and a second, if it can on the same column.
func orderedBounds(key expr.SortKey, all []bound) []bound {
	factor := float64(1 - 2*types.BoolToInt(key.Descending))
	chosen := []bound{
		{kind: byOrder, nullsFirst: key.NullsFirst, terms: [2][]term{buildSide: {{expr.Ref(key.Column), factor}}}},
		{kind: byNothing},
	}
	for _, b := range all {
		switch {
		case b.kind == byUnequal:
		case b.follows(key.Column) && b.descends() == key.Descending:
			chosen[0] = b
		case chosen[1].kind == byNothing, b.follows(key.Column) && (b.kind == byExact || !chosen[1].follows(key.Column)):
			chosen[1] = b
		}
	}
	return chosen
}

// follows reports whether the build side's words never go against the order of a column, or its reverse.
func (b bound) follows(column expr.Column) bool {
	terms := b.terms[buildSide]
	return len(terms) == 1 && terms[0].value.Op == expr.OpColumn && terms[0].value.Column == column.ID &&
		(b.kind == byExact || !b.skipsNulls && column.Type.Layout() == types.LayoutInt64)
}

// linearBounds gives bounds that hold wherever lesser <= greater.
func (a *analysis) linearBounds(lesser, greater *expr.Expr) []bound {
	bounds := addBounds(a.lowerSums(lesser, 1), a.lowerSums(greater, -1))
	// NaN is above every other value, and arithmetic passes it on.
	belowNaN := greater.Op == expr.OpConst && !math.IsNaN(greater.Value.F64)
	for i := range bounds {
		bounds[i].rejectsNaN = belowNaN && !bounds[i].skipsNulls
	}
	return slices.DeleteFunc(bounds, func(b bound) bool {
		readsProbe := slices.ContainsFunc(b.terms[probeSide], func(t term) bool { return len(t.value.Columns()) > 0 })
		return !readsProbe || len(b.terms[buildSide]) == 0
	})
}

// lowerSums gives sums of terms, each at most factor times e. It gives none if e is not linear.
func (a *analysis) lowerSums(e *expr.Expr, factor float64) []bound {
	const mostFactor, doubleError, realError, underflow = 1e18, 0x1p-51, 0x1p-22, 1e-36
	size := math.Abs(factor)
	if a.givesUp(e) || unitOf(e.Type) == 0 || !(size <= mostFactor && size >= 1/mostFactor) {
		return nil
	}
	sums, rounding := a.operandSums(e, factor)
	for i := range sums {
		sums[i].slack += float64(size * (rounding + underflow))
		if sums[i].share += doubleError; e.Type.Kind == types.KindReal {
			sums[i].share += realError
		}
	}
	return sums
}

// operandSums is lowerSums, apart from the rounding of e's own result, which it gives in e's unit.
func (a *analysis) operandSums(e *expr.Expr, factor float64) (sums []bound, rounding float64) {
	if own, alone := a.sideOf(e); alone {
		var leaf bound
		leaf.terms[own] = []term{{e, factor}}
		return []bound{leaf}, 0
	}
	args := e.Args
	numeric := e.Type.IsNumeric() && !slices.ContainsFunc(args, func(arg *expr.Expr) bool { return !arg.Type.IsNumeric() })
	if e.Type.IsExact() {
		rounding = unitOf(e.Type)
	}
	if e.Op == expr.OpCast && numeric {
		return a.lowerSums(args[0], factor), rounding
	}
	if e.Op != expr.OpCall {
		return nil, 0
	}
	scales := numeric && e.Func.Precedence == function.PrecedenceProduct
	switch trend := e.Func.Trend; {
	case trend == function.TrendDifference && len(args) == 1:
		return a.lowerSums(args[0], -factor), 0
	case trend == function.TrendDifference && numeric:
		return addBounds(a.lowerSums(args[0], factor), a.lowerSums(args[1], -factor)), 0
	case trend == function.TrendDifference && args[0].Type == args[1].Type: // Two moments, or two intervals.
		return addBounds(a.lowerSums(args[0], factor), a.lowerSums(args[1], -factor)), 1
	case trend == function.TrendSum && numeric && len(args) == 2:
		return addBounds(a.lowerSums(args[0], factor), a.lowerSums(args[1], factor)), 0
	case trend == function.TrendProduct && scales && args[0].Op == expr.OpConst:
		return a.lowerSums(args[1], factor*numberOf(args[0])), rounding
	case trend == function.TrendProduct && scales:
		return a.lowerSums(args[0], factor*numberOf(args[1])), rounding
	case trend == function.TrendQuotient && scales:
		return a.lowerSums(args[0], factor/numberOf(args[1])), rounding
	}
	return a.gaugeSums(e, factor)
}

// gaugeSums is operandSums for the calls that are not arithmetic.
func (a *analysis) gaugeSums(e *expr.Expr, factor float64) (sums []bound, rounding float64) {
	const daysPerMonth, unitsOff = 365.2425 / 12, 2
	args, gauge := e.Args, e.Func.Gauge
	if e.Func.Trend == function.TrendField && function.FieldIsSeconds(args[0].Value.Str) {
		args, gauge = args[1:], function.GaugeSeconds
	}
	switch {
	case gauge == function.GaugeMagnitude && factor > 0:
		return append(a.lowerSums(args[0], factor), a.lowerSums(args[0], -factor)...), 0
	case gauge == function.GaugeGreatest && factor > 0, gauge == function.GaugeLeast && factor < 0:
		for _, arg := range args {
			sums = append(sums, a.lowerSums(arg, factor)...)
		}
		for i := range sums {
			sums[i].skipsNulls = true
		}
	case gauge == function.GaugeSeconds && isTimeBetween(args[0]):
		return a.lowerSums(args[0], factor/types.MicrosPerSecond), 0
	case gauge == function.GaugeUnits:
		months, days, micros := types.IntervalUnit(strings.ToLower(args[0].Value.Str))
		factor /= float64((float64(float64(months)*daysPerMonth)+float64(days))*types.MicrosPerDay) + float64(micros)
		return addBounds(a.lowerSums(args[2], factor), a.lowerSums(args[1], -factor)), unitsOff
	}
	return sums, 0
}

// isTimeBetween reports whether e is the difference of two moments. Such an interval has no months, whose length
// varies.
func isTimeBetween(e *expr.Expr) bool {
	return e.Type == types.Interval && e.Op == expr.OpCall && e.Func.Trend == function.TrendDifference &&
		e.Args[0].Type != types.Interval
}

// addBounds gives each sum of one list plus each of the other.
func addBounds(xs, ys []bound) (sums []bound) {
	const mostSums = 8
	for _, x := range xs {
		for _, y := range ys {
			sum := bound{slack: x.slack + y.slack, share: x.share + y.share, skipsNulls: x.skipsNulls || y.skipsNulls}
			for own := range sum.terms {
				sum.terms[own] = slices.Concat(x.terms[own], y.terms[own])
			}
			sums = append(sums, sum)
		}
	}
	return sums[:min(len(sums), mostSums)]
}

// unitOf is what one step of a stored value counts for in a sum, or zero if the type has no place in one.
// Dates are summed in days, and other times in microseconds.
func unitOf(t types.Type) float64 {
	switch {
	case t.Kind == types.KindDecimal:
		return math.Pow10(-int(t.Scale))
	case t.IsNano():
		return 1e-3
	case t.IsNumeric(), t.HasDate(), t.Kind == types.KindTime, t.Kind == types.KindInterval:
		return 1
	}
	return 0
}

// numberOf gives the value of a numeric constant, and NaN for anything else.
func numberOf(e *expr.Expr) float64 {
	switch {
	case e.Op != expr.OpConst || e.Value.Null:
		return math.NaN()
	case e.Type.IsFloat():
		return e.Value.F64
	case e.Type.Kind == types.KindDecimal:
		return types.DecimalToFloat(e.Value.Unscaled(), int(e.Type.Scale))
	}
	return float64(e.Value.I64)
}
