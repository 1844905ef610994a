package aggregate

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func newAccumulator(account *memory.Account, s state) accumulator {
	layout := s.input.Layout()
	switch {
	case s.kind == countState || s.kind == totalState:
		return &counter{column[int64]{account: account}, s.kind == totalState}
	case (s.kind == momentsState || s.kind == mergedMomentsState) && len(s.columns()) == singleMomentColumns:
		return &spreadSums{column[spread]{account: account}}
	case s.kind == momentsState || s.kind == mergedMomentsState:
		return &momentSums{column[moments]{account: account}}
	case s.kind == compensatedState:
		return &compensatedSums{newNullable[compensated](account)}
	case s.kind == sketchState || s.kind == mergedSketchState:
		return &sketches{texts: newTexts(account), merges: s.kind == mergedSketchState}
	case s.kind == sumState && layout == types.LayoutFloat64:
		return &floatSum{newNullable[float64](account)}
	case s.kind == sumState && s.input != types.Interval:
		return &exactSum{newNullable[types.Int128](account)}
	case s.kind == collectionState:
		return &collection{newTexts(account)}
	case layout == types.LayoutString && s.kind == anyState:
		return &firstText{newTexts(account)}
	case layout == types.LayoutString:
		return newTextExtreme(account, s.kind == maxState)
	case layout == types.LayoutInt64 && (s.kind == minState || s.kind == maxState):
		return &integerExtreme{newNullable[int64](account), s.kind == maxState}
	}
	return newFolded(account, s)
}

// column is a value for each group.
type column[T any] struct {
	account *memory.Account
	values  []T
}

func (c *column[T]) grow(capacity int) error { return operator.Regrow(c.account, &c.values, capacity) }
func (c *column[T]) clear(n int)             { clear(c.values[:n]) }
func (c *column[T]) free()                   { operator.Release(c.account, &c.values) }

func (c *column[T]) bytesAt(capacity int) int64 {
	var zero T
	return int64(capacity) * int64(unsafe.Sizeof(zero))
}

// nullable is a column that is NULL for a group without values. Until the first
// NULL comes, every group has a value, and nothing needs to be tracked.
type nullable[T any] struct {
	column[T]
	seen     column[bool]
	tracking bool
}

func newNullable[T any](account *memory.Account) nullable[T] {
	return nullable[T]{column: column[T]{account: account}, seen: column[bool]{account: account}}
}

func (c *nullable[T]) grow(capacity int) error {
	if c.tracking {
		if err := c.seen.grow(capacity); err != nil {
			return err
		}
	}
	return c.column.grow(capacity)
}

func (c *nullable[T]) bytesAt(capacity int) int64 {
	return c.column.bytesAt(capacity) + int64(capacity)
}

func (c *nullable[T]) clear(n int) {
	c.column.clear(n)
	if c.tracking {
		c.seen.clear(n)
	}
}

func (c *nullable[T]) free() {
	c.column.free()
	c.seen.free()
	c.tracking = false
}

// track notes which groups get a value from a batch.
func (c *nullable[T]) track(rows *assignment, input *vector.Vector) error {
	if !c.tracking {
		if kernel.CountNulls(input) == 0 {
			return nil
		}
		if err := c.seen.grow(len(c.values)); err != nil {
			return err
		}
		c.tracking = true
		kernel.AllTrue(c.seen.values, rows.before)
	}
	seen, ids := c.seen.values, rows.ids
	if input.Valid == nil {
		for ; len(ids) >= 4; ids = ids[4:] {
			first, second, third, fourth := ids[0], ids[1], ids[2], ids[3]
			seen[first], seen[second], seen[third], seen[fourth] = true, true, true, true
		}
		for _, id := range ids {
			seen[id] = true
		}
		return nil
	}
	if rows.members != nil { // Each of a few groups soon has a value, and then needs no more looking at.
		for id, members := range rows.members {
			seen[id] = seen[id] || slices.ContainsFunc(members, func(row int32) bool { return !input.IsNull(int(row)) })
		}
		return nil
	}
	for w, word := range input.Valid[:vector.Words(len(ids))] {
		part := ids[w<<6 : min(w<<6+64, len(ids))]
		for word &= 1<<len(part) - 1; word != 0; {
			// Two rows at a time, which may be the same.
			low, high := bits.TrailingZeros64(word), bits.Len64(word)-1
			first, last := part[low], part[high]
			seen[first], seen[last] = true, true
			word &= (word - 1) &^ (1 << (high & 63))
		}
	}
	return nil
}

func (c *nullable[T]) emitNulls(out *vector.Vector, first, n int) {
	if !c.tracking {
		return
	}
	for i, seen := range c.seen.values[first : first+n] {
		if !seen {
			out.SetNull(i)
		}
	}
}

// counter counts rows or values, or adds up counts.
type counter struct {
	column[int64]
	merges bool
}

func (c *counter) add(rows *assignment, inputs []*vector.Vector) error {
	counts := c.values
	switch {
	case c.merges:
		for row, count := range inputs[0].I64[:len(rows.ids)] {
			counts[rows.ids[row]] += count
		}
	case len(inputs) > 0 && inputs[0].Valid != nil:
		valid := inputs[0].Valid
		for row, id := range rows.ids {
			counts[id] += int64(valid[row>>6] >> (row & 63) & 1)
		}
	case rows.members != nil:
		for id, members := range rows.members {
			counts[id] += int64(len(members))
		}
	default:
		kernel.CountEach(counts, rows.ids)
	}
	return nil
}

func (c *counter) emit(out []*vector.Vector, first, n int) { copy(out[0].I64, c.values[first:first+n]) }
