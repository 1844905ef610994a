package window

import (
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// isRunning reports whether a call's frame reaches from the start of the partition to the current row or its last
// peer, and its result is no text. Such a frame only gains rows, so one state serves, with no slider's stacks.
func (c *call) isRunning() bool {
	return c.Frame.Start.Kind == expr.UnboundedPreceding && c.Frame.End.Kind == expr.CurrentRow &&
		c.Frame.Exclude == expr.ExcludeNothing && c.Output.Type.Layout() != types.LayoutString
}

func running(c *call, at *place, folder aggregate.Folder) rowFunction {
	s, takesPeers := newSlider(c, at, folder), c.Frame.Unit != expr.FrameRows
	var added int64
	return func(out *vector.Vector, i int) {
		if at.entersPartition() {
			s.back, added = aggregate.Running{}, at.partition.start
		}
		end := at.row + 1
		if takesPeers {
			end = at.peers.end
		}
		if end == added && i > 0 {
			copyValue(out, i, out, i-1)
			return
		}
		s.addToBack(added, end)
		if added = end; at.rows.err == nil {
			at.rows.fail(s.folder.Put(&s.back, out, i))
		}
	}
}
