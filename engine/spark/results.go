package spark

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/internal/types"
)

// sqlType gives the type that a column is shown as. A nested one becomes JSON text, as on the local engine.
func sqlType(column connect.Column) types.Type {
	if column.Type == "decimal" {
		return types.Decimal(column.Precision, column.Scale)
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

func arrowType(t types.Type) arrow.DataType {
	if t.Kind == types.KindDecimal {
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	}
	return map[types.Type]arrow.DataType{
		types.Boolean:     arrow.FixedWidthTypes.Boolean,
		types.SmallInt:    arrow.PrimitiveTypes.Int16,
		types.Integer:     arrow.PrimitiveTypes.Int32,
		types.BigInt:      arrow.PrimitiveTypes.Int64,
		types.Real:        arrow.PrimitiveTypes.Float32,
		types.Double:      arrow.PrimitiveTypes.Float64,
		types.Text:        arrow.BinaryTypes.String,
		types.Blob:        arrow.BinaryTypes.Binary,
		types.Date:        arrow.FixedWidthTypes.Date32,
		types.Time:        arrow.FixedWidthTypes.Time64us,
		types.Timestamp:   &arrow.TimestampType{Unit: arrow.Microsecond},
		types.TimestampTZ: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
		types.Interval:    arrow.FixedWidthTypes.MonthDayNanoInterval,
	}[t]
}

// resultSchema has only the Arrow types that the local engine gives.
func resultSchema(columns []connect.Column) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		t := sqlType(column)
		metadata := arrow.NewMetadata([]string{"daftui.type"}, []string{t.String()})
		fields[i] = arrow.Field{Name: column.Name, Type: arrowType(t), Nullable: true, Metadata: metadata}
	}
	return arrow.NewSchema(fields, nil)
}

// decodeRows reads an Arrow stream, which should hold so many rows, into records of the given schema.
func decodeRows(stream []byte, rows int64, schema *arrow.Schema) ([]arrow.Record, error) {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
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
		if isNull(from, row) {
			builder.AppendNull()
		} else {
			add(row)
		}
	}
	return builder.NewArray()
}

func isNull(column arrow.Array, row int) bool {
	return column.DataType().ID() == arrow.NULL || column.IsNull(row)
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
		var text []byte
		return func(row int) {
			text = appendJSON(text[:0], from, row)
			to.BinaryBuilder.Append(text)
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
