package function

import (
	"fmt"
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// reading is the fields of a timestamp, as far as a text has given them.
type reading struct {
	year, month, day, dayOfYear        int64
	hour, minute, second, rest, offset int64
	// meridiem means that the text has AM or PM.
	meridiem, afternoon, twelveHours bool
}

// read gives the date and the time of day, in UTC, that a text spells.
// A punctuation mark in the layout matches any other.
func (l layout) read(s string) (days, micros int64, valid bool) {
	r := reading{year: 1900, month: 1, day: 1}
	for i := range l {
		if s, valid = r.cut(&l[i], s); !valid {
			return 0, 0, false
		}
	}
	if r.twelveHours && (r.hour < 1 || r.hour > 12) {
		return 0, 0, false
	}
	if r.twelveHours || r.meridiem && r.hour <= 12 {
		r.hour = r.hour%12 + 12*int64(types.BoolToInt(r.afternoon))
	}
	days = types.DaysFromCivil(int(r.year), int(r.month), int(r.day+max(r.dayOfYear-1, 0)))
	valid = strings.TrimSpace(s) == "" && r.year >= 1 && validDate(r.year, r.month, r.day) && yearOf(days) == r.year &&
		r.hour < 24 &&
		r.minute < 60 && r.second < 60
	return days, (r.hour*3600+r.minute*60+r.second)*types.MicrosPerSecond + r.rest - r.offset, valid
}

func isLetterOrDigit(b byte) bool { return b-'0' <= 9 || b|0x20-'a' < 26 }

func cutLiteral(literal, s string) (string, bool) {
	for i := range len(literal) {
		switch want := literal[i]; {
		case s != "" && (s[0] == want || !isLetterOrDigit(want) && !isLetterOrDigit(s[0])):
			s = s[1:]
		case want != ' ':
			return "", false
		}
	}
	return s, true
}

func (r *reading) cut(e *element, s string) (rest string, valid bool) {
	if e.code == 0 {
		return cutLiteral(e.literal, s)
	}
	for s != "" && s[0] == ' ' {
		s = s[1:]
	}
	for rest = s; rest != "" && rest[0]|0x20-'a' < 26; {
		rest = rest[1:]
	}
	switch word := s[:len(s)-len(rest)]; e.code {
	case 'b', 'B':
		r.month = int64(types.MonthNamed(word))
		return rest, r.month > 0
	case 'a', 'A':
		return rest, word != ""
	case codeEra:
		return rest, strings.EqualFold(word, "AD")
	case 'p', 'P':
		r.meridiem, r.afternoon = true, strings.EqualFold(word, "pm")
		return rest, r.afternoon || strings.EqualFold(word, "am")
	case 'z', 'Z', codeZoneWithMinutes:
		rest = strings.TrimLeft(rest, "+-:0123456789")
		m, err := types.ParseMoment("2000-01-01 00:00" + s[:len(s)-len(rest)])
		r.offset = m.Offset
		return rest, err == nil
	}
	digits, n := 0, int64(0)
	for ; digits < min(len(s), e.width) && s[digits]-'0' <= 9; digits++ {
		n = n*10 + int64(s[digits]-'0')
	}
	if rest = s[digits:]; e.ordinal {
		rest = rest[min(2, len(rest)):]
	}
	return rest, digits > 0 && r.set(e.code, n, digits)
}

func (r *reading) set(code byte, n int64, digits int) bool {
	switch code {
	case 'Y', codeYearOfEra:
		r.year = n
	case 'y':
		r.year = n + 1900 + 100*int64(types.BoolToInt(n < 69)) // as in C
	case codeYearEnding:
		// As in PostgreSQL, the year is the one nearest to 2020.
		switch {
		case n < 70:
			r.year = n + 2000
		case n < 100:
			r.year = n + 1900
		default:
			r.year = n + 1000 + 1000*int64(types.BoolToInt(n < 520))
		}
	case 'm':
		r.month = n
	case 'd', 'e':
		r.day = n
	case 'j':
		r.dayOfYear = n
	case 'H', 'k':
		r.hour = n
	case 'I', 'l':
		r.hour, r.twelveHours = n, true
	case 'M':
		r.minute = n
	case 'S':
		r.second = n
	case 'f', codeFraction:
		r.rest = n * types.Pow10Int64(6-digits)
	default:
		return false
	}
	return true
}

// readingForm reads a text in a pattern. With try, a text that does not fit gives NULL.
func readingForm(result types.Type, compile func(string) (layout, error), try bool) form {
	read := func(c *Call, l layout) int64 {
		days, micros, valid := l.read(at[string](c, 0))
		switch {
		case !valid && try:
			c.null()
		case !valid:
			c.fail(fmt.Errorf("cannot read %s as a date in the pattern %s", c.value(0).Brief(), c.value(1).Brief()))
		case result != date:
			return days*types.MicrosPerDay + micros
		}
		return days
	}
	f := checking(takes{text, text}.gives(result, prepared(1, compile, read)), 1, compile)
	if try {
		return f
	}
	return f.fallible()
}

// Strptime compiles a pattern as strptime does, for a reader of files. What it gives reads a text as days since 1970,
// and microseconds since that day began in UTC.
func Strptime(pattern string) (func(text string) (days, micros int64, valid bool), error) {
	l, err := compileStrftime(pattern)
	return l.read, err
}
