package assembly

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// keyMatcher finds a key among those of a window's maps.
type keyMatcher struct {
	// matches has a 1 for each key that is the wanted one, and byCode for each such value of dictionary.
	matches, byCode []uint8
	dictionary      *vector.Dictionary
}

func (n *node) readLookup(slots []int32) (*vector.Vector, error) {
	if err := n.checkChild(n.children[1]); err != nil {
		return nil, err
	}
	n.findElements()
	n.listElements(slots)
	if err := n.keys.match(n.children[0], n.wanted, n.Argument); err != nil {
		return nil, err
	}
	n.located = vector.Resize(n.located, len(slots))
	found, offsets, matches := n.located, n.offsets, n.keys.matches
	for i, slot := range slots {
		first, count := offsets[slot+1], offsets[slot+2]-offsets[slot+1]
		found[i] = none
		for place, isMatch := range matches[:count] {
			if isMatch != 0 {
				found[i] = first + int32(place)
				break
			}
		}
		matches = matches[count:]
	}
	return n.children[1].read(found)
}

// match sets m.matches for the keys in the given slots. Those that are coded are compared once for each dictionary.
func (m *keyMatcher) match(keys *node, slots []int32, wanted types.Value) error {
	if keys.Op != Leaf || keys.guide.Values.Codes == nil {
		values, err := keys.read(slots)
		if err == nil {
			m.matches = equalTo(m.matches, values, wanted)
		}
		return err
	}
	if err := keys.prepare(len(slots)); err != nil {
		return err
	}
	w := keys.guide.Values
	if m.dictionary != w.Dictionary {
		m.dictionary, m.byCode = w.Dictionary, equalTo(m.byCode, w.Values, wanted)
	}
	keys.locate(slots)
	m.matches = vector.Resize(m.matches, len(slots))
	matches, byCode, codes := m.matches, m.byCode, w.Codes
	for i, entry := range keys.entries {
		matches[i] = byCode[codes[entry]]
	}
	return nil
}

// equalTo gives, in out's storage, a 1 for each row that equals a value of text or of int64s.
func equalTo(out []uint8, v *vector.Vector, wanted types.Value) []uint8 {
	if out = vector.Resize(out, v.Len()); v.Layout == types.LayoutString {
		markEqual(out, v, v.Str, wanted.Str)
	} else {
		markEqual(out, v, v.I64, wanted.I64)
	}
	return out
}

func markEqual[T comparable](out []uint8, v *vector.Vector, values []T, wanted T) {
	for i, value := range values {
		out[i] = uint8(types.BoolToInt(value == wanted && !v.IsNull(i)))
	}
}
