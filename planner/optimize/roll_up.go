package optimize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/planner/logical"
)

const (
	// leastRolledGroups is the number of finest groups below which further stages cost more than they save.
	leastRolledGroups = 4096
	// mostRolledSets bounds the stages that one GROUP BY becomes.
	mostRolledSets = 16
)

// rollUp computes each grouping set from the groups of the next finer one. It follows groupBeforeExpand.
//
//	Aggregate sum(part) by a, b, set           With ab: Aggregate sum(x) AS part by a, b
//	  Expand (a, b), (a), ()              →      With a: Aggregate sum(part) by a, of ab
//	    Aggregate sum(x) AS part by a, b           Union of ab, a, and Aggregate sum(part) of a
//
// The groups of a set are unions of those of any set that has all its keys, and the calls combine partial results,
// so they can combine their own. The sets differ in their number, so no group spans two and the grouping above goes.
// A set without keys gives one row even of no rows, as the blank row beside the Expand made sure of.
var rollUp = Rule{
	Name:        "roll_up",
	Description: "Compute each level of a ROLLUP or CUBE from the level before, not from the finest.",
	apply: byEstimates(func(o *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Aggregate)
		if !ok {
			return node
		}
		finest, sets := groupingSets(n)
		if finest == nil || len(sets) > mostRolledSets || len(sets[0].keys) < len(finest.Keys) {
			return node
		}
		o.Estimator.Adopt(finest)
		if o.Estimator.Of(finest).Rows < leastRolledGroups {
			return node
		}
		return o.rolledUp(n, finest, sets)
	}),
}

// groupingSet is one row of an Expand, in terms of the columns of the finest grouping.
type groupingSet struct {
	// values has a key or a constant for each key of the grouping above, and then the argument of each of its calls.
	values []*expr.Expr
	keys   []expr.Column

	// groups computes the set. Of its columns, these are the keys and then the results of the calls.
	groups  logical.Node
	columns []*expr.Expr
	// with is set if other sets are computed from this one.
	with   *logical.With
	parent *groupingSet
}

// groupingSets takes apart what groupBeforeExpand leaves. It lists the sets with the most keys first.
func groupingSets(n *logical.Aggregate) (*logical.Aggregate, []*groupingSet) {
	read := expr.IDs(n.Keys)
	for _, call := range n.Calls {
		if call.Distinct || call.Filter != nil || len(call.Args) != 1 || call.Args[0].Op != expr.OpColumn {
			return nil, nil
		}
		read = append(read, call.Args[0].Column)
	}
	expand, rows, blanks := expandedRows(n.Input, read)
	if expand == nil {
		return nil, nil
	}
	finest, ok := expand.Input.(*logical.Aggregate)
	if !ok {
		return nil, nil
	}
	var sets []*groupingSet
	var totals [][]*expr.Expr
	isKey := func(e *expr.Expr) bool {
		return isConst(e) || e.Op == expr.OpColumn && expr.Position(finest.Keys, e.Column) >= 0
	}
	for _, row := range rows {
		keys, parts := row[:len(n.Keys)], row[len(n.Keys):]
		if !all(keys, isKey) || !slices.EqualFunc(parts, rows[0][len(n.Keys):], expr.Equal) {
			return nil, nil
		}
		set := &groupingSet{values: row, keys: logical.ColumnSet(nil).WithReads(keys...).Keep(finest.Keys)}
		if sets = append(sets, set); len(set.keys) == 0 {
			totals = append(totals, keys)
		}
	}
	isBlank := func(blank, keys []*expr.Expr) bool {
		isNull := func(e *expr.Expr) bool { return isConst(e) && e.Value.Null }
		return slices.EqualFunc(blank[:len(keys)], keys, expr.Equal) && all(blank[len(keys):], isNull)
	}
	if !areNumbered(rows) || !slices.EqualFunc(blanks, totals, isBlank) ||
		!combinesParts(n.Calls, rows[0][len(n.Keys):], finest) {
		return nil, nil
	}
	slices.SortStableFunc(sets, func(a, b *groupingSet) int { return cmp.Compare(len(b.keys), len(a.keys)) })
	return finest, sets
}

// expandedRows gives the values of some columns in each row of an Expand, and in the literal rows beside it.
func expandedRows(node logical.Node, read []expr.ColumnID) (_ *logical.Expand, rows, blanks [][]*expr.Expr) {
	valuesOf := func(output []expr.Column, rows [][]*expr.Expr, read []expr.ColumnID) [][]*expr.Expr {
		at := mapSlice(read, func(id expr.ColumnID) int { return expr.Position(output, id) })
		return mapSlice(rows, func(row []*expr.Expr) []*expr.Expr { return pick(row, at) })
	}
	if union, ok := node.(*logical.Union); ok && len(union.Inputs) == 2 {
		values, ok := union.Inputs[1].(*logical.Values)
		if !ok {
			return nil, nil, nil
		}
		at := mapSlice(read, func(id expr.ColumnID) int { return expr.Position(union.Output, id) })
		blanks = valuesOf(values.Output, values.Rows, pick(union.Sources[1], at))
		node, read = union.Inputs[0], pick(union.Sources[0], at)
	}
	expand, ok := node.(*logical.Expand)
	if !ok || len(expand.Rows) == 0 {
		return nil, nil, nil
	}
	return expand, valuesOf(expand.Output, expand.Rows, read), blanks
}

// areNumbered reports whether some column has another integer in each row.
func areNumbered(rows [][]*expr.Expr) bool {
	for column := range rows[0] {
		numbers := map[int64]bool{}
		for _, row := range rows {
			if e := row[column]; isConst(e) && e.Type.IsInteger() && !e.Value.Null {
				numbers[e.Value.I64] = true
			}
		}
		if len(numbers) == len(rows) {
			return true
		}
	}
	return false
}

// combinesParts reports whether each call only combines the results of a call of finest, and so gives a
// single one back as it is.
func combinesParts(calls []expr.Aggregate, parts []*expr.Expr, finest *logical.Aggregate) bool {
	for i, call := range calls {
		at := slices.IndexFunc(finest.Calls, func(part expr.Aggregate) bool { return part.Output.ID == parts[i].Column })
		if at < 0 || !decomposable(call) || call.Traits().Counts() ||
			call.Traits().Accumulator == function.AccumulatesMean {
			return false
		}
		if part := finest.Calls[at]; part.Func != call.Func && (!part.Traits().Counts() || call.Func != "sum") {
			return false
		}
	}
	return true
}

func (o *Optimizer) rolledUp(n, finest *logical.Aggregate, sets []*groupingSet) logical.Node {
	for i, set := range sets[1:] {
		// Of the sets that have all of its keys, the last has the fewest.
		for _, finer := range sets[:i+1] {
			if all(expr.IDs(set.keys), logical.SetOf(finer.keys).Has) {
				set.parent = finer
			}
		}
		if set.parent.with == nil {
			id := o.plan.IDs.Shared()
			set.parent.with = &logical.With{ID: id, Name: fmt.Sprintf("level_%d", id), Origin: n.Origin}
		}
	}
	union := &logical.Union{Output: n.Columns(), Origin: n.Origin}
	for _, set := range sets {
		o.computeSet(set, n, finest)
		input, keys, results := o.readSet(set, n)
		row := &logical.Project{Input: input, Output: o.renewed(union.Output), Origin: n.Origin}
		row.Exprs = substituted(set.values[:len(n.Keys)], keys)
		for i, call := range n.Calls {
			row.Exprs = append(row.Exprs, expr.Cast(results[i], call.Output.Type))
		}
		union.Inputs, union.Sources = append(union.Inputs, row), append(union.Sources, expr.IDs(row.Output))
	}
	var body logical.Node = union
	for _, set := range slices.Backward(sets) {
		if set.with != nil {
			set.with.Definition, set.with.Body, body = set.groups, body, set.with
		}
	}
	return body
}

// computeSet groups the set's parent again, unless the set is the finest.
func (o *Optimizer) computeSet(set *groupingSet, n, finest *logical.Aggregate) {
	if set.parent == nil {
		set.groups, set.columns = finest, slices.Concat(expr.Refs(set.keys), set.values[len(n.Keys):])
		return
	}
	input, keys, results := o.readSet(set.parent, n)
	groups := &logical.Aggregate{Input: input, Origin: n.Origin}
	groups.Keys = mapSlice(substituted(expr.Refs(set.keys), keys), logical.ReferredColumn)
	for i, call := range n.Calls {
		call.Args, call.Output = results[i:i+1], o.plan.IDs.Column(call.Output.Name, call.Output.Type)
		groups.Calls = append(groups.Calls, call)
	}
	set.groups, set.columns = groups, expr.Refs(groups.Columns())
}

// readSet gives the groups of a set, what its keys are called there, and the results of the calls.
func (o *Optimizer) readSet(
	set *groupingSet, n *logical.Aggregate,
) (node logical.Node, keys map[expr.ColumnID]*expr.Expr, results []*expr.Expr) {
	node, columns := set.groups, set.columns
	if set.with != nil {
		sources := mapSlice(columns, logical.ReferredColumn)
		ref := &logical.SharedRef{
			ID: set.with.ID, Name: set.with.Name, Sources: expr.IDs(sources), Output: o.renewed(sources),
			Origin: o.plan.IDs.Origins.Copy(n.Origin),
		}
		node, columns = ref, expr.Refs(ref.Output)
	}
	keys = map[expr.ColumnID]*expr.Expr{}
	for i, key := range set.keys {
		keys[key.ID] = columns[i]
	}
	return node, keys, columns[len(set.keys):]
}
