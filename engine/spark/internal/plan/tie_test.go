package plan

import (
	"slices"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

// counting is an operator whose rows are in an accumulator.
func counting(name string, accumulator int64, children ...*Node) *Node {
	return &Node{Name: name, Text: name, Metrics: []Metric{{Name: outputRows, Accumulator: accumulator}}, Children: children}
}

func shuffled(child *Node, rows int64) *Node {
	return &Node{
		Name: shuffleExchange, Text: "Exchange hashpartitioning(k, 4)", Children: []*Node{child},
		Metrics: []Metric{{Name: writtenRows, Value: rows, Accumulator: 100 + child.Metrics[0].Accumulator}},
	}
}

func TestStatusesFromALog(t *testing.T) {
	const planned, done, failed, skipped = record.Planned, record.Done, record.Failed, record.Skipped
	updating := func(accumulator int64) *Work {
		return &Work{Status: done, Accumulators: map[int64]bool{accumulator: true}}
	}
	join := func(leftRows int64) *Node {
		return counting("SortMergeJoin", 3, shuffled(counting("Range", 1), leftRows), shuffled(counting("Range", 2), 0))
	}
	for name, c := range map[string]struct {
		root  *Node
		works []*Work
		run   record.Status
		want  []record.Status
	}{
		"the one stage that was ready failed": {join(5), []*Work{updating(1), {Status: failed}}, failed, []record.Status{done, failed, planned}},
		"either of two stages failed":         {join(0), []*Work{{Status: failed}}, failed, []record.Status{planned, planned, planned}},
		"an input without rows is finished":   {join(0), []*Work{updating(1), updating(2), {Status: failed}}, failed, []record.Status{done, done, failed}},
		"a cached table was filled before":    {counting("InMemoryTableScan", 4, join(0)), []*Work{updating(4)}, done, []record.Status{skipped, skipped, done}},
		"a cached table is filled now":        {counting("InMemoryTableScan", 4, join(5)), []*Work{updating(1), updating(2), updating(4)}, done, []record.Status{done, done, done}},
	} {
		stages, run := Split(c.root, nil), &record.Run{Status: c.run}
		stages.TieByAccumulators(c.works)
		stages.Record(run, c.works)
		var got []record.Status
		for _, stage := range run.Stages {
			got = append(got, stage.Status)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestNothingIsTiedIfTheReportsMissAJob(t *testing.T) {
	// A sort's input runs twice, first to sample the keys, and the sort once.
	for jobs, want := range map[int][2]int{3: {2, 1}, 2: {0, 0}} {
		scan := counting("Range", 1)
		scan.Metrics[0].Value = 10
		exchange := shuffled(scan, 5)
		exchange.Text = "Exchange rangepartitioning(k, 4)"
		stages := Split(counting("Sort", 2, exchange), nil)
		var works []*Work
		for id := range jobs {
			works = append(works, &Work{ID: id, Status: record.Done, Tasks: 1})
		}
		stages.TieByElimination(works)
		if got := [2]int{len(stages.list[0].works), len(stages.list[1].works)}; got != want {
			t.Errorf("of %d jobs the stages got %v, want %v", jobs, got, want)
		}
	}
}
