package view

// This file has the charts of one column of a profile.

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// Panel is a chart with its title and a short note. It has at most as many lines as were asked for.
type Panel struct {
	Title, Note text.Line
	Lines       []text.Line
}

// stretch gives each of some cells the fullest of the bins that it covers. Their mean would make equal spikes
// look unequal, as cells cover unequally many bins.
func stretch(bins []record.ValueCount, cells int) []float64 {
	heights := make([]float64, max(cells, 1))
	for x := range heights {
		from, to := x*len(bins)/len(heights), (x+1)*len(bins)/len(heights)
		for _, bin := range bins[from:max(to, from+1)] {
			heights[x] = max(heights[x], float64(bin.Rows))
		}
	}
	return heights
}

// bars gives the heights of equally wide bars with a gap between them, which fill at most so many cells.
func bars(bins []record.ValueCount, cells int) (heights []float64) {
	count := max(min(len(bins), (cells+1)/2), 1)
	for _, height := range stretch(bins, count) {
		heights = append(append(heights, slices.Repeat([]float64{height}, max((cells+1)/count-1, 1))...), 0)
	}
	return heights[:len(heights)-1]
}

// ends sets two values at the ends of a line, and lets either take the room that the other leaves.
func ends(c *record.ColumnProfile, low, high string, cells int) text.Line {
	left, right := Value(brief(c, low)), Value(brief(c, high))
	if low == high {
		return left.Center(cells)
	}
	return text.Spread(left, right.Clip(max(cells/2-1, cells-left.Width()-2)), cells)
}

func message(style text.Style, words string, cells, height int) []text.Line {
	lines := text.Middle([]text.Line{style.Text(words)}, cells, height)
	return lines[:min(len(lines), height)]
}

// withoutValues says why a column has no chart of its values.
func withoutValues(p *record.Profile, c *record.ColumnProfile, cells, height int) []text.Line {
	words := "Not measured."
	switch {
	case c.Error != "":
		return message(text.Bad, c.Error, cells, height)
	case c.Measured && figure.Value(p.Rows) == 0:
		words = "The table has no rows."
	case c.Measured && valueRows(p, c) == 0:
		words = "Every row is NULL."
	case isStruct(c):
		words = "Each field has its own figures."
	case len(c.Frequent) > 0 && c.NotFinite > 0:
		words = "No value is finite."
	case len(c.Frequent) > 0:
		words = "Values of this type have no scale."
	case p.Status == record.Running:
		words = "Reading…"
	}
	return message(text.Dim, words, cells, height)
}

// HistogramPanel draws how a column's values, or their lengths, are spread.
func HistogramPanel(p *record.Profile, c *record.ColumnProfile, cells, height int) Panel {
	title, h := "Histogram of ", c.Histogram
	if h != nil && h.OfLengths {
		title = "Lengths of "
	}
	panel := Panel{Title: text.Cat(text.Plain.Text(title), text.Info.Text(c.Name))}
	switch {
	case h == nil:
		panel.Lines = withoutValues(p, c, cells, height)
		return panel
	case h.Low == h.High && h.OfLengths:
		panel.Lines = message(text.Dim, "Every value has the length "+h.Low+".", cells, height)
		return panel
	case h.Low == h.High:
		panel.Lines = message(text.Dim, "Its only value on the scale is "+h.Low+".", cells, height)
		return panel
	}
	var facts []text.Line
	if c.NotFinite > 0 {
		facts = append(facts, text.Warn.Text(figure.Count(c.NotFinite)+" NaN or infinite"))
	}
	if c.Mean != nil {
		facts = append(facts, fact("mean", roughly(*c.Mean)))
	}
	fullest := slices.MaxFunc(h.Bins, func(a, b record.ValueCount) int { return cmp.Compare(a.Rows, b.Rows) })
	if float64(fullest.Rows) > 1.2*float64(valueRows(p, c))/float64(len(h.Bins)) {
		facts = append(facts, fact("peak near", fullest.Value))
	}
	heights, tall := bars(h.Bins, cells), max(height-2, 1)
	ceiling := slices.Max(heights) * float64(tall) / (float64(tall) - 0.5) // Half a line stays free below the title.
	chart := append(text.Columns(heights, ceiling, tall, text.Accent), ends(c, h.Low, h.High, len(heights)))
	panel.Lines = append(text.Indent(chart, (cells-len(heights))/2), Leading(facts, cells))
	return panel
}

// roughly gives a number to four digits, or to the last before the point.
func roughly(x float64) string {
	if size := math.Abs(x); size >= 1000 && size < 1e15 {
		return figure.Exact(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

// Tally is a value as it is shown, and the number of its rows.
type Tally struct {
	Value text.Line
	Rows  int64
	Style text.Style
}

// Tallies draws a bar for each value, and a line for the others if some of all the rows are left.
// others is how many values those have.
func Tallies(values []Tally, rows int64, others string, cells int) (lines []text.Line) {
	var widest, digits int
	var peak int64
	rest := rows
	for _, value := range values {
		widest, peak, rest = max(widest, value.Value.Width()), max(peak, value.Rows), rest-value.Rows
	}
	spell := figure.Count
	if cells >= 56 {
		spell = figure.Exact
	}
	digits = len(spell(rest))
	for _, value := range values {
		digits = max(digits, len(spell(value.Rows)))
	}
	grid := text.NewGrid(cells,
		text.Column{Width: min(max(widest, 1), 8), Most: widest}, text.Column{Width: 5, Most: cells},
		text.Column{Width: digits, Right: true}, text.Column{Width: 4, Right: true})
	row := func(value, bar text.Line, n int64) text.Line {
		return grid.Row(value, bar, text.Plain.Text(spell(n)), text.Dim.Text(figure.Percent(ratio(n, rows))))
	}
	for _, value := range values {
		bar := text.Bar(ratio(value.Rows, peak), grid[1].Width, cmp.Or(value.Style, text.Info))
		lines = append(lines, row(value.Value, bar, value.Rows))
	}
	if rest <= 0 {
		return lines
	}
	if others += " other"; others != "1 other" {
		others += "s"
	}
	return append(lines, row(nil, nil, rest).Put(0, text.Dim.Text(others).Clip(grid.Start(2)-1)))
}

// Null is NULL among other values.
func Null() text.Line { return text.Warn.Text("NULL") }

// FrequentPanel lists a column's most frequent values, and its NULLs.
func FrequentPanel(p *record.Profile, c *record.ColumnProfile, cells, height int) Panel {
	panel := Panel{Title: text.Plain.Text("Most frequent")}
	if len(c.Frequent) == 0 {
		panel.Lines = withoutValues(p, c, cells, height)
		return panel
	}
	about, distinct, nulls := "", figure.Value(c.Distinct), figure.Value(c.Nulls)
	if !c.DistinctIsExact {
		about = "~"
	}
	if panel.Note = text.Dim.Text("of " + about + figure.Count(distinct)); c.Frequent[0].Rows == 1 && distinct > 1 {
		panel.Title, panel.Note = text.Plain.Text("First values"), text.Good.Text("each once")
	}
	room := height - int(min(nulls, 1))
	if int64(min(room, len(c.Frequent))) < distinct {
		room--
	}
	var values []Tally
	for i, value := range c.Frequent[:max(min(room, len(c.Frequent)), 1)] {
		if values = append(values, Tally{Value: Value(value.Value), Rows: value.Rows}); isCategory(p, c) {
			values[i].Style = shareStyle(i)
		}
	}
	others := about + figure.Count(max(distinct-int64(len(values)), 1))
	if nulls > 0 {
		at := slices.IndexFunc(append(values, Tally{}), func(t Tally) bool { return t.Rows < nulls })
		values = slices.Insert(values, at, Tally{Null(), nulls, text.Warn})
	}
	panel.Lines = Tallies(values, figure.Value(p.Rows), others, cells)
	return panel
}

// StoragePanel shows whether a filter on a column can skip rows, and how the column is stored.
func StoragePanel(p *record.Profile, c *record.ColumnProfile, cells, height int) Panel {
	s := c.Storage
	switch {
	case s == nil && p.TableFormat == "sqlite":
		words, style := "No index begins with it, so a filter on it reads every row.", text.Dim
		if len(c.Indexes) > 0 {
			words, style = "A filter on it can search "+strings.Join(c.Indexes, " or ")+".", text.Good
		}
		return Panel{Title: text.Plain.Text("Indexes"), Lines: message(style, words, cells, height)}
	case s == nil:
		words := "The files have no row groups, so a filter reads every row."
		return Panel{Title: text.Plain.Text("Row groups"), Lines: message(text.Dim, words, cells, height)}
	}
	panel := Panel{Title: text.Plain.Text("Row groups")}
	encoding := Leading(append([]text.Line{text.Plain.Text(figure.Bytes(s.Bytes))}, storageFacts(s)...), cells)
	if s.Overlap == nil {
		words := "No row group has bounds for it, so no comparison can skip any."
		panel.Lines = append(text.Pad(message(text.Dim, words, cells, height-1), cells, height-1), encoding)
		return panel
	}
	picture, drawn := ranges(s.Overlap, cells, max(height-3, 1)), len(s.Overlap.Ranges)
	if panel.Note = text.Dim.Text("min to max of each"); drawn < s.Overlap.RowGroups {
		panel.Note = text.Dim.Textf("%d of %s drawn", drawn, figure.Count(int64(s.Overlap.RowGroups)))
	}
	panel.Lines = append(picture, ends(c, s.Overlap.Low, s.Overlap.High, cells),
		skipVerdict(s.Overlap, cells), encoding)
	return panel
}

func skipVerdict(o *record.Overlap, cells int) text.Line {
	read, style := text.Plain.Text("all "+figure.Count(int64(o.RowGroups))), text.Warn
	if rounded := int64(math.Round(o.RowGroupsRead)); o.RowGroups == 1 {
		read, style = text.Plain.Text("the only one"), text.Plain
	} else if rounded < int64(o.RowGroups) {
		read = text.Plain.Textf("~%s of %s", figure.Count(rounded), figure.Count(int64(o.RowGroups)))
	}
	if skipsMost(o) {
		style = text.Good
	}
	lead := text.Dim.Text("a filter for one value reads ")
	if lead.Width()+read.Width() > cells {
		lead = text.Dim.Text("one value reads ")
	}
	return text.Cat(lead, read.As(style))
}

func storageFacts(s *record.ColumnStorage) (facts []text.Line) {
	if s.Partition {
		facts = append(facts, text.Change.Text("partition column"))
	}
	if s.Bytes == 0 {
		return facts
	}
	codecs := strings.ToLower(strings.Join(s.Codecs, ", "))
	if ratio(s.UncompressedBytes, s.Bytes) >= 1.05 {
		codecs += " ÷" + figure.Factor(ratio(s.UncompressedBytes, s.Bytes))
	}
	return append(facts, text.Dim.Text(encodingOf(s)), text.Dim.Text(codecs))
}

// encodingOf names the encodings of values. Footers also list those of levels, and PLAIN for a dictionary itself.
func encodingOf(s *record.ColumnStorage) string {
	var names []string
	for _, encoding := range s.Encodings {
		name := strings.ToLower(strings.ReplaceAll(encoding, "_", " "))
		switch {
		case strings.HasSuffix(name, "dictionary"):
			name = "dictionary"
		case strings.HasPrefix(name, "delta"):
			name = "delta"
		case name == "plain" || name == "rle" || name == "bit packed":
			continue
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil && len(s.Encodings) > 0 {
		return strings.ToLower(s.Encodings[0])
	}
	return strings.Join(names, ", ")
}

// ranges draws row groups one below the other, each from its least value to its greatest. Sorted rows make a
// staircase, and shuffled ones a block.
func ranges(o *record.Overlap, cells, height int) []text.Line {
	style := text.Dim
	if skipsMost(o) {
		style = text.Good
	}
	return text.Ranges(o.Ranges, cells, height, style)
}

// ColumnFacts lists a column's figures in full.
func ColumnFacts(p *record.Profile, c *record.ColumnProfile, cells int) (lines []text.Line) {
	add := func(name string, value text.Line) {
		if value != nil {
			lines = append(lines, text.Hang(text.Dim.Text(name).Fit(10), value, cells)...)
		}
	}
	exact := func(n *int64, isExact bool) text.Line {
		switch {
		case n == nil:
			return nil
		case !isExact:
			return text.Dim.Text("~" + figure.Exact(*n))
		}
		return text.Plain.Text(figure.Exact(*n))
	}
	add("type", text.Plain.Text(c.Type))
	add("rows", exact(p.Rows, true))
	add("nulls", exact(c.Nulls, c.Measured))
	add("distinct", exact(c.Distinct, c.DistinctIsExact))
	add("min", bound(c, c.Min, inFull))
	add("max", bound(c, c.Max, inFull))
	add("note", Caveat(c))
	return lines
}
