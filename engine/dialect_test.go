package engine_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

// TestTheSQLiteDialectGivesSQLitesResult compares names, rows and their order. The file has a script that makes the
// tables, and then a query on each line, under headings.
func TestTheSQLiteDialectGivesSQLitesResult(t *testing.T) {
	text, err := os.ReadFile("testdata/dialect.sql")
	if err != nil {
		t.Fatal(err)
	}
	sections, path := strings.Split(strings.TrimSpace(string(text)), "\n\n-- "), filepath.Join(t.TempDir(), "music.db")
	application(t, path, sections[0])
	local := open(t, path)
	sqlite := local.On(record.EngineSQLite)
	for _, section := range sections[1:] {
		lines := strings.Split(section, "\n")
		for _, sql := range lines[1:] {
			want, _ := shown(t, sqlite, sql)
			got, run := shown(t, local, sql)
			if got != want || (run.Handover != nil) != (lines[0] == "Handed over") {
				t.Errorf("%s\nhanded over: %+v\ngot:\n%swant:\n%s", sql, run.Handover, got, want)
			}
		}
	}
}

// shown gives the names of a result's columns, and then its rows.
func shown(t *testing.T, e *engine.Engine, sql string) (string, *record.Run) {
	t.Helper()
	result, err := e.Run(t.Context(), engine.Query{SQL: sql})
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	defer result.Close()
	var out strings.Builder
	for _, field := range result.Schema().Fields() {
		out.WriteString(field.Name + "|")
	}
	for {
		batch, err := result.Next()
		if errors.Is(err, io.EOF) {
			return out.String() + "\n", result.Record()
		} else if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		for row := range int(batch.NumRows()) {
			out.WriteString("\n")
			for _, column := range batch.Columns() {
				fmt.Fprintf(&out, "%#v|", column.GetOneForMarshal(row))
			}
		}
		batch.Release()
	}
}
