package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

var splitOr = Rule{
	Name:        "split_or",
	Description: "Filter each table by what an OR over several tables demands of it.",
	apply: bottomUp(func(o *Optimizer, node logical.Node) logical.Node {
		join, ok := node.(*logical.Join)
		if !ok || join.Kind != logical.Inner {
			return node
		}
		for _, term := range join.Condition.Conjuncts() {
			if term.Op == expr.OpOr {
				node = o.filterInputs(node, term)
			}
		}
		return node
	}),
}

// filterInputs puts what an OR implies on each input of a tree of inner joins.
func (o *Optimizer) filterInputs(node logical.Node, or *expr.Expr) logical.Node {
	if join, ok := node.(*logical.Join); ok && join.Kind == logical.Inner {
		return logical.MapChildren(node, func(child logical.Node) logical.Node { return o.filterInputs(child, or) })
	}
	branches := mapSlice(or.Args, func(branch *expr.Expr) []*expr.Expr {
		return slices.DeleteFunc(slices.Clone(branch.Conjuncts()), func(term *expr.Expr) bool { return !o.movable(term) })
	})
	if implied := impliedOn(logical.Given(node), branches); implied != nil {
		return o.push(node, implied.Conjuncts())
	}
	return node
}

// impliedOn gives what holds of some columns if all terms of any one branch hold, or nil if nothing does.
func impliedOn(columns logical.ColumnSet, branches [][]*expr.Expr) *expr.Expr {
	var alternatives []*expr.Expr
	for _, branch := range branches {
		own := slices.DeleteFunc(slices.Clone(branch), func(term *expr.Expr) bool { return !columns.Covers(term) })
		if len(own) == 0 {
			return nil
		}
		if alternative := expr.And(own...); !containsExpr(alternatives, alternative) {
			alternatives = append(alternatives, alternative)
		}
	}
	return foldNode(expr.Or(alternatives...))
}
