package view

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/document"
	"github.com/daftui/daftui/ui/internal/text"
)

// TuningDocument is a tuning as a report to send: what was tried, and how to make each gain real.
func TuningDocument(t *record.Tuning, highlight Highlighter) *document.Document {
	var untried, ranks []document.Item
	for _, change := range t.Untried {
		untried = append(untried, document.Item{
			Text: text.Cat(text.Plain.Text(change.Change+": "), text.Dim.Text(change.Reason)),
		})
	}
	for _, rank := range t.JoinRanks {
		ranks = append(ranks, document.Item{
			Text: text.Plain.Text("Of the orders tried, " + rank.String() + "."), More: text.Dim.Text(rank.Order),
		})
	}
	run := *t.Baseline.Run
	run.Label = ""
	blocks := slices.Concat([]document.Block{{Table: experimentTable(t)}}, winners(t), []document.Block{
		document.Titled("Time by memory limit", document.Block{Table: memoryTable(t.Memory)}),
		document.Titled("Join orders", document.Block{List: ranks}),
		document.Titled("Not tried", document.Block{List: untried}),
		document.Titled("The query as it is", runBlocks(t.Baseline.Run, "", highlight)...),
	})
	return &document.Document{
		Title: "Tuning " + cmp.Or(t.Label, "a query"), Context: text.Dotted(Context(&run, 1<<20), extentOf(t)),
		Blocks: blocks,
	}
}

func experimentTable(t *record.Tuning) *document.Table {
	table := &document.Table{Columns: []document.Column{
		{Head: "change", Wide: true}, {Head: "median", Right: true}, {}, {Head: "verdict"}, {Head: "note"},
	}}
	longest := figure.Value(t.Baseline.Timing.Median)
	for _, e := range t.Experiments {
		longest = max(longest, figure.Value(e.Timing.Median))
	}
	add := func(change text.Line, median *float64, tone, style text.Style, outcome, note text.Line) {
		cells := document.Cells(change, known(median, figure.Seconds), nil, outcome, note)
		if median != nil {
			cells[2].Bar = &document.Bar{To: ratio(*median, longest), Style: style}
		}
		table.Rows = append(table.Rows, document.Row{Tone: tone, Cells: cells})
	}
	add(text.Bold.Text("as it is"), t.Baseline.Timing.Median, text.Plain, baselineStyle, nil, nil)
	for _, e := range t.Experiments {
		tone, outcome := text.Plain, verdict(e.Verdict, e.Summary())
		if e.Wins() {
			tone = text.Good
		} else if e.Rows == record.Differ {
			outcome = outcome.As(text.Bad | text.Bold)
		}
		add(text.Plain.Text(e.Change), e.Timing.Median, tone, cmp.Or(tone, candidateStyle), outcome,
			text.Dim.Text(e.Note()))
	}
	return table
}

func winners(t *record.Tuning) (blocks []document.Block) {
	for _, e := range t.Experiments {
		if !e.Wins() {
			continue
		}
		proof := text.Dotted(Proof(e), text.Dim.Text(e.Note()))
		how := &document.Code{Language: "sh", Source: e.Command}
		if e.Statement != "" {
			how = &document.Code{Language: "sql", Source: e.Statement}
		}
		parts := []document.Block{{Paragraph: proof}, {Code: how}}
		for _, remark := range remarksOn(e) {
			parts = append(parts, document.Block{Paragraph: remark})
		}
		blocks = append(blocks, document.Titled(e.Summary()+": "+e.Change, parts...))
	}
	if blocks == nil {
		return []document.Block{{Paragraph: text.Plain.Text(noWinner(t))}}
	}
	return blocks
}

func memoryTable(points []record.MemoryPoint) *document.Table {
	table := &document.Table{Columns: []document.Column{
		{Head: "limit", Right: true}, {Head: "time", Right: true}, {Wide: true}, {Head: "spilled", Right: true},
	}}
	longest := 0.0
	for _, point := range points {
		longest = max(longest, figure.Value(point.Seconds))
	}
	for _, point := range points {
		cells := document.Cells(text.Plain.Text(figure.Bytes(point.LimitBytes)), known(point.Seconds, figure.Seconds),
			nil, spill(&point.SpilledBytes, "0 B"))
		if point.Seconds != nil {
			cells[2].Bar = &document.Bar{To: ratio(*point.Seconds, longest), Style: candidateStyle}
		}
		table.Rows = append(table.Rows, document.Row{Cells: cells})
	}
	return table
}
