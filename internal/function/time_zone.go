package function

import (
	"fmt"
	"strings"
	"time"

	"github.com/daftui/daftui/internal/types"
)

// lookUpZone takes only names. An offset written as text is refused, because its sign has two readings:
// '+05:45' and 'UTC+3' lie east of Greenwich in ISO 8601, and west of it in PostgreSQL.
func lookUpZone(name string) (*time.Location, error) {
	if zone := types.ZoneNamed(name); zone != nil {
		return zone, nil
	}
	quoted := types.TextValue(name).Brief()
	if strings.ContainsAny(name, "0123456789") {
		return nil, fmt.Errorf("the time zone %s is ambiguous, as systems read its sign in opposite ways; "+
			"write a name like 'Europe/Paris', or AT TIME ZONE INTERVAL '+02:00' for two hours ahead of UTC", quoted)
	}
	return nil, fmt.Errorf("unknown time zone %s; write it like 'Europe/Paris' or 'UTC'", quoted)
}

func timezoneForms() []form {
	toLocal := prepared(0, lookUpZone, func(c *Call, zone *time.Location) int64 {
		instant := at[int64](c, 1)
		return addOffset(instant, types.OffsetAtInstant(zone, instant))
	})
	toInstant := prepared(0, lookUpZone, func(c *Call, zone *time.Location) int64 {
		local := at[int64](c, 1)
		return addOffset(local, -types.OffsetAtLocal(zone, local))
	})
	byOffset := func(sign int64) func() Kernel {
		return each2(func(c *Call, offset types.Int128, micros int64) int64 {
			months, days, rest := types.UnpackInterval(offset)
			if months != 0 || days != 0 {
				c.fail(fmt.Errorf("an offset from UTC has only hours, minutes and seconds, and is not %s", c.value(0)))
			}
			// As in PostgreSQL, a fraction of a second is dropped.
			return c.shift("timezone", micros, types.PackInterval(0, 0, rest-rest%types.MicrosPerSecond), sign)
		})
	}
	// A quoted '+05:45' must not become an interval: see lookUpZone.
	notText := func(f form) form {
		return func(r *request) *Bound {
			if len(r.args) > 0 && r.args[0] == text {
				return nil
			}
			return f(r)
		}
	}
	return []form{
		checking(takes{text, zoned}.gives(timestamp, toLocal), 0, lookUpZone),
		checking(takes{text, timestamp}.gives(zoned, toInstant), 0, lookUpZone),
		notText(takes{interval, zoned}.gives(timestamp, byOffset(1)).fallible()),
		notText(takes{interval, timestamp}.gives(zoned, byOffset(-1)).fallible()),
	}
}

func addOffset(micros, offset int64) int64 {
	if isInfinite(micros) {
		return micros
	}
	return micros + offset
}

// truncateInZoneForm is date_trunc(unit, instant, zone).
func truncateInZoneForm() form {
	newKernel := func() Kernel {
		var lastUnit memo[unit]
		return prepared(2, lookUpZone, func(c *Call, zone *time.Location) int64 {
			u, err := lastUnit.get(at[string](c, 0), lookUpUnit)
			if c.fail(err); err != nil {
				return 0
			}
			return u.truncateInZone(at[int64](c, 1), zone)
		})()
	}
	return checking(checking(takes{text, zoned, text}.gives(zoned, newKernel), 0, lookUpUnit), 2, lookUpZone)
}

// truncateInZone gives the instant at which the unit began on a zone's clocks.
//
// A day or more may have begun under another offset, which is looked up anew. A shorter unit keeps the instant's
// own offset, so the two hours that share a name when the clocks go back stay apart. PostgreSQL does the same.
func (u unit) truncateInZone(instant int64, zone *time.Location) int64 {
	if isInfinite(instant) {
		return instant
	}
	offset := types.OffsetAtInstant(zone, instant)
	local := u.truncate(instant + offset)
	if u.micros == 0 {
		offset = types.OffsetAtLocal(zone, local)
	}
	return local - offset
}
