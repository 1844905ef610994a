package parquet

import (
	"context"
	"errors"

	"github.com/daftui/daftui/planner/catalog"
)

func (t *table) Statistics(int) catalog.Statistics { return catalog.Statistics{} }

func (t *table) Scan(context.Context, catalog.ScanRequest) (catalog.Scan, error) {
	return nil, errors.New("rows of Parquet files cannot be read yet")
}
