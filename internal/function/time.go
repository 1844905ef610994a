package function

import (
	"fmt"
	"math"
	"time"

	"github.com/daftui/daftui/internal/types"
)

func timeTopic() topic {
	part := func(names, doc string) definition {
		d := definition{names: names, doc: doc}
		d.usage, d.example, d.forms = d.name()+"(x)", d.name()+"(TIMESTAMP '2024-06-01 08:30:15.25')",
			fieldForms(d.name(), d.name() != "epoch")
		if FieldRises(d.name()) {
			d.traits.Trend = TrendRises
		}
		if FieldIsSeconds(d.name()) {
			d.traits.Gauge = GaugeSeconds
		}
		return d
	}
	named := func(name func(days int64) string) []form {
		return []form{takes{timestamp}.gives(text, pure1(func(micros int64) string { return name(dateOf(micros)) }))}
	}
	span := func(unit, example string) definition {
		months, days, micros := types.IntervalUnit(unit)
		d := definition{names: "to_" + unit, usage: "to_" + unit + "(n)", doc: "An interval of so many " + unit + ".",
			example: "to_" + unit + example}
		d.forms = []form{takes{double}.gives(interval, each1(func(c *Call, n float64) types.Int128 {
			return c.scaleInterval(d.names, types.PackInterval(int32(months), int32(days), micros),
				func(x float64) float64 { return x * n })
		})).fallible()}
		return d
	}
	moments := takes{timestamp, timestamp}
	return topic{title: "Dates and times", kind: KindScalar, lenient: true,
		intro: "The session's zone is UTC. Where a function needs a timestamp, it takes a date or text too. " +
			"As in PostgreSQL, the year before 1 is 1 BC, which `extract` and `make_date` call -1.",
		definitions: append(timeOperators(), []definition{
			{
				usage:   "now(); current_timestamp; current_date; current_time",
				doc:     "The instant at which the query began.",
				example: "now() = current_timestamp",
			},
			{
				names:   "date_part extract datepart",
				traits:  Traits{Trend: TrendField},
				usage:   "extract(field FROM x); date_part('field', x)",
				example: "extract(isodow FROM DATE '2024-06-02')",
				forms:   datePartForms(),
				doc: "A field of a date, time or interval: millennium, century, decade, year, isoyear, quarter, " +
					"month, week (ISO), day, dow (Sunday is 0), isodow, doy, " +
					"hour, minute, microsecond or nanosecond as an integer; second, millisecond or epoch as a double.",
			},
			part("year", "The year."), part("quarter", "The quarter, 1 to 4."), part("month", "The month, 1 to 12."),
			part("week weekofyear", "The ISO week."),
			part("day dayofmonth", "The day of the month."),
			part("dayofweek weekday", "The day of the week; Sunday is 0."),
			part("isodow", "The day of the week; Sunday is 7."),
			part("dayofyear", "The day of the year."), part("hour", "The hour."), part("minute", "The minute."),
			part("second", "The whole second."),
			part("isoyear", "The year of the ISO week."), part("decade", "The year, divided by ten."),
			part("epoch", "The seconds since 1970, or in an interval."),
			{
				names:   "dayname",
				usage:   "dayname(x)",
				doc:     "The day of the week in English.",
				example: "dayname(DATE '2024-06-01')",
				forms:   named(dayName),
			},
			{
				names:   "monthname",
				usage:   "monthname(x)",
				doc:     "The month in English.",
				example: "monthname(DATE '2024-06-01')",
				forms:   named(monthName),
			},
			{
				names:  "date_trunc datetrunc",
				traits: Traits{Trend: TrendTruncation},
				usage:  "date_trunc('unit', x [, 'zone'])",
				doc: "The start of the unit, from microsecond to millennium. Weeks start on Monday. " +
					"With a zone, the instant at which the unit began on that zone's clocks.",
				example: "date_trunc('quarter', DATE '2024-06-15')",
				forms:   truncateForms(),
			},
			{
				names: "date_bin time_bucket",
				usage: "date_bin(width, x [, origin])",
				doc: "The start of the bin of that width. " +
					"The default origin is 2000-01-03, or for months 2000-01-01.",
				example: "date_bin('15 minutes', TIMESTAMP '2024-06-01 08:44')", forms: []form{
					takes{interval, timestamp, timestamp}.gives(timestamp, each2(dateBin)).optional(1).fallible(),
					takes{interval, zoned, zoned}.gives(zoned, each2(dateBin)).optional(1).fallible(),
				},
			},
			{
				names:   "last_day",
				usage:   "last_day(x)",
				doc:     "The last day of the month.",
				example: "last_day(DATE '2024-02-10')",
				forms:   []form{takes{timestamp}.gives(date, pure1(lastDay))},
			},
			{
				names:   "date_diff datediff",
				traits:  Traits{Gauge: GaugeUnits},
				usage:   "date_diff('unit', from, to)",
				doc:     "How many boundaries of the unit lie between the two. For weeks, how many whole weeks.",
				example: "date_diff('month', DATE '2024-01-31', DATE '2024-02-01')",
				forms:   []form{byUnit(takes{text, timestamp, timestamp}, bigint, dateDiff)},
			},
			{
				names:   "date_add",
				usage:   "date_add(x, interval)",
				doc:     "The same as `+`.",
				example: "date_add(DATE '2024-02-28', INTERVAL '2 days')",
				forms:   keepingNanos(sumForms()),
			},
			{
				names:   "age",
				usage:   "age([to,] from)",
				doc:     "The difference in years, months, days and time; by default, to today.",
				example: "age(DATE '2024-06-01', DATE '1990-08-15')",
				forms:   keepingNanos([]form{moments.gives(interval, pure2(age))}),
			},
			{
				names:   "make_date",
				usage:   "make_date(year, month, day)",
				doc:     "A date from its fields.",
				example: "make_date(2024, 2, 29)",
				forms: []form{
					takes{bigint, bigint, bigint}.gives(date, each(func(c *Call) int64 {
						return c.makeDate("make_date")
					})).fallible(),
				},
			},
			{
				names:   "make_time",
				usage:   "make_time(hour, minute, second)",
				doc:     "A time from its fields.",
				example: "make_time(8, 30, 15.25)",
				forms: []form{
					takes{bigint, bigint, double}.gives(clock, each(func(c *Call) int64 {
						return c.makeTime("make_time", 0)
					})).fallible(),
				},
			},
			{
				names:   "make_timestamp",
				usage:   "make_timestamp(year, month, day, hour, minute, second)",
				doc:     "A timestamp from its fields.",
				example: "make_timestamp(2024, 6, 1, 8, 30, 0)",
				forms: []form{
					takes{bigint, bigint, bigint, bigint, bigint, double}.gives(timestamp,
						each(makeTimestamp)).fallible(),
				},
			},
			{
				names:   "make_interval",
				usage:   "make_interval(years [, months, weeks, days, hours, minutes, seconds])",
				doc:     "An interval from its fields, which may be named: `days => 3`, `mins => 5`, `secs => 1`.",
				example: "make_interval(1, 2, 0, 3)",
				forms: []form{
					takes{bigint, bigint, bigint, bigint, bigint, bigint, double}.gives(interval,
						each(makeInterval)).optional(7).fallible(),
				},
			},
			span("years", "(2)"), span("months", "(14)"), span("days", "(3)"), span("hours", "(36)"),
			span("minutes", "(90)"), span("seconds", "(1.5)"),
			{
				names:   "justify_hours",
				usage:   "justify_hours(interval)",
				doc:     "With each 24 hours as a day.",
				example: "justify_hours(INTERVAL '50 hours')",
				forms:   justify(false, true),
			},
			{
				names:   "justify_days",
				usage:   "justify_days(interval)",
				doc:     "With each 30 days as a month.",
				example: "justify_days(INTERVAL '65 days')",
				forms:   justify(true, false),
			},
			{
				names:   "justify_interval",
				usage:   "justify_interval(interval)",
				doc:     "With each 24 hours as a day and each 30 days as a month, and one sign for all fields.",
				example: "justify_interval(INTERVAL '1 month -1 hour')",
				forms:   justify(true, true),
			},
			{
				names:   "to_timestamp",
				traits:  Traits{Trend: TrendRises},
				usage:   "to_timestamp(seconds); to_timestamp(text, pattern)",
				example: "to_timestamp(1717230600)",
				doc:     "The instant so many seconds after 1970, or that a text spells in a pattern of `to_char`.",
				forms: []form{
					takes{double}.gives(zoned, each1(fromEpoch)).fallible(), readingForm(zoned, compileToChar, false),
				},
			},
			{
				names:   "epoch_ms",
				usage:   "epoch_ms(x); epoch_ms(milliseconds)",
				doc:     "A timestamp as milliseconds since 1970, or the reverse.",
				example: "epoch_ms(1717230600250)",
				forms: []form{
					takes{bigint}.gives(timestamp, each1(func(c *Call, n int64) int64 {
						return c.checkTimestamp("epoch_ms", min(max(n, -1<<53), 1<<53)*1000)
					})).fallible(),
					takes{timestamp}.gives(bigint, pure1(func(micros int64) int64 { return floorDiv(micros, 1000) })),
				},
			},
			{
				names:   "epoch_us",
				usage:   "epoch_us(x)",
				doc:     "A timestamp as microseconds since 1970.",
				example: "epoch_us(DATE '1970-01-02')",
				forms: []form{
					takes{timestamp}.gives(bigint, stateless(copyArgument)),
				},
			},
			{
				names:   "epoch_ns",
				usage:   "epoch_ns(x)",
				doc:     "A timestamp as nanoseconds since 1970.",
				example: "epoch_ns(TIMESTAMP_NS '1970-01-01 00:00:01.000000002')",
				forms:   epochNanosForms(),
			},
			{
				names:   "make_timestamp_ns",
				usage:   "make_timestamp_ns(nanoseconds)",
				doc:     "The timestamp so many nanoseconds after 1970.",
				example: "make_timestamp_ns(1717230600000000100)",
				forms:   []form{takes{bigint}.gives(types.TimestampNS, stateless(copyArgument))},
			},
			{
				names:   "timezone",
				usage:   "x AT TIME ZONE 'zone'; x AT TIME ZONE INTERVAL '+05:45'; timezone('zone', x)",
				example: "TIMESTAMPTZ '2024-06-01 08:30+00' AT TIME ZONE 'Europe/Paris'",
				doc: "Of an instant, what the zone's clocks show then. " +
					"Of a date or a timestamp without a zone, the instant at which they show it. " +
					"A zone is a name in the IANA database, or an interval ahead of UTC.",
				forms: keepingNanos(timezoneForms()),
			},
			{
				names:   "to_char",
				traits:  Traits{Trend: TrendTemplate},
				usage:   "to_char(x, pattern)",
				example: "to_char(DATE '2024-06-01', 'Dy FMDDth Mon YYYY')",
				forms: []form{
					writingForm(timestamp, compileToChar), writingForm(clock, compileToChar),
				},
				doc: "Text in a pattern of `YYYY`, `YY`, `IYYY`, `BC`, `CC`, `Q`, `MM`, `Mon`, `Month`, `RM`, " +
					"`WW`, `IW`, `J`, `DDD`, `DD`, `D`, `ID`, `Dy`, `Day`, `HH24`, `HH12`, `MI`, `SS`, `SSSS`, " +
					"`MS`, `US`, `FF1` to `FF6`, `AM`, `TZ` and PostgreSQL's other fields. " +
					"`FM` before a field drops its padding, `th` after one makes an ordinal, and double quotes " +
					"keep text as it is.",
			},
			{
				names:   "to_date",
				usage:   "to_date(text, pattern)",
				doc:     "The date that a text spells in such a pattern.",
				example: "to_date('01/06/2024', 'DD/MM/YYYY')",
				forms:   []form{readingForm(date, compileToChar, false)},
			},
			{
				names:   "strftime",
				traits:  Traits{FormatsTime: true, Trend: TrendStrftime},
				usage:   "strftime(x, pattern); strftime(pattern, x [, modifier, ...])",
				example: "strftime('%Y-%m', '2024-06-01')",
				forms:   strftimeForms(),
				doc: "Text in a pattern of C's `%Y`, `%m`, `%d` and so on; `%-d` drops the padding. " +
					"With the pattern second, as in DuckDB, `%f` is the microseconds; " +
					"with it first, as in SQLite, it is the seconds with three places.",
			},
			{
				names:   "strptime",
				usage:   "strptime(text, pattern)",
				doc:     "The timestamp that a text spells in such a pattern.",
				example: "strptime('1 Jun 2024', '%d %b %Y')",
				forms: []form{
					readingForm(timestamp, compileStrftime, false),
				},
			},
			{
				names:   "try_strptime",
				usage:   "try_strptime(text, pattern)",
				doc:     "Like `strptime`, but NULL for a text that does not fit the pattern.",
				example: "try_strptime('soon', '%Y')",
				forms:   []form{readingForm(timestamp, compileStrftime, true)},
			},
		}...)}
}

func dayName(days int64) string   { return time.Weekday(weekday(days)).String() }
func monthName(days int64) string { return time.Month(monthOf(days)).String() }

func lastDay(micros int64) int64 { return dateOf(startOfMonth(monthNumber(dateOf(micros))+1)) - 1 }

func dateDiff(c *Call, u unit) int64 {
	from, to := at[int64](c, 1), at[int64](c, 2)
	if u.days > 0 {
		return (dateOf(to) - dateOf(from)) / u.days
	}
	return u.index(to) - u.index(from)
}

func dateBin(c *Call, width types.Int128, micros int64) int64 {
	months, days, rest := types.UnpackInterval(width)
	span := types.IntervalSpan(width)
	if span.Sign() <= 0 || !span.FitsInt64() || months != 0 && (days != 0 || rest != 0) {
		c.fail(fmt.Errorf("a bin cannot be %s wide; give either months, or days and less", c.value(0)))
		return 0
	}
	if isInfinite(micros) {
		return micros
	}
	if months > 0 {
		number := monthNumber(dateOf(micros))
		return c.checkTimestamp("date_bin",
			startOfMonth(number-floorMod(number-monthNumber(dateOf(atOr(c, 2, int64(year2000)))), int64(months))))
	}
	return c.checkTimestamp("date_bin",
		micros-floorMod(micros-atOr(c, 2, int64(year2000+2*types.MicrosPerDay)), int64(span.Lo)))
}

// age subtracts field by field, and borrows days from the earlier timestamp's month.
func age(to, from int64) types.Int128 {
	sign := int64(1)
	if to < from {
		to, from, sign = from, to, -1
	}
	toDate, fromDate := dateOf(to), dateOf(from)
	months, days, micros := monthNumber(toDate)-monthNumber(fromDate), dayOf(toDate)-dayOf(fromDate),
		timeOf(to)-timeOf(from)
	if micros < 0 {
		days, micros = days-1, micros+types.MicrosPerDay
	}
	if days < 0 {
		months, days = months-1, days+dayOf(lastDay(from))
	}
	return types.PackInterval(int32(sign*months), int32(sign*days), sign*micros)
}

func validDate(year, month, day int64) bool {
	return year >= types.MinYear && year <= types.MaxYear && month >= 1 && month <= 12 && day >= 1 &&
		day <= int64(types.DaysInMonth(int(year), int(month)))
}

func (c *Call) makeDate(name string) int64 {
	year, month, day := at[int64](c, 0), at[int64](c, 1), at[int64](c, 2)
	// As in PostgreSQL, -1 is 1 BC, and there is no year 0.
	isZero := year == 0
	if year += int64(types.BoolToInt(year < 0)); isZero || !validDate(year, month, day) {
		c.fail(fmt.Errorf("%s is not a day of %s", c.describe(name), types.YearRange))
	}
	return types.DaysFromCivil(int(year), int(month), int(day))
}

func (c *Call) makeTime(name string, first int) int64 {
	hour, minute, second := at[int64](c, first), at[int64](c, first+1), at[float64](c, first+2)
	micros := hour*types.MicrosPerHour + minute*types.MicrosPerMinute + int64(math.RoundToEven(second*1e6))
	if valid := uint64(hour) <= 24 && uint64(minute) < 60 && second >= 0 && second <= 60 &&
		micros <= types.MicrosPerDay; !valid {
		c.fail(fmt.Errorf("%s is not a time of day", c.describe(name)))
	}
	return micros
}

func makeTimestamp(c *Call) int64 {
	const name = "make_timestamp"
	return c.checkTimestamp(name, c.makeDate(name)*types.MicrosPerDay+c.makeTime(name, 3))
}

func makeInterval(c *Call) types.Int128 {
	n := func(arg int) int64 { return clampShift(atOr(c, arg, int64(0))) }
	seconds := math.RoundToEven(atOr(c, 6, 0.0) * 1e6)
	if inRange := math.Abs(seconds) < 0x1p63; !inRange {
		c.overflow("make_interval")
	}
	micros := types.Mul64(atOr(c, 4, int64(0)),
		types.MicrosPerHour).Add(types.Mul64(atOr(c, 5, int64(0)), types.MicrosPerMinute))
	return c.packInterval("make_interval", n(0)*12+n(1), n(2)*7+n(3), micros.Add(types.Widen(int64(seconds))))
}

// justify carries days into months, hours into days, or both, and gives the fields that it touches one sign.
func justify(toMonths, toDays bool) []form {
	return []form{takes{interval}.gives(interval, each1(func(c *Call, v types.Int128) types.Int128 {
		m, d, micros := types.UnpackInterval(v)
		months, days := int64(m), int64(d)
		if toMonths {
			months, days = 0, months*30+days
		}
		if toDays {
			whole, rest := types.IntervalSpan(types.PackInterval(m-int32(months), d,
				micros)).QuoRem(types.Widen(types.MicrosPerDay))
			days, micros = int64(whole.Lo), int64(rest.Lo)
		}
		if toMonths {
			months, days = days/30, days%30
		}
		return c.packInterval("justify_interval", months, days, types.Widen(micros))
	})).fallible()}
}

// secondsToMicros turns a number that is too large, or NaN, into a timestamp that is out of range.
func secondsToMicros(seconds float64) int64 {
	if inRange := math.Abs(seconds) < 9e12; !inRange {
		return types.MaxTimestamp + 1
	}
	whole, fraction := math.Modf(seconds)
	return int64(whole)*types.MicrosPerSecond + int64(math.RoundToEven(fraction*1e6))
}

func fromEpoch(c *Call, seconds float64) int64 {
	return c.checkTimestamp("to_timestamp", secondsToMicros(seconds))
}
