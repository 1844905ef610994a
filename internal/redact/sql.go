package redact

import (
	"regexp"
	"strings"
	"sync"
)

// clause says what the quoted texts in a part of a statement are.
type clause int

const (
	// inTables is FROM, a read_ function, or a statement that is no query. A text there names a source.
	inTables clause = iota
	// inJoinCondition holds values, until a comma goes on with the tables.
	inJoinCondition
	inValues
	// inArguments holds values, also after the FROM of substring(x FROM y).
	inArguments
)

var sqlPatterns = sync.OnceValue(func() (p struct{ token, sparkToken, query *regexp.Regexp }) {
	// A quote or a comment that is not closed runs to the end. \x60 is a backtick.
	const others = `|"[^"]*"?|\x60[^\x60]*\x60?|\$\w*\$.*?\$\w*\$|--[^\n]*|/\*.*?(?:\*/|$)|\w+(?:://\S*)?|[()\[\],;]`
	p.token = regexp.MustCompile(`(?s)'(?:[^']|'')*'?` + others)
	p.sparkToken = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.|'')*'?` + others)
	p.query = regexp.MustCompile(`(?i)^(?:'|\$\w*\$)\s*(?:select|with)\s`)
	return p
})

// SQL masks the URLs that a statement reads from, and those in its comments. Other URLs are the query's own values,
// and stay, so that the query can be run again from its record.
//
// It uses no parser, because the text may be in Spark's dialect, or be a statement that was refused.
func SQL(sql string) string {
	if !mayHoldCredentials(sql) {
		return sql
	}
	sql = maskSources(sql, sqlPatterns().token)
	if strings.Contains(sql, `\'`) { // That ends a text in standard SQL, but not on Spark or in E'...'.
		sql = maskSources(sql, sqlPatterns().sparkToken)
	}
	return sql
}

func maskSources(sql string, tokens *regexp.Regexp) string {
	// open has the current clause at each level of parentheses.
	open, previous := []clause{inTables}, ""
	return tokens.ReplaceAllStringFunc(sql, func(token string) string {
		switch token[0] {
		case '-', '/', '`':
			return Text(token)
		case '\'', '"', '$':
			// The query that read_sql hands to SQLite holds values too.
			if open[len(open)-1] != inTables || sqlPatterns().query.MatchString(token) {
				return token
			}
			return Text(token)
		}
		word := strings.ToLower(token)
		open, previous = advance(open, previous, word), word
		return Text(token) // It may be a URL that lacks its quotes.
	})
}

// advance gives the open clauses after a word or a sign.
func advance(open []clause, previous, word string) []clause {
	current := &open[len(open)-1]
	switch word {
	case "(", "[":
		return append(open, inside(*current, previous))
	case ")", "]":
		return open[:max(len(open)-1, 1)]
	case ";":
		return []clause{inTables}
	case "from", "join":
		if *current != inArguments && previous != "distinct" {
			*current = inTables
		}
	case "on":
		if *current == inTables {
			*current = inJoinCondition
		}
	case ",":
		if *current == inJoinCondition {
			*current = inTables
		}
	case "select", "values", "where", "group", "having", "qualify", "window", "order":
		*current = inValues
	}
	return open
}

// inside gives the clause that a parenthesis opens after a word.
func inside(around clause, word string) clause {
	switch word {
	case "substring", "trim", "unnest", "string_to_table", "regexp_split_to_table":
		return inArguments
	}
	if around == inTables || strings.HasPrefix(word, "read_") {
		return inTables
	}
	return inValues
}
