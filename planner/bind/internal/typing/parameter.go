package typing

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/syntax"
)

// Parameter gives the value of a parameter, as a literal would have it.
func (t *Typer) Parameter(n *syntax.Parameter) *expr.Expr {
	if n.Value == nil {
		return t.Fail(param.Missing(n.At, n.Spelling, n.Name))
	}
	value := t.Literal(n.Value)
	if n.Typed != "" {
		if t.typed == nil {
			t.typed = map[*expr.Expr]*expr.Expr{}
		}
		t.typed[value] = t.WrittenAt(n.At, build.Text(n.Typed))
	}
	return value
}

// asTyped puts a quoted string in the place of each parameter that only looks like a number or a boolean. It is for
// where neither would do: the 17 of --param code=17 is text when it meets text. It reports whether there was one.
func (t *Typer) asTyped(exprs []*expr.Expr) (_ []*expr.Expr, changed bool) {
	if !slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return t.typed[e] != nil }) {
		return exprs, false
	}
	return build.Map(exprs, func(e *expr.Expr) *expr.Expr {
		if text := t.typed[e]; text != nil {
			return text
		}
		return e
	}), true
}

// besideText is asTyped for values that must share a type, if one of them is text, a date or the like.
func (t *Typer) besideText(exprs []*expr.Expr) []*expr.Expr {
	takesNoNumber := func(e *expr.Expr) bool {
		return !e.Type.IsNumeric() && e.Type != types.Boolean && e.Type != types.Null && !t.IsLiteral(e)
	}
	if len(t.typed) > 0 && slices.ContainsFunc(exprs, takesNoNumber) {
		exprs, _ = t.asTyped(exprs)
	}
	return exprs
}
