// Package filelock keeps this process's POSIX locks from being dropped by accident.
//
// SQLite locks a database and its -shm file with fcntl. Such a lock belongs to the process, and
// the system drops it as soon as the process closes any descriptor of the file, whoever opened it.
// A query would then read on while other programs overwrite its pages.
//
// So code that opens a path which the user chose, or which it found in a folder, closes it through
// this package. A descriptor of a locked file then stays open until the lock is given up.
package filelock

import (
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// identity is the same for every name of a file.
type identity struct{ device, inode uint64 }

func identityOf(stat *unix.Stat_t) identity {
	return identity{uint64(stat.Dev), uint64(stat.Ino)} //nolint:unconvert // The types differ by system.
}

func identityAt(path string) (identity, bool) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return identityOf(&stat), err == nil
}

// Guard stands for files on which the process has locks, or is about to take them.
type Guard struct {
	paths []string
	// files are those that were at the paths, which may have been renamed since.
	files []identity
}

// postponed is a close that waits for the end of the guards on its file.
type postponed struct {
	file  identity
	close func() error
}

var (
	// mu is held for reading during a close, so that no guard begins between the check and the close.
	mu     sync.RWMutex
	guards []*Guard

	waitingMu sync.Mutex
	waiting   []postponed
)

// Protect guards the files at some paths, which need not exist yet. Call it before taking the locks.
func Protect(paths ...string) *Guard {
	g := &Guard{paths: paths}
	mu.Lock()
	defer mu.Unlock()
	g.noteFiles()
	guards = append(guards, g)
	return g
}

// Settle ties the guard to the files that are at its paths, whatever they are named later.
// Call it once they are locked.
func (g *Guard) Settle() {
	mu.Lock()
	defer mu.Unlock()
	g.noteFiles()
	g.paths = nil
}

func (g *Guard) noteFiles() {
	for _, path := range g.paths {
		if file, exists := identityAt(path); exists {
			g.files = append(g.files, file)
		}
	}
}

// End follows the release of the locks. It closes the descriptors that waited only for this guard.
func (g *Guard) End() {
	mu.Lock()
	defer mu.Unlock()
	guards = slices.DeleteFunc(guards, func(other *Guard) bool { return other == g })
	waiting = slices.DeleteFunc(waiting, func(p postponed) bool {
		if isGuarded(p.file) {
			return false
		}
		_ = p.close() // Whoever opened it is no longer there to be told.
		return true
	})
}

func isGuarded(file identity) bool {
	isAt := func(path string) bool {
		found, exists := identityAt(path)
		return exists && found == file
	}
	return slices.ContainsFunc(guards, func(g *Guard) bool {
		return slices.Contains(g.files, file) || slices.ContainsFunc(g.paths, isAt)
	})
}

// IsProtected reports whether the file at path is guarded, under this name or another.
func IsProtected(path string) bool {
	mu.RLock()
	defer mu.RUnlock()
	if len(guards) == 0 {
		return false
	}
	file, exists := identityAt(path)
	return exists && isGuarded(file)
}

// Close closes a descriptor, at once or when its file is no longer locked.
func Close(fd int) error { return closeUnlessGuarded(fd, func() error { return unix.Close(fd) }) }

// CloseFile is Close for an *os.File.
func CloseFile(file *os.File) error { return closeUnlessGuarded(int(file.Fd()), file.Close) }

func closeUnlessGuarded(fd int, closeNow func() error) error {
	mu.RLock()
	defer mu.RUnlock()
	var stat unix.Stat_t
	if len(guards) == 0 || unix.Fstat(fd, &stat) != nil || !isGuarded(identityOf(&stat)) {
		return closeNow()
	}
	waitingMu.Lock()
	defer waitingMu.Unlock()
	waiting = append(waiting, postponed{identityOf(&stat), closeNow})
	return nil
}
