package ui

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// isNumeric says whether values of a SQL type are set flush right.
func isNumeric(sqlType string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(sqlType), "(")
	return slices.Contains([]string{"TINYINT", "SMALLINT", "INT", "INTEGER", "BIGINT", "DECIMAL", "NUMERIC", "REAL", "FLOAT", "DOUBLE", "DOUBLE PRECISION"}, name)
}

// line tells NULL from the text "NULL" by more than colour.
func (c Cell) line() text.Line {
	switch {
	case c.Null:
		return text.Faint.Text("NULL")
	case c.Text == "NULL":
		return text.Plain.Text(`"NULL"`)
	}
	return text.Plain.Text(c.Text)
}

func columnWidths(columns []record.Column, rows [][]Cell) []int {
	widths := make([]int, len(columns))
	for i, column := range columns {
		widths[i] = max(text.Plain.Text(column.Name).Width(), text.Plain.Text(column.Type).Width(), 1)
		for _, row := range rows {
			if i < len(row) {
				widths[i] = max(widths[i], row[i].line().Width())
			}
		}
	}
	return widths
}

func aligned(cell text.Line, column record.Column, cells int) text.Line {
	if isNumeric(column.Type) {
		return cell.Right(cells)
	}
	return cell.Fit(cells)
}

// resultTable frames rows. To fit a width it narrows the widest text columns,
// and then leaves out the last columns and says so.
func resultTable(columns []record.Column, rows [][]Cell, total int64, cells int) []text.Line {
	const leastText = 12
	widths := columnWidths(columns, rows)
	excess := 1 - cells
	for _, width := range widths {
		excess += width + 3
	}
	for excess > 0 && len(widths) > 0 {
		widest := -1
		for i, width := range widths {
			if width > leastText && !isNumeric(columns[i].Type) && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest >= 0 {
			cut := min(excess, max((widths[widest]-leastText)/4, 1))
			widths[widest], excess = widths[widest]-cut, excess-cut
		} else if len(widths) > 1 {
			widths, excess = widths[:len(widths)-1], excess-widths[len(widths)-1]-3
		} else {
			break
		}
	}
	rule := func(left, middle, right string) text.Line {
		parts := make([]string, len(widths))
		for i, width := range widths {
			parts[i] = strings.Repeat("─", width+2)
		}
		return text.Faint.Text(left + strings.Join(parts, middle) + right)
	}
	row := func(cell func(i int) text.Line) text.Line {
		line := text.Faint.Text("│")
		for i, width := range widths {
			line = append(line, text.Cat(text.Gap(1), aligned(cell(i), columns[i], width), text.Faint.Text(" │"))...)
		}
		return line
	}
	lines := []text.Line{
		rule("╭", "┬", "╮"),
		row(func(i int) text.Line { return text.Bold.Text(columns[i].Name) }),
		row(func(i int) text.Line { return text.Dim.Text(strings.ToLower(columns[i].Type)) }),
		rule("├", "┼", "┤"),
	}
	for _, values := range rows {
		lines = append(lines, row(func(i int) text.Line { return values[i].line() }))
	}
	summary := figure.Plural(total, "row")
	if int64(len(rows)) < total {
		summary += ", the first " + figure.Exact(int64(len(rows))) + " shown"
	}
	if hidden := len(columns) - len(widths); hidden > 0 {
		summary += "; " + figure.Plural(hidden, "more column") + " did not fit"
	}
	if int64(len(rows)) < total || len(widths) < len(columns) {
		summary += " (--format csv prints everything)"
	}
	return append(lines, rule("╰", "┴", "╯"), text.Dim.Text(summary))
}

func tableList(tables []Table) []text.Line {
	var lines []text.Line
	for i, table := range tables {
		if i > 0 {
			lines = append(lines, nil)
		}
		count := "rows not counted"
		if table.Rows != nil {
			count = figure.Plural(*table.Rows, "row")
		}
		lines = append(lines, text.Dotted((text.Accent|text.Bold).Text(table.Name), text.Dim.Text(table.Format), text.Dim.Text(count)))
		if table.Problem != "" {
			lines = append(lines, text.Warn.Text("  ! "+table.Problem))
		}
		widest := 0
		for _, column := range table.Columns {
			widest = max(widest, text.Plain.Text(column.Name).Width())
		}
		for _, column := range table.Columns {
			lines = append(lines, text.Cat(text.Gap(2), text.Plain.Text(column.Name).Fit(widest+2), text.Dim.Text(column.Type)))
		}
	}
	return lines
}
