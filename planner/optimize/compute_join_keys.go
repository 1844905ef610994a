package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

var computeJoinKeys = Rule{
	Name:        "compute_join_keys",
	Description: "Compute the expressions that a join compares before it, so that they can be hashed.",
	Required:    true,
	apply: bottomUp(func(o *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Join)
		if !ok || n.Condition == nil {
			return node
		}
		left, right := logical.Given(n.Left), logical.Given(n.Right)
		keys, _ := n.HashKeys()
		hashed := len(keys) > 0
		join := *n
		terms := mapSlice(n.Condition.Conjuncts(), func(term *expr.Expr) *expr.Expr {
			// A key that can fail is computed for every row only if the join has no other.
			if _, _, plain := logical.ComparedColumns(term); plain || !n.NullAware && (!isKey(term, left, right) || hashed && !o.movable(term)) {
				return term
			}
			a, b := term.Args[0], term.Args[1]
			if right.Touches(a) || left.Touches(b) {
				a, b = b, a
			}
			join.Left, a = o.asColumn(join.Left, a)
			join.Right, b = o.asColumn(join.Right, b)
			hashed = true
			return expr.Test(term.Op, a, b)
		})
		if join == *n {
			return node
		}
		join.Condition = expr.And(terms...)
		return &join
	}),
}

// asColumn gives a node that also has the value of e as a column, and a reference to that.
func (o *Optimizer) asColumn(node logical.Node, e *expr.Expr) (logical.Node, *expr.Expr) {
	if e.Op == expr.OpColumn {
		return node, e
	}
	column := o.plan.IDs.Column(e.String(), e.Type)
	return o.compute(node, column, e), expr.Ref(column)
}

// compute adds a column, below joins where it can, so that they remain free to move.
func (o *Optimizer) compute(node logical.Node, column expr.Column, e *expr.Expr) logical.Node {
	if n, ok := node.(*logical.Join); ok && n.Kind != logical.Full && (n.Kind == logical.Inner && n.Condition == nil || o.movable(e)) {
		if logical.Given(n.Left).Covers(e) {
			return withChildren(n, o.compute(n.Left, column, e), n.Right)
		}
		if n.Kind == logical.Inner && logical.Given(n.Right).Covers(e) {
			return withChildren(n, n.Left, o.compute(n.Right, column, e))
		}
	}
	return mergeProjection(extend(node, []expr.Column{column}, []*expr.Expr{e}))
}
