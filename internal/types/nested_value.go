package types

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/types/nested"
)

// NestedValue makes a list, struct or map from its elements, fields or entries.
func NestedValue(t Type, items ...Value) Value {
	var encoded []byte
	for _, item := range items {
		encoded = item.AppendItem(encoded)
	}
	return Value{Type: t, Str: string(encoded)}
}

// Items undoes NestedValue.
func (v Value) Items() (values []Value) {
	for item := range nested.Items(v.Str) {
		values = append(values, ItemValue(v.Type.itemType(len(values)), item))
	}
	return values
}

func (t Type) itemType(i int) Type {
	if t.Kind == KindStruct {
		return t.Fields()[i].Type
	}
	return t.Element()
}

// AppendItem appends the value as an item of a nested value.
func (v Value) AppendItem(dst []byte) []byte {
	switch layout := v.Type.Layout(); {
	case v.Null, v.Type == Null:
		return nested.AppendNull(dst)
	case v.Type.IsNested():
		return nested.AppendNested(dst, v.Str)
	case v.Type == Interval:
		return AppendIntervalItem(dst, v.I128)
	case layout == LayoutString:
		return nested.AppendText(dst, v.Str)
	case layout == LayoutFloat64:
		return nested.AppendFloat(dst, v.F64)
	case layout == LayoutInt128:
		return nested.AppendInt128(dst, v.I128.Hi, v.I128.Lo)
	case layout == LayoutBool:
		return nested.AppendBool(dst, v.Bool)
	}
	return nested.AppendInt(dst, v.I64)
}

// ItemValue reads an item of type t. Text and nested values are views of it.
func ItemValue(t Type, item string) Value {
	v := Value{Type: t}
	switch layout := t.Layout(); {
	case nested.IsNull(item):
		v.Null = true
	case t.IsNested():
		v.Str = nested.Body(item)
	case t == Interval:
		v.I128 = IntervalItem(item)
	case layout == LayoutString:
		v.Str = nested.Text(item)
	case layout == LayoutFloat64:
		v.F64 = nested.Float(item)
	case layout == LayoutInt128:
		v.I128.Hi, v.I128.Lo = nested.Int128(item)
	case layout == LayoutBool:
		v.Bool = nested.Bool(item)
	default:
		v.I64 = nested.Int(item)
	}
	return v
}

// AppendIntervalItem appends a packed interval as an item of a nested value.
func AppendIntervalItem(dst []byte, v Int128) []byte {
	span := IntervalSpan(v)
	return nested.AppendInterval(dst, span.Hi, span.Lo, v.Hi)
}

// IntervalItem undoes AppendIntervalItem.
func IntervalItem(item string) Int128 {
	span, monthsAndDays := nested.Interval(item)
	return Int128{Lo: span - IntervalSpan(Int128{Hi: monthsAndDays}).Lo, Hi: monthsAndDays}
}

// AppendJSON appends the value as JSON. Finite numbers and booleans are bare, and any other scalar is a string of its
// text form. A map is an object, with the text forms of its keys.
func (v Value) AppendJSON(dst []byte) []byte {
	switch t := v.Type; {
	case v.Null:
		return append(dst, "null"...)
	case t.IsNested():
		return appendNestedJSON(dst, t, v.Str)
	case t == Variant:
		return append(dst, v.Str...)
	case t == Boolean, t.IsNumeric() && !math.IsNaN(v.F64) && !math.IsInf(v.F64, 0):
		return v.Append(dst)
	}
	return v.appendJSONString(dst)
}

func (v Value) appendJSONString(dst []byte) []byte {
	if v.Type.Layout() == LayoutString {
		return AppendJSONString(dst, v.String())
	}
	return append(v.Append(append(dst, '"')), '"')
}

func appendNestedJSON(dst []byte, t Type, value string) []byte {
	brackets := "{}"
	if t.Kind == KindList {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	for i := 0; value != ""; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		var item string
		item, value = nested.Cut(value)
		itemType := t.itemType(i)
		switch t.Kind {
		case KindStruct:
			dst = append(AppendJSONString(dst, t.Fields()[i].Name), ':')
		case KindMap:
			var key string
			key, item = nested.Entry(item)
			dst, itemType = append(ItemValue(t.Key(), key).appendJSONString(dst), ':'), t.Value()
		default: // A list's elements have no label.
		}
		dst = ItemValue(itemType, item).AppendJSON(dst)
	}
	return append(dst, brackets[1])
}

// AppendJSONString appends text in JSON's quotes.
func AppendJSONString(dst []byte, text string) []byte {
	const digits = "0123456789abcdef"
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case r < ' ':
			dst = append(dst, '\\', 'u', '0', '0', digits[r>>4], digits[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// parseNested reads JSON as a value of a nested type. A struct's fields are found by name: one that is missing is
// NULL, and other members are ignored. A list may also be written as PostgreSQL's array.
func parseNested(t Type, text string) (Value, error) {
	if trimmed := strings.TrimSpace(text); t.Kind == KindList && strings.HasPrefix(trimmed, "{") {
		return parseArray(t, trimmed)
	}
	if !json.Valid(unsafe.Slice(unsafe.StringData(text), len(text))) {
		return Value{Type: t}, ErrSyntax
	}
	return fromJSON(t, gjson.Parse(text))
}

// arrayElement matches an element of PostgreSQL's {1, "a b", NULL}, quoted or bare, and what follows it.
var arrayElement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\s*(?:"((?:[^"\\]|\\.)*)"|([^\s"\\{},][^"\\{},]*?))\s*(,|\}$)`)
})

var arrayEscapes = strings.NewReplacer(`\\`, `\`, `\`, "")

// parseArray reads an array of one dimension.
func parseArray(t Type, text string) (Value, error) {
	var elements []Value
	for rest, ended := text[1:], strings.TrimSpace(text[1:]) == "}"; !ended; {
		match := arrayElement().FindStringSubmatch(rest)
		if match == nil {
			return Value{Type: t}, ErrSyntax
		}
		element, err := TryParse(t.Element(), arrayEscapes.Replace(match[1])+match[2])
		if strings.EqualFold(match[2], "NULL") {
			element = NullOf(t.Element())
		} else if err != nil {
			return Value{Type: t}, err
		}
		elements, rest, ended = append(elements, element), rest[len(match[0]):], match[3] == "}"
	}
	return NestedValue(t, elements...), nil
}

// parseVariant reads JSON, and drops the blanks between its tokens.
func parseVariant(text string) (string, error) {
	var compact bytes.Buffer
	if !utf8.ValidString(text) || json.Compact(&compact, []byte(text)) != nil {
		return "", ErrSyntax
	}
	return compact.String(), nil
}

func fromJSON(t Type, part gjson.Result) (Value, error) {
	var encoded []byte
	var err error
	switch {
	case part.Type == gjson.Null:
		return NullOf(t), nil
	case t.Kind == KindList && part.IsArray():
		part.ForEach(func(_, element gjson.Result) bool {
			encoded, err = appendFromJSON(encoded, t.Element(), element)
			return err == nil
		})
	case t.Kind == KindMap && part.IsObject():
		encoded, err = mapFromJSON(t, part)
	case t.Kind == KindStruct && part.IsObject():
		encoded, err = structFromJSON(t, part)
	case t.IsNested():
		err = ErrSyntax
	case part.Type == gjson.String && t != Variant:
		return TryParse(t, part.Str)
	default:
		return TryParse(t, strings.TrimSpace(part.Raw))
	}
	return Value{Type: t, Str: unsafe.String(unsafe.SliceData(encoded), len(encoded))}, err
}

func appendFromJSON(dst []byte, t Type, part gjson.Result) ([]byte, error) {
	v, err := fromJSON(t, part)
	return v.AppendItem(dst), err
}

func mapFromJSON(t Type, object gjson.Result) (encoded []byte, err error) {
	seen := map[Value]bool{}
	object.ForEach(func(name, member gjson.Result) bool {
		var key Value
		if key, err = TryParse(t.Key(), name.Str); err == nil && (key.Null || seen[key]) {
			err = ErrSyntax
		}
		if seen[key] = true; err == nil {
			encoded, err = appendFromJSON(key.AppendItem(nested.AppendOpen(encoded)), t.Value(), member)
			encoded = nested.AppendClose(encoded)
		}
		return err == nil
	})
	return encoded, err
}

func structFromJSON(t Type, object gjson.Result) (encoded []byte, err error) {
	members := make([]gjson.Result, len(t.Fields()))
	object.ForEach(func(name, member gjson.Result) bool {
		if i := t.FieldIndex(name.Str); i >= 0 && (!members[i].Exists() || t.Fields()[i].Name == name.Str) {
			members[i] = member
		}
		return true
	})
	for i, f := range t.Fields() {
		if encoded, err = appendFromJSON(encoded, f.Type, members[i]); err != nil {
			break
		}
	}
	return encoded, err
}
