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
	class, found := strings.CutPrefix(strings.TrimSpace(refusal.Message), "[")
	if end := strings.IndexAny(class, ".]"); found && end > 0 {
		return class[:end]
	}
	return ""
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

// explainError turns Spark's refusal of a query into an error at its place in the SQL.
func explainError(err error, sql string) error {
	refusal, refused := errors.AsType[*connect.ServerError](err)
	if !refused {
		return err
	}
	fault := sqlerr.New("Spark: %s", firstLine(refusal.Message))
	if class := errorClass(err); class == "PARSE_SYNTAX_ERROR" || class == "UNRESOLVED_ROUTINE" {
		fault.Hint = "on Spark the query is in Spark's dialect of SQL"
	} else if class == "UNRESOLVABLE_TABLE_VALUED_FUNCTION" {
		fault.Hint = "Spark has no read_parquet or read_sql; give Parquet files as a source, NAME=PATH"
	}
	place := placePattern().FindStringSubmatch(refusal.Message)
	if place == nil {
		return fault
	}
	line, _ := strconv.Atoi(place[1])
	column, _ := strconv.Atoi(place[3])
	if place[2] != "" {
		column--
	}
	fault.Offset = byteOffset(sql, line, column)
	tokens := scan(sql)
	if at := slices.IndexFunc(tokens, func(t token) bool { return t.start == fault.Offset }); at >= 0 {
		fault.Length = tokens[at].end - tokens[at].start
	}
	return fault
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
