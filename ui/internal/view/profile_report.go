package view

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// ProfileReport is a whole profile as text. kindOf shortens a type.
func ProfileReport(p *record.Profile, kindOf func(string) string, cells int) []text.Line {
	const mostFiles = 10
	title := append([]text.Line{(text.Accent | text.Bold).Text(p.Table)}, ProfileTotals(p)...)
	if p.Status == record.Cancelled {
		title = append(title, text.Warn.Text("incomplete"))
	}
	head, columns := ProfileColumns(p, kindOf, cells)
	lines := slices.Concat(text.Dotted(title...).Wrap(cells), []text.Line{nil, head}, columns)
	section := func(title string, body ...text.Line) {
		if len(body) > 0 {
			lines = slices.Concat(lines, []text.Line{nil, text.Bold.Text(title)}, body)
		}
	}
	section("Most frequent", byColumn(p, cells, frequentValues)...)
	section("Notes", byColumn(p, cells, func(_ *record.Profile, c *record.ColumnProfile, _ int) text.Line {
		return Caveat(c)
	})...)
	section("Storage", storageTable(p, cells)...)
	section("Row groups, each from its min to its max", overlapPictures(p, cells)...)
	if head, files := ProfileFiles(p, mostFiles, cells); len(files) > 0 {
		section("Files", append([]text.Line{head}, files...)...)
	}
	legend := "~ is an estimate, or what footers say."
	if slices.ContainsFunc(p.Columns, func(c record.ColumnProfile) bool { return skippable(&c) != nil }) {
		legend += ` "can skip" is what a filter for one value leaves unread.`
	}
	return slices.Concat(lines, []text.Line{nil}, text.Dim.Text(legend).Wrap(cells))
}

// ColumnName is a column's name, or a field's whole path.
func ColumnName(c *record.ColumnProfile) string { return strings.Join(c.Path, ".") }

// Caveat is what one should know before trusting a column's figures, if anything.
func Caveat(c *record.ColumnProfile) text.Line {
	switch {
	case c.Error != "":
		return text.Bad.Text(c.Error)
	case c.ReadAsText:
		return text.Warn.Text("Not all of its values are " + c.Type + ", so it was read as text.")
	case c.NotFinite > 0:
		return text.Warn.Text("NaN or infinite in " + figure.Plural(c.NotFinite, "row") + ".")
	}
	return nil
}

func nameWidth(p *record.Profile, cells int) (widest int) {
	for i := range p.Columns {
		widest = max(widest, text.Plain.Text(ColumnName(&p.Columns[i])).Width())
	}
	return min(max(widest, len("column")), cells/3) + 1
}

// byColumn sets what there is to say of each column beside its name.
func byColumn(
	p *record.Profile, cells int, say func(*record.Profile, *record.ColumnProfile, int) text.Line,
) (lines []text.Line) {
	names := nameWidth(p, cells)
	for i := range p.Columns {
		if said := say(p, &p.Columns[i], cells-names-1); said != nil {
			name := text.Cat(text.Plain.Text(ColumnName(&p.Columns[i])).Fit(names), text.Gap(1))
			lines = append(lines, text.Hang(name, said, cells)...)
		}
	}
	return lines
}

// frequentValues lists as many as fit. A share that rounds to nothing is given in rows.
func frequentValues(p *record.Profile, c *record.ColumnProfile, cells int) text.Line {
	var parts []text.Line
	for _, value := range c.Frequent {
		share := figure.Percent(ratio(value.Rows, figure.Value(p.Rows)))
		if strings.HasPrefix(share, "<") {
			share = "×" + figure.Count(value.Rows)
		}
		if value.Rows > 1 {
			parts = append(parts, text.Cat(Value(value.Value).Clip(cells/3), text.Dim.Text(" "+share)))
		}
	}
	return Leading(parts, cells)
}

func storageTable(p *record.Profile, cells int) (lines []text.Line) {
	var largest int64
	for _, c := range p.Columns {
		if c.Storage != nil {
			largest = max(largest, c.Storage.Bytes)
		}
	}
	if largest == 0 {
		return nil
	}
	return byColumn(p, cells, func(_ *record.Profile, c *record.ColumnProfile, cells int) text.Line {
		if c.Storage == nil {
			return nil
		}
		bar := text.Bar(ratio(c.Storage.Bytes, largest), min(cells/4, 20), text.Accent)
		lead := text.Cat(bar, text.Plain.Text(figure.Bytes(c.Storage.Bytes)).Right(9), text.Gap(2))
		return text.Cat(lead, Leading(storageFacts(c.Storage), cells-lead.Width()))
	})
}

// overlapPictures sets a small picture of each column's row groups beside the next. A column on which nothing can be
// skipped is only named, as its picture is a block.
func overlapPictures(p *record.Profile, cells int) (lines []text.Line) {
	const width, gap, height = 27, 3, 4
	var pictures [][]text.Line
	var blocks []string
	for i := range p.Columns {
		c := &p.Columns[i]
		if c.Storage == nil || c.Storage.Overlap == nil || c.Storage.Overlap.RowGroups < 2 {
			continue
		}
		o := c.Storage.Overlap
		if readShare(o) > 0.9 {
			blocks = append(blocks, ColumnName(c))
			continue
		}
		picture := ranges(o, width, min(len(o.Ranges), height))
		picture = slices.DeleteFunc(picture, func(line text.Line) bool { return line == nil })
		pictures = append(pictures, slices.Concat([]text.Line{text.Plain.Text(ColumnName(c)).Clip(width)}, picture,
			[]text.Line{ends(c, o.Low, o.High, width), skipVerdict(o, width)}))
	}
	for row := range slices.Chunk(pictures, max((cells+gap)/(width+gap), 1)) {
		joined := make([]text.Line, len(row[0]))
		for _, picture := range row {
			joined = text.Beside(joined, text.Pad(picture, width+gap, len(joined)))
		}
		lines = append(append(lines, joined...), nil)
	}
	if blocks == nil {
		return lines[:max(len(lines)-1, 0)]
	}
	words := "They overlap, so a filter skips next to none, on " + strings.Join(blocks, ", ") + "."
	return append(lines, text.Dim.Text(words).Wrap(cells)...)
}
