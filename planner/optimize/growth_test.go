package optimize

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/logical"
)

// each joins n copies of a text, in which # is the copy's number from 1, and @ the number before.
func each(n int, text, between string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(text)
	}
	return strings.Join(parts, between)
}

func cteChain(n int, next string) string {
	return fmt.Sprintf("WITH c0 AS (SELECT a, b FROM t), %s SELECT count(*) FROM c%d",
		each(n, "c# AS ("+next+")", ", "), n)
}

// longQueries are shapes of SQL that can be written at any length.
var longQueries = map[string]func(n int) string{
	"filtered readers": func(n int) string {
		return cteChain(n, "SELECT * FROM c@ WHERE a % 2 = 0 UNION ALL SELECT * FROM c@ WHERE a % 2 = 1")
	},
	"readers with other filters": func(n int) string {
		return cteChain(n, "SELECT * FROM c@ WHERE a % (# + 1) = 0 UNION ALL SELECT * FROM c@ WHERE a % 1# = 1")
	},
	"joined CTEs": func(n int) string {
		return cteChain(n, "SELECT a, x AS b FROM c@ JOIN u ON a = k WHERE b > #")
	},
	"doubling projections": func(n int) string { return cteChain(n, "SELECT a, b + b AS b FROM c@ WHERE b > #") },
	"EXISTS": func(n int) string {
		return "SELECT count(*) FROM t WHERE " + each(n, "EXISTS (SELECT 1 FROM u WHERE k = a AND x <> -#)", " AND ")
	},
	"subqueries": func(n int) string {
		return "SELECT " + each(n, "(SELECT count(*) FROM u WHERE k < a + #)", ", ") + " FROM t"
	},
	"star": func(n int) string {
		return "SELECT count(*) FROM t " + each(n, "JOIN u u# ON u#.k = (a + #) % 25", " ")
	},
	"one key": func(n int) string {
		return "SELECT max(u0.y) FROM u u0 " + each(n, "JOIN u u# ON u#.k = u@.k AND u#.k > -#", " ")
	},
	"left joins": func(n int) string { return "SELECT * FROM t " + each(n, "LEFT JOIN u u# ON u#.k = a + #", " ") },
	"EXCEPT":     func(n int) string { return each(n, "SELECT k FROM u WHERE x = #", " EXCEPT ") },
	"UNION ALL": func(n int) string {
		return each(n, "SELECT c, sum(b) FROM t WHERE a = # GROUP BY c", " UNION ALL ")
	},
	"AND": func(n int) string { return "SELECT a FROM t WHERE " + each(10*n, "b + a <> #", " AND ") },
	"OR": func(n int) string {
		return "SELECT a FROM t, u WHERE " + each(10*n, "(a = k AND b > # AND x = #)", " OR ")
	},
}

func bound(t testing.TB, sql string) *logical.Plan {
	t.Helper()
	plan, err := bind.Query(t.Context(), sql, testTables())
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestPlansGrowWithTheQuery(t *testing.T) {
	for name, sql := range longQueries {
		size := func(n int) int { return len(logical.Format(optimized(t, sql(n), Options{RuntimeFilters: true}))) }
		// Indentation alone grows by the square of the depth.
		if small, large := size(15), size(45); large > 10*small {
			t.Errorf("%s: a plan of %d bytes becomes one of %d at three times the length", name, small, large)
		}
	}
}

// Bytes allocated stand in for work, since they do not depend on the machine's load.
func TestWorkGrowsWithALongChain(t *testing.T) {
	for name, sql := range map[string]func(n int) string{
		"filtered steps": func(n int) string { return cteChain(n, "SELECT a, b + 1 AS b FROM c@ WHERE b > 0") },
		"EXCEPT ALL":     func(n int) string { return each(n, "SELECT k FROM u WHERE x = #", " EXCEPT ALL ") },
	} {
		allocated := func(n int) uint64 {
			var before, after runtime.MemStats
			optimizer := New(bound(t, sql(n)), Options{})
			runtime.ReadMemStats(&before)
			if _, err := optimizer.Optimize(t.Context()); err != nil {
				t.Fatal(err)
			}
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		// A cube would give 64 times as much.
		if small, large := allocated(100), allocated(400); large > 20*small {
			t.Errorf("%s: %d bytes become %d at four times the length", name, small, large)
		}
	}
}

func TestACancelledOptimizerRunsNoRule(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	fired := 0
	options := Options{Observe: func(*Rule, logical.Node) { fired++; cancel() }}
	_, err := New(bound(t, longQueries["star"](20)), options).Optimize(ctx)
	if !errors.Is(err, context.Canceled) || fired != 1 {
		t.Errorf("%d rules fired, and the error is %v", fired, err)
	}
}

func BenchmarkOptimizeLongQueries(b *testing.B) {
	for name, sql := range longQueries {
		for _, n := range []int{20, 200} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				plan := bound(b, sql(n))
				for b.Loop() {
					if _, err := New(plan, Options{RuntimeFilters: true}).Optimize(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
