package lazy

import (
	"context"

	"github.com/daftui/daftui/planner/catalog"
)

// Storage implements catalog.Stored. It opens every file.
func (t *table) Storage(ctx context.Context) (*catalog.Storage, error) {
	opened, err := t.open(ctx, t.set.Files)
	if err != nil {
		return nil, err
	}
	storage, err := opened.(catalog.Stored).Storage(ctx)
	if err != nil || storage.Column == nil {
		return storage, err
	}
	column := func(field int) catalog.StoredColumn { return storage.Column(t.fieldIn(opened, field)) }
	return &catalog.Storage{Files: storage.Files, Column: column}, nil
}
