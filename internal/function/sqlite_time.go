package function

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func sqliteMomentTopic() topic {
	return topic{title: "Dates and times", kind: KindScalar,
		intro: "A moment is `'now'`, text such as `'2024-06-30 12:00:00.5+02:00'`, or a Julian day. " +
			"One that cannot be read gives NULL. The modifiers are `N days` (or seconds, minutes, hours, months, " +
			"years), `±HH:MM`, `±YYYY-MM-DD`, `start of` and `end of` a `day`, `month` or `year`, `weekday N`, " +
			"`floor`, `ceiling`, `unixepoch`, `julianday`, `auto`, `localtime`, `utc` and `subsec`.",
		definitions: []definition{
			{
				names: "date", usage: "date(moment, modifier, ...)", doc: "The date, as text.",
				traits:  Traits{Trend: TrendDay},
				example: "date('2024-01-31', '+1 month', 'floor')", forms: asISOText(true, false),
			},
			{
				names: "time", usage: "time(moment, modifier, ...)", doc: "The time of day, as text.",
				example: "time('12:30', '+45 minutes')", forms: asISOText(false, true),
			},
			{
				names: "datetime", usage: "datetime(moment, modifier, ...)", doc: "Both.",
				example: "datetime(1700000000, 'unixepoch')", forms: asISOText(true, true),
			},
			{
				names: "julianday", usage: "julianday(moment, modifier, ...)", doc: "The Julian day, as a real.",
				example: "julianday('2000-01-01')",
				forms: []form{ofMoment(0, double, func(_ *Call, m moment) float64 {
					return float64(m.millis) / millisPerDay
				})},
			},
			{
				names: "unixepoch", usage: "unixepoch(moment, modifier, ...)", example: "unixepoch('2024-01-01')",
				doc: "The seconds since 1970: an integer, or with `subsec` a real.", forms: []form{unixTimeForm},
			},
			{
				names: "strftime", usage: "strftime(format, moment, modifier, ...)",
				traits:  Traits{Trend: TrendStrftime},
				doc:     "Fills in `%` and one of `deFfGgHIjJklmMpPRsSTuUVwWY%`.",
				example: "strftime('%Y-W%W', '2024-06-30')",
				forms:   []form{ofMoment(1, text, writeMoment)},
			},
			{
				names: "timediff", usage: "timediff(a, b)", doc: "The modifier that leads from b to a.",
				example: "timediff('2024-03-15', '2023-01-01')", forms: []form{timeDifferenceForm},
			},
		}}
}

// momentClass is the type in which a function takes a moment.
func momentClass(arg types.Type) types.Type {
	if isStringClass(arg) {
		return text
	}
	return double
}

func (c *Call) momentAt(arg int) (moment, bool) {
	if a := c.Args[arg]; a.Layout == types.LayoutString {
		return c.readMoment(a.Str[c.row&a.mask()])
	}
	return momentOfNumber(at[float64](c, arg)), true
}

// ofMoment makes the form of a function whose arguments from first on are a moment and its modifiers.
func ofMoment[R scalar](first int, result types.Type, f func(*Call, moment) R) form {
	newKernel := func() Kernel {
		var steps []modifier
		perRow := each(func(c *Call) (zero R) {
			for i, arg := range c.Args[first+1:] {
				if !arg.Constant {
					steps[i] = readModifier(arg.Str[c.row])
				}
			}
			if m, valid := c.momentAt(first); valid && c.modifyMoment(&m, steps) {
				return f(c, m)
			}
			c.null()
			return zero
		})()
		return func(c *Call) error {
			steps = vector.Resize(steps, len(c.Args)-first-1)
			for i, arg := range c.Args[first+1:] {
				if arg.Constant {
					steps[i] = readModifier(arg.Str[0])
				}
			}
			return perRow(c)
		}
	}
	return func(r *request) *Bound {
		if len(r.args) <= first {
			return nil
		}
		params := r.all(text)
		params[first] = momentClass(r.args[first])
		return takes(params).gives(result, newKernel)(r)
	}
}

func (c *Call) modifyMoment(m *moment, steps []modifier) (valid bool) {
	for i, step := range steps {
		switch {
		case step.kind == invalidModifier:
			return false
		case m.irregular:
			c.handOver("a modifier is applied to a date or a time that does not exist")
			return false
		case step.kind == asUnixTime, step.kind == asJulianDay, step.kind == asEither:
			if i > 0 || !m.interpret(step.kind) {
				return false
			}
		case !m.inRange():
			c.handOver("a modifier is applied to a date that is out of range")
			return false
		default:
			m.apply(step)
		}
	}
	return m.inRange()
}

func unixTimeForm(r *request) *Bound {
	isSubsec := func(v *types.Value) bool { return v != nil && readModifier(v.Str).kind >= withSubsec }
	expect := func(c *Call, m moment, subseconds bool) {
		if m.showsSubseconds != subseconds {
			c.handOver("unixepoch gives integers in some rows and reals in others")
		}
	}
	if slices.ContainsFunc(r.constants, isSubsec) {
		return ofMoment(0, double, func(c *Call, m moment) float64 {
			expect(c, m, true)
			return float64(m.millis-julianMillis) / 1000
		})(r)
	}
	return ofMoment(0, bigint, func(c *Call, m moment) int64 {
		expect(c, m, false)
		return floorDiv(m.millis-julianMillis, 1000)
	})(r)
}

// appendPadded writes a number in at least so many bytes, of which a sign is one.
func appendPadded(out []byte, n int64, width int, pad byte) []byte {
	if width == 2 && 0 <= n && n < 100 && pad == '0' {
		return append(out, '0'+byte(n/10), '0'+byte(n%10))
	}
	start := len(out)
	out = types.AppendInt(out, n)
	return insertRun(out, start+types.BoolToInt(n < 0), pad, width-(len(out)-start))
}

// appendSeconds writes the seconds of a minute with three places.
func appendSeconds(out []byte, millis int64) []byte {
	return appendPadded(append(appendPadded(out, millis/1000%60, 2, '0'), '.'), millis%1000, 3, '0')
}

// momentFields is a moment in the parts that strftime writes.
type momentFields struct {
	moment
	days, clock, year, month, day int64
}

func fieldsOf(m moment) momentFields {
	f := momentFields{moment: m}
	f.days, f.clock = m.split()
	f.year, f.month, f.day = m.date()
	return f
}

func asISOText(withDate, withTime bool) []form {
	return []form{ofMoment(0, text, func(c *Call, m moment) string {
		f, out := fieldsOf(m), c.buffer()
		if withDate {
			out, _ = f.append(appendPadded(out, f.year, 4+types.BoolToInt(f.year < 0), '0'), "-%m-%d")
		}
		if withDate && withTime {
			out = append(out, ' ')
		}
		if withTime {
			f.seconds = 0
			out, _ = f.append(out, [...]string{"%H:%M:%S", "%H:%M:%f"}[types.BoolToInt(m.showsSubseconds)])
		}
		return c.keep(out)
	})}
}

func writeMoment(c *Call, m moment) string {
	f, format := fieldsOf(m), beforeNUL(at[string](c, 0))
	out, valid := f.append(c.buffer(), format)
	if !valid {
		c.null()
		return ""
	}
	return c.keep(out)
}

func (f *momentFields) append(out []byte, format string) (_ []byte, valid bool) {
	for i := 0; i < len(format); i++ {
		if format[i] != '%' {
			out = append(out, format[i])
			continue
		}
		if i++; i == len(format) {
			return nil, false
		}
		if n, width, pad := f.number(format[i]); width > 0 {
			out = appendPadded(out, n, width, pad)
		} else if out, valid = f.appendCompound(out, format[i]); !valid {
			return nil, false
		}
	}
	return out, true
}

// number gives a field that is an integer, and a width of 0 for any other.
func (f *momentFields) number(field byte) (n int64, width int, pad byte) {
	hour := f.clock / 3_600_000
	switch field {
	case 'Y':
		return f.year, 4, '0'
	case 'm':
		return f.month, 2, '0'
	case 'd':
		return f.day, 2, '0'
	case 'e':
		return f.day, 2, ' '
	case 'H':
		return hour, 2, '0'
	case 'k':
		return hour, 2, ' '
	case 'I':
		return (hour+11)%12 + 1, 2, '0'
	case 'l':
		return (hour+11)%12 + 1, 2, ' '
	case 'M':
		return f.clock / 60_000 % 60, 2, '0'
	case 'S':
		return f.clock / 1000 % 60, 2, '0'
	case 'j':
		return dayOfYear(f.days), 3, '0'
	case 'w':
		return weekday(f.days), 1, '0'
	case 'u':
		return isoWeekday(f.days), 1, '0'
	case 'U':
		return (dayOfYear(f.days) + 6 - weekday(f.days)) / 7, 2, '0'
	case 'W':
		return (dayOfYear(f.days) + 7 - isoWeekday(f.days)) / 7, 2, '0'
	case 'V':
		return isoWeek(f.days), 2, '0'
	case 'G':
		return yearOf(f.days + 4 - isoWeekday(f.days)), 4, '0'
	case 'g':
		return yearOf(f.days+4-isoWeekday(f.days)) % 100, 2, '0'
	}
	return 0, 0, 0
}

func (f *momentFields) appendCompound(out []byte, field byte) (_ []byte, valid bool) {
	threePlaces := conversion{realFormat: realFormat{verb: 'f', precision: 3}, zeroPadded: true}
	switch field {
	case '%':
		return append(out, '%'), true
	case 'F':
		return f.append(out, "%Y-%m-%d")
	case 'R':
		return f.append(out, "%H:%M")
	case 'T':
		return f.append(out, "%H:%M:%S")
	case 'p':
		return append(out, "AP"[f.clock/(millisPerDay/2)], 'M'), true
	case 'P':
		return append(out, "ap"[f.clock/(millisPerDay/2)], 'm'), true
	case 'f':
		if f.seconds == 0 {
			return appendSeconds(out, f.clock), true
		}
		threePlaces.width = len("00.000")
		return threePlaces.appendReal(out, f.seconds), true
	case 's':
		if f.showsSubseconds {
			return threePlaces.appendReal(out, float64(f.millis-julianMillis)/1000), true
		}
		return types.AppendInt(out, floorDiv(f.millis-julianMillis, 1000)), true
	case 'J':
		general := conversion{realFormat: realFormat{verb: 'g', precision: 16}}
		return general.appendReal(out, float64(f.millis)/millisPerDay), true
	}
	return nil, false
}

func timeDifferenceForm(r *request) *Bound {
	if len(r.args) != 2 {
		return nil
	}
	return takes{momentClass(r.args[0]), momentClass(r.args[1])}.gives(text, each(timeDifference))(r)
}

// timeDifference moves the second moment by as many whole months as it can without passing the first.
func timeDifference(c *Call) string {
	to, toValid := c.momentAt(0)
	from, fromValid := c.momentAt(1)
	if !toValid || !fromValid || !to.inRange() || !from.inRange() {
		c.null()
		return ""
	}
	toYear, toMonth, _ := to.date()
	fromYear, fromMonth, _ := from.date()
	out, sign := append(c.buffer(), '+'), int64(1)
	if to.millis < from.millis {
		out[0], sign = '-', -1
	}
	months, rest := sign*((toYear-fromYear)*12+toMonth-fromMonth)+1, int64(-1)
	for rest < 0 {
		months--
		moved := from
		moved.addMonths(sign * months)
		rest = sign * (to.millis - moved.millis)
	}
	if rest >= 31*millisPerDay || min(to.millis, from.millis) < 366*millisPerDay {
		c.handOver("timediff is given dates at the edge of its range")
	}
	out = append(appendPadded(out, months/12, 4, '0'), '-')
	out = append(appendPadded(out, months%12, 2, '0'), '-')
	out = append(appendPadded(out, rest/millisPerDay, 2, '0'), ' ')
	out, _ = (&momentFields{clock: rest % millisPerDay}).append(out, "%R:%f")
	return c.keep(out)
}
