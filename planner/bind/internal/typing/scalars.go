package typing

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
)

func hasType(exprs []*expr.Expr, t types.Type) bool {
	return slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Type == t })
}

// timestampLiteral reads TIMESTAMP '...', which rounds to microseconds. It keeps the text for withAllDigits.
func (t *Typer) timestampLiteral(literal *expr.Expr, to types.Type) *expr.Expr {
	if t.timestamps == nil {
		t.timestamps = map[int]string{}
	}
	t.timestamps[t.Offset(literal)] = literal.Value.Str
	return t.WrittenAt(t.Offset(literal), t.Cast(literal, to))
}

// withAllDigits reads such a literal again, in nanoseconds. It gives any other value as it is.
func (t *Typer) withAllDigits(e *expr.Expr) *expr.Expr {
	if text, found := t.timestamps[t.Offset(e)]; found && e.Op == expr.OpConst && e.Type.IsTimestamp() {
		if exact, err := types.TryParse(types.TimestampOf(e.Type.IsZoned(), true), text); err == nil {
			return expr.Const(exact)
		}
	}
	return e
}

// comparableNanos casts dates and timestamps, of which some are in nanoseconds, so that they can be compared.
//
// Nanoseconds reach only from 1677 to 2262, and a comparison with 9999-12-31 must not fail. So unless all other values
// are constants in that range, each becomes a wide number.
func (t *Typer) comparableNanos(values []*expr.Expr, common types.Type) []*expr.Expr {
	values = build.Map(values, func(e *expr.Expr) *expr.Expr {
		if !t.IsLiteral(e) {
			return t.withAllDigits(e)
		}
		if _, err := types.TryParse(common, e.Value.Str); err != nil {
			return t.Cast(e, types.TimestampOf(common.IsZoned(), false))
		}
		return t.Cast(e, common)
	})
	mayOverflow := func(e *expr.Expr) bool {
		if e.Type.IsNano() || e.Type == types.Null {
			return false
		}
		if !build.IsConstant(e) {
			return true
		}
		_, err := expr.Fold(expr.Cast(e, common))
		return err != nil
	}
	if !slices.ContainsFunc(values, mayOverflow) {
		return build.Map(values, func(e *expr.Expr) *expr.Expr { return t.Cast(e, common) })
	}
	return build.Map(values, func(e *expr.Expr) *expr.Expr { return t.applyToConstant(function.ExactNanos(e.Type), e) })
}

// applyToConstant calls a function that cannot fail, and at once if its argument is a constant.
func (t *Typer) applyToConstant(f *function.Bound, arg *expr.Expr) *expr.Expr {
	call := expr.Call(f, arg)
	if arg.Op == expr.OpConst {
		if value, err := expr.Fold(call); err == nil {
			return expr.Const(value)
		}
	}
	return call
}

// besideUUIDs reads text that is compared with a UUID as one, so that its spelling does not matter.
func (t *Typer) besideUUIDs(exprs []*expr.Expr) []*expr.Expr {
	if !hasType(exprs, types.UUID) {
		return exprs
	}
	return build.Map(exprs, func(e *expr.Expr) *expr.Expr {
		if e.Type == types.Text {
			return t.Cast(e, types.UUID)
		}
		return e
	})
}

// asText is for arguments that fit no form of a function. Some writers store text as bare bytes, and a UUID has one
// spelling, so both can stand for text.
func (t *Typer) asText(args []*expr.Expr) (_ []*expr.Expr, changed bool) {
	return build.Map(args, func(e *expr.Expr) *expr.Expr {
		switch e.Type {
		case types.Blob:
			return t.applyToConstant(function.BytesAsText(), e)
		case types.UUID:
			return t.Cast(e, types.Text)
		}
		return e
	}), hasType(args, types.Blob) || hasType(args, types.UUID)
}

// besideTextValues lets bare bytes be compared with text that is not a literal. A literal is read as bytes.
func (t *Typer) besideTextValues(exprs []*expr.Expr) []*expr.Expr {
	if slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Type == types.Text && !t.IsLiteral(e) }) {
		exprs, _ = t.asText(exprs)
	}
	return exprs
}
