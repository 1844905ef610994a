package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/parse"
)

func lastName(n *parse.Node, field string) string {
	list := n.List(field)
	if len(list) == 0 {
		return ""
	}
	return list[len(list)-1].Text("sval")
}

func operatorName(n *parse.Node) string { return lastName(n, "name") }

func comparison(operator string) (expr.Op, bool) {
	i := slices.Index([]string{"=", "<>", "<", "<=", ">", ">=", "<=>"}, operator)
	if i < 0 {
		return 0, false
	}
	return [...]expr.Op{expr.OpEq, expr.OpNe, expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe, expr.OpNotDistinct}[i], true
}

// negation is NOT e, without a NOT where a comparison can be turned around.
func negation(e *expr.Expr) *expr.Expr {
	pairs := [...][2]expr.Op{{expr.OpEq, expr.OpNe}, {expr.OpLt, expr.OpGe}, {expr.OpGt, expr.OpLe}}
	for _, pair := range pairs {
		if i := slices.Index(pair[:], e.Op); i >= 0 {
			return expr.Test(pair[1-i], e.Args...)
		}
	}
	switch e.Op {
	case expr.OpNot:
		return e.Args[0]
	case expr.OpAnd:
		return expr.Or(mapped(e.Args, negation)...)
	case expr.OpOr:
		return expr.And(mapped(e.Args, negation)...)
	}
	return not(e)
}

func (b *binder) operation(n *parse.Node, s *scope) *expr.Expr {
	at, name, kind := n.Location(), operatorName(n), n.Text("kind")
	if n.Child("lexpr") == nil {
		operand := b.expression(n.Child("rexpr"), s)
		if name == "+" && operand.Type.IsNumeric() {
			return operand
		}
		return b.call(at, name, operand)
	}
	row := func(n *parse.Node) []*expr.Expr { return b.expressionList(rowItems(n), s) }
	if _, compares := comparison(name); (compares || strings.Contains(kind, "BETWEEN")) && kind != "AEXPR_NULLIF" &&
		(isCaseless(n.Child("lexpr")) || isCaseless(n.Child("rexpr"))) {
		row = func(n *parse.Node) []*expr.Expr {
			return []*expr.Expr{b.caseless(at, b.expression(withoutCaseless(n), s))}
		}
	}
	left, right := row(n.Child("lexpr")), n.Child("rexpr")
	switch kind {
	case "AEXPR_DISTINCT":
		return not(b.binary(at, "<=>", left, row(right)))
	case "AEXPR_NOT_DISTINCT":
		return b.binary(at, "<=>", left, row(right))
	case "AEXPR_NULLIF":
		return b.nullIf(at, left, row(right))
	case "AEXPR_IN":
		in := b.inList(at, left, mapped(right.List("items"), row))
		if name == "<>" {
			return not(in)
		}
		return in
	case "AEXPR_OP_ANY", "AEXPR_OP_ALL":
		if right.Kind() != "A_ArrayExpr" {
			return b.unsupported(at, "ANY or ALL over an array value", "write IN (...), ANY (ARRAY[...]) or ANY (SELECT ...)")
		}
		return b.quantifiedList(at, name, kind == "AEXPR_OP_ALL", left, mapped(right.List("elements"), row))
	case "AEXPR_BETWEEN", "AEXPR_NOT_BETWEEN", "AEXPR_BETWEEN_SYM", "AEXPR_NOT_BETWEEN_SYM":
		return b.between(at, kind, left, mapped(right.List("items"), row))
	}
	return b.binary(at, name, left, row(right))
}

// binary applies an operator. Only comparisons take rows of more than one value.
func (b *binder) binary(at int, operator string, left, right []*expr.Expr) *expr.Expr {
	op, compares := comparison(operator)
	switch {
	case len(left) != len(right):
		b.fail(sqlerr.At(at, "the two sides have different numbers of columns: %d and %d", len(left), len(right)))
		return null(types.Boolean)
	case compares:
		return b.compareRows(at, op, left, right)
	case len(left) > 1:
		return b.fail(sqlerr.At(at, "operator %s does not take rows", operator))
	}
	switch operator {
	case "!~~", "!~~*", "!~~~", "!~", "!~*":
		return not(b.binary(at, operator[1:], left, right))
	case "~~":
		operator = "like"
	case "~~*":
		operator = "ilike"
	case "~~~":
		return b.call(at, "glob", right[0], left[0])
	case "+", "-", "*", "/", "%":
		return b.call(at, operator, b.asNumber(left[0]), b.asNumber(right[0]))
	}
	return b.call(at, operator, left[0], right[0])
}

// asNumber admits two habits of SQLite in arithmetic: a condition is 1 or 0, and strftime of one numeric field is that number.
func (b *binder) asNumber(e *expr.Expr) *expr.Expr {
	switch {
	case e.Type == types.Boolean:
		return b.cast(e, types.Integer)
	case e.Op == expr.OpCall && e.Func.Name == "strftime" && slices.ContainsFunc(e.Args[:2], isNumericField):
		return b.cast(e, types.BigInt)
	}
	return e
}

func isNumericField(pattern *expr.Expr) bool {
	field, found := strings.CutPrefix(pattern.Value.Str, "%")
	return found && len(field) == 1 && strings.Contains("sYymdjHMSwuWUV", field)
}

func (b *binder) compare(at int, op expr.Op, left, right *expr.Expr) *expr.Expr {
	return expr.Test(op, b.comparable(at, []*expr.Expr{left, right})...)
}

func (b *binder) compareRows(at int, op expr.Op, left, right []*expr.Expr) *expr.Expr {
	if len(left) == 1 {
		return b.compare(at, op, left[0], right[0])
	}
	first, rest := b.comparable(at, []*expr.Expr{left[0], right[0]}), b.compareRows(at, op, left[1:], right[1:])
	strict := expr.OpLt
	switch op {
	case expr.OpEq, expr.OpNotDistinct:
		return expr.And(expr.Test(op, first...), rest)
	case expr.OpNe:
		return expr.Or(expr.Test(op, first...), rest)
	case expr.OpGt, expr.OpGe:
		strict = expr.OpGt
	}
	b.repeatableRow(at, first)
	return expr.Or(expr.Test(strict, first...), expr.And(expr.Test(expr.OpEq, first...), rest))
}

func (b *binder) repeatableRow(at int, row []*expr.Expr) {
	for _, e := range row {
		b.repeatable(at, e)
	}
}

func (b *binder) between(at int, kind string, subject []*expr.Expr, bounds [][]*expr.Expr) *expr.Expr {
	b.repeatableRow(at, subject)
	from := func(low, high []*expr.Expr) *expr.Expr {
		return expr.And(b.binary(at, ">=", subject, low), b.binary(at, "<=", subject, high))
	}
	within := from(bounds[0], bounds[1])
	if strings.HasSuffix(kind, "_SYM") {
		b.repeatableRow(at, slices.Concat(bounds...))
		within = expr.Or(within, from(bounds[1], bounds[0]))
	}
	if strings.HasPrefix(kind, "AEXPR_NOT") {
		return negation(within)
	}
	return within
}

func (b *binder) nullIf(at int, value, unwanted []*expr.Expr) *expr.Expr {
	b.repeatableRow(at, value)
	return caseOf(b.binary(at, "=", value, unwanted), null(value[0].Type), value[0])
}

// inList puts the constants into one list, and compares the other items one by one.
func (b *binder) inList(at int, subject []*expr.Expr, items [][]*expr.Expr) *expr.Expr {
	var terms []*expr.Expr
	constants := []*expr.Expr{subject[0]}
	for _, item := range items {
		if len(subject) == 1 && len(item) == 1 && item[0].Op == expr.OpConst && len(items) > 1 {
			constants = append(constants, item[0])
		} else {
			terms = append(terms, b.binary(at, "=", subject, item))
		}
	}
	if len(terms) > 0 && len(items) > 1 {
		b.repeatableRow(at, subject)
	}
	if len(constants) > 1 {
		constants = b.comparable(at, constants)
		in := expr.Test(expr.OpIn, constants[0])
		in.List = mapped(constants[1:], func(e *expr.Expr) types.Value { return b.fold(at, e) })
		terms = slices.Insert(terms, 0, in)
	}
	return expr.Or(terms...)
}

// quantifiedList is "x op ANY (ARRAY[...])", or ALL.
func (b *binder) quantifiedList(at int, operator string, all bool, subject []*expr.Expr, items [][]*expr.Expr) *expr.Expr {
	switch {
	case operator == "=" && !all:
		return b.inList(at, subject, items)
	case operator == "<>" && all:
		return not(b.inList(at, subject, items))
	}
	b.repeatableRow(at, subject)
	terms := mapped(items, func(item []*expr.Expr) *expr.Expr {
		return b.truth(at, "ANY or ALL", b.binary(at, operator, subject, item))
	})
	if all {
		return expr.And(terms...)
	}
	return expr.Or(terms...)
}
