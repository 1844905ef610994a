// Package fileset finds the files that make up a table, from a folder or a glob.
//
// It decides which names are hidden, counts each file once however many paths lead to it, and
// reads the key=value folders on the way. It knows no file format: the caller says which files are data.
package fileset

import (
	"errors"
	"fmt"
	"io/fs"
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
	// Partition has the key=value folders that lead to the file, outermost first.
	Partition []KeyValue
}

// Set is the files of a table, in the order of their paths.
type Set struct {
	// Root is the folder that was listed, or the one in which a glob starts.
	Root  string
	Files []File
	// Filtered says that something under Root was left out although its name begins with no dot or underscore.
	// Another engine that is given Root would read more than Files.
	Filtered bool
	// Warnings are what the user should know about the choice of files.
	Warnings []string
}

// CannotRead is the error for a path that the system would not let us read. It names the path once.
func CannotRead(path string, err error) error {
	if pathError, is := errors.AsType[*fs.PathError](err); is {
		err = pathError.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
