package types

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The limits of a nested type: how many lists, structs and maps lie inside each other, and how many types it has in
// all. The second stops a type that doubles at each level.
const (
	MaxDepth = 64
	MaxParts = 100_000
)

// Field is a field of a struct.
type Field struct {
	Name string
	Type Type
}

// children is what a nested type holds. It is interned, so that equal types have the same pointer.
type children struct {
	fields       []Field
	positional   bool
	depth, parts int
}

var internedChildren sync.Map

func intern(fields []Field, positional bool) *children {
	c := &children{fields: fields, positional: positional, depth: 1, parts: 1}
	key := strconv.AppendBool(nil, positional)
	for _, f := range fields {
		t := f.Type
		key = fmt.Appendf(key, "%q%d,%d,%d,%p", f.Name, t.Kind, t.Precision, t.Scale, t.children)
		c.depth, c.parts = max(c.depth, t.Depth()+1), min(c.parts+t.parts(), MaxParts+1)
	}
	interned, _ := internedChildren.LoadOrStore(string(key), c)
	return interned.(*children)
}

// List is the type of lists of an element.
func List(element Type) Type {
	return Type{Kind: KindList, children: intern([]Field{{Type: element}}, false)}
}

// Struct is the type of structs with these fields, in this order.
func Struct(fields ...Field) Type {
	return Type{Kind: KindStruct, children: intern(slices.Clone(fields), false)}
}

// Row is a struct whose fields were given no names. They are called f1, f2 and so on, and a cast matches them by
// position.
func Row(fieldTypes ...Type) Type {
	fields := make([]Field, len(fieldTypes))
	for i, t := range fieldTypes {
		fields[i] = Field{Name: "f" + strconv.Itoa(i+1), Type: t}
	}
	return Type{Kind: KindStruct, children: intern(fields, true)}
}

// Map is the type of maps. A map is held as a list of STRUCT(key, value), in the order in which it was written.
func Map(key, value Type) Type {
	return Type{Kind: KindMap, children: intern([]Field{{"key", key}, {"value", value}}, false)}
}

// IsNested reports whether t is a list, a struct or a map.
func (t Type) IsNested() bool { return t.children != nil }

// IsRow reports whether t is a struct that Row made.
func (t Type) IsRow() bool { return t.IsNested() && t.children.positional }

// Element is the type of a list's elements, or the struct of a map's entries.
func (t Type) Element() Type {
	if t.Kind == KindMap {
		return Type{Kind: KindStruct, children: t.children}
	}
	return t.children.fields[0].Type
}

// Key is the type of a map's keys.
func (t Type) Key() Type { return t.children.fields[0].Type }

// Value is the type of a map's values.
func (t Type) Value() Type { return t.children.fields[1].Type }

// Fields are a struct's fields, a map's key and value, or a list's element, which has no name. Other types have none.
// The slice is shared, and must not be written.
func (t Type) Fields() []Field {
	if !t.IsNested() {
		return nil
	}
	return t.children.fields
}

// FieldIndex finds a struct's field by its exact name, or else whatever its case. It gives -1 if there is none.
func (t Type) FieldIndex(name string) int {
	if i := slices.IndexFunc(t.Fields(), func(f Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Fields(), func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// Depth is how many lists, structs and maps lie inside each other in t.
func (t Type) Depth() int {
	if !t.IsNested() {
		return 0
	}
	return t.children.depth
}

func (t Type) parts() int {
	if !t.IsNested() {
		return 1
	}
	return t.children.parts
}

// CheckLimits refuses a type past MaxDepth or MaxParts. Whoever makes a type from a user's input calls it.
func (t Type) CheckLimits() error {
	switch {
	case t.Depth() > MaxDepth:
		return fmt.Errorf("lists, structs and maps are nested more than %d deep, which is the limit", MaxDepth)
	case t.parts() > MaxParts:
		return fmt.Errorf("a nested type has more than %d fields in all, which is the limit", MaxParts)
	}
	return nil
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })

// QuoteField writes a field's name as SQL does.
func QuoteField(name string) string {
	if plainName().MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func (t Type) nestedName() string {
	if t.Kind == KindList {
		return t.Element().String() + "[]"
	}
	parts := make([]string, len(t.Fields()))
	for i, f := range t.Fields() {
		if parts[i] = f.Type.String(); t.Kind == KindStruct {
			parts[i] = QuoteField(f.Name) + " " + parts[i]
		}
	}
	return kindNames[t.Kind] + "(" + strings.Join(parts, ", ") + ")"
}

// commonNested merges two nested types of one kind. Structs are matched by name, and the result has the fields of a
// and then those that only b has. A row is matched by position.
func commonNested(a, b Type) (Type, bool) {
	if b.Kind != a.Kind {
		return Null, false
	}
	byName := a.Kind == KindStruct && !a.IsRow() && !b.IsRow()
	if !byName && len(a.Fields()) != len(b.Fields()) {
		return Null, false
	}
	if a.IsRow() {
		a, b = b, a
	}
	fields := slices.Clone(a.Fields())
	for i, f := range b.Fields() {
		if byName {
			i = a.PartnerIndex(b, i)
		}
		if i < 0 {
			fields = append(fields, f)
			continue
		}
		common, ok := Common(fields[i].Type, f.Type)
		if !ok {
			return Null, false
		}
		fields[i].Type = common
	}
	return Type{Kind: a.Kind, children: intern(fields, a.IsRow())}, true
}

// PartnerIndex finds the field of struct t that has the name of field i of another struct, or gives -1. Case is
// ignored, unless the field so found has a partner of its exact name.
func (t Type) PartnerIndex(other Type, i int) int {
	name := other.Fields()[i].Name
	if i < len(t.Fields()) && t.Fields()[i].Name == name {
		return i
	}
	partner := t.FieldIndex(name)
	if partner < 0 || other.FieldIndex(t.Fields()[partner].Name) != i {
		return -1
	}
	return partner
}
