package kernel_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/testing/vectortest"
	"github.com/daftui/daftui/internal/types"
)

func TestThresholdKeepsExactlyTheValuesUpToItsTightest(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		typ := rapid.SampledFrom([]types.Type{types.BigInt, types.Double, types.Text}).Draw(r, "type")
		draw := vectortest.Batch([]types.Type{typ}, 20)
		bounds, column := draw.Draw(r, "bounds").Columns[0], draw.Draw(r, "values").Columns[0]
		threshold := &kernel.Threshold{
			Descending: rapid.Bool().Draw(r, "descending"), NullsFirst: rapid.Bool().Draw(r, "nulls first"),
		}
		var given []types.Value
		for row := range bounds.Len() {
			if !bounds.IsNull(row) {
				given = append(given, bounds.Value(row))
				threshold.Tighten(bounds.Value(row))
			}
		}
		kept := threshold.Select(column, nil)
		for row := range column.Len() {
			value, isKept := column.Value(row), slices.Contains(kept, int32(row))
			if value.Null {
				if threshold.NullsFirst && !isKept {
					r.Fatalf("dropped a NULL that comes first")
				}
				continue
			}
			past := slices.ContainsFunc(given, func(bound types.Value) bool {
				if threshold.Descending {
					return types.Compare(value, bound) < 0
				}
				return types.Compare(value, bound) > 0
			})
			if isKept == past || threshold.Excludes(value, value) != past {
				r.Fatalf("%v under %v: kept is %v", value, given, isKept)
			}
		}
	})
}
