package document

import (
	"io"
	"strings"

	"github.com/daftui/daftui/ui/internal/text"
)

// Markdown writes the document for a pull request or a wiki. Bars and timelines are left out.
func (d *Document) Markdown(out io.Writer) error {
	var m markdown
	m.paragraph("## " + escape(d.Title))
	m.paragraph(inline(d.Context))
	m.blocks(d.Blocks, 3)
	_, err := io.WriteString(out, strings.TrimRight(m.String(), "\n")+"\n")
	return err
}

type markdown struct{ strings.Builder }

func (m *markdown) paragraph(lines ...string) {
	if joined := strings.Join(lines, "\n"); joined != "" {
		m.WriteString(joined + "\n\n")
	}
}

func (m *markdown) blocks(blocks []Block, level int) {
	for _, b := range withoutPageParts(blocks) {
		switch {
		case b.Section != nil:
			m.paragraph(strings.Repeat("#", min(level, 6)) + " " + escape(b.Section.Title.String()))
			m.blocks(b.Section.Blocks, level+1)
		case b.Figures != nil:
			m.table(figureTable(b.Figures))
		case b.List != nil:
			var items []string
			for _, item := range b.List {
				items = append(items, "- "+inline(text.Join(text.Gap(1), item.Text, item.More)))
			}
			m.paragraph(items...)
		case b.Table != nil && b.Table.Listing != "":
			var lines []string
			for _, line := range b.Table.lines(listingCells) {
				lines = append(lines, strings.TrimRight(line.String(), " "))
			}
			m.code(b.Table.Listing, strings.Join(lines, "\n"))
		case b.Table != nil:
			m.table(b.Table.filled(false))
		case b.Code != nil:
			m.code(b.Code.Language, b.Code.Text())
		default:
			m.paragraph(inline(b.Paragraph))
		}
	}
}

// listingCells is the width at which a listing's lines wrap.
const listingCells = 400

func figureTable(figures []Figure) *Table {
	t := &Table{Rows: make([]Row, 1)}
	for _, f := range figures {
		t.Columns = append(t.Columns, Column{Head: f.Name, Right: true})
		t.Rows[0].Cells = append(t.Rows[0].Cells, Cell{Text: f.Value})
	}
	return t
}

func (m *markdown) table(t *Table) {
	lines := []string{"|", "|"}
	for _, column := range t.Columns {
		lines[0] += " " + escape(column.Head) + " |"
		if column.Right {
			lines[1] += "--:|"
		} else {
			lines[1] += "---|"
		}
	}
	for _, row := range t.Rows {
		line := "|"
		for _, cell := range row.Cells {
			line += " " + inline(text.Dotted(append([]text.Line{cell.Text}, cell.Notes...)...)) + " |"
		}
		lines = append(lines, line)
	}
	m.paragraph(lines...)
}

// code writes a block whose fence is longer than any run of backticks in it.
func (m *markdown) code(language, body string) {
	longest := 2
	for run := range strings.FieldsFuncSeq(body, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	m.paragraph(fence+language, body, fence)
}

// inline gives a line that begins no heading, list or quotation, whatever its first character.
func inline(line text.Line) string {
	escaped := escape(strings.TrimSpace(line.String()))
	if digits := len(escaped) - len(strings.TrimLeft(escaped, "0123456789")); digits < len(escaped) {
		mark, rest := escaped[digits], escaped[digits+1:]
		isOrdered := digits > 0 && (mark == '.' || mark == ')') && (rest == "" || rest[0] == ' ')
		if isOrdered || digits == 0 && strings.IndexByte("+-=", mark) >= 0 {
			return escaped[:digits] + `\` + escaped[digits:]
		}
	}
	return escaped
}

// escape keeps Markdown, HTML, formulas and GitHub's mentions from being read into text.
func escape(s string) string {
	var out strings.Builder
	for _, r := range text.Safe(s) {
		if strings.ContainsRune("\\`*_[]<>|&~$#@", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
