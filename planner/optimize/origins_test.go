package optimize

import (
	"fmt"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/planner/logical"
)

// TestOrigins shows the optimized plan with the CTE and the text that each node points at.
func TestOrigins(t *testing.T) {
	datadriven.RunTest(t, "testdata/origins", func(t *testing.T, d *datadriven.TestData) string {
		plan := bound(t, d.Input)
		root, err := New(plan, Options{Check: true}).Optimize(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return draw(root, func(node logical.Node) string {
			from, note := plan.IDs.Origins.Get(logical.Origins(node)...), "  ←"
			if from.CTE != "" {
				note += " in " + from.CTE
			}
			for _, span := range from.Spans {
				note += fmt.Sprintf(" «%s»", d.Input[span.Offset:span.End()])
			}
			return note
		})
	})
}
