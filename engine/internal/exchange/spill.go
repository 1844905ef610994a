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
	Truncate(size int64) error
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

// extentBytes bounds the text in one extent, and with it the buffers on the Go heap that spilling takes.
const extentBytes = MaxPageBytes

// extent is a compressed stretch of a page in the spill file. Only a page with a very long row has several. The
// checksum stays in memory, so nothing on disk is trusted.
type extent struct {
	offset   int64
	length   int
	checksum uint32
	next     *extent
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

func (f *spillFile) write(page *Page) (first extent, err error) {
	f.once.Do(func() { f.file, f.err = f.create() })
	if f.err != nil {
		return extent{}, fmt.Errorf("cannot create a spill file: %w; choose another --spill-dir", f.err)
	}
	b, _ := buffers.Get().(*spillBuffers)
	defer buffers.Put(b)
	var rest []byte
	b.packed, rest = page.pack(b.packed[:0])
	err = f.writeExtent(b, b.packed, &first)
	for last := &first; len(rest) > 0 && err == nil; last = last.next {
		n := min(len(rest), extentBytes)
		last.next = &extent{}
		err, rest = f.writeExtent(b, rest[:n], last.next), rest[n:]
	}
	return first, err
}

func (f *spillFile) writeExtent(b *spillBuffers, bytes []byte, where *extent) error {
	b.compressed = s2.Encode(b.compressed[:cap(b.compressed)], bytes)
	where.length, where.checksum = len(b.compressed), crc32.ChecksumIEEE(b.compressed)
	where.offset = f.end.Add(int64(where.length)) - int64(where.length)
	if _, err := f.file.WriteAt(b.compressed, where.offset); err != nil {
		const advice = "free some space, or set --spill-dir or a higher --memory-limit"
		return fmt.Errorf("cannot write to the spill file: %w; %s", err, advice)
	}
	return nil
}

func (f *spillFile) read(where *extent, into []byte) error {
	b, _ := buffers.Get().(*spillBuffers)
	defer buffers.Put(b)
	for ; where != nil; where = where.next {
		b.compressed = vector.Resize(b.compressed, where.length)
		if n, err := f.file.ReadAt(b.compressed, where.offset); n < where.length {
			if err == nil || errors.Is(err, io.EOF) {
				return errDamaged
			}
			return fmt.Errorf("cannot read the spill file back: %w", err)
		}
		size, err := s2.DecodedLen(b.compressed)
		if err != nil || size > len(into) || crc32.ChecksumIEEE(b.compressed) != where.checksum {
			return errDamaged
		}
		if _, err := s2.Decode(into[:size], b.compressed); err != nil {
			return errDamaged
		}
		into = into[size:]
	}
	if len(into) > 0 {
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
