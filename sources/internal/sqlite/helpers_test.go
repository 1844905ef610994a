package sqlite

import (
	"context"
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect opens a database as an application would, until the test ends.
func connect(t testing.TB, path string) *sql.DB {
	db := must(sql.Open("sqlite3", path+"?_sync=0"))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func execute(t testing.TB, db *sql.DB, script string, args ...any) {
	t.Helper()
	if _, err := db.Exec(script, args...); err != nil {
		t.Fatalf("%s: %v", script, err)
	}
}

// create makes a database from a script, and closes it.
func create(t testing.TB, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	db := connect(t, path)
	execute(t, db, script)
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

// series starts a statement in which n(i) counts from 1 to last.
func series(last int) string {
	return "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " +
		integerLiteral(int64(last)) + ") "
}

var (
	byPages      = Options{Connections: 3, pageScanRows: -1}
	byStatements = Options{Connections: 3, pageScanRows: 1 << 60}
)

func snapshot(t testing.TB, path string, options Options) *Snapshot {
	t.Helper()
	s, err := Open(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func openTable(t testing.TB, s *Snapshot, name string) catalog.Table {
	t.Helper()
	table, err := s.Table(t.Context(), name)
	if err != nil || table == nil {
		t.Fatalf("table %s: %v", name, err)
	}
	return typed(t, table)
}

func typed(t testing.TB, table catalog.Table) catalog.Table {
	return must(catalog.Typed(t.Context(), table, catalog.Reading{}))
}

// openQuery opens a statement's result, with the types of all its columns.
func openQuery(ctx context.Context, s *Snapshot, sql string, partitions Partitions) (catalog.Table, error) {
	table, err := s.Query(ctx, sql, partitions)
	if err != nil {
		return nil, err
	}
	return catalog.Typed(ctx, table, catalog.Reading{})
}

// requestFor asks for some fields of a table, or for all.
func requestFor(table catalog.Table, fields ...int) catalog.ScanRequest {
	if fields == nil {
		for i := range table.Fields() {
			fields = append(fields, i)
		}
	}
	request := catalog.ScanRequest{Fields: fields, Output: len(fields), Workers: 3}
	for i, field := range fields {
		f := table.Fields()[field]
		request.Columns = append(request.Columns, expr.Column{ID: expr.ColumnID(i + 1), Name: f.Name, Type: f.Type})
	}
	return request
}

// readBatches runs a scan's tasks in order, on several readers in turn.
func readBatches(ctx context.Context, scan catalog.Scan, batchRows int, emit func(*vector.Batch) error) error {
	budget := memory.NewBudget(1 << 30)
	defer budget.Close()
	var readers []catalog.Reader
	for range 3 {
		reader := must(scan.NewReader(budget.NewAccount(), batchRows))
		defer reader.Close()
		readers = append(readers, reader)
	}
	for task := range scan.Tasks() {
		if err := readers[task%len(readers)].Read(ctx, task, emit); err != nil {
			return err
		}
	}
	return nil
}

func rowText(b *vector.Batch, row int) string {
	cells := make([]string, len(b.Columns))
	for i, column := range b.Columns {
		if cells[i] = "NULL"; !column.IsNull(row) {
			cells[i] = column.Value(row).String()
		}
	}
	return strings.Join(cells, "|")
}

// read gives each row of a scan as its values with bars between them.
func read(ctx context.Context, table catalog.Table, request catalog.ScanRequest) (rows []string, _ error) {
	scan, err := table.Scan(ctx, request)
	if err != nil {
		return nil, err
	}
	err = readBatches(ctx, scan, 500, func(b *vector.Batch) error {
		for row := range b.Rows {
			rows = append(rows, rowText(b, row))
		}
		return nil
	})
	return rows, err
}

func statements(t testing.TB, table catalog.Table, request catalog.ScanRequest) []string {
	t.Helper()
	var list []string
	for _, task := range must(table.Scan(t.Context(), request)).Tasks() {
		list = append(list, task.SQL)
	}
	return list
}

func wantError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got error %v, want one with %q", err, word)
		}
	}
}
