package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// shopFiles has the query for each Parquet table. Events has one folder for each of its days, and pings 120 files.
var shopFiles = map[string]string{
	"users": `SELECT i AS user_id, 'K' || i % 30 AS country, i % 3 AS plan FROM range(1, 4001) r(i)`,
	"orders": `SELECT i AS order_id, CASE WHEN i % 5 = 0 THEN 42 ELSE 1 + i * 7907 % 3989 END AS user_id,
		TIMESTAMP '2024-01-01' + i * 15485863 % 31536001 * INTERVAL '1 second' AS placed, i * 31 % 499 AS total,
		CASE WHEN i % 7 < 5 THEN 'paid' ELSE 'open' END AS status, i * 7919 % 1009 AS "Order", 'ref ' || i AS note
		FROM range(1, 48001) r(i)`,
	"payments": `SELECT 2 * i + part AS payment_id, i AS order_id, i * 17 % 199 AS amount, part
		FROM range(1, 48001) r(i), range(2) p(part) WHERE part = 0 OR i % 4 = 0 ORDER BY 1`,
}

const (
	shopEvents = `SELECT i AS event_id, 1 + i * 7907 %% 3989 AS user_id, i %% 5 AS kind,
		TIMESTAMP '2024-06-01' + (i / 3000 * 86400 + i * 7919 %% 86400) * INTERVAL '1 second' AS ts
		FROM range(%d, %d) r(i)`
	shopDesk = `
		CREATE TABLE threads (id INTEGER PRIMARY KEY, code TEXT UNIQUE, topic TEXT);
		CREATE TABLE messages (id INTEGER PRIMARY KEY, thread_id INT, sender TEXT, sent DATETIME, size INT, kind INT,
			mail TEXT COLLATE NOCASE, meta TEXT);
		CREATE TABLE "odd ""one""; --" ("group" INT, "a b" INT);
		CREATE TABLE pairs (a INT, b INT, w INT, PRIMARY KEY (a, b)) WITHOUT ROWID;
		CREATE TABLE pairs_w (n INT);
		CREATE TEMP VIEW n AS
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000) SELECT i FROM n;
		INSERT INTO threads SELECT i, 'T' || i, 'topic ' || (i % 20) FROM n WHERE i <= 1000;
		INSERT INTO messages SELECT i, 1 + i * 7907 % 1000, 'u' || (i * 104729 % 10007),
			datetime(1704067200 + i * 15485863 % 31536001, 'unixepoch'), i * 7919 % 30011, i % 23,
			'M' || (i % 2003), json_object('k', 'v' || (i % 997)) FROM n;
		INSERT INTO "odd ""one""; --" SELECT i % 19, i % 29 FROM n;
		INSERT INTO pairs SELECT i / 10, i % 10, i * 7919 % 6007 FROM n;
		CREATE INDEX by_sender ON messages (sender);
		CREATE INDEX by_sent ON messages (sent);
		CREATE INDEX by_size ON messages (size);`
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// writeParquet stores a query's rows in row groups of 4,000.
func writeParquet(t *testing.T, path, sql string) {
	t.Helper()
	result, err := open(t).Run(t.Context(), engine.Query{SQL: sql, Settings: engine.Settings{Threads: 1}})
	check(t, err, os.MkdirAll(filepath.Dir(path), 0o750))
	out, err := os.Create(path)
	check(t, err)
	properties := parquet.NewWriterProperties(parquet.WithMaxRowGroupLength(4000))
	writer, err := pqarrow.NewFileWriter(result.Schema(), out, properties, pqarrow.DefaultWriterProps())
	check(t, err)
	for batch, err := result.Next(); !errors.Is(err, io.EOF); batch, err = result.Next() {
		check(t, err)
		check(t, writer.WriteBuffered(batch))
		batch.Release()
	}
	check(t, writer.Close(), result.Close())
}

// shop is the sources of testdata/findings, by the names of their tables.
type shop map[string]string

func newShop(t *testing.T) shop {
	dir := t.TempDir()
	s := shop{"desk": filepath.Join(dir, "desk.db")}
	application(t, s["desk"], shopDesk)
	for name, sql := range shopFiles {
		s[name] = filepath.Join(dir, name+".parquet")
		writeParquet(t, s[name], sql)
	}
	s["events"], s["pings"] = filepath.Join(dir, "events"), filepath.Join(dir, "pings")
	for day := range 12 {
		path := fmt.Sprintf("%s/dt=2024-06-%02d/0.parquet", s["events"], day+1)
		writeParquet(t, path, fmt.Sprintf(shopEvents, 3000*day, 3000*(day+1)))
	}
	for batch := range 120 {
		writeParquet(t, fmt.Sprintf("%s/batch=%d/0.parquet", s["pings"], batch), "SELECT i AS ms FROM range(10) r(i)")
	}
	return s
}

// run runs a query on the shop, with some tables in other files.
func (s shop) run(t *testing.T, d *datadriven.TestData, sql string, replaced shop) *record.Run {
	t.Helper()
	var sources []string
	for name, path := range s {
		if other, found := replaced[name]; found {
			path = other
		}
		sources = append(sources, name+"="+path)
	}
	query := engine.Query{SQL: sql, Digest: true, Settings: engine.Settings{Threads: 1}}
	d.MaybeScanArgs(t, "dialect", &query.Settings.Dialect)
	d.MaybeScanArgs(t, "mode", &query.Settings.Mode)
	e := open(t, sources...)
	if d.HasArg("sqlite") {
		var err error
		desk := cmp.Or(replaced["desk"], s["desk"])
		e, err = engine.Open(t.Context(), engine.Options{Address: record.EngineSQLite}, desk)
		check(t, err)
		defer e.Close()
	}
	run, err := finish(t.Context(), e, query)
	if err != nil {
		t.Fatalf("%s: %s: %v", d.Pos, sql, err)
	}
	return run
}

// chargeByRows replaces each measured time with one that depends only on the rows that the operator handled.
func chargeByRows(run *record.Run) {
	run.Planning, run.PlanningSeconds = nil, nil
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) {
			rows := figure.Value(o.Rows)
			if o.Scan != nil {
				rows = figure.Value(o.Scan.RowsRead)
			} else if o.Join != nil {
				rows = max(rows, figure.Value(o.Join.PairsTested))
			}
			if o.Expressions = nil; o.Seconds != nil {
				o.Seconds = new(float64(rows) / 1e6)
			}
		})
	}
}

// follow makes a change, and demands the same rows for less reading.
func (s shop) follow(t *testing.T, d *datadriven.TestData, before *record.Run, change *record.Change) {
	sql, replaced := d.Input, shop{}
	if change.Statement != "" {
		replaced["desk"] = filepath.Join(t.TempDir(), "desk.db")
		content, err := os.ReadFile(s["desk"])
		check(t, err, os.WriteFile(replaced["desk"], content, 0o600))
		application(t, replaced["desk"], change.Statement)
	}
	if change.SortBy != "" {
		replaced[change.Table] = filepath.Join(t.TempDir(), "sorted.parquet")
		writeParquet(t, replaced[change.Table], "SELECT * FROM '"+s[change.Table]+"' ORDER BY "+change.SortBy)
	}
	if at := change.TableAt; change.Condition != "" {
		words := strings.Fields(before.Text(at))
		sql = fmt.Sprintf("%s(SELECT * FROM %s WHERE %s) AS %s%s",
			sql[:at.Offset], words[0], change.Condition, words[len(words)-1], sql[at.End():])
	}
	after := s.run(t, d, sql, replaced)
	if rows := record.Compare([]*record.Run{before}, []*record.Run{after}).Rows; rows != record.Agree {
		t.Errorf("%s: after %+v the rows %s", d.Pos, *change, rows)
	}
	_, readBefore := scansOf(before)
	readBefore = max(readBefore, before.WastefulScans[0].RowsRead) // Only this counts the rows that SQLite dropped.
	_, readAfter := scansOf(after)
	if before.Engine == record.EngineSQLite {
		name, used := strings.Fields(change.Statement)[2], false
		after.Stages[0].Root.Walk(func(o *record.Operator) {
			used = used || o.Scan != nil && slices.Contains(o.Scan.Indexes, name)
		})
		if !used {
			t.Errorf("%s: SQLite does not use %s", d.Pos, name)
		}
	} else if after.Engine != before.Engine || readAfter > readBefore*2/3 {
		t.Errorf("%s: after %+v, %s read %d rows of %d", d.Pos, *change, after.Engine, readAfter, readBefore)
	}
}

// TestFindings lists the faults that are found in queries as analysts write them. It follows each piece of advice
// that comes with a change.
func TestFindings(t *testing.T) {
	s := newShop(t)
	datadriven.Walk(t, "testdata/findings", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			run := s.run(t, d, d.Input, nil)
			chargeByRows(run)
			var found strings.Builder
			for _, f := range run.Findings() {
				if f.Severity() == record.SeverityNote {
					continue
				}
				fmt.Fprintf(&found, "%s, line %d: %s\n  %s\n", f.Kind, figure.Value(f.Line), f.Problem, f.Advice)
				if f.Change != nil {
					s.follow(t, d, run, f.Change)
				}
			}
			if (found.Len() == 0) != (d.Cmd == "quiet") {
				t.Errorf("%s: expected %s, and found: %s", d.Pos, d.Cmd, &found)
			}
			return found.String()
		})
	})
}

// A range that is advised in place of a function must keep the very same rows, also around zero and at the ends of
// months. So every condition is run both ways.
func TestAnUnwrappedConditionKeepsTheSameRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	writeParquet(t, path, `SELECT i AS n, DATE '2024-01-01' + CAST(i AS INTEGER) AS day,
		TIMESTAMP '2024-01-01' + i * INTERVAL '1 hour' AS at FROM range(-12000, 12000) r(i)`)
	e, random := open(t, path), rand.New(rand.NewPCG(17, 0))
	rowsOf := func(condition string) *record.Run {
		run, err := finish(t.Context(), e, engine.Query{SQL: "SELECT n FROM t WHERE " + condition, Digest: true})
		check(t, err)
		return run
	}
	for _, f := range []string{
		"n / 7", "n * 3 - 5", "(n + 2) / 100", "n / 2.5", "floor(n / 30.0)", "year(day)", "day + 3", "date(at)",
		"date_trunc('month', at)", "date_trunc('week', day)", "at - INTERVAL '5 hours'", "strftime(at, '%Y-%m')",
		"to_char(at, 'YYYYMMDD')", "left(CAST(at AS TEXT), 13)", "epoch(at)",
	} {
		advised := 0
		for _, op := range []string{"=", "<", "<=", ">", ">="} {
			// The constant is the function's value for a row near zero, or near the end that the comparison keeps.
			row := random.IntN(200) - 100 + map[byte]int{'<': -11_000, '>': 11_000}[op[0]]
			sql := fmt.Sprintf("SELECT CAST(%s AS TEXT) FROM t WHERE n = %d", f, row)
			result, err := e.Run(t.Context(), engine.Query{SQL: sql})
			check(t, err)
			batch, err := result.Next()
			check(t, err)
			condition := fmt.Sprintf("%s %s '%s'", f, op, batch.Column(0).ValueStr(0))
			batch.Release()
			check(t, result.Close())
			wrapped := rowsOf(condition)
			for _, w := range wrapped.WastefulScans {
				advised++
				bare := rowsOf(w.Change.Condition)
				if record.Compare([]*record.Run{wrapped}, []*record.Run{bare}).Rows != record.Agree {
					t.Errorf("%s is not %s", w.Change.Condition, condition)
				}
			}
		}
		if advised == 0 {
			t.Errorf("%s is never unwrapped", f)
		}
	}
}
