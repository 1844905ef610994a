package safefile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"

	"github.com/daftui/daftui/internal/machine"
)

// Unnamed makes a file in dir that only the user can read. It has no name, so it is gone however the process ends.
func Unnamed(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "daftui-result-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// ScratchUntil makes a Scratch in dir. It is also removed as soon as ctx ends, since after an interrupt the program may
// not wait for the caller.
func ScratchUntil(ctx context.Context, dir string) (path string, remove func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", nil, err
	}
	scratch := &Scratch{Parent: dir}
	if path, err = scratch.Path(); err != nil {
		return "", nil, err
	}
	stop := context.AfterFunc(ctx, scratch.Remove)
	return path, func() {
		stop()
		scratch.Remove()
	}, nil
}

// spoolHeapBytes is the most that a Spool keeps in memory between writes.
const spoolHeapBytes = 2 << 20

// Spool keeps what is written to it until it is read: a little in memory, and the rest in an unnamed file.
type Spool struct {
	// Dir is by default the spill folder.
	Dir    string
	file   *os.File
	latest bytes.Buffer
}

func (s *Spool) Write(data []byte) (n int, err error) {
	if s.latest.Write(data); s.latest.Len() < spoolHeapBytes {
		return len(data), nil
	}
	if s.file == nil {
		if s.file, err = Unnamed(cmp.Or(s.Dir, machine.SpillDir())); err != nil {
			return 0, err
		}
	}
	_, err = s.latest.WriteTo(s.file)
	return len(data), err
}

// Reader gives all that was written. It may be called once.
func (s *Spool) Reader() io.Reader {
	if s.file == nil {
		return &s.latest
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, math.MaxInt64), &s.latest)
}

// WriteTo copies what Reader gives.
func (s *Spool) WriteTo(out io.Writer) (int64, error) { return io.Copy(out, s.Reader()) }

// Close frees the file.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // Nothing in it is needed any more.
	}
}
