// Package catalog describes tables to the planner and to the engine: their
// columns and statistics, and how a scan of one is cut into tasks.
// It is not offered to other programs.
package catalog

import (
	"context"

	"github.com/daftui/daftui/internal/types"
)

// Catalog is the tables as one query sees them: one committed state of each
// database, and one listing of each folder, until Close.
type Catalog interface {
	// Table finds a table without regard to letter case; schema may be empty.
	// It gives nil and no error if there is none. A table is passed through Typed before it is read.
	Table(ctx context.Context, schema, name string) (Table, error)
	// Names lists the tables, for suggestions.
	Names() []string
	// Function opens a table function such as read_parquet or read_sql. It
	// gives nil and no error if there is none of that name.
	Function(ctx context.Context, name string, args []types.Value, named map[string]types.Value) (Table, error)
	// Warnings lists what the user should know about the data read so far.
	Warnings() []string
	Close() error
}

// ReadFile is the Function that FROM 'path' calls. It reads the file in whichever format it has.
const ReadFile = "a path in single quotes"

// Table is a table or a view. Its methods are safe for concurrent use.
type Table interface {
	Name() string
	// Format is "parquet", "sqlite", "csv", "json", that of a table's log, or the name of a generator.
	Format() string
	Fields() []Field
	// Rows is the table's size, from metadata alone.
	Rows() RowCount
	// Statistics describes one field, from metadata alone. It is for estimates:
	// nothing but NoNulls may decide an answer.
	Statistics(field int) Statistics
	// Scan cuts a read of the table into tasks. It reads no rows of a Parquet file.
	Scan(ctx context.Context, request ScanRequest) (Scan, error)
}

// Field is a column of a table.
type Field struct {
	Name string
	Type types.Type

	// The rest is set only for SQLite's columns.
	Affinity Affinity
	// Collation is the declared one in lower case, such as nocase. It is empty for comparison by bytes.
	Collation string
	// RowID marks the rowid. In a reading AsStored, a table that has no column for it gets one more field at the end,
	// which is Hidden: * leaves it out.
	RowID, Hidden bool
	// WholeIsInteger marks a DOUBLE, read AsStored, that stands for both integers and reals, as in prices of 14 and
	// 0.99. A value is stored as an integer exactly if it is whole.
	WholeIsInteger bool
}

// RowCount is a number of rows, which may be a guess.
type RowCount struct {
	Rows  int64
	Exact bool
}

// Statistics is what is known about a column. Zero values mean "not known".
type Statistics struct {
	Min, Max *types.Value
	// NoNulls is a promise; NullFraction is an estimate.
	NoNulls      bool
	NullFraction float64
	Distinct     float64
	// Sorted says that values ascend, or nearly, in the order of a scan.
	Sorted bool
	// Width is the mean number of bytes in a text value.
	Width float64
}
