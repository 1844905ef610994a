package export

import (
	"bufio"
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
)

// A row group is held on the heap until it is complete, outside the query's budget.
const (
	minRowGroupBytes = 8 << 20
	maxRowGroupBytes = 64 << 20
	writeBufferBytes = 256 << 10
)

// sink stands between Arrow's writers and the output. It keeps write errors
// from them, as some are dropped and some become panics, and tells its position without seeking.
type sink struct {
	out      *bufio.Writer
	position int64
}

func newSink(out io.Writer) *sink { return &sink{out: bufio.NewWriterSize(out, writeBufferBytes)} }

func (s *sink) Write(data []byte) (int, error) {
	_, _ = s.out.Write(data) // A bufio.Writer keeps its first error for Flush.
	s.position += int64(len(data))
	return len(data), nil
}

func (s *sink) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return s.position, nil
}

type batchWriter interface {
	Write(arrow.Record) error
	Close() error
}

func (s *sink) copy(writer batchWriter, rows Rows) error {
	err := Each(rows, func(batch arrow.Record) error {
		if err := writer.Write(batch); err != nil {
			return err
		}
		return s.out.Flush()
	})
	if err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return s.out.Flush()
}

func writeArrow(out io.Writer, rows Rows, stream bool) error {
	s := newSink(out)
	if stream {
		return s.copy(ipc.NewWriter(s, ipc.WithSchema(rows.Schema())), rows)
	}
	writer, err := ipc.NewFileWriter(s, ipc.WithSchema(rows.Schema()))
	if err != nil {
		return err
	}
	return s.copy(writer, rows)
}

type parquetWriter struct {
	*pqarrow.FileWriter
	schema           *arrow.Schema
	buffered, target int64
}

func writeParquet(out io.Writer, rows Rows, memoryLimit int64) error {
	fields := rows.Schema().Fields()
	for i, name := range uniqueNames(rows.Schema()) {
		fields[i] = arrow.Field{Name: name, Type: fields[i].Type, Nullable: true}
		switch fields[i].Type.ID() {
		case arrow.INTERVAL_MONTH_DAY_NANO, arrow.INTERVAL_MONTHS, arrow.DURATION, arrow.NULL:
			fields[i].Type = arrow.BinaryTypes.String // Parquet's own interval has no sign and no microseconds.
		}
	}
	w := &parquetWriter{schema: arrow.NewSchema(fields, nil), target: maxRowGroupBytes}
	if memoryLimit > 0 {
		w.target = min(max(memoryLimit/16, minRowGroupBytes), maxRowGroupBytes)
	}
	s := newSink(out)
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithCreatedBy("daftui"))
	var err error
	if w.FileWriter, err = pqarrow.NewFileWriter(w.schema, s, properties, pqarrow.DefaultWriterProps()); err != nil {
		return err
	}
	return s.copy(w, rows)
}

func (w *parquetWriter) Write(batch arrow.Record) error {
	if batch.NumRows() == 0 {
		return nil
	}
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		if columns[i] = column; column.DataType().ID() != w.schema.Field(i).Type.ID() {
			columns[i] = asTextArray(column)
			defer columns[i].Release()
		}
	}
	renamed := array.NewRecord(w.schema, columns, batch.NumRows())
	defer renamed.Release()
	if w.buffered >= w.target {
		w.NewBufferedRowGroup()
		w.buffered = 0
	}
	w.buffered += Size(renamed)
	return w.WriteBuffered(renamed)
}

func asTextArray(column arrow.Array) arrow.Array {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	defer builder.Release()
	text, isNull := asString(column), NullTest(column)
	for row := range column.Len() {
		if isNull(row) {
			builder.AppendNull()
		} else {
			builder.Append(text(row))
		}
	}
	return builder.NewArray()
}
