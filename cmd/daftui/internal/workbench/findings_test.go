package workbench

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// finding runs a query on the real engine, and returns its finding of a kind, or nil.
func finding(t *testing.T, w *Workbench, query string, settings ui.Settings, kind string) *record.Finding {
	t.Helper()
	started, err := w.Start(t.Context(), ui.Query{SQL: query}, settings)
	must(t, err)
	<-started.Done()
	run := started.Record()
	if must(t, started.Close()); run.Status != record.Done {
		t.Fatalf("%s: %s: %+v", query, run.Status, run.Error)
	}
	findings := run.Findings()
	if i := slices.IndexFunc(findings, func(f record.Finding) bool { return f.Kind == kind }); i >= 0 {
		return &findings[i]
	}
	return nil
}

func TestFindingsInRealRuns(t *testing.T) {
	dir := t.TempDir()
	w := benchIn(t, dir, "tpch:0.01")
	database := filepath.Join(dir, "log.db")
	db, err := sql.Open("sqlite3", database)
	must(t, err)
	_, err = db.Exec(`CREATE TABLE log (indexed INTEGER, plain INTEGER); CREATE INDEX i ON log (indexed); INSERT ` +
		`INTO log VALUES (1, 1), (50, 50), (99, 99)`)
	must(t, err, db.Close())
	split := func(column string) string {
		return fmt.Sprintf("SELECT * FROM read_sql('SELECT * FROM log', '%s', partition_col => '%s', "+
			"num_partitions => 3)", database, column)
	}
	must(t, exportErr(t, w, ui.Export{Kind: ui.ExportResults, Path: filepath.Join(dir, "0.parquet"),
		Job: finished(t, w, "SELECT 1 AS n")}))
	tiny, err := os.ReadFile(filepath.Join(dir, "0.parquet"))
	must(t, err)
	for i := 1; i < 120; i++ {
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".parquet")), tiny, 0o600))
	}
	files := func(glob string) string {
		return fmt.Sprintf("SELECT sum(n) FROM read_parquet('%s')", filepath.Join(dir, glob))
	}
	ranked := func(key string) string {
		return "SELECT max(n) FROM (SELECT row_number() OVER (PARTITION BY " + key +
			" ORDER BY l_tax) AS n FROM lineitem) ranked"
	}
	settings := settingsOf(w)
	settings.Partitions, settings.Threads = 16, 4
	for _, test := range []struct{ kind, found, notFound string }{
		{record.FindingSkew, ranked("CASE WHEN l_quantity < 45 THEN 0 ELSE l_orderkey END"), ranked("l_returnflag")},
		{record.FindingRowsMultiplied,
			"SELECT max(c_acctbal + s_acctbal) FROM customer JOIN supplier ON c_nationkey = s_nationkey",
			"SELECT max(c_acctbal + o_totalprice) FROM customer JOIN orders ON c_custkey = o_custkey"},
		{record.FindingMisestimate,
			"SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300",
			"SELECT l_orderkey FROM lineitem GROUP BY 1"},
		{record.FindingUnindexedSplit, split("plain"), split("indexed")},
		{record.FindingTinyFiles, files("*.parquet"), files("?.parquet")},
	} {
		if finding(t, w, test.found, settings, test.kind) == nil {
			t.Errorf("no %s in %s", test.kind, test.found)
		}
		if wrong := finding(t, w, test.notFound, settings, test.kind); wrong != nil {
			t.Errorf("%q in %s", wrong.Problem, test.notFound)
		}
	}
}

func TestTheMemoryThatAFindingNamesAvoidsTheSpill(t *testing.T) {
	w := benchIn(t, t.TempDir(), "tpch:0.05")
	for i, query := range []string{
		"SELECT max(n) FROM (SELECT count(*) AS n FROM lineitem GROUP BY l_comment, l_shipdate) g",
		"SELECT max(a.l_comment || b.l_comment) FROM lineitem a JOIN lineitem b USING (l_orderkey, l_linenumber)",
		"SELECT max(c) FROM (SELECT lag(l_comment) OVER (PARTITION BY l_partkey ORDER BY l_shipdate) AS c FROM " +
			"lineitem) w",
		"SELECT l_comment, l_shipinstruct FROM lineitem ORDER BY l_partkey OFFSET 299000",
	} {
		settings := settingsOf(w)
		settings.Mode, settings.Threads, settings.MemoryLimit = []string{record.ModeStatic, record.ModeAdaptive}[i%2],
			2, 16<<20
		spill := finding(t, w, query, settings, record.FindingSpill)
		if spill == nil {
			t.Fatalf("no spill in %s", query)
		}
		advised := regexp.MustCompile(`\d+MiB`).FindString(spill.Advice)
		settings, err := setting.WithStored(settings, func(entry setting.Entry) string {
			if entry.Name == "memory-limit" {
				return advised
			}
			return entry.Of(&settings).String()
		})
		if advised == "" || err != nil || finding(t, w, query, settings, record.FindingSpill) != nil {
			t.Errorf("%q is not true of %s", spill.Advice, query)
		}
	}
}
