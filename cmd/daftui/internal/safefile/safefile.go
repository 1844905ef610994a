// Package safefile writes a file so that it appears only when it is complete,
// and an earlier file of that name survives any failure.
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
)

const maxLinks = 40

// File is a file being written. Discard it, usually by defer, whether or not it is committed.
type File struct {
	file *os.File
	path string
	// target is what the finished file replaces. It is empty for a device or a pipe, which is written directly.
	target string
}

// Create starts a file that will replace path, keeping its permissions. A symbolic link is followed.
func Create(path string) (*File, error) {
	f := &File{path: path}
	earlier, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, f.failed(err)
	case err == nil && earlier.IsDir(), strings.HasSuffix(path, "/"):
		return nil, fmt.Errorf("cannot write %s: it is a folder; name a file", path)
	case err == nil && (!earlier.Mode().IsRegular() || namesDescriptor(path)):
		if f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err != nil {
			return nil, f.failed(err)
		}
		return f, nil
	case err == nil && earlier.Mode().Perm()&0o222 == 0: // A rename would not heed the protection.
		return nil, f.failed(fs.ErrPermission)
	}
	f.target = followLinks(path)
	folder, _ := filepath.Split(f.target)
	// The leading dot hides it from a query that reads the folder meanwhile.
	hidden, mode := folder+".daftui-"+rand.Text(), fs.FileMode(0o666)
	if earlier != nil { // It is never open to more people than the file that it replaces.
		mode = earlier.Mode().Perm()
	}
	if f.file, err = os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return nil, f.failed(err)
	}
	if earlier != nil {
		_ = f.file.Chmod(earlier.Mode().Perm()) // Some file systems have no permissions to keep.
	}
	return f, nil
}

func namesDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") ||
		strings.HasPrefix(path, "/proc/")
}

// followLinks also follows a link to a file that is not there yet.
func followLinks(path string) string {
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = folder + next
		}
		path = next
	}
	return path
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	return n, f.failed(err)
}

// Commit puts the file in its place.
func (f *File) Commit() error {
	if f.target == "" {
		return f.failed(f.file.Close())
	}
	if err := errors.Join(f.file.Sync(), f.file.Close()); err != nil {
		return f.failed(err)
	}
	return f.failed(os.Rename(f.file.Name(), f.target))
}

// Discard removes what was written. After Commit it does nothing.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}

func (f *File) failed(err error) error { return cannotWrite(f.path, err) }

// cannotWrite names the user's path, not the temporary one.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Write replaces path with what write produces, unless that fails.
func Write(path string, write func(io.Writer) error) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}

// Same reports whether two paths name one file, which need not exist yet.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
	}
	a, b = followLinks(a), followLinks(b)
	first, errA = os.Stat(filepath.Dir(a))
	second, errB = os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(first, second) && filepath.Base(a) == filepath.Base(b)
}

// Replaces reports whether writing path would take the place of the file at other.
func Replaces(path, other string) bool {
	return path != "" && !namesDescriptor(path) && Same(path, other)
}

// Probe reports why path could not be replaced, and leaves nothing behind.
func Probe(path string) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil // Opening and closing a pipe would end its reader.
	}
	file, err := Create(path)
	if err == nil {
		file.Discard()
	}
	return err
}
