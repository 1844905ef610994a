package typing

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/syntax"
)

// classes is SQLite's type system, on an engine that has one type for each expression.
//
// In SQLite each value has a storage class: integer, real, text or blob. Nearly always all the values of an
// expression share one, and that is its type here: BIGINT, DOUBLE, TEXT or BLOB. A condition stays a BOOLEAN until it
// is used as a value. Two mixtures are common enough to be followed row by row, through the notes on their nodes:
//
//   - Integers among reals are a DOUBLE. The difference shows only in division and in text.
//   - A number or text out of JSON is a TEXT.
//
// Any other mixture is handed over to SQLite.
type classes struct{ *Typer }

func (t classes) Literal(n *syntax.Literal) *expr.Expr {
	switch n.Kind {
	case syntax.Integer, syntax.Number:
		return t.numberLiteral(n)
	case syntax.String:
		return build.Text(n.Text)
	default:
		return static(t).Literal(n)
	}
}

func (t classes) numberLiteral(n *syntax.Literal) *expr.Expr {
	if i, err := strconv.ParseInt(n.Text, 10, 64); err == nil {
		return build.BigInt(i)
	}
	unsigned, negative := strings.CutPrefix(n.Text, "-")
	if digits, isHex := strings.CutPrefix(unsigned, "0x"); isHex {
		if bits, err := strconv.ParseUint(digits, 16, 64); err == nil && negative {
			return build.BigInt(-int64(bits))
		} else if err == nil {
			return build.BigInt(int64(bits))
		}
	} else if f, err := strconv.ParseFloat(n.Text, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return real(f)
	}
	return t.Fail(sqlerr.At(n.At, "syntax error: %s is not a number", n.Text))
}

func real(f float64) *expr.Expr { return expr.Const(types.DoubleValue(f)) }

func isNull(e *expr.Expr) bool { return e.Type == types.Null || e.Op == expr.OpConst && e.Value.Null }

// Value also gives a column of another source the class and the affinity that it would have in a SQLite file.
func (t classes) Value(e *expr.Expr) *expr.Expr {
	facts, to := t.Facts(e), types.Text
	switch from := e.Type; {
	case slices.Contains([]types.Type{types.Null, types.BigInt, types.Double, types.Text, types.Blob}, from):
		return e
	case from == types.Boolean || from.IsInteger():
		to = types.BigInt
	case from == types.Real:
		to = types.Double
	case from.IsNumeric():
		to, facts.Class = types.Double, IntegerIfWhole
	}
	return t.With(static(t).Cast(e, to), facts)
}

// Cast converts as CAST does, which never fails.
func (t classes) Cast(e *expr.Expr, to types.Type) *expr.Expr {
	if e.Type == to {
		return e
	}
	e = t.Value(e)
	switch n := t.noteOf(e); {
	case e.Type == to:
		return e
	case isNull(e):
		return build.Null(to)
	case n.text != nil && to == types.BigInt:
		isReal := expr.And(n.isNumber, build.Not(t.Call(sqlerr.NoPlace, "is_integer", n.text)))
		return build.Case(isReal, t.convert(t.convert(n.text, types.Double), to), t.convert(n.text, to))
	case n.text != nil:
		return t.convert(n.text, to)
	case n.Class != AlwaysReal && to != types.BigInt:
		return build.Case(t.isInteger(e), t.convert(t.asInteger(e), to), t.convert(e, to))
	}
	return t.convert(e, to)
}

// convert is Cast by the types alone.
func (t classes) convert(e *expr.Expr, to types.Type) *expr.Expr {
	switch {
	case e.Type == to:
		return e
	case e.Type == types.BigInt && to == types.Double:
		return static(t).Cast(e, to)
	case e.Op == expr.OpConst:
		return t.folded(expr.Call(function.SQLiteCast(e.Type, to), e))
	}
	return expr.Call(function.SQLiteCast(e.Type, to), e)
}

// affinityOf follows SQLite's rules for the name of a type.
func affinityOf(name string) (catalog.Affinity, types.Type) {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("int"):
		return catalog.AffinityInteger, types.BigInt
	case has("char", "clob", "text"):
		return catalog.AffinityText, types.Text
	case has("blob"):
		return catalog.AffinityBlob, types.Blob
	case has("real", "floa", "doub"):
		return catalog.AffinityReal, types.Double
	}
	return catalog.AffinityNumeric, types.Double
}

func (t classes) ExplicitCast(n *syntax.Cast, value *expr.Expr) *expr.Expr {
	value = t.Value(value)
	old := t.noteOf(value)
	affinity, to := affinityOf(n.Type.Name)
	result := note{Facts: Facts{Affinity: affinity, Collation: old.Collation, Explicit: old.Explicit}}
	switch {
	case isNull(value):
		value = build.Null(types.Null)
	case to == types.BigInt && value.Type == to && value.Op == expr.OpColumn:
		// The column may hold a 2.5 that no sample has met. Without the cast, an index would not find that as 2.
		value = expr.Call(function.SQLiteCast(to, to), value)
	case affinity != catalog.AffinityNumeric:
		value = t.Cast(t.unguarded(value, to), to)
	case value.Type.IsNumeric():
		result.Class, result.isInteger = old.Class, old.isInteger
	case old.text != nil:
		value, result.Class = t.exact(t.Cast(value, to)), IntegerOrReal
	default:
		value, result.Class = t.exact(t.Cast(value, to)), IntegerIfWhole
	}
	return t.noted(value, result)
}

// unguarded gives the text of a value out of JSON, where a number would be converted to text anyway.
func (t classes) unguarded(e *expr.Expr, to types.Type) *expr.Expr {
	if text := t.noteOf(e).text; text != nil && to == types.Text {
		return text
	}
	return e
}

// Presence gives a value that is NULL exactly where e is.
func (t *Typer) Presence(e *expr.Expr) *expr.Expr { return classes{t}.unguarded(e, types.Text) }

func (t classes) Truth(_ int, _ string, e *expr.Expr) *expr.Expr {
	switch {
	case e.Type == types.Boolean:
		return e
	case e.Op == expr.OpCast && e.Args[0].Type == types.Boolean:
		return e.Args[0]
	case isNull(e):
		return build.Null(types.Boolean)
	}
	if e = t.Value(e); e.Type != types.BigInt {
		e = t.Cast(e, types.Double)
	}
	return t.folded(expr.Test(expr.OpNe, e, expr.Const(types.Value{Type: e.Type})))
}

func (t classes) Common(a, b types.Type) (types.Type, bool) {
	switch {
	case a == b || b == types.Null:
		return a, true
	case a == types.Null:
		return b, true
	case a.IsNumeric() && b.IsNumeric():
		return types.Double, true
	}
	t.HandOver(sqlerr.ReasonMixedTypes, "an expression gives values of several types")
	return a, true
}

func (t classes) Merge(_ int, _ string, exprs []*expr.Expr) []*expr.Expr {
	exprs, common := build.Map(exprs, t.Value), types.Null
	if slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Type.IsNumeric() && !isNull(e) }) {
		exprs = build.Map(exprs, t.besideNumber)
	}
	for _, e := range exprs {
		if !isNull(e) {
			common, _ = t.Common(common, e.Type)
		}
	}
	return build.Map(exprs, func(e *expr.Expr) *expr.Expr { return t.Widen(e, common) })
}

func (t classes) Widen(e *expr.Expr, to types.Type) *expr.Expr {
	switch {
	case e.Type == to:
		return e
	case e.Type == types.BigInt && to == types.Double && !isNull(e):
		return t.With(t.exact(e), Facts{Class: IntegerIfWhole})
	}
	// It is NULL, or the query has been handed over.
	return build.Null(to)
}

// ClassOf gives the class of a value that may be any of several.
func (t *Typer) ClassOf(values ...*expr.Expr) Class {
	var seen [IntegerOrReal + 1]bool
	for _, e := range values {
		// A NULL or a fraction suits every class.
		if !isNull(e) && (e.Op != expr.OpConst || e.Value.F64 == math.Trunc(e.Value.F64)) {
			seen[t.Facts(e).Class] = true
		}
	}
	switch {
	case seen[IntegerOrReal] || seen[IntegerIfWhole] && seen[AlwaysReal]:
		return IntegerOrReal
	case seen[IntegerIfWhole]:
		return IntegerIfWhole
	}
	return AlwaysReal
}

// choice notes the class of a CASE or a COALESCE, which follows that of the branch that is taken.
func (t *Typer) choice(e *expr.Expr) *expr.Expr {
	if e.Type != types.Double || e.Op != expr.OpCase && e.Op != expr.OpCoalesce {
		return e
	}
	var conditions, results []*expr.Expr
	for i, arg := range e.Args {
		switch {
		case e.Op == expr.OpCoalesce:
			conditions, results = append(conditions, build.Not(build.IsNull(arg))), append(results, arg)
		case i%2 == 0 && i+1 < len(e.Args):
			conditions = append(conditions, arg)
		default:
			results = append(results, arg)
		}
	}
	class := t.ClassOf(results...)
	if class == AlwaysReal {
		return e
	}
	return t.noted(e, note{Facts: Facts{Class: class}, isInteger: func() *expr.Expr {
		return caseOf(conditions[:len(results)-1], build.Map(results, classes{t}.isInteger))
	}})
}
