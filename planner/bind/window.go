package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

// windowCall is a call with OVER.
type windowCall struct {
	expr.WindowCall
	partition []*expr.Expr
	order     []build.Ordering
	place     syntax.Place
}

func (c *windowCall) rewrite(r build.Rewriter) {
	c.WindowCall, c.partition, c.order = r.WindowCall(c.WindowCall), r.Exprs(c.partition), r.Orderings(c.order)
}

func (c *windowCall) sameWindow(other *windowCall) bool {
	return slices.EqualFunc(c.partition, other.partition, expr.Equal) &&
		slices.EqualFunc(c.order, other.order, build.Ordering.Equal)
}

func (c *windowCall) Hash() uint64 {
	return build.Hash(append(slices.Concat(c.Args, c.partition), c.Filter, c.Frame.Start.Offset, c.Frame.End.Offset)...)
}

func (c *windowCall) Equal(other *windowCall) bool {
	sameBound := func(a, b expr.FrameBound) bool { return a.Kind == b.Kind && expr.Equal(a.Offset, b.Offset) }
	return c.Func == other.Func && c.Distinct == other.Distinct && expr.Equal(c.Filter, other.Filter) &&
		slices.EqualFunc(c.Args, other.Args, expr.Equal) && c.sameWindow(other) &&
		c.Frame.Unit == other.Frame.Unit && c.Frame.Exclude == other.Frame.Exclude &&
		sameBound(c.Frame.Start, other.Frame.Start) && sameBound(c.Frame.End, other.Frame.End)
}

// computeWindows adds one Window for each distinct partitioning and order.
func (k *block) computeWindows(calls []*windowCall) {
	k.attach(func(r build.Rewriter) {
		for _, call := range calls {
			call.rewrite(r)
		}
	})
	for waiting := slices.Clone(calls); len(waiting) > 0 && !k.scope.Stopped(); {
		first, window := waiting[0], &logical.Window{}
		var places []syntax.Place
		waiting = slices.DeleteFunc(waiting, func(call *windowCall) bool {
			if !call.sameWindow(first) {
				return false
			}
			window.Calls, places = append(window.Calls, call.WindowCall), append(places, call.place)
			return true
		})
		at := k.scope.at(places...)
		p := at.Extend(k.rows)
		window.PartitionBy, window.OrderBy = p.Columns(first.partition), p.SortKeys(first.order)
		window.Input, window.Origin, k.rows = p.Finish(), at.Origin, window
	}
}

// windowFunction binds a call with OVER, and gives the column that stands in for it.
func (s *scope) windowFunction(n *syntax.Call) *expr.Expr {
	if s.noWindows != "" {
		err := sqlerr.At(n.At, "window functions are not allowed in %s", s.noWindows)
		if s.noWindows == "WHERE" || s.noWindows == "HAVING" {
			return s.Fail(err.WithHint("filter on one with QUALIFY, or in an outer query"))
		}
		return s.Fail(err.WithHint("compute %s in a subquery", n.Name))
	}
	before := s.rules
	s.noWindows, s.admitsSets = "another window function", false
	over := s.completeWindow(*n.Over)
	key := func(n syntax.Expr) *expr.Expr { return s.typer.Key(n.Span().At, s.expression(n)) }
	call := &windowCall{partition: build.Map(over.PartitionBy, key), order: s.orderings(over.OrderBy), place: n.Place}
	frame := s.frame(n.At, over.Frame, call.order)
	var argument *expr.Expr
	if s.isAggregate(n) {
		argument = s.aggregateOver(n, frame, call)
	} else if call.WindowCall = s.resolveWindow(n, frame); len(call.Args) > 0 {
		argument = call.Args[0]
	}
	if s.rules = before; s.Failed() {
		return build.Null(types.Null)
	}
	args := call.Args
	call, isNew := s.windows.add(call)
	if isNew {
		name := logical.DescribeCall(call.Func, call.Args, call.Distinct, call.Filter)
		call.Output = s.standIn(build.Label(name), call.Output.Type)
	}
	return s.finishCall(n, args, argument, call.Output, nil)
}

// aggregateOver fills in a call of an aggregate, and gives its first argument.
func (s *scope) aggregateOver(n *syntax.Call, frame expr.Frame, call *windowCall) *expr.Expr {
	aggregate := s.resolveAggregate(n)
	// Of the holistic aggregates, only string_agg and array_agg can follow a moving frame, in the window's own order.
	if aggregate.holistic() && len(aggregate.order) > 0 {
		const instead = "in a correlated subquery that selects the frame's rows"
		unordered := len(call.order) == 0 && frame.Unit != expr.FrameRows
		if !unordered && (frame.Start.Kind != expr.UnboundedPreceding || frame.End.Kind != expr.UnboundedFollowing) {
			s.Unsupported(n.At, n.Name+" over a moving frame", "run it over the whole partition, or "+instead)
		}
		if frame.Exclude != expr.ExcludeNothing {
			s.Unsupported(n.At, n.Name+" with EXCLUDE", "run it "+instead)
		}
		frame, call.order = build.WholeFrame, aggregate.order
	}
	call.WindowCall = aggregate.over(frame, aggregate.Output)
	return aggregate.argument
}

func (s *scope) resolveWindow(n *syntax.Call, frame expr.Frame) expr.WindowCall {
	if s.dialect.Functions.KindOf(n.Name) != function.KindWindow {
		s.Fail(sqlerr.At(n.At, "%s is neither an aggregate nor a window function, so it cannot take OVER", n.Name).
			WithHint("put OVER straight after the aggregate, inside the call of %s", n.Name))
	}
	s.refuseAggregateSyntax(n)
	args, picks := s.expressions(n.Args), function.TraitsOf(n.Name).Picks
	byOffset := picks == function.PicksPreceding || picks == function.PicksFollowing
	if byOffset && len(args) == 3 {
		values := s.typer.Merge(n.At, n.Name, []*expr.Expr{args[0], args[2]})
		args[0], args[2] = values[0], values[1]
	}
	resolved, args := s.typer.Aggregate(n.At, n.Name, args)
	if picks == function.PicksNothing || byOffset {
		frame = build.DefaultFrame
	}
	call := expr.WindowCall{Func: resolved.Name, Args: args, Frame: frame, Output: expr.Column{Type: resolved.Result}}
	if n.IgnoreNulls != nil && !s.Failed() && !skipNulls(&call) {
		s.Fail(parse.MisplacedIgnoreNulls(n.At))
	}
	return call
}

// skipNulls applies IGNORE NULLS, if the call can take it. Over a frame, any_value is the first value that
// is not NULL, and LastNonNull is the last.
func skipNulls(call *expr.WindowCall) bool {
	args, next := call.Args, expr.FrameBound{Kind: expr.Following, Offset: build.BigInt(1)}
	adjacent := len(args) == 3 && expr.Equal(args[1], build.BigInt(1)) && expr.Equal(args[2], build.Null(args[2].Type))
	switch picks := call.Traits().Picks; {
	case picks == function.PicksFirstInFrame:
		call.Func = "any_value"
	case picks == function.PicksLastInFrame:
		call.Func = function.LastNonNull
	case picks == function.PicksFollowing && adjacent:
		call.Func, call.Frame = "any_value", expr.Frame{Unit: expr.FrameRows, Start: next, End: build.WholeFrame.End}
	case picks == function.PicksPreceding && adjacent:
		next.Kind = expr.Preceding
		call.Func, call.Frame = function.LastNonNull, expr.Frame{Unit: expr.FrameRows, End: next}
	default:
		return false
	}
	call.Args = args[:1]
	return true
}

// completeWindow fills an OVER clause in from the named windows that it builds on.
func (s *scope) completeWindow(over syntax.Window) syntax.Window {
	definitions := s.windowDefinitions
	for name := over.Base; name != ""; {
		i := slices.IndexFunc(definitions, func(d *syntax.Window) bool { return strings.EqualFold(d.Name, name) })
		if i < 0 {
			known := build.Map(definitions, func(d *syntax.Window) string { return d.Name })
			s.Fail(fault.Suggest(sqlerr.At(over.At, "window %q does not exist", name), name, known, ""))
			break
		}
		base := definitions[i]
		if over.PartitionBy != nil || over.OrderBy != nil && base.OrderBy != nil {
			s.Fail(sqlerr.At(over.At, "the PARTITION BY and ORDER BY of window %q cannot be replaced", name))
		}
		if over.PartitionBy = base.PartitionBy; over.OrderBy == nil {
			over.OrderBy = base.OrderBy
		}
		if over.Frame == nil {
			over.Frame = base.Frame
		}
		name, definitions = base.Base, definitions[:i]
	}
	return over
}

var (
	frameUnits = [...]expr.FrameUnit{
		syntax.Range: expr.FrameRange, syntax.Rows: expr.FrameRows, syntax.Groups: expr.FrameGroups,
	}
	boundKinds = [...]expr.BoundKind{
		syntax.UnboundedPreceding: expr.UnboundedPreceding, syntax.Preceding: expr.Preceding,
		syntax.CurrentRow: expr.CurrentRow,
		syntax.Following:  expr.Following, syntax.UnboundedFollowing: expr.UnboundedFollowing,
	}
	exclusions = [...]expr.Exclusion{
		syntax.ExcludeNothing: expr.ExcludeNothing, syntax.ExcludeCurrentRow: expr.ExcludeCurrentRow,
		syntax.ExcludeGroup: expr.ExcludeGroup, syntax.ExcludeTies: expr.ExcludeTies,
	}
)

// frame binds a frame clause, which may be nil. For RANGE with an offset, it may change the type of the sort key.
func (s *scope) frame(at int, n *syntax.Frame, order []build.Ordering) expr.Frame {
	if n == nil {
		return build.DefaultFrame
	}
	frame := expr.Frame{Unit: frameUnits[n.Unit], Exclude: exclusions[n.Exclude]}
	var values []*expr.FrameBound
	bind := func(written syntax.Bound, bound *expr.FrameBound) {
		switch bound.Kind = boundKinds[written.Kind]; {
		case written.Offset == nil:
		case frame.Unit != expr.FrameRange:
			bound.Offset = s.frameOffset(written.Offset, types.BigInt)
		case len(order) != 1:
			s.Fail(sqlerr.At(written.Offset.Span().At, "RANGE with an offset needs exactly one ORDER BY key").
				WithHint("use ROWS to count rows"))
		default:
			bound.Offset, values = s.rangeBound(written, order[0]), append(values, bound)
		}
	}
	bind(n.Start, &frame.Start)
	bind(n.End, &frame.End)
	if len(values) > 0 {
		// The key is compared with the bounding values, so all take one type.
		offsets := build.Map(values, func(v *expr.FrameBound) *expr.Expr { return v.Offset })
		same := s.typer.Merge(at, "RANGE", append(offsets, order[0].Value))
		for i, bound := range values {
			bound.Offset = same[i]
		}
		order[0].Value = same[len(values)]
	}
	return frame
}

func (s *scope) frameOffset(n syntax.Expr, t types.Type) *expr.Expr {
	offset := s.constant(n, t, "the offset of a frame")
	if offset.Null || types.Compare(offset, types.Value{Type: offset.Type}) < 0 {
		const message = "the offset of a frame must not be negative or NULL, and is %s"
		return s.Fail(sqlerr.At(n.Span().At, message, offset.SQL()))
	}
	return expr.Const(offset)
}

// rangeBound is the value of the key at which a RANGE frame starts or ends.
func (s *scope) rangeBound(bound syntax.Bound, key build.Ordering) *expr.Expr {
	value, offsetType, at := key.Value, types.Null, bound.Offset.Span().At
	literal, isLiteral := bound.Offset.(*syntax.Literal)
	switch t := value.Type; {
	case t.IsInteger() || t == types.Null:
		value = s.typer.Cast(value, types.BigInt)
	case !t.HasDate() && t != types.Interval && !t.IsNumeric():
		const message = "RANGE with an offset needs a number, date, timestamp or interval as its key, not %s"
		return s.Fail(sqlerr.At(at, message, t).WithHint("cast the key, or use ROWS"))
	case !t.IsNumeric() && isLiteral && literal.Kind == syntax.String:
		offsetType = types.Interval
	}
	operator := "+"
	if bound.Kind == syntax.Preceding != key.Descending {
		operator = "-"
	}
	return s.typer.Call(at, operator, value, s.frameOffset(bound.Offset, offsetType))
}
