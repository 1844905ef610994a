package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// splitOr filters each input of a join by what an OR over several inputs implies for it alone.
//
//	(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)      adds a.x IN (1, 3) to a, and b.y IN (2, 4) to b
//
// A pair that passes the OR passes all terms of one branch, and so those of its terms that read only
// a. The OR itself stays on the join.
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
		return only(branch.From(or.Origin).Conjuncts(), o.movable)
	})
	if implied := impliedOn(logical.Given(node), branches); implied != nil {
		return o.push(node, implied.Conjuncts())
	}
	return node
}

// impliedOn gives what holds of some columns if all terms of any one branch hold, or nil if nothing does.
func impliedOn(columns logical.ColumnSet, branches [][]*expr.Expr) *expr.Expr {
	alternatives := newTermSet()
	for _, branch := range branches {
		own := only(branch, columns.Covers)
		if len(own) == 0 {
			return nil
		}
		alternatives.add(expr.And(own...))
	}
	return foldNode(expr.Or(alternatives.list...)).From(alternatives.list[0].Conjuncts()[0].Origin)
}
