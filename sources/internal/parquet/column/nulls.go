package column

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// A page holds no value for a NULL. So a window is read in two steps: the values that are present go to its start, and
// are then spread, from the last to the first, over the rows whose validity bits are set.

// readLevels marks the NULLs among count rows, and counts the others. With keepLevels,
// it leaves the rows' levels in r.definition.
func (r *Reader) readLevels(at, count int) (present int, err error) {
	defined, levels := r.leaf.node.Definition, r.definition[at:at+count]
	if r.keepLevels && defined == 0 {
		clear(levels)
	}
	if defined == 0 || !r.keepLevels && r.definitions.SkipRepeats(defined, count) {
		return count, nil
	}
	w := &r.window
	if w.Valid == nil {
		r.validity = vector.AllSet(r.validity, w.Rows)
	}
	if defined == 1 && !r.keepLevels { // The levels are the validity bits.
		present, err = r.definitions.ReadBits(r.validity, at, count)
	} else if err = r.definitions.Read(levels); err != nil || r.onlyLevels {
		return 0, err
	} else if present = countEqual(levels, defined); present < count {
		markNulls(r.validity, at, levels, defined)
	}
	if present < count {
		w.Valid = r.validity
	}
	return present, err
}

// skipLevels passes over n rows, and counts those that are not NULL.
func (r *Reader) skipLevels(n int) (present int, err error) {
	defined := r.leaf.node.Definition
	switch {
	case defined == 0 || r.definitions.SkipRepeats(defined, n):
		return n, nil
	case defined == 1:
		r.validity = vector.Resize(r.validity, vector.Words(n))
		return r.definitions.ReadBits(r.validity, 0, n)
	}
	r.definition = vector.Resize(r.definition, n)
	err = r.definitions.Read(r.definition)
	return countEqual(r.definition, defined), err
}

func markNulls(valid []uint64, at int, levels []uint32, defined uint32) {
	for len(levels) > 0 {
		n := min(len(levels), 64-at&63)
		var nulls uint64
		for i, level := range levels[:n] {
			nulls |= uint64(types.BoolToInt(level != defined)) << (i & 63)
		}
		valid[at>>6] &^= nulls << (at & 63)
		at, levels = at+n, levels[n:]
	}
}

func countEqual(levels []uint32, level uint32) (n int) {
	for _, l := range levels {
		n += types.BoolToInt(l == level)
	}
	return n
}

// spreading is the state of a spread. The rows from end on are done, and the values that are left lie before from.
type spreading struct {
	valid     []uint64
	from, end int
}

// spreadDownTo goes on as far as the row first, and puts null in the rows that are not valid.
func spreadDownTo[T any](s *spreading, values []T, first int, null T) {
	valid, from, row := s.valid, s.from, s.end-1
	for ; row >= max(from, first); row-- {
		// The value is chosen by index, because a branch on the bit would often be mispredicted.
		isPresent := int(valid[row>>6] >> (row & 63) & 1)
		from -= isPresent
		choice := [2]T{null, values[from]}
		values[row] = choice[isPresent]
	}
	s.from, s.end = from, row+1
}

// spreadValues spreads the values that were just read for count rows of the window.
func (r *Reader) spreadValues(at, count, present int) {
	s := spreading{valid: r.validity, from: at + present, end: at + count}
	switch v := &r.own; v.Layout {
	case types.LayoutInt64:
		spreadNumbers(&s, v.I64, at, 0)
	case types.LayoutFloat64:
		spreadNumbers(&s, v.F64, at, 0)
	case types.LayoutInt128:
		spreadDownTo(&s, v.I128, at, types.Int128{})
	case types.LayoutBool:
		spreadDownTo(&s, v.Bool, at, false)
	case types.LayoutString:
		spreadDownTo(&s, v.Str, at, "")
	}
}
