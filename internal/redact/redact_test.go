package redact

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"at s3a://KEY:se/cr+et@lake/t: denied":  "at s3a://************@lake/t: denied",
		"s3a://KEY:1a/b@lake/t":                 "s3a://********@lake/t",
		"s3a://KEY:/ab@lake/t":                  "s3a://*******@lake/t",
		"postgres://me:p@ss@db:5432/app":        "postgres://*******@db:5432/app",
		"https://me:1234@host/f":                "https://*******@host/f",
		"https://TOKEN@host:8443/f":             "https://*****@host:8443/f",
		"https://host/f.parquet?sv=1&sig=a%2Fb": "https://host/f.parquet?sv=*&sig=*****",
		"https://h/f?auth[key]=ab&%24sig=cd":    "https://h/f?auth[key]=**&%24sig=**",
		"https://h/f?token=1;ab":                "https://h/f?token=****",
		"https://h/f#access_token=ab":           "https://h/f#access_token=**",
		"cannot read https://h/f?a=**: denied":  "cannot read https://h/f?a=**: denied",
		"sc://host:15002/;token=abc;x=1":        "sc://host:15002/;token=***;x=*",
		"no folder https:/me:pw@host":           "no folder https:/*****@host",
		"Index(1 paths)[s3a://KEY:secr...":      "Index(1 paths)[s3a://***********",
		"abfss://box:pw@account/t":              "abfss://******@account/t",
	} {
		if got := Text(text); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
	for _, text := range []string{
		"hdfs://node:8020/mail/to=a@b.org/x", "abfss://box@account/t", "http://[::1]:4040/a", "file:///a:b/c@d",
		"s3a://lake/day=1/part-?.parquet", "sc://127.0.0.1:1: refused", "write sc://HOST:PORT", "like http://HOST:4040",
		"as in sc://HOST:PORT/;use_ssl=true;token=TOKEN",
	} {
		if got := Text(text); got != text {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestSQL(t *testing.T) {
	for sql, want := range map[string]string{
		"FROM read_sql('SELECT f(x)', 'mysql://a:b@h/d')":   "FROM read_sql('SELECT f(x)', 'mysql://***@h/d')",
		"FROM 'https://h/f?sig=x' WHERE u = 'http://h?q=1'": "FROM 'https://h/f?sig=*' WHERE u = 'http://h?q=1'",
		"FROM t, parquet.`s3a://a:b@h/t`":                   "FROM t, parquet.`s3a://***@h/t`",
		"FROM read_parquet('s3://a:b@h/t":                   "FROM read_parquet('s3://***@h/t",
	} {
		if got := SQL(sql); got != want {
			t.Errorf("%s: got %s", sql, got)
		}
	}
}

func TestEveryWayToNameASourceIsMasked(t *testing.T) {
	for _, sql := range []string{
		"SELECT * FROM a, 'https://h/f?sig=SECRET'",
		"SELECT * FROM a JOIN b ON f(x, y) = 1, 'https://h/f?sig=SECRET'",
		"SELECT * FROM (SELECT 1) a, /* b */ 'https://h/f?sig=SECRET'",
		"SELECT (SELECT 1 FROM('https://h/f?sig=SECRET'))",
		"from'https://h/f?sig=SECRET'",
		"SELECT * FROM https://h/f?sig=SECRET",
		"SELECT * FROM parquet_scan(['a', 'https://h/f?sig=SECRET'])",
		"SELECT read_parquet('https://h/f?sig=SECRET')",
		"SELECT * FROM read_sql($$SELECT count(*) FROM t$$, 'postgresql://h/d?password=SECRET')",
		"SELECT * FROM read_sql('SELECT 1', 'host=h password=SECRET')",
		"SELECT * FROM read_sql('SELECT 1', 'Server=h;PWD=SECRET;')",
		"SELECT * FROM read_sql('SELECT 1', 'file:a.db?key=SECRET')",
		"SELECT * FROM read_sql('SELECT 1', 'file:///a.db?key=SECRET')",
		"SELECT 1 -- it's in https://h/f?sig=SECRET",
		"SELECT 1; ATTACH 'postgresql://h/d?password=SECRET'",
		"COPY (SELECT 1) TO 'https://h/f?sig=SECRET'",
		`SELECT 'it\'s' FROM 'https://h/f?sig=SECRET' WHERE a = 'it\'s'`,
	} {
		if got := SQL(sql); got != strings.ReplaceAll(sql, "SECRET", "******") {
			t.Errorf("%s: got %s", sql, got)
		}
	}
}

// A query that is run again from the history must give the same rows.
func TestValuesOfAQueryStay(t *testing.T) {
	for _, sql := range []string{
		"SELECT 'http://h?q=1', a IS DISTINCT FROM 'http://h?q=1' FROM t WHERE b LIKE '%password=1%'",
		"SELECT substring(u FROM 'http://h?q=(.*)'), 'from ''http://h?q=1''' FROM t",
		"SELECT * FROM a JOIN b ON u IN ('a', 'http://h?q=1') ORDER BY u = 'http://h?q=1'",
		"SELECT * FROM (VALUES ('http://h?q=1')) v, unnest(ARRAY['http://h?q=1'])",
		"SELECT * FROM read_sql('SELECT * FROM t WHERE u = ''http://h?q=1''', 'a.db')",
	} {
		if got := SQL(sql); got != sql {
			t.Errorf("%s: got %s", sql, got)
		}
	}
}
