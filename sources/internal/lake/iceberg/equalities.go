package iceberg

// An equality delete removes each older row that has its values in some columns, the key. NULL equals NULL there.
// All the files with the same key columns go into one hash table, which has for each key the sequence number of its
// newest delete. So a row takes one lookup, however many delete files there are.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/parquet"
)

// equalityDeletes are files of deleted keys, which have the same key columns.
type equalityDeletes struct {
	*table
	deleteFiles
	ids []int32
	// keys has a column for each id. For a field of a struct it is the struct, and paths leads from that to the field.
	keys   []fileset.Column
	paths  []catalog.Path
	loaded shared[*keyTable]
}

func (t *table) newEqualityDeletes(ids []int32) (*equalityDeletes, error) {
	if len(ids) == 0 {
		return nil, errors.New("they name no columns")
	}
	d := &equalityDeletes{table: t, ids: ids}
	for _, id := range ids {
		key, path, found := findField(t.columns, id)
		// A delete goes on applying after its column is dropped.
		for i := len(t.Schemas) - 1; i >= 0 && !found; i-- {
			columns, err := t.fields(gjson.ParseBytes(t.Schemas[i]))
			if err != nil {
				return nil, err
			}
			key, path, found = findField(columns, id)
		}
		if !found {
			return nil, fmt.Errorf("no schema has a column with the id %d", id)
		}
		key.Name = fmt.Sprintf("%s (field %d)", key.Name, id)
		d.keys, d.paths = append(d.keys, key), append(d.paths, path)
	}
	return d, nil
}

// findField gives the column that is or holds the field with an id, and the path from that to the field.
func findField(columns []fileset.Column, id int32) (_ fileset.Column, _ catalog.Path, found bool) {
	for _, c := range columns {
		if c.ID == id {
			return c, nil, true
		}
		if c.Type.Kind != types.KindStruct {
			continue
		}
		if field, path, found := findField(c.Children, id); found {
			return c, slices.Insert(path, 0, catalog.FieldStep(field.Name)), true
		}
	}
	return fileset.Column{}, nil, false
}

// keyReader reads the keys of a data file or a delete file.
type keyReader struct {
	table   catalog.Table
	account *memory.Account
	// request asks for the key's columns, and then for the row's position.
	request lake.Request
	keys    []byte
	warmed  uint64
}

func (d *equalityDeletes) readKeys(ctx context.Context, account *memory.Account, file *entry) (*keyReader, error) {
	set := &fileset.Set{Files: []fileset.File{file.file(d.keys)}, PositionColumn: "position"}
	set.Declare(d.keys)
	table, err := parquet.OpenNow(ctx, d.store, d.name, set)
	if err != nil {
		return nil, err
	}
	r := &keyReader{table: table, account: account}
	for i, key := range d.keys {
		field := i
		if d.paths[i] != nil {
			field = table.(catalog.Nested).Part(i, d.paths[i])
		}
		r.request.Add(field, key.Name, d.paths[i].Type(key.Type))
	}
	r.request.Add(len(d.keys), set.PositionColumn, types.BigInt)
	return r, nil
}

// each passes each row's key, the hash of that, and its position to use, which will look it up in a table.
func (r *keyReader) each(
	ctx context.Context, in *keyTable, use func(key []byte, hash uint64, position int64) error,
) error {
	const step = 64
	var hashes [step]uint64
	var ends [step + 1]int
	appenders := make([]vector.ItemAppender, r.request.Output-1)
	return r.request.Read(ctx, r.table, r.account, func(b *vector.Batch) error {
		for i := range appenders {
			appenders[i] = b.Columns[i].ItemAppender()
		}
		for first := 0; first < b.Rows; first += step {
			positions, keys := b.Columns[len(appenders)].I64[first:min(first+step, b.Rows)], r.keys[:0]
			for i := range positions {
				for column, appendItem := range appenders {
					keys = appendItem(keys, b.Columns[column], first+i, first+i+1)
				}
				hashes[i], ends[i+1] = xxh3.Hash(keys[ends[i]:]), len(keys)
			}
			r.keys, r.warmed = keys, in.warm(hashes[:len(positions)])
			for i, position := range positions {
				if err := use(keys[ends[i]:ends[i+1]], hashes[i], position); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (d *equalityDeletes) load(ctx context.Context, account *memory.Account) (*keyTable, error) {
	deleted := &keyTable{account: account}
	for _, file := range d.files {
		keys, err := d.readKeys(ctx, account, file)
		if err == nil {
			err = keys.each(ctx, deleted, func(key []byte, hash uint64, _ int64) error {
				return deleted.add(key, hash, file.sequence)
			})
		}
		if err != nil {
			deleted.free()
			return nil, tooLarge(d.name, err)
		}
	}
	return deleted, nil
}

func (d *equalityDeletes) open(ctx context.Context, account *memory.Account, data *entry) (fileset.DeletedRows, error) {
	keys, err := d.readKeys(ctx, account, data)
	if err != nil {
		return nil, err
	}
	deleted, err := d.loaded.acquire(func() (*keyTable, error) { return d.load(ctx, account) })
	if err != nil {
		return nil, err
	}
	return deletedKeys{d, deleted, keys, data.sequence}, nil
}

// deletedKeys implements fileset.DeletedRows. It reads a data file's keys apart from the query's own scan, which
// need not have those columns.
type deletedKeys struct {
	group    *equalityDeletes
	deleted  *keyTable
	keys     *keyReader
	sequence int64
}

func (d deletedKeys) Mark(ctx context.Context, first, rows int64, bits []uint64) error {
	request := &d.keys.request
	request.Filters = nil
	request.Keep(request.Output-1, expr.OpGe, types.IntValue(first))
	request.Keep(request.Output-1, expr.OpLt, types.IntValue(first+rows))
	return d.keys.each(ctx, d.deleted, func(key []byte, hash uint64, position int64) error {
		if i := position - first; d.deleted.newest(key, hash) > d.sequence {
			bits[i>>6] |= 1 << (i & 63)
		}
		return nil
	})
}

func (d deletedKeys) Close() { d.group.loaded.release() }
