package function

import (
	"cmp"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

func conditionalTopic() topic {
	return topic{title: "Conditionals and casts", kind: KindScalar,
		intro: "`CASE`, `coalesce`, `AND` and `OR` compute an operand only for the rows that need it, so they can " +
			"guard a cast. Decimals that are compared or merged take the larger scale, and it is an error if a " +
			"value then needs more than 38 digits.",
		definitions: []definition{
			{
				usage:   "CASE WHEN condition THEN x ... [ELSE y] END",
				doc:     "The first x whose condition is true.",
				example: "CASE WHEN 1 > 2 THEN 'a' ELSE 'b' END",
			},
			{
				usage:   "iif(condition, x, y); if(condition, x, y)",
				doc:     "x if the condition is true, and otherwise y.",
				example: "iif(1 < 2, 'a', 'b')",
			},
			{
				usage:   "coalesce(x, ...); ifnull(x, y); nvl(x, y)",
				doc:     "The first that is not NULL.",
				example: "coalesce(NULL, 2, 3)",
			},
			{usage: "nullif(x, y)", doc: "x, or NULL if it equals y.", example: "nullif(0, 0)"},
			{
				usage:   "num_nulls(x, ...); num_nonnulls(x, ...)",
				doc:     "How many are NULL, or are not.",
				example: "num_nulls(1, NULL)",
			},
			{
				names:   "greatest",
				traits:  Traits{Gauge: GaugeGreatest},
				usage:   "greatest(x, ...)",
				doc:     "The greatest that is not NULL.",
				example: "greatest(1, NULL, 2.5)",
				forms:   []form{extreme(1)},
			},
			{
				names:   "least",
				traits:  Traits{Gauge: GaugeLeast},
				usage:   "least(x, ...)",
				doc:     "The least that is not NULL.",
				example: "least('b', 'a')",
				forms:   []form{extreme(-1)},
			},
			{
				usage:   "CAST(x AS type); x::type",
				example: "CAST(2.5 AS INTEGER)",
				doc: "Converts, or fails and names the value. " +
					"A decimal rounds its halves away from zero, and a double that becomes an integer rounds them " +
					"to even.",
			},
			{usage: "TRY_CAST(x AS type)", doc: "Converts, or gives NULL.", example: "TRY_CAST('n/a' AS INTEGER)"},
			{usage: "typeof(x)", doc: "The name of the type.", example: "typeof(1.50)"},
		}}
}

// extreme is greatest if sign is 1, and least if it is -1.
func extreme(sign int) form {
	return func(r *request) *Bound {
		t, found := r.common()
		if !found {
			return nil
		}
		b := &Bound{Params: r.all(t), Result: t}
		switch {
		case t == interval:
			b.NewKernel = pick(sign, func(x, y types.Int128) int {
				return types.IntervalSpan(x).Cmp(types.IntervalSpan(y))
			})
		case t == boolean:
			b.NewKernel = pick(sign, func(x, y bool) int { return types.BoolToInt(x) - types.BoolToInt(y) })
		case t.IsFloat():
			b.NewKernel = pick(sign, types.CompareFloats)
		case t.Layout() == types.LayoutInt128:
			b.NewKernel = pick(sign, types.Int128.Cmp)
		case t.IsNested():
			b.NewKernel = pick(sign, nested.Compare)
		case t.Layout() == types.LayoutString:
			b.NewKernel = pick(sign, cmp.Compare[string])
		default:
			b.NewKernel = quickly(func(c *Call) bool {
				return extremeWithoutNulls(c, sign)
			}, pick(sign, cmp.Compare[int64]))
		}
		return b
	}
}

func pick[T scalar](sign int, compare func(x, y T) int) func() Kernel {
	return each(func(c *Call) (best T) {
		found := false
		for i := range c.Args {
			if x := at[T](c, i); !c.isNull(i) && (!found || compare(x, best) == sign) {
				best, found = x, true
			}
		}
		if !found {
			c.null()
		}
		return best
	})
}
