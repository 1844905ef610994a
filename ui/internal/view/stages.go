package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/figure"
	"github.com/daftui/daftui/ui/internal/text"
)

// Step is a stage or a re-plan.
type Step struct {
	Stage  *record.Stage
	Replan *record.Replan
}

// Steps lists a run's stages, with each re-plan after the stage that led to it.
func Steps(run *record.Run) []Step {
	var steps []Step
	after := map[int][]Step{}
	for i := range run.Replans {
		replan := &run.Replans[i]
		if replan.AfterStage == nil || FindStage(run, *replan.AfterStage) == nil {
			steps = append(steps, Step{Replan: replan})
		} else {
			after[*replan.AfterStage] = append(after[*replan.AfterStage], Step{Replan: replan})
		}
	}
	for i := range run.Stages {
		steps = append(append(steps, Step{Stage: &run.Stages[i]}), after[run.Stages[i].ID]...)
	}
	return steps
}

// StageTable draws a heading and one item for each of Steps. A brief item takes
// one line; a full one adds a stage's exchange, and wraps a re-plan's reason.
func StageTable(run *record.Run, cells int, brief bool) (heads text.Line, items [][]text.Line) {
	digits, widest, total := 1, 0, 0.0
	for _, stage := range run.Stages {
		digits, total = max(digits, len(strconv.Itoa(stage.ID))), total+figure.Value(stage.Seconds)
		widest = max(widest, text.Plain.Text(stage.Name).Width())
	}
	name := text.Column{Head: "stage", Width: min(widest, 18) + digits + 3, Most: widest + digits + 4}
	grid := text.NewGrid(cells, name,
		text.Column{Head: barHead(run.Status), Width: 10, Most: 40, Spare: 1},
		text.Column{Head: "time", Width: 7, Right: true},
		text.Column{Head: "rows", Width: 6, Right: true},
		text.Column{Head: "vs est", Width: 6, Right: true, Spare: 2},
		text.Column{Head: "memory", Width: 8 * min(cells/96, 1), Right: true, Spare: 3},
		text.Column{Head: "spill", Width: 7, Right: true})
	if run.Status == record.Planned {
		name.Most = cells
		grid = text.NewGrid(min(cells, max(widest+30, 72)), name, text.Column{}, text.Column{}, text.Column{Head: "est. rows", Width: 9, Right: true})
	}
	for _, step := range Steps(run) {
		if step.Replan != nil {
			items = append(items, replanItem(step.Replan, cells, brief))
			continue
		}
		item := []text.Line{grid.Row(stageCells(run, step.Stage, digits, grid[1].Width, total)...)}
		if !brief && step.Stage.Exchange != nil && step.Stage.Status != record.Skipped {
			arrow := text.Cat(text.Gap(digits+1), text.StageStyle(step.Stage.ID).Text("╰▶ "))
			item = append(item, text.Cat(arrow, exchange(run, step.Stage, cells-arrow.Width())))
		}
		items = append(items, item)
	}
	return grid.Heads(), items
}

func barHead(status record.Status) string {
	if status == record.Running {
		return "progress"
	}
	return "time share"
}

func stageCells(run *record.Run, stage *record.Stage, digits, barWidth int, totalSeconds float64) []text.Line {
	colour, name := text.StageStyle(stage.ID), stageName(stage.Name)
	if stage.Status == record.Skipped {
		colour, name = text.Faint, name.As(text.Dim)
	}
	title := text.Cat(Mark(stage.Status), (colour|text.Bold).Textf(" %*d ", digits, stage.ID), name)
	if stage.Status == record.Skipped {
		return []text.Line{title, text.Dim.Text("skipped")}
	}
	bar := text.Bar(ratio(figure.Value(stage.Seconds), totalSeconds), barWidth, colour)
	if run.Status == record.Running {
		bar = text.Meter(progress(stage), barWidth, colour)
	}
	if stage.Status == record.Planned {
		return []text.Line{title, bar, nil, Estimate(stage.EstimatedRows)}
	}
	var guess text.Line
	if stage.Status == record.Done {
		guess = miss(stage.EstimatedRows, stage.Rows)
	}
	return []text.Line{
		title, bar, known(stage.Seconds, figure.Seconds), known(stage.Rows, figure.Count), guess,
		known(stage.PeakMemoryBytes, figure.Bytes), spill(stage.SpilledBytes, "·"),
	}
}

func progress(stage *record.Stage) float64 {
	if stage.Status == record.Done {
		return 1
	}
	return figure.Value(stage.Progress)
}

// stageName gives the stage numbers in a name, such as "lineitem ⋈ 1 ⋈ 2 · sort", their colours.
func stageName(name string) text.Line {
	var words []text.Line
	for word := range strings.FieldsSeq(name) {
		style := text.Plain
		if id, err := strconv.Atoi(word); err == nil {
			style = text.StageStyle(id)
		} else if word == "⋈" || word == "·" {
			style = text.Dim
		}
		words = append(words, style.Text(word))
	}
	return text.Join(text.Gap(1), words...)
}

// StageTitle is a stage's number and name.
func StageTitle(stage *record.Stage) text.Line {
	return text.Cat((text.StageStyle(stage.ID)|text.Bold).Textf("Stage %d", stage.ID), text.Gap(2), stageName(stage.Name))
}

// exchange is "hash l_orderkey ×16 · 14 MiB → stage 4". Its keys give way when room is short.
func exchange(run *record.Run, stage *record.Stage, cells int) text.Line {
	e := stage.Exchange
	var tail text.Line
	partitions := len(e.Partitions)
	if partitions == 0 {
		partitions = figure.Value(e.PlannedPartitions)
	}
	if partitions > 1 && e.Kind != record.ExchangeBroadcast {
		tail = text.Dim.Textf(" ×%d", partitions)
	}
	if e.Bytes != nil {
		tail = text.Cat(tail, text.Faint.Text(" · "), text.Dim.Text(figure.Bytes(*e.Bytes)))
	}
	var readers []text.Line
	for _, reader := range run.Stages {
		if reader.Status != record.Skipped && slices.Contains(reader.Inputs, stage.ID) {
			readers = append(readers, text.StageStyle(reader.ID).Textf("%d", reader.ID))
		}
	}
	if len(readers) > 0 {
		tail = text.Cat(tail, text.Faint.Text(" → "), text.Join(text.Faint.Text(", "), readers...))
	}
	head := text.Join(text.Gap(1), text.Info.Text(e.Kind), text.Dim.Text(strings.Join(e.Keys, ", ")))
	return text.Cat(head.Clip(max(cells-tail.Width(), 12)), tail).Clip(cells)
}

func replanItem(replan *record.Replan, cells int, brief bool) []text.Line {
	mark, reason := (text.Change | text.Bold).Text("↻ "), text.Change.Text(replan.Reason)
	if brief {
		return []text.Line{text.Cat(mark, reason).Clip(cells)}
	}
	return text.Hang(mark, reason, cells)
}

// ReplanTitle names a re-plan's kind in words.
func ReplanTitle(replan *record.Replan) text.Line {
	return (text.Change | text.Bold).Text("Re-plan: " + strings.ReplaceAll(replan.Kind, "_", " "))
}

// ReplanDetail says what was measured, and what changed because of it.
func ReplanDetail(replan *record.Replan, cells int) []text.Line {
	sheet := sheet{cells: cells, lines: append(text.Plain.Text(replan.Reason).Wrap(cells), nil)}
	when := "from a sample"
	if replan.AfterStage != nil {
		when = "after stage " + strconv.Itoa(*replan.AfterStage)
	}
	if replan.AtSeconds != nil {
		when += ", at " + figure.Seconds(*replan.AtSeconds)
	}
	sheet.say("decided", when)
	sheet.say("looked at", replan.Subject)
	if replan.ExpectedRows != nil && replan.MeasuredRows != nil {
		most, room := max(*replan.ExpectedRows, *replan.MeasuredRows), min(cells-sheetLabel-8, 30)
		sheet.add("expected", text.Cat(text.Plain.Text(figure.Count(*replan.ExpectedRows)).Fit(7), text.Bar(ratio(*replan.ExpectedRows, most), room, text.Faint)))
		sheet.add("measured", text.Cat(text.Plain.Text(figure.Count(*replan.MeasuredRows)).Fit(7), text.Bar(ratio(*replan.MeasuredRows, most), room, text.Change)))
	}
	sheet.add("before", text.Dim.Text(replan.Before))
	sheet.add("after", text.Change.Text(replan.After))
	return sheet.lines
}

// StageFacts are a stage's figures, with the shape of its partitions and of its memory.
func StageFacts(run *record.Run, stage *record.Stage, cells int) []text.Line {
	sheet := sheet{cells: cells}
	room, colour := min(cells-sheetLabel, 64), text.StageStyle(stage.ID)
	if stage.Exchange != nil {
		sheet.add("exchange", exchange(run, stage, 1<<20))
		sheet.partitions(stage.Exchange, room, colour)
	}
	if stage.Tasks != nil && stage.Status == record.Running {
		sheet.say("tasks", figure.Of(stage.TasksDone, strconv.Itoa)+" of "+strconv.Itoa(*stage.Tasks)+" finished")
	} else {
		sheet.say("tasks", optional(stage.Tasks, strconv.Itoa))
	}
	if stage.PeakMemoryBytes != nil {
		var curve text.Line
		if stage.StartSeconds != nil && stage.Seconds != nil && len(run.Timeline.Points) > 0 {
			values := memoryCurve(run, *stage.StartSeconds, *stage.StartSeconds+*stage.Seconds, min(max(room-14, 0), 24))
			curve = text.Columns(values, float64(max(figure.Value(run.PeakMemoryBytes), *stage.PeakMemoryBytes)), 1, text.Info)[0]
		}
		sheet.add("memory", text.Join(text.Gap(1), curve, text.Plain.Text(figure.Bytes(*stage.PeakMemoryBytes)+" peak")))
	}
	sheet.spill(stage.SpilledBytes, stage.ReadBackBytes)
	return sheet.lines
}
