package parse

import "strings"

// replaceWord gives "" for a word that stays.
func (t *translation) replaceWord(i int) string {
	if t.is(i-1, "as", "::") {
		return ""
	}
	switch word := t.word(i); word {
	case "union":
		if last := t.over(i, "all", "distinct"); t.byName(last) {
			t.planned[last+1], t.planned[last+2] = "", ""
		}
	case "try_cast":
		return choose(t.is(i+1, "("), "CAST")
	case "all":
		return choose(t.is(i-1, "by") && (t.endsList(i+1) || t.is(i+1, "asc", "desc", "nulls")), doubleQuoted(markAll))
	case "glob", "regexp", "rlike":
		// The lowering gives the operator its meaning back.
		return choose(t.isPatternOperator(i), "LIKE")
	case "not":
		return choose(t.is(i+1, "null") && t.endsOperand(i-1), "IS NOT")
	case "current_date", "current_time", "current_timestamp":
		if t.is(i+1, "(") && t.is(i+2, ")") {
			t.planned[i+1], t.planned[i+2] = "", ""
		}
	case "year", "month", "day", "hour", "minute", "second":
		return choose(t.isBareAlias(i), "AS "+word)
	case "left", "semi", "anti", "asof", "positional":
		return t.joinKind(i)
	case "ignore", "respect":
		if t.is(i+1, "nulls") && t.is(i+2, ")") {
			t.planned[i+1] = ""
			return t.nullTreatment(i)
		}
	case "time", "char":
		// SQLite's functions, unless a string follows and makes this a type.
		return choose(t.is(i+1, "(") && t.kind(t.closer(i+1)+1) != String, doubleQuoted(word))
	case "binary":
		return choose(t.is(i-1, "collate"), doubleQuoted(word))
	case "is":
		return t.isOperator(i)
	case "limit":
		return t.limit(i)
	case "qualify":
		return t.qualify(i)
	case "interval":
		return t.interval(i)
	}
	return ""
}

func choose(when bool, text string) string {
	if when {
		return text
	}
	return ""
}

// replaceMark gives "" for punctuation that stays.
func (t *translation) replaceMark(i int) string {
	switch t.text(i) {
	case "(":
		if t.is(i-1, "filter") && t.is(i-2, ")") && !t.is(i+1, "where") && t.clause() != "from" {
			return "(WHERE"
		}
		return choose(t.is(i+1, ")") && t.is(i-1, "in"), "(SELECT NULL WHERE false")
	case ")":
		if t.is(i+1, "ignore", "respect") && t.is(i+2, "nulls") && t.is(i+3, "over") {
			t.planned[i+1], t.planned[i+2] = "", ""
			return t.nullTreatment(i+1) + ")"
		}
	}
	return ""
}

func (t *translation) nullTreatment(i int) string {
	if t.is(i, "ignore") {
		return ", " + doubleQuoted(markIgnoreNulls)
	}
	return " "
}

// starModifiers turns EXCLUDE, REPLACE and RENAME after a star into further select items.
func (t *translation) starModifiers(star int) {
	if t.clause() != "select" || star != t.first && !t.is(star-1, "select", "distinct", "all", ",", ".") {
		return
	}
	for i := star + 1; ; i = t.closer(i+1) + 1 {
		switch listed := t.is(i+1, "("); {
		case t.is(i, "exclude"), t.is(i, "except") && listed &&
			!t.is(i+2, "select", "values", "with", "table", "from", "("):
			t.planned[i] = ", " + doubleQuoted(markExclude)
			if !listed {
				if t.isName(i + 1) {
					t.planned[i+1] = "(" + t.quoted(t.name(i+1)) + ")"
				}
				return
			}
		case listed && t.is(i, "replace", "rename"):
			t.planned[i], t.planned[i+1] = ",", "(SELECT "+doubleQuoted(marker+t.word(i))+","
		default:
			return
		}
	}
}

// isPatternOperator tells GLOB or REGEXP between two operands from a column or an alias of that name.
func (t *translation) isPatternOperator(i int) bool {
	left := i - 1
	if t.is(left, "not") {
		left--
	}
	next := t.kind(i + 1)
	startsOperand := next == String || next == Identifier || next == QuotedIdentifier ||
		t.is(i+1, "(") && t.clause() != "with"
	return t.is(i, "glob", "regexp", "rlike") && t.endsOperand(left) && startsOperand
}

// isBareAlias recognizes a unit of time as an alias without AS, which PostgreSQL leaves to intervals.
func (t *translation) isBareAlias(i int) bool {
	if t.clause() != "select" || !t.endsOperand(i-1) || !t.is(i+1, ",") && !t.endsList(i+1) {
		return false
	}
	ofInterval := t.is(i-1, "interval") || t.kind(i-1) == String && t.is(i-2, "interval")
	afterDistinctOn := t.is(i-1, ")") && t.is(t.opener(i-1)-1, "on")
	return !ofInterval && !afterDistinctOn && !t.is(i-1, "escape") && (!t.is(i-1, "zone") || !t.is(i-3, "at"))
}

// joinKind handles the words before JOIN that PostgreSQL would take for the left table's alias.
func (t *translation) joinKind(i int) string {
	if t.is(i, "left") {
		return choose(t.is(i+1, "semi", "anti") && t.is(i+2, "join"), " ")
	}
	beforeJoin := t.is(i+1, "join") || t.is(i, "asof") && t.is(i+1, asOfFollowers...)
	if !beforeJoin || t.startsTable(i) || !t.is(i-1, "left") && (!t.endsOperand(i-1) || t.qualifies(t.word(i))) {
		return ""
	}
	isAsOf := t.is(i, "asof") && !t.is(i-1, "left") && !t.is(i+1, "cross", "natural")
	if isAsOf || t.is(i, "semi", "anti") {
		return "CROSS JOIN " + doubleQuoted(marker+t.word(i))
	}
	if t.fault == nil {
		t.fault = t.explain(i, nil)
	}
	return ""
}

// qualifies reports whether the query has a name that starts with the word and a dot.
func (t *translation) qualifies(word string) bool {
	for i := range t.tokens {
		if t.text(i+1) == "." && t.is(i, word) {
			return true
		}
	}
	return false
}

// isOperator admits SQLite's "a IS b" and "a IS NOT b".
func (t *translation) isOperator(i int) string {
	next, replaced := i+1, "IS NOT DISTINCT FROM"
	if t.is(next, "not") {
		next, replaced = i+2, "IS DISTINCT FROM"
	}
	if t.endsList(next) ||
		t.is(next, "null", "true", "false", "unknown", "distinct", "json", "document", "normalized") {
		return ""
	}
	if next > i+1 {
		t.planned[i+1] = ""
	}
	return replaced
}

// limit turns LIMIT a, b into OFFSET a LIMIT b.
func (t *translation) limit(i int) string {
	if end := t.skipTo(i+1, func(i int) bool { return t.endsList(i) || t.is(i, ",") }); t.is(end, ",") {
		t.planned[end] = "LIMIT"
		return "OFFSET"
	}
	return ""
}

func (t *translation) qualify(i int) string {
	startsCondition := t.is(i+1, "(") || t.isName(i+1) && !t.endsList(i+1) || t.kind(i+1) == Number
	if t.clause() == "" || t.clause() == "select" || !t.endsOperand(i-1) && !t.is(i-1, "all") || !startsCondition {
		return ""
	}
	t.closing[t.skipTo(i+1, t.endsClause)-1]++
	definition := doubleQuoted(markQualify) + " AS (PARTITION BY"
	if t.clause() == "window" {
		return ", " + definition
	}
	return "WINDOW " + definition
}

func (t *translation) isStandardUnit(i int) bool {
	return t.is(i, "year", "month", "day", "hour", "minute", "second")
}

func (t *translation) isUnit(i int) bool {
	return t.isStandardUnit(i) || t.is(i, "years", "quarter", "quarters", "months", "week", "weeks", "days", "hours",
		"minutes", "seconds", "millisecond", "milliseconds", "microsecond", "microseconds")
}

// interval admits INTERVAL 3 DAY, INTERVAL '3' WEEKS, INTERVAL (n) DAY, and the standard's DAY (3).
func (t *translation) interval(i int) string {
	sign, amount := "", i+1
	if t.is(amount, "-") {
		sign, amount = "-", i+2
	}
	unit := amount + 1
	if t.is(amount, "(") {
		unit = t.closer(amount) + 1
	}
	number := t.text(amount)
	switch kind := t.kind(amount); {
	case !t.isUnit(unit):
		return ""
	case kind == Number:
	case sign != "":
		return ""
	case kind == Identifier, kind == QuotedIdentifier, number == "(":
		t.planned[unit] = "* INTERVAL '1 " + t.word(unit) + "')"
		return "("
	case kind != String:
		return ""
	case t.isStandardUnit(unit):
		if !t.is(unit, "second") && t.is(unit+1, "(") && t.kind(unit+2) == Number && t.is(unit+3, ")") {
			t.planned[unit+1], t.planned[unit+2], t.planned[unit+3] = "", "", ""
		}
		return ""
	default:
		// In INTERVAL '1 day' hour, the string has its own unit, so the word after it is an alias.
		if number = strings.Trim(number, "'"); strings.Trim(number, "+-.0123456789") != "" {
			return ""
		}
	}
	t.planned[i+1], t.planned[unit] = "", ""
	t.planned[amount] = "'" + sign + number + " " + t.word(unit) + "'"
	return ""
}
