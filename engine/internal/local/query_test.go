package local

import (
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/stages"
)

func TestBatchesShortenOnlyForWidePlans(t *testing.T) {
	for _, c := range []struct {
		columns int
		limit   int64
		want    int
	}{{16, 32 << 20, 4096}, {64, 8 << 30, 4096}, {64, 32 << 20, 1024}, {400, 8 << 30, 512}, {5000, 32 << 20, 64}} {
		wide := &stages.Values{Operator: stages.Operator{Columns: make([]expr.Column, c.columns)}}
		if got := batchRows([]*stages.Stage{{Root: &stages.Project{Input: wide}}}, c.limit); got != c.want {
			t.Errorf("%d columns in %d bytes get batches of %d rows, want %d", c.columns, c.limit, got, c.want)
		}
	}
}
