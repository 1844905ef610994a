package types

// The lengths of the units of a time of day.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
)

// The range of dates and timestamps. It starts where PostgreSQL's does, and ends early enough for the microseconds
// between any two timestamps to fit an int64. Years are astronomical: 0 is 1 BC, and -4712 is 4713 BC.
const (
	MinYear      = -4712
	MaxYear      = 250_000
	MinDate      = -2_440_550
	MaxDate      = 90591462
	MinTimestamp = MinDate * MicrosPerDay
	MaxTimestamp = (MaxDate+1)*MicrosPerDay - 1

	// YearRange is the range in words, for messages.
	YearRange = "the years 4713 BC to 250000"
)

// The first and last date of the years 1 to 9999, which are all that SQLite's functions and ISO 8601 write.
const (
	MinFourDigitDate = -719_162
	MaxFourDigitDate = 2_932_896
)

// The calendar repeats every 400 years. Counting from a 1 March that many eras
// before year 0 keeps every int32 of days positive, and puts leap days last.
const (
	daysPerEra = 146_097
	shiftYears = 400 * 20_000
	shiftDays  = daysPerEra*20_000 + 719_468
)

// DaysFromCivil counts the days from 1970-01-01 to a date of the Gregorian calendar.
func DaysFromCivil(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	y := int64(year) + shiftYears
	return y*365 + y/4 - y/100 + y/400 + int64((153*(month-3)+2)/5+day-1) - shiftDays
}

// CivilFromDays undoes DaysFromCivil, without branches or divisions by a variable.
func CivilFromDays(days int64) (year, month, day int) {
	years, dayOfYear := marchYear(days)
	m := (5*dayOfYear + 2) / 153
	late := BoolToInt(m >= 10)
	return years + late, int(m) + 3 - 12*late, int(dayOfYear-(153*m+2)/5) + 1
}

// YearFromDays is the year of CivilFromDays alone.
func YearFromDays(days int64) int {
	years, dayOfYear := marchYear(days)
	return years + BoolToInt(dayOfYear >= 306)
}

// marchYear splits days into a year that starts on 1 March, and the days since.
func marchYear(days int64) (year int, dayOfYear uint32) {
	n := uint64(4*days + (4*shiftDays + 3))
	inCentury := uint32(n%daysPerEra) | 3
	return int(n/daysPerEra*100) + int(inCentury/1461) - shiftYears, inCentury % 1461 / 4
}

// DaysInMonth is the length of a month.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// SplitTimestamp gives a timestamp's date and time of day.
func SplitTimestamp(micros int64) (days, time int64) {
	days, time = micros/MicrosPerDay, micros%MicrosPerDay
	return days + time>>63, time + time>>63&MicrosPerDay
}
