package function

import (
	"errors"
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// The functions that reduce the outcomes of a comparison with each element, for ANY and ALL.
const (
	AnyTrue = "list_any_true"
	AllTrue = "list_all_true"
)

func listSummaries() []definition {
	return []definition{
		{
			names:   "list_sum",
			usage:   "list_sum(numbers)",
			doc:     "The sum of the elements that are not NULL, or NULL if there are none.",
			example: "list_sum([1, NULL, 2.5])",
			forms:   []form{listSumForm},
		},
		{
			names:   "list_avg",
			usage:   "list_avg(numbers)",
			doc:     "Their mean.",
			example: "list_avg([1, 2])",
			forms: []form{takes{types.List(double)}.gives(double, each1(func(c *Call, list string) float64 {
				sum, count := sumFloats(c, list)
				return sum / count
			}))},
		},
		{
			names:   "list_median",
			usage:   "list_median(numbers)",
			doc:     "The middle one, or the mean of the middle two.",
			example: "list_median([1, 10, 2, 3])",
			forms:   []form{takes{types.List(double)}.gives(double, withState(listMedian))},
		},
		{
			names:   "list_min",
			usage:   "list_min(list)",
			doc:     "The least element that is not NULL.",
			example: "list_min([2, NULL, 1])",
			forms:   []form{onList(types.Type.Element, extremeItem(-1))},
		},
		{
			names:   "list_max",
			usage:   "list_max(list)",
			doc:     "The greatest element that is not NULL.",
			example: "list_max(['a', 'b'])",
			forms:   []form{onList(types.Type.Element, extremeItem(1))},
		},
		{
			names:   "list_count",
			usage:   "list_count(list)",
			doc:     "The number of elements that are not NULL.",
			example: "list_count([1, NULL])",
			forms: []form{onList(always(bigint), pure1(func(list string) (count int64) {
				for item := range nested.Items(list) {
					count += int64(types.BoolToInt(!nested.IsNull(item)))
				}
				return count
			}))},
		},
		{
			usage:   "list_aggregate(list, 'name')",
			doc:     "The same as `list_name(list)`, for an aggregate such as `sum`. Also `list_aggr`.",
			example: "list_aggregate([1, 2], 'sum')",
		},
		{
			names:   "list_unique array_unique",
			usage:   "list_unique(list)",
			doc:     "The number of distinct elements that are not NULL.",
			example: "list_unique([1, 1, 2])",
			forms: []form{onList(always(bigint), withState(func(l *itemList) func() Kernel {
				return each1(func(c *Call, list string) int64 { return int64(len(l.set(c, list))) })
			}))},
		},
		{
			names:   "list_bool_or",
			usage:   "list_bool_or(conditions)",
			doc:     "Whether any of the elements that are not NULL is true.",
			example: "list_bool_or([false, NULL])",
			forms:   []form{takes{types.List(boolean)}.gives(boolean, extremeItem(1))},
		},
		{
			names:   "list_bool_and",
			usage:   "list_bool_and(conditions)",
			doc:     "Whether all of them are.",
			example: "list_bool_and([true, NULL])",
			forms:   []form{takes{types.List(boolean)}.gives(boolean, extremeItem(-1))},
		},
		{
			names:   AnyTrue,
			usage:   "list_any_true(conditions)",
			doc:     "The `OR` of the elements.",
			example: "list_any_true([false, NULL])",
			forms:   []form{takes{types.List(boolean)}.gives(boolean, connecting(true))},
		},
		{
			names:   AllTrue,
			usage:   "list_all_true(conditions)",
			doc:     "The `AND` of the elements.",
			example: "list_all_true([false, NULL])",
			forms:   []form{takes{types.List(boolean)}.gives(boolean, connecting(false))},
		},
	}
}

func listSumForm(r *request) *Bound {
	list, found := r.list(0)
	if !found {
		return nil
	}
	switch element := list.Element(); {
	case element.IsFloat():
		return takes{list}.gives(double, each1(func(c *Call, list string) float64 {
			sum, _ := sumFloats(c, list)
			return sum
		}))(r)
	case element.IsExact() || element == types.Null:
		return takes{list}.gives(resolveSum(takes{element}).Result, eachExact(sumExact)).fallible()(r)
	}
	return nil
}

func sumFloats(c *Call, list string) (sum, count float64) {
	for item := range nested.Items(list) {
		if !nested.IsNull(item) {
			sum, count = sum+nested.Float(item), count+1
		}
	}
	if count == 0 {
		c.null()
	}
	return sum, count
}

func listMedian(l *itemList) func() Kernel {
	return each1(func(c *Call, list string) float64 {
		items := l.read(c, list, false)
		if len(items) == 0 {
			c.null()
			return 0
		}
		slices.Sort(items)
		low, high := nested.Float(items[(len(items)-1)/2]), nested.Float(items[len(items)/2])
		return float64(low/2) + float64(high/2)
	})
}

func sumExact(c *Call) (sum types.Int128) {
	found := false
	for item := range nested.Items(at[string](c, 0)) {
		if nested.IsNull(item) {
			continue
		}
		var term types.Int128
		var intact bool
		term.Hi, term.Lo = nested.Int128(item)
		if sum, intact = sum.AddChecked(term); !intact || !fitsExact(sum, c.Out.Type) {
			c.fail(errors.New("overflow: a list_sum has more than 38 digits; cast the list to DOUBLE[]"))
		}
		found = true
	}
	if !found {
		c.null()
	}
	return sum
}

// extremeItem picks the greatest element if sign is 1, and the least if it is -1.
func extremeItem(sign int) func() Kernel {
	return eachItem(func(_ *Call, list string) string {
		best := nested.Null
		for item := range nested.Items(list) {
			if !nested.IsNull(item) && (nested.IsNull(best) || nested.Compare(item, best) == sign) {
				best = item
			}
		}
		return best
	})
}

// connecting is OR if decisive is true, and AND if it is false.
func connecting(decisive bool) func() Kernel {
	return each1(func(c *Call, list string) bool {
		unknown := false
		for item := range nested.Items(list) {
			if nested.IsNull(item) {
				unknown = true
			} else if nested.Bool(item) == decisive {
				return decisive
			}
		}
		if unknown {
			c.null()
		}
		return !decisive
	})
}
