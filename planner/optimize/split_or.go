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
	columns := logical.SetOf(node.Columns())
	var branches []*expr.Expr
	for _, branch := range or.Args {
		own := slices.DeleteFunc(slices.Clone(branch.Conjuncts()), func(term *expr.Expr) bool { return !columns.Covers(term) || !o.movable(term) })
		if len(own) == 0 {
			return node
		}
		branches = append(branches, expr.And(own...))
	}
	return o.push(node, foldNode(expr.Or(branches...)).Conjuncts())
}
