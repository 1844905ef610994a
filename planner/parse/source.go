package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// source is the user's text as tokens, without its comments. Its methods take
// a token's index, and treat one out of range as an empty token.
type source struct {
	sql    string
	tokens []Token
	// open is the string, name or comment that is never closed, if any.
	open *Token
	// partners has the other half of each parenthesis, and enclosers the open parenthesis around each token.
	partners, enclosers []int32
}

func newSource(sql string) *source {
	tokens, open := scan(sql)
	s := &source{sql: sql}
	if open {
		last := tokens[len(tokens)-1]
		s.open = &last
	}
	s.tokens = slices.DeleteFunc(tokens, func(t Token) bool { return t.Kind == Comment })
	s.matchParentheses()
	return s
}

func (s *source) kind(i int) Kind {
	if i < 0 || i >= len(s.tokens) {
		return Invalid
	}
	return s.tokens[i].Kind
}

func (s *source) text(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.sql[s.tokens[i].Start:s.tokens[i].End]
}

// word is a token as the grammar sees it: in lower case, and "name" for a word
// that can only be a name because of what precedes it.
func (s *source) word(i int) string {
	if kind := s.kind(i); kind != Identifier && kind != Keyword {
		return s.text(i)
	}
	if s.text(i-1) == "." {
		return "name"
	}
	return types.FoldASCII(s.text(i))
}

func (s *source) is(i int, words ...string) bool { return slices.Contains(words, s.word(i)) }

func (s *source) isName(i int) bool { return s.kind(i) <= Keyword }

// name is the name that a token spells, without its quotes.
func (s *source) name(i int) string {
	text := s.text(i)
	if s.kind(i) != QuotedIdentifier {
		return text
	}
	quote, inside := text[:1], text[1:len(text)-1]
	if quote == "[" {
		return inside
	}
	return strings.ReplaceAll(inside, quote+quote, quote)
}

// endsOperand reports whether an expression or a table can end with the token.
func (s *source) endsOperand(i int) bool {
	switch s.kind(i) {
	case Identifier, QuotedIdentifier, String, Number, Parameter:
		return true
	case Keyword:
		return keywordClass(s.text(i)) == unreserved && !s.is(i, "by", "between") ||
			s.is(i, "end", "null", "true", "false", "current_date", "current_timestamp")
	}
	return s.closes(i)
}

// endsList reports whether the token follows the last item of a clause.
func (s *source) endsList(i int) bool {
	return s.is(i, "", ")", ";", "from", "into", "where", "group", "having", "window", "qualify", "order",
		"limit", "offset", "fetch", "for", "union", "intersect", "except")
}

// endsClause is endsList, but for the FROM of IS DISTINCT FROM and the GROUP of WITHIN GROUP.
func (s *source) endsClause(i int) bool {
	return s.endsList(i) && (i >= len(s.tokens) || !s.is(i-1, "distinct", "within"))
}

// skipTo finds the first token from i on, outside further parentheses, at which to stop; or else the end.
func (s *source) skipTo(i int, stop func(int) bool) int {
	for ; i < len(s.tokens) && !stop(i); i++ {
		if s.opens(i) {
			i = s.closer(i)
		}
	}
	return min(i, len(s.tokens))
}

func (s *source) opens(i int) bool {
	return s.kind(i) == Punctuation && strings.Contains("([{", s.text(i))
}

func (s *source) closes(i int) bool {
	return s.kind(i) == Punctuation && strings.Contains(")]}", s.text(i))
}

// matchParentheses fills in partners and enclosers. Brackets and braces count as parentheses.
func (s *source) matchParentheses() {
	s.partners, s.enclosers = make([]int32, len(s.tokens)), make([]int32, len(s.tokens))
	open := int32(noToken)
	for i := range s.tokens {
		if s.partners[i] = noToken; s.closes(i) && open != noToken {
			s.partners[i], s.partners[open], open = open, int32(i), s.enclosers[open]
		}
		if s.enclosers[i] = open; s.opens(i) {
			s.partners[i], open = int32(len(s.tokens)), int32(i)
		}
	}
}

// opener finds the parenthesis that the one at i closes, or noToken.
func (s *source) opener(i int) int { return int(s.partners[i]) }

// closer finds the parenthesis that closes the one at i, or the end.
func (s *source) closer(i int) int { return int(s.partners[i]) }

// enclosing finds the innermost open parenthesis around a token, or noToken.
func (s *source) enclosing(i int) int { return int(s.enclosers[min(i, len(s.tokens)-1)]) }

// extent is the length of the token at an offset, or of the whole dotted name that starts there.
func (s *source) extent(offset int) int {
	i := s.at(offset)
	if offset < 0 || i >= len(s.tokens) {
		return 0
	}
	for s.text(i+1) == "." && i+2 < len(s.tokens) {
		i += 2
	}
	return s.tokens[i].End - offset
}

// at finds the token that holds a byte, or else the next one.
func (s *source) at(offset int) int {
	i, _ := slices.BinarySearchFunc(s.tokens, offset+1, func(t Token, end int) int { return cmp.Compare(t.End, end) })
	return i
}

// StripExplain takes a leading EXPLAIN off a query, in the forms of PostgreSQL
// (ANALYZE, VERBOSE, options in parentheses) and SQLite (QUERY PLAN). rest is a suffix of sql.
func StripExplain(sql string) (rest string, explain, analyze bool) {
	s := newSource(sql)
	if !s.is(0, "explain") {
		return sql, false, false
	}
	i := 1
	if s.is(i, "(") && !s.is(i+1, "select", "with", "values", "table", "(") {
		for end := s.closer(i); i <= end; i++ {
			analyze = analyze || s.is(i, "analyze", "analyse") && !s.is(i+1, "false", "off", "0")
		}
	}
	for ; s.is(i, "analyze", "analyse", "verbose", "query", "plan"); i++ {
		analyze = analyze || s.is(i, "analyze", "analyse")
	}
	if i >= len(s.tokens) {
		return "", true, analyze
	}
	return sql[s.tokens[i].Start:], true, analyze
}
