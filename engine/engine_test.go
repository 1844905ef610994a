package engine_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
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

const joined = "SELECT o_orderpriority, sum(l_quantity), avg(l_discount) FROM orders JOIN lineitem ON l_orderkey = " +
	"o_orderkey GROUP BY 1"

func open(t *testing.T, sources ...string) *engine.Engine {
	t.Helper()
	e, err := engine.Open(t.Context(), engine.Options{}, sources...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

func drain(result *engine.Result) error {
	for {
		batch, err := result.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		batch.Release()
	}
}

func finish(ctx context.Context, e *engine.Engine, query engine.Query) (*record.Run, error) {
	result, err := e.Run(ctx, query)
	if err != nil {
		return nil, err
	}
	err = errors.Join(drain(result), result.Close())
	return result.Record(), err
}

func TestFormatsAndModesAgreeAtOnce(t *testing.T) {
	parquet, sqlite := open(t, "tpch:0.001"), open(t, "shop=tpch-sqlite:0.001")
	want, err := finish(t.Context(), parquet, engine.Query{SQL: joined, Label: "priorities", Digest: true})
	if err != nil {
		t.Fatal(err)
	}
	if source := (record.Source{Name: "tpch:0.001", Path: "tpch:0.001",
		Format: "parquet"}); want.Label != "priorities" || !slices.Equal(want.Sources, []record.Source{source}) {
		t.Errorf("the record names %q and %v", want.Label, want.Sources)
	}
	if *want.Settings.MemoryLimitBytes <= 0 || *want.Settings.Threads <= 0 || want.Mode != record.ModeAdaptive {
		t.Errorf("the defaults came out as %+v", want.Settings)
	}
	var all sync.WaitGroup
	for _, e := range []*engine.Engine{parquet, sqlite} {
		for _, settings := range []engine.Settings{{},
			{Mode: record.ModeStatic, Join: "shuffle", Partitions: 3, Threads: 3}} {
			settings.Dialect = record.DialectPostgres // SQLite's has no decimals.
			all.Go(func() {
				got, err := finish(t.Context(), e, engine.Query{SQL: joined, Settings: settings, Digest: true})
				if err != nil || record.SameRows(want, got) != record.Agree {
					t.Errorf("%v with %+v does not agree: %v", e.Sources(), settings, err)
				}
			})
		}
	}
	all.Wait()
}

func TestADigestIsMadeOnlyWhenAsked(t *testing.T) {
	if run, err := finish(t.Context(), open(t), engine.Query{SQL: "SELECT 1"}); err != nil || run.Digest != nil {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestAPlanGivesTheSameBytes(t *testing.T) {
	var plans [2]bytes.Buffer
	for i := range plans {
		run, err := open(t, "tpch:0.001").Explain(t.Context(), engine.Query{SQL: joined})
		if err != nil {
			t.Fatal(err)
		}
		if err := run.Write(&plans[i]); err != nil || run.Status != record.Planned {
			t.Fatal(run.Status, err)
		}
	}
	if plans[0].String() != plans[1].String() {
		t.Error("the two plans differ")
	}
}

func TestEveryFailureHasARecord(t *testing.T) {
	e := open(t, "tpch:0.001")
	for want, query := range map[string]engine.Query{
		"n_nmae":             {SQL: "SELECT n_nmae FROM nation"},
		"ALGERIA":            {SQL: "SELECT CAST(n_name AS INTEGER) FROM nation", Digest: true},
		"adaptive or static": {SQL: "SELECT 1", Settings: engine.Settings{Mode: "eager"}},
		"TABLE:COLUMN:N":     {SQL: "SELECT 1", Settings: engine.Settings{Splits: []string{"t:4"}}},
	} {
		_, err := finish(t.Context(), e, query)
		failure, ok := errors.AsType[*engine.Error](err)
		if !ok || failure.Record.Status != record.Failed || failure.Record.Digest != nil ||
			!strings.Contains(failure.Record.Error.Message, want) {
			t.Errorf("want a failed record that names %s, got %v", want, err)
		}
	}
}

func TestCancellingIsNoShortResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := open(t, "tpch:0.001").Run(ctx, engine.Query{
		SQL: "SELECT a.l_orderkey FROM lineitem a, lineitem b, lineitem c",
	})
	if err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	cancel()
	if err := drain(result); !errors.Is(err, context.Canceled) || result.Record().Status != record.Cancelled {
		t.Errorf("got %v, and the status %s", err, result.Record().Status)
	}
}

func TestTablesOfOneNameGetASchema(t *testing.T) {
	tables, err := open(t, "a=tpch:0.001", "b=tpch-sqlite:0.001").Tables(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, table := range tables {
		if table.Name == "region" {
			got = append(got, table.Schema+" "+table.Format+" "+table.Columns[1].Name)
		}
	}
	if want := []string{"a parquet r_name", "b sqlite r_name"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOpenRefusals(t *testing.T) {
	for source, want := range map[string]string{"tpch:big": "must be a number", "tpch:0": "out of range",
		"nowhere.db": "nowhere.db"} {
		if _, err := engine.Open(t.Context(), engine.Options{}, source); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
	if _, err := engine.Open(t.Context(), engine.Options{Address: "spark://127.0.0.1/;token=secret"}); err == nil ||
		strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestExtremesAreReadFromFewRowGroups(t *testing.T) {
	e := open(t, "tpch:0.1")
	for template, skips := range map[string]bool{
		"SELECT min(l_orderkey@), max(l_orderkey@), max(l_linenumber@) FROM lineitem":         true,
		"SELECT max(l_orderkey@) FROM lineitem WHERE l_tax = 0.01 AND l_suppkey = 7":          true,
		"SELECT max(l_orderkey@), count(*) FROM lineitem":                                     false,
		"SELECT max(l_orderkey@) FILTER (WHERE l_orderkey < 9), max(l_tax@) FROM lineitem":    false,
		"SELECT l_orderkey / 200000, max(l_orderkey@) FROM lineitem GROUP BY 1 ORDER BY 1, 2": false,
	} {
		var runs [2]*record.Run
		for i, hiding := range []string{"", " + l_linenumber - l_linenumber"} {
			var err error
			query := engine.Query{
				SQL: strings.ReplaceAll(template, "@", hiding), Settings: engine.Settings{Threads: 1}, Digest: true,
			}
			if runs[i], err = finish(t.Context(), e, query); err != nil {
				t.Fatal(err)
			}
		}
		skipped := false
		runs[0].Stages[0].Root.Walk(func(o *record.Operator) {
			skipped = skipped || o.Scan != nil && *o.Scan.RowGroupsSkipped > 0
		})
		if skipped != skips || runs[0].Digest.Hash != runs[1].Digest.Hash {
			t.Errorf("%s: skipped row groups: %t; digests %v and %v", template, skipped, runs[0].Digest, runs[1].Digest)
		}
	}
}

func TestAPathInSparksSQLIsASource(t *testing.T) {
	e, err := engine.Open(t.Context(), engine.Options{Address: "sc://127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	folder := t.TempDir()
	if _, err := e.Explain(t.Context(),
		engine.Query{SQL: "SELECT * FROM PARQUET.`file://" + folder + "`"}); err == nil {
		t.Fatal("there is no server, and yet a plan")
	}
	if !e.Reads(folder+"/new.parquet") || e.Reads(folder+"/notes.csv") {
		t.Error("the folder is not protected as a source is")
	}
}
