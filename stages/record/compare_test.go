package record

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func timedRuns(mode string, seconds ...float64) (runs []*Run) {
	for _, each := range seconds {
		runs = append(runs, &Run{Mode: mode, Status: Done, Seconds: Known(each), Rows: Known[int64](1),
			SpilledBytes: Known[int64](10)})
	}
	return runs
}

func TestSidesShowTheMiddleRun(t *testing.T) {
	c := Compare(timedRuns(ModeStatic, 3, 1, 2), timedRuns(ModeAdaptive, 4, 2))
	if *c.Baseline.Run.Seconds != 2 || *c.Baseline.Timing.Min != 1 || *c.Baseline.Timing.Max != 3 ||
		*c.Candidate.Timing.Median != 3 {
		t.Errorf("got %+v and %+v", c.Baseline, c.Candidate)
	}
	if want := []SettingChange{{"mode", "static", "adaptive"}}; !reflect.DeepEqual(c.Settings, want) ||
		c.Baseline.Name != "static" {
		t.Errorf("got %v for %s", c.Settings, c.Baseline.Name)
	}
}

func TestAFailedRunIsNotTimed(t *testing.T) {
	failed := timedRuns(ModeAdaptive, 0.001)
	failed[0].Status = Failed
	if c := Compare(timedRuns(ModeStatic, 1), failed); c.Verdict != Untimed || c.Speedup != nil || c.Rows != Unchecked {
		t.Errorf("got %s, %v, %s", c.Verdict, c.Speedup, c.Rows)
	}
}

func TestSameRows(t *testing.T) {
	run := func(engine string, rows int64, hash string, sums ...float64) *Run {
		r := &Run{Engine: engine, Status: Done, Rows: &rows}
		if hash != "" {
			r.Digest = &Digest{Hash: hash}
			for _, sum := range sums {
				r.Digest.Floats = append(r.Digest.Floats, FloatDigest{Sum: sum, Magnitude: 100})
			}
		}
		return r
	}
	for name, test := range map[string]struct {
		other *Run
		want  Agreement
	}{
		"last digits":              {run(EngineLocal, 5, "a", 50+1e-11), Agree},
		"another sum":              {run(EngineLocal, 5, "a", 50.001), Differ},
		"another hash":             {run(EngineLocal, 5, "b", 50), Differ},
		"another count, no digest": {run(EngineLocal, 6, ""), Differ},
		"no digest":                {run(EngineLocal, 5, ""), Unchecked},
		"other types":              {run(EngineLocal, 5, "b"), Differ},
		"another engine's types":   {run(EngineSpark, 5, "b"), Unchecked},
	} {
		if got := SameRows(run(EngineLocal, 5, "a", 50), test.other); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

// joinOf builds probe ⋈ build, with stage ids from first.
func joinOf(probe, build string, first int) *Run {
	scan := func(table string) *Operator { return &Operator{Kind: OpScan, Detail: table, Scan: &Scan{Table: table}} }
	join := &Operator{Kind: OpJoin, Detail: "k = k",
		Children: []*Operator{scan(probe), {Kind: OpRead, Detail: fmt.Sprint("stage ", first), Stage: Known(first)}}}
	return &Run{Stages: []Stage{
		{ID: first, Root: scan(build), Exchange: &Exchange{Kind: ExchangeBroadcast}},
		{ID: first + 1, Status: Skipped, Root: scan("replaced"), Exchange: &Exchange{Kind: ExchangeHash}},
		{ID: first + 2, Root: &Operator{Kind: OpSort, Detail: "k", Children: []*Operator{join}},
			Exchange: &Exchange{Kind: ExchangeRange}},
		{ID: first + 3, Root: &Operator{Kind: OpMerge, Detail: fmt.Sprint("stage ", first+2), Stage: Known(first + 2)}},
	}}
}

func aligned(a, b *Run) string {
	var out strings.Builder
	for _, change := range Compare([]*Run{a}, []*Run{b}).Plan {
		line := change.Candidate
		if line == nil {
			line = change.Baseline
		}
		fmt.Fprintf(&out, "\n%-8s%s%s", change.Kind, strings.Repeat(" ", line.Depth),
			strings.Join(strings.Fields(line.Kind+" "+line.Detail+" "+line.Exchange), " "))
		if len(change.Replans) > 0 {
			fmt.Fprint(&out, " ", change.Replans)
		}
	}
	return out.String()
}

func TestPlansAlignWhateverTheirIDs(t *testing.T) {
	want := `
same    Merge stage 9
same     Sort k range
same      Join k = k
same       Scan orders
same       Scan part broadcast`
	if got := aligned(joinOf("orders", "part", 1), joinOf("orders", "part", 7)); got != want {
		t.Errorf("got%s", got)
	}
}

func TestADecisionStandsBesideWhatItChanged(t *testing.T) {
	swapped := joinOf("part", "orders", 1)
	swapped.Replans = []Replan{{Kind: ReplanBuildSide, Subject: "orders"}}
	want := `
same    Merge stage 3
same     Sort k range
same      Join k = k
removed    Scan orders
changed    Scan part
added      Scan orders broadcast [0]`
	if got := aligned(joinOf("orders", "part", 1), swapped); got != want {
		t.Errorf("got%s", got)
	}
}

// chainOf joins f with each table in turn, always on the same condition.
func chainOf(withOrigins bool, tables ...string) *Run {
	operator := func(kind, detail string, children ...*Operator) *Operator {
		o := &Operator{Kind: kind, Detail: detail, Children: children}
		if withOrigins {
			o.Origin = &Origin{CTE: "c", Spans: []TextSpan{{0, 1}}}
		}
		return o
	}
	root := operator(OpScan, "f")
	for _, table := range tables {
		root = operator(OpJoin, "k = k", root, operator(OpScan, table))
	}
	return &Run{Stages: []Stage{{ID: 1, Root: root}}}
}

func TestAJoinIsIdentifiedByItsRelations(t *testing.T) {
	want := `
same    Join k = k
changed  Join k = k
same      Scan f
removed   Scan a
same      Scan b
added    Scan a`
	// A stored record has no origins, and must align with a new one all the same.
	for _, origins := range [][2]bool{{true, true}, {false, true}, {false, false}} {
		if got := aligned(chainOf(origins[0], "a", "b"), chainOf(origins[1], "b", "a")); got != want {
			t.Errorf("with origins %v: got%s", origins, got)
		}
	}
}

func TestTotalCountsOnlyWhatIsDone(t *testing.T) {
	done := SuiteQuery{Status: Done,
		Comparison: Compare(timedRuns(ModeStatic, 2, 2, 2, 2, 2), timedRuns(ModeAdaptive, 1, 1, 1, 1, 1))}
	withPeer := done
	withPeer.Peer = &PeerResult{Timing: NewTiming([]float64{3})}
	total := Total([]SuiteQuery{done, withPeer, {Status: Failed}, {Status: Planned}})
	if total.Queries != 2 || *total.StaticSeconds != 4 || *total.AdaptiveSpilledBytes != 20 ||
		total.Summary() != "2.00× faster" || total.PeerSeconds != nil {
		t.Errorf("got %+v", total)
	}
	if got := Total([]SuiteQuery{withPeer, withPeer}).PeerSeconds; *got != 6 {
		t.Errorf("the peer took %v, want 6", *got)
	}
	if empty := Total(nil); empty.StaticSeconds != nil || empty.Verdict != Untimed {
		t.Errorf("got %+v", empty)
	}
}
