package view

import (
	"fmt"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/document"
	"github.com/daftui/daftui/ui/internal/text"
)

// outcomes are in the order of the summary.
var outcomes = []struct {
	record.Outcome
	mark  string
	style text.Style
}{
	{record.OutcomeFailed, "✗", text.Bad | text.Bold}, {record.OutcomeWorse, "✗", text.Bad | text.Bold},
	{record.OutcomeBetter, "✓", text.Good | text.Bold}, {record.OutcomeSame, "✓", text.Good},
	{record.OutcomeNew, "+", text.Info}, {record.OutcomeGone, "-", text.Dim},
}

// CheckDocument is each query's figures beside its baseline, and then what got worse.
func CheckDocument(check *record.Check) *document.Document {
	var counts []text.Line
	marks := map[record.Outcome]text.Line{}
	for _, outcome := range outcomes {
		marks[outcome.Outcome] = outcome.style.Textf("%s %s", outcome.mark, outcome.Outcome)
		if n := check.Count(outcome.Outcome); n > 0 {
			counts = append(counts, outcome.style.Textf("%d %s", n, outcome.Outcome))
		}
	}
	table := &document.Table{Columns: []document.Column{
		{Head: "query"}, {Head: "outcome"}, {Head: "rows read", Right: true}, {Head: "bytes read", Right: true},
		{Head: "files read", Right: true}, {Head: "join rows", Right: true}, {Head: "spill", Right: true},
		{Head: "pages read", Right: true},
	}}
	var problems []document.Item
	for _, query := range check.Queries {
		before, after := figure.Value(query.Before), figure.Value(query.After)
		table.Rows = append(table.Rows, document.Row{Cells: document.Cells(
			text.Plain.Text(query.Name), marks[query.Outcome], movement(before.RowsRead, after.RowsRead, figure.Count),
			movement(before.BytesRead, after.BytesRead, figure.Bytes),
			movement(before.FilesRead, after.FilesRead, figure.Exact),
			movement(before.JoinRows, after.JoinRows, figure.Count),
			movement(before.SpilledBytes, after.SpilledBytes, figure.Bytes),
			movement(before.PagesRead, after.PagesRead, figure.Count),
		)})
		for _, problem := range query.Problems {
			place := query.File + optional(problem.Line, func(line int) string { return fmt.Sprintf(":%d", line) })
			problems = append(problems, document.Item{
				Tone: text.Bad, Text: text.Cat(text.Bold.Text(place+": "), text.Plain.Text(problem.Message)),
				More: text.Dim.Text(problem.Advice),
			})
		}
	}
	var settings []document.Item
	for _, change := range check.Settings {
		settings = append(settings, document.Item{Text: text.Warn.Textf("%s is %s, and was %s for the baseline.",
			change.Name, change.Candidate, change.Baseline)})
	}
	return &document.Document{
		Title: "daftui check", Context: text.Dotted(counts...),
		Blocks: []document.Block{{Table: table}, {List: settings}, {List: problems}},
	}
}

// movement is a figure, after what it was if that is spelt differently. It is blank if there is nothing to count.
func movement(before, after *int64, spell func(int64) string) text.Line {
	switch {
	case after == nil || *after == 0 && figure.Value(before) == 0:
		return nil
	case before == nil || spell(*before) == spell(*after):
		return text.Plain.Text(spell(*after))
	}
	return text.Cat(text.Dim.Text(spell(*before)+" → "), text.Bold.Text(spell(*after)))
}
