package optimize

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// testTables is TPC-H at scale 1, two tables of which only the size is known, and others with telling statistics.
func testTables() *catalogtest.Catalog {
	tables := catalogtest.TPCH(1)
	tables.Add(catalogtest.NewTable("t", "a INTEGER, b BIGINT, c TEXT").SetRows(100_000, true))
	tables.Add(catalogtest.NewTable("u", "k INTEGER, x BIGINT, y TEXT").SetRows(1000, true))
	between := func(least, greatest types.Value, distinct float64) catalog.Statistics {
		return catalog.Statistics{Min: &least, Max: &greatest, Distinct: distinct, NoNulls: true}
	}
	number, text := types.IntValue, types.TextValue
	tables.Add(catalogtest.NewTable("calendar", "day BIGINT, year BIGINT, month BIGINT").SetRows(73_000, true).
		SetStatistics("day", between(number(1), number(73_000), 73_000)).
		SetStatistics("year", between(number(1900), number(2099), 200)).
		SetStatistics("month", between(number(1), number(12), 12)))
	tables.Add(catalogtest.NewTable("sales", "day BIGINT").SetRows(1_000_000, true).
		SetStatistics("day", between(number(36_001), number(37_825), 1825)))
	tables.Add(catalogtest.NewTable("people", "code TEXT, phone TEXT, town TEXT").SetRows(100_000, true).
		SetStatistics("code", between(text("P-00000"), text("P-99999"), 0)).
		SetStatistics("phone", between(text("10-555-0100"), text("34-555-0199"), 0)).
		SetStatistics("town", between(text("Aalborg"), text("Tromsø"), 400)))
	buyer := between(number(1), number(100_000), 100_000)
	buyer.NoNulls, buyer.NullFraction = false, 0.02
	for name, rows := range map[string]int64{"bought": 3_000_000, "returned": 300_000, "reordered": 1_500_000} {
		tables.Add(catalogtest.NewTable(name, "day BIGINT, buyer BIGINT, item BIGINT, receipt BIGINT, paid BIGINT").
			SetRows(rows, true).SetStatistics("buyer", buyer).
			SetStatistics("day", between(number(36_001), number(37_825), 1825)).
			SetStatistics("item", between(number(1), number(20_000), 20_000)).
			SetStatistics("receipt", between(number(1), number(150_000), 150_000)))
	}
	tables.Add(catalogtest.NewTable("buyers", "id BIGINT, name TEXT, sponsor BIGINT").SetRows(100_000, true).
		SetStatistics("sponsor", buyer).
		SetStatistics("id", between(number(1), number(100_000), 100_000)))
	return tables
}

func optimized(t testing.TB, sql string, options Options) logical.Node {
	t.Helper()
	plan, err := bind.Query(t.Context(), sql, addEvents(testTables()))
	if err != nil {
		t.Fatal(err)
	}
	options.Check = true
	root, err := New(plan, options).Optimize(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// TestRules runs the file of each rule. "fires" demands that the rule changes
// the plan, and shows the plan as it leaves it; "rests" demands that it does
// not, and shows the final plan. Both take the flag columns, to list what scans read.
func TestRules(t *testing.T) {
	tested := map[*Rule]bool{}
	for _, rule := range rules {
		if tested[rule] {
			continue
		}
		tested[rule] = true
		t.Run(rule.Name, func(t *testing.T) {
			seen := map[string]bool{}
			datadriven.RunTest(t, filepath.Join("testdata", "rules", rule.Name),
				func(t *testing.T, d *datadriven.TestData) string {
					var after logical.Node
					final := optimized(t, d.Input,
						Options{RuntimeFilters: true, Observe: func(fired *Rule, root logical.Node) {
							if fired == rule {
								after = root
							}
						}})
					if seen[d.Cmd] = true; (after != nil) != (d.Cmd == "fires") {
						t.Errorf("%s: expected that the rule %s, in\n%s", d.Pos, d.Cmd, d.Input)
					}
					if after == nil {
						after = final
					}
					return draw(after, func(node logical.Node) string {
						if scan, ok := node.(*logical.Scan); ok && d.HasArg("columns") {
							return fmt.Sprint(" ", mapSlice(scan.Columns(), func(c expr.Column) string {
								return c.Name
							}))
						}
						return ""
					})
				})
			if !seen["fires"] || !seen["rests"] {
				t.Error("a rule needs a case where it fires, and one where it rests")
			}
		})
	}
	if files, err := os.ReadDir(filepath.Join("testdata", "rules")); err != nil || len(files) != len(tested) {
		t.Errorf("%d files for %d rules, error %v", len(files), len(tested), err)
	}
}

// TestEstimates shows how many rows each query is expected to give. "rows"
// takes one query a line, and "bounds" adds how far off its filter may be.
func TestEstimates(t *testing.T) {
	datadriven.RunTest(t, "testdata/estimates", func(t *testing.T, d *datadriven.TestData) string {
		var out strings.Builder
		for sql := range strings.Lines(d.Input) {
			root := optimized(t, sql, Options{})
			estimator := estimate.New(root)
			rows := fmt.Sprintf("%.0f", estimator.Of(root).Rows)
			if d.Cmd == "bounds" {
				fewest, most := estimator.Bounds(root)
				rows = fmt.Sprintf("%.0f ≤ %s ≤ %.0f", fewest, rows, most)
			}
			fmt.Fprintf(&out, "%-9s %s\n", rows, strings.TrimSpace(sql))
		}
		return out.String()
	})
}

// draw writes a plan as a tree, with a note on each node.
func draw(root logical.Node, note func(logical.Node) string) string {
	var nodes []logical.Node
	logical.Visit(root, func(node logical.Node) { nodes = append(nodes, node) })
	var out strings.Builder
	for i, line := range strings.Split(strings.TrimSpace(logical.Format(root)), "\n") {
		if join, ok := nodes[i].(*logical.Join); ok && join.BuildLeft {
			line += " (builds left)"
		}
		out.WriteString(line + note(nodes[i]) + "\n")
	}
	return out.String()
}
