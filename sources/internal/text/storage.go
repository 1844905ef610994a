package text

import (
	"context"

	"github.com/daftui/daftui/planner/catalog"
)

// Storage implements catalog.Stored.
func (t *table) Storage(context.Context) (*catalog.Storage, error) {
	storage, rows := &catalog.Storage{}, map[*file]int64{}
	for _, p := range t.pieces {
		rows[p.file] += p.rows
	}
	for _, f := range t.source.files {
		storage.Files = append(storage.Files, catalog.StoredFile{Path: f.path(), Bytes: f.info.Size, Rows: rows[f]})
	}
	return storage, nil
}
