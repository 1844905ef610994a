package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/testing/s3test"
	"github.com/daftui/daftui/stages/record"
)

// writeLake runs a script of testdata/lake, and gives the folder of its tables. It skips the test if the writer is
// not installed.
func writeLake(t *testing.T, writer string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("the writers take seconds to start")
	}
	installed := cmp.Or(os.Getenv("DAFTUI_LAKE"), filepath.Join(os.TempDir(), "daftui-checks", "lake"))
	python := filepath.Join(installed, writer, "bin", "python")
	if _, err := os.Stat(python); err != nil {
		if os.Getenv("DAFTUI_REQUIRE_LAKE") != "" {
			t.Fatalf("DAFTUI_REQUIRE_LAKE is set, but there is no %s", python)
		}
		t.Skipf("there is no %s to write tables with", python)
	}
	folder := t.TempDir()
	script := exec.CommandContext(t.Context(), python, "-B", filepath.Join("testdata", "lake", writer+".py"), folder)
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%s.py: %v\n%s", writer, err, out)
	}
	return folder
}

func TestTablesGiveTheRowsThatTheirWritersRead(t *testing.T) {
	for _, writer := range []string{"delta", "iceberg"} {
		t.Run(writer, func(t *testing.T) {
			folder := writeLake(t, writer)
			cases, err := os.ReadFile(filepath.Join(folder, "cases.txt"))
			check(t, err)
			s3test.StartFake(t, folder)
			for line := range strings.Lines(string(cases)) {
				name, source, _ := strings.Cut(strings.TrimSpace(line), " ")
				t.Run(name, func(t *testing.T) {
					e := open(t, "got="+filepath.Join(folder, source), "want="+filepath.Join(folder, name+".parquet"))
					got, run := shown(t, e, engine.Query{SQL: "SELECT * FROM got ORDER BY ALL"})
					want, wanted := shown(t, e, engine.Query{SQL: "SELECT * FROM want ORDER BY ALL"})
					if got != want || !slices.Equal(run.Columns, wanted.Columns) {
						t.Fatalf("got %v\n%s\nwant %v\n%s", run.Columns, got, wanted.Columns, want)
					}
					if scan := scanOf(run); scan != nil && scan.Version == "" && *run.Rows > 0 {
						t.Error("the record names no version")
					}
					expectSameRows(t, e, open(t, "got=s3://lake/"+source), "FROM got")
					if strings.HasPrefix(name, "skips_") {
						checkSkipping(t, e, run.Columns)
					}
				})
			}
		})
	}
}

// checkSkipping looks for each value of each flat column. A file that is ruled out wrongly loses that value's rows.
func checkSkipping(t *testing.T, e *engine.Engine, columns []record.Column) {
	t.Helper()
	leftUnopened := false
	for _, c := range columns {
		if strings.HasPrefix(c.Type, "STRUCT") || strings.HasPrefix(c.Type, "MAP") {
			continue
		}
		counts := rowsOf(t, e, fmt.Sprintf("SELECT CAST(%q AS TEXT), count(*) FROM want GROUP BY 1", c.Name))
		for _, want := range counts {
			condition := fmt.Sprintf("%q = CAST('%s' AS %s)", c.Name, want[0], c.Type)
			if want[0] == array.NullValueStr {
				condition = fmt.Sprintf("%q IS NULL", c.Name)
			}
			got, run := shown(t, e, engine.Query{SQL: "SELECT count(*) AS n FROM got WHERE " + condition})
			if got != "n|\n"+want[1]+"|\n" {
				t.Errorf("%s: got %s, want %s", condition, got, want[1])
			}
			scan := scanOf(run) // Row groups are counted only in the files that were opened.
			leftUnopened = leftUnopened || *scan.FilesSkipped > *scan.RowGroupsSkipped && want[0] != array.NullValueStr
		}
	}
	if !leftUnopened {
		t.Error("no filter left a file unopened")
	}
}

// rowsOf gives a query's values as text.
func rowsOf(t *testing.T, e *engine.Engine, sql string) (rows [][]string) {
	t.Helper()
	result, err := e.Run(t.Context(), engine.Query{SQL: sql})
	check(t, err)
	defer result.Close()
	for batch, err := result.Next(); !errors.Is(err, io.EOF); batch, err = result.Next() {
		check(t, err)
		for i := range int(batch.NumRows()) {
			var row []string
			for _, column := range batch.Columns() {
				row = append(row, strings.Clone(column.ValueStr(i)))
			}
			rows = append(rows, row)
		}
		batch.Release()
	}
	return rows
}

func scanOf(run *record.Run) (scan *record.Scan) {
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) { scan = cmp.Or(scan, o.Scan) })
	}
	return scan
}
