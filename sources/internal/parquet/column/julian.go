package column

import (
	"strings"
	"time"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

const (
	// firstGregorianDay is 15 October 1582, in days since 1970.
	firstGregorianDay = -141_427
	// firstZonedInstant is the start of 1900, before which Java's old classes know no history of time zones.
	firstZonedInstant = -25_567 * types.MicrosPerDay
)

// julian turns the values of Spark's legacy calendar into those of SQL. A value keeps the date and
// time of day that its writer saw, so the day that was written as 0001-01-01 is read as 0001-01-01.
type julian struct {
	zone *time.Location
	// standardOffset is the zone's present offset without summer time. The writer used it for all times before 1900.
	standardOffset int64
}

// julianOf gives nil for a leaf whose values are Gregorian.
func julianOf(l *Leaf, calendar format.Calendar) *julian {
	isJulian := calendar.JulianDates && (l.Type == types.Date || l.Type == types.TimestampTZ)
	if l.conversion == fromInt96 {
		isJulian = calendar.JulianInt96
	}
	if !isJulian {
		return nil
	}
	j := &julian{zone: writerZone(calendar.Zone)}
	const year = 2037 // The last for which zone files list their changes.
	offsetIn := func(month int) int64 {
		return types.OffsetAtInstant(j.zone, types.DaysFromCivil(year, month, 1)*types.MicrosPerDay)
	}
	j.standardOffset = min(offsetIn(1), offsetIn(7))
	return j
}

// writerZone reads a name such as Europe/Paris, or an offset such as GMT+08:00. Without either it is UTC.
func writerZone(name string) *time.Location {
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	if offset, err := time.Parse("-07:00", strings.TrimLeft(name, "GMTUC")); err == nil {
		_, seconds := offset.Zone()
		return time.FixedZone(name, seconds)
	}
	return time.UTC
}

func (j *julian) convert(t types.Type, values []int64) {
	for i, value := range values {
		switch {
		case t == types.Date:
			values[i] = gregorianDay(value)
		case value < firstZonedInstant && value >= earliestInstant:
			days, clock := types.SplitTimestamp(value + j.standardOffset)
			local := gregorianDay(days)*types.MicrosPerDay + clock
			values[i] = local - types.OffsetAtLocal(j.zone, local)
		}
	}
}

// earliestInstant is far before the year 1. What lies before it, such as -infinity, is left as it is.
const earliestInstant = -100_000 * 365 * types.MicrosPerDay

// gregorianDay gives the day whose Gregorian date is spelled as the given day's Julian date.
// A 29 February that only the Julian calendar has becomes 1 March.
func gregorianDay(day int64) int64 {
	if day >= firstGregorianDay || day < earliestInstant/types.MicrosPerDay {
		return day
	}
	// Years are counted from 1 March, which puts the leap day last, and from far enough back to be positive.
	const marchOfYearZero, daysInFourYears, cycles = -719_470, 1461, 100_000
	quarters := 4*(day-marchOfYearZero+cycles*daysInFourYears) + 3
	year, dayOfYear := quarters/daysInFourYears-4*cycles, quarters%daysInFourYears/4
	return types.DaysFromCivil(int(year), 3, 1) + dayOfYear
}
