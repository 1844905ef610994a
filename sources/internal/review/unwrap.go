package review

// If f never falls as x rises, the values of x for which f(x) compares so with a constant are one range. Its ends are
// found by bisection, with the engine's own f. So the range is exact, whatever f does about rounding or the calendar.

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

var mirrored = map[expr.Op]expr.Op{
	expr.OpEq: expr.OpEq, expr.OpLt: expr.OpGt, expr.OpLe: expr.OpGe, expr.OpGt: expr.OpLt, expr.OpGe: expr.OpLe,
}

// unwrap restates a comparison of a function of one column as a range of that column, or gives nil.
func unwrap(filter *expr.Expr) (bare *expr.Expr, assumesISO bool) {
	if len(filter.Args) != 2 {
		return nil, false
	}
	f, op, constant := filter.Args[0], filter.Op, filter.Args[1]
	if f.Op == expr.OpConst {
		f, op, constant = constant, mirrored[op], f
	}
	if constant.Op != expr.OpConst || constant.Value.Null || f.Op == expr.OpColumn {
		return nil, false
	}
	compare := func(v types.Value) int { return types.Compare(v, constant.Value) }
	if prefix := filter.LikePrefix(); prefix != "" && constant.Value.Str == prefix+"%" {
		op = expr.OpEq
		compare = func(v types.Value) int { return strings.Compare(v.Str[:min(len(v.Str), len(prefix))], prefix) }
	} else if _, compares := mirrored[op]; !compares {
		return nil, false
	} else if length, cuts := prefixLength(f); cuts && f.Args[0].Op == expr.OpColumn && op == expr.OpEq {
		return startsWith(f.Args[0], constant.Value.Str, length), false
	}
	column := ascendingColumn(f)
	if column == nil {
		return nil, false
	}
	return rangeOf(f, column, op, compare), column.Type == types.Text
}

// prefixLength gives n for the first n characters of a text.
func prefixLength(e *expr.Expr) (length int64, cuts bool) {
	if e.Op != expr.OpCall || e.Type != types.Text || len(e.Args) < 2 || slices.ContainsFunc(e.Args[1:], isVariable) {
		return 0, false
	}
	length = e.Args[len(e.Args)-1].Value.I64
	switch e.Func.Trend {
	case function.TrendLeft:
		return length, length > 0
	case function.TrendSubstring:
		return length, length > 0 && len(e.Args) == 3 && e.Args[1].Value.I64 == 1
	}
	return 0, false
}

func isVariable(e *expr.Expr) bool { return e.Op != expr.OpConst }

func startsWith(column *expr.Expr, prefix string, length int64) *expr.Expr {
	last := len(prefix) - 1
	if column.Type != types.Text || int64(utf8.RuneCountInString(prefix)) != length || prefix[last] >= '~' {
		return nil
	}
	from, past := types.TextValue(prefix), types.TextValue(prefix[:last]+string(rune(prefix[last]+1)))
	return expr.And(expr.Test(expr.OpGe, column, expr.Const(from)), expr.Test(expr.OpLt, column, expr.Const(past)))
}

// ascendingColumn gives the one column of e, if e never falls as that rises. A text column counts only where e takes
// the day from it.
func ascendingColumn(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpColumn && (e.Type.IsInteger() || e.Type == types.Date || e.Type.IsTimestamp()) {
		return e
	}
	at := slices.IndexFunc(e.Args, isVariable)
	if at < 0 || slices.ContainsFunc(e.Args[at+1:], isVariable) {
		return nil
	}
	inner := e.Args[at]
	switch {
	case inner.Op == expr.OpColumn && inner.Type == types.Text && takesDay(e, at):
		return inner
	case !ascends(e, at):
		return nil
	}
	return ascendingColumn(inner)
}

func takesDay(e *expr.Expr, at int) bool {
	switch {
	case e.Op == expr.OpCast:
		return e.Type == types.Date
	case e.Op != expr.OpCall:
		return false
	case e.Func.FormatsTime:
		return len(e.Args) == 2 && strings.HasPrefix("%Y-%m-%d", e.Args[1-at].Value.Str)
	}
	return e.Func.Trend == function.TrendDay && len(e.Args) == 1
}

// ascends reports whether e never falls as one argument rises, while the others are constants.
func ascends(e *expr.Expr, at int) bool {
	from := e.Args[at].Type
	if e.Op == expr.OpCast {
		return from.IsNumeric() && e.Type.IsNumeric() || from.HasDate() && (e.Type.HasDate() || e.Type == types.Text)
	}
	if _, cuts := prefixLength(e); cuts || e.Op != expr.OpCall || len(e.Args) > 2 {
		return cuts && from == types.Text
	}
	if len(e.Args) == 1 {
		return e.Func.Trend == function.TrendRises || e.Func.Trend == function.TrendDay
	}
	other := e.Args[1-at].Value
	isPositive := other.Type.IsNumeric() && from.IsNumeric() && !strings.HasPrefix(other.String(), "-")
	// A month after the last days of January is one day, on which their hours are mixed.
	months, _, _ := types.UnpackInterval(other.I128)
	shifts := other.Type.IsNumeric() || other.Type == types.Interval && months == 0
	switch e.Func.Trend {
	case function.TrendTruncation:
		return at == 1
	case function.TrendField:
		return at == 1 && from.HasDate() && function.FieldRises(other.Str)
	case function.TrendStrftime:
		return strings.HasPrefix("%Y-%m-%d %H:%M:%S", other.Str) || strings.HasPrefix("%Y%m%d%H", other.Str)
	case function.TrendTemplate:
		isWhole := slices.Contains([]string{"YYYY", "YYYY-MM", "YYYY-MM-DD", "YYYYMM", "YYYYMMDD"}, other.Str)
		return from.HasDate() && isWhole
	case function.TrendSum:
		return shifts
	case function.TrendDifference:
		return shifts && at == 0
	case function.TrendProduct:
		return isPositive
	case function.TrendQuotient:
		return isPositive && at == 0
	}
	return false
}

// domain gives the whole numbers that stand for a column's values, and the value of each.
// Years have four digits, so that their text sorts as they do.
func domain(t types.Type) (low, high int64, value func(int64) types.Value) {
	const largest = 1 << 52
	value = func(i int64) types.Value { return types.Value{Type: t, I64: i} }
	low, high = types.DaysFromCivil(1200, 1, 1), types.DaysFromCivil(9000, 1, 1)
	switch {
	case t.IsInteger():
		low, high = t.IntegerRange()
		return max(low, -largest), min(high, largest), value
	case t.IsTimestamp():
		return low * types.MicrosPerDay, high * types.MicrosPerDay, value
	case t == types.Text:
		value = func(i int64) types.Value { return types.TextValue(types.Value{Type: types.Date, I64: i}.String()) }
	}
	return low, high, value
}

// rangeOf gives the condition on a column for which f compares by op. It is nil if f fails, or an end is not found.
func rangeOf(f, column *expr.Expr, op expr.Op, compare func(types.Value) int) *expr.Expr {
	low, high, value := domain(column.Type)
	failed := false
	firstFrom := func(sign int) int64 {
		first := low + int64(sort.Search(int(high-low), func(i int) bool {
			given := map[expr.ColumnID]*expr.Expr{column.Column: expr.Const(value(low + int64(i)))}
			result, err := expr.Fold(f.Substitute(given))
			failed = failed || err != nil || result.Null
			return failed || compare(result) >= sign
		}))
		failed = failed || first == low || first == high
		return first
	}
	equal, greater := firstFrom(0), firstFrom(1)
	bound := func(op expr.Op, at int64) *expr.Expr { return expr.Test(op, column, expr.Const(value(at))) }
	switch {
	case failed, op == expr.OpEq && equal == greater:
		return nil
	case op == expr.OpEq && equal+1 == greater && column.Type != types.Text:
		return bound(expr.OpEq, equal)
	case op == expr.OpEq:
		return expr.And(bound(expr.OpGe, equal), bound(expr.OpLt, greater))
	case op == expr.OpLt:
		return bound(expr.OpLt, equal)
	case op == expr.OpLe:
		return bound(expr.OpLt, greater)
	case op == expr.OpGt:
		return bound(expr.OpGe, greater)
	}
	return bound(expr.OpGe, equal)
}
