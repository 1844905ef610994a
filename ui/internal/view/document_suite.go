package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/document"
	"github.com/daftui/daftui/ui/internal/text"
)

// SuiteDocument is a suite's times as a report to send.
func SuiteDocument(suite *record.Suite) *document.Document {
	d := &document.Document{Title: "Static beside adaptive planning"}
	for _, set := range suite.Sets {
		title := fmt.Sprintf("%s on %s (%s)", cmp.Or(suite.Folder, "TPC-H"), set.Name, set.Format)
		d.Blocks = append(d.Blocks, document.Titled(title, document.Block{Table: setTable(suite, set)}))
	}
	m := suite.Machine
	method := fmt.Sprintf("Medians of %s after a warm-up, with daftui %s on %s (%d cores, %s, %s/%s), %s",
		timedRuns(suite), m.Program, m.CPU, m.Cores, figure.Of(m.MemoryBytes, figure.Bytes),
		m.OS, m.Arch, settingsInWords(suite.Settings))
	method = strings.TrimSuffix(method, ", ") + "."
	if suite.Folder == "" {
		method += " These timings are not comparable to official TPC results."
	}
	d.Blocks = append(d.Blocks, document.Block{Paragraph: text.Dim.Text(method)})
	return d
}

func setTable(suite *record.Suite, set record.SuiteSet) *document.Table {
	t := &document.Table{Columns: []document.Column{
		{Head: "query"}, {Head: "static ms", Right: true}, {Head: "adaptive ms", Right: true}, {Head: "adaptive is"},
		{Head: "interval", Right: true},
		{Head: "static spilled", Right: true}, {Head: "adaptive spilled", Right: true}, {Head: "re-plans", Right: true},
		{Head: "rows"}, {Head: suite.Peer + " ms", Right: true}, {Head: "its rows"},
	}}
	for _, query := range set.Queries {
		row := make([]text.Line, len(t.Columns))
		if c := query.Comparison; c != nil {
			copy(row, []text.Line{
				nil, milliseconds(c.Baseline.Timing.Median), milliseconds(c.Candidate.Timing.Median),
				verdict(c.Verdict, c.Summary()), speedups(c.Interval), spill(c.Baseline.Run.SpilledBytes, "0 B"),
				spill(c.Candidate.Run.SpilledBytes, "0 B"), text.Plain.Textf("%d", len(c.Candidate.Run.Replans)),
				text.Plain.Text(string(c.Rows)),
			})
		} else {
			row[3] = text.Bad.Text(strings.TrimSuffix(string(query.Status)+": "+query.Error, ": "))
		}
		if peer := query.Peer; peer != nil && peer.Error != "" {
			row[10] = text.Bad.Text("failed: " + peer.Error)
		} else if peer != nil {
			row[9], row[10] = milliseconds(peer.Timing.Median), text.Plain.Text(string(peer.Rows))
		}
		row[0] = text.Plain.Text(query.Label)
		t.Rows = append(t.Rows, document.Row{Cells: document.Cells(row...)})
	}
	total := set.Total
	row := []text.Line{
		text.Bold.Textf("total of %d", total.Queries), milliseconds(total.StaticSeconds),
		milliseconds(total.AdaptiveSeconds), verdict(total.Verdict, total.Summary()), speedups(total.Interval),
		spill(total.StaticSpilledBytes, "0 B"), spill(total.AdaptiveSpilledBytes, "0 B"),
	}
	if suite.Peer != "" {
		row = append(row, nil, nil, milliseconds(total.PeerSeconds))
	}
	t.Rows = append(t.Rows, document.Row{Tone: text.Dim, Cells: document.Cells(row...)})
	return t
}

func milliseconds(seconds *float64) text.Line {
	return known(seconds, func(s float64) string { return strconv.FormatFloat(s*1000, 'f', 1, 64) })
}
