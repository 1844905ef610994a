package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// pushThroughUnnest is push_filters at an Unnest. A term on the input's columns keeps or drops all of a row's elements,
// so it may go below. There it also meets the rows without elements, as it would below a join.
func (o *Optimizer) pushThroughUnnest(n *logical.Unnest, terms []*expr.Expr) logical.Node {
	input := logical.Given(n.Input)
	down, stay := o.divide(terms, func(term *expr.Expr) bool {
		return input.Covers(term) && !term.Volatile() &&
			(n.Outer || o.movable(term) || connectsCrossJoin(n.Input, term, nil))
	})
	pushed := withChildren(n, o.push(n.Input, down))
	if len(stay) > 0 {
		sunk := o.belowJoins(pushed)
		if slices.ContainsFunc(stay, func(term *expr.Expr) bool { return connectsCrossJoin(sunk, term, nil) }) {
			return o.push(sunk, stay)
		}
	}
	return logical.Filtered(pushed, stay)
}

// belowJoins moves an Unnest into that input of inner joins whose columns it reads. Each pair still comes once for
// each element. It saves a cross product where a table is joined to the elements, but written before them:
//
//	FROM products p, orders o, unnest(o.skus) s WHERE p.sku = s
func (o *Optimizer) belowJoins(node logical.Node) logical.Node {
	n, ok := node.(*logical.Unnest)
	if !ok {
		return node
	}
	join, ok := o.belowJoins(n.Input).(*logical.Join)
	args := n.Args()
	if !ok || join.Kind != logical.Inner || slices.ContainsFunc(args, (*expr.Expr).Volatile) ||
		join.Condition != nil && !all(args, o.movable) {
		return node
	}
	sides := join.Children()
	for i, side := range sides {
		if all(args, logical.Given(side).Covers) {
			sides[i] = o.belowJoins(withChildren(n, side))
			return join.WithChildren(sides)
		}
	}
	return node
}

// narrowUnnest is prune_columns at an Unnest. Every sequence counts towards the number of rows, but of lists that have
// one length, any one will do. The first is the whole list, and read_parts adds smaller ones after it.
func narrowUnnest(n *logical.Unnest, needed logical.ColumnSet) *logical.Unnest {
	narrow := n.WithSequences(func(s expr.Sequence) expr.Sequence {
		if s.Kind != expr.SequenceLists {
			return s
		}
		kept := positionsIn(s.Output, needed)
		if len(kept) == 0 {
			kept = []int{len(s.Output) - 1}
		}
		return expr.Sequence{Args: pick(s.Args, kept), Output: pick(s.Output, kept)}
	})
	if len(narrow.Added()) == len(n.Added()) {
		return n
	}
	return narrow
}
