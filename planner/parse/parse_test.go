package parse

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/syntax"
)

// TestFiles runs each line of each block of testdata through the block's command.
func TestFiles(t *testing.T) {
	commands := map[string]func(string) string{
		"tokens": showTokens, "translate": showTranslation, "parse": showFault, "explain": showExplain,
		"spans": showSpans,
	}
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			var out strings.Builder
			for sql := range strings.SplitSeq(d.Input, "\n") {
				fmt.Fprintf(&out, "%s\n  %s\n", sql, commands[d.Cmd](sql))
			}
			return out.String()
		})
	})
}

func showTokens(sql string) string {
	kinds := [...]string{
		"name", "quoted", "keyword", "string", "number", "operator", "mark", "comment", "parameter", "invalid",
	}
	var parts []string
	for _, token := range Tokens(sql) {
		parts = append(parts, kinds[token.Kind]+"«"+sql[token.Start:token.End]+"»")
	}
	return strings.Join(parts, " ")
}

func showTranslation(sql string) string {
	if _, err := Query(sql); err != nil {
		return showFault(sql)
	}
	text := translate(newSource(sql), "").out.String()
	return strings.Join(strings.Fields(strings.ReplaceAll(text, marker, "§")), " ")
}

func showFault(sql string) string {
	_, err := Query(sql)
	var fault *sqlerr.Error
	switch {
	case !errors.As(err, &fault):
		return fmt.Sprint("no fault: ", err)
	case fault.Offset == sqlerr.NoPlace:
		return fault.Error()
	}
	return fmt.Sprintf("at %d «%s»: %v", fault.Offset, sql[fault.Offset:fault.Offset+fault.Length], fault)
}

// showSpans prints the text of each node, but for names, literals and nodes with the same text as their parent.
func showSpans(sql string) string {
	statement, err := Query(sql)
	if err != nil {
		return showFault(sql)
	}
	var parts []string
	last := sql
	syntax.Walk(statement.Query, func(n syntax.Node) bool {
		text := sql[n.Span().Start:n.Span().End]
		if text != last && len(Tokens(text)) > 1 {
			parts = append(parts, "«"+text+"»")
		}
		last = text
		return true
	})
	return strings.Join(parts, "\n  ")
}

func showExplain(sql string) string {
	rest, explain, analyze := StripExplain(sql)
	return fmt.Sprintf("%q explain=%t analyze=%t", rest, explain, analyze)
}

// Each of these would overflow the parser's C stack if it got that far.
func TestDeepQueriesAreRefused(t *testing.T) {
	const n = 30_000
	repeat := strings.Repeat
	for name, sql := range map[string]string{
		"parentheses": "SELECT " + repeat("(", n) + "1" + repeat(")", n),
		"sum":         "SELECT 1" + repeat(" + 1", n),
		"casts":       "SELECT 1" + repeat("::int", n),
		"subscripts":  "SELECT l" + repeat("[1]", n),
		"fields":      "SELECT f(x)" + repeat(".a", n),
		"structs":     "SELECT " + repeat("{a: ", n) + "1" + repeat("}", n),
		"not":         "SELECT " + repeat("NOT ", n) + "true",
		"null tests":  "SELECT 1" + repeat(" ISNULL", n),
		"betweens":    "SELECT 1" + repeat(" BETWEEN 1 AND 2 IS NULL", n),
		"cases":       "SELECT " + repeat("CASE WHEN true THEN ", n) + "1" + repeat(" END", n),
		"added cases": "SELECT 1" + repeat(" + CASE WHEN a OR b THEN 1 END", n),
		"calls":       "SELECT 1" + repeat(" + f(1, 2)", n),
		"unions":      "SELECT 1" + repeat(" UNION ALL SELECT 1", n),
		"joins":       "SELECT 1 FROM t" + repeat(" JOIN t ON a AND b", n),
		"named ends":  "SELECT 1" + repeat(" + t.or", n),
		"terraces":    "SELECT " + repeat("(", 400) + "1" + repeat(repeat(" + 1", 400)+")", 400),
	} {
		if _, err := Query(sql); err == nil || !strings.Contains(err.Error(), "nested too deeply") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := Query("SELECT " + repeat(" ", MaxBytes)); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("a text past the limit: got %v", err)
	}
}

func TestLargeQueriesParse(t *testing.T) {
	repeat := strings.Repeat
	for name, sql := range map[string]string{
		"list":       "SELECT 1 IN (0" + repeat(", -1", 100_000) + ")",
		"or":         "SELECT a = 1" + repeat(" OR a BETWEEN 1 AND 2", 10_000),
		"case":       "SELECT CASE" + repeat(" WHEN a = 1 THEN a + 1", 10_000) + " END",
		"sum":        "SELECT 1" + repeat(" + 1", MaxDepth-1),
		"subqueries": repeat("SELECT (", MaxDepth-1) + "1" + repeat(")", MaxDepth-1),
		"unions": "SELECT 1 FROM t JOIN u ON true" +
			repeat(" UNION ALL SELECT 1 FROM t JOIN u ON true", MaxSetOperations),
	} {
		if _, err := Query(sql); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestStringsSurviveTheTree(t *testing.T) {
	const want = "tab\t line\n quote\" slash\\/ bell\a del\x7f é 🦆 \u2028"
	statement, err := Query("SELECT '" + want + "'")
	if err != nil {
		t.Fatal(err)
	}
	if got := statement.Query.Body.(*syntax.Select).Items[0].Value.(*syntax.Literal).Text; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("SELECT [a b], `c`, E'\\'', $x$ $ $x$ /* /* */ */ 1.e+3 -- é")
	f.Fuzz(func(t *testing.T, sql string) {
		end := 0
		for _, token := range Tokens(sql) {
			if token.Start < end || token.End <= token.Start || strings.TrimFunc(sql[end:token.Start], isSpace) != "" {
				t.Fatalf("token %v after %d", token, end)
			}
			end = token.End
		}
		if strings.TrimFunc(sql[end:], isSpace) != "" {
			t.Fatalf("no token after %d", end)
		}
	})
}
