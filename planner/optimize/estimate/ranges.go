package estimate

// The ranges of numbers and times: of a computed value, and of two columns that are compared.

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// arithmeticRange bounds a sum, a difference, a product or a quotient of numbers by interval arithmetic.
func arithmeticRange(input *Relation, e *expr.Expr) (low, high float64, ok bool) {
	switch {
	case !e.Type.IsNumeric():
		return 0, 0, false
	case e.Op == expr.OpConst:
		low, ok = Number(e.Value)
		return low, low, ok
	case e.Op == expr.OpColumn:
		c := input.Column(e.Column)
		return c.Low, c.High, c.Ranged
	case e.Op == expr.OpCast:
		return arithmeticRange(input, e.Args[0])
	case e.Op != expr.OpCall || len(e.Args) != 2:
		return 0, 0, false
	}
	a, b, hasFirst := arithmeticRange(input, e.Args[0])
	c, d, hasSecond := arithmeticRange(input, e.Args[1])
	switch trend := e.Func.Trend; {
	case !hasFirst || !hasSecond:
		return 0, 0, false
	case trend == function.TrendSum:
		low, high = a+c, b+d
	case trend == function.TrendDifference:
		low, high = a-d, b-c
	case trend == function.TrendProduct:
		low, high = min(a*c, a*d, b*c, b*d), max(a*c, a*d, b*c, b*d)
	case trend == function.TrendQuotient && c > 0:
		low, high = min(a/c, a/d), max(b/c, b/d)
	default:
		return 0, 0, false
	}
	const largest = 1e300
	return low, high, high-low < largest
}

// trendRange bounds a function of a date or a time that never falls, such as its year, by its results at the ends.
func trendRange(input *Relation, e *expr.Expr) (low, high float64, ok bool) {
	if e.Op != expr.OpCall && e.Op != expr.OpCast || len(e.Args) == 0 {
		return 0, 0, false
	}
	moment := e.Args[len(e.Args)-1]
	if moment.Op != expr.OpColumn || !moment.Type.HasDate() || !neverFalls(e) {
		return 0, 0, false
	}
	c := input.Column(moment.Column)
	at := func(end float64) (float64, bool) {
		value := expr.Const(types.Value{Type: moment.Type, I64: int64(end)})
		result, err := expr.Fold(e.Substitute(map[expr.ColumnID]*expr.Expr{c.ID: value}))
		if err != nil {
			return 0, false
		}
		return Number(result)
	}
	if !c.Ranged {
		return 0, 0, false
	}
	low, hasLow := at(c.Low)
	high, hasHigh := at(c.High)
	return low, high, hasLow && hasHigh && low <= high
}

// neverFalls is for a cast or a call whose last argument is a moment.
func neverFalls(e *expr.Expr) bool {
	switch {
	case e.Op == expr.OpCast:
		return e.Type.HasDate()
	case len(e.Args) == 1:
		return e.Func.Trend == function.TrendRises || e.Func.Trend == function.TrendDay
	case len(e.Args) > 2 || e.Args[0].Op != expr.OpConst:
		return false
	}
	return e.Func.Trend == function.TrendTruncation ||
		e.Func.Trend == function.TrendField && function.FieldRises(e.Args[0].Value.Str)
}

// excludes reports whether a value lies outside of the column's range.
func (c *Column) excludes(v types.Value) bool {
	if c.Text != nil && !v.Null {
		return v.Str < c.Text.Least || v.Str > c.Text.Greatest
	}
	at, ok := Number(v)
	return ok && c.Ranged && (at < c.Low || at > c.High)
}

// Overlap is the share of c's values that lie in the range of another column. It is 1 where that is not known, and
// never zero.
func (c *Column) Overlap(other *Column) float64 {
	if !c.Ranged || !other.Ranged || c.aimsAt(other) {
		return 1
	}
	return c.shareBetween(other.Low, other.High)
}

func (c *Column) shareBetween(low, high float64) float64 {
	const least = 1e-6
	common := min(c.High, high) - max(c.Low, low)
	switch {
	case common < 0:
		return least
	case c.High == c.Low:
		return 1
	}
	step := (c.High - c.Low) / max(c.Domain-1, 1)
	return (common + step) / (c.High - c.Low + step)
}

// aimsAt reports whether the few values that a filter left of c are presumed to lie in a far narrower column's range.
// A calendar may span centuries and the sales five years, but a query that picks one year picks one with sales.
func (c *Column) aimsAt(narrow *Column) bool {
	const narrower, slack = 4, 2
	return c.Ranged && narrow.Ranged && !c.Measured && c.Low <= narrow.Low && narrow.High <= c.High &&
		narrower*(narrow.High-narrow.Low) < c.High-c.Low &&
		narrower*narrow.Domain < c.Domain && c.Distinct <= slack*narrow.Domain
}

// Measure sets the range in which a column's values were found. Its domain keeps its density.
func (c *Column) Measure(low, high float64) {
	if c.Ranged && low <= c.High && c.Low <= high {
		c.Domain = max(1, c.Domain*c.shareBetween(low, high))
	}
	c.Ranged, c.Measured, c.Low, c.High = true, true, low, high
}

// orderShare is the share of pairs in which a value of a is below one of b, if their ranges settle that.
func orderShare(a, b *Column) (kept float64, settled bool) {
	switch {
	case !a.Ranged || !b.Ranged:
		return 0, false
	case a.High < b.Low:
		return (1 - a.NullFraction) * (1 - b.NullFraction), true
	}
	return 0, a.Low > b.High
}
