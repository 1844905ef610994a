package types

import (
	"math"
	"strconv"
	"strings"
)

// IntervalUnit gives the length of a unit such as "hours" or "mon", in lower case.
// Exactly one of the three is set, or none if there is no such unit.
func IntervalUnit(name string) (months, days, micros int64) {
	switch name {
	case "millennium", "millennia", "millenniums", "mil", "mils":
		months = 12_000
	case "century", "centuries", "c", "cent":
		months = 1200
	case "decade", "decades", "dec", "decs":
		months = 120
	case "year", "years", "y", "yr", "yrs":
		months = 12
	case "quarter", "quarters", "qtr":
		months = 3
	case "month", "months", "mon", "mons":
		months = 1
	case "week", "weeks", "w":
		days = 7
	case "day", "days", "d":
		days = 1
	case "hour", "hours", "h", "hr", "hrs":
		micros = MicrosPerHour
	case "minute", "minutes", "m", "min", "mins":
		micros = MicrosPerMinute
	case "second", "seconds", "s", "sec", "secs":
		micros = MicrosPerSecond
	case "millisecond", "milliseconds", "ms", "msec", "msecs":
		micros = 1000
	case "microsecond", "microseconds", "us", "usec", "usecs":
		micros = 1
	}
	return months, days, micros
}

// intervalSum adds up the parts of an interval's text, in fields that are wide enough to show overflow.
type intervalSum struct{ months, days, micros Int128 }

// add adds an amount of a unit. A fraction is carried into the smaller fields.
func (s *intervalSum) add(number, unit string) error {
	months, days, micros := IntervalUnit(unit)
	negative, wholeDigits, fractionDigits, exponent, err := splitNumber(number)
	if err != nil || exponent != 0 || months|days|micros == 0 {
		return ErrSyntax
	}
	whole, err := strconv.ParseInt("0"+wholeDigits, 10, 64)
	if err != nil {
		return ErrRange
	}
	fraction, _ := strconv.ParseFloat("0."+fractionDigits, 64) // only digits
	if negative {
		whole, fraction = -whole, -fraction
	}
	s.months, s.days, s.micros = s.months.Add(Mul64(whole, months)), s.days.Add(Mul64(whole, days)),
		s.micros.Add(Mul64(whole, micros))
	if months > 1 {
		s.months = s.months.Add(Widen(int64(math.RoundToEven(fraction * float64(months)))))
		return nil
	}
	wholeDays, partDay := math.Modf(float64(fraction * float64(months*30+days)))
	s.days = s.days.Add(Widen(int64(wholeDays)))
	s.micros = s.micros.Add(Widen(int64(math.RoundToEven(float64(partDay*MicrosPerDay) +
		float64(fraction*float64(micros))))))
	return nil
}

// addFields adds a part such as 04:05:06 or 1-2. Its sign applies to all of its fields.
func (s *intervalSum) addFields(number, separator string, units ...string) error {
	unsigned, _ := CutSign(number)
	fields := strings.Split(unsigned, separator)
	if len(fields) > len(units) {
		return ErrSyntax
	}
	if len(fields) == 2 && separator == ":" && strings.Contains(fields[1], ".") {
		units = units[1:]
	}
	for i, field := range fields {
		if err := s.add(number[:len(number)-len(unsigned)]+field, units[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *intervalSum) pack() (Int128, error) {
	months, days := int32(s.months.Lo), int32(s.days.Lo)
	if Widen(int64(months)) != s.months || Widen(int64(days)) != s.days || !s.micros.FitsInt64() {
		return Int128{}, ErrRange
	}
	return PackInterval(months, days, int64(s.micros.Lo)), nil
}

func cutRun(text, set string) (run, rest string) {
	rest = strings.TrimLeft(text, set)
	return text[:len(text)-len(rest)], rest
}

const lowerLetters = "abcdefghijklmnopqrstuvwxyz"

// parseInterval reads "1 year 2 mons 3 days 04:05:06 ago", "1-2", a bare number of seconds, or ISO 8601's P1Y2M3DT4H.
func parseInterval(text string) (Int128, error) {
	text = strings.ToLower(text)
	if iso, found := strings.CutPrefix(text, "p"); found {
		return parseISOInterval(iso)
	}
	text, ago := strings.CutSuffix(strings.TrimPrefix(text, "@"), " ago")
	var sum intervalSum
	for first := true; first || text != ""; first = false {
		var sign, number, unit string
		sign, text = cutRun(strings.TrimLeft(text, " ,"), "+-")
		number, text = cutRun(strings.TrimLeft(text, " "), "0123456789.:-")
		unit, text = cutRun(strings.TrimLeft(text, " "), lowerLetters)
		var err error
		switch {
		case unit != "":
			err = sum.add(sign+number, unit)
		case strings.Contains(number, ":"):
			err = sum.addFields(sign+number, ":", "hour", "minute", "second")
		case strings.Contains(number, "-"):
			err = sum.addFields(sign+number, "-", "year", "month")
		case text == "":
			err = sum.add(sign+number, "second")
		case strings.Contains(text, ":"):
			err = sum.add(sign+number, "day")
		default:
			err = ErrSyntax
		}
		if err != nil {
			return Int128{}, err
		}
	}
	if ago {
		sum = intervalSum{sum.months.Neg(), sum.days.Neg(), sum.micros.Neg()}
	}
	return sum.pack()
}

func parseISOInterval(text string) (Int128, error) {
	var sum intervalSum
	date, clock, _ := strings.Cut(text, "t")
	text = strings.ReplaceAll(date, "m", "mon") + clock
	for first := true; first || text != ""; first = false {
		var number, unit string
		number, text = cutRun(text, "0123456789.-")
		unit, text = cutRun(text, lowerLetters)
		if err := sum.add(number, unit); err != nil {
			return Int128{}, err
		}
	}
	return sum.pack()
}
