package sqlite

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// quoteName spells a name for SQLite, in quotes only if it needs them.
func quoteName(name string) string {
	plain := name != "" && !capi.IsKeyword(name) &&
		!strings.EqualFold(name, "true") && !strings.EqualFold(name, "false")
	for i, c := range []byte(name) {
		plain = plain && (c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || i > 0 && '0' <= c && c <= '9')
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// isPlainText reports whether text can be written as a literal, and comes back the same.
func isPlainText(text string) bool { return utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 }

func integerLiteral(i int64) string { return strconv.FormatInt(i, 10) }

// realText spells a real so that it is not taken for an integer.
func realText(f float64) string {
	if math.IsInf(f, 0) {
		return strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+")
	}
	format := byte('f')
	if size := math.Abs(f); size >= 1e15 || size < 1e-4 && size != 0 {
		format = 'e'
	}
	text := strconv.FormatFloat(f, format, -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// literal spells a value for SQLite.
func literal(v capi.Value) string {
	switch v.Kind {
	case capi.Integer:
		return integerLiteral(v.Int)
	case capi.Real:
		return strings.Replace(realText(v.Real), "Inf", "9e999", 1)
	case capi.Text:
		return quoteText(v.Text)
	case capi.Blob:
		return "x'" + hex.EncodeToString([]byte(v.Text)) + "'"
	}
	return "NULL"
}

// statement is a SELECT in parts.
type statement struct {
	list, from string
	// where holds conditions that must all hold. None has an OR outside of parentheses.
	where []string
	// pushed are further conditions, made from the scan's filters.
	pushed  []*pushed
	orderBy string
	limit   int64
}

func (s statement) and(conditions ...string) statement {
	s.where = append(conditions[:len(conditions):len(conditions)], s.where...)
	return s
}

// withoutKeys leaves out the terms that came from runtime filters, which hold values from the data.
// It gives the columns that they were about.
func (s statement) withoutKeys() (_ statement, columns []*column) {
	all := s.pushed
	s.pushed = nil
	for _, p := range all {
		if len(p.keyTerms) > 0 {
			columns = append(columns, p.columns...)
		}
		if len(p.terms) > 0 {
			shown := *p
			shown.keyTerms = nil
			s.pushed = append(s.pushed, &shown)
		}
	}
	return s, columns
}

func (s statement) String() string {
	sql := "SELECT " + s.list + " FROM " + s.from
	conditions := slices.Clip(s.where)
	for _, p := range s.pushed {
		if condition := p.String(); !slices.Contains(conditions, condition) {
			conditions = append(conditions, condition)
		}
	}
	if len(conditions) > 0 {
		sql += " WHERE " + strings.Join(conditions, " AND ")
	}
	if s.orderBy != "" {
		sql += " ORDER BY " + s.orderBy
	}
	if s.limit > 0 {
		sql += " LIMIT " + integerLiteral(s.limit)
	}
	return sql
}
