package sources

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
	_ "github.com/mattn/go-sqlite3"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeParquet(t *testing.T, path string, rows int) {
	t.Helper()
	column := schema.NewInt64Node("n", parquet.Repetitions.Required, -1)
	var content bytes.Buffer
	writer := file.NewParquetWriter(&content,
		schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, schema.FieldList{column}, -1)))
	group := writer.AppendRowGroup()
	chunk, err := group.NextColumn()
	check(t, err)
	_, err = chunk.(*file.Int64ColumnChunkWriter).WriteBatch(make([]int64, rows), nil, nil)
	check(t, errors.Join(err, group.Close(), writer.Close(), os.MkdirAll(filepath.Dir(path), 0o700),
		os.WriteFile(path, content.Bytes(), 0o600)))
}

func execute(path, script string) error {
	db, err := sql.Open("sqlite3", path+"?_sync=off&_busy_timeout=0")
	if err != nil {
		return err
	}
	_, err = db.Exec(script)
	return errors.Join(err, db.Close())
}

// enterSamples moves to a folder of sources, whose tables can be told apart by their numbers of rows.
func enterSamples(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, rows := range map[string]int{
		"trips.parquet": 1, "a=b.parquet": 2, "parquet.db": 3,
		"shop/users.parquet": 10, "shop/items/part-0.parquet": 20, "shop/_tmp/x.parquet": 1000,
		"logs.v2/day=1/part-0.parquet": 40, "logs.v2/day=2/part-0.parquet": 50,
		"only/only.parquet": 6, "year_2023.parquet": 100, "year_2024.parquet": 200,
		"lake/delta/delta.parquet": 7, "lake/delta/_delta_log/0.checkpoint.parquet": 8, "lake/plain.parquet": 9,
		"shop/users.parquet.bak": 1000, "shop/items.old/part-0.parquet": 1000, "void/_SUCCESS": 0,
	} {
		writeParquet(t, path, rows)
	}
	check(t, execute("app.sqlite3",
		`CREATE TABLE Users (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO users VALUES (1), (2), (3), (4);
		CREATE VIEW "odd ones" AS SELECT id + 0 AS id FROM users WHERE id % 2;
		CREATE VIEW broken AS SELECT * FROM gone`))
	check(t, execute("sqlite.parquet", "CREATE TABLE notes (id INTEGER); INSERT INTO notes VALUES (1)"))
	check(t, errors.Join(os.WriteFile("empty.db", nil, 0o600), os.WriteFile("rows.csv", []byte("a,b\n"), 0o600),
		os.Symlink("app.sqlite3", "link")))
}

func begin(t *testing.T, args string) *Catalog {
	t.Helper()
	set, err := Open(t.Context(), strings.Fields(args))
	check(t, err)
	c, err := set.Begin(t.Context(), Options{})
	check(t, err)
	t.Cleanup(func() { check(t, errors.Join(c.Close(), set.Close())) })
	return c
}

func describe(table catalog.Table, err error) string {
	if err == nil {
		table, err = catalog.Typed(context.Background(), table, catalog.Reading{})
	}
	switch {
	case err != nil:
		return "error: " + err.Error()
	case table == nil:
		return "none"
	}
	return fmt.Sprintf("%s of %d rows", table.Format(), table.Rows().Rows)
}

func TestWhatANameStandsFor(t *testing.T) {
	enterSamples(t)
	for _, test := range []struct{ args, name, want string }{
		{"trips.parquet", "TRIPS", "parquet of 1 rows"},
		{"t=trips.parquet", "t", "parquet of 1 rows"},
		{"t=trips.parquet", "trips", "none"},
		{"a=b.parquet", "a=b", "parquet of 2 rows"},
		{"parquet.db", "parquet", "parquet of 3 rows"},
		{"sqlite.parquet", "notes", "sqlite of 1 rows"},
		{"year_*.parquet", "year", "parquet of 300 rows"},
		{"logs.v2/*/*.parquet", "logs", "parquet of 90 rows"},
		{"logs.v2/", "logs", "parquet of 90 rows"},
		{"shop", "shop", "parquet of 30 rows"},
		{"shop", "items", "parquet of 20 rows"},
		{"shop", "_tmp", "none"},
		{"only", "only", "parquet of 6 rows"},
		{"void", "void", "error: the folder void holds no Parquet files"},
		{"t=void/*.parquet", "t", "error: no Parquet file matches void/*.parquet"},
		{"lake/delta", "delta", "error: lake/delta is a Delta table"},
		{"lake", "delta", "error: lake/delta is a Delta table"},
		{"lake", "lake", "error: lake/delta is a Delta table"},
		{"lake", "plain", "parquet of 9 rows"},
		{"lake/delta trips.parquet", "trips", "parquet of 1 rows"},
		{"lake/delta/*.parquet", "delta", "parquet of 7 rows"},
		{"app.sqlite3", "users", "sqlite of 4 rows"},
		{"app.sqlite3", "main.odd ones", "sqlite of 2 rows"},
		{"app.sqlite3", "sqlite_master", "sqlite of"},
		{"app.sqlite3", "sqlite_sequence", "sqlite of 1 rows"},
		{"app.sqlite3", "broken", "error: app.sqlite3: view broken cannot be read: no such table"},
		{"app.sqlite3 link", "users", "sqlite of 4 rows"},
		{"app.sqlite3 shop", "items", "parquet of 20 rows"},
		{"app.sqlite3 shop", "users",
			`error: table name "users" is ambiguous: it is in app.sqlite3 and in shop/users.parquet; write ` +
				`app.users or shop.users`},
		{"app.sqlite3 shop", "shop.users", "parquet of 10 rows"},
		{"db=app.sqlite3 shop", "DB.users", "sqlite of 4 rows"},
		{"t=trips.parquet t=only", "t",
			`error: table name "t" is ambiguous: it is in trips.parquet and in only; give the sources names`},
	} {
		schema, name, isQualified := strings.Cut(test.name, ".")
		if !isQualified {
			schema, name = "", schema
		}
		if got := describe(begin(t, test.args).Table(t.Context(), schema, name)); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s in %s: got %s, want %s", test.name, test.args, got, test.want)
		}
	}
}

func TestADecimalPointStartsNoExtension(t *testing.T) {
	for file, want := range map[string]string{
		"sf0.01": "sf0.01", "2024.01.15": "2024.01.15", "sf0.01.parquet": "sf0.01", "v2.db3": "v2", "v2.": "v2",
	} {
		if got := TableName(file); got != want {
			t.Errorf("%s is named %s", file, got)
		}
	}
}

func TestListHasWhatAUserLooksFor(t *testing.T) {
	enterSamples(t)
	var got []string
	for _, entry := range begin(t, "app.sqlite3 shop logs.v2 only").List(t.Context()) {
		check(t, entry.Err)
		got = append(got, strings.TrimPrefix(entry.Schema+"."+entry.Name, "."))
	}
	if want := []string{"app.Users", "broken", "odd ones", "items", "shop.users", "shop", "logs",
		"only"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	enterSamples(t)
	for arg, want := range map[string]string{
		"missing.db":      "missing.db: no such file or folder",
		"t=":              "a source needs a path",
		"empty.db":        "empty.db: the file is empty",
		"gs://bucket/*":   "only s3, http and https URLs can be read",
		"gs://bucket/key": "only s3, http and https URLs can be read",
		"gone/*.parquet":  "there is no folder gone",
		os.DevNull:        "not a regular file",
	} {
		if _, err := Open(t.Context(), []string{arg}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", arg, err, want)
		}
	}
}

func TestFlagsThatCouldHaveNoEffectAreRefused(t *testing.T) {
	enterSamples(t)
	set, err := Open(t.Context(), []string{"app.sqlite3", "trips.parquet"})
	check(t, err)
	for want, options := range map[string]Options{
		`--split trips:n: no SQLite source has a table or view named "trips"`:  {Splits: []string{"trips:n:2"}},
		`--split "users:id:0": want TABLE:COLUMN:N`:                            {Splits: []string{"users:id:0"}},
		`--as-text user:id: no SQLite source has a table or view named "user"`: {TextColumns: []string{"user:id"}},
	} {
		if _, err := set.Begin(t.Context(), options); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTableFunctions(t *testing.T) {
	enterSamples(t)
	type named = map[string]types.Value
	const query = "SELECT id + 1 AS id FROM users"
	for _, test := range []struct {
		call  []string
		named named
		want  string
	}{
		{[]string{"read_parquet", "year_*.parquet"}, nil, "parquet of 300 rows"},
		{[]string{"read_parquet", "lake/delta"}, nil, "error: lake/delta is a Delta table"},
		{[]string{"read_parquet", "app.sqlite3"}, nil, "error: app.sqlite3 is a SQLite database"},
		{[]string{"READ_SQL", query, "app.sqlite3"},
			named{"partition_col": types.TextValue("id"), "bounds": types.TextValue("percentile")}, "sqlite of 4 rows"},
		{[]string{"read_sql", query, "sqlite:///app.sqlite3"}, nil, "sqlite of 4 rows"},
		{[]string{"read_sql", query, "db"}, nil, "sqlite of 4 rows"},
		{[]string{"read_sql", query, "trips.parquet"}, nil, "error: trips.parquet is not a SQLite database"},
		{[]string{"read_sql", query}, nil, "error: read_sql takes a statement and a SQLite file"},
		{[]string{"read_sql", query, "db"}, named{"num_partitions": types.IntValue(2)},
			"error: read_sql: num_partitions and bounds need a partition_col"},
		{[]string{"read_sql", query, "db"}, named{"num_partitions": types.IntValue(0)},
			"error: read_sql: num_partitions must be a whole number from 1"},
		{[]string{"read_sql", query, "db"}, named{"parts": types.IntValue(2)},
			"error: read_sql: there is no option parts"},
		{[]string{"read_xlsx", "rows.csv"}, nil, "none"},
	} {
		var args []types.Value
		for _, arg := range test.call[1:] {
			args = append(args, types.TextValue(arg))
		}
		if got := describe(begin(t, "db=app.sqlite3").Function(t.Context(), test.call[0], args,
			test.named)); !strings.HasPrefix(got, test.want) {
			t.Errorf("%q %v: got %s, want %s", test.call, test.named, got, test.want)
		}
	}
}

func TestContainsWhatWritingWouldChange(t *testing.T) {
	enterSamples(t)
	check(t, os.Link("app.sqlite3", "hard"))
	c := begin(t, "app.sqlite3 shop year_*.parquet")
	_, err := c.Function(t.Context(), "read_parquet", []types.Value{types.TextValue("only")}, nil)
	check(t, err)
	for path, want := range map[string]bool{
		"app.sqlite3": true, "shop/../app.sqlite3-wal": true, "link": true, "hard": true, "shop/users.parquet": true,
		"shop/new/new.parquet": true, "year_2025.parquet": true, "only/only.parquet": true,
		"app.sqlite3.csv": false, "shop/report.csv": false, "shop/_tmp/new.parquet": false, "shop.parquet": false,
		"trips.parquet": false,
	} {
		if got := c.set.Contains(path); got != want {
			t.Errorf("Contains(%s) = %t", path, got)
		}
	}
}

func TestOnlyADatabaseInUseHoldsUpWriters(t *testing.T) {
	enterSamples(t)
	const write = "DELETE FROM users WHERE id = (SELECT max(id) FROM users)"
	c := begin(t, "app.sqlite3 trips.parquet")
	_, err := c.Table(t.Context(), "", "trips")
	check(t, errors.Join(err, execute("app.sqlite3", write)))

	if got := describe(c.Table(t.Context(), "", "users")); got != "sqlite of 3 rows" {
		t.Errorf("after a delete, got %s", got)
	}
	if err := execute("app.sqlite3", write); err == nil {
		t.Error("a writer committed in rollback mode under a running query")
	}
	check(t, errors.Join(c.Close(), execute("app.sqlite3", write)))
}
