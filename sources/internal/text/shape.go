package text

import (
	"strings"

	"github.com/daftui/daftui/internal/types"
)

const (
	// mostFields is the most keys that objects may have in all and be a struct. More are data, such as ids.
	mostFields = 1000
	// mostShapeDepth stays below the limit of a nested type. What lies deeper is kept as JSON.
	mostShapeDepth = 32
)

// shape is what the values of a column, or of one place in nested values, have shown.
type shape struct {
	evidence
	// key identifies it among its parent's fields.
	key, name  string
	unsurveyed bool
	// distinct is kept only for a column.
	distinct fewValues
	// byDelimiter has a CSV column's signs in the files of each delimiter.
	byDelimiter map[byte]signs

	fields  []*shape
	byKey   map[string]*shape
	element *shape
	// irregular says that no struct or list can hold the values.
	irregular bool
	// owner is the last of its parent's objects that had it.
	owner int64
}

func (s *shape) field(key string) *shape {
	found := s.byKey[key]
	if found == nil {
		if s.byKey == nil {
			s.byKey = map[string]*shape{}
		}
		key = strings.Clone(key)
		found = &shape{key: key, name: key}
		s.byKey[key], s.fields = found, append(s.fields, found)
	}
	return found
}

func (s *shape) giveUp() { s.irregular, s.fields, s.byKey, s.element = true, nil, nil, nil }

func (s *shape) mergeFields(other *shape) {
	for _, theirs := range other.fields {
		known := len(s.fields)
		own := s.field(theirs.key)
		if len(s.fields) > known {
			own.name, own.unsurveyed = theirs.name, theirs.unsurveyed
		}
		own.merge(theirs)
	}
}

func (s *shape) merge(other *shape) {
	s.evidence.merge(&other.evidence)
	s.distinct.merge(&other.distinct)
	if s.mergeFields(other); other.element != nil {
		s.elements().merge(other.element)
	}
	if s.irregular || other.irregular || len(s.fields) > mostFields {
		s.giveUp()
	}
}

func (s *shape) noteSigns(delimiter byte, found signs) {
	if found == 0 {
		return
	}
	if s.byDelimiter == nil {
		s.byDelimiter = map[byte]signs{}
	}
	s.byDelimiter[delimiter] |= found
}

func (s *shape) elements() *shape {
	if s.element == nil {
		s.element = &shape{}
	}
	return s.element
}

// addJSON takes the value at an offset of a text that has been checked, and gives the offset after it.
// Place is that of its record.
func (s *shape) addJSON(text string, at int, o *Options, place *example, depth int) (end int) {
	c := word
	switch text[at] {
	case 'n':
		return at + len("null")
	case 't', 'f':
		c, end = boolean, passValue(text, at, 0)
	case '"':
		// A string stays text, unless it is a date or a time.
		if end = passString(text, at); o.hasPatterns() && s.addFormatted(unescape(text[at:end]), o) {
			c = moment
		} else if types.IsDigit(text[at+1]) {
			c = s.addTemporal(text[at+1:end-1], false)
		}
	case '[':
		c, end = list, s.addElements(text, at, o, place, depth)
	case '{':
		c, end = object, s.addMembers(text, at, o, place, depth)
	default:
		if c, end = number, passValue(text, at, 0); !s.addPlainNumber(text[at:end], 1) {
			c = s.addNumber(text[at:end])
		}
	}
	s.bytes += int64(end - at)
	if _, isFirst := s.count(c); isFirst {
		s.note(c, text[at:end], place.file, place.offset)
	}
	return end
}

func (s *shape) addElements(text string, start int, o *Options, place *example, depth int) int {
	if s.irregular || depth == mostShapeDepth {
		s.giveUp()
		return passValue(text, start, 0)
	}
	at := nextItem(text, start+1)
	for text[at] != ']' {
		at = nextItem(text, s.elements().addJSON(text, at, o, place, depth+1))
	}
	return at + 1
}

func (s *shape) addMembers(text string, start int, o *Options, place *example, depth int) int {
	serial, at := s.counts[object]+1, nextItem(text, start+1)
	for i := 0; !s.irregular && text[at] != '}'; i++ {
		key, value := memberAt(text, at)
		var f *shape
		if i < len(s.fields) && s.fields[i].key == key {
			f = s.fields[i]
		} else {
			f = s.field(key)
		}
		// A struct would hold only one value of a key that comes twice.
		if f.owner == serial || len(s.fields) > mostFields || depth == mostShapeDepth {
			s.giveUp()
			break
		}
		f.owner, at = serial, nextItem(text, f.addJSON(text, value, o, place, depth+1))
	}
	if s.irregular {
		return passValue(text, start, 0)
	}
	return at + 1
}
