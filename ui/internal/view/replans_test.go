package view

import (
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
