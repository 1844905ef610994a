package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/daftui/daftui/internal/filelock"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/store"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// A file ends in the length of its footer and the magic.
	trailerBytes = 8
	// tailBytes are read from the end of a file in the hope that they hold the footer.
	tailBytes = 16 << 10
)

// file is one Parquet file as it was when its footer was read.
type file struct {
	path    string
	version version
	footer  *format.Footer
	layout  *layout
	// partition holds the value of each of the table's partition columns.
	partition []partitionValue
}

// version tells one state of a file from another.
type version struct {
	size, modified int64
	inode          uint64
}

// handle is an open file. It bypasses os.File, which spends more system calls
// on opening a small file than reading its footer takes.
type handle struct {
	path    string
	fd      int
	version version
}

// sourceError is a fault that is not in a file's content, and already names the file.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

func cannotRead(path string, err error) error { return sourceError{store.CannotRead(path, err)} }

func changed(path string) error {
	return sourceError{fmt.Errorf("%s changed while it was being read; run the query again", path)}
}

func openHandle(path string) (*handle, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for its writer.
	const flags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK
	fd, err := unix.Open(path, flags, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(path, flags, 0)
	}
	if err != nil {
		return nil, cannotRead(path, err)
	}
	h := &handle{path: path, fd: fd}
	if h.version, err = h.stat(); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

// open opens the file again, and fails if it is no longer what its footer described.
func (f *file) open() (*handle, error) {
	h, err := openHandle(f.path)
	if err == nil && h.version != f.version {
		h.close()
		return nil, changed(f.path)
	}
	return h, err
}

// close goes through filelock, as the file may be a SQLite database that a query has locked.
func (h *handle) close() { _ = filelock.Close(h.fd) } // Nothing was written, so nothing can be lost.

func (h *handle) stat() (version, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(h.fd, &stat); err != nil {
		return version{}, cannotRead(h.path, err)
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return version{}, cannotRead(h.path, errors.New("it is not a regular file"))
	}
	return version{size: stat.Size, modified: stat.Mtim.Nano(), inode: stat.Ino}, nil
}

// ReadAt fills p or fails. It checks after every read that the file is unchanged,
// so that no row is ever made from two versions of it.
func (h *handle) ReadAt(p []byte, offset int64) (int, error) {
	for done := readCached(h.fd, p, offset); done < len(p); {
		n, err := unix.Pread(h.fd, p[done:], offset+int64(done))
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return done, cannotRead(h.path, err)
		case n == 0:
			return done, changed(h.path)
		default:
			done += n
		}
	}
	now, err := h.stat()
	if err == nil && now != h.version {
		err = changed(h.path)
	}
	return len(p), err
}

// IsFile reports whether the file at path begins as Parquet does. One that is
// cut short or encrypted counts, so that opening it says what is wrong.
func IsFile(path string) (bool, error) {
	h, err := openHandle(path)
	if err != nil {
		return false, err
	}
	defer h.close()
	head := make([]byte, len(magic))
	if h.version.size < int64(len(head)) {
		return false, nil
	}
	if _, err := h.ReadAt(head, 0); err != nil {
		return false, err
	}
	return string(head) == magic || string(head) == encryptedMagic, nil
}

var tails = sync.Pool{New: func() any { return new([tailBytes]byte) }}

// readFooter fills in the file's version, footer and layout.
func (f *file) readFooter(known *layouts) error {
	h, err := openHandle(f.path)
	if err != nil {
		return err
	}
	defer h.close()
	f.version = h.version
	err = f.parseFooter(h, known)
	if err == nil || errors.As(err, &sourceError{}) {
		return err
	}
	return fmt.Errorf("cannot read %s as Parquet: %w", f.path, err)
}

func (f *file) parseFooter(from io.ReaderAt, known *layouts) error {
	buffer := tails.Get().(*[tailBytes]byte)
	defer tails.Put(buffer)
	data, err := footerBytes(from, f.version.size, buffer)
	if err != nil {
		return err
	}
	var schema []byte
	if f.footer, schema, err = format.ParseFooter(data); err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	if f.layout, err = known.of(schema, f.footer.Calendar); errors.Is(err, format.ErrTooDeep) {
		return err
	} else if err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	for i := range f.footer.RowGroups {
		if err := f.layout.check(&f.footer.RowGroups[i]); err != nil {
			return fmt.Errorf("it is damaged: row group %d %w", i, err)
		}
	}
	return nil
}

func footerBytes(from io.ReaderAt, size int64, buffer *[tailBytes]byte) ([]byte, error) {
	const advice = "; write it again, or move it away"
	if size == 0 {
		return nil, errors.New("it is empty" + advice)
	}
	tail := buffer[:min(size, tailBytes)]
	if _, err := from.ReadAt(tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	end := len(tail) - trailerBytes
	switch {
	case end >= len(magic) && string(tail[end+4:]) == encryptedMagic:
		return nil, errors.New("it is encrypted; decrypt it first")
	case end < len(magic) || string(tail[end+4:]) != magic:
		return nil, errors.New("it has no footer, so it is cut short, still being written, " +
			"or of another format" + advice)
	}
	length := int64(binary.LittleEndian.Uint32(tail[end:]))
	switch {
	case length > size-trailerBytes-int64(len(magic)):
		return nil, errors.New("it is damaged: its footer claims to be longer than the file")
	case length <= int64(end):
		return tail[end-int(length) : end], nil
	}
	data := make([]byte, length)
	_, err := from.ReadAt(data, size-trailerBytes-length)
	return data, err
}
