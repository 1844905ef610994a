package typing

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/dialect"
)

// The engine compares text by bytes. A collation is a function that gives a key, such as the text in lower case,
// whose bytes compare as the collation compares the text.

// Collated gives e with the collation that COLLATE names.
func (t *Typer) Collated(e *expr.Expr, collation string) *expr.Expr {
	facts := t.Facts(e)
	facts.Collation, facts.Explicit = collation, true
	return t.With(e, facts)
}

// collationOf picks the collation of a comparison, by SQLite's rule: the first that is explicit, or else the first.
func (t *Typer) collationOf(operands ...*expr.Expr) string {
	if i := slices.IndexFunc(operands, func(e *expr.Expr) bool { return t.Facts(e).Explicit }); i >= 0 {
		operands = operands[i:]
	}
	return t.firstCollation(operands)
}

func (t *Typer) firstCollation(values []*expr.Expr) string {
	for _, e := range values {
		if collation := t.Facts(e).Collation; collation != "" {
			return collation
		}
	}
	return ""
}

// Key gives the value by which e is sorted or grouped. It is e itself, unless e is text with a collation,
// or a nested value that holds intervals or floats.
func (t *Typer) Key(at int, e *expr.Expr) *expr.Expr { return t.keyBy(at, t.Facts(e).Collation, e) }

func (t *Typer) keyBy(at int, collation string, e *expr.Expr) *expr.Expr {
	if e.Type.IsNested() {
		return t.NestedKey(e)
	}
	if collation == "" || collation == dialect.Binary || e.Type != types.Text {
		return e
	}
	if collation == dialect.Lower {
		return t.folded(t.Call(at, "lower", e))
	}
	if key := function.CollationKey(collation); key != nil {
		return t.folded(expr.Call(key, e))
	}
	const message = "this text has the collation %s, which only its application knows"
	t.Fail(sqlerr.At(at, message, strings.ToUpper(collation)).WithHint("to compare its bytes, add COLLATE BINARY"))
	return e
}

// folded computes a call whose arguments are constants. One that fails waits until its value is needed.
func (t *Typer) folded(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpConst || t.Failed() || !build.IsConstant(e) {
		return e
	}
	if value, err := expr.Fold(e); err == nil {
		return t.Like(expr.Const(value), e)
	}
	return e
}
