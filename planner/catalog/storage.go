package catalog

import (
	"context"

	"github.com/daftui/daftui/internal/types"
)

// Stored is implemented by a Table that can say how its rows lie in files.
type Stored interface {
	// Storage reads the metadata of every file, and no rows.
	Storage(ctx context.Context) (*Storage, error)
}

// Storage is a table's files.
type Storage struct {
	Files []StoredFile
	// Column describes a field or a part. It is nil for files that are not stored by columns.
	Column func(field int) StoredColumn
}

// StoredFile is one file of a table.
type StoredFile struct {
	Path string
	// Rows counts deleted ones too. It is -1 where only reading would tell.
	Bytes, Rows int64
	RowGroups   int
}

// StoredColumn is what the metadata of all files says of a column.
type StoredColumn struct {
	// RawBytes is Bytes before compression.
	Bytes, RawBytes   int64
	Encodings, Codecs []string
	// Partition says that folders or a log give its values.
	Partition bool
	// Nulls is -1 if any row group leaves it open.
	Nulls int64
	// RowGroups has those with rows, in the order of a scan.
	RowGroups []RowGroupRange
}

// RowGroupRange is a column's values in one row group, as far as a scan trusts the metadata.
type RowGroupRange struct {
	Rows int64
	// OnlyNulls rules out any value. Otherwise, if Bounded, all values but NaN lie between Low and High.
	OnlyNulls, Bounded bool
	Low, High          types.Value
}
