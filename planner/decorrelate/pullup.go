package decorrelate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// puller lifts a subquery's correlated conditions to its top, where they become the condition of a join.
type puller struct {
	outer logical.ColumnSet
	b     build.Builder
}

// pull gives a plan that reads no outer column, and the conditions under which its rows are those of node
// for one outer row. The plan may have further columns.
func (p puller) pull(node logical.Node) (pulled logical.Node, conditions []*expr.Expr, ok bool) {
	if !readIn(node, p.outer) {
		return node, nil, true
	}
	switch n := node.(type) {
	case *logical.Filter:
		input, conditions, ok := p.pull(n.Input)
		own, lifted := p.split(n.Predicate)
		ok = ok && !slices.ContainsFunc(lifted, (*expr.Expr).Volatile)
		return p.b.At(n.Origin).Filter(input, own...), append(conditions, lifted...), ok
	case *logical.Project:
		return p.projection(n)
	case *logical.Unnest:
		if input, conditions, ok := p.pull(n.Input); ok && !readAt(n, p.outer) {
			return n.WithChildren([]logical.Node{input}), conditions, true
		}
	case *logical.Join:
		return p.join(n)
	case *logical.Aggregate:
		if len(n.Keys) > 0 {
			return p.aggregate(n)
		}
	case *logical.Sort:
		return p.pull(n.Input)
	case *logical.Window:
		if input, keys, conditions, ok := p.partitioned(n.Input); ok && !readAt(n, p.outer) {
			window := *n
			window.Input, window.PartitionBy = input, build.AppendNew(keys, n.PartitionBy...)
			return &window, conditions, true
		}
	case *logical.Limit:
		ordered, order := build.WithoutSort(n.Input)
		if input, keys, conditions, ok := p.partitioned(ordered); ok {
			return limitEach(p.b, input, keys, order, n), conditions, true
		}
	case *logical.With:
		if !readIn(n.Definition, p.outer) {
			body, conditions, ok := p.pull(n.Body)
			return n.WithChildren([]logical.Node{n.Definition, body}), conditions, ok
		}
	}
	return node, nil, false
}

func (p puller) split(condition *expr.Expr) (own, lifted []*expr.Expr) {
	for _, term := range condition.Conjuncts() {
		if p.outer.Touches(term) {
			lifted = append(lifted, term)
		} else {
			own = append(own, term)
		}
	}
	return own, lifted
}

func (p puller) projection(n *logical.Project) (logical.Node, []*expr.Expr, bool) {
	input, conditions, ok := p.pull(n.Input)
	if !ok || readAt(n, p.outer) {
		return n, nil, false
	}
	return build.Passing(n, input, logical.ColumnSet{}.WithReads(conditions...).Keep(input.Columns())), conditions, true
}

func (p puller) join(n *logical.Join) (logical.Node, []*expr.Expr, bool) {
	// A single join must not see rows that the conditions rule out, as it can fail on them.
	if n.Kind == logical.Full || n.Kind == logical.Single {
		return n, nil, false
	}
	// In any join but an inner one, only a condition on the left side gives the same rows above the join.
	if n.Kind != logical.Inner && (readAt(n, p.outer) || readIn(n.Right, p.outer)) {
		return n, nil, false
	}
	left, fromLeft, leftOK := p.pull(n.Left)
	right, fromRight, rightOK := p.pull(n.Right)
	own, lifted := p.split(n.Condition)
	join := *n
	join.Left, join.Right, join.Condition = left, right, build.AllOf(own...).From(n.Origin)
	return &join, slices.Concat(fromLeft, fromRight, lifted), leftOK && rightOK
}

func (p puller) aggregate(n *logical.Aggregate) (logical.Node, []*expr.Expr, bool) {
	input, keys, conditions, ok := p.partitioned(n.Input)
	if !ok || readAt(n, p.outer) {
		return n, nil, false
	}
	grouped := *n
	grouped.Input, grouped.Keys = input, build.AppendNew(n.Keys, keys...)
	return &grouped, conditions, true
}

// partitioned pulls from the input of an operator that works on many rows at once.
// It succeeds if the rows for one outer row are those with one value of some keys.
func (p puller) partitioned(node logical.Node) (_ logical.Node, keys []expr.Column, _ []*expr.Expr, ok bool) {
	input, conditions, ok := p.pull(node)
	if !ok {
		return nil, nil, nil, false
	}
	inner, keyed := logical.Given(input), p.b.Extend(input)
	for i, condition := range conditions {
		if !inner.Touches(condition) {
			continue
		}
		if condition.Op != expr.OpEq && condition.Op != expr.OpNotDistinct {
			return nil, nil, nil, false
		}
		own, other := condition.Args[0], condition.Args[1]
		if !inner.Touches(own) {
			own, other = other, own
		}
		if p.outer.Touches(own) || inner.Touches(other) {
			return nil, nil, nil, false
		}
		key := keyed.Column(own, "")
		keys = build.AppendNew(keys, key)
		conditions[i] = expr.Test(condition.Op, other, expr.Ref(key)).From(condition.Origin)
	}
	return keyed.Finish(), keys, conditions, true
}

// limitEach applies a limit to each partition.
func limitEach(
	b build.Builder, input logical.Node, partition []expr.Column, order []expr.SortKey, limit *logical.Limit,
) logical.Node {
	numbered, number := b.Numbered(input, "row_number", partition, order)
	var within []*expr.Expr
	if limit.Offset > 0 {
		within = append(within, expr.Test(expr.OpGt, expr.Ref(number), build.BigInt(limit.Offset)))
	}
	if limit.Count != logical.NoLimit {
		within = append(within, expr.Test(expr.OpLe, expr.Ref(number), build.BigInt(build.LimitEnd(limit))))
	}
	return b.Filter(numbered, within...)
}
