package export

// Parquet stores a nested column leaf by leaf, as in Dremel. A leaf has a slot for each of its values, and one for each
// place where the path to it ends early, at a NULL or an empty list. A slot's definition level counts the optional and
// repeated nodes on the path that are present. Its repetition level is the depth of the list that it continues, or 0 at
// the start of a row.
//
// The levels are made a step of the path at a time, for a whole batch: there is first a slot for each row, and a list
// replaces its slot by one for each element.

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/internal/parquetfile"
	"github.com/daftui/daftui/internal/types"
)

// levels are those of one column chunk.
type levels struct {
	path []step
	// present is the definition level of a value, and depth the greatest repetition level.
	present, depth uint32
	// There are no repetitions if depth is 0.
	definitions, repetitions []uint32

	slots, expanded []slot
	rows            []int32
}

type slot struct {
	// row is the slot's place in the array that the path has reached, or ended.
	row                    int32
	definition, repetition uint16
}

const ended = -1

func (l *levels) reset(leaf *parquetLeaf) {
	l.path, l.present, l.depth = leaf.path, 1, 0
	for _, s := range leaf.path {
		l.present += uint32(types.BoolToInt(s.repeated) + types.BoolToInt(!s.required))
		l.depth += uint32(types.BoolToInt(s.repeated))
	}
	l.definitions, l.repetitions = l.definitions[:0], l.repetitions[:0]
}

// add appends the levels of a batch's column. It gives the leaf's array, and lends the rows of it that are stored.
func (l *levels) add(column arrow.Array) (leaf arrow.Array, rows []int32) {
	l.slots = slices.Grow(l.slots[:0], column.Len())[:column.Len()]
	for row := range l.slots {
		l.slots[row] = slot{row: int32(row), definition: 1}
	}
	l.endAtNulls(column)
	var depth uint16
	for _, s := range l.path {
		if s.repeated {
			depth++
			l.expand(column.(array.ListLike), depth)
		}
		if column = childOf(column, s); !s.required {
			for i := range l.slots {
				l.slots[i].definition += uint16(types.BoolToInt(l.slots[i].row != ended))
			}
			l.endAtNulls(column)
		}
	}
	first, count := len(l.definitions), 0
	l.definitions = slices.Grow(l.definitions, len(l.slots))[:first+len(l.slots)]
	l.rows = slices.Grow(l.rows[:0], len(l.slots))[:len(l.slots)]
	for i, s := range l.slots {
		l.definitions[first+i], l.rows[count] = uint32(s.definition), s.row
		count += types.BoolToInt(s.row != ended)
	}
	for i := 0; depth > 0 && i < len(l.slots); i++ {
		l.repetitions = append(l.repetitions, uint32(l.slots[i].repetition))
	}
	return column, l.rows[:count]
}

func childOf(column arrow.Array, s step) arrow.Array {
	if s.repeated {
		return column.(array.ListLike).ListValues()
	}
	return column.(*array.Struct).Field(s.field)
}

// endAtNulls ends the slots whose value is NULL, and takes back the level that they were given for it.
func (l *levels) endAtNulls(column arrow.Array) {
	if !mayHaveNulls(column) {
		return
	}
	isNull := NullTest(column)
	for i, s := range l.slots {
		if s.row != ended && isNull(int(s.row)) {
			l.slots[i] = slot{ended, s.definition - 1, s.repetition}
		}
	}
}

func (l *levels) expand(lists array.ListLike, depth uint16) {
	out := l.expanded[:0]
	for _, s := range l.slots {
		var start, end int64
		if s.row != ended {
			start, end = lists.ValueOffsets(int(s.row))
		}
		if start == end {
			out = append(out, slot{ended, s.definition, s.repetition})
		}
		for ; start < end; start++ {
			out = append(out, slot{int32(start), s.definition + 1, s.repetition})
			s.repetition = depth
		}
	}
	l.slots, l.expanded = out, l.slots
}

func (l *levels) continuesRow(slot int) bool { return l.depth > 0 && l.repetitions[slot] != 0 }

// append writes the levels of a page's slots.
func (l *levels) append(dst []byte, start, end int) []byte {
	if l.depth > 0 {
		dst = appendLevels(dst, l.repetitions[start:end], l.depth)
	}
	return appendLevels(dst, l.definitions[start:end], l.present)
}

func appendLevels(dst []byte, levels []uint32, greatest uint32) []byte {
	start := len(dst) + 4
	if dst = append(dst, 0, 0, 0, 0); slices.Equal(levels[1:], levels[:len(levels)-1]) {
		// At types.MaxDepth, a level still fits a byte.
		dst = append(binary.AppendUvarint(dst, uint64(len(levels))<<1), byte(levels[0]))
	} else {
		dst = parquetfile.AppendRun(dst, levels, bits.Len32(greatest))
	}
	binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}
