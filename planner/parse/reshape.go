package parse

import (
	"errors"
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/syntax"
)

// PostgreSQL's grammar has nothing like PIVOT, UNPIVOT, DESCRIBE, SUMMARIZE and SHOW. So the translation leaves all
// their tokens out, and writes a table in their place:
//
//	PIVOT t ON a ORDER BY 1      SELECT * FROM statement ORDER BY 1
//	t PIVOT (...) AS p           t CROSS JOIN suffix AS p
//
// The lowering then reads those tokens itself, and has PostgreSQL parse each expression or query among them.
const (
	markStatement, markSuffix = marker + "statement", marker + "suffix"
	selectStatement           = `SELECT * FROM "` + markStatement + `"`
)

// reshaping gives what stands for the construct that starts at a token, and its last token. For any other it gives "".
func (t *translation) reshaping(i int) (text string, last int) {
	if t.kind(i) != Identifier && t.kind(i) != Keyword {
		return "", 0
	}
	end := func(stops ...string) int {
		return t.skipTo(i+1, func(i int) bool { return t.is(i, ")", ";") || t.is(i, stops...) }) - 1
	}
	switch t.word(i) {
	case "describe", "desc", "summarize", "show":
		if t.mayStartQuery(i) && (t.startsSource(i+1) || i == 0) && !t.joinsBefore(i+1, "select", "from", "(") {
			return selectStatement, end()
		}
	case "pivot", "unpivot":
		open := t.over(i, "include", "exclude", "nulls") + 1
		if t.clause() == "from" && t.endsOperand(i-1) && t.is(open, "(") && t.is(t.find(open+1, "for"), "for") {
			return "CROSS JOIN " + doubleQuoted(markSuffix), min(t.closer(open), len(t.tokens)-1)
		}
		hasClause := t.is(t.find(i+1, "on", "using", "group"), "on", "using", "group")
		if t.mayStartQuery(i) && (i == 0 || t.startsSource(i+1) && hasClause && !t.joinsBefore(i+1, "on", "using")) {
			return selectStatement, end("order", "limit", "offset", "union", "except", "intersect")
		}
	}
	return "", 0
}

// mayStartQuery is true at the start, after a WITH clause, and in the parentheses of a CTE or of a table.
func (t *translation) mayStartQuery(i int) bool {
	return i == t.first && t.clause() == "" ||
		t.clause() == "with" && t.is(i-1, ")") ||
		t.is(i-1, "(") && (t.clause() == "from" || t.is(i-2, "as", "materialized") || i == 1)
}

func (s *source) isReshaping(i int) bool {
	return s.is(i, "pivot", "unpivot", "describe", "summarize")
}

func (s *source) startsSource(i int) bool {
	return s.kind(i) == String || s.is(i, "(") || s.isName(i) && !s.is(i, "as", "join", "left", "right", "full", "inner")
}

// joinsBefore tells (pivot p JOIN q ON ...), where a table has that name, from a statement.
func (s *source) joinsBefore(i int, words ...string) bool {
	return s.is(s.find(i, append(words, "join")...), "join")
}

// find gives the first of some words from i on, outside further parentheses; or else the end of the enclosing ones.
func (s *source) find(i int, words ...string) int {
	return s.skipTo(i, func(i int) bool { return s.closes(i) || s.is(i, words...) })
}

// stretch is the tokens from one index up to another, which is not part of it.
type stretch struct{ from, to int }

func (s *source) placeOf(r stretch) syntax.Place {
	first := min(r.from, len(s.tokens)-1)
	return syntax.Place{Start: s.tokens[first].Start, End: s.tokens[max(r.to-1, first)].End, At: s.tokens[first].Start}
}

// cut splits a stretch at the first of some words. Without one, after is empty.
func (s *source) cut(r stretch, words ...string) (before, after stretch, found bool) {
	at := s.skipTo(r.from, func(i int) bool { return i >= r.to || s.is(i, words...) })
	if at >= r.to {
		return r, stretch{r.to, r.to}, false
	}
	return stretch{r.from, at}, stretch{at + 1, r.to}, true
}

// split gives the items of a list with commas.
func (s *source) split(r stretch) (items []stretch) {
	for more := true; more; {
		var item stretch
		item, r, more = s.cut(r, ",")
		items = append(items, item)
	}
	return items
}

// inside gives what the parentheses around a whole stretch hold.
func (s *source) inside(r stretch) (_ stretch, enclosed bool) {
	if r.from < r.to && s.is(r.from, "(") && s.closer(r.from) == r.to-1 {
		return stretch{r.from + 1, r.to - 1}, true
	}
	return r, false
}

func (l *lowering) expected(at int, what string) {
	if at >= len(l.tokens) {
		l.fail(l.errorAt(at, "syntax error at the end of the query").WithHint("%s should follow", what))
		return
	}
	l.fail(l.errorAt(at, "syntax error at or near \"%s\"", shorten(l.text(at))).WithHint("%s should stand here", what))
}

// fragment has PostgreSQL parse some tokens after a prefix, within a clause. It gives nil after a fault.
func (l *lowering) fragment(prefix, clause, what string, r stretch) *syntax.Query {
	if r.from >= r.to {
		l.expected(r.from, what)
	}
	if l.refused != nil {
		return nil
	}
	t := &translation{
		source: l.source, planned: l.planned, closing: l.closing, skipped: l.skipped,
		first: r.from, clauses: []string{clause},
	}
	t.out.WriteString(prefix)
	t.writeTokens(r.from, r.to)
	root, err := t.parse()
	if err != nil {
		fault, isFault := errors.AsType[*sqlerr.Error](err)
		if !isFault {
			fault = sqlerr.At(l.placeOf(r).At, "%v", err)
		}
		l.fail(fault)
		return nil
	}
	outer := l.translation
	l.translation = t
	query := l.query(root)
	if l.translation = outer; l.refused != nil {
		return nil
	}
	return query
}

// onlyOne parses a stretch that must be one item of a SELECT's list or of its FROM clause, and nothing else.
func (l *lowering) onlyOne(prefix, clause, what string, r stretch) *syntax.Select {
	if end := l.skipTo(r.from, func(i int) bool { return i >= r.to || l.is(i, ",") || l.endsClause(i) }); end < r.to {
		l.expected(end, "the end of "+what)
	}
	if query := l.fragment(prefix, clause, what, r); query != nil {
		return query.Body.(*syntax.Select)
	}
	return nil
}

func (l *lowering) sourceTable(r stretch) syntax.Table {
	if s := l.onlyOne("SELECT * FROM ", "from", "a table", r); s != nil {
		return s.From[0]
	}
	return nil
}

// namedItem reads value [[AS] name], where the name may be any word or a string.
func (l *lowering) namedItem(r stretch) *syntax.Item {
	item := &syntax.Item{Place: l.placeOf(r)}
	if r.to-r.from > 2 && l.is(r.to-2, "as") {
		item.Alias, r.to = l.label(stretch{r.to - 1, r.to}), r.to-2
	}
	if s := l.onlyOne("SELECT ", "select", "a value", r); s != nil && len(s.Items) > 0 {
		if item.Value = s.Items[0].Value; item.Alias == "" {
			item.Alias = s.Items[0].Alias
		}
	} else if s != nil {
		l.expected(r.from, "a value")
	}
	return item
}

func (l *lowering) label(r stretch) string {
	switch text := l.text(r.from); {
	case r.to != r.from+1:
	case l.isName(r.from), l.kind(r.from) == Number:
		return l.name(r.from)
	case len(text) > 2 && text[0] == '\'':
		return strings.ReplaceAll(text[1:len(text)-1], "''", "'")
	}
	l.expected(r.from, "one name")
	return ""
}

// reshapingStatement reads the statement that starts at a token.
func (l *lowering) reshapingStatement(first int) syntax.Table {
	place, rest := l.placeOf(stretch{first, l.skipped[first] + 1}), stretch{first + 1, l.skipped[first] + 1}
	switch word := l.word(first); {
	case word == "pivot":
		return l.pivotStatement(place, rest)
	case word == "unpivot":
		return l.unpivotStatement(place, rest)
	case word == "summarize":
		return &syntax.Summarize{Place: place, Query: l.subject(rest)}
	case word != "show" || rest.to == rest.from+1 && !l.is(rest.from, "tables", "all", "databases"):
		return &syntax.Describe{Place: place, Query: l.subject(rest)}
	case rest.to != rest.from+1 || !l.is(rest.from, "tables"):
		l.fail(Unsupported(place.At, "this form of SHOW", "write SHOW TABLES, or DESCRIBE and a table"))
	}
	return &syntax.ShowTables{Place: place}
}

// subject reads the query or the table after DESCRIBE or SUMMARIZE.
func (l *lowering) subject(r stretch) *syntax.Query {
	isStatement := l.isReshaping(r.from) && r.to > r.from+1 && l.startsSource(r.from+1)
	if isStatement || l.is(r.from, "select", "with", "values", "from", "table") {
		return l.fragment("", "", "a query", r)
	}
	if table := l.sourceTable(r); table != nil {
		return syntax.SelectAll(table)
	}
	return nil
}

func (l *lowering) pivotStatement(place syntax.Place, r stretch) *syntax.Pivot {
	pivot := &syntax.Pivot{Place: place}
	r = l.cutGroupBy(pivot, r)
	r, using, hasUsing := l.cut(r, "using")
	r, on, hasOn := l.cut(r, "on")
	if pivot.Source = l.sourceTable(r); !hasOn && !hasUsing && pivot.GroupBy == nil {
		l.expected(r.to, "ON and a column")
	}
	if hasOn {
		pivot.Keys = mapStretches(l.split(on), l.pivotKey)
	}
	if hasUsing {
		pivot.Aggregates = mapStretches(l.split(using), l.namedItem)
	}
	return pivot
}

func mapStretches[T any](stretches []stretch, read func(stretch) T) (items []T) {
	for _, r := range stretches {
		items = append(items, read(r))
	}
	return items
}

// cutGroupBy reads a closing GROUP BY, and gives what stands before it.
func (l *lowering) cutGroupBy(pivot *syntax.Pivot, r stretch) stretch {
	at := l.skipTo(r.from, func(i int) bool { return i >= r.to || l.is(i, "group") && l.is(i+1, "by") })
	if at >= r.to {
		return r
	}
	pivot.GroupBy = mapStretches(l.split(stretch{at + 2, r.to}), l.namedItem)
	return stretch{r.from, at}
}

func (l *lowering) pivotKey(r stretch) *syntax.PivotKey {
	values, list, listed := l.cut(r, "in")
	key := &syntax.PivotKey{Place: l.placeOf(r), Values: l.pivotEntry(values).Values}
	switch list, enclosed := l.inside(list); {
	case !listed:
	case !enclosed:
		l.expected(list.from, "a list of values in parentheses")
	case l.is(list.from, "select", "with", "values", "from"):
		key.Query = l.fragment("", "", "a query", list)
	case list.to == list.from+1 && l.is(list.from, "any"): // Snowflake's word for all values.
	default:
		key.Entries = mapStretches(l.split(list), l.pivotEntry)
	}
	return key
}

func (l *lowering) pivotEntry(r stretch) *syntax.PivotEntry {
	choice, enclosed := l.inside(stretch{r.from + 1, r.to})
	selects := enclosed && l.is(r.from, "columns")
	if selects {
		r = choice
	}
	item := l.namedItem(r)
	return &syntax.PivotEntry{Place: item.Place, Values: syntax.RowItems(item.Value), Name: item.Alias, Selects: selects}
}

func (l *lowering) unpivotStatement(place syntax.Place, r stretch) *syntax.Unpivot {
	unpivot := &syntax.Unpivot{Place: place, Name: "name", Values: []string{"value"}}
	r, into, hasInto := l.cut(r, "into")
	r, on, hasOn := l.cut(r, "on")
	if unpivot.Source = l.sourceTable(r); !hasOn {
		l.expected(r.to, "ON and some columns")
	}
	unpivot.Entries = mapStretches(l.split(on), l.pivotEntry)
	switch {
	case !hasInto:
	case !l.is(into.from, "name") || !l.is(into.from+2, "value", "values"):
		l.expected(into.from, "NAME and a name, then VALUE and a name")
	default:
		unpivot.Name = l.label(stretch{into.from + 1, into.from + 2})
		unpivot.Values = l.labels(stretch{into.from + 3, into.to})
	}
	return unpivot
}

func (l *lowering) labels(r stretch) []string {
	r, _ = l.inside(r)
	return mapStretches(l.split(r), l.label)
}

// reshapingSuffix reads the PIVOT or UNPIVOT at a token, which follows a table.
func (l *lowering) reshapingSuffix(source syntax.Table, first int, alias syntax.Alias) syntax.Table {
	end := l.skipped[first]
	place := l.placeOf(stretch{first, end + 1})
	if l.closer(l.over(first, "include", "exclude", "nulls")+1) != end {
		l.expected(end+1, "a closing parenthesis")
		return nil
	}
	before, after, _ := l.cut(stretch{l.opener(end) + 1, end}, "for")
	if l.is(first, "unpivot") {
		name, list, _ := l.cut(after, "in")
		list, enclosed := l.inside(list)
		if !enclosed {
			l.expected(list.from, "IN and some columns in parentheses")
		}
		return &syntax.Unpivot{
			Place: place, Source: source, Values: l.labels(before), Name: l.label(name), Alias: alias,
			Entries: mapStretches(l.split(list), l.pivotEntry), IncludeNulls: l.is(first+1, "include"),
		}
	}
	pivot := &syntax.Pivot{Place: place, Source: source, Alias: alias}
	pivot.Aggregates = mapStretches(l.split(before), l.namedItem)
	// Here no comma parts the keys: each ends with its list.
	for keys := l.cutGroupBy(pivot, after); l.refused == nil && (keys.from < keys.to || pivot.Keys == nil); {
		_, list, listed := l.cut(keys, "in")
		if !listed || !l.is(list.from, "(") {
			l.expected(list.from, "IN and a list of values in parentheses")
			break
		}
		next := l.closer(list.from) + 1
		pivot.Keys, keys.from = append(pivot.Keys, l.pivotKey(stretch{keys.from, next})), l.over(next-1, ",")+1
	}
	return pivot
}

// byName reports whether BY NAME follows the set operator that ends at a token.
func (s *source) byName(last int) bool {
	return s.is(last+1, "by") && s.is(last+2, "name") && (s.is(last, "union") || s.is(last-1, "union"))
}
