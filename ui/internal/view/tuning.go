package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// TuningRows draws the query as it is, and then each experiment. A bar is the time beside that of the query as it is,
// on the same engine. The change inUse is marked.
func TuningRows(t *record.Tuning, inUse string, cells int) []text.Line {
	const verdictCells, longestBar = 20, 2.0
	changeCells, noteCells, longest := len("as it is"), 0, 1.0
	for _, e := range t.Experiments {
		changeCells = max(changeCells, text.Plain.Text(e.Change).Width())
		noteCells = max(noteCells, text.Plain.Text(e.Note()).Width())
		longest = min(max(longest, timeShare(e)), longestBar)
	}
	grid := text.NewGrid(cells, text.Column{Width: 1},
		text.Column{Width: min(changeCells, cells/3), Most: changeCells},
		text.Column{Width: 8, Right: true},
		text.Column{Width: min(cells/6, 20), Most: 40, Spare: 2},
		text.Column{Width: verdictCells},
		text.Column{Width: noteCells, Spare: 1})
	bar := func(share float64, style text.Style) text.Line { return text.Bar(share/longest, grid[3].Width, style) }
	rows := []text.Line{grid.Row(nil, text.Bold.Text(t.Baseline.Name), known(t.Baseline.Timing.Median, figure.Seconds),
		bar(1, baselineStyle))}
	for _, e := range t.Experiments {
		mark, style, outcome := text.Dim.Text("·"), candidateStyle, verdict(e.Verdict, e.Summary())
		change, time := text.Plain.Text(e.Change), known(e.Timing.Median, figure.Seconds)
		switch {
		case e.Wins():
			mark, style = Mark(record.Done), text.Good
		case e.Rows == record.Differ:
			mark, outcome = Mark(record.Failed), outcome.As(text.Bad|text.Bold)
		case e.CutOffSeconds != nil:
			time, outcome = text.Dim.Text(">"+figure.Seconds(*e.CutOffSeconds)), outcome.As(text.Dim)
		}
		if e.Change == inUse {
			mark, change = (text.Change | text.Bold).Text("★"), change.As(text.Change|text.Bold)
		}
		rows = append(rows, grid.Row(mark, change, time, bar(timeShare(e), style), outcome, text.Dim.Text(e.Note())))
	}
	return rows
}

// timeShare is an experiment's time over that of the query as it is.
func timeShare(e record.Experiment) float64 {
	return ratio(figure.Value(cmp.Or(e.CutOffSeconds, e.Timing.Median)), figure.Value(e.BaselineTiming.Median))
}

// Untried says what was not timed, and why.
func Untried(u record.Untried, cells int) []text.Line {
	return text.Hang(text.Cat(Mark(record.Skipped), text.Gap(1)), text.Dim.Text(u.Change+": "+u.Reason), cells)
}

// TuningCharts draws time against memory, and the times of the join orders, each on a line.
func TuningCharts(t *record.Tuning) (charts []text.Line) {
	spark := func(values []float64) text.Line {
		return text.Columns(values, slices.Max(values), 1, candidateStyle)[0]
	}
	var seconds []float64
	points := slices.DeleteFunc(slices.Clone(t.Memory), func(p record.MemoryPoint) bool { return p.Seconds == nil })
	for _, point := range points {
		seconds = append(seconds, *point.Seconds)
	}
	if len(points) > 1 {
		end := func(p record.MemoryPoint) text.Line {
			return text.Cat(text.Plain.Text(figure.Bytes(p.LimitBytes)), text.Dim.Text(" "+figure.Seconds(*p.Seconds)))
		}
		charts = append(charts, text.Join(text.Gap(2),
			text.Dim.Text("time by memory"), end(points[0]), spark(seconds), end(points[len(points)-1])))
	}
	for _, rank := range t.JoinRanks {
		// The slowest were cut off, and would flatten the rest.
		const slowest = 3
		times := slices.Clone(rank.Times)
		for i := range times {
			times[i] = math.Min(times[i], slowest)
		}
		charts = append(charts, text.Join(text.Gap(2),
			text.Dim.Text("join orders   "), spark(times), text.Plain.Text(rank.String()), text.Dim.Text(rank.Order)))
	}
	return charts
}

// Proof says what an experiment's verdict rests on.
func Proof(e record.Experiment) text.Line {
	judged := record.Comparison{Speedup: e.Speedup, Interval: e.Interval, CutOffSeconds: e.CutOffSeconds}
	var times text.Line
	if e.Timing.Median != nil {
		times = text.Plain.Textf("%s → %s",
			figure.Of(e.BaselineTiming.Median, figure.Seconds), figure.Seconds(*e.Timing.Median))
	}
	return text.Dotted(times, text.Plain.Text(judged.Evidence()), agreement(e.Rows, e.Order))
}

// Remedy is the shortest text that makes an experiment real.
func Remedy(e record.Experiment) string { return cmp.Or(e.Statement, e.Option, e.Command) }

// remarksOn gives what a reader must know beside an experiment's remedy.
func remarksOn(e record.Experiment) (remarks []text.Line) {
	if e.Caveat != "" {
		remarks = append(remarks, text.Warn.Text(e.Caveat))
	}
	if e.Kept != "" {
		remarks = append(remarks, text.Dim.Text("The copy is kept in "+e.Kept))
	}
	return remarks
}

// NothingToTry is shown for a tuning without a change.
const NothingToTry = "Nothing to try: no finding proposes a change, the query needs little memory, " +
	"and its joins have no other order."

func noWinner(t *record.Tuning) string {
	const none, nearlyAll = "No change was shown to be faster.", 0.95
	if t.Incomplete {
		return "No change was shown to be faster before the tuning was stopped."
	}
	if t.Seconds >= nearlyAll*t.BudgetSeconds {
		return none + " The budget was used up; a larger --budget may show one."
	}
	return none
}

func extentOf(t *record.Tuning) text.Line {
	tried := text.Dim.Textf("%s in %s", figure.Plural(len(t.Experiments), "experiment"), figure.Seconds(t.Seconds))
	if t.Incomplete {
		return text.Dotted(tried, (text.Warn | text.Bold).Text("incomplete"))
	}
	return tried
}

// TuningReport is a whole tuning. Commands are not wrapped, so that they can be copied.
func TuningReport(t *record.Tuning, cells int) []text.Line {
	tried := extentOf(t)
	lines := []text.Line{text.Dotted(Context(t.Baseline.Run, cells-tried.Width()-3), tried), nil}
	lines = append(lines, TuningRows(t, "", min(cells, 160))...)
	for _, u := range t.Untried {
		lines = append(lines, Untried(u, cells)...)
	}
	if charts := TuningCharts(t); len(charts) > 0 {
		lines = append(lines, nil)
		for _, chart := range charts {
			lines = append(lines, text.Hang(nil, chart, cells)...)
		}
	}
	switch {
	case len(t.Experiments)+len(t.Untried) == 0 && !t.Incomplete:
		return slices.Concat(lines, []text.Line{nil}, text.Plain.Text(NothingToTry).Wrap(cells))
	case !slices.ContainsFunc(t.Experiments, record.Experiment.Wins):
		return slices.Concat(lines, []text.Line{nil}, text.Plain.Text(noWinner(t)).Wrap(cells))
	}
	for _, e := range t.Experiments {
		if !e.Wins() {
			continue
		}
		lines = append(lines, nil)
		lines = append(lines, text.Cat(verdict(e.Verdict, e.Summary()), text.Bold.Text(": "+e.Change)).Wrap(cells)...)
		lines = append(lines, text.Hang(text.Gap(2), Proof(e), cells)...)
		indent := text.Gap(2)
		for line := range strings.SplitSeq(Remedy(e), "\n") {
			lines, indent = append(lines, text.Cat(indent, text.Accent.Text(line))), nil
		}
		for _, remark := range remarksOn(e) {
			lines = append(lines, text.Hang(text.Gap(2), remark, cells)...)
		}
	}
	return lines
}
