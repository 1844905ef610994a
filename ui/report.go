package ui

import (
	"io"
	"strings"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/document"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// The formats of a Report.
const (
	HTML     = "html"
	Markdown = "markdown"
)

// Report writes what was measured as one file, to send to a colleague.
type Report struct {
	Out io.Writer
	// Format is HTML or Markdown.
	Format string
	// Tokens splits SQL for highlighting.
	Tokens func(sql string) []Token
}

// Run writes a run, or a plan that has not run.
func (r Report) Run(run *record.Run) error { return r.write(view.RunDocument(run, r.highlight)) }

// Comparison writes a comparison.
func (r Report) Comparison(c *record.Comparison) error {
	return r.write(view.ComparisonDocument(c, r.highlight))
}

// Tuning writes the experiments of daftui tune.
func (r Report) Tuning(t *record.Tuning) error { return r.write(view.TuningDocument(t, r.highlight)) }

// Suite writes the times of a suite.
func (r Report) Suite(suite *record.Suite) error { return r.write(view.SuiteDocument(suite)) }

// Check writes the outcome of daftui check.
func (r Report) Check(check *record.Check) error { return r.write(view.CheckDocument(check)) }

func (r Report) write(d *document.Document) error {
	if r.Format == Markdown {
		return d.Markdown(r.Out)
	}
	return d.HTML(r.Out)
}

func (r Report) highlight(sql string) []text.Line {
	lines, at := []text.Line{nil}, 0
	addUpTo := func(end int, style text.Style) {
		for i, part := range strings.Split(sql[at:end], "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			part = strings.ReplaceAll(strings.TrimSuffix(part, "\r"), "\t", "    ")
			lines[len(lines)-1] = append(lines[len(lines)-1], style.Text(part)...)
		}
		at = end
	}
	for _, token := range r.Tokens(sql) {
		if style, styled := tokenStyles[token.Kind]; styled {
			addUpTo(token.Start, text.Plain)
			addUpTo(token.End, style)
		}
	}
	addUpTo(len(sql), text.Plain)
	return lines
}
