package export

// No type in Parquet holds every interval. INTERVAL has months, days and milliseconds, all without a sign. Arrow's
// duration, an integer that pandas and Polars know, has a sign and microseconds, but no months. So a column takes the
// first of INTERVAL, duration and text that holds all of its values. That is known only at the last row, so a result
// with intervals waits in a spool before it is encoded.

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/internal/types"
)

const (
	intervalBytes = 12
	nanosPerMilli = 1_000_000
)

var intervalForms = [...]struct {
	title  string
	stored arrow.DataType
}{
	asInterval: {"INTERVAL", &arrow.FixedSizeBinaryType{ByteWidth: intervalBytes}},
	asDuration: {"Arrow's durations, in microseconds", arrow.FixedWidthTypes.Duration_us},
	asText:     {"text", arrow.BinaryTypes.String},
}

func missesInterval(v arrow.MonthDayNanoInterval) bool {
	return v.Months < 0 || v.Days < 0 || v.Nanoseconds%nanosPerMilli != 0 ||
		uint64(v.Nanoseconds/nanosPerMilli) > math.MaxUint32
}

func missesDuration(v arrow.MonthDayNanoInterval) bool {
	return v.Months != 0 || !types.IntervalSpan(packed(v)).FitsInt64()
}

// chooseIntervalForms gives the form of each interval leaf in order, and the same rows.
func chooseIntervalForms(rows Rows, spool *safefile.Spool) (Rows, []leafForm, error) {
	count := countIntervals(rows.Schema().Fields())
	if count == 0 {
		return rows, nil, nil
	}
	if err := checkDepth(rows.Schema()); err != nil {
		return nil, nil, err
	}
	noInterval, noDuration := make([]bool, count), make([]bool, count)
	writer := ipc.NewWriter(spool, ipc.WithSchema(rows.Schema()))
	err := Each(rows, func(batch arrow.Record) error {
		for i, leaf := range appendIntervalLeaves(nil, batch.Columns()) {
			values := leaf.MonthDayNanoIntervalValues()
			noInterval[i] = noInterval[i] || anyValue(leaf, values, missesInterval)
			noDuration[i] = noDuration[i] || anyValue(leaf, values, missesDuration)
		}
		return writer.Write(batch)
	})
	if err != nil {
		return nil, nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, nil, err
	}
	forms := make([]leafForm, count)
	for i := range forms {
		switch {
		case !noInterval[i]:
			forms[i] = asInterval
		case !noDuration[i]:
			forms[i] = asDuration
		default:
			forms[i] = asText
		}
	}
	reader, err := ipc.NewReader(spool.Reader())
	return spooledRows{reader, rows}, forms, err
}

func countIntervals(fields []arrow.Field) (count int) {
	for _, field := range fields {
		if kind, isNested := field.Type.(arrow.NestedType); isNested {
			count += countIntervals(kind.Fields())
		}
		count += types.BoolToInt(field.Type.ID() == arrow.INTERVAL_MONTH_DAY_NANO)
	}
	return count
}

func appendIntervalLeaves(leaves []*array.MonthDayNanoInterval, columns []arrow.Array) []*array.MonthDayNanoInterval {
	for _, column := range columns {
		if leaf, is := column.(*array.MonthDayNanoInterval); is {
			leaves = append(leaves, leaf)
		}
		leaves = appendIntervalLeaves(leaves, children(column))
	}
	return leaves
}

// spooledRows reads rows back from a spool.
type spooledRows struct {
	reader *ipc.Reader
	Rows
}

func (s spooledRows) Next() (arrow.Record, error) {
	batch, err := s.reader.Read()
	if err == nil {
		batch.Retain()
	}
	return batch, err
}

func (v *storedValues) addIntervals(form leafForm, column *array.MonthDayNanoInterval, rows []int32) {
	switch form {
	case asInterval:
		v.addSpelled(rows, func(dst []byte, row int) []byte {
			value := column.Value(row)
			dst = binary.LittleEndian.AppendUint32(dst, uint32(value.Months))
			dst = binary.LittleEndian.AppendUint32(dst, uint32(value.Days))
			return binary.LittleEndian.AppendUint32(dst, uint32(value.Nanoseconds/nanosPerMilli))
		})
	case asDuration:
		v.words = appendRows(v.words, rows, func(row int) uint64 {
			return types.IntervalSpan(packed(column.Value(row))).Lo
		})
	default:
		v.addSpelled(rows, Spell(column))
	}
}
