package function

import (
	"fmt"
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// element is one step of a layout: some literal text, or a field.
type element struct {
	literal string
	// code is the letter that strftime has for the field, or one of those below.
	code byte
	// A number is filled to width on the left, and a name on the right. Zero means no filling.
	width int
	fill  byte
	// style changes the case of a name, or of the ending of an ordinal.
	style   func(string) string
	ordinal bool
}

// The codes of fields for which strftime has no letter.
const (
	codeQuarter = iota + 1
	codeWeekdayFromOne
	codeWeekFromJanuary
	codeWeekOfMonth
	codeFraction // the first digits of the fraction of a second, as many as the width
	codeYearOfEra
	codeYearEnding // the last digits of the year, as many as the width
	codeISOYearEnding
	codeYearWithComma
	codeEra
	codeDottedEra
	codeDottedMeridiem
	codeCentury
	codeRomanMonth
	codeJulianDay
	codeDayOfISOYear
	codeSecondOfDay
	codeZoneMinutes
	codeZoneWithMinutes
)

// layout is a pattern for timestamps, from strftime's or to_char's spelling.
type layout []element

func compileStrftime(pattern string) (layout, error)       { return strftimeLayout(pattern, false) }
func compileSQLiteStrftime(pattern string) (layout, error) { return strftimeLayout(pattern, true) }

func strftimeLayout(pattern string, sqlite bool) (l layout, err error) {
	const widths = "Y4 G4 y2 m2 d2 e2 j3 H2 k2 I2 l2 M2 S2 U2 V2 W2 f6 u1 w1 s0 J0 a0 A0 b0 B0 p0 P0 z0 Z0"
	shorthands := map[byte]string{'F': "%Y-%m-%d", 'x': "%Y-%m-%d", 'T': "%H:%M:%S", 'X': "%H:%M:%S", 'R': "%H:%M",
		'c': "%F %T", 'D': "%m/%d/%y", 'h': "%b"}
	if sqlite {
		shorthands['f'] = "%S.%g"
	}
	for rest := pattern; rest != ""; {
		plain, after, found := strings.Cut(rest, "%")
		if l = append(l, element{literal: plain}); !found {
			break
		}
		after, unpadded := strings.CutPrefix(after, "-")
		code := (after + " ")[0]
		rest = after[min(1, len(after)):]
		switch place := strings.IndexByte(widths, code); {
		case code == '%':
			l = append(l, element{literal: "%"})
		case shorthands[code] != "":
			rest = shorthands[code] + rest
		case code == 'g':
			l = append(l, element{code: codeFraction, width: 3, fill: '0'})
		case place%3 != 0:
			return nil, fmt.Errorf("the pattern %s has the unknown field %%%c", types.TextValue(pattern).Brief(), code)
		default:
			e := element{code: code, width: int(widths[place+1] - '0'), fill: '0'}
			if unpadded {
				e.fill = 0
			} else if strings.IndexByte("ekl", code) >= 0 {
				e.fill = ' '
			}
			l = append(l, e)
		}
	}
	return l, nil
}

// toCharFields has longer names before those that they start with.
var toCharFields = [...]struct {
	name  string
	code  byte
	width int
}{
	{"YYYY", codeYearOfEra, 4}, {"Y,YYY", codeYearWithComma, 5},
	{"YYY", codeYearEnding, 3}, {"YY", codeYearEnding, 2}, {"Y", codeYearEnding, 1},
	{"IYYY", 'G', 4}, {"IYY", codeISOYearEnding, 3}, {"IY", codeISOYearEnding, 2},
	{"IW", 'V', 2}, {"IDDD", codeDayOfISOYear, 3}, {"ID", 'u', 1}, {"I", codeISOYearEnding, 1},
	{"BC", codeEra, 2}, {"AD", codeEra, 2}, {"B.C.", codeDottedEra, 4}, {"A.D.", codeDottedEra, 4},
	{"CC", codeCentury, 2}, {"Q", codeQuarter, 1},
	{"MONTH", 'B', 9}, {"MON", 'b', 3}, {"MM", 'm', 2}, {"RM", codeRomanMonth, 4},
	{"WW", codeWeekFromJanuary, 2}, {"W", codeWeekOfMonth, 1}, {"J", codeJulianDay, 1},
	{"DDD", 'j', 3}, {"DD", 'd', 2}, {"DAY", 'A', 9}, {"DY", 'a', 3}, {"D", codeWeekdayFromOne, 1},
	{"HH24", 'H', 2}, {"HH12", 'I', 2}, {"HH", 'I', 2}, {"MI", 'M', 2},
	{"SSSSS", codeSecondOfDay, 1}, {"SSSS", codeSecondOfDay, 1}, {"SS", 'S', 2},
	{"MS", codeFraction, 3}, {"US", codeFraction, 6}, {"FF1", codeFraction, 1}, {"FF2", codeFraction, 2},
	{"FF3", codeFraction, 3}, {"FF4", codeFraction, 4}, {"FF5", codeFraction, 5}, {"FF6", codeFraction, 6},
	{"AM", 'p', 2}, {"PM", 'p', 2}, {"A.M.", codeDottedMeridiem, 4}, {"P.M.", codeDottedMeridiem, 4},
	{"TZH:TZM", codeZoneWithMinutes, 6}, {"TZH", 'z', 3}, {"TZM", codeZoneMinutes, 2}, {"TZ", 'Z', 3}, {"OF", 'z', 3},
}

func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix) {
		return s[len(prefix):], true
	}
	return s, false
}

func compileToChar(pattern string) (l layout, _ error) {
	for pattern != "" {
		var e element
		if rest, fixed := cutPrefixFold(pattern, "FX"); fixed {
			pattern = rest
		} else if pattern[0] == '"' {
			e.literal, pattern, _ = strings.Cut(pattern[1:], `"`)
		} else if e, pattern = cutToCharField(pattern); e.code == 0 {
			e.literal, pattern = pattern[:1], pattern[1:]
		}
		l = append(l, e)
	}
	return l, nil
}

func isOneCase(s string) bool { return s == strings.ToUpper(s) || s == strings.ToLower(s) }

func cutToCharField(pattern string) (e element, rest string) {
	start, unpadded := cutPrefixFold(pattern, "FM")
	if !unpadded {
		start, unpadded = cutPrefixFold(pattern, "TM") // Names in the user's language, which is English here.
	}
	for _, f := range toCharFields {
		rest, found := cutPrefixFold(start, f.name)
		if !found || f.code == codeEra && !isOneCase(start[:len(f.name)]) {
			continue
		}
		e = element{code: f.code, width: f.width,
			fill: byte('0' * types.BoolToInt(!unpadded || f.code == codeFraction))}
		spelling := start[:len(f.name)]
		if after, found := cutPrefixFold(rest, "TH"); found {
			e.ordinal, spelling, rest = true, rest[:2], after
		}
		if spelling == strings.ToUpper(spelling) {
			e.style = strings.ToUpper
		} else if spelling == strings.ToLower(spelling) {
			e.style = strings.ToLower
		}
		return e, rest
	}
	return e, pattern
}

// name is the text of a field that is not a number.
func (e *element) name(days, time int64) string {
	switch e.code {
	case 'A':
		return dayName(days)
	case 'a':
		return dayName(days)[:3]
	case 'B':
		return monthName(days)
	case 'b':
		return monthName(days)[:3]
	case 'p':
		return [...]string{"AM", "PM", "AM"}[time/(12*types.MicrosPerHour)]
	case 'P':
		return [...]string{"am", "pm", "am"}[time/(12*types.MicrosPerHour)]
	case 'z':
		return "+00"
	case 'Z':
		return "UTC"
	case codeZoneWithMinutes:
		return "+00:00"
	case codeZoneMinutes:
		return "00"
	case codeDottedMeridiem:
		return [...]string{"A.M.", "P.M.", "A.M."}[time/(12*types.MicrosPerHour)]
	case codeEra:
		return [...]string{"AD", "BC"}[types.BoolToInt(days < types.MinFourDigitDate)]
	case codeDottedEra:
		return [...]string{"A.D.", "B.C."}[types.BoolToInt(days < types.MinFourDigitDate)]
	case codeRomanMonth:
		return [...]string{"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"}[monthOf(days)-1]
	case codeYearWithComma:
		year := yearOfEra(yearOf(days))
		return fmt.Sprintf("%d,%03d", year/1000, year%1000)
	case 'J':
		return types.DoubleValue(julianDay(days*types.MicrosPerDay + time)).String()
	}
	return ""
}

// yearOfEra counts the years before 1 backward, as they are written with BC.
func yearOfEra(year int64) int64 { return max(year, 1-year) }

func (e *element) number(days, time int64) int64 {
	switch e.code {
	case 'Y':
		return yearOf(days)
	case 'G':
		return isoYear(days)
	case 'y':
		return floorMod(yearOf(days), 100)
	case codeQuarter:
		return (monthOf(days) + 2) / 3
	case 'm':
		return monthOf(days)
	case 'U':
		return (dayOfYear(days) + 6 - weekday(days)) / 7
	case 'V':
		return isoWeek(days)
	case 'W':
		return (dayOfYear(days) + 7 - isoWeekday(days)) / 7
	case codeWeekFromJanuary:
		return (dayOfYear(days) + 6) / 7
	case codeWeekOfMonth:
		return (dayOf(days) + 6) / 7
	case 'j':
		return dayOfYear(days)
	case 'd', 'e':
		return dayOf(days)
	case 'u':
		return isoWeekday(days)
	case 'w':
		return weekday(days)
	case codeWeekdayFromOne:
		return weekday(days) + 1
	case 'H', 'k':
		return time / types.MicrosPerHour
	case 'I', 'l':
		return (time/types.MicrosPerHour+11)%12 + 1
	case 'M':
		return time / types.MicrosPerMinute % 60
	case 'S':
		return time / types.MicrosPerSecond % 60
	case codeFraction:
		return time % types.MicrosPerSecond / types.Pow10Int64(6-e.width)
	case codeYearOfEra:
		return yearOfEra(yearOf(days))
	case codeYearEnding:
		return yearOfEra(yearOf(days)) % types.Pow10Int64(e.width)
	case codeISOYearEnding:
		return yearOfEra(isoYear(days)) % types.Pow10Int64(e.width)
	case codeCentury:
		return skipZero(floorDiv(yearOf(days)-1, 100) + 1)
	case codeJulianDay:
		return days + julianMillis/86_400_000 + 1
	case codeDayOfISOYear:
		return (isoWeek(days)-1)*7 + isoWeekday(days)
	case codeSecondOfDay:
		return time / types.MicrosPerSecond
	case 'f':
		return time % types.MicrosPerSecond
	}
	return days*86_400 + time/types.MicrosPerSecond
}

func (l layout) write(out []byte, micros int64) []byte {
	days, time := types.SplitTimestamp(micros)
	for i := range l {
		e := &l[i]
		if e.code == 0 {
			out = append(out, e.literal...)
		} else if name := e.name(days, time); name == "" {
			out = e.appendNumber(out, e.number(days, time))
		} else if out = append(out, e.styled(name)...); e.fill != 0 {
			out = append(out, "         "[:max(e.width-len(name), 0)]...)
		}
	}
	return out
}

func (e *element) styled(s string) string {
	if e.style != nil {
		return e.style(s)
	}
	return s
}

func (e *element) appendNumber(out []byte, n int64) []byte {
	if n < 0 {
		out = append(out, '-')
	} else if e.fill == ' ' && n < 10 {
		out = append(out, ' ')
	}
	out = types.AppendPadded(out, magnitude(n), e.width*types.BoolToInt(e.fill == '0'))
	switch {
	case !e.ordinal:
		return out
	case n%10 < 1 || n%10 > 3 || n/10%10 == 1:
		return append(out, e.styled("th")...)
	}
	return append(out, e.styled([...]string{"st", "nd", "rd"}[n%10-1])...)
}

func writingForm(t types.Type, compile func(string) (layout, error)) form {
	write := func(c *Call, l layout) string { return c.keep(l.write(c.buffer(), at[int64](c, 0))) }
	return checking(takes{t, text}.gives(text, prepared(1, compile, write)), 1, compile)
}
