package function

import (
	"math"

	"github.com/daftui/daftui/internal/types"
)

func timeOperators() []definition {
	return []definition{
		{
			names:   "+",
			traits:  Traits{Precedence: PrecedenceSum, Growth: GrowthSum, Trend: TrendSum},
			usage:   "date + days; timestamp + interval; date + time; time + interval; interval + interval",
			example: "DATE '2024-01-31' + INTERVAL '1 month'",
			doc: "Moves forward. With an interval, a date becomes a timestamp, and a day that the month lacks " +
				"becomes its last.",
			forms: keepingNanos(sumForms()),
		},
		{
			names:   "-",
			traits:  Traits{Precedence: PrecedenceSum, Growth: GrowthSum, Trend: TrendDifference},
			usage:   "date - date; date - days; timestamp - timestamp; timestamp - interval; time - time; -interval",
			example: "DATE '2024-03-01' - DATE '2024-02-01'",
			doc:     "Moves back, or gives the days between dates, or the interval between timestamps or times.",
			forms:   keepingNanos(differenceForms()),
		},
		{
			names:   "*",
			traits:  Traits{Precedence: PrecedenceProduct, Growth: GrowthProduct},
			usage:   "interval * number",
			doc:     "Scales an interval.",
			example: "INTERVAL '1 day' * 1.5",
			forms:   bothOrders(interval, double, interval, multiplyInterval),
		},
		{
			names:   "/",
			traits:  Traits{Precedence: PrecedenceProduct, Growth: GrowthQuotient},
			usage:   "interval / number",
			doc:     "Divides an interval.",
			example: "INTERVAL '1 month' / 4",
			forms:   []form{takes{interval, double}.gives(interval, each2(divideInterval)).fallible()},
		},
	}
}

func bothOrders[A, B, R scalar](a, b, result types.Type, f func(*Call, A, B) R) []form {
	return []form{
		takes{a, b}.gives(result, each2(f)).fallible(),
		takes{b, a}.gives(result, each2(func(c *Call, y B, x A) R { return f(c, x, y) })).fallible(),
	}
}

func sumForms() []form {
	forward := func(c *Call, micros int64, by types.Int128) int64 { return c.shift("+", micros, by, 1) }
	forms := bothOrders(date, bigint, date, func(c *Call, days, n int64) int64 {
		return c.addDays("+", days, clampShift(n))
	})
	forms = append(forms, takes{interval, interval}.gives(interval,
		each2(func(c *Call, a, b types.Int128) types.Int128 { return c.addIntervals("+", a, b, 1) })).fallible())
	forms = append(forms, bothOrders(timestamp, interval, timestamp, forward)...)
	forms = append(forms, bothOrders(zoned, interval, zoned, forward)...)
	forms = append(forms, bothOrders(date, clock, timestamp, func(c *Call, days, micros int64) int64 {
		return c.shift("+", midnightOf(days), types.PackInterval(0, 0, micros), 1)
	})...)
	return append(forms, bothOrders(clock, interval, clock, func(_ *Call, micros int64, by types.Int128) int64 {
		return timeOf(micros + timeOf(int64(by.Lo)))
	})...)
}

func differenceForms() []form {
	back := each2(func(c *Call, micros int64, by types.Int128) int64 { return c.shift("-", micros, by, -1) })
	between := pure2(func(a, b int64) types.Int128 {
		if difference := a - b; (a^b)&(a^difference) < 0 { // An infinite timestamp is too far away for an int64.
			days, rest := types.Widen(a).Sub(types.Widen(b)).QuoRem(types.Widen(types.MicrosPerDay))
			return types.PackInterval(0, int32(days.Lo), int64(rest.Lo))
		}
		return types.PackInterval(0, int32((a-b)/types.MicrosPerDay), (a-b)%types.MicrosPerDay)
	})
	return []form{
		takes{date, date}.gives(integer, pure2(func(a, b int64) int64 { return a - b })),
		takes{date, bigint}.gives(date, each2(func(c *Call, days, n int64) int64 {
			return c.addDays("-", days, -clampShift(n))
		})).fallible(),
		takes{timestamp, timestamp}.gives(interval, between),
		takes{zoned, zoned}.gives(interval, between),
		takes{timestamp, interval}.gives(timestamp, back).fallible(),
		takes{zoned, interval}.gives(zoned, back).fallible(),
		takes{clock, clock}.gives(interval, pure2(func(a, b int64) types.Int128 {
			return types.PackInterval(0, 0, a-b)
		})),
		takes{clock, interval}.gives(clock, pure2(func(micros int64, by types.Int128) int64 {
			return timeOf(micros - timeOf(int64(by.Lo)))
		})),
		takes{interval, interval}.gives(interval, each2(func(c *Call, a, b types.Int128) types.Int128 {
			return c.addIntervals("-", a, b, -1)
		})).fallible(),
		takes{interval}.gives(interval, each1(func(c *Call, v types.Int128) types.Int128 {
			return c.addIntervals("-", types.Int128{}, v, -1)
		})).fallible(),
	}
}

// clampShift keeps a number of days or months that is far out of range from wrapping back into it.
func clampShift(n int64) int64 { return min(max(n, -1<<34), 1<<34) }

// Parquet has no infinite date or timestamp, so DuckDB and others write the greatest number that the column can hold,
// or its negation. Such a value is read as it is, far outside the calendar, and arithmetic leaves it unchanged.
// An infinite date becomes the timestamp at the start of farthestDay.
const farthestDay = math.MaxInt64 / types.MicrosPerDay

func isInfinite(micros int64) bool { return magnitude(micros) >= farthestDay*types.MicrosPerDay }

// midnightOf gives the timestamp at which a date starts.
func midnightOf(days int64) int64 {
	return min(max(days, -farthestDay), farthestDay) * types.MicrosPerDay
}

func (c *Call) addDays(name string, days, n int64) int64 {
	if magnitude(days) >= farthestDay {
		return days
	}
	if days += n; days < types.MinDate || days > types.MaxDate {
		c.overflow(name)
	}
	return days
}

func (c *Call) checkTimestamp(name string, micros int64) int64 {
	if micros < types.MinTimestamp || micros > types.MaxTimestamp {
		c.overflow(name)
	}
	return micros
}

// AddMonths moves a date by months. A day that the new month lacks becomes its last.
func AddMonths(days, months int64) int64 {
	year, month, day := types.CivilFromDays(days)
	months += int64(year)*12 + int64(month) - 1
	year, month = int(floorDiv(months, 12)), int(floorMod(months, 12))+1
	return types.DaysFromCivil(year, month, min(day, types.DaysInMonth(year, month)))
}

func floorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }
func floorMod(a, b int64) int64 { return a%b + (a%b)>>63&b }

// shift moves a timestamp by an interval, forward if sign is 1 and back if it is -1.
func (c *Call) shift(name string, micros int64, by types.Int128, sign int64) int64 {
	if isInfinite(micros) {
		return micros
	}
	months, days, rest := types.UnpackInterval(by)
	day, time := types.SplitTimestamp(micros)
	if months != 0 {
		day = AddMonths(day, sign*int64(months))
	}
	day += sign * (int64(days) + rest/types.MicrosPerDay)
	if day < types.MinDate-2 || day > types.MaxDate+2 {
		c.overflow(name)
	}
	return c.checkTimestamp(name, day*types.MicrosPerDay+time+sign*(rest%types.MicrosPerDay))
}

func (c *Call) packInterval(name string, months, days int64, micros types.Int128) types.Int128 {
	if months != int64(int32(months)) || days != int64(int32(days)) || !micros.FitsInt64() {
		c.overflow(name)
	}
	return types.PackInterval(int32(months), int32(days), int64(micros.Lo))
}

func (c *Call) addIntervals(name string, a, b types.Int128, sign int64) types.Int128 {
	aMonths, aDays, aMicros := types.UnpackInterval(a)
	bMonths, bDays, bMicros := types.UnpackInterval(b)
	return c.packInterval(name, int64(aMonths)+sign*int64(bMonths), int64(aDays)+sign*int64(bDays),
		types.Widen(aMicros).Add(types.Mul64(sign, bMicros)))
}

func multiplyInterval(c *Call, v types.Int128, factor float64) types.Int128 {
	return c.scaleInterval("*", v, func(x float64) float64 { return x * factor })
}

func divideInterval(c *Call, v types.Int128, divisor float64) types.Int128 {
	if divisor == 0 {
		c.null()
		return v
	}
	return c.scaleInterval("/", v, func(x float64) float64 { return x / divisor })
}

// scaleInterval scales each field, and hands fractions down: a month as 30 days, a day as 24 hours.
func (c *Call) scaleInterval(name string, v types.Int128, scale func(float64) float64) types.Int128 {
	const secondsPerDay = 86_400
	toMillionths := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	m, d, u := types.UnpackInterval(v)
	months, partMonth := math.Modf(scale(float64(m)))
	days, partDay := math.Modf(scale(float64(d)))
	moreDays, morePartDay := math.Modf(toMillionths(partMonth * 30))
	seconds := toMillionths((partDay + morePartDay) * secondsPerDay)
	carry := math.Trunc(seconds / secondsPerDay)
	micros := math.RoundToEven(scale(float64(u)) + float64((seconds-float64(carry*secondsPerDay))*1e6))
	if inRange := math.Abs(months) < 0x1p32 && math.Abs(days) < 0x1p32 && math.Abs(micros) < 0x1p63; !inRange {
		c.overflow(name)
	}
	return c.packInterval(name, int64(months), int64(days+moreDays+carry), types.Widen(int64(micros)))
}
