package bind_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/tpch"
)

func testCatalog() *catalogtest.Catalog {
	c := catalogtest.TPCH(1)
	c.Add(catalogtest.NewTable("t", "a INTEGER, b BIGINT, c TEXT"))
	c.Add(catalogtest.NewTable("u", "a INTEGER, x BIGINT, y DECIMAL(10,2)"))
	c.Add(catalogtest.NewTable("Order Details", "OrderID BIGINT, Unit Price DOUBLE, Day DATE"))
	return c
}

// TestFiles runs testdata. "plan" prints the plan, "origins" where its nodes came from, and "columns"
// the result's names and types. All print a fault with the text that it points at.
func TestFiles(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "each" {
				var out strings.Builder
				for sql := range strings.Lines(d.Input) {
					sql = strings.TrimSpace(sql)
					fmt.Fprintf(&out, "%s\n  %s\n", sql, describe(t, sql, "columns"))
				}
				return out.String()
			}
			return describe(t, d.Input, d.Cmd)
		})
	})
}

func describe(t *testing.T, sql, command string) string {
	t.Helper()
	plan, err := bind.Query(t.Context(), sql, testCatalog())
	if fault := (*sqlerr.Error)(nil); errors.As(err, &fault) {
		if fault.Offset == sqlerr.NoPlace {
			return fmt.Sprintf("error: %v", fault)
		}
		return fmt.Sprintf("error at «%s»: %v", sql[fault.Offset:fault.Offset+fault.Length], fault)
	} else if err != nil {
		t.Fatal(err)
	}
	checkPlan(t, plan)
	if command == "plan" {
		return logical.Format(plan.Root)
	}
	if command == "origins" {
		return formatOrigins(sql, plan)
	}
	var columns []string
	for _, column := range plan.Output {
		columns = append(columns, column.Name+" "+column.Type.String())
	}
	return strings.Join(columns, ", ")
}

// formatOrigins prints each node with the text that it came from, then that of its conditions and values.
func formatOrigins(sql string, plan *logical.Plan) string {
	var out strings.Builder
	var print func(n logical.Node, indent string)
	print = func(n logical.Node, indent string) {
		own := plan.IDs.Origins.Get(logical.OriginOf(n))
		fmt.Fprintf(&out, "%s%s", indent, strings.TrimPrefix(fmt.Sprintf("%T", n), "*logical."))
		if with, isWith := n.(*logical.With); isWith && with.Materialized {
			out.WriteString(" materialized")
		}
		if own.CTE != "" {
			out.WriteString(" in " + own.CTE)
		}
		if own.Alias != "" {
			out.WriteString(" as " + own.Alias)
		}
		for i, id := range logical.Origins(n) {
			if i > 0 && id == logical.OriginOf(n) {
				continue
			}
			out.WriteString([]string{":", " +"}[min(i, 1)])
			for _, span := range plan.IDs.Origins.Get(id).Spans {
				out.WriteString(" «" + strings.ReplaceAll(sql[span.Offset:span.End()], "\n", " ") + "»")
			}
		}
		out.WriteString("\n")
		for _, child := range n.Children() {
			print(child, indent+"  ")
		}
	}
	print(plan.Root, "")
	return out.String()
}

// checkPlan demands that each column is made once, and that each node reads only its inputs' columns.
func checkPlan(t testing.TB, plan *logical.Plan) {
	t.Helper()
	made := map[expr.ColumnID]bool{}
	logical.Visit(plan.Root, func(n logical.Node) {
		var inputs logical.ColumnSet
		for _, child := range n.Children() {
			inputs = inputs.WithColumns(child.Columns()...)
		}
		for _, e := range logical.OwnExprs(n) {
			if !inputs.Covers(e) {
				t.Fatalf("%s reads a column that its input lacks, in\n%s", e, logical.Format(plan.Root))
			}
		}
		for _, column := range n.Columns() {
			if !inputs.Has(column.ID) && made[column.ID] {
				t.Fatalf("%s is made twice, in\n%s", column.Name, logical.Format(plan.Root))
			}
			made[column.ID] = made[column.ID] || !inputs.Has(column.ID)
		}
	})
	for _, column := range plan.Output {
		if expr.Position(plan.Root.Columns(), column.ID) < 0 {
			t.Fatalf("the root lacks %s, in\n%s", column.Name, logical.Format(plan.Root))
		}
	}
}

func TestTPCHNeedsNoGeneralUnnesting(t *testing.T) {
	for n := 1; n <= tpch.QueryCount; n++ {
		sql, err := tpch.Query(n, 1)
		if err != nil {
			t.Fatal(err)
		}
		plan := describe(t, sql, "plan")
		if strings.HasPrefix(plan, "error") || strings.Contains(plan, "outer rows") {
			t.Errorf("Q%d binds to\n%s", n, plan)
		}
	}
}
