package workbench

import (
	"slices"
	"testing"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

func TestSubqueriesRunAloneAndStayOutOfTheHistory(t *testing.T) {
	w := benchIn(t, t.TempDir(), "tpch:0.001")
	subqueries, err := w.Subqueries(`EXPLAIN ANALYZE
		WITH nation AS (SELECT * FROM nation WHERE n_regionkey < 2), unused AS (SELECT 1),
		  "A b" AS (WITH nation AS (SELECT * FROM nation WHERE n_regionkey > 0) SELECT * FROM nation LIMIT 3)
		SELECT (SELECT count(*) FROM "A b") FROM region
		WHERE EXISTS (SELECT 1 FROM nation WHERE n_regionkey = r_regionkey)`)
	const correlated = -1
	want := []int64{10, 1, 3, 5, 1, correlated}
	if err != nil || len(subqueries) != len(want) {
		t.Fatalf("%d subqueries, %v", len(subqueries), err)
	}
	for i, subquery := range subqueries {
		sql := subquery.SQL(func(string) bool { return true })
		job, err := w.Start(t.Context(), ui.Query{SQL: sql, Peek: true}, ui.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		<-job.Done()
		got := job.RowCount()
		if run := job.Record(); run.Status == record.Failed && len(run.Stages) == 0 && run.Error.Offset != nil {
			got = correlated
		}
		if err := job.Close(); err != nil || got != want[i] {
			t.Errorf("%s gives %d rows, want %d; %v", sql, got, want[i], err)
		}
	}
	if history, _ := w.History(t.Context()); len(history) > 0 {
		t.Errorf("the history holds %+v", history)
	}
}

func TestStagesAndJoinsAreNamedAsTheQueryNamesThem(t *testing.T) {
	run := finished(t, benchIn(t, t.TempDir(), "tpch:0.001"), `
		WITH recent AS (SELECT * FROM orders WHERE o_orderdate > DATE '1995-01-01'),
		  cleaned AS (SELECT o_custkey, lower(o_comment) AS note FROM recent),
		  notes AS (SELECT c_name, max(note) AS note FROM cleaned JOIN customer c ON c_custkey = o_custkey GROUP BY 1)
		SELECT * FROM notes`).Record()
	var names []string
	for _, stage := range run.Stages {
		names = append(names, stage.Name)
		stage.Root.Walk(func(o *record.Operator) {
			if o.Join != nil {
				names = append(names, o.Join.Probe+" with "+o.Join.Build)
			}
		})
	}
	for _, want := range []string{"orders → recent … notes · aggregate", "notes · aggregate", "c with cleaned"} {
		if !slices.Contains(names, want) {
			t.Errorf("%q is not among %q", want, names)
		}
	}
}
