package record

import (
	"os"
	"testing"
)

// The tests of the planner and of Spark's event logs show the sentences of common decisions. These are the rest.
func TestReasonsAreMadeFromFacts(t *testing.T) {
	rows := func(n int64) *int64 { return &n }
	for want, replan := range map[string]Replan{
		"a sample shows that a: b has k = 'x: y' in 70% of its rows: the joins are reordered, for 99% less work.": {
			Subject:  "a: b",
			Evidence: &Evidence{Kind: EvidenceHotKey, Sampled: true, Column: "k", HotKey: &HotKey{"'x: y'", 0.7}},
			Effect:   &Effect{Kind: EffectReordered, Saving: Known(0.9999)},
		},
		"t kept no rows: a, b, c, d, e, f, g and 2 more are never read.": {
			Subject: "t", MeasuredRows: rows(0), Evidence: &Evidence{Kind: EvidenceRows, Table: "t"},
			Effect: &Effect{Kind: EffectDropped, Was: []string{"a", "b", "c", "d", "e", "f", "g", "h", "i"}},
		},
		"stage 2 gave 1 row: the 2.0 KiB hash table of t does not fit beside the others, so it is shuffled.": {
			Subject: "stage 2", ExpectedRows: rows(1), MeasuredRows: rows(1), Evidence: &Evidence{Kind: EvidenceRows},
			Effect: &Effect{Kind: EffectShuffled, Now: []string{"t"}, TableBytes: rows(2048), AllowedBytes: rows(4096)},
		},
		"an input finished: the join on a = b builds on its other side.": {
			Evidence: &Evidence{Kind: EvidenceRows}, Effect: &Effect{Kind: EffectSidesSwapped, Condition: "a = b"},
		},
		"what a later release wrote": {
			Reason: "what a later release wrote", Evidence: &Evidence{Kind: EvidenceRows}, Effect: &Effect{Kind: "new"},
		},
	} {
		if replan.SetReason(); replan.Reason != want {
			t.Errorf("got  %s\nwant %s", replan.Reason, want)
		}
	}
}

func TestAStoredRecordKeepsItsReasons(t *testing.T) {
	file, err := os.Open("testdata/version1-replan.json") // Written before records had facts, and never again.
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	run, err := Read(file)
	if err != nil || len(run.Replans) == 0 {
		t.Fatalf("the sample has no re-plan: %v", err)
	}
	for _, replan := range run.Replans {
		stored := replan.Reason
		replan.SetReason()
		if _, _, ok := replan.Clauses(); ok || stored == "" || replan.Reason != stored {
			t.Errorf("%q became %q", stored, replan.Reason)
		}
	}
}
