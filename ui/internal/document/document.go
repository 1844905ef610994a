// Package document is a report apart from its format: headings, lists, tables and a timeline, which can be written as
// one HTML file, as Markdown or as terminal text. All of its words are text.Lines, so they hold no control character,
// and each writer escapes them for its own format.
package document

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/ui/internal/text"
)

// Document is a title and the blocks below it.
type Document struct {
	Title string
	// Context stands under the title.
	Context text.Line
	Blocks  []Block
}

// Link, as the tag of some text, makes it lead to the row with that ID.
type Link string

// Block is one part of a document. Exactly one of its fields is set.
type Block struct {
	Paragraph text.Line
	Figures   []Figure
	List      []Item
	Table     *Table
	Code      *Code
	Timeline  *Timeline
	Section   *Section
}

// Section is a heading and what belongs to it.
type Section struct {
	Title text.Line
	// A Folded section opens on a click. Only HTML has it.
	Folded bool
	Blocks []Block
}

// Figure is a headline number.
type Figure struct {
	Name  string
	Value text.Line
}

// Item is an entry of a list.
type Item struct {
	// Tone is the colour of its edge.
	Tone       text.Style
	Text, More text.Line
}

// Table is rows of cells.
type Table struct {
	Columns []Column
	Rows    []Row
	// Listing, if set, keeps the spaces in a fixed-width font, as SQL and trees need. It is the language of the code
	// block in Markdown: "text", "sql" or "diff".
	Listing string
}

// HasHeads reports whether any column is named.
func (t *Table) HasHeads() bool {
	return slices.ContainsFunc(t.Columns, func(column Column) bool { return column.Head != "" })
}

// Column is a column of a table. One in which no row has anything is left out.
type Column struct {
	Head  string
	Right bool
	// Wide columns share the width that the others leave, and wrap.
	Wide bool
}

// Row has a cell for each column. Cells left off the end are blank.
type Row struct {
	ID string
	// Tone tints the row.
	Tone  text.Style
	Cells []Cell
}

// Cell is text or a bar. Lead stands before the text, and Under before its further lines and its notes.
type Cell struct {
	Text, Lead, Under text.Line
	Notes             []text.Line
	Bar               *Bar
}

// Bar covers a stretch of its track, which runs from 0 to 1.
type Bar struct {
	From, To float64
	Style    text.Style
	// A Hatched bar lies over another, and marks a part of it.
	Hatched bool
	// Label is shown when the pointer rests on the bar.
	Label string
}

// Code is text to be copied, such as SQL or a command.
type Code struct{ Language, Source string }

// Text spells out the control characters of the source, but for its line breaks and tabs.
func (c *Code) Text() string {
	lines := strings.Split(strings.ReplaceAll(c.Source, "\r\n", "\n"), "\n")
	for i, line := range lines {
		parts := strings.Split(line, "\t")
		for j := range parts {
			parts[j] = text.Safe(parts[j])
		}
		lines[i] = strings.Join(parts, "\t")
	}
	return strings.Join(lines, "\n")
}

// Timeline is bars and curves against time, which runs from 0 to 1. Only HTML draws it.
type Timeline struct {
	Ticks []Tick
	Lanes []Lane
	// Hatching, if set, says what the hatched bars mean.
	Hatching string
}

// Tick is a labelled moment.
type Tick struct {
	At    float64
	Label string
}

// Lane is one line of a timeline. Curve has evenly spaced values from 0 to 1, and is drawn in Style.
type Lane struct {
	Name, Note text.Line
	Bars       []Bar
	Curve      []float64
	Style      text.Style
}

// Cells makes a cell of each line.
func Cells(lines ...text.Line) []Cell {
	cells := make([]Cell, len(lines))
	for i, line := range lines {
		cells[i].Text = line
	}
	return cells
}

// Titled gives a section of the blocks that have content, or an empty block if none has.
func Titled(title string, blocks ...Block) Block {
	if blocks = withContent(blocks); len(blocks) == 0 {
		return Block{}
	}
	return Block{Section: &Section{Title: text.Plain.Text(title), Blocks: blocks}}
}

func withContent(blocks []Block) (kept []Block) {
	for _, b := range blocks {
		if len(b.Paragraph)+len(b.Figures)+len(b.List) > 0 || b.Table != nil && len(b.Table.Rows) > 0 ||
			b.Code != nil && b.Code.Source != "" || b.Timeline != nil || b.Section != nil {
			kept = append(kept, b)
		}
	}
	return kept
}

// withoutPageParts leaves out what only HTML shows, and the sections that have nothing else.
func withoutPageParts(blocks []Block) (kept []Block) {
	for _, b := range withContent(blocks) {
		isEmpty := b.Section != nil && (b.Section.Folded || len(withoutPageParts(b.Section.Blocks)) == 0)
		if b.Timeline == nil && !isEmpty {
			kept = append(kept, b)
		}
	}
	return kept
}

// filled gives the table without the columns in which no row has anything, and with a cell for each that is left.
func (t *Table) filled(withBars bool) *Table {
	out := &Table{Listing: t.Listing, Rows: make([]Row, len(t.Rows))}
	for i, row := range t.Rows {
		out.Rows[i] = Row{ID: row.ID, Tone: row.Tone}
	}
	for x, column := range t.Columns {
		cells, used := make([]Cell, len(t.Rows)), false
		for y, row := range t.Rows {
			if x < len(row.Cells) {
				cells[y] = row.Cells[x]
				used = used || len(cells[y].Text) > 0 || withBars && cells[y].Bar != nil
			}
		}
		if !used {
			continue
		}
		column.Head = text.Safe(column.Head)
		out.Columns = append(out.Columns, column)
		for y := range cells {
			out.Rows[y].Cells = append(out.Rows[y].Cells, cells[y])
		}
	}
	return out
}
