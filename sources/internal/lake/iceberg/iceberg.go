// Package iceberg reads the metadata of an Apache Iceberg table, of format version 1 or 2.
//
// A metadata file has the schemas, the partition specs and the snapshots. A snapshot lists manifests, and those list
// the data files and the delete files.
package iceberg

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// table is one metadata file, and the schema by which a snapshot of it is read.
type table struct {
	*metadata
	store store.Store
	// name is the path that the user gave. Root is the table's folder, or empty if that is not known.
	name, root string

	columns []fileset.Column
	// storedAs is the name mapping, by field id.
	storedAs map[int32][]string
	// avroSchemas holds each Avro schema that has been parsed, by its text.
	avroSchemas sync.Map
}

// Read lists the files of a table at a version. The path is that of its folder, or of a metadata file.
func Read(ctx context.Context, from store.Store, path string, at lake.Version) (*fileset.Set, error) {
	t := &table{store: from, name: path}
	set := &fileset.Set{Root: path, TableFormat: fileset.Iceberg, Filtered: true}
	var err error
	if set.Warnings, err = t.findMetadata(ctx, at); err != nil {
		return nil, err
	}
	snapshot, schemaID, err := t.snapshotAt(at)
	if err != nil {
		return nil, err
	}
	if err := t.readSchema(schemaID); err != nil {
		return nil, err
	}
	if set.Declare(t.columns); snapshot == nil {
		return set, nil
	}
	set.Version = strconv.FormatInt(snapshot.ID, 10)
	entries, err := t.readManifests(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	set.Files, err = t.dataFiles(entries)
	return set, err
}

func (t *table) dataFiles(entries []*entry) ([]fileset.File, error) {
	// The files of a partition stay together, so that its deletes are loaded once.
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(strings.Compare(a.scope, b.scope), strings.Compare(a.location, b.location))
	})
	deletes, err := t.indexDeletes(entries)
	if err != nil {
		return nil, err
	}
	var files []fileset.File
	for _, e := range entries {
		if e.content == contentData {
			file := e.file(t.columns)
			column := func(field int) fileset.Bounds { return e.bounds(t.columns, field) }
			file.Statistics, file.Deleted = &fileset.Statistics{Rows: e.rows, Column: column}, deletes.of(e)
			files = append(files, file)
		}
	}
	return files, nil
}

// locate gives the path of a file that the table lists. Iceberg writes paths in full, so those of a table that was
// moved or copied lead to its old place. Whatever lay inside the table's location is taken from the table's folder.
func (t *table) locate(location string) (string, error) {
	inside, isInside := strings.CutPrefix(lake.Normal(location), lake.Normal(t.Location)+"/")
	if isInside && t.root != "" {
		return store.Join(t.root, inside), nil
	}
	return lake.Outside(t.name, location)
}
