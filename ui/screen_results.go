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
	focus
	m *model
	// row and column are the cursor; top and left are the first in sight.
	row, top             int64
	column, left, height int
	// page holds the cells of window.
	page    [][]Cell
	window  Window
	loading bool
	// problem is why rows could not be read.
	problem error
	// widths only grow, so that columns do not jump about while scrolling.
	widths     []int
	stopSearch context.CancelFunc
}

func newResultsScreen(m *model) *resultsScreen { return &resultsScreen{m: m} }

func (s *resultsScreen) reset() {
	if s.stopSearch != nil {
		s.stopSearch()
	}
	*s = resultsScreen{m: s.m}
}

// cell is nil until it has been read.
func (s *resultsScreen) cell(row int64, column int) *Cell {
	y, x := row-s.window.Row, column-s.window.Column
	if y < 0 || y >= int64(len(s.page)) || x < 0 || x >= len(s.page[y]) {
		return nil
	}
	return &s.page[y][x]
}

// fetch reads the cells around the cursor, if one that may be in sight is missing.
func (s *resultsScreen) fetch() tea.Cmd {
	job := s.m.job
	if s.m.active != onResults || job == nil || s.loading || s.problem != nil {
		return nil
	}
	// A column takes at least four cells of the screen.
	down, across := s.m.height, s.m.width/4+1
	count, columns := job.RowCount(), s.m.run.Columns
	has := func(side int) bool {
		return s.cell(clamp(s.row+int64(side*down), count), clamp(s.column+side*across, len(columns))) != nil
	}
	if count == 0 || len(columns) == 0 || has(-1) && has(1) {
		return nil
	}
	window := Window{Row: max(s.row-int64(2*down), 0), Rows: 4*down + 1, Column: max(s.column-2*across, 0)}
	window.Columns = min(4*across+1, len(columns)-window.Column)
	window.ValueBytes = min(max(windowBytes/(window.Rows*window.Columns), 4*widestColumn), 4096)
	s.loading = true
	return background(s.m, func() ([][]Cell, error) { return job.Cells(window) }, func(rows [][]Cell, err error) tea.Cmd {
		if s.m.job != job {
			return nil
		}
		if err == nil && int64(len(rows)) < min(count-window.Row, int64(window.Rows)) {
			err = internalError("buffered rows are missing")
		}
		s.page, s.window, s.loading, s.problem = rows, window, false, err
		if len(s.widths) != len(columns) {
			s.widths = columnWidths(columns, nil)
		}
		for i, width := range columnWidths(columns[window.Column:][:window.Columns], rows) {
			s.widths[window.Column+i] = max(s.widths[window.Column+i], width)
		}
		return nil
	})
}

// readRow reads some values of the cursor's row, up to valueBytes of each.
func (s *resultsScreen) readRow(column, columns, valueBytes int, then func([]Cell) tea.Cmd) tea.Cmd {
	job, window := s.m.job, Window{Row: s.row, Rows: 1, Column: column, Columns: columns, ValueBytes: valueBytes}
	return background(s.m, func() ([][]Cell, error) { return job.Cells(window) }, func(rows [][]Cell, err error) tea.Cmd {
		if s.m.job != job || !s.m.succeeded(err) || len(rows) == 0 {
			return nil
		}
		return then(rows[0])
	})
}

// copyCells copies one value as it is, or several as a line of tab-separated values.
func (s *resultsScreen) copyCells(what string, column, columns int) tea.Cmd {
	return s.readRow(column, columns, clipboardBytes, func(values []Cell) tea.Cmd {
		size, fields := 0, make([]string, len(values))
		for i, value := range values {
			fields[i], size = value.Text, size+len(value.Text)+value.Omitted
			if columns > 1 && strings.ContainsAny(value.Text, "\t\r\n\"") {
				fields[i] = `"` + strings.ReplaceAll(value.Text, `"`, `""`) + `"`
			}
		}
		if !s.m.fitsClipboard(size) {
			return nil
		}
		return s.m.copy(what, strings.Join(fields, "\t"))
	})
}

func (s *resultsScreen) draw(cells, height int) []text.Line {
	m := s.m
	switch {
	case m.run == nil || m.run.Error != nil && m.run.Status == record.Failed:
		return m.withoutPlan("Results", cells, height)
	case m.run.Status == record.Planned:
		return placeholder("Results", cells, height, text.Bold.Text("No rows yet"), nil, hintRow(hint{"r", "run the query"}))
	case m.job == nil:
		return placeholder("Results", cells, height, text.Bold.Text("A run record keeps no rows"),
			text.Dim.Text("Rows returned: "+figure.Of(m.run.Rows, figure.Exact)), nil, hintRow(hint{"r", "run the query again"}))
	case s.problem != nil:
		return placeholder("Results", cells, height, text.Bad.Text(s.problem.Error()))
	}
	count, columns := m.job.RowCount(), m.run.Columns
	if len(s.widths) != len(columns) {
		s.widths = columnWidths(columns, nil)
	}
	s.height = max(height-5, 1)
	s.top = clamp(min(max(s.top, s.row-int64(s.height)+1), s.row), count-int64(s.height)+1)
	gutter := len(strconv.FormatInt(s.top+int64(s.height), 10)) + 1
	widths := s.fitColumns(cells - 2 - gutter)

	row := func(head text.Line, cell func(column int) text.Line, y int64) text.Line {
		line := head.Right(gutter)
		for i, width := range widths {
			column := s.left + i
			value := text.Cat(text.Gap(1), aligned(cell(column), columns[column], width), text.Gap(1))
			if y == s.row && column == s.column {
				value = value.As(text.Accent | text.Reverse)
			}
			if y >= 0 {
				value = value.Tag(&pointTag{func(int) tea.Cmd { s.row, s.column = y, column; return nil }})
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
		row(nil, func(i int) text.Line { return text.Bold.Text(columns[i].Name) }, -1),
		row(nil, func(i int) text.Line { return text.Dim.Text(strings.ToLower(columns[i].Type)) }, -1),
		text.Cat(rule, text.Faint.Repeat("─", cells)).Cut(0, cells-2),
	}
	for y := s.top; y < min(s.top+int64(s.height), count); y++ {
		line := row(text.Dim.Textf("%d", y+1), func(i int) text.Line {
			if value := s.cell(y, i); value != nil {
				return valueLine(*value, columns[i]).Highlight(m.search.needle)
			}
			return nil
		}, y)
		if y == s.row {
			line = line.Fit(cells - 2).With(text.Selected)
		}
		lines = append(lines, line)
	}
	note := text.Dim.Textf("row %s of %s · column %d of %d", figure.Exact(min(s.row+1, count)), figure.Exact(count), s.column+1, len(columns))
	if count == 0 && m.run.Status != record.Running {
		lines, note = append(lines, nil, text.Dim.Text("  No rows.")), nil
	}
	title := text.Plain.Text("Results")
	if m.run.Status != record.Done {
		title = text.Cat(title, text.Warn.Text(", incomplete"))
	}
	return text.Box{Title: title, Note: note, Focused: true, Offset: int(s.top), Total: int(count) + 3}.Draw(lines, cells, height)
}

func valueLine(cell Cell, column record.Column) text.Line {
	if cell.Omitted > 0 {
		return text.Cat(cell.line(), text.Dim.Textf("… and %s more", figure.Bytes(int64(cell.Omitted))))
	}
	if line := cell.line(); cell.Null || !isNumeric(column.Type) {
		return line
	}
	return text.Info.Text(cell.Text)
}

// fitColumns scrolls to the cursor's column, and returns the widths of the columns in sight.
func (s *resultsScreen) fitColumns(room int) []int {
	total := func(widths []int) (sum int) {
		for _, width := range widths {
			sum += width + 3
		}
		return sum
	}
	widths := slices.Clone(s.widths)
	for i, width := range widths {
		widths[i] = min(width, widestColumn, room-3)
	}
	for i, width := range s.widths {
		widths[i] = min(width, widths[i]+max(room-total(widths), 0))
	}
	if len(widths) == 0 {
		return nil
	}
	s.column = clamp(s.column, len(widths))
	for s.left = min(s.left, s.column); s.left < s.column && total(widths[s.left:s.column+1]) > room; {
		s.left++
	}
	widths = widths[s.left:]
	for i := range widths {
		// A number that is cut short would mislead, so only text gets the last few cells.
		if rest := room - total(widths[:i]) - 3; rest < widths[i] {
			if rest < 6 || isNumeric(s.m.run.Columns[s.left+i].Type) {
				return widths[:i]
			}
			return append(widths[:i], rest)
		}
	}
	return widths
}

func (s *resultsScreen) press(key string) (tea.Cmd, bool) {
	if s.m.job == nil {
		return nil, false
	}
	count, columns := s.m.job.RowCount(), s.m.run.Columns
	down := int64(stepOf(key, "up", "down")+stepOf(key, "pgup", "pgdown")*s.height) + int64(stepOf(key, "home", "end"))*count
	right := stepOf(key, "left", "right") + stepOf(key, "0", "$")*len(columns)
	switch {
	case down != 0 || right != 0:
		s.row, s.column = clamp(s.row+down, count), clamp(s.column+right, len(columns))
	case key == "enter":
		title := text.Plain.Text("Row " + figure.Exact(s.row+1))
		return s.readRow(0, len(columns), min(detailBytes, windowBytes/4/max(len(columns), 1)), func(values []Cell) tea.Cmd {
			s.m.dialog = newReader(s.m, title, func(cells int) []text.Line { return rowDetail(columns, values, cells) })
			return nil
		}), true
	case key == "Y":
		return s.copyCells("the row", 0, len(columns)), true
	default:
		return nil, false
	}
	return nil, true
}

func rowDetail(columns []record.Column, values []Cell, cells int) []text.Line {
	widest := 0
	for _, column := range columns {
		widest = min(max(widest, text.Plain.Text(column.Name).Width()), cells/3)
	}
	var lines []text.Line
	for i, column := range columns {
		head := text.Cat(text.Dim.Text(column.Name).Fit(widest), text.Gap(2))
		lines = append(lines, text.Hang(head, valueLine(values[i], column), cells)...)
	}
	return lines
}

// find reads through the rows in the background, from the cursor to one end.
func (s *resultsScreen) find(needle string, direction int) tea.Cmd {
	job := s.m.job
	if job == nil {
		return nil
	}
	if s.stopSearch != nil {
		s.stopSearch()
	}
	ctx, stop := context.WithCancel(s.m.ctx)
	s.stopSearch = stop
	from := s.row + int64(direction)
	s.m.say("Searching…")
	return background(s.m, func() (*Place, error) { return job.Find(ctx, needle, from, direction < 0) }, func(found *Place, err error) tea.Cmd {
		if ctx.Err() != nil || !s.m.succeeded(err) {
			return nil
		}
		if s.m.notice = nil; found == nil {
			s.m.warn("No further match for %q.", needle)
		} else {
			s.row, s.column = found.Row, found.Column
		}
		return nil
	})
}

func (s *resultsScreen) hints() []hint {
	if s.m.job == nil {
		return []hint{{"r", "run"}}
	}
	return []hint{{"←↑↓→", "move"}, {"enter", "whole row"}, {"/", "search"}, {"x", "export"}, {"y", "copy value"}, {"Y", "copy row"}, {"G", "last row"}, {"r", "run"}}
}

func (s *resultsScreen) clipboard() (what, content string) {
	return "", ""
}
