package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// wideKeyBytes is the width of keys from which grouping by them costs far more than by an id.
const wideKeyBytes = 32

// joinedLate rearranges inner joins so that the inputs that only add wide keys,
// such as a customer's name and address, are joined last. It gives the joins of
// the other inputs as rest, or nil if no input is of that kind.
func (o *Optimizer) joinedLate(joins logical.Node, keys, arguments logical.ColumnSet) (whole, rest logical.Node) {
	inputs, terms := innerJoins(joins)
	if slices.ContainsFunc(terms, func(term *expr.Expr) bool { return !o.movable(term) }) {
		return nil, nil
	}
	var late []logical.Node
	rest, width := joins, 0.0
	for i := 0; i < len(inputs) && len(inputs) > 2; i++ {
		input, columns := inputs[i], logical.Given(inputs[i])
		added := textWidth(o.Estimator.Of(input), keys.Keep(input.Columns()))
		if added == 0 || len(arguments.Keep(input.Columns())) > 0 {
			continue
		}
		read := logical.ColumnSet(nil).WithReads(only(terms, columns.Touches)...)
		partners := only(inputs, func(other logical.Node) bool {
			return other != input && len(read.Keep(other.Columns())) > 0
		})
		// Taking out an input that links two others would leave a cross product.
		if len(partners) != 1 {
			continue
		}
		late, width, rest = append(late, input), width+added, withoutInput(rest, input, columns)
		inputs, terms = innerJoins(rest)
		i = -1
	}
	if width < wideKeyBytes {
		return nil, nil
	}
	whole = rest
	_, terms = innerJoins(joins)
	for _, input := range slices.Backward(late) {
		join := &logical.Join{Kind: logical.Inner, Left: whole, Right: input, Origin: logical.OriginOf(joins)}
		columns, joined := logical.Given(input), logical.Given(join)
		join.Condition = conjunction(only(only(terms, columns.Touches), joined.Covers))
		whole = join
	}
	return whole, rest
}

// textWidth adds up the widths of the text columns among keys.
func textWidth(rows *estimate.Relation, keys []expr.Column) (width float64) {
	for _, key := range keys {
		if key.Type.Layout() == types.LayoutString {
			width += rows.Column(key.ID).Width
		}
	}
	return width
}

// innerJoins takes a tree of inner joins apart.
func innerJoins(node logical.Node) (inputs []logical.Node, terms []*expr.Expr) {
	n, ok := node.(*logical.Join)
	if !ok || n.Kind != logical.Inner {
		return []logical.Node{node}, nil
	}
	left, leftTerms := innerJoins(n.Left)
	right, rightTerms := innerJoins(n.Right)
	return append(left, right...), slices.Concat(leftTerms, rightTerms, n.Condition.Conjuncts())
}

// withoutInput takes an input out of a tree of inner joins, with the conditions on its columns.
func withoutInput(node, input logical.Node, columns logical.ColumnSet) logical.Node {
	n, ok := node.(*logical.Join)
	if !ok || n.Kind != logical.Inner {
		return node
	}
	others := slices.DeleteFunc(slices.Clone(n.Condition.Conjuncts()), columns.Touches)
	switch input {
	case n.Left:
		return logical.Filtered(n.Right, others)
	case n.Right:
		return logical.Filtered(n.Left, others)
	}
	left, right := withoutInput(n.Left, input, columns), withoutInput(n.Right, input, columns)
	return &logical.Join{
		Kind: logical.Inner, Left: left, Right: right, Condition: conjunction(others), Origin: n.Origin,
	}
}
