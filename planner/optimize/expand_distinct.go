package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

var expandDistinct = Rule{
	Name:        "expand_distinct",
	Description: "Compute a DISTINCT aggregate by grouping twice: first by its argument too.",
	Required:    true,
	apply: bottomUp(func(o *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Aggregate)
		if !ok || !slices.ContainsFunc(n.Calls, func(call expr.Aggregate) bool { return call.Distinct }) {
			return node
		}
		calls := slices.Clone(n.Calls)
		var argumentSets [][]*expr.Expr
		for i := range calls {
			call := &calls[i]
			if call.Distinct = call.Distinct && !decomposable(*call); !call.Distinct { // Repeats change no minimum.
				continue
			}
			call.Args, call.Filter = mapSlice(call.Args, func(arg *expr.Expr) *expr.Expr { return onlyWhere(call.Filter, arg) }), nil
			if setOf(argumentSets, call.Args) < 0 {
				argumentSets = append(argumentSets, call.Args)
			}
		}
		plain := &logical.Aggregate{Input: n.Input, Keys: n.Keys, Calls: calls}
		switch {
		case len(argumentSets) == 0:
			return plain
		case len(argumentSets) == 1 && all(calls, func(call expr.Aggregate) bool { return call.Distinct || decomposable(call) }):
			return o.groupTwice(plain, argumentSets[0])
		}
		return o.groupCopies(plain, argumentSets)
	}),
}

// onlyWhere is value where condition is true, and else NULL, which aggregates skip.
func onlyWhere(condition, value *expr.Expr) *expr.Expr {
	if condition == nil {
		return value
	}
	return &expr.Expr{Op: expr.OpCase, Type: value.Type, Args: []*expr.Expr{condition, value, null(value.Type)}}
}

func setOf(sets [][]*expr.Expr, args []*expr.Expr) int {
	return slices.IndexFunc(sets, func(set []*expr.Expr) bool {
		return slices.EqualFunc(set, args, expr.Equal)
	})
}

// groupTwice serves DISTINCT calls that share their arguments, beside calls that can be combined.
func (o *Optimizer) groupTwice(n *logical.Aggregate, args []*expr.Expr) logical.Node {
	first := &logical.Aggregate{Input: n.Input, Keys: slices.Clone(n.Keys)}
	args = mapSlice(args, func(arg *expr.Expr) *expr.Expr {
		if arg.Op != expr.OpColumn {
			column := o.plan.IDs.Column(arg.String(), arg.Type)
			first.Input, arg = extend(first.Input, []expr.Column{column}, []*expr.Expr{arg}), expr.Ref(column)
		}
		if expr.Position(first.Keys, arg.Column) < 0 {
			first.Keys = append(first.Keys, logical.ReferredColumn(arg))
		}
		return arg
	})
	second := twoLevels{ids: o.plan.IDs}
	for _, call := range n.Calls {
		if call.Distinct {
			second.calls = append(second.calls, expr.Aggregate{Func: call.Func, Args: args, Output: call.Output})
		} else {
			second.split(call)
		}
	}
	first.Calls = second.parts
	return second.over(first, n.Keys)
}

// groupCopies serves any calls. Each row is copied once for each set of
// DISTINCT arguments, and once more if there are other calls; a column says
// which copy it is, and each call sees only its own.
func (o *Optimizer) groupCopies(n *logical.Aggregate, argumentSets [][]*expr.Expr) logical.Node {
	const everyCopy = -1
	plainCopy, copies := len(argumentSets), len(argumentSets)
	if !all(n.Calls, func(call expr.Aggregate) bool { return call.Distinct }) {
		copies++
	}
	expand := &logical.Expand{Input: n.Input, Rows: make([][]*expr.Expr, copies)}
	carry := func(e *expr.Expr, onCopy int) expr.Column {
		column := o.plan.IDs.Column(e.String(), e.Type)
		expand.Output = append(expand.Output, column)
		for i := range expand.Rows {
			value := e
			if onCopy != everyCopy && onCopy != i {
				value = null(e.Type)
			}
			expand.Rows[i] = append(expand.Rows[i], value)
		}
		return column
	}
	which := o.plan.IDs.Column("copy", types.BigInt)
	expand.Output = []expr.Column{which}
	for i := range expand.Rows {
		expand.Rows[i] = []*expr.Expr{expr.Const(types.IntValue(int64(i)))}
	}
	isCopy := func(i int) *expr.Expr { return expr.Test(expr.OpEq, expr.Ref(which), expand.Rows[i][0]) }

	keys := mapSlice(n.Keys, func(key expr.Column) expr.Column { return carry(expr.Ref(key), everyCopy) })
	first := &logical.Aggregate{Input: expand, Keys: append(slices.Clone(keys), which)}
	arguments := make([][]expr.Column, len(argumentSets))
	for i, set := range argumentSets {
		arguments[i] = mapSlice(set, func(arg *expr.Expr) expr.Column { return carry(arg, i) })
		first.Keys = append(first.Keys, arguments[i]...)
	}
	second := twoLevels{ids: o.plan.IDs, columns: slices.Clone(n.Keys), exprs: refs(keys)}
	for _, call := range n.Calls {
		if call.Distinct {
			// The arguments are NULL on the other copies.
			second.calls = append(second.calls, expr.Aggregate{Func: call.Func, Args: refs(arguments[setOf(argumentSets, call.Args)]), Output: call.Output})
			continue
		}
		whole := expr.Aggregate{Func: call.Func, Filter: isCopy(plainCopy), Output: o.plan.IDs.Column(call.Output.Name, call.Output.Type)}
		whole.Args = mapSlice(call.Args, func(arg *expr.Expr) *expr.Expr { return expr.Ref(carry(onlyWhere(call.Filter, arg), plainCopy)) })
		if call.Filter != nil {
			whole.Filter = expr.Ref(carry(call.Filter, plainCopy))
		}
		first.Calls = append(first.Calls, whole)
		passed := expr.Aggregate{Func: "any_value", Args: []*expr.Expr{expr.Ref(whole.Output)}, Filter: isCopy(plainCopy), Output: call.Output}
		if call.Func == "count" {
			passed.Output = o.plan.IDs.Column(call.Output.Name, call.Output.Type)
			second.compute(call.Output, zeroIfNull(expr.Ref(passed.Output)))
		}
		second.calls = append(second.calls, passed)
	}
	return second.over(first, keys)
}
