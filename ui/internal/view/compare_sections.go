package view

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// contextLines is how many equal lines of SQL are shown on each side of one that differs.
const contextLines = 2

// CompareSection is a titled part of a comparison.
type CompareSection struct {
	Title string
	Lines []text.Line
}

// CompareSections gives the differences in the rows, in the SQL and in the time of each CTE, where there are any.
func CompareSections(c *record.Comparison, cells int) []CompareSection {
	return slices.DeleteFunc([]CompareSection{
		{"Rows", rowDifferences(c, cells)}, {"SQL", sqlDifferences(c.SQL, cells)}, {"Time by CTE", cteTimes(c, cells)},
	}, func(section CompareSection) bool { return len(section.Lines) == 0 })
}

var changeMarks = map[string]text.Line{
	record.ChangeSame:    text.Gap(2),
	record.ChangeRemoved: text.Bad.Text("- "),
	record.ChangeAdded:   text.Good.Text("+ "),
	record.ChangeChanged: text.Warn.Text("≠ "),
}

func rowDifferences(c *record.Comparison, cells int) []text.Line {
	if c.Difference == nil {
		return nil
	}
	lines := text.Plain.Text(strings.Join(c.DifferenceInWords(), " ")).Wrap(cells)
	for _, example := range c.Difference.Examples {
		lines = append(lines, text.Hang(changeMarks[example.Kind], text.Plain.Text(example.String()), cells)...)
	}
	return lines
}

func sqlDifferences(changes []record.SQLChange, cells int) (lines []text.Line) {
	differs := func(change record.SQLChange) bool { return change.Kind != record.ChangeSame }
	digits, skipping := len(fmt.Sprint(len(changes))), false
	for i, change := range changes {
		if !slices.ContainsFunc(changes[max(i-contextLines, 0):min(i+contextLines+1, len(changes))], differs) {
			if !skipping {
				lines = append(lines, text.Faint.Text("⋮").Right(digits+2))
			}
			skipping = true
			continue
		}
		skipping = false
		number, body := change.CandidateLine, text.Dim.Text(untabbed(change.Text))
		switch change.Kind {
		case record.ChangeRemoved:
			number, body = change.BaselineLine, editedLine(change.Text, counterpart(changes, i), text.Bad)
		case record.ChangeAdded:
			body = editedLine(change.Text, counterpart(changes, i), text.Good)
		}
		head := text.Cat(changeMarks[change.Kind], text.Faint.Textf("%*d  ", digits, number))
		if body.Width() <= cells-head.Width() { // Wrapping would drop the line's indentation.
			lines = append(lines, text.Cat(head, body))
		} else {
			lines = append(lines, text.Hang(head, body, cells)...)
		}
	}
	return lines
}

func untabbed(line string) string { return strings.ReplaceAll(line, "\t", "    ") }

// counterpart gives the line that stands in a changed line's place on the other side, if there is one.
func counterpart(changes []record.SQLChange, at int) string {
	other, kind := at+1, record.ChangeAdded
	if changes[at].Kind == record.ChangeAdded {
		other, kind = at-1, record.ChangeRemoved
	}
	if other < 0 || other >= len(changes) || changes[other].Kind != kind {
		return ""
	}
	return changes[other].Text
}

// editedLine stresses the words between those that a line starts and ends with on both sides.
func editedLine(line, other string, style text.Style) text.Line {
	own, theirs := wordsOf(untabbed(line)), wordsOf(untabbed(other))
	start, end := 0, 0
	for start < min(len(own), len(theirs)) && own[start] == theirs[start] {
		start++
	}
	for start+end < min(len(own), len(theirs)) && own[len(own)-1-end] == theirs[len(theirs)-1-end] {
		end++
	}
	return text.Cat(text.Plain.Text(strings.Join(own[:start], "")),
		(style | text.Bold).Text(strings.Join(own[start:len(own)-end], "")),
		text.Plain.Text(strings.Join(own[len(own)-end:], "")))
}

// wordsOf cuts a line before each character that is no letter or digit, and after it.
func wordsOf(line string) (words []string) {
	start, wasInWord := 0, true
	for at, r := range line {
		inWord := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		if at > 0 && (!inWord || !wasInWord) {
			words, start = append(words, line[start:at]), at
		}
		wasInWord = inWord
	}
	return append(words, line[start:])
}

// cteTimes has a line for each CTE. Its times are summed over workers, and are those of one run on each side.
func cteTimes(c *record.Comparison, cells int) []text.Line {
	longest, nameCells := 0.0, len("main query")
	seconds := func(block *record.Block) float64 { return figure.Value(figure.Value(block).Seconds) }
	for _, cte := range c.CTEs {
		longest = max(longest, seconds(cte.Baseline), seconds(cte.Candidate))
		nameCells = max(nameCells, text.Plain.Text(cte.Name).Width())
	}
	if longest == 0 {
		return nil
	}
	grid := text.NewGrid(cells, text.Column{Width: 2 + min(nameCells, 24)},
		text.Column{Head: c.Baseline.Name, Width: 10, Right: true},
		text.Column{Width: 11, Most: 41, Spare: 1},
		text.Column{Head: c.Candidate.Name, Width: 10, Right: true},
		text.Column{Head: "change", Width: 10, Right: true},
		text.Column{Head: "rows", Width: 16, Right: true, Spare: 2})
	lines := []text.Line{grid.Heads()}
	for _, cte := range c.CTEs {
		kind, name := record.ChangeSame, text.Bold.Text(cte.Name)
		switch {
		case cte.Name == "":
			name = text.Dim.Text("main query")
		case cte.Baseline == nil:
			kind = record.ChangeAdded
		case cte.Candidate == nil:
			kind = record.ChangeRemoved
		}
		a, b := figure.Value(cte.Baseline), figure.Value(cte.Candidate)
		before, after := seconds(cte.Baseline), seconds(cte.Candidate)
		change := "+" + figure.Seconds(after-before)
		if after < before {
			change = "-" + figure.Seconds(before-after)
		}
		lines = append(lines, grid.Row(text.Cat(changeMarks[kind], name), known(a.Seconds, figure.Seconds),
			text.PairedBar(ratio(before, longest), ratio(after, longest), grid[2].Width, baselineStyle, candidateStyle),
			known(b.Seconds, figure.Seconds), text.Plain.Text(change),
			text.Cat(known(a.Rows, figure.Count), text.Faint.Text(" → "), known(b.Rows, figure.Count))))
	}
	return lines
}
