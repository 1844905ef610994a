package function

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
)

// JSONText is the type to give Scalar for an argument that is the result of a call that GivesJSON.
// A function that TakesJSON embeds such text as it is, and quotes any other. No vector has this type.
var JSONText = types.Type{Kind: types.KindText, Precision: 1}

func sqliteJSONTopic() topic {
	building := Traits{GivesJSON: true, TakesJSON: true, SeesStorageClass: true}
	return topic{title: "JSON", kind: KindScalar,
		intro: "A path is like `$.items[0].name` or `$.items[#-1]`. SQLite runs a query that meets JSON5, JSONB or " +
			"malformed JSON, and one that edits or aggregates JSON. " +
			"The last three functions write NULL as `null`.\n\n" +
			"A value out of JSON may have any type in a comparison, a sum or a cast. As a result, a key or the " +
			"argument of `min` or `max` it is first taken for text. If it is a number, the local engine starts again " +
			"with integers, and then with reals. It makes at most eight attempts, and the time of all counts.",
		definitions: []definition{
			{
				names: "json_extract", usage: "json_extract(json, path, ...)",
				doc:     "The value at a path, as a number, as text or as NULL. For several paths, an array of them.",
				example: `json_extract('{"sla": 47}', '$.sla') + 1`,
				traits:  Traits{GivesJSON: true, Indexable: true}, forms: []form{jsonValueForm(false), jsonPartsForm},
			},
			{
				names: "->>", usage: "json ->> path", doc: "The same. The path may also be one key or index.",
				traits:  Traits{Indexable: true},
				example: `'["a", "b"]' ->> -1`, forms: []form{jsonValueForm(true)},
			},
			{
				names: "->", usage: "json -> path", doc: "The value as JSON.", example: `'{"a": "b"}' -> 'a'`,
				traits: Traits{GivesJSON: true}, forms: []form{atJSONPath(true, text, minifiedJSON)},
			},
			{
				names: "json", usage: "json(json)", doc: "The text without spaces.", example: "json('[1, 2]')",
				traits: Traits{GivesJSON: true}, forms: []form{atJSONRoot(text, minifiedJSON)},
			},
			{
				names: "json_type", usage: "json_type(json [, path])", doc: "The kind of the value.",
				example: "json_type('[1.5]', '$[0]')",
				forms:   []form{atJSONRoot(text, jsonKind), atJSONPath(false, text, jsonKind)},
			},
			{
				names: "json_array_length", usage: "json_array_length(json [, path])",
				doc: "The number of elements, or 0 for what is no array.", example: "json_array_length('[1, 2]')",
				forms: []form{atJSONRoot(bigint, jsonLength), atJSONPath(false, bigint, jsonLength)},
			},
			{
				names: "json_valid", usage: "json_valid(x)", doc: "Whether the text is JSON.",
				example: "json_valid('{')",
				forms: []form{withoutJSONB(takes{text}.gives(boolean, pure1(func(s string) bool {
					return isStrictJSON(beforeNUL(s))
				})))},
			},
			{
				names: "json_quote", usage: "json_quote(x)", doc: "The value as JSON.", example: `json_quote('a"b')`,
				traits: building, forms: []form{ofOne(func(types.Type) form { return buildingJSON("", "") })},
			},
			{
				names: "json_array", usage: "json_array(x, ...)", doc: "An array of the values.",
				example: "json_array(1, 'a', NULL)", traits: building, forms: []form{buildingJSON("[", "]")},
			},
			{
				names: "json_object", usage: "json_object(key, x, ...)", doc: "An object with these keys and values.",
				example: "json_object('a', json_array(1))", traits: building, forms: []form{buildingJSON("{", "}")},
			},
		}}
}

func withoutJSONB(f form) form {
	return func(r *request) *Bound {
		if slices.Contains(r.args, blob) {
			return nil
		}
		return f(r)
	}
}

// isStrictJSON reports whether a text follows RFC 8259, and is nested no deeper than SQLite allows.
func isStrictJSON(s string) bool {
	const deepest = 1000
	if len(s) > deepest && strings.Count(s, "[")+strings.Count(s, "{") > deepest {
		depth := 0
		for token := range jsonTokens(s) {
			switch token[0] {
			case '[', '{':
				if depth++; depth > deepest {
					return false
				}
			case ']', '}':
				depth--
			}
		}
	}
	return gjson.Valid(s)
}

// jsonTokens yields each string with its quotes, and each other byte that is not a space.
func jsonTokens(s string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for s = skipSpaces(s); s != ""; {
			end := 1
			if s[0] == '"' {
				for end < len(s) && s[end] != '"' {
					end += 1 + types.BoolToInt(s[end] == '\\')
				}
				end = min(end+1, len(s))
			}
			if !yield(s[:end]) {
				return
			}
			s = skipSpaces(s[end:])
		}
	}
}

func appendMinified(out []byte, json string) []byte {
	for token := range jsonTokens(json) {
		out = append(out, token...)
	}
	return out
}

func minifiedJSON(c *Call, part gjson.Result) string {
	return c.keep(appendMinified(c.buffer(), part.Raw))
}

func (c *Call) jsonDocument() gjson.Result {
	document := at[string](c, 0)
	if !isStrictJSON(document) {
		c.handOver("a JSON function meets text that is not strict JSON")
		return gjson.Result{}
	}
	return gjson.Parse(document)
}

func (c *Call) jsonPart(part gjson.Result, path []jsonStep) gjson.Result {
	for _, step := range path {
		part = step.from(c, part)
	}
	return part
}

// compileSQLitePath takes the paths whose meaning is plain. SQLite finds fault with others only if it gets that far.
func compileSQLitePath(path string) (steps []jsonStep, _ error) {
	rest, valid := strings.CutPrefix(path, "$")
	for valid = valid && !strings.ContainsAny(path, "\\\x00\ufffd"); valid && rest != ""; {
		var step jsonStep
		switch {
		case strings.HasPrefix(rest, `."`):
			step.key, rest, valid = strings.Cut(rest[2:], `"`)
		case rest[0] == '.':
			end := 1 + strings.IndexAny(rest[1:]+".", ".[")
			step.key, rest, valid = rest[1:end], rest[end:], end > 1
		case rest[0] == '[':
			var index string
			index, rest, valid = strings.Cut(rest[1:], "]")
			digits, fromEnd := strings.CutPrefix(index, "#-")
			step.inArray = true
			if step.index, _ = integerPrefix(digits); fromEnd {
				step.index = -step.index
			}
			valid = valid && digits != "" && strings.Trim(digits, "0123456789") == "" && (!fromEnd || step.index < 0)
		default:
			valid = false
		}
		steps = append(steps, step)
	}
	if !valid {
		return nil, sqlerr.OnlySQLite(sqlerr.ReasonValue, "a JSON path is malformed or unusual")
	}
	return steps, nil
}

// compileOperatorPath also takes one key, or one index in brackets.
func compileOperatorPath(path string) ([]jsonStep, error) {
	switch {
	case strings.HasPrefix(path, "$"):
		return compileSQLitePath(path)
	case path == "", len(path) >= len("[0]") && path[0] == '[' && path[len(path)-1] == ']':
		return compileSQLitePath("$" + cmp.Or(path, "."))
	}
	return compileSQLitePath(`$."` + path + `"`)
}

func atJSONRoot[R scalar](result types.Type, f func(*Call, gjson.Result) R) form {
	return withoutJSONB(takes{text}.gives(result, each(func(c *Call) R { return f(c, c.jsonDocument()) })).fallible())
}

// atJSONPath makes the form of a function of the part at a path. It gives NULL if there is no such part.
func atJSONPath[R scalar](isOperator bool, result types.Type, f func(*Call, gjson.Result) R) form {
	ofPart := func(c *Call, path []jsonStep) (zero R) {
		if part := c.jsonPart(c.jsonDocument(), path); part.Exists() {
			return f(c, part)
		}
		c.null()
		return zero
	}
	return withoutJSONB(func(r *request) *Bound {
		switch {
		case len(r.args) != 2, r.args[1] == double:
			return nil
		case !isOperator:
			return takes{text, text}.gives(result, prepared(1, compileSQLitePath, ofPart))(r)
		case r.args[1] != bigint:
			return takes{text, text}.gives(result, prepared(1, compileOperatorPath, ofPart))(r)
		}
		return takes{text, bigint}.gives(result, each(func(c *Call) R {
			return ofPart(c, []jsonStep{{index: max(at[int64](c, 1), -farthestPlace), inArray: true}})
		}))(r)
	}).fallible()
}

// jsonPartsForm is json_extract with several paths, which must be constant.
func jsonPartsForm(r *request) *Bound {
	if len(r.args) <= 2 || r.args[0] == blob {
		return nil
	}
	var paths [][]jsonStep
	for i := 1; i < len(r.args); i++ {
		literal, _ := r.literal(i)
		path, err := compileSQLitePath(literal)
		if err != nil {
			return nil
		}
		paths = append(paths, path)
	}
	return takes(r.all(text)).gives(text, each(func(c *Call) string {
		document, out := c.jsonDocument(), append(c.buffer(), '[')
		for _, path := range paths {
			out = append(appendMinified(out, cmp.Or(c.jsonPart(document, path).Raw, "null")), ',')
		}
		return c.keep(append(out[:len(out)-1], ']'))
	})).fallible()(r)
}

func jsonKind(_ *Call, part gjson.Result) string {
	switch {
	case part.IsArray():
		return "array"
	case part.IsObject():
		return "object"
	case part.Type == gjson.String:
		return "text"
	case part.Type != gjson.Number:
		return strings.TrimSpace(part.Raw)
	case strings.ContainsAny(part.Raw, ".eE"):
		return "real"
	}
	return "integer"
}

// buildingJSON writes the arguments between two brackets. In braces, every other one is a key.
func buildingJSON(open, end string) form {
	return withoutJSONB(func(r *request) *Bound {
		classes, params, isObject := r.classes(), r.classes(), open == "{"
		for i, t := range classes {
			if t == JSONText {
				params[i] = text
			}
			if isObject && (len(params)%2 == 1 || i%2 == 0 && params[i] != text) {
				return nil
			}
		}
		return &Bound{Params: params, Result: text, NewKernel: each(func(c *Call) string {
			out := append(c.buffer(), open...)
			for i, t := range classes {
				switch {
				case isObject && i%2 == 1:
					out = append(out, ':')
				case i > 0:
					out = append(out, ',')
				}
				if isObject && i%2 == 0 {
					if t = text; c.isNull(i) {
						c.handOver("a key of json_object is NULL")
					}
				}
				if out = c.appendJSON(out, i, t); !c.mayMakeText(len(out)) {
					return ""
				}
			}
			return c.keep(append(out, end...))
		})}
	})
}

func (c *Call) appendJSON(out []byte, arg int, class types.Type) []byte {
	switch {
	case c.isNull(arg):
		return append(out, "null"...)
	case class == JSONText:
		return append(out, at[string](c, arg)...)
	case class != text:
		return c.appendLiteralNumber(out, arg)
	}
	out = append(out, '"')
	for _, b := range bytesOf(at[string](c, arg)) {
		if b >= ' ' && b != '"' && b != '\\' {
			out = append(out, b)
		} else if short := strings.IndexByte("\"\\\b\t\n\f\r", b); short >= 0 {
			out = append(out, '\\', `"\btnfr`[short])
		} else {
			out = hex.AppendEncode(append(out, `\u00`...), []byte{b})
		}
	}
	return append(out, '"')
}
