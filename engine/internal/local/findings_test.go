package local_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/stages/record"
)

// shop has 100 users with 20 orders each. Every order has a card payment, and every tenth a cash payment too.
func shop() *catalogtest.Catalog {
	users := catalogtest.NewTable("users", "user_id BIGINT, country TEXT, rate BIGINT")
	orders := catalogtest.NewTable("orders", "order_id BIGINT, user_id BIGINT, total BIGINT, note TEXT")
	payments := catalogtest.NewTable("payments", "payment_id BIGINT, order_id BIGINT, method TEXT, amount BIGINT")
	methods := catalogtest.NewTable("methods", "method TEXT, fee BIGINT").Insert("card", 2).Insert("cash", 0)
	for id := range 100 {
		users.Insert(id, fmt.Sprint("K", id%4), id%7)
	}
	for id := range 2000 {
		orders.Insert(id, id%100, id%37, fmt.Sprint("note ", id))
		if payments.Insert(2*id, id, "card", id%31); id%10 == 0 {
			payments.Insert(2*id+1, id, "cash", 40)
		}
	}
	return catalogtest.New(users, orders, payments, methods)
}

func runOnShop(t *testing.T, sql string, setting corpusSetting) *record.Run {
	t.Helper()
	query := backend.Query{SQL: sql}
	query.Mode, query.Threads, query.MemoryLimit, query.SpillDir = record.ModeAdaptive, 2, 64<<20, t.TempDir()
	if setting.change != nil {
		setting.change(&query)
	}
	_, run, err := sortedRows(shop(), query, local.Tuning{
		ForceSpill: setting.tuning.ForceSpill, BatchRows: setting.tuning.BatchRows,
	})
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return run
}

// TestWrongResults lists the findings that doubt a result. No setting may change them, but for their counts.
func TestWrongResults(t *testing.T) {
	counts := regexp.MustCompile(`turned .* into [\d,]+|repeats them`)
	datadriven.Walk(t, "testdata/findings", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var first string
			for i, setting := range corpusSettings {
				var found strings.Builder
				for _, f := range runOnShop(t, d.Input, setting).Findings() {
					if f.Severity() == record.SeverityWrong {
						fmt.Fprintf(&found, "line %d: %s\n", *f.Line, f.Problem)
					}
				}
				if i == 0 {
					first = found.String()
				} else if counts.ReplaceAllString(found.String(), "") != counts.ReplaceAllString(first, "") {
					t.Errorf("%s: %s gives\n%swhere adaptive gives\n%s", d.Pos, setting.name, &found, first)
				}
			}
			if (first == "") != (d.Cmd == "quiet") {
				t.Errorf("%s: expected %s", d.Pos, d.Cmd)
			}
			return first
		})
	})
}

func TestTimeIsSharedOutOnceAndRowsStandByTheirLines(t *testing.T) {
	run := runOnShop(t, `WITH large AS (
  SELECT order_id, user_id,
    md5(note) AS reference
  FROM orders
  WHERE total >= 30
), by_country AS (
  SELECT country, max(reference) AS reference
  FROM large
  JOIN users USING (user_id)
  GROUP BY country
)
SELECT * FROM by_country`, corpusSetting{change: func(q *backend.Query) { q.NoRuntimeFilters = true }})

	var inOperators, onLines, inCTEs float64
	timed := map[string]int{}
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) {
			inOperators += *o.Seconds
			for _, e := range o.Expressions {
				timed[e.Function+" in "+run.Text(e.Span)]++
			}
		})
	}
	rows := map[int]int64{}
	for _, line := range run.Lines {
		if onLines += line.Seconds; line.Rows != nil {
			rows[line.Line] = *line.Rows
		}
	}
	var ctes []string
	for _, cte := range run.CTEs {
		inCTEs += *cte.Seconds
		ctes = append(ctes, fmt.Sprint(cte.Name, " line ", cte.Line, " rows ", *cte.Rows))
	}
	if math.Abs(onLines-inOperators) > 1e-9 || inCTEs > inOperators+1e-9 {
		t.Errorf("operators took %g s, lines %g s and CTEs %g s", inOperators, onLines, inCTEs)
	}
	if timed["md5 in md5(note)"] != 1 {
		t.Errorf("md5 is not timed once: %v", timed)
	}
	if got, want := fmt.Sprint(rows[5], rows[9], rows[10]), "378 378 4"; got != want {
		t.Errorf("rows after WHERE, JOIN and GROUP BY are %s, not %s; all are %v", got, want, rows)
	}
	if got, want := strings.Join(ctes, ", "), "large line 1 rows 378, by_country line 6 rows 4"; got != want {
		t.Errorf("CTEs are %s, not %s", got, want)
	}
}

func TestTheStepsOfPlanningAreTimedOnce(t *testing.T) {
	run := runOnShop(t, "SELECT count(*) FROM orders a JOIN orders b USING (order_id) JOIN payments USING (order_id)",
		corpusSetting{})
	p := run.Planning
	sum := p.ParseSeconds + p.BindSeconds + p.OptimizeSeconds + p.ReplanSeconds
	var tables []string
	for _, opening := range p.Tables {
		sum, tables = sum+opening.Seconds, append(tables, opening.Table)
	}
	if min(p.ParseSeconds, p.BindSeconds, p.OptimizeSeconds) <= 0 || sum > *run.PlanningSeconds ||
		fmt.Sprint(tables) != "[orders payments]" {
		t.Errorf("planning took %g s, and its steps %+v", *run.PlanningSeconds, *p)
	}
}

func TestAJoinRecordsItsHotKey(t *testing.T) {
	run := runOnShop(t, `SELECT count(*) FROM payments a JOIN payments b
ON a.method = b.method AND a.amount * b.amount = a.payment_id`, corpusSetting{})
	var join *record.Join
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) {
			if o.Join != nil {
				join = o.Join
			}
		})
	}
	const card, cash = 2000 * 2000, 200 * 200
	if *join.PairsTested != card+cash || join.HotKey == nil || join.HotKey.Value != "'card'" ||
		math.Abs(join.HotKey.Share-0.99) > 0.03 {
		t.Errorf("%d pairs were tested, and the hot key is %+v", *join.PairsTested, join.HotKey)
	}
}
