package workbench

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// TestMain keeps generated data out of the user's cache folder.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "daftui-test-")
	if err := errors.Join(err, os.Setenv("HOME", home), os.Setenv("XDG_CACHE_HOME", home)); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	m.Run()
}

const endless = "SELECT count(*) FROM lineitem a, lineitem b, lineitem c WHERE a.l_comment || b.l_comment < c.l_comment"

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// benchIn keeps everything in dir.
func benchIn(t *testing.T, dir string, sources ...string) *Workbench {
	t.Helper()
	w, err := New(t.Context(), Config{StateDir: dir, ConfigDir: dir})
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	for _, source := range sources {
		must(t, w.AddSource(t.Context(), source, nil))
	}
	return w
}

// settingsOf are the defaults, with spill files in the workbench's own folder.
func settingsOf(w *Workbench) ui.Settings {
	return ui.Settings{Engine: engine.Settings{SpillDir: filepath.Join(w.config.StateDir, "spill")}}
}

func start(t *testing.T, w *Workbench, sql string) ui.Job {
	t.Helper()
	started, err := w.Start(t.Context(), ui.Query{SQL: sql}, settingsOf(w))
	must(t, err)
	t.Cleanup(func() { must(t, started.Close()) })
	return started
}

func finished(t *testing.T, w *Workbench, sql string) ui.Job {
	t.Helper()
	started := start(t, w, sql)
	<-started.Done()
	return started
}

func TestALargeResultIsPagedAndExportedFromDisk(t *testing.T) {
	dir := t.TempDir()
	w := benchIn(t, dir, "tpch:0.001")
	const total = 1500 * 150
	done := finished(t, w, "SELECT row_number() OVER () AS n, o_comment, NULL AS nothing FROM orders, customer "+
		"ORDER BY 1")
	if done.RowCount() != total || done.(*job).rows.diskUsed == 0 {
		t.Fatalf("%d rows, %d bytes on disk: %+v", done.RowCount(), done.(*job).rows.diskUsed, done.Record().Error)
	}
	for first, want := range map[int64]int{0: 5000, 200_001: 5000, total - 3: 3, total: 0, -1: 0} {
		rows, err := done.Cells(ui.Window{Row: first, Rows: 5000, Columns: 3, ValueBytes: 100})
		if err != nil || len(rows) != want {
			t.Fatalf("from %d: got %d rows, %v", first, len(rows), err)
		}
		for i, row := range rows {
			if row[0].Text != strconv.FormatInt(first+int64(i)+1, 10) || !row[2].Null {
				t.Fatalf("row %d is %v", first+int64(i), row)
			}
		}
	}
	if left, _ := os.ReadDir(filepath.Join(dir, "spill")); len(left) > 0 {
		t.Errorf("the spill folder shows %v", left)
	}

	request := ui.Export{Kind: ui.ExportResults, Job: done, Path: filepath.Join(dir, "rows.parquet")}
	must(t, exportErr(t, w, request))
	if err := exportErr(t, w, request); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second export gave %v", err)
	}
	must(t, w.AddSource(t.Context(), request.Path, nil))
	if got := record.SameRows(done.Record(), finished(t, w, "SELECT * FROM rows").Record()); got != record.Agree {
		t.Errorf("the exported rows %s", got)
	}
	request.Overwrite = true
	if err := exportErr(t, w, request); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("an export onto a source gave %v", err)
	}
}

func TestAResultThatCannotBeKeptSaysSo(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "spill"), nil, 0o600))
	w := benchIn(t, dir, "tpch:0.001")
	done := finished(t, w, "SELECT o_comment FROM orders, customer")
	run := done.Record()
	if run.Status != record.Done || done.RowCount() >= *run.Rows ||
		!strings.Contains(strings.Join(run.Warnings, ""), "only the first") {
		t.Errorf("kept %d rows of a %s run, with the warnings %q", done.RowCount(), run.Status, run.Warnings)
	}
	path := filepath.Join(dir, "rows.csv")
	if err := exportErr(t, w, ui.Export{Kind: ui.ExportResults, Job: done, Path: path}); err == nil {
		t.Error("a part of the rows was exported")
	}
}

func TestEveryOutcomeIsInTheHistoryAfterARestart(t *testing.T) {
	dir := t.TempDir()
	w := benchIn(t, dir, "tpch:0.001")
	finished(t, w, "SELECT * FROM region")
	if fault := finished(t, w, "EXPLAIN ANALYZE SELECT oops").Record().Error; fault == nil || *fault.Offset != 23 {
		t.Errorf("the fault is %+v", fault)
	}
	if status := finished(t, w, "EXPLAIN "+endless).Record().Status; status != record.Planned {
		t.Errorf("EXPLAIN is %s", status)
	}
	start(t, w, endless)
	must(t, w.Close())

	w = benchIn(t, dir)
	entries, err := w.History(t.Context())
	if err != nil || len(entries) != 3 || entries[0].Status != record.Cancelled || entries[1].Status != record.Failed ||
		*entries[2].Rows != 5 {
		t.Fatalf("got %+v, %v", entries, err)
	}
	if run, err := w.LoadRun(t.Context(), entries[2].ID); err != nil || run.SQL != entries[2].SQL || run.Digest == nil {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestTheHistoryOfVersion1IsStillRead(t *testing.T) {
	const name = "20260102T030405.000000006Z-77.json"
	dir := t.TempDir()
	sample, err := os.ReadFile("../../../../stages/record/testdata/version1.json")
	must(t, err)
	must(t, os.Mkdir(filepath.Join(dir, "history"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "history", name), sample, 0o600))
	w := benchIn(t, dir)
	entries, err := w.History(t.Context())
	if err != nil || len(entries) != 1 || entries[0].Label != "segments.sql" || *entries[0].Rows != 5 {
		t.Fatalf("got %+v, %v", entries, err)
	}
	if run, err := w.LoadRun(t.Context(), entries[0].ID); err != nil || run.SQL != entries[0].SQL {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestTheHistoryIsBoundedAndLeavesOtherFilesAlone(t *testing.T) {
	w := benchIn(t, t.TempDir())
	version1, err := ReadRecord("../../../../stages/record/testdata/version1.json")
	must(t, err, w.history.add(version1))
	damaged, foreign := filepath.Join(w.history.dir, "20200101T000000.000000000Z-1.json"),
		filepath.Join(w.history.dir, "0-mine.json")
	must(t, os.WriteFile(damaged, []byte(`{"format": "daftui.run", "ver`), 0o600), os.WriteFile(foreign, nil, 0o600))
	labels := func() (all string) {
		entries, err := w.History(t.Context())
		must(t, err)
		for _, entry := range entries {
			all += entry.Label
		}
		return all
	}
	if got := labels(); got != version1.Label {
		t.Errorf("got %q", got)
	}
	w.history.maxRuns = 3
	for _, label := range []string{"a", "b", "c", "d"} {
		must(t, w.history.add(&record.Run{Label: label}))
	}
	if got := labels(); got != "dcb" {
		t.Errorf("bounded by count: got %q", got)
	}
	w.history.maxBytes = 1
	must(t, w.history.add(&record.Run{Label: "e"}))
	if _, err := os.Stat(foreign); labels() != "e" || err != nil {
		t.Errorf("bounded by size: got %q, %v", labels(), err)
	}
}

func TestTheSuiteGeneratesTheOtherFormatAndCanBeCancelled(t *testing.T) {
	w := benchIn(t, t.TempDir(), "tpch:0.001")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var first *record.Suite
	suite, err := w.Suite(ctx, formatSQLite, ui.Settings{Repeat: 1}, func(now *record.Suite) {
		if first == nil {
			first = now
		}
		if now.Sets[0].Total.Queries == 2 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || suite.Status != record.Cancelled {
		t.Fatalf("got %+v, %v", suite, err)
	}
	if set := suite.Sets[0]; set.Name != "tpch-sqlite:0.001" || set.Queries[1].Comparison.Rows != record.Agree ||
		set.Queries[21].Status != record.Planned {
		t.Errorf("got %+v", set)
	}
	if first.Sets[0].Queries[0].Status != record.Running {
		t.Error("a suite changed after it was handed over")
	}
}

func exportErr(t *testing.T, w *Workbench, request ui.Export) error {
	_, err := w.Export(t.Context(), request)
	return err
}

func TestAnExportEscapesFormulasAndSparesTheQueryFile(t *testing.T) {
	dir := t.TempDir()
	w := benchIn(t, dir)
	request := ui.Export{
		Kind: ui.ExportResults, Job: finished(t, w, "SELECT '=A1' AS a, '+49 30 1' AS b"),
		Path: filepath.Join(dir, "rows.csv"), Overwrite: true,
	}
	for exact, want := range map[bool]string{false: "a,b\n'=A1,+49 30 1\n", true: "a,b\n=A1,+49 30 1\n"} {
		w.config.ExactCSV = exact
		note, err := w.Export(t.Context(), request)
		got, _ := os.ReadFile(request.Path)
		if err != nil || string(got) != want || strings.Contains(note, "1 cell ") == exact {
			t.Errorf("wrote %q, with the note %q and the error %v", got, note, err)
		}
	}
	w.config.Inputs = []string{filepath.Join(dir, "query.sql")}
	must(t, os.Link(request.Path, w.config.Inputs[0]))
	if err := exportErr(t, w, request); err == nil || !strings.Contains(err.Error(), "holds the query") {
		t.Errorf("an export onto the query's file gave %v", err)
	}
}

func TestWorkThatDoesNotStopIsLeftBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Interruptible(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 0, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
