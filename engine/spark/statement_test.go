package spark

import (
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyQueriesPass(t *testing.T) {
	for sql, passes := range map[string]bool{
		"select 1;": true,
		"-- drop table t\n/* a /* nested */ comment */ ((SELECT 1))": true,
		"-- note \\\nDROP TABLE t\nSELECT 1":                         true,
		"-- C:\\\r\nSELECT 1":                                        true,
		"VALUES (1)":                                                 true,
		"FROM t |> SELECT a":                                         true,
		"SHOW TABLES":                                                true,
		`WITH a AS (SELECT 'it\'s ) insert into') SELECT update, 1 AS delete, "insert into" FROM a`: true,
		"WITH a AS (SELECT 1) SELECT `insert` into_x FROM a":                                        true,

		"":                                      false,
		" -- nothing":                           false,
		"DROP TABLE t":                          false,
		"/* select */ insert into t values (1)": false,
		"SET spark.sql.adaptive.enabled=false":  false,
		"EXECUTE IMMEDIATE 'DROP TABLE t'":      false,
		"FROM t INSERT OVERWRITE TABLE u SELECT *":                      false,
		`WITH a AS (SELECT r'\') INSERT INTO t SELECT * FROM a`:         false,
		"-- note \\\nSELECT\nDROP TABLE t":                              false,
		"WITH a AS (SELECT 1) -- \\\n(\nINSERT INTO t SELECT 1":         false,
		"/* /*+ */ DROP TABLE t -- */ SELECT 1":                         false,
		"WITH a AS (SELECT 1)\u00a0INSERT\u3000INTO t SELECT 1":         false,
		`WITH a AS (SELECT r'a''\'') INSERT INTO t SELECT 1`:            false,
		"WITH a AS (SELECT /*+ f('*/') */ 1) INSERT INTO t SELECT 1":    false,
		"WITH a AS (SELECT /*+ f(1) */* FROM u) INSERT INTO t SELECT 1": false,
		"WITH a AS (SELECT 1) DELETE FROM t":                            false,
		"WITH a AS (SELECT 1) MERGE INTO t USING a ON true":             false,
	} {
		if err := checkReadOnly(sql); (err == nil) != passes {
			t.Errorf("%s: got %v", sql, err)
		}
	}
}

func TestTokensStayInsideTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sql := rapid.StringOf(rapid.RuneFrom([]rune("r'\"`\\/*-\n (é1"))).Draw(t, "sql")
		end := 0
		for _, token := range scan(sql) {
			if token.start < end || token.end <= token.start || token.end > len(sql) {
				t.Fatalf("token %+v after byte %d of %d", token, end, len(sql))
			}
			end = token.end
		}
	})
}
