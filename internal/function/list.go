package function

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

func listTopic() topic {
	return topic{title: "Lists", kind: KindScalar,
		intro: "Places count from 1, or from -1 at the end. Results are shown as JSON. " +
			"[Nested values](nested.md) has the types and the syntax.",
		definitions: slices.Concat(listAccess(), listSearches(), listChanges(), lambdaFunctions(), listSummaries(),
			listsAndText()),
	}
}

func listAccess() []definition {
	return []definition{
		{
			names:   "list_value list_pack",
			usage:   "[x, y, ...]; ARRAY[x, ...]; list_value(x, ...)",
			doc:     "A list of the values, NULLs too.",
			example: "[1, NULL, 2.5]",
			traits:  Traits{Nested: MakesList},
			forms:   []form{listValueForm},
		},
		{
			names:   "range",
			usage:   "range([start,] end [, step])",
			doc:     "The integers from start, or 0, up to but not including end.",
			example: "range(1, 8, 3)",
			forms: []form{
				takes{bigint, bigint, bigint}.gives(types.List(bigint), each(listRange)).optional(2).fallible(),
			},
		},
		{
			names:   "list_extract list_element array_extract",
			usage:   "list[place]; list_extract(list, place)",
			doc:     "An element, or NULL if there is none. Of a text, one character.",
			example: "[10, 20, 30][-1]",
			traits:  Traits{Nested: ReadsElement},
			forms: []form{
				onList(types.Type.Element, eachItem(listExtract), bigint),
				takes{text, bigint}.gives(text, each2(func(_ *Call, s string, i int64) string {
					return sliceText(s, i, i)
				})),
			},
		},
		{
			names:   "list_slice array_slice",
			usage:   "list[from:to]; list_slice(list, from, to)",
			doc:     "The elements, or characters, from one place to another. In brackets, either may be left out.",
			example: "[10, 20, 30][2:]",
			forms: []form{
				onList(sameType, each3(sliceList), bigint, bigint),
				takes{text, bigint, bigint}.gives(text, each3(func(_ *Call, s string, from, to int64) string {
					return sliceText(s, from, to)
				})),
			},
		},
		{
			names:   "list_length len length array_length cardinality",
			usage:   "len(list); cardinality(map)",
			doc:     "The number of elements or entries.",
			example: "len([1, NULL])",
			traits:  Traits{Nested: ReadsLength},
			forms: []form{
				onList(always(bigint), pure1(countItems)),
				onList(always(bigint), each2(lengthOfDimension), bigint).with(mustBeFirstDimension),
				onMap(always(bigint), pure1(countItems)),
			},
		},
	}
}

func listValueForm(r *request) *Bound {
	element, found := r.common()
	if !found && len(r.args) > 0 {
		return nil
	}
	return &Bound{Params: r.all(element), Result: types.List(element), NewKernel: each(packArguments)}
}

func listRange(c *Call) string {
	from, end, step := int64(0), at[int64](c, 0), atOr(c, 2, int64(1))
	if len(c.Args) > 1 {
		from, end = end, at[int64](c, 1)
	}
	if step == 0 || from == end || from < end != (step > 0) {
		return ""
	}
	// As unsigned numbers, the distance and the step cannot overflow.
	count := (uint64(max(from, end)-min(from, end))-1)/uint64(max(step, -step)) + 1
	const mostBytesPerInteger = 9
	if count > longestText/mostBytesPerInteger {
		c.fail(fmt.Errorf("%s is too long for a list; in FROM, range gives rows", c.describe("range")))
		return ""
	}
	out := c.buffer()
	for ; count > 0 && c.mayMake(len(out)); count, from = count-1, from+step {
		out = nested.AppendInt(out, from)
	}
	return c.keep(out)
}

func listExtract(c *Call, list string) string {
	place := c.Args[1].I64[c.row&c.Args[1].mask()]
	if place < 0 {
		place += countItems(list) + 1
	}
	if place <= 0 {
		return nested.Null
	}
	return nested.At(list, int(place-1))
}

// sliceBounds turns two places into the number of elements to skip, and the number to take.
func sliceBounds(count func(string) int64, value string, from, to int64) (skip, take int64) {
	if from < 0 {
		from += count(value) + 1
	}
	if to < 0 {
		to += count(value) + 1
	}
	skip = max(from, 1) - 1
	return skip, max(to, skip) - skip
}

func sliceList(_ *Call, list string, from, to int64) string {
	skip, take := sliceBounds(countItems, list, from, to)
	list = nested.Skip(list, int(skip))
	return list[:len(list)-len(nested.Skip(list, int(take)))]
}

func sliceText(s string, from, to int64) string {
	skip, take := sliceBounds(length, s, from, to)
	s = s[offset(s, skip):]
	return s[:offset(s, take)]
}

// lengthOfDimension is PostgreSQL's array_length(list, 1).
func lengthOfDimension(_ *Call, list string, _ int64) int64 { return countItems(list) }

func mustBeFirstDimension(r *request, _ *Bound) {
	if len(r.args) == 2 && (r.constants[1] == nil || r.constants[1].I64 != 1) {
		r.err = errors.New("the dimension of array_length must be 1; for an inner list, write len(list[1])")
	}
}

// AnyEquals is the function behind value = ANY (list).
const AnyEquals = "list_any_equals"

func listSearches() []definition {
	return []definition{
		{
			names:   "list_contains list_has array_contains array_has contains",
			usage:   "list_contains(list, x)",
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
		if place++; element == item {
			return place
		}
	}
	return 0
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
				if _, found := slices.BinarySearch(set, item); found == decisive && !nested.IsNull(item) {
					return decisive
				}
			}
			return !decisive
		})
	})
}

func listChanges() []definition {
	concatenation := form(func(r *request) *Bound {
		list, found := r.commonList()
		if !found {
			return nil
		}
		return &Bound{Params: r.all(list), Result: list, NewKernel: each(joinArguments)}
	})
	return []definition{
		{
			names:   "list_concat list_cat array_concat array_cat concat",
			usage:   "list_concat(list, ...)",
			doc:     "Joins lists, and skips NULLs.",
			example: "list_concat([1, 2], NULL, [3, 4])",
			forms:   []form{concatenation.beforeText()},
		},
		{
			names:   "||",
			usage:   "list || list",
			doc:     "Joins two lists. NULL if either is.",
			example: "[1, 2] || [3, 4]",
			forms:   []form{twoLists(sameType, each(joinArguments)).beforeText()},
		},
		{
			names:   "list_append array_append",
			usage:   "list_append(list, x)",
			doc:     "The list with x at its end. A NULL list counts as empty.",
			example: "list_append([1, 2], NULL)",
			forms: []form{withElement(sameType, each1(func(c *Call, list string) string {
				return c.keepNested(c.appendItem(append(c.buffer(), list...), 1))
			})).takingNulls()},
		},
		{
			names:   "list_prepend array_prepend",
			usage:   "list_prepend(x, list)",
			doc:     "The list with x at its start. A NULL list counts as empty.",
			example: "list_prepend(0, [1, 2])",
			forms: []form{withElementAt(0, sameType, each(func(c *Call) string {
				return c.keepNested(append(c.appendItem(c.buffer(), 0), at[string](c, 1)...))
			})).takingNulls()},
		},
		{
			names:   "array_remove",
			usage:   "array_remove(list, x)",
			doc:     "The list without the elements that are not distinct from x.",
			example: "array_remove([1, NULL, 1], NULL)",
			forms:   []form{withElement(sameType, searching(removeItem)).takingNulls()},
		},
		{
			names:   "list_reverse array_reverse",
			usage:   "list_reverse(list)",
			doc:     "The elements from the last to the first.",
			example: "list_reverse([1, 2])",
			forms:   []form{onList(sameType, rearranging(func(_ *Call, items []string) { slices.Reverse(items) }))},
		},
		{
			names:   "list_sort array_sort",
			usage:   "list_sort(list [, 'ASC' | 'DESC' [, 'NULLS FIRST' | 'NULLS LAST']])",
			doc:     "The elements in order. NULLs come last unless it says otherwise.",
			example: "list_sort([1, NULL, 2], 'DESC')",
			forms: []form{checking(checking(onList(sameType, rearranging(sortAsAsked), text, text).optional(2),
				1, isDescending), 2, isNullsFirst)},
		},
		{
			names:   "list_reverse_sort array_reverse_sort",
			usage:   "list_reverse_sort(list)",
			doc:     "The elements from the greatest to the least, and then the NULLs.",
			example: "list_reverse_sort([1, 2])",
			forms: []form{onList(sameType, rearranging(func(_ *Call, items []string) {
				sortItems(items, Direction{Descending: true})
			}))},
		},
		{
			names:   "list_distinct array_distinct",
			usage:   "list_distinct(list)",
			doc:     "The first of each element that is not NULL.",
			example: "list_distinct([2, NULL, 1, 2])",
			forms:   []form{onList(sameType, intersecting(0))},
		},
		{
			names:   "list_intersect array_intersect",
			usage:   "list_intersect(a, b)",
			doc:     "The distinct elements of a that b has too, without NULL.",
			example: "list_intersect([1, 2, 2], [2, 3])",
			forms:   []form{twoLists(sameType, intersecting(1))},
		},
		{
			names:   "flatten",
			usage:   "flatten(lists)",
			doc:     "Joins the lists in a list, and skips NULLs.",
			example: "flatten([[1, 2], NULL, [3, 4]])",
			forms:   []form{flattenForm},
		},
	}
}

func removeItem(c *Call, list, unwanted string) string {
	if c.isNull(0) {
		c.null()
	}
	out := c.buffer()
	for item := range nested.Items(list) {
		if item != unwanted {
			out = append(out, item...)
		}
	}
	return c.keep(out)
}

func rearranging(rearrange func(c *Call, items []string)) func() Kernel {
	return withState(func(l *itemList) func() Kernel {
		return each1(func(c *Call, list string) string {
			rearrange(c, l.read(c, list, true))
			return c.keepItems(*l)
		})
	})
}

func sortAsAsked(c *Call, items []string) {
	descending, err := isDescending(atOr(c, 1, "ASC"))
	c.fail(err)
	nullsFirst, err := isNullsFirst(atOr(c, 2, "NULLS LAST"))
	c.fail(err)
	sortItems(items, Direction{Descending: descending, NullsFirst: nullsFirst})
}

func isDescending(order string) (bool, error) { return chooseWord(order, "DESC", "ASC") }

func isNullsFirst(order string) (bool, error) { return chooseWord(order, "NULLS FIRST", "NULLS LAST") }

func chooseWord(word, yes, no string) (bool, error) {
	if strings.EqualFold(word, yes) || strings.EqualFold(word, no) {
		return strings.EqualFold(word, yes), nil
	}
	return false, fmt.Errorf("list_sort takes '%s' or '%s', not %s", no, yes, types.TextValue(word).Brief())
}

func sortItems(items []string, d Direction) {
	slices.Sort(items)
	values, _ := slices.BinarySearch(items, nested.Null)
	if d.Descending != d.NullsFirst {
		slices.Reverse(items[:values])
	}
	if d.NullsFirst {
		slices.Reverse(items)
	}
}

// intersecting keeps the first of each element of the first argument that another argument has, or the first itself.
func intersecting(arg int) func() Kernel {
	type state struct {
		itemSet
		// takenIn has, for each item of the set, the last round in which it was taken.
		takenIn []int
		round   int
	}
	return withState(func(s *state) func() Kernel {
		return each1(func(c *Call, list string) string {
			set, out := s.of(c, arg), c.buffer()
			if s.round++; len(s.takenIn) < len(set) {
				s.takenIn = make([]int, 2*len(set))
			}
			for item := range nested.Items(list) {
				if i, found := slices.BinarySearch(set, item); found && s.takenIn[i] != s.round {
					out, s.takenIn[i] = append(out, item...), s.round
				}
			}
			return c.keep(out)
		})
	})
}

func flattenForm(r *request) *Bound {
	lists, found := r.list(0)
	if found && lists.Element() == types.Null {
		lists = types.List(lists)
	}
	if !found || lists.Element().Kind != types.KindList {
		return nil
	}
	return takes{lists}.gives(lists.Element(), each1(func(c *Call, lists string) string {
		out := c.buffer()
		for item := range nested.Items(lists) {
			if !nested.IsNull(item) {
				out = append(out, nested.Body(item)...)
			}
		}
		return c.keep(out)
	}))(r)
}
