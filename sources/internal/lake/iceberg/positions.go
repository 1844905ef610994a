package iceberg

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/parquet"
)

// positionColumns are those of a file of position deletes.
var positionColumns = []fileset.Column{
	{Name: "file_path", Type: types.Text, ID: 2147483546, HasID: true, StoredAs: []string{"file_path"}},
	{Name: "pos", Type: types.BigInt, ID: 2147483545, HasID: true, StoredAs: []string{"pos"}},
}

// onlyDataFile gives the location of the data file that all of a file's position deletes are for, or "".
func (e *entry) onlyDataFile() string {
	if id := positionColumns[0].ID; e.referenced == "" && e.lower.of(id) == e.upper.of(id) {
		return e.lower.of(id).bytes
	}
	return e.referenced
}

// positionDeletes are files that list rows by the location of their data file and their number in it.
type positionDeletes struct {
	*table
	deleteFiles
	// dataFiles are those that they may apply to, by location.
	dataFiles map[string]*entry
	loaded    shared[*positionSets]
}

// positionSets has the deleted rows of each data file.
type positionSets struct {
	of       map[*entry]*roaring64.Bitmap
	account  *memory.Account
	reserved int64
}

func (s *positionSets) free() { s.account.Release(s.reserved) }

func (d *positionDeletes) open(ctx context.Context, account *memory.Account, data *entry) (fileset.DeletedRows, error) {
	sets, err := d.loaded.acquire(func() (*positionSets, error) {
		sets := &positionSets{of: map[*entry]*roaring64.Bitmap{}, account: account}
		for _, file := range d.files {
			if err := d.load(ctx, file, sets); err != nil {
				sets.free()
				return nil, tooLarge(d.name, err)
			}
		}
		return sets, nil
	})
	if err != nil {
		return nil, err
	}
	return deletedPositions{d, sets.of[data]}, nil
}

func (d *positionDeletes) load(ctx context.Context, file *entry, sets *positionSets) error {
	set := &fileset.Set{Files: []fileset.File{file.file(nil)}}
	set.Declare(positionColumns)
	table, err := parquet.OpenNow(ctx, d.store, d.name, set)
	if err != nil {
		return err
	}
	return lake.RequestAll(table).Read(ctx, table, sets.account, func(b *vector.Batch) error {
		locations, positions := b.Columns[0].Str, b.Columns[1].I64
		for row := range b.Rows {
			if b.Columns[0].IsNull(row) || b.Columns[1].IsNull(row) || positions[row] < 0 {
				return lake.Damaged(file.path, errors.New("a row has no file_path or no pos"))
			}
		}
		for first, end := 0, 0; first < b.Rows; first = end { // The rows are sorted by location.
			for end < b.Rows && locations[end] == locations[first] {
				end++
			}
			if data := d.dataFiles[locations[first]]; data != nil && data.sequence <= file.sequence {
				if err := sets.add(data, positions[first:end]); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (s *positionSets) add(data *entry, positions []int64) error {
	if s.of[data] == nil {
		s.of[data] = roaring64.New()
	}
	bitmap := s.of[data]
	before := bitmap.GetSizeInBytes()
	bitmap.AddMany(memory.View[uint64](memory.Bytes(positions)))
	// Go's slices have up to twice the room that they use.
	grown := 2 * max(int64(bitmap.GetSizeInBytes())-int64(before), 0)
	err := s.account.Reserve(grown)
	if err == nil {
		s.reserved += grown
	}
	return err
}

// deletedPositions implements fileset.DeletedRows.
type deletedPositions struct {
	group *positionDeletes
	// positions is nil if there are none.
	positions *roaring64.Bitmap
}

func (d deletedPositions) Mark(_ context.Context, first, rows int64, bits []uint64) error {
	if d.positions != nil {
		lake.MarkPositions(d.positions, first, rows, bits)
	}
	return nil
}

func (d deletedPositions) Close() { d.group.loaded.release() }
