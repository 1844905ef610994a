package typing

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
)

// unify finds the type that values share, or else the value that clashes with those before it.
// It gives the values too, with a quoted number among numbers read as the number that it spells.
func (t *Typer) unify(exprs []*expr.Expr) (common types.Type, values []*expr.Expr, clash *expr.Expr) {
	values = slices.Clone(t.besideText(exprs))
	hasBoolean := slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type == types.Boolean })
	hasText := slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type == types.Text && !t.IsLiteral(e) })
	literals := false
	for i, e := range values {
		if t.IsLiteral(e) {
			literals = true
			continue
		}
		// SQLite's users write 0 and 1 for false and true.
		if hasBoolean && e.Op == expr.OpConst && e.Type.IsInteger() && uint64(e.Value.I64) <= 1 {
			values[i] = t.Cast(e, types.Boolean)
		}
		// They also compare date() with columns of text, since it gives text there.
		if hasText && e.Op == expr.OpCall && e.Func.TextInSQLite {
			values[i] = t.Cast(e, types.Text)
		}
		wider, found := types.Common(common, values[i].Type)
		if !found {
			return common, values, e
		}
		common = wider
	}
	if literals && common == types.Null {
		return types.Text, values, nil
	}
	for i := 0; literals && common.IsExact() && i < len(values); i++ {
		if !t.IsLiteral(values[i]) {
			continue
		}
		if number, err := types.ParseNumber(values[i].Value.Str); err == nil {
			values[i] = expr.Const(number)
			common, _ = types.Common(common, number.Type)
		}
	}
	return common, values, nil
}

// amongReals turns constant integers and decimals into REALs if all other values are REAL, as PostgreSQL and
// DuckDB do. As a double, 0.1 would differ from the REAL that was stored for 0.1.
func (t *Typer) amongReals(exprs []*expr.Expr) []*expr.Expr {
	isReal := func(e *expr.Expr) bool { return e.Type == types.Real }
	isNumber := func(e *expr.Expr) bool { return e.Type.IsExact() && build.IsConstant(e) }
	other := func(e *expr.Expr) bool { return !isReal(e) && !isNumber(e) && e.Type != types.Null && !t.IsLiteral(e) }
	if !slices.ContainsFunc(exprs, isReal) || slices.ContainsFunc(exprs, other) {
		return exprs
	}
	return build.Map(exprs, func(e *expr.Expr) *expr.Expr {
		if isNumber(e) {
			return t.Cast(e, types.Real)
		}
		return e
	})
}

func (t static) Merge(at int, what string, exprs []*expr.Expr) []*expr.Expr {
	common, values, clash := t.unify(t.amongReals(t.besideTextValues(exprs)))
	if clash != nil {
		t.Fail(sqlerr.At(at, "%s types %s and %s cannot be matched", what, common, clash.Type).
			WithHint("convert one, as in CAST(%s AS %s)", build.Label(clash.String()), common))
	}
	for _, e := range values {
		if !t.IsLiteral(e) || !common.IsNumeric() {
			continue
		}
		if _, err := types.Parse(common, e.Value.Str); err != nil {
			t.Fail(sqlerr.At(t.Offset(e), "%v", err).
				WithHint("the values of %s have one type: for text, write CAST(x AS TEXT) around the others", what))
		}
	}
	return build.Map(values, func(e *expr.Expr) *expr.Expr { return t.Cast(e, common) })
}

// comparable casts values so that they can be compared. Where it can, it converts the constants and leaves
// the rest alone, so that scans can use the test.
func (t *Typer) comparable(at int, exprs []*expr.Expr) []*expr.Expr {
	if i := slices.IndexFunc(exprs, isStoredMoment); i >= 0 {
		// A text that the query builds, as with strftime('%Y-01-01', 'now'), is read like a literal.
		moment := exprs[i].Type
		exprs = build.Map(exprs, func(e *expr.Expr) *expr.Expr {
			if e.Type == types.Text && e.Op == expr.OpCall {
				return t.Cast(e, moment)
			}
			return e
		})
	}
	common, values, clash := t.unify(t.besideTextValues(t.besideUUIDs(exprs)))
	if clash != nil {
		t.Fail(incomparable(at, exprs, common, clash))
	}
	if common.IsNano() && clash == nil {
		return t.comparableNanos(values, common)
	}
	common = narrowed(common, values)
	return build.Map(values, func(e *expr.Expr) *expr.Expr {
		if isVariable(e) && comparesAs(e.Type, common) {
			return e
		}
		return t.Cast(e, common)
	})
}

func isVariable(e *expr.Expr) bool { return e.Op != expr.OpConst }

// narrowed gives the type of the only value that is not a constant, if all the constants fit it, and else common.
func narrowed(common types.Type, values []*expr.Expr) types.Type {
	i := slices.IndexFunc(values, isVariable)
	if i < 0 || !common.IsExact() || !values[i].Type.IsExact() || slices.ContainsFunc(values[i+1:], isVariable) {
		return common
	}
	for _, e := range values {
		if _, fits := exactly(e.Value, values[i].Type); !isVariable(e) && !e.Value.Null && !fits {
			return common
		}
	}
	return values[i].Type
}

// comparesAs reports whether the evaluator compares two types without a cast.
func comparesAs(a, b types.Type) bool {
	decimals := a.Kind == types.KindDecimal && b.Kind == types.KindDecimal
	return a.IsInteger() && b.IsInteger() || decimals && a.Scale == b.Scale && a.Layout() == b.Layout()
}

func isStoredMoment(e *expr.Expr) bool {
	return e.Op == expr.OpColumn && e.Type.HasDate()
}

func incomparable(at int, exprs []*expr.Expr, common types.Type, clash *expr.Expr) *sqlerr.Error {
	err := sqlerr.At(at, "cannot compare values of types %s and %s", common, clash.Type)
	// If one operand is text, the hint casts that one, since text is the more likely to be of the wrong type.
	from, to := clash, common
	if common == types.Text {
		from, to = exprs[0], clash.Type
	}
	if !function.CanCast(from.Type, to) {
		return err.WithHint("a date is written in quotes, as in DATE '2024-06-01'; CAST(x AS type) converts a value")
	}
	return err.WithHint("write CAST(%s AS %s)", build.Label(from.String()), to)
}
