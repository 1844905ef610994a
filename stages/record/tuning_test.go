package record

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

func TestAStoredTuningOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/tuning1.json") // From the first release with tune; never write it again.
	if err != nil {
		t.Fatal(err)
	}
	var tuning Tuning
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&tuning); err != nil {
		t.Fatal(err)
	}
	best := tuning.Experiments[0]
	if tuning.Format != TuningFormat || !best.Wins() || best.Kind != ExperimentIndex || best.Cost.Bytes == 0 ||
		best.Statement == "" || best.Run.Status != Done || len(tuning.JoinRanks) == 0 {
		t.Errorf("the sample reads as %+v", best)
	}
}

func TestOnlyAChangeWhoseRowsAgreeWins(t *testing.T) {
	var tuning Tuning
	for i, rows := range []Agreement{Agree, Unchecked, Differ} {
		speedup := float64(2 + i)
		tuning.Experiments = append(tuning.Experiments, Experiment{Verdict: Faster, Rows: rows, Speedup: &speedup})
	}
	tuning.Rank()
	for i, rows := range []Agreement{Agree, Unchecked, Differ} {
		if e := tuning.Experiments[i]; e.Rows != rows || e.Wins() != (i == 0) {
			t.Errorf("in place %d, rows %s win: %t", i, e.Rows, e.Wins())
		}
	}
}

func TestTheRankInWords(t *testing.T) {
	for rank, want := range map[int]string{1: "1st", 2: "2nd", 3: "3rd", 4: "4th", 11: "11th", 22: "22nd"} {
		if got := (JoinRank{Rank: rank, Of: 40}).String(); got != "the planner's is "+want+" of 40" {
			t.Error(got)
		}
	}
}
