package engine_test

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

// answer gives a result as "1,a 2,b".
func answer(ctx context.Context, e *engine.Engine, query engine.Query) (string, *record.Run, error) {
	result, err := e.Run(ctx, query)
	if err != nil {
		return "", nil, err
	}
	defer result.Close()
	var rows []string
	for {
		batch, err := result.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(rows, " "), result.Record(), nil
		} else if err != nil {
			return "", nil, err
		}
		for row := range int(batch.NumRows()) {
			var values []string
			for _, column := range batch.Columns() {
				values = append(values, valueAt(column, row))
			}
			rows = append(rows, strings.Join(values, ","))
		}
		batch.Release()
	}
}

func valueAt(column arrow.Array, row int) string {
	if mixed, isMixed := column.(*array.SparseUnion); isMixed {
		column = mixed.Field(mixed.ChildID(row))
	}
	return column.ValueStr(row)
}

func database(t *testing.T, name, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	application(t, path, script)
	return path
}

const people = `CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, code TEXT, born DATE);
	INSERT INTO people VALUES (1, 'Ada', '17', '1990-05-01'), (17, 'O''Neil', '007', '2001-02-03')`

func TestAutoChoosesTheDialect(t *testing.T) {
	e := open(t, database(t, "app.db", people), "tpch:0.001")
	for sql, want := range map[string]string{
		"SELECT count(*) FROM people WHERE name LIKE 'a%'":                  "sqlite 1",
		"SELECT\u00a0count(*) FROM app.people -- \rWHERE name LIKE 'a%';":   "sqlite 1",
		"SELECT count(*) FROM people WHERE name::text LIKE 'a%'":            "postgres 0",
		"SELECT count(*) FROM people WHERE name LIKE $a$a$a$":               "postgres 0",
		"SELECT count(*) FROM people, region WHERE name LIKE 'a%'":          "postgres 0",
		"SELECT 'Ada' LIKE 'a%'":                                            "postgres false",
		"SELECT CAST(born AS DATE) FROM people WHERE id = 1":                "postgres 1990-05-01",
		"SELECT a.born - b.born FROM people a, people b WHERE a.id > b.id":  "postgres 3931",
		"SELECT extract(year FROM born) FROM people WHERE name ILIKE 'ada'": "postgres 1990",

		"SELECT count(*) FROM people WHERE name LIKE 'a%' AND id REGEXP '^1$'":               "sqlite 1",
		`SELECT CAST(born AS DATE), value FROM people, json_each('["a"]') WHERE code = '17'`: "postgres 1990-05-01,a",
	} {
		rows, run, err := answer(t.Context(), e, engine.Query{SQL: sql})
		if err != nil || run.Dialect+" "+rows != want || run.Engine != record.EngineLocal {
			t.Errorf("%s: got %s, %v; want %s on the local engine", sql, rows, err, want)
		}
	}
}

func TestRegexpOnBothEngines(t *testing.T) {
	e := open(t, database(t, "app.db", people))
	for _, on := range []*engine.Engine{e, e.On(record.EngineSQLite)} {
		rows, _, err := answer(t.Context(), on, engine.Query{
			SQL: `SELECT name REGEXP '(?i)^a', '170' NOT REGEXP code, regexp('^$', ''), id REGEXP NULL FROM people`,
		})
		if want := "1,0,1,(null) 0,1,1,(null)"; err != nil || rows != want {
			t.Errorf("got %s, %v; want %s", rows, err, want)
		}
		_, _, err = answer(t.Context(), on, engine.Query{SQL: "SELECT 1 FROM people WHERE name REGEXP '(?=a)'"})
		if err == nil || !strings.Contains(err.Error(), "look-around") {
			t.Errorf("got %v, want the limits of RE2", err)
		}
	}
}

func TestAQueryThatIsWrongInBothDialects(t *testing.T) {
	e := open(t, database(t, "app.db", people))
	for sql, want := range map[string]string{
		"SELECT nme FROM people":                                    "did you mean",
		"SELECT * FROM peple":                                       "did you mean",
		"SELECT rowid, nme FROM people":                             "nme",
		"SELECT nme FROM people NOT INDEXED":                        "nme",
		"SELECT id::text, nme FROM people":                          "nme",
		"SELECT id FROM people NOT INDEXED WHERE id = 1 ORDER name": `"name"`,
		"SELECT total(id), lenght(name) FROM people":                "lenght",
		"UPDATE people SET id = 2":                                  "read-only",
	} {
		_, _, err := answer(t.Context(), e, engine.Query{SQL: sql})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", sql, err, want)
		}
	}
}

func TestALateHandOverLosesAndRepeatsNoRow(t *testing.T) {
	const rows = 200_000
	e := open(t, database(t, "app.db", "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, m INTEGER);"+countTo(rows)+
		"INSERT INTO t SELECT i, i, i FROM n; UPDATE t SET n = 'n/a', m = 1 << 62 WHERE id = 187654"))
	settings := engine.Settings{Dialect: record.DialectSQLite, Threads: 2, MemoryLimit: 16 << 20, SpillDir: t.TempDir()}
	for sql, reason := range map[string]string{
		"SELECT id, m FROM t":     "",
		"SELECT id, n FROM t":     "mixed_types",
		"SELECT id, m * 4 FROM t": "overflow",
	} {
		query := engine.Query{SQL: sql, Settings: settings, Digest: true}
		got, run, err := answer(t.Context(), e, query)
		want, theirs, theirErr := answer(t.Context(), e.On(record.EngineSQLite), query)
		if err := errors.Join(err, theirErr); err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		if got != want || strings.Count(got, " ") != rows-1 || record.SameRows(run, theirs) != record.Agree {
			t.Errorf("%s: the rows are not SQLite's", sql)
		}
		handedOver := run.Handover != nil && run.Handover.Reason == reason && run.Engine == record.EngineSQLite
		if handedOver != (reason != "") {
			t.Errorf("%s: ran on %s after %+v, want %q", sql, run.Engine, run.Handover, reason)
		}
	}
}

func TestParameters(t *testing.T) {
	local := open(t, database(t, "app.db", people))
	for _, c := range []struct {
		where, want string
		typed       []string
		given       map[string]any
	}{
		{where: "id = :v", typed: []string{"v=17"}, want: "17"},
		{where: "code = $v", typed: []string{"v=17"}, want: "1"},
		{where: "code IN (:v, 'x') OR id = :v", typed: []string{"v=17"}, want: "1 17"},
		{where: "code LIKE :v", typed: []string{"v=17"}, want: "1"},
		{where: "code = ?", typed: []string{"1=007"}, want: "17"},
		{where: "id * $1 > 25", typed: []string{"1=1.5"}, want: "17"},
		{where: "born > ? AND id < ?", typed: []string{"1=2000-01-01", "2=20"}, want: "17"},
		{where: "id = $2 AND name = $1", typed: []string{"1=Ada", "2=1"}, want: "1"},
		{where: "name = :v", typed: []string{"v=O'Neil"}, want: "17"},
		{where: "name = :v", typed: []string{"v=x' OR 'a'='a"}, want: ""},
		{where: ":v IS NULL AND name <> ':w ?'", typed: []string{"v=NULL"}, want: "1 17"},
		{where: "id > 0 ORDER BY id LIMIT :n OFFSET :n", typed: []string{"n=1"}, want: "17"},
		{where: "id > 0 ORDER BY :n, id DESC", typed: []string{"n=1"}, want: "17 1"},
		{where: "id = :v", typed: []string{"v=1"}, given: map[string]any{":v": uint8(17)}, want: "17"},
		{where: "id < :v AND code = :c", given: map[string]any{"v": 1.5, "c": "17"}, want: "1"},
		{where: "id > :v", given: map[string]any{"v": -1 << 40}, want: "1 17"},
		{where: "born < :v", given: map[string]any{"v": time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}, want: "1"},
	} {
		for _, on := range [][2]string{{"local", "postgres"}, {"local", "sqlite"}, {"sqlite", "auto"}} {
			rows, run, err := answer(t.Context(), local.On(on[0]), engine.Query{
				SQL: "SELECT id FROM people WHERE " + c.where, Parameters: c.given,
				Settings: engine.Settings{Dialect: on[1], Params: c.typed},
			})
			if err != nil || rows != c.want || run.Engine != on[0] {
				t.Errorf("%s with %v %v on %v: got %q, %v; want %q", c.where, c.typed, c.given, on, rows, err, c.want)
			}
		}
	}
}

func TestTheGuardsOfTheSQLiteEngine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.db")
	app := application(t, path, "CREATE TABLE t (s TEXT);"+countTo(100_000)+
		"INSERT INTO t SELECT printf('%0200d', i) FROM n")
	other := filepath.Join(t.TempDir(), "other.db")
	otherApp := application(t, other, "CREATE TABLE s (n)")
	e := open(t, path, other).On(record.EngineSQLite)
	small := engine.Settings{MemoryLimit: 8 << 20, SpillDir: t.TempDir()}

	run, err := finish(t.Context(), e, engine.Query{SQL: "SELECT s FROM t ORDER BY s DESC", Settings: small})
	if err != nil || *run.Rows != 100_000 || *run.SpilledBytes < 10e6 || *run.PeakMemoryBytes > small.MemoryLimit {
		t.Errorf("a large sort: %v, %+v", err, run)
	}
	_, err = finish(t.Context(), e, engine.Query{SQL: "SELECT group_concat(s) FROM t", Settings: small})
	if err == nil || !strings.Contains(err.Error(), "memory") {
		t.Errorf("got %v, want the memory limit", err)
	}

	unread, err := e.Run(t.Context(), engine.Query{SQL: "SELECT s FROM t", Settings: small})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := app.Exec("INSERT INTO t VALUES ('')"); errors.Join(err, unread.Close()) != nil {
		t.Errorf("the application cannot write beside a paused reader: %v", err)
	}

	endless, err := e.Run(t.Context(), engine.Query{SQL: "SELECT max(a.s || b.s) AS s FROM t a, t b"})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := otherApp.Exec("INSERT INTO s VALUES (1)"); err != nil {
		t.Errorf("a file that the query does not read is locked: %v", err)
	}
	if err := endless.Close(); err != nil || endless.Record().Status != record.Cancelled {
		t.Errorf("got %s, %v", endless.Record().Status, err)
	}
}
