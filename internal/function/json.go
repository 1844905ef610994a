package function

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/types"
)

func jsonTopic() topic {
	const sample = `'{"a": [1, "b"]}'`
	return topic{title: "JSON", kind: KindScalar,
		intro: "JSON is text. A list, a struct, a map or a variant may stand in its place, and is read as its JSON. " +
			"A path is a key, a place in an array (from 0, or from -1 at the end), " +
			"or steps such as `$.items[0].\"unit price\"`. A path that leads nowhere gives NULL, and text that is " +
			"not JSON is an error.",
		definitions: append([]definition{
			{
				names:   "->",
				usage:   "json -> path",
				doc:     "The part at the path, as JSON.",
				example: sample + " -> 'a' -> 1",
				traits:  Traits{FollowsJSONPath: true},
				forms:   jsonForms(text, rawJSON),
			},
			{
				names:   "->> json_extract json_extract_string",
				usage:   "json ->> path; json_extract(json, path)",
				example: sample + " ->> '$.a[1]'",
				doc: "The part as text: a string without its quotes, and NULL for `null`. " +
					"Cast it to compute with it.",
				traits: Traits{FollowsJSONPath: true},
				forms:  jsonForms(text, jsonText),
			},
			{
				names:   "json_array_length jsonb_array_length",
				usage:   "json_array_length(json [, path])",
				doc:     "The number of elements of an array, and 0 for anything else.",
				example: "json_array_length(" + sample + ", '$.a')",
				traits:  Traits{FollowsJSONPath: true},
				forms: append(jsonForms(bigint, jsonLength),
					takes{text}.gives(bigint, each(func(c *Call) int64 {
						return jsonLength(c, c.followJSON(nil))
					})).fallible().takingNested()),
			},
			{
				names:   "json_valid",
				usage:   "json_valid(text)",
				doc:     "Whether it is JSON.",
				example: "json_valid('{a}')",
				forms:   []form{takes{text}.gives(boolean, pure1(validJSON)).takingNested()},
			},
			{
				names:   "to_json to_jsonb",
				usage:   "to_json(x)",
				doc:     "Any value as JSON.",
				example: "to_json({day: DATE '2024-06-01'})",
				forms:   []form{toJSONForm},
			},
		}, jsonLists()...)}
}

// takingNested lets a nested value or a variant be the first argument, as its JSON.
func (f form) takingNested() form {
	return f.with(func(r *request, _ *Bound) {
		if len(r.args) > 0 && (r.args[0].IsNested() || r.args[0] == types.Variant) {
			r.converts(0, text)
		}
	})
}

func toJSONForm(r *request) *Bound {
	kernel := each(func(c *Call) string { return c.keep(c.value(0).AppendJSON(c.buffer())) })
	if len(r.args) != 1 {
		return nil
	}
	return takes(r.args).gives(text, kernel)(r)
}

// jsonStep goes to the member of an object that has a key, or to the element of an array at an index.
type jsonStep struct {
	key     string
	index   int64
	inArray bool
}

func compileJSONPath(path string) (steps []jsonStep, _ error) {
	rest, found := strings.CutPrefix(path, "$")
	if !found {
		return []jsonStep{{key: path}}, nil
	}
	for rest != "" {
		var step jsonStep
		switch {
		case strings.HasPrefix(rest, `."`):
			step.key, rest, found = strings.Cut(rest[2:], `"`)
		case rest[0] == '.':
			end := strings.IndexAny(rest[1:], ".[") + 1
			if end == 0 {
				end = len(rest)
			}
			step.key, rest = rest[1:end], rest[end:]
			found = step.key != "" && step.key != "*"
		case rest[0] == '[':
			var digits string
			digits, rest, found = strings.Cut(rest[1:], "]")
			index, err := strconv.ParseInt(strings.TrimPrefix(digits, "#"), 10, 64)
			step.index, step.inArray, found = index, true, found && err == nil
		default:
			found = false
		}
		if !found {
			return nil, fmt.Errorf("invalid JSON path %s; write it like '$.items[0].name', without wildcards",
				types.TextValue(path).Brief())
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// FirstJSONKey gives the key with which a path begins, if it begins with one.
func FirstJSONKey(path types.Value) (key string, found bool) {
	steps, err := compileJSONPath(path.Str)
	if path.Type != text || path.Null || err != nil || len(steps) == 0 {
		return "", false
	}
	return steps[0].key, !steps[0].inArray
}

func jsonForms[R scalar](result types.Type, f func(*Call, gjson.Result) R) []form {
	byPath := prepared(1, compileJSONPath, func(c *Call, path []jsonStep) R { return f(c, c.followJSON(path)) })
	byIndex := each(func(c *Call) R { return f(c, c.followJSON([]jsonStep{{index: at[int64](c, 1), inArray: true}})) })
	return []form{
		checking(takes{text, text}.gives(result, byPath), 1, compileJSONPath).fallible().takingNested(),
		takes{text, bigint}.gives(result, byIndex).fallible().takingNested(),
	}
}

// validJSON uses gjson, which is fast but recurses without a limit. A text that may be nested deeply enough to
// overflow the stack goes to the standard library instead.
func validJSON(s string) bool {
	const deepest = 100_000
	if len(s) > deepest && strings.Count(s, "[")+strings.Count(s, "{") > deepest {
		return json.Valid(bytesOf(s))
	}
	return gjson.Valid(s)
}

// followJSON finds a part of the first argument. If there is none, the row becomes NULL.
func (c *Call) followJSON(path []jsonStep) gjson.Result {
	document := at[string](c, 0)
	if !validJSON(document) {
		c.fail(errors.New(c.value(0).Brief() + " is not valid JSON; json_valid tells which values are"))
		return gjson.Result{}
	}
	part := gjson.Parse(document)
	for _, step := range path {
		if part = step.from(c, part); !part.Exists() || c.cancelled() {
			break
		}
	}
	if !part.Exists() {
		c.null()
	}
	return part
}

func (s jsonStep) from(c *Call, parent gjson.Result) (child gjson.Result) {
	if s.inArray && !parent.IsArray() || !s.inArray && !parent.IsObject() {
		return child
	}
	if s.index < 0 {
		s.index += jsonLength(c, parent)
	}
	parent.ForEach(func(key, value gjson.Result) bool {
		if s.inArray && s.index == 0 || !s.inArray && key.Str == s.key {
			child = value
		}
		s.index--
		return !child.Exists() && !c.cancelled()
	})
	return child
}

func rawJSON(_ *Call, part gjson.Result) string { return strings.TrimSpace(part.Raw) }

func jsonText(c *Call, part gjson.Result) string {
	switch part.Type {
	case gjson.Null:
		c.null()
	case gjson.String:
		return part.Str
	}
	return rawJSON(c, part)
}

func jsonLength(c *Call, part gjson.Result) (n int64) {
	if part.IsArray() {
		part.ForEach(func(_, _ gjson.Result) bool { n++; return !c.cancelled() })
	}
	return n
}
