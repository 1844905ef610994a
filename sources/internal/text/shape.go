package text

import "strings"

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

func (s *shape) elements() *shape {
	if s.element == nil {
		s.element = &shape{}
	}
	return s.element
}

// addJSON takes a value that has been checked. Place is that of its record.
func (s *shape) addJSON(value string, o *Options, place example, depth int) {
	c := word
	switch value[0] {
	case 'n':
		return
	case 't', 'f':
		c = boolean
	case '"':
		// A string stays text, unless it is a date or a time.
		if text := value[1 : len(value)-1]; o.hasPatterns() && s.addFormatted(unescape(value), o) {
			c = moment
		} else if text != "" && isDigit(text[0]) {
			c = s.addTemporal(text, false)
		}
	case '[':
		if c = list; depth == mostShapeDepth {
			s.giveUp()
		}
		for rest := value[1:]; !s.irregular; {
			var element string
			if element, rest = cutElement(rest); element == "" {
				break
			}
			s.elements().addJSON(element, o, place, depth+1)
		}
	case '{':
		c = object
		s.addMembers(value, o, place, depth)
	default:
		if c = number; !s.addPlainNumber(value, 1) {
			c = s.addNumber(value)
		}
	}
	s.bytes += int64(len(value))
	if _, isFirst := s.count(c); isFirst {
		s.note(c, value, place.file, place.offset)
	}
}

func (s *shape) addMembers(value string, o *Options, place example, depth int) {
	serial := s.counts[object] + 1
	for rest, i := value[1:], 0; !s.irregular; i++ {
		var key, member string
		if key, member, rest = cutMember(rest); member == "" {
			return
		}
		var f *shape
		if i < len(s.fields) && s.fields[i].key == key {
			f = s.fields[i]
		} else {
			f = s.field(key)
		}
		// A struct would hold only one value of a key that comes twice.
		if f.owner == serial || len(s.fields) > mostFields || depth == mostShapeDepth {
			s.giveUp()
			return
		}
		f.owner = serial
		f.addJSON(member, o, place, depth+1)
	}
}
