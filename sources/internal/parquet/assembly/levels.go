package assembly

import (
	"bytes"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// none stands in a list of slots or entries for a NULL that has no place in the file, such as an element past the end.
const none = -1

// slotLevels says which entries begin a slot of a node: those that repeat no list inside it, and lie in an element of
// the innermost list around it.
func slotLevels(s *format.Shape) (mostRepetition, leastDefinition uint32) {
	if n := len(s.Elements); n > 0 {
		return uint32(n), s.Elements[n-1]
	}
	return 0, 0
}

// locate sets n.entries to the guide's first entry of each of the given slots.
func (n *node) locate(slots []int32) {
	if n.guide.SlotsAreEntries(n.Shape.Elements) {
		n.entries = slots
		return
	}
	repetitions := n.guide.Repetition
	definitions := n.guide.Definition[:len(repetitions)]
	most, least := slotLevels(n.Shape)
	// The first place is for none. An entry that begins no slot is overwritten by the next.
	n.starts = vector.Resize(n.starts, len(repetitions)+2)
	starts, count := n.starts, 1
	starts[0] = none
	for i, repetition := range repetitions {
		starts[count] = int32(i)
		count += types.BoolToInt(repetition <= most) & types.BoolToInt(definitions[i] >= least)
	}
	n.located = vector.Resize(n.located, len(slots))
	entries := n.located
	for i, slot := range slots {
		entries[i] = starts[slot+1]
	}
	n.entries = entries
}

// findElements sets n.offsets. The elements of the list in slot s are the child's slots from offsets[s+1] up to
// offsets[s+2], so none has no elements.
func (n *node) findElements() {
	// Several parts of one list often have the same guide, and then the same offsets.
	key := listKey{n.Shape, n.guide}
	if n.offsets = n.reader.offsets[key]; n.offsets != nil {
		return
	}
	repetitions := n.guide.Repetition
	definitions := n.guide.Definition[:len(repetitions)]
	most, least := slotLevels(n.Shape)
	mostInside, leastInside := slotLevels(n.Shape.Children[0])
	n.ownOffsets = vector.Resize(n.ownOffsets, len(repetitions)+2)
	offsets, count, elements := n.ownOffsets, 1, 0
	n.offsets, n.reader.offsets[key] = offsets, offsets
	offsets[0] = 0
	for i, repetition := range repetitions {
		offsets[count] = int32(elements)
		count += types.BoolToInt(repetition <= most) & types.BoolToInt(definitions[i] >= least)
		elements += types.BoolToInt(repetition <= mostInside) & types.BoolToInt(definitions[i] >= leastInside)
	}
	offsets[count] = int32(elements)
}

// listElements sets n.wanted to the child's slots for all elements of the lists in the given slots.
func (n *node) listElements(slots []int32) {
	const stride = 4
	n.wanted = vector.Resize(n.wanted, len(n.guide.Repetition)+stride)
	wanted, offsets, count := n.wanted, n.offsets, 0
	for _, slot := range slots {
		first, end := offsets[slot+1], offsets[slot+2]
		// Most lists are short, and writing past their end costs less than a mispredicted loop.
		for at, next := count, first; ; at, next = at+stride, next+stride {
			*(*[stride]int32)(wanted[at:]) = [stride]int32{next, next + 1, next + 2, next + 3}
			if next+stride >= end {
				break
			}
		}
		count += int(end - first)
	}
	n.wanted = wanted[:count]
}

func hasNone(slots []int32) bool {
	all := int32(0)
	for _, slot := range slots {
		all |= slot
	}
	return all < 0
}

// markNulls makes those rows of n.out NULL whose slot is none, or is not defined as far as the node.
func (n *node) markNulls(slots []int32) {
	if n.guide.LeastDefinition < n.Shape.Present || hasNone(slots) {
		n.locate(slots)
		n.markEntries()
	}
}

// markEntries is markNulls for slots that have been located.
func (n *node) markEntries() {
	definitions, present := n.guide.Definition, n.Shape.Present
	for first := 0; first < len(n.entries); first += 64 {
		var nulls uint64
		for i, entry := range n.entries[first:min(first+64, len(n.entries))] {
			isNull := types.BoolToInt(entry == none) | types.BoolToInt(definitions[entry&^(entry>>31)] < present)
			nulls |= uint64(isNull) << (i & 63)
		}
		if nulls != 0 {
			n.out.Validity()[first>>6] &^= nulls
		}
	}
}

// checkAgreement demands that two leaves describe the same lists and NULLs from the top down to a node above both.
// Then each node there has the same slots, whichever leaf is asked.
func checkAgreement(a, b *column.Stripe, above *format.Shape) error {
	same := func(x, y []uint32) bool { return bytes.Equal(memory.Bytes(x), memory.Bytes(y)) }
	allPresent := min(a.LeastDefinition, b.LeastDefinition) >= above.Present
	if a == b || same(a.Repetition, b.Repetition) && (allPresent || same(a.Definition, b.Definition)) {
		return nil
	}
	most, _ := slotLevels(above)
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		for i < len(a.Repetition) && a.Repetition[i] > most {
			i++
		}
		for j < len(b.Repetition) && b.Repetition[j] > most {
			j++
		}
		switch aEnds, bEnds := i == len(a.Repetition), j == len(b.Repetition); {
		case aEnds && bEnds:
			return nil
		case aEnds, bEnds, a.Repetition[i] != b.Repetition[j],
			min(a.Definition[i], above.Present) != min(b.Definition[j], above.Present):
			return column.ErrLevels
		}
	}
}
