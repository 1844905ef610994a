package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/syntax"
)

// parameter finds a parameter of the lambdas that are being bound, from the innermost outwards.
func (s *scope) parameter(name string) *expr.Column {
	for i, column := range slices.Backward(s.parameters) {
		if strings.EqualFold(column.Name, name) {
			return &s.parameters[i]
		}
	}
	return nil
}

func (s *scope) lambdaCall(n *syntax.Call) *expr.Expr {
	if strings.HasSuffix(n.Name, "_reduce") {
		return s.reduceCall(n)
	}
	lambda := lambdaOf(n)
	if lambda == nil || len(n.Args) > 2 || len(lambda.Parameters) > function.LambdaParameters {
		return s.Fail(sqlerr.At(n.At, "%s takes a list and a lambda", n.Name).
			WithHint("write %s(list, x -> ...), or (x, i) -> ... to have each element's place", n.Name))
	}
	list, named := s.lambdaList(n), append(slices.Clip(lambda.Parameters), "")
	element, place := s.ids.Column(named[0], list.Type.Element()), s.ids.Column(named[1], types.BigInt)
	body, captures := s.lambdaBody(lambda, element, place)
	return s.typer.Lambda(n.At, n.Name, list, element, place, captures, body)
}

func (s *scope) reduceCall(n *syntax.Call) *expr.Expr {
	lambda := lambdaOf(n)
	if lambda == nil || len(n.Args) > 3 || len(lambda.Parameters) != 2 {
		return s.Fail(sqlerr.At(n.At, "%s takes a list, a lambda of two parameters, and perhaps a start", n.Name).
			WithHint("write %s(list, (result, x) -> ..., start)", n.Name))
	}
	list := s.lambdaList(n)
	var start *expr.Expr
	result := list.Type.Element()
	if len(n.Args) == 3 {
		start = s.expression(n.Args[2])
		if common, found := types.Common(result, start.Type); found {
			result = common
		} else {
			result = start.Type
		}
	}
	accumulator := s.ids.Column(lambda.Parameters[0], result)
	element, place := s.ids.Column(lambda.Parameters[1], list.Type.Element()), s.ids.Column("", types.BigInt)
	body, captures := s.lambdaBody(lambda, accumulator, element)
	return s.typer.Reduce(n.At, list, start, accumulator, element, place, captures, body)
}

// lambdaOf gives a call's second argument, if that is a lambda.
func lambdaOf(n *syntax.Call) (lambda *syntax.Lambda) {
	if len(n.Args) > 1 {
		lambda, _ = n.Args[1].(*syntax.Lambda)
	}
	return lambda
}

// lambdaList binds a call's first argument. It gives a list even if that fails.
func (s *scope) lambdaList(n *syntax.Call) *expr.Expr {
	list := s.expression(n.Args[0])
	if list.Type.Kind == types.KindList {
		return list
	}
	if list.Type != types.Null {
		s.Fail(sqlerr.At(n.At, "%s takes a list, not %s", n.Name, list.Type))
	}
	return build.Null(types.List(types.Null))
}

// lambdaBody binds a body, and lists the columns that it reads besides its parameters.
func (s *scope) lambdaBody(lambda *syntax.Lambda, first, second expr.Column) (*expr.Expr, []expr.Capture) {
	s.refuseEscapes(lambda)
	outer, series := s.parameters, s.admitsSets
	s.parameters, s.admitsSets = append(slices.Clip(outer), first, second), false
	body := s.expression(lambda.Body)
	s.parameters, s.admitsSets = outer, series

	var captures []expr.Capture
	seen := map[expr.ColumnID]bool{first.ID: true, second.ID: true}
	body.Walk(func(e *expr.Expr) {
		if e.Op == expr.OpColumn && !seen[e.Column] {
			column := expr.Column{ID: e.Column, Name: e.Name, Type: e.Type}
			captures, seen[e.Column] = append(captures, expr.Capture{Column: column, Value: e}), true
		}
	})
	return body, captures
}

// refuseEscapes refuses a parameter within a subquery, an aggregate or a window function. Those are computed once for
// a row, before the lambda runs.
func (s *scope) refuseEscapes(lambda *syntax.Lambda) {
	refuse := func(node syntax.Node) bool {
		if ref, isRef := node.(*syntax.ColumnRef); isRef {
			first := append(slices.Clip(ref.Qualifier), ref.Name)[0]
			if slices.ContainsFunc(lambda.Parameters, func(p string) bool { return strings.EqualFold(p, first) }) {
				s.Unsupported(ref.At, "a lambda's parameter in a subquery, an aggregate or a window function",
					"give the parameter another name if a column is meant, or else unnest the list")
			}
		}
		return true
	}
	syntax.Walk(lambda.Body, func(node syntax.Node) bool {
		_, escapes := node.(*syntax.Query)
		if call, isCall := node.(*syntax.Call); isCall {
			escapes = call.Over != nil || s.isAggregate(call)
		}
		if escapes {
			syntax.Walk(node, refuse)
		}
		return !escapes
	})
}
