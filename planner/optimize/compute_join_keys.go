package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// computeJoinKeys turns each side of a join's equality into a column, since a hash join compares only columns.
//
//	Join on lower(a.x) = b.y          Join on key = b.y
//	  Scan a                     →      Project lower(x) AS key
//	  Scan b                              Scan a
//	                                    Scan b
//
// An operand that reads one side has the same value in every pair that a row of that side is in.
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
			_, _, plain := logical.ComparedColumns(term)
			if plain || !n.NullAware && (!isKey(term, left, right) || hashed && !o.movable(term)) {
				return term
			}
			a, b := term.Args[0], term.Args[1]
			if right.Touches(a) || left.Touches(b) {
				a, b = b, a
			}
			join.Left, a = o.asColumn(join.Left, a.From(term.Origin))
			join.Right, b = o.asColumn(join.Right, b.From(term.Origin))
			hashed = true
			return expr.Test(term.Op, a, b).From(term.Origin)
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
	n, joins := node.(*logical.Join)
	if joins && n.Kind != logical.Full && (n.Kind == logical.Inner && n.Condition == nil || o.movable(e)) {
		// The left side is the deep one, so its columns are known by elimination.
		right := logical.Given(n.Right).With(n.Mark.ID)
		if !right.Touches(e) {
			return withChildren(n, o.compute(n.Left, column, e), n.Right)
		}
		if n.Kind == logical.Inner && right.Covers(e) {
			return withChildren(n, n.Left, o.compute(n.Right, column, e))
		}
	}
	return mergeProjection(extend(node, []expr.Column{column}, []*expr.Expr{e}))
}
