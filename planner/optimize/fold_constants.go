package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// foldConstants computes expressions that read no column, and rewrites conditions to the form that
// later rules and the scans look for: a bare column on the left, and a constant on the right.
//
//	NOT (DATE '1995-01-01' + 31 <= d)      →      d < DATE '1995-02-01'
//	x = 1 OR x = 2                         →      x IN (1, 2)
//	CAST(i AS BIGINT) > 5                  →      i > 5
//
// Constants are computed by the evaluator that runs the query, so they have the same value. One that
// fails is left as it is, since no row may ever reach it. Every other rewrite is an identity of
// three-valued logic. A cast moves to the constant only if it keeps the order of the values.
var foldConstants = Rule{
	Name:        "fold_constants",
	Description: "Compute what reads no column, and bring conditions to their plainest form.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		if join, ok := node.(*logical.Join); ok && join.NullAware { // It must stay one equality.
			return mapExprs(node, func(e *expr.Expr) *expr.Expr {
				if a, b := fold(e.Args[0]), fold(e.Args[1]); a != e.Args[0] || b != e.Args[1] {
					return expr.Test(e.Op, a, b)
				}
				return e
			})
		}
		return mapExprs(node, fold)
	}),
}

func fold(e *expr.Expr) *expr.Expr { return e.Rewrite(foldNode) }

func isConst(e *expr.Expr) bool { return e.Op == expr.OpConst }

// foldNode simplifies an expression whose operands are simplified.
func foldNode(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpColumn || isConst(e) {
		return e
	}
	if all(e.Args, isConst) && !e.Volatile() {
		// A failure is left for the rows, if there turn out to be any.
		if value, err := expr.Fold(e); err == nil {
			value.Type = e.Type
			return expr.Const(value)
		}
		return e
	}
	switch e.Op {
	case expr.OpAnd, expr.OpOr:
		return foldConnective(e)
	case expr.OpNot:
		return foldNot(e)
	case expr.OpEq, expr.OpNe, expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe:
		return foldComparison(e)
	case expr.OpIn:
		return foldIn(e)
	case expr.OpCase:
		return foldCase(e)
	}
	return e
}

func foldConnective(e *expr.Expr) *expr.Expr {
	decisive := e.Op == expr.OpOr
	var kept []*expr.Expr
	for _, arg := range e.Args {
		terms := []*expr.Expr{arg}
		if arg.Op == e.Op {
			terms = arg.Args
		}
		for _, term := range terms {
			switch {
			case !isConst(term) || term.Value.Null:
				kept = append(kept, term)
			case term.Value.Bool == decisive:
				return term
			}
		}
	}
	if decisive {
		kept = gatherLists(kept)
	}
	switch {
	case slices.Equal(kept, e.Args):
		return e
	case decisive:
		return expr.Or(kept...)
	}
	return expr.And(kept...)
}

// gatherLists turns alternatives that each compare one column with constants into one IN.
func gatherLists(alternatives []*expr.Expr) []*expr.Expr {
	var gathered []*expr.Expr
	lists, grown := map[expr.ColumnID]int{}, map[int]bool{}
	for _, alternative := range alternatives {
		values := listOf(alternative)
		if values == nil {
			gathered = append(gathered, alternative)
			continue
		}
		column := alternative.Args[0]
		at, seen := lists[column.Column]
		if !seen {
			lists[column.Column], gathered = len(gathered), append(gathered, alternative)
			continue
		}
		if !grown[at] {
			list := slices.Clone(listOf(gathered[at]))
			gathered[at] = &expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: []*expr.Expr{column}, List: list}
		}
		gathered[at].List, grown[at] = append(gathered[at].List, values...), true
	}
	return gathered
}

// listOf gives the values of "column = constant" or "column IN (...)".
func listOf(e *expr.Expr) []types.Value {
	switch {
	case e.Op == expr.OpIn && e.Args[0].Op == expr.OpColumn:
		return e.List
	case e.Op == expr.OpEq && e.Args[0].Op == expr.OpColumn && isConst(e.Args[1]):
		return []types.Value{e.Args[1].Value}
	}
	return nil
}

// negated gives the operator that NOT turns each into. That is right for NULL too, and for NaN,
// which sorts above all numbers.
var negated = [...]expr.Op{
	expr.OpEq: expr.OpNe, expr.OpNe: expr.OpEq,
	expr.OpLt: expr.OpGe, expr.OpLe: expr.OpGt, expr.OpGt: expr.OpLe, expr.OpGe: expr.OpLt,
	expr.OpAnd: expr.OpOr, expr.OpOr: expr.OpAnd,
}

func isComparison(e *expr.Expr) bool { return e.Op >= expr.OpEq && e.Op <= expr.OpGe }

func foldNot(e *expr.Expr) *expr.Expr {
	switch arg := e.Args[0]; {
	case arg.Op == expr.OpNot:
		return arg.Args[0]
	case isComparison(arg):
		return expr.Test(negated[arg.Op], arg.Args...)
	case arg.Op == expr.OpAnd || arg.Op == expr.OpOr:
		terms := mapSlice(arg.Args, func(term *expr.Expr) *expr.Expr { return foldNode(expr.Test(expr.OpNot, term)) })
		return foldConnective(expr.Test(negated[arg.Op], terms...))
	}
	return e
}

func foldComparison(e *expr.Expr) *expr.Expr {
	if isConst(e.Args[0]) {
		e = expr.Test(estimate.Mirrored(e.Op), e.Args[1], e.Args[0])
	}
	operand, constant := e.Args[0], e.Args[1]
	switch {
	case !isConst(constant):
		return e
	case constant.Value.Null:
		return null(types.Boolean)
	case !widens(operand):
		return e
	}
	nearest, order, ok := narrowed(constant.Value, operand.Args[0].Type)
	op, below := e.Op, e.Op == expr.OpLt || e.Op == expr.OpLe
	switch {
	case !ok || order != 0 && (op == expr.OpEq || op == expr.OpNe):
		return e
	case order < 0 && below:
		op = expr.OpLe
	case order < 0:
		op = expr.OpGt
	case order > 0 && below:
		op = expr.OpLt
	case order > 0:
		op = expr.OpGe
	}
	return foldComparison(expr.Test(op, operand.Args[0], expr.Const(nearest)))
}

// widens reports whether e is a cast that keeps distinct values distinct, and in order.
func widens(e *expr.Expr) bool {
	if e.Op != expr.OpCast {
		return false
	}
	from, to := e.Args[0].Type, e.Type
	switch {
	case from.Kind == types.KindDate:
		return to.Kind == types.KindTimestamp || to.Kind == types.KindTimestampTZ
	case from.IsInteger() && to.IsInteger():
		return from.Kind <= to.Kind
	case from.Kind == types.KindSmallInt || from.Kind == types.KindInteger:
		return to.Kind == types.KindDouble || to.Kind == types.KindDecimal
	}
	exact := from.IsInteger() || from.Kind == types.KindDecimal
	return exact && to.Kind == types.KindDecimal && to.Scale >= from.Scale
}

// narrowed gives a value of a narrower type next to v, and says how it compares with v.
func narrowed(v types.Value, to types.Type) (nearest types.Value, order int, ok bool) {
	nearest, err := expr.Fold(expr.Cast(expr.Const(v), to))
	if err != nil || nearest.Null {
		return nearest, 0, false
	}
	back, err := expr.Fold(expr.Cast(expr.Const(nearest), v.Type))
	if err != nil {
		return nearest, 0, false
	}
	return nearest, types.Compare(back, v), true
}

func foldIn(e *expr.Expr) *expr.Expr {
	operand := e.Args[0]
	if len(e.List) == 1 {
		return foldComparison(expr.Test(expr.OpEq, operand, expr.Const(e.List[0])))
	}
	if !widens(operand) {
		return e
	}
	list := make([]types.Value, len(e.List))
	for i, value := range e.List {
		nearest, order, ok := narrowed(value, operand.Args[0].Type)
		if !ok || order != 0 {
			return e
		}
		list[i] = nearest
	}
	return &expr.Expr{Op: expr.OpIn, Type: e.Type, Args: operand.Args, List: list}
}

func foldCase(e *expr.Expr) *expr.Expr {
	var kept []*expr.Expr
	otherwise := e.Args[len(e.Args)-1]
	for i := 0; i+1 < len(e.Args); i += 2 {
		if isTrue(e.Args[i]) {
			otherwise = e.Args[i+1]
			break
		}
		if !neverTrue(e.Args[i]) {
			kept = append(kept, e.Args[i], e.Args[i+1])
		}
	}
	switch len(kept) {
	case len(e.Args) - 1:
		return e
	case 0:
		return expr.Cast(otherwise, e.Type)
	}
	return &expr.Expr{Op: expr.OpCase, Type: e.Type, Args: append(kept, otherwise)}
}
