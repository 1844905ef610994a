package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// nullSafeKeys gives an equality that is written out to match NULLs the form that a join can hash and partition by.
//
//	a = b OR (a IS NULL AND b IS NULL)      →      a IS NOT DISTINCT FROM b
//
// The two are true for the same rows. Where just one value is NULL, the first is NULL and the second false, which is
// all one to a term of a condition.
var nullSafeKeys = Rule{
	Name:        "null_safe_keys",
	Description: "Read \"equal, or both NULL\" as one test, which can be a join's key.",
	apply:       bottomUp(func(_ *Optimizer, node logical.Node) logical.Node { return mapTerms(node, asNullSafe) }),
}

func asNullSafe(term *expr.Expr) *expr.Expr {
	if term.Op != expr.OpOr || len(term.Args) != 2 || term.Volatile() {
		return term
	}
	for i, equal := range term.Args {
		tested := allNull(term.Args[1-i])
		if equal.Op != expr.OpEq || len(tested) != 2 || equal.Args[0].Type.IsNested() {
			continue
		}
		a, b := equal.Args[0], equal.Args[1]
		if len(a.Columns()) > 0 && len(b.Columns()) > 0 &&
			(nullAlike(a, tested[0]) && nullAlike(b, tested[1]) || nullAlike(a, tested[1]) && nullAlike(b, tested[0])) {
			return expr.Test(expr.OpNotDistinct, a, b).From(term.Origin)
		}
	}
	return term
}

// allNull lists the values of which a test says that they are all NULL. It gives nil for any other test.
func allNull(test *expr.Expr) (values []*expr.Expr) {
	for _, term := range test.Conjuncts() {
		switch {
		case term.Op != expr.OpIsNull:
			return nil
		case term.Args[0].Op == expr.OpCoalesce:
			values = append(values, term.Args[0].Args...)
		default:
			values = append(values, term.Args[0])
		}
	}
	return values
}

// nullAlike reports whether two values differ at most by casts that neither make nor remove a NULL.
func nullAlike(a, b *expr.Expr) bool {
	uncast := func(e *expr.Expr) *expr.Expr {
		for e.Op == expr.OpCast && e.Args[0].Type.Layout() != types.LayoutString {
			e = e.Args[0]
		}
		return e
	}
	return expr.Equal(uncast(a), uncast(b))
}
