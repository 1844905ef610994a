package parquet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// fileOfOne is a file whose column x has one value, given as JSON.
func fileOfOne(t arrow.DataType, value string) []byte {
	return encodeRows([]arrow.Field{field("x", t)}, `[{"x": `+value+`}]`)
}

func decimalType(precision, scale int32) arrow.DataType {
	return &arrow.Decimal128Type{Precision: precision, Scale: scale}
}

func TestWideningChangesNoValue(t *testing.T) {
	var (
		half    = fileOfOne(arrow.PrimitiveTypes.Float64, "0.5")
		text    = fileOfOne(textType, `"a"`)
		seven   = fileOfOne(int64Type, "7")
		day     = fileOfOne(arrow.FixedWidthTypes.Date32, `"2024-01-02"`)
		instant = fileOfOne(arrow.FixedWidthTypes.Timestamp_us, `"2024-01-02 03:00:00"`)
		local   = fileOfOne(&arrow.TimestampType{Unit: arrow.Microsecond}, `"2024-01-02 03:00:00"`)
		nanos   = fileOfOne(&arrow.TimestampType{Unit: arrow.Nanosecond}, `"1970-01-01 00:00:00.000000001"`)
		fine    = fileOfOne(decimalType(38, 30), `"0"`)
		spark   = encodeColumns(schema.FieldList{kind{physical: arrowparquet.Types.Int96,
			logical: schema.NoLogicalType{}}.
			node("x", false)}, [][]types.Value{{int96(2_440_588, 0)}}, 1)
	)
	const refused = ""
	for name, c := range map[string]struct {
		a, b []byte
		want string
	}{
		"small integer, double": {seven, half, "7,0.5"},
		"2^53 - 1, double":      {fileOfOne(int64Type, "9007199254740991"), half, "9.007199254740991e+15,0.5"},
		"2^53 + 1, double":      {fileOfOne(int64Type, "9007199254740993"), half, refused},
		"long negative, real": {fileOfOne(int64Type, "-9007199254740993"),
			fileOfOne(arrow.PrimitiveTypes.Float32, "1"), refused},
		"integer, real": {fileOfOne(int32Type, "16777217"), fileOfOne(arrow.PrimitiveTypes.Float32, "1"),
			"16777217,1"},
		"unsigned, double":           {fileOfOne(arrow.PrimitiveTypes.Uint64, "9007199254740993"), half, refused},
		"short decimal, double":      {fileOfOne(decimalType(38, 18), `"1.25"`), half, "1.25,0.5"},
		"long decimal, double":       {fileOfOne(decimalType(38, 18), `"1.000000000000000001"`), half, refused},
		"integer, fine decimal":      {seven, fine, "7." + strings.Repeat("0", 30) + ",0." + strings.Repeat("0", 30)},
		"past 38 digits":             {fileOfOne(int64Type, "100000000"), fine, refused},
		"local time, instant":        {local, instant, refused},
		"date, instant":              {day, instant, refused},
		"INT96, instant":             {spark, instant, "1970-01-01 00:00:00+00,2024-01-02 03:00:00+00"},
		"far date, timestamp":        {fileOfOne(arrow.FixedWidthTypes.Date32, "110000000"), local, refused},
		"date, nanoseconds":          {day, nanos, "2024-01-02 00:00:00,1970-01-01 00:00:00.000000001"},
		"microseconds, nanoseconds":  {local, nanos, "2024-01-02 03:00:00,1970-01-01 00:00:00.000000001"},
		"year 9999, nanoseconds":     {fileOfOne(arrow.FixedWidthTypes.Date32, `"9999-12-31"`), nanos, refused},
		"instant, local nanoseconds": {instant, nanos, refused},
		"integer, date":              {seven, day, refused},
		"boolean, integer":           {fileOfOne(arrow.FixedWidthTypes.Boolean, "true"), seven, refused},
		"integer, text":              {seven, text, "7,a"},
		"bytes of text, text":        {fileOfOne(arrow.BinaryTypes.Binary, `"Yg=="`), text, "b,a"},
		"bytes of no text, text":     {fileOfOne(arrow.BinaryTypes.Binary, `"/w=="`), text, refused},
		"bytes, integer":             {fileOfOne(arrow.BinaryTypes.Binary, `"Yg=="`), seven, refused},
	} {
		for _, names := range [][2]string{{"a.parquet", "b.parquet"}, {"b.parquet", "a.parquet"}} {
			t.Run(name+" from "+names[0], func(t *testing.T) {
				table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{names[0]: c.a, names[1]: c.b}),
					nil))
				rows, _, err := readRows(t, table, requestFor(table), vector.BatchRows)
				if c.want == refused {
					expectError(t, err, `"x"`, "a.parquet", "b.parquet")
					return
				}
				if check(err); names[0] == "b.parquet" {
					rows[0], rows[1] = rows[1], rows[0]
				}
				expectLines(t, rows, strings.Split(c.want, ","))
			})
		}
	}
}

func TestRoundedStatisticsDecideNoFilter(t *testing.T) {
	table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{
		"a.parquet": fileOfOne(int64Type, "9007199254740993"),
		"b.parquet": fileOfOne(arrow.PrimitiveTypes.Float64, "1"),
	}), nil))
	for _, op := range []expr.Op{expr.OpGt, expr.OpGe, expr.OpLt} {
		request := requestFor(table)
		request.Output, request.Filters = 0, []*expr.Expr{compared(request.Columns[0], op, "9007199254740992")}
		_, _, err := readRows(t, table, request, vector.BatchRows)
		expectError(t, err, "9007199254740993")
	}
}

func TestRefusedColumnLeavesTheOthersReadable(t *testing.T) {
	table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{
		"k=1/a.parquet": fileOfOne(textType, `"a"`), "k=2/b.parquet": fileOfOne(int32Type, "1"),
		"k=3/c.parquet": fileOfOne(decimalType(5, 2), `"1"`),
	}), nil))
	expectRows(t, table, requestFor(table, "k"), "1", "2", "3")
	_, _, err := readRows(t, table, requestFor(table, "x"), vector.BatchRows)
	expectError(t, err, "b.parquet", "c.parquet")
}

func TestFolderValueBesideAStoredColumnIsUnchanged(t *testing.T) {
	for folder, want := range map[string]string{"x=7": "1.5 7.0", "x=0.25": "1.50 0.25", "x=007": "1.5 007"} {
		table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{
			"a.parquet": fileOfOne(decimalType(5, 1), `"1.5"`), folder + "/b.parquet": idFile(1),
		}), nil))
		expectRows(t, table, requestFor(table, "x"), strings.Fields(want)...)
	}
}

func TestDecimalsOfMoreThan38DigitsAreExactOrRefused(t *testing.T) {
	const tenToThe20 = "\x05\x6b\xc7\x5e\x2d\x63\x10\x00\x00"
	for stored, want := range map[string]string{
		tenToThe20:                            "0.000000000000000001",
		"\x01":                                "",
		tenToThe20 + string(make([]byte, 16)): "",
	} {
		node := kind{physical: arrowparquet.Types.ByteArray, logical: schema.NewDecimalLogicalType(76, 38)}.node("x",
			false)
		table := tableOf(t, encodeColumns(schema.FieldList{node}, [][]types.Value{{types.TextValue(stored)}}, 1))
		expectFields(t, table, "x DECIMAL(38,18)")
		rows, _, err := readRows(t, table, requestFor(table), vector.BatchRows)
		if want == "" {
			expectError(t, err, "DECIMAL(76,38)", "t.parquet")
		} else if got := fmt.Sprint(rows, err); got != "["+want+"] <nil>" {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
