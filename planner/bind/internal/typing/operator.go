package typing

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/dialect"
)

// Row is an operand: one value, or the several of (a, b).
type Row = []*expr.Expr

// NotDistinct is the operator of IS NOT DISTINCT FROM.
const NotDistinct = "<=>"

// Comparison gives the comparison that an operator is, if it is one.
func Comparison(operator string) (expr.Op, bool) {
	i := slices.Index([]string{"=", "<>", "<", "<=", ">", ">=", NotDistinct}, operator)
	if i < 0 {
		return 0, false
	}
	return [...]expr.Op{expr.OpEq, expr.OpNe, expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe, expr.OpNotDistinct}[i], true
}

// Negation is NOT e, without a NOT where a comparison can be turned around.
func Negation(e *expr.Expr) *expr.Expr {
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
		return expr.Or(build.Map(e.Args, Negation)...)
	case expr.OpOr:
		return expr.And(build.Map(e.Args, Negation)...)
	}
	return build.Not(e)
}

func (t static) Unary(at int, operator string, operand *expr.Expr) *expr.Expr {
	if operator == "+" && operand.Type.IsNumeric() {
		return operand
	}
	return t.Call(at, operator, operand)
}

// Binary applies an operator. Only comparisons take rows of more than one value.
func (t *Typer) Binary(at int, operator string, left, right Row) *expr.Expr {
	e := t.binary(at, operator, left, right)
	if len(left) == 1 {
		return e
	}
	return once(e, slices.Concat(left, right)...)
}

// binary is Binary, but its result may repeat the values of a row.
func (t *Typer) binary(at int, operator string, left, right Row) *expr.Expr {
	op, compares := Comparison(operator)
	switch left, right = t.asStructs(at, left, right); {
	case len(left) != len(right):
		t.Fail(sqlerr.At(at, "the two sides have different numbers of columns: %d and %d", len(left), len(right)))
		return build.Null(types.Boolean)
	case compares:
		return t.compareRows(at, op, left, right)
	case len(left) > 1:
		return t.Fail(sqlerr.At(at, "operator %s does not take rows", operator))
	}
	return t.operate(at, operator, left[0], right[0])
}

func (t static) operate(at int, operator string, a, b *expr.Expr) *expr.Expr {
	meaning, found := t.dialect.Operators[operator]
	switch named := t.Facts(a).Explicit || t.Facts(b).Explicit; {
	case (found || operator == "~") && named && t.collationOf(a, b) != dialect.Binary:
		return t.Unsupported(at, "COLLATE in a pattern match", "to ignore case, use lower(...) or ILIKE")
	case slices.Contains([]string{"+", "-", "*", "/", "%"}, operator):
		a, b = t.asNumber(a), t.asNumber(b)
	case meaning.Swapped:
		a, b = b, a
	}
	if found {
		operator = meaning.Function
	}
	if meaning.Negated {
		return build.Not(t.Call(at, operator, a, b))
	}
	return t.Call(at, operator, a, b)
}

// asNumber admits two of SQLite's habits in arithmetic: a condition is 1 or 0, and strftime of one numeric
// field is that number.
func (t *Typer) asNumber(e *expr.Expr) *expr.Expr {
	switch {
	case e.Type == types.Boolean:
		return t.Cast(e, types.Integer)
	case e.Op == expr.OpCall && e.Func.FormatsTime && slices.ContainsFunc(e.Args[:2], isNumericField):
		return t.Cast(e, types.BigInt)
	}
	return e
}

func isNumericField(pattern *expr.Expr) bool {
	field, found := strings.CutPrefix(pattern.Value.Str, "%")
	return found && len(field) == 1 && strings.Contains("sYymdjHMSwuWUV", field)
}

// Compare compares two values.
func (t *Typer) Compare(at int, op expr.Op, left, right *expr.Expr) *expr.Expr {
	return t.compare(at, op, left, right, t.collationOf(left, right))
}

func (t static) compare(at int, op expr.Op, left, right *expr.Expr, collation string) *expr.Expr {
	pair := t.comparable(at, Row{left, right})
	return expr.Test(op, t.keyBy(at, collation, pair[0]), t.keyBy(at, collation, pair[1]))
}

// compareRows compares from the left, as a dictionary does: (a, b) < (c, d) is a < c OR a = c AND b < d.
func (t *Typer) compareRows(at int, op expr.Op, left, right Row) *expr.Expr {
	pairs := make([]Row, len(left))
	for i := range pairs {
		pairs[i] = Row{left[i], right[i]}
	}
	test := func(pair Row) *expr.Expr { return t.Compare(at, op, pair[0], pair[1]) }
	strict := expr.OpLt
	switch op {
	case expr.OpEq, expr.OpNotDistinct:
		return expr.And(build.Map(pairs, test)...)
	case expr.OpNe:
		return expr.Or(build.Map(pairs, test)...)
	case expr.OpGt, expr.OpGe:
		strict = expr.OpGt
	}
	result := test(pairs[len(pairs)-1])
	for _, pair := range slices.Backward(pairs[:len(pairs)-1]) {
		equal := t.Compare(at, expr.OpEq, pair[0], pair[1])
		result = expr.Or(t.Compare(at, strict, pair[0], pair[1]), expr.And(equal, result))
	}
	return result
}

// Between is subject [NOT] BETWEEN [SYMMETRIC] low AND high.
func (t *Typer) Between(at int, subject, low, high Row, negated, symmetric bool) *expr.Expr {
	from := func(low, high Row) *expr.Expr {
		return expr.And(t.binary(at, ">=", subject, low), t.binary(at, "<=", subject, high))
	}
	within := from(low, high)
	if symmetric {
		within = expr.Or(within, from(high, low))
	}
	if negated {
		within = Negation(within)
	}
	return once(within, slices.Concat(subject, low, high)...)
}

func (t *Typer) nullIf(at int, value, unwanted *expr.Expr) *expr.Expr {
	return once(build.Case(t.Compare(at, expr.OpEq, value, unwanted), build.Null(value.Type), value), value)
}

// SearchedCase is CASE WHEN condition THEN result ... END. It takes one more result than conditions.
func (t *Typer) SearchedCase(at int, name string, conditions, results []*expr.Expr) *expr.Expr {
	return t.choice(caseOf(conditions, t.Merge(at, name, results)))
}

func caseOf(conditions, results []*expr.Expr) *expr.Expr {
	var args []*expr.Expr
	for i, condition := range conditions {
		args = append(args, condition, results[i])
	}
	return build.Case(append(args, results[len(conditions)])...)
}

// SimpleCase is SearchedCase for conditions that each compare one subject.
func (t *Typer) SimpleCase(at int, subject *expr.Expr, conditions, results []*expr.Expr) *expr.Expr {
	return t.once(t.SearchedCase(at, "CASE", conditions, results), subject)
}

// In is subject IN (items).
func (t *Typer) In(at int, subject Row, items []Row) *expr.Expr {
	if len(subject) == 1 && subject[0].Type == types.Real && len(items) > 1 {
		values := t.amongReals(slices.Concat(subject, slices.Concat(items...)))
		if len(values) == len(items)+1 {
			items = build.Map(values[1:], func(e *expr.Expr) Row { return Row{e} })
		}
	}
	if len(subject) == 1 {
		items = build.Map(items, func(item Row) Row { return build.Map(item, t.listed) })
	}
	return t.equalsAny(at, subject, items)
}

// equalsAny puts the constants into one list, and compares the other items one by one.
func (t *Typer) equalsAny(at int, subject Row, items []Row) *expr.Expr {
	var terms []*expr.Expr
	var constants []*expr.Expr
	for _, item := range items {
		if len(subject) == 1 && len(item) == 1 && item[0].Op == expr.OpConst && len(items) > 1 {
			constants = append(constants, item[0])
		} else {
			terms = append(terms, t.binary(at, "=", subject, item))
		}
	}
	if len(constants) > 0 {
		terms = slices.Insert(terms, 0, t.among(at, subject[0], constants))
	}
	return once(expr.Or(terms...), subject...)
}

func (t static) among(at int, subject *expr.Expr, constants []*expr.Expr) *expr.Expr {
	collation := t.Facts(subject).Collation
	values := t.comparable(at, slices.Insert(constants, 0, subject))
	in := expr.Test(expr.OpIn, t.keyBy(at, collation, values[0]))
	in.List = build.Map(values[1:], func(e *expr.Expr) types.Value { return t.Fold(at, t.keyBy(at, collation, e)) })
	return in
}

// Quantified is subject operator ANY (ARRAY[items]), or ALL.
func (t *Typer) Quantified(at int, operator string, all bool, subject Row, items []Row) *expr.Expr {
	switch {
	case operator == "=" && !all:
		return t.equalsAny(at, subject, items)
	case operator == "<>" && all:
		return build.Not(t.equalsAny(at, subject, items))
	}
	terms := build.Map(items, func(item Row) *expr.Expr {
		return t.Truth(at, "ANY or ALL", t.binary(at, operator, subject, item))
	})
	connect := expr.Or
	if all {
		connect = expr.And
	}
	return once(connect(terms...), slices.Concat(subject, slices.Concat(items...))...)
}
