package workbench

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

func variantsOf(t *testing.T, settings engine.Settings, baseline, candidate string) (a, b Variant) {
	t.Helper()
	e, err := engine.Open(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return Variant{Engine: e, Query: engine.Query{SQL: baseline, Settings: settings}},
		Variant{Engine: e, Query: engine.Query{SQL: candidate, Settings: settings}}
}

func TestWhichRowsDiffer(t *testing.T) {
	datadriven.RunTest(t, "testdata/differences", func(t *testing.T, d *datadriven.TestData) string {
		race, mebibytes := Race{Quick: true, FindDifference: true, Examples: DefaultExamples}, int64(0)
		d.MaybeScanArgs(t, "examples", &race.Examples)
		d.MaybeScanArgs(t, "limit", &mebibytes)
		settings := engine.Settings{MemoryLimit: mebibytes << 20, SpillDir: t.TempDir(), Threads: 2}
		baseline, candidate, _ := strings.Cut(d.Input, "\n")
		a, b := variantsOf(t, settings, baseline, candidate)
		c, err := race.Run(t.Context(), a, b)
		if err != nil {
			t.Fatal(err)
		}
		if left, _ := os.ReadDir(settings.SpillDir); len(left) > 0 {
			t.Errorf("%s was left behind", left[0].Name())
		}
		lines := c.DifferenceInWords()
		for _, example := range c.Difference.Examples {
			lines = append(lines, example.Kind+": "+example.String())
		}
		return strings.Join(lines, "\n")
	})
}

func TestWhetherTheOrderAgrees(t *testing.T) {
	const with = "WITH t AS (SELECT i, i % 3 AS k, i / 7.0::float8 AS f, chr(65 + i % 2 * 32) AS a, " +
		"CASE i % 2 WHEN 0 THEN INTERVAL '1 month' ELSE INTERVAL '30 days' END AS span FROM range(9000) r(i)) "
	for _, c := range []struct {
		baseline, candidate string
		want                record.Agreement
	}{
		{"SELECT i FROM t", "SELECT i FROM t ORDER BY i DESC", ""},
		{"SELECT i FROM (SELECT i FROM t ORDER BY i)", "SELECT i FROM t ORDER BY i DESC", ""},
		{"SELECT i FROM t ORDER BY i", "SELECT i FROM t ORDER BY i DESC", record.Differ},
		{"SELECT i FROM t ORDER BY i DESC", "SELECT i FROM t", record.Differ},
		{"SELECT i FROM t ORDER BY i", "SELECT i FROM t", record.Unchecked},
		{"SELECT * FROM t ORDER BY k", "SELECT * FROM t ORDER BY k, i DESC", record.Agree},
		{"SELECT * FROM t ORDER BY t.k, 1", "SELECT * FROM t ORDER BY k, i DESC", record.Differ},
		{"SELECT k, sum(i) FROM t GROUP BY k ORDER BY sum(i)",
			"SELECT k, sum(i) FROM t GROUP BY k ORDER BY k DESC", record.Differ},
		{"SELECT k FROM t UNION SELECT NULL ORDER BY k",
			"SELECT k FROM t UNION SELECT NULL ORDER BY k NULLS FIRST", record.Differ},
		{"SELECT f FROM t ORDER BY f", "SELECT f FROM t ORDER BY f DESC", record.Differ},
		{"SELECT i, 1.7e9 + f / 99 FROM t ORDER BY 2", "SELECT i, 1.7e9 + f / 99 FROM t ORDER BY 2 DESC", record.Unchecked},
		{"SELECT f FROM t ORDER BY f", "SELECT f * (1 + 1e-14) FROM t ORDER BY i", record.Agree},
		{"SELECT 1::float8 + k * 1e-15, i FROM t ORDER BY 1, 2",
			"SELECT 1::float8, i FROM t ORDER BY 1, 2", record.Unchecked},
		{"SELECT i FROM t ORDER BY k, i", "SELECT i FROM t ORDER BY i % 3, i", record.Agree},
		{"SELECT i FROM t ORDER BY k", "SELECT i FROM t ORDER BY k, i DESC", record.Unchecked},
		{"SELECT k, a FROM t ORDER BY k, i", "SELECT k, a FROM t ORDER BY k DESC, i", record.Differ},
		{"SELECT a FROM t ORDER BY a COLLATE NOCASE", "SELECT a FROM t ORDER BY a DESC", record.Unchecked},
		{"SELECT span FROM t ORDER BY span", "SELECT span FROM t ORDER BY span, a DESC", record.Unchecked},
	} {
		a, b := variantsOf(t, engine.Settings{Threads: 1}, with+c.baseline, with+c.candidate)
		got, err := Race{Repeat: 1, FindDifference: true}.Run(t.Context(), a, b)
		must(t, err)
		if got.Order != c.want || (got.Rows == record.Differ) != (c.want == record.Differ) || got.Difference != nil {
			t.Errorf("%s beside %s: the rows %s, and the order is %q", c.baseline, c.candidate, got.Rows, got.Order)
		}
	}
}

func TestARaceEndsAsItWasAsked(t *testing.T) {
	a, b := variantsOf(t, engine.Settings{}, "SELECT 1", "SELECT 1")
	for name, test := range map[string]struct {
		race   Race
		rounds int
	}{
		"a number of rounds":          {Race{Repeat: 2}, 2},
		"no time":                     {Race{Budget: time.Nanosecond}, 5},
		"no time, as one of 22":       {Race{Budget: time.Nanosecond, Comparisons: 22}, 7},
		"no time, and to keep within": {Race{Budget: time.Nanosecond, Quick: true}, 1},
	} {
		var progress []int
		test.race.Progress = func(done, _ int) { progress = append(progress, done) }
		c, err := test.race.Run(t.Context(), a, b)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(c.Candidate.Timing.Seconds); got != test.rounds || c.Rows != record.Agree {
			t.Errorf("%s: %d rounds, and the rows %s", name, got, c.Rows)
		}
		if !slices.IsSorted(progress) || progress[len(progress)-1] != progressSteps {
			t.Errorf("%s: the progress was %v", name, progress)
		}
	}
}

func TestAnEndlessCandidateIsCutOff(t *testing.T) {
	a, b := variantsOf(t, engine.Settings{}, "SELECT 1", "SELECT sum(i % 7) FROM range(1000000000000) r(i)")
	c, err := Race{CutOff: 2}.Run(t.Context(), a, b)
	if err != nil {
		t.Fatal(err)
	}
	if c.Verdict != record.Slower || c.CutOffSeconds == nil || c.Speedup != nil || c.Rows != record.Unchecked {
		t.Errorf("got %s (%s), and the rows %s", c.Summary(), c.Evidence(), c.Rows)
	}
	ctx, cancel := context.WithTimeout(t.Context(), cutOffGrace/2)
	defer cancel()
	if _, err := (Race{CutOff: 2}).Run(ctx, a, b); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the end of the caller's time gave %v", err)
	}
}
