package view

// This file has a profile's totals, its table of columns and its list of files.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// ProfileTotals are the figures of the whole table, the most telling first.
func ProfileTotals(p *record.Profile) []text.Line {
	var bytes int64
	var groups, columns int
	var keys []string
	for _, file := range p.Files {
		bytes, groups = bytes+file.Bytes, groups+file.RowGroups
	}
	for _, c := range p.Columns {
		if len(c.Path) == 1 {
			columns++
		}
		if c.Storage != nil && c.Storage.Partition {
			keys = append(keys, c.Name)
		}
	}
	var totals []text.Line
	if p.Rows != nil {
		totals = append(totals, counted(*p.Rows, "row"))
	}
	totals = append(totals, counted(int64(columns), "column"))
	if size := text.Plain.Text(figure.Bytes(bytes)); p.TableFormat == "sqlite" {
		totals = append(totals, text.Cat(text.Dim.Text("in a SQLite file of "), size))
	} else {
		files := counted(int64(len(p.Files)), p.TableFormat+" file")
		totals = append(totals, text.Cat(size, text.Dim.Text(" in "), files))
	}
	if groups > 0 {
		totals = append(totals, counted(int64(groups), "row group"))
	}
	if keys != nil {
		totals = append(totals, text.Cat(text.Dim.Text("partitioned by "), text.Change.Text(strings.Join(keys, ", "))))
	}
	return totals
}

func counted(n int64, thing string) text.Line {
	number, things, _ := strings.Cut(figure.Plural(n, thing), " ")
	return text.Cat(text.Plain.Text(number), text.Dim.Text(" "+things))
}

// The columns of the table of columns.
const (
	nameColumn = iota
	typeColumn
	nullsColumn
	distinctColumn
	shapeColumn
	minColumn
	maxColumn
	sizeColumn
	skipColumn
)

// ProfileColumns gives a line for each column. kindOf shortens a type.
func ProfileColumns(p *record.Profile, kindOf func(string) string, cells int) (head text.Line, lines []text.Line) {
	rows := make([][]text.Line, len(p.Columns))
	var widest [skipColumn + 1]int
	for i := range p.Columns {
		c := &p.Columns[i]
		rows[i] = []text.Line{
			nameColumn: treeName(p.Columns, i), typeColumn: text.Dim.Text(strings.ToLower(kindOf(c.Type))),
			nullsColumn: nullShare(p, c), distinctColumn: distinctValues(p, c),
			minColumn: bound(c, c.Min, brief), maxColumn: bound(c, c.Max, brief),
			sizeColumn: storedSize(c), skipColumn: skippable(c),
		}
		for j, cell := range rows[i] {
			widest[j] = max(widest[j], cell.Width())
		}
	}
	ifUsed := func(column, width int) int { return min(widest[column], 1) * width }
	names := max(widest[nameColumn], len("column")) + 1
	value := min(max(widest[minColumn], widest[maxColumn], 3), 10)
	columns := []text.Column{
		nameColumn:     {Head: "column", Width: min(names, max(cells/4, 16))},
		typeColumn:     {Head: "type", Width: min(max(widest[typeColumn], 4), 14), Spare: 1},
		nullsColumn:    {Head: "nulls", Width: 5, Right: true},
		distinctColumn: {Head: "distinct", Width: 9, Right: true},
		shapeColumn:    {Head: "  values", Width: min(max(cells/6, 12), 26)},
		minColumn:      {Head: "min", Width: value, Spare: 2},
		maxColumn:      {Head: "max", Width: value, Spare: 2},
		sizeColumn:     {Head: "size", Width: ifUsed(sizeColumn, 9), Right: true, Spare: 4},
		skipColumn:     {Head: "can skip", Width: ifUsed(skipColumn, 9), Right: true, Spare: 3},
	}
	grid := text.NewGrid(cells, columns...)
	if grid[minColumn].Width == 0 {
		grid[maxColumn].Width = 0
	}
	// What room is left goes to the bounds, then to the names, and then to the charts.
	grow := func(most int, columns ...int) {
		more := min(most-grid[columns[0]].Width, (cells-grid.Width())/len(columns))
		for _, column := range columns {
			if grid[column].Width > 0 && more > 0 {
				grid[column].Width += more
			}
		}
	}
	grow(min(max(widest[minColumn], widest[maxColumn])+1, 20), minColumn, maxColumn)
	grow(names, nameColumn)
	grow(34, shapeColumn)
	for i, row := range rows {
		row[shapeColumn] = text.Cat(text.Gap(2), shape(p, &p.Columns[i], grid[shapeColumn].Width-3))
		lines = append(lines, grid.Row(row...))
	}
	return grid.Heads(), lines
}

// treeName sets a field below its struct.
func treeName(columns []record.ColumnProfile, i int) text.Line {
	depth := len(columns[i].Path)
	if depth == 1 {
		return Value(columns[i].Name)
	}
	branch, later := "╰ ", columns[i+1:]
	next := slices.IndexFunc(later, func(c record.ColumnProfile) bool { return len(c.Path) <= depth })
	if next >= 0 && len(later[next].Path) == depth {
		branch = "├ "
	}
	return text.Cat(text.Gap(2*(depth-2)), text.Faint.Text(branch), Value(columns[i].Name))
}

// missing stands for a figure that is still to come, or that will not.
func missing(p *record.Profile, c *record.ColumnProfile) text.Line {
	if p.Status == record.Running && c.Error == "" {
		return text.Faint.Text("…")
	}
	return text.Faint.Text(figure.Unknown)
}

func isStruct(c *record.ColumnProfile) bool {
	return strings.HasPrefix(c.Type, "STRUCT(") && !strings.HasSuffix(c.Type, "[]")
}

// valueRows counts the rows in which a column is not NULL.
func valueRows(p *record.Profile, c *record.ColumnProfile) int64 {
	return figure.Value(p.Rows) - figure.Value(c.Nulls)
}

func nullShare(p *record.Profile, c *record.ColumnProfile) text.Line {
	if c.Nulls == nil || p.Rows == nil {
		return missing(p, c)
	}
	share, style := figure.Percent(ratio(*c.Nulls, *p.Rows)), text.Warn
	if *c.Nulls == 0 {
		share, style = "0", text.Dim
	}
	if !c.Measured {
		return text.Dim.Text("~" + share)
	}
	return style.Text(share)
}

func distinctValues(p *record.Profile, c *record.ColumnProfile) text.Line {
	switch {
	case isStruct(c):
		return nil
	case c.Distinct == nil:
		return missing(p, c)
	case !c.DistinctIsExact:
		return Estimate(c.Distinct)
	case *c.Distinct > 1 && *c.Distinct == valueRows(p, c):
		return text.Good.Text("unique")
	}
	return text.Plain.Text(figure.Count(*c.Distinct))
}

// Value shows a value so that an empty one, blanks at its ends and the text NULL can be seen.
func Value(value string) text.Line {
	if value == "" || value == "NULL" || strings.Trim(value, " ") != value {
		return text.Cat(text.Dim.Text(`"`), text.Plain.Text(value), text.Dim.Text(`"`))
	}
	return text.Plain.Text(value)
}

// brief rounds a long float, which would lose its exponent if it were cut.
func brief(c *record.ColumnProfile, value string) string {
	x, err := strconv.ParseFloat(value, 64)
	if isFloat := c.Type == "DOUBLE" || c.Type == "REAL"; !isFloat || err != nil || len(value) <= 10 {
		return value
	}
	return strconv.FormatFloat(x, 'g', 5, 64)
}

func inFull(_ *record.ColumnProfile, value string) string { return value }

func bound(c *record.ColumnProfile, value *string, spell func(*record.ColumnProfile, string) string) text.Line {
	switch {
	case value == nil:
		return nil
	case !c.Measured:
		return text.Cat(text.Dim.Text("~"), Value(spell(c, *value)).As(text.Dim))
	}
	return Value(spell(c, *value))
}

func storedSize(c *record.ColumnProfile) text.Line {
	switch {
	case c.Storage == nil:
		return nil
	case c.Storage.Partition && c.Storage.Bytes == 0:
		return text.Change.Text("partition")
	}
	return text.Plain.Text(figure.Bytes(c.Storage.Bytes))
}

// readShare is the share of row groups that a filter for one value reads.
func readShare(o *record.Overlap) float64 { return o.RowGroupsRead / float64(o.RowGroups) }

// skipsMost reports whether a filter for one value leaves most of the table unread.
func skipsMost(o *record.Overlap) bool { return readShare(o) <= 0.5 }

// skippable is how much of the table a filter for one value leaves unread.
func skippable(c *record.ColumnProfile) text.Line {
	switch {
	case len(c.Indexes) > 0:
		return text.Good.Text("by index")
	case c.Storage == nil || isStruct(c):
		return nil
	case c.Storage.Overlap == nil || readShare(c.Storage.Overlap) == 1:
		return text.Dim.Text("none")
	case skipsMost(c.Storage.Overlap):
		return text.Good.Text("~" + figure.Percent(1-readShare(c.Storage.Overlap)))
	}
	return text.Dim.Text("~" + figure.Percent(1-readShare(c.Storage.Overlap)))
}

// shape draws a column's values in one line: a histogram, or the shares of a few values, or else their lengths.
func shape(p *record.Profile, c *record.ColumnProfile, cells int) text.Line {
	switch h := c.Histogram; {
	case c.Error != "":
		return text.Bad.Text("✗ " + c.Error).Clip(cells)
	case c.ReadAsText:
		return text.Warn.Text("! mixed types")
	case c.Measured && valueRows(p, c) == 0 && figure.Value(p.Rows) > 0:
		return text.Warn.Text("only NULL")
	case isStruct(c) || c.Measured && valueRows(p, c) == 0:
		return nil
	case len(c.Frequent) == 0:
		return missing(p, c)
	case len(c.Frequent) == 1:
		return text.Cat(text.Dim.Text("only "), Value(c.Frequent[0].Value)).Clip(cells)
	case h != nil && !h.OfLengths:
		heights := stretch(h.Bins, cells)
		if 2*len(h.Bins) <= cells+1 {
			heights = bars(h.Bins, cells)
		}
		// Columns of at most five eighths of a line stay apart from those above.
		return text.Columns(heights, slices.Max(heights)*8/5, 1, text.Accent)[0]
	case isCategory(p, c):
		return shares(c.Frequent, valueRows(p, c), cells)
	case h == nil && c.Frequent[0].Rows == 1:
		return text.Dim.Text("each once")
	case h == nil:
		return shares(c.Frequent, valueRows(p, c), cells)
	case h.Low == h.High:
		return text.Dim.Text("length " + h.Low)
	default:
		return text.Dim.Text("length " + h.Low + "–" + h.High)
	}
}

// isCategory reports whether a column's values have no scale, and its most frequent ones make up most of it.
func isCategory(p *record.Profile, c *record.ColumnProfile) bool {
	var frequent int64
	for _, value := range c.Frequent {
		frequent += value.Rows
	}
	return (c.Histogram == nil || c.Histogram.OfLengths) && frequent > int64(len(c.Frequent)) &&
		2*frequent >= valueRows(p, c)
}

// shareStyle is the colour of a frequent value, by its rank.
func shareStyle(rank int) text.Style { return text.StageStyle(rank + 1) }

// shares divides a line among some values. A gap ends each, and the track stands for all others.
func shares(values []record.ValueCount, rows int64, cells int) (line text.Line) {
	var sum int64
	for i, value := range values {
		sum += value.Rows
		if width := int(float64(ratio(sum, rows)*float64(cells))+0.5) - line.Width(); width > 0 {
			style := shareStyle(i)
			line = text.Cat(line, style.Repeat("━", width-1), style.Text("╸"))
		}
	}
	return text.Cat(line, text.Faint.Repeat("╌", cells-line.Width()))
}

// ProfileFiles gives a line for each of at most so many files, the largest first, and then one for all others.
func ProfileFiles(p *record.Profile, most, cells int) (head text.Line, lines []text.Line) {
	if len(p.Files) == 0 {
		return nil, nil
	}
	folder := p.Files[0].Path[:strings.LastIndexByte(p.Files[0].Path, '/')+1]
	for _, file := range p.Files {
		for !strings.HasPrefix(file.Path, folder) {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
	}
	files := slices.SortedStableFunc(slices.Values(p.Files), func(a, b record.FileProfile) int {
		return cmp.Compare(b.Bytes, a.Bytes)
	})
	shown, names := files[:min(len(files), most)], len("file")
	for _, file := range shown {
		names = max(names, text.Plain.Text(file.Path[len(folder):]).Width())
	}
	grid := text.NewGrid(cells,
		text.Column{Head: "file", Width: min(names, 16), Most: names + 1},
		text.Column{Head: "rows", Width: 7, Right: true},
		text.Column{Head: "row groups", Width: 11 * min(files[0].RowGroups, 1), Right: true, Spare: 1},
		text.Column{Head: "size", Width: 9, Right: true},
		text.Column{Width: 10, Most: 30, Spare: 2},
	)
	for _, file := range shown {
		// The end of a path tells files apart.
		name := text.Plain.Text(file.Path[len(folder):])
		if excess := name.Width() - grid[0].Width; excess > 0 {
			name = text.Cat(text.Plain.Text("…"), name.Cut(excess+1, name.Width()))
		}
		bar := text.Bar(ratio(file.Bytes, files[0].Bytes), grid[4].Width, text.Accent)
		lines = append(lines, grid.Row(name, known(file.Rows, figure.Count), text.Plain.Textf("%d", file.RowGroups),
			text.Plain.Text(figure.Bytes(file.Bytes)), bar))
	}
	if rest := files[len(shown):]; len(rest) > 0 {
		lines = append(lines, text.Dim.Textf("and %s of %s to %s", figure.Plural(len(rest), "more file"),
			figure.Bytes(rest[len(rest)-1].Bytes), figure.Bytes(rest[0].Bytes)))
	}
	return grid.Heads(), lines
}
