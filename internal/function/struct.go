package function

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

func structTopic() topic {
	return topic{title: "Structs and maps", kind: KindScalar,
		intro:       "A map keeps the order of its entries. Its keys are distinct, and not NULL.",
		definitions: slices.Concat(structFunctions(), mapFunctions()),
	}
}

func structFunctions() []definition {
	return []definition{
		{
			usage:   "{name: x, ...}; struct_pack(name := x, ...)",
			doc:     "A struct of the values, NULLs too.",
			example: "{id: 7, 'unit price': 1.25}",
		},
		{
			names:   "row",
			usage:   "row(x, ...); (x, y, ...)",
			doc:     "A struct with the fields `f1`, `f2` and so on, which a cast or a comparison matches by position.",
			example: "row(7, 'a')",
			traits:  Traits{Nested: MakesStruct},
			forms: []form{func(r *request) *Bound {
				if len(r.args) == 0 {
					return nil
				}
				return &Bound{Params: r.args, Result: types.Row(r.args...), NewKernel: each(packArguments)}
			}},
		},
		{
			names:   "struct_extract",
			usage:   "struct.name; struct['name']; struct_extract(struct, 'name')",
			doc:     "A field.",
			example: "{id: 7}.id",
			traits:  Traits{Nested: ReadsField},
			forms:   []form{structExtractForm},
		},
		{
			usage:   "struct_insert(struct, name := x, ...)",
			doc:     "The struct with more fields.",
			example: "struct_insert({id: 7}, ok := true)",
		},
		{
			usage:   "struct_update(struct, name := x, ...)",
			doc:     "The struct with new values for some fields. One that it lacks is added.",
			example: "struct_update({id: 7, ok: true}, id := 'seven')",
		},
	}
}

func structExtractForm(r *request) *Bound {
	name, isLiteral := r.literal(1)
	if !isLiteral || r.args[0].Kind != types.KindStruct {
		return nil
	}
	index := r.args[0].FieldIndex(name)
	if index < 0 {
		r.err = fmt.Errorf("%s has no field %q", r.args[0], name)
		return &Bound{Params: r.args}
	}
	kernel := eachItem(func(_ *Call, fields string) string { return nested.At(fields, index) })
	return takes{r.args[0], text}.gives(r.args[0].Fields()[index].Type, kernel)(r)
}

func mapFunctions() []definition {
	keys := func(m types.Type) types.Type { return types.List(m.Key()) }
	values := func(m types.Type) types.Type { return types.List(m.Value()) }
	entries := func(m types.Type) types.Type { return types.List(m.Element()) }
	return []definition{
		{
			names:   "map",
			usage:   "MAP {key: value, ...}; map(keys, values)",
			doc:     "A map, from pairs or from two lists of one length.",
			example: "MAP {'a': 1, 'b': 2}",
			forms:   []form{form(mapForm).fallible()},
		},
		{
			names:   "map_from_entries",
			usage:   "map_from_entries(list)",
			doc:     "A map, from structs of a key and a value.",
			example: "map_from_entries([('a', 1), ('b', 2)])",
			forms:   []form{form(mapFromEntriesForm).fallible()},
		},
		{
			names:   "map_concat",
			usage:   "map_concat(map, ...)",
			doc:     "Joins maps, and skips NULLs. A repeated key keeps its first place and its last value.",
			example: "map_concat(MAP {'a': 1, 'b': 2}, MAP {'a': 3})",
			forms:   []form{mapConcatForm},
		},
		{
			names:   "map_extract_value",
			usage:   "map[key]; map_extract_value(map, key)",
			doc:     "The value for a key, or NULL if there is none.",
			example: "MAP {'a': 1}['a']",
			traits:  Traits{Nested: ReadsValue},
			forms: []form{withKey(types.Type.Value, withState(func(s *sought) func() Kernel {
				return eachItem(func(c *Call, entries string) string {
					if value := valueFor(entries, s.of(c, 1)); value != "" {
						return value
					}
					return nested.Null
				})
			}))},
		},
		{
			names:   "map_extract element_at",
			usage:   "map_extract(map, key)",
			doc:     "A list of the value for a key, which is empty if there is none.",
			example: "map_extract(MAP {'a': 1}, 'b')",
			forms: []form{withKey(values, searching(func(_ *Call, entries, key string) string {
				return valueFor(entries, key)
			}))},
		},
		{
			names:   "map_contains contains",
			usage:   "map_contains(map, key)",
			doc:     "Whether it has the key.",
			example: "map_contains(MAP {'a': NULL}, 'a')",
			forms: []form{withKey(always(boolean), searching(func(_ *Call, entries, key string) bool {
				return valueFor(entries, key) != ""
			}))},
		},
		{
			names:   "map_keys",
			usage:   "map_keys(map)",
			doc:     "A list of the keys.",
			example: "map_keys(MAP {'a': 1, 'b': 2})",
			traits:  Traits{Nested: ReadsKeys},
			forms:   []form{onMap(keys, eachEntryPart(0))},
		},
		{
			names:   "map_values",
			usage:   "map_values(map)",
			doc:     "A list of the values.",
			example: "map_values(MAP {'a': 1, 'b': 2})",
			traits:  Traits{Nested: ReadsValues},
			forms:   []form{onMap(values, eachEntryPart(1))},
		},
		{
			names:   "map_entries",
			usage:   "map_entries(map)",
			doc:     "A list of structs with the fields `key` and `value`.",
			example: "map_entries(MAP {'a': 1})",
			forms:   []form{onMap(entries, stateless(copyArgument))},
		},
	}
}

func (r *request) firstMap() (types.Type, bool) {
	switch {
	case len(r.args) == 0:
		return types.Null, false
	case r.args[0] == types.Null:
		return types.Map(types.Null, types.Null), true
	}
	return r.args[0], r.args[0].Kind == types.KindMap
}

// onMap makes a strict form whose one parameter is any map.
func onMap(result func(m types.Type) types.Type, kernel func() Kernel) form {
	return func(r *request) *Bound {
		m, found := r.firstMap()
		if !found {
			return nil
		}
		return takes{m}.gives(result(m), kernel)(r)
	}
}

// withKey makes a strict form of a map and a key.
func withKey(result func(m types.Type) types.Type, kernel func() Kernel) form {
	return func(r *request) *Bound {
		m, found := r.firstMap()
		if !found {
			return nil
		}
		key, found := r.commonWith(m.Key(), 1)
		if !found {
			return nil
		}
		return takes{types.Map(key, m.Value()), key}.gives(result(m), kernel)(r)
	}
}

// valueFor gives the item of a key's value, or "" if the map lacks the key.
func valueFor(entries, wanted string) string {
	for entry := range nested.Items(entries) {
		if key, value := nested.Entry(entry); nested.Equal(key, wanted) {
			return value
		}
	}
	return ""
}

func eachEntryPart(part int) func() Kernel {
	return each1(func(c *Call, entries string) string {
		out := c.buffer()
		for entry := range nested.Items(entries) {
			out = append(out, nested.At(nested.Body(entry), part)...)
		}
		return c.keep(out)
	})
}

func mapForm(r *request) *Bound {
	if len(r.args) == 0 {
		return &Bound{Result: types.Map(types.Null, types.Null), NewKernel: each(packArguments)}
	}
	keys, hasKeys := r.list(0)
	values, hasValues := r.list(1)
	if !hasKeys || !hasValues {
		return nil
	}
	kernel := withState(func(l *itemList) func() Kernel {
		return each2(func(c *Call, keys, values string) string {
			if nested.Count(keys) != nested.Count(values) {
				c.fail(errors.New("map needs as many values as keys"))
			}
			out := c.buffer()
			for key := range nested.Items(keys) {
				var value string
				value, values = nested.Cut(values)
				out = nested.AppendClose(append(append(nested.AppendOpen(out), key...), value...))
			}
			entries := c.keepNested(out)
			c.fail(l.checkKeys(c.Out.Type, entries))
			return entries
		})
	})
	return takes{keys, values}.gives(types.Map(keys.Element(), values.Element()), kernel)(r)
}

func mapFromEntriesForm(r *request) *Bound {
	list, found := r.list(0)
	if !found || list.Element().Kind != types.KindStruct || len(list.Element().Fields()) != 2 {
		return nil
	}
	kernel := withState(func(l *itemList) func() Kernel {
		return each1(func(c *Call, entries string) string {
			c.fail(l.checkKeys(c.Out.Type, entries))
			return entries
		})
	})
	return takes{list}.gives(types.Map(list.Element().Key(), list.Element().Value()), kernel)(r)
}

func mapConcatForm(r *request) *Bound {
	m, found := r.common()
	if !found || m.Kind != types.KindMap {
		return nil
	}
	return &Bound{Params: r.all(m), Result: m, NewKernel: withState(joinMaps)}
}

// joinMaps sorts the entries by key to find the last of each key. That one is taken once, where the key comes first.
func joinMaps(l *itemList) func() Kernel {
	byKey := func(a, b string) int { return nested.Compare(keyOf(a), keyOf(b)) }
	var taken []bool
	return each(func(c *Call) string {
		allNull := true
		for i := range c.Args {
			allNull = allNull && c.isNull(i)
		}
		if allNull {
			c.null()
		}
		all := joinArguments(c)
		sorted := l.read(c, all, true)
		slices.Reverse(sorted)
		slices.SortStableFunc(sorted, byKey)
		out := c.buffer()
		taken = append(taken[:0], make([]bool, len(sorted))...)
		for entry := range nested.Items(all) {
			if i, found := slices.BinarySearchFunc(sorted, entry, byKey); found && !taken[i] {
				out, taken[i] = append(out, sorted[i]...), true
			}
		}
		return c.keep(out)
	})
}

func keyOf(entry string) string { return nested.At(nested.Body(entry), 0) }

var errNullKey = errors.New("a map's key cannot be NULL")

// checkKeys refuses entries that are no map of type t.
func (l *itemList) checkKeys(t types.Type, entries string) error {
	*l = (*l)[:0]
	for entry := range nested.Items(entries) {
		if nested.IsNull(entry) || strings.HasPrefix(nested.Body(entry), nested.Null) {
			return errNullKey
		}
		*l = append(*l, keyOf(entry))
	}
	slices.SortFunc(*l, nested.Compare)
	for i := 1; i < len(*l); i++ {
		if key := (*l)[i]; nested.Equal(key, (*l)[i-1]) {
			repeated := types.ItemValue(t.Key(), key)
			return fmt.Errorf("a map's keys must be distinct, and %s is repeated", repeated.Brief())
		}
	}
	return nil
}
