package view

import (
	"slices"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

func findingMark(severity record.Severity) text.Line {
	switch severity {
	case record.SeverityWrong:
		return (text.Bad | text.Bold | text.Reverse).Text("!!")
	case record.SeveritySlow:
		return (text.Warn | text.Bold).Text("!")
	default:
		return text.Info.Text("◆")
	}
}

// AllClear says that a run is done and has no finding but notes. For any other run it is nil.
func AllClear(run *record.Run, findings []record.Finding) text.Line {
	isFault := func(f record.Finding) bool { return f.Severity() > record.SeverityNote }
	if run.Status != record.Done || slices.ContainsFunc(findings, isFault) {
		return nil
	}
	return text.Good.Text("✓ Nothing looks wrong.")
}

func findingWords(finding record.Finding) (problem, advice text.Line) {
	problem = stress(finding.Problem, finding.Figure, text.Plain, text.Bold)
	if finding.Severity() == record.SeverityWrong {
		problem = text.Cat((text.Bad | text.Bold).Text("The result may be wrong. "), problem)
	}
	return problem, stress(finding.Advice, finding.Flag, text.Dim, text.Good)
}

// Findings draws each finding as an item: its line, the problem, and below it the advice. Brief ones take one line.
func Findings(findings []record.Finding, cells int, brief bool) [][]text.Line {
	items := make([][]text.Line, len(findings))
	for i, finding := range findings {
		var place text.Line
		if finding.Line != nil {
			place = (text.Accent | text.Bold).Textf("Line %d:", *finding.Line)
		}
		mark := text.Cat(findingMark(finding.Severity()), text.Gap(1))
		problem, advice := findingWords(finding)
		problem = text.Join(text.Gap(1), place, problem)
		line := text.Cat(mark, problem, text.Gap(1), advice)
		if items[i] = []text.Line{line.Clip(cells)}; brief || line.Width() <= cells {
			continue
		}
		if items[i] = text.Hang(mark, problem, cells); len(advice) > 0 {
			items[i] = append(items[i], text.Hang(text.Gap(mark.Width()), advice, cells)...)
		}
	}
	return items
}
