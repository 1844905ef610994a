package types

import (
	"strconv"
	"strings"
	"time"
)

// Moment is a date and time as written, before its zone is applied.
type Moment struct {
	// Days count from 1970. Micros may be a whole day, for 24:00:00.
	Days, Micros int64
	// Offset is the microseconds by which the written zone is ahead of UTC.
	Offset int64
}

// Local is the timestamp as written.
func (m Moment) Local() int64 { return m.Days*MicrosPerDay + m.Micros }

// UTC is the instant.
func (m Moment) UTC() int64 { return m.Local() - m.Offset }

func parseMoment(text string, t Type) (int64, error) {
	years := anyYear
	if end := len(text) - len(" BC"); end > 0 && strings.EqualFold(text[end:], " BC") {
		text, years = strings.TrimRight(text[:end], " "), yearsBC
	}
	m, err := readMoment(text, years)
	if err != nil || t == Date {
		return m.Days, err
	}
	micros := m.Local()
	if t == TimestampTZ {
		micros = m.UTC()
	}
	if micros < MinTimestamp || micros > MaxTimestamp {
		return 0, ErrRange
	}
	return micros, nil
}

// ParseMoment reads a date, then perhaps a time after a space or T, then perhaps a zone.
// Its error is a bare ErrSyntax or ErrRange.
// It takes only the years 1 to 9999, whose text sorts as the dates do.
func ParseMoment(text string) (Moment, error) { return readMoment(text, fourDigitYears) }

// yearRange is the years that a text may have.
type yearRange struct {
	last         int
	beforeChrist bool
}

var (
	fourDigitYears = yearRange{last: 9999}
	anyYear        = yearRange{last: MaxYear}
	yearsBC        = yearRange{last: 1 - MinYear, beforeChrist: true}
)

func readMoment(text string, years yearRange) (m Moment, err error) {
	if m.Days, text, err = cutDate(text, years); err != nil || text == "" {
		return m, err
	}
	if text[0] == ' ' || text[0]|0x20 == 't' {
		text = strings.TrimLeft(text[1:], " ")
	}
	if text != "" && IsDigit(text[0]) {
		if m.Micros, text, err = cutClock(text); err != nil {
			return m, err
		}
	}
	if text = strings.TrimLeft(text, " "); text != "" {
		m.Offset, err = zoneOffset(text, m.Local())
	}
	return m, err
}

// cutNumber reads the digits at the start of a text. It gives -1 if there are none, or more than most.
func cutNumber(text string, most int) (n int, rest string) {
	digits, rest := CutDigits(text)
	if digits == "" || len(digits) > most {
		return -1, text
	}
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n, rest
}

func cutDate(text string, years yearRange) (days int64, rest string, err error) {
	year, rest := cutNumber(text, 8)
	var month, day int
	switch width := len(text) - len(rest); {
	case width == 8:
		year, month, day = year/10000, year/100%100, year%100
	case width >= 4 && rest != "" && strings.IndexByte("-/.", rest[0]) >= 0:
		separator := rest[0]
		if month, rest = cutNumber(rest[1:], 2); rest != "" && rest[0] == separator {
			day, rest = cutNumber(rest[1:], 2)
		}
	default:
		return cutWordyDate(text, years)
	}
	inRange := year >= 1 && year <= years.last
	if years.beforeChrist {
		year = 1 - year
	}
	switch {
	case month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, month):
		return 0, "", ErrSyntax
	case !inRange:
		return 0, "", ErrRange
	}
	return DaysFromCivil(year, month, day), rest, nil
}

// cutWordyDate reads a date that names its month, and so cannot be misread.
func cutWordyDate(text string, years yearRange) (days int64, rest string, err error) {
	if strings.EqualFold(text, "epoch") {
		return 0, "", nil
	}
	var words [3]string
	rest = text
	for i := range words {
		rest = strings.TrimLeft(rest, " ,-")
		end := strings.IndexAny(rest, " ,-")
		if end < 0 {
			end = len(rest)
		}
		words[i], rest = rest[:end], rest[end:]
	}
	month, day := MonthNamed(words[0]), words[1]
	if month == 0 {
		month, day = MonthNamed(words[1]), words[0]
	}
	if month == 0 || len(words[2]) != 4 || !IsDigit(words[2][0]) {
		return 0, "", ErrSyntax
	}
	days, extra, err := cutDate(words[2]+"-"+strconv.Itoa(month)+"-"+day, years)
	if extra != "" {
		err = ErrSyntax
	}
	return days, rest, err
}

// MonthNamed gives the month, 1 to 12, that has this English name or its first three letters, or else 0.
func MonthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) {
			return int(month)
		}
	}
	return 0
}

// cutFraction reads the .25 of a second, if it is there, rounded to microseconds.
func cutFraction(text string) (micros int64, rest string) {
	if text == "" || text[0] != '.' {
		return 0, text
	}
	digits, rest := CutDigits(text[1:])
	for i := range 7 {
		if micros *= 10; i < len(digits) {
			micros += int64(digits[i] - '0')
		}
	}
	return (micros + 5) / 10, rest
}

func cutClock(text string) (micros int64, rest string, err error) {
	hour, rest := cutNumber(text, 2)
	if hour < 0 || !strings.HasPrefix(rest, ":") {
		return 0, "", ErrSyntax
	}
	minute, rest := cutNumber(rest[1:], 2)
	second := 0
	if strings.HasPrefix(rest, ":") {
		second, rest = cutNumber(rest[1:], 2)
		micros, rest = cutFraction(rest)
	}
	if word := strings.TrimLeft(rest, " "); len(word) >= 2 && (len(word) == 2 || word[2] == ' ') && hour <= 12 {
		if pm := strings.EqualFold(word[:2], "pm"); pm || strings.EqualFold(word[:2], "am") {
			hour, rest = hour%12+12*BoolToInt(pm), word[2:]
		}
	}
	micros += int64(hour*3600+minute*60+second) * MicrosPerSecond
	if minute < 0 || minute > 59 || second < 0 || second > 60 || micros > MicrosPerDay {
		return 0, "", ErrSyntax
	}
	return micros, rest, nil
}

func parseTime(text string) (int64, error) {
	if m, err := ParseMoment(text); err == nil && strings.Contains(text, ":") {
		return m.Micros, nil
	}
	micros, rest, err := cutClock(text)
	if rest = strings.TrimLeft(rest, " "); rest != "" {
		_, err = zoneOffset(rest, 0)
	}
	return micros, err
}

// zoneOffset reads Z, UTC, +02, -0530, +05:30, or a name such as Europe/Paris at a local time.
func zoneOffset(zone string, local int64) (int64, error) {
	if strings.EqualFold(zone, "Z") || strings.EqualFold(zone, "UTC") || strings.EqualFold(zone, "GMT") {
		return 0, nil
	}
	digits, negative := CutSign(zone)
	if digits == zone {
		if !strings.Contains(zone, "/") {
			return 0, ErrSyntax
		}
		location := ZoneNamed(zone)
		if location == nil {
			return 0, ErrSyntax
		}
		return OffsetAtLocal(location, local), nil
	}
	hours, rest := cutNumber(digits, 4)
	minutes, seconds := 0, 0
	if len(digits)-len(rest) > 2 {
		hours, minutes = hours/100, hours%100
	} else if strings.HasPrefix(rest, ":") {
		if minutes, rest = cutNumber(rest[1:], 2); strings.HasPrefix(rest, ":") {
			seconds, rest = cutNumber(rest[1:], 2)
		}
	}
	if rest != "" || uint(hours) > 15 || uint(minutes) > 59 || uint(seconds) > 59 {
		return 0, ErrSyntax
	}
	return int64(hours*3600+minutes*60+seconds) * MicrosPerSecond * int64(1-2*BoolToInt(negative)), nil
}
