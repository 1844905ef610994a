package export

import (
	"io"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/schema"
	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/internal/parquetfile"
	"github.com/daftui/daftui/internal/types"
)

// A row group's batches are held on the heap until it is written, outside the query's budget.
const (
	minRowGroupBytes = 4 << 20
	maxRowGroupBytes = 64 << 20
	rowGroupRows     = 120 << 10
)

const wideDecimalBytes = 16

// parquetWriter gathers one row group while workers encode the columns of earlier ones.
type parquetWriter struct {
	file  *parquetfile.File
	open  *rowGroup
	bytes int64
	// encoding has the groups that are not yet written, oldest first.
	// There are at most mostEncoding of them, of about groupBytes each.
	encoding     []*rowGroup
	mostEncoding int
	groupBytes   int64
	// encoders holds the idle encoders. There is one for each worker.
	encoders chan *chunkEncoder
}

type rowGroup struct {
	batches []arrow.Record
	rows    int
	chunks  []parquetfile.Chunk
	columns errgroup.Group
}

func writeParquet(out io.Writer, rows Rows, options Options) error {
	file, err := newParquetFile(out, rows.Schema())
	if err != nil {
		return err
	}
	rowGroups := &safefile.Spool{Dir: options.SpillDir}
	defer rowGroups.Close()
	file.RowGroups = rowGroups
	workers := max(options.Workers, 1)
	w := &parquetWriter{
		file: file, open: &rowGroup{}, encoders: make(chan *chunkEncoder, workers),
		groupBytes: maxRowGroupBytes, mostEncoding: 1 + 2*(workers-1)/max(rows.Schema().NumFields(), 1),
	}
	if limit := options.MemoryLimit; limit > 0 {
		w.groupBytes = min(max(limit/32, minRowGroupBytes), maxRowGroupBytes)
		w.mostEncoding = min(w.mostEncoding, int(max(limit/16/w.groupBytes-1, 1)))
	}
	for range workers {
		w.encoders <- &chunkEncoder{}
	}
	defer w.release()
	if err := Each(rows, w.add); err != nil {
		return err
	}
	w.encodeOpen()
	if err := w.writeUntil(0); err != nil {
		return err
	}
	return file.Close()
}

func newParquetFile(out io.Writer, columns *arrow.Schema) (*parquetfile.File, error) {
	var fields schema.FieldList
	for i, name := range uniqueNames(columns) {
		logical, physical := parquetType(columns.Field(i).Type)
		length := -1
		if physical == parquet.Types.FixedLenByteArray {
			length = wideDecimalBytes
		}
		field, err := schema.NewPrimitiveNodeLogical(name, parquet.Repetitions.Optional, logical, physical, length, -1)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return parquetfile.New(out, "schema", fields, "daftui")
}

// parquetType gives the type that a column has in the file. An interval is written as text, because Parquet's own
// INTERVAL has no sign and no microseconds.
func parquetType(kind arrow.DataType) (schema.LogicalType, parquet.Type) {
	physical, plain := parquet.Types, schema.NoLogicalType{}
	switch kind := kind.(type) {
	case *arrow.BooleanType:
		return plain, physical.Boolean
	case *arrow.Int8Type, *arrow.Int16Type:
		return schema.NewIntLogicalType(16, true), physical.Int32
	case *arrow.Int32Type:
		return plain, physical.Int32
	case *arrow.Int64Type:
		return plain, physical.Int64
	case *arrow.Float32Type:
		return plain, physical.Float
	case *arrow.Float64Type:
		return plain, physical.Double
	case *arrow.Decimal128Type:
		if kind.Precision <= types.MaxNarrowPrecision {
			return schema.NewDecimalLogicalType(kind.Precision, kind.Scale), physical.Int64
		}
		return schema.NewDecimalLogicalType(kind.Precision, kind.Scale), physical.FixedLenByteArray
	case *arrow.Date32Type:
		return schema.DateLogicalType{}, physical.Int32
	case *arrow.Time64Type:
		return schema.NewTimeLogicalType(false, schema.TimeUnitMicros), physical.Int64
	case *arrow.TimestampType:
		return schema.NewTimestampLogicalType(kind.TimeZone != "", schema.TimeUnitMicros), physical.Int64
	case *arrow.BinaryType:
		return plain, physical.ByteArray
	}
	return schema.StringLogicalType{}, physical.ByteArray
}

func (w *parquetWriter) add(batch arrow.Record) error {
	batch.Retain()
	w.open.batches, w.open.rows = append(w.open.batches, batch), w.open.rows+int(batch.NumRows())
	if w.bytes += Size(batch); w.bytes < w.groupBytes && w.open.rows < rowGroupRows {
		return nil
	}
	if err := w.writeUntil(w.mostEncoding - 1); err != nil {
		return err
	}
	w.encodeOpen()
	return nil
}

func (w *parquetWriter) encodeOpen() {
	group := w.open
	if group.rows == 0 {
		return
	}
	w.encoding, w.open, w.bytes = append(w.encoding, group), &rowGroup{}, 0
	group.chunks = make([]parquetfile.Chunk, group.batches[0].NumCols())
	// A goroutine for each column would take many MiB of stacks in a wide result.
	var next atomic.Int64
	for range min(len(group.chunks), cap(w.encoders)) {
		group.columns.Go(func() (err error) {
			defer recoverAs(&err)
			encoder := <-w.encoders
			defer func() { w.encoders <- encoder }()
			for i := int(next.Add(1)) - 1; i < len(group.chunks) && err == nil; i = int(next.Add(1)) - 1 {
				err = encoder.encode(&group.chunks[i], group.batches, i)
			}
			return err
		})
	}
}

// writeUntil writes the oldest groups until at most left of them are unwritten.
func (w *parquetWriter) writeUntil(left int) error {
	for len(w.encoding) > left {
		group := w.encoding[0]
		if err := group.columns.Wait(); err != nil {
			return err
		}
		if err := w.file.WriteRowGroup(group.rows, group.chunks); err != nil {
			return err
		}
		group.release()
		w.encoding = w.encoding[1:]
	}
	return nil
}

func (w *parquetWriter) release() {
	for _, group := range append(w.encoding, w.open) {
		group.release()
	}
}

func (g *rowGroup) release() {
	_ = g.columns.Wait() // An error here has been reported, or comes after one that was.
	for _, batch := range g.batches {
		batch.Release()
	}
	g.batches, g.chunks = nil, nil
}
