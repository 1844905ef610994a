package view

import (
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// replanItem leads with what changed, and then gives the reason. It leaves out evidence that the re-plan before it
// gave already.
func replanItem(replan, before *record.Replan, cells int, brief bool) []text.Line {
	change := replanKind(replan)
	if both := replan.Before + " → " + replan.After; replan.Before != "" && replan.After != "" && len(both) <= 26 {
		change = both
	}
	reason := text.Change.Text(replan.Reason)
	if evidence, effect, ok := replan.Clauses(); ok {
		reason = text.Dim.Text(effect + ".")
		if before == nil || before == replan || evidenceOf(before) != evidence {
			reason = text.Cat(text.Change.Text(evidence+": "), reason)
		}
	}
	mark, body := (text.Change | text.Bold).Text("↻ "), text.Dotted((text.Change|text.Bold).Text(change), reason)
	if brief {
		return []text.Line{text.Cat(mark, body).Clip(cells)}
	}
	return text.Hang(mark, body, cells)
}

func evidenceOf(replan *record.Replan) string {
	evidence, _, _ := replan.Clauses()
	return evidence
}

func replanKind(replan *record.Replan) string { return strings.ReplaceAll(replan.Kind, "_", " ") }

// ReplanTitle names a re-plan's kind in words.
func ReplanTitle(replan *record.Replan) text.Line {
	return (text.Change | text.Bold).Text("Re-plan: " + replanKind(replan))
}

// ReplanDetail says what was measured, and what changed because of it. Line is 0 if it is not known.
func ReplanDetail(replan *record.Replan, line, cells int) []text.Line {
	sheet := sheet{cells: cells, lines: append(text.Plain.Text(replan.Reason).Wrap(cells), nil)}
	when := "from a sample"
	if replan.DuringStage != nil {
		when = "while stage " + strconv.Itoa(*replan.DuringStage) + " ran"
	} else if replan.AfterStage != nil {
		when = "after stage " + strconv.Itoa(*replan.AfterStage)
	}
	if replan.AtSeconds != nil {
		when += ", at " + figure.Seconds(*replan.AtSeconds)
	}
	sheet.say("decided", when)
	sheet.say("subject", replan.Subject)
	if line > 0 {
		sheet.add("SQL", text.Accent.Textf("line %d", line))
	}
	if replan.ExpectedRows != nil && replan.MeasuredRows != nil {
		most, room := max(*replan.ExpectedRows, *replan.MeasuredRows), min(cells-sheetLabel-8, 30)
		bar := func(rows int64, style text.Style) text.Line {
			return text.Cat(text.Plain.Text(figure.Count(rows)).Fit(7), text.Bar(ratio(rows, most), room, style))
		}
		sheet.add("expected", bar(*replan.ExpectedRows, text.Dim))
		sheet.add("measured", bar(*replan.MeasuredRows, text.Change))
	}
	sheet.add("before", text.Dim.Text(replan.Before))
	sheet.add("after", text.Change.Text(replan.After))
	return sheet.lines
}
