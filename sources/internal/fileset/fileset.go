// Package fileset finds the files that make up a table, from a folder or a glob.
//
// It decides which names are hidden, counts each file once however many paths lead to it, and
// reads the key=value folders on the way. It knows no file format: the caller says which files are data.
package fileset

import (
	"context"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/store"
)

// Format tells the data files of a table from the other files around them.
type Format struct {
	// Named reports whether a name promises a data file. Such a file is listed without being
	// opened, so that a damaged one becomes an error, and not a table with rows missing.
	Named func(name string) bool
	// Sniff reports whether a regular file of any other name holds data.
	Sniff func(path string) (bool, error)
}

// File is one file of a table.
type File struct {
	Path string
	// Size and Version are what the listing or the log said, or zero.
	Size    int64
	Version store.Version
	// Partition has the key=value folders that lead to the file, outermost first, or the values that a log gives.
	Partition []KeyValue
	// Statistics are what a log says of the file's rows, or nil.
	Statistics *Statistics
	// Deleted are the rows that a log has removed from the file, or nil.
	Deleted Deletions
}

// Info is what a store needs to open the file.
func (f File) Info() store.Info { return store.Info{Path: f.Path, Size: f.Size, Version: f.Version} }

// Statistics describes a file's rows, the deleted ones included. It serves only to skip files, and for estimates.
type Statistics struct {
	// Rows is -1 if it is not known.
	Rows int64
	// Columns is by the names in Set.Fields. It may lack any.
	Columns map[string]Bounds
}

// Bounds describes a column in one file.
type Bounds struct {
	// Every value but NULL and NaN lies between Min and Max, which have the column's type. They count only together.
	Min, Max *types.Value
	// Nulls is -1 if it is not known.
	Nulls int64
}

// Deletions are the rows that are no longer part of a file's table.
type Deletions interface {
	// Count is how many there are, or -1 if only Load can tell.
	Count() int64
	// Load gives their positions in the file, from 0 and ascending.
	Load(ctx context.Context) ([]int64, error)
}

// Set is the files of a table, in the order of their paths.
type Set struct {
	// Root is the folder that was listed, or the one in which a glob starts.
	Root  string
	Files []File
	// Fields are the table's columns, partition columns included, if a log declares them. Then no file is opened
	// before a scan needs it. Otherwise the columns are those of all files.
	Fields []catalog.Field
	// Filtered says that something under Root was left out although its name begins with no dot or underscore.
	// Another engine that is given Root would read more than Files.
	Filtered bool
	// Warnings are what the user should know about the choice of files.
	Warnings []string
}
