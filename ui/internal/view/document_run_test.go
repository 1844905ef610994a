package view

import (
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/document"
)

func TestAPageTellsWaitingFromWorking(t *testing.T) {
	run := &record.Run{Status: record.Done, Seconds: new(1.0), Stages: []record.Stage{
		{ID: 1, Status: record.Done, StartSeconds: new(0.2), Seconds: new(0.8)},
	}}
	run.Timeline.Spans = []record.Span{{Stage: 1, Start: 0.2, End: 1}}
	page := func() string {
		var out strings.Builder
		if err := (&document.Document{Blocks: []document.Block{{Timeline: timelineOf(run)}}}).HTML(&out); err != nil {
			t.Fatal(err)
		}
		_, body, _ := strings.Cut(out.String(), "<body>")
		return body
	}
	if local := page(); strings.Contains(local, "hatched") || !strings.Contains(local, "80% busy") {
		t.Errorf("without waits:\n%s", local)
	}
	run.Timeline.Waits = []record.Span{{Start: 0, End: 0.1}, {Stage: 1, Start: 0.3, End: 0.8}}
	remote := page()
	for _, want := range []string{
		`hatched" style="left:0.00%;width:10.00%"`, `hatched" style="left:30.00%;width:50.00%"`, "30% busy",
		"waiting for a remote store",
	} {
		if !strings.Contains(remote, want) {
			t.Errorf("no %s in:\n%s", want, remote)
		}
	}
}
