// Package variant turns Parquet's VARIANT values into JSON.
//
// A variant is binary: a value whose objects number their keys, and metadata that lists the keys. A writer may also
// shred it, and keep whatever fits a schema of its choice in ordinary columns. The JSON is the same either way, with
// an object's members in the order of their keys, so that equal values have equal text.
package variant

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/sources/internal/parquet/page"
)

// MaxDepth is how many arrays and objects may lie inside each other in one value.
const MaxDepth = 1000

var (
	errDamaged   = errors.New("a variant is damaged")
	errShredding = errors.New("its variant is not stored as the format prescribes")
	errTooDeep   = fmt.Errorf("a variant is nested more than %d deep, which is the limit", MaxDepth)
)

// shredding is the schema of a typed_value: a scalar, an array or an object.
type shredding struct {
	typ types.Type
	// An array has one field, its element.
	fields []field
}

// field is a group of value and typed_value, either of which may be left out.
type field struct {
	name         string
	value, typed int
	shredding    shredding
}

func shreddingOf(t types.Type) (s shredding, err error) {
	s.typ = t
	for _, f := range t.Fields() {
		made := field{name: f.Name, value: f.Type.FieldIndex("value"), typed: f.Type.FieldIndex("typed_value")}
		switch parts := f.Type.Fields(); {
		case made.value < 0 && made.typed < 0, made.value >= 0 && !isBytes(parts[made.value].Type):
			return s, errShredding
		case made.typed >= 0:
			if made.shredding, err = shreddingOf(parts[made.typed].Type); err != nil {
				return s, err
			}
		}
		s.fields = append(s.fields, made)
	}
	return s, nil
}

func isBytes(t types.Type) bool { return t == types.Blob || t == types.Text }

// Decoder writes the JSON of one column's variants.
type Decoder struct {
	// JSON is what has been appended since Reset.
	JSON []byte
	// Only, if set, is the one member that is written of an outermost object.
	Only *string

	buffer    *page.Buffer
	shredding shredding
	keys      dictionary
	// members is a stack, with those of each object that is being written.
	members []member
	// unread is how many bytes the binary values may still take. Offsets that overlap could otherwise make a few
	// bytes stand for more JSON than any memory holds.
	unread int
	err    error
}

// member is a key with a binary value, a shredded one, or both. What it does not have is "" or NULL.
type member struct {
	key, value, typed string
	shredding         *shredding
}

// NewDecoder makes a decoder for columns of these types, which keeps its JSON in buffer.
func NewDecoder(metadata, value, typed types.Type, buffer *page.Buffer) (*Decoder, error) {
	if !isBytes(metadata) || !isBytes(value) {
		return nil, errShredding
	}
	s, err := shreddingOf(typed)
	return &Decoder{buffer: buffer, shredding: s}, err
}

// Reset empties JSON.
func (d *Decoder) Reset() { d.JSON = d.buffer.Bytes[:0] }

// Append adds a variant to JSON. Value is empty if it is NULL, and typed is an item of package nested.
func (d *Decoder) Append(metadata, value, typed string) error {
	d.err, d.unread, d.members = nil, len(value), d.members[:0]
	d.readKeys(metadata)
	d.write(member{value: value, typed: typed, shredding: &d.shredding}, 0)
	return d.err
}

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// room makes sure that JSON has room for a scalar or a key of so many bytes, however they are escaped.
func (d *Decoder) room(bytes int) bool {
	const longestEscape, longestScalar = 6, 64
	if need := len(d.JSON) + longestEscape*bytes + longestScalar; need > cap(d.JSON) && d.err == nil {
		if d.err = d.buffer.Reserve(need+len(d.JSON)/2, d.JSON); d.err == nil {
			d.JSON = d.buffer.Bytes[:len(d.JSON)]
		}
	}
	return d.err == nil
}

func (d *Decoder) writeRaw(text string) {
	if d.room(0) {
		d.JSON = append(d.JSON, text...)
	}
}

func (d *Decoder) writeScalar(v types.Value) {
	switch {
	case !d.room(len(v.Str)):
	case v.Type == types.Text:
		d.JSON = types.AppendJSONString(d.JSON, v.Str)
	default:
		d.JSON = v.AppendJSON(d.JSON)
	}
}

func (d *Decoder) write(m member, depth int) {
	switch {
	case d.err != nil:
	case depth > MaxDepth:
		d.fail(errTooDeep)
	case nested.IsNull(m.typed) && m.value == "":
		d.writeRaw("null")
	case nested.IsNull(m.typed):
		d.writeBinary(m.value, depth)
	case m.shredding.typ.Kind == types.KindStruct:
		d.writeShreddedObject(m, depth)
	case m.shredding.typ.Kind == types.KindList:
		d.writeRaw("[")
		for rest := nested.Body(m.typed); rest != ""; {
			var element string
			element, rest = nested.Cut(rest)
			if d.write(d.shredded(&m.shredding.fields[0], element), depth+1); rest != "" {
				d.writeRaw(",")
			}
		}
		d.writeRaw("]")
	default:
		d.writeScalar(types.ItemValue(m.shredding.typ, m.typed))
	}
}

// shredded reads the item of a group of value and typed_value.
func (d *Decoder) shredded(f *field, item string) member {
	m := member{key: f.name, typed: nested.Null, shredding: &f.shredding}
	if nested.IsNull(item) {
		return m
	}
	if f.typed >= 0 {
		m.typed = nested.At(nested.Body(item), f.typed)
	}
	if f.value >= 0 {
		if value := nested.At(nested.Body(item), f.value); !nested.IsNull(value) {
			m.value = nested.Text(value)
			d.unread += len(m.value)
		}
	}
	return m
}

// writeShreddedObject writes the shredded members that are not missing, and those that stayed in the binary value.
func (d *Decoder) writeShreddedObject(object member, depth int) {
	first, rest := len(d.members), nested.Body(object.typed)
	for i := range object.shredding.fields {
		var item string
		item, rest = nested.Cut(rest)
		if m := d.shredded(&object.shredding.fields[i], item); m.value != "" || !nested.IsNull(m.typed) {
			d.members = append(d.members, m)
		}
	}
	if object.value != "" {
		d.pushMembers(object.value)
	}
	d.writeMembers(first, depth)
}

// writeMembers writes the stack from first on as an object, and pops it. Of equal keys the first counts.
func (d *Decoder) writeMembers(first, depth int) {
	members := d.members[first:]
	if depth == 0 && d.Only != nil {
		members = slices.DeleteFunc(members, func(m member) bool { return m.key != *d.Only })
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	d.writeRaw("{")
	for i, m := range members {
		if i > 0 && m.key == members[i-1].key {
			continue
		}
		if i > 0 {
			d.writeRaw(",")
		}
		d.writeScalar(types.TextValue(m.key))
		d.writeRaw(":")
		d.write(m, depth+1)
	}
	d.writeRaw("}")
	d.members = d.members[:first]
}
