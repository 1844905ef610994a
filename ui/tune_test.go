package ui

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

// Tune gives one experiment of each outcome.
func (p *playback) Tune(_ context.Context, query Query, _ Settings, scope TuneScope, _ func(Tuning)) (*Tuning, error) {
	p.scope = scope
	experiment := func(kind, change string, seconds float64, verdict record.Verdict) record.Experiment {
		run := p.adaptive.Clone()
		run.Settings.MemoryLimitBytes, run.SpilledBytes, run.Settings.JoinOrder = new(int64(192<<20)), nil, "(a b) c"
		return record.Experiment{
			Kind: kind, Change: change, Verdict: verdict, Rows: record.Agree, Speedup: new(0.4 / seconds), Run: run,
			Timing: record.NewTiming([]float64{seconds}), BaselineTiming: record.NewTiming([]float64{0.4}),
			Interval:   &record.Interval{Low: 0.36 / seconds, High: 0.44 / seconds, Confidence: 0.99},
			Comparison: p.CompareRuns(p.static, p.adaptive), Command: "daftui run shop -o " + kind,
		}
	}
	all := []record.Experiment{
		experiment(record.ExperimentSort, "orders sorted by coupon", 0.03, record.Faster),
		experiment(record.ExperimentMemory, "192 MiB of memory", 0.3, record.Faster),
		experiment(record.ExperimentJoinOrder, "joined as (a b) c", 0.41, record.WithinNoise),
		experiment(record.ExperimentCompact, "pings\x1b[2J in one file", 0.6, record.Slower),
	}
	all[0].Cost, all[3].Cost = &record.Cost{Seconds: 2.1, Bytes: 96 << 20}, &record.Cost{Seconds: 1, Bytes: 1 << 20}
	inputs := map[string]Inputs{"": {[]string{"shop"}, query.SQL}}
	for _, e := range all {
		inputs[e.Change] = inputs[""]
	}
	inputs[all[0].Change] = Inputs{[]string{"orders=copy"}, "SELECT 'edited'"}
	return &Tuning{Inputs: inputs, Tuning: &record.Tuning{
		Seconds: 12, BudgetSeconds: 60, Experiments: all,
		Baseline:  record.Side{Name: "as it is", Timing: record.NewTiming([]float64{0.4}), Run: p.adaptive},
		Untried:   []record.Untried{{Change: "orders partitioned by coupon", Reason: "its partitions would be tiny"}},
		JoinRanks: []record.JoinRank{{Order: "(a c) b", Rank: 2, Of: 3, Times: []float64{0.7, 1, 2.5}}},
		Memory: []record.MemoryPoint{
			{LimitBytes: 8 << 20}, {LimitBytes: 16 << 20, Seconds: new(0.9)}, {LimitBytes: 256 << 20, Seconds: new(0.3)},
		},
	}}, nil
}

func (p *playback) UseSources(_ context.Context, sources []string) error {
	p.sources = sources
	return nil
}

func TestTheTuneScreen(t *testing.T) {
	golden(t, "tune-120x24", explore(t, newPlayback(t), 120, 24).do("t").shown())
	golden(t, "tune-60x16", explore(t, newPlayback(t), 60, 16).do("t").shown())

	d := explore(t, newPlayback(t), 120, 30).do("8").expect("t try other join orders")
	d.do("t enter").expect("▸5 Compare").do("esc y").expect("▸8 Tune", "Copied the command")
	if !strings.Contains(d.sent.String(), base64.StdEncoding.EncodeToString([]byte("daftui run shop -o sort"))) {
		t.Errorf("it copied %q", d.sent.String())
	}
	d.do("x").expect(`▸ Tuning +tuning.html`)
}

func TestUsingAChangeReplacesTheOneBefore(t *testing.T) {
	bench := newPlayback(t)
	d := explore(t, bench, 120, 30).do("t")
	ran := func(keys, sql, source string, limit int64, order string) {
		t.Helper()
		d.do(keys + " r 8")
		if bench.ran.SQL != sql || bench.sources[0] != source ||
			bench.ranWith.MemoryLimit != limit || bench.ranWith.JoinOrder != order {
			t.Errorf("after %s it ran %.20q on %v with %+v", keys, bench.ran.SQL, bench.sources, bench.ranWith)
		}
	}
	ran("u", "SELECT 'edited'", "orders=copy", 0, "")
	d.expect("★ orders sorted")
	ran("j u", bench.planned.SQL, "shop", 192<<20, "")
	ran("j u", bench.planned.SQL, "shop", 0, "(a b) c")
	d.do("j u").expect("its copy is gone")
	ran("g u", bench.planned.SQL, "shop", 0, "")
	d.do("1 i x esc 8 j u").expect("The query has changed")
}

func TestAChangeThatGivesOtherRowsIsNotOffered(t *testing.T) {
	e := record.Experiment{Rows: record.Differ, Verdict: record.Faster, Command: "daftui run", Caveat: "Also add x."}
	if lines := remedyLines(e, 80); len(lines) != 1 || !strings.Contains(lines[0].String(), "do not use") {
		t.Errorf("it shows %v", lines)
	}
	e.Rows = record.Agree
	if lines := remedyLines(e, 80); lines[0].String() != e.Command || lines[1].String() != e.Caveat {
		t.Errorf("it shows %v", lines)
	}
}

func TestAFindingIsTunedAlone(t *testing.T) {
	bench := newPlayback(t)
	d := explore(t, bench, 160, 40).do("r f")
	at := slices.IndexFunc(bench.adaptive.Findings(), func(f record.Finding) bool { return f.Kind == record.FindingSpill })
	d.do(strings.Repeat("j ", at)).expect("t try it").do("t").expect("▸8 Tune")
	if !slices.Equal(bench.scope.Kinds, []string{record.ExperimentMemory}) {
		t.Errorf("it tried %+v", bench.scope)
	}
}

func TestAJoinIsMovedOnThePlanScreen(t *testing.T) {
	scan := func(name string) *record.Operator {
		return &record.Operator{Kind: record.OpScan, Detail: name, JoinName: name}
	}
	join := func(left, right *record.Operator) *record.Operator {
		return &record.Operator{Kind: record.OpJoin, Children: []*record.Operator{left, right}}
	}
	bench := newPlayback(t)
	bench.planned.Plans.Optimized = join(scan("d"), join(scan("c"), join(scan("a"), scan("b"))))
	d := explore(t, bench, 120, 30).do("2 <").expect("Plan: optimized", "Choose a table", `▸ +├ Scan d`)
	d.do(">").expect("d is joined last already")
	d.do("j j <").expect(`joined as \(\(a c\) b\) d`, `▸ +├ Scan c`).do("r")
	if bench.ranWith.JoinOrder != "((a c) b) d" {
		t.Errorf("it ran with %q", bench.ranWith.JoinOrder)
	}
	if d.do("2 = r"); bench.ranWith.JoinOrder != "" {
		t.Errorf("it still ran with %q", bench.ranWith.JoinOrder)
	}
}
