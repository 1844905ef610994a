package function

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// AnyEquals is the function behind value = ANY (list).
const AnyEquals = "list_any_equals"

// DistinctElements is list_distinct, for lists of one type.
func DistinctElements(list types.Type) *Bound {
	distinct, err := Resolve("list_distinct", []types.Type{list}, nil)
	if err != nil {
		panic(err) // It takes any list.
	}
	return distinct
}

func listSearches() []definition {
	return []definition{
		{
			names:   "list_contains list_has array_contains array_has contains",
			usage:   "list_contains(list, x); x IN list",
			doc:     "Whether x is an element.",
			example: "list_contains([1, NULL], 2)",
			traits:  Traits{Nested: FindsElement},
			forms: []form{withElement(always(boolean), searching(func(_ *Call, list, item string) bool {
				return placeOf(list, item) > 0
			}))},
		},
		{
			names:   AnyEquals,
			usage:   "x = ANY (list); x < ALL (list)",
			doc:     "Whether a comparison holds for some element, or for all. NULL if that depends on a NULL.",
			example: "2 = ANY ([1, NULL])",
			traits:  Traits{Nested: FindsElement},
			forms:   []form{withElement(always(boolean), searching(anyEquals)).takingNulls()},
		},
		{
			names:   "list_position list_indexof array_position array_indexof",
			usage:   "list_position(list, x)",
			doc:     "The first place of x, which may be NULL. NULL if it has none.",
			example: "list_position(['a', 'b'], 'b')",
			forms: []form{withElement(always(integer), searching(func(c *Call, list, item string) int64 {
				place := placeOf(list, item)
				if place == 0 {
					c.null()
				}
				return place
			})).takingNulls()},
		},
		{
			names:   "array_positions",
			usage:   "array_positions(list, x)",
			doc:     "All places of x, which may be NULL.",
			example: "array_positions([7, 8, 7], 7)",
			forms:   []form{withElement(always(types.List(integer)), searching(placesOf)).takingNulls()},
		},
		{
			names:   "list_has_any array_has_any &&",
			usage:   "list_has_any(a, b); a && b",
			doc:     "Whether the lists share an element that is not NULL.",
			example: "[1, 2] && [2, 3]",
			forms:   []form{twoLists(always(boolean), findsIn(1, true))},
		},
		{
			names:   "list_has_all array_has_all @>",
			usage:   "list_has_all(a, b); a @> b; b <@ a",
			doc:     "Whether a has every element of b that is not NULL.",
			example: "[1, 2] @> [2, 3]",
			forms:   []form{twoLists(always(boolean), findsIn(0, false))},
		},
	}
}

// withElement makes a strict form of a list and a value of the type of its elements.
func withElement(result func(list types.Type) types.Type, kernel func() Kernel) form {
	return withElementAt(1, result, kernel)
}

func withElementAt(arg int, result func(list types.Type) types.Type, kernel func() Kernel) form {
	return func(r *request) *Bound {
		list, found := r.list(1 - arg)
		if !found {
			return nil
		}
		element, found := r.commonWith(list.Element(), arg)
		if !found {
			return nil
		}
		list = types.List(element)
		return slices.Insert(takes{list}, arg, element).gives(result(list), kernel)(r)
	}
}

func twoLists(result func(list types.Type) types.Type, kernel func() Kernel) form {
	return func(r *request) *Bound {
		list, found := r.commonList()
		if !found {
			return nil
		}
		return takes{list, list}.gives(result(list), kernel)(r)
	}
}

// searching makes a kernel of a function of a list and of its second argument as an item.
func searching[R scalar](f func(c *Call, list, item string) R) func() Kernel {
	return withState(func(s *sought) func() Kernel {
		return each1(func(c *Call, list string) R { return f(c, list, s.of(c, 1)) })
	})
}

// placeOf is the first place of an item in a list, or 0.
func placeOf(list, item string) (place int64) {
	for element := range nested.Items(list) {
		if place++; nested.Equal(element, item) {
			return place
		}
	}
	return 0
}

func placesOf(c *Call, list, item string) string {
	if c.isNull(0) {
		c.null()
	}
	out, place := c.buffer(), int64(0)
	for element := range nested.Items(list) {
		if place++; nested.Equal(element, item) {
			out = nested.AppendInt(out, place)
		}
	}
	return c.keep(out)
}

func anyEquals(c *Call, list, item string) bool {
	found := !nested.IsNull(item) && placeOf(list, item) > 0
	if c.isNull(0) || !found && list != "" && (nested.IsNull(item) || placeOf(list, nested.Null) > 0) {
		c.null()
	}
	return found
}

// itemSet is the distinct items of an argument. Those of a constant are sorted once.
type itemSet struct {
	items itemList
	ready bool
}

func (s *itemSet) of(c *Call, arg int) []string {
	if !s.ready {
		s.items.set(c, at[string](c, arg))
		s.ready = c.Args[arg].Constant && c.err == nil
	}
	return s.items
}

// findsIn looks in one argument for each element of the other, and stops at the first search with a given outcome.
// That outcome is then the result.
func findsIn(arg int, decisive bool) func() Kernel {
	return withState(func(s *itemSet) func() Kernel {
		return each(func(c *Call) bool {
			set := s.of(c, arg)
			for item := range nested.Items(at[string](c, 1-arg)) {
				_, found := slices.BinarySearchFunc(set, item, nested.Compare)
				if found == decisive && !nested.IsNull(item) {
					return decisive
				}
			}
			return !decisive
		})
	})
}
