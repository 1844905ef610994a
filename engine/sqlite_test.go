package engine_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/engine"
)

func countTo(last int) string {
	return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", last)
}

// application runs a script on a database, and keeps it open until the test ends.
func application(t *testing.T, path, script string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite3", path+"?_sync=0&_busy_timeout=60000")
	if err == nil {
		db.SetMaxOpenConns(1)
		t.Cleanup(func() { _ = db.Close() })
		_, err = db.Exec(script)
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestAPausedReaderDoesNotBlockTheApplication(t *testing.T) {
	const rows = 100_000
	path := filepath.Join(t.TempDir(), "app.db")
	app := application(t, path, "CREATE TABLE t (id INTEGER PRIMARY KEY, s TEXT); CREATE TABLE later (n INTEGER);"+
		countTo(rows)+"INSERT INTO t SELECT i, printf('%080d', i) FROM n; CREATE VIEW v AS SELECT * FROM t")
	e := open(t, path)
	for _, sql := range []string{
		"SELECT id, s FROM t",
		"SELECT id, s FROM v LIMIT 100000",
		"SELECT id, s FROM t ORDER BY s",
		"SELECT i FROM t JOIN range(1, 100001) r(i) ON i >= id WHERE id = 1 ORDER BY 1",
		"SELECT id, s FROM t WHERE id <= 10 UNION ALL SELECT i, '' FROM range(11, 100001) r(i)",
		"SELECT i, '' FROM range(1, 100001) r(i) WHERE i > 0 OR EXISTS (SELECT 1 FROM t WHERE false)",
		"WITH RECURSIVE r AS (SELECT id, s FROM t WHERE id <= 50000 UNION ALL " +
			"SELECT t.id, t.s FROM r JOIN t ON t.id = r.id + 50000) SELECT * FROM r ORDER BY id",
	} {
		// The sqlite dialect holds all rows anyway.
		settings := engine.Settings{Dialect: "postgres", Threads: 2, MemoryLimit: 8 << 20, SpillDir: t.TempDir()}
		result, err := e.Run(t.Context(), engine.Query{SQL: sql, Settings: settings})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := app.Exec("INSERT INTO later VALUES (1)"); err != nil {
			t.Errorf("%s: the application cannot write: %v", sql, err)
		}
		seen := int64(0)
		batch, err := result.Next()
		for ; err == nil; batch, err = result.Next() {
			for _, id := range batch.Column(0).(*array.Int64).Int64Values() {
				if seen++; id != seen {
					t.Fatalf("%s: row %d has the id %d", sql, seen, id)
				}
			}
			batch.Release()
		}
		if !errors.Is(err, io.EOF) || seen != rows || result.Close() != nil {
			t.Errorf("%s: got %d rows, %v", sql, seen, err)
		}
	}

	// Ten billion rows are not queued: the scan's own are stored instead.
	crossed, err := e.Run(t.Context(), engine.Query{SQL: "SELECT a.id, b.id FROM t a, t b"})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := crossed.Next(); err != nil {
		t.Fatal(err)
	}
	_, err = app.Exec("INSERT INTO later VALUES (1)")
	if made := *crossed.Record().Rows; errors.Join(err, crossed.Close()) != nil || made > 10*rows {
		t.Errorf("a cross join made %d rows for a paused reader, %v", made, err)
	}

	// A reader that gives up, or a scan that fails, ends the query although rows are still queued.
	result, err := e.Run(t.Context(), engine.Query{SQL: "SELECT * FROM t"})
	if err != nil || result.Close() != nil {
		t.Fatal(err)
	}
	const failing = "SELECT CAST(CASE WHEN id = 90000 THEN 'many' ELSE s END AS INTEGER)::text FROM t"
	if _, err = finish(t.Context(), e, engine.Query{SQL: failing}); err == nil ||
		!strings.Contains(err.Error(), "many") {
		t.Errorf("got %v, want a failed cast", err)
	}
}

func TestAJoinThatMultipliesAStoredScan(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.db")
	application(t, path, "CREATE TABLE t (id INTEGER PRIMARY KEY, s TEXT);"+
		countTo(70_000)+"INSERT INTO t SELECT i, printf('%080d', i) FROM n")
	e, settings := open(t, path), engine.Settings{Threads: 2, MemoryLimit: 8 << 20, SpillDir: t.TempDir()}
	for _, list := range []string{"id, s, i", "i"} {
		sql := "SELECT " + list + " FROM t, range(6) r(i)"
		run, err := finish(t.Context(), e, engine.Query{SQL: sql, Settings: settings})
		if err != nil || *run.Rows != 420_000 {
			t.Errorf("%s: got %v", sql, err)
		}
	}
}

func TestARecordHoldsNoKeysOfRuntimeFilters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cards.db")
	application(t, path, "CREATE TABLE cards (number INTEGER PRIMARY KEY, kind INTEGER);"+
		countTo(3000)+"INSERT INTO cards SELECT 77700000 + i * 7, i % 300 FROM n;"+
		"CREATE TABLE uses (number INTEGER); INSERT INTO uses SELECT number FROM cards, (VALUES (1), (2), (3));"+
		"CREATE TABLE indexed_uses AS SELECT * FROM uses; CREATE INDEX by_number ON indexed_uses (number);"+
		"CREATE TABLE keyed (number INTEGER PRIMARY KEY, at DATETIME);"+
		countTo(25_000)+"INSERT INTO keyed SELECT 77700000 + i, 777000000 + i FROM n")
	e, value := open(t, path), regexp.MustCompile(`[^.\d]777\d{5,6}\b`)
	for _, sql := range []string{
		"SELECT count(*) FROM uses JOIN cards USING (number) WHERE kind < 30",
		"SELECT count(*) FROM uses JOIN cards USING (number) WHERE kind < 200",
		"SELECT count(*) FROM indexed_uses JOIN cards USING (number) WHERE kind = 1",
		"SELECT max(at) FROM keyed JOIN cards USING (number) WHERE kind < 200",
		"SELECT count(*) FROM uses WHERE number > (SELECT min(number) FROM cards)",
		"SELECT number FROM keyed ORDER BY number DESC LIMIT 3",
	} {
		run, err := finish(t.Context(), e, engine.Query{SQL: sql})
		if err != nil {
			t.Fatal(err)
		}
		for _, stage := range run.Stages {
			if stage.Exchange != nil {
				stage.Exchange.HotKey = nil // The manual admits to it.
			}
		}
		text, err := json.Marshal(run)
		if found := value.FindAll(text, 3); err != nil || found != nil {
			t.Errorf("%s: the record holds %q, %v", sql, found, err)
		}
	}
}

func TestSQLitesWorkIsInTheRecord(t *testing.T) {
	folder := t.TempDir()
	path, spillDir := filepath.Join(folder, "app.db"), filepath.Join(folder, "spill")
	application(t, path, "CREATE TABLE t (id INTEGER, s TEXT);"+
		countTo(10_000)+"INSERT INTO t SELECT i, printf('%01000d', i) FROM n;"+
		"CREATE VIEW sorted AS SELECT id FROM t ORDER BY s DESC LIMIT -1 OFFSET 1;"+
		"CREATE VIEW joined AS SELECT id FROM t WHERE id = 1 AND (SELECT length(group_concat(s || s)) FROM t) > 0")
	e := open(t, path)
	settings := engine.Settings{MemoryLimit: 128 << 20, SpillDir: spillDir}
	run, err := finish(t.Context(), e, engine.Query{SQL: "SELECT * FROM sorted, joined", Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	if *run.PeakMemoryBytes < 20e6 || *run.SpilledBytes < 5e6 || run.NoSpillMemoryBytes != nil {
		t.Errorf("the record has a peak of %d bytes, and %d spilled", *run.PeakMemoryBytes, *run.SpilledBytes)
	}
	if left, err := os.ReadDir(spillDir); err != nil || len(left) > 0 {
		t.Errorf("the spill folder holds %v, %v", left, err)
	}
	settings.MemoryLimit = 8 << 20
	_, err = finish(t.Context(), e, engine.Query{SQL: "SELECT * FROM joined", Settings: settings})
	if err == nil || !strings.Contains(err.Error(), "SQLite needs more memory") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestListingTablesKeepsToTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.db")
	application(t, path, "CREATE TABLE small (n INTEGER); CREATE VIEW large AS "+
		countTo(30_000)+"SELECT group_concat(printf('%01000d', i)) AS s FROM n")
	tables, err := open(t, path).TablesWithin(t.Context(), engine.Settings{MemoryLimit: 8 << 20})
	if err != nil || len(tables) != 2 || tables[1].Err != nil ||
		!strings.Contains(fmt.Sprint(tables[0].Err), "memory limit") {
		t.Errorf("got %+v, %v", tables, err)
	}
}
