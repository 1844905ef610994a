package function

import (
	"errors"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// jsonLists are the functions that take JSON apart into lists. Unnested, they are json_each and its kin.
func jsonLists() []definition {
	const array, object = `'[1, "b", null]'`, `'{"a": 1, "b": "c"}'`
	texts := types.List(text)
	entries := types.List(types.Struct(types.Field{Name: "key", Type: text}, types.Field{Name: "value", Type: text}))
	return []definition{
		{
			names:   "json_elements",
			usage:   "json_elements(json [, path])",
			doc:     "An array's elements as a list of JSON. `null` has none, and anything else is an error.",
			example: "json_elements(" + array + ")",
			forms:   jsonListForms(texts, jsonElements(appendRawJSON)),
		},
		{
			names:   "json_elements_text",
			usage:   "json_elements_text(json [, path])",
			doc:     "The same, with each element as `->>` gives it.",
			example: "json_elements_text(" + array + ")",
			forms:   jsonListForms(texts, jsonElements(appendJSONText)),
		},
		{
			names:   "json_entries",
			usage:   "json_entries(json [, path])",
			doc:     "An object's keys, each with its value as JSON. An array's keys are its places, from 0.",
			example: "json_entries(" + object + ")",
			forms:   jsonListForms(entries, jsonEntries(appendRawJSON)),
		},
		{
			names:   "json_entries_text",
			usage:   "json_entries_text(json [, path])",
			doc:     "The same, with each value as `->>` gives it.",
			example: "json_entries_text(" + object + ")",
			forms:   jsonListForms(entries, jsonEntries(appendJSONText)),
		},
		{
			names:   "json_keys",
			usage:   "json_keys(json [, path])",
			doc:     "An object's keys. Anything else has none.",
			example: "json_keys(" + object + ")",
			forms:   jsonListForms(texts, jsonKeys),
		},
	}
}

func jsonListForms(result types.Type, f func(*Call, gjson.Result) string) []form {
	whole := each(func(c *Call) string { return f(c, c.followJSON(nil)) })
	return append(jsonForms(result, f), takes{text}.gives(result, whole).fallible().takingNested())
}

type jsonAppender func(dst []byte, part gjson.Result) []byte

func appendRawJSON(dst []byte, part gjson.Result) []byte {
	return nested.AppendText(dst, rawJSON(nil, part))
}

func appendJSONText(dst []byte, part gjson.Result) []byte {
	switch part.Type {
	case gjson.Null:
		return nested.AppendNull(dst)
	case gjson.String:
		return nested.AppendText(dst, part.Str)
	default:
		return appendRawJSON(dst, part)
	}
}

// listMembers makes a list with an item for each member of an object or an array. null has no members.
func listMembers(c *Call, part gjson.Result, add func(dst []byte, key, value gjson.Result) []byte) string {
	out := c.buffer()
	if part.Type != gjson.Null {
		part.ForEach(func(key, value gjson.Result) bool {
			out = add(out, key, value)
			return !c.tooLarge(out) && !c.cancelled()
		})
	}
	return c.keepNested(out)
}

func jsonElements(add jsonAppender) func(*Call, gjson.Result) string {
	return func(c *Call, part gjson.Result) string {
		if part.Type != gjson.Null && !part.IsArray() {
			c.fail(errors.New(types.TextValue(part.Raw).Brief() + " is not a JSON array; json_each takes objects too"))
			return ""
		}
		return listMembers(c, part, func(dst []byte, _, value gjson.Result) []byte { return add(dst, value) })
	}
}

// jsonEntries gives a number, a string or a boolean as one entry without a key.
func jsonEntries(add jsonAppender) func(*Call, gjson.Result) string {
	return func(c *Call, part gjson.Result) string {
		return listMembers(c, part, func(dst []byte, key, value gjson.Result) []byte {
			if key.Type == gjson.Number {
				key = gjson.Result{Type: gjson.String, Str: strconv.Itoa(int(key.Num))}
			}
			return nested.AppendClose(add(appendJSONText(nested.AppendOpen(dst), key), value))
		})
	}
}

func jsonKeys(c *Call, part gjson.Result) string {
	if !part.IsObject() {
		return ""
	}
	return listMembers(c, part, func(dst []byte, key, _ gjson.Result) []byte { return nested.AppendText(dst, key.Str) })
}
