// Package outline makes the part of a table's profile that metadata gives.
package outline

import (
	"context"
	"os"
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages/record"
)

// Of describes a table that is found at a path.
func Of(ctx context.Context, table catalog.Table, path string) (*record.Profile, error) {
	p := &record.Profile{
		Format: record.ProfileFormat, Version: record.Version, Status: record.Planned,
		Table: table.Name(), TableFormat: table.Format(), Path: path,
	}
	if count := table.Rows(); count.Exact {
		p.Rows = &count.Rows
	}
	storage, err := storageOf(ctx, table, path)
	if err != nil {
		return nil, err
	}
	for _, file := range storage.Files {
		p.Files = append(p.Files, record.FileProfile{
			Path: file.Path, Bytes: file.Bytes, Rows: unlessNegative(file.Rows), RowGroups: file.RowGroups,
		})
	}
	o := outliner{p, table, storage}
	for i, field := range table.Fields() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		o.add(i, []string{field.Name}, field.Type)
	}
	return p, nil
}

// storageOf takes a table that says nothing of its files to lie in the one at its path, as SQLite's do.
func storageOf(ctx context.Context, table catalog.Table, path string) (*catalog.Storage, error) {
	if stored, is := table.(catalog.Stored); is {
		return stored.Storage(ctx)
	}
	storage := &catalog.Storage{}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		storage.Files = []catalog.StoredFile{{Path: path, Bytes: info.Size(), Rows: -1}}
	}
	return storage, nil
}

func unlessNegative(count int64) *int64 {
	if count < 0 {
		return nil
	}
	return &count
}

type outliner struct {
	*record.Profile
	table   catalog.Table
	storage *catalog.Storage
}

// add describes a field, and then the fields that it has. The number is -1 for a part that the table cannot describe.
func (o outliner) add(number int, path []string, t types.Type) {
	c := record.ColumnProfile{Name: path[len(path)-1], Path: path, Type: t.String()}
	if number >= 0 && o.storage.Column != nil {
		fromFooters(&c, o.storage.Column(number), o.Rows)
	}
	for _, index := range catalog.TraitsOf(o.table).Indexes {
		if number >= 0 && index.Keys[0].Field == number && index.Where == "" {
			c.Indexes = append(c.Indexes, index.Name)
		}
	}
	o.Columns = append(o.Columns, c)
	if t.Kind != types.KindStruct {
		return
	}
	for _, field := range t.Fields() {
		part := -1
		if nested, is := o.table.(catalog.Nested); is {
			part = nested.Part(number, catalog.Path{catalog.FieldStep(field.Name)})
		}
		o.add(part, append(slices.Clip(path), field.Name), field.Type)
	}
}

func fromFooters(c *record.ColumnProfile, stored catalog.StoredColumn, rows *int64) {
	c.Storage = &record.ColumnStorage{
		Bytes: stored.Bytes, UncompressedBytes: stored.RawBytes, Encodings: stored.Encodings, Codecs: stored.Codecs,
		Partition: stored.Partition, Overlap: overlapOf(stored.RowGroups),
	}
	if rows != nil { // Footers also count the rows that a log has deleted.
		stored.Nulls = min(stored.Nulls, *rows)
	}
	c.Nulls = unlessNegative(stored.Nulls)
	isOpen := func(group catalog.RowGroupRange) bool { return !group.Bounded && !group.OnlyNulls }
	if overlap := c.Storage.Overlap; overlap != nil && !slices.ContainsFunc(stored.RowGroups, isOpen) {
		c.Min, c.Max = &overlap.Low, &overlap.High
	}
}

func spell(v types.Value) string { return figure.Excerpt(v.String()) }
