package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog/generated"
	"github.com/daftui/daftui/planner/syntax"
)

// seriesBounds binds the arguments of generate_series or range, as a start, an end and a step.
func (s *scope) seriesBounds(n *syntax.Call) []*expr.Expr {
	args := s.expressions(n.Args)
	if len(args) == 1 && n.Name == "range" {
		args = slices.Insert(args, 0, build.Integer(0))
	}
	if len(args) == 2 {
		args = append(args, build.Integer(1))
		if args[0].Type.HasDate() {
			args[2] = expr.Const(types.Value{Type: types.Interval, I128: types.PackInterval(0, 1, 0)})
		}
	}
	if len(args) != 3 {
		count := figure.Plural(len(args), "argument")
		s.Fail(sqlerr.At(n.At, "%s takes a start, an end and perhaps a step, not %s", n.Name, count))
		return nil
	}
	if castBounds(s.typer, n, args); !s.Failed() && build.IsConstant(args[2]) && isZero(s.typer.Fold(n.At, args[2])) {
		s.Fail(sqlerr.At(n.At, "the step of %s must not be zero", n.Name))
	}
	return args
}

func isZero(step types.Value) bool {
	if step.Type == types.Interval {
		step.I128 = types.IntervalSpan(step.I128)
	}
	return !step.Null && step.I64 == 0 && step.F64 == 0 && step.I128.Sign() == 0
}

// castBounds casts the start, the end and the step.
func castBounds(t *typing.Typer, n *syntax.Call, args []*expr.Expr) {
	temporal := func(e *expr.Expr) bool {
		return e.Type.HasDate() || e.Type == types.Interval
	}
	if !slices.ContainsFunc(args, temporal) && !t.IsLiteral(args[2]) {
		copy(args, t.Merge(n.At, n.Name, append(args, build.Integer(0))))
		if !args[0].Type.IsNumeric() {
			t.Fail(sqlerr.At(n.At, "%s takes numbers, dates or timestamps, not %s", n.Name, args[0].Type))
		}
		wide := args[0].Type
		if wide.IsInteger() {
			wide = types.BigInt
		} else if wide.IsFloat() {
			wide = types.Double
		}
		copy(args, build.Map(args, func(e *expr.Expr) *expr.Expr { return t.Cast(e, wide) }))
		return
	}
	copy(args, t.Merge(n.At, n.Name, []*expr.Expr{args[0], args[1], build.Null(types.Timestamp)})[:2])
	if args[2].Type != types.Interval && !t.IsLiteral(args[2]) {
		t.Fail(sqlerr.At(n.At, "the step of %s over time must be an interval, not %s", n.Name, args[2].Type).
			WithHint("write INTERVAL '1 day'"))
	}
	args[2] = t.Cast(args[2], types.Interval)
}

// constantSeries makes a table of a series with constant bounds, since a table has statistics and is read by all
// workers. Its columns are the value and the ordinality. For any other call, the relation has no node.
func (s *scope) constantSeries(n *syntax.Call, args []*expr.Expr) relation {
	varies := func(e *expr.Expr) bool { return !build.IsConstant(e) }
	if !isSeries(n.Name) || slices.ContainsFunc(args, varies) || args[0].Type.Layout() != types.LayoutInt64 {
		return relation{}
	}
	values := build.Map(args, func(e *expr.Expr) types.Value { return s.typer.Fold(n.At, e) })
	table, err := generated.NewSeries(n.Name, values[0], values[1], values[2], n.Name != "range")
	if err != nil {
		s.FailWith(n.At, err)
		return noRelation()
	}
	scan := s.scan(s.at(n.Place), table)
	return relation{node: scan, columns: slices.Clone(scan.Read)}
}
