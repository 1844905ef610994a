package export

// No type in Parquet holds every interval. INTERVAL has months, days and milliseconds, all without a sign. Arrow's
// duration, an integer that pandas and Polars know, has a sign and microseconds, but no months. So a column takes the
// first of INTERVAL, duration and text that holds the values of the first row group. A later value that it cannot hold
// is an error.

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/internal/types"
)

const (
	intervalBytes = 12
	nanosPerMilli = 1_000_000
)

var intervalForms = [...]struct {
	title  string
	stored arrow.DataType
	holds  func(arrow.MonthDayNanoInterval) bool
}{
	asInterval: {"INTERVAL", &arrow.FixedSizeBinaryType{ByteWidth: intervalBytes}, fitsInterval},
	asDuration: {"Arrow's durations, in microseconds", arrow.FixedWidthTypes.Duration_us, fitsDuration},
	asText:     {"text", arrow.BinaryTypes.String, func(arrow.MonthDayNanoInterval) bool { return true }},
}

func fitsInterval(v arrow.MonthDayNanoInterval) bool {
	return v.Months >= 0 && v.Days >= 0 && v.Nanoseconds%nanosPerMilli == 0 &&
		uint64(v.Nanoseconds/nanosPerMilli) <= math.MaxUint32
}

func fitsDuration(v arrow.MonthDayNanoInterval) bool {
	return v.Months == 0 && types.IntervalSpan(packed(v)).FitsInt64()
}

func intervalFormOf(samples []arrow.Array) leafForm {
	form := asInterval
	for slices.ContainsFunc(samples, func(sample arrow.Array) bool {
		misfit := func(v arrow.MonthDayNanoInterval) bool { return !intervalForms[form].holds(v) }
		return anyValue(sample, sample.(*array.MonthDayNanoInterval).MonthDayNanoIntervalValues(), misfit)
	}) {
		form++
	}
	return form
}

func (v *storedValues) addIntervals(leaf *parquetLeaf, column *array.MonthDayNanoInterval, rows []int32) error {
	for _, row := range rows {
		if form := &intervalForms[leaf.form]; !form.holds(column.Value(int(row))) {
			return fmt.Errorf("column %[1]q has the interval %[2]s, but its first rows were written as %[3]s, "+
				"which cannot hold that; to keep it, select CAST(%[1]q AS TEXT), or write Arrow",
				leaf.name, Spell(column)(nil, int(row)), form.title)
		}
	}
	switch leaf.form {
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
	return nil
}
