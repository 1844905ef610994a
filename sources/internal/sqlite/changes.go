package sqlite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

var errOverwritten = errors.New("the file was overwritten while it was being read; run the query again")

// checkUnchanged fails if the rows that were read may be from different states. Locks hold off only SQLite's own
// writers, and not cp. Conn is the connection that read the rows, or nil for a check that must not wait for one.
func (a *access) checkUnchanged(conn *capi.Conn) error {
	if a.frozen != nil && isOverwritten(a.path, a.frozen) {
		return errOverwritten
	}
	if a.checkpoints != nil && conn != nil && a.checkpoints.isOverwritten(a.path, conn) {
		return errOverwritten
	}
	for path, was := range a.watched {
		if !isAsItWas(statOrNil(path), was) {
			return fmt.Errorf("another program changed the database while it was being read; run the query again, "+
				"or run it as the file's owner with write access to it and to %s, so that locks can be taken",
				filepath.Dir(path))
		}
	}
	return nil
}

// isAsItWas reports whether a file has not been written to.
func isAsItWas(now, was os.FileInfo) bool {
	return now != nil && now.Size() == was.Size() && now.ModTime().Equal(was.ModTime())
}

// isOverwritten reports whether a file was written in place. Another that took its name is not the one being read.
func isOverwritten(path string, was os.FileInfo) bool {
	now := statOrNil(path)
	return now != nil && os.SameFile(now, was) && !isAsItWas(now, was)
}

// checkpointWatch tells a checkpoint of a WAL database from an overwrite.
//
// SQLite writes to such a file only in a checkpoint. Before its first write a checkpoint notes in the -shm file
// how far it will go, and after its last, how far it went. While the two marks are equal and stay the same, no
// checkpoint has run, so any change to the file is another program's. The marks cannot return to an earlier pair,
// because no checkpoint can follow a restart of the log while our read transactions last.
type checkpointWatch struct {
	mu sync.Mutex
	// file is the database as it was just after marks were read.
	file  os.FileInfo
	marks checkpointMarks
}

type checkpointMarks struct{ begun, finished int }

func (w *checkpointWatch) isOverwritten(path string, conn *capi.Conn) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	var head walIndexHead
	if !isOverwritten(path, w.file) || !conn.ReadWALIndex(0, head[:]) {
		return false
	}
	if head.marks() == w.marks && w.marks.begun == w.marks.finished {
		return true
	}
	if now := statOrNil(path); now != nil && os.SameFile(now, w.file) {
		w.marks, w.file = head.marks(), now
	}
	return false
}
