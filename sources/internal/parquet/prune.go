package parquet

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/prune"
)

// groupRanges is a row group as a scan's pruner sees it.
type groupRanges struct {
	columns []*tableColumn
	file    *file
	group   *format.RowGroup
	spare   vector.Vector
}

// at moves to the row group of a piece.
func (g *groupRanges) at(p piece) *groupRanges {
	g.file, g.group = p.file, p.rowGroup()
	return g
}

func (g *groupRanges) Range(column int) prune.Range {
	return g.file.recorded(g.columns[column], g.group, &g.spare)
}

func (g *groupRanges) ElementRange(column int) prune.Range {
	stored := g.file.stored(g.columns[column])
	if stored == nil || stored.leaf == nil {
		return prune.Anything
	}
	return g.file.leafRange(stored, &g.group.Chunks[stored.node.Leaf], &g.spare)
}

func (s *scan) newPruner() *prune.Pruner {
	return prune.New(&s.request, func(column int) bool { return s.columns[column].partitionKey >= 0 })
}

// recorded gives a chunk's range as the footer has it, in the table's type and without NaNs.
func (f *file) recorded(c *tableColumn, group *format.RowGroup, spare *vector.Vector) prune.Range {
	stored := f.stored(c)
	switch {
	case c.refusal != nil:
		return prune.Anything
	case c.isPosition:
		return positionRange(group)
	case stored == nil:
		if value, err := f.constant(c); err == nil {
			return prune.Only(value)
		}
		return prune.Anything
	case stored.typ == types.Null:
		return prune.Range{MayBeNull: true}
	case stored.leaf == nil || c.Type.IsNested():
		return prune.Anything
	}
	return f.leafRange(stored, &group.Chunks[stored.node.Leaf], spare)
}

// leafRange gives the range of the leaf from which a column takes its values, or the elements of its lists.
func (f *file) leafRange(stored *storedColumn, chunk *format.Chunk, spare *vector.Vector) prune.Range {
	node := stored.node
	// Writers differ on whether a NULL struct or an empty list counts among a leaf's NULLs.
	mayBeNullAbove := node.Definition > uint32(types.BoolToInt(node.Optional))
	s := prune.Range{MayBeNull: mayBeNullAbove || node.Optional && chunk.Nulls != 0}
	s.Bounded = stored.leaf.Bounds(f.footer, chunk, spare)
	if s.MayBeValue = s.Bounded || node.Definition == 0 || chunk.Nulls != chunk.Values; s.Bounded {
		s.Low, s.High = spare.Value(0), spare.Value(1)
	}
	// Bounds that the table's type would round could skip or accept rows wrongly, without any being read and checked.
	from, to := stored.leaf.Type, stored.column.Type
	if s.Bounded && to != types.Text && mayChange(from, to) {
		s.Bounded = allSurvive(s.Low, s.High, to)
	}
	return s.Cast(from, to)
}
