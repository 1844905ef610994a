package local

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
)

// rig is a back end over generated files, in which any spill or scan operation can be made to fail.
type rig struct {
	t     *testing.T
	dir   string
	local *Backend
	// operations counts what could fail. The one numbered failAt calls fault.
	operations atomic.Int64
	failAt     int64
	fault      func() error
}

func newRig(t *testing.T, scale float64, tuning Tuning) *rig {
	r := &rig{t: t, dir: filepath.Join(t.TempDir(), "data")}
	if err := tpch.Generate(t.Context(),
		tpch.Options{Scale: scale, Format: tpch.FormatParquet, Path: r.dir}); err != nil {
		t.Fatal(err)
	}
	set, err := sources.Open(t.Context(), []string{r.dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = set.Close() })
	r.local = New(func(ctx context.Context, _ backend.Query) (catalog.Catalog, error) {
		tables, err := set.Begin(ctx, sources.Options{Threads: 2})
		return faultyCatalog{tables, r}, err
	})
	r.local.Tuning = tuning
	r.local.Tuning.WrapSpillFile = func(file exchange.File) exchange.File { return faultyFile{file, r} }
	return r
}

func (r *rig) operate() error {
	if r.operations.Add(1) == r.failAt {
		return r.fault()
	}
	return nil
}

func (r *rig) query(sql string, limit int64) backend.Query {
	return backend.Query{SQL: sql, Settings: backend.Settings{
		Mode: record.ModeAdaptive, Join: "auto", Threads: 3, MemoryLimit: limit,
		SpillDir: filepath.Join(r.dir, "_spill"),
	}}
}

func (r *rig) run(ctx context.Context, q backend.Query) (rows []string, run *record.Run, err error) {
	r.operations.Store(0)
	handle, err := r.local.Start(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	defer handle.Close()
	for {
		batch, err := handle.Next()
		if err != nil {
			if errors.Is(err, io.EOF) {
				err = nil
			}
			slices.Sort(rows)
			return rows, handle.Record(), err
		}
		for i := range int(batch.NumRows()) {
			var row strings.Builder
			for _, column := range batch.Columns() {
				row.WriteString(column.ValueStr(i) + "|")
			}
			rows = append(rows, row.String())
		}
	}
}

type faultyFile struct {
	exchange.File
	*rig
}

func (f faultyFile) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.operate(); err != nil {
		return 0, err
	}
	return f.File.WriteAt(p, offset)
}

func (f faultyFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.operate() != nil {
		n, _ := f.File.ReadAt(p[:len(p)/2], offset)
		return n, io.EOF
	}
	return f.File.ReadAt(p, offset)
}

type faultyCatalog struct {
	catalog.Catalog
	*rig
}

func (c faultyCatalog) Table(ctx context.Context, schema, name string) (catalog.Table, error) {
	table, err := c.Catalog.Table(ctx, schema, name)
	if table == nil {
		return nil, err
	}
	return faultyTable{table, c.rig}, errors.Join(err, c.operate())
}

type faultyTable struct {
	catalog.Table
	*rig
}

func (t faultyTable) Scan(ctx context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	scan, err := t.Table.Scan(ctx, request)
	return faultyScan{scan, t.rig}, errors.Join(err, t.operate())
}

type faultyScan struct {
	catalog.Scan
	*rig
}

func (s faultyScan) NewReader(account *memory.Account, batchRows int) (catalog.Reader, error) {
	if err := s.operate(); err != nil {
		return nil, err
	}
	reader, err := s.Scan.NewReader(account, batchRows)
	return faultyReader{reader, s.rig}, err
}

type faultyReader struct {
	catalog.Reader
	*rig
}

func (r faultyReader) Read(ctx context.Context, task int, emit func(*vector.Batch) error) error {
	return r.Reader.Read(ctx, task, func(b *vector.Batch) error {
		if err := r.operate(); err != nil {
			return err
		}
		return emit(b)
	})
}

var spillingQueries = map[string]string{
	"join": "SELECT c_name, o_orderkey FROM customer FULL JOIN orders ON c_custkey = o_custkey AND o_orderkey " +
		"< 500",
	"aggregate": "SELECT o_custkey, count(DISTINCT o_clerk), max(o_comment) FROM orders WHERE o_orderkey < 900 " +
		"GROUP BY o_custkey",
	"sort":   "SELECT o_comment, o_orderkey FROM orders ORDER BY 1, 2 LIMIT 20 OFFSET 700",
	"window": "SELECT sum(c_acctbal) OVER (ORDER BY c_name ROWS 5 PRECEDING) FROM customer",
	"shared": "WITH t AS MATERIALIZED (SELECT c_nationkey AS k, count(*) AS n FROM customer GROUP BY 1) SELECT " +
		"* FROM t WHERE n > (SELECT avg(n) FROM t)",
	"recursive": "WITH RECURSIVE t(k) AS (SELECT 1::bigint UNION SELECT c_custkey FROM t JOIN customer ON " +
		"c_custkey / 5 = k) SELECT * FROM t",
}

func expectGoroutinesToEnd(t *testing.T) {
	before := runtime.NumGoroutine()
	t.Cleanup(func() {
		for wait := time.Millisecond; runtime.NumGoroutine() > before; wait *= 2 {
			if time.Sleep(wait); wait > 5*time.Second {
				t.Fatalf("%d goroutines are left, from %d", runtime.NumGoroutine(), before)
			}
		}
	})
}

func TestEveryOperationCanFail(t *testing.T) {
	const mostTrials = 150
	r := newRig(t, 0.001, Tuning{ForceSpill: true, BatchRows: 256})
	expectGoroutinesToEnd(t)
	for name, sql := range spillingQueries {
		r.failAt = 0
		q := r.query(sql, 64<<20)
		want, run, err := r.run(t.Context(), q)
		if err != nil || len(want) == 0 || *run.SpilledBytes == 0 {
			t.Fatalf("%s: %d rows, %v", name, len(want), err)
		}
		total, failures := r.operations.Load(), 0
		for r.failAt = 1; r.failAt <= total; r.failAt += 1 + total/mostTrials {
			ctx, cancel := context.WithCancel(t.Context())
			wanted := []string{"no space left", "internal error in", "context canceled"}[r.failAt%3]
			r.fault = []func() error{
				func() error { return syscall.ENOSPC },
				func() error { panic("a library broke") },
				func() error { cancel(); return ctx.Err() },
			}[r.failAt%3]
			rows, run, err := r.run(ctx, q)
			cancel()
			switch {
			case err == nil && !slices.Equal(rows, want):
				t.Errorf("%s, operation %d: %d rows and no error, but the answer has %d", name, r.failAt, len(rows),
					len(want))
			case err == nil:
			case !strings.Contains(err.Error(), wanted) && !strings.Contains(err.Error(), "spill file was damaged"):
				t.Errorf("%s, operation %d: %v", name, r.failAt, err)
			case run != nil && run.Status != record.Failed && run.Status != record.Cancelled:
				t.Errorf("%s, operation %d: the record says %s", name, r.failAt, run.Status)
			default:
				failures++
			}
		}
		if left, _ := os.ReadDir(q.SpillDir); failures == 0 || len(left) > 0 {
			t.Errorf("%s: %d failures, and %d spill files left", name, failures, len(left))
		}
	}
}

func TestFileReplacedWhileItIsRead(t *testing.T) {
	r := newRig(t, 0.01, Tuning{})
	q := r.query("SELECT count(*), max(l_comment) FROM lineitem JOIN orders ON l_orderkey = o_orderkey", 64<<20)
	want, _, err := r.run(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(r.dir, "lineitem.parquet")
	original, _ := os.ReadFile(path)
	other, _ := os.ReadFile(filepath.Join(r.dir, "partsupp.parquet"))
	r.fault = func() error { return os.WriteFile(path, other, 0o600) }
	for r.failAt = r.operations.Load(); r.failAt > 2; r.failAt-- {
		if rows, _, err := r.run(t.Context(), q); (err == nil && !slices.Equal(rows, want)) ||
			(err != nil && !strings.Contains(err.Error(), "lineitem.parquet")) {
			t.Errorf("replaced at operation %d: %q, %v", r.failAt, rows, err)
		}
		if err := os.WriteFile(path, original, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestClosingEndsQueriesThatWouldNot(t *testing.T) {
	r := newRig(t, 0.01, Tuning{})
	expectGoroutinesToEnd(t)
	for _, sql := range []string{
		"SELECT a.l_comment FROM lineitem a, lineitem b",
		"SELECT count(*) FROM lineitem a, lineitem b, lineitem c WHERE a.l_tax * c.l_tax + b.l_tax * c.l_tax > " +
			"c.l_quantity",
		"SELECT count(*) FROM lineitem a, lineitem b, lineitem c WHERE a.l_tax + b.l_tax < c.l_quantity",
		"WITH RECURSIVE t(n) AS (SELECT 1::bigint UNION ALL SELECT n + 1 FROM t) SELECT count(*) FROM t",
	} {
		handle, err := r.local.Start(t.Context(), r.query(sql, 256<<20))
		if err != nil {
			t.Fatal(err)
		}
		for len(handle.Record().Timeline.Points) < 12 {
			time.Sleep(time.Millisecond)
		}
		if err := handle.Close(); err != nil || handle.Record().Status != record.Cancelled {
			t.Errorf("%s: %s, %v", sql, handle.Record().Status, err)
		}
	}
}
