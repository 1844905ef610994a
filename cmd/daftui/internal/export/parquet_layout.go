package export

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/internal/parquetfile"
	"github.com/daftui/daftui/internal/types"
)

// parquetLayout is the schema of a file, and how each of its leaves is taken from the result.
type parquetLayout struct {
	fields   schema.FieldList
	variants map[schema.Node]bool
	leaves   []parquetLeaf
	// stored is the schema as Arrow's readers should see it.
	stored []arrow.Field
	// intervals has the forms of the interval leaves that are yet to be laid out.
	intervals []leafForm
	// notes tell the user of intervals that are not written as INTERVAL.
	notes []string
}

// parquetLeaf is a leaf of the file's schema.
type parquetLeaf struct {
	// column is the result's column in which the leaf lies, and name is its name.
	column int
	name   string
	// path leads from the column to the leaf.
	path     []step
	physical parquet.Type
	order    schema.SortOrder
	form     leafForm
}

// step goes to a struct's field, by its number, or to the elements of a list or map.
type step struct {
	field int
	// repeated is set for the step to elements.
	repeated bool
	// required is set where the step leads to what cannot be NULL: a map's entries and its keys.
	required bool
}

// leafForm tells apart the ways in which one Arrow type is stored.
type leafForm uint8

const (
	asItIs leafForm = iota
	asInterval
	asDuration
	asText
	asVariantMetadata
	asVariantValue
)

// child is a leaf in the making, one step further down.
func (leaf parquetLeaf) child(s step) parquetLeaf {
	leaf.path = append(slices.Clip(leaf.path), s)
	return leaf
}

func newParquetLayout(columns *arrow.Schema, intervals []leafForm) (*parquetLayout, error) {
	l := &parquetLayout{variants: map[schema.Node]bool{}, intervals: intervals}
	for i, name := range uniqueNames(columns) {
		at := parquetLeaf{column: i, name: columns.Field(i).Name}
		node, stored, err := l.node(name, columns.Field(i).Type, at)
		if err != nil {
			return nil, fmt.Errorf("column %q cannot be written as Parquet: %w", at.name, err)
		}
		l.fields, l.stored = append(l.fields, node), append(l.stored, stored)
	}
	return l, nil
}

// node lays a part of a column out, and adds its leaves. Lists and maps have the format's standard three levels.
func (l *parquetLayout) node(name string, kind arrow.DataType, at parquetLeaf) (schema.Node, arrow.Field, error) {
	stored, repetition := arrow.Field{Name: name, Nullable: true}, parquet.Repetitions.Optional
	if len(at.path) > 0 && at.path[len(at.path)-1].required {
		stored.Nullable, repetition = false, parquet.Repetitions.Required
	}
	var fields schema.FieldList
	var logical schema.LogicalType
	var err error
	switch kind := kind.(type) {
	case *arrow.StructType:
		var inner []arrow.Field
		fields, inner, err = l.structFields(kind, at, false)
		stored.Type = arrow.StructOf(inner...)
	case *arrow.MapType:
		logical = schema.MapLogicalType{}
		fields, stored.Type, err = l.entries(kind, at)
	case *arrow.ListType:
		logical = schema.NewListLogicalType()
		fields, stored.Type, err = l.elements(kind, at)
	case *arrow.LargeStringType:
		if !stored.Nullable {
			return nil, stored, fmt.Errorf("the keys of a map are %s; cast them to TEXT", types.Variant)
		}
		fields, stored.Type = l.variantFields(at)
	default:
		var leaf schema.Node
		leaf, stored.Type, err = l.leaf(name, repetition, kind, at)
		return leaf, stored, err
	}
	if err != nil {
		return nil, stored, err
	}
	group, err := schema.NewGroupNodeLogical(name, repetition, fields, logical, -1)
	l.variants[group] = kind.ID() == arrow.LARGE_STRING
	return group, stored, err
}

func (l *parquetLayout) structFields(
	kind *arrow.StructType, at parquetLeaf, isEntry bool,
) (nodes schema.FieldList, stored []arrow.Field, _ error) {
	if kind.NumFields() == 0 {
		return nil, nil, fmt.Errorf("it has a struct without fields; select CAST(%q AS TEXT)", at.name)
	}
	for i, name := range uniqueNames(arrow.NewSchema(kind.Fields(), nil)) {
		node, field, err := l.node(name, kind.Field(i).Type, at.child(step{field: i, required: isEntry && i == 0}))
		if err != nil {
			return nil, nil, err
		}
		nodes, stored = append(nodes, node), append(stored, field)
	}
	return nodes, stored, nil
}

func (l *parquetLayout) elements(kind *arrow.ListType, at parquetLeaf) (schema.FieldList, arrow.DataType, error) {
	element, stored, err := l.node("element", kind.Elem(), at.child(step{repeated: true}))
	if err != nil {
		return nil, nil, err
	}
	list, err := schema.NewGroupNode("list", parquet.Repetitions.Repeated, schema.FieldList{element}, -1)
	return schema.FieldList{list}, arrow.ListOfField(stored), err
}

func (l *parquetLayout) entries(kind *arrow.MapType, at parquetLeaf) (schema.FieldList, arrow.DataType, error) {
	entry := at.child(step{repeated: true, required: true})
	fields, stored, err := l.structFields(kind.Elem().(*arrow.StructType), entry, true)
	if err != nil {
		return nil, nil, err
	}
	entries, err := schema.NewGroupNode("key_value", parquet.Repetitions.Repeated, fields, -1)
	return schema.FieldList{entries}, arrow.MapOf(stored[0].Type, stored[1].Type), err
}

// variantFields lays out a VARIANT that is not shredded.
func (l *parquetLayout) variantFields(at parquetLeaf) (nodes schema.FieldList, _ arrow.DataType) {
	var stored []arrow.Field
	for i, name := range []string{"metadata", "value"} {
		leaf := at
		leaf.physical, leaf.order = parquet.Types.ByteArray, schema.SortUNKNOWN
		leaf.form = asVariantMetadata + leafForm(i)
		l.leaves = append(l.leaves, leaf)
		nodes = append(nodes, schema.NewByteArrayNode(name, parquet.Repetitions.Required, -1))
		stored = append(stored, arrow.Field{Name: name, Type: arrow.BinaryTypes.Binary})
	}
	return nodes, arrow.StructOf(stored...)
}

func (l *parquetLayout) leaf(
	name string, repetition parquet.Repetition, kind arrow.DataType, leaf parquetLeaf,
) (schema.Node, arrow.DataType, error) {
	if kind.ID() == arrow.INTERVAL_MONTH_DAY_NANO {
		leaf.form, l.intervals = l.intervals[0], l.intervals[1:]
		if kind = intervalForms[leaf.form].stored; leaf.form != asInterval {
			l.notes = append(l.notes, fmt.Sprintf("column %q has intervals that Parquet's INTERVAL cannot hold, "+
				"so they were written as %s", leaf.name, intervalForms[leaf.form].title))
		}
	}
	if kind.ID() == arrow.SPARSE_UNION {
		kind = arrow.BinaryTypes.String
	}
	logical, physical, length := parquetType(kind)
	leaf.physical, leaf.order = physical, logical.SortOrder()
	if physical == parquet.Types.ByteArray {
		leaf.order = schema.SortUNSIGNED
	}
	l.leaves = append(l.leaves, leaf)
	if leaf.form == asInterval { // It has only the older kind of annotation.
		node, err := schema.NewPrimitiveNodeConverted(name, repetition, physical, schema.ConvertedTypes.Interval,
			length, 0, 0, -1)
		return node, kind, err
	}
	node, err := schema.NewPrimitiveNodeLogical(name, repetition, logical, physical, length, -1)
	return node, kind, err
}

// parquetType gives the type that a leaf has in the file. The length is -1 but for FixedLenByteArray.
func parquetType(kind arrow.DataType) (_ schema.LogicalType, _ parquet.Type, length int) {
	const wideDecimalBytes = 16
	physical, plain := parquet.Types, schema.NoLogicalType{}
	switch kind := kind.(type) {
	case *arrow.BooleanType:
		return plain, physical.Boolean, -1
	case *arrow.Int16Type:
		return schema.NewIntLogicalType(16, true), physical.Int32, -1
	case *arrow.Int32Type:
		return plain, physical.Int32, -1
	case *arrow.Int64Type, *arrow.DurationType:
		return plain, physical.Int64, -1
	case *arrow.Float32Type:
		return plain, physical.Float, -1
	case *arrow.Float64Type:
		return plain, physical.Double, -1
	case *arrow.Decimal128Type:
		if kind.Precision <= types.MaxNarrowPrecision {
			return schema.NewDecimalLogicalType(kind.Precision, kind.Scale), physical.Int64, -1
		}
		return schema.NewDecimalLogicalType(kind.Precision, kind.Scale), physical.FixedLenByteArray, wideDecimalBytes
	case *arrow.Date32Type:
		return schema.DateLogicalType{}, physical.Int32, -1
	case *arrow.Time64Type:
		return schema.NewTimeLogicalType(false, schema.TimeUnitMicros), physical.Int64, -1
	case *arrow.TimestampType:
		if kind.Unit == arrow.Nanosecond {
			return schema.NewTimestampLogicalType(kind.TimeZone != "", schema.TimeUnitNanos), physical.Int64, -1
		}
		return schema.NewTimestampLogicalType(kind.TimeZone != "", schema.TimeUnitMicros), physical.Int64, -1
	case *arrow.FixedSizeBinaryType:
		if kind.ByteWidth == intervalBytes {
			return schema.IntervalLogicalType{}, physical.FixedLenByteArray, intervalBytes
		}
		return schema.UUIDLogicalType{}, physical.FixedLenByteArray, types.UUIDBytes
	case *arrow.BinaryType:
		return plain, physical.ByteArray, -1
	}
	return schema.StringLogicalType{}, physical.ByteArray, -1
}

// newFile puts the Arrow schema into the footer if the file has durations, as nothing else tells them from integers.
func (l *parquetLayout) newFile(out io.Writer) (*parquetfile.File, error) {
	file, err := parquetfile.New(out, "schema", l.fields, "daftui")
	if err != nil {
		return nil, err
	}
	file.Variants = l.variants
	if slices.ContainsFunc(l.leaves, func(leaf parquetLeaf) bool { return leaf.form == asDuration }) {
		var stream bytes.Buffer
		err = ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema(l.stored, nil))).Close()
		file.Metadata = map[string]string{"ARROW:schema": base64.StdEncoding.EncodeToString(stream.Bytes())}
	}
	return file, err
}
