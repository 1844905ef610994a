package function

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// '1 day' equals '24 hours' and -0.0 equals 0.0, yet a nested value keeps which of the two it holds, so their bytes
// differ. A value with intervals or floats is therefore compared by a key, in which equal ones are spelt alike.

// NeedsKey reports whether a type is nested, and equal values of it may have different bytes.
func NeedsKey(t types.Type) bool { return t.IsNested() && holds(t, interval, double, types.Real) }

// holds reports whether a type is one of some scalars, or has one at any depth.
func holds(t types.Type, scalars ...types.Type) bool {
	return slices.Contains(scalars, t) ||
		slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return holds(f.Type, scalars...) })
}

// NestedKey gives that key, for a type that needs one.
func NestedKey(t types.Type) *Bound {
	hasIntervals := holds(t, interval)
	kernel := each1(func(c *Call, value string) string {
		if !hasIntervals && !nested.MayHoldNegativeZero(value) {
			return value
		}
		return c.keep(append(c.buffer(), respelt(c.value(0)).Str...))
	})
	return &Bound{Name: "nested_key", Params: takes{t}, Result: t, Strict: true, NewKernel: kernel}
}

func respelt(v types.Value) types.Value {
	const daysInMonth = 30
	switch {
	case v.Null:
	case v.Type.IsFloat() && v.F64 == 0:
		v.F64 = 0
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
