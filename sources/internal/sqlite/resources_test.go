package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/planner/catalog"
)

const longText = "printf('%.1000c', 'x')"

func confined(limit int64, createFile func() (catalog.SpillFile, error)) (Options, *memory.Budget) {
	budget := memory.NewBudget(limit)
	return Options{Resources: catalog.Resources{Account: budget.NewAccount(), CreateFile: createFile}}, budget
}

func TestSQLitesMemoryIsCountedAndBounded(t *testing.T) {
	path := create(t, oneRow)
	tenMegabytes := series(10_000) + "SELECT length(group_concat(" + longText + ")) FROM n, t"

	options, budget := confined(64<<20, createTemporary)
	must(openQuery(t.Context(), snapshot(t, path, options), tenMegabytes, Partitions{}))
	if budget.Peak() < 10e6-planningBytes || budget.Used() != 0 {
		t.Errorf("%d bytes were counted, and %d are still held", budget.Peak(), budget.Used())
	}

	options, budget = confined(1<<20, createTemporary)
	s := snapshot(t, path, options)
	_, err := openQuery(t.Context(), s, tenMegabytes, Partitions{})
	if _, refused := errors.AsType[*memory.LimitError](err); !refused || budget.Used() != 0 {
		t.Errorf("got %v, and %d bytes are still held", err, budget.Used())
	}
	// The refusal ended the transaction, so the connection would see later commits.
	_, err = s.Table(t.Context(), "t")
	wantError(t, err, "memory limit")
}

type fullDisk struct{ catalog.SpillFile }

func (fullDisk) WriteAt([]byte, int64) (int, error) { return 0, syscall.ENOSPC }

func TestTemporaryFilesAreTheQuerys(t *testing.T) {
	const rows = 5000
	path := create(t, "CREATE TABLE t (id INTEGER, s TEXT);"+
		series(rows)+"INSERT INTO t SELECT i, printf('%05d', i) || "+longText+" FROM n")
	for _, sql := range []string{
		"SELECT id FROM t ORDER BY s DESC",
		"WITH m AS MATERIALIZED (SELECT s, id FROM t ORDER BY rowid DESC) SELECT id FROM m WHERE s > ''",
	} {
		for name, test := range map[string]struct {
			createFile func() (catalog.SpillFile, error)
			wantError  string
		}{
			"room":      {createTemporary, ""},
			"no folder": {func() (catalog.SpillFile, error) { return nil, syscall.EACCES }, "permission denied"},
			"full disk": {func() (catalog.SpillFile, error) { return fullDisk{must(createTemporary())}, nil },
				"no space"},
		} {
			options, _ := confined(1<<20, test.createFile)
			table := must(openQuery(t.Context(), snapshot(t, path, options), sql, Partitions{}))
			got, err := read(t.Context(), table, requestFor(table))
			if test.wantError != "" {
				wantError(t, err, test.wantError, "--spill-dir")
			} else if err != nil || len(got) != rows || got[0] != "5000" || got[rows-1] != "1" {
				t.Errorf("%s, %s: got %d rows, %v", sql, name, len(got), err)
			}
		}
	}
}

func TestNowIsOneMomentInASnapshot(t *testing.T) {
	before := time.Now().UnixMilli()
	s := snapshot(t, create(t, oneRow), byStatements)
	const sql = "SELECT CAST(round(unixepoch('now', 'subsec') * 1000) AS INTEGER)"
	first := must(s.query(t.Context(), sql))[0][0].Int
	time.Sleep(5 * time.Millisecond)
	if second := must(s.query(t.Context(), sql))[0][0].Int; first != second || first < before {
		t.Errorf("got %d and then %d, in a snapshot taken after %d", first, second, before)
	}
}

func TestRangesOfAStatementThatDoesNotRepeatItself(t *testing.T) {
	s := snapshot(t, create(t, "CREATE TABLE t (id INTEGER, k INTEGER, s TEXT); CREATE INDEX tk ON t (k);"+
		series(2000)+"INSERT INTO t SELECT i, 2000 - i, hex(zeroblob(50)) FROM n"), byStatements)
	for sql, want := range map[string]int{
		"SELECT id, random() % 1000 AS k FROM t": 2000,
		// Asked only for k, SQLite takes the first rows of the index.
		"SELECT id, k FROM t LIMIT 100": 100,
	} {
		table := must(openQuery(t.Context(), s, sql, Partitions{Column: "k", Count: 4}))
		ids := must(read(t.Context(), table, requestFor(table, 0)))
		if slices.Sort(ids); len(ids) != want || len(slices.Compact(ids)) != want {
			t.Errorf("%s: got %d rows, want %d different ones", sql, len(ids), want)
		}
	}
}

// wideTable has columns of one declared type, where column j of row i holds i * (j + 1).
func wideTable(t *testing.T, columns, rows int, declared string) string {
	var names, values []string
	for j := range columns {
		names, values = append(names, fmt.Sprintf("c%d %s", j, declared)), append(values, fmt.Sprintf("i * %d", j+1))
	}
	return create(t, "CREATE TABLE t ("+strings.Join(names, ", ")+");"+
		series(rows)+"INSERT INTO t SELECT "+strings.Join(values, ", ")+" FROM n")
}

func TestWidestTable(t *testing.T) {
	const columns, rows = 2000, 20
	for _, declared := range []string{"", "TEXT"} {
		wide := openTable(t, snapshot(t, wideTable(t, columns, rows, declared), Options{}), "t").(*table)
		wide.ctx = &countingContext{Context: t.Context()}
		for field := range columns {
			if got := wide.Statistics(field); got.Max == nil || got.Distinct < rows/2 {
				t.Fatalf("%q: column %d has the statistics %+v", declared, field, got)
			}
		}
		if statements := wide.ctx.(*countingContext).calls / 2; statements > columns/2 {
			t.Errorf("%q: sampling ran %d statements", declared, statements)
		}
		if got := must(read(t.Context(), wide, requestFor(wide))); len(got) != rows ||
			!strings.HasSuffix(got[1], "|4000") {
			t.Errorf("%q: got %d rows", declared, len(got))
		}
	}
}

// countingContext counts the calls of Done, of which each statement makes two.
type countingContext struct {
	context.Context
	calls int
}

func (c *countingContext) Done() <-chan struct{} {
	c.calls++
	return nil
}

func TestSamplingEndsWithTheQuery(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	table := must(snapshot(t, create(t, oneRow), Options{}).Table(ctx, "t"))
	if cancel(); table.Statistics(0).Max != nil {
		t.Error("the table was sampled for a cancelled query")
	}
}

func TestSamplingLoadsNoLongText(t *testing.T) {
	options, budget := confined(1<<20, createTemporary)
	path := create(t, "CREATE TABLE t (s TEXT); INSERT INTO t VALUES (printf('%.8000000c', 'x'))")
	if got := openTable(t, snapshot(t, path, options), "t").Statistics(0); got.Width != 8e6 || budget.Peak() != 0 {
		t.Errorf("got a width of %v, in %d bytes", got.Width, budget.Peak())
	}
}
