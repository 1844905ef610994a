package export

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/internal/types"
)

// A row group is held on the heap until it is complete, outside the query's budget.
const (
	minRowGroupBytes = 8 << 20
	maxRowGroupBytes = 64 << 20
)

const (
	// Arrow's hash tables are slow, so a column with many values gives up its dictionary early.
	dictionaryBytes  = 32 << 10
	pageBytes        = 256 << 10
	wideDecimalBytes = 16
)

// parquetWriter feeds Arrow's column writers itself. Package pqarrow would do
// that, but it brings Flight and the compute kernels, which slow every start.
type parquetWriter struct {
	file             *file.Writer
	group            file.BufferedRowGroupWriter
	buffered, target int64
	workers          int
	columns          []columnWriter
}

// columnWriter holds one batch's definition levels, and its rows that are not NULL.
type columnWriter struct {
	levels  []int16
	present []int
	// textBytes is the size of the batch before, as a guess at the next.
	textBytes int
}

func writeParquet(out io.Writer, rows Rows, options Options) error {
	var fields schema.FieldList
	for i, name := range uniqueNames(rows.Schema()) {
		logical, physical := parquetType(rows.Schema().Field(i).Type)
		length := -1
		if physical == parquet.Types.FixedLenByteArray {
			length = wideDecimalBytes
		}
		field, err := schema.NewPrimitiveNodeLogical(name, parquet.Repetitions.Optional, logical, physical, length, -1)
		if err != nil {
			return err
		}
		fields = append(fields, field)
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return err
	}
	s := newSink(out)
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithCreatedBy("daftui"),
		parquet.WithDictionaryPageSizeLimit(dictionaryBytes), parquet.WithDataPageSize(pageBytes))
	w := &parquetWriter{file: file.NewParquetWriter(s, root, file.WithWriterProps(properties)), target: maxRowGroupBytes}
	w.workers, w.columns = max(options.Workers, 1), make([]columnWriter, len(fields))
	if options.MemoryLimit > 0 {
		w.target = min(max(options.MemoryLimit/16, minRowGroupBytes), maxRowGroupBytes)
	}
	return s.copy(w, rows)
}

// parquetType makes text of what Parquet cannot hold exactly: its own interval has no sign and no microseconds.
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

func (w *parquetWriter) Write(batch arrow.Record) error {
	if batch.NumRows() == 0 {
		return nil
	}
	if w.group == nil {
		w.group, w.buffered = w.file.AppendBufferedRowGroup(), 0
	}
	var columns errgroup.Group
	columns.SetLimit(w.workers)
	for i, column := range batch.Columns() {
		chunk, err := w.group.Column(i)
		if err != nil {
			return errors.Join(err, columns.Wait())
		}
		columns.Go(func() (err error) {
			defer recoverAs(&err)
			return w.columns[i].write(chunk, column)
		})
	}
	if err := columns.Wait(); err != nil {
		return err
	}
	if w.buffered += Size(batch); w.buffered >= w.target {
		return w.closeGroup()
	}
	return nil
}

func (w *parquetWriter) closeGroup() error {
	group := w.group
	if w.group = nil; group == nil {
		return nil
	}
	return group.Close()
}

func (w *parquetWriter) Close() error {
	if err := w.closeGroup(); err != nil {
		return err
	}
	return w.file.Close()
}

func (w *columnWriter) write(chunk file.ColumnChunkWriter, column arrow.Array) error {
	w.levels, w.present = w.levels[:0], w.present[:0]
	isNull := NullTest(column)
	for row := range column.Len() {
		if isNull(row) {
			w.levels = append(w.levels, 0)
		} else {
			w.levels, w.present = append(w.levels, 1), append(w.present, row)
		}
	}
	switch column := column.(type) {
	case *array.Boolean:
		return writeValues(w, chunk, column.Value)
	case *array.Int8:
		return writeValues(w, chunk, func(row int) int32 { return int32(column.Value(row)) })
	case *array.Int16:
		return writeValues(w, chunk, func(row int) int32 { return int32(column.Value(row)) })
	case *array.Int32:
		return writeValues(w, chunk, column.Value)
	case *array.Int64:
		return writeValues(w, chunk, column.Value)
	case *array.Float32:
		return writeValues(w, chunk, column.Value)
	case *array.Float64:
		return writeValues(w, chunk, column.Value)
	case *array.Decimal128:
		return w.writeDecimals(chunk, column)
	case *array.Date32:
		return writeValues(w, chunk, func(row int) int32 { return int32(column.Value(row)) })
	case *array.Time64:
		unit := column.DataType().(*arrow.Time64Type).Unit
		return writeValues(w, chunk, func(row int) int64 { return micros(int64(column.Value(row)), unit) })
	case *array.Timestamp:
		unit := column.DataType().(*arrow.TimestampType).Unit
		return writeValues(w, chunk, func(row int) int64 { return micros(int64(column.Value(row)), unit) })
	case *array.Binary:
		return w.writeBytes(chunk, func(dst []byte, row int) []byte { return append(dst, column.Value(row)...) })
	}
	return w.writeBytes(chunk, Spell(column))
}

func (w *columnWriter) writeDecimals(chunk file.ColumnChunkWriter, column *array.Decimal128) error {
	if chunk.Type() == parquet.Types.Int64 {
		return writeValues(w, chunk, func(row int) int64 { return int64(column.Value(row).LowBits()) })
	}
	all := make([]byte, 0, wideDecimalBytes*len(w.present))
	return writeValues(w, chunk, func(row int) parquet.FixedLenByteArray {
		value := column.Value(row)
		all = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(all, uint64(value.HighBits())), value.LowBits())
		return all[len(all)-wideDecimalBytes:]
	})
}

// writeBytes copies the values, because a column's statistics go on pointing into them.
func (w *columnWriter) writeBytes(chunk file.ColumnChunkWriter, spell Speller) error {
	all := make([]byte, 0, w.textBytes+w.textBytes/8)
	defer func() { w.textBytes = len(all) }()
	return writeValues(w, chunk, func(row int) parquet.ByteArray {
		start := len(all)
		all = spell(all, row)
		return all[start:len(all):len(all)]
	})
}

func writeValues[T any](w *columnWriter, chunk file.ColumnChunkWriter, value func(row int) T) error {
	values := make([]T, len(w.present))
	for i, row := range w.present {
		values[i] = value(row)
	}
	_, err := chunk.(interface {
		WriteBatch(values []T, definitions, repetitions []int16) (int64, error)
	}).WriteBatch(values, w.levels, nil)
	return err
}
