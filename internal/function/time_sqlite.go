package function

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daftui/daftui/internal/types"
)

func sqliteTimeTopic() topic {
	wholeSeconds := func(micros int64) int64 { return floorDiv(micros, types.MicrosPerSecond) }
	toSecond := func(micros int64) int64 { return wholeSeconds(micros) * types.MicrosPerSecond }
	return topic{title: "SQLite's date functions", kind: KindScalar,
		intro: "These take a date, a timestamp, text or a Julian day number, and give NULL for text that is no " +
			"time. The modifiers are `'+3 days'` and the like, " +
			"`'start of day'`, `'start of month'`, `'start of year'`, `'weekday N'`, `'unixepoch'`, `'localtime'` " +
			"and `'utc'`. As in SQLite, a month after 31 January is in March.",
		definitions: []definition{
			{
				names:   "date",
				traits:  Traits{TextInSQLite: true, Trend: TrendDay},
				usage:   "date(x [, modifier, ...])",
				doc:     "The date.",
				example: "date('2024-06-15', 'start of month', '+1 month', '-1 day')",
				forms:   modified(date, dateOf),
			},
			{
				names:   "time",
				traits:  Traits{TextInSQLite: true},
				usage:   "time(x [, modifier, ...])",
				doc:     "The time of day, in whole seconds.",
				example: "time('2024-06-01 08:30:15.25')",
				forms: modified(clock, func(micros int64) int64 {
					return timeOf(toSecond(micros))
				}),
			},
			{
				names:   "datetime",
				traits:  Traits{TextInSQLite: true},
				usage:   "datetime(x [, modifier, ...])",
				doc:     "The timestamp, in whole seconds.",
				example: "datetime(1717230600, 'unixepoch')",
				forms:   modified(timestamp, toSecond),
			},
			{
				names:   "julianday",
				usage:   "julianday(x [, modifier, ...])",
				doc:     "The days since noon on 24 November 4714 BC.",
				example: "julianday('2024-03-01') - julianday('2024-02-01')",
				forms:   modified(double, julianDay),
			},
			{
				names:   "unixepoch",
				usage:   "unixepoch(x [, modifier, ...])",
				doc:     "The whole seconds since 1970.",
				example: "unixepoch('2024-06-01 08:30')",
				forms:   modified(bigint, wholeSeconds),
			},
		}}
}

const year2000 = 10_957 * types.MicrosPerDay

// julianMillis is 1970-01-01, in the milliseconds that SQLite counts in.
const julianMillis = 210_866_760_000_000

func julianDay(micros int64) float64 {
	return float64(floorDiv(addOffset(micros, 500), 1000)+julianMillis) / 86_400_000
}

// momentForm makes a form that takes the given number of texts, then a time of any type, then any number of modifiers.
func momentForm(texts int, result types.Type, kernel func() Kernel) form {
	return func(r *request) *Bound {
		if len(r.args) <= texts {
			return nil
		}
		b := &Bound{Params: r.all(text), Result: result, Strict: true, NewKernel: kernel}
		if t := r.args[texts]; t.IsNumeric() {
			b.Params[texts] = double
		} else if t.IsNano() {
			b.Params[texts] = timestamp
		} else if isMoment(t) {
			b.Params[texts] = t
		}
		for i := texts + 1; i < len(r.args); i++ {
			if literal, found := r.literal(i); found && r.err == nil {
				if _, known := modify(0, literal); !known {
					r.err = fmt.Errorf("unknown date modifier %s; write one like '+3 days' or 'start of month'",
						r.constants[i].Brief())
				}
			}
		}
		return b
	}
}

func modified[R scalar](result types.Type, f func(micros int64) R) []form {
	return []form{momentForm(0, result, each(func(c *Call) R { return f(c.moment(0)) }))}
}

func strftimeForms() []form {
	write := func(c *Call, l layout) string { return c.keep(l.write(c.buffer(), c.moment(1))) }
	patternFirst := checking(momentForm(1, text, prepared(0, compileSQLiteStrftime, write)), 0, compileSQLiteStrftime)
	patternSecond := writingForm(timestamp, compileStrftime)
	return []form{func(r *request) *Bound {
		if second, _ := r.literal(1); len(r.args) == 2 && (r.args[0] != text || strings.Contains(second, "%")) {
			return patternSecond(r)
		}
		return patternFirst(r)
	}}
}

// moment reads the time in argument first and applies the modifiers after it. If that fails, the row becomes NULL.
func (c *Call) moment(first int) int64 {
	micros, valid := c.unmodified(first)
	for i := first + 1; i < len(c.Args) && valid; i++ {
		micros, valid = modify(micros, at[string](c, i))
		valid = valid && hasFourDigitYear(micros)
	}
	if !valid {
		c.null()
		return 0
	}
	return micros
}

// hasFourDigitYear reports whether a time is in the range outside which SQLite's functions give NULL.
func hasFourDigitYear(micros int64) bool {
	return dateOf(micros) >= types.MinFourDigitDate && dateOf(micros) <= types.MaxFourDigitDate
}

func (c *Call) unmodified(arg int) (micros int64, valid bool) {
	var number float64
	switch c.Args[arg].Type {
	case date:
		return midnightOf(at[int64](c, arg)), true
	case clock:
		return year2000 + at[int64](c, arg), true
	case double:
		number = at[float64](c, arg)
	case text:
		s := strings.TrimSpace(at[string](c, arg))
		m, err := types.ParseMoment(s)
		if err == nil && s[min(4, len(s)-1)] == '-' {
			return m.UTC(), true
		}
		if v, err := types.TryParse(clock, s); err == nil {
			return year2000 + v.I64, true
		}
		if number, err = strconv.ParseFloat(s, 64); err != nil {
			return 0, false
		}
	default:
		return at[int64](c, arg), true
	}
	if strings.EqualFold(atOr(c, arg+1, ""), "unixepoch") {
		micros = secondsToMicros(number)
	} else if number >= 0 && number < 1e7 {
		micros = (int64(math.Round(number*86_400_000)) - julianMillis) * 1000
	} else {
		return 0, false
	}
	return micros, hasFourDigitYear(micros)
}

func modify(micros int64, modifier string) (_ int64, known bool) {
	modifier = strings.ToLower(strings.TrimSpace(modifier))
	first, rest, _ := strings.Cut(modifier, " ")
	switch first {
	case "unixepoch", "julianday":
		return micros, rest == ""
	case "localtime":
		return micros + types.OffsetAtInstant(time.Local, micros), rest == ""
	case "utc":
		return micros - types.OffsetAtLocal(time.Local, micros), rest == ""
	case "start":
		if !slices.Contains([]string{"of day", "of month", "of year"}, rest) {
			return 0, false
		}
		u, _ := lookUpUnit(rest[len("of "):])
		return u.truncate(micros), true
	case "weekday":
		n, err := strconv.ParseUint(rest, 10, 8)
		return micros + floorMod(int64(n)-weekday(dateOf(micros)), 7)*types.MicrosPerDay, err == nil && n < 7
	}
	if rest == "" && strings.Contains(first, ":") {
		by, err := types.TryParse(interval, first)
		return micros + int64(by.I128.Lo), err == nil
	}
	amount, err := strconv.ParseFloat(first, 64)
	months, days, length := types.IntervalUnit(strings.TrimSpace(rest))
	if err != nil || months|days|length == 0 {
		return 0, false
	}
	if months > 0 && math.Abs(amount) < 1e6 {
		whole, fraction := math.Modf(amount)
		day, clockTime := types.SplitTimestamp(micros)
		number := min(max(monthNumber(day)+int64(whole)*months, 0), 10_001*12)
		micros, amount = startOfMonth(number)+(dayOf(day)-1)*types.MicrosPerDay+clockTime, fraction
	}
	days += months/12*365 + months%12*30
	shift := math.Round(amount * float64(days*types.MicrosPerDay+length))
	if inRange := math.Abs(shift) < 1e18; !inRange {
		return types.MaxTimestamp + 1, true
	}
	return micros + int64(shift), true
}
