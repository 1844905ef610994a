package typing

import (
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

func (t *Typer) number(n *syntax.Literal) *expr.Expr {
	if n.Kind == syntax.Integer {
		if i, err := strconv.Atoi(n.Text); err == nil {
			return build.Integer(i)
		}
	}
	digits := strings.ReplaceAll(n.Text, "_", "")
	if strings.ContainsAny(digits, "xXoObB") {
		if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return build.BigInt(i)
		}
		return t.Fail(sqlerr.At(n.At, "overflow: %s does not fit a BIGINT", digits))
	}
	value, err := types.ParseNumber(digits)
	if err != nil {
		return t.FailWith(n.At, types.CastError(types.TextValue(digits), types.Double, types.ErrRange))
	}
	return expr.Const(value)
}

// Convert is Cast, for types that may have no conversion.
func (t *Typer) Convert(at int, e *expr.Expr, to types.Type) *expr.Expr {
	if !t.dialect.StorageClasses && !t.canCast(at, e.Type, to) {
		return build.Null(to)
	}
	return t.Cast(e, to)
}

func (t *Typer) canCast(at int, from, to types.Type) bool {
	if from == to || function.CanCast(from, to) {
		return true
	}
	err := sqlerr.At(at, "cannot cast %s to %s", from, to)
	switch {
	case from.IsNumeric() && to.HasDate():
		err = err.WithHint("to_timestamp(x) takes seconds since 1970")
	case to.IsNumeric() && (from.HasDate() || from == types.Interval):
		err = err.WithHint("extract(epoch FROM x) gives seconds")
	}
	t.Fail(err)
	return false
}

// Cast converts a constant at once. A literal that does not convert is an error in the query.
// Any other failure waits until the value is needed.
func (t static) Cast(e *expr.Expr, to types.Type) *expr.Expr {
	switch {
	case e.Type == to || e.Op != expr.OpConst || t.Failed():
		return expr.Cast(e, to)
	case e.Value.Null:
		return build.Null(to)
	case t.IsLiteral(e):
		value, err := types.Parse(to, e.Value.Str)
		if err != nil {
			t.FailWith(t.Offset(e), err)
			return build.Null(to)
		}
		return expr.Const(value)
	}
	if value, fits := exactly(e.Value, to); fits {
		return expr.Const(value)
	}
	if value, err := expr.Fold(expr.Cast(e, to)); err == nil {
		return expr.Const(value)
	}
	return expr.Cast(e, to)
}

func (t *Typer) castAll(args []*expr.Expr, to []types.Type) []*expr.Expr {
	cast := make([]*expr.Expr, len(args))
	for i, arg := range args {
		cast[i] = t.Cast(arg, to[i])
	}
	return cast
}

// exactly converts an integer or a decimal to another such type, if nothing is lost.
func exactly(v types.Value, to types.Type) (types.Value, bool) {
	if !v.Type.IsExact() || !to.IsExact() {
		return v, false
	}
	from := int(v.Type.Scale)
	scaled, fits := types.Rescale(v.Unscaled(), from, int(to.Scale))
	if back, _ := types.Rescale(scaled, int(to.Scale), from); !fits || back != v.Unscaled() {
		return v, false
	}
	if to.Kind == types.KindDecimal {
		return types.DecimalValue(to, scaled), scaled.FitsPrecision(int(to.Precision))
	}
	low, high := to.IntegerRange()
	i := int64(scaled.Lo)
	return types.Value{Type: to, I64: i}, scaled.FitsInt64() && low <= i && i <= high
}

func (t static) ExplicitCast(n *syntax.Cast, value *expr.Expr) *expr.Expr {
	to, sizes := t.namedType(n.Type, value), n.Type.Sizes
	if to.IsTimestamp() && len(sizes) == 1 && sizes[0] > 6 {
		to = types.TimestampOf(to.IsZoned(), true)
	}
	if t.Failed() || !t.canCast(n.At, value.Type, to) {
		return build.Null(types.Null)
	}
	if units := n.Type.IntervalUnits; len(units) > 0 && t.IsLiteral(value) && isBareNumber(value.Value.Str) {
		value = t.WrittenAt(t.Offset(value), build.Text(value.Value.Str+" "+units[len(units)-1]))
	}
	switch {
	case to == types.Text && t.IsLiteral(value):
		value = build.Text(value.Value.Str)
	case to.IsTimestamp() && t.IsLiteral(value) && len(sizes) == 0 && !n.Try:
		value = t.timestampLiteral(value, to)
	case n.Try && value.Type != to:
		value = &expr.Expr{Op: expr.OpTryCast, Type: to, Args: []*expr.Expr{value}}
	default:
		value = t.Cast(value, to)
	}
	if (to.IsTimestamp() || to == types.Time) && len(sizes) == 1 && sizes[0] >= 0 && sizes[0] < 6 {
		return t.roundSeconds(n.At, value, sizes[0])
	}
	if to == types.Text && len(sizes) == 1 {
		return t.Call(n.At, "left", value, build.Integer(max(sizes[0], 0)))
	}
	return value
}

// isBareNumber tells the '3' of INTERVAL '3' MONTH from a text that has its own units, such as '1-6'.
func isBareNumber(literal string) bool {
	return strings.Trim(literal, " +-.0123456789") == "" && strings.LastIndexByte(strings.TrimSpace(literal), '-') <= 0
}

// roundSeconds applies the precision in TIMESTAMP(0).
func (t *Typer) roundSeconds(at int, moment *expr.Expr, places int) *expr.Expr {
	span := func(micros int64) *expr.Expr {
		return expr.Const(types.Value{Type: types.Interval, I128: types.PackInterval(0, 0, micros)})
	}
	unit, later := types.Pow10Int64(6-places), moment
	if moment.Type == types.Time {
		later = t.Call(at, "+", expr.Const(types.Value{Type: types.Date}), moment)
	}
	return t.Cast(t.Call(at, "date_bin", span(unit), t.Call(at, "+", later, span(unit/2))), moment.Type)
}

// namedType needs the value that is cast only for a bare NUMERIC.
func (t *Typer) namedType(n syntax.TypeName, value *expr.Expr) types.Type {
	if n.Parts != nil || n.Name == "struct" || n.Name == "map" {
		return t.nestedType(n)
	}
	if n.Name == "numeric" || n.Name == "decimal" || n.Name == "number" {
		return t.decimalType(n, value)
	}
	known := []string{"numeric", "decimal"}
	for _, entry := range t.dialect.Types {
		names := strings.Fields(entry.Names)
		if slices.Contains(names, n.Name) {
			return entry.Type
		}
		known = append(known, names...)
	}
	err := sqlerr.At(n.At, "type %q is not supported", n.Name)
	if nearest := parse.Nearest(n.Name, known); nearest != "" {
		t.Fail(err.WithHint("did you mean %s?", strings.ToUpper(nearest)))
		return types.Null
	}
	t.Fail(err.WithHint("use BOOLEAN, INTEGER, BIGINT, DECIMAL(p,s), DOUBLE, TEXT, BLOB, " +
		"DATE, TIME, TIMESTAMP, TIMESTAMPTZ, INTERVAL or UUID"))
	return types.Null
}

// decimalType gives a bare NUMERIC the value's own digits if they are known, and makes it a double if not.
func (t *Typer) decimalType(n syntax.TypeName, value *expr.Expr) types.Type {
	if len(n.Sizes) == 0 {
		own := value.Type
		if t.IsLiteral(value) {
			if number, err := types.ParseNumber(value.Value.Str); err == nil {
				own = number.Type
			}
		}
		if own.IsExact() {
			return own.AsDecimal()
		}
		return types.Double
	}
	precision, scale := n.Sizes[0], 0
	if len(n.Sizes) > 1 {
		scale = n.Sizes[1]
	}
	if len(n.Sizes) > 2 || precision < 1 || precision > types.MaxPrecision || scale < 0 || scale > precision {
		t.Fail(sqlerr.At(n.At, "DECIMAL(%d,%d) is not supported", precision, scale).
			WithHint("the precision is from 1 to %d, and the scale from 0 to the precision", types.MaxPrecision))
		return types.Null
	}
	return types.Decimal(precision, scale)
}
