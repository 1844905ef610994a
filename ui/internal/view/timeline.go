package view

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// Timeline draws a run against time.
type Timeline struct {
	run      *record.Run
	duration float64
	// Left is the width of the labels, and Cells that of the plot beside them.
	Left, Cells int
}

// NewTimeline lays out a run that has a Duration.
func NewTimeline(run *record.Run, cells int) Timeline {
	left := min(max(cells*3/10, 16), 38)
	return Timeline{run: run, duration: Duration(run), Left: left, Cells: max(cells-left, 1)}
}

// Moment is the time in the middle of a column of the plot.
func (t Timeline) Moment(column int) float64 {
	return t.duration * (float64(min(max(column, 0), t.Cells-1)) + 0.5) / float64(t.Cells)
}

// Column is where a moment falls in the plot.
func (t Timeline) Column(moment float64) int {
	return min(max(int(ratio(moment, t.duration)*float64(t.Cells)), 0), t.Cells-1)
}

// Draw fills a height with stages, workers, memory and spill. Cursor may be nil.
func (t Timeline) Draw(height int, cursor *float64) []text.Line {
	planner, stages, workers := t.planner(), t.stages(), t.workers()
	spillHeight, gap := 1, []text.Line{nil}
	if figure.Value(t.run.SpilledBytes) > 0 {
		spillHeight = min(max(height/8, 1), 10)
	}
	room := height - 1 - len(planner) - spillHeight - max(height/8, 1)
	if len(workers) > max(room-len(stages), room/3) {
		workers = t.busyWorkers(len(workers))
	}
	if room-len(stages)-len(workers) < 4 {
		gap = nil
	}
	if shown := max(room-len(workers), 1); len(stages) > shown {
		first := min(max(t.stageIndex(cursor)-shown/2, 0), len(stages)-shown)
		stages = stages[first : first+shown]
	}
	lines := slices.Concat([]text.Line{t.axis()}, planner, stages, gap)
	if len(workers) > 0 {
		lines = slices.Concat(lines, workers, gap)
	}
	memoryHeight := min(max(height-len(lines)-len(gap)-spillHeight, 1), 40)
	lines = slices.Concat(lines, t.memory(memoryHeight), gap, t.spill(spillHeight))
	for _, replan := range t.run.Replans {
		if replan.AtSeconds != nil {
			rule(lines[1:], t.Left+t.Column(*replan.AtSeconds), text.Change.Text("┊"), false)
		}
	}
	if cursor != nil {
		x := t.Left + t.Column(*cursor)
		lines[0] = lines[0].Put(x, text.Bold.Text("▼"))
		rule(lines[1:], x, text.Bold.Text("│"), true)
	}
	return lines
}

// rule draws a vertical line through the blank cells. If it is on top, it also highlights what it crosses.
func rule(lines []text.Line, x int, glyph text.Line, onTop bool) {
	for y, line := range lines {
		switch under := line.Cut(x, x+1); {
		case strings.TrimSpace(under.String()) == "", onTop && under.String() == "┊":
			lines[y] = line.Put(x, glyph)
		case onTop:
			lines[y] = line.Put(x, under.As(text.Bold))
		}
	}
}

func (t Timeline) row(label, note, plot text.Line) text.Line {
	return text.Cat(text.Spread(label, note, t.Left-2), text.Faint.Text(" ▕"), plot.Cut(0, t.Cells))
}

// roundUp gives the next number that is 1, 2 or 5 times a power of ten.
func roundUp(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if power*factor >= least {
			return power * factor
		}
	}
	return power * 10
}

func (t Timeline) axis() text.Line {
	interval := roundUp(t.duration * 11 / float64(t.Cells))
	var ticks text.Line
	for i := 0; i < t.Cells && float64(i)*interval < t.duration; i++ {
		label := text.Cat(text.Faint.Text("╷"), text.Dim.Text(figure.Seconds(float64(i)*interval)))
		x := t.Column(float64(i) * interval)
		if x+label.Width() <= t.Cells {
			ticks = ticks.Put(x, label)
		}
	}
	return text.Cat(text.Gap(t.Left), ticks).Put(0, t.legend())
}

func (t Timeline) span(start, end float64, style text.Style) (int, text.Line) {
	from := min(int(math.Round(ratio(start, t.duration)*float64(t.Cells))), t.Cells-1)
	return from, style.Repeat("▆", max(min(int(math.Round(ratio(end, t.duration)*float64(t.Cells))), t.Cells)-from, 1))
}

func (t Timeline) planner() []text.Line {
	var plot text.Line
	if events := Events(t.run); len(events) > 0 && events[0] >= t.duration/float64(t.Cells) {
		plot = plot.Put(t.span(0, events[0], text.Dim))
	}
	for _, sample := range t.run.Samples {
		plot = plot.Put(t.span(sample.StartSeconds, sample.StartSeconds+sample.Seconds, text.Faint))
	}
	plot = markWaits(plot, t.waiting(func(wait record.Span) bool { return wait.Stage == 0 }), text.Always(text.Dim))
	for _, replan := range t.run.Replans {
		if replan.AtSeconds != nil {
			plot = plot.Put(t.Column(*replan.AtSeconds), (text.Change | text.Bold).Text("↻"))
		}
	}
	if len(plot) == 0 {
		return nil
	}
	return []text.Line{t.row(text.Change.Text("planning"), nil, plot)}
}

func (t Timeline) stages() []text.Line {
	var lines []text.Line
	for _, stage := range t.run.Stages {
		if stage.Status == record.Skipped {
			continue
		}
		colour := text.StageStyle(stage.ID)
		var plot text.Line
		if stage.StartSeconds != nil && stage.Seconds != nil {
			x, bar := t.span(*stage.StartSeconds, *stage.StartSeconds+*stage.Seconds, colour)
			plot = plot.Put(x, bar)
			if took := text.Dim.Text(figure.Seconds(*stage.Seconds)); plot.Width()+1+took.Width() <= t.Cells {
				plot = text.Cat(plot, text.Gap(1), took)
			} else if x > took.Width() {
				plot = plot.Put(x-took.Width()-1, took)
			}
		}
		lines = append(lines, t.row(text.Cat((colour|text.Bold).Textf("%2d ", stage.ID), stageName(&stage)), nil, plot))
	}
	return lines
}

// stageIndex counts the stages that had begun by the cursor, or by now.
func (t Timeline) stageIndex(cursor *float64) int {
	begun := 0
	for _, stage := range t.run.Stages {
		if stage.StartSeconds != nil && (cursor == nil || *stage.StartSeconds <= *cursor) {
			begun++
		}
	}
	return begun - 1
}

// coverage visits each column that a span touches, with the share of the column that it fills.
func (t Timeline) coverage(span record.Span, visit func(x int, share float64)) {
	size := t.duration / float64(t.Cells)
	for x := t.Column(span.Start); x <= t.Column(span.End); x++ {
		visit(x, ratio(min(span.End, float64(x+1)*size)-max(span.Start, float64(x)*size), size))
	}
}

// waitMark stands in a lane where it mostly waited for a remote store.
const waitMark = "░"

// waiting gives the share of each column that some of the waits fill.
func (t Timeline) waiting(counts func(record.Span) bool) []float64 {
	shares := make([]float64, t.Cells)
	for _, wait := range t.run.Timeline.Waits {
		if counts(wait) {
			t.coverage(wait, func(x int, share float64) { shares[x] += share })
		}
	}
	return shares
}

// markWaits leaves the numbers of stages as they are.
func markWaits(plot text.Line, waiting []float64, style func(column int) text.Style) text.Line {
	for x, share := range waiting {
		if share > 0.5 && !strings.ContainsAny(plot.Cut(x, x+1).String(), "0123456789") {
			plot = plot.Put(x, style(x).Text(waitMark))
		}
	}
	return plot
}

// legend explains waitMark, in a run that has any.
func (t Timeline) legend() text.Line {
	if len(t.run.Timeline.Waits) == 0 {
		return nil
	}
	return text.Dim.Text(waitMark+" waiting").Cut(0, t.Left-1)
}

// workers draws a lane for each worker. A stretch begins with its stage's number, for those who see no colour.
func (t Timeline) workers() []text.Line {
	type cell struct {
		stage       int
		share, busy float64
	}
	lanes := map[int][]cell{}
	for _, span := range t.run.Timeline.Spans {
		if lanes[span.Worker] == nil {
			lanes[span.Worker] = make([]cell, t.Cells)
		}
		lane := lanes[span.Worker]
		t.coverage(span, func(x int, share float64) {
			if lane[x].busy += share; share > lane[x].share {
				lane[x].stage, lane[x].share = span.Stage, share
			}
		})
	}
	var lines []text.Line
	for number, worker := range slices.Sorted(maps.Keys(lanes)) {
		var plot text.Line
		lane, busy := lanes[worker], 0.0
		for x := 0; x < len(lane); {
			stage, n := lane[x].stage, 0
			for ; x < len(lane) && lane[x].stage == stage; x, n = x+1, n+1 {
				busy += min(lane[x].busy, 1)
			}
			colour, id := text.StageStyle(stage), strconv.Itoa(stage)
			switch {
			case lane[x-1].share == 0:
				plot = append(plot, text.Gap(n)...)
			case n > len(id)+1:
				plot = text.Cat(plot, (colour | text.Bold).Text(id), colour.Repeat("▆", n-len(id)))
			default:
				plot = append(plot, colour.Repeat("▆", n)...)
			}
		}
		waiting := t.waiting(func(wait record.Span) bool { return wait.Stage != 0 && wait.Worker == worker })
		for _, share := range waiting {
			busy = max(busy-share, 0)
		}
		plot = markWaits(plot, waiting, func(x int) text.Style { return text.StageStyle(lane[x].stage) })
		lines = append(lines,
			t.row(text.Plain.Textf("worker %d", number+1), text.Dim.Text(figure.Percent(busy/float64(t.Cells))), plot))
	}
	return lines
}

// busyWorkers is one line for all workers, when there is no room for their lanes.
func (t Timeline) busyWorkers(workers int) []text.Line {
	busy := make([]float64, 2*t.Cells)
	for _, span := range t.run.Timeline.Spans {
		t.coverage(span, func(x int, share float64) { busy[2*x], busy[2*x+1] = busy[2*x]+share, busy[2*x]+share })
	}
	for x, share := range t.waiting(func(wait record.Span) bool { return wait.Stage != 0 }) {
		busy[2*x], busy[2*x+1] = max(busy[2*x]-share, 0), max(busy[2*x]-share, 0)
	}
	return []text.Line{t.row(text.Plain.Text(figure.Plural(workers, "worker")), nil,
		text.Area(busy, float64(workers), 1, t.colourAt)[0])}
}

func (t Timeline) memory(height int) []text.Line {
	values := memoryCurve(t.run, 0, t.duration, 2*t.Cells)
	ceiling := figure.Value(t.run.PeakMemoryBytes)
	if !slices.ContainsFunc(values, func(value float64) bool { return !math.IsNaN(value) }) {
		return []text.Line{t.row(text.Info.Text("memory"), nil, text.Dim.Text(" not recorded against time"))}
	}
	for _, value := range values {
		if value > float64(ceiling) {
			ceiling = int64(value)
		}
	}
	limit := figure.Value(t.run.Settings.MemoryLimitBytes)
	nearLimit := limit >= ceiling && limit/2 <= ceiling
	if nearLimit {
		ceiling = limit
	}
	plot := text.Area(values, float64(ceiling), height, t.colourAt)
	lines := t.chart(text.Info.Text("memory"), ceiling, plot)
	if nearLimit && t.Left >= 22 {
		lines[0] = t.row(nil, nil, plot[0].Over(text.Bad, "╌"))
		lines[0] = lines[0].Put(0,
			text.Spread(text.Info.Text("memory"), text.Bad.Text("limit "+figure.Bytes(limit)), t.Left-2))
	}
	return lines
}

// colourAt is the colour of the stage that ran in a column of the plot.
func (t Timeline) colourAt(column int) text.Style {
	moment := t.Moment(column)
	for _, stage := range t.run.Stages {
		start := stage.StartSeconds
		if start != nil && *start <= moment && moment <= *start+figure.Value(stage.Seconds) {
			return text.StageStyle(stage.ID)
		}
	}
	return text.Dim
}

func (t Timeline) spill(height int) []text.Line {
	total := t.run.SpilledBytes
	if figure.Value(total) == 0 {
		return []text.Line{t.row(text.Warn.Text("spill"), nil,
			text.Dim.Text(cmp.Or(optional(total, func(int64) string { return " none" }), " not known")))}
	}
	return t.chart(text.Warn.Text("spill"), *total,
		text.Area(spillCurve(t.run, 2*t.Cells), float64(*total), height, text.Always(text.Warn)))
}

func (t Timeline) chart(title text.Line, ceiling int64, plot []text.Line) []text.Line {
	lines := []text.Line{t.row(title, text.Dim.Text(figure.Bytes(ceiling)), plot[0])}
	for _, line := range plot[1:] {
		lines = append(lines, t.row(nil, nil, line))
	}
	return lines
}

// Readout says what was going on at a moment.
func (t Timeline) Readout(moment float64) []text.Line {
	then := At(t.run, moment)
	doing := []text.Line{text.Bold.Text("at " + figure.Seconds(moment))}
	for i := range then.Stages {
		if stage := &then.Stages[i]; stage.Status == record.Running {
			doing = append(doing, StageTitle(stage), text.Plain.Text(optional(stage.Progress, figure.Percent)),
				text.Plain.Text(optional(stage.Rows, func(rows int64) string { return figure.Count(rows) + " rows" })))
		}
	}
	if len(doing) == 1 {
		doing = append(doing, text.Dim.Text("planning, or between stages"))
	}
	waiting := 0
	for _, wait := range t.run.Timeline.Waits {
		if wait.Start <= moment && moment < wait.End {
			waiting++
		}
	}
	if waiting > 0 {
		doing = append(doing, text.Warn.Text(figure.Plural(waiting, "worker")+" waiting for the store"))
	}
	memory := figure.Unknown
	if value := memoryCurve(t.run, moment, moment, 1)[0]; !math.IsNaN(value) {
		memory = figure.Bytes(int64(value))
	}
	state := []text.Line{fact("memory", memory), text.Cat(text.Dim.Text("spilled "), spill(then.SpilledBytes, "0 B"))}
	if n := len(then.Replans); n > 0 {
		state = append(state, replanItem(&then.Replans[n-1], nil, t.Left+t.Cells, true)...)
	}
	return []text.Line{text.Dotted(doing...), text.Dotted(state...)}
}
