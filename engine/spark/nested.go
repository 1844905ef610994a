package spark

import (
	"bytes"
	"encoding/json"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/internal/types"
)

// appendJSON writes a value of an array, map or struct column. Arrow's own JSON
// would sort a struct's fields, round decimals and fail on NaN.
func appendJSON(dst []byte, column arrow.Array, row int) []byte {
	if isNull(column, row) {
		return append(dst, "null"...)
	}
	switch column := column.(type) {
	case *array.Map:
		start, end := column.ValueOffsets(row)
		return appendJoined(dst, "{}", int(end-start), func(dst []byte, i int) []byte {
			key := appendJSON(nil, column.Keys(), int(start)+i)
			if key[0] != '"' {
				key = appendQuoted(nil, string(key))
			}
			return appendJSON(append(append(dst, key...), ':'), column.Items(), int(start)+i)
		})
	case array.ListLike:
		start, end := column.ValueOffsets(row)
		return appendJoined(dst, "[]", int(end-start), func(dst []byte, i int) []byte {
			return appendJSON(dst, column.ListValues(), int(start)+i)
		})
	case *array.Struct:
		fields := column.DataType().(*arrow.StructType)
		return appendJoined(dst, "{}", column.NumField(), func(dst []byte, i int) []byte {
			return appendJSON(append(appendQuoted(dst, fields.Field(i).Name), ':'), column.Field(i), row)
		})
	}
	text, bare := leafText(column, row)
	if bare {
		return append(dst, text...)
	}
	return appendQuoted(dst, string(text))
}

func appendJoined(dst []byte, brackets string, count int, item func(dst []byte, i int) []byte) []byte {
	dst = append(dst, brackets[0])
	for i := range count {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = item(dst, i)
	}
	return append(dst, brackets[1])
}

func appendQuoted(dst []byte, text string) []byte {
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// leafText gives a value as it is in CSV, and whether JSON takes it without quotes.
func leafText(column arrow.Array, row int) (text []byte, bare bool) {
	float := func(value float64, bits int) ([]byte, bool) {
		return types.AppendFloat(nil, value, bits), !math.IsNaN(value) && !math.IsInf(value, 0)
	}
	if interval := intervals(column); interval != nil {
		v := interval(row)
		return types.AppendInterval(nil, types.PackInterval(v.Months, v.Days, v.Nanoseconds/1000)), false
	}
	switch column := column.(type) {
	case *array.Float32:
		return float(float64(column.Value(row)), 32)
	case *array.Float64:
		return float(column.Value(row), 64)
	case *array.Decimal128:
		v, scale := column.Value(row), column.DataType().(*arrow.Decimal128Type).Scale
		return types.AppendDecimal(nil, types.Int128{Hi: v.HighBits(), Lo: v.LowBits()}, int(scale)), true
	case *array.Date32:
		return types.AppendDate(nil, int64(column.Value(row))), false
	case *array.Timestamp:
		zoned := column.DataType().(*arrow.TimestampType).TimeZone != ""
		return types.AppendTimestamp(nil, int64(column.Value(row)), zoned), false
	case interface{ Value(int) []byte }:
		return types.AppendBlob(nil, string(column.Value(row))), false
	}
	id := column.DataType().ID()
	return []byte(column.ValueStr(row)), id == arrow.BOOL || arrow.IsInteger(id)
}
