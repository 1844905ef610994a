package sqlite

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/vector"
)

func randomInteger(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) }

// randomTable fills a table in a way that leaves gaps, free pages, overflow
// chains and rows older than some columns. In WAL mode, part of it is only in the log.
func randomTable(t *testing.T, r *rand.Rand) string {
	path := filepath.Join(t.TempDir(), "test.db")
	db := connect(t, path)
	execute(t, db, fmt.Sprintf("PRAGMA page_size = %d; PRAGMA auto_vacuum = %d; PRAGMA journal_mode = %s; "+
		"PRAGMA wal_autocheckpoint = 0",
		512<<[]int{0, 0, 1, 3, 7}[r.IntN(5)], r.IntN(2), []string{"delete", "wal"}[r.IntN(2)]))
	execute(t, db, "CREATE TABLE t (a INTEGER, id INTEGER "+
		[]string{"", "PRIMARY KEY"}[r.IntN(2)]+", b TEXT, c REAL, d BLOB)")
	orNull := func(v any) any { return []any{v, v, v, nil}[r.IntN(4)] }
	text := func() string {
		if r.IntN(2000) == 0 {
			return strings.Repeat("long", r.IntN(150_000))
		}
		return strings.Repeat(string(rune('a'+r.IntN(26))), r.IntN(1<<r.IntN(11)))
	}
	for _, change := range []string{
		"DELETE FROM t WHERE a % 3 = 0", "ALTER TABLE t ADD COLUMN e INTEGER; PRAGMA wal_checkpoint",
		"ALTER TABLE t ADD COLUMN f TEXT DEFAULT 'old'", "UPDATE t SET e = a / 2, b = b || b WHERE a % 5 = 1",
	} {
		execute(t, db, "BEGIN")
		for range r.IntN(1 << r.IntN(12)) {
			rowid := []int64{randomInteger(r), randomInteger(r), math.MaxInt64, math.MinInt64}[r.IntN(4)]
			execute(t, db, "REPLACE INTO t (rowid, a, b, c, d) VALUES (?, ?, ?, ?, ?)", rowid, orNull(randomInteger(r)),
				orNull(text()), orNull(float64(r.IntN(1000))/4), orNull([]byte(text())))
		}
		execute(t, db, "COMMIT;"+change)
	}
	return path
}

func TestPagesGiveTheRowsThatSQLiteGives(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 1))
		path := randomTable(t, r)
		pages, plain := openTable(t, snapshot(t, path, byPages), "t"),
			openTable(t, snapshot(t, path, byStatements), "t")
		for range 4 {
			request := requestFor(pages, r.Perm(7)[:r.IntN(8)]...)
			want := must(read(t.Context(), plain, request))
			// Many small ranges try every way of starting and ending one.
			cut := must(pages.Scan(t.Context(), request)).(*scan)
			if !cut.tasks[0].fromPages {
				t.Fatalf("seed %d: not read from pages", seed)
			}
			cut.tasks = nil
			for _, rowids := range cut.table.rowidRanges(1 + r.IntN(20)) {
				cut.addRowids(cut.all, rowids, allRowids)
			}
			var got []string
			err := readBatches(t.Context(), cut, 1+r.IntN(1<<r.IntN(13)), func(b *vector.Batch) error {
				for row := range b.Rows {
					got = append(got, rowText(b, row))
				}
				return nil
			})
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d, fields %v: got %d rows, %v; want %d, or they differ", seed, request.Fields, len(got),
					err, len(want))
			}
		}
	}
}

func TestWholePagesNeedNoHelpFromSQLite(t *testing.T) {
	// The log is longer than the first region of its index.
	path := filepath.Join(t.TempDir(), "test.db")
	execute(t, connect(t, path), `PRAGMA page_size = 512; PRAGMA journal_mode = wal; PRAGMA wal_autocheckpoint = 0;
		CREATE TABLE t (i INTEGER, s TEXT);`+series(9000)+"INSERT INTO t SELECT i, printf('%*d', i % 700, i) FROM n")
	s := snapshot(t, path, byPages)
	table := openTable(t, s, "t")
	request := requestFor(table)
	want := must(read(t.Context(), openTable(t, snapshot(t, path, byStatements), "t"), request))
	cut := must(table.Scan(t.Context(), request)).(*scan)
	cut.all.from = "no_such_table"
	var got []string
	err := readBatches(t.Context(), cut, 4096, func(b *vector.Batch) error {
		for row := range b.Rows {
			got = append(got, rowText(b, row))
		}
		return nil
	})
	if err != nil || !slices.Equal(got, want) || len(s.pages.frames) < 4096 {
		t.Errorf("got %d rows from %d frames, %v; want %d, or they differ", len(got), len(s.pages.frames), err,
			len(want))
	}
}

func TestDamageIsReportedOrHarmless(t *testing.T) {
	path := create(t, "PRAGMA page_size = 512; CREATE TABLE t (id INTEGER PRIMARY KEY, s TEXT, r REAL);"+
		series(1500)+"INSERT INTO t SELECT i, printf('%*d', i % 50 + (i % 97 = 0) * 900, i), i / 7.0 FROM n")
	whole := must(os.ReadFile(path))
	r := rand.New(rand.NewPCG(2, 2))
	for attempt := range 600 {
		damaged := slices.Clone(whole)
		for range 1 + r.IntN(6) {
			damaged[512*(1+r.IntN(len(whole)/512-1))+r.IntN(1<<r.IntN(10))] = byte(r.Uint32())
		}
		if attempt == 0 {
			damaged = whole[:len(whole)/2]
		}
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		err := func() error {
			s, err := Open(t.Context(), path, byPages)
			if err != nil {
				return err
			}
			defer s.Close()
			table, err := s.Table(t.Context(), "t")
			if err == nil {
				_, err = read(t.Context(), table, requestFor(table))
			}
			return err
		}()
		if attempt == 0 {
			wantError(t, err, "test.db is damaged or cut short")
		} else if err != nil {
			wantError(t, err, "test.db")
		}
	}
}

func TestSizesStatisticsAndSamples(t *testing.T) {
	path := create(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, few INTEGER NOT NULL, half TEXT, runs INTEGER); "+
		"CREATE VIEW v AS SELECT few FROM t;"+
		series(100_000)+"INSERT INTO t SELECT i * i, i * 7919 % 25, iif(i % 2, 'word', NULL), i / 4 FROM n;"+
		"CREATE TABLE small (i INTEGER);"+series(3000)+"INSERT INTO small SELECT i FROM n")
	s := snapshot(t, path, Options{})
	table := openTable(t, s, "t")
	near := func(what string, got, want float64) {
		if math.Abs(got-want) > want/10 {
			t.Errorf("%s: got %v, want about %v", what, got, want)
		}
	}
	near("rows", float64(table.Rows().Rows), 100_000)
	near("rows of a view", float64(openTable(t, s, "v").Rows().Rows), 100_000)
	near("few values", table.Statistics(1).Distinct, 25)
	near("NULLs", table.Statistics(2).NullFraction, 0.5)
	near("runs", table.Statistics(3).Distinct, 25_000)
	if id := table.Statistics(0); !id.Sorted || !id.NoNulls || id.Min.I64 != 1 || id.Max.I64 != 1e10 ||
		table.Statistics(1).NoNulls {
		t.Errorf("got %+v for the key; and an INTEGER NOT NULL may still hold an empty string", id)
	}
	if rows := openTable(t, s, "small").Rows(); rows.Rows != 3000 || !rows.Exact {
		t.Errorf("got %+v for a small table", rows)
	}

	request := requestFor(table, 3)
	if tasks := len(statements(t, table, request)); tasks < 2 {
		t.Errorf("got %d tasks", tasks)
	}
	request.SampleRows = 1600
	sample := must(read(t.Context(), table, request))
	near("sampled rows", float64(len(sample)), 1600)
	if last := sample[len(sample)-1]; len(last) < 5 || last < "20000" {
		t.Errorf("the sample ends at %s, far from the table's end", last)
	}
}
