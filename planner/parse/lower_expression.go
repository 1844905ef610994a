package parse

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/planner/syntax"
)

func (l *lowering) exprs(list []*node) []syntax.Expr { return each(list, l.expr) }

// expr gives nil for a nil node, and after a fault.
func (l *lowering) expr(n *node) syntax.Expr {
	if n == nil || l.refused != nil {
		return nil
	}
	place := l.place(n)
	switch n.kind {
	case "ColumnRef":
		return l.columnRef(n)
	case "A_Const":
		return l.literal(n)
	case "ParamRef":
		return &syntax.Parameter{Place: place, Name: l.parameters[place.At], Spelling: l.text(int(n.at))}
	case "A_Expr":
		return l.operation(n)
	case "BoolExpr":
		return l.connective(n)
	case "FuncCall":
		if marked := l.markedCall(n); marked != nil {
			return marked
		}
		return l.call(n)
	case "SubLink":
		return l.subquery(n)
	case "CaseExpr":
		return l.caseExpr(n)
	case "TypeCast":
		if access := l.access(n); access != nil {
			return access
		}
		value, to := l.expr(n.child("arg")), l.typeName(n.child("typeName"))
		return &syntax.Cast{Place: place, Value: value, Type: to, Try: l.is(int(n.at), "try_cast")}
	case "NullTest":
		negated := n.text("nulltesttype") == "IS_NOT_NULL"
		return &syntax.IsNull{Place: place, Operand: l.expr(n.child("arg")), Negated: negated}
	case "BooleanTest":
		truth, negated := strings.CutPrefix(strings.TrimPrefix(n.text("booltesttype"), "IS_"), "NOT_")
		operand := l.expr(n.child("arg"))
		return &syntax.IsTruth{Place: place, Operand: operand, Negated: negated, Truth: syntax.Truth(truth)}
	case "CoalesceExpr":
		return &syntax.Call{Place: place, Name: "coalesce", Keyword: true, Args: l.exprs(n.list("args"))}
	case "MinMaxExpr":
		name := strings.ToLower(strings.TrimPrefix(n.text("op"), "IS_"))
		return &syntax.Call{Place: place, Name: name, Keyword: true, Args: l.exprs(n.list("args"))}
	case "GroupingFunc":
		return &syntax.Grouping{Place: place, Args: l.exprs(n.list("args"))}
	case "SQLValueFunction":
		name := strings.TrimSuffix(strings.TrimPrefix(n.text("op"), "SVFOP_"), "_N")
		return &syntax.ValueFunction{Place: place, Name: strings.ToLower(name)}
	case "CollateClause":
		return &syntax.Collate{Place: place, Operand: l.expr(n.child("arg")), Name: n.names("collname")}
	case "RowExpr":
		return &syntax.Row{Place: place, Items: l.exprs(n.list("args"))}
	case "A_ArrayExpr":
		return &syntax.Array{Place: place, Items: l.exprs(n.list("elements"))}
	case "NamedArgExpr":
		return l.namedArg(n)
	case "GroupingSet":
		return l.groupingSets(n)
	}
	l.refuse(n)
	return nil
}

func (l *lowering) refuse(n *node) {
	switch {
	case n.kind == "A_Indirection":
		l.unsupported(n, "this subscript or field", "leave no space before it")
	case n.kind == "SetToDefault":
		l.unsupported(n, "DEFAULT", `if that is a column, write it as "default"`)
	case strings.HasPrefix(n.kind, "Json"):
		l.unsupported(n, "the standard's JSON syntax", "use ->, ->> or json_extract on the text")
	case strings.HasPrefix(n.kind, "Xml"):
		l.unsupported(n, "XML", "treat it as text")
	default:
		l.unsupported(n, n.kind, "docs/sql.md lists what is")
	}
}

func (l *lowering) columnRef(n *node) syntax.Expr {
	parts, place := n.names("fields"), l.place(n)
	qualifier, name := parts[:len(parts)-1], parts[len(parts)-1]
	switch name {
	case "":
		return &syntax.Star{Place: place, Qualifier: qualifier}
	case markAll:
		return &syntax.All{Place: place}
	case markIgnoreNulls:
		l.fail(MisplacedIgnoreNulls(place.At))
	}
	quoted := strings.HasPrefix(l.text(int(n.at)), `"`)
	ref := &syntax.ColumnRef{Place: place, Qualifier: qualifier, Name: name, DoubleQuoted: quoted}
	if len(qualifier) == 0 && l.kind(int(n.at)) == QuotedIdentifier && l.text(int(n.at))[0] == '[' {
		ref.AsList = l.asList(l.tokens[n.at])
	}
	return ref
}

func (l *lowering) literal(n *node) *syntax.Literal {
	literal := &syntax.Literal{Place: l.place(n)}
	switch {
	case n.child("ival") != nil:
		literal.Kind, literal.Text = syntax.Integer, cmp.Or(n.child("ival").text("ival"), "0")
	case n.child("fval") != nil:
		literal.Kind, literal.Text = syntax.Number, n.child("fval").text("fval")
	case n.child("sval") != nil:
		literal.Kind, literal.Text = syntax.String, n.child("sval").text("sval")
	case n.child("boolval") != nil:
		literal.Kind, literal.Text = syntax.Boolean, strconv.FormatBool(n.child("boolval").flag("boolval"))
	case n.child("bsval") != nil:
		digits, isHex := strings.CutPrefix(n.child("bsval").text("bsval"), "x")
		bytes, err := hex.DecodeString(digits)
		if !isHex || err != nil {
			l.unsupported(n, "a bit string", "write a blob as x'0aff', with two digits to a byte")
		}
		literal.Kind, literal.Text = syntax.Blob, string(bytes)
	}
	return literal
}

func (l *lowering) operation(n *node) syntax.Expr {
	place, operator, kind := l.place(n), l.operator(n), n.text("kind")
	left, right := l.expr(n.child("lexpr")), n.child("rexpr")
	switch kind {
	case "AEXPR_DISTINCT", "AEXPR_NOT_DISTINCT":
		return &syntax.IsDistinct{Place: place, Left: left, Right: l.expr(right), Negated: kind != "AEXPR_DISTINCT"}
	case "AEXPR_NULLIF":
		return &syntax.Call{Place: place, Name: "nullif", Keyword: true, Args: []syntax.Expr{left, l.expr(right)}}
	case "AEXPR_IN":
		if test := l.containment(place, left, right.list("items")[0], operator == "<>"); test != nil {
			return test
		}
		items := l.exprs(right.list("items"))
		return &syntax.InList{Place: place, Subject: left, Negated: operator == "<>", Items: items}
	case "AEXPR_OP_ANY", "AEXPR_OP_ALL":
		all := kind == "AEXPR_OP_ALL"
		if !right.is("A_ArrayExpr") {
			list := l.expr(right)
			return &syntax.QuantifiedValue{Place: place, Subject: left, Operator: operator, All: all, List: list}
		}
		items := l.exprs(right.list("elements"))
		return &syntax.QuantifiedList{Place: place, Subject: left, Operator: operator, All: all, Items: items}
	case "AEXPR_BETWEEN", "AEXPR_NOT_BETWEEN", "AEXPR_BETWEEN_SYM", "AEXPR_NOT_BETWEEN_SYM":
		bounds := l.exprs(right.list("items"))
		return &syntax.Between{
			Place: place, Subject: left, Low: bounds[0], High: bounds[1],
			Negated: strings.HasPrefix(kind, "AEXPR_NOT"), Symmetric: strings.HasSuffix(kind, "_SYM"),
		}
	}
	if left == nil {
		return &syntax.Unary{Place: place, Operator: operator, Operand: l.expr(right)}
	}
	return &syntax.Binary{Place: place, Operator: operator, Left: left, Right: l.expr(right)}
}

// operator also tells GLOB and REGEXP from the LIKE that stood in for them, and // from its /.
func (l *lowering) operator(n *node) string {
	negation, i := "", int(n.at)
	if l.is(i, "not") {
		negation, i = "!", i+1
	}
	switch {
	case l.text(i) == "//":
		return "//"
	case n.text("kind") != "AEXPR_LIKE" || !l.isPatternOperator(i):
		return n.lastName("name")
	case l.is(i, "glob"):
		return negation + "~~~"
	}
	return negation + "~"
}

func (l *lowering) connective(n *node) syntax.Expr {
	place, terms := l.place(n), l.exprs(n.list("args"))
	switch n.text("boolop") {
	case "AND_EXPR":
		return &syntax.And{Place: place, Terms: terms}
	case "OR_EXPR":
		return &syntax.Or{Place: place, Terms: terms}
	}
	return &syntax.Not{Place: place, Operand: terms[0]}
}

func (l *lowering) call(n *node) *syntax.Call {
	path, args, over := n.names("funcname"), n.list("args"), n.child("over")
	call := &syntax.Call{
		Place:       l.place(n),
		Qualifier:   path[:len(path)-1],
		Name:        strings.ToLower(path[len(path)-1]),
		Star:        n.flag("agg_star"),
		Distinct:    n.flag("agg_distinct"),
		OrderBy:     each(n.list("agg_order"), l.sortKey),
		WithinGroup: n.flag("agg_within_group"),
		Filter:      l.expr(n.child("agg_filter")),
	}
	if over != nil {
		call.Over = l.window(over)
		call.Over.Base += over.text("name")
		if last := len(args) - 1; last >= 0 && slices.Equal(args[last].names("fields"), []string{markIgnoreNulls}) {
			place := l.place(args[last])
			call.IgnoreNulls, args = &place, args[:last]
		}
	}
	if strings.HasPrefix(call.Name, marker) {
		l.fail(l.errorAt(int(n.at), "syntax error at or near \"%s\"", shorten(l.text(int(n.at)))))
	}
	call.Args = l.exprs(args)
	return call
}

func (l *lowering) subquery(n *node) syntax.Expr {
	kind, place := n.text("subLinkType"), l.place(n)
	subject, query := l.expr(n.child("testexpr")), l.query(n.child("subselect"))
	switch kind {
	case "EXISTS_SUBLINK":
		return &syntax.Exists{Place: place, Query: query}
	case "ARRAY_SUBLINK":
		return l.arrayOfQuery(n, query)
	case "EXPR_SUBLINK":
		return &syntax.Subquery{Place: place, Query: query}
	}
	operator, all := cmp.Or(n.lastName("operName"), "="), kind == "ALL_SUBLINK"
	return &syntax.QuantifiedSubquery{Place: place, Subject: subject, Operator: operator, All: all, Query: query}
}

func (l *lowering) caseExpr(n *node) *syntax.Case {
	return &syntax.Case{
		Place:   l.place(n),
		Subject: l.expr(n.child("arg")),
		Whens: each(n.list("args"), func(when *node) syntax.When {
			return syntax.When{Test: l.expr(when.child("expr")), Result: l.expr(when.child("result"))}
		}),
		Else: l.expr(n.child("defresult")),
	}
}

func (l *lowering) groupingSets(n *node) *syntax.GroupingSets {
	sets := &syntax.GroupingSets{Place: l.place(n), Items: l.exprs(n.list("content"))}
	switch n.text("kind") {
	case "GROUPING_SET_CUBE":
		sets.Kind = syntax.Cube
	case "GROUPING_SET_SETS":
		sets.Kind = syntax.Sets
	}
	return sets
}

func (l *lowering) typeName(n *node) syntax.TypeName {
	name := syntax.TypeName{Place: l.place(n), Name: strings.ToLower(n.lastName("names"))}
	if name.Name == "struct" || name.Name == "map" {
		name.Parts = l.typeParts(n)
	} else {
		name.Sizes = each(n.list("typmods"), func(size *node) int { return size.child("ival").number("ival") })
	}
	if name.Name == "interval" && len(name.Sizes) > 0 {
		name.IntervalUnits, name.Sizes = intervalUnits(name.Sizes[0]), name.Sizes[1:]
	}
	for range n.list("arrayBounds") {
		name = syntax.TypeName{Place: name.Place, Name: "list", Parts: []syntax.TypePart{{Type: name}}}
	}
	return name
}

// intervalUnits reads PostgreSQL's mask of an interval's fields.
func intervalUnits(mask int) (names []string) {
	units := [...]struct {
		bit  int
		name string
	}{{2, "year"}, {1, "month"}, {3, "day"}, {10, "hour"}, {11, "minute"}, {12, "second"}}
	for _, unit := range units {
		if mask>>unit.bit&1 != 0 {
			names = append(names, unit.name)
		}
	}
	return names
}
