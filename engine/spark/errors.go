package spark

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/internal/sqlerr"
)

// placePattern matches "line 1 pos 7" and "(line 1, pos 7)", which count from 0, and "(line 1, position 8)".
var placePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`line (\d+),? pos(ition)? (\d+)`) })

// errorClass gives NAME from a server's message that begins "[NAME]" or "[NAME.DETAIL]".
func errorClass(err error) string {
	refusal, refused := errors.AsType[*connect.ServerError](err)
	if !refused {
		return ""
	}
	class, _, _ := strings.Cut(refusal.Condition(), ".")
	return class
}

// missingTable gives the name in "The table or view `name` cannot be found".
func missingTable(err error) string {
	_, name, _ := strings.Cut(err.Error(), "view `")
	name, _, _ = strings.Cut(name, "` cannot")
	return strings.ReplaceAll(name, "``", "`")
}

// firstLine drops the plan, the SQL or the stack trace that follows Spark's message.
func firstLine(message string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	line, _, _ = strings.Cut(line, " SQLSTATE: ")
	return strings.TrimSuffix(strings.TrimSpace(line), ".")
}

// summary gives a refusal on one line, with its deepest cause if that adds something.
func summary(refusal *connect.ServerError) string {
	line, cause := firstLine(refusal.Message), firstLine(refusal.Cause)
	switch {
	case strings.HasPrefix(line, "Job aborted due to stage failure") && cause != "":
		return cause // The rest only says which task met it.
	case strings.Contains(line, cause):
		return line
	}
	return line + ": " + cause
}

// errorHint says what to do about an error, where Spark's own message does not.
func errorHint(refusal *connect.ServerError) string {
	switch errorClass(refusal) {
	case "PARSE_SYNTAX_ERROR", "UNRESOLVED_ROUTINE":
		return "on Spark the query is in Spark's dialect of SQL"
	case "UNRESOLVABLE_TABLE_VALUED_FUNCTION":
		return "Spark has no read_parquet, read_csv or read_sql; give files as a source, NAME=PATH"
	case "UNBOUND_SQL_PARAMETER":
		return "give it a value with --param NAME=VALUE"
	}
	if strings.Contains(refusal.Message, "spark.driver.maxResultSize") {
		return "a whole result passes through Spark's driver; select fewer rows, or raise that limit and its memory"
	}
	return ""
}

// explainError turns Spark's refusal of a query into an error at its place in the SQL.
func (q *boundQuery) explainError(err error) error {
	refusal, refused := errors.AsType[*connect.ServerError](err)
	if !refused {
		return err
	}
	fault := sqlerr.New("Spark: %s", summary(refusal))
	fault.Hint = errorHint(refusal)
	if start, length := placeOf(refusal, q.SQL); start != sqlerr.NoPlace {
		fault.Offset = q.offsetInText(start)
		fault.Length = q.offsetInText(start+length) - fault.Offset
	}
	return fault
}

// placeOf finds the bytes of a statement that a refusal is about.
func placeOf(refusal *connect.ServerError, sql string) (offset, length int) {
	// The fragment of a syntax error is the whole statement. Its message has the place.
	offset = characterOffset(sql, refusal.Start)
	if refusal.Fragment != "" && strings.HasPrefix(sql[offset:], refusal.Fragment) &&
		errorClass(refusal) != "PARSE_SYNTAX_ERROR" {
		return offset, len(refusal.Fragment)
	}
	place := placePattern().FindStringSubmatch(refusal.Message)
	if place == nil {
		return sqlerr.NoPlace, 0
	}
	line, _ := strconv.Atoi(place[1])
	column, _ := strconv.Atoi(place[3])
	if place[2] != "" {
		column--
	}
	offset = byteOffset(sql, line, column)
	tokens := scan(sql)
	if at := slices.IndexFunc(tokens, func(t token) bool { return t.start == offset }); at >= 0 {
		length = tokens[at].end - tokens[at].start
	}
	return offset, length
}

// byteOffset finds a line, from 1, and a character in it, from 0.
func byteOffset(sql string, line, column int) int {
	for offset, c := range sql + "\n" {
		switch {
		case line == 1 && column == 0:
			return offset
		case c == '\n':
			line--
		case line == 1:
			column--
		}
	}
	return sqlerr.NoPlace
}

// characterOffset finds a character, from 0, or else the end of the text.
func characterOffset(sql string, character int) int {
	for offset := range sql {
		if character == 0 {
			return offset
		}
		character--
	}
	return len(sql)
}
