package parse

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/planner/syntax"
)

// access lowers a cast that stands for a subscript, a slice or a field. It gives nil for any other cast.
func (l *lowering) access(n *node) syntax.Expr {
	mark, parts := n.child("typeName").lastName("names"), n.child("typeName").list("typmods")
	if !strings.HasPrefix(mark, marker) {
		return nil
	}
	bound := func(n *node) syntax.Expr {
		if n.lastName("fields") == markOpenEnd {
			return nil
		}
		return l.expr(n)
	}
	switch place, value := l.place(n), l.expr(n.child("arg")); {
	case mark == markIndex && len(parts) == 1:
		return &syntax.Subscript{Place: place, Value: value, Index: l.expr(parts[0])}
	case mark == markSlice && len(parts) == 2:
		return &syntax.Slice{Place: place, Value: value, From: bound(parts[0]), To: bound(parts[1])}
	case mark == markField:
		return &syntax.Field{Place: place, Value: value, Name: parts[0].lastName("fields")}
	case mark == markAllField:
		return &syntax.Star{Place: place, Of: value}
	}
	l.fail(l.errorAt(int(n.at), "syntax error: a subscript takes one index").WithHint("write l[i][j], or l[from:to]"))
	return nil
}

// markedCall lowers a call that stands for a lambda, a comprehension or a map. It gives nil for any other call.
func (l *lowering) markedCall(n *node) syntax.Expr {
	switch place, args := l.place(n), n.list("args"); n.lastName("funcname") {
	case markLambda:
		lambda := &syntax.Lambda{Place: place, Body: l.expr(args[len(args)-1])}
		for _, parameter := range l.exprs(args[:len(args)-1]) {
			name := syntax.BareName(parameter)
			if lambda.Parameters = append(lambda.Parameters, name); name == "" {
				l.fail(l.errorAt(int(n.at), "syntax error: a lambda's parameters must be names"))
			}
		}
		return lambda
	case markComprehension:
		return l.comprehension(n, l.exprs(args))
	case markMap:
		keys, values := &syntax.Array{Place: place}, &syntax.Array{Place: place}
		for _, entry := range args {
			pair := entry.list("args")
			if !entry.is("RowExpr") || len(pair) != 2 {
				l.fail(l.errorAt(int(entry.at), "syntax error: a map's entry is written as key: value"))
				break
			}
			keys.Items, values.Items = append(keys.Items, l.expr(pair[0])), append(values.Items, l.expr(pair[1]))
		}
		return &syntax.Call{Place: place, Name: "map", Args: []syntax.Expr{keys, values}}
	}
	return nil
}

// comprehension lowers [value for name in list if condition], whose parts are given in that order.
func (l *lowering) comprehension(n *node, parts []syntax.Expr) syntax.Expr {
	place, list := l.place(n), parts[2]
	apply := func(function string, body syntax.Expr) syntax.Expr {
		lambda := &syntax.Lambda{Place: place, Parameters: []string{syntax.BareName(parts[1])}, Body: body}
		return &syntax.Call{Place: place, Name: function, Args: []syntax.Expr{list, lambda}}
	}
	if len(l.separators(int(n.at), ",")) > 0 {
		l.fail(l.errorAt(int(n.at), "syntax error: a comprehension is [value for x in list if condition]"))
	}
	if len(parts) == 4 {
		list = apply("list_filter", parts[3])
	}
	return apply("list_transform", parts[0])
}

// containment lowers x [NOT] IN container, which is contains(container, x). It gives nil for any other IN.
func (l *lowering) containment(place syntax.Place, subject syntax.Expr, item *node, negated bool) syntax.Expr {
	if item.lastName("funcname") != markContainer {
		return nil
	}
	test := &syntax.Call{Place: place, Name: "contains", Args: append(l.exprs(item.list("args")), subject)}
	if negated {
		return &syntax.Not{Place: place, Operand: test}
	}
	return test
}

func (l *lowering) namedArg(n *node) *syntax.NamedArg {
	name := n.field("name")
	arg := &syntax.NamedArg{Place: l.place(n), Name: name.text, Value: l.expr(n.child("arg"))}
	l.respell(name, int(n.at))
	arg.Spelling = name.text
	return arg
}

// typeParts lowers what stands in the parentheses of STRUCT or MAP.
func (l *lowering) typeParts(n *node) []syntax.TypePart {
	return each(n.list("typmods"), func(part *node) syntax.TypePart {
		if !part.is("TypeCast") {
			l.fail(l.errorAt(int(n.at), "syntax error: a struct's field is written as a name and a type"))
		}
		return syntax.TypePart{Name: part.child("arg").lastName("fields"), Type: l.typeName(part.child("typeName"))}
	})
}

// arrayOfQuery lowers ARRAY (query) to (SELECT coalesce(array_agg(value), []) FROM (query) AS array (value)).
func (l *lowering) arrayOfQuery(n *node, query *syntax.Query) syntax.Expr {
	place := l.place(n)
	if len(n.child("subselect").list("targetList")) > 1 {
		l.fail(l.errorAt(int(n.at), "the subquery of ARRAY must give one column").
			WithHint("for several, select a struct"))
	}
	value := &syntax.ColumnRef{Place: place, Name: "value"}
	collected := &syntax.Call{Place: place, Name: "array_agg", Args: []syntax.Expr{value}}
	list := &syntax.Call{Place: place, Name: "coalesce", Args: []syntax.Expr{collected, &syntax.Array{Place: place}}}
	alias := syntax.Alias{Name: "array", Columns: []string{value.Name}}
	rows := &syntax.DerivedTable{Place: place, Query: query, Alias: alias}
	body := &syntax.Select{
		Place: place, Items: []*syntax.Item{{Place: place, Value: list, Alias: "array"}}, From: []syntax.Table{rows},
	}
	return &syntax.Subquery{Place: place, Query: &syntax.Query{Place: place, Body: body}}
}

// asList reads a name in brackets, such as [x + 1], as a list. It gives nil if it is none, or has only plain words.
func (l *lowering) asList(name Token) syntax.Expr {
	inside, open := scan(l.sql[name.Start+1 : name.End-1])
	has := func(is func(Kind) bool) bool {
		return slices.ContainsFunc(inside, func(t Token) bool { return is(t.Kind) })
	}
	l.bracketedTokens += len(inside)
	if open || l.bracketedTokens > MaxTokens || !has(func(k Kind) bool { return k != Identifier }) ||
		has(func(k Kind) bool { return k >= Comment }) {
		return nil
	}
	s := &source{sql: l.sql, tokens: []Token{{name.Start, name.Start + 1, Punctuation}}}
	for _, t := range inside {
		s.tokens = append(s.tokens, Token{t.Start + name.Start + 1, t.End + name.Start + 1, t.Kind})
	}
	s.tokens = append(s.tokens, Token{name.End - 1, name.End, Punctuation})
	if s.matchParentheses(); s.checkDepth() != nil || s.closer(0) != len(s.tokens)-1 {
		return nil
	}
	t := translate(s, "SELECT ")
	root, err := t.parse()
	if err != nil {
		return nil
	}
	inner := &lowering{translation: t}
	list := inner.expr(root.list("targetList")[0].child("val"))
	if inner.refused != nil {
		return nil
	}
	return list
}
