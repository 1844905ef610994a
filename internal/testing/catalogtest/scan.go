package catalogtest

import (
	"context"

	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/catalog/generated"
)

// Scan reads the rows that the table really holds. It ignores key filters.
func (t *Table) Scan(_ context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	return generated.Scan(request, int64(len(t.data)), int64(t.TaskRows),
		func(v *vector.Vector, field int, first int64) {
			for i, row := range t.data[first:][:v.Len()] {
				v.Set(i, row[field])
			}
		}), nil
}
