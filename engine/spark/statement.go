package spark

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/sqlerr"
)

type tokenKind uint8

const (
	symbol tokenKind = iota
	word
	quotedName
	literal
)

// token is a piece of a statement in Spark's dialect. A quoted name's text is without its quotes.
type token struct {
	kind       tokenKind
	text       string
	start, end int
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

func (t token) isKeyword(keywords ...string) bool {
	return t.kind == word && slices.Contains(keywords, strings.ToLower(t.text))
}

func (t token) isSymbol(text string) bool { return t.kind == symbol && t.text == text }

// scan leaves out spaces and comments. It never fails: Spark is the judge of syntax. The guard against writes rests on
// it, so it must end each comment, string and word just where Spark's lexer does.
func scan(sql string) []token {
	var tokens []token
	for at := 0; at < len(sql); {
		rest := sql[at:]
		if blank := blankLength(rest); blank > 0 {
			at += blank
			continue
		}
		kind, length := symbol, 1
		switch c := rest[0]; {
		case c == '`':
			kind, length = quotedName, quotedLength(rest, false)
		case c == '\'' || c == '"':
			kind, length = literal, quotedLength(rest, true)
		case c|0x20 == 'r' && len(rest) > 1 && (rest[1] == '\'' || rest[1] == '"'):
			// A raw string has no escapes, and ends at the first quote.
			inside, _, _ := strings.Cut(rest[2:], rest[1:2])
			kind, length = literal, min(len(inside)+3, len(rest))
		case strings.HasPrefix(rest, "*/"): // It ends a hint, and its slash begins no comment.
			length = 2
		default:
			if n := wordLength(rest); n > 0 {
				kind, length = word, n
			}
		}
		text := rest[:length]
		if kind == quotedName {
			text = strings.ReplaceAll(strings.TrimSuffix(text[1:], "`"), "``", "`")
		}
		tokens = append(tokens, token{kind, text, at, at + length})
		at += length
	}
	return tokens
}

func wordLength(text string) int {
	rest := strings.TrimLeftFunc(text, func(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) })
	return len(text) - len(rest)
}

// blankLength measures the space or the comment with which text begins, if any.
func blankLength(text string) int {
	opensComment := func(text string) bool { return strings.HasPrefix(text, "/*") && !strings.HasPrefix(text, "/*+") }
	switch c, size := utf8.DecodeRuneInString(text); {
	case unicode.IsSpace(c):
		return size
	case strings.HasPrefix(text, "--"):
		for at := range len(text) {
			// A backslash continues the comment on the next line.
			if text[at] == '\r' || text[at] == '\n' && text[at-1] != '\\' {
				return at
			}
		}
		return len(text)
	case !opensComment(text): // What stands in a hint, /*+ ... */, is read as tokens.
		return 0
	}
	depth := 0
	for at := 0; at+1 < len(text); at++ {
		if opensComment(text[at:]) {
			depth, at = depth+1, at+1
		} else if text[at:at+2] == "*/" {
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}

func quotedLength(text string, escapes bool) int {
	for at := 1; at < len(text); at++ {
		switch {
		case escapes && text[at] == '\\':
			at++
		case text[at] != text[0]:
		case at+1 < len(text) && text[at+1] == text[0]:
			at++
		default:
			return at + 1
		}
	}
	return len(text)
}

// checkReadOnly refuses any statement but a query. Spark carries out a command
// even when it is only asked to explain it, and would insert into a source's files.
// This guards against a slip; what a user may do is for the server to enforce.
func checkReadOnly(sql string) error {
	tokens := scan(sql)
	first := slices.IndexFunc(tokens, func(t token) bool { return !t.isSymbol("(") && !t.isSymbol(";") })
	if first < 0 {
		return sqlerr.New("the query is empty").WithHint("write a SELECT statement")
	}
	refuse := func(t token) error {
		fault := sqlerr.At(t.start, "only queries run on Spark, and %s does not begin one", sql[t.start:t.end])
		fault.Length = t.end - t.start
		return fault.WithHint("write a SELECT statement")
	}
	if !tokens[first].isKeyword("select", "with", "values", "table", "from", "show", "describe", "desc") {
		return refuse(tokens[first])
	}
	if !tokens[first].isKeyword("with", "from") {
		return nil
	}
	depth := 0
	for i, t := range tokens[:len(tokens)-1] {
		switch {
		case t.isSymbol("("):
			depth++
		case t.isSymbol(")"):
			depth--
		case depth > 0 || i == 0:
		case t.isKeyword("insert") && tokens[i+1].isKeyword("into", "overwrite", "with"),
			t.isKeyword("update", "delete", "merge") && tokens[i-1].isSymbol(")"):
			return refuse(t)
		}
	}
	return nil
}
