package ui

import (
	"slices"

	"github.com/daftui/daftui/ui/internal/text"
)

// list is a pane's cursor and scroll position. It learns its items by being drawn.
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

// focus says which of a screen's lists has the keyboard; nil if none has.
type focus struct{ on *list }

func (f *focus) panes() *focus { return f }

// cycle moves the focus along a ring of lists.
func (f *focus) cycle(step int, ring ...*list) {
	f.on = ring[(max(slices.Index(ring, f.on), 0)+step+len(ring))%len(ring)]
}

// stepOf is -1 or 1 for one of two keys, and else 0.
func stepOf(key, back, forward string) int {
	switch key {
	case back:
		return -1
	case forward:
		return 1
	}
	return 0
}

func clamp[N int | int64](value, count N) N { return max(min(value, count-1), 0) }

func (l *list) choose(index int) { l.cursor, l.moved = clamp(index, len(l.items)), true }

func (l *list) scroll(direction int) {
	if l.pager {
		direction *= 3
	}
	l.choose(l.cursor + direction)
}

func (l *list) move(key string) bool {
	step := stepOf(key, "up", "down") + stepOf(key, "pgup", "pgdown")*max(l.height-1, 1) + stepOf(key, "home", "end")*max(len(l.items), 1)
	if step != 0 {
		l.choose(l.cursor + step)
	}
	return step != 0
}

func (l *list) find(needle string, direction int) bool {
	count, start := len(l.items), l.cursor+direction
	if direction == 0 {
		direction = 1
	}
	for distance := range count {
		index := (start + direction*distance + 2*count) % count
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

// pane is a framed list. Its lines are paneMargin cells narrower than it.
type pane struct {
	title, note text.Line
	// heads and foot stay in place while the items scroll.
	heads, foot []text.Line
	items       [][]text.Line
	// empty is shown when there are no items.
	empty []text.Line
	// markIdle keeps the cursor in sight while another pane has the focus.
	markIdle bool
	// footFollows puts the foot right after the last item, not at the bottom.
	footFollows bool
	// spaced puts a blank line between the items, which must then all fit.
	spaced bool
}

const paneMargin = 4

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

// drawPane draws a pane of the active screen.
func (m *model) drawPane(l *list, p pane, cells, height int) []text.Line {
	if m.screen().panes().on == l {
		return l.draw(p, cells, height, true, m.search.needle)
	}
	return l.draw(p, cells, height, false, "")
}

func (l *list) draw(p pane, cells, height int, focused bool, needle string) []text.Line {
	l.items, l.height = p.items, max(height-2-len(p.heads)-len(p.foot), 1)
	total := lineCount(p.items)
	if l.pager {
		l.cursor = clamp(l.cursor, total-l.height+1)
		l.offset = l.cursor
	} else if len(p.items) > 0 {
		l.cursor = clamp(l.cursor, len(p.items))
		first := lineCount(p.items[:l.cursor])
		l.offset = clamp(min(max(l.offset, first+len(p.items[l.cursor])-l.height), first), total-l.height+1)
	}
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
			if selected && i == 0 && (focused || p.markIdle) {
				pointer = (text.Accent | text.Bold).Text("▸")
			}
			if line = text.Cat(pointer, line.Highlight(needle).Clip(cells-paneMargin)).Fit(cells - 2); selected && focused {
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
	box := text.Box{Title: p.title, Note: p.note, Focused: focused, Offset: l.offset, Total: total + height - 2 - l.height, Tag: rowTag{l, -1}}
	return box.Draw(append(text.Indent(p.heads, 1), body...), cells, height)
}
