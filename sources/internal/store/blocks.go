package store

import (
	"cmp"
	"slices"
)

// Range is consecutive bytes of a file.
type Range struct{ Offset, Length int64 }

func (r Range) end() int64 { return r.Offset + r.Length }

// Need is what a reader will read of one file in one step, such as the chunks of a row group.
type Need struct {
	// File has its size and its version.
	File *Info
	// Content is all of the file, if that is at hand.
	Content []byte
	// Ranges are read side by side, each from its start. They are only a plan: a reader may read less, or elsewhere.
	Ranges []Range
	// Partly says that the reader will probably stop long before their ends.
	Partly bool
}

const (
	// A request takes about as long as a megabyte takes to arrive. Requests of a few megabytes come
	// near the speed of a connection, and are small enough for many to be in flight.
	mostBlockBytes  = 4 << 20
	leastBlockBytes = 64 << 10
	// partBlockBytes is the most for a need that is read only in part.
	partBlockBytes = 512 << 10
	// mostGapBytes between two ranges are fetched along with them. Stores charge for bytes too, so it is small.
	mostGapBytes = 64 << 10
)

// cut plans the requests for a need, in the order of their offsets. It merges ranges that lie close together
// while they fit in one block, and divides those that do not.
func (n *Need) cut(blockBytes int64) []*block {
	if n.Content != nil || !IsURL(n.File.Path) {
		return nil
	}
	if n.Partly {
		blockBytes = min(blockBytes, partBlockBytes)
	}
	var blocks []*block
	var last *block // It is set while it holds only whole ranges.
	var covered int64
	for _, r := range slices.SortedFunc(slices.Values(n.Ranges), func(a, b Range) int {
		return cmp.Compare(a.Offset, b.Offset)
	}) {
		// A damaged footer can give ranges that overlap, or lie outside of the file.
		start := min(max(r.Offset, covered), n.File.Size)
		end := min(max(r.end(), start), n.File.Size)
		if end == start {
			continue
		}
		if covered = end; last != nil && start-last.end() <= mostGapBytes && end-last.Offset <= blockBytes {
			last.Length = end - last.Offset
			continue
		}
		last = nil
		for at := start; at < end; at += blockBytes {
			b := &block{Range: Range{at, min(blockBytes, end-at)}, reached: float64(at-start) / float64(end-start)}
			if at > start {
				b.before = blocks[len(blocks)-1]
			}
			blocks = append(blocks, b)
		}
		if end-start <= blockBytes {
			last = blocks[len(blocks)-1]
		}
	}
	return blocks
}

// inOrderOfUse gives the blocks of a need that are worth fetching ahead. As its ranges are read side by side,
// the first blocks of all are needed before the second of any.
func (n *Need) inOrderOfUse(blocks []*block) []*block {
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return n.Partly && b.before != nil })
	slices.SortStableFunc(blocks, func(a, b *block) int { return cmp.Compare(a.reached, b.reached) })
	return blocks
}
