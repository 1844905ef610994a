package record_test

import (
	"slices"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

func TestASlowOpeningOfTextAdvisesParquet(t *testing.T) {
	for format, want := range map[string]string{"csv": record.FindingParsedText, "parquet": record.FindingSlowPlanning} {
		run := &record.Run{
			Status: record.Done, PlanningSeconds: new(0.9), Seconds: new(1.0),
			Planning: &record.Planning{Tables: []record.Opening{{Table: "t", Seconds: 0.8}}},
			Stages:   []record.Stage{{ID: 1, Root: &record.Operator{ID: 1, Scan: &record.Scan{Table: "t", Format: format}}}},
		}
		findings := run.Findings()
		if len(findings) != 1 || findings[0].Kind != want ||
			slices.Contains(findings[0].Experiments(), record.ExperimentParquet) != (format == "csv") {
			t.Errorf("%s: got %+v, want one of kind %s", format, findings, want)
		}
	}
}
