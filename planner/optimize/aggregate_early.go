package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// How many rows must fall into each group for early grouping to pay; and how many, if it spares them wide keys.
const (
	leastReduction     = 8
	leastWideReduction = 3
)

// aggregateEarly is eager aggregation (Yan and Larson, 1995): it groups one input before the joins.
//
//	Aggregate sum(o.total) by c.name        Aggregate sum(part) by c.name
//	  Join on o.cust = c.id            →      Join on o.cust = c.id
//	    Scan o                                  Aggregate sum(o.total) AS part by o.cust
//	    Scan c                                    Scan o
//	                                            Scan c
//
// The early keys are all of the input's columns that anything above reads. Rows that agree on them
// meet the same partners and end in the same group, so one row with their partial result can stand
// for them. That needs every call to be decomposable and to take its values only from this input, or else to
// ignore repeats, as min does. A FILTER or a CASE that reads other inputs chooses among the partial results.
// The rule applies only where it is estimated to pay.
var aggregateEarly = Rule{
	Name:        "aggregate_early",
	Description: "Group a large input before its joins, where that leaves few rows to join.",
	regroups:    true,
	apply: byEstimates(func(o *Optimizer, node logical.Node) logical.Node {
		if n, ok := node.(*logical.Aggregate); ok {
			return o.groupInputs(n)
		}
		return node
	}),
}

// joinInput is an input of a tree of joins that could be grouped before them.
type joinInput struct {
	node logical.Node
	// read is the columns that the joins and filters above it read.
	read logical.ColumnSet
	// padded says that an outer join puts NULLs in place of its missing rows.
	padded bool
}

// joinInputs lists the inputs whose rows each count in the result of a tree of joins.
func joinInputs(input joinInput) []joinInput {
	own := logical.OwnExprs(input.node)
	below := func(node logical.Node, padded bool) []joinInput {
		return joinInputs(joinInput{node, input.read.WithReads(own...), input.padded || padded})
	}
	if slices.ContainsFunc(own, (*expr.Expr).Volatile) {
		return nil
	}
	switch n := input.node.(type) {
	case *logical.Filter:
		if _, joins := n.Input.(*logical.Join); joins {
			return below(n.Input, false)
		}
	case *logical.Join:
		switch n.Kind {
		case logical.Full:
			return nil
		case logical.Inner, logical.Left:
			return append(below(n.Left, false), below(n.Right, n.Kind == logical.Left)...)
		}
		return below(n.Left, false)
	}
	return []joinInput{input}
}

// groupInputs groups the input of the joins below an aggregate for which that saves most rows.
// Where no call counts repeats, it goes on to the others.
func (o *Optimizer) groupInputs(n *logical.Aggregate) logical.Node {
	joins, computed := n.Input, map[expr.ColumnID]*expr.Expr{}
	if project, ok := joins.(*logical.Project); ok {
		if slices.ContainsFunc(project.Exprs, (*expr.Expr).Volatile) {
			return n
		}
		joins, computed = project.Input, project.Definitions()
	}
	inline := func(e *expr.Expr) *expr.Expr { return e.Substitute(computed) }
	calls, keyValues := mapExprs(n, inline).(*logical.Aggregate).Calls, mapSlice(expr.Refs(n.Keys), inline)
	isVolatile := func(call expr.Aggregate) bool { return slices.ContainsFunc(operands(call), (*expr.Expr).Volatile) }
	if slices.ContainsFunc(calls, isVolatile) {
		return n
	}
	best := o.bestGroups(joins, logical.ColumnSet(nil).WithReads(keyValues...), calls)
	if best == nil {
		return n
	}
	levels := twoLevels{ids: o.plan.IDs, from: n.Origin, calls: best.late, early: logical.Given(best.input)}
	for _, call := range best.split {
		levels.split(call)
	}
	grouped := &logical.Aggregate{Input: best.input, Keys: best.keys, Calls: levels.parts, Origin: n.Origin}
	joins = replace(best.joins, best.input, grouped)
	var keys []expr.Column
	var values []*expr.Expr
	for _, key := range n.Keys {
		if value := computed[key.ID]; value != nil {
			keys, values = append(keys, key), append(values, value)
		}
	}
	if len(keys) > 0 {
		joins = extend(joins, keys, values)
	}
	result := levels.over(joins, n.Keys)
	if all(calls, ignoresRepeats) {
		return o.groupInputs(result.(*logical.Aggregate))
	}
	return result
}

// earlyGroups is a way to group one input.
type earlyGroups struct {
	input, joins logical.Node
	keys         []expr.Column
	// split calls are begun before the joins; late ones are left wholly until after.
	split, late []expr.Aggregate
	saved       float64
}

// bestGroups picks the early grouping that saves most rows. It tries each input alone, and then
// the join of all inputs but those that only add wide keys.
func (o *Optimizer) bestGroups(joins logical.Node, keys logical.ColumnSet, calls []expr.Aggregate) *earlyGroups {
	var best *earlyGroups
	weigh := func(early *earlyGroups) {
		if early != nil && (best == nil || early.saved > best.saved) {
			best = early
		}
	}
	for _, input := range joinInputs(joinInput{node: joins, read: keys}) {
		weigh(o.planGroups(input, joins, calls, leastReduction))
	}
	var arguments logical.ColumnSet
	for _, call := range calls {
		arguments = arguments.WithReads(operands(call)...)
	}
	if whole, rest := o.joinedLate(joins, keys, arguments); whole != nil {
		for above := whole; above != rest; above = above.Children()[0] {
			keys = keys.WithReads(logical.OwnExprs(above)...)
		}
		weigh(o.planGroups(joinInput{node: rest, read: keys}, whole, calls, leastWideReduction))
	}
	return best
}

// planGroups gives nil if an input cannot or should not be grouped.
func (o *Optimizer) planGroups(
	input joinInput, joins logical.Node, calls []expr.Aggregate, reduction float64,
) *earlyGroups {
	columns, early := logical.Given(input.node), &earlyGroups{input: input.node, joins: joins}
	for _, call := range calls {
		// An unmatched row has no partial result, so it must count for nothing.
		nullIfPadded := func(arg *expr.Expr) bool { return nullWith(arg, columns) }
		skipsPadding := !input.padded || slices.ContainsFunc(call.Args, nullIfPadded)
		values, conditions := lateConditions(call, columns)
		local := all(values, columns.Covers) && all(values, o.movable)
		switch {
		case decomposable(call) && skipsPadding && local:
			early.split, input.read = append(early.split, call), input.read.WithReads(conditions...)
		case ignoresRepeats(call):
			early.late, input.read = append(early.late, call), input.read.WithReads(operands(call)...)
		default:
			return nil
		}
	}
	early.keys = input.read.Keep(input.node.Columns())
	if input.node == joins || len(early.keys) == 0 || uniqueOn(input.node, input.read) {
		return nil
	}
	rows := o.ordered(input.node)
	groups := estimate.Groups(rows, early.keys)
	if rows.Rows < reduction*groups {
		return nil
	}
	// Rows that the joins drop would mostly have been filtered in the scan.
	joined := min(rows.Rows, o.ordered(joins).Rows)
	if early.saved = joined - groups; joined < reduction*groups {
		return nil
	}
	return early
}

// ordered estimates joins as they will run. As they are written, an equality
// that follows from two others would count as a condition of its own.
func (o *Optimizer) ordered(node logical.Node) *estimate.Relation {
	node, _ = o.Reorder(node, o.Estimator, 0, 0)
	return o.Estimator.Of(node)
}
