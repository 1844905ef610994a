package parse

import (
	"sort"
	"strconv"
	"strings"
)

// Names under which constructs that PostgreSQL's grammar lacks reach the tree.
// No name of the user's can hold their first byte.
const (
	// Qualify is a window definition whose one partition key is QUALIFY's condition.
	Qualify = marker + "qualify"
	// All is the column that stands for ALL in GROUP BY ALL and ORDER BY ALL.
	All = marker + "all"
	// Exclude is a function of the columns in EXCLUDE (...), as the item after its star.
	Exclude = marker + "exclude"
	// File is a table function of the path in FROM 'path'.
	File = marker + "file"

	marker = "\x01"
	// maxNameBytes is where PostgreSQL cuts a name.
	maxNameBytes = 63
)

// translation is the text that PostgreSQL's parser sees: the user's tokens, one
// space apart, with other dialects' spellings turned into PostgreSQL's.
type translation struct {
	*source
	out strings.Builder
	// starts has the offset in out of each token.
	starts []int
	// longNames are passed as the marker and their index.
	longNames []string
	// planned has replacements for tokens still to come.
	planned map[int]string
	// clauses has the current clause of each open parenthesis, or "" outside a SELECT.
	clauses []string
}

func translate(s *source) *translation {
	t := &translation{source: s, starts: make([]int, len(s.tokens)), planned: map[int]string{}, clauses: []string{""}}
	t.out.Grow(len(s.sql) + len(s.tokens))
	for i, token := range s.tokens {
		// Two strings are one if a line break parts them.
		if token.Kind == String && s.kind(i-1) == String && strings.ContainsAny(s.sql[s.tokens[i-1].End:token.Start], "\r\n") {
			t.out.WriteByte('\n')
		}
		t.starts[i] = t.out.Len()
		text, found := t.planned[i]
		if !found {
			text = t.replacement(i)
		}
		t.out.WriteString(text)
		if !t.startsUnicodeEscape(i) && !t.startsUnicodeEscape(i-1) {
			t.out.WriteByte(' ')
		}
		t.track(i)
	}
	return t
}

// startsUnicodeEscape recognizes U&'...', whose three tokens must stay together.
func (t *translation) startsUnicodeEscape(i int) bool {
	return t.text(i+1) == "&" && t.is(i, "u") && t.kind(i+2) == String && t.tokens[i+2].Start == t.tokens[i].Start+2
}

// token finds the user's token behind an offset in the translation.
func (t *translation) token(offset int) int { return sort.SearchInts(t.starts, offset+1) - 1 }

func (t *translation) clause() string { return t.clauses[len(t.clauses)-1] }

func (t *translation) track(i int) {
	top := len(t.clauses) - 1
	switch word := t.word(i); word {
	case "(":
		inside := ""
		if t.startsTable(i) {
			inside = "from"
		}
		t.clauses = append(t.clauses, inside)
	case ")":
		t.clauses = t.clauses[:max(top, 1)]
	case "select", "values", "with":
		if !t.is(i+1, "ordinality", "time") {
			t.clauses[top] = "select"
		}
	case "from", "where", "group", "having", "window", "order", "limit":
		if (t.clause() != "" || i == 0) && !t.is(i-1, "distinct", "within", "as") {
			t.clauses[top] = word
		}
	}
}

func (t *translation) startsTable(i int) bool {
	return t.clause() == "from" && t.is(i-1, "from", "join", ",", "(") && !t.is(i-2, "distinct")
}

func (t *translation) replacement(i int) string {
	text := t.text(i)
	switch t.kind(i) {
	case QuotedIdentifier:
		return t.quoted(t.name(i))
	case String:
		if text[0] == '\'' && t.startsTable(i) {
			return doubleQuoted(File) + "(" + text + ")"
		}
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
		}
	case Identifier, Keyword:
		if len(text) > maxNameBytes {
			return t.quoted(text)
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

// replaceWord gives "" for a word that stays.
func (t *translation) replaceWord(i int) string {
	if t.is(i-1, "as", "::") {
		return ""
	}
	switch word := t.word(i); word {
	case "try_cast":
		return choose(t.is(i+1, "("), "CAST")
	case "from":
		return choose(i == 0, "SELECT * FROM")
	case "all":
		return choose(t.is(i-1, "by") && (t.endsList(i+1) || t.is(i+1, "asc", "desc", "nulls")), doubleQuoted(All))
	case "exclude":
		return t.exclude(i)
	case "time", "char":
		// SQLite's functions, unless a string follows and makes this a type.
		return choose(t.is(i+1, "(") && t.kind(t.closer(i+1)+1) != String, doubleQuoted(word))
	case "is":
		return t.isOperator(i)
	case "limit":
		return t.limit(i)
	case "qualify":
		return t.qualify(i)
	case "interval":
		t.interval(i)
	}
	return ""
}

func choose(when bool, text string) string {
	if when {
		return text
	}
	return ""
}

func (t *translation) exclude(i int) string {
	if t.clause() != "select" || !t.is(i-1, "*") || !t.is(i-2, "select", "distinct", "all", ",", ".") {
		return ""
	}
	if !t.is(i+1, "(") && t.isName(i+1) {
		t.planned[i+1] = "(" + t.replacement(i+1) + ")"
	}
	return ", " + doubleQuoted(Exclude)
}

// isOperator admits SQLite's "a IS b" and "a IS NOT b".
func (t *translation) isOperator(i int) string {
	next, replaced := i+1, "IS NOT DISTINCT FROM"
	if t.is(next, "not") {
		next, replaced = i+2, "IS DISTINCT FROM"
	}
	if t.endsList(next) || t.is(next, "null", "true", "false", "unknown", "distinct", "json", "document", "normalized") {
		return ""
	}
	if next > i+1 {
		t.planned[i+1] = ""
	}
	return replaced
}

// limit turns LIMIT a, b into OFFSET a LIMIT b.
func (t *translation) limit(i int) string {
	for i++; !t.endsList(i); i++ {
		if t.is(i, "(") {
			i = t.closer(i)
		} else if t.is(i, ",") {
			t.planned[i] = "LIMIT"
			return "OFFSET"
		}
	}
	return ""
}

func (t *translation) qualify(i int) string {
	startsCondition := t.is(i+1, "(") || t.isName(i+1) && !t.endsList(i+1) || t.kind(i+1) == Number
	if t.clause() == "" || t.clause() == "select" || !t.endsOperand(i-1) && !t.is(i-1, "all") || !startsCondition {
		return ""
	}
	end := i + 1
	for ; !t.endsList(end) || t.is(end-1, "distinct", "within"); end++ {
		if t.is(end, "(") {
			end = t.closer(end)
		}
	}
	if end > len(t.tokens) {
		return ""
	}
	last, found := t.planned[end-1]
	if !found {
		last = t.replacement(end - 1)
	}
	t.planned[end-1] = last + ")"
	definition := doubleQuoted(Qualify) + " AS (PARTITION BY"
	if t.clause() == "window" {
		return ", " + definition
	}
	return "WINDOW " + definition
}

// interval admits INTERVAL 3 DAY, INTERVAL '3' WEEKS, and the standard's DAY (3).
func (t *translation) interval(i int) {
	sign, amount := "", i+1
	if t.is(amount, "-") {
		sign, amount = "-", i+2
	}
	unit := t.word(amount + 1)
	standard := t.is(amount+1, "year", "month", "day", "hour", "minute", "second")
	if !standard && !t.is(amount+1, "years", "quarter", "quarters", "months", "week", "weeks", "days", "hours",
		"minutes", "seconds", "millisecond", "milliseconds", "microsecond", "microseconds") {
		return
	}
	number := t.text(amount)
	switch {
	case t.kind(amount) == Number:
	case t.kind(amount) != String || sign != "":
		return
	case standard:
		if unit != "second" && t.is(amount+2, "(") && t.kind(amount+3) == Number && t.is(amount+4, ")") {
			t.planned[amount+2], t.planned[amount+3], t.planned[amount+4] = "", "", ""
		}
		return
	default:
		// With anything but a number in the string, the word is an alias.
		if number = strings.Trim(number, "'"); strings.Trim(number, "+-.0123456789") != "" {
			return
		}
	}
	t.planned[i+1], t.planned[amount+1] = "", ""
	t.planned[amount] = "'" + sign + number + " " + unit + "'"
}
