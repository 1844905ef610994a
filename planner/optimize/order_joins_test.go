package optimize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// TestJoinOrder shows plans with their estimates. A join builds its second input, unless it says otherwise.
func TestJoinOrder(t *testing.T) {
	datadriven.RunTest(t, "testdata/join_order", func(t *testing.T, d *datadriven.TestData) string {
		root := optimized(t, d.Input, Options{RuntimeFilters: true})
		estimator := estimate.New(root)
		return draw(root, func(node logical.Node) string { return fmt.Sprintf("  ~%.0f", estimator.Of(node).Rows) })
	})
}

// joinShapes gives the conditions by which table i is joined with those before it.
var joinShapes = []struct {
	name       string
	conditions func(i int) []string
}{
	{"chain", func(i int) []string { return []string{fmt.Sprintf("t%d.k1 = t%d.k0", i-1, i)} }},
	{"star", func(i int) []string { return []string{fmt.Sprintf("t0.k%d = t%d.k0", i, i)} }},
	{"snowflake", func(i int) []string { return []string{fmt.Sprintf("t%d.k%d = t%d.k0", (i-1)/3, i, i)} }},
	{"one_key", func(i int) []string { return []string{fmt.Sprintf("t%d.k0 = t%d.k0", i-1, i)} }},
	{"cycles", func(i int) []string {
		return []string{fmt.Sprintf("t%d.k1 = t%d.k0", i-1, i), fmt.Sprintf("t%d.k%d = t%d.k2", i/2, i+2, i)}
	}},
}

// manyJoins binds a join of so many tables of different sizes, listed so that no two neighbours match.
func manyJoins(t testing.TB, count int, conditions func(int) []string) *logical.Plan {
	t.Helper()
	var columns, terms []string
	for i := range count + 2 {
		columns = append(columns, fmt.Sprintf("k%d BIGINT", i))
	}
	tables, from := catalogtest.New(), [2][]string{}
	for i := range count {
		name := fmt.Sprint("t", i)
		tables.Add(catalogtest.NewTable(name, strings.Join(columns, ", ")).SetRows(10_000_000/int64(1+i*i*7%97), true))
		if from[i%2] = append(from[i%2], name); i > 0 {
			terms = append(terms, conditions(i)...)
		}
	}
	sql := fmt.Sprintf("SELECT t0.k0 FROM %s WHERE %s", strings.Join(append(from[0], from[1]...), ", "),
		strings.Join(terms, " AND "))
	plan, err := bind.Query(t.Context(), sql, tables)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestManyTablesAreJoinedByKeys(t *testing.T) {
	for _, shape := range joinShapes {
		for _, count := range []int{13, 20, 64} {
			root, err := New(manyJoins(t, count, shape.conditions),
				Options{RuntimeFilters: true, Check: count <= 20}).Optimize(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			hashed := 0
			logical.Visit(root, func(node logical.Node) {
				if join, ok := node.(*logical.Join); ok {
					keys, _ := join.HashKeys()
					hashed += min(len(keys), 1)
				}
			})
			if hashed != count-1 {
				t.Errorf("a %s of %d tables has %d joins by key:\n%s", shape.name, count, hashed, logical.Format(root))
			}
		}
	}
}

// BenchmarkOptimizeJoins runs all rules. The aim is under 100 ms for 20 tables.
func BenchmarkOptimizeJoins(b *testing.B) {
	for _, shape := range joinShapes {
		for _, count := range []int{8, 12, 20, 64} {
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				plan := manyJoins(b, count, shape.conditions)
				for b.Loop() {
					if _, err := New(plan, Options{RuntimeFilters: true}).Optimize(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
