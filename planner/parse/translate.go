package parse

import (
	"cmp"
	"sort"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
)

// The marks under which constructs that PostgreSQL's grammar lacks pass through its parser. The lowering takes
// them out again. No name of the user's can hold their first byte.
const (
	// markQualify is a window definition whose one partition key is QUALIFY's condition.
	markQualify = marker + "qualify"
	// markAll is the column that stands for ALL in GROUP BY ALL and ORDER BY ALL.
	markAll = marker + "all"
	// markExclude is a function of the columns in EXCLUDE (...), as the item after its star.
	markExclude = marker + "exclude"
	// markReplace and markRename start the select list of a subquery, the rest of which
	// is what REPLACE (...) or RENAME (...) lists. It too is an item after its star.
	markReplace, markRename = marker + "replace", marker + "rename"
	// markSemi, markAnti and markAsOf are tables, cross joined to the left side of such a join.
	markSemi, markAnti, markAsOf = marker + "semi", marker + "anti", marker + "asof"
	// markIgnoreNulls is a column, as the last argument of a call with IGNORE NULLS.
	markIgnoreNulls = marker + "ignore nulls"
	// markFile is a table function of the path in FROM 'path'.
	markFile = marker + "file"

	marker = "\x01"
	// maxNameBytes is where PostgreSQL cuts a name.
	maxNameBytes = 63
)

// translation is the text that PostgreSQL's parser sees: the user's tokens, one
// space apart, with other dialects' spellings turned into PostgreSQL's.
type translation struct {
	*source
	out strings.Builder
	// written lists the user's tokens in the order of out, and starts has their offsets there.
	written, starts []int
	// longNames are passed as the marker and their index.
	longNames []string
	// planned has replacements for tokens still to come, and closing the parentheses to close after them.
	planned map[int]string
	closing map[int]int
	// skipped has the last token of each construct that was left out, by its first.
	skipped map[int]int
	// first is the token at which the translation starts.
	first int
	// clauses has the current clause of each open parenthesis, or "" outside a SELECT.
	clauses []string
	// fault is the first construct that PostgreSQL's parser would take for something else.
	fault *sqlerr.Error
}

// translate writes the tokens after a prefix.
func translate(s *source, prefix string) *translation {
	t := &translation{source: s, planned: map[int]string{}, closing: map[int]int{}, clauses: []string{""}}
	t.skipped = map[int]int{}
	t.out.Grow(len(s.sql) + len(s.tokens))
	t.out.WriteString(prefix)
	t.planNested()
	t.writeTokens(0, len(s.tokens))
	return t
}

func (t *translation) writeTokens(from, to int) {
	for i := from; i < to; i++ {
		if len(t.clauses) == 1 && t.text(i) == ")" {
			// This parenthesis closes nothing, so the parser stops here.
			t.write(i)
			return
		}
		if text, last := t.reshaping(i); text != "" {
			t.planned[i], t.skipped[i] = text, last
			t.write(i)
			t.clauses[len(t.clauses)-1], i = "from", last
			continue
		}
		if !t.startsWithFrom(i) {
			t.write(i)
			continue
		}
		// DuckDB's FROM comes first, and its select list is optional.
		list := t.skipTo(i+1, func(i int) bool { return t.is(i, "select") || t.endsClause(i) })
		end := list
		if t.is(list, "select") {
			end = t.skipTo(list+1, t.endsClause)
		}
		if end == list || end > to {
			t.clauses[len(t.clauses)-1], t.planned[i] = "select", "SELECT * FROM"
			t.write(i)
			continue
		}
		t.writeTokens(list, end)
		t.write(i)
		t.writeTokens(i+1, list)
		i = end - 1
	}
}

func (t *translation) startsWithFrom(i int) bool {
	if t.kind(i) != Keyword || !t.is(i, "from") {
		return false
	}
	setOperator := func(i int) bool { return t.is(i, "union", "intersect", "except") }
	return i == t.first || t.clause() == "with" || t.is(i-1, "(") && !t.is(i-2, "trim") ||
		setOperator(i-1) || t.is(i-1, "all") && setOperator(i-2) || t.byName(i-3)
}

func (t *translation) write(i int) {
	// Two strings are one if a line break parts them.
	if t.kind(i) == String && t.kind(i-1) == String &&
		strings.ContainsAny(t.sql[t.tokens[i-1].End:t.tokens[i].Start], "\r\n") {
		t.out.WriteByte('\n')
	}
	t.written, t.starts = append(t.written, i), append(t.starts, t.out.Len())
	text, found := t.planned[i]
	if !found {
		text = t.replacement(i)
	}
	t.out.WriteString(text)
	t.out.WriteString(strings.Repeat(")", t.closing[i]))
	if !t.startsUnicodeEscape(i) && !t.startsUnicodeEscape(i-1) {
		t.out.WriteByte(' ')
	}
	t.track(i)
}

// startsUnicodeEscape recognizes U&'...', whose three tokens must stay together.
func (t *translation) startsUnicodeEscape(i int) bool {
	return t.text(i+1) == "&" && t.is(i, "u") && t.kind(i+2) == String && t.tokens[i+2].Start == t.tokens[i].Start+2
}

// token finds the user's token behind an offset in the translation.
func (t *translation) token(offset int) int {
	return t.written[max(sort.SearchInts(t.starts, offset+1)-1, 0)]
}

func (t *translation) clause() string { return t.clauses[len(t.clauses)-1] }

func (t *translation) track(i int) {
	top := len(t.clauses) - 1
	switch word := t.word(i); word {
	case "(", "[", "{":
		inside := ""
		if t.startsTable(i) {
			inside = "from"
		}
		t.clauses = append(t.clauses, inside)
	case ")", "]", "}":
		t.clauses = t.clauses[:max(top, 1)]
	case "select", "values":
		t.clauses[top] = "select"
	case "with":
		if t.isName(i+1) && !t.is(i+1, "ordinality", "time", "ties") && !t.endsOperand(i-1) {
			t.clauses[top] = word
		}
	case "from", "where", "group", "having", "window", "order", "limit":
		if t.clause() != "" && !t.is(i-1, "distinct", "within", "as") {
			t.clauses[top] = word
		}
	}
}

func (t *translation) startsTable(i int) bool {
	return t.clause() == "from" && (i == t.first || t.is(i-1, "from", "join", ",", "(") && !t.is(i-2, "distinct"))
}

func (t *translation) replacement(i int) string {
	text := t.text(i)
	switch t.kind(i) {
	case QuotedIdentifier:
		return t.quoted(t.name(i))
	case String:
		if text[0] == '\'' && t.startsTable(i) {
			return doubleQuoted(markFile) + "(" + text + ")"
		}
		if text[0] == '\'' && len(text) > 2 && t.is(i-1, "as") {
			return t.quoted(strings.ReplaceAll(text[1:len(text)-1], "''", "'"))
		}
	case Parameter:
		return "$1" // The lowering finds its name by its place.
	case Punctuation:
		return cmp.Or(t.replaceMark(i), text)
	case Number:
		// TPC-DS writes (d + 14 days).
		if t.clause() == "" && t.is(i-1, "+", "-") && t.is(i+1, "days") && t.is(i+2, ")") {
			t.planned[i+1] = ""
			return "INTERVAL '" + text + " days'"
		}
	case Operator:
		switch text {
		case "==":
			return "="
		case "**":
			return "^"
		case "//":
			return "/" // An operator that PostgreSQL does not know would bind less tightly than +.
		case "*":
			if t.starModifiers(i); t.isFieldDot(i - 1) {
				return "" // The dot stands for both.
			}
		}
	case Identifier, Keyword:
		if len(text) > maxNameBytes {
			return t.quoted(text)
		}
		if t.kind(i) == Keyword && t.is(i+1, "=>", ":=") { // An argument's name, such as timestamp.
			return t.quoted(t.name(i))
		}
		if replaced := t.replaceWord(i); replaced != "" {
			return replaced
		}
	}
	return text
}

func (t *translation) quoted(name string) string {
	if len(name) > maxNameBytes {
		t.longNames = append(t.longNames, name)
		name = marker + strconv.Itoa(len(t.longNames)-1)
	}
	return doubleQuoted(name)
}
