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

// windowCall is a call with OVER.
type windowCall struct {
	expr.WindowCall
	partition []*expr.Expr
	order     []ordering
}

func (c *windowCall) rewrite(r rewriter) {
	c.WindowCall, c.partition, c.order = r.windowCall(c.WindowCall), r.exprs(c.partition), mapped(c.order, r.ordering)
}

func (c *windowCall) sameWindow(other *windowCall) bool {
	return slices.EqualFunc(c.partition, other.partition, expr.Equal) && slices.EqualFunc(c.order, other.order, sameOrdering)
}

func (c *windowCall) same(other *windowCall) bool {
	sameBound := func(a, b expr.FrameBound) bool { return a.Kind == b.Kind && expr.Equal(a.Offset, b.Offset) }
	return c.Func == other.Func && c.Distinct == other.Distinct && expr.Equal(c.Filter, other.Filter) &&
		slices.EqualFunc(c.Args, other.Args, expr.Equal) && c.sameWindow(other) && c.Frame.Unit == other.Frame.Unit &&
		sameBound(c.Frame.Start, other.Frame.Start) && sameBound(c.Frame.End, other.Frame.End) && c.Frame.Exclude == other.Frame.Exclude
}

// computeWindows adds one Window for each distinct partitioning and order.
func (b *binder) computeWindows(input logical.Node, calls []*windowCall) logical.Node {
	for _, call := range calls {
		call.rewrite(b.attacher(&input))
	}
	for waiting := slices.Clone(calls); len(waiting) > 0; {
		first, p := waiting[0], b.extend(input)
		window := &logical.Window{PartitionBy: p.columns(first.partition), OrderBy: p.sortKeys(first.order)}
		waiting = slices.DeleteFunc(waiting, func(call *windowCall) bool {
			if !call.sameWindow(first) {
				return false
			}
			window.Calls = append(window.Calls, call.WindowCall)
			return true
		})
		window.Input, input = p.finish(), window
	}
	return input
}

func (b *binder) windowFunction(n *parse.Node, s *scope) *expr.Expr {
	if s.noWindows != "" {
		fault := sqlerr.At(n.Location(), "window functions are not allowed in %s", s.noWindows)
		if s.noWindows == "WHERE" || s.noWindows == "HAVING" {
			return b.fail(fault.WithHint("filter on one with QUALIFY, or in an outer query"))
		}
		return b.fail(fault.WithHint("compute %s in a subquery", functionName(n)))
	}
	series := s.admitsSeries
	s.noWindows, s.admitsSeries = "another window function", false
	partition, order, framed := b.windowClauses(n.Child("over"), s.windowDefinitions)
	call := &windowCall{partition: b.expressionList(partition, s), order: b.orderings(order, s)}
	frame := b.frame(n.Location(), framed, call.order, s)
	if isAggregate(functionName(n), len(n.List("args"))) {
		if b.aggregateOver(n, frame, call, s); call.Frame.Exclude != frame.Exclude {
			b.unsupported(n.Location(), functionName(n)+" with EXCLUDE", "run it in a correlated subquery that selects the frame's rows")
		}
	} else {
		call.WindowCall = b.resolveWindow(n, frame, s)
	}
	s.noWindows, s.admitsSeries = "", series
	if b.err != nil {
		return null(types.Null)
	}
	if i := slices.IndexFunc(s.windows, call.same); i >= 0 {
		call = s.windows[i]
	} else {
		call.Output = b.ids.Column(label(logical.DescribeCall(call.Func, call.Args, call.Distinct, call.Filter)), call.Output.Type)
		s.windows = append(s.windows, call)
	}
	return finishAggregate(n, call.Args, expr.Ref(call.Output))
}

func (b *binder) aggregateOver(n *parse.Node, frame expr.Frame, call *windowCall, s *scope) {
	aggregate := b.resolveAggregate(n, s)
	// string_agg alone can follow a frame, in the window's own order.
	if aggregate.holistic && len(aggregate.order) > 0 {
		unordered := len(call.order) == 0 && frame.Unit != expr.FrameRows
		if !unordered && (frame.Start.Kind != expr.UnboundedPreceding || frame.End.Kind != expr.UnboundedFollowing) {
			b.unsupported(n.Location(), functionName(n)+" over a moving frame",
				"run it over the whole partition, or in a correlated subquery that selects the frame's rows")
		}
		frame, call.order = wholeFrame, aggregate.order
	}
	call.WindowCall = aggregate.over(frame, aggregate.Output)
}

func (b *binder) resolveWindow(n *parse.Node, frame expr.Frame, s *scope) expr.WindowCall {
	name, at := functionName(n), n.Location()
	if function.KindOf(name) != function.KindWindow {
		b.fail(sqlerr.At(at, "%s is neither an aggregate nor a window function, so it cannot take OVER", name).
			WithHint("put OVER straight after the aggregate, inside the call of %s", name))
	}
	b.refuseAggregateSyntax(n)
	items := n.List("args")
	ignoreNulls := len(items) > 0 && bareName(items[len(items)-1]) == parse.IgnoreNulls
	args := b.expressionList(items[:len(items)-types.BoolToInt(ignoreNulls)], s)
	if (name == "lag" || name == "lead") && len(args) == 3 {
		values := b.merge(at, name, []*expr.Expr{args[0], args[2]})
		args[0], args[2] = values[0], values[1]
	}
	resolved, args := b.resolveCall(at, name, args)
	if !strings.HasSuffix(resolved.Name, "_value") {
		frame = defaultFrame
	}
	call := expr.WindowCall{Func: resolved.Name, Args: args, Frame: frame, Output: expr.Column{Type: resolved.Result}}
	if ignoreNulls && b.err == nil {
		b.skipNulls(at, &call)
	}
	return call
}

// skipNulls applies IGNORE NULLS. Over a frame, any_value is the first value that is not NULL, and last_non_null the last.
func (b *binder) skipNulls(at int, call *expr.WindowCall) {
	args, next := call.Args, expr.FrameBound{Kind: expr.Following, Offset: bigint(1)}
	adjacent := len(args) == 3 && expr.Equal(args[1], bigint(1)) && expr.Equal(args[2], null(args[2].Type))
	switch {
	case call.Func == "first_value":
		call.Func = "any_value"
	case call.Func == "last_value":
		call.Func = "last_non_null"
	case call.Func == "lead" && adjacent:
		call.Func, call.Frame = "any_value", expr.Frame{Unit: expr.FrameRows, Start: next, End: wholeFrame.End}
	case call.Func == "lag" && adjacent:
		next.Kind = expr.Preceding
		call.Func, call.Frame = "last_non_null", expr.Frame{Unit: expr.FrameRows, End: next}
	default:
		b.fail(misplacedIgnoreNulls(at))
		return
	}
	call.Args = args[:1]
}

func misplacedIgnoreNulls(at int) *sqlerr.Error {
	return sqlerr.At(at, "IGNORE NULLS is not supported in this call").
		WithHint("first_value(x), last_value(x), lag(x) and lead(x) take it; aggregates always skip NULLs")
}

func (s *scope) windowDefinition(name string) *parse.Node {
	if i := definitionNamed(s.windowDefinitions, name); i >= 0 {
		return s.windowDefinitions[i]
	}
	return nil
}

func definitionNamed(definitions []*parse.Node, name string) int {
	return slices.IndexFunc(definitions, func(d *parse.Node) bool { return strings.EqualFold(d.Text("name"), name) })
}

// windowClauses follows an OVER clause through the named windows that it builds on.
// framed is the definition that holds the frame.
func (b *binder) windowClauses(over *parse.Node, definitions []*parse.Node) (partition, order []*parse.Node, framed *parse.Node) {
	partition, order, framed = over.List("partitionClause"), over.List("orderClause"), over
	for name := over.Text("name") + over.Text("refname"); name != ""; {
		i := definitionNamed(definitions, name)
		if i < 0 {
			names := mapped(definitions, func(d *parse.Node) string { return d.Text("name") })
			b.fail(suggest(sqlerr.At(over.Location(), "window %q does not exist", name), name, names, ""))
			break
		}
		base := definitions[i]
		if partition != nil || order != nil && base.List("orderClause") != nil {
			b.fail(sqlerr.At(over.Location(), "the PARTITION BY and ORDER BY of window %q cannot be replaced", name))
		}
		if partition = base.List("partitionClause"); order == nil {
			order = base.List("orderClause")
		}
		if framed.Int("frameOptions")&frameWritten == 0 {
			framed = base
		}
		name, definitions = base.Text("refname"), definitions[:i]
	}
	return partition, order, framed
}

// The bits of PostgreSQL's frameOptions. Each bit for a frame's end is the next after that for its start.
const (
	frameWritten            = 0x1
	frameRows               = 0x4
	frameGroups             = 0x8
	frameUnboundedPreceding = 0x20
	frameUnboundedFollowing = 0x80
	frameCurrentRow         = 0x200
	framePreceding          = 0x800
	frameExcludeCurrentRow  = 0x8000
	frameExcludeGroup       = 0x10000
	frameExcludeTies        = 0x20000
)

func (b *binder) frame(at int, definition *parse.Node, order []ordering, s *scope) expr.Frame {
	options := definition.Int("frameOptions")
	if options&frameWritten == 0 {
		return defaultFrame
	}
	frame := expr.Frame{Start: expr.FrameBound{Kind: boundKind(options)}, End: expr.FrameBound{Kind: boundKind(options >> 1)}}
	switch {
	case options&frameRows != 0:
		frame.Unit = expr.FrameRows
	case options&frameGroups != 0:
		frame.Unit = expr.FrameGroups
	}
	switch {
	case options&frameExcludeCurrentRow != 0:
		frame.Exclude = expr.ExcludeCurrentRow
	case options&frameExcludeGroup != 0:
		frame.Exclude = expr.ExcludeGroup
	case options&frameExcludeTies != 0:
		frame.Exclude = expr.ExcludeTies
	}
	var values []*expr.FrameBound
	for i, bound := range []*expr.FrameBound{&frame.Start, &frame.End} {
		switch offset := definition.Child([]string{"startOffset", "endOffset"}[i]); {
		case offset == nil:
		case frame.Unit != expr.FrameRange:
			bound.Offset = b.frameOffset(offset, types.BigInt, s)
		case len(order) != 1:
			b.fail(sqlerr.At(offset.Location(), "RANGE with an offset needs exactly one ORDER BY key").WithHint("use ROWS to count rows"))
		default:
			bound.Offset, values = b.rangeBound(offset, bound.Kind, order[0], s), append(values, bound)
		}
	}
	if len(values) > 0 {
		// The key is compared with the bounding values, so all take one type.
		same := b.merge(at, "RANGE", append(mapped(values, func(v *expr.FrameBound) *expr.Expr { return v.Offset }), order[0].value))
		for i, bound := range values {
			bound.Offset = same[i]
		}
		order[0].value = same[len(values)]
	}
	return frame
}

func boundKind(options int) expr.BoundKind {
	switch {
	case options&frameUnboundedPreceding != 0:
		return expr.UnboundedPreceding
	case options&frameUnboundedFollowing != 0:
		return expr.UnboundedFollowing
	case options&frameCurrentRow != 0:
		return expr.CurrentRow
	case options&framePreceding != 0:
		return expr.Preceding
	}
	return expr.Following
}

func (b *binder) frameOffset(n *parse.Node, t types.Type, s *scope) *expr.Expr {
	offset := b.constant(n, t, "the offset of a frame", s)
	if offset.Null || types.Compare(offset, types.Value{Type: offset.Type}) < 0 {
		return b.fail(sqlerr.At(n.Location(), "the offset of a frame must not be negative or NULL, and is %s", offset.SQL()))
	}
	return expr.Const(offset)
}

// rangeBound is the value of the key at which a RANGE frame starts or ends.
func (b *binder) rangeBound(n *parse.Node, kind expr.BoundKind, key ordering, s *scope) *expr.Expr {
	value, offsetType := key.value, types.Null
	switch t := value.Type; {
	case t.IsInteger():
		value = b.cast(value, types.BigInt)
	case t != types.Date && !t.IsTimestamp() && t != types.Interval && !t.IsNumeric():
		return b.fail(sqlerr.At(n.Location(), "RANGE with an offset needs a number, date, timestamp or interval as its key, not %s", t).
			WithHint("cast the key, or use ROWS"))
	case !t.IsNumeric() && n.Child("sval") != nil:
		offsetType = types.Interval
	}
	operator := "+"
	if kind == expr.Preceding != key.descending {
		operator = "-"
	}
	return b.call(n.Location(), operator, value, b.frameOffset(n, offsetType, s))
}
