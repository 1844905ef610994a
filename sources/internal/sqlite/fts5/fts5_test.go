package fts5_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/daftui/daftui/sources/internal/sqlite"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

const schema = `
	CREATE TABLE posts (id INTEGER PRIMARY KEY, title TEXT, body TEXT);
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
	INSERT INTO posts SELECT i, 'kiln ' || (i % 7),
		'firing pots' || substr(' glaze glaze glaze', 1, i % 4 * 6) || ' n' || i FROM n;
	CREATE VIRTUAL TABLE "the docs" USING fts5(title, body, tokenize = porter);
	INSERT INTO "the docs" (rowid, title, body) SELECT * FROM posts;
	CREATE VIRTUAL TABLE outer_docs USING fts5(title, body, content = posts, content_rowid = id);
	INSERT INTO outer_docs (outer_docs) VALUES ('rebuild');
	CREATE VIRTUAL TABLE grams USING fts5(body, tokenize = trigram);
	INSERT INTO grams SELECT body FROM posts;
	CREATE VIRTUAL TABLE words USING fts5vocab(outer_docs, row);
	CREATE TABLE wanted AS SELECT 'n7' AS word UNION SELECT 'n25*';`

// indexed makes a database, and gives it open in a SQLite that has FTS5 itself.
func indexed(t *testing.T) (string, *sqlite3.Conn) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "app.db")
	conn, err := sqlite3.Open(path)
	if err == nil {
		t.Cleanup(func() { _ = conn.Close() })
		err = fts5.Register(conn)
	}
	if err == nil {
		err = conn.Exec("PRAGMA synchronous = OFF;" + schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path, conn
}

// joined is a query's one column as one value.
func joined(query string) string {
	return "WITH answer(x) AS MATERIALIZED (" + query + ") SELECT group_concat(x, '|') FROM answer"
}

func ours(t *testing.T, query string, paths ...string) (string, error) {
	t.Helper()
	request := sqlite.Request{SQL: joined(query)}
	for i, path := range paths {
		request.Files = append(request.Files, sqlite.File{Name: fmt.Sprint("file", i), Path: path})
	}
	statement, err := sqlite.Prepare(t.Context(), request, sqlite.Options{})
	if err != nil {
		return "", err
	}
	defer statement.Close()
	cells := &capi.Cells{Stride: 1, Kinds: make([]capi.Kind, 1), Values: make([]int64, 1), Bytes: make([]byte, 1<<20)}
	if _, _, err = statement.Fill(cells, 1); err != nil {
		return "", err
	}
	return cells.Value(0, 0).Text, nil
}

func TestSearchesGiveWhatFTS5Gives(t *testing.T) {
	path, theirs := indexed(t)
	for _, query := range []string{
		`SELECT title || body FROM "the docs"`,
		`SELECT count(*) FROM "the docs" WHERE "the docs" MATCH 'fire AND glazed'`,
		`SELECT rowid FROM "the docs" WHERE title MATCH '3' AND rowid BETWEEN 20 AND 90 ORDER BY rowid DESC`,
		`SELECT rowid || ' ' || round(rank * 1e9) FROM outer_docs('glaze OR n9') ORDER BY rank LIMIT 30`,
		`SELECT rowid FROM outer_docs WHERE outer_docs = '3 OR n8' AND rank MATCH 'bm25(0.1, 9)' ORDER BY rank`,
		`SELECT highlight(outer_docs, 1, '[', ']') || snippet(outer_docs, -1, '<', '>', '…', 2) FROM outer_docs
			WHERE outer_docs MATCH 'glaze n1*' ORDER BY bm25(outer_docs, 2.0), rowid`,
		`SELECT iif(rowid > 100, highlight(outer_docs, 1, rowid, ''), '') FROM outer_docs('n1*')`,
		`SELECT p.title || highlight(outer_docs, 1, '[', ']') FROM wanted JOIN outer_docs d ON outer_docs MATCH word
			JOIN posts p ON p.id = d.rowid ORDER BY p.id`,
		`SELECT a.rowid FROM outer_docs('n2*') a JOIN outer_docs('5') b ON a.rowid = b.rowid ORDER BY 1`,
		`SELECT id FROM posts WHERE id IN (SELECT rowid FROM outer_docs('n28*'))`,
		`SELECT title FROM outer_docs WHERE rowid IN (4, '5', 6.5)`,
		`SELECT rowid FROM grams WHERE body LIKE '%ZE N1_'`,
		`SELECT term || doc FROM words WHERE term < 'n'`,
	} {
		statement, _, err := theirs.Prepare(joined(query))
		if err != nil || !statement.Step() {
			t.Fatalf("%s: %v", query, err)
		}
		want := statement.ColumnText(0)
		_ = statement.Close()
		if got, err := ours(t, query, path); err != nil || got != want || want == "" {
			t.Errorf("%s:\n got %s, %v\nwant %s", query, got, err, want)
		}
	}
	if _, err := ours(t, `SELECT rowid FROM outer_docs('a AND')`, path); err == nil ||
		!strings.HasPrefix(err.Error(), "fts5: syntax error") {
		t.Errorf("got %v, want FTS5's own message", err)
	}
}

func TestAnAttachedFileWithCommitsInItsLog(t *testing.T) {
	path, conn := indexed(t)
	if err := conn.Close(); err != nil {
		t.Fatal(err)
	}
	app, err := sql.Open("sqlite3", path+"?_sync=0&_journal=WAL")
	if err != nil {
		t.Fatal(err)
	}
	defer app.Close()
	first := filepath.Join(filepath.Dir(path), "first.db")
	_, err = app.Exec(`UPDATE posts SET title = 'new' || hex(zeroblob(9000)) WHERE id = 7;
		ATTACH '` + first + `' AS first; CREATE TABLE first.t (n)`)
	if log, _ := os.Stat(path + "-wal"); err != nil || log.Size() == 0 {
		t.Fatalf("no commit is in the log: %v", err)
	}
	for _, paths := range [][]string{{path}, {first, path}} {
		if got, err := ours(t, `SELECT length(title) FROM outer_docs('n7')`, paths...); err != nil || got != "18003" {
			t.Errorf("got %s, %v", got, err)
		}
	}
}
