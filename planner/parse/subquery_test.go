package parse

import (
	"slices"
	"strings"
	"testing"
)

func TestEachSubqueryBecomesAQueryOfItsOwn(t *testing.T) {
	for sql, want := range map[string][]string{
		"SELECT 1 UNION SELECT 2": nil,
		"WITH a AS (SELECT 1), b(x) AS MATERIALIZED (SELECT 2 -- two\n), c AS (SELECT * FROM A) SELECT * FROM b, c;": {
			"WITH a AS (SELECT 1)\nSELECT * FROM \"a\"",
			"WITH b(x) AS MATERIALIZED (SELECT 2 -- two\n)\nSELECT * FROM \"b\"",
			"WITH a AS (SELECT 1),\nc AS (SELECT * FROM A)\nSELECT * FROM \"c\"",
		},
		"WITH t AS (SELECT * FROM t) SELECT * FROM (WITH t AS (SELECT x FROM t) SELECT * FROM t) AS d": {
			"WITH t AS (SELECT * FROM t)\nSELECT * FROM \"t\"",
			"WITH t AS (SELECT * FROM t)\nSELECT * FROM (WITH t AS (SELECT x FROM t) SELECT * FROM t) AS subquery",
			"WITH t AS (SELECT * FROM t)\nSELECT * FROM (WITH t AS (SELECT x FROM t)\nSELECT * FROM \"t\") AS subquery",
		},
		"WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT (SELECT max(i) FROM n)": {
			"WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3)\nSELECT * FROM \"n\"",
			"WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3)\nSELECT max(i) FROM n",
		},
		`SELECT (SELECT 1 WHERE "id" IN ("Bob", "n")) FROM (SELECT "id" AS n) AS d`: {
			"SELECT 1 WHERE `id` IN (\"Bob\", `n`)", `SELECT "id" AS n`,
		},
		"SELECT ? WHERE 1 IN (SELECT ? UNION SELECT (2) ORDER BY 1 DESC LIMIT 1) UNION SELECT EXISTS (SELECT f(?))": {
			"SELECT ?2 UNION SELECT (2) ORDER BY 1 DESC LIMIT 1", "SELECT f(?3)",
		},
	} {
		for isSQLite, parse := range map[bool]func(string) (*Statement, error){false: Query, true: SQLite} {
			statement, err := parse(sql)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, subquery := range statement.Subqueries() {
				alone := subquery.SQL(func(name string) bool { return name == "id" })
				got = append(got, alone)
				if _, err := parse(alone); err != nil {
					t.Errorf("%s: %v", alone, err)
				}
			}
			same := func(got, want string) bool {
				plain := strings.NewReplacer("RECURSIVE ", "").Replace // In SQLite every WITH is recursive.
				return got == want || isSQLite && plain(got) == plain(want)
			}
			if !slices.EqualFunc(got, want, same) {
				t.Errorf("%s\ngives %q\nnot   %q", sql, got, want)
			}
		}
	}
}
