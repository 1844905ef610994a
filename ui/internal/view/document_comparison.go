package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/document"
	"github.com/daftui/daftui/ui/internal/text"
)

// ComparisonDocument is a comparison as a report to send. The middle run of each side is folded in at its end.
func ComparisonDocument(c *record.Comparison, highlight Highlighter) *document.Document {
	a, b := c.Baseline, c.Candidate
	title := a.Name + " beside " + b.Name
	if c.Label != "" {
		title = c.Label + ": " + title
	}
	outcome := document.Item{
		Tone: verdictTones[c.Verdict], Text: Verdict(c, math.MaxInt), More: text.Dim.Text(c.Evidence()),
	}
	var both text.Line
	if settings := settingsInWords(a.Run.Settings); settings != "" && settings == settingsInWords(b.Run.Settings) {
		both = text.Dim.Text("Both ran with " + settings + ".")
	}
	return &document.Document{Title: title, Context: both, Blocks: []document.Block{
		{List: []document.Item{outcome}}, {Table: sidesTable(c)},
		document.Titled("Rows that differ", differenceBlocks(c)...),
		document.Titled("Settings", document.Block{Table: settingsTable(c)}),
		document.Titled("SQL", document.Block{Table: sqlDiff(c, highlight)}),
		document.Titled("Time by CTE", document.Block{Table: cteTable(c)}),
		document.Titled("Plans", document.Block{Table: planDiff(c)}),
		document.Titled("Decisions in "+a.Name, document.Block{List: decisions(a.Run)}),
		document.Titled("Decisions in "+b.Name, document.Block{List: decisions(b.Run)}),
		foldedRun("The middle run of "+a.Name, "a-", a.Run, highlight),
		foldedRun("The middle run of "+b.Name, "b-", b.Run, highlight),
	}}
}

var verdictTones = map[record.Verdict]text.Style{record.Faster: text.Good, record.Slower: text.Bad}

func foldedRun(title, prefix string, run *record.Run, highlight Highlighter) document.Block {
	return document.Block{Section: &document.Section{
		Title: text.Plain.Text(title), Folded: true, Blocks: runBlocks(run, prefix, highlight),
	}}
}

// settingsInWords names those that are known, and that a reader needs to repeat a timing.
func settingsInWords(settings record.Settings) string {
	words := []string{
		optional(settings.Threads, func(n int) string { return figure.Plural(n, "thread") }),
		optional(settings.MemoryLimitBytes, func(n int64) string { return "memory limit " + figure.Bytes(n) }),
		optional(settings.Partitions, func(n int) string { return figure.Plural(n, "partition") }),
	}
	if version := settings.Extra[record.ExtraSparkVersion]; version != "" {
		words = slices.Insert(words, 0, "Spark "+version)
	}
	if settings.Join != "" {
		words = append(words, "join "+settings.Join)
	}
	if settings.RuntimeFilters != nil && !*settings.RuntimeFilters {
		words = append(words, "no runtime filters")
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}

func sidesTable(c *record.Comparison) *document.Table {
	t := &document.Table{Columns: []document.Column{
		{Wide: true}, {Head: "median", Right: true}, {}, {Head: "spread", Right: true}, {Head: "runs", Right: true},
		{Head: "rows", Right: true}, {Head: "peak memory", Right: true}, {Head: "spilled", Right: true},
		{Head: "re-plans", Right: true},
	}}
	longest := max(figure.Value(c.Baseline.Timing.Median), figure.Value(c.Candidate.Timing.Median))
	for i, side := range []record.Side{c.Baseline, c.Candidate} {
		timing, run, style := side.Timing, side.Run, []text.Style{baselineStyle, candidateStyle}[i]
		var spread text.Line
		if len(timing.Seconds) > 1 {
			spread = text.Dim.Text(figure.Of(timing.Min, figure.Seconds) + " – " + figure.Of(timing.Max, figure.Seconds))
		}
		cells := document.Cells((style | text.Bold).Text(side.Name), known(timing.Median, figure.Seconds).With(text.Bold),
			nil, spread, text.Dim.Textf("%d", len(timing.Seconds)), known(run.Rows, figure.Exact),
			known(run.PeakMemoryBytes, figure.Bytes), spill(run.SpilledBytes, "0 B"),
			text.Plain.Textf("%d", len(run.Replans)))
		if timing.Median != nil {
			cells[2].Bar = &document.Bar{To: ratio(*timing.Median, longest), Style: style}
		}
		t.Rows = append(t.Rows, document.Row{Cells: cells})
	}
	return t
}

var changeTones = map[string]text.Style{
	record.ChangeRemoved: text.Bad, record.ChangeAdded: text.Good, record.ChangeChanged: text.Warn,
}

// changed gives a row of a diff, which begins with its mark.
func changed(kind string, cells ...document.Cell) document.Row {
	mark := map[string]string{record.ChangeRemoved: "-", record.ChangeAdded: "+", record.ChangeChanged: "≠"}[kind]
	tone := changeTones[kind]
	return document.Row{Tone: tone, Cells: append(document.Cells((tone | text.Bold).Text(mark)), cells...)}
}

func differenceBlocks(c *record.Comparison) []document.Block {
	if c.Difference == nil {
		return nil
	}
	examples := &document.Table{Listing: "diff", Columns: []document.Column{{}, {Head: "examples", Wide: true}}}
	for _, example := range c.Difference.Examples {
		examples.Rows = append(examples.Rows, changed(example.Kind, document.Cell{Text: text.Plain.Text(example.String())}))
	}
	return []document.Block{{Paragraph: text.Plain.Text(strings.Join(c.DifferenceInWords(), " "))}, {Table: examples}}
}

func settingsTable(c *record.Comparison) *document.Table {
	t := &document.Table{Columns: []document.Column{
		{Head: "setting"}, {Head: c.Baseline.Name, Wide: true}, {Head: c.Candidate.Name, Wide: true},
	}}
	for _, change := range c.Settings {
		if change.Name != record.SettingSQL {
			t.Rows = append(t.Rows, document.Row{Cells: document.Cells(text.Dim.Text(change.Name),
				text.Plain.Text(cmp.Or(change.Baseline, notSet)), text.Plain.Text(cmp.Or(change.Candidate, notSet)))})
		}
	}
	return t
}

// sqlDiff gives the two queries aligned, or the one that both sides ran.
func sqlDiff(c *record.Comparison, highlight Highlighter) *document.Table {
	t := &document.Table{Listing: "diff", Columns: []document.Column{{}, {Right: true}, {Right: true}, {Wide: true}}}
	before, after := highlight(c.Baseline.Run.SQL), highlight(c.Candidate.Run.SQL)
	if len(c.SQL) == 0 {
		t.Listing = "sql"
		if sql := strings.TrimSpace(c.Candidate.Run.SQL); sql != "" {
			for _, line := range highlight(sql) {
				t.Rows = append(t.Rows, document.Row{Cells: document.Cells(nil, nil, nil, line)})
			}
		}
	}
	for _, change := range c.SQL {
		cells := document.Cells(nil, nil, text.Plain.Text(change.Text))
		if line := change.BaselineLine; line > 0 && line <= len(before) {
			cells[0].Text, cells[2].Text = text.Dim.Textf("%d", line), before[line-1]
		}
		if line := change.CandidateLine; line > 0 && line <= len(after) {
			cells[1].Text, cells[2].Text = text.Dim.Textf("%d", line), after[line-1]
		}
		t.Rows = append(t.Rows, changed(change.Kind, cells...))
	}
	return t
}

func cteTable(c *record.Comparison) *document.Table {
	t := &document.Table{Columns: []document.Column{
		{Head: "CTE", Wide: true}, {Head: c.Baseline.Name, Right: true}, {}, {Head: "rows", Right: true},
		{Head: c.Candidate.Name, Right: true}, {}, {Head: "rows", Right: true},
	}}
	longest := 0.0
	for _, change := range c.CTEs {
		longest = max(longest, figure.Value(figure.Value(change.Baseline).Seconds),
			figure.Value(figure.Value(change.Candidate).Seconds))
	}
	side := func(block *record.Block, style text.Style) []document.Cell {
		own := figure.Value(block)
		cells := document.Cells(known(own.Seconds, figure.Seconds), nil, text.Info.Text(optional(own.Rows, figure.Count)))
		if own.Seconds != nil {
			cells[1].Bar = &document.Bar{To: ratio(*own.Seconds, longest), Style: style}
		}
		return cells
	}
	for _, change := range c.CTEs {
		t.Rows = append(t.Rows, document.Row{Cells: slices.Concat(
			document.Cells(text.Plain.Text(cmp.Or(change.Name, "main query"))),
			side(change.Baseline, baselineStyle), side(change.Candidate, candidateStyle))})
	}
	return t
}

// planDiff gives an operator that both plans have on one line, with the figures of both.
func planDiff(c *record.Comparison) *document.Table {
	const mostIndent, nameCells = 24, 16
	t := &document.Table{Listing: "diff", Columns: []document.Column{
		{}, {Head: "- " + text.Plain.Text(c.Baseline.Name).Clip(nameCells).String(), Right: true}, {Right: true},
		{Head: "+ " + text.Plain.Text(c.Candidate.Name).Clip(nameCells).String(), Right: true}, {Right: true},
		{Head: "operator", Wide: true},
	}}
	figures := func(line *record.PlanLine) []document.Cell {
		own := figure.Value(line)
		return document.Cells(text.Info.Text(optional(own.Rows, rowCount)),
			text.Dim.Text(optional(own.Seconds, figure.Seconds)))
	}
	add := func(kind string, before, after *record.PlanLine) {
		line := cmp.Or(after, before)
		if line == nil {
			return
		}
		label := text.Join(text.Gap(1), text.Bold.Text(line.Kind), text.Plain.Text(line.Detail))
		if line.Exchange != "" {
			label = text.Cat(label, text.Info.Text(" → "+line.Exchange))
		}
		indent := text.Gap(min(line.Depth, mostIndent))
		operator := document.Cell{Lead: indent, Text: label, Under: text.Cat(indent, text.Gap(2))}
		t.Rows = append(t.Rows,
			changed(kind, slices.Concat(figures(before), figures(after), []document.Cell{operator})...))
	}
	for _, change := range c.Plan {
		if change.Kind == record.ChangeSame {
			add(change.Kind, change.Baseline, change.Candidate)
		} else {
			add(record.ChangeRemoved, change.Baseline, nil)
			add(record.ChangeAdded, nil, change.Candidate)
		}
		for _, index := range change.Replans {
			cells := t.Rows[len(t.Rows)-1].Cells
			operator := &cells[len(cells)-1]
			operator.Notes = append(operator.Notes, text.Change.Text(fmt.Sprint("← decision ", index+1)))
		}
	}
	return t
}
