package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/daftui/daftui/internal/filelock"
)

// Local is the store of this machine's files. It follows symbolic links.
var Local Store = local{}

type local struct{}

func describe(path string, stat *unix.Stat_t) Info {
	return Info{
		Path: path, IsFolder: stat.Mode&unix.S_IFMT == unix.S_IFDIR, Size: stat.Size,
		Modified: time.Unix(stat.Mtim.Unix()), Version: Version{modified: stat.Mtim.Nano(), inode: stat.Ino},
	}
}

func (local) Stat(_ context.Context, path string) (Info, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return Info{}, CannotRead(path, err)
	}
	return describe(path, &stat), nil
}

func (l local) List(ctx context.Context, folder string) ([]Info, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, CannotRead(folder, err)
	}
	infos := make([]Info, len(entries))
	for i, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if infos[i], err = l.Stat(ctx, path); err != nil {
			infos[i] = Info{Path: path} // A broken link. Opening it says so.
		}
	}
	return infos, nil
}

func (local) Open(_ context.Context, file Info) (File, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for its writer.
	const flags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK
	fd, err := unix.Open(file.Path, flags, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(file.Path, flags, 0)
	}
	if err != nil {
		return nil, CannotRead(file.Path, err)
	}
	h := &handle{fd: fd, info: file}
	if file.Version != (Version{}) { // Every read compares the version.
		return h, nil
	}
	if h.info, err = h.stat(); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// handle is an open file. It bypasses os.File, which spends more system calls
// on opening a small file than reading its footer takes.
type handle struct {
	fd   int
	info Info
}

func (h *handle) Info() Info { return h.info }

// Close goes through filelock, as the file may be a SQLite database that a query has locked.
func (h *handle) Close() { _ = filelock.Close(h.fd) } // Nothing was written, so nothing can be lost.

func (h *handle) stat() (Info, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(h.fd, &stat); err != nil {
		return Info{}, CannotRead(h.info.Path, err)
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return Info{}, CannotRead(h.info.Path, errors.New("it is not a regular file"))
	}
	return describe(h.info.Path, &stat), nil
}

// ReadAt checks after every read that the file is unchanged.
func (h *handle) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for done := readCached(h.fd, p, offset); done < len(p); {
		n, err := unix.Pread(h.fd, p[done:], offset+int64(done))
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return CannotRead(h.info.Path, err)
		case n == 0:
			return CannotRead(h.info.Path, ErrChanged)
		default:
			done += n
		}
	}
	now, err := h.stat()
	if err == nil && (now.Version != h.info.Version || now.Size != h.info.Size) {
		err = CannotRead(h.info.Path, ErrChanged)
	}
	return err
}
