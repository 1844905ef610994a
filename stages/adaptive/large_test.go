package adaptive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

func repeated(format string, n int, between string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(parts, between)
}

// largeQueries are on small tables, so that planning is most of their work.
var largeQueries = map[string]func(n int) string{
	"except": func(n int) string {
		return repeated("SELECT n_nationkey FROM nation WHERE n_name LIKE '%%%d%%'", n, " EXCEPT ")
	},
	"exists": func(n int) string {
		const term = "EXISTS (SELECT 1 FROM nation b WHERE b.n_regionkey = a.n_regionkey AND b.n_nationkey <> -%d)"
		return "SELECT count(*) FROM nation a WHERE " + repeated(term, n, " AND ")
	},
	"star": func(n int) string {
		const join = "JOIN nation n%[1]d ON n%[1]d.n_nationkey = (r_regionkey + %[1]d) %% 25"
		return "SELECT count(*) FROM region " + repeated(join, n, " ")
	},
	"subqueries": func(n int) string {
		const subquery = "(SELECT count(*) FROM nation WHERE n_regionkey < r_regionkey + %d)"
		return "SELECT " + repeated(subquery, n, ", ") + " FROM region"
	},
}

// surpriseAlways runs a query in which no stage gives the rows expected of it.
func surpriseAlways(t testing.TB, sql string, options Options) (planner *Planner, run *record.Run) {
	t.Helper()
	planner, run = newPlanner(t, sql, options), &record.Run{}
	for {
		stage, err := planner.Next(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if stage == nil {
			run.Plans, run.Replans = planner.Plans(), planner.Replans()
			return planner, run
		}
		run.Stages = append(run.Stages, stages.Describe(stage))
		rows := int64(1)
		if stage.Root.Info().EstimatedRows < 10 {
			rows = 100
		}
		if err := planner.Report(t.Context(), stage.ID, stages.Measurement{Rows: rows, Bytes: 16 * rows}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReplanningAndTheRecordGrowWithTheQuery(t *testing.T) {
	const small, large = 12, 120
	for name, query := range largeQueries {
		measure := func(n int) (splits, size int) {
			planner, run := surpriseAlways(t, query(n), Options{Options: usual, Adaptive: true, EagerRows: 1})
			var text bytes.Buffer
			if err := run.Write(&text); err != nil {
				t.Fatal(err)
			}
			return planner.Revision(), text.Len()
		}
		fewSplits, smallSize := measure(small)
		manySplits, largeSize := measure(large)
		if fewSplits < small/2 || manySplits < 2 || manySplits > large/4 {
			t.Errorf("%s: %d splits at %d, and %d at %d", name, fewSplits, small, manySplits, large)
		}
		if largeSize > 12*smallSize {
			t.Errorf("%s: a record of %d bytes at %d, and of %d at %d", name, smallSize, small, largeSize, large)
		}
	}
}

// Once its first input has turned out tiny, a star of joins has too little work left to be worth planning again.
func TestSurprisesRestWhenLittleWorkRemains(t *testing.T) {
	planner, _ := surpriseAlways(t, largeQueries["star"](12), Options{Options: usual, Adaptive: true})
	if splits := planner.Revision(); splits < 2 || splits > 4 {
		t.Errorf("%d splits", splits)
	}
}

func TestOrdinaryQueriesNeverRunOutOfBudget(t *testing.T) {
	for n, sql := range tpchQueries(t) {
		planner, _ := surpriseAlways(t, sql, Options{Options: usual, Adaptive: true, CheckPlans: true})
		if b := planner.budget; b.spent > freeBudget/2 {
			t.Errorf("Q%d spent %.0f of %.0f", n+1, b.spent, b.allowed)
		}
	}
}

func TestSmallSurprisesLeaveBudgetForALargeOne(t *testing.T) {
	b := budget{passCost: freeBudget}
	b.open(0)
	small := 0
	for b.spend(false) {
		small++
	}
	if small == 0 || !b.spend(true) {
		t.Fatalf("after %d small surprises, a large one got no pass", small)
	}
	for b.spend(true) {
	}
	if b.earn(100_000_000); !b.spend(true) {
		t.Error("a large stage earned no pass")
	}
}

func TestCancellingStopsEachPartOfPlanning(t *testing.T) {
	const sql = "SELECT l_tax FROM lineitem, orders, part WHERE l_orderkey = o_orderkey AND l_partkey = p_partkey" +
		" AND l_comment LIKE '%a%' AND o_comment LIKE '%b%' AND p_name LIKE '%c%'"
	for _, moment := range []string{"first plan", "sample", "re-plan"} {
		ctx, cancel := context.WithCancel(t.Context())
		plan, err := bind.Query(ctx, sql, catalogtest.TPCH(10))
		if err != nil {
			t.Fatal(err)
		}
		options := Options{Options: usual, Adaptive: true}
		switch moment {
		case "first plan":
			cancel()
		case "sample":
			options.Sampler = func(*stages.Scan, int64, []expr.ColumnID) (stages.Sample, error) {
				cancel()
				return stages.Sample{}, errors.New("the read was interrupted")
			}
		}
		planner, err := New(ctx, plan, options)
		var stage *stages.Stage
		if err == nil {
			stage, err = planner.Next(ctx)
		}
		if err == nil && moment == "re-plan" {
			cancel()
			err = planner.Report(ctx, stage.ID, stages.Measurement{Rows: 1})
		}
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled in the %s: got %v", moment, err)
		}
		cancel()
	}
}

// BenchmarkLargeQueries is all the planning of each query, with a surprise after every stage.
func BenchmarkLargeQueries(b *testing.B) {
	for name, query := range largeQueries {
		for _, n := range []int{20, 200} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				for b.Loop() {
					surpriseAlways(b, query(n), Options{Options: usual, Adaptive: true})
				}
			})
		}
	}
}
