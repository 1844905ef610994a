package function

import (
	"fmt"
	"math"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// listPairings are the functions that go through lists side by side.
func listPairings() []definition {
	return []definition{
		{
			names:   "list_zip array_zip",
			usage:   "list_zip(list, ...)",
			doc:     "A row for each place of the longest list, with NULL for a list that has ended.",
			example: "list_zip([1, 2], ['a'])",
			forms:   []form{zipForm},
		},
		{
			names:   "list_dot_product list_inner_product array_dot_product array_inner_product",
			usage:   "list_dot_product(a, b)",
			doc:     "The dot product of two lists of numbers. They must be of one length, and hold no NULL.",
			example: "list_dot_product([1, 2], [3, 4])",
			forms:   onVectors(func(p products) float64 { return p.ab }),
		},
		{
			names:   "list_cosine_similarity array_cosine_similarity",
			usage:   "list_cosine_similarity(a, b)",
			doc:     "The cosine of the angle between them. It is NaN if one has no direction.",
			example: "list_cosine_similarity([3, 4], [1, 0])",
			forms: onVectors(func(p products) float64 {
				return max(-1, min(1, p.ab/math.Sqrt(p.aa*p.bb)))
			}),
		},
		{
			names:   "list_distance array_distance",
			usage:   "list_distance(a, b)",
			doc:     "Their Euclidean distance.",
			example: "list_distance([3, 4], [0, 0])",
			forms:   onVectors(func(p products) float64 { return math.Sqrt(p.differences) }),
		},
	}
}

func zipForm(r *request) *Bound {
	lists, elements := make([]types.Type, len(r.args)), make([]types.Type, len(r.args))
	for i := range r.args {
		list, found := r.list(i)
		if !found {
			return nil
		}
		lists[i], elements[i] = list, list.Element()
	}
	if len(lists) == 0 {
		return nil
	}
	kernel := withState(func(rests *itemList) func() Kernel {
		return each(func(c *Call) string { return zip(c, rests) })
	})
	return &Bound{Params: lists, Result: types.List(types.Row(elements...)), NewKernel: kernel}
}

func zip(c *Call, rests *itemList) string {
	places, out := 0, c.buffer()
	*rests = (*rests)[:0]
	for i := range c.Args {
		*rests, places = append(*rests, at[string](c, i)), max(places, nested.Count(at[string](c, i)))
	}
	for ; places > 0 && !c.tooLarge(out); places-- {
		out = nested.AppendOpen(out)
		for i, rest := range *rests {
			var item string
			item, (*rests)[i] = nested.Cut(rest)
			out = append(out, item...)
		}
		out = nested.AppendClose(out)
	}
	return c.keepNested(out)
}

// products has the sums of a*b, a*a, b*b and (a-b)*(a-b) over two vectors.
type products struct{ ab, aa, bb, differences float64 }

func onVectors(finish func(products) float64) []form {
	vector := types.List(double)
	return []form{takes{vector, vector}.gives(double, each2(func(c *Call, a, b string) float64 {
		var p products
		for a != "" || b != "" {
			var first, second string
			first, a = nested.Cut(a)
			second, b = nested.Cut(b)
			if nested.IsNull(first) || nested.IsNull(second) {
				c.fail(fmt.Errorf("the vectors %s and %s must be of one length, and hold no NULL",
					c.value(0).Brief(), c.value(1).Brief()))
				break
			}
			x, y := nested.Float(first), nested.Float(second)
			// float64 rounds each product, so that arm64 does not fuse it with the addition.
			p.ab, p.aa, p.bb = p.ab+float64(x*y), p.aa+float64(x*x), p.bb+float64(y*y)
			p.differences += float64((x - y) * (x - y))
		}
		return finish(p)
	})).fallible()}
}
