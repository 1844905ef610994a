package engine_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

// indexedShop has the tables of testdata/indexes.txt, each once with its indexes and once without.
func indexedShop(t *testing.T) (indexed, plain *engine.Engine) {
	const tables = `
		CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT COLLATE NOCASE, name TEXT, meta JSON, active BOOLEAN);
		CREATE TABLE events (user_id INT NOT NULL, status TEXT, at DATETIME, epoch DATETIME, price DECIMAL(10,2),
			size INT, zoned DATETIME, gappy INT);
		CREATE TABLE pairs (a INT, b TEXT, w INT, PRIMARY KEY (a, b)) WITHOUT ROWID;
		CREATE TABLE few (email TEXT, n INT);
		INSERT INTO users (id, name) VALUES (-1, 'KIM'), (-2, char(8490) || 'im'), (-3, 'k' || char(304) || 'm');
		INSERT INTO few VALUES ('user17@x.org', 17), ('USER99@x.org', 400);
		CREATE VIEW named AS SELECT e.at, e.size, u.name FROM events e JOIN users u ON u.id = e.user_id;`
	rows := countTo(4000) + `INSERT INTO users SELECT i, iif(i % 2, 'User', 'user') || i || '@x.org',
			'Name ' || (i * 79 % 4001), json_object('k', i % 1000, 's', 'v' || i), i % 500 = 0 FROM n;` +
		countTo(12_000) + `INSERT INTO events SELECT 1 + i * 7907 % 4000,
			iif(i % 400 = 0, 'open', iif(i % 2, 'done', 'lost')),
			datetime(1704067200 + i * 15485863 % 31536001, 'unixepoch'),
			1704067200 + i * 15485863 % 31536001, i * 31 % 10007 / 100.0, nullif(i * 7919 % 12007, 7),
			strftime('%Y-%m-%d' || iif(i % 3, ' ', 'T') || '%H:%M:%S',
				1704067200 + i * 7919 % 12007 * 600, 'unixepoch') ||
				CASE i % 4 WHEN 0 THEN '+14:00' WHEN 1 THEN iif(i % 40 = 1, '-1130', '-11:30') ELSE '' END,
			CASE i % 1500 WHEN 700 THEN '' WHEN 800 THEN NULL ELSE i END FROM n;` +
		countTo(6000) + `INSERT INTO pairs SELECT i / 10, 'b' || (i % 10), i * 7919 % 6007 FROM n;`
	const indexes = `
		CREATE UNIQUE INDEX by_email ON users (email);
		CREATE INDEX by_lower ON users (LOWER("name") /* ), */ DESC);
		CREATE INDEX by_k ON users (json_extract(meta, '$.k'));
		CREATE INDEX by_s ON users (meta ->> 's');
		CREATE INDEX by_active ON users (name) WHERE active;
		CREATE INDEX by_user ON events (user_id, at DESC);
		CREATE INDEX by_status ON events (status, epoch);
		CREATE INDEX by_at ON events (at);
		CREATE INDEX by_size ON events (size);
		CREATE INDEX by_zoned ON events (zoned);
		CREATE INDEX by_gappy ON events (gappy);
		CREATE INDEX by_open ON events (price) WHERE status = 'open';
		CREATE INDEX by_w ON pairs (w);`
	folder := t.TempDir()
	application(t, filepath.Join(folder, "indexed.db"), tables+rows+indexes)
	application(t, filepath.Join(folder, "plain.db"), tables+rows)
	return open(t, filepath.Join(folder, "indexed.db")), open(t, filepath.Join(folder, "plain.db"))
}

// sameRows runs a query with and without indexes, and gives the record of the first.
func sameRows(t *testing.T, indexed, plain *engine.Engine, dialect, sql string) *record.Run {
	t.Helper()
	query := engine.Query{SQL: sql, Digest: true, Settings: engine.Settings{Dialect: dialect, Threads: 3}}
	run, err := finish(t.Context(), indexed, query)
	want, plainErr := finish(t.Context(), plain, query)
	if err != nil || plainErr != nil {
		t.Fatalf("%s in %s: %v, and without indexes %v", sql, dialect, err, plainErr)
	}
	if rows := record.Compare([]*record.Run{want}, []*record.Run{run}).Rows; rows != record.Agree {
		t.Errorf("%s in %s: the rows with and without indexes %s", sql, dialect, rows)
	}
	return run
}

func scansOf(run *record.Run) (indexes []string, rowsRead int64) {
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) {
			if o.Scan != nil && o.Scan.RowsRead != nil {
				indexes, rowsRead = append(indexes, o.Scan.Indexes...), rowsRead+*o.Scan.RowsRead
			}
		})
	}
	slices.Sort(indexes)
	return slices.Compact(indexes), rowsRead
}

func TestScansUseIndexes(t *testing.T) {
	const fewRows = 400
	indexed, plain := indexedShop(t)
	cases, err := os.ReadFile("testdata/indexes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(cases)) {
		fields := strings.SplitN(line, "|", 3)
		if len(fields) < 3 || line[0] == '#' {
			continue
		}
		dialects := strings.Fields(strings.Replace(fields[0], "both", "sqlite postgres", 1))
		want, sql := strings.Fields(fields[1]), strings.TrimSpace(fields[2])
		for _, dialect := range dialects {
			got, read := scansOf(sameRows(t, indexed, plain, dialect, sql))
			if !slices.Equal(got, want) || len(want) > 0 && read > fewRows {
				t.Errorf("%s in %s: read %d rows through %q, want few through %q", sql, dialect, read, got, want)
			}
		}
	}
}

func TestIndexesNeverChangeTheRows(t *testing.T) {
	indexed, plain := indexedShop(t)
	r := rand.New(rand.NewPCG(15, 15))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	column := func() string { return pick("user_id", "status", "at", "epoch", "price", "size", "zoned", "gappy") }
	condition := func() string {
		op := pick(" = ", " < ", " <= ", " > ", " >= ")
		moment := fmt.Sprintf("'2024-%02d-%02d %02d:00:00'", 1+r.IntN(3), 1+r.IntN(28), r.IntN(24))
		return pick("user_id"+op+fmt.Sprint(r.IntN(40)), "status = "+pick("'open'", "'done'"), "at"+op+moment,
			"zoned"+op+moment, "price"+op+fmt.Sprint(r.IntN(100)), pick("size", "gappy")+op+fmt.Sprint(r.IntN(150)),
			pick("size", "gappy")+pick(" IS NULL", " IS NOT NULL"), "size % "+pick("2", "997")+" = 1", "1 = 1")
	}
	for range 50 {
		where := " FROM events WHERE " + condition() + pick(" AND ", " AND ", " OR ") + condition()
		direction := pick("", " DESC", " NULLS LAST", " DESC NULLS FIRST")
		first, second := column(), column()
		sql := pick("SELECT size, at"+where, "SELECT min("+first+"), max("+second+")"+where,
			"SELECT "+first+", "+second+where+" ORDER BY 1"+direction+", 2"+pick(direction, "")+
				" LIMIT "+pick("1", "7", "300"),
			"SELECT "+first+where+" ORDER BY 1"+direction+" LIMIT 5")
		sameRows(t, indexed, plain, "sqlite", sql)
		sameRows(t, indexed, plain, "postgres", sql)
	}
}

func TestAnIndexHidesNoValueOfAnotherClass(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.db")
	application(t, path, "CREATE TABLE t (k INT, n INT, r INT); CREATE INDEX kn ON t (k, n); CREATE INDEX r ON t (r);"+
		countTo(20_000)+"INSERT INTO t SELECT i % 2, iif(i = 19000, 'n/a', i), iif(i = 19000, 2.5, i) FROM n")
	e := open(t, path)
	for condition, want := range map[string]int64{
		"CAST(r AS INTEGER) = 2": 2, "r = 2.5": 1, "r > 2.2 AND r < 2.7": 1,
		"k = 0 AND n > 19998": 2, "k = 0 AND CAST(n AS INTEGER) < 3": 2,
	} {
		run, err := finish(t.Context(), e, engine.Query{SQL: "SELECT k FROM t WHERE " + condition})
		if err != nil || *run.Rows != want {
			t.Errorf("%s: got %d rows, want %d; %v", condition, *run.Rows, want, err)
		}
	}
}

func TestTablesListKeysAndIndexes(t *testing.T) {
	indexed, _ := indexedShop(t)
	tables, err := indexed.Tables(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, table := range tables {
		for _, index := range table.Indexes {
			if table.Name != "events" {
				got = append(got, fmt.Sprint(index))
			}
		}
	}
	want := []string{
		"{sqlite_autoindex_pairs_1 [a b] true true }", "{by_w [w] false false }", "{rowid [id] true true }",
		"{by_active [name] false false active}", "{by_email [email COLLATE NOCASE] false true }",
		"{by_k [json_extract(meta, '$.k')] false false }", `{by_lower [LOWER("name") DESC] false false }`,
		"{by_s [meta ->> 's'] false false }",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSQLiteRunsWhatItsLoopsAnswerFromFewRows(t *testing.T) {
	e := open(t, database(t, "app.db", `CREATE TABLE t (id INTEGER PRIMARY KEY, parent INT, n INT);
		CREATE INDEX by_parent ON t (parent); CREATE INDEX by_n ON t (n);`+
		countTo(60_000)+"INSERT INTO t SELECT i, i / 2, i * 7919 % 60013 FROM n"))
	for sql, want := range map[string]string{
		"SELECT id FROM t WHERE n > (SELECT max(n) - :few FROM t) ORDER BY n":                        "few_rows",
		"SELECT a.id, b.n FROM t a JOIN t b ON b.id = a.parent ORDER BY a.n DESC LIMIT :few":         "few_rows",
		"SELECT id, (SELECT count(*) FROM t b WHERE b.parent = a.id) FROM t a ORDER BY n LIMIT :few": "few_rows",
		`WITH RECURSIVE up(id) AS (SELECT 5000 + :few UNION SELECT parent FROM t JOIN up USING (id))
			SELECT id FROM up ORDER BY 1`: "few_rows",
		"SELECT id FROM t ORDER BY n LIMIT :few": "",
		"SELECT count(*), :few FROM t":           "",
		"SELECT sum(n) + :few FROM t":            "",
		"SELECT a.id FROM t a JOIN t b ON b.id = a.parent WHERE b.n % 9000 = :few ORDER BY a.n LIMIT 20": "",
	} {
		query := engine.Query{SQL: sql, Parameters: map[string]any{"few": 5}}
		got, run, err := answer(t.Context(), e, query)
		theirs, _, theirErr := answer(t.Context(), e.On(record.EngineSQLite), query)
		if err != nil || theirErr != nil || got != theirs || got == "" {
			t.Fatalf("%s: got %s, %v; want %s, %v", sql, got, err, theirs, theirErr)
		}
		if handover := cmp.Or(run.Handover, &record.Handover{}); handover.Reason != want {
			t.Errorf("%s: handed over for %q, want %q", sql, handover.Reason, want)
		}
	}
}
