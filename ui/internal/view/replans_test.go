package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

func TestAReplanIsShownFromItsFactsOrElseAsStored(t *testing.T) {
	decision := func(effect string) *record.Replan {
		return &record.Replan{
			Kind: record.ReplanStageOrder, Subject: "a: b", Reason: "not shown",
			Evidence: &record.Evidence{Kind: record.EvidenceRows}, Effect: &record.Effect{Kind: effect},
		}
	}
	first, second := decision(record.EffectRunsFirst), decision(record.EffectReordered)
	stored := &record.Replan{Kind: record.ReplanStageOrder, Reason: "a: b finished: it runs first."}
	for _, c := range []struct {
		replan, before *record.Replan
		want           string
	}{
		{second, nil, "a: b finished: the joins are reordered."},
		{second, first, "the joins are reordered."},
		{stored, first, stored.Reason},
	} {
		if got := replanItem(c.replan, c.before, 200, true)[0].String(); got != "↻ stage order · "+c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAnAbandonedStageIsMarkedAndFollowedByItsReason(t *testing.T) {
	exchange := &record.Exchange{Kind: record.ExchangeBroadcast}
	run := &record.Run{
		Status: record.Done,
		Stages: []record.Stage{
			{ID: 1, Name: "a", Status: record.Done, Exchange: exchange},
			{ID: 2, Name: "b", Status: record.Abandoned, Exchange: exchange},
			{ID: 3, Name: "c", Status: record.Done},
		},
		Replans: []record.Replan{
			{Kind: record.ReplanAbandonedStage, AfterStage: record.Known(1), DuringStage: record.Known(2)},
		},
	}
	_, items := StageTable(run, 100, 50, -1)
	var marks string
	for _, line := range slices.Concat(items...) {
		marks += strings.Fields(line.String())[0] + " "
	}
	if want := "✓ ╰▶ ↯ ↻ ✓ "; marks != want {
		t.Errorf("got %q, want %q", marks, want)
	}
}
