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
	// pageRows are fetched at a time, around the cursor.
	pageRows = 512
	// widestColumn is as wide as a column gets while others are out of sight.
	widestColumn = 40
)

// resultsScreen holds one page of a job's rows, so it is as quick on millions as on ten.
type resultsScreen struct {
	focus
	m *model
	// row and column are the cursor; top and left are the first in sight.
	row, top             int64
	column, left, height int
	page                 [][]Cell
	pageStart            int64
	loading              bool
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

func (s *resultsScreen) cells(row int64) []Cell {
	if i := row - s.pageStart; i >= 0 && i < int64(len(s.page)) {
		return s.page[i]
	}
	return nil
}

// fetch loads the page around the cursor, if a row that may be in sight is missing.
func (s *resultsScreen) fetch() tea.Cmd {
	job, reach := s.m.job, int64(min(s.m.height, pageRows/2-1))
	if s.m.active != onResults || job == nil || s.loading || s.problem != nil {
		return nil
	}
	count := job.RowCount()
	if count == 0 || s.cells(clamp(s.row-reach, count)) != nil && s.cells(clamp(s.row+reach, count)) != nil {
		return nil
	}
	s.loading = true
	first := max(s.row-pageRows/2, 0)
	return background(s.m, func() ([][]Cell, error) { return job.Rows(first, pageRows) }, func(rows [][]Cell, err error) tea.Cmd {
		if s.m.job != job {
			return nil
		}
		if err == nil && int64(len(rows)) < min(count-first, pageRows) {
			err = internalError("buffered rows are missing")
		}
		s.page, s.pageStart, s.loading, s.problem = rows, first, false, err
		widths := columnWidths(s.m.run.Columns, rows)
		for i := range min(len(widths), len(s.widths)) {
			widths[i] = max(widths[i], s.widths[i])
		}
		s.widths = widths
		return nil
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
		s.widths = columnWidths(columns, s.page)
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
		values := s.cells(y)
		line := row(text.Dim.Textf("%d", y+1), func(i int) text.Line {
			if i >= len(values) {
				return nil
			}
			return valueLine(values[i], columns[i]).Highlight(m.search.needle)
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
	values := s.cells(s.row)
	switch {
	case down != 0 || right != 0:
		s.row, s.column = clamp(s.row+down, count), clamp(s.column+right, len(columns))
	case key == "enter" && values != nil:
		s.m.dialog = newReader(s.m, text.Plain.Text("Row "+figure.Exact(s.row+1)), func(cells int) []text.Line { return rowDetail(columns, values, cells) })
	case key == "Y" && values != nil:
		fields := make([]string, len(values))
		for i, value := range values {
			fields[i] = value.Text
		}
		return s.m.copy("the row", strings.Join(fields, "\t")), true
	default:
		return nil, false
	}
	return nil, true
}

func rowDetail(columns []record.Column, values []Cell, cells int) []text.Line {
	// longestValue keeps a huge value from stalling the screen; y copies all of it.
	const longestValue = 20_000
	widest := 0
	for _, column := range columns {
		widest = min(max(widest, text.Plain.Text(column.Name).Width()), cells/3)
	}
	var lines []text.Line
	for i, column := range columns {
		head := text.Cat(text.Dim.Text(column.Name).Fit(widest), text.Gap(2))
		lines = append(lines, text.Hang(head, valueLine(values[i], column).Clip(longestValue), cells)...)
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
	return background(s.m, func() (*place, error) { return findCell(ctx, job, needle, from, direction < 0) }, func(found *place, err error) tea.Cmd {
		if ctx.Err() != nil || !s.m.succeeded(err) {
			return nil
		}
		if s.m.notice = nil; found == nil {
			s.m.warn("No further match for %q.", needle)
		} else {
			s.row, s.column = found.row, found.column
		}
		return nil
	})
}

type place struct {
	row    int64
	column int
}

func findCell(ctx context.Context, job Job, needle string, from int64, backwards bool) (*place, error) {
	const batch = 4096
	needle = strings.ToLower(needle)
	for from >= 0 && from < job.RowCount() && ctx.Err() == nil {
		first, count, order := from, int64(batch), slices.All[[][]Cell]
		if from += batch; backwards {
			count = min(first+1, batch)
			first, from, order = first+1-count, first-count, slices.Backward
		}
		rows, err := job.Rows(first, int(count))
		if err != nil {
			return nil, err
		}
		for i, row := range order(rows) {
			if column := slices.IndexFunc(row, func(c Cell) bool { return strings.Contains(strings.ToLower(c.Text), needle) }); column >= 0 {
				return &place{first + int64(i), column}, nil
			}
		}
	}
	return nil, ctx.Err()
}

func (s *resultsScreen) hints() []hint {
	if s.m.job == nil {
		return []hint{{"r", "run"}}
	}
	return []hint{{"←↑↓→", "move"}, {"enter", "whole row"}, {"/", "search"}, {"x", "export"}, {"y", "copy value"}, {"Y", "copy row"}, {"G", "last row"}, {"r", "run"}}
}

func (s *resultsScreen) clipboard() (what, content string) {
	if values := s.cells(s.row); s.column < len(values) {
		return "the value", values[s.column].Text
	}
	return "", ""
}
