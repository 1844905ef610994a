package tpch

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

const (
	parquetMagic = "PAR1"
	createdBy    = "daftui-tpch version 1.0.0 (build 1)"
)

// parquetFile frames pages that are already encoded. Arrow writes the page
// headers and the footer; its column writers are not used, as they can encode
// only one row group of a file at a time.
type parquetFile struct {
	out    countingWriter
	footer *metadata.FileMetaDataBuilder
}

type countingWriter struct {
	buffer  *bufio.Writer
	written int64
}

func (w *countingWriter) Write(data []byte) (int, error) {
	n, err := w.buffer.Write(data)
	w.written += int64(n)
	return n, err
}

func (w *countingWriter) Tell() int64 { return w.written }

func newParquetFile(out io.Writer, t *table) (*parquetFile, error) {
	fields := make(schema.FieldList, len(t.columns))
	for i, c := range t.columns {
		logical, physical := parquetType(c.kind)
		field, err := schema.NewPrimitiveNodeLogical(c.name, parquet.Repetitions.Required, logical, physical, -1, -1)
		if err != nil {
			return nil, err
		}
		fields[i] = field
	}
	root, err := schema.NewGroupNode(t.name, parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithCreatedBy(createdBy))
	f := &parquetFile{
		out:    countingWriter{buffer: bufio.NewWriterSize(out, 256<<10)},
		footer: metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, nil),
	}
	_, err = f.out.Write([]byte(parquetMagic))
	return f, err
}

func parquetType(k kind) (schema.LogicalType, parquet.Type) {
	switch k {
	case bigint:
		return schema.NoLogicalType{}, parquet.Types.Int64
	case integer:
		return schema.NoLogicalType{}, parquet.Types.Int32
	case decimal, quantity:
		return schema.NewDecimalLogicalType(15, 2), parquet.Types.Int64
	case date:
		return schema.DateLogicalType{}, parquet.Types.Int32
	default:
		return schema.StringLogicalType{}, parquet.Types.ByteArray
	}
}

func (f *parquetFile) writeRowGroup(rows int, chunks []chunk) error {
	group := f.footer.AppendRowGroup()
	group.SetNumRows(rows)
	var size int64
	for i := range chunks {
		column := group.NextColumnChunk()
		if err := f.writeChunk(&chunks[i], column); err != nil {
			return err
		}
		size += column.Contents().MetaData.TotalUncompressedSize
	}
	return group.Finish(size, 0)
}

func (f *parquetFile) writeChunk(c *chunk, column *metadata.ColumnChunkMetaDataBuilder) error {
	pages, err := file.NewPageWriter(&f.out, compress.Codecs.Snappy, compress.DefaultCompressionLevel,
		column, 0, 0, memory.DefaultAllocator, false, nil, nil)
	if err != nil {
		return err
	}
	encoding := parquet.Encodings.Plain
	if c.entries > 0 {
		dictionary := file.NewDictionaryPage(memory.NewBufferBytes(c.dictionary), int32(c.entries), encoding)
		if _, err := pages.WriteDictionaryPage(dictionary); err != nil {
			return err
		}
		encoding = parquet.Encodings.RLEDict
	}
	data := c.data
	for _, p := range c.pages {
		levels := parquet.Encodings.RLE
		page := file.NewDataPageV1(memory.NewBufferBytes(data[:p.compressed]), int32(p.rows), encoding, levels, levels, int32(p.uncompressed))
		if _, err := pages.WriteDataPage(page); err != nil {
			return err
		}
		data = data[p.compressed:]
	}
	column.SetStats(c.statistics)
	return pages.Close(c.entries > 0, false)
}

func (f *parquetFile) writeFooter() error {
	footer, err := f.footer.Finish()
	if err != nil {
		return err
	}
	for _, group := range footer.RowGroups {
		group.Ordinal = nil // It is optional, and its 16 bits are too few for a large table.
	}
	length, err := footer.WriteTo(&f.out, nil)
	if err != nil {
		return err
	}
	if _, err := f.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(length)), parquetMagic...)); err != nil {
		return err
	}
	return f.out.buffer.Flush()
}

func isGeneratedParquet(path string) bool {
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		return false
	}
	defer func() { _ = reader.Close() }()
	return reader.MetaData().GetCreatedBy() == createdBy
}
