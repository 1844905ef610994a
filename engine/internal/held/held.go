// Package held keeps the rows of a result until its query has ended.
package held

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/machine"
)

const bufferBytes = 256 << 10

// Rows is a queue of records of one schema. All are added before the first is taken. The first ones stay in memory,
// and the rest go to a file in the spill folder.
type Rows struct {
	room     int64
	spillDir string
	bytes    int64
	inMemory []arrow.Record

	file   exchange.File
	out    *bufio.Writer
	writer *ipc.Writer
	reader *ipc.Reader
}

// New makes an empty queue. Its memory lies on the Go heap, in the part of the limit that no stage takes.
func New(settings backend.Settings) *Rows {
	const mostBytes = 64 << 20
	return &Rows{room: min(settings.MemoryLimit/32, mostBytes), spillDir: settings.SpillDir}
}

// Bytes is the size of all that was added.
func (r *Rows) Bytes() int64 { return r.bytes }

// Add takes a record over.
func (r *Rows) Add(rows arrow.Record) error {
	const columnBytes = 512
	for _, column := range rows.Columns() {
		r.bytes += int64(column.Data().SizeInBytes()) + columnBytes
	}
	if r.bytes <= r.room {
		r.inMemory = append(r.inMemory, rows)
		return nil
	}
	defer rows.Release()
	if r.file == nil {
		file, err := exchange.CreateFile(r.spillDir)
		if err != nil {
			return fmt.Errorf("cannot create a spill file for the result: %w; choose another --spill-dir", err)
		}
		r.file, r.out = file, bufio.NewWriterSize(io.NewOffsetWriter(file, 0), bufferBytes)
		r.writer = ipc.NewWriter(r.out, ipc.WithSchema(rows.Schema()))
	}
	// A result without an end must not fill a disk on which an application may depend.
	if free, err := freeBytes(r.spillDir); err == nil && r.bytes-r.room > free {
		return fmt.Errorf("the result is past %s, and would take over half of the free space in %s; "+
			"add a LIMIT, or set --spill-dir", figure.Bytes(r.bytes), r.spillDir)
	}
	// Arrow drops some errors of its output, which keeps the first for Flush.
	if err := errors.Join(r.writer.Write(rows), r.out.Flush()); err != nil {
		return fmt.Errorf("cannot write the result to the spill file: %w; free some space, or set --spill-dir", err)
	}
	return nil
}

// freeBytes is a variable so that a test needs no small disk.
var freeBytes = machine.FreeBytes

// Next gives the oldest record, which the caller releases, or io.EOF after the last.
func (r *Rows) Next() (rows arrow.Record, err error) {
	if len(r.inMemory) > 0 {
		rows, r.inMemory[0], r.inMemory = r.inMemory[0], nil, r.inMemory[1:]
		return rows, nil
	}
	if r.file == nil {
		return nil, io.EOF
	}
	if r.reader == nil {
		whole := io.NewSectionReader(r.file, 0, 1<<62)
		if r.reader, err = ipc.NewReader(bufio.NewReaderSize(whole, bufferBytes)); err != nil {
			return nil, fmt.Errorf("cannot read the spill file back: %w", err)
		}
	}
	if r.reader.Next() {
		rows = r.reader.Record()
		rows.Retain()
		return rows, nil
	}
	if err := r.reader.Err(); err != nil {
		return nil, fmt.Errorf("cannot read the spill file back: %w", err)
	}
	return nil, io.EOF
}

// Close drops all that is left.
func (r *Rows) Close() {
	for _, rows := range r.inMemory {
		rows.Release()
	}
	if r.file != nil {
		_ = r.file.Close() // Nobody will read it again.
	}
	r.inMemory, r.file = nil, nil
}
