package local

import (
	"slices"

	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/adaptive"
)

// agenda sums up the stages that have not started. It walks them once for each plan, not once for each stage.
type agenda struct {
	revision int
	stages   []*stages.Stage
	// efforts[i] is the effort of stages[i] and of all after it.
	efforts []float64
	// readers counts, for each stage, those on the agenda that need its exchange.
	readers map[int]int
}

// advance brings the agenda up to date after the planner has handed out a stage.
func (a *agenda) advance(planner *adaptive.Planner) {
	if a.revision == planner.Revision() {
		for _, id := range needs(a.stages[0]) {
			a.readers[id]--
		}
		a.stages, a.efforts = a.stages[1:], a.efforts[1:]
		return
	}
	a.revision, a.stages, a.readers = planner.Revision(), planner.Remaining(), map[int]int{}
	a.efforts = make([]float64, len(a.stages)+1)
	for i, stage := range slices.Backward(a.stages) {
		a.efforts[i] = a.efforts[i+1] + effort(stage)
		for _, id := range needs(stage) {
			a.readers[id]++
		}
	}
}

// isNeeded reports whether a stage that has not started reads the exchange of a stage, or takes a filter from it.
func (a *agenda) isNeeded(stage int) bool { return a.readers[stage] > 0 }

func needs(stage *stages.Stage) []int {
	return slices.Concat(stages.Inputs(stage), stages.FilterSources(stage))
}

// effort guesses a stage's share of the work, for the progress of the whole query.
func effort(stage *stages.Stage) float64 {
	rows := 1.0
	stages.Walk(stage.Root, func(node stages.Node) {
		rows += node.Info().EstimatedRows
		if scan, ok := node.(*stages.Scan); ok {
			rows += float64(max(scan.Table.Rows().Rows, 0))
		}
	})
	return min(rows, 1e18)
}
