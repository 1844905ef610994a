package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// SuiteTable draws a heading, one item for each query, and the total. The two
// modes' bars stand back to back, or with paired set, each on a line of its own.
func SuiteTable(
	set *record.SuiteSet, peer string, cells int, paired bool,
) (heads text.Line, items [][]text.Line, total text.Line) {
	peerName, _, _ := strings.Cut(peer, " ")
	spillCells := 7
	if figure.Value(set.Total.StaticSpilledBytes)+figure.Value(set.Total.AdaptiveSpilledBytes) > 0 {
		spillCells = 17
	}
	labelCells := 5
	for _, query := range set.Queries {
		labelCells = max(labelCells, min(text.Plain.Text(query.Label).Width()+2, cells/4))
	}
	grid := text.NewGrid(cells, text.Column{Width: labelCells},
		text.Column{Head: "query", Width: 20, Most: 28, Spare: 5},
		text.Column{Head: "static", Width: 7, Right: true},
		text.Column{Width: 11, Most: 81, Spare: 1},
		text.Column{Head: "adaptive", Width: 8, Right: true},
		text.Column{Head: peerName, Width: 8 * min(len(peer), 1), Right: true},
		text.Column{Head: " adaptive is", Width: 14},
		text.Column{Head: "interval", Width: 12, Right: true, Spare: 3},
		text.Column{Head: "spilled", Width: spillCells, Right: true, Spare: 2},
		text.Column{Head: "re-plans", Width: 9, Right: true, Spare: 4})
	longest := 0.0
	for _, query := range set.Queries {
		if c := query.Comparison; c != nil {
			longest = max(longest, figure.Value(c.Baseline.Timing.Median), figure.Value(c.Candidate.Timing.Median))
		}
	}
	for _, query := range set.Queries {
		items = append(items, suiteItem(query, grid, longest, paired))
	}
	heads = grid.Heads()
	if longest == 0 {
		heads = text.Dim.Text("      query")
	}
	if t := set.Total; t.Queries > 0 {
		static, adaptive := figure.Value(t.StaticSeconds), figure.Value(t.AdaptiveSeconds)
		bar := text.PairedBar(ratio(static, max(static, adaptive)), ratio(adaptive, max(static, adaptive)),
			grid[3].Width, baselineStyle, candidateStyle)
		total = grid.Row(text.Bold.Text("total"), text.Dim.Textf("%d of %d queries", t.Queries, len(set.Queries)),
			known(t.StaticSeconds, figure.Seconds).With(text.Bold), bar,
			known(t.AdaptiveSeconds, figure.Seconds).With(text.Bold),
			known(t.PeerSeconds, figure.Seconds).With(text.Bold),
			text.Cat(text.Gap(1), verdict(t.Verdict, t.Summary())), speedups(t.Interval),
			spills(t.StaticSpilledBytes, t.AdaptiveSpilledBytes))
	}
	return heads, items, total
}

func suiteItem(query record.SuiteQuery, grid text.Grid, longest float64, paired bool) []text.Line {
	label, title := text.Cat(Mark(query.Status), text.Bold.Text(" "+query.Label)), text.Dim.Text(query.Title)
	c := query.Comparison
	if c == nil {
		line := grid.Row(label, title)
		if query.Error != "" {
			return text.Hang(line.Cut(0, grid.Start(2)), text.Bad.Text(query.Error), grid.Width())
		}
		if grid[1].Width == 0 {
			line = text.Cat(label.Fit(grid[0].Width+1), title)
		}
		return []text.Line{line}
	}
	outcome := verdict(c.Verdict, c.Summary())
	if c.Rows == record.Differ {
		outcome = agreement(c.Rows, c.Order)
	}
	var peer, replans text.Line
	if query.Peer != nil {
		peer = known(query.Peer.Timing.Median, figure.Seconds)
	}
	if n := len(c.Candidate.Run.Replans); n > 0 {
		replans = text.Change.Textf("↻ %d", n)
	}
	static := ratio(figure.Value(c.Baseline.Timing.Median), longest)
	adaptive := ratio(figure.Value(c.Candidate.Timing.Median), longest)
	bar := text.PairedBar(static, adaptive, grid[3].Width, baselineStyle, candidateStyle)
	if paired {
		bar = slimBar(static, grid[3].Width, baselineStyle)
	}
	item := []text.Line{grid.Row(label, title, known(c.Baseline.Timing.Median, figure.Seconds), bar,
		known(c.Candidate.Timing.Median, figure.Seconds),
		peer, text.Cat(text.Gap(1), outcome), speedups(c.Interval),
		spills(c.Baseline.Run.SpilledBytes, c.Candidate.Run.SpilledBytes), replans)}
	if paired && grid[3].Width > 0 {
		item = append(item, text.Cat(text.Gap(grid.Start(3)), slimBar(adaptive, grid[3].Width, candidateStyle)))
	}
	switch peer := query.Peer; {
	case peer != nil && peer.Error != "":
		item = append(item, text.Hang(text.Gap(6), text.Warn.Text("the peer failed: "+peer.Error), grid.Width())...)
	case peer != nil && peer.Rows == record.Differ:
		item = append(item, text.Cat(text.Gap(6), text.Bad.Text("✗ the peer's rows differ")))
	}
	return item
}

// speedups is an interval in few cells. Above 1, the candidate is faster.
func speedups(interval *record.Interval) text.Line {
	return known(interval, func(i record.Interval) string { return fmt.Sprintf("%.2f–%.2f×", i.Low, i.High) }).As(text.Dim)
}

func spills(static, adaptive *int64) text.Line {
	if static != nil && adaptive != nil && *static == 0 && *adaptive == 0 {
		return text.Dim.Text("·")
	}
	return text.Cat(spill(static, "0"), text.Faint.Text(" → "), spill(adaptive, "0"))
}

// Disclaimer goes wherever TPC-H timings are shown.
const Disclaimer = "Derived from TPC-H; not comparable to official TPC results."

// timedRuns says what a suite's medians are of.
func timedRuns(suite *record.Suite) string {
	if suite.Processes {
		return figure.Plural(suite.Repeat, "run") + " of a whole process"
	}
	for _, set := range suite.Sets {
		for _, query := range set.Queries {
			if c := query.Comparison; c != nil && len(c.Baseline.Timing.Seconds) > suite.Repeat {
				return "at least " + figure.Plural(suite.Repeat, "run")
			}
		}
	}
	return figure.Plural(suite.Repeat, "run")
}

// SuiteContext says how a suite was measured.
func SuiteContext(suite *record.Suite) text.Line {
	return text.Dotted(
		text.Dim.Text("median of "+timedRuns(suite)),
		text.Dim.Text(onSpark(suite.Settings)),
		text.Dim.Text(optional(suite.Settings.Threads, func(n int) string { return figure.Plural(n, "thread") })),
		text.Dim.Text(optional(suite.Settings.MemoryLimitBytes, figure.Bytes)))
}

// SuiteReport is a whole suite.
func SuiteReport(suite *record.Suite, cells int) []text.Line {
	var lines []text.Line
	for i := range suite.Sets {
		set := &suite.Sets[i]
		heads, items, total := SuiteTable(set, suite.Peer, min(cells, 140), false)
		title := text.Dotted((text.Accent | text.Bold).Text(set.Name), text.Plain.Text(set.Format), SuiteContext(suite))
		lines = slices.Concat(lines, []text.Line{title, heads}, slices.Concat(items...), []text.Line{total, nil})
	}
	machine := suite.Machine
	lines = slices.Concat(lines,
		text.Dotted(text.Dim.Text(machine.CPU), text.Dim.Text(figure.Plural(machine.Cores, "core")),
			text.Dim.Text(machine.OS+"/"+machine.Arch), text.Dim.Text(suite.Peer)).Wrap(cells))
	if suite.Folder == "" {
		lines = append(lines, text.Dim.Text(Disclaimer).Wrap(cells)...)
	}
	return lines
}
