package fileset

// This file has what only a table's log can say about its files.

import (
	"context"
	"fmt"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

// Column is a column that a log declares, or a node of a nested one. A file that lacks it gives NULL, or the value
// in its Partition.
type Column struct {
	Name string
	Type types.Type
	// ID, if HasID, is the field id by which the column is found. Then only nodes without an id are found by name.
	ID    int32
	HasID bool
	// StoredAs are the names that the column may have in a file.
	StoredAs []string
	// Children are a struct's fields, a list's element, or a map's key and value. The last two kinds are found by
	// their places.
	Children []Column
}

// Declare sets Fields and Columns.
func (s *Set) Declare(columns []Column) {
	s.Columns, s.Fields = columns, make([]catalog.Field, len(columns))
	for i, c := range columns {
		s.Fields[i] = catalog.Field{Name: c.Name, Type: c.Type}
	}
}

// PlaceFields gives the fields of PositionColumn and PathColumn, as far as those are set.
func (s *Set) PlaceFields() (fields []catalog.Field) {
	if s.PositionColumn != "" {
		fields = append(fields, catalog.Field{Name: s.PositionColumn, Type: types.BigInt})
	}
	if s.PathColumn != "" {
		fields = append(fields, catalog.Field{Name: s.PathColumn, Type: types.Text})
	}
	return fields
}

// PlaceTaken is the error for one of those whose name a table already has.
func PlaceTaken(table, name string) error {
	return fmt.Errorf("%s already has a column %q; give the option another name for it, as in filename = 'file'",
		table, name)
}

// Statistics describes a file's rows, the deleted ones included. It serves only to skip files, and for estimates.
type Statistics struct {
	// Rows is -1 if it is not known.
	Rows int64
	// Column describes one of Set.Fields, by its number. It decodes the log's entry at each call, as a query asks
	// about few columns. It is safe for concurrent use.
	Column func(field int) Bounds
}

// Bounds describes a column in one file.
type Bounds struct {
	// Every value but NULL and NaN lies between Min and Max, which have the column's type. They count only together.
	Min, Max *types.Value
	// Nulls is -1 if it is not known. Only none and all can be relied on.
	Nulls int64
	// MayHold, if set, is false of a value that is not in the file, such as one of another hash bucket.
	// The value has the column's type, and is not NULL.
	MayHold func(types.Value) bool
}

// Deletions are the rows that are no longer part of a file's table.
type Deletions interface {
	// Count is how many there are, or -1 if only reading can tell.
	Count() int64
	// Open loads them for one reader, whose memory comes from account.
	Open(ctx context.Context, account *memory.Account) (DeletedRows, error)
}

// DeletedRows are a file's Deletions as one reader holds them.
type DeletedRows interface {
	// Mark sets bit i if row first+i of the file is deleted, for each i below rows.
	Mark(ctx context.Context, first, rows int64, bits []uint64) error
	Close()
}
