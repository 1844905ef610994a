// Package parquetfile writes Snappy-compressed Parquet from pages that are already
// encoded. Arrow writes the page headers and the footer. Its column writers are not used:
// they are several times slower, and encode only one row group of a file at a time.
package parquetfile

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

const magic = "PAR1"

// File is a file that is being written. What it is given may wait in a buffer until Close.
type File struct {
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

// New begins a file of flat columns.
func New(out io.Writer, name string, fields schema.FieldList, createdBy string) (*File, error) {
	root, err := schema.NewGroupNode(name, parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithCreatedBy(createdBy))
	f := &File{
		out:    countingWriter{buffer: bufio.NewWriterSize(out, 256<<10)},
		footer: metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, nil),
	}
	_, err = f.out.Write([]byte(magic))
	return f, err
}

// WriteRowGroup takes a chunk for each column.
func (f *File) WriteRowGroup(rows int, chunks []Chunk) error {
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

func (f *File) writeChunk(c *Chunk, column *metadata.ColumnChunkMetaDataBuilder) error {
	pages, err := file.NewPageWriter(&f.out, compress.Codecs.Snappy, compress.DefaultCompressionLevel,
		column, 0, 0, memory.DefaultAllocator, false, nil, nil)
	if err != nil {
		return err
	}
	encoding := parquet.Encodings.Plain
	if c.Entries > 0 {
		dictionary := file.NewDictionaryPage(memory.NewBufferBytes(c.Dictionary), int32(c.Entries), encoding)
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
	column.SetStats(c.Statistics)
	return pages.Close(c.Entries > 0, false)
}

// Close writes the footer.
func (f *File) Close() error {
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
	if _, err := f.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(length)), magic...)); err != nil {
		return err
	}
	return f.out.buffer.Flush()
}
