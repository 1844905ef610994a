package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// aggregateCall is a call of an aggregate function.
type aggregateCall struct {
	expr.Aggregate
	// holistic calls need their group's rows all at once, in order, and so run as windows.
	holistic bool
	order    []ordering
}

func (c *aggregateCall) rewrite(r rewriter) {
	c.Aggregate, c.order = r.aggregate(c.Aggregate), mapped(c.order, r.ordering)
}

func (c *aggregateCall) same(other *aggregateCall) bool {
	return c.Func == other.Func && c.Distinct == other.Distinct && expr.Equal(c.Filter, other.Filter) &&
		slices.EqualFunc(c.Args, other.Args, expr.Equal) && slices.EqualFunc(c.order, other.order, sameOrdering)
}

// derivedAggregates are spelled in terms of the registry's own.
var derivedAggregates = []string{"total", "count_if", "countif", "arg_max", "arg_min", "max_by", "min_by", "first", "last", "approx_count_distinct"}

func isAggregate(name string, args int) bool {
	if (name == "min" || name == "max") && args > 1 {
		return false
	}
	return function.KindOf(name) == function.KindAggregate || slices.Contains(derivedAggregates, name)
}

// aggregateFunction binds an aggregate without OVER. It belongs to the
// innermost query whose columns it reads, which may be an outer one.
func (b *binder) aggregateFunction(n *parse.Node, s *scope) *expr.Expr {
	noAggregates, noWindows, series := s.noAggregates, s.noWindows, s.admitsSeries
	s.noAggregates, s.noWindows, s.admitsSeries = "the arguments of an aggregate", "the arguments of an aggregate", false
	call := b.resolveAggregate(n, s)
	s.noAggregates, s.noWindows, s.admitsSeries = noAggregates, noWindows, series

	owner := b.ownerOf(call, s)
	if owner.noAggregates != "" {
		fault := sqlerr.At(n.Location(), "aggregate functions are not allowed in %s", owner.noAggregates)
		if owner.noAggregates == "WHERE" {
			return b.fail(fault.WithHint("filter groups with HAVING, or compare with a subquery"))
		}
		return b.fail(fault.WithHint("compute %s in a subquery", functionName(n)))
	}
	if b.err != nil {
		return null(types.Null)
	}
	if i := slices.IndexFunc(owner.aggregates, call.same); i >= 0 {
		call = owner.aggregates[i]
	} else {
		name, args, filter := call.Func, call.Args, call.Filter
		if call.holistic {
			name, args = functionName(n), args[:1]
		} else if ranked := rankedArgs(args); ranked != nil {
			name, args, filter = functionName(n), ranked, nil
		}
		call.Output = b.ids.Column(label(logical.DescribeCall(name, args, call.Distinct, filter)), call.Output.Type)
		owner.aggregates = append(owner.aggregates, call)
	}
	return finishAggregate(n, call.Args, expr.Ref(call.Output))
}

// rankedArgs gives the value and the keys of a call that pickFirst made, and nil for any other.
func rankedArgs(args []*expr.Expr) []*expr.Expr {
	if len(args) != 1 || args[0].Op != expr.OpCall || args[0].Func.Name != function.RankedName {
		return nil
	}
	return args[0].Args[:len(args[0].Args)-1]
}

func finishAggregate(n *parse.Node, args []*expr.Expr, result *expr.Expr) *expr.Expr {
	if ranked := rankedArgs(args); ranked != nil {
		return expr.Call(function.Unranked(ranked[0].Type), result)
	}
	if functionName(n) == "total" {
		return coalesce(result, expr.Const(types.DoubleValue(0)))
	}
	return result
}

func (b *binder) ownerOf(call *aggregateCall, s *scope) *scope {
	var read []expr.ColumnID
	call.rewrite(onExpressions(func(e *expr.Expr) *expr.Expr {
		read = append(read, e.Columns()...)
		return e
	}))
	if slices.ContainsFunc(read, func(id expr.ColumnID) bool { return b.subqueries[id] != nil }) {
		return s
	}
	for level := s; level != nil; level = level.outer {
		if slices.ContainsFunc(read, level.owns) {
			return level
		}
	}
	return s
}

// resolveAggregate gives a call whose Output has only its type.
func (b *binder) resolveAggregate(n *parse.Node, s *scope) *aggregateCall {
	at := n.Location()
	call := &aggregateCall{order: b.orderings(n.List("agg_order"), s)}
	call.Func, call.Distinct = functionName(n), n.Flag("agg_distinct")
	if args := n.List("args"); call.Func == "count" && call.Distinct && len(args) == 1 && len(rowItems(args[0])) > 1 {
		call.Args = []*expr.Expr{b.rowKey(at, b.expressionList(rowItems(args[0]), s))}
	} else {
		call.Args = b.expressionList(args, s)
	}
	call.Filter = b.optionalCondition(n.Child("agg_filter"), "FILTER", s)
	if n.Flag("agg_star") && call.Func != "count" {
		b.fail(sqlerr.At(at, "%s(*) does not exist", call.Func).WithHint("name a column: only count takes *"))
	}
	if b.canonicalize(n, call); b.err != nil {
		return call
	}
	resolved, args := b.resolveCall(at, call.Func, call.Args)
	call.Func, call.Args, call.Output.Type, call.holistic = resolved.Name, args, resolved.Result, resolved.Holistic
	switch call.Func {
	case "percentile_cont", "percentile_disc", "mode":
		descending := n.Flag("agg_within_group") && call.order[0].descending
		call.order = []ordering{{value: call.Args[0], descending: descending}}
		if call.Func != "mode" {
			call.Args[1] = b.fraction(at, call.Args[1])
		}
	case "string_agg":
		b.orderStringAgg(at, call)
	default:
		call.order = nil
	}
	return call
}

// canonicalize turns other spellings into calls that the registry knows.
func (b *binder) canonicalize(n *parse.Node, call *aggregateCall) {
	name, args, at := call.Func, call.Args, n.Location()
	switch within := n.Flag("agg_within_group"); {
	case !within && len(args) == 1 && (name == "percentile_cont" || name == "percentile_disc"):
		b.fail(sqlerr.At(at, "%s needs the values to rank", name).WithHint("write %s(0.5) WITHIN GROUP (ORDER BY column)", name))
	case !within || name == "listagg" || name == "string_agg":
	case len(call.order) == 1 && (name == "percentile_cont" || name == "percentile_disc" || name == "mode"):
		call.Args = slices.Insert(args, 0, call.order[0].value)
	default:
		b.fail(sqlerr.At(at, "%s cannot take this WITHIN GROUP", name).WithHint("percentile_cont, percentile_disc and mode take it, with one key"))
	}
	takes := func(count int) bool {
		if len(args) != count {
			b.fail(sqlerr.At(at, "%s takes %s, not %d", name, plural(count, "argument"), len(args)))
		}
		return len(args) == count
	}
	switch name {
	case "total":
		if takes(1) {
			call.Func, args[0] = "sum", b.convertTo(at, args[0], types.Double)
		}
	case "count_if", "countif":
		if takes(1) {
			call.Func, call.Args, call.Distinct, call.Filter = "count", nil, false, allOf(call.Filter, b.truth(at, name, args[0]))
		}
	case "approx_count_distinct":
		call.Func, call.Distinct = "count", true
	case "any_value", "arbitrary":
		if len(call.order) > 0 && takes(1) {
			call.pickFirst(allOf(call.Filter, not(isNull(args[0]))), false)
		}
	case "first", "last":
		if len(call.order) == 0 {
			b.fail(sqlerr.At(at, "%s needs an order, as rows have none of their own", name).
				WithHint("write %s(x ORDER BY key), any_value(x), or %[1]s_value(x) OVER (...)", name))
		} else if takes(1) {
			call.pickFirst(call.Filter, name == "last")
		}
	case "arg_max", "max_by", "arg_min", "min_by":
		if takes(2) {
			call.order = []ordering{{value: args[1]}}
			call.pickFirst(allOf(call.Filter, not(isNull(args[0])), not(isNull(args[1]))), name == "arg_max" || name == "max_by")
		}
	}
}

// pickFirst makes the call give its argument in the first of the rows that count, in its order or the reverse.
func (c *aggregateCall) pickFirst(counts *expr.Expr, reverse bool) {
	args, names := []*expr.Expr{c.Args[0]}, []string{}
	var directions []function.Direction
	for _, o := range c.order {
		d := function.Direction{Descending: o.descending != reverse, NullsFirst: o.nullsFirst != reverse}
		name := [...]string{"ASC", "DESC"}[types.BoolToInt(d.Descending)]
		if d.NullsFirst != d.Descending {
			name += [...]string{" NULLS LAST", " NULLS FIRST"}[types.BoolToInt(d.NullsFirst)]
		}
		args, directions, names = append(args, o.value), append(directions, d), append(names, name)
	}
	args = append(args, text(strings.Join(names, ", ")))
	c.Aggregate = expr.Aggregate{Func: "min", Args: []*expr.Expr{expr.Call(function.Ranked(typesOf(args), directions), args...)}, Filter: counts}
}

// rowKey is a text that is equal for two rows unless they are distinct.
func (b *binder) rowKey(at int, row []*expr.Expr) *expr.Expr {
	var parts []*expr.Expr
	for _, e := range row {
		switch {
		case e.Type.IsFloat(): // the two zeros
			e = b.call(at, "+", e, integer(0))
		case e.Type == types.Interval:
			e = b.call(at, "justify_interval", e)
		case e.Type == types.Text:
			e = b.call(at, "quote_literal", e)
		}
		parts = append(parts, e, text(","))
	}
	return b.call(at, "concat", parts...)
}

func (b *binder) fraction(at int, e *expr.Expr) *expr.Expr {
	if !isConstant(e) {
		return b.fail(sqlerr.At(at, "the fraction of a percentile must be a constant"))
	}
	value := b.fold(at, e)
	if !(value.F64 >= 0 && value.F64 <= 1) {
		return b.fail(sqlerr.At(at, "the fraction of a percentile must lie between 0 and 1, and is %s", value.SQL()))
	}
	return expr.Const(value)
}

// orderStringAgg sorts distinct values, so that equal ones lie together.
func (b *binder) orderStringAgg(at int, call *aggregateCall) {
	if !call.Distinct {
		return
	}
	value := call.Args[0]
	for _, o := range call.order {
		if !expr.Equal(o.value, value) && (value.Op != expr.OpCast || !expr.Equal(o.value, value.Args[0])) {
			b.fail(sqlerr.At(at, "with DISTINCT, an aggregate can be ordered only by its own argument"))
		}
	}
	if len(call.order) == 0 {
		call.order = []ordering{{value: value}}
	}
}

// aggregate groups the input. A holistic call runs first as a window over each group, and any row then has its result.
func (b *binder) aggregate(input logical.Node, keys []expr.Column, calls []*aggregateCall) logical.Node {
	node := &logical.Aggregate{Keys: keys}
	var windows []*windowCall
	for _, call := range calls {
		if !call.holistic || call.isPlainMode() {
			node.Calls = append(node.Calls, call.Aggregate)
			continue
		}
		result := b.ids.Column(call.Func, call.Output.Type)
		windows = append(windows, &windowCall{WindowCall: call.over(wholeFrame, result), partition: refs(keys), order: call.order})
		node.Calls = append(node.Calls, expr.Aggregate{Func: "any_value", Args: []*expr.Expr{expr.Ref(result)}, Output: call.Output})
	}
	node.Input = b.computeWindows(input, windows)
	return node
}

// isPlainMode reports whether the optimizer can find a call's result by counting.
func (c *aggregateCall) isPlainMode() bool {
	return c.Func == "mode" && !c.Distinct && !c.order[0].descending
}

func (c *aggregateCall) over(frame expr.Frame, output expr.Column) expr.WindowCall {
	return expr.WindowCall{Func: c.Func, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Frame: frame, Output: output}
}
