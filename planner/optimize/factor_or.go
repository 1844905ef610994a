package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// factorOr takes out of an OR the terms that all its branches have.
//
//	(a.k = b.k AND p) OR (a.k = b.k AND q)      →      a.k = b.k AND (p OR q)
//
// AND distributes over OR in three-valued logic too. Alone, the term can be a join's key or a scan's
// filter. It is then tested before the terms that guarded it, so it must be movable.
var factorOr = Rule{
	Name:        "factor_or",
	Description: "Take the conditions that all branches of an OR share out of it.",
	apply:       bottomUp(func(o *Optimizer, node logical.Node) logical.Node { return mapTerms(node, o.factor) }),
}

// mapTerms rewrites each term of a filter's or a join's condition.
func mapTerms(node logical.Node, rewrite func(*expr.Expr) *expr.Expr) logical.Node {
	switch node.(type) {
	case *logical.Filter, *logical.Join:
		return mapExprs(node, func(condition *expr.Expr) *expr.Expr {
			terms := condition.Conjuncts()
			if rewritten := mapSlice(terms, rewrite); !slices.Equal(rewritten, terms) {
				return expr.And(rewritten...)
			}
			return condition
		})
	}
	return node
}

// factor turns (a AND b) OR (a AND c) into a AND (b OR c).
func (o *Optimizer) factor(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpOr {
		return e
	}
	common := only(e.Args[0].Conjuncts(), o.movable)
	for _, branch := range e.Args[1:] {
		if common = only(common, newTermSet(branch.Conjuncts()...).implies); len(common) == 0 {
			return e
		}
	}
	factored := newTermSet(common...)
	branches := mapSlice(e.Args, func(branch *expr.Expr) *expr.Expr {
		return expr.And(only(branch.Conjuncts(), func(term *expr.Expr) bool { return !factored.implies(term) })...)
	})
	return foldNode(expr.And(append(common, foldNode(expr.Or(branches...)))...)).From(e.Origin)
}
