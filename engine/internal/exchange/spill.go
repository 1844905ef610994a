package exchange

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"

	"github.com/daftui/daftui/internal/vector"
)

// File is where pages are spilled.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// CreateFile makes a spill file in dir that only its owner can read. It has no
// name by the time that it holds data, so it goes with the process, however that ends.
func CreateFile(dir string) (File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if file, err := createUnnamed(dir); err == nil {
		return file, nil
	}
	file, err := os.CreateTemp(dir, "daftui-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// extent is a compressed page in the spill file. The checksum stays in memory,
// so nothing on disk is trusted.
type extent struct {
	offset    int64
	length    int
	checksum  uint32
	displaced int64
}

type spillFile struct {
	create func() (File, error)
	once   sync.Once
	file   File
	err    error
	end    atomic.Int64
}

type spillBuffers struct{ packed, compressed []byte }

var (
	buffers    = sync.Pool{New: func() any { return &spillBuffers{} }}
	errDamaged = errors.New("a spill file was damaged on disk; check the disk behind --spill-dir")
)

func (f *spillFile) write(pack func([]byte) []byte) (extent, error) {
	f.once.Do(func() { f.file, f.err = f.create() })
	if f.err != nil {
		return extent{}, fmt.Errorf("cannot create a spill file: %w; choose another --spill-dir", f.err)
	}
	b, _ := buffers.Get().(*spillBuffers)
	defer buffers.Put(b)
	b.packed = pack(b.packed[:0])
	b.compressed = s2.Encode(b.compressed[:cap(b.compressed)], b.packed)
	length := len(b.compressed)
	where := extent{offset: f.end.Add(int64(length)) - int64(length), length: length, checksum: crc32.ChecksumIEEE(b.compressed)}
	if _, err := f.file.WriteAt(b.compressed, where.offset); err != nil {
		return extent{}, fmt.Errorf("cannot write to the spill file: %w; free some space, or set --spill-dir or a higher --memory-limit", err)
	}
	return where, nil
}

func (f *spillFile) read(where extent, into []byte) error {
	b, _ := buffers.Get().(*spillBuffers)
	defer buffers.Put(b)
	b.compressed = vector.Resize(b.compressed, where.length)
	if n, err := f.file.ReadAt(b.compressed, where.offset); n < where.length {
		if err == nil || errors.Is(err, io.EOF) {
			return errDamaged
		}
		return fmt.Errorf("cannot read the spill file back: %w", err)
	}
	if size, err := s2.DecodedLen(b.compressed); err != nil || size != len(into) || crc32.ChecksumIEEE(b.compressed) != where.checksum {
		return errDamaged
	}
	if _, err := s2.Decode(into, b.compressed); err != nil {
		return errDamaged
	}
	return nil
}

func (f *spillFile) close() error {
	if f.file == nil || f.err != nil {
		return nil
	}
	return f.file.Close()
}
