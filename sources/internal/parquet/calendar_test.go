package parquet

import (
	"bytes"
	"strings"
	"testing"

	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	arrowfile "github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

// sparkFile is a file of one value, with marks such as version=2.4.8 as Spark puts them in its footer.
func sparkFile(k kind, value types.Value, marks string, options ...arrowparquet.WriterProperty) []byte {
	pairs := metadata.NewKeyValueMetadata()
	for mark := range strings.FieldsSeq(marks) {
		key, value, _ := strings.Cut(mark, "=")
		check(pairs.Append("org.apache.spark."+key, value))
	}
	var out bytes.Buffer
	root := must(schema.NewGroupNode("schema", arrowparquet.Repetitions.Required, schema.FieldList{k.node("x", false)},
		-1))
	writer := arrowfile.NewParquetWriter(&out, root,
		arrowfile.WithWriteMetadata(pairs), arrowfile.WithWriterProps(arrowparquet.NewWriterProperties(options...)))
	group := writer.AppendRowGroup()
	writeChunk(must(group.NextColumn()), []types.Value{value})
	check(group.Close())
	check(writer.Close())
	return out.Bytes()
}

const (
	legacyMarks = "version=3.5.1 legacyDateTime"
	// julianYearOne is 0001-01-01 of the Julian calendar, in days since 1970.
	julianYearOne = -719_164
)

var dateKind = kind{physical: arrowparquet.Types.Int32, logical: schema.DateLogicalType{}}

func TestSparksLegacyCalendar(t *testing.T) {
	timestamp := func(zoned bool, unit schema.TimeUnitType) kind {
		return kind{physical: arrowparquet.Types.Int64, logical: schema.NewTimestampLogicalType(zoned, unit)}
	}
	var (
		old     = kind{physical: arrowparquet.Types.Int96, logical: schema.NoLogicalType{}}
		micros  = timestamp(true, schema.TimeUnitMicros)
		integer = types.IntValue
	)
	const day, hour, year1500 = types.MicrosPerDay, types.MicrosPerHour, -171_655
	for _, c := range []struct {
		kind        kind
		stored      types.Value
		marks, want string
	}{
		{dateKind, integer(julianYearOne), legacyMarks, "0001-01-01"},
		{dateKind, integer(julianYearOne), "version=2.4.8", "0001-01-01"},
		{dateKind, integer(julianYearOne + 2), "version=3.0.0", "0001-01-01"},
		{dateKind, integer(julianYearOne + 2), "version=10.0.0 legacyINT96", "0001-01-01"},
		{dateKind, integer(year1500 + 59), legacyMarks, "1500-03-01"}, // 29 February
		{dateKind, integer(year1500 + 60), legacyMarks, "1500-03-01"},
		{dateKind, integer(-141_428), legacyMarks, "1582-10-04"},
		{dateKind, integer(-141_427), legacyMarks, "1582-10-15"},
		{micros, integer(julianYearOne*day + hour), legacyMarks, "0001-01-01 01:00:00+00"},
		{timestamp(true, schema.TimeUnitMillis), integer(year1500 * day / 1000), legacyMarks, "1500-01-01 00:00:00+00"},
		{timestamp(false, schema.TimeUnitMicros), integer(year1500 * day), legacyMarks, "1500-01-10 00:00:00"},
		// Midnight in Los Angeles, whose clocks were 7:52:58 behind before there were time zones.
		{micros, integer(year1500*day + 8*hour), legacyMarks + " timeZone=America/Los_Angeles",
			"1500-01-01 07:52:58+00"},
		{micros, integer(0), legacyMarks + " timeZone=America/Los_Angeles", "1970-01-01 00:00:00+00"},
		{micros, integer(-141_427*day - hour), legacyMarks + " timeZone=GMT+08:00", "1582-10-14 23:00:00+00"},
		{old, int96(1_721_424, 0), "version=3.0.1", "0001-01-01 00:00:00+00"},
		{old, int96(1_721_424, 0), "version=3.5.1 legacyINT96", "0001-01-01 00:00:00+00"},
		{old, int96(1_721_426, 0), legacyMarks, "0001-01-01 00:00:00+00"},
	} {
		for _, dictionary := range []bool{false, true} {
			t.Run(c.marks+" "+c.want, func(t *testing.T) {
				table := tableOf(t,
					sparkFile(c.kind, c.stored, c.marks, arrowparquet.WithDictionaryDefault(dictionary)))
				request := requestFor(table)
				expectRows(t, table, request, c.want)
				request.Filters = []*expr.Expr{compared(request.Columns[0], expr.OpEq, c.want)}
				expectRows(t, table, request, c.want)
			})
		}
	}
}

func TestFilesOfOneSchemaKeepTheirOwnCalendars(t *testing.T) {
	table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{
		"new.parquet": sparkFile(dateKind, types.IntValue(julianYearOne+2), "version=3.5.1"),
		"old.parquet": sparkFile(dateKind, types.IntValue(julianYearOne), legacyMarks),
	}), nil))
	expectRows(t, table, requestFor(table), "0001-01-01", "0001-01-01")
}
