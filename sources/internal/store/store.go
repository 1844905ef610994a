// Package store reads files where they live. It knows no file format.
//
// A path is a local one or a URL, spelled as the user wrote it. A reader pins one version of each file,
// so that a file which is replaced meanwhile gives an error, and never rows made from two versions.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// Store lists and reads files. It is safe for concurrent use. Its errors are of type *Error, or the context's.
type Store interface {
	// Stat describes a file or a folder. If there is neither, the error wraps fs.ErrNotExist.
	Stat(ctx context.Context, path string) (Info, error)
	// List gives the files and folders directly inside a folder, hidden ones too, in the order of their names.
	List(ctx context.Context, folder string) ([]Info, error)
	// Open opens the version of a file that it is given. Without a Version, it opens the current one.
	Open(ctx context.Context, file Info) (File, error)
}

// Seeker is a store that can begin a listing in the middle of a folder.
type Seeker interface {
	// ListAfter is List, but may leave out the names up to one.
	ListAfter(ctx context.Context, folder, name string) ([]Info, error)
}

// Info describes a file or a folder. Open needs only Path. Each other field can save it a request.
type Info struct {
	Path     string
	IsFolder bool
	// Size is 0 if it is not known.
	Size     int64
	Modified time.Time
	Version  Version
}

// Version tells one state of a file from another. The zero value stands for whichever is current.
type Version struct {
	// A local file has the first two, and a remote one the last.
	modified int64
	inode    uint64
	tag      string
}

// File is one version of a file. It is safe for concurrent use.
type File interface {
	// Info has the file's size. After the first read it has the version too, with which Open finds it again.
	Info() Info
	// ReadAt fills p, or fails. If the file is no longer the same, the error wraps ErrChanged.
	ReadAt(ctx context.Context, p []byte, offset int64) error
	Close()
}

// MostRequests is how many requests a client has in flight at most.
const MostRequests = 64

// ErrChanged says that a file is no longer the version that was pinned.
var ErrChanged = errors.New("changed while it was being read; run the query again")

// Error is a fault in reaching a file, as opposed to one in its content. It names the file.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string {
	if errors.Is(e.Err, ErrChanged) {
		return fmt.Sprintf("%s %v", e.Path, e.Err)
	}
	return fmt.Sprintf("cannot read %s: %v", e.Path, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// CannotRead is the error for a path that could not be reached. It names the path once.
func CannotRead(path string, err error) error {
	if pathError, is := errors.AsType[*fs.PathError](err); is {
		err = pathError.Err
	}
	return &Error{path, err}
}
