package parse

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/syntax"
)

// SQLite parses a text that holds one query in SQLite's grammar. Faults are *sqlerr.Error, or *sqlerr.NeedsSQLite
// for a construct that the tree has no place for.
//
// PostgreSQL's parser cannot serve here. The two grammars reserve other words, and group the same text differently:
// 1 + 2 || 3, a = b < c, a UNION b INTERSECT c, and a, b JOIN c. SQLite's own parser gives no tree.
func SQLite(sql string) (*Statement, error) {
	if fault := checkBytes(sql); fault != nil {
		return nil, fault
	}
	s := &source{sql: sql, tokens: scanSQLite(sql)}
	for _, check := range []func() *sqlerr.Error{s.checkSize, s.checkStatements, s.checkDepth} {
		if fault := check(); fault != nil {
			return nil, fault
		}
	}
	p := &sqliteParser{source: s}
	p.skipSemicolons()
	query := p.query()
	if p.skipSemicolons(); p.next < len(p.tokens) {
		p.unexpected()
	}
	if p.fault != nil {
		return nil, p.fault
	}
	return &Statement{Query: query, source: s}, nil
}

// scanSQLite cuts a text into tokens by SQLite's lexical rules, and drops its comments. Every word is an Identifier.
func scanSQLite(sql string) (tokens []Token) {
	s := scanner{sql: sql}
	for at := 0; at < len(sql); {
		end, kind := s.nextInSQLite(at)
		if end < 0 {
			end, kind = len(sql), Invalid
		}
		if kind != Comment {
			tokens = append(tokens, Token{Start: at, End: end, Kind: kind})
		}
		at = end
	}
	return tokens
}

var sqliteOperators = [...]string{"->>", "->", "<=", ">=", "<>", "!=", "==", "||", "<<", ">>"}

// nextInSQLite finds the end of the token that starts at a byte, or -1 if it is left open. White space is a Comment.
func (s *scanner) nextInSQLite(at int) (end int, kind Kind) {
	rest := s.sql[at:]
	through := func(skip int, closer string, otherwise int) int {
		if n := strings.Index(rest[skip:], closer); n >= 0 {
			return at + skip + n + len(closer)
		}
		return otherwise
	}
	switch c := rest[0]; {
	case strings.IndexByte(" \t\n\f\r", c) >= 0:
		return at + 1, Comment
	case strings.HasPrefix(rest, "\ufeff"):
		return at + len("\ufeff"), Comment
	case strings.HasPrefix(rest, "--"):
		return through(2, "\n", len(s.sql)), Comment
	case strings.HasPrefix(rest, "/*"):
		return through(2, "*/", len(s.sql)), Comment
	case c == '\'':
		return s.quoted(at, false), String
	case c|0x20 == 'x' && s.byteAt(at+1) == '\'':
		return through(2, "'", -1), String
	case c == '"' || c == '`':
		return s.quoted(at, false), QuotedIdentifier
	case c == '[':
		return through(1, "]", -1), QuotedIdentifier
	case isDigit(c) || c == '.' && isDigit(s.byteAt(at+1)):
		return s.number(at), Number
	case c == '?':
		return s.parameterEnd(at), Parameter
	case strings.IndexByte(":@$", c) >= 0:
		return s.sqliteNameEnd(at + 1), Parameter
	case inSQLiteName(c):
		return s.sqliteNameEnd(at), Identifier
	case strings.IndexByte("(),;.", c) >= 0:
		return at + 1, Punctuation
	}
	for _, operator := range sqliteOperators {
		if strings.HasPrefix(rest, operator) {
			return at + len(operator), Operator
		}
	}
	return at + 1, Operator
}

func inSQLiteName(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (s *scanner) sqliteNameEnd(at int) int {
	for inSQLiteName(s.byteAt(at)) {
		at++
	}
	return at
}

// sqliteReserved has, in order, the words that SQLite never takes for names.
var sqliteReserved = strings.Fields(`add all alter and as autoincrement between case check collate commit constraint
	create default deferrable delete distinct drop else escape except exists foreign from group having in index insert
	intersect into is isnull join limit not nothing notnull null on or order primary references returning select set
	table then to transaction union unique update using values when where`)

// sqliteParser descends through the tokens. A fault skips to the end of them, where every loop stops.
type sqliteParser struct {
	*source
	next       int
	parameters Numbering
	fault      error
}

func (p *sqliteParser) fail(fault error) {
	if p.fault == nil {
		p.fault = fault
	}
	p.next = len(p.tokens)
}

func (p *sqliteParser) unexpected() {
	const hint = "this is SQLite's grammar: for PostgreSQL's, add --dialect postgres"
	if p.next < len(p.tokens) {
		p.fail(p.errorAt(p.next, "syntax error at or near %q", p.text(p.next)).WithHint(hint))
	} else {
		p.fail(p.errorAt(p.next, "syntax error at the end of the query"))
	}
}

func (p *sqliteParser) handOver(what string) {
	p.fail(sqlerr.OnlySQLite(sqlerr.ReasonSyntax, "it has %s", what))
}

// sees reports whether the next token is one of some words or signs.
func (p *sqliteParser) sees(words ...string) bool { return p.is(p.next, words...) }

// accept skips a sequence of words or signs, if all of it comes next.
func (p *sqliteParser) accept(sequence ...string) bool {
	for i, word := range sequence {
		if p.word(p.next+i) != word {
			return false
		}
	}
	p.next += len(sequence)
	return true
}

func (p *sqliteParser) expect(sequence ...string) {
	if !p.accept(sequence...) {
		p.unexpected()
	}
}

func (p *sqliteParser) skipSemicolons() {
	for p.sees(";") {
		p.next++
	}
}

// since is the place from a token to the last one that was read. Errors point at the token at.
func (p *sqliteParser) since(first, at int) syntax.Place {
	token := func(i int) Token { return p.tokens[min(max(i, 0), len(p.tokens)-1)] }
	return syntax.Place{Start: token(first).Start, End: token(p.next - 1).End, At: token(at).Start}
}

// seesName reports whether the next token can be a name. Where only a name can stand, a string is one.
func (p *sqliteParser) seesName() bool {
	switch p.kind(p.next) {
	case Identifier:
		_, reserved := slices.BinarySearch(sqliteReserved, p.word(p.next))
		return !reserved
	case String:
		return p.text(p.next)[0] == '\''
	default:
		return p.kind(p.next) == QuotedIdentifier
	}
}

func (p *sqliteParser) readName() string {
	if !p.seesName() {
		p.unexpected()
		return ""
	}
	if p.next++; p.kind(p.next-1) == String {
		text := p.text(p.next - 1)
		return strings.ReplaceAll(text[1:len(text)-1], "''", "'")
	}
	return p.name(p.next - 1)
}

// alias reads [AS] name, if there is one.
func (p *sqliteParser) alias() string {
	startsClause := p.sees(joinWords...) || p.sees("indexed") || p.sees("window") && p.is(p.next+2, "as")
	if !p.accept("as") && (!p.seesName() || startsClause) {
		return ""
	}
	name := p.readName()
	if name == "" {
		p.handOver("an empty alias")
	}
	return name
}

// commaList reads one or more items.
func commaList[T any](p *sqliteParser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// inParentheses reads (inside).
func inParentheses[T any](p *sqliteParser, inside func() T) T {
	p.expect("(")
	defer p.expect(")")
	return inside()
}

func (p *sqliteParser) nameList() []string {
	return inParentheses(p, func() []string { return commaList(p, p.readName) })
}
