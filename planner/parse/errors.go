package parse

import (
	"strings"

	"github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/daftui/daftui/internal/sqlerr"
)

// syntaxError restates the parser's complaint in terms of the user's text.
func (t *translation) syntaxError(fault *parser.Error) *sqlerr.Error {
	// The parser counts characters, from one.
	text, characters := t.out.String(), 0
	offset := len(text)
	for at := range text {
		if characters++; characters >= fault.Cursorpos {
			offset = at
			break
		}
	}
	i := t.token(offset)
	message, _, _ := strings.Cut(fault.Message, " at or near ")
	switch {
	case strings.HasPrefix(message, "memory exhausted"):
		return tooDeep(t.tokens[i].Start)
	case message == "syntax error at end of input" && t.first > 0 && i+1 < len(t.tokens):
		return t.errorAt(i+1, "syntax error at or near \"%s\"", shorten(t.text(i+1)))
	case message == "syntax error at end of input":
		return t.explain(len(t.tokens), t.errorAt(i, "syntax error at the end of the query"))
	case message == "syntax error":
		return t.explain(i, t.errorAt(i, "syntax error at or near \"%s\"", shorten(t.text(i))))
	}
	return t.errorAt(i, "syntax error: %s", message)
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > 40 {
		return string(runes[:39]) + "…"
	}
	return text
}

// foreignSyntax has the words of other dialects that the grammar stumbles on or soon after.
var foreignSyntax = [...]struct{ word, name, instead string }{
	{"top", "TOP", "put LIMIT n at the end of the query"},
	{"minus", "MINUS", "write EXCEPT"},
	{"apply", "APPLY", "use JOIN LATERAL"},
	{"asof", "this kind of ASOF JOIN", "write ASOF first, as in ASOF LEFT JOIN, and give ON or USING"},
	{"positional", "POSITIONAL JOIN", "number the rows of each side with row_number(), and join on that"},
	{"match", "MATCH", "use LIKE, or have SQLite search its index inside read_sql"},
	{"separator", "SEPARATOR", "write string_agg(value, 'separator')"},
	{"sample", "SAMPLE", "use WHERE random() < fraction"},
	{"indexed", "INDEXED BY", "leave it out"},
	{"connect", "CONNECT BY", "use WITH RECURSIVE"},
}

// explain adds the likely cause of a syntax error at a token.
func (t *translation) explain(i int, fault *sqlerr.Error) *sqlerr.Error {
	for _, at := range []int{i, i - 1} {
		for _, foreign := range foreignSyntax {
			if t.is(at, foreign.word) {
				return t.errorAt(at, "syntax error: %s is not supported", foreign.name).WithHint("%s", foreign.instead)
			}
		}
	}
	if t.is(i, "using") && t.is(i+1, "sample") {
		return t.explain(i+1, fault)
	}
	depth, joinsWithoutOn := 0, 0
	for at := range min(i+1, len(t.tokens)) {
		switch t.word(at) {
		case "join":
			joinsWithoutOn++
		case "on", "using", "cross", "natural":
			joinsWithoutOn--
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	word := t.text(i)
	switch {
	case t.namesVersion(i):
		return fault.WithHint("for an earlier version of a table, write delta_scan('t', version = 3), " +
			"iceberg_scan('t', snapshot_from_id = 3) or 'path@3'")
	case t.is(i, "by") && t.is(i+1, "name"):
		return fault.WithHint("only UNION takes BY NAME; list the columns in the same order on each side")
	case t.is(i, "pivot", "unpivot") || t.is(i-1, "pivot", "unpivot") || t.is(i-2, "pivot", "unpivot"):
		return fault.WithHint("write PIVOT t ON column USING sum(x), or t PIVOT (sum(x) FOR column IN (...))")
	case t.is(i, "with") && t.is(i+1, "rollup", "cube"):
		return fault.WithHint("write GROUP BY %s (a, b)", strings.ToUpper(t.text(i+1)))
	case t.is(i, "on") && joinsWithoutOn < 0:
		return fault.WithHint("ON belongs to JOIN, not to a comma or CROSS JOIN")
	case t.endsList(i) && t.endsOperand(i-1) && joinsWithoutOn > 0 && depth <= 0:
		return fault.WithHint("JOIN needs ON or USING; for all pairs of rows, write CROSS JOIN")
	case t.is(i-1, "tablesample"):
		return fault.WithHint("write TABLESAMPLE BERNOULLI (percent)")
	case t.is(i-1, "values") && t.is(i-2, "from"):
		return fault.WithHint("put VALUES in parentheses: FROM (VALUES ...) AS name")
	case t.is(i, "for") && t.is(t.enclosing(i), "["):
		return fault.WithHint("write [value for x in list if test], or list_transform(list, (x, i) -> value)")
	case t.is(i, ":") && t.is(t.enclosing(i), "["):
		return fault.WithHint("a slice takes no step: write l[from:to]")
	case t.is(i-1, "*") && t.is(i, "replace", "rename", "like"):
		return fault.WithHint("a star takes EXCLUDE (...), REPLACE (...) and RENAME (...)")
	case t.is(i-1, ",") && t.endsList(i) && !t.is(i+1, ",", "from"):
		return fault.WithHint("remove the comma before it")
	case depth > 0 && t.is(i, "", ";"):
		return fault.WithHint("a parenthesis is not closed")
	case depth < 0:
		return fault.WithHint("this parenthesis closes nothing")
	case (t.isStandardUnit(i) || t.is(i, "filter", "over", "precision")) && t.endsOperand(i-1):
		return fault.WithHint("as an alias, this word needs AS before it")
	case i == 0:
		return fault.WithHint("a query starts with SELECT, WITH, VALUES or FROM")
	case keywordClass(word) == reserved && t.is(i-1, "select", ",", "from", "join", "by", "(", "where", "as") &&
		!t.is(i+1, "by") && !t.is(i, "from", "where", "select"):
		return fault.WithHint("%s is a reserved word: as a name, write it as %s",
			strings.ToUpper(word), doubleQuoted(word))
	case t.kind(i-1) == Identifier && misspeltClause(t.word(i-1)) != "":
		return fault.WithHint("did you mean %s for %s?", misspeltClause(t.word(i-1)), t.text(i-1))
	case t.kind(i) == Identifier && misspeltClause(t.word(i)) != "":
		return fault.WithHint("did you mean %s?", misspeltClause(t.word(i)))
	}
	return fault
}

// namesVersion recognizes, near a token, Spark's VERSION AS OF and DuckDB's AT (VERSION => n).
func (t *translation) namesVersion(i int) bool {
	for at := i - 3; at <= i+1; at++ {
		if t.is(at, "version", "timestamp") && (t.is(at+1, "as") && t.is(at+2, "of") || t.is(at-2, "at") && t.is(at-1, "(")) {
			return true
		}
	}
	return false
}

func misspeltClause(word string) string {
	if len(word) < 4 {
		return ""
	}
	return Nearest(word, strings.Fields("SELECT FROM WHERE GROUP HAVING ORDER LIMIT JOIN UNION DISTINCT BETWEEN"))
}
