package parquet

import (
	"context"
	"maps"
	"slices"

	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/store"
)

// Storage implements catalog.Stored.
func (t *table) Storage(context.Context) (*catalog.Storage, error) {
	storage := &catalog.Storage{Column: t.storageOf}
	for _, f := range t.files {
		storage.Files = append(storage.Files, catalog.StoredFile{
			Path: store.WithoutQuery(f.Path), Bytes: f.Size, Rows: f.footer.Rows, RowGroups: len(f.footer.RowGroups),
		})
	}
	return storage, nil
}

func (t *table) storageOf(field int) catalog.StoredColumn {
	c := t.field(field)
	s := catalog.StoredColumn{Partition: c.partitionKey >= 0}
	var spare vector.Vector
	var encodings format.EncodingSet
	codecs, nullsKnown := map[string]bool{}, true
	for _, f := range t.files {
		stored := f.stored(c)
		for i := range f.footer.RowGroups {
			group := &f.footer.RowGroups[i]
			if group.Rows == 0 {
				continue
			}
			for chunk := range stored.chunks(group) {
				s.Bytes, s.RawBytes = s.Bytes+plausible(chunk.Bytes), s.RawBytes+plausible(chunk.RawBytes)
				encodings, codecs[chunk.Codec.String()] = encodings|chunk.Encodings, true
			}
			values := f.recorded(c, group, &spare)
			s.RowGroups = append(s.RowGroups, catalog.RowGroupRange{
				Rows: group.Rows, OnlyNulls: !values.MayBeValue,
				Bounded: values.Bounded, Low: values.Low, High: values.High,
			})
			switch {
			case !values.MayBeValue:
				s.Nulls += group.Rows
			case !values.MayBeNull:
			case stored != nil && stored.plan == nil && stored.node != nil && group.Chunks[stored.node.Leaf].Nulls >= 0:
				s.Nulls += min(group.Chunks[stored.node.Leaf].Nulls, group.Rows)
			default:
				nullsKnown = false
			}
		}
	}
	if s.Encodings, s.Codecs = encodings.Names(), slices.Sorted(maps.Keys(codecs)); !nullsKnown {
		s.Nulls = -1
	}
	return s
}
