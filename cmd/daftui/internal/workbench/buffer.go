package workbench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/klauspost/compress/s2"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
)

// A result is kept on the heap up to heapBytes, and then on disk up to diskBytes. A page on disk holds about
// pageBytes, or one row that is larger, so that reading it back takes little memory.
const (
	pageBytes = 1 << 20
	heapBytes = 4 << 20
	diskBytes = 4 << 30
)

var errFreed = errors.New("the result is no longer kept; run the query again")

// page is some rows of a result, on the heap or compressed in the file.
type page struct {
	firstRow int64
	batch    arrow.Record
	offset   int64
	length   int
	checksum uint32
}

// buffer keeps a result for paging and export. Once it is full it keeps no
// later row, and says so. It is safe for concurrent use.
type buffer struct {
	dir                  string
	heapLimit, diskLimit int64
	count                atomic.Int64

	mu                 sync.Mutex
	schema             *arrow.Schema
	pages              []page
	heapUsed, diskUsed int64
	file               *os.File
	encoded            bytes.Buffer
	compressed         []byte
	// stopped is why later rows were not kept.
	stopped error
	freed   bool
}

func newBuffer(dir string) *buffer {
	return &buffer{dir: dir, heapLimit: heapBytes, diskLimit: diskBytes}
}

func (b *buffer) setSchema(schema *arrow.Schema) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.schema = schema
}

// add never fails: a query whose rows cannot be kept is still worth measuring.
func (b *buffer) add(batch arrow.Record) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped != nil || batch.NumRows() == 0 {
		return nil
	}
	if size := export.Size(batch); b.heapUsed+size <= b.heapLimit {
		batch.Retain()
		b.heapUsed += size
		b.keep(page{batch: batch}, batch.NumRows())
		return nil
	}
	var start int64
	for _, end := range pageEnds(batch) {
		var next page
		rows := batch.NewSlice(start, end)
		b.stopped = b.spill(rows, &next)
		rows.Release()
		if b.stopped != nil {
			break
		}
		b.keep(next, end-start)
		start = end
	}
	return nil
}

func (b *buffer) keep(next page, rows int64) {
	next.firstRow = b.count.Load()
	b.pages = append(b.pages, next)
	b.count.Add(rows)
}

// pageEnds cuts a batch into pages, and gives the row after each.
func pageEnds(batch arrow.Record) (ends []int64) {
	if export.Size(batch) <= pageBytes {
		return []int64{batch.NumRows()}
	}
	type varying interface{ ValueLen(row int) int }
	var texts []varying
	var fixed int64
	for _, column := range batch.Columns() {
		if text, ok := column.(varying); ok {
			texts = append(texts, text)
		} else {
			fixed += int64(column.Data().SizeInBytes())
		}
	}
	var size int64
	for row := range batch.NumRows() {
		size += fixed / batch.NumRows()
		for _, text := range texts {
			size += int64(text.ValueLen(int(row)))
		}
		if size >= pageBytes || row == batch.NumRows()-1 {
			ends, size = append(ends, row+1), 0
		}
	}
	return ends
}

func (b *buffer) spill(batch arrow.Record, to *page) (err error) {
	b.encoded.Reset()
	writer := ipc.NewWriter(&b.encoded, ipc.WithSchema(batch.Schema()))
	if err := errors.Join(writer.Write(batch), writer.Close()); err != nil {
		return err
	}
	b.compressed = s2.Encode(b.compressed[:cap(b.compressed)], b.encoded.Bytes())
	if b.diskUsed+int64(len(b.compressed)) > b.diskLimit {
		return fmt.Errorf("it is over %d MiB", b.diskLimit>>20)
	}
	if b.file == nil {
		if b.file, err = safefile.Unnamed(b.dir); err != nil {
			return err
		}
	}
	if _, err := b.file.WriteAt(b.compressed, b.diskUsed); err != nil {
		return err
	}
	to.offset, to.length, to.checksum = b.diskUsed, len(b.compressed), crc32.ChecksumIEEE(b.compressed)
	b.diskUsed += int64(to.length)
	return nil
}

func (b *buffer) shortfall() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped == nil {
		return nil
	}
	return fmt.Errorf("only the first %d rows of the result were kept (%w); `daftui run -o FILE` writes them all",
		b.count.Load(), b.stopped)
}

// from gives the rest of the page that holds a row, which the caller releases, or io.EOF.
func (b *buffer) from(row int64) (arrow.Record, error) {
	batch, first, err := b.pageOf(row)
	if err != nil {
		return nil, err
	}
	defer batch.Release()
	return batch.NewSlice(row-first, batch.NumRows()), nil
}

// pageOf gives the page that holds a row, which the caller releases, and the number of its first row.
func (b *buffer) pageOf(row int64) (batch arrow.Record, first int64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.freed {
		return nil, 0, errFreed
	}
	if row < 0 || row >= b.count.Load() {
		return nil, 0, io.EOF
	}
	held := b.pages[sort.Search(len(b.pages), func(i int) bool { return b.pages[i].firstRow > row })-1]
	if batch = held.batch; batch == nil {
		reader, err := b.open(held)
		if err == nil {
			defer reader.Release()
			batch, err = reader.Read()
		}
		if err != nil {
			return nil, 0, fmt.Errorf("cannot read the result back from %s: %w", b.dir, err)
		}
	}
	batch.Retain()
	return batch, held.firstRow, nil
}

func (b *buffer) open(held page) (*ipc.Reader, error) {
	compressed := make([]byte, held.length)
	if _, err := b.file.ReadAt(compressed, held.offset); err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(compressed) != held.checksum {
		return nil, errors.New("it was damaged on disk")
	}
	encoded, err := s2.Decode(nil, compressed)
	if err != nil {
		return nil, err
	}
	return ipc.NewReader(bytes.NewReader(encoded))
}

func (b *buffer) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, held := range b.pages {
		if held.batch != nil {
			held.batch.Release()
		}
	}
	file := b.file
	b.pages, b.file, b.freed = nil, nil, true
	if file == nil {
		return nil
	}
	return file.Close()
}

// bufferReader reads a finished buffer from its start.
type bufferReader struct {
	ctx    context.Context
	buffer *buffer
	row    int64
}

func (b *buffer) reader(ctx context.Context) export.Rows { return &bufferReader{ctx: ctx, buffer: b} }

func (r *bufferReader) Schema() *arrow.Schema { return r.buffer.schema }

func (r *bufferReader) Next() (arrow.Record, error) {
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	batch, err := r.buffer.from(r.row)
	if err == nil {
		r.row += batch.NumRows()
	}
	return batch, err
}
