package difftest

import (
	"flag"
	"strings"
	"testing"
)

var (
	queryCount = flag.Uint64("queries", 1000, "how many random queries to compare with SQLite")
	firstSeed  = flag.Uint64("seed", 0, "the seed of the first of them")
	mostShown  = flag.Int("differences", 3, "stop after so many differences")
)

// queriesPerData is how many seeds in a row share their tables.
const queriesPerData = 50

func openBench(t *testing.T, folder string, seed uint64) *bench {
	t.Helper()
	b, err := newBench(t.Context(), folder, newData(seed/queriesPerData))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func closeBench(t *testing.T, b *bench) {
	t.Helper()
	if err := b.close(); err != nil {
		t.Fatal(err)
	}
}

func TestAgainstSQLite(t *testing.T) {
	count := *queryCount
	if testing.Short() {
		count /= 5
	}
	var compared, skipped, withRows, spilled, replanned uint64
	folder, differences, seed := t.TempDir(), 0, *firstSeed
	b := openBench(t, folder, seed)
	defer func() { closeBench(t, b) }()
	for ; compared < count && skipped <= 10+count/10 && differences < *mostShown; seed++ {
		if seed%queriesPerData == 0 {
			closeBench(t, b)
			b = openBench(t, folder, seed)
		}
		d := difference{statement: newStatement(seed, b.tables), settings: newSettings(seed)}
		want, err := b.askSQLite(t.Context(), d.statement)
		if err != nil {
			t.Logf("seed %d is skipped: SQLite says %v", seed, err)
			skipped++
			continue
		}
		if len(want) == 0 && seed%4 > 0 { // Many queries give no rows, and those prove less.
			continue
		}
		if compared++; compared%5000 == 0 {
			t.Logf("at seed %d, %d queries", seed, compared)
		}
		if d.outcome = b.askEngine(t.Context(), d.statement, d.settings, want); d.outcome.differs() {
			differences++
			if err := d.shrink(t.Context(), b); err != nil {
				t.Fatal(err)
			}
			t.Errorf("-seed %d -queries 1:\n%s", seed, &d)
			continue
		}
		withRows += uint64(min(len(d.outcome.want), 1))
		if compared%3 == 0 {
			run := d.outcome.run()
			replanned += uint64(min(len(run.Replans), 1))
			spilled += uint64(min(*run.SpilledBytes, 1))
		}
	}
	t.Logf("seeds %d to %d: %d queries compared, %d with rows, %d that SQLite did not answer; of every third, %d "+
		"spilled and %d were re-planned",
		*firstSeed, seed-1, compared, withRows, skipped, spilled, replanned)
	if !t.Failed() && (compared < count || count >= 200 && (withRows < count/2 || spilled == 0 || replanned == 0)) {
		t.Error("the queries were too few or too dull to prove anything")
	}
}

// TestDifferencesAreFoundAndShrunk plants a fault: the engine gets another condition than SQLite.
func TestDifferencesAreFoundAndShrunk(t *testing.T) {
	b := openBench(t, t.TempDir(), 0)
	defer closeBench(t, b)
	needless, planted := text("r1.s IS NULL OR true"), either("r1.id = r1.id", "r1.id <> r1.id")
	condition := both("(%s) AND %s", needless, planted).or(needless, planted)
	d := difference{statement: statement{sql: both("SELECT r1.id FROM t0 AS r1 WHERE %s", condition)},
		settings: newSettings(1)}
	if d.outcome = b.compare(t.Context(), d.statement, d.settings); !d.outcome.differs() {
		t.Fatalf("no difference was seen: %+v", d.outcome)
	}
	if err := d.shrink(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"WHERE r1.id = r1.id;", "want 0 rows", "got  1 rows", plainSettings().String()} {
		if !strings.Contains(d.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &d)
		}
	}
}
