// Package parse turns SQL text into PostgreSQL's parse tree. A pass over the
// tokens comes first: it enforces the limits, admits other dialects' spellings,
// and keeps the way back to the user's text. It is not offered to other programs.
package parse

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/daftui/daftui/internal/sqlerr"
)

// Statement is one parsed query.
type Statement struct {
	// Select is a "SelectStmt".
	Select *Node
	source *source
}

// Query parses a text that holds one query. Faults are *sqlerr.Error.
func Query(sql string) (*Statement, error) {
	if len(sql) > MaxBytes {
		return nil, sqlerr.New("the query is too large: %d bytes, and the limit is %d MiB", len(sql), MaxBytes>>20).
			WithHint("put long lists of values in a file, and join to it")
	}
	s := newSource(sql)
	for _, check := range []func() *sqlerr.Error{s.checkCharacters, s.checkStatements, s.checkDepth} {
		if fault := check(); fault != nil {
			return nil, fault
		}
	}
	t := translate(s)
	if t.fault != nil {
		return nil, t.fault
	}
	json, err := parser.ParseToJSON(t.out.String())
	if fault := (*parser.Error)(nil); errors.As(err, &fault) {
		return nil, t.syntaxError(fault)
	} else if err != nil {
		return nil, fmt.Errorf("parsing the query: %w", err)
	}
	reader := treeReader{json: json, finish: t.restore}
	root := reader.object().List("stmts")[0].Child("stmt")
	if root.Kind() != "SelectStmt" {
		return nil, ReadOnly(s.tokens[0].Start, strings.ToUpper(strings.TrimSuffix(root.Kind(), "Stmt")))
	}
	return &Statement{Select: root, source: s}, nil
}

// Extent is the length of the token at an offset, or of the whole dotted name that starts there.
func (s *Statement) Extent(offset int) int {
	i := s.source.at(offset)
	if offset < 0 || i >= len(s.source.tokens) {
		return 0
	}
	for s.source.text(i+1) == "." && i+2 < len(s.source.tokens) {
		i += 2
	}
	return s.source.tokens[i].End - offset
}

// DoubleQuoted reports whether the token at an offset is in double quotes.
func (s *Statement) DoubleQuoted(offset int) bool {
	return strings.HasPrefix(s.source.text(s.source.at(offset)), `"`)
}

// ReadOnly refuses a statement that would write.
func ReadOnly(offset int, statement string) *sqlerr.Error {
	return sqlerr.At(offset, "%s is refused: sources are read-only", statement).
		WithHint("write a SELECT, and save its rows with -o FILE")
}

func (s *source) errorAt(i int, format string, args ...any) *sqlerr.Error {
	return tokenError(s.tokens[min(max(i, 0), len(s.tokens)-1)], format, args...)
}

func tokenError(t Token, format string, args ...any) *sqlerr.Error {
	fault := sqlerr.At(t.Start, format, args...)
	fault.Length = t.End - t.Start
	return fault
}

func (s *source) checkCharacters() *sqlerr.Error {
	for at, r := range s.sql {
		if r == 0 || r == rune(marker[0]) {
			return sqlerr.At(at, "syntax error: the query holds the control character %U", r).
				WithHint("check that this is a text file")
		}
		if r == utf8.RuneError && !strings.HasPrefix(s.sql[at:], "\ufffd") {
			return sqlerr.At(at, "syntax error: the byte %#x is not valid UTF-8", s.sql[at]).
				WithHint("put the query in a file and pass it with -f, which also reads other encodings")
		}
	}
	for i, token := range s.tokens {
		text := s.text(i)
		switch r, _ := utf8.DecodeRuneInString(text); {
		case token.Kind != Invalid && text != "?":
		case isTypographicQuote(r):
			return s.errorAt(i, "syntax error at the typographic quote %s", text).
				WithHint(`use straight quotes: 'text' for a string, "name" for a name`)
		case r == '$' || r == '?':
			return s.errorAt(i, "parameters such as %s are not supported", text).WithHint("write the value in its place")
		default:
			return s.errorAt(i, "syntax error at the character %q", text)
		}
	}
	if s.open == nil {
		return nil
	}
	what := map[Kind]string{String: "string", QuotedIdentifier: "quoted name", Comment: "comment"}[s.open.Kind]
	fault := tokenError(Token{Start: s.open.Start, End: s.open.Start + 1}, "syntax error: unterminated %s", what)
	switch {
	case strings.ContainsFunc(s.sql[s.open.Start:], isTypographicQuote):
		return fault.WithHint("a typographic quote does not close it: use a straight one")
	case s.open.Kind == String:
		return fault.WithHint("close it with ', and write a quote inside it twice: 'it''s'")
	}
	return fault
}

// checkStatements demands exactly one statement, and names those that are not queries.
func (s *source) checkStatements() *sqlerr.Error {
	var starts []int
	for i := range s.tokens {
		if s.text(i) != ";" && (i == 0 || s.text(i-1) == ";") {
			starts = append(starts, i)
		}
	}
	if len(starts) == 0 {
		return sqlerr.New("the query is empty").WithHint("write a SELECT")
	}
	for _, i := range starts {
		name := strings.ToUpper(s.text(i))
		switch s.word(i) {
		case "insert", "update", "delete", "merge", "replace", "truncate", "create", "drop", "alter", "copy",
			"vacuum", "reindex", "analyze", "grant", "revoke", "comment":
			fault := ReadOnly(s.tokens[i].Start, name)
			fault.Length = len(name)
			return fault
		case "show", "describe", "desc", "summarize", "pragma":
			return s.errorAt(i, "%s is not supported: only queries run, and sources are read-only", name).
				WithHint("daftui tables SOURCE lists tables, columns and types")
		case "attach", "detach", "use", "set", "reset", "begin", "start", "commit", "rollback", "call", "do", "install", "load":
			return s.errorAt(i, "%s is not supported: only queries run, and sources are read-only", name).
				WithHint("give sources and settings on the command line")
		case "explain":
			return s.errorAt(i, "EXPLAIN cannot be used here").WithHint("put it once, before the one query")
		}
	}
	if len(starts) > 1 {
		return s.errorAt(starts[1], "the text holds %d statements, and only one runs at a time", len(starts)).
			WithHint("remove the others, or combine them with WITH or UNION ALL")
	}
	return nil
}
