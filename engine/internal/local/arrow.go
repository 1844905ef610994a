package local

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

var arrowTypes = map[types.Kind]arrow.DataType{
	types.KindNull: arrow.BinaryTypes.String, types.KindBoolean: arrow.FixedWidthTypes.Boolean,
	types.KindSmallInt: arrow.PrimitiveTypes.Int16, types.KindInteger: arrow.PrimitiveTypes.Int32,
	types.KindBigInt: arrow.PrimitiveTypes.Int64,
	types.KindReal:   arrow.PrimitiveTypes.Float32, types.KindDouble: arrow.PrimitiveTypes.Float64,
	types.KindText: arrow.BinaryTypes.String, types.KindBlob: arrow.BinaryTypes.Binary,
	types.KindDate: arrow.FixedWidthTypes.Date32, types.KindTime: arrow.FixedWidthTypes.Time64us,
	types.KindTimestamp:   &arrow.TimestampType{Unit: arrow.Microsecond},
	types.KindTimestampTZ: arrow.FixedWidthTypes.Timestamp_us,
	types.KindInterval:    arrow.FixedWidthTypes.MonthDayNanoInterval,
}

func arrowSchema(columns []expr.Column) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{
			Name: c.Name, Type: arrowTypes[c.Type.Kind], Nullable: true,
			Metadata: arrow.NewMetadata([]string{backend.TypeKey}, []string{c.Type.String()}),
		}
		if c.Type.Kind == types.KindDecimal {
			fields[i].Type = &arrow.Decimal128Type{Precision: int32(c.Type.Precision), Scale: int32(c.Type.Scale)}
		}
	}
	return arrow.NewSchema(fields, nil)
}

// toArrow copies a batch into a record on the Go heap.
func toArrow(schema *arrow.Schema, b *vector.Batch) (arrow.Record, error) {
	columns := make([]arrow.Array, len(b.Columns))
	for i, column := range b.Columns {
		values, err := arrowValues(schema.Field(i).Type, column, b.Rows)
		if err != nil {
			return nil, err
		}
		buffers, nulls := []*arrowmemory.Buffer{nil}, kernel.CountNulls(column)
		if nulls > 0 {
			buffers[0] = arrowmemory.NewBufferBytes(memory.Bytes(slices.Clone(column.Valid[:vector.Words(b.Rows)])))
		}
		for _, bytes := range values {
			buffers = append(buffers, arrowmemory.NewBufferBytes(bytes))
		}
		columns[i] = array.MakeFromData(array.NewData(schema.Field(i).Type, b.Rows, buffers, nil, nulls, 0))
	}
	return array.NewRecord(schema, columns, int64(b.Rows)), nil
}

func arrowValues(to arrow.DataType, v *vector.Vector, n int) ([][]byte, error) {
	var values []byte
	switch id := to.ID(); {
	case id == arrow.STRING || id == arrow.BINARY:
		return textBuffers(v, n)
	case id == arrow.BOOL:
		values = make([]byte, (n+7)/8)
		for i, flag := range v.Bool {
			values[i/8] |= byte(types.BoolToInt(flag)) << (i % 8)
		}
	case id == arrow.INT16:
		values = converted[int16](v.I64)
	case id == arrow.INT32 || id == arrow.DATE32:
		values = converted[int32](v.I64)
	case id == arrow.FLOAT32:
		values = converted[float32](v.F64)
	case id == arrow.FLOAT64:
		values = memory.Bytes(slices.Clone(v.F64))
	case id == arrow.INTERVAL_MONTH_DAY_NANO:
		return intervalBuffer(v.I128)
	case id == arrow.DECIMAL128 && v.Layout == types.LayoutInt128:
		values = memory.Bytes(slices.Clone(v.I128))
	case id == arrow.DECIMAL128:
		wide := make([]types.Int128, n)
		for i, value := range v.I64 {
			wide[i] = types.Widen(value)
		}
		values = memory.Bytes(wide)
	default:
		values = memory.Bytes(slices.Clone(v.I64))
	}
	return [][]byte{values}, nil
}

func converted[To int16 | int32 | float32, From int64 | float64](values []From) []byte {
	out := make([]To, len(values))
	for i, value := range values {
		out[i] = To(value)
	}
	return memory.Bytes(out)
}

func textBuffers(v *vector.Vector, n int) ([][]byte, error) {
	offsets, size := make([]int32, n+1), textBytes(&vector.Batch{Columns: []*vector.Vector{v}})
	if size > math.MaxInt32 {
		return nil, fmt.Errorf("a value of %d bytes is too long for the result, which holds at most 2 GiB in one", size)
	}
	text := make([]byte, 0, size)
	if v.Layout == types.LayoutString { // It is not for a column of untyped NULLs.
		for i, value := range v.Str {
			text = append(text, value...)
			offsets[i+1] = int32(len(text))
		}
	}
	return [][]byte{memory.Bytes(offsets), text}, nil
}

// intervalBuffer moves whole days out of a time that is too long to count in nanoseconds.
func intervalBuffer(values []types.Int128) ([][]byte, error) {
	const microsInDay = 86400_000_000
	out := make([]arrow.MonthDayNanoInterval, len(values))
	for i, value := range values {
		months, days, micros := types.UnpackInterval(value)
		allDays := int64(days)
		if micros > math.MaxInt64/1000 || micros < math.MinInt64/1000 {
			allDays, micros = allDays+micros/microsInDay, micros%microsInDay
		}
		if allDays != int64(int32(allDays)) {
			return nil, fmt.Errorf("overflow: an interval of %d days is too long for the result", allDays)
		}
		out[i] = arrow.MonthDayNanoInterval{Months: months, Days: int32(allDays), Nanoseconds: micros * 1000}
	}
	return [][]byte{memory.Bytes(out)}, nil
}
