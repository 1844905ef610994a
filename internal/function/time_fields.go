package function

import (
	"fmt"
	"strings"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
)

// field is a part of a date, a time or an interval, such as the month.
type field struct {
	name string
	// ofDate takes days since 1970, and ofTime microseconds since midnight. A field has one of them, but for epoch.
	ofDate, ofTime func(int64) int64
	// ofInterval is nil for a field that intervals lack.
	ofInterval func(months, days, micros int64) int64
	// scale is how many of the value's digits are a fraction.
	scale int
	// inNanos is set if the value counts nanoseconds, where ofTime and ofInterval give microseconds.
	inNanos bool
}

func yearOf(days int64) int64 { return int64(types.YearFromDays(days)) }

// skipZero numbers a year, century or millennium as PostgreSQL does: the one before 1 is -1.
func skipZero(n int64) int64 { return n + (n-1)>>63 }

func monthOf(days int64) int64 {
	_, month, _ := types.CivilFromDays(days)
	return int64(month)
}

func dayOf(days int64) int64 {
	_, _, day := types.CivilFromDays(days)
	return int64(day)
}

func dayOfYear(days int64) int64 {
	return days - types.DaysFromCivil(types.YearFromDays(days), 1, 1) + 1
}

// weekday counts from Sunday as 0, and isoWeekday from Monday as 1.
func weekday(days int64) int64    { return floorMod(days+4, 7) }
func isoWeekday(days int64) int64 { return floorMod(days+3, 7) + 1 }

// An ISO week belongs to the year of its Thursday.
func isoYear(days int64) int64 { return yearOf(days + 4 - isoWeekday(days)) }
func isoWeek(days int64) int64 { return (dayOfYear(days+4-isoWeekday(days)) + 6) / 7 }

// canonicalUnit turns spellings such as "Years" and "min" into "year" and "minute".
func canonicalUnit(name string) string {
	name = strings.ToLower(name)
	months, days, micros := types.IntervalUnit(name)
	for _, unit := range [...]string{"millennium", "century", "decade", "year", "quarter", "month", "week", "day",
		"hour", "minute", "second", "millisecond", "microsecond"} {
		if m, d, u := types.IntervalUnit(unit); m == months && d == days && u == micros {
			return unit
		}
	}
	return name
}

func lookUpField(name string) (field, error) {
	f := field{name: canonicalUnit(name)}
	years := func(n, first int64) {
		f.ofDate = func(days int64) int64 { return floorDiv(yearOf(days)-first, n) + first }
		if first == 1 {
			f.ofDate = func(days int64) int64 { return skipZero(floorDiv(yearOf(days)-1, n) + 1) }
		}
		f.ofInterval = func(months, _, _ int64) int64 { return months / 12 / n }
	}
	time := func(scale int, part func(micros int64) int64) {
		f.scale, f.ofTime, f.ofInterval = scale, part, func(_, _, micros int64) int64 { return part(micros) }
	}
	inMinute := func(micros int64) int64 { return micros % types.MicrosPerMinute }
	switch f.name {
	case "millennium":
		years(1000, 1)
	case "century":
		years(100, 1)
	case "decade":
		years(10, 0)
	case "year":
		years(1, 1)
	case "quarter":
		f.ofDate = func(days int64) int64 { return (monthOf(days) + 2) / 3 }
		f.ofInterval = func(months, _, _ int64) int64 { return months%12/3 + 1 }
	case "month":
		f.ofDate, f.ofInterval = monthOf, func(months, _, _ int64) int64 { return months % 12 }
	case "day", "dayofmonth":
		f.ofDate, f.ofInterval = dayOf, func(_, days, _ int64) int64 { return days }
	case "week", "weekofyear":
		f.ofDate = isoWeek
	case "isoyear":
		f.ofDate = func(days int64) int64 { return skipZero(isoYear(days)) }
	case "dow", "dayofweek", "weekday":
		f.ofDate = weekday
	case "isodow":
		f.ofDate = isoWeekday
	case "doy", "dayofyear":
		f.ofDate = dayOfYear
	case "hour":
		time(0, func(micros int64) int64 { return micros / types.MicrosPerHour })
	case "minute":
		time(0, func(micros int64) int64 { return micros / types.MicrosPerMinute % 60 })
	case "second":
		time(6, inMinute)
	case "millisecond":
		time(3, inMinute)
	case "microsecond":
		time(0, inMinute)
	case "nanosecond", "nanoseconds", "ns":
		time(0, inMinute)
		f.inNanos = true
	case "epoch":
		f.scale, f.ofInterval = 6, func(_, _, _ int64) int64 { return 0 }
	default:
		return f, fmt.Errorf("unknown field %s; the fields are millennium, century, decade, year, isoyear, "+
			"quarter, month, week, day, dow, isodow, doy, "+
			"hour, minute, second, millisecond, microsecond, nanosecond and epoch", types.TextValue(name).Brief())
	}
	return f, nil
}

// fieldOf looks up a field that values of type t have.
func fieldOf(t types.Type) func(string) (field, error) {
	return func(name string) (field, error) {
		f, err := lookUpField(name)
		if err == nil && (t == interval && f.ofInterval == nil || t == clock && f.ofDate != nil) {
			err = fmt.Errorf("%s has no field %s", t, f.name)
		}
		if t.IsNano() && f.scale > 0 {
			f.scale, f.inNanos = f.scale+3, true
		}
		return f, err
	}
}

// of gives the field of an argument in the current row, unscaled.
func (f *field) of(c *Call, arg int) types.Int128 {
	value := f.upToMicros(c, arg)
	if f.inNanos {
		return types.Mul64(int64(value.Lo), types.NanosPerMicro).Add(types.Widen(c.finerDigits(arg)))
	}
	return value
}

func (f *field) upToMicros(c *Call, arg int) types.Int128 {
	t := c.Args[arg].Type
	if t == interval {
		months, days, micros := types.UnpackInterval(at[types.Int128](c, arg))
		if f.name == "epoch" {
			const quarterDay = types.MicrosPerDay / 4 // a year has 365.25 days
			return types.Mul64(int64(months/12)*1461+int64(months%12)*120+int64(days)*4,
				quarterDay).Add(types.Widen(micros))
		}
		return types.Widen(f.ofInterval(int64(months), int64(days), micros))
	}
	days, time := int64(0), c.Args[arg].I64[c.row&c.Args[arg].mask()]
	if t.IsNano() {
		time = microsOf(time)
	}
	if t == date {
		days, time = time, 0
	} else if t != clock {
		days, time = types.SplitTimestamp(time)
	}
	switch {
	case f.ofDate != nil:
		return types.Widen(f.ofDate(days))
	case f.ofTime != nil:
		return types.Widen(f.ofTime(time))
	}
	return types.Mul64(days, types.MicrosPerDay).Add(types.Widen(time))
}

// kernel extracts the field from argument number arg, as a double if it has a fraction.
func (f field) kernel(arg int) (types.Type, func() Kernel) {
	if f.scale > 0 {
		return double, each(func(c *Call) float64 { return types.DecimalToFloat(f.of(c, arg), f.scale) })
	}
	general := each(func(c *Call) int64 { return int64(f.of(c, arg).Lo) })()
	return bigint, stateless(func(c *Call) error {
		from, out := c.Args[arg], c.Out.I64
		if f.inNanos || from.Type == interval || from.Type == clock || from.Constant {
			return general(c)
		}
		days := from.I64[:len(out)]
		if from.Type.IsNano() {
			for i, nanos := range days {
				out[i] = microsOf(nanos)
			}
			days = out
		}
		if f.ofTime != nil && from.Type != date {
			for i, micros := range days {
				out[i] = f.ofTime(timeOf(micros))
			}
			return nil
		}
		if f.ofDate == nil {
			return general(c)
		}
		if from.Type != date {
			for i, micros := range days {
				out[i] = dateOf(micros)
			}
			days = out
		}
		if f.name == "year" {
			for i, day := range days {
				out[i] = skipZero(yearOf(day))
			}
			return nil
		}
		for i, day := range days {
			out[i] = f.ofDate(day)
		}
		return nil
	})
}

// fieldValues counts the values of the fields that repeat.
var fieldValues = map[string]int{
	"quarter": 4, "month": 12, "week": 53, "day": 31, "dow": 7, "dayofweek": 7, "isodow": 7,
	"doy": 366, "dayofyear": 366, "hour": 24, "minute": 60,
}

// describe tells the estimator how many values the field has.
func (f field) describe(_ *request, b *Bound) {
	b.DistinctValues = fieldValues[f.name]
	if f.name == "year" {
		b.DaysPerValue = 365
	}
}

var typesWithFields = [...]types.Type{timestamp, date, zoned, clock, interval, types.TimestampNS}

func datePartForms() (forms []form) {
	for _, t := range typesWithFields {
		varying := prepared(0, fieldOf(t), func(c *Call, f field) float64 {
			return types.DecimalToFloat(f.of(c, 1), f.scale)
		})
		forms = append(forms, checking(takes{text, t}.gives(double, varying), 0,
			fieldOf(t)).with(func(r *request, b *Bound) {
			if name, found := r.literal(0); found && r.err == nil {
				f, _ := fieldOf(t)(name)
				b.Result, b.NewKernel = f.kernel(1)
				f.describe(r, b)
			}
		}))
	}
	return forms
}

// fieldForms makes the forms of a function such as year(x). With whole, a fraction of a second is dropped.
func fieldForms(name string, whole bool) []form {
	forms := make([]form, len(typesWithFields))
	for i, t := range typesWithFields {
		forms[i] = func(r *request) *Bound {
			f, err := fieldOf(t)(name)
			if err != nil {
				return nil
			}
			if unit := types.Pow10(f.scale); whole && f.scale > 0 {
				return takes{t}.gives(bigint, each(func(c *Call) int64 {
					n, _ := f.of(c, 0).QuoRem(unit)
					return int64(n.Lo)
				}))(r)
			}
			return takes{t}.gives(f.kernel(0)).with(f.describe)(r)
		}
	}
	return forms
}

// unit is a length of time to which timestamps are cut, or in which they are counted.
type unit struct{ months, days, micros int64 }

func lookUpUnit(name string) (unit, error) {
	months, days, micros := types.IntervalUnit(strings.ToLower(name))
	if months|days|micros == 0 {
		return unit{}, fmt.Errorf("unknown unit %s; the units are millennium, century, decade, year, quarter, "+
			"month, week, day, "+
			"hour, minute, second, millisecond and microsecond", types.TextValue(name).Brief())
	}
	return unit{months, days, micros}, nil
}

func monthNumber(days int64) int64 {
	year, month, _ := types.CivilFromDays(days)
	return int64(year)*12 + int64(month) - 1
}

// index numbers the unit in which a timestamp falls, and start gives the first instant of a numbered unit.
func (u unit) index(micros int64) int64 {
	switch {
	case u.months > 0:
		return floorDiv(monthNumber(dateOf(micros))-u.firstMonth(), u.months)
	case u.days > 0:
		return floorDiv(dateOf(micros)-firstMonday, u.days)
	}
	return floorDiv(micros, u.micros)
}

func (u unit) start(index int64) int64 {
	switch {
	case u.months > 0:
		return startOfMonth(index*u.months + u.firstMonth())
	case u.days > 0:
		return (index*u.days + firstMonday) * types.MicrosPerDay
	}
	return index * u.micros
}

// truncate gives the start of the unit in which a timestamp falls.
func (u unit) truncate(micros int64) int64 {
	if isInfinite(micros) {
		return micros
	}
	return u.start(u.index(micros))
}

func startOfMonth(number int64) int64 {
	return types.DaysFromCivil(int(floorDiv(number, 12)), int(floorMod(number, 12))+1, 1) * types.MicrosPerDay
}

// firstMonday is 1970-01-05.
const firstMonday = 4

// firstMonth makes centuries and millennia start in a year that ends in 1.
func (u unit) firstMonth() int64 { return 12 * int64(types.BoolToInt(u.months >= 1200)) }

func truncateInterval(c *Call, u unit) types.Int128 {
	months, days, micros := types.UnpackInterval(at[types.Int128](c, 1))
	switch {
	case u.months > 0:
		return types.PackInterval(months-months%int32(u.months), 0, 0)
	case u.days > 0:
		return types.PackInterval(months, days-days%int32(u.days), 0)
	}
	return types.PackInterval(months, days, micros-micros%u.micros)
}

func byUnit[R scalar](params takes, result types.Type, f func(*Call, unit) R) form {
	return checking(params.gives(result, prepared(0, lookUpUnit, f)), 0, lookUpUnit)
}

func truncateToConstant(c *Call) bool {
	if !c.Args[0].Constant {
		return false
	}
	u, err := lookUpUnit(c.Args[0].Str[0])
	from, out := c.Args[1].I64, c.Out.I64
	switch {
	case err != nil, u.months > 12, kernel.Bound(from) >= 1<<62:
		return false
	case u.months > 0:
		var firstMonths [13]int
		for month := 1; month <= 12; month++ {
			firstMonths[month] = month - (month-1)%int(u.months)
		}
		for i, micros := range from[:len(out)] {
			year, month, _ := types.CivilFromDays(dateOf(micros))
			out[i] = types.DaysFromCivil(year, firstMonths[month], 1) * types.MicrosPerDay
		}
	default:
		const origin = firstMonday * types.MicrosPerDay
		width := u.days*types.MicrosPerDay + u.micros
		kernel.Affine(out, from, 1, -origin)
		kernel.Divide(out, out, uint64(width), 0, uint64(width-1))
		kernel.Affine(out, out, width, origin)
	}
	return true
}

func truncateForms() []form {
	truncate := quickly(truncateToConstant, prepared(0, lookUpUnit, func(c *Call, u unit) int64 {
		return u.truncate(at[int64](c, 1))
	}))
	return []form{
		checking(takes{text, timestamp}.gives(timestamp, truncate), 0, lookUpUnit),
		checking(takes{text, zoned}.gives(zoned, truncate), 0, lookUpUnit),
		byUnit(takes{text, interval}, interval, truncateInterval),
		truncateInZoneForm(),
	}
}
