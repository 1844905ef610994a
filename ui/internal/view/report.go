package view

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// tableCells is the most that a report's tables grow to.
const tableCells = 100

func heading(title string) []text.Line {
	return []text.Line{nil, (text.Accent | text.Bold).Text(title)}
}

// PlanReport is a query's plans and its split into stages, in full.
func PlanReport(run *record.Run, cells int) []text.Line {
	lines := []text.Line{Context(run, math.MaxInt)}
	if run.Plans.Bound != nil {
		lines = slices.Concat(lines, heading("Logical plan, as written"), logicalReport(run.Plans.Bound, cells))
	}
	if run.Plans.Optimized != nil {
		lines = slices.Concat(lines, heading("Logical plan, optimized"), logicalReport(run.Plans.Optimized, cells))
	}
	var rules []string
	for _, step := range run.Plans.Rules {
		if !slices.Contains(rules, step.Rule) {
			rules = append(rules, step.Rule)
		}
	}
	if len(rules) > 0 {
		lines = append(lines, text.Hang(text.Dim.Text("rules: "), text.Dim.Text(strings.Join(rules, ", ")), cells)...)
	}
	return slices.Concat(lines, overview(run, cells), stageReports(run, cells), findingsReport(run, cells))
}

// RunReport is a run's figures: for the whole, for each stage and for each operator.
func RunReport(run *record.Run, cells int) []text.Line {
	status := text.Cat(Status(run.Status), text.Gap(1), known(run.Seconds, figure.Seconds))
	lines := append([]text.Line{Context(run, math.MaxInt)},
		text.Dotted(append([]text.Line{status}, Totals(run)...)...).Wrap(cells)...)
	return slices.Concat(lines, findingsReport(run, cells), CostsOf(run).report(cells), overview(run, cells),
		stageReports(run, cells))
}

func logicalReport(root *record.Operator, cells int) []text.Line {
	var lines []text.Line
	for _, node := range Tree(root, nil, nil) {
		under := text.Faint.Text(node.Under)
		branch := text.Faint.Text(node.Branch)
		node.Branch = ""
		label := node.Line()
		if node.EstimatedRows != nil {
			label = text.Cat(label, text.Gap(2), Estimate(node.EstimatedRows))
		}
		lines = append(lines, text.HangUnder(branch, under, label, cells-2)...)
	}
	return lines
}

func overview(run *record.Run, cells int) []text.Line {
	if len(run.Stages) == 0 {
		return nil
	}
	heads, items := StageTable(run, min(cells, tableCells), math.MaxInt, -1)
	return slices.Concat(heading("Stages"), []text.Line{heads}, slices.Concat(items...))
}

// stageReports put the figures first, so that no detail of an operator has to be cut.
func stageReports(run *record.Run, cells int) []text.Line {
	var lines []text.Line
	figures := FiguresOf(run)
	for i := range run.Stages {
		stage := &run.Stages[i]
		if stage.Status == record.Skipped {
			continue
		}
		grid := text.Grid{
			{Head: "id", Width: 4, Right: true}, {},
			{Head: "line", Width: figures.placeWidth(), Right: true}, {Head: "est.", Width: 7, Right: true},
		}
		if hasStarted(stage.Status) {
			grid = append(grid, text.Column{Head: "rows", Width: 6, Right: true},
				text.Column{Head: "vs est.", Width: 8, Right: true},
				text.Column{Head: "time", Width: 7, Right: true})
			if cells >= 100 {
				grid = append(grid, text.Column{Head: "share", Width: 11, Right: true},
					text.Column{Head: "memory", Width: 7, Right: true})
			}
		}
		lines = append(lines, nil, StageTitle(stage), text.Cat(grid.Heads(), text.Dim.Text("  operator")))
		for _, node := range Tree(stage.Root, stage, nil) {
			row := grid.Row(figures.operatorCells(node, nil, grid)...)
			head := text.Cat(row, text.Gap(2), text.Faint.Text(node.Branch))
			under := text.Cat(text.Gap(grid.Width()+2), text.Faint.Text(node.Under))
			lines = append(lines, text.HangUnder(head, under, node.Label(), cells-2)...)
			for _, remark := range node.remarks() {
				lines = append(lines, text.HangUnder(under, under, remark, cells)...)
			}
		}
		if hasStarted(stage.Status) {
			lines = append(lines, text.Indent(StageFacts(run, stage, cells-2), 2)...)
		}
	}
	return lines
}

func findingsReport(run *record.Run, cells int) []text.Line {
	findings := run.Findings()
	lines := slices.Concat(Findings(findings, cells, false)...)
	if verdict := AllClear(run, findings); verdict != nil {
		lines = slices.Insert(lines, 0, verdict)
	}
	if len(lines) == 0 {
		return nil
	}
	return slices.Concat(heading("Findings"), lines)
}

// Fault is an error, the line of SQL that it points at, and its hint.
func Fault(sql string, fault *record.Error, cells int) []text.Line {
	lines := text.Hang((text.Bad | text.Bold).Text("error: "), text.Bold.Text(fault.Message), cells)
	if at := fault.Offset; at != nil && *at >= 0 && *at <= len(sql) {
		lines = append(lines, faultPlace(sql, *at, fault.Length, cells)...)
	}
	if fault.Hint != "" {
		lines = append(lines, text.Hang((text.Info|text.Bold).Text("hint: "), text.Plain.Text(fault.Hint), cells)...)
	}
	return lines
}

// FaultEnd is where the text that a fault points at ends: after its length, or else after the word there.
func FaultEnd(sql string, offset, length int) int {
	if length <= 0 {
		length = strings.IndexAny(sql[offset:]+" ", " \t\r\n,();")
	}
	return offset + min(max(length, 1), len(sql)-offset)
}

func faultPlace(sql string, offset, length, cells int) []text.Line {
	start := strings.LastIndexByte(sql[:offset], '\n') + 1
	end := offset + strings.IndexAny(sql[offset:]+"\n", "\r\n")
	marked := min(FaultEnd(sql, offset, length), end)
	piece := func(style text.Style, from, to int) text.Line {
		return style.Text(strings.ReplaceAll(sql[from:to], "\t", "    "))
	}
	before, culprit := piece(text.Plain, start, offset), piece(text.Bad|text.Bold, offset, marked)
	row := strings.Count(sql[:offset], "\n") + 1
	gutter := text.Dim.Textf("  %d │ ", row)
	room := max(min(cells, tableCells)-gutter.Width(), 20)
	if before.Width() > room*2/3 {
		before = text.Cat(text.Dim.Text("…"), before.Cut(before.Width()-room/2, before.Width()))
	}
	blank := text.Cat(text.Gap(gutter.Width()-2), text.Dim.Text("│ "))
	return []text.Line{
		text.Dim.Textf("  at line %d, column %d", row, utf8.RuneCountInString(sql[start:offset])+1),
		text.Cat(gutter, text.Cat(before, culprit, piece(text.Plain, marked, end)).Clip(room)),
		text.Cat(blank, text.Gap(before.Width()),
			text.Bad.Repeat("^", max(min(culprit.Width(), room-before.Width()), 1))),
	}
}
