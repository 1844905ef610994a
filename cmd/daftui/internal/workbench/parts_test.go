package workbench

import (
	"testing"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

func TestPartsRunAloneAndStayOutOfTheHistory(t *testing.T) {
	w := benchIn(t, t.TempDir(), "tpch:0.001")
	parts, err := w.Parts(`EXPLAIN ANALYZE
		WITH nation AS (SELECT * FROM nation WHERE n_regionkey < 2), unused AS (SELECT 1),
		  "A b" AS (WITH nation AS (SELECT * FROM nation WHERE n_regionkey > 0) SELECT * FROM nation LIMIT 3)
		SELECT (SELECT count(*) FROM "A b") FROM region WHERE EXISTS (SELECT 1 FROM nation WHERE n_regionkey = r_regionkey)`)
	const correlated = -1
	want := []int64{10, 1, 3, 5, 1, correlated}
	if err != nil || len(parts) != len(want) {
		t.Fatalf("%d parts, %v", len(parts), err)
	}
	for i, part := range parts {
		job, err := w.Start(t.Context(), ui.Query{SQL: part.SQL(), Peek: true}, ui.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		<-job.Done()
		got := job.RowCount()
		if run := job.Record(); run.Status == record.Failed && len(run.Stages) == 0 && run.Error.Offset != nil {
			got = correlated
		}
		if err := job.Close(); err != nil || got != want[i] {
			t.Errorf("%s gives %d rows, want %d; %v", part.SQL(), got, want[i], err)
		}
	}
	if history, _ := w.History(t.Context()); len(history) > 0 {
		t.Errorf("the history holds %+v", history)
	}
}
