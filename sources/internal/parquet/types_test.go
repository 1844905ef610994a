package parquet

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

func int96(julianDay uint32, nanos uint64) types.Value {
	return types.TextValue(string(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, nanos),
		julianDay)))
}

func TestLogicalTypes(t *testing.T) {
	physical, integer, bytes := arrowparquet.Types, types.IntValue, types.TextValue
	for _, c := range []struct {
		physical         arrowparquet.Type
		logical          schema.LogicalType
		stored           types.Value
		typ, want, warns string
	}{
		{physical.Int32, schema.NewIntLogicalType(8, true), integer(-128), "SMALLINT", "-128", ""},
		{physical.Int32, schema.NewIntLogicalType(8, false), integer(255), "SMALLINT", "255", ""},
		{physical.Int32, schema.NewIntLogicalType(16, false), integer(65535), "INTEGER", "65535", ""},
		{physical.Int32, schema.NewIntLogicalType(32, false), integer(-1), "BIGINT", "4294967295", ""},
		{physical.Int64, schema.NewIntLogicalType(64, false), integer(-1), "DECIMAL(20,0)", "18446744073709551615", ""},
		{physical.Int32, schema.NewDecimalLogicalType(9, 3), integer(-1500), "DECIMAL(9,3)", "-1.500", ""},
		{physical.ByteArray, schema.NewDecimalLogicalType(5, 2), bytes("\xff\x00"), "DECIMAL(5,2)", "-2.56", ""},
		{physical.ByteArray, schema.NewDecimalLogicalType(30, 0), bytes(strings.Repeat("\xff", 20)), "DECIMAL(30,0)",
			"-1", ""},
		{physical.ByteArray, schema.NewDecimalLogicalType(50, 2), bytes("\xff\x06"), "DECIMAL(38,2)", "-2.50", ""},
		{physical.Int32, schema.NewTimeLogicalType(true, schema.TimeUnitMillis), integer(3_600_250), "TIME",
			"01:00:00.25", ""},
		{physical.Int64, schema.NewTimeLogicalType(false, schema.TimeUnitNanos), integer(1e9), "TIME", "00:00:01", ""},
		{physical.Int64, schema.NewTimestampLogicalType(true, schema.TimeUnitMillis), integer(-1), "TIMESTAMPTZ",
			"1969-12-31 23:59:59.999+00", ""},
		{physical.Int64, schema.NewTimestampLogicalType(false, schema.TimeUnitNanos), integer(-1), "TIMESTAMP_NS",
			"1969-12-31 23:59:59.999999999", ""},
		{physical.Int64, schema.NewTimeLogicalType(false, schema.TimeUnitNanos), integer(1001), "TIME",
			"00:00:00.000001", "microsecond"},
		{physical.Int96, schema.NoLogicalType{}, int96(5_373_484, 86_399e9), "TIMESTAMP", "9999-12-31 23:59:59", ""},
		{physical.Int96, schema.NoLogicalType{}, int96(1_721_426, 1500), "TIMESTAMP", "0001-01-01 00:00:00.000001",
			"microsecond"},
		{physical.ByteArray, schema.NoLogicalType{}, bytes("\x0a\xff"), "BLOB", `\x0aff`, ""},
		{physical.ByteArray, schema.EnumLogicalType{}, bytes("red"), "TEXT", "red", ""},
		{physical.FixedLenByteArray, schema.UUIDLogicalType{}, bytes("0123456789abcdef"), "UUID",
			"30313233-3435-3637-3839-616263646566", ""},
		{physical.FixedLenByteArray, schema.Float16LogicalType{}, bytes("\x00\xc1"), "REAL", "-2.5", ""},
		{physical.FixedLenByteArray, schema.IntervalLogicalType{},
			bytes("\x02\x00\x00\x00\x03\x00\x00\x00\xe8\x03\x00\x00"), "INTERVAL", "2 mons 3 days 00:00:01", ""},
	} {
		for _, dictionary := range []bool{false, true} {
			t.Run(c.logical.String(), func(t *testing.T) {
				node := kind{physical: c.physical, logical: c.logical, length: len(c.stored.Str)}.node("x", true)
				if c.typ == "INTERVAL" { // It has only the older form of annotation.
					node = must(schema.NewPrimitiveNodeConverted("x", arrowparquet.Repetitions.Optional, c.physical,
						schema.ConvertedTypes.Interval, 12, 0, 0, -1))
				}
				content := encodeColumns(schema.FieldList{node}, [][]types.Value{{{Null: true}, c.stored}}, 2,
					arrowparquet.WithDictionaryDefault(dictionary))
				var warnings []string
				table := must(openFile(t.Context(), "t", pathOf(t, content), func(w string) {
					warnings = append(warnings, w)
				}))
				expectFields(t, table, "x "+c.typ)
				request := requestFor(table)
				expectRows(t, table, request, "NULL", c.want)
				request.Filters = []*expr.Expr{compared(request.Columns[0], expr.OpEq, c.want)}
				expectRows(t, table, request, c.want)
				if len(warnings) != min(len(c.warns), 1) || c.warns != "" && !strings.Contains(warnings[0], c.warns) {
					t.Errorf("warned %q, want %q", warnings, c.warns)
				}
			})
		}
	}
}

func TestCodecs(t *testing.T) {
	for _, codec := range []compress.Compression{compress.Codecs.Gzip, compress.Codecs.Brotli, compress.Codecs.Zstd} {
		for _, version := range []arrowparquet.DataPageVersion{arrowparquet.DataPageV1, arrowparquet.DataPageV2} {
			table := tableOf(t, encodeRows([]arrow.Field{field("s", textType)}, `[{"s":"a"},{},{"s":""}]`,
				arrowparquet.WithCompression(codec), arrowparquet.WithDataPageVersion(version)))
			expectRows(t, table, requestFor(table), "a", "NULL", "")
		}
	}
}

var nestedFields = []arrow.Field{
	field("id", int64Type),
	field("list", arrow.ListOf(arrow.ListOf(int32Type))),
	field("struct", arrow.StructOf(field(`a"b`, textType), field("on", arrow.FixedWidthTypes.Date32),
		field("xs", arrow.ListOf(arrow.PrimitiveTypes.Float64)))),
	field("map", arrow.MapOf(int32Type, arrow.StructOf(field("ok", arrow.FixedWidthTypes.Boolean)))),
}

const nestedRows = `
	{"id": 1, "list": [[1, null], [], null, [2]], "struct": {"a\"b": "x\n\u0001é", "on": "2024-02-29", "xs": [0.5, "NaN"]},
		"map": [{"key": 7, "value": {"ok": true}}, {"key": 8, "value": null}]},
	{"id": 2, "list": [], "struct": {}, "map": []},
	{"id": 3}`

var nestedWant = []string{
	`1|[[1,null],[],null,[2]]|{"a\"b":"x\n\u0001é","on":"2024-02-29","xs":[0.5,"NaN"]}|{"7":{"ok":true},"8":null}`,
	`2|[]|{"a\"b":null,"on":null,"xs":null}|{}`,
	`3|NULL|NULL|NULL`,
}

func TestNestedColumns(t *testing.T) {
	const copies = 700
	table := tableOf(t, encodeRows(nestedFields, "["+strings.Repeat(nestedRows+",", copies)+`{"id": 4, "list": [[9]]}]`,
		arrowparquet.WithDataPageSize(200), arrowparquet.WithBatchSize(50)))
	expectFields(t, table, "id BIGINT", "list INTEGER[][]",
		`struct STRUCT("a""b" TEXT, on DATE, xs DOUBLE[])`,
		"map MAP(INTEGER, STRUCT(ok BOOLEAN))")
	var want []string
	for range copies {
		want = append(want, nestedWant...)
	}
	request := requestFor(table)
	expectRows(t, table, request, append(want, "4|[[9]]|NULL|NULL")...)

	request.Filters = []*expr.Expr{compared(request.Columns[0], expr.OpEq, "4")}
	got, _, err := readRows(t, table, request, 10)
	check(err)
	expectLines(t, got, []string{"4|[[9]]|NULL|NULL"})
}
