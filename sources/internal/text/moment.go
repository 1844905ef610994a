package text

import (
	"strings"

	"github.com/daftui/daftui/internal/types"
)

const (
	isoLength   = len("2024-01-31")
	microDigits = 6
)

func twoDigits(text string, at int) int {
	if !types.IsDigit(text[at]) || !types.IsDigit(text[at+1]) {
		return -1 << 20
	}
	return int(text[at]-'0')*10 + int(text[at+1]-'0')
}

func isDate(year, month, day int) bool {
	return year >= 1 && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= types.DaysInMonth(year, month))
}

// isoDate reads the 2024-01-31 at the start of a text.
func isoDate(text string) (days int64, ok bool) {
	if len(text) < isoLength || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	year, month, day := twoDigits(text, 0)*100+twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8)
	if !isDate(year, month, day) {
		return 0, false
	}
	return types.DaysFromCivil(year, month, day), true
}

// isoTimestamp reads 2024-01-31 08:30:00, with a space or a T, then perhaps up to six decimals, and Z or +02:00.
func isoTimestamp(text string) (micros int64, zoned, ok bool) {
	const length, mostZoneHours = len("2024-01-31 08:30:00"), 15
	if len(text) < length || text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return 0, false, false
	}
	days, ok := isoDate(text)
	hour, minute, second := twoDigits(text, 11), twoDigits(text, 14), twoDigits(text, 17)
	ok = ok && uint(hour) < 24 && uint(minute) < 60 && uint(second) < 60
	rest := text[length:]
	if rest != "" && rest[0] == '.' {
		var fraction string
		if fraction, rest = types.CutDigits(rest[1:]); fraction == "" || len(fraction) > microDigits {
			return 0, false, false
		}
		micros = int64(atoi(fraction)) * types.Pow10Int64(microDigits-len(fraction))
	}
	switch {
	case rest == "", rest == "Z":
	case len(rest) == len("+02:00") && (rest[0] == '+' || rest[0] == '-') && rest[3] == ':':
		hours, minutes, sign := twoDigits(rest, 1), twoDigits(rest, 4), 1-2*types.BoolToInt(rest[0] == '-')
		ok = ok && uint(hours) <= mostZoneHours && uint(minutes) < 60
		minute -= sign * (60*hours + minutes)
	default:
		ok = false
	}
	return days*types.MicrosPerDay + int64(hour*3600+minute*60+second)*types.MicrosPerSecond + micros, rest != "", ok
}

// dateParts is a date of three numbers, such as 1/2/2024, and what follows it.
type dateParts struct {
	first, second, third, rest string
	separator                  byte
}

func cutDate(text string) (p dateParts, ok bool) {
	p.first, text = types.CutDigits(text)
	if text == "" || text[0] != '/' && text[0] != '-' && text[0] != '.' {
		return p, false
	}
	p.separator = text[0]
	if p.second, text = types.CutDigits(text[1:]); text == "" || text[0] != p.separator {
		return p, false
	}
	p.third, p.rest = types.CutDigits(text[1:])
	return p, p.first != "" && p.second != "" && len(p.second) <= 2 && p.third != ""
}

// standard puts the year first, as a cast wants it.
func (p dateParts) standard(monthFirst bool) string {
	if monthFirst {
		return p.third + "-" + p.first + "-" + p.second + p.rest
	}
	return p.third + "-" + p.second + "-" + p.first + p.rest
}

func atoi(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

func (o *Options) hasPatterns() bool { return o.DateFormat != nil || o.TimestampFormat != nil }

// addFormatted takes a value that is written as dateformat or timestampformat says.
func (e *evidence) addFormatted(value string, o *Options) bool {
	_, micros, hasTime, ok := o.readFormatted(value)
	e.signs |= when(ok, lacksZone|patterned) | when(ok && (hasTime || micros != 0), hasClock)
	return ok
}

func (o *Options) readFormatted(value string) (days, micros int64, hasTime, ok bool) {
	if o.DateFormat != nil {
		if days, micros, ok = o.DateFormat(value); ok {
			return days, micros, false, isWholeYear(days, value)
		}
	}
	if o.TimestampFormat != nil {
		days, micros, ok = o.TimestampFormat(value)
	}
	return days, micros, true, ok && isWholeYear(days, value)
}

// isWholeYear refuses the year 24, which %Y would make of 31/01/24.
func isWholeYear(days int64, value string) bool {
	return types.YearFromDays(days) >= 100 || strings.Contains(value, "/00") || strings.Contains(value, "0001")
}

// addTemporal classifies a value that begins with a digit as a moment or a clock, or else gives word.
// Local says that a date may end in its year.
func (e *evidence) addTemporal(value string, local bool) class {
	if days, ok := isoDate(value); ok && len(value) == isoLength {
		e.signs |= lacksZone | when(!fitsNanos(days), pastNanos)
		e.addToRange(days)
		return moment
	}
	if micros, zoned, ok := isoTimestamp(value); ok {
		e.signs |= when(zoned, hasZone) | when(!zoned, lacksZone) | hasClock |
			when(!fitsNanos(micros/types.MicrosPerDay), pastNanos)
		return moment
	}
	if isClock(value) {
		return clock
	}
	p, ok := cutDate(value)
	switch {
	case !ok:
	case len(p.first) == 4 && len(p.third) <= 2 && (p.separator != '.' || len(p.second)+len(p.third) == 4):
		return e.addMoment(value, p.rest, 0)
	case !local || len(p.first) > 2:
	case len(p.third) == 4:
		// Where dates have points, the day comes first.
		first, second, year := atoi(p.first), atoi(p.second), atoi(p.third)
		dayFirst, monthFirst := isDate(year, second, first), isDate(year, first, second) && p.separator != '.'
		if dayFirst || monthFirst {
			order := when(!dayFirst, notDayFirst) | when(!monthFirst, notMonthFirst) |
				when(first != second, orderMatters)
			return e.addMoment(p.standard(monthFirst), p.rest, order)
		}
	case len(p.third) == 2 && (p.separator == '/' || len(p.first)+len(p.second) == 4 && p.separator == '.'):
		if first, second := atoi(p.first), atoi(p.second); isDate(2000, second, first) || isDate(2000, first, second) {
			return e.addMoment("2000-01-01"+p.rest, p.rest, shortYear)
		}
	}
	return word
}

func fitsNanos(days int64) bool {
	const mostDays = 106_750
	return days > -mostDays && days < mostDays
}

// addMoment takes a text that has its year first, and whose part after the date is rest.
func (e *evidence) addMoment(standard, rest string, more signs) class {
	m, err := types.ParseMoment(standard)
	if err != nil || rest != "" && (len(rest) < len(" 1:00") || rest[0] != ' ' && rest[0] != 'T' ||
		!types.IsDigit(rest[1])) {
		return word
	}
	zone := strings.TrimLeft(rest, " T0123456789:.")
	if len(zone) >= 2 && (strings.EqualFold(zone[:2], "am") || strings.EqualFold(zone[:2], "pm")) {
		zone = zone[2:]
	}
	_, fraction, _ := strings.Cut(rest, ".")
	fraction, _ = types.CutDigits(fraction)
	e.signs |= more | when(rest != "", hasClock) | when(zone != "", hasZone) | when(zone == "", lacksZone) |
		when(len(strings.TrimRight(fraction, "0")) > microDigits, hasNanos) | when(!fitsNanos(m.Days), pastNanos)
	return moment
}

// isClock takes 08:30:00 and 08:30:00.25. Without its seconds, a time may as well be minutes and seconds, or a score.
func isClock(value string) bool {
	const length = len("08:30:00")
	if len(value) < length || value[2] != ':' || value[5] != ':' {
		return false
	}
	if len(value) > length {
		digits, rest := types.CutDigits(value[length+1:])
		if value[length] != '.' || digits == "" || len(digits) > microDigits || rest != "" {
			return false
		}
	}
	return uint(twoDigits(value, 0)) < 24 && uint(twoDigits(value, 3)) < 60 && uint(twoDigits(value, 6)) < 60
}

// hasMonthFirst decides between 31/01/2024 and 01/31/2024.
func (e *evidence) hasMonthFirst() (bool, verdict) {
	switch {
	case e.has(notDayFirst) && e.has(notMonthFirst),
		e.has(patterned) && e.has(notDayFirst|notMonthFirst|orderMatters|shortYear):
		return false, doubtful
	case e.has(shortYear), e.has(orderMatters) && !e.has(notDayFirst|notMonthFirst):
		return false, ambiguous
	}
	return e.has(notDayFirst), sure
}

// momentType takes a date among timestamps for its midnight. Values with and without a zone have no common type.
func (e *evidence) momentType() types.Type {
	switch {
	case !e.has(hasClock):
		return types.Date
	case e.has(hasZone) && e.has(lacksZone), e.has(hasNanos) && e.has(pastNanos):
		return types.Text
	}
	return types.TimestampOf(e.has(hasZone), e.has(hasNanos))
}

// standardMoment writes a date or a timestamp as a cast wants it.
func (d *decoder) standardMoment(value string) string {
	if days, micros, _, ok := d.options.readFormatted(value); ok {
		return string(types.AppendTimestamp(nil, days*types.MicrosPerDay+micros, false))
	}
	if p, ok := cutDate(value); ok && len(p.first) <= 2 && len(p.third) == 4 {
		return p.standard(d.monthFirst)
	}
	return value
}
