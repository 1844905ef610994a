package delta

// Statistics pass through JSON, and writers cut them short. So a bound is widened until it holds for whatever the file
// may have, or else dropped. A bound that is too wide only costs the reading of a footer.

import (
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
)

func (s *schema) statistics(stats string) *fileset.Statistics {
	if stats == "" {
		return nil
	}
	column := func(field int) fileset.Bounds { return s.bounds(stats, field) }
	return &fileset.Statistics{Rows: count(gjson.Get(stats, "numRecords")), Column: column}
}

// count gives -1 for anything but a number.
func count(n gjson.Result) int64 {
	if n.Type != gjson.Number {
		return -1
	}
	return max(n.Int(), -1)
}

func (s *schema) bounds(stats string, field int) fileset.Bounds {
	if field >= len(s.columns) || s.columns[field].Type.IsNested() {
		return fileset.Bounds{Nulls: -1}
	}
	t, key := s.columns[field].Type, s.keys[field]
	b := fileset.Bounds{Nulls: count(gjson.Get(stats, "nullCount."+key))}
	if t == types.Double && s.widened[field] {
		return b // The 0.1 of a file of floats is not the 0.1 of doubles.
	}
	low, hasLow := bound(t, gjson.Get(stats, "minValues."+key))
	high, hasHigh := bound(t, gjson.Get(stats, "maxValues."+key))
	if !hasLow || !hasHigh {
		return b
	}
	const microsPerMilli = 1000
	switch {
	case t == types.Text:
		// The greatest text may be a prefix. Writers end it in a high character, or in what is left of half of one.
		high = lake.AboveTextsFrom(strings.TrimRight(high.Str, "?\x7f\uFFFD\U0010FFFF"))
	case t.IsTimestamp():
		// Timestamps are cut to milliseconds, which some writers do toward zero.
		if high.I64 += microsPerMilli - 1; low.I64 <= 0 {
			low.I64 -= microsPerMilli - 1
		}
	}
	if types.Compare(low, high) <= 0 {
		b.Min, b.Max = &low, &high
	}
	return b
}

// bound reads a least or a greatest value, if it can be trusted.
func bound(t types.Type, written gjson.Result) (types.Value, bool) {
	// Writers pass decimals through doubles. Before 1900, they differ in calendars and in the seconds of time zones.
	const doubleDigits, daysTo1900 = 15, -25_567
	text := written.Str
	if written.Type != gjson.String {
		text = written.Raw
	}
	v, err := types.TryParse(t, text)
	switch {
	case err != nil || written.Type == gjson.Null || written.Type == gjson.JSON:
		return v, false
	case t.IsFloat():
		return v, !math.IsNaN(v.F64)
	case t.Kind == types.KindDecimal:
		return v, v.Unscaled().FitsPrecision(doubleDigits)
	case t == types.Date:
		return v, v.I64 > daysTo1900
	case t.IsTimestamp():
		return v, v.I64 > daysTo1900*types.MicrosPerDay && v.I64 < types.MaxTimestamp
	}
	return v, t.IsInteger() || t == types.Text || t == types.Boolean
}
