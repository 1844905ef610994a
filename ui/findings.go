package ui

import (
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// findingItems lists a run's error and warnings, or that all is well, and then its findings.
func findingItems(run *record.Run, findings []record.Finding, cells int, brief bool) (items [][]text.Line) {
	if run.Error != nil && run.Status == record.Failed {
		items = append(items, view.Fault(run.SQL, run.Error, cells))
	}
	for _, warning := range run.Warnings {
		items = append(items, text.Hang((text.Warn|text.Bold).Text("! "), text.Plain.Text(warning), cells))
	}
	if verdict := view.AllClear(run, findings); verdict != nil && len(items) == 0 {
		items = append(items, []text.Line{verdict})
	}
	return append(items, view.Findings(findings, cells, brief)...)
}

// findingsPane has the first item in full. Unless the pane has the focus, those others that do not fit take one line.
func findingsPane(run *record.Run, findings []record.Finding, cells, height int, focused bool) pane {
	p := pane{title: text.Plain.Text("Findings"), empty: []text.Line{text.Dim.Text("None so far.")}}
	p.items = findingItems(run, findings, cells-paneMargin, false)
	if lineCount(p.items) > height-2 && !focused {
		brief := findingItems(run, findings, cells-paneMargin, true)
		for i, item := range p.items {
			if i == 0 || lineCount(brief)+len(item)-len(brief[i]) <= height-2 {
				brief[i] = item
			}
		}
		p.items = brief
	}
	if len(findings) > 1 {
		p.note = text.Dim.Textf("%d", len(findings))
	}
	p.spaced = cells <= 70 && lineCount(p.items)+len(p.items) <= height-1
	return p
}

// findingAt gives the finding at the cursor of a list of findingItems.
func findingAt(l *list, findings []record.Finding) (record.Finding, bool) {
	index := l.cursor - (len(l.items) - len(findings))
	if l.pager || index < 0 || index >= len(findings) {
		return record.Finding{}, false
	}
	return findings[index], true
}
