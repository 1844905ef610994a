package parse

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is the class of a token.
type Kind uint8

// The classes of token. White space has none.
const (
	Identifier       Kind = iota
	QuotedIdentifier      // "name", `name` or [name]
	Keyword
	String
	Number
	Operator
	Punctuation // ( ) [ ] { } , ; .
	Comment
	Parameter // ?, ?1, $1, $name or :name
	Invalid   // a character that SQL has no use for, such as a typographic quote
)

// Token is the bytes of the text from Start up to End.
type Token struct {
	Start, End int
	Kind       Kind
}

// Tokens cuts any text into tokens, by PostgreSQL's lexical rules and the
// quoting of other dialects. A string or comment left open runs to the end.
func Tokens(sql string) []Token {
	tokens, _ := scan(sql)
	return tokens
}

// scan also reports whether the last token was left open.
func scan(sql string) (tokens []Token, open bool) {
	s := scanner{sql: sql, tokens: make([]Token, 0, len(sql)/5+1)}
	for at := 0; at < len(sql); {
		r, size := utf8.DecodeRuneInString(sql[at:])
		if isSpace(r) {
			at += size
			continue
		}
		end, kind := s.next(at, r, size)
		if end < 0 {
			end, open = len(sql), true
		}
		s.tokens = append(s.tokens, Token{Start: at, End: end, Kind: kind})
		at = end
	}
	return s.tokens, open
}

type scanner struct {
	sql    string
	tokens []Token
}

// next finds the end of the token that starts at a character, or -1 if it is left open.
func (s *scanner) next(at int, r rune, size int) (end int, kind Kind) {
	rest := s.sql[at:]
	switch {
	case strings.HasPrefix(rest, "--"):
		if n := strings.IndexAny(rest, "\r\n"); n >= 0 {
			return at + n, Comment
		}
		return len(s.sql), Comment
	case strings.HasPrefix(rest, "/*"):
		return s.blockComment(at), Comment
	case r == '\'':
		return s.quoted(at, false), String
	case r == '"' || r == '`':
		return s.quoted(at, false), QuotedIdentifier
	case len(rest) > 1 && rest[1] == '\'' && strings.ContainsRune("eExXbBnN", r):
		return s.quoted(at+1, r == 'e' || r == 'E'), String
	case isDigit(rest[0]) || r == '.' && len(rest) > 1 && isDigit(rest[1]):
		return s.number(at), Number
	case startsName(r):
		return s.word(at)
	case s.parameterEnd(at) > 0:
		return s.parameterEnd(at), Parameter
	case r == '$':
		return s.dollar(at)
	case r == '[' && s.bracketedName(at) > 0:
		return s.bracketedName(at), QuotedIdentifier
	case strings.ContainsRune("()[]{},;.", r):
		return at + 1, Punctuation
	case strings.ContainsRune("+-*/<>=~!@#%^&|:", r):
		return at + operatorLength(rest), Operator
	}
	return at + size, Invalid
}

func (s *scanner) blockComment(at int) int {
	for depth := 0; at+1 < len(s.sql); at++ {
		switch s.sql[at : at+2] {
		case "/*":
			depth++
			at++
		case "*/":
			at++
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

func (s *scanner) quoted(at int, backslashes bool) int {
	quote := s.sql[at]
	for at++; at < len(s.sql); at++ {
		switch c := s.sql[at]; {
		case c == '\\' && backslashes, c == quote && s.byteAt(at+1) == quote:
			at++
		case c == quote:
			return at + 1
		}
	}
	return -1
}

// number takes trailing letters too, which covers 0x1F and leaves 1x for the parser to refuse.
func (s *scanner) number(at int) int {
	digits := func() {
		for isDigit(s.byteAt(at)) || s.byteAt(at) == '_' {
			at++
		}
	}
	digits()
	if s.byteAt(at) == '.' {
		at++
		digits()
	}
	if sign := s.byteAt(at + 1); s.byteAt(at)|0x20 == 'e' && (sign == '+' || sign == '-') && isDigit(s.byteAt(at+2)) {
		at += 2
	}
	return s.nameEnd(at)
}

func (s *scanner) word(at int) (int, Kind) {
	end := s.nameEnd(at)
	qualified := len(s.tokens) > 0 && s.last() == "."
	if !qualified && keywordClass(s.sql[at:end]) != notKeyword {
		return end, Keyword
	}
	return end, Identifier
}

func (s *scanner) nameEnd(at int) int {
	for at < len(s.sql) {
		r, size := utf8.DecodeRuneInString(s.sql[at:])
		if !startsName(r) && !isDigit(s.sql[at]) && r != '$' {
			break
		}
		at += size
	}
	return at
}

// dollar reads $tag$text$tag$, or a parameter such as $1.
func (s *scanner) dollar(at int) (int, Kind) {
	end := at + 1
	for end < len(s.sql) && s.sql[end] != '$' && (isDigit(s.sql[end]) || startsName(rune(s.sql[end]))) {
		end++
	}
	switch closed := s.byteAt(end) == '$'; {
	case !closed && end > at+1:
		return end, Parameter
	case !closed || isDigit(s.byteAt(at+1)):
		return end, Invalid
	}
	tag := s.sql[at : end+1]
	if n := strings.Index(s.sql[end+1:], tag); n >= 0 {
		return end + 1 + n + len(tag), String
	}
	return -1, String
}

// bracketedName gives the end of [name], or 0 if the bracket starts a subscript or a list.
func (s *scanner) bracketedName(at int) int {
	if len(s.tokens) > 0 {
		last, text := s.tokens[len(s.tokens)-1], s.last()
		operand := last.Kind == Identifier || last.Kind == QuotedIdentifier || last.Kind == String ||
			last.Kind == Parameter || strings.Contains(")]}", text) ||
			keywordClass(text) == unreserved && !strings.EqualFold(text, "by") && !strings.EqualFold(text, "between")
		if operand && last.End == at || strings.EqualFold(text, "array") {
			return 0
		}
	}
	n := strings.IndexAny(s.sql[at+1:], "[]\n")
	if n <= 0 || s.sql[at+1+n] != ']' {
		return 0
	}
	name := s.sql[at+1 : at+1+n]
	startsValue := strings.ContainsRune("'?:", rune(name[0])) || name[0] == '$' && isDigit(s.byteAt(at+2))
	if startsValue || strings.Contains(name, ",") && strings.Trim(name, "0123456789,.- ") == "" {
		return 0
	}
	return at + n + 2
}

func (s *scanner) last() string {
	last := s.tokens[len(s.tokens)-1]
	return s.sql[last.Start:last.End]
}

func (s *scanner) byteAt(at int) byte {
	if at < len(s.sql) {
		return s.sql[at]
	}
	return 0
}

// longOperators has each before those that it starts with.
var longOperators = [...]string{
	"!~~*", "!~~", "!~*", "~~*", "->>", "<=>", "||/", "!~", "~~", "~*", "<=", ">=", "<>", "!=", "==",
	"||", "::", "=>", ":=", "<<", ">>", "->", "**", "//", "|/", "^@", "&&", "@>", "<@",
}

func operatorLength(text string) int {
	for _, op := range longOperators {
		if strings.HasPrefix(text, op) && !strings.HasPrefix(text[len(op)-1:], "/*") {
			return len(op)
		}
	}
	return 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isSpace counts what comes along when SQL is copied from a web page.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func isTypographicQuote(r rune) bool { return strings.ContainsRune("‘’‚“”„«»´", r) }

func startsName(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return !isSpace(r) && !isTypographicQuote(r)
}
