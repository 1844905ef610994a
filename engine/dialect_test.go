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
			want, _ := shown(t, sqlite, engine.Query{SQL: sql})
			got, run := shown(t, local, engine.Query{SQL: sql})
			if got != want || (run.Handover != nil) != (lines[0] == "Handed over") {
				t.Errorf("%s\nhanded over: %+v\ngot:\n%swant:\n%s", sql, run.Handover, got, want)
			}
		}
	}
}

func TestADeclaredCollationHoldsInThePostgresDialect(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mail.db")
	application(t, path, `CREATE TABLE account (email TEXT COLLATE NOCASE PRIMARY KEY, plan TEXT);
		CREATE TABLE login (email TEXT COLLATE NOCASE, n INT);
		INSERT INTO account VALUES ('ann', 'free'), ('Bob', 'paid');
		INSERT INTO login VALUES ('ANN', 1), ('ann', 2), ('bob', 4), ('Cy', 8)`)
	e := open(t, path)
	for _, c := range []struct{ sql, want string }{
		{"SELECT n FROM login WHERE email IN ('Ann', 'cy') ORDER BY 1", `1| 2| 8|`},
		{"SELECT n FROM login WHERE email = 'ann' COLLATE BINARY", `2|`},
		{"SELECT email, plan, count(*) FROM account JOIN login USING (email) GROUP BY email ORDER BY 1",
			`"ann"|"free"|2| "Bob"|"paid"|1|`},
		{"SELECT email, count(*) FROM login GROUP BY ROLLUP (email) ORDER BY 1", `"ANN"|2| "bob"|1| "Cy"|1| <nil>|4|`},
		{"SELECT DISTINCT email FROM login ORDER BY email DESC", `"Cy"| "bob"| "ANN"|`},
		{"SELECT max(email), count(DISTINCT email) FROM login", `"Cy"|3|`},
		{"SELECT email FROM login EXCEPT SELECT email FROM account", `"Cy"|`},
		{"SELECT rank() OVER (ORDER BY email) FROM login ORDER BY n", `1| 1| 3| 4|`},
	} {
		got, _ := shown(t, e, engine.Query{SQL: c.sql, Settings: engine.Settings{Dialect: record.DialectPostgres}})
		if _, rows, _ := strings.Cut(got, "\n"); strings.Join(strings.Fields(rows), " ") != c.want {
			t.Errorf("%s gave\n%s", c.sql, got)
		}
	}
}

// shown gives the names of a result's columns, and then its rows.
func shown(t *testing.T, e *engine.Engine, query engine.Query) (string, *record.Run) {
	t.Helper()
	result, err := e.Run(t.Context(), query)
	if err != nil {
		t.Fatalf("%s: %v", query.SQL, err)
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
			t.Fatalf("%s: %v", query.SQL, err)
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
