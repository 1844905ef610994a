package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// puller lifts a subquery's correlated conditions to its top, where they become
// the condition of an ordinary join. That is the cheap way to remove
// correlation, and serves most subqueries.
type puller struct {
	*binder
	outer logical.ColumnSet
}

// pull gives a plan that reads no outer column, and the conditions under which
// its rows are those of node for one outer row. The plan may have further columns.
func (p puller) pull(node logical.Node) (pulled logical.Node, conditions []*expr.Expr, ok bool) {
	if !readIn(node, p.outer) {
		return node, nil, true
	}
	switch n := node.(type) {
	case *logical.Filter:
		input, conditions, ok := p.pull(n.Input)
		own, lifted := p.split(n.Predicate)
		return filtered(input, own...), append(conditions, lifted...), ok && !slices.ContainsFunc(lifted, (*expr.Expr).Volatile)
	case *logical.Project:
		return p.projection(n)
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
			window.Input, window.PartitionBy = input, appendNew(keys, n.PartitionBy...)
			return &window, conditions, true
		}
	case *logical.Limit:
		ordered, order := p.withoutSort(n.Input)
		if input, keys, conditions, ok := p.partitioned(ordered); ok {
			return p.limitEach(input, keys, order, n), conditions, true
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
	return passing(n, input, logical.ColumnSet{}.WithReads(conditions...).Keep(input.Columns())), conditions, true
}

// passing copies a Project over another input, of which it passes on some more columns.
func passing(n *logical.Project, input logical.Node, more []expr.Column) logical.Node {
	output := appendNew(n.Output, more...)
	return &logical.Project{Input: input, Output: output, Exprs: slices.Concat(n.Exprs, refs(output[len(n.Output):]))}
}

func (p puller) join(n *logical.Join) (logical.Node, []*expr.Expr, bool) {
	// A single join must not see rows that the conditions rule out, as it can fail on them.
	if n.Kind == logical.Full || n.Kind == logical.Single || n.Kind != logical.Inner && (readAt(n, p.outer) || readIn(n.Right, p.outer)) {
		return n, nil, false
	}
	left, fromLeft, leftOK := p.pull(n.Left)
	right, fromRight, rightOK := p.pull(n.Right)
	own, lifted := p.split(n.Condition)
	join := *n
	join.Left, join.Right, join.Condition = left, right, allOf(own...)
	return &join, slices.Concat(fromLeft, fromRight, lifted), leftOK && rightOK
}

func (p puller) aggregate(n *logical.Aggregate) (logical.Node, []*expr.Expr, bool) {
	input, keys, conditions, ok := p.partitioned(n.Input)
	if !ok || readAt(n, p.outer) {
		return n, nil, false
	}
	return &logical.Aggregate{Input: input, Keys: appendNew(n.Keys, keys...), Calls: n.Calls}, conditions, true
}

// partitioned pulls from the input of an operator that works on many rows at
// once. It succeeds if the rows for one outer row are those with one value of some keys.
func (p puller) partitioned(node logical.Node) (input logical.Node, keys []expr.Column, conditions []*expr.Expr, ok bool) {
	if input, conditions, ok = p.pull(node); !ok {
		return nil, nil, nil, false
	}
	inner, keyed := logical.SetOf(input.Columns()), p.extend(input)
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
		key := keyed.column(own, "")
		keys, conditions[i] = appendNew(keys, key), expr.Test(condition.Op, other, expr.Ref(key))
	}
	return keyed.finish(), keys, conditions, true
}

// withoutSort takes out the Sort that orders a plan's rows, if any, and keeps its keys among the columns.
func (b *binder) withoutSort(node logical.Node) (logical.Node, []expr.SortKey) {
	switch n := node.(type) {
	case *logical.Sort:
		return n.Input, n.Keys
	case *logical.Filter:
		input, keys := b.withoutSort(n.Input)
		return filtered(input, n.Predicate), keys
	case *logical.Project:
		input, keys := b.withoutSort(n.Input)
		return passing(n, input, mapped(keys, func(key expr.SortKey) expr.Column { return key.Column })), keys
	case *logical.Limit:
		if input, keys := b.withoutSort(n.Input); keys != nil {
			return n.WithChildren([]logical.Node{&logical.Sort{Input: input, Keys: keys}}), keys
		}
	}
	return node, nil
}

// limitEach applies a limit to each partition.
func (b *binder) limitEach(input logical.Node, partition []expr.Column, order []expr.SortKey, limit *logical.Limit) logical.Node {
	numbered, number := b.numbered(input, "row_number", partition, order)
	var within []*expr.Expr
	if limit.Offset > 0 {
		within = append(within, expr.Test(expr.OpGt, expr.Ref(number), bigint(limit.Offset)))
	}
	if limit.Count != logical.NoLimit {
		within = append(within, expr.Test(expr.OpLe, expr.Ref(number), bigint(limitEnd(limit))))
	}
	return filtered(numbered, within...)
}
