package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// Step is a stage, a re-plan, or with neither, all the stages that were skipped.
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
		if stage := cmp.Or(replan.DuringStage, replan.AfterStage); stage == nil || FindStage(run, *stage) == nil {
			steps = append(steps, Step{Replan: replan})
		} else {
			after[*stage] = append(after[*stage], Step{Replan: replan})
		}
	}
	for i := range run.Stages {
		if run.Stages[i].Status != record.Skipped {
			steps = append(steps, Step{Stage: &run.Stages[i]})
		}
		steps = append(steps, after[run.Stages[i].ID]...)
	}
	if len(skippedStages(run)) > 0 {
		steps = append(steps, Step{})
	}
	return steps
}

func skippedStages(run *record.Run) []record.Stage {
	return slices.DeleteFunc(slices.Clone(run.Stages), func(stage record.Stage) bool {
		return stage.Status != record.Skipped
	})
}

// The columns of the table of stages, after the name.
const (
	barColumn = iota + 1
	timeColumn
	rowsColumn
	missColumn
	memoryColumn
	spillColumn
	exchangeColumn
)

// stageTable lays out the rows of a run's stages.
type stageTable struct {
	run     *record.Run
	figures Figures
	grid    text.Grid
	digits  int
	// whole is what a full bar stands for: all stages' time, or before a run the largest estimate.
	whole float64
}

func newStageTable(run *record.Run, cells int, inlineExchanges bool) stageTable {
	t, widest := stageTable{run: run, figures: FiguresOf(run), digits: 1}, 0
	for _, stage := range run.Stages {
		if stage.Status == record.Skipped {
			continue
		}
		t.digits, widest = max(t.digits, len(strconv.Itoa(stage.ID))), max(widest, text.Plain.Text(stage.Name).Width())
		if t.whole += figure.Value(stage.Seconds); run.Status == record.Planned {
			t.whole = max(t.whole, float64(figure.Value(stage.EstimatedRows)))
		}
	}
	air := min(cells/92, 1)
	columns := []text.Column{
		{Head: "stage", Width: min(widest, 16+12*air) + t.digits + 3, Most: min(widest, 60) + t.digits + 4},
		{Head: "time share", Width: 10, Most: 40, Spare: 1},
		{Head: "time", Width: 7, Right: true},
		{Head: "rows", Width: 6 + air, Right: true},
		{Head: "vs est.", Width: 7 + air, Right: true, Spare: 2},
		{Head: "memory", Width: (7 + air) * min(cells/78, 1), Right: true, Spare: 3},
		{Head: "spill", Width: 7 + air, Right: true},
		{Head: " exchange", Spare: 4},
	}
	if inlineExchanges {
		columns[exchangeColumn].Width = max(cells/4-3, 26)
	}
	// Spark reports neither estimates nor memory.
	if !slices.ContainsFunc(run.Stages, func(s record.Stage) bool { return s.EstimatedRows != nil }) {
		columns[missColumn].Width = 0
	}
	hasMemory := func(s record.Stage) bool { return s.PeakMemoryBytes != nil }
	if run.Status != record.Running && !slices.ContainsFunc(run.Stages, hasMemory) {
		columns[memoryColumn].Width = 0
	}
	switch run.Status {
	case record.Running:
		columns[barColumn].Head = "progress"
	case record.Planned:
		columns[barColumn].Head = "estimated rows"
		columns[barColumn].Width, columns[rowsColumn].Head = 14, ""
		columns[timeColumn].Width, columns[missColumn].Width = 0, 0
		columns[memoryColumn].Width, columns[spillColumn].Width = 0, 0
	}
	t.grid = text.NewGrid(cells, columns...)
	return t
}

// StageTable draws a heading and one item for each of Steps. If they do not fit
// the height, exchanges move into a column or are left out, and each re-plan takes
// one line. The step at the cursor is always drawn in full.
func StageTable(run *record.Run, cells, height, cursor int) (heads text.Line, items [][]text.Line) {
	steps := Steps(run)
	draw := func(t stageTable, brief bool) (items [][]text.Line, lines int) {
		for i, step := range steps {
			var item []text.Line
			switch {
			case step.Stage != nil:
				item = t.item(step.Stage, cells, brief && i != cursor)
			case step.Replan != nil:
				item = replanItem(step.Replan, steps[max(i-1, 0)].Replan, cells, brief)
			default:
				item = []text.Line{skippedLine(run).Clip(cells)}
			}
			items, lines = append(items, item), lines+len(item)
		}
		return items, lines
	}
	table := newStageTable(run, cells, false)
	full, lines := draw(table, false)
	if lines <= height {
		return table.grid.Heads(), full
	}
	table = newStageTable(run, cells, cells >= 104)
	items, lines = draw(table, true)
	for i, step := range steps {
		if more := len(full[i]) - len(items[i]); step.Replan != nil && (i == cursor || lines+more <= height) {
			items[i], lines = full[i], lines+more
		}
	}
	return table.grid.Heads(), items
}

func (t stageTable) item(stage *record.Stage, cells int, brief bool) []text.Line {
	row, inline := t.cells(stage), t.grid[exchangeColumn].Width
	if stage.Status == record.Abandoned { // It left nothing in its exchange.
		return []text.Line{t.grid.Row(row[:]...)}
	}
	if stage.Exchange != nil && inline > 0 {
		row[exchangeColumn] = text.Cat(text.Gap(1), exchange(t.run, stage, inline-1))
	}
	item := []text.Line{t.grid.Row(row[:]...)}
	if stage.Exchange != nil && inline == 0 && !brief {
		arrow := text.Cat(text.Gap(t.digits+1), text.StageStyle(stage.ID).Text("╰▶ "))
		item = append(item, text.Cat(arrow, exchange(t.run, stage, cells-arrow.Width())))
	}
	return item
}

func (t stageTable) cells(stage *record.Stage) [exchangeColumn + 1]text.Line {
	colour, barCells := text.StageStyle(stage.ID), t.grid[barColumn].Width
	title := text.Cat(Mark(stage.Status), (colour|text.Bold).Textf(" %*d ", t.digits, stage.ID), stageName(stage))
	share := ratio(figure.Value(stage.Seconds), t.whole)
	switch t.run.Status {
	case record.Running:
		share = progress(stage)
	case record.Planned:
		share = ratio(float64(figure.Value(stage.EstimatedRows)), t.whole)
	}
	bar := text.Bar(share, barCells, colour)
	if stage.Status == record.Planned {
		return [exchangeColumn + 1]text.Line{title, bar, nil, Estimate(stage.EstimatedRows)}
	}
	var guess text.Line
	if stage.Status == record.Done {
		guess = t.figures.miss(stage.Root, stage.EstimatedRows, stage.Rows)
	}
	return [exchangeColumn + 1]text.Line{
		title, bar, known(stage.Seconds, figure.Seconds), known(stage.Rows, figure.Count), guess,
		known(stage.PeakMemoryBytes, figure.Bytes), spill(stage.SpilledBytes, "·"),
	}
}

func skippedLine(run *record.Run) text.Line {
	var ids []string
	for _, stage := range skippedStages(run) {
		ids = append(ids, strconv.Itoa(stage.ID))
	}
	return text.Cat(Mark(record.Skipped),
		text.Dim.Textf(" %s skipped: %s", figure.Plural(len(ids), "stage"), strings.Join(ids, ", ")))
}

// StepDetail is a title and a text for a step that is not a stage.
func StepDetail(run *record.Run, step Step, cells int) (title text.Line, lines []text.Line) {
	if step.Replan != nil {
		return ReplanTitle(step.Replan), ReplanDetail(step.Replan, FiguresOf(run).StepLine(step), cells)
	}
	lines = append(text.Dim.Text("A re-plan replaced these stages, or made them needless.").Wrap(cells), nil)
	for _, stage := range skippedStages(run) {
		name := text.Cat(text.Dim.Textf("%3d ", stage.ID), stageName(&stage))
		lines = append(lines, text.Spread(name, Estimate(stage.EstimatedRows), min(cells, 60)))
	}
	return text.Plain.Text("Skipped stages"), lines
}

func progress(stage *record.Stage) float64 {
	if stage.Status == record.Done {
		return 1
	}
	return figure.Value(stage.Progress)
}

// stageName draws a name such as "lineitem ⋈ 1 ⋈ 2 · sort", with each stage that it names in that stage's colour.
func stageName(stage *record.Stage) text.Line {
	if len(stage.NameParts) == 0 {
		return text.Plain.Text(stage.Name)
	}
	words := make([]text.Line, len(stage.NameParts))
	for i, part := range stage.NameParts {
		style := text.Plain
		if part.Stage != nil {
			style = text.StageStyle(*part.Stage)
		} else if part.Separator {
			style = text.Dim
		}
		words[i] = style.Text(part.Text)
	}
	return text.Join(text.Gap(1), words...)
}

// StageTitle is a stage's number and name.
func StageTitle(stage *record.Stage) text.Line {
	title := text.Cat((text.StageStyle(stage.ID)|text.Bold).Textf("Stage %d", stage.ID), text.Gap(2), stageName(stage))
	if stage.Status == record.Abandoned {
		return text.Cat(title, text.Gap(2), Status(stage.Status))
	}
	return title
}

// exchange is "hash l_orderkey ×16 · 14 MiB → stage 4". Its keys are cut when room is short.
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
	head, keys := text.Info.Text(e.Kind), text.Dim.Text(strings.Join(e.Keys, ", "))
	if room := cells - head.Width() - tail.Width() - 1; room >= min(keys.Width(), 10) {
		head = text.Join(text.Gap(1), head, keys.Clip(room))
	}
	return text.Cat(head, tail).Clip(cells)
}

// StageFacts are a stage's figures, with the shape of its partitions and of its memory.
func StageFacts(run *record.Run, stage *record.Stage, cells int) []text.Line {
	sheet := sheet{cells: cells}
	room, colour := min(cells-sheetLabel-26, 32), text.StageStyle(stage.ID)
	sheet.add("CTEs", text.Info.Text(strings.Join(Names(stage), ", ")))
	if stage.Exchange != nil {
		sheet.add("exchange", exchange(run, stage, 1<<20))
		sheet.partitions(stage.Exchange, room, colour)
	}
	if stage.Tasks != nil && stage.Status == record.Running {
		sheet.say("tasks", figure.Of(stage.TasksDone, strconv.Itoa)+" of "+strconv.Itoa(*stage.Tasks)+" finished")
	} else if figure.Value(stage.Tasks) > 1 {
		sheet.say("tasks", strconv.Itoa(*stage.Tasks))
	}
	if stage.PeakMemoryBytes != nil {
		var curve text.Line
		if stage.StartSeconds != nil && stage.Seconds != nil && len(run.Timeline.Points) > 0 &&
			*stage.Seconds >= Duration(run)/20 {
			values := memoryCurve(run, *stage.StartSeconds, *stage.StartSeconds+*stage.Seconds, 2*max(room, 0))
			peak := max(figure.Value(run.PeakMemoryBytes), *stage.PeakMemoryBytes)
			curve = text.Area(values, float64(peak), 1, text.Always(colour))[0]
		}
		sheet.add("memory", text.Join(text.Gap(1), curve,
			text.Plain.Text(figure.Bytes(*stage.PeakMemoryBytes)+" peak")))
	}
	sheet.spill(stage.SpilledBytes, stage.ReadBackBytes)
	return sheet.lines
}
