package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

// aggregateCall is a call of an aggregate function.
type aggregateCall struct {
	expr.Aggregate
	// order is that in which a holistic call needs its group's rows. Such a call runs as a window.
	order []build.Ordering
	// extreme is, for min and max, the order in which the row with the result comes first.
	extreme []build.Ordering
	// argument is the first one, as it was before a collation or a derived call changed it.
	argument *expr.Expr
	place    syntax.Place
}

func (c *aggregateCall) holistic() bool { return c.Traits().Holistic != function.NotHolistic }

func (c *aggregateCall) Hash() uint64 { return build.Hash(append(slices.Clip(c.Args), c.Filter)...) }

func (c *aggregateCall) Equal(other *aggregateCall) bool {
	return c.Func == other.Func && c.Distinct == other.Distinct && expr.Equal(c.Filter, other.Filter) &&
		slices.EqualFunc(c.Args, other.Args, expr.Equal) && slices.EqualFunc(c.order, other.order, build.Ordering.Equal)
}

func (c *aggregateCall) over(frame expr.Frame, output expr.Column) expr.WindowCall {
	return expr.WindowCall{
		Func: c.Func, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Frame: frame, Output: output,
	}
}

// derivedAggregates are spelled in terms of the registry's own.
var derivedAggregates = []string{
	"total", "count_if", "countif", "arg_max", "arg_min", "max_by", "min_by", "first", "last",
}

func (s *scope) isAggregate(n *syntax.Call) bool {
	if (n.Name == "min" || n.Name == "max") && len(n.Args) > 1 {
		return false
	}
	return s.dialect.Functions.KindOf(n.Name) == function.KindAggregate || slices.Contains(derivedAggregates, n.Name)
}

// aggregateFunction binds an aggregate without OVER, and gives the column that stands in for it.
func (s *scope) aggregateFunction(n *syntax.Call) *expr.Expr {
	before := s.rules
	s.rules = forbidding("the arguments of an aggregate")
	call := s.resolveAggregate(s.withPivotConditions(n))
	s.rules = before

	owner := s.ownerOf(call)
	if owner.noAggregates != "" {
		err := sqlerr.At(n.At, "aggregate functions are not allowed in %s", owner.noAggregates)
		if owner.noAggregates == "WHERE" {
			return s.Fail(err.WithHint("filter groups with HAVING, or compare with a subquery"))
		}
		return s.Fail(err.WithHint("compute %s in a subquery", n.Name))
	}
	if s.Failed() {
		return build.Null(types.Null)
	}
	argument, filter := call.argument, call.Filter
	call, isNew := owner.aggregates.add(call)
	if isNew {
		name, args, filter := call.Func, call.Args, filter
		if call.holistic() {
			name, args = n.Name, []*expr.Expr{argument}
		} else if ranked := rankedArgs(args); ranked != nil {
			name, args, filter = n.Name, ranked, nil
		}
		label := build.Label(logical.DescribeCall(name, args, call.Distinct, filter))
		call.Output, call.Origin = owner.standIn(label, call.Output.Type), s.at(n.Place).Origin
	}
	return s.finishCall(n, call.Args, argument, call.Output, func(test *expr.Expr) *expr.Expr {
		least := expr.Aggregate{Func: "min", Args: []*expr.Expr{test}, Filter: filter}
		all, isNew := owner.aggregates.add(&aggregateCall{Aggregate: least, place: n.Place})
		if isNew {
			all.Output = owner.standIn("all_integers", types.BigInt)
		}
		return s.typer.Truth(n.At, n.Name, expr.Ref(all.Output))
	})
}

// rankedArgs gives the value and the keys of a call that pickFirst made, and nil for any other.
func rankedArgs(args []*expr.Expr) []*expr.Expr {
	if len(args) != 1 || args[0].Op != expr.OpCall || !args[0].Func.PacksValue {
		return nil
	}
	return args[0].Args[:len(args[0].Args)-1]
}

// finishCall turns the output of a registered aggregate or window function into the value of the call as it was
// written. argument is its first, if it has one. For all, see typing.Summed.
func (s *scope) finishCall(
	n *syntax.Call, args []*expr.Expr, argument *expr.Expr, output expr.Column, all func(*expr.Expr) *expr.Expr,
) *expr.Expr {
	result := expr.Ref(output)
	if ranked := rankedArgs(args); ranked != nil {
		result = expr.Call(function.Unranked(ranked[0].Type), result)
	}
	switch picks := function.TraitsOf(n.Name).Picks; {
	case n.Name == "total":
		return build.Coalesce(result, expr.Const(types.DoubleValue(0)))
	case n.Name == "sum":
		return s.typer.Summed(result, argument, all)
	case n.Name == "min" || n.Name == "max" || picks != function.PicksNothing:
		values := []*expr.Expr{argument}
		if len(args) == 3 { // lag and lead have a default.
			values = append(values, args[2])
		}
		return s.typer.With(result, s.typer.OfAny(values).OfResult())
	}
	return result
}

// ownerOf finds the query that computes an aggregate: the innermost one whose columns it reads.
func (s *scope) ownerOf(call *aggregateCall) *scope {
	var read []expr.ColumnID
	hasSubquery := false
	note := build.OnExprs(func(e *expr.Expr) *expr.Expr {
		read, hasSubquery = append(read, e.Columns()...), hasSubquery || s.subqueries.In(e)
		return e
	})
	note.Aggregate(call.Aggregate)
	note.Orderings(call.order)
	for level := s; level != nil && !hasSubquery; level = level.outer {
		if slices.ContainsFunc(read, level.columns.Has) {
			return level
		}
	}
	return s
}

// resolveAggregate gives a call whose Output has only its type.
func (s *scope) resolveAggregate(n *syntax.Call) *aggregateCall {
	call := &aggregateCall{order: s.orderings(n.OrderBy), place: n.Place}
	call.Func, call.Distinct = n.Name, n.Distinct
	counts := function.TraitsOf(n.Name).Counts()
	if counts && n.Distinct && len(n.Args) == 1 && len(syntax.RowItems(n.Args[0])) > 1 {
		call.Args = []*expr.Expr{s.typer.RowKey(n.At, s.row(n.Args[0]))}
	} else {
		call.Args = s.expressions(n.Args)
	}
	if counts && !n.Distinct {
		call.Args = build.Map(call.Args, s.typer.Presence)
	}
	if n.IgnoreNulls != nil {
		s.Fail(parse.MisplacedIgnoreNulls(n.IgnoreNulls.At))
	}
	if n.Filter != nil {
		call.Filter = s.condition(n.Filter, "FILTER")
	}
	if n.Star && !counts {
		s.Fail(sqlerr.At(n.At, "%s(*) does not exist", n.Name).WithHint("name a column: only count takes *"))
	}
	if function.TraitsOf(n.Name).Accumulator == function.AccumulatesSketch && n.Over != nil {
		call.Func, call.Distinct, counts = "count", true, true // No row can leave a sketch.
	}
	call.applyWithinGroup(s.typer, n)
	if call.derive(s.typer, n); s.Failed() {
		return call
	}
	resolved, args := s.typer.Aggregate(n.At, call.Func, call.Args)
	call.Func, call.Args, call.Output.Type = resolved.Name, args, resolved.Result
	if s.Failed() || len(args) == 0 {
		return call
	}
	switch call.argument = args[0]; {
	case call.Func == "min" || call.Func == "max":
		call.compareByKey(s.typer.Key(n.At, call.argument))
	case call.Traits().Accumulator == function.AccumulatesSketch:
		call.Distinct, args[0] = false, s.typer.Key(n.At, args[0])
	case call.Distinct && counts:
		args[0] = s.typer.Key(n.At, args[0])
	case call.Distinct || call.Traits().Holistic == function.HolisticMode:
		args[0] = s.typer.NestedKey(args[0])
	}
	switch traits := call.Traits(); {
	case traits.IsPercentile() || traits.Holistic == function.HolisticMode:
		call.order = []build.Ordering{{Value: call.Args[0], Descending: n.WithinGroup && call.order[0].Descending}}
		if traits.IsPercentile() {
			call.Args[1] = fraction(s.typer, n.At, call.Args[1])
		}
	case traits.Holistic == function.HolisticConcatenation:
		if call.Distinct && s.dialect.KeepsRowOrder && (call.order == nil || s.typer.Key(n.At, args[0]) != args[0]) {
			s.leaveOpen("its " + n.Name + "(DISTINCT ...) keeps values as SQLite meets them")
		}
		call.sortDistinct(s.typer, n.At)
	case traits.Holistic == function.HolisticCollection:
		call.sortDistinct(s.typer, n.At)
		call.Args[0] = s.typer.List(n.At, call.Args[0])
		call.Output.Type = call.Args[0].Type
	default:
		call.order = nil
	}
	return call
}

// compareByKey makes min or max go by the key of its argument's collation.
func (c *aggregateCall) compareByKey(key *expr.Expr) {
	c.extreme = []build.Ordering{{Value: key, Descending: c.Func == "max"}}
	if value := c.Args[0]; key != value {
		c.Filter = build.AllOf(c.Filter, build.Not(build.IsNull(value)))
		c.pickFirstOf(value, c.extreme)
	}
}

// pickFirstOf is pickFirst for a call that is resolved already. It keeps the call's filter and its column.
func (c *aggregateCall) pickFirstOf(value *expr.Expr, order []build.Ordering) {
	output := c.Output
	c.Args, c.order = []*expr.Expr{value}, order
	c.pickFirst(c.Filter, false)
	c.order, c.Output, c.Output.Type = nil, output, types.Blob
}

// applyWithinGroup makes the key of WITHIN GROUP the first argument.
func (c *aggregateCall) applyWithinGroup(t *typing.Typer, n *syntax.Call) {
	switch percentile := n.Name == "percentile_cont" || n.Name == "percentile_disc"; {
	case !n.WithinGroup && len(c.Args) == 1 && percentile:
		t.Fail(sqlerr.At(n.At, "%s needs the values to rank", n.Name).
			WithHint("write %s(0.5) WITHIN GROUP (ORDER BY column)", n.Name))
	case !n.WithinGroup || n.Name == "listagg" || n.Name == "string_agg":
	case len(c.order) == 1 && (percentile || n.Name == "mode"):
		c.Args = slices.Insert(c.Args, 0, c.order[0].Value)
	default:
		t.Fail(sqlerr.At(n.At, "%s cannot take this WITHIN GROUP", n.Name).
			WithHint("percentile_cont, percentile_disc and mode take it, with one key"))
	}
}

// derive turns a derived aggregate into a call that the registry knows.
func (c *aggregateCall) derive(t *typing.Typer, n *syntax.Call) {
	args := c.Args
	takes := func(count int) bool {
		if len(args) != count {
			t.Fail(sqlerr.At(n.At, "%s takes %s, not %d", n.Name, figure.Plural(count, "argument"), len(args)))
		}
		return len(args) == count
	}
	notNull := func(e *expr.Expr) *expr.Expr { return build.Not(build.IsNull(e)) }
	switch n.Name {
	case "total":
		if takes(1) {
			c.Func, args[0] = "sum", t.Convert(n.At, args[0], types.Double)
		}
	case "count_if", "countif":
		if takes(1) {
			c.Aggregate = expr.Aggregate{Func: "count", Filter: build.AllOf(c.Filter, t.Truth(n.At, n.Name, args[0]))}
		}
	case "any_value", "arbitrary":
		if len(c.order) > 0 && takes(1) {
			c.pickFirst(build.AllOf(c.Filter, notNull(args[0])), false)
		}
	case "first", "last":
		if len(c.order) == 0 {
			t.Fail(sqlerr.At(n.At, "%s needs an order, as rows have none of their own", n.Name).
				WithHint("write %s(x ORDER BY key), any_value(x), or %[1]s_value(x) OVER (...)", n.Name))
		} else if takes(1) {
			c.pickFirst(c.Filter, n.Name == "last")
		}
	case "arg_max", "max_by", "arg_min", "min_by":
		if takes(2) {
			c.order = []build.Ordering{{Value: t.NestedKey(args[1])}}
			greatest := n.Name == "arg_max" || n.Name == "max_by"
			c.pickFirst(build.AllOf(c.Filter, notNull(args[0]), notNull(args[1])), greatest)
		}
	}
}

// pickFirst makes the call give its argument in the first row that passes a filter, in its order or the reverse.
// The sort keys and the value are packed into one value that sorts like the keys, and min picks among those.
func (c *aggregateCall) pickFirst(filter *expr.Expr, reverse bool) {
	args, directions := c.withSortKeys(reverse)
	packed := expr.Call(function.Ranked(typing.Types(args), directions), args...)
	c.Aggregate = expr.Aggregate{Func: "min", Args: []*expr.Expr{packed}, Filter: filter}
}

// withSortKeys gives the arguments of function.Ranked for the call's first argument, in its order or the reverse.
func (c *aggregateCall) withSortKeys(reverse bool) ([]*expr.Expr, []function.Direction) {
	args, names := []*expr.Expr{c.Args[0]}, []string{}
	var directions []function.Direction
	for _, o := range c.order {
		d := function.Direction{Descending: o.Descending != reverse, NullsFirst: o.NullsFirst != reverse}
		name := [...]string{"ASC", "DESC"}[types.BoolToInt(d.Descending)]
		if d.NullsFirst != d.Descending {
			name += [...]string{" NULLS LAST", " NULLS FIRST"}[types.BoolToInt(d.NullsFirst)]
		}
		args, directions, names = append(args, o.Value), append(directions, d), append(names, name)
	}
	return append(args, build.Text(strings.Join(names, ", "))), directions
}

func fraction(t *typing.Typer, at int, e *expr.Expr) *expr.Expr {
	if !build.IsConstant(e) {
		return t.Fail(sqlerr.At(at, "the fraction of a percentile must be a constant"))
	}
	value := t.Fold(at, e)
	if !(value.F64 >= 0 && value.F64 <= 1) {
		return t.Fail(sqlerr.At(at, "the fraction of a percentile must lie between 0 and 1, and is %s", value.SQL()))
	}
	return expr.Const(value)
}

// sortDistinct sorts the values of string_agg or array_agg with DISTINCT, so that equal ones lie together.
func (c *aggregateCall) sortDistinct(t *typing.Typer, at int) {
	if !c.Distinct {
		return
	}
	value := c.Args[0]
	for _, o := range c.order {
		if !expr.Equal(o.Value, value) && (value.Op != expr.OpCast || !expr.Equal(o.Value, value.Args[0])) {
			t.Fail(sqlerr.At(at, "with DISTINCT, an aggregate can be ordered only by its own argument"))
		}
	}
	if len(c.order) == 0 {
		c.order = []build.Ordering{{Value: value}}
	}
}

// isPlainMode reports whether the optimizer can find a call's result by counting.
func (c *aggregateCall) isPlainMode() bool {
	return c.Traits().Holistic == function.HolisticMode && !c.Distinct && !c.order[0].Descending
}
