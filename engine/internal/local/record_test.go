package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

var heavyQueries = map[string]string{
	"aggregate": "SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM lineitem GROUP BY l_partkey, l_comment) g",
	"join": "SELECT count(*), max(a.l_comment || b.l_comment) FROM lineitem a JOIN lineitem b ON a.l_partkey " +
		"= b.l_partkey AND a.l_shipdate = b.l_receiptdate",
	"sort": "SELECT l_orderkey, l_linenumber FROM lineitem ORDER BY l_comment, 1, 2 LIMIT 5 OFFSET 200000",
	"window": "SELECT max(least) FROM (SELECT min(l_comment) OVER (ORDER BY l_orderkey, l_linenumber ROWS " +
		"BETWEEN CURRENT ROW AND 100000 FOLLOWING) AS least FROM lineitem) w",
}

func TestSpillChangesNoAnswerAndItsAdviceIsTrue(t *testing.T) {
	const limit = 8 << 20
	r := newRig(t, 0.05, Tuning{})
	for name, sql := range heavyQueries {
		rows, run, err := r.run(t.Context(), r.query(sql, limit))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var byStage int64
		for _, stage := range run.Stages {
			if stage.SpilledBytes != nil {
				byStage += *stage.SpilledBytes
			}
		}
		if *run.PeakMemoryBytes > limit || *run.SpilledBytes == 0 || *run.ReadBackBytes == 0 ||
			byStage != *run.SpilledBytes {
			t.Fatalf("%s: peak %d, spilled %d, by stage %d", name, *run.PeakMemoryBytes, *run.SpilledBytes, byStage)
		}
		want, roomy, err := r.run(t.Context(), r.query(sql, *run.NoSpillMemoryBytes))
		if err != nil || *roomy.SpilledBytes != 0 || roomy.NoSpillMemoryBytes != nil || !slices.Equal(rows, want) {
			t.Errorf("%s in %d bytes: %q, not %q; spilled %d; %v", name, *run.NoSpillMemoryBytes, want, rows,
				*roomy.SpilledBytes, err)
		}
		if _, tight, err := r.run(t.Context(), r.query(sql, *run.NoSpillMemoryBytes/3)); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if *tight.SpilledBytes == 0 {
			t.Errorf("%s needs only a third of the %d bytes advised", name, *run.NoSpillMemoryBytes)
		}
	}
}

func TestProgressNeverGoesBack(t *testing.T) {
	r := newRig(t, 0.05, Tuning{BatchRows: 512})
	handle, err := r.local.Start(t.Context(), r.query(heavyQueries["join"], 16<<20))
	if err != nil {
		t.Fatal(err)
	}
	defer handle.Close()
	reached := map[int]float64{}
	for done := false; !done; {
		run := handle.Record()
		done = run.Status != record.Running
		for _, stage := range append(run.Stages, record.Stage{Progress: run.Progress}) {
			if stage.Progress != nil {
				if *stage.Progress < reached[stage.ID] {
					t.Fatalf("stage %d went from %v to %v", stage.ID, reached[stage.ID], *stage.Progress)
				}
				reached[stage.ID] = *stage.Progress
			}
		}
	}
	if len(reached) < 3 || reached[0] != 1 {
		t.Errorf("the run ended at %v", reached)
	}
}

// Each stage of this query is a surprise, so a cancellation at the end of a scan meets a re-plan.
func TestARunCancelledWhileReplanningHasAWholeRecord(t *testing.T) {
	parts := []string{"SELECT c_custkey FROM customer"}
	for i := range 60 {
		parts = append(parts, fmt.Sprintf("SELECT n_nationkey FROM nation WHERE n_comment NOT LIKE '%%%d%%'", i))
	}
	r := newRig(t, 0.001, Tuning{CheckPlans: true})
	// The first operations are the binder's, which looks up each table.
	for at := int64(len(parts) + 1); at <= int64(len(parts)+9); at++ {
		ctx, cancel := context.WithCancel(t.Context())
		r.failAt, r.fault = at, func() error { cancel(); return nil }
		_, run, err := r.run(ctx, r.query(strings.Join(parts, " EXCEPT "), 64<<20))
		cancel()
		if !errors.Is(err, context.Canceled) || run == nil {
			t.Fatalf("cancelled at operation %d: %v", at, err)
		}
		var text bytes.Buffer
		if err := run.Write(&text); err != nil {
			t.Fatal(err)
		}
		if run, err = record.Read(&text); err != nil {
			t.Fatal(err)
		}
		if run.Status != record.Cancelled || run.Plans.Optimized == nil ||
			run.Stages[len(run.Stages)-1].Exchange != nil {
			t.Errorf("cancelled at operation %d: %s, with %d stages", at, run.Status, len(run.Stages))
		}
		for _, stage := range run.Stages {
			if stage.Status == record.Running || stage.Root.Origin == nil {
				t.Errorf("stage %d is %s, and has the origin %v", stage.ID, stage.Status, stage.Root.Origin)
			}
		}
	}
}
