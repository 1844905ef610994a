package native

import (
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/internal/arrowtype"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources"
)

// This file turns SQLite's values, each of which has a type of its own, into columns.

// classes has a bit for each storage class that a column has held.
type classes uint8

// longInteger is the bit for an integer that no double holds exactly.
const longInteger classes = 1

func bit(class sources.StorageClass) classes { return 1 << class }

// mixed stands for the class of a column that has several.
const mixed = sources.Null

var typeNames = map[sources.StorageClass]string{
	sources.Integer: "BIGINT", sources.Real: "DOUBLE", sources.Text: "TEXT", sources.Blob: "BLOB", mixed: "ANY",
}

// members are those of the union that a mixed column is. A member's index is its type code.
var members = []arrow.Field{
	{Name: "integer", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
	{Name: "real", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
	{Name: "text", Type: arrow.BinaryTypes.String, Nullable: true},
	{Name: "blob", Type: arrow.BinaryTypes.Binary, Nullable: true},
}

// class gives the one that loses nothing of a column's values.
func (seen classes) class(usual sources.StorageClass) sources.StorageClass {
	switch seen &^= bit(sources.Null); {
	case seen == 0 && usual != sources.Null:
		return usual
	case seen == 0, seen == bit(sources.Text):
		return sources.Text
	case seen&^longInteger == bit(sources.Integer):
		return sources.Integer
	case seen&^bit(sources.Integer) == bit(sources.Real):
		return sources.Real
	case seen == bit(sources.Blob):
		return sources.Blob
	}
	return mixed
}

func schemaOf(columns []sources.ResultColumn, seen []classes) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		class := seen[i].class(column.Usual)
		fields[i] = arrow.Field{
			Name: column.Name, Nullable: true,
			Metadata: arrow.NewMetadata([]string{arrowtype.TypeKey}, []string{typeNames[class]}),
		}
		if class == mixed {
			fields[i].Type = arrow.SparseUnionOf(members, []arrow.UnionTypeCode{0, 1, 2, 3})
		} else {
			fields[i].Type = members[class-sources.Integer].Type
		}
	}
	return arrow.NewSchema(fields, nil)
}

// packedSchema is that of a batch which waits for its types. Its one row has the three parts of sources.Cells.
var packedSchema = arrow.NewSchema([]arrow.Field{
	{Name: "values", Type: arrow.BinaryTypes.Binary},
	{Name: "classes", Type: arrow.BinaryTypes.Binary},
	{Name: "bytes", Type: arrow.BinaryTypes.Binary},
}, nil)

// pack copies a batch, and adds the classes of its values to seen.
func pack(cells *sources.Cells, rows int, seen []classes) arrow.Record {
	const exactInDouble = 1 << 53
	allValues, allKinds := make([]int64, 0, rows*len(seen)), make([]sources.StorageClass, 0, rows*len(seen))
	var end int64
	for column := range seen {
		kinds, values := cells.Column(column)
		for row, kind := range kinds[:rows] {
			seen[column] |= bit(kind)
			switch value := values[row]; {
			case kind == sources.Integer && (value > exactInDouble || value < -exactInDouble):
				seen[column] |= longInteger
			case kind == sources.Text || kind == sources.Blob:
				end = max(end, value>>32+value&math.MaxUint32)
			}
		}
		allValues, allKinds = append(allValues, values[:rows]...), append(allKinds, kinds[:rows]...)
	}
	parts := make([]arrow.Array, 0, packedSchema.NumFields())
	allBytes := append([]byte{}, cells.Bytes[:end]...)
	for _, part := range [][]byte{memory.Bytes(allValues), memory.Bytes(allKinds), allBytes} {
		offsets := memory.Bytes([]int32{0, int32(len(part))})
		parts = append(parts, newArray(arrow.BinaryTypes.Binary, 1, nil, nil, offsets, part))
	}
	return array.NewRecord(packedSchema, parts, 1)
}

// unpack gives the rows of a packed batch the types of the result.
func unpack(schema *arrow.Schema, packed arrow.Record) arrow.Record {
	part := func(i int) []byte { return packed.Column(i).(*array.Binary).Value(0) }
	cells := &sources.Cells{
		Values: memory.View[int64](part(0)), Kinds: memory.View[sources.StorageClass](part(1)), Bytes: part(2),
	}
	cells.Stride = len(cells.Kinds) / schema.NumFields()
	columns := make([]arrow.Array, schema.NumFields())
	for i := range columns {
		if to := schema.Field(i).Type; to.ID() == arrow.SPARSE_UNION {
			columns[i] = unionArray(to, cells, i)
		} else {
			columns[i] = plainArray(to, cells, i, ^bit(sources.Null))
		}
	}
	return array.NewRecord(schema, columns, int64(cells.Stride))
}

// plainArray has those of a column's values whose class is wanted, and NULL for the others.
func plainArray(to arrow.DataType, cells *sources.Cells, column int, wanted classes) arrow.Array {
	kinds, values := cells.Column(column)
	valid := make([]byte, bitutil.BytesForBits(int64(len(kinds))))
	for row, kind := range kinds {
		bitutil.SetBitTo(valid, row, wanted&bit(kind) != 0)
	}
	if to.ID() == arrow.STRING || to.ID() == arrow.BINARY {
		offsets, text := make([]int32, len(kinds)+1), []byte{}
		for row, kind := range kinds {
			if wanted&bit(kind) != 0 {
				text = append(text, cells.View(values[row])...)
			}
			offsets[row+1] = int32(len(text))
		}
		return newArray(to, len(kinds), nil, valid, memory.Bytes(offsets), text)
	}
	numbers, toReal := make([]int64, len(kinds)), to.ID() == arrow.FLOAT64
	for row, kind := range kinds {
		switch {
		case wanted&bit(kind) == 0:
		case toReal && kind == sources.Integer:
			numbers[row] = int64(math.Float64bits(float64(values[row])))
		default:
			numbers[row] = values[row]
		}
	}
	return newArray(to, len(kinds), nil, valid, memory.Bytes(numbers))
}

// unionArray keeps the class of each value. A NULL is one of the first member.
func unionArray(to arrow.DataType, cells *sources.Cells, column int) arrow.Array {
	kinds, _ := cells.Column(column)
	codes := make([]byte, len(kinds))
	for row, kind := range kinds {
		if kind != sources.Null {
			codes[row] = byte(kind - sources.Integer)
		}
	}
	children := make([]arrow.ArrayData, len(members))
	for i, member := range members {
		children[i] = plainArray(member.Type, cells, column, bit(sources.Integer+sources.StorageClass(i))).Data()
	}
	return newArray(to, len(kinds), children, nil, codes)
}

// newArray takes the bitmap of the valid rows, or nil if all are, and then the type's other buffers.
func newArray(t arrow.DataType, rows int, children []arrow.ArrayData, valid []byte, others ...[]byte) arrow.Array {
	buffers, nulls := []*arrowmemory.Buffer{nil}, 0
	if valid != nil {
		buffers[0], nulls = arrowmemory.NewBufferBytes(valid), rows-bitutil.CountSetBits(valid, 0, rows)
	}
	for _, bytes := range others {
		buffers = append(buffers, arrowmemory.NewBufferBytes(bytes))
	}
	return array.MakeFromData(array.NewData(t, rows, buffers, children, nulls, 0))
}
