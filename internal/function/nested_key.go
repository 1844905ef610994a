package function

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
)

// '1 day' equals '24 hours', yet a nested value keeps which of the two it holds, so their bytes differ. A value that
// has intervals is therefore compared by a key, in which intervals of one length are spelt alike.

// HasIntervals reports whether a type is INTERVAL, or holds one at any depth.
func HasIntervals(t types.Type) bool {
	return t == interval || slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return HasIntervals(f.Type) })
}

// IntervalKey gives that key, for a type that has intervals.
func IntervalKey(t types.Type) *Bound {
	kernel := each(func(c *Call) string { return c.keep(append(c.buffer(), respelt(c.value(0)).Str...)) })
	if t == interval {
		kernel = each(func(c *Call) types.Int128 { return respelt(c.value(0)).I128 })
	}
	return &Bound{Name: "interval_key", Params: takes{t}, Result: t, Strict: true, NewKernel: kernel}
}

func respelt(v types.Value) types.Value {
	const daysInMonth = 30
	switch {
	case v.Null:
	case v.Type == interval:
		days, micros := types.IntervalSpan(v.I128).QuoRem(types.Widen(types.MicrosPerDay))
		months, rest := int64(days.Lo)/daysInMonth, int64(days.Lo)%daysInMonth
		v.I128 = types.PackInterval(int32(months), int32(rest), int64(micros.Lo))
	case v.Type.IsNested():
		items := v.Items()
		for i, item := range items {
			items[i] = respelt(item)
		}
		return types.NestedValue(v.Type, items...)
	}
	return v
}
