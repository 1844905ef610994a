package window

import (
	"errors"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

// edge gives one end of the current row's frame, within its partition. It must be called for every row.
type edge func() int64

// pieces are a frame's rows: those before what it excludes, the current row if
// only its peers are excluded, and those after. Without EXCLUDE, the first is all.
type pieces [3]span

func newFrame(spec *Spec, c *call, at *place) (func() pieces, error) {
	start, err := newEdge(spec, c.Frame.Unit, c.Frame.Start, c.start, false, at)
	if err != nil {
		return nil, err
	}
	end, err := newEdge(spec, c.Frame.Unit, c.Frame.End, c.end, true, at)
	return func() pieces {
		first := start()
		whole := span{first, max(first, end())}
		if c.Frame.Exclude == expr.ExcludeNothing {
			return pieces{whole}
		}
		return cut(whole, c.Frame.Exclude, at)
	}, err
}

func cut(whole span, exclude expr.Exclusion, at *place) pieces {
	inside := func(row int64) int64 { return min(max(row, whole.start), whole.end) }
	own := span{inside(at.row), inside(at.row + 1)}
	hole := span{inside(at.peers.start), inside(at.peers.end)}
	if exclude == expr.ExcludeCurrentRow {
		hole = own
	}
	if exclude != expr.ExcludeTies {
		own = span{}
	}
	return pieces{{whole.start, hole.start}, own, {hole.end, whole.end}}
}

func newEdge(spec *Spec, unit expr.FrameUnit, bound expr.FrameBound, stored int, isEnd bool, at *place) (edge, error) {
	switch {
	case bound.Kind == expr.UnboundedPreceding:
		return func() int64 { return at.partition.start }, nil
	case bound.Kind == expr.UnboundedFollowing:
		return func() int64 { return at.partition.end }, nil
	case bound.Kind == expr.CurrentRow && unit != expr.FrameRows && isEnd:
		return func() int64 { return at.peers.end }, nil
	case bound.Kind == expr.CurrentRow && unit != expr.FrameRows:
		return func() int64 { return at.peers.start }, nil
	case unit == expr.FrameRange:
		return rangeEdge(spec, stored, bound.Kind == expr.Following, isEnd, at), nil
	}
	offset, err := signedOffset(bound, at.rows.rows())
	offset += int64(types.BoolToInt(isEnd))
	if unit == expr.FrameGroups {
		return groupsEdge(offset, at), err
	}
	return func() int64 { return min(max(at.row+offset, at.partition.start), at.partition.end) }, err
}

func signedOffset(bound expr.FrameBound, most int64) (int64, error) {
	if bound.Kind == expr.CurrentRow {
		return 0, nil
	}
	offset, err := expr.Fold(bound.Offset)
	switch {
	case err != nil:
		return 0, err
	case offset.Null || offset.I64 < 0:
		return 0, errors.New("the offset of a window frame must not be NULL or negative")
	case bound.Kind == expr.Preceding:
		return -min(offset.I64, most+1), nil
	}
	return min(offset.I64, most), nil
}

// groupsEdge is the first row of the group of peers so many after the current one.
func groupsEdge(offset int64, at *place) edge {
	starts := at.rows.flagCursor(beginsPeers)
	var row, group int64
	return func() int64 {
		switch at.row {
		case at.partition.start:
			row, group = at.row, 0
		case at.first:
			row, group = at.rows.groupUpTo(at.partition, at.group+offset)
		}
		for ; group < at.group+offset && row < at.partition.end; group++ {
			row = starts.nextSet(row)
		}
		return row
	}
}
