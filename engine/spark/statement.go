package spark

import (
	"slices"
	"strings"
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

// scan leaves out spaces and comments. It never fails: Spark is the judge of syntax.
func scan(sql string) []token {
	var tokens []token
	for at := 0; at < len(sql); {
		rest := sql[at:]
		kind, length := symbol, 1
		switch c := rest[0]; {
		case c <= ' ' || strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "/*"):
			at += blankLength(rest)
			continue
		case c == '`':
			kind, length = quotedName, quotedLength(rest, false)
		case c == '\'' || c == '"':
			raw := len(tokens) > 0 && tokens[len(tokens)-1].end == at && tokens[len(tokens)-1].isKeyword("r")
			kind, length = literal, quotedLength(rest, !raw)
		case isWordByte(c):
			for kind = word; length < len(rest) && isWordByte(rest[length]); {
				length++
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

func isWordByte(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// blankLength measures the space or the comment with which text begins. Comments nest.
func blankLength(text string) int {
	if text[0] <= ' ' {
		return 1
	}
	if text[0] == '-' {
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	}
	depth := 0
	for at := 0; at+1 < len(text); at++ {
		switch text[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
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
