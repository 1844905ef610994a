package sqlite

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestQueryRunsDaftsStatements(t *testing.T) {
	path := create(t, "CREATE TABLE test_data (id INTEGER, day DATE);"+
		series(100)+"INSERT INTO test_data SELECT i, iif(i = 50, NULL, date('2023-12-31', i || ' days')) FROM n")
	s := snapshot(t, path, Options{})
	for partitions, want := range map[Partitions][]string{
		{Column: "ID", Count: 3}: {"id >= 1 AND id < 34", "id >= 34 AND id < 67",
			"id >= 67 AND id <= 100"},
		{Column: "id", Count: 2, ByPercentile: true}: {"id >= 1 AND id < 51", "id >= 51 AND id <= 100"},
		{Column: "day", Count: 2}: {
			"day >= '2024-01-01' AND day < '2024-02-19'", "day >= '2024-02-19' AND day <= '2024-04-09'", "day IS NULL",
		},
	} {
		for i := range want {
			want[i] = "SELECT * FROM (SELECT * FROM test_data) AS subquery WHERE " + want[i]
		}
		table := must(openQuery(t.Context(), s, "SELECT * FROM test_data; -- all of it", partitions))
		if got := statements(t, table, requestFor(table)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRangesLoseAndRepeatNoRow(t *testing.T) {
	pools := [][]string{
		{"NULL"},
		{"1", "2", "2", "3", "50", "NULL"},
		{"-9223372036854775808", "9223372036854775807", "0", "9223372036854775806"},
		{"0.1", "0.30000000000000004", "0.3", "1e308", "-1e308", "5e-324", "9e999", "7"},
		{"'2024-01-01'", "'2024-01-01 12:00'", "'2024-03-01T01:00'", "'0001-01-01'", "NULL"},
		{"1", "2.5", "''", "'a'", "'A'", "'it''s'", "'10'", "x'00'", "char(97, 0, 98)", "NULL"},
	}
	r := rand.New(rand.NewPCG(4, 4))
	for range 120 {
		pool := pools[r.IntN(len(pools))]
		script := "CREATE TABLE t (id INTEGER PRIMARY KEY, k " +
			[]string{"", "INTEGER", "REAL", "DATE", "TEXT COLLATE NOCASE"}[r.IntN(5)] + ");" +
			[]string{"", "CREATE INDEX tk ON t (k);"}[r.IntN(2)]
		var want []string
		for i := range int64(r.IntN(1 << r.IntN(6))) {
			script += "INSERT INTO t (k) VALUES (" + pool[r.IntN(len(pool))] + ");"
			want = append(want, integerLiteral(i+1))
		}
		slices.Sort(want)
		count := 1 + r.IntN(9)
		s := snapshot(t, create(t, script), Options{Splits: []Split{{"t:k", count}}})
		for _, table := range []*table{
			openTable(t, s, "t").(*table),
			must(openQuery(t.Context(), s, "SELECT * FROM t -- end",
				Partitions{Column: "k", Count: count, ByPercentile: r.IntN(2) == 0})).(*table),
		} {
			request := requestFor(table, 0)
			if got := slices.Sorted(slices.Values(must(read(t.Context(), table, request)))); !slices.Equal(got, want) {
				t.Fatalf("%s\n%s\ngave %q", script, strings.Join(statements(t, table, request), "\n"), got)
			}
		}
	}
}

func TestLargeTableWithoutRowidIsCutByItsKey(t *testing.T) {
	path := create(t, "CREATE TABLE t (v INTEGER, k TEXT, PRIMARY KEY (k, v)) WITHOUT ROWID;"+
		series(70_000)+"INSERT INTO t SELECT i, printf('k%05d', i / 3) FROM n")
	table := openTable(t, snapshot(t, path, Options{}), "t")
	request := requestFor(table, 0)
	if tasks, rows := statements(t, table, request), must(read(t.Context(), table, request)); len(tasks) != 2 ||
		len(rows) != 70_000 {
		t.Errorf("got %d rows from %q", len(rows), tasks)
	}
}

func TestQueryRefusesWhatIsNotOneSelect(t *testing.T) {
	s := snapshot(t, create(t, "CREATE TABLE t (a INTEGER)"), Options{})
	for sql, word := range map[string]string{
		"DELETE FROM t": "read-only", "SELECT 1; SELECT 2": "more than one", " -- nothing": "empty",
		"SELECT b FROM t": "no such column: b", "PRAGMA table_info(t)": "must be a SELECT",
		"ATTACH 'other.db' AS o": "must be a SELECT",
	} {
		_, err := openQuery(t.Context(), s, sql, Partitions{})
		wantError(t, err, word, "test.db")
	}
	_, err := openQuery(t.Context(), s, "SELECT a FROM t", Partitions{Column: "b"})
	wantError(t, err, "partition_col", "no column b", "the columns are a")
}
