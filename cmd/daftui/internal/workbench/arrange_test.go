package workbench

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/daftui/daftui/ui"
)

func allCells(t *testing.T, rows ui.Sheet) [][]ui.Cell {
	t.Helper()
	cells, err := rows.Cells(ui.Window{Rows: 100, Columns: 100, ValueBytes: 100})
	must(t, err)
	return cells
}

// sortsAsSQL checks both directions of the second column against the engine's own ORDER BY.
func sortsAsSQL(t *testing.T, w *Workbench, query string) {
	t.Helper()
	job := finished(t, w, query+" ORDER BY 1")
	if job.RowCount() == 0 {
		t.Fatalf("%s: %+v", query, job.Record().Error)
	}
	for descending, direction := range map[bool]string{false: "ASC", true: "DESC"} {
		sorted, err := job.Sort(t.Context(), 1, descending)
		must(t, err)
		want := allCells(t, finished(t, w, query+" ORDER BY 2 "+direction+" NULLS LAST, 1"))
		if got := allCells(t, sorted); !reflect.DeepEqual(got, want) {
			t.Errorf("%s, %s:\n got %v\nwant %v", query, direction, got, want)
		}
		must(t, sorted.Close())
	}
}

func TestEveryTypeSortsAsInSQL(t *testing.T) {
	dir := t.TempDir()
	w := benchIn(t, dir)
	for _, values := range []string{
		"10, 9, NULL, -300, 9", "true, NULL, false", "'b', '', 'B', NULL, 'é', 'b'",
		"'nan'::float8, 0, '-0', '-inf', 2.5, NULL, 'inf'", "1.5::real, -2::real",
		"10.5::decimal(38,1), -99999999999999999999999.5, 9.5", "DATE '2020-01-01', DATE '1960-01-01'",
		"TIME '24:00', TIME '09:00'", "INTERVAL '1 month', INTERVAL '29 days', INTERVAL '30 days', INTERVAL '-1 hour'",
		`'\xff'::bytea, '\x00'::bytea, ''::bytea`, "[10], [9, 1], [], NULL, [9], [NULL]",
		"{'a': 2, 'b': 'x'}, {'a': 10, 'b': 'a'}, NULL, {'a': 2, 'b': NULL}", "MAP {'b': 1}, MAP {'a': 2}",
	} {
		sortsAsSQL(t, w, "SELECT place, x FROM unnest(ARRAY["+values+"]) WITH ORDINALITY AS u(x, place)")
	}

	path := filepath.Join(dir, "mixed.db")
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	_, err = db.Exec(`CREATE TABLE m (x); INSERT INTO m VALUES ('a'), (x'00'), (10), (9.5), (NULL), (10.0), ('1'),
		(9223372036854775807), (9223372036854775806), (9223372036854775808.0), (CAST(x'ff' AS TEXT));
		CREATE TABLE c (n TEXT COLLATE NOCASE, r TEXT COLLATE RTRIM);
		INSERT INTO c VALUES ('b', 'a  '), ('A', 'a'), ('_', 'a '), ('B', ''), ('é', NULL), ('É', 'B'), ('a', ' ')`)
	must(t, err, db.Close(), w.AddSource(t.Context(), path, nil))
	sortsAsSQL(t, w, "SELECT rowid, x FROM m")
	for _, text := range []string{"n", "r", "n COLLATE BINARY", "n || ''", "(n || '') COLLATE NOCASE"} {
		sortsAsSQL(t, w, "SELECT rowid, "+text+" FROM c")
	}
	sortsAsSQL(t, w, "SELECT i, x COLLATE NOCASE FROM unnest(ARRAY['é', 'b', 'É', 'C']) WITH ORDINALITY AS u(x, i)")
	if counts, err := finished(t, w, "SELECT n FROM c").Count(t.Context(), 0, 9); err != nil || counts.Distinct != 5 {
		t.Errorf("without regard to case it counted %+v, %v", counts, err)
	}
}

func TestAResultOnDiskIsSortedSearchedAndCountedWhole(t *testing.T) {
	w := benchIn(t, t.TempDir())
	job := finished(t, w,
		"SELECT i, nullif(i % 1000 / 400, 1) AS kind, 'row ' || i || repeat('.', 80) FROM range(100000) r(i)")
	sorted, err := job.Sort(t.Context(), 1, true)
	must(t, err)
	defer sorted.Close()
	cells, err := sorted.Cells(ui.Window{Row: 19_999, Rows: 2, Columns: 2, ValueBytes: 10})
	if got := fmt.Sprint(cells); err != nil || got != "[[{99999 false 0} {2 false 0}] [{0 false 0} {0 false 0}]]" {
		t.Errorf("where the kinds meet: %s, %v", got, err)
	}
	match := &ui.Place{Row: 20_400, Column: 2}
	for _, c := range []struct {
		from      int64
		backwards bool
		want      *ui.Place
	}{{0, false, match}, {20_401, false, nil}, {99_999, true, match}} {
		got, err := sorted.Find(t.Context(), "ROW 1000.", c.from, c.backwards)
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("from row %d: %v, %v", c.from, got, err)
		}
	}
	counts, err := job.Count(t.Context(), 1, 2)
	want := &ui.Counts{Distinct: 3, Rows: 100_000, Values: []ui.ValueCount{
		{Cell: ui.Cell{Text: "0"}, Rows: 40_000}, {Cell: ui.Cell{Null: true}, Rows: 40_000},
	}}
	if err != nil || !reflect.DeepEqual(counts, want) {
		t.Errorf("counted %+v, %v", counts, err)
	}
	if left, err := os.ReadDir(settingsOf(w).SpillDir); err != nil || len(left) > 0 {
		t.Errorf("left in the spill folder: %v, %v", left, err)
	}
}
