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
			listPairings(), listsAndText()),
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
			names:   "list_first",
			usage:   "list_first(list)",
			doc:     "The same as `list[1]`.",
			example: "list_first([10, 20])",
			forms: []form{onList(types.Type.Element, eachItem(func(_ *Call, list string) string {
				return nested.At(list, 0)
			}))},
		},
		{
			names:   "list_last",
			usage:   "list_last(list)",
			doc:     "The same as `list[-1]`.",
			example: "list_last([10, 20])",
			forms: []form{onList(types.Type.Element, eachItem(func(_ *Call, list string) string {
				return nested.At(list, nested.Count(list)-1)
			}))},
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
		{
			names:   "array_upper",
			usage:   "array_upper(list, 1)",
			doc:     "The last place, or NULL if the list is empty.",
			example: "array_upper([10, 20], 1)",
			forms:   []form{onList(always(bigint), each1(lastPlace), bigint).with(mustBeFirstDimension)},
		},
		{
			names:   "list_places",
			usage:   "list_places(list [, 1])",
			doc:     "A list of its places. Unnested, it is `generate_subscripts`.",
			example: "list_places(['a', 'b'])",
			forms: []form{
				onList(always(types.List(integer)), each1(allPlaces), bigint).optional(1).with(mustBeFirstDimension),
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

func slicing(from, to int64) form {
	return onList(sameType, each1(func(c *Call, list string) string { return sliceList(c, list, from, to) }))
}

func sliceText(s string, from, to int64) string {
	skip, take := sliceBounds(length, s, from, to)
	s = s[offset(s, skip):]
	return s[:offset(s, take)]
}

// lengthOfDimension is PostgreSQL's array_length(list, 1).
func lengthOfDimension(_ *Call, list string, _ int64) int64 { return countItems(list) }

func lastPlace(c *Call, list string) int64 {
	if list == "" {
		c.null()
	}
	return countItems(list)
}

func allPlaces(c *Call, list string) string {
	out := c.buffer()
	for i := range countItems(list) {
		out = nested.AppendInt(out, i+1)
	}
	return c.keepNested(out)
}

func mustBeFirstDimension(r *request, _ *Bound) {
	if len(r.args) == 2 && (r.constants[1] == nil || r.constants[1].I64 != 1) {
		r.err = errors.New("the dimension must be 1; an inner list is list[1]")
	}
}

func listChanges() []definition {
	concatenation := form(func(r *request) *Bound {
		list, found := r.commonList()
		if !found {
			return nil
		}
		return &Bound{Params: r.all(list), Result: list, NewKernel: each(joinArguments)}
	})
	appending := withElement(sameType, each1(func(c *Call, list string) string {
		return c.keepNested(c.appendItem(append(c.buffer(), list...), 1))
	})).takingNulls()
	prepending := withElementAt(0, sameType, each(func(c *Call) string {
		return c.keepNested(append(c.appendItem(c.buffer(), 0), at[string](c, 1)...))
	})).takingNulls()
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
			usage:   "list || list; list || x; x || list",
			doc:     "Joins two lists, and is NULL if either is. Or adds an element, unless that is a quoted literal.",
			example: "[1, 2] || [3, 4] || 5",
			forms: []form{
				twoLists(sameType, each(joinArguments)).beforeText(),
				appending.unlessUntyped(1).beforeText(), prepending.unlessUntyped(0).beforeText(),
			},
		},
		{
			names:   "list_append array_append array_push_back",
			usage:   "list_append(list, x)",
			doc:     "The list with x at its end. A NULL list counts as empty.",
			example: "list_append([1, 2], NULL)",
			forms:   []form{appending},
		},
		{
			names:   "list_prepend array_prepend",
			usage:   "list_prepend(x, list)",
			doc:     "The list with x at its start. A NULL list counts as empty.",
			example: "list_prepend(0, [1, 2])",
			forms:   []form{prepending},
		},
		{
			names:   "array_pop_back",
			usage:   "array_pop_back(list)",
			doc:     "The list without its last element.",
			example: "array_pop_back([1, 2, 3])",
			forms:   []form{slicing(1, -2)},
		},
		{
			names:   "array_pop_front",
			usage:   "array_pop_front(list)",
			doc:     "The list without its first element.",
			example: "array_pop_front([1, 2, 3])",
			forms:   []form{slicing(2, -1)},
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
		if !nested.Equal(item, unwanted) {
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
	slices.SortFunc(items, nested.Compare)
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
				if i, found := slices.BinarySearchFunc(set, item, nested.Compare); found && s.takenIn[i] != s.round {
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
