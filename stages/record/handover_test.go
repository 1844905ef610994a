package record_test

import (
	"slices"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

func onSQLite(handover *record.Handover) *record.Run {
	return &record.Run{
		Status: record.Done, Engine: record.EngineSQLite, Handover: handover,
		PlanningSeconds: new(0.9), Seconds: new(1.0),
	}
}

func TestTheAttemptBeforeAHandOverIsNoPlanning(t *testing.T) {
	blamesPlanning := func(run *record.Run) bool {
		return slices.ContainsFunc(run.Findings(), func(f record.Finding) bool {
			return f.Kind == record.FindingSlowPlanning
		})
	}
	if !blamesPlanning(onSQLite(nil)) || blamesPlanning(onSQLite(&record.Handover{Seconds: new(0.89)})) {
		t.Error("want a finding only for the run that was not handed over")
	}
}

func TestAComparisonNamesTheSideThatWasHandedOver(t *testing.T) {
	c := record.Compare([]*record.Run{onSQLite(nil)}, []*record.Run{onSQLite(&record.Handover{})})
	if c.Baseline.Name != "sqlite" || c.Candidate.Name != "handed over" {
		t.Errorf("got %q and %q", c.Baseline.Name, c.Candidate.Name)
	}
}
