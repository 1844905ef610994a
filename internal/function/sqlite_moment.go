package function

import (
	"math"
	"strings"

	"github.com/daftui/daftui/internal/function/libc"
	"github.com/daftui/daftui/internal/types"
)

// SQLite counts time in milliseconds from noon of Julian day 0, up to the end of the year 9999.
const (
	millisPerDay = 86_400_000
	lastMillis   = 464_269_060_799_999
)

// moment is a time value of SQLite's date functions, on its way through the modifiers.
type moment struct {
	millis int64
	// number is the value as given, if isNumber. The first modifier may say how to read it.
	number   float64
	isNumber bool
	// seconds are those of the minute as they were written, with all their places, or 0 once the moment has moved.
	seconds float64
	// excessDays is how far the last shift by months overshot the end of a month.
	excessDays int64
	// irregular marks a spelling that SQLite carries through modifiers as written, such as February 30.
	irregular bool
	// isUTC and isLocal mean that the zone is known, so that converting to it does nothing.
	isUTC, isLocal  bool
	showsSubseconds bool
}

func (m *moment) inRange() bool { return 0 <= m.millis && m.millis <= lastMillis }

func (m *moment) moveTo(millis int64) { m.millis, m.seconds = millis, 0 }

// split gives the days since 1970, and the milliseconds since midnight.
func (m *moment) split() (days, millis int64) {
	return floorDiv(m.millis-julianMillis, millisPerDay), floorMod(m.millis-julianMillis, millisPerDay)
}

func (m *moment) date() (year, month, day int64) {
	days, _ := m.split()
	y, mo, d := types.CivilFromDays(days)
	return int64(y), int64(mo), int64(d)
}

// midnight is the start of a day. A month or a day that is out of range carries over.
func midnight(year, month, day int64) int64 {
	year, month = year+floorDiv(month-1, 12), floorMod(month-1, 12)+1
	return julianMillis + (types.DaysFromCivil(int(year), int(month), 1)+day-1)*millisPerDay
}

// daysPastMonth is how many days a date lies past the end of its month.
func daysPastMonth(year, month, day int64) int64 {
	const shortestMonth = 28
	if day <= shortestMonth {
		return 0
	}
	return max((midnight(year, month, day)-midnight(year, month+1, 0))/millisPerDay, 0)
}

func (m *moment) addMonths(months int64) {
	year, month, day := m.date()
	_, clock := m.split()
	m.excessDays = daysPastMonth(year, month+months, day)
	m.moveTo(midnight(year, month+months, day) + clock)
}

// momentOfNumber reads a Julian day.
func momentOfNumber(f float64) moment {
	m := moment{millis: -1, number: f, isNumber: true}
	if f >= 0 && f < (lastMillis+1.0)/millisPerDay {
		m.millis = int64(float64(f*millisPerDay) + 0.5)
	}
	return m
}

// cutField reads a number of exactly so many digits, after a separator if that is not 0.
func cutField(s *string, separator byte, digits int, least, most int64) (n int64, found bool) {
	skip := types.BoolToInt(separator != 0)
	if len(*s) < skip+digits || separator != 0 && (*s)[0] != separator {
		return 0, false
	}
	for i := skip; i < skip+digits; i++ {
		if !types.IsDigit((*s)[i]) {
			return 0, false
		}
		n = n*10 + int64((*s)[i]-'0')
	}
	*s = (*s)[skip+digits:]
	return n, least <= n && n <= most
}

// readDate reads YYYY-MM-DD, and a time if one follows.
func (m *moment) readDate(s string) bool {
	s, beforeYearZero := strings.CutPrefix(s, "-")
	year, hasYear := cutField(&s, 0, 4, 0, 9999)
	month, hasMonth := cutField(&s, '-', 2, 1, 12)
	day, hasDay := cutField(&s, '-', 2, 1, 31)
	if !hasYear || !hasMonth || !hasDay {
		return false
	}
	if beforeYearZero {
		year = -year
	}
	for s != "" && (isSpace(s[0]) || s[0] == 'T') {
		s = s[1:]
	}
	m.millis = midnight(year, month, day)
	valid := s == "" || m.readTime(s)
	m.irregular = daysPastMonth(year, month, day) > 0
	if strings.HasPrefix(s, "24") && midnight(year, month, day+1) > lastMillis {
		m.millis = lastMillis + 1
	}
	return valid
}

// readTime adds HH:MM[:SS[.F]], with Z or an offset if one follows.
func (m *moment) readTime(s string) bool {
	hour, hasHour := cutField(&s, 0, 2, 0, 24)
	minute, hasMinute := cutField(&s, ':', 2, 0, 59)
	if !hasHour || !hasMinute {
		return false
	}
	if strings.HasPrefix(s, ":") {
		second, found := cutField(&s, ':', 2, 0, 59)
		if !found {
			return false
		}
		m.seconds = float64(second) + cutFraction(&s)
	}
	if hour == 24 && (minute != 0 || m.seconds != 0) {
		return false
	}
	m.millis += (hour*60+minute)*60_000 + int64(float64(m.seconds*1000)+0.5)
	m.irregular = hour == 24
	return m.readZone(skipSpaces(s))
}

// cutFraction keeps a fraction from being rounded up to the next second.
func cutFraction(s *string) float64 {
	if len(*s) < 2 || (*s)[0] != '.' || !types.IsDigit((*s)[1]) {
		return 0
	}
	digits, unit := 0.0, 1.0
	for *s = (*s)[1:]; *s != "" && types.IsDigit((*s)[0]); *s = (*s)[1:] {
		if unit < 1e300 {
			digits, unit = float64(digits*10)+float64((*s)[0])-'0', unit*10
		}
	}
	return min(digits/unit, 0.999)
}

func (m *moment) readZone(s string) bool {
	if s == "" {
		return true
	}
	if m.isUTC = true; s[0]|0x20 == 'z' {
		return skipSpaces(s[1:]) == ""
	}
	rest, negative := types.CutSign(s)
	signed := len(rest) < len(s)
	hours, hasHours := cutField(&rest, 0, 2, 0, 14)
	minutes, hasMinutes := cutField(&rest, ':', 2, 0, 59)
	if ahead := (hours*60 + minutes) * 60_000; ahead != 0 {
		m.moveTo(m.millis - ahead*int64(1-2*types.BoolToInt(negative)))
		m.irregular = true
	}
	return signed && hasHours && hasMinutes && skipSpaces(rest) == ""
}

// readMoment reads a date, a time of 2000-01-01, or a number.
func (c *Call) readMoment(s string) (m moment, valid bool) {
	if s = beforeNUL(s); m.readDate(s) {
		if s[0] == '-' && strings.Contains(s, "24:") {
			c.handOver("a date before the year 0 has the hour 24")
		}
		return m, true
	}
	if m = (moment{millis: midnight(2000, 1, 1)}); m.readTime(s) {
		return m, true
	}
	if equalsFolded(s, "now") || equalsFolded(s, "subsec") || equalsFolded(s, "subsecond") {
		c.handOver("a date function finds 'now' in the data")
	}
	n := readNumber(s)
	return momentOfNumber(n.real), n.isWhole
}

func equalsFolded(s, lower string) bool { return len(s) == len(lower) && equalsInLowerCase(s, lower) }

func cutFolded(s, lowerPrefix string) (rest string, found bool) {
	if len(s) < len(lowerPrefix) || !equalsInLowerCase(s[:len(lowerPrefix)], lowerPrefix) {
		return s, false
	}
	return s[len(lowerPrefix):], true
}

// modifier is one step from a moment to another.
type modifier struct {
	kind modifierKind
	// A shift adds months first, and then millis.
	months, millis int64
	// weekday counts from Sunday, and backward says that it is sought in the past.
	weekday  int64
	backward bool
}

type modifierKind uint8

const (
	invalidModifier modifierKind = iota
	shiftByMonths
	shiftByUnits
	shiftByClock
	toWeekday
	firstNamedModifier
)

// The modifiers that are only a name, in the order of modifierNames.
const (
	asUnixTime = firstNamedModifier + iota
	asJulianDay
	asEither
	toStartOfDay
	toStartOfMonth
	toStartOfYear
	toEndOfDay
	toEndOfMonth
	toEndOfYear
	toCeiling
	toFloor
	toLocalTime
	toUTC
	withSubsec
	withSubsecond
)

var modifierNames = [...]string{
	"unixepoch", "julianday", "auto", "start of day", "start of month", "start of year", "end of day", "end of month",
	"end of year", "ceiling", "floor", "localtime", "utc", "subsec", "subsecond",
}

func readModifier(s string) modifier {
	if s = beforeNUL(s); s != "" && (types.IsDigit(s[0]) || s[0] == '+' || s[0] == '-') {
		return readShift(s)
	}
	if rest, found := cutFolded(s, "weekday "); found {
		if n := readNumber(rest); n.isWhole && math.Abs(n.real) <= 6 && n.real == math.Trunc(n.real) {
			return modifier{kind: toWeekday, weekday: int64(math.Abs(n.real)), backward: strings.Contains(rest, "-")}
		}
	}
	for i, name := range modifierNames {
		if equalsFolded(s, name) {
			return modifier{kind: firstNamedModifier + modifierKind(i)}
		}
	}
	return modifier{}
}

// readShift reads "N units", "±HH:MM[:SS]" or "±YYYY-MM-DD[ HH:MM[:SS]]".
func readShift(s string) modifier {
	unsigned, negative := types.CutSign(s)
	sign := int64(1 - 2*types.BoolToInt(negative))
	digits := len(unsigned) - len(strings.TrimLeft(unsigned, "0123456789"))
	switch after := unsigned[digits:]; {
	case strings.HasPrefix(after, ":"):
		if millis, valid := readClockShift(unsigned); valid {
			return modifier{kind: shiftByClock, millis: sign * millis}
		}
	case strings.HasPrefix(after, "-"):
		if len(unsigned) < len(s) && (digits == 4 || digits == 5) {
			return readCalendarShift(unsigned, digits, sign)
		}
	default:
		if end := strings.IndexAny(s, " \t\n\v\f\r"); end > 0 {
			return readUnitShift(readNumber(s[:end]), skipSpaces(s[end:]))
		}
	}
	return modifier{}
}

func readClockShift(s string) (millis int64, valid bool) {
	var m moment
	valid = m.readTime(s)
	return floorMod(m.millis, millisPerDay), valid
}

func readCalendarShift(s string, yearDigits int, sign int64) modifier {
	years, hasYears := cutField(&s, 0, yearDigits, 0, 14712)
	months, hasMonths := cutField(&s, '-', 2, 0, 11)
	days, hasDays := cutField(&s, '-', 2, 0, 30)
	millis, valid := int64(0), s == ""
	if s != "" && isSpace(s[0]) {
		millis, valid = readClockShift(s[1:])
	}
	if !hasYears || !hasMonths || !hasDays || !valid {
		return modifier{}
	}
	months, millis = years*12+months, days*millisPerDay+millis
	return modifier{kind: shiftByMonths, months: sign * months, millis: sign * millis}
}

// shiftUnits has the seconds that a unit counts for. Only the fraction of a month or a year is counted in them.
var shiftUnits = [...]struct {
	name    string
	seconds float64
	months  int64
}{
	{"second", 1, 0}, {"minute", 60, 0}, {"hour", 3600, 0}, {"day", 86400, 0},
	{"month", 30 * 86400, 1}, {"year", 365 * 86400, 12},
}

func readUnitShift(n numberInText, name string) modifier {
	const farBeyondAnyDate = 1e15 // seconds
	for _, unit := range shiftUnits {
		plural, found := cutFolded(name, unit.name)
		if !found || plural != "" && !equalsFolded(plural, "s") || !n.isWhole ||
			math.Abs(n.real)*unit.seconds > farBeyondAnyDate {
			continue
		}
		shift, count := modifier{kind: shiftByUnits}, n.real
		if unit.months > 0 {
			shift.kind, shift.months, count = shiftByMonths, int64(count)*unit.months, count-math.Trunc(count)
		}
		shift.millis = int64(float64(count*1000*unit.seconds) + math.Copysign(0.5, n.real))
		return shift
	}
	return modifier{}
}

// interpret applies a first modifier that says what a number counts.
func (m *moment) interpret(kind modifierKind) (valid bool) {
	const lastSecond = (lastMillis - julianMillis) / 1000
	switch {
	case kind == asJulianDay:
		return m.isNumber && m.millis >= 0
	case kind == asEither && (!m.isNumber || m.millis >= 0 || m.number < -julianMillis/1000 || m.number > lastSecond):
		return true
	}
	millis := float64(m.number*1000) + julianMillis
	m.millis = realToInteger(millis + 0.5)
	return m.isNumber && millis >= 0 && millis < lastMillis+1
}

// apply moves a moment that is in range.
func (m *moment) apply(step modifier) {
	days, clock := m.split()
	switch step.kind {
	case shiftByMonths:
		m.addMonths(step.months)
		m.millis += step.millis
	case shiftByUnits, toCeiling:
		m.excessDays = 0
		m.moveTo(m.millis + step.millis)
	case shiftByClock:
		m.moveTo(m.millis + step.millis)
	case toFloor:
		m.moveTo(m.millis - m.excessDays*millisPerDay)
	case toWeekday:
		ahead := floorMod(step.weekday-weekday(days), 7)
		if step.backward && ahead > 0 {
			ahead -= 7
		}
		m.moveTo(m.millis + ahead*millisPerDay)
	case toStartOfDay:
		m.moveTo(m.millis - clock)
	case toEndOfDay:
		m.moveTo(m.millis - clock + millisPerDay - 1)
	case toLocalTime:
		if !m.isLocal {
			m.moveTo(localMillis(m.millis))
		}
		m.isUTC, m.isLocal = false, true
	case toUTC:
		if !m.isUTC {
			*m = moment{millis: utcMillis(m.millis), isUTC: true}
		}
	case withSubsec, withSubsecond:
		m.showsSubseconds = true
	default:
		m.moveToEdge(step.kind)
	}
}

func (m *moment) moveToEdge(kind modifierKind) {
	switch year, month, _ := m.date(); kind {
	case toStartOfMonth:
		m.moveTo(midnight(year, month, 1))
	case toStartOfYear:
		m.moveTo(midnight(year, 1, 1))
	case toEndOfMonth:
		m.excessDays = 0
		m.moveTo(midnight(year, month+1, 1) - 1)
		if m.millis == lastMillis { // SQLite goes by way of the next day, which it cannot hold.
			m.millis++
		}
	case toEndOfYear:
		m.moveTo(midnight(year+1, 1, 1) - 1)
	}
}

// localMillis takes the offset of a year near 2000 for the years that 32-bit Unix time cannot hold, as SQLite does.
func localMillis(millis int64) int64 {
	const endOfUnixTime = 213_014_145_600_000
	m, years := moment{millis: millis}, int64(0)
	if millis < julianMillis || millis > endOfUnixTime {
		year, _, _ := m.date()
		years = 2000 + year%4 - year
		m.addMonths(12 * years)
	}
	m.millis += 1000 * libc.UTCOffset(floorDiv(m.millis-julianMillis, 1000))
	m.addMonths(-12 * years)
	return m.millis
}

// utcMillis seeks the moment that has a local time. In the hour that summer time skips there is none.
func utcMillis(local int64) int64 {
	const corrections = 3
	guess := local
	for range corrections {
		miss := localMillis(guess) - local
		if guess -= miss; miss == 0 {
			break
		}
	}
	return guess
}
