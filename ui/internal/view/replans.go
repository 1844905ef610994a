package view

import (
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// replanItem leads with what changed, and then gives the reason. A measurement
// that the re-plan before it gave already is left out.
func replanItem(replan, before *record.Replan, cells int, brief bool) []text.Line {
	change := replanKind(replan)
	if both := replan.Before + " → " + replan.After; replan.Before != "" && replan.After != "" && len(both) <= 26 {
		change = both
	}
	reason := text.Change.Text(replan.Reason)
	if measurement, consequence, split := strings.Cut(replan.Reason, ": "); split {
		reason = text.Dim.Text(consequence)
		if before == nil || before == replan || !strings.HasPrefix(before.Reason, measurement+": ") {
			reason = text.Cat(text.Change.Text(measurement+": "), reason)
		}
	}
	mark, body := (text.Change | text.Bold).Text("↻ "), text.Dotted((text.Change|text.Bold).Text(change), reason)
	if brief {
		return []text.Line{text.Cat(mark, body).Clip(cells)}
	}
	return text.Hang(mark, body, cells)
}

func replanKind(replan *record.Replan) string { return strings.ReplaceAll(replan.Kind, "_", " ") }

// ReplanTitle names a re-plan's kind in words.
func ReplanTitle(replan *record.Replan) text.Line {
	return (text.Change | text.Bold).Text("Re-plan: " + replanKind(replan))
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
		sheet.add("expected", text.Cat(text.Plain.Text(figure.Count(*replan.ExpectedRows)).Fit(7), text.Bar(ratio(*replan.ExpectedRows, most), room, text.Dim)))
		sheet.add("measured", text.Cat(text.Plain.Text(figure.Count(*replan.MeasuredRows)).Fit(7), text.Bar(ratio(*replan.MeasuredRows, most), room, text.Change)))
	}
	sheet.add("before", text.Dim.Text(replan.Before))
	sheet.add("after", text.Change.Text(replan.After))
	return sheet.lines
}
