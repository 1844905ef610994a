// Package parse turns SQL text into a syntax tree. It is not offered to other programs.
//
// SQLite's grammar has a parser of its own, in the sqlite files. PostgreSQL's takes three steps:
//
//  1. The text is cut into tokens, checked against the limits, and translated: other dialects' spellings
//     become PostgreSQL's, and constructs that its grammar lacks become marks that it accepts.
//     The parts of a PIVOT and its like are translated one by one, in step 3.
//  2. PostgreSQL's own parser reads the translation, and gives its tree as JSON.
//  3. That tree is lowered to package syntax, with the places and spellings of the user's text. Neither
//     PostgreSQL's tree nor a mark leaves this package.
package parse

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/syntax"
)

// Statement is one parsed query.
type Statement struct {
	Query  *syntax.Query
	source *source
}

// Query parses a text that holds one query. Faults are *sqlerr.Error.
func Query(sql string) (*Statement, error) {
	if fault := checkBytes(sql); fault != nil {
		return nil, fault
	}
	s := newSource(sql)
	for _, check := range []func() *sqlerr.Error{s.checkSize, s.checkCharacters, s.checkStatements, s.checkDepth} {
		if fault := check(); fault != nil {
			return nil, fault
		}
	}
	t := translate(s, "")
	root, err := t.parse()
	if err != nil {
		return nil, err
	}
	if !isQuery(root) {
		return nil, readOnly(s.tokens[0].Start, statementName(root))
	}
	l := &lowering{translation: t, parameters: parameterNames(sql, s.tokens)}
	query := l.query(root)
	if l.refused != nil {
		return nil, l.refused
	}
	return &Statement{Query: query, source: s}, nil
}

// parse gives PostgreSQL's tree of the translation.
func (t *translation) parse() (*node, error) {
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
	return reader.object().list("stmts")[0].child("stmt"), nil
}

// Extent is the length of the token at an offset, or of the whole dotted name that starts there.
func (s *Statement) Extent(offset int) int { return s.source.extent(offset) }

// Text is what the user wrote at a place.
func (s *Statement) Text(place syntax.Place) string { return s.source.sql[place.Start:place.End] }

// Unsupported refuses a construct by name, and says what to write instead.
func Unsupported(offset int, what, instead string) *sqlerr.Error {
	return sqlerr.At(offset, "%s is not supported", what).WithHint("%s", instead)
}

// MisplacedIgnoreNulls refuses IGNORE NULLS in a call that cannot take it.
func MisplacedIgnoreNulls(offset int) *sqlerr.Error {
	return sqlerr.At(offset, "IGNORE NULLS is not supported in this call").
		WithHint("first_value(x), last_value(x), lag(x) and lead(x) take it; aggregates always skip NULLs")
}

// readOnly refuses a statement that would write.
func readOnly(offset int, statement string) *sqlerr.Error {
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
				WithHint("save the query as UTF-8")
		}
	}
	for i, token := range s.tokens {
		text := s.text(i)
		switch r, _ := utf8.DecodeRuneInString(text); {
		case token.Kind != Invalid:
		case isTypographicQuote(r):
			return s.errorAt(i, "syntax error at the typographic quote %s", text).
				WithHint(`use straight quotes: 'text' for a string, "name" for a name`)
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
			fault := readOnly(s.tokens[i].Start, name)
			fault.Length = len(name)
			return fault
		case "pragma":
			return s.errorAt(i, "%s is not supported: only queries run, and sources are read-only", name).
				WithHint("SHOW TABLES lists the tables, and DESCRIBE their columns")
		case "attach", "detach", "use", "set", "reset", "begin", "start", "commit", "rollback",
			"call", "do", "install", "load":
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
