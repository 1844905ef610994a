package parse

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/syntax"
)

// precedence is how tightly an operator of SQLite holds its operands. All of one level apply from the left.
type precedence uint8

const (
	noOperator precedence = iota
	orLevel
	andLevel
	notLevel
	equalLevel
	lessLevel
	bitLevel
	sumLevel
	productLevel
	concatLevel
	collateLevel
	signLevel
)

// infixLevel is the precedence of the operator that the next token starts, after an operand.
func (p *sqliteParser) infixLevel() precedence {
	switch p.word(p.next) {
	case "or":
		return orLevel
	case "and":
		return andLevel
	case "=", "==", "<>", "!=", "is", "isnull", "notnull", "not", "between", "in", "like", "glob", "regexp", "match":
		return equalLevel
	case "<", "<=", ">", ">=":
		return lessLevel
	case "&", "|", "<<", ">>":
		return bitLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "%":
		return productLevel
	case "||", "->", "->>":
		return concatLevel
	case "collate":
		return collateLevel
	}
	return noOperator
}

func (p *sqliteParser) expression() syntax.Expr { return p.tighterThan(noOperator) }

func (p *sqliteParser) expressions() []syntax.Expr { return commaList(p, p.expression) }

// tighterThan reads an expression up to the first operator that holds no more tightly than a level.
func (p *sqliteParser) tighterThan(level precedence) syntax.Expr {
	first := p.next
	e := p.prefixed()
	for p.infixLevel() > level {
		e = p.infix(first, e)
	}
	return e
}

// infix reads an operator and what follows it. Its left operand starts at the token first.
func (p *sqliteParser) infix(first int, left syntax.Expr) syntax.Expr {
	at, word, level := p.next, p.word(p.next), p.infixLevel()
	if level <= andLevel {
		terms := []syntax.Expr{left}
		for p.accept(word) {
			terms = append(terms, p.tighterThan(level))
		}
		if level == orLevel {
			return &syntax.Or{Place: p.since(first, at), Terms: terms}
		}
		return &syntax.And{Place: p.since(first, at), Terms: terms}
	}
	switch {
	case p.accept("collate"):
		name := p.readName()
		return &syntax.Collate{Place: p.since(first, at), Operand: left, Name: []string{name}}
	case p.accept("is"):
		return p.isTest(first, left)
	case p.accept("isnull"), p.accept("notnull"), p.accept("not", "null"):
		return &syntax.IsNull{Place: p.since(first, at), Operand: left, Negated: word != "isnull"}
	case p.kind(at) == Identifier:
		return p.negatable(first, left)
	}
	switch p.next++; word {
	case "==":
		word = "="
	case "!=":
		word = "<>"
	}
	right := p.tighterThan(level)
	return &syntax.Binary{Place: p.since(first, at), Operator: word, Left: left, Right: right}
}

// isTest reads what follows IS, which is any expression.
func (p *sqliteParser) isTest(first int, left syntax.Expr) syntax.Expr {
	at := p.next - 1
	negated := p.accept("not") != p.accept("distinct", "from")
	right := p.tighterThan(equalLevel)
	bare := right
	for collate, is := bare.(*syntax.Collate); is; collate, is = bare.(*syntax.Collate) {
		bare = collate.Operand
	}
	switch literal, isLiteral := bare.(*syntax.Literal); {
	case isLiteral && literal.Kind == syntax.Null && bare == right:
		return &syntax.IsNull{Place: p.since(first, at), Operand: left, Negated: negated}
	case isLiteral && literal.Kind == syntax.Boolean && bare != right:
		p.handOver("a collation after IS TRUE or IS FALSE")
	case isLiteral && literal.Kind == syntax.Boolean:
		truth := syntax.Truth(strings.ToUpper(literal.Text))
		return &syntax.IsTruth{Place: p.since(first, at), Operand: left, Negated: negated, Truth: truth}
	}
	return &syntax.IsDistinct{Place: p.since(first, at), Left: left, Right: right, Negated: !negated}
}

// negatable reads an operator that may have NOT before it.
func (p *sqliteParser) negatable(first int, left syntax.Expr) syntax.Expr {
	at := p.next
	negated := p.accept("not")
	var test syntax.Expr
	switch word := p.word(p.next); {
	case p.accept("between"):
		low := p.tighterThan(andLevel)
		p.expect("and")
		high := p.tighterThan(equalLevel)
		return &syntax.Between{Place: p.since(first, at), Subject: left, Low: low, High: high, Negated: negated}
	case p.accept("in"):
		items, query := p.candidates()
		if query == nil {
			return &syntax.InList{Place: p.since(first, at), Subject: left, Items: items, Negated: negated}
		}
		test = &syntax.QuantifiedSubquery{Place: p.since(first, at), Subject: left, Operator: "=", Query: query}
	case p.accept("like"), p.accept("glob"), p.accept("regexp"), p.accept("match"):
		// These are calls in SQLite, which take the pattern first.
		args := []syntax.Expr{p.tighterThan(equalLevel), left}
		if p.accept("escape") {
			args = append(args, p.tighterThan(equalLevel))
		}
		test = &syntax.Call{Place: p.since(first, at), Name: word, Args: args}
	default:
		p.unexpected()
		return left
	}
	if negated {
		return &syntax.Not{Place: p.since(first, at), Operand: test}
	}
	return test
}

// candidates reads what follows IN: a list, which may be empty, a query or a table.
func (p *sqliteParser) candidates() ([]syntax.Expr, *syntax.Query) {
	switch {
	case p.accept("(", ")"):
		return nil, nil
	case !p.sees("("):
		table := p.tableName()
		place := table.Place
		all := &syntax.Item{Place: place, Value: &syntax.Star{Place: place}}
		body := &syntax.Select{Place: place, Items: []*syntax.Item{all}, From: []syntax.Table{table}}
		return nil, &syntax.Query{Place: place, Body: body}
	case p.startsQuery(p.next + 1):
		return nil, inParentheses(p, p.query)
	}
	items := inParentheses(p, p.expressions)
	if subquery, is := items[0].(*syntax.Subquery); is && len(items) == 1 {
		return nil, subquery.Query
	}
	return items, nil
}

func (p *sqliteParser) prefixed() syntax.Expr {
	first, word := p.next, p.word(p.next)
	if p.accept("not") {
		operand := p.tighterThan(notLevel)
		return &syntax.Not{Place: p.since(first, first), Operand: operand}
	}
	if !p.accept("-") && !p.accept("+") && !p.accept("~") {
		return p.operand()
	}
	operand := p.tighterThan(signLevel)
	// A sign is part of a number: ORDER BY +1 is a position, and the least integer has no positive twin.
	if n, is := operand.(*syntax.Literal); is && word != "~" && n.Text != "" && n.Text[0] != '-' &&
		(n.Kind == syntax.Integer || n.Kind == syntax.Number) {
		return &syntax.Literal{Place: p.since(first, first), Kind: n.Kind, Text: strings.Trim(word, "+") + n.Text}
	}
	return &syntax.Unary{Place: p.since(first, first), Operator: word, Operand: operand}
}

func (p *sqliteParser) operand() syntax.Expr {
	first, word := p.next, p.word(p.next)
	switch qualifies := p.is(first+1, "."); {
	case p.kind(first) == Number:
		return p.number()
	case p.kind(first) == String && !qualifies:
		return p.stringOrBlob()
	case p.kind(first) == Parameter:
		p.next++
		return &syntax.Parameter{Place: p.since(first, first), Spelling: word, Name: p.parameters.Name(word)}
	case p.accept("null"):
		return &syntax.Literal{Place: p.since(first, first), Kind: syntax.Null}
	case !qualifies && (p.accept("true") || p.accept("false")):
		return &syntax.Literal{Place: p.since(first, first), Kind: syntax.Boolean, Text: word}
	case p.accept("current_date"), p.accept("current_time"), p.accept("current_timestamp"):
		name := strings.Replace(strings.TrimPrefix(word, "current_"), "timestamp", "datetime", 1)
		return &syntax.Call{Place: p.since(first, first), Name: name}
	case p.accept("case"):
		return p.caseExpression(first)
	case p.accept("cast", "("):
		return p.cast(first)
	case p.accept("exists"):
		query := inParentheses(p, p.query)
		return &syntax.Exists{Place: p.since(first, first), Query: query}
	case p.sees("(") && p.startsQuery(first+1):
		query := inParentheses(p, p.query)
		return &syntax.Subquery{Place: p.since(first, first), Query: query}
	case p.sees("("):
		items := inParentheses(p, p.expressions)
		if len(items) == 1 {
			return items[0]
		}
		return &syntax.Row{Place: p.since(first, first), Items: items}
	}
	ref := &syntax.ColumnRef{DoubleQuoted: strings.HasPrefix(word, `"`)}
	if ref.Name = p.readName(); p.sees("(") {
		return p.call(first, ref.Name)
	}
	for p.accept(".") {
		ref.Qualifier = append(ref.Qualifier, ref.Name)
		ref.Name = p.readName()
	}
	ref.Place = p.since(first, first)
	return ref
}

func (p *sqliteParser) number() syntax.Expr {
	n := &syntax.Literal{Kind: syntax.Number, Text: strings.ReplaceAll(p.word(p.next), "_", "")}
	if small, err := strconv.ParseInt(n.Text, 10, 32); err == nil {
		n.Kind, n.Text = syntax.Integer, strconv.FormatInt(small, 10)
	}
	p.next++
	n.Place = p.since(p.next-1, p.next-1)
	return n
}

func (p *sqliteParser) stringOrBlob() syntax.Expr {
	first, text := p.next, p.text(p.next)
	if text[0] == '\'' {
		text = p.readName()
		return &syntax.Literal{Place: p.since(first, first), Kind: syntax.String, Text: text}
	}
	bytes, err := hex.DecodeString(text[2 : len(text)-1])
	if p.next++; err != nil {
		p.fail(p.errorAt(first, "syntax error: a blob is written as pairs of hexadecimal digits"))
	}
	return &syntax.Literal{Place: p.since(first, first), Kind: syntax.Blob, Text: string(bytes)}
}

func (p *sqliteParser) caseExpression(first int) syntax.Expr {
	n := &syntax.Case{}
	if !p.sees("when") {
		n.Subject = p.expression()
	}
	for more := true; more; more = p.sees("when") {
		p.expect("when")
		test := p.expression()
		p.expect("then")
		n.Whens = append(n.Whens, syntax.When{Test: test, Result: p.expression()})
	}
	if p.accept("else") {
		n.Else = p.expression()
	}
	p.expect("end")
	n.Place = p.since(first, first)
	return n
}

// cast reads the rest of CAST(value AS type). A type is any words, and its sizes mean nothing.
func (p *sqliteParser) cast(first int) syntax.Expr {
	value := p.expression()
	p.expect("as")
	start := p.next
	var words []string
	for p.seesName() {
		words = append(words, types.FoldASCII(p.readName()))
	}
	if p.sees("(") {
		inParentheses(p, p.expressions)
	}
	name := syntax.TypeName{Place: p.since(start, start), Name: strings.Join(words, " ")}
	p.expect(")")
	return &syntax.Cast{Place: p.since(first, first), Value: value, Type: name}
}

// call reads what follows a function's name.
func (p *sqliteParser) call(first int, name string) *syntax.Call {
	n := &syntax.Call{Name: types.FoldASCII(name)}
	p.expect("(")
	n.Distinct = !p.accept("all") && p.accept("distinct")
	if n.Star = p.accept("*"); !n.Star && !p.sees(")") {
		n.Args = p.expressions()
		n.OrderBy = p.orderBy()
	}
	if p.expect(")"); p.accept("filter", "(", "where") {
		n.Filter = p.expression()
		p.expect(")")
	}
	if over := p.next; p.accept("over") {
		switch {
		case p.sees("("):
			n.Over = inParentheses(p, p.window)
		case p.seesName():
			base := p.readName()
			n.Over = &syntax.Window{Place: p.since(over, over), Base: base}
		default:
			p.next = over // The word is an alias.
		}
	}
	n.Place = p.since(first, first)
	return n
}
