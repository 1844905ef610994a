package sqlite

import (
	"regexp"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

const (
	dayLength    = 10
	microsPerDay = 86_400e6
	// mostZoneMicros bounds how far a zone moves a time.
	mostZoneMicros = 16 * 3600e6
)

// isoDay reads the YYYY-MM-DD that text starts with.
func isoDay(text string) (days int64, ok bool) {
	if len(text) < dayLength || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	y0, y1, y2, y3 := text[0]-'0', text[1]-'0', text[2]-'0', text[3]-'0'
	m0, m1, d0, d1 := text[5]-'0', text[6]-'0', text[8]-'0', text[9]-'0'
	year := int(y0)*1000 + int(y1)*100 + int(y2)*10 + int(y3)
	month, day := int(m0)*10+int(m1), int(d0)*10+int(d1)
	if max(y0, y1, y2, y3, m0, m1, d0, d1) > 9 || year < 1 || month < 1 || month > 12 || day < 1 ||
		day > 28 && day > types.DaysInMonth(year, month) {
		return 0, false
	}
	return types.DaysFromCivil(year, month, day), true
}

// isoSecond reads YYYY-MM-DD HH:MM:SS, which is how SQLite's own functions write a time.
func isoSecond(text string) (micros int64, ok bool) {
	const length = len("YYYY-MM-DD HH:MM:SS")
	if len(text) != length || text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return 0, false
	}
	days, ok := isoDay(text)
	h0, h1, m0, m1, s0, s1 := text[11]-'0', text[12]-'0', text[14]-'0', text[15]-'0', text[17]-'0', text[18]-'0'
	hour, minute, second := int64(h0)*10+int64(h1), int64(m0)*10+int64(m1), int64(s0)*10+int64(s1)
	ok = ok && max(h1, m1, s1) <= 9 && hour < 24 && minute < 60 && second < 60
	return days*microsPerDay + (hour*3600+minute*60+second)*types.MicrosPerSecond, ok
}

// asMoment gives a date's days or a timestamp's microseconds. A date with a time of day does not fit.
func (c *column) asMoment(stored capi.Value) (value int64, remark string, fits bool) {
	t := c.typ
	var micros int64
	switch {
	case stored.Kind == capi.Text:
		var text string
		text, remark = inMicroseconds(withoutZoneName(stored.Text))
		moment, err := types.ParseMoment(text)
		if t == types.Date {
			return moment.Days, remark, err == nil && moment.Micros == 0
		}
		micros, fits = moment.UTC(), err == nil
	case stored.IsNumber():
		if unit, _ := c.unit(); unit != nil {
			micros, fits = unit.moment(stored)
			remark = unit.remark
		}
	}
	fits = fits && micros >= types.MinTimestamp && micros <= types.MaxTimestamp
	if t == types.Date {
		days, time := types.SplitTimestamp(micros)
		return days, remark, fits && time == 0
	}
	return micros, remark, fits
}

// goTime matches a time as Go prints it, which some of its drivers store.
// The zone's name and a reading of the monotonic clock follow the offset.
var goTime = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\S+ \S+ [-+]\d{4}) [-+\w]+( m=[-+][\d.]+)?$`)
})

func withoutZoneName(text string) string {
	if strings.Count(text, " ") >= 3 {
		if match := goTime().FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	return text
}

// inMicroseconds drops the finer digits of a second, as the Parquet reader does.
func inMicroseconds(text string) (cut, remark string) {
	const microDigits = 6
	point := strings.LastIndexByte(text, '.') + 1
	rest := strings.TrimLeft(text[point:], "0123456789")
	if point == 0 || len(text)-len(rest) <= point+microDigits {
		return text, ""
	}
	if finer := text[point+microDigits : len(text)-len(rest)]; strings.Trim(finer, "0") != "" {
		remark = remarkFiner
	}
	return text[:point+microDigits] + rest, remark
}
