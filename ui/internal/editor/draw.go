package editor

import (
	"sort"
	"strconv"
	"strings"

	"github.com/daftui/daftui/ui/internal/text"
)

// Range is the bytes from Start up to End, in a style.
type Range struct {
	Start, End int
	Style      text.Style
}

// Row tags a drawn row, so that a click can be given to Click.
type Row int

// row is the bytes on one line of the screen. Only the first row of a line of text has a
// number, and the others are indented a little more than it.
type row struct{ start, end, number, indent int }

// layout is the text as it was last wrapped.
type layout struct {
	text string
	// cells is the width of the text alone, and width that with the gutter.
	cells, width, height int
	rows                 []row
	top, gutter          int
	// centre asks for the cursor to be brought to the middle.
	centre bool
}

func shown(content string, style text.Style) text.Line {
	return style.Text(strings.ReplaceAll(content, "\t", "    "))
}

// step measures the character at the start of rest.
func step(rest string) (bytes, cells int) {
	if c := rest[0]; c >= ' ' && c <= '~' && (len(rest) == 1 || rest[1] <= '~') {
		return 1, 1
	}
	character, _ := text.FirstCharacter(rest)
	return len(character), shown(character, text.Plain).Width()
}

func (e *Editor) wrap(cells int) []row {
	if l := e.layout; l.rows != nil && l.cells == cells && l.text == e.text {
		return l.rows
	}
	var rows []row
	lineStart := 0
	for index, line := range strings.Split(e.text, "\n") {
		current := row{lineStart, lineStart + len(strings.TrimSuffix(line, "\r")), index + 1, 0}
		hanging := min(shown(line[:len(line)-len(strings.TrimLeft(line, " \t"))], text.Plain).Width()+2, cells/3)
		lineStart += len(line) + 1
		for at, used, afterSpace := current.start, 0, 0; at < current.end; {
			bytes, width := step(e.text[at:current.end])
			if used+width > cells && at > current.start {
				if afterSpace > current.start {
					at = afterSpace
				}
				rows = append(rows, row{current.start, at, current.number, current.indent})
				current.start, current.number, current.indent, used = at, 0, hanging, hanging
				continue
			}
			if e.text[at] == ' ' {
				afterSpace = at + 1
			}
			at, used = at+bytes, used+width
		}
		rows = append(rows, current)
	}
	e.layout.text, e.layout.cells, e.layout.rows = e.text, cells, rows
	return rows
}

// place is the cursor's row and column.
func (e *Editor) place(rows []row) (y, x int) {
	y = sort.Search(len(rows), func(i int) bool { return rows[i].start > e.cursor }) - 1
	return y, rows[y].indent + shown(e.text[rows[y].start:min(e.cursor, rows[y].end)], text.Plain).Width()
}

func (e *Editor) offsetAt(rows []row, y, x int) int {
	y = min(max(y, 0), len(rows)-1)
	x -= rows[y].indent
	at, wraps := rows[y].start, y+1 < len(rows) && rows[y+1].number == 0
	for at < rows[y].end {
		bytes, cells := step(e.text[at:rows[y].end])
		if x -= cells; x < 0 || wraps && at+bytes == rows[y].end {
			break
		}
		at += bytes
	}
	return at
}

func (e *Editor) rowsAway(distance int) int {
	rows := e.wrap(max(e.layout.cells, 8))
	y, x := e.place(rows)
	return e.offsetAt(rows, y+distance, x)
}

// Click moves the cursor to a column of a drawn row.
func (e *Editor) Click(y Row, x int) {
	e.MoveTo(e.offsetAt(e.wrap(max(e.layout.cells, 8)), int(y), x-e.layout.gutter))
}

// Scroll moves the view, and the cursor with it.
func (e *Editor) Scroll(rows int) {
	e.layout.top += rows
	e.MoveTo(e.rowsAway(rows))
}

// View is the part of an editor that is on the screen.
type View struct {
	Lines []text.Line
	Rows  []ShownRow
	// X and Y are the cursor's place in Lines. Top rows of Total lie above them.
	X, Y, Top, Total int
}

// ShownRow says which line of the text a row shows, whether it is that line's first, and how many cells it fills.
type ShownRow struct {
	Line, Width int
	First       bool
}

// Layout wraps the text for a size, and scrolls so that the cursor is in sight.
func (e *Editor) Layout(cells, height int) {
	l := &e.layout
	l.gutter = max(len(strconv.Itoa(strings.Count(e.text, "\n")+1)), 2) + 2
	l.width, l.height = cells, height
	rows := e.wrap(max(cells-l.gutter-1, 8))
	y, _ := e.place(rows)
	if l.centre {
		l.top, l.centre = y-height/2, false
	}
	l.top = max(min(max(l.top, y-height+1), y, len(rows)-max(height, 1)), 0)
}

// Draw shows the rows that Layout chose, with line numbers. Ranges are in order
// and do not overlap; mark, if it is not empty, is drawn over them.
func (e *Editor) Draw(ranges []Range, mark Range, withCursor bool) View {
	l, rows := e.layout, e.layout.rows
	y, x := e.place(rows)
	view := View{X: x + l.gutter, Y: y - l.top, Top: l.top, Total: len(rows)}
	current := strings.Count(e.text[:rows[l.top].start], "\n") + 1
	for i := l.top; i < min(l.top+l.height, len(rows)); i++ {
		r := rows[i]
		current = max(current, r.number)
		line, number := e.paint(r, ranges), text.Faint
		if from, to := max(mark.Start, r.start), min(mark.End, r.end); from < to {
			line = line.Put(shown(e.text[r.start:from], text.Plain).Width(), shown(e.text[from:to], mark.Style))
			number = text.Bad | text.Bold
		}
		if i == y && withCursor {
			line, number = e.withCursor(line, x-r.indent, r.end), text.Accent
		}
		gutter := text.Gap(l.gutter + r.indent)
		if r.number > 0 {
			gutter = number.Textf("%*d ", l.gutter-1, r.number)
		}
		view.Rows = append(view.Rows, ShownRow{current, gutter.Width() + line.Width(), r.number > 0})
		view.Lines = append(view.Lines, text.Cat(gutter, line).Fit(l.width).Tag(Row(i)))
	}
	return view
}

// DrawField shows the content as one line that scrolls sideways.
func (e *Editor) DrawField(cells int) text.Line {
	x := shown(e.text[:e.cursor], text.Plain).Width()
	first := max(x+2-cells, 0)
	return e.withCursor(shown(e.text, text.Plain), x, len(e.text)).Cut(first, first+cells)
}

func (e *Editor) withCursor(line text.Line, x, end int) text.Line {
	under := " "
	if e.cursor < end {
		under = e.text[e.cursor:min(e.next(), end)]
	}
	return line.Put(x, shown(under, text.Reverse))
}

func (e *Editor) paint(r row, ranges []Range) text.Line {
	var line text.Line
	at := r.start
	for _, styled := range ranges[sort.Search(len(ranges), func(i int) bool { return ranges[i].End > r.start }):] {
		if styled.Start >= r.end {
			break
		}
		from, to := max(styled.Start, at), min(styled.End, r.end)
		if from < to {
			line = append(append(line, shown(e.text[at:from], text.Plain)...), shown(e.text[from:to], styled.Style)...)
			at = to
		}
	}
	return append(line, shown(e.text[at:r.end], text.Plain)...)
}
