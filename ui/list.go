package ui

import (
	"slices"

	"github.com/daftui/daftui/ui/internal/text"
)

// list is a pane's cursor and scroll position. Its items and height are set by layout.
type list struct {
	// cursor counts items, and offset lines.
	cursor, offset int
	// pager is set for text that scrolls without a cursor.
	pager bool
	// moved says that the user has taken over the cursor.
	moved  bool
	items  [][]text.Line
	height int
	// searchable, if set, is an item's whole text, of which a part may be out of sight.
	searchable func(index int) text.Line
}

// rowTag marks an item of a list for the mouse. The rest of its pane has the index -1.
type rowTag struct {
	list  *list
	index int
}

// clamp brings an index into a range of count items, by stopping at its ends.
func clamp[N int | int64](index, count N) N { return max(min(index, count-1), 0) }

// around brings an index into a range of count items, by going on from the other end.
func around(index, count int) int { return (index%count + count) % count }

func (l *list) choose(index int) { l.cursor, l.moved = clamp(index, len(l.items)), true }

func (l *list) scroll(direction int) {
	if l.pager {
		direction *= 3
	}
	l.choose(l.cursor + direction)
}

// rowKey moves the cursor by one item.
func (l *list) rowKey(hint string) action {
	return bindPair(upDown, hint, "move; so do h, j, k and l", func(step int) { l.choose(l.cursor + step) })
}

func (l *list) actions(hint string) []action {
	return []action{
		l.rowKey(hint),
		bindPair(pageKeys, "", "move by a page", func(step int) { l.choose(l.cursor + step*max(l.height-1, 1)) }),
		bindPair(endKeys, "", "go to the start, the end", func(step int) { l.choose(step * len(l.items)) }),
	}
}

func (l *list) find(needle string, direction int) bool {
	count, start := len(l.items), l.cursor+direction
	if direction == 0 {
		direction = 1
	}
	for distance := range count {
		index := around(start+direction*distance, count)
		lines := l.items[index]
		if l.searchable != nil {
			lines = []text.Line{l.searchable(index)}
		}
		if slices.ContainsFunc(lines, func(line text.Line) bool { return line.Contains(needle) }) {
			l.choose(index)
			return true
		}
	}
	return false
}

// pane is the content of a framed list. Its lines are paneMargin cells narrower than the frame.
type pane struct {
	title, note text.Line
	// heads and foot stay in place while the items scroll.
	heads, foot []text.Line
	items       [][]text.Line
	// empty is shown when there are no items.
	empty   []text.Line
	focused bool
	// needle is the text to highlight.
	needle string
	// markIdle shows the cursor even while another pane has the focus.
	markIdle bool
	// footFollows puts the foot right after the last item, not at the bottom.
	footFollows bool
	// spaced puts a blank line between the items, which must then all fit.
	spaced bool
}

const paneMargin = 4

// singles makes an item of each line.
func singles(lines []text.Line) [][]text.Line {
	items := make([][]text.Line, len(lines))
	for i := range lines {
		items[i] = lines[i : i+1]
	}
	return items
}

func lineCount(items [][]text.Line) int {
	count := 0
	for _, item := range items {
		count += len(item)
	}
	return count
}

// layout takes the pane's items, and scrolls so that the one at the cursor is in sight.
func (l *list) layout(p pane, cells, height int) block {
	l.items, l.height = p.items, max(height-2-len(p.heads)-len(p.foot), 1)
	offsets := lineCount(p.items) - l.height + 1
	if l.pager {
		l.cursor = clamp(l.cursor, offsets)
		l.offset = l.cursor
	} else if len(p.items) > 0 {
		l.cursor = clamp(l.cursor, len(p.items))
		first := lineCount(p.items[:l.cursor])
		l.offset = clamp(min(max(l.offset, first+len(p.items[l.cursor])-l.height), first), offsets)
	}
	return func() []text.Line { return l.draw(p, cells, height) }
}

func (l *list) draw(p pane, cells, height int) []text.Line {
	var body []text.Line
	y := 0
	for index, item := range p.items {
		if p.spaced && index > 0 {
			body = append(body, nil)
		}
		for i, line := range item {
			if y++; y <= l.offset || y > l.offset+l.height {
				continue
			}
			selected, pointer := !l.pager && index == l.cursor, text.Gap(1)
			if selected && i == 0 && (p.focused || p.markIdle) {
				pointer = (text.Accent | text.Bold).Text("▸")
			}
			line = text.Cat(pointer, line.Highlight(p.needle).Clip(cells-paneMargin)).Fit(cells - 2)
			if selected && p.focused {
				line = line.With(text.Selected)
			}
			if !l.pager {
				line = line.Tag(rowTag{l, index})
			}
			body = append(body, line)
		}
	}
	if len(p.items) == 0 {
		body = text.Middle(p.empty, cells-2, l.height)
	}
	if len(p.foot) > 0 {
		if !p.footFollows {
			body = text.Pad(body, cells-2, l.height)
		}
		body = append(body, text.Indent(p.foot, 1)...)
	}
	box := text.Box{
		Title: p.title, Note: p.note, Focused: p.focused, Tag: rowTag{l, -1},
		Offset: l.offset, Total: lineCount(p.items) + height - 2 - l.height,
	}
	return box.Draw(append(text.Indent(p.heads, 1), body...), cells, height)
}
