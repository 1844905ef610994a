package ui

import (
	"context"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

const (
	// windowBytes bounds the text that is read from a result at a time.
	windowBytes = 4 << 20
	// detailBytes is how much of a value the view of one row shows.
	detailBytes = 20_000
	// widestColumn is as wide as a column gets while others are out of sight.
	widestColumn = 40
)

// resultsScreen holds only the cells around the cursor, and only the start of a long value,
// so neither its time nor its memory grows with the result.
type resultsScreen struct {
	panes
	// run and job are the query's, or a peek's.
	run   *record.Run
	job   Job
	order order
	// row and column are the cursor; top and left are the first in sight.
	row, top     int64
	column, left int
	// height counts the rows that fit, and across is the most columns that could.
	height, across int
	// cells are those of window.
	cells   [][]Cell
	window  Window
	loading bool
	// problem is why rows could not be read.
	problem error
	// widths only grow, so that columns do not jump about while scrolling.
	widths     []int
	stopSearch context.CancelFunc
}

func newResultsScreen(w *workspace) screen {
	return &resultsScreen{panes: panes{work: w}, stopSearch: func() {}}
}

func (s *resultsScreen) notify(e event) {
	_, peeked := e.(rowsReplaced)
	if _, replaced := e.(runReplaced); peeked || replaced && s.work.peek == nil {
		if s.reorder(order{}); s.work.isBusy(arranging) {
			s.work.activity.cancel()
		}
		*s = resultsScreen{panes: s.panes, stopSearch: func() {}}
	}
}

// cell is nil until it has been read.
func (s *resultsScreen) cell(row int64, column int) *Cell {
	y, x := row-s.window.Row, column-s.window.Column
	if y < 0 || y >= int64(len(s.cells)) || x < 0 || x >= len(s.cells[y]) {
		return nil
	}
	return &s.cells[y][x]
}

// read fetches a window of the job's rows. Then is not called if other rows are on show by that time.
func (s *resultsScreen) read(window Window, then func([][]Cell, error) tea.Cmd) tea.Cmd {
	sheet := s.sheet()
	fetch := func() ([][]Cell, error) { return sheet.Cells(window) }
	return background(s.work, fetch, func(rows [][]Cell, err error) tea.Cmd {
		if s.sheet() != sheet {
			return nil
		}
		return then(rows, err)
	})
}

// load reads the cells around the cursor, if one that may be in sight is missing.
func (s *resultsScreen) load() tea.Cmd {
	if s.job == nil || s.loading || s.problem != nil || s.height == 0 {
		return nil
	}
	count, columns := s.job.RowCount(), s.run.Columns
	has := func(side int) bool {
		return s.cell(clamp(s.row+int64(side*s.height), count), clamp(s.column+side*s.across, len(columns))) != nil
	}
	if count == 0 || len(columns) == 0 || has(-1) && has(1) {
		return nil
	}
	window := Window{Row: max(s.row-int64(2*s.height), 0), Rows: 4*s.height + 1, Column: max(s.column-2*s.across, 0)}
	window.Columns = min(4*s.across+1, len(columns)-window.Column)
	window.ValueBytes = min(max(windowBytes/(window.Rows*window.Columns), 4*widestColumn), 4096)
	s.loading = true
	return s.read(window, func(rows [][]Cell, err error) tea.Cmd {
		if err == nil && int64(len(rows)) < min(count-window.Row, int64(window.Rows)) {
			err = internalError("buffered rows are missing")
		}
		s.cells, s.window, s.loading, s.problem = rows, window, false, err
		for i, width := range columnWidths(columns[window.Column:][:window.Columns], rows) {
			s.widths[window.Column+i] = max(s.widths[window.Column+i], width)
		}
		return nil
	})
}

func (s *resultsScreen) layout(cells, height int) block {
	w := s.work
	s.run, s.job = w.rows()
	switch {
	case w.peek != nil && (s.run == nil || s.run.Status == record.Failed):
		return placeholder("Rows of "+w.peek.name, cells, height, text.Dim.Text("Running…"))
	case s.run == nil || s.run.Error != nil && s.run.Status == record.Failed:
		s.height = 0
		return w.withoutPlan("Results", cells, height)
	case s.run.Status == record.Planned:
		return placeholder("Results", cells, height, text.Bold.Text("No rows yet"), nil,
			w.runKey().line("run the query"))
	case s.job == nil:
		return placeholder("Results", cells, height, text.Bold.Text("A run record keeps no rows"),
			text.Dim.Text("Rows returned: "+figure.Of(s.run.Rows, figure.Exact)), nil,
			w.runKey().line("run the query again"))
	case s.problem != nil:
		return placeholder("Results", cells, height, text.Bad.Text(s.problem.Error()))
	}
	if len(s.widths) != len(s.run.Columns) {
		s.widths = columnWidths(s.run.Columns, nil)
	}
	if mark := s.order.mark(s.order.column); mark != nil {
		head := text.Plain.Text(s.run.Columns[s.order.column].Name).Width() + mark.Width() + 1
		s.widths[s.order.column] = max(s.widths[s.order.column], head)
	}
	// A column takes at least four cells of the screen.
	s.height, s.across = max(height-5, 1), cells/4+1
	count := s.job.RowCount()
	s.top = clamp(min(max(s.top, s.row-int64(s.height)+1), s.row), count-int64(s.height)+1)
	gutter := len(strconv.FormatInt(s.top+int64(s.height), 10)) + 1
	widths := s.fitColumns(cells - 2 - gutter)
	return func() []text.Line { return s.draw(count, gutter, widths, cells, height) }
}

// fitColumns scrolls to the cursor's column, and returns the widths of the columns in sight.
func (s *resultsScreen) fitColumns(room int) []int {
	if len(s.widths) == 0 {
		return nil
	}
	const frame = 3 // The cells between two columns.
	widths, spare := slices.Clone(s.widths), room
	for i, width := range widths {
		widths[i] = min(width, widestColumn, room-frame)
		spare -= widths[i] + frame
	}
	for i, width := range s.widths {
		more := min(width-widths[i], max(spare, 0))
		widths[i], spare = widths[i]+more, spare-more
	}
	s.column = clamp(s.column, len(widths))
	first, used := s.column, widths[s.column]+frame
	for first > s.left && used+widths[first-1]+frame <= room {
		first--
		used += widths[first] + frame
	}
	s.left, widths = first, widths[first:]
	for i, width := range widths {
		if room -= frame; room < width {
			// A number that is cut short would mislead, so only text gets the last few cells.
			if room < 6 || isNumeric(s.run.Columns[s.left+i].Type) {
				return widths[:i]
			}
			return append(widths[:i], room)
		}
		room -= width
	}
	return widths
}

func (s *resultsScreen) draw(count int64, gutter int, widths []int, cells, height int) []text.Line {
	run, columns := s.run, s.run.Columns
	const heading = -1
	row := func(y int64, number text.Line, cell func(column int) text.Line) text.Line {
		line := number.Right(gutter)
		for i, width := range widths {
			column := s.left + i
			value := text.Cat(text.Gap(1), aligned(cell(column), columns[column], width), text.Gap(1))
			if y == s.row && column == s.column {
				value = value.As(text.Accent | text.Reverse)
			}
			if y != heading {
				value = value.Tag(&pointTag{func(int) { s.row, s.column = y, column }})
			}
			line = append(line, text.Cat(text.Faint.Text("│"), value)...)
		}
		return line
	}
	rule := text.Faint.Repeat("─", gutter)
	for _, width := range widths {
		rule = text.Cat(rule, text.Faint.Text("┼"), text.Faint.Repeat("─", width+2))
	}
	lines := []text.Line{
		row(heading, nil, func(i int) text.Line {
			return text.Join(text.Gap(1), s.order.mark(i), text.Bold.Text(columns[i].Name))
		}),
		row(heading, nil, func(i int) text.Line { return text.Dim.Text(strings.ToLower(kindOf(columns[i].Type))) }),
		text.Cat(rule, text.Faint.Repeat("─", cells)).Cut(0, cells-2),
	}
	for y := s.top; y < min(s.top+int64(s.height), count); y++ {
		line := row(y, text.Dim.Textf("%d", y+1), func(i int) text.Line {
			if value := s.cell(y, i); value != nil {
				return valueLine(*value, columns[i]).Highlight(s.work.search.needle)
			}
			return nil
		})
		if y == s.row {
			line = line.Fit(cells - 2).With(text.Selected)
		}
		lines = append(lines, line)
	}
	box := text.Box{Title: text.Plain.Text("Results"), Focused: true, Offset: int(s.top), Total: int(count) + 3}
	if peek := s.work.peek; peek != nil {
		box.Title = text.Cat(text.Plain.Text("Rows of "), text.Info.Text(peek.name))
	}
	if mark := s.order.mark(s.order.column); mark != nil {
		box.Title = text.Dotted(box.Title, text.Cat(text.Change.Text("by "+columns[s.order.column].Name+" "), mark))
	}
	box.Note = text.Dim.Textf("row %s of %s · column %d of %d",
		figure.Exact(min(s.row+1, count)), figure.Exact(count), s.column+1, len(columns))
	if count == 0 && run.Status != record.Running {
		lines, box.Note = append(lines, nil, text.Dim.Text("  No rows.")), nil
	}
	if run.Status != record.Done {
		box.Title = text.Cat(box.Title, text.Warn.Text(", incomplete"))
	} else if figure.Value(run.Rows) > count {
		box.Title = text.Cat(box.Title, text.Warn.Textf(", only the first of %s", figure.Plural(*run.Rows, "row")))
	}
	return box.Draw(lines, cells, height)
}

func valueLine(cell Cell, column record.Column) text.Line {
	switch {
	case cell.Omitted > 0:
		return text.Cat(cell.line(), omittedLine(cell))
	case cell.Null || !isNumeric(column.Type):
		return cell.line()
	}
	return text.Info.Text(cell.Text)
}

func omittedLine(cell Cell) text.Line {
	return text.Dim.Textf("… and %s more", figure.Bytes(int64(cell.Omitted)))
}

func (s *resultsScreen) actions() []action {
	w := s.work
	down := func(rows int64) { s.row = clamp(s.row+rows, s.job.RowCount()) }
	right := func(columns int) { s.column = clamp(s.column+columns, len(s.widths)) }
	copyValue := copyKey(s.copyValue)
	copyValue.hint = "copy value"
	return append(when(s.job != nil && s.height > 0,
		bind("esc", "cancel", "", func() tea.Cmd { return just(w.activity.cancel)() }).when(w.isBusy(arranging)),
		bindPair(leftRight, "move", "", right).labelled("←↑↓→"),
		bindPair(upDown, "", "", func(step int) { down(int64(step)) }),
		bindPair(pageKeys, "", "", func(step int) { down(int64(step * s.height)) }),
		bindPair("0 $", "", "first and last column", func(step int) { right(step * len(s.widths)) }),
		bind("enter", "whole row", "show the whole row", s.openRow),
		s.sortKey(), s.countKey(), w.searchKey(), w.exportKey(), copyValue,
		bind("Y", "copy row", "copy the row", s.copyRow),
		bindPair(endKeys, "first, last row", "", func(step int) { down(int64(step) * s.job.RowCount()) }),
	), w.runKey())
}

// readRow reads some values of the cursor's row, up to valueBytes of each.
func (s *resultsScreen) readRow(column, columns, valueBytes int, then func([]Cell) tea.Cmd) tea.Cmd {
	window := Window{Row: s.row, Rows: 1, Column: column, Columns: columns, ValueBytes: valueBytes}
	return s.read(window, func(rows [][]Cell, err error) tea.Cmd {
		if !s.work.succeeded(err) || len(rows) == 0 {
			return nil
		}
		return then(rows[0])
	})
}

func (s *resultsScreen) openRow() tea.Cmd {
	title, columns := text.Plain.Text("Row "+figure.Exact(s.row+1)), s.run.Columns
	valueBytes := min(detailBytes, windowBytes/4/max(len(columns), 1))
	return s.readRow(0, len(columns), valueBytes, func(values []Cell) tea.Cmd {
		row := newReader(s.work, title, func(cells int) []text.Line { return rowDetail(columns, values, cells) })
		// The text on show may be cut, so the row is read again for copying.
		row.copy = s.copyRow
		s.work.dialog = row
		return nil
	})
}

func rowDetail(columns []record.Column, values []Cell, cells int) []text.Line {
	widest := 0
	for _, column := range columns {
		widest = min(max(widest, text.Plain.Text(column.Name).Width()), cells/3)
	}
	var lines []text.Line
	for i, column := range columns {
		head := text.Cat(text.Dim.Text(column.Name).Fit(widest), text.Gap(2))
		if values[i].Null || !isJSON(column.Type) {
			lines = append(lines, text.Hang(head, valueLine(values[i], column), cells)...)
			continue
		}
		indented := indentJSON(values[i].Text, cells-head.Width())
		if values[i].Omitted > 0 {
			indented = append(indented, omittedLine(values[i]))
		}
		for _, line := range indented {
			lines, head = append(lines, text.Cat(head, line)), text.Gap(head.Width())
		}
	}
	return lines
}

func (s *resultsScreen) copyValue() tea.Cmd {
	return s.readToCopy(s.column, 1, func(values []Cell) tea.Cmd { return s.work.copy("the value", values[0].Text) })
}

// copyRow copies tab-separated values, which are meant for a spreadsheet and so hold no formula.
func (s *resultsScreen) copyRow() tea.Cmd {
	return s.readToCopy(0, len(s.widths), func(values []Cell) tea.Cmd {
		what, escaped, fields := "the row", 0, make([]string, len(values))
		for i, value := range values {
			if fields[i] = s.work.bench.EscapeFormula(value.Text); fields[i] != value.Text {
				escaped++
			}
			if strings.ContainsAny(fields[i], "\t\r\n\"") {
				fields[i] = quoted(fields[i])
			}
		}
		if escaped > 0 {
			what += " with ' before " + figure.Plural(escaped, "formula")
		}
		return s.work.copy(what, strings.Join(fields, "\t"))
	})
}

// readToCopy reads some values of the cursor's row whole, unless they are too large to copy.
func (s *resultsScreen) readToCopy(column, columns int, then func([]Cell) tea.Cmd) tea.Cmd {
	return s.readRow(column, columns, clipboardBytes, func(values []Cell) tea.Cmd {
		size := 0
		for _, value := range values {
			size += len(value.Text) + value.Omitted
		}
		if len(values) == 0 || !s.work.fitsClipboard(size) {
			return nil
		}
		return then(values)
	})
}

// find reads the rows from the cursor to one end. That can take long, so it waits until the text has been typed.
func (s *resultsScreen) find(needle string, direction int) tea.Cmd {
	w, sheet := s.work, s.sheet()
	if s.job == nil || w.search.field != nil {
		return nil
	}
	s.stopSearch()
	ctx, stop := context.WithCancel(w.ctx)
	s.stopSearch = stop
	from := s.row + int64(direction)
	w.say("Searching…")
	search := func() (*Place, error) { return sheet.Find(ctx, needle, from, direction < 0) }
	return background(w, search, func(found *Place, err error) tea.Cmd {
		if ctx.Err() != nil || !w.succeeded(err) {
			return nil
		}
		if w.notice = nil; found == nil {
			w.warn("No further match for %q.", needle)
		} else {
			s.row, s.column = found.Row, found.Column
		}
		return nil
	})
}
