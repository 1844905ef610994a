package spark

import (
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/internal/arrowtype"
	"github.com/daftui/daftui/internal/types"
)

// sqlType gives the type that a column is shown as.
func sqlType(column connect.Column) types.Type {
	fields := make([]types.Field, len(column.Children))
	for i, child := range column.Children {
		fields[i] = types.Field{Name: child.Name, Type: sqlType(child)}
	}
	switch column.Type {
	case "decimal":
		return types.Decimal(column.Precision, column.Scale)
	case "array":
		return types.List(fields[0].Type)
	case "map":
		return types.Map(fields[0].Type, fields[1].Type)
	case "struct":
		return types.Struct(fields...)
	}
	t, flat := map[string]types.Type{
		"boolean": types.Boolean, "byte": types.SmallInt, "short": types.SmallInt, "integer": types.Integer,
		"long": types.BigInt, "float": types.Real, "double": types.Double, "binary": types.Blob, "date": types.Date,
		"time": types.Time, "timestamp": types.TimestampTZ,
		"timestamp_ntz": types.Timestamp, "interval": types.Interval,
	}[column.Type]
	if !flat {
		return types.Text
	}
	return t
}

// resultSchema has only the Arrow types that the local engine gives.
func resultSchema(columns []connect.Column) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = arrowtype.Column(column.Name, sqlType(column))
	}
	return arrow.NewSchema(fields, nil)
}

// decodeRows reads an Arrow stream, which should hold so many rows, into records of the given schema.
func decodeRows(stream io.Reader, rows int64, schema *arrow.Schema) ([]arrow.Record, error) {
	reader, err := ipc.NewReader(stream)
	if err != nil {
		return nil, fmt.Errorf("cannot read Spark's rows: %w", err)
	}
	defer reader.Release()
	var records []arrow.Record
	var read int64
	for reader.Next() {
		converted, err := convertRecord(reader.Record(), schema)
		if err != nil {
			return nil, err
		}
		records, read = append(records, converted), read+converted.NumRows()
	}
	if err := reader.Err(); err != nil {
		return nil, fmt.Errorf("cannot read Spark's rows: %w", err)
	}
	if read != rows {
		return nil, fmt.Errorf("a batch from Spark holds %d rows where it should hold %d", read, rows)
	}
	return records, nil
}

func convertRecord(from arrow.Record, schema *arrow.Schema) (arrow.Record, error) {
	if int(from.NumCols()) != schema.NumFields() {
		return nil, fmt.Errorf("a batch from Spark has %d columns where the query has %d",
			from.NumCols(), schema.NumFields())
	}
	columns := make([]arrow.Array, schema.NumFields())
	for i, field := range schema.Fields() {
		if columns[i] = convertColumn(from.Column(i), field.Type); columns[i] == nil {
			return nil, fmt.Errorf("column %s came from Spark as %s, which daftui cannot show; cast it to STRING",
				field.Name, from.Column(i).DataType())
		}
		defer columns[i].Release()
	}
	return array.NewRecord(schema, columns, from.NumRows()), nil
}

// convertColumn returns nil if it knows no way.
func convertColumn(from arrow.Array, to arrow.DataType) arrow.Array {
	if from.DataType().ID() == arrow.NULL {
		return array.MakeArrayOfNull(memory.DefaultAllocator, to, from.Len())
	}
	if nested, is := to.(arrow.NestedType); is {
		return convertNested(from.Data(), nested)
	}
	stamp, isStamp := from.DataType().(*arrow.TimestampType)
	if arrow.TypeEqual(from.DataType(), to) ||
		isStamp && stamp.Unit == arrow.Microsecond && to.ID() == arrow.TIMESTAMP {
		data := array.NewData(to, from.Len(), from.Data().Buffers(), nil, from.NullN(), from.Data().Offset())
		defer data.Release()
		return array.MakeFromData(data)
	}
	builder := array.NewBuilder(memory.DefaultAllocator, to)
	defer builder.Release()
	add := converter(from, builder)
	if add == nil {
		return nil
	}
	for row := range from.Len() {
		if from.IsNull(row) {
			builder.AppendNull()
		} else {
			add(row)
		}
	}
	return builder.NewArray()
}

// convertNested keeps the NULLs and the offsets of a list, struct or map, and converts its children.
func convertNested(from arrow.ArrayData, to arrow.NestedType) arrow.Array {
	if from.DataType().ID() != to.ID() || len(from.Children()) != to.NumFields() {
		return nil
	}
	children := make([]arrow.ArrayData, to.NumFields())
	for i, field := range to.Fields() {
		child := convertColumn(array.MakeFromData(from.Children()[i]), field.Type)
		if child == nil {
			return nil
		}
		children[i] = child.Data()
	}
	return array.MakeFromData(array.NewData(to, from.Len(), from.Buffers(), children, from.NullN(), from.Offset()))
}

func converter(from arrow.Array, to array.Builder) func(row int) {
	switch to := to.(type) {
	case *array.Int16Builder:
		if from, ok := from.(*array.Int8); ok {
			return func(row int) { to.Append(int16(from.Value(row))) }
		}
	case *array.BinaryBuilder:
		if from, ok := from.(*array.LargeBinary); ok {
			return func(row int) { to.Append(from.Value(row)) }
		}
	case *array.Time64Builder:
		if from, ok := from.(*array.Time64); ok { // in nanoseconds, of which Spark fills only the microseconds
			return func(row int) { to.Append(from.Value(row) / 1000) }
		}
	case *array.MonthDayNanoIntervalBuilder:
		if interval := intervals(from); interval != nil {
			return func(row int) { to.Append(interval(row)) }
		}
	case *array.StringBuilder:
		if from, ok := from.(*array.LargeString); ok {
			return func(row int) { to.Append(from.Value(row)) }
		}
	}
	return nil
}

// intervals reads any of Spark's three kinds of interval. It returns nil for another column.
func intervals(column arrow.Array) func(row int) arrow.MonthDayNanoInterval {
	const microsPerDay = 86_400_000_000
	switch column := column.(type) {
	case *array.MonthDayNanoInterval:
		return column.Value
	case *array.MonthInterval:
		return func(row int) arrow.MonthDayNanoInterval {
			return arrow.MonthDayNanoInterval{Months: int32(column.Value(row))}
		}
	case *array.Duration:
		return func(row int) arrow.MonthDayNanoInterval {
			micros := int64(column.Value(row))
			days, rest := micros/microsPerDay, micros%microsPerDay
			return arrow.MonthDayNanoInterval{Days: int32(days), Nanoseconds: rest * 1000}
		}
	}
	return nil
}
