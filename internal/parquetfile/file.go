// Package parquetfile writes Snappy-compressed Parquet from pages that are already
// encoded. Arrow writes the page headers and the footer. Its column writers are not used:
// they are several times slower, and encode only one row group of a file at a time.
package parquetfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"
)

const magic = "PAR1"

// File is a file that is being written. What it is given may wait in a buffer until Close.
type File struct {
	// RowGroups holds the encoded metadata of the row groups until Close copies it into the footer. It grows with the
	// file, so a caller with a memory limit replaces it, before the first row group, with one that spills.
	RowGroups interface {
		io.Writer
		io.WriterTo
	}

	// Variants are the groups that are marked as VARIANT, a type that Arrow's schema does not have.
	Variants map[schema.Node]bool
	// Metadata goes into the footer.
	Metadata map[string]string

	out        countingWriter
	schema     *schema.Schema
	properties *parquet.WriterProperties
	groups     int
	rows       int64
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

// New begins a file.
func New(out io.Writer, name string, fields schema.FieldList, createdBy string) (*File, error) {
	root, err := schema.NewGroupNode(name, parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}
	f := &File{
		RowGroups: &bytes.Buffer{},
		out:       countingWriter{buffer: bufio.NewWriterSize(out, 256<<10)},
		schema:    schema.NewSchema(root),
		properties: parquet.NewWriterProperties(
			parquet.WithCompression(compress.Codecs.Snappy), parquet.WithCreatedBy(createdBy)),
	}
	_, err = f.out.Write([]byte(magic))
	return f, err
}

// WriteRowGroup takes a chunk for each leaf.
func (f *File) WriteRowGroup(rows int, chunks []Chunk) error {
	builder := metadata.NewFileMetadataBuilder(f.schema, f.properties, nil)
	group := builder.AppendRowGroup()
	group.SetNumRows(rows)
	var size int64
	for i := range chunks {
		column := group.NextColumnChunk()
		if err := f.writeChunk(&chunks[i], column); err != nil {
			return err
		}
		size += column.Contents().MetaData.TotalUncompressedSize
	}
	if err := group.Finish(size, 0); err != nil {
		return err
	}
	own, err := builder.Finish()
	if err != nil {
		return err
	}
	f.groups, f.rows = f.groups+1, f.rows+int64(rows)
	own.RowGroups[0].Ordinal = nil // It is optional, and its 16 bits are too few for a large table.
	encoded := thrift.NewTMemoryBuffer()
	if err := own.RowGroups[0].Write(context.Background(), thrift.NewTCompactProtocolConf(encoded, nil)); err != nil {
		return err
	}
	_, err = encoded.WriteTo(f.RowGroups)
	return err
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
		page := file.NewDataPageV1(memory.NewBufferBytes(data[:p.compressed]), int32(p.rows), encoding, levels, levels,
			int32(p.uncompressed))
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
	start := f.out.written
	if err := f.writeFooter(); err != nil {
		return err
	}
	length := f.out.written - start
	if length > math.MaxInt32 {
		return errors.New("the Parquet footer would be over 2 GiB; a higher memory limit makes fewer row groups")
	}
	if _, err := f.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(length)), magic...)); err != nil {
		return err
	}
	return f.out.buffer.Flush()
}

// writeFooter writes the Thrift struct FileMetaData field by field, around the row groups that are already encoded.
func (f *File) writeFooter() error {
	footer, err := metadata.NewFileMetadataBuilder(f.schema, f.properties, nil).Finish()
	if err != nil {
		return err
	}
	ctx, encoded := context.Background(), thrift.NewTMemoryBuffer()
	p := thrift.NewTCompactProtocolConf(encoded, nil)
	note := func(more ...error) { err = cmp.Or(err, cmp.Or(more...)) }
	beginList := func(name string, id int16, length int) {
		note(p.WriteFieldBegin(ctx, name, thrift.LIST, id), p.WriteListBegin(ctx, thrift.STRUCT, length))
	}
	send := func(from io.WriterTo) {
		_, err := from.WriteTo(&f.out)
		note(err)
	}
	note(p.WriteStructBegin(ctx, "FileMetaData"))
	note(p.WriteFieldBegin(ctx, "version", thrift.I32, 1), p.WriteI32(ctx, footer.FileMetaData.Version))
	beginList("schema", 2, len(footer.FileMetaData.Schema))
	for i, node := range depthFirst(nil, f.schema.Root()) {
		if element := footer.FileMetaData.Schema[i]; f.Variants[node] {
			note(writeVariantGroup(ctx, p, element.Name, element.GetNumChildren()))
		} else {
			note(element.Write(ctx, p))
		}
	}
	note(p.WriteFieldBegin(ctx, "num_rows", thrift.I64, 3), p.WriteI64(ctx, f.rows))
	beginList("row_groups", 4, f.groups)
	send(encoded)
	send(f.RowGroups)
	if len(f.Metadata) > 0 {
		beginList("key_value_metadata", 5, len(f.Metadata))
	}
	for _, key := range slices.Sorted(maps.Keys(f.Metadata)) {
		pair := metadata.NewKeyValueMetadata()
		note(pair.Append(key, f.Metadata[key]), pair[0].Write(ctx, p))
	}
	note(p.WriteFieldBegin(ctx, "created_by", thrift.STRING, 6), p.WriteString(ctx, footer.GetCreatedBy()))
	beginList("column_orders", 7, len(footer.ColumnOrders))
	for _, order := range footer.ColumnOrders {
		note(order.Write(ctx, p))
	}
	note(p.WriteFieldStop(ctx))
	send(encoded)
	return err
}

// depthFirst lists nodes in the order of the footer.
func depthFirst(nodes []schema.Node, node schema.Node) []schema.Node {
	nodes = append(nodes, node)
	if group, is := node.(*schema.GroupNode); is {
		for i := range group.NumFields() {
			nodes = depthFirst(nodes, group.Field(i))
		}
	}
	return nodes
}

// writeVariantGroup writes the Thrift struct SchemaElement for an optional group of the logical type VARIANT(1).
func writeVariantGroup(ctx context.Context, p thrift.TProtocol, name string, children int32) error {
	begin := func(name string, id int16) error {
		return cmp.Or(p.WriteFieldBegin(ctx, name, thrift.STRUCT, id), p.WriteStructBegin(ctx, name))
	}
	end := func() error { return cmp.Or(p.WriteFieldStop(ctx), p.WriteStructEnd(ctx)) }
	return cmp.Or(
		p.WriteStructBegin(ctx, "SchemaElement"),
		p.WriteFieldBegin(ctx, "repetition_type", thrift.I32, 3), p.WriteI32(ctx, int32(parquet.Repetitions.Optional)),
		p.WriteFieldBegin(ctx, "name", thrift.STRING, 4), p.WriteString(ctx, name),
		p.WriteFieldBegin(ctx, "num_children", thrift.I32, 5), p.WriteI32(ctx, children),
		begin("logicalType", 10), begin("VARIANT", 16),
		p.WriteFieldBegin(ctx, "specification_version", thrift.BYTE, 1), p.WriteByte(ctx, 1),
		end(), end(), end())
}
