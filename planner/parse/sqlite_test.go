package parse

import (
	"errors"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/syntax"
)

func TestSQLiteGroupsOperators(t *testing.T) {
	for _, pair := range [][2]string{
		{"a + b || c", "a + (b || c)"},
		{"a = b < c", "a = (b < c)"},
		{"a = b = c", "(a = b) = c"},
		{"a | b & c << d", "((a | b) & c) << d"},
		{"- a COLLATE nocase || b", "((- a) COLLATE nocase) || b"},
		{"a = NOT b = c", "a = (NOT (b = c))"},
		{"a ISNULL + b", "(a IS NULL) + b"},
		{"a IS NULL + b", "a IS (NULL + b)"},
		{"a BETWEEN b = c AND d = e AND f", "((a BETWEEN (b = c) AND d) = e) AND f"},
		{"a NOT LIKE b ESCAPE c", "NOT like(b, a, c)"},
		{"a /* /* */ + [b -- c]", "a + `b -- c`"},
	} {
		var trees [2]string
		for i, text := range pair {
			statement, err := SQLite("SELECT " + text)
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			trees[i] = syntax.Fingerprint(statement.Query)
		}
		if trees[0] != trees[1] {
			t.Errorf("%s is not read as %s", pair[0], pair[1])
		}
	}
}

func TestSQLitePointsAtFaults(t *testing.T) {
	for _, marked := range []string{
		"SELECT a, ^FROM t", "SELECT a ^::int", "SELECT ^'open", "SELECT ^x'abc'", "SELECT 1 ^)", "SELECT (1 + ^2",
		"SELECT 1; ^SELECT 2", "^DELETE FROM t", "SELECT 1 UNION ^(SELECT 2)",
	} {
		_, err := SQLite(strings.Replace(marked, "^", "", 1))
		if fault, is := errors.AsType[*sqlerr.Error](err); !is || fault.Offset != strings.Index(marked, "^") {
			t.Errorf("%s: got %#v", marked, err)
		}
	}
	if _, err := SQLite("SELECT a" + strings.Repeat(" GLOB a", MaxDepth+1)); err == nil {
		t.Error("a chain past the limit on depth was taken")
	}
}

// FuzzSQLite checks that any text gives a tree or an error whose places lie inside it.
func FuzzSQLite(f *testing.F) {
	const query = `WITH w(a) AS NOT MATERIALIZED (VALUES (-1, x'00')) SELECT DISTINCT t.*, CAST(? AS BIG INT(2)) 'n',
		CASE a WHEN 1 THEN "b" END, sum(a ORDER BY b) FILTER (WHERE a IN w) OVER (v ROWS 1 PRECEDING EXCLUDE TIES)
		FROM (main.t INDEXED BY i, f(1)) NATURAL LEFT JOIN (SELECT 1) u USING (a) GROUP BY 1 WINDOW v AS ()
		EXCEPT SELECT EXISTS (SELECT :a) ORDER BY 1 DESC NULLS LAST LIMIT 1, 2;`
	if _, err := SQLite(query); err != nil {
		f.Fatal(err)
	}
	for end := 0; end < len(query); end += 3 {
		f.Add(query[:end])
	}
	f.Fuzz(func(t *testing.T, sql string) {
		statement, err := SQLite(sql)
		if fault, is := errors.AsType[*sqlerr.Error](err); is && fault.Offset+fault.Length > len(sql) {
			t.Errorf("the error lies outside the text: %#v", fault)
		}
		if err != nil {
			return
		}
		syntax.Walk(statement.Query, func(n syntax.Node) bool {
			if place := n.Span(); place.Start > place.End || place.End > len(sql) {
				t.Errorf("%T lies at %+v", n, place)
			}
			return true
		})
	})
}
