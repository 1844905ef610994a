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

// A suite is one kind of tables and queries, in one dialect.
type suite struct {
	dialect   dialect
	data      func(seed uint64) []*table
	statement func(seed uint64, tables []*table) statement
	// mostHandedOver is the share of queries that the engine may leave to SQLite. Those do not count as compared.
	mostHandedOver float64
}

var (
	typedInPostgres = suite{dialect: postgres, data: newData, statement: newStatement}
	typedInSQLite   = suite{dialect: sqlite, data: newData, statement: newStatement, mostHandedOver: 0.05}
	motleyInSQLite  = suite{dialect: sqlite, data: newMotleyData, statement: newMotleyStatement, mostHandedOver: 0.15}
)

func (s suite) open(t *testing.T, folder string, seed uint64) *bench {
	t.Helper()
	b, err := newBench(t.Context(), folder, s.dialect, s.data(seed/queriesPerData))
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
	t.Run("postgres", typedInPostgres.compare)
	t.Run("sqlite", typedInSQLite.compare)
	t.Run("motley", motleyInSQLite.compare)
}

func (s suite) compare(t *testing.T) {
	count := *queryCount
	if testing.Short() {
		count /= 5
	}
	var compared, skipped, withRows, spilled, replanned, handedOver uint64
	reasons := map[string]int{}
	folder, differences, seed := t.TempDir(), 0, *firstSeed
	b := s.open(t, folder, seed)
	defer func() { closeBench(t, b) }()
	for ; compared < count && skipped+handedOver <= 10+count/2 && differences < *mostShown; seed++ {
		if seed%queriesPerData == 0 {
			closeBench(t, b)
			b = s.open(t, folder, seed)
		}
		d := difference{statement: s.statement(seed, b.tables), settings: newSettings(seed)}
		if b.tables[0].isMotley {
			d.settings.source, d.settings.query.Splits = fromSQLite, nil
		}
		// Without pruning, a scan reads columns whose storage class nobody has looked at.
		if s.dialect == sqlite && d.settings.source != fromParquet {
			d.settings.tuning.MinimalOptimizer = false
		}
		want, err := b.askSQLite(t.Context(), d.statement)
		if err != nil {
			t.Logf("seed %d is skipped: SQLite says %v", seed, err)
			skipped++
			continue
		}
		if len(want) == 0 && seed%4 > 0 { // Many queries give no rows, and those prove less.
			continue
		}
		if d.outcome = b.askEngine(t.Context(), d.statement, d.settings, want); d.outcome.handedOver != nil {
			handedOver++
			reasons[d.outcome.handedOver.Detail]++
			continue
		}
		if compared++; compared%5000 == 0 {
			t.Logf("at seed %d, %d queries", seed, compared)
		}
		if d.outcome.differs() {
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
	for reason, times := range reasons {
		t.Logf("%d more were handed over, because %s", times, reason)
	}
	if count >= 200 && float64(handedOver) > s.mostHandedOver*float64(compared+handedOver) {
		t.Errorf("%d queries were handed over", handedOver)
	}
	mustReplan := !b.tables[0].isMotley // Motley tables are too small for that.
	dull := withRows < count/2 || spilled == 0 || replanned == 0 && mustReplan
	if !t.Failed() && (compared < count || count >= 200 && dull) {
		t.Error("the queries were too few or too dull to prove anything")
	}
}

// TestDifferencesAreFoundAndShrunk plants a fault: the engine gets another condition than SQLite.
func TestDifferencesAreFoundAndShrunk(t *testing.T) {
	b := typedInPostgres.open(t, t.TempDir(), 0)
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
