package profile

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/testing/s3test"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

var update = flag.Bool("update", false, "rewrite the expected figures")

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// tableOf gives an engine whose table t has the rows of a query.
func tableOf(t *testing.T, sql string) *engine.Engine {
	t.Helper()
	e, err := engine.Open(t.Context(), engine.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	result, err := e.Run(t.Context(), engine.Query{SQL: sql})
	must(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "t.parquet"))
	must(t, err)
	_, err = export.Result(file, result, export.Parquet, export.Options{})
	must(t, err, file.Close(), result.Close(), e.AddSource(t.Context(), file.Name(), nil))
	return e
}

func profileOf(t *testing.T, sql string, settings engine.Settings) *record.Profile {
	t.Helper()
	p, err := Run(t.Context(), tableOf(t, sql), "t", settings, func(*record.Profile, int, int) {})
	must(t, err)
	must(t, p.Write(io.Discard))
	for _, c := range p.Columns {
		if c.Error != "" {
			t.Fatalf("%s: %s", c.Name, c.Error)
		}
	}
	return p
}

func describe(c record.ColumnProfile) string {
	short := func(value string) string { return fmt.Sprintf("%.26s", value) }
	line := fmt.Sprintf("%s %s\n  nulls %d, not finite %d, from %s to %s", strings.Join(c.Path, "."), c.Type,
		*c.Nulls, c.NotFinite, figure.Of(c.Min, short), figure.Of(c.Max, short))
	if c.DistinctIsExact {
		line += fmt.Sprintf(", distinct %d", *c.Distinct)
	}
	for _, value := range c.Frequent[:min(len(c.Frequent), 3)] {
		line += fmt.Sprintf("\n  %q in %d", short(value.Value), value.Rows)
	}
	if h := c.Histogram; h != nil {
		line += fmt.Sprintf("\n  %d bins over %s to %s: %v … %v",
			len(h.Bins), h.Low, h.High, h.Bins[0], h.Bins[len(h.Bins)-1])
	}
	return line + "\n"
}

func TestEveryType(t *testing.T) {
	sql, err := os.ReadFile("testdata/types.sql")
	must(t, err)
	p, got := profileOf(t, string(sql), engine.Settings{}), ""
	for _, c := range p.Columns {
		if got += describe(c); c.Histogram != nil {
			rows := *c.Nulls + c.NotFinite
			for _, bin := range c.Histogram.Bins {
				rows += bin.Rows
			}
			if rows != *p.Rows {
				t.Errorf("the histogram of %s accounts for %d rows", c.Name, rows)
			}
		}
	}
	if *update {
		must(t, os.WriteFile("testdata/types.txt", []byte(got), 0o644))
	}
	if want, err := os.ReadFile("testdata/types.txt"); err != nil || got != string(want) {
		t.Errorf("testdata/types.txt differs (%v); -update rewrites it. Got:\n%s", err, got)
	}
	for _, c := range profileOf(t, string(sql)+" LIMIT 0", engine.Settings{}).Columns {
		if *c.Nulls != 0 || *c.Distinct != 0 || c.Min != nil || c.Frequent != nil || c.Histogram != nil {
			t.Errorf("of an empty table: %s", describe(c))
		}
	}
}

func TestOnlyAMisfitMakesAColumnText(t *testing.T) {
	for failure, mixed := range map[error]bool{errors.New("database is locked"): false, sources.MisfitError("x"): true} {
		c := &column{ColumnProfile: &record.ColumnProfile{}}
		p := &profiler{Profile: &record.Profile{TableFormat: "sqlite"}, progress: func(*record.Profile, int, int) {}}
		p.try(t.Context(), []*column{c}, func(context.Context, []*column) (err error) {
			err, failure = failure, nil
			return err
		})
		if c.ReadAsText != mixed || (c.Error == "") != mixed {
			t.Errorf("read as text is %v, want %v; the error is %q", c.ReadAsText, mixed, c.Error)
		}
	}
}

func TestManyColumns(t *testing.T) {
	items := make([]string, 5*mostColumns)
	for i := range items {
		items[i] = fmt.Sprintf("i %% %d AS c%d", i+1, len(items)-i)
	}
	p := profileOf(t, "SELECT "+strings.Join(items, ", ")+" FROM range(200) AS r(i)", engine.Settings{})
	for i, c := range p.Columns {
		if *c.Distinct != int64(i+1) || !c.DistinctIsExact {
			t.Errorf("column %d: %s", i, describe(c))
		}
	}
}

func TestAHotValueIsFoundAmongManyInLittleMemory(t *testing.T) {
	sql := "SELECT CASE WHEN i % 1000 = 7 THEN 'unknown' ELSE md5(i::text) END AS a, " +
		"i % 100000 AS b FROM range(300000) r(i)"
	p := profileOf(t, sql, engine.Settings{MemoryLimit: 16 << 20, Threads: 2, SpillDir: t.TempDir()})
	a, b := p.Columns[0], p.Columns[1]
	hot := record.ValueCount{Value: "unknown", Rows: 300}
	if a.Frequent[0] != hot || *a.Distinct != 299_701 || !a.DistinctIsExact {
		t.Error(describe(a))
	}
	if b.DistinctIsExact || math.Abs(float64(*b.Distinct)/100_000-1) > 0.05 {
		t.Errorf("%d distinct in %s", *b.Distinct, describe(b))
	}
}

func TestMetadataComesFirstAndOutlastsACancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e := tableOf(t, "SELECT nullif(i, 3) AS a FROM range(10) AS r(i)")
	p, err := Run(ctx, e, "t", engine.Settings{}, func(*record.Profile, int, int) { cancel() })
	if c := p.Columns[0]; !errors.Is(err, context.Canceled) || p.Status != record.Cancelled ||
		c.Measured || *c.Nulls != 1 || *c.Max != "9" || c.Distinct != nil || c.Error != "" {
		t.Errorf("%v, %s: %+v", err, p.Status, c)
	}
}

func TestARemoteTableHasTheProfileOfItsFiles(t *testing.T) {
	local := tableOf(t, "SELECT i % 7 AS a, 'v' || i AS b FROM range(1000) AS r(i)")
	s3test.StartFake(t, filepath.Dir(local.Sources()[0].Path))
	remote, err := engine.Open(t.Context(), engine.Options{}, "t=s3://"+s3test.Bucket+"/t.parquet")
	must(t, err)
	defer remote.Close()
	ignore := func(*record.Profile, int, int) {}
	want, err := Run(t.Context(), local, "t", engine.Settings{}, ignore)
	must(t, err)
	got, err := Run(t.Context(), remote, "t", engine.Settings{}, ignore)
	must(t, err)
	if !reflect.DeepEqual(got.Columns, want.Columns) || got.Files[0].Bytes != want.Files[0].Bytes {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestEvenValuesFillTheBinsEvenly(t *testing.T) {
	sql := "SELECT i + 1 AS id, (i % 50 + 1)::decimal(9, 2) AS quantity FROM range(5000) AS r(i)"
	for _, c := range profileOf(t, sql, engine.Settings{}).Columns {
		for _, bin := range c.Histogram.Bins {
			if bin.Rows < 99 || bin.Rows > 101 {
				t.Errorf("%s has %v", c.Name, bin)
			}
		}
	}
}

func TestBinsAreFewAndHoldTheirRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		k := kindOf([]string{"DOUBLE", "BIGINT", "DECIMAL(18,2)", "TIMESTAMP"}[random.IntN(4)])
		digits := 600
		if k.places != anyPlaces {
			digits = 12
		}
		draw := func() float64 { return random.NormFloat64() * math.Pow10(random.IntN(digits)-digits/2+digits%100/2) }
		low := draw()
		high := low + math.Abs(draw())
		b := k.cut(low, high)
		slack := b.edge(1) / 100
		holdsRange := b.edge(b.first) <= low+slack && b.edge(b.last+1) >= high-slack
		if n := b.last - b.first + 1; n < 1 || n > mostBins+1 || !holdsRange {
			t.Fatalf("%+v from %v to %v gives %+v", k, low, high, b)
		}
	}
}
