package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/parse"
)

// isLiteral reports whether e is a quoted string as written, which takes its type from its surroundings.
func (b *binder) isLiteral(e *expr.Expr) bool {
	if e.Op != expr.OpConst || e.Type != types.Text {
		return false
	}
	_, written := b.places[e]
	return written
}

func isConstant(e *expr.Expr) bool {
	return e.Op != expr.OpColumn && (e.Op != expr.OpCall || !e.Func.Volatile) &&
		!slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isConstant(arg) })
}

func typesOf(exprs []*expr.Expr) []types.Type {
	return mapped(exprs, func(e *expr.Expr) types.Type { return e.Type })
}

func (b *binder) fold(at int, e *expr.Expr) types.Value {
	if e.Op == expr.OpConst {
		return e.Value
	}
	if b.err == nil {
		value, err := expr.Fold(e)
		if err == nil {
			return value
		}
		b.failWith(at, err)
	}
	return types.NullOf(e.Type)
}

// constant computes an expression that must not depend on a row. If t is Null, it keeps its own type.
func (b *binder) constant(n *parse.Node, t types.Type, what string, s *scope) types.Value {
	e := b.expression(n, s)
	if !isConstant(e) {
		b.fail(sqlerr.At(n.Location(), "%s must be a constant", what).WithHint("write its value, without columns or subqueries"))
		return types.NullOf(t)
	}
	if t != types.Null {
		e = b.convertTo(n.Location(), e, t)
	}
	return b.fold(n.Location(), e)
}

// convertTo is an explicit cast.
func (b *binder) convertTo(at int, e *expr.Expr, to types.Type) *expr.Expr {
	if !b.canCast(at, e.Type, to) {
		return null(to)
	}
	return b.cast(e, to)
}

func (b *binder) canCast(at int, from, to types.Type) bool {
	if from == to || function.CanCast(from, to) {
		return true
	}
	fault := sqlerr.At(at, "cannot cast %s to %s", from, to)
	switch {
	case from.IsNumeric() && (to == types.Date || to.IsTimestamp()):
		fault = fault.WithHint("to_timestamp(x) takes seconds since 1970")
	case to.IsNumeric() && (from == types.Date || from.IsTimestamp() || from == types.Interval):
		fault = fault.WithHint("extract(epoch FROM x) gives seconds")
	}
	b.fail(fault)
	return false
}

// cast converts a constant at once. A literal that does not convert is a fault
// in the query; any other failure waits until the value is needed.
func (b *binder) cast(e *expr.Expr, to types.Type) *expr.Expr {
	switch {
	case e.Type == to || e.Op != expr.OpConst || b.err != nil:
		return expr.Cast(e, to)
	case e.Value.Null:
		return null(to)
	case b.isLiteral(e):
		value, err := types.Parse(to, e.Value.Str)
		if err != nil {
			b.failWith(b.places[e], err)
			return null(to)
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

func (b *binder) castAll(args []*expr.Expr, to []types.Type) []*expr.Expr {
	cast := make([]*expr.Expr, len(args))
	for i, arg := range args {
		cast[i] = b.cast(arg, to[i])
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

// unify finds the type that values share, or reports the two that clash. It
// gives the values too, with a quoted number among numbers read as what it spells.
func (b *binder) unify(exprs []*expr.Expr) (common types.Type, values []*expr.Expr, clash *expr.Expr) {
	values = slices.Clone(exprs)
	hasBoolean := slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type == types.Boolean })
	hasText := slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type == types.Text && !b.isLiteral(e) })
	literals := false
	for i, e := range values {
		if b.isLiteral(e) {
			literals = true
			continue
		}
		// SQLite's users write 0 and 1 for false and true.
		if hasBoolean && e.Op == expr.OpConst && e.Type.IsInteger() && uint64(e.Value.I64) <= 1 {
			values[i] = b.cast(e, types.Boolean)
		}
		// In SQLite these give text, and are compared with columns of text.
		if hasText && e.Op == expr.OpCall && slices.Contains([]string{"date", "time", "datetime"}, e.Func.Name) {
			values[i] = b.cast(e, types.Text)
		}
		t, found := types.Common(common, values[i].Type)
		if !found {
			return common, values, e
		}
		common = t
	}
	if literals && common == types.Null {
		return types.Text, values, nil
	}
	for i := 0; literals && common.IsExact() && i < len(values); i++ {
		if !b.isLiteral(values[i]) {
			continue
		}
		if number, err := types.ParseNumber(values[i].Value.Str); err == nil {
			values[i] = expr.Const(number)
			common, _ = types.Common(common, number.Type)
		}
	}
	return common, values, nil
}

// merge casts the branches of a CASE, or the like, to one type.
func (b *binder) merge(at int, what string, exprs []*expr.Expr) []*expr.Expr {
	common, values, clash := b.unify(exprs)
	if clash != nil {
		b.fail(sqlerr.At(at, "%s types %s and %s cannot be matched", what, common, clash.Type).
			WithHint("convert one, as in CAST(%s AS %s)", label(clash.String()), common))
	}
	for _, e := range values {
		if !b.isLiteral(e) || !common.IsNumeric() {
			continue
		}
		if _, err := types.Parse(common, e.Value.Str); err != nil {
			b.fail(sqlerr.At(b.places[e], "%v", err).WithHint("the values of %s have one type: for text, write CAST(x AS TEXT) around the others", what))
		}
	}
	return mapped(values, func(e *expr.Expr) *expr.Expr { return b.cast(e, common) })
}

// comparable casts values so that they can be compared. Where it can, it
// converts the constants and leaves the rest alone, so that scans can use the test.
func (b *binder) comparable(at int, exprs []*expr.Expr) []*expr.Expr {
	if i := slices.IndexFunc(exprs, isStoredMoment); i >= 0 {
		// A text that the query builds, as with strftime('%Y-01-01', 'now'), is read like a literal.
		moment := exprs[i].Type
		exprs = mapped(exprs, func(e *expr.Expr) *expr.Expr {
			if e.Type == types.Text && e.Op == expr.OpCall {
				return b.cast(e, moment)
			}
			return e
		})
	}
	common, values, clash := b.unify(exprs)
	if clash != nil {
		b.fail(incomparable(at, exprs, common, clash))
	}
	variable := func(e *expr.Expr) bool { return e.Op != expr.OpConst }
	if i := slices.IndexFunc(values, variable); i >= 0 && common.IsExact() && values[i].Type.IsExact() && !slices.ContainsFunc(values[i+1:], variable) {
		narrow := values[i].Type
		if !slices.ContainsFunc(values, func(e *expr.Expr) bool {
			_, fits := exactly(e.Value, narrow)
			return !variable(e) && !e.Value.Null && !fits
		}) {
			common = narrow
		}
	}
	return mapped(values, func(e *expr.Expr) *expr.Expr {
		alike := e.Type.IsInteger() && common.IsInteger() ||
			e.Type.Kind == types.KindDecimal && common.Kind == types.KindDecimal && e.Type.Scale == common.Scale && e.Type.Layout() == common.Layout()
		if alike && variable(e) {
			return e
		}
		return b.cast(e, common)
	})
}

func isStoredMoment(e *expr.Expr) bool {
	return e.Op == expr.OpColumn && (e.Type == types.Date || e.Type.IsTimestamp())
}

func incomparable(at int, exprs []*expr.Expr, common types.Type, clash *expr.Expr) *sqlerr.Error {
	fault := sqlerr.At(at, "cannot compare values of types %s and %s", common, clash.Type)
	// Text is the likelier of the two to be in need of a cast.
	from, to := clash, common
	if common == types.Text {
		from, to = exprs[0], clash.Type
	}
	if !function.CanCast(from.Type, to) {
		return fault.WithHint("a date is written in quotes, as in DATE '2024-06-01'; CAST(x AS type) converts a value")
	}
	return fault.WithHint("write CAST(%s AS %s)", label(from.String()), to)
}
