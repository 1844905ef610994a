package bind_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/catalog"
)

// each fills a template in for 1 to n. In it, %[1]d is the number and %[2]d the one before.
func each(template string, n int, between string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(template, i+1, i)
	}
	return strings.Join(parts, between)
}

func nested(before, inner, after string, n int) string {
	return strings.Repeat(before, n) + inner + strings.Repeat(after, n)
}

func manySubqueries(n int) string {
	return "SELECT " + each("(SELECT count(*) FROM u WHERE x < b + %[1]d)", n, ", ") + " FROM t"
}

func manyCTEs(n int) string {
	return "WITH c0 AS (FROM t), " + each("c%[1]d AS (SELECT a FROM c%[2]d)", n-1, ", ") + fmt.Sprintf(" FROM c%d", n-1)
}

func longList(n int) string { return "SELECT 1 FROM t WHERE b IN (" + each("%[1]d", n, ", ") + ")" }

func aliasChain(n int) string {
	return "SELECT b AS m0, " + each("CASE WHEN m%[2]d < 0 THEN m%[2]d ELSE m%[2]d + 1 END AS m%[1]d", n, ", ") +
		" FROM t"
}

// Bytes allocated stand in for work, since they do not depend on the machine's load.
func TestBindingGrowsWithTheQuery(t *testing.T) {
	tables := testCatalog()
	allocated := func(sql string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := bind.Query(t.Context(), sql, tables); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	allocated("SELECT abs(1)") // This loads the registry.
	nesting := func(before, after string) func(int) string {
		return func(n int) string { return "SELECT " + nested(before, "a", after, n) + " FROM t" }
	}
	for name, shape := range map[string]func(n int) string{
		"nullif":      nesting("nullif(", ", 1)"),
		"simple CASE": nesting("CASE ", " WHEN 1 THEN 2 WHEN 2 THEN 3 END"),
		"BETWEEN":     nesting("CAST(", " BETWEEN 1 AND 2 AS INTEGER)"),
		"IN":          nesting("CAST(", " IN (a, b) AS INTEGER)"),
		"max":         nesting("max(", ", a)"),
		"rows":        nesting("CAST((", ", a) < (b, b) AS INTEGER)"),
		"aliases":     aliasChain,
		"subqueries":  manySubqueries,
		"CTEs":        manyCTEs,
		"list":        func(n int) string { return longList(100 * n) },
		"columns": func(n int) string {
			keys := each("c%[1]d", 20*n, ", ")
			return "SELECT " + keys + " FROM (SELECT " + each("a + %[1]d AS c%[1]d", 20*n, ", ") + " FROM t) w " +
				"GROUP BY " + keys + " ORDER BY " + keys
		},
	} {
		if small, large := allocated(shape(10)), allocated(shape(100)); large > 25*small {
			t.Errorf("%s: %d bytes become %d at ten times the size", name, small, large)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, limit := range []struct {
		shape        func(n int) string
		within, past int
		message      string
	}{
		{func(n int) string { return "SELECT 1 FROM " + each("t t%[1]d", n, ", ") }, 500, 501, "500 tables"},
		{func(n int) string { return "SELECT 1 FROM " + each("t t%[1]d", n, " CROSS JOIN ") }, 500, 501, "500 tables"},
		{manySubqueries, 500, 501, "500 subqueries"},
		{func(n int) string { return "FROM t" + strings.Repeat(" EXCEPT FROM t", n) }, 1000, 1001, "1000 INTERSECTs"},
		{manyCTEs, 2000, 2001, "2000 queries"},
		{longList, 249_000, 250_000, "500000 names, values and signs"},
		{aliasChain, 300, 1000, "grow too large"},
	} {
		if _, err := bind.Query(t.Context(), limit.shape(limit.within), testCatalog()); err != nil {
			t.Errorf("within the limit of %s: %v", limit.message, err)
		}
		_, err := bind.Query(t.Context(), limit.shape(limit.past), testCatalog())
		if err == nil || !strings.Contains(err.Error(), limit.message) {
			t.Errorf("past the limit of %s: got %v", limit.message, err)
		}
	}
}

// cancelling cancels the query when its first table is opened.
type cancelling struct {
	catalog.Catalog
	cancel context.CancelFunc
}

func (c cancelling) Table(ctx context.Context, schema, name string) (catalog.Table, error) {
	defer c.cancel()
	return c.Catalog.Table(ctx, schema, name)
}

func TestCancellationEndsBinding(t *testing.T) {
	// Binding that went on to the end of the list would report the unknown column.
	ctx, cancel := context.WithCancel(t.Context())
	_, err := bind.Query(ctx, longList(5000)+" AND unknown_column", cancelling{testCatalog(), cancel})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkManySubqueries(b *testing.B) {
	sql, tables := manySubqueries(200), testCatalog()
	for b.Loop() {
		if _, err := bind.Query(b.Context(), sql, tables); err != nil {
			b.Fatal(err)
		}
	}
}
