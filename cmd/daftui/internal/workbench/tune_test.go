package workbench

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// tunerOf makes a tuner whose races have one round, so that a test takes no longer on a busy machine.
func tunerOf(t *testing.T, sql, kind string, sources ...string) Tuner {
	t.Helper()
	e, err := engine.Open(t.Context(), engine.Options{}, sources...)
	if err != nil {
		t.Fatal(err)
	}
	scratch := &safefile.Scratch{Parent: t.TempDir()}
	t.Cleanup(scratch.Remove)
	return Tuner{
		Engine: e, Sources: sources, Query: engine.Query{SQL: sql}, Budget: time.Hour, Repeat: 1,
		Scope: ui.TuneScope{Kinds: []string{kind}}, Scratch: scratch,
	}
}

func mustTune(t *testing.T, tuner Tuner) *ui.Tuning {
	t.Helper()
	tuning, err := tuner.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return tuning
}

// unindexed makes a database in WAL mode, whose last rows are only in its log.
func unindexed(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "it's mine.db")
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(t.Context(), `PRAGMA page_size = 8192; CREATE TABLE notes (id INTEGER PRIMARY KEY, owner INT);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 120000)
		INSERT INTO notes SELECT i, i * 7907 % 20000 FROM n;
		PRAGMA journal_mode = WAL; INSERT INTO notes (owner) VALUES (77)`)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

const byOwner = "SELECT id FROM notes WHERE owner = 77"

func TestAnIndexIsTriedOnACopyWithBothEngines(t *testing.T) {
	path := unindexed(t)
	before, _ := os.ReadFile(path)
	tuner := tunerOf(t, byOwner, record.ExperimentIndex, path)
	tuning := mustTune(t, tuner)
	var engines []string
	for _, e := range tuning.Experiments {
		engines = append(engines, e.Run.Engine)
		if e.Rows != record.Agree || e.Cost.Bytes < 1<<20 || e.Statement != "CREATE INDEX notes_owner ON notes (owner);" ||
			!strings.HasPrefix(e.Command, "sqlite3 '"+filepath.Dir(path)+`/it'\''s mine.db' 'CREATE INDEX`) {
			t.Errorf("%s: rows %s, cost %+v, by %s", e.Change, e.Rows, e.Cost, e.Command)
		}
	}
	if slices.Sort(engines); !slices.Equal(engines, []string{record.EngineLocal, record.EngineSQLite}) {
		t.Errorf("it ran on %v, and left out %v", engines, tuning.Untried)
	}
	if after, _ := os.ReadFile(path); !slices.Equal(before, after) {
		t.Error("the source was changed")
	}
	if left, _ := filepath.Glob(tuner.Scratch.Parent + "/*/*"); len(left) > 0 {
		t.Errorf("%v outlived its experiment", left)
	}
}

func TestACommandMakesTheChangesThatItBuildsOn(t *testing.T) {
	copied := unindexed(t)
	tuner := tunerOf(t, byOwner, record.ExperimentIndex, copied)
	tuner.held = &[]heldCopy{
		{"/gone/a.parquet", "a_sorted.parquet", steps{"make a"}},
		{copied, "app.db", steps{"make a", "index app.db"}},
		{"/gone/it's", "b's", steps{"make a", "make b"}},
	}
	tuning := mustTune(t, tuner)
	want := "make a && index app.db && sqlite3 app.db 'CREATE INDEX notes_owner ON notes (owner);'"
	if got := tuning.Experiments[0].Command; got != want || tuning.Incomplete {
		t.Errorf("the command is %s", got)
	}
	got := tuner.runCommand([]string{"a=/gone/a.parquet", "-q", "FROM read_parquet('/gone/it''s')"}).String()
	if got != "make a && make b && daftui run "+shellLine("a=a_sorted.parquet", "-q", "FROM read_parquet('b''s')") {
		t.Errorf("the command is %s", got)
	}
}

func TestACopyIsRefusedBeforeItFillsTheDisk(t *testing.T) {
	defer func(usual func(string) (int64, error)) { freeBytes = usual }(freeBytes)
	freeBytes = func(string) (int64, error) { return diskReserve + 1<<20, nil }
	tuner := tunerOf(t, byOwner, record.ExperimentIndex, unindexed(t))
	tuning := mustTune(t, tuner)
	if len(tuning.Experiments) > 0 || len(tuning.Untried) != 1 ||
		!strings.HasSuffix(tuning.Untried[0].Reason, "has 1.0 MiB to spare") {
		t.Errorf("it tried %d changes, and left out %v", len(tuning.Experiments), tuning.Untried)
	}
	if made, _ := os.ReadDir(tuner.Scratch.Parent); len(made) > 0 {
		t.Errorf("it made %v", made)
	}
}

func TestACancelledTuningGivesWhatItHas(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	tuner := tunerOf(t, byOwner, record.ExperimentIndex, unindexed(t))
	tuner.Progress = func(so ui.Tuning) {
		if len(so.Experiments) == 1 {
			cancel()
		}
	}
	tuning, err := tuner.Run(ctx)
	if !errors.Is(err, context.Canceled) || len(tuning.Experiments) != 1 || len(tuning.Untried) != 1 ||
		!tuning.Incomplete {
		t.Errorf("it gave %v, with %+v", err, tuning)
	}
}

func TestOnlyTheScratchFoldersOfEndedProcessesAreSwept(t *testing.T) {
	tuner := tunerOf(t, "SELECT 1", record.ExperimentSort)
	other := &safefile.Scratch{Parent: tuner.Scratch.Parent}
	defer other.Remove()
	inUse, err := other.Path()
	abandoned, unrelated := other.Parent+"/.daftui-scratch-KILLED", other.Parent+"/.daftui-other"
	if err := errors.Join(err, os.MkdirAll(abandoned+"/copy", 0o700), os.Mkdir(unrelated, 0o700)); err != nil {
		t.Fatal(err)
	}
	mustTune(t, tuner)
	if left, _ := filepath.Glob(other.Parent + "/.*"); !slices.Equal(left, []string{unrelated, inUse}) {
		t.Errorf("it left %v", left)
	}
	if info, err := os.Stat(inUse); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("a scratch folder is %v: %v", info, err)
	}
}

func TestTheLeastMemoryThatDoesNotSpill(t *testing.T) {
	const sorts = "SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY i * 7919 % 1000003) AS n FROM range(700000) r(i))"
	tuner := tunerOf(t, sorts, record.ExperimentMemory)
	tuner.Query.Settings = engine.Settings{MemoryLimit: lowestLimit, Threads: 1, SpillDir: t.TempDir()}
	tuning := mustTune(t, tuner)
	if len(tuning.Experiments) != 1 || len(tuning.Memory) < 2 {
		t.Fatalf("it gave %+v", tuning.Tuning)
	}
	e := tuning.Experiments[0]
	limit := *e.Run.Settings.MemoryLimitBytes
	option := fmt.Sprintf("--memory-limit %dMiB", limit>>20)
	if *e.Run.SpilledBytes > 0 || e.Finding != record.FindingSpill || e.Option != option {
		t.Errorf("%s spills %d bytes", e.Option, *e.Run.SpilledBytes)
	}
	spillsAtHalf := func(p record.MemoryPoint) bool { return p.SpilledBytes > 0 && p.LimitBytes >= limit/2 }
	if !slices.ContainsFunc(tuning.Memory, spillsAtHalf) {
		t.Errorf("nothing shows that %s is the least: %+v", e.Change, tuning.Memory)
	}
}

func TestAChangeWinsOnlyIfItsSecondRaceEnds(t *testing.T) {
	s := &tuning{Tuner: tunerOf(t, "SELECT 1", record.ExperimentSort)}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	lucky := &record.Comparison{Verdict: record.Faster, Interval: &record.Interval{Low: 2, High: 3}}
	c, err := s.confirm(ended, lucky, s.baseline(), s.baseline(), time.Second)
	if err != nil || c.Verdict != record.Unproven {
		t.Errorf("it gave %+v, %v", c, err)
	}
}

func TestScreeningLeavesTimeToProveAPromisingOrder(t *testing.T) {
	s := &tuning{once: time.Second, verdicts: 1}
	orderWith := func(seconds float64) *joinOrder {
		run := func(seconds float64) []*record.Run { return []*record.Run{{Status: record.Done, Seconds: &seconds}} }
		c := record.Compare(run(1), run(seconds))
		c.Rows = record.Agree
		return &joinOrder{comparison: c}
	}
	orders := []*joinOrder{orderWith(1.01), orderWith(3)}
	if needed := s.timeToProve(orders); needed > 0 {
		t.Errorf("it keeps %s for no order", needed)
	}
	orders = append(orders, orderWith(0.25))
	if needed := s.timeToProve(orders); needed < 7500*time.Millisecond || needed > 9*time.Second {
		t.Errorf("it keeps %s for a warm-up and five rounds of 1.25 s", needed)
	}
	if rank := rankOf(0, orders).String(); rank != "the planner's is 1st of 4, but 1 more may be faster" {
		t.Error(rank)
	}
}

func TestEditsOfTablesInFrom(t *testing.T) {
	for table, want := range map[string]string{
		"orders":                      "(SELECT * FROM copy WHERE a = 1) AS orders",
		`shop . "my orders" AS o (a)`: "(SELECT * FROM copy WHERE a = 1) AS o (a)",
		"'a b.parquet' o":             "(SELECT * FROM copy WHERE a = 1) o",
		"read_parquet(('x') || ')')":  "(SELECT * FROM copy WHERE a = 1) AS orders",
	} {
		at := record.TextSpan{Offset: len("SELECT 1 FROM "), Length: len(table)}
		edits := []edit{{at: at, table: "orders", from: "copy"}, {at: at, table: "orders", condition: "a = 1"}}
		if got := edited("SELECT 1 FROM "+table+", t", edits); got != "SELECT 1 FROM "+want+", t" {
			t.Errorf("%s gave %s", table, got)
		}
	}
}

func TestTheExplorerStillProtectsASourceThatACopyReplaces(t *testing.T) {
	original, other := unindexed(t), unindexed(t)
	w, err := New(t.Context(), Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if err := w.AddSource(t.Context(), original, nil); err != nil {
		t.Fatal(err)
	}
	settings := ui.Settings{Engine: engine.Settings{SpillDir: t.TempDir()}}
	_, err = w.Tune(t.Context(), ui.Query{SQL: "SELECT 1"}, settings, ui.TuneScope{}, nil)
	if err := errors.Join(err, w.UseSources(t.Context(), []string{other})); err != nil {
		t.Fatal(err)
	}
	run, err := w.Explain(t.Context(), ui.Query{SQL: byOwner}, settings)
	if err != nil || run.Sources[0].Path != other {
		t.Fatalf("the next run reads %v: %v", run.Sources, err)
	}
	if _, err := w.Export(t.Context(), ui.Export{Path: original, Overwrite: true, Run: run}); err == nil {
		t.Error("the original was overwritten")
	}
}
