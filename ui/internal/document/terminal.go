package document

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/ui/internal/text"
)

// Lines lays the document out for a terminal of a width. Bars and timelines are left out.
func (d *Document) Lines(cells int) []text.Line {
	title := text.Join(text.Gap(2), text.Bold.Text(d.Title), d.Context)
	return append(title.Wrap(cells), blockLines(d.Blocks, cells)...)
}

func blockLines(blocks []Block, cells int) (lines []text.Line) {
	for _, b := range withoutPageParts(blocks) {
		lines = append(lines, nil)
		switch {
		case b.Section != nil:
			lines = append(lines, b.Section.Title.As(text.Accent|text.Bold))
			if inner := blockLines(b.Section.Blocks, cells); len(inner) > 0 {
				lines = append(lines, inner[1:]...)
			}
		case b.Figures != nil:
			lines = append(lines, figureTable(b.Figures).lines(cells)...)
		case b.List != nil:
			for _, item := range b.List {
				lines = append(lines, text.HangUnder(nil, text.Gap(2), item.Text, cells-2)...)
				if len(item.More) > 0 {
					lines = append(lines, text.Hang(text.Gap(2), item.More, cells)...)
				}
			}
		case b.Table != nil:
			lines = append(lines, b.Table.lines(cells)...)
		case b.Code != nil:
			for line := range strings.Lines(b.Code.Text()) {
				lines = append(lines, text.Plain.Text(strings.TrimSuffix(line, "\n")))
			}
		default:
			lines = append(lines, b.Paragraph.Wrap(cells)...)
		}
	}
	return lines
}

// lines aligns a table in columns. Its wide columns wrap, so that it fits a width if it can.
func (t *Table) lines(cells int) (lines []text.Line) {
	t = t.filled(false)
	rows := t.Rows
	if t.HasHeads() {
		heads := Row{}
		for _, column := range t.Columns {
			heads.Cells = append(heads.Cells, Cell{Text: text.Dim.Text(column.Head)})
		}
		rows = append([]Row{heads}, rows...)
	}
	widths := fitWidths(t.Columns, rows, cells)
	for _, row := range rows {
		wrapped, height := make([][]text.Line, len(widths)), 1
		for x, cell := range row.Cells {
			wrapped[x] = cell.wrap(widths[x])
			height = max(height, len(wrapped[x]))
		}
		for y := range height {
			var line text.Line
			for x, column := range t.Columns {
				var part text.Line
				if y < len(wrapped[x]) {
					part = wrapped[x][y]
				}
				if column.Right {
					part = part.Right(widths[x])
				}
				line = slices.Concat(line, part, text.Gap(widths[x]-part.Width()+columnGap))
			}
			lines = append(lines, line)
		}
	}
	return lines
}

const columnGap = 2

func fitWidths(columns []Column, rows []Row, cells int) []int {
	const leastWide = 24
	widths, wide := make([]int, len(columns)), 0
	for x, column := range columns {
		for _, row := range rows {
			cell := row.Cells[x]
			widths[x] = max(widths[x], cell.Lead.Width()+cell.Text.Width())
			for _, note := range cell.Notes {
				widths[x] = max(widths[x], cell.Under.Width()+note.Width())
			}
		}
		if cells -= columnGap; column.Wide {
			wide++
		} else {
			cells -= widths[x]
		}
	}
	for x, column := range columns {
		if column.Wide {
			widths[x] = min(widths[x], max(cells/wide, leastWide))
		}
	}
	return widths
}

func (c Cell) wrap(cells int) []text.Line {
	fit := func(lead, body text.Line) []text.Line {
		if line := text.Cat(lead, body); line.Width() <= cells {
			return []text.Line{line}
		}
		return text.HangUnder(lead, c.Under, body, cells)
	}
	lines := fit(c.Lead, c.Text)
	for _, note := range c.Notes {
		lines = append(lines, fit(c.Under, note)...)
	}
	return lines
}
