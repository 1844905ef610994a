// Package fileset finds the files that make up a table, from a folder or a glob.
//
// It decides which names are hidden, counts each file once however many paths lead to it, and
// reads the key=value folders on the way. It knows no file format: the caller says which files are data.
package fileset

import (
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

// Set is the files of a table, in the order of their paths.
type Set struct {
	// Root is the folder that was listed, or the one in which a glob starts.
	Root  string
	Files []File
	// Fields are the table's columns, partition columns included, if a log declares them. Then no file is opened
	// before a scan needs it. Otherwise the columns are those of all files.
	Fields []catalog.Field
	// Columns says, for each of Fields, how to find it in a file.
	Columns []Column
	// TableFormat names the format of the log, such as delta. It is empty for plain files.
	TableFormat string
	// Version is the state of the log that was read, as PATH@VERSION names it. It is empty if there is none.
	Version string
	// PathColumn and PositionColumn, if set, name two more columns: each row's file, and its number there from 0.
	// If there are Fields, they end in these.
	PathColumn, PositionColumn string
	// KeyTypes has, by name in lower case, the types that the user gave to key=value folders.
	KeyTypes map[string]types.Type
	// BytesAsText says to read as text the columns of bytes that a file does not mark as text.
	BytesAsText bool
	// FirstFileDeclares says that the user vouches for the first file to have the columns of all.
	FirstFileDeclares bool
	// Filtered says that something under Root was left out although its name begins with no dot or underscore.
	// Another engine that is given Root would read more than Files.
	Filtered bool
	// Warnings are what the user should know about the choice of files.
	Warnings []string
}
