package sqlite

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
)

const (
	writerVariable = "DAFTUI_TEST_WRITER"
	accounts       = 70_000
)

func TestMain(m *testing.M) {
	if path := os.Getenv(writerVariable); path != "" {
		moveAmounts(path, os.Args[1] == "reconnect")
	}
	os.Exit(m.Run())
}

// moveAmounts is another process's writer. It runs until its input is closed.
func moveAmounts(path string, reconnect bool) {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	db := must(sql.Open("sqlite3", path+"?_sync=0&_txlock=immediate&_busy_timeout=60000"))
	if db.SetMaxOpenConns(1); reconnect {
		db.SetMaxIdleConns(0)
	}
	must(db.Exec("PRAGMA wal_autocheckpoint = 20"))
	for moves := 0; ; moves++ {
		tx := must(db.Begin())
		amount := 1 + rand.IntN(100)
		must(tx.Exec("UPDATE accounts SET amount = amount - ? WHERE id = ?", amount, 1+rand.IntN(accounts)))
		must(tx.Exec("UPDATE accounts SET amount = amount + ? WHERE id = ?", amount, 1+rand.IntN(accounts)))
		must(tx.Exec("UPDATE moves SET n = n + 1"))
		if err := tx.Commit(); err != nil {
			panic(err)
		}
		if moves == 0 {
			fmt.Println("started")
		}
		time.Sleep(time.Duration(rand.IntN(2)*rand.IntN(500)) * time.Microsecond)
	}
}

func TestOneCommittedStateUnderAWriter(t *testing.T) {
	for _, test := range []struct{ journal, habit string }{{"wal", "stay"}, {"wal", "reconnect"}, {"delete", "stay"}} {
		t.Run(test.journal+"/"+test.habit, func(t *testing.T) {
			path := create(t, "PRAGMA journal_mode = "+
				test.journal+"; CREATE TABLE moves (n INTEGER); INSERT INTO moves VALUES (0);"+
				"CREATE TABLE accounts (id INTEGER PRIMARY KEY, amount INTEGER);"+
				series(accounts)+"INSERT INTO accounts SELECT i, 1000 FROM n")
			writer := exec.Command(must(os.Executable()), test.habit)
			writer.Env, writer.Stderr = append(os.Environ(), writerVariable+"="+path), os.Stderr
			input, output := must(writer.StdinPipe()), must(writer.StdoutPipe())
			if err := writer.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() {
				if err := errors.Join(input.Close(), writer.Wait()); err != nil {
					t.Errorf("the writer failed: %v", err)
				}
			}()
			must(bufio.NewReader(output).ReadString('\n'))
			states := map[int64]bool{}
			for round := 0; len(states) < 20; round++ {
				options := []Options{byPages, byStatements}[round%2]
				options.LockWait = time.Minute
				if states[checkOneState(t, path, options)] = true; round == 2000 {
					t.Fatal("the writer makes no progress")
				}
				time.Sleep(3 * time.Millisecond)
			}
		})
	}
}

// checkOneState gives the number of moves that a snapshot has seen.
func checkOneState(t *testing.T, path string, options Options) (moves int64) {
	s, err := Open(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	// A look at the file must not drop the snapshot's locks.
	must(IsFile(path))
	table := openTable(t, s, "accounts")
	var total int64
	scan := must(table.Scan(t.Context(), requestFor(table, 1)))
	err = readBatches(t.Context(), scan, 4096, func(b *vector.Batch) error {
		for _, amount := range b.Columns[0].I64 {
			total += amount
		}
		return nil
	})
	if err != nil || total != 1000*accounts {
		t.Fatalf("the amounts add up to %d, %v", total, err)
	}
	for i, conn := range s.conns {
		seen := must(conn.Query(t.Context(), "SELECT n FROM moves"))[0][0].Int
		if i > 0 && seen != moves {
			t.Fatalf("one connection sees %d moves, another %d", moves, seen)
		}
		moves = seen
	}
	return moves
}

func TestLockedDatabase(t *testing.T) {
	path := create(t, "CREATE TABLE t (a)")
	execute(t, connect(t, path), "BEGIN EXCLUSIVE")
	_, err := Open(t.Context(), path, Options{LockWait: 20 * time.Millisecond})
	wantError(t, err, "test.db", "locked by another program")

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := Open(ctx, path, Options{LockWait: time.Hour}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v from a cancelled wait", err)
	}
}

func TestCancellingEndsAnEndlessStatementAndNoOther(t *testing.T) {
	s := snapshot(t, create(t, "CREATE TABLE t (a TEXT); INSERT INTO t VALUES (1)"), Options{})
	endless := must(openQuery(t.Context(), s, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "+
		"SELECT t.a FROM n CROSS JOIN t WHERE i < 0", Partitions{}))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := read(ctx, endless, requestFor(endless)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	table := openTable(t, s, "t")
	if rows, err := read(t.Context(), table, requestFor(table)); err != nil || len(rows) != 1 {
		t.Errorf("afterwards got %q, %v", rows, err)
	}
}

// folderState is each file's name and content.
func folderState(folder string) (state []string) {
	for _, entry := range must(os.ReadDir(folder)) {
		state = append(state, entry.Name(), string(must(os.ReadFile(filepath.Join(folder, entry.Name())))))
	}
	return state
}

// copyLive copies a database, with one companion, from under the program that has it open.
func copyLive(t *testing.T, script, suffix string) string {
	live := filepath.Join(t.TempDir(), "test.db")
	execute(t, connect(t, live), script)
	path := filepath.Join(t.TempDir(), "odd ?#%20 name.db")
	for _, suffix := range []string{"", suffix} {
		if err := os.WriteFile(path+suffix, must(os.ReadFile(live+suffix)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return path
}

const oneRow = "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (7);"

func TestReadingLeavesTheFolderAsItWas(t *testing.T) {
	defer func(usual func(string, os.FileInfo) bool) { canRemoveCompanions = usual }(canRemoveCompanions)
	for _, mayWrite := range []bool{true, false} {
		canRemoveCompanions = func(string, os.FileInfo) bool { return mayWrite }
		for name, path := range map[string]string{
			"rollback":   create(t, oneRow),
			"closed WAL": create(t, "PRAGMA journal_mode = wal;"+oneRow),
			"copied WAL": copyLive(t, "PRAGMA journal_mode = wal;"+oneRow, walSuffix),
		} {
			before := folderState(filepath.Dir(path))
			first, second := must(Open(t.Context(), path, byPages)), must(Open(t.Context(), path, byStatements))
			if files := must(os.ReadDir(filepath.Dir(path))); !mayWrite && 2*len(files) != len(before) {
				t.Errorf("%s: files were created without leave", name)
			}
			for _, s := range []*Snapshot{first, second} {
				table := openTable(t, s, "t")
				if rows, err := read(t.Context(), table, requestFor(table)); err != nil ||
					!slices.Equal(rows, []string{"7"}) {
					t.Errorf("%s: got %q, %v", name, rows, err)
				}
				s.Close()
			}
			if !slices.Equal(folderState(filepath.Dir(path)), before) {
				t.Errorf("%s, mayWrite %v: the folder changed", name, mayWrite)
			}
		}
	}
}

func TestChangeUnderAReadWithoutLocksIsNoticed(t *testing.T) {
	defer func(usual func(string, os.FileInfo) bool) { canRemoveCompanions = usual }(canRemoveCompanions)
	canRemoveCompanions = func(string, os.FileInfo) bool { return false }
	path := create(t, "PRAGMA journal_mode = wal;"+oneRow)
	table := openTable(t, snapshot(t, path, Options{}), "t")
	execute(t, connect(t, path), series(5000)+"INSERT INTO t SELECT i FROM n; PRAGMA wal_checkpoint")
	_, err := read(t.Context(), table, requestFor(table))
	wantError(t, err, "changed the database while it was being read")
}

func TestUnfinishedWriteIsRefusedAndLeftAlone(t *testing.T) {
	path := copyLive(t, oneRow+"PRAGMA cache_size = 1; BEGIN;"+series(20_000)+"INSERT INTO t SELECT i FROM n",
		"-journal")
	before := folderState(filepath.Dir(path))
	_, err := Open(t.Context(), path, Options{})
	if wantError(t, err, "stopped halfway"); !slices.Equal(folderState(filepath.Dir(path)), before) {
		t.Error("the folder changed")
	}
}

func TestReaderCountsSQLitesMemory(t *testing.T) {
	table := openTable(t, snapshot(t, create(t, oneRow), Options{}), "t")
	scan := must(table.Scan(t.Context(), requestFor(table)))
	budget := memory.NewBudget(1 << 30)
	reader := must(scan.NewReader(budget.NewAccount(), vector.BatchRows))
	if used := budget.Used(); used != scan.Summary().ReaderBytes || used <= cacheBytes {
		t.Errorf("a reader holds %d bytes, and announced %d", used, scan.Summary().ReaderBytes)
	}
	reader.Close()
	small := memory.NewBudget(cacheBytes)
	_, err := scan.NewReader(small.NewAccount(), vector.BatchRows)
	if wantError(t, err, "memory limit"); budget.Used() != 0 || small.Used() != 0 {
		t.Errorf("%d and %d bytes are still held", budget.Used(), small.Used())
	}
}

func TestFileReplacedDuringAScan(t *testing.T) {
	const rows = 20_000
	content := func(value string) string {
		return create(t, "CREATE TABLE t (v INTEGER); "+series(rows)+"INSERT INTO t SELECT "+value+" FROM n")
	}
	for name, test := range map[string]struct {
		replace   func(path, other string) error
		wantError string
	}{
		"renamed over": {func(path, other string) error { return os.Rename(other, path) }, ""},
		"removed":      {func(path, _ string) error { return os.Remove(path) }, ""},
		"cut short":    {func(path, _ string) error { return os.Truncate(path, 8192) }, "overwritten"},
		"copied over": {func(path, other string) error { return os.WriteFile(path, must(os.ReadFile(other)), 0) },
			"overwritten"},
	} {
		for _, options := range []Options{byPages, byStatements} {
			path, other := content("5"), content("7")
			if err := os.Chtimes(path, time.Time{}, time.Unix(1, 0)); err != nil {
				t.Fatal(err)
			}
			table, sum := openTable(t, snapshot(t, path, options), "t"), int64(0)
			scan := must(table.Scan(t.Context(), requestFor(table)))
			err := readBatches(t.Context(), scan, 100, func(b *vector.Batch) (err error) {
				if sum == 0 {
					err = test.replace(path, other)
				}
				for _, value := range b.Columns[0].I64 {
					sum += value
				}
				return err
			})
			if test.wantError != "" {
				wantError(t, err, "test.db", test.wantError)
			} else if err != nil || sum != 5*rows {
				t.Errorf("%s: got the sum %d, %v", name, sum, err)
			}
		}
	}
}

func TestWALFileOverwrittenIsToldFromACheckpoint(t *testing.T) {
	script := "PRAGMA journal_mode = wal;" + oneRow
	other := must(os.ReadFile(create(t, script+series(5000)+"INSERT INTO t SELECT i FROM n")))
	for _, options := range []Options{byPages, byStatements} {
		path := filepath.Join(t.TempDir(), "test.db")
		app := connect(t, path)
		execute(t, app, script)
		table := openTable(t, snapshot(t, path, options), "t")
		execute(t, app, "INSERT INTO t VALUES (8); PRAGMA wal_checkpoint")
		if rows, err := read(t.Context(), table, requestFor(table)); err != nil || !slices.Equal(rows, []string{"7"}) {
			t.Errorf("after a checkpoint got %q, %v", rows, err)
		}
		if err := os.WriteFile(path, other, 0); err != nil {
			t.Fatal(err)
		}
		_, err := read(t.Context(), table, requestFor(table))
		wantError(t, err, "overwritten")
	}
}

func TestALogWithoutItsIndexGivesTheCommittedPages(t *testing.T) {
	defer func(usual func(string, os.FileInfo) bool) { canRemoveCompanions = usual }(canRemoveCompanions)
	canRemoveCompanions = func(string, os.FileInfo) bool { return false }
	const committed = "PRAGMA journal_mode = wal;" + oneRow + "UPDATE t SET a = 8;"
	many := series(20_000) + "INSERT INTO t SELECT i FROM n;"
	for name, c := range map[string]struct {
		script, want string
		torn         bool
	}{
		"whole":      {script: committed, want: "8"},
		"torn":       {script: committed, torn: true, want: "7"},
		"unfinished": {script: committed + "PRAGMA cache_size = 1; BEGIN; UPDATE t SET a = 9;" + many, want: "8"},
		"restarted": {
			script: committed + many + "DELETE FROM t; PRAGMA wal_checkpoint(RESTART); INSERT INTO t VALUES (9)",
			want:   "9",
		},
	} {
		path := copyLive(t, c.script, walSuffix)
		if log := must(os.ReadFile(path + walSuffix)); c.torn {
			log[len(log)-100] ^= 1
			if err := os.WriteFile(path+walSuffix, log, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, options := range []Options{byPages, byStatements} {
			s := snapshot(t, path, options)
			table := openTable(t, s, "t")
			rows, err := read(t.Context(), table, requestFor(table))
			if s.pages == nil || err != nil || !slices.Equal(rows, []string{c.want}) {
				t.Errorf("%s: got %q, %v from the pages %v; want %s", name, rows, err, s.pages, c.want)
			}
		}
	}
}
