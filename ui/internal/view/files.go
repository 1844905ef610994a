package view

import (
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// files follows a scan's files from the listing to those that it read.
func (s *sheet) files(scan *record.Scan) {
	if scan.Files == nil {
		return
	}
	count := func(n int64, what string) text.Line {
		if n == 0 {
			return nil
		}
		return text.Plain.Text(figure.Exact(n) + " " + what)
	}
	listed, skipped := *scan.Files, figure.Value(scan.FilesSkipped)
	size := text.Plain.Text(optional(scan.FileBytes, figure.Bytes))
	if skipped == 0 {
		s.add("files", text.Dotted(text.Plain.Text(figure.Exact(listed)), size))
		return
	}
	pruned := []text.Line{count(skipped, "skipped")}
	if n := scan.FilesSkippedByPartition; n != nil {
		pruned = []text.Line{count(*n, "skipped by partition"), count(skipped-*n, "skipped by statistics")}
	}
	read := text.Plain.Text(figure.Exact(listed-skipped) + " read")
	s.add("files", text.Dotted(count(listed, "listed"), size, text.Dotted(pruned...), read))
}

func (s *sheet) traffic(label string, traffic *record.Traffic) {
	if traffic != nil {
		s.add(label, describeTraffic(traffic))
	}
}

func describeTraffic(traffic *record.Traffic) text.Line {
	var retries text.Line
	if traffic.Retries > 0 {
		retries = text.Warn.Text(figure.Exact(traffic.Retries) + " retried")
	}
	return text.Dotted(text.Plain.Text(figure.Plural(traffic.Requests, "request")), retries,
		text.Plain.Text(figure.Bytes(traffic.Bytes)), text.Plain.Text("waited "+figure.Seconds(traffic.WaitSeconds)))
}

// openingTraffic is what it took to list a table's files and read their footers, or nil.
func openingTraffic(run *record.Run, table string) *record.Traffic {
	for _, opening := range figure.Value(run.Planning).Tables {
		if opening.Table == table {
			return opening.Remote
		}
	}
	return nil
}

// downloads is a run's traffic in few words.
func downloads(run *record.Run) string {
	if run.Remote == nil {
		return ""
	}
	return figure.Bytes(run.Remote.Bytes) + " in " + figure.Plural(run.Remote.Requests, "request")
}
