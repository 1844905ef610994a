package local

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/internal/arrowtype"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func arrowSchema(columns []expr.Column) (*arrow.Schema, error) {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		if err := arrowtype.Check(c.Name, c.Type); err != nil {
			return nil, err
		}
		fields[i] = arrowtype.Column(c.Name, c.Type)
	}
	return arrow.NewSchema(fields, nil), nil
}

// toArrow copies a batch into a record on the Go heap.
func toArrow(schema *arrow.Schema, b *vector.Batch) (arrow.Record, error) {
	if size := textBytes(b); size > math.MaxInt32 {
		return nil, fmt.Errorf("a row of %d bytes is too long for the result, which holds at most 2 GiB in one", size)
	}
	columns := make([]arrow.Array, len(b.Columns))
	for i, column := range b.Columns {
		data, err := arrowData(schema.Field(i).Type, column, b.Rows)
		if err != nil {
			return nil, err
		}
		columns[i] = array.MakeFromData(data)
	}
	return array.NewRecord(schema, columns, int64(b.Rows)), nil
}

func arrowData(to arrow.DataType, v *vector.Vector, n int) (_ arrow.ArrayData, err error) {
	var values [][]byte
	var children []arrow.ArrayData
	switch to := to.(type) {
	case *arrow.StructType:
		children, err = structChildren(to, v)
	case arrow.ListLikeType:
		values, children, err = listElements(to, v)
	default:
		values, err = arrowValues(to, v, n)
	}
	if err != nil {
		return nil, err
	}
	buffers, nulls := []*arrowmemory.Buffer{nil}, kernel.CountNulls(v)
	if nulls > 0 {
		buffers[0] = arrowmemory.NewBufferBytes(memory.Bytes(slices.Clone(v.Valid[:vector.Words(n)])))
	}
	for _, bytes := range values {
		buffers = append(buffers, arrowmemory.NewBufferBytes(bytes))
	}
	return array.NewData(to, n, buffers, children, nulls, 0), nil
}

func arrowValues(to arrow.DataType, v *vector.Vector, n int) ([][]byte, error) {
	var values []byte
	switch id := to.ID(); {
	case id == arrow.STRING || id == arrow.BINARY:
		return textBuffers[int32](v, n), nil
	case id == arrow.LARGE_STRING:
		return textBuffers[int64](v, n), nil
	case id == arrow.FIXED_SIZE_BINARY:
		values = uuidBuffer(v.I128)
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

func textBuffers[Offset int32 | int64](v *vector.Vector, n int) [][]byte {
	offsets := make([]Offset, n+1)
	text := make([]byte, 0, textBytes(&vector.Batch{Columns: []*vector.Vector{v}}))
	if v.Layout == types.LayoutString { // It is not for a column of untyped NULLs.
		for i, value := range v.Str {
			text = append(text, value...)
			offsets[i+1] = Offset(len(text))
		}
	}
	return [][]byte{memory.Bytes(offsets), text}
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

func uuidBuffer(values []types.Int128) []byte {
	ids := make([]byte, 0, types.UUIDBytes*len(values))
	for _, value := range values {
		id := types.UnpackUUID(value)
		ids = append(ids, id[:]...)
	}
	return ids
}
