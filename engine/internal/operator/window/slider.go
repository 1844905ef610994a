package window

import (
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

const chunkRows = 1024

// slider aggregates a frame that moves forward, at a constant amortized cost a row. It never subtracts a row, which min
// and max cannot do and which would make sums of floats drift.
//
// It is the queue made of two stacks. The frame is cut at middle. Rows after middle are added to back as the end moves
// on. For the rows before it, the aggregate of every suffix is computed in one backward pass. A frame is then one
// suffix merged with back. When the start passes middle, middle jumps to the end, so each row is in one backward pass.
//
// To save memory, only one suffix is kept for each chunk of rows. The suffixes within a chunk are computed again when
// the start reaches it.
type slider struct {
	rows          *sequence
	call          *call
	folder        aggregate.Folder
	ahead, behind *cursor

	frame  span
	middle int64
	back   aggregate.Running
	// chunks[i] covers the i chunks before middle, and suffixes[j] also j+1 more rows than chunks[expanded].
	chunks, suffixes []aggregate.Running
	expanded         int
}

func newSlider(c *call, at *place, folder aggregate.Folder) *slider {
	return &slider{
		rows: at.rows, call: c, folder: folder, ahead: at.rows.cursor(c.args...), behind: at.rows.cursor(c.args...),
		frame: span{-1, -1}, middle: -1,
	}
}

// sliding aggregates a frame with a slider for each of its pieces.
func sliding(c *call, at *place, folder aggregate.Folder) func(pieces) types.Value {
	sliders := []*slider{newSlider(c, at, folder)}
	if c.Frame.Exclude != expr.ExcludeNothing {
		sliders = append(sliders, newSlider(c, at, folder), newSlider(c, at, folder))
	}
	return func(next pieces) types.Value {
		whole := sliders[0].moveTo(next[0])
		for i := 1; i < len(sliders); i++ {
			piece := sliders[i].moveTo(next[i])
			at.rows.fail(folder.Merge(&whole, &piece))
		}
		result, err := folder.Result(&whole)
		at.rows.fail(err)
		return result
	}
}

func (s *slider) moveTo(next span) aggregate.Running {
	switch {
	case next.start >= s.frame.end || next.start < s.frame.start || next.end < s.frame.end:
		s.frame.end, s.middle, s.back = next.start, next.start, aggregate.Running{}
	case next.start > s.middle:
		s.frame.end = min(s.frame.end, s.rows.pieceOf(next.start).end) // The pieces past it have totals.
		s.middle, s.back = s.frame.end, aggregate.Running{}
		s.chunks, s.expanded = append(s.chunks[:0], aggregate.Running{}), 0
		for s.expand(next.start); s.middle-int64(len(s.chunks))*chunkRows > next.start; s.expand(next.start) {
			s.chunks = append(s.chunks, s.suffixes[chunkRows-1])
			s.expanded++
		}
	}
	s.addToBack(s.frame.end, next.end)
	if s.frame = next; next.start == s.middle {
		return s.back
	}
	before := s.middle - next.start - 1
	if chunk := int(before / chunkRows); chunk != s.expanded {
		s.expanded = chunk
		s.expand(next.start)
	}
	whole := s.suffixes[before%chunkRows]
	s.rows.fail(s.folder.Merge(&whole, &s.back))
	return whole
}

func (s *slider) addToBack(row, end int64) {
	for row < end && s.rows.err == nil {
		if end-row > 1 {
			if total, after := s.rows.totalFrom(s.call, row, end); total != nil {
				s.rows.fail(s.folder.Merge(&s.back, total))
				row = after
				continue
			}
		}
		first := s.ahead.seek(row)
		stop := min(end, s.ahead.end)
		s.rows.fail(s.folder.AddRows(&s.back, s.ahead.columns, s.ahead.first, first, first+int(stop-row)))
		row = stop
	}
}

// expand computes the suffixes of the expanded chunk, back to start at most.
func (s *slider) expand(start int64) {
	later, end := s.chunks[s.expanded], s.middle-int64(s.expanded)*chunkRows
	s.suffixes = s.suffixes[:0]
	for row := end - 1; row >= max(start, end-chunkRows); row-- {
		at := s.behind.seek(row)
		suffix := s.folder.Of(s.behind.columns, s.behind.first, at)
		s.rows.fail(s.folder.Merge(&suffix, &later))
		s.suffixes, later = append(s.suffixes, suffix), suffix
	}
}
