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
	return !isJSON(sqlType) && slices.Contains([]string{
		"TINYINT", "SMALLINT", "INT", "INTEGER", "BIGINT", "DECIMAL", "NUMERIC",
		"REAL", "FLOAT", "DOUBLE", "DOUBLE PRECISION",
	}, name)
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
		widths[i] = max(text.Plain.Text(column.Name).Width(), text.Plain.Text(kindOf(column.Type)).Width(), 1)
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

// Rows passes each row to visit, which must not keep it, and stops at an error. It may be called more than once.
type Rows func(visit func(row []Cell) error) error

// RowsOf gives the rows of a slice.
func RowsOf(rows [][]Cell) Rows {
	return func(visit func([]Cell) error) error {
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	}
}

// widestPadding keeps one long value from widening every row of a table. Off a terminal, a longer value is written
// whole, and pushes the rest of its own row to the right.
const widestPadding = 1000

// drawTable frames rows within a width, and passes each line to emit. It reads the rows twice, first to measure the
// columns, so it never holds more than one.
func drawTable(columns []record.Column, rows Rows, total int64, cells int, emit func(...text.Line) error) error {
	widths := columnWidths(columns, nil)
	var shown int64
	err := rows(func(row []Cell) error {
		shown++
		for i, cell := range row {
			widths[i] = max(widths[i], min(cell.line().Width(), widestPadding))
		}
		return nil
	})
	if err != nil {
		return err
	}
	widths = fitWidths(columns, widths, cells)
	rule := func(left, middle, right string) text.Line {
		parts := make([]string, len(widths))
		for i, width := range widths {
			parts[i] = strings.Repeat("─", width+2)
		}
		return text.Faint.Text(left + strings.Join(parts, middle) + right)
	}
	gap, bar := text.Gap(1), text.Faint.Text(" │")
	framed := func(cellAt func(i int) text.Line) text.Line {
		line := text.Faint.Text("│")
		for i, width := range widths {
			cell := cellAt(i)
			if cells == unbounded {
				width = max(width, cell.Width())
			}
			line = append(append(append(line, gap...), aligned(cell, columns[i], width)...), bar...)
		}
		return line
	}
	err = emit(
		rule("╭", "┬", "╮"),
		framed(func(i int) text.Line { return text.Bold.Text(columns[i].Name) }),
		framed(func(i int) text.Line { return text.Dim.Text(strings.ToLower(kindOf(columns[i].Type))) }),
		rule("├", "┼", "┤"),
	)
	if err != nil {
		return err
	}
	err = rows(func(row []Cell) error { return emit(framed(func(i int) text.Line { return row[i].line() })) })
	if err != nil {
		return err
	}
	return emit(rule("╰", "┴", "╯"), text.Dim.Text(tableSummary(shown, total, len(columns)-len(widths))))
}

// fitWidths narrows the widest text columns, and then leaves out the last columns, until the table fits.
func fitWidths(columns []record.Column, widths []int, cells int) []int {
	const leastText, frameCells = 12, 3
	excess := 1 - cells
	for _, width := range widths {
		excess += width + frameCells
	}
	for excess > 0 {
		widest := -1
		for i, width := range widths {
			if width > leastText && (widest < 0 || width > widths[widest]) && !isNumeric(columns[i].Type) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		cut := min(excess, max((widths[widest]-leastText)/4, 1))
		widths[widest], excess = widths[widest]-cut, excess-cut
	}
	for excess > 0 && len(widths) > 1 {
		widths, excess = widths[:len(widths)-1], excess-widths[len(widths)-1]-frameCells
	}
	return widths
}

func tableSummary(shown, total int64, hiddenColumns int) string {
	summary := figure.Plural(total, "row")
	if shown < total {
		summary += ", the first " + figure.Exact(shown) + " shown"
	}
	if hiddenColumns > 0 {
		summary += "; " + figure.Plural(hiddenColumns, "more column") + " did not fit"
	}
	if shown < total || hiddenColumns > 0 {
		summary += " (--format csv prints everything)"
	}
	return summary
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
		lines = append(lines, text.Dotted((text.Accent|text.Bold).Text(table.Name), text.Dim.Text(table.Format),
			text.Dim.Text(count)))
		if table.Problem != "" {
			lines = append(lines, text.Warn.Text("  ! "+table.Problem))
		}
		widest, fields := 0, fieldTree(table.Columns)
		for _, field := range fields {
			widest = max(widest, field.line().Width())
		}
		for _, field := range fields {
			lines = append(lines, text.Cat(text.Gap(2), field.line().Fit(widest+2), text.Dim.Text(field.kind)))
		}
		for i := range table.Indexes {
			lines = append(lines, text.Cat(text.Gap(2), indexLine(&table.Indexes[i])))
		}
	}
	return lines
}

// indexKind is what an index enforces, in a word.
func indexKind(index *record.Index) string {
	switch {
	case index.Primary:
		return "key"
	case index.Unique:
		return "unique"
	}
	return "index"
}

func indexKeys(index *record.Index) text.Line {
	return text.Plain.Text("(" + text.OneLine(strings.Join(index.Keys, ", ")) + ")")
}

// indexLine describes an index in full.
func indexLine(index *record.Index) text.Line {
	line := text.Cat(text.Info.Text(indexKind(index)), text.Gap(1), indexKeys(index))
	if index.Primary {
		line = text.Cat(text.Info.Text("primary "), line)
	}
	if index.Where != "" {
		line = text.Cat(line, text.Dim.Text(" where "), text.Plain.Text(text.OneLine(index.Where)))
	}
	return text.Dotted(line, text.Dim.Text(index.Name))
}
