package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/document"
	"github.com/daftui/daftui/ui/internal/text"
)

// Highlighter gives the lines of some SQL in their colours.
type Highlighter func(sql string) []text.Line

// RunDocument is a run, or a plan that has not run, as a report to send.
func RunDocument(run *record.Run, highlight Highlighter) *document.Document {
	untitled := *run
	untitled.Label = ""
	return &document.Document{
		Title: cmp.Or(run.Label, "A query"), Context: Context(&untitled, math.MaxInt),
		Blocks: runBlocks(run, "", highlight),
	}
}

// runPage draws one run. Its prefix keeps the targets of its links apart from those of other runs in the document.
type runPage struct {
	*Costs
	prefix string
}

func runBlocks(run *record.Run, prefix string, highlight Highlighter) []document.Block {
	p := runPage{CostsOf(run), prefix}
	return []document.Block{
		{Figures: headline(run)},
		{List: p.problems()},
		document.Titled("Findings", p.findings()...),
		document.Titled("SQL", document.Block{Table: p.sql(highlight)}),
		document.Titled("Time by CTE", document.Block{Table: p.ctes()}),
		document.Titled("Stages", document.Block{Table: p.stages()}),
		document.Titled("Decisions", document.Block{List: decisions(run)}),
		document.Titled("Timeline", document.Block{Timeline: timelineOf(run)}),
		document.Titled("Operators", document.Block{Table: p.operators()}),
	}
}

func (p runPage) id(kind string, number int) string {
	return fmt.Sprintf("%s%s-%d", p.prefix, kind, number)
}

func (p runPage) link(label text.Line, kind string, number int) text.Line {
	return label.Tag(document.Link(p.id(kind, number)))
}

func headline(run *record.Run) []document.Figure {
	figures := []document.Figure{{Name: "status", Value: Status(run.Status)}}
	add := func(name, value string) {
		if value != "" {
			figures = append(figures, document.Figure{Name: name, Value: text.Plain.Text(value)})
		}
	}
	add("time", optional(run.Seconds, figure.Seconds))
	add("planning", optional(run.PlanningSeconds, figure.Seconds))
	add("rows", optional(run.Rows, figure.Exact))
	add("peak memory", optional(run.PeakMemoryBytes, figure.Bytes))
	add("fetched", downloads(run))
	if run.SpilledBytes != nil {
		figures = append(figures, document.Figure{Name: "spilled", Value: spill(run.SpilledBytes, "0 B")})
	}
	return figures
}

// problems are the run's error and its warnings.
func (p runPage) problems() (items []document.Item) {
	if fault := p.Run.Error; fault != nil {
		message := text.Cat((text.Bad | text.Bold).Text("error: "), text.Plain.Text(fault.Message))
		if fault.Offset != nil {
			message = text.Join(text.Gap(1), message, p.lineLink("(line %d)", p.lines.Line(*fault.Offset)))
		}
		items = append(items, document.Item{Tone: text.Bad, Text: message, More: text.Dim.Text(fault.Hint)})
	}
	for _, warning := range p.Run.Warnings {
		message := text.Cat((text.Warn | text.Bold).Text("warning: "), text.Plain.Text(warning))
		items = append(items, document.Item{Tone: text.Warn, Text: message})
	}
	return items
}

func (p runPage) lineLink(format string, line int) text.Line {
	return p.link((text.Accent|text.Bold).Textf(format, line), "line", line)
}

var severityTones = map[record.Severity]text.Style{
	record.SeverityWrong: text.Bad, record.SeveritySlow: text.Warn, record.SeverityNote: text.Info,
}

func (p runPage) findings() []document.Block {
	var items []document.Item
	for _, finding := range p.Findings {
		var place text.Line
		if finding.Line != nil {
			place = p.lineLink("Line %d:", *finding.Line)
		}
		problem, advice := findingWords(finding)
		items = append(items, document.Item{
			Tone: severityTones[finding.Severity()], Text: text.Join(text.Gap(1), place, problem), More: advice,
		})
	}
	return []document.Block{{Paragraph: AllClear(p.Run, p.Findings)}, {List: items}}
}

// shareColumns go with shareOf.
var shareColumns = []document.Column{{Head: "share", Right: true}, {}, {Head: "time", Right: true}}

func (p runPage) shareOf(seconds float64) []document.Cell {
	cells := document.Cells(p.shareCells(seconds, 0)...)
	if share := ratio(seconds, p.Total); share >= leastShare {
		cells[1] = document.Cell{Bar: &document.Bar{To: share, Style: cmp.Or(heat(share), text.Accent)}}
	}
	return cells
}

func (p runPage) sql(highlight Highlighter) *document.Table {
	t := &document.Table{Listing: "text", Columns: slices.Concat(shareColumns, []document.Column{
		{Head: "rows", Right: true}, {Right: true}, {Head: "line", Right: true}, {Wide: true},
	})}
	if strings.TrimSpace(p.Run.SQL) == "" {
		return t
	}
	for i, source := range highlight(strings.TrimRight(p.Run.SQL, " \t\r\n")) {
		cost := cmp.Or(p.byLine[i+1], &lineCost{})
		indent := len(source.String()) - len(strings.TrimLeft(source.String(), " "))
		sql := document.Cell{Text: source, Under: text.Gap(min(indent, 20) + 2)}
		for _, block := range cost.blocks {
			if note := p.blockNote(block); note != nil {
				sql.Notes = append(sql.Notes, text.Cat(text.Faint.Text("╰ "), note.As(text.Dim)))
			}
		}
		for _, join := range cost.joins {
			about := text.Dotted(append([]text.Line{joinFlow(join, true)}, joinMatches(join)...)...)
			sql.Notes = append(sql.Notes, text.Cat(text.Faint.Text("╰ "), about.As(text.Dim)))
		}
		row := document.Row{ID: p.id("line", i+1), Cells: slices.Concat(p.shareOf(cost.Seconds),
			document.Cells(text.Info.Text(optional(cost.Rows, figure.Count)), cost.mark, text.Dim.Textf("%d", i+1)),
			[]document.Cell{sql})}
		if ratio(cost.Seconds, p.Total) >= hotShare {
			row.Tone = text.Warn
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (p runPage) ctes() *document.Table {
	if len(p.Run.CTEs) == 0 || p.Total == 0 {
		return nil
	}
	t := &document.Table{Columns: slices.Concat([]document.Column{{Head: "CTE", Wide: true}}, shareColumns,
		[]document.Column{{Head: "rows", Right: true}})}
	for _, share := range p.Shares() {
		name := share.name
		if share.Line > 0 {
			name = p.link(name, "line", share.Line)
		}
		t.Rows = append(t.Rows, document.Row{Cells: slices.Concat(document.Cells(name), p.shareOf(share.seconds),
			document.Cells(text.Info.Text(optional(share.rows, figure.Count))))})
	}
	return t
}

// keptStages leaves out those that a re-plan replaced.
func keptStages(run *record.Run) (stages []*record.Stage) {
	for i := range run.Stages {
		if run.Stages[i].Status != record.Skipped {
			stages = append(stages, &run.Stages[i])
		}
	}
	return stages
}

func numberedName(stage *record.Stage) text.Line {
	return text.Cat((text.StageStyle(stage.ID)|text.Bold).Textf("%d ", stage.ID), stageName(stage))
}

func (p runPage) stages() *document.Table {
	t := &document.Table{Columns: []document.Column{
		{Head: "stage", Wide: true}, {}, {Head: "time", Right: true}, {Head: "estimate", Right: true},
		{Head: "rows", Right: true}, {Head: "memory", Right: true}, {Head: "spill", Right: true}, {Head: "exchange"},
	}}
	const exchangeCells = 48
	whole := 0.0
	for _, stage := range keptStages(p.Run) {
		whole += figure.Value(stage.Seconds)
	}
	for _, stage := range keptStages(p.Run) {
		var estimate, spilled, passed text.Line
		if stage.EstimatedRows != nil {
			estimate = Estimate(stage.EstimatedRows)
		}
		if figure.Value(stage.SpilledBytes) > 0 {
			spilled = spill(stage.SpilledBytes, "")
		}
		if stage.Exchange != nil {
			passed = exchange(p.Run, stage, exchangeCells)
		}
		cells := document.Cells(p.link(numberedName(stage), "stage", stage.ID), nil,
			text.Plain.Text(optional(stage.Seconds, figure.Seconds)), estimate,
			text.Plain.Text(optional(stage.Rows, figure.Count)),
			text.Plain.Text(optional(stage.PeakMemoryBytes, figure.Bytes)), spilled, passed)
		if stage.Seconds != nil {
			cells[1].Bar = &document.Bar{To: ratio(*stage.Seconds, whole), Style: text.StageStyle(stage.ID)}
		}
		t.Rows = append(t.Rows, document.Row{Cells: cells})
	}
	return t
}

func decisions(run *record.Run) (items []document.Item) {
	for i := range run.Replans {
		replan := &run.Replans[i]
		kind := (text.Change | text.Bold).Textf("%d · %s:", i+1, replanKind(replan))
		item := document.Item{Tone: text.Change, Text: text.Join(text.Gap(1), kind, text.Plain.Text(replan.Reason))}
		if replan.Before != "" && replan.After != "" {
			item.More = text.Dim.Text(replan.Before + " → " + replan.After)
		}
		items = append(items, item)
	}
	return items
}

func (p runPage) operators() *document.Table {
	t := &document.Table{Listing: "text", Columns: slices.Concat([]document.Column{
		{Head: "id", Right: true}, {Head: "line", Right: true}, {Head: "estimate", Right: true},
		{Head: "rows", Right: true},
	}, shareColumns, []document.Column{{Head: "operator", Wide: true}})}
	for _, stage := range keptStages(p.Run) {
		title := document.Row{ID: p.id("stage", stage.ID), Tone: text.StageStyle(stage.ID)}
		title.Cells = append(make([]document.Cell, len(t.Columns)-1), document.Cell{Text: StageTitle(stage)})
		t.Rows = append(t.Rows, title)
		for _, node := range Tree(stage.Root, stage, nil) {
			var estimate text.Line
			if node.EstimatedRows != nil {
				estimate = Estimate(node.EstimatedRows)
			}
			place := p.link(p.Place(node.Operator, 24), "line", p.OperatorLine(node.Operator))
			t.Rows = append(t.Rows, document.Row{Cells: slices.Concat(
				document.Cells(node.Number(), place, estimate, text.Plain.Text(optional(node.Rows, figure.Count))),
				p.shareOf(figure.Value(node.Seconds)),
				[]document.Cell{{
					Text: node.Label(), Lead: text.Faint.Text(node.Branch), Under: text.Faint.Text(node.Under),
					Notes: node.remarks(),
				}})})
		}
	}
	return t
}

func timelineOf(run *record.Run) *document.Timeline {
	const ticks, curvePoints = 8, 200
	duration := Duration(run)
	if !(duration > 0) || len(run.Stages) == 0 {
		return nil
	}
	t := &document.Timeline{}
	interval := roundUp(duration / ticks)
	for i := 0; i <= ticks && float64(i)*interval < 0.95*duration; i++ {
		at := float64(i) * interval
		t.Ticks = append(t.Ticks, document.Tick{At: at / duration, Label: figure.Seconds(at)})
	}
	bar := func(start, end float64, style text.Style, label string) document.Bar {
		return document.Bar{From: start / duration, To: end / duration, Style: style, Label: text.Safe(label)}
	}

	planning := document.Lane{
		Name: text.Change.Text("planning"), Note: text.Dim.Text(optional(run.PlanningSeconds, figure.Seconds)),
	}
	if events := Events(run); len(events) > 0 {
		planning.Bars = append(planning.Bars, bar(0, events[0], text.Dim, "planning"))
	}
	for _, sample := range run.Samples {
		planning.Bars = append(planning.Bars,
			bar(sample.StartSeconds, sample.StartSeconds+sample.Seconds, text.Faint, "sample of "+sample.Table))
	}
	// Waits cover parts of the bars of planning, whose stage is 0, and of the workers.
	waits, idle := map[int][]document.Bar{}, map[int]float64{}
	for _, wait := range run.Timeline.Waits {
		t.Hatching = "waiting for a remote store"
		hatched := bar(wait.Start, wait.End, text.Dim, "waiting "+figure.Seconds(wait.End-wait.Start))
		if hatched.Hatched = true; wait.Stage == 0 {
			planning.Bars = append(planning.Bars, hatched)
			continue
		}
		hatched.Style = text.StageStyle(wait.Stage)
		waits[wait.Worker] = append(waits[wait.Worker], hatched)
		idle[wait.Worker] += wait.End - wait.Start
	}
	for _, replan := range run.Replans {
		if at := replan.AtSeconds; at != nil {
			planning.Bars = append(planning.Bars, bar(*at, *at, text.Change, replan.Reason))
		}
	}
	t.Lanes = append(t.Lanes, planning)

	for _, stage := range keptStages(run) {
		if start, took := stage.StartSeconds, stage.Seconds; start != nil && took != nil {
			t.Lanes = append(t.Lanes, document.Lane{
				Name: numberedName(stage), Note: text.Dim.Text(figure.Seconds(*took)),
				Bars: []document.Bar{bar(*start, *start+*took, text.StageStyle(stage.ID), stage.Name)},
			})
		}
	}
	workers, taken := map[int][]document.Bar{}, map[int]float64{}
	for _, span := range run.Timeline.Spans {
		taken[span.Worker] += span.End - span.Start
		workers[span.Worker] = append(workers[span.Worker],
			bar(span.Start, span.End, text.StageStyle(span.Stage), fmt.Sprintf("stage %d", span.Stage)))
	}
	for i, worker := range slices.Sorted(maps.Keys(workers)) {
		busy := min(max(taken[worker]-idle[worker], 0)/duration, 1)
		t.Lanes = append(t.Lanes, document.Lane{
			Name: text.Dim.Textf("worker %d", i+1), Note: text.Dim.Text(figure.Percent(busy) + " busy"),
			Bars: append(workers[worker], waits[worker]...),
		})
	}

	curve := func(name string, values []float64, most *int64, style text.Style) {
		if figure.Value(most) <= 0 || len(run.Timeline.Points) == 0 {
			return
		}
		for i := range values {
			values[i] /= float64(*most)
		}
		t.Lanes = append(t.Lanes, document.Lane{
			Name: style.Text(name), Note: text.Dim.Text(figure.Bytes(*most)), Curve: values, Style: style,
		})
	}
	curve("memory", memoryCurve(run, 0, duration, curvePoints), run.PeakMemoryBytes, text.Info)
	curve("spill", spillCurve(run, curvePoints), run.SpilledBytes, text.Warn)
	return t
}
