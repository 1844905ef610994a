package iceberg

// Iceberg names the fields of its Avro files by id, and writers differ in their names and in which may be NULL. So
// records are walked by id, over the library's schemas and decoders of values. The blocks of a file are framed here,
// because the library takes a file that is cut short for a whole one.

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/hamba/avro/v2"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// avroNode is a schema, with the field ids looked up once.
type avroNode struct {
	schema avro.Schema
	kind   avro.Type
	id     int
	// isDecimal is set for fixed bytes that hold one.
	isDecimal bool
	// children are a record's fields, a union's types, or an array's item.
	children []*avroNode
}

func newAvroNode(schema avro.Schema) *avroNode {
	n := &avroNode{schema: schema, kind: schema.Type(), id: -1}
	switch s := schema.(type) {
	case *avro.RefSchema:
		if fixed, is := s.Schema().(*avro.FixedSchema); is { // Any other could lead in a circle.
			return newAvroNode(fixed)
		}
	case *avro.FixedSchema:
		n.isDecimal = s.Logical() != nil && s.Logical().Type() == avro.Decimal
	case *avro.ArraySchema:
		n.children = []*avroNode{newAvroNode(s.Items())}
	case *avro.UnionSchema:
		for _, member := range s.Types() {
			n.children = append(n.children, newAvroNode(member))
		}
	case *avro.RecordSchema:
		for _, field := range s.Fields() {
			child := newAvroNode(field.Type())
			if id, has := field.Prop("field-id").(float64); has {
				child.id = int(id)
			}
			n.children = append(n.children, child)
		}
	}
	return n
}

// avroValue is the next value in a block. Exactly one of its methods must be called.
type avroValue struct {
	*avro.Reader
	*avroNode
}

// resolved reads which type a union has.
func (v avroValue) resolved() avroValue {
	if v.kind != avro.Union {
		return v
	}
	i := v.ReadLong()
	if i < 0 || i >= int64(len(v.children)) {
		v.ReportError("union", "no such type")
		return avroValue{v.Reader, &avroNode{kind: avro.Null}}
	}
	return avroValue{v.Reader, v.children[i]}
}

// fields passes each field of a record to read.
func (v avroValue) fields(read func(avroValue)) {
	if v = v.resolved(); v.kind != avro.Record {
		v.ReportError("record", "there is a value of another type")
		return
	}
	for _, field := range v.children {
		read(avroValue{v.Reader, field})
	}
}

// items passes each item of an array, which may be NULL, to read.
func (v avroValue) items(read func(avroValue)) {
	if v = v.resolved(); v.kind != avro.Array {
		v.skip()
		return
	}
	for n, _ := v.ReadBlockHeader(); n > 0 && v.Error == nil; n, _ = v.ReadBlockHeader() {
		for ; n > 0 && v.Error == nil; n-- {
			read(avroValue{v.Reader, v.children[0]})
		}
	}
}

func (v avroValue) skip() { v.scalar() }

// scalar is a value without its logical type. It is not set for NULL, or for one that has parts.
type scalar struct {
	set     bool
	integer int64
	float   float64
	bytes   string
}

// or gives the integer, or another for NULL.
func (s scalar) or(otherwise int64) int64 {
	if !s.set {
		return otherwise
	}
	return s.integer
}

func (v avroValue) scalar() scalar {
	s := scalar{set: true}
	switch v = v.resolved(); v.kind {
	case avro.Boolean:
		if v.ReadBool() {
			s.integer = 1
		}
	case avro.Int, avro.Long, avro.Enum:
		s.integer = v.ReadLong()
	case avro.Float:
		s.float = float64(v.ReadFloat())
	case avro.Double:
		s.float = v.ReadDouble()
	case avro.String, avro.Bytes:
		s.bytes = v.ReadString()
	case avro.Fixed:
		const longest = 1 << 20 // The library's limit for other bytes.
		fixed := make([]byte, min(max(v.schema.(*avro.FixedSchema).Size(), 0), longest))
		if v.Read(fixed); v.isDecimal && len(fixed) > 0 { // It takes more bytes once its precision has grown.
			fixed = shortestBigEndian(fromBigEndian(string(fixed)))
		}
		s.bytes = string(fixed)
	case avro.Record:
		v.fields(avroValue.skip)
		return scalar{}
	case avro.Array:
		v.items(avroValue.skip)
		return scalar{}
	case avro.Null:
		return scalar{}
	default:
		v.ReadNext(v.schema)
		return scalar{}
	}
	return s
}

// avroFile is an object container file.
type avroFile struct {
	path   string
	header map[string]string
	schema *avroNode
	marker []byte
	blocks []byte
}

var errCutShort = errors.New("it is cut short")

func (t *table) openAvro(ctx context.Context, location string) (*avroFile, error) {
	const magic, markerBytes = "Obj\x01", 16
	path, err := t.locate(location)
	if err != nil {
		return nil, err
	}
	content, err := store.ReadAll(ctx, t.store, store.Info{Path: path})
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(content, []byte(magic)) {
		return nil, lake.Damaged(path, errors.New("it is not Avro, or is encrypted"))
	}
	f := &avroFile{path: path, header: map[string]string{}, marker: make([]byte, markerBytes)}
	r := avro.NewReader(nil, 0, avro.WithReaderConfig(headerConfig())).Reset(content[len(magic):])
	for n, _ := r.ReadBlockHeader(); n > 0 && r.Error == nil; n, _ = r.ReadBlockHeader() {
		for ; n > 0 && r.Error == nil; n-- {
			key := r.ReadString()
			f.header[key] = r.ReadString()
		}
	}
	if r.Read(f.marker); r.Error != nil {
		return nil, lake.Damaged(path, errCutShort)
	}
	_, f.blocks, _ = bytes.Cut(content, f.marker)
	if f.schema, err = t.avroSchema(f.header["avro.schema"]); err != nil {
		return nil, lake.Damaged(path, err)
	}
	return f, nil
}

// headerConfig allows for the schema of a very wide table.
var headerConfig = sync.OnceValue(func() avro.API { return avro.Config{MaxByteSliceSize: 64 << 20}.Freeze() })

func (t *table) avroSchema(text string) (*avroNode, error) {
	if known, found := t.avroSchemas.Load(text); found {
		return known.(*avroNode), nil
	}
	schema, err := avro.ParseWithCache(text, "", &avro.SchemaCache{})
	if err != nil {
		return nil, err
	}
	node := newAvroNode(schema)
	t.avroSchemas.Store(text, node)
	return node, nil
}

// records passes each record to read.
func (f *avroFile) records(read func(avroValue) error) error {
	for rest := f.blocks; len(rest) > 0; {
		count, countBytes := binary.Varint(rest)
		size, sizeBytes := binary.Varint(rest[max(countBytes, 0):])
		if countBytes <= 0 || sizeBytes <= 0 || size < 0 || size > int64(len(rest)-countBytes-sizeBytes) {
			return lake.Damaged(f.path, errCutShort)
		}
		rest = rest[countBytes+sizeBytes:]
		block, err := decompress(f.header["avro.codec"], rest[:size])
		if err != nil {
			return lake.Damaged(f.path, err)
		}
		var isWhole bool
		if rest, isWhole = bytes.CutPrefix(rest[size:], f.marker); !isWhole || count > int64(len(block)) {
			return lake.Damaged(f.path, errCutShort)
		}
		r := avro.NewReader(nil, 0).Reset(block)
		for range count {
			err := read(avroValue{r, f.schema})
			if r.Error != nil {
				return lake.Damaged(f.path, r.Error)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// inflaters are used again, since pyiceberg makes a block of each record.
var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

var zstandard = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<30))
})

func decompress(codec string, block []byte) ([]byte, error) {
	switch codec {
	case "", "null":
		return block, nil
	case "deflate":
		inflater := inflaters.Get().(io.Reader)
		defer inflaters.Put(inflater)
		if err := inflater.(flate.Resetter).Reset(bytes.NewReader(block), nil); err != nil {
			return nil, err
		}
		return io.ReadAll(inflater)
	case "snappy":
		end := max(len(block)-crc32.Size, 0)
		plain, err := snappy.Decode(nil, block[:end])
		if err == nil && crc32.ChecksumIEEE(plain) != binary.BigEndian.Uint32(block[end:]) {
			err = errors.New("a checksum is wrong")
		}
		return plain, err
	case "zstandard":
		decoder, err := zstandard()
		if err != nil {
			return nil, err
		}
		return decoder.DecodeAll(block, nil)
	}
	return nil, fmt.Errorf("it has the codec %q, which daftui does not support", codec)
}
