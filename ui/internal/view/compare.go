package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// The colours of the two sides, wherever they are paired.
const (
	baselineStyle  = text.Dim
	candidateStyle = text.Accent
)

func verdict(v record.Verdict, summary string) text.Line {
	switch v {
	case record.Faster:
		return (text.Good | text.Bold).Text(summary)
	case record.Slower:
		return (text.Bad | text.Bold).Text(summary)
	case record.Unproven:
		return text.Warn.Text(summary)
	}
	return text.Dim.Text(summary)
}

func agreement(rows, order record.Agreement) text.Line {
	switch {
	case order == record.Differ:
		return (text.Bad | text.Bold).Text("✗ order differs")
	case order == record.Unchecked:
		return text.Cat(text.Good.Text("✓ rows agree"), text.Warn.Text(", order not checked"))
	case rows == record.Agree:
		return text.Good.Text("✓ rows agree")
	case rows == record.Differ:
		return (text.Bad | text.Bold).Text("✗ rows differ")
	}
	return text.Dim.Text("rows not checked")
}

// Verdict is the comparison in one line.
func Verdict(c *record.Comparison, cells int) text.Line {
	differences := 0
	for _, change := range c.Plan {
		if change.Kind != record.ChangeSame {
			differences++
		}
	}
	plans := text.Dim.Text("same plan")
	if differences > 0 {
		plans = text.Change.Text("plans differ in " + figure.Plural(differences, "line"))
	}
	outcome := text.Cat(text.Bold.Text(c.Candidate.Name+" is "), verdict(c.Verdict, c.Summary()).With(text.Bold))
	if c.Verdict == record.Unproven {
		outcome = (text.Warn | text.Bold).Text("the difference in time is unproven")
	}
	return Leading([]text.Line{outcome, agreement(c.Rows, c.Order), plans}, cells)
}

// CompareTotals are the two sides' figures, with the spread of their times.
func CompareTotals(c *record.Comparison, cells int) []text.Line {
	name := max(text.Plain.Text(c.Baseline.Name).Width(), text.Plain.Text(c.Candidate.Name).Width(), 4)
	grid := text.NewGrid(cells, text.Column{Width: min(name, max(cells/5, 16))},
		text.Column{Head: "median", Width: 8, Right: true},
		text.Column{Width: 8, Most: 60},
		text.Column{Head: "spread", Width: 17, Right: true},
		text.Column{Head: "runs", Width: 5, Right: true, Spare: 3},
		text.Column{Head: "first row", Width: 10, Right: true, Spare: 4},
		text.Column{Head: "memory", Width: 8, Right: true, Spare: 2},
		text.Column{Head: "spill", Width: 8, Right: true},
		text.Column{Head: "rows", Width: 7, Right: true, Spare: 5},
		text.Column{Head: "re-plans", Width: 9, Right: true, Spare: 1})
	longest := max(figure.Value(c.Baseline.Timing.Median), figure.Value(c.Candidate.Timing.Median))
	row := func(side record.Side, style text.Style) text.Line {
		timing, run := side.Timing, side.Run
		spread := text.Faint.Text(figure.Unknown)
		if len(timing.Seconds) > 1 {
			least, most := figure.Of(timing.Min, figure.Seconds), figure.Of(timing.Max, figure.Seconds)
			spread = text.Dim.Text(least + " – " + most)
		}
		return grid.Row((style | text.Bold).Text(side.Name), known(timing.Median, figure.Seconds).With(text.Bold),
			slimBar(ratio(figure.Value(timing.Median), longest), grid[2].Width, style), spread,
			text.Dim.Textf("%d", len(timing.Seconds)), known(run.FirstRowSeconds, figure.Seconds),
			known(run.PeakMemoryBytes, figure.Bytes),
			spill(run.SpilledBytes, "0 B"), known(run.Rows, figure.Count), text.Plain.Textf("%d", len(run.Replans)))
	}
	lines := append(text.Dim.Text(c.Evidence()).Wrap(cells),
		grid.Heads(), row(c.Baseline, baselineStyle), row(c.Candidate, candidateStyle))
	for _, change := range c.Settings {
		if change.Baseline != c.Baseline.Name && change.Name != record.SettingSQL {
			room := (cells - len(change.Name) - 5) / 2
			lines = append(lines,
				text.Cat(text.Dim.Text(change.Name+": "), baselineStyle.Text(cmp.Or(change.Baseline, notSet)).Clip(room),
					text.Faint.Text(" → "), candidateStyle.Text(cmp.Or(change.Candidate, notSet)).Clip(room)))
		}
	}
	if spark := onSpark(c.Candidate.Run.Settings); spark != "" && spark == onSpark(c.Baseline.Run.Settings) {
		lines = append(lines, text.Dim.Text("both "+spark).Clip(cells))
	}
	return lines
}

// notSet stands for a setting that only the other side of a comparison has.
const notSet = "–"

// onSpark names the shuffle partitions, since merging too many of them can be all that adaptive execution gains.
func onSpark(settings record.Settings) string {
	version := settings.Extra[record.ExtraSparkVersion]
	if version == "" {
		return ""
	}
	return "on Spark " + version + optional(settings.Partitions, func(n int) string {
		return " with " + figure.Plural(n, "shuffle partition")
	})
}

// slimBar leaves a gap above itself, so that bars on adjacent lines stay apart.
func slimBar(fraction float64, cells int, style text.Style) text.Line {
	if !(fraction > 0) {
		return nil
	}
	return style.Repeat("▆", max(int(min(fraction, 1)*float64(cells)+0.5), 1))
}

// SideBySideCells is the width that two plans need to stand side by side.
const SideBySideCells = 96

// ComparePlans draws the aligned plans, one item for each line and the decisions
// behind it. They stand side by side, or where that is too narrow, as a unified diff.
func ComparePlans(c *record.Comparison, cells int) (heads text.Line, items [][]text.Line) {
	unified, half, deepest := cells < SideBySideCells, (cells-3)/2, 1
	if unified {
		half = cells
	}
	for _, change := range c.Plan {
		deepest = max(deepest, figure.Value(change.Baseline).Depth, figure.Value(change.Candidate).Depth)
	}
	grid := text.NewGrid(half, text.Column{Width: 30, Most: half},
		text.Column{Head: "rows", Width: 6, Right: true}, text.Column{Head: "time", Width: 7, Right: true, Spare: 1})
	side := func(line *record.PlanLine, mark string, style text.Style) text.Line {
		if line == nil {
			return text.Gap(half)
		}
		// Deep plans are squeezed into a fifth of the room.
		indent := min(line.Depth, line.Depth*(half/5)/deepest)
		label := text.Cat((style | text.Bold).Text(line.Kind), style.Text(" "+line.Detail))
		if style == text.Dim {
			label = text.Cat(text.Plain.Text(line.Kind), style.Text(" "+line.Detail))
		}
		label = text.Cat(style.Text(mark), text.Gap(indent), label)
		if exchange := text.Info.Text(" ▶ " + line.Exchange); line.Exchange != "" {
			if style == text.Dim {
				exchange = exchange.As(text.Dim)
			}
			label = text.Cat(label.Clip(grid[0].Width-exchange.Width()), exchange)
		}
		return grid.Row(label, known(line.Rows, figure.Count), known(line.Seconds, figure.Seconds))
	}
	divider := text.Faint.Text(" │ ")
	var before *record.Replan
	for _, change := range c.Plan {
		left, right := side(change.Baseline, "- ", text.Bad), side(change.Candidate, "+ ", text.Good)
		switch {
		case change.Kind == record.ChangeSame:
			left, right = side(change.Baseline, "  ", text.Dim), side(change.Candidate, "  ", text.Dim)
		case change.Kind == record.ChangeChanged && !unified:
			left, right = side(change.Baseline, "≠ ", text.Warn), side(change.Candidate, "≠ ", text.Warn)
		}
		item := []text.Line{text.Cat(left, divider, right)}
		switch {
		case !unified:
		case change.Kind == record.ChangeChanged:
			item = []text.Line{left, right}
		case change.Candidate == nil:
			item = []text.Line{left}
		default:
			item = []text.Line{right}
		}
		for _, index := range change.Replans {
			replan := &c.Candidate.Run.Replans[index]
			item, before = append(item, replanItem(replan, before, cells, false)...), replan
		}
		items = append(items, item)
	}
	head := func(name text.Line) text.Line {
		return grid.Row(text.Cat(text.Gap(2), name), text.Dim.Text("rows"), text.Dim.Text("time"))
	}
	if unified {
		return head(text.Cat(text.Bad.Text("- "+c.Baseline.Name), text.Good.Text("  + "+c.Candidate.Name))), items
	}
	return text.Cat(head((baselineStyle | text.Bold).Text(c.Baseline.Name)), divider,
		head((candidateStyle | text.Bold).Text(c.Candidate.Name))), items
}

// CompareReport is a whole comparison.
func CompareReport(c *record.Comparison, cells int) []text.Line {
	heads, items := ComparePlans(c, min(cells, 160))
	title := text.Join(text.Gap(2), text.Bold.Text(c.Label), Verdict(c, math.MaxInt))
	lines := append([]text.Line{title}, CompareTotals(c, min(cells, tableCells))...)
	for _, section := range CompareSections(c, min(cells, 160)) {
		lines = slices.Concat(lines, heading(section.Title), section.Lines)
	}
	return slices.Concat(lines, heading("Plans"), []text.Line{heads}, slices.Concat(items...))
}
