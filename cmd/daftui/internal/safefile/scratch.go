package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// scratchPrefix begins with a dot, which hides the folder from a query that reads the one around it.
const scratchPrefix = ".daftui-scratch-"

// Scratch is a folder that only the user can enter, and that does not outlive its use. The process holds a lock on it,
// which the system drops however the process ends. So Sweep can tell the folder of a process that was killed.
type Scratch struct {
	// Parent is where the folder is made.
	Parent string

	mu      sync.Mutex
	path    string
	lock    *os.File
	removed bool
}

// Path makes the folder on first use.
func (s *Scratch) Path() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.removed:
		return "", fs.ErrClosed
	case s.lock != nil:
		return s.path, nil
	}
	Sweep(s.Parent)
	// It gets the name that Sweep looks for only once it is locked.
	unlocked, err := os.MkdirTemp(s.Parent, ".daftui-")
	if err != nil {
		return "", err
	}
	s.path = filepath.Join(s.Parent, scratchPrefix+rand.Text())
	lock, err := os.Open(unlocked)
	if err == nil {
		_ = tryLock(lock) // Where a file system has no locks, Sweep cannot take one either.
		err = os.Rename(unlocked, s.path)
	}
	if err != nil {
		return "", errors.Join(err, lock.Close(), os.Remove(unlocked))
	}
	s.lock = lock
	return s.path, nil
}

func tryLock(folder *os.File) error { return unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// Remove removes the folder and all in it, also while other goroutines still write there.
func (s *Scratch) Remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lock != nil && !s.removed {
		// Under another name, no file can be added to it. What cannot be removed is left for Sweep.
		if os.Rename(s.path, s.path+"-old") == nil {
			s.path += "-old"
		}
		_ = os.RemoveAll(s.path)
		_ = s.lock.Close()
	}
	s.removed = true
}

// Sweep removes the scratch folders in parent whose processes have ended.
func Sweep(parent string) {
	entries, _ := os.ReadDir(parent) // A folder that cannot be listed has nothing that could be removed.
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if folder, err := os.Open(filepath.Join(parent, entry.Name())); err == nil {
			if tryLock(folder) == nil {
				_ = os.RemoveAll(folder.Name())
			}
			_ = folder.Close()
		}
	}
}

// Folder is a folder of files being written, which appears only when it is complete.
// Discard it, usually by defer, whether or not it is committed.
type Folder struct {
	// Draft is where the files go, and Scratch a place on the same disk for any others.
	Draft, Scratch string
	path, target   string
	scratch        *Scratch
}

// CreateFolder starts a folder. It replaces none but an empty one, whose permissions it keeps.
func CreateFolder(path string) (*Folder, error) {
	target, err := filepath.Abs(followLinks(strings.TrimRight(path, "/")))
	if err != nil {
		return nil, err
	}
	f := &Folder{path: path, target: target, scratch: &Scratch{Parent: filepath.Dir(target)}}
	earlier, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, cannotWrite(path, err)
	case err == nil && (!earlier.IsDir() || !isEmpty(path)):
		return nil, fmt.Errorf("cannot write the folder %s: it exists and is no empty folder; "+
			"remove it, or choose another path", path)
	}
	if f.Scratch, err = f.scratch.Path(); err == nil {
		f.Draft = filepath.Join(f.Scratch, "draft")
		err = os.Mkdir(f.Draft, 0o777) //nolint:gosec // The user's umask decides.
	}
	if err != nil {
		f.Discard()
		return nil, cannotWrite(path, err)
	}
	if earlier != nil {
		_ = os.Chmod(f.Draft, earlier.Mode().Perm()) // Some file systems have no permissions to keep.
	}
	return f, nil
}

func isEmpty(path string) bool {
	folder, err := os.Open(path)
	if err != nil {
		return false
	}
	defer folder.Close()
	_, err = folder.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

// Commit puts the folder in its place.
func (f *Folder) Commit() error { return cannotWrite(f.path, ReplaceEmpty(f.Draft, f.target)) }

// ReplaceEmpty moves a folder. Unlike os.Rename, it may take the place of an empty one.
func ReplaceEmpty(from, to string) error { return unix.Rename(from, to) }

// Discard removes all that has not been committed.
func (f *Folder) Discard() { f.scratch.Remove() }
