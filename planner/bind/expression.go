package bind

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/parse"
)

// Aliases, BETWEEN, NULLIF and the like repeat an expression, so that nesting
// them makes a tree grow exponentially. These limits end that.
const (
	maxExpressions  = parse.MaxBytes / 2
	maxRepeatedSize = 50_000
)

func (b *binder) expression(n *parse.Node, s *scope) *expr.Expr {
	if b.expressions++; b.expressions > maxExpressions {
		return b.fail(tooLarge(n.Location()))
	}
	if b.err != nil {
		return null(types.Null)
	}
	switch n.Kind() {
	case "ColumnRef":
		return b.columnRef(n, s)
	case "A_Const":
		return b.literal(n)
	case "A_Expr":
		return b.operation(n, s)
	case "BoolExpr":
		return b.connective(n, s)
	case "FuncCall":
		return b.function(n, s)
	case "TypeCast", "TryCast":
		return b.typeCast(n, s)
	case "SubLink":
		return b.subLink(n, s)
	case "CaseExpr":
		return b.caseExpression(n, s)
	case "NullTest":
		return b.nullTest(n, s)
	case "BooleanTest":
		return b.booleanTest(n, s)
	case "CoalesceExpr":
		return coalesce(b.merge(n.Location(), "COALESCE", b.expressionList(n.List("args"), s))...)
	case "MinMaxExpr":
		name := outputName(n, s)
		return b.call(n.Location(), name, b.merge(n.Location(), strings.ToUpper(name), b.expressionList(n.List("args"), s))...)
	case "GroupingFunc":
		return b.grouping(n, s)
	case "SQLValueFunction":
		return b.valueFunction(n, s)
	case "CollateClause":
		return b.collate(n, s)
	}
	return b.refuse(n)
}

func (b *binder) refuse(n *parse.Node) *expr.Expr {
	at := n.Location()
	switch kind := n.Kind(); {
	case kind == "RowExpr":
		return b.unsupported(at, "a row as a value", "remove the parentheses: a row may only be compared")
	case kind == "A_ArrayExpr":
		return b.unsupported(at, "ARRAY", "use IN (...), VALUES or string_agg")
	case kind == "A_Indirection":
		return b.unsupported(at, "a subscript or a field of a nested value", "a nested value is JSON text: write x ->> 'field' or x ->> 0; for part of a text, use substring")
	case kind == "NamedArgExpr":
		return b.unsupported(at, "a named argument to this function", "pass arguments by position")
	case kind == "SetToDefault":
		return b.unsupported(at, "DEFAULT", `if that is a column, write it as "default"`)
	case strings.HasPrefix(kind, "Json"):
		return b.unsupported(at, "the standard's JSON syntax", "use ->, ->> or json_extract on the text")
	case strings.HasPrefix(kind, "Xml"):
		return b.unsupported(at, "XML", "treat it as text")
	}
	return b.unsupported(at, n.Kind(), "docs/sql.md lists what is")
}

func tooLarge(at int) *sqlerr.Error {
	return sqlerr.At(at, "the expression is nested too deeply: its repeated parts grow too large").
		WithHint("compute the inner part in a subquery")
}

// repeatable checks an expression that is about to be used more than once.
func (b *binder) repeatable(at int, e *expr.Expr) *expr.Expr {
	left := maxRepeatedSize
	var count func(e *expr.Expr)
	count = func(e *expr.Expr) {
		left--
		for i := 0; i < len(e.Args) && left > 0; i++ {
			count(e.Args[i])
		}
	}
	if count(e); left <= 0 {
		return b.fail(tooLarge(at))
	}
	return e
}

func (b *binder) expressionList(items []*parse.Node, s *scope) []*expr.Expr {
	return mapped(items, func(item *parse.Node) *expr.Expr { return b.expression(item, s) })
}

// rowItems lists the parts of (a, b), or else the expression alone.
func rowItems(n *parse.Node) []*parse.Node {
	if n.Kind() == "RowExpr" && len(n.List("args")) > 0 {
		return n.List("args")
	}
	return []*parse.Node{n}
}

func (b *binder) condition(n *parse.Node, clause string, s *scope) *expr.Expr {
	return b.truth(n.Location(), clause, b.expression(n, s))
}

func (b *binder) optionalCondition(n *parse.Node, clause string, s *scope) *expr.Expr {
	if n == nil {
		return nil
	}
	return b.condition(n, clause, s)
}

// truth takes a value as a condition. As in SQLite and DuckDB, an integer is true unless it is zero.
func (b *binder) truth(at int, clause string, e *expr.Expr) *expr.Expr {
	switch {
	case e.Type.IsInteger() && e.Op == expr.OpConst:
		return b.cast(e, types.Boolean)
	case e.Type.IsInteger():
		return expr.Test(expr.OpNe, e, expr.Const(types.Value{Type: e.Type}))
	case e.Type == types.Boolean, e.Type == types.Null, b.isLiteral(e):
		return b.cast(e, types.Boolean)
	}
	b.fail(sqlerr.At(at, "%s needs a BOOLEAN condition, and %s is of type %s", clause, label(e.String()), e.Type).WithHint("compare it with something"))
	return null(types.Boolean)
}

func (b *binder) literal(n *parse.Node) *expr.Expr {
	switch {
	case n.Child("ival") != nil:
		return integer(n.Child("ival").Int("ival"))
	case n.Child("fval") != nil:
		return b.number(n.Location(), n.Child("fval").Text("fval"))
	case n.Child("sval") != nil:
		e := text(n.Child("sval").Text("sval"))
		b.places[e] = n.Location()
		return e
	case n.Child("boolval") != nil:
		return boolean(n.Child("boolval").Flag("boolval"))
	case n.Child("bsval") != nil:
		digits, isHex := strings.CutPrefix(n.Child("bsval").Text("bsval"), "x")
		bytes, err := hex.DecodeString(digits)
		if !isHex || err != nil {
			return b.unsupported(n.Location(), "a bit string", "write a blob as x'0aff', with two digits to a byte")
		}
		return expr.Const(types.Value{Type: types.Blob, Str: string(bytes)})
	}
	return null(types.Null)
}

// number reads a literal that is not a 32-bit integer.
func (b *binder) number(at int, digits string) *expr.Expr {
	digits = strings.ReplaceAll(digits, "_", "")
	if strings.ContainsAny(digits, "xXoObB") {
		if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return bigint(i)
		}
		return b.fail(sqlerr.At(at, "overflow: %s does not fit a BIGINT", digits))
	}
	value, err := types.ParseNumber(digits)
	if err != nil {
		return b.failWith(at, types.CastError(types.TextValue(digits), types.Double, types.ErrRange))
	}
	return expr.Const(value)
}

func (b *binder) connective(n *parse.Node, s *scope) *expr.Expr {
	name := strings.TrimSuffix(n.Text("boolop"), "_EXPR")
	terms := mapped(n.List("args"), func(arg *parse.Node) *expr.Expr { return b.condition(arg, name, s) })
	switch name {
	case "AND":
		return expr.And(terms...)
	case "OR":
		return expr.Or(terms...)
	}
	if terms[0].Op == expr.OpNot {
		return terms[0].Args[0]
	}
	return not(terms[0])
}

func (b *binder) caseExpression(n *parse.Node, s *scope) *expr.Expr {
	var subject *expr.Expr
	if arg := n.Child("arg"); arg != nil {
		subject = b.repeatable(n.Location(), b.expression(arg, s))
	}
	var conditions, results []*expr.Expr
	for _, when := range n.List("args") {
		if test := when.Child("expr"); subject == nil {
			conditions = append(conditions, b.condition(test, "WHEN", s))
		} else {
			conditions = append(conditions, b.compare(test.Location(), expr.OpEq, subject, b.expression(test, s)))
		}
		results = append(results, b.expression(when.Child("result"), s))
	}
	otherwise := null(types.Null)
	if last := n.Child("defresult"); last != nil {
		otherwise = b.expression(last, s)
	}
	return b.choice(n.Location(), "CASE", conditions, append(results, otherwise))
}

// choice takes one more result than conditions.
func (b *binder) choice(at int, name string, conditions, results []*expr.Expr) *expr.Expr {
	results = b.merge(at, name, results)
	var args []*expr.Expr
	for i, condition := range conditions {
		args = append(args, condition, results[i])
	}
	return caseOf(append(args, results[len(conditions)])...)
}

func (b *binder) nullTest(n *parse.Node, s *scope) *expr.Expr {
	tests := mapped(b.expressionList(rowItems(n.Child("arg")), s), isNull)
	if n.Text("nulltesttype") == "IS_NOT_NULL" {
		tests = mapped(tests, not)
	}
	return expr.And(tests...)
}

func (b *binder) booleanTest(n *parse.Node, s *scope) *expr.Expr {
	kind := n.Text("booltesttype")
	value := b.condition(n.Child("arg"), strings.ReplaceAll(kind, "_", " "), s)
	test := isNull(value)
	if !strings.HasSuffix(kind, "UNKNOWN") {
		test = expr.Test(expr.OpNotDistinct, value, boolean(strings.HasSuffix(kind, "TRUE")))
	}
	if strings.HasPrefix(kind, "IS_NOT") {
		return not(test)
	}
	return test
}

// collate accepts the names of the one collation that there is.
func (b *binder) collate(n *parse.Node, s *scope) *expr.Expr {
	name := strings.Join(n.Names("collname"), ".")
	switch strings.ToLower(name) {
	case "c", "posix", "ucs_basic", "default", "pg_catalog.default":
		return b.expression(n.Child("arg"), s)
	}
	what := "COLLATE " + strings.ToUpper(name)
	if isCaseless(n) {
		what += " outside a comparison or ORDER BY"
	}
	return b.unsupported(n.Location(), what, "text compares by bytes: to ignore case, use lower(...) or ILIKE")
}

func isCaseless(n *parse.Node) bool {
	return n.Kind() == "CollateClause" && strings.EqualFold(lastName(n, "collname"), "nocase")
}

func withoutCaseless(n *parse.Node) *parse.Node {
	if isCaseless(n) {
		return n.Child("arg")
	}
	return n
}

// caseless is the value by which COLLATE NOCASE compares.
func (b *binder) caseless(at int, e *expr.Expr) *expr.Expr {
	if e.Type != types.Text {
		return e
	}
	return b.call(at, "lower", e)
}
