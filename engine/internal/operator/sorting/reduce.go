package sorting

import (
	"slices"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
)

// mostRuns keeps the share of each run in a step of a merge long enough to pay for finding it.
const mostRuns = 512

// Reduce merges runs until so few are left that Merge can read all at once
// within env's allowance. It frees the runs that it merges.
func Reduce(env operator.Env, spec *Spec, runs []Run, parallel exchange.Parallel) (_ []Run, err error) {
	for fanIn := fanIn(env, runs); len(runs) > fanIn && err == nil; {
		env.Note("merged in several passes")
		groups := slices.Collect(slices.Chunk(runs, min(fanIn, (len(runs)+fanIn-1)/fanIn)))
		runs, err = mergeGroups(env, spec, groups, parallel)
	}
	return runs, err
}

func fanIn(env operator.Env, runs []Run) int {
	largest := 1
	for _, run := range runs {
		for _, page := range run.Pages {
			largest = max(largest, page.Bytes())
		}
	}
	return min(max(2, int(env.Allowance/int64(largest+largest/2))), mostRuns)
}

// mergeGroups makes one run of each group. Where groups are few, workers share them by ranges.
func mergeGroups(env operator.Env, spec *Spec, groups [][]Run, parallel exchange.Parallel) ([]Run, error) {
	type task struct {
		group, stretch int
		within         Range
	}
	var tasks []task
	l, stretches, left := &spec.layout, make([][]*runWriter, len(groups)), make([]atomic.Int64, len(groups))
	for g, group := range groups {
		for i, within := range Ranges(spec, group, 1+2*(parallel.Workers-1)/len(groups)) {
			tasks, stretches[g] = append(tasks, task{g, i, within}), append(stretches[g], nil)
			left[g].Add(1)
		}
	}
	merged := make([]Run, len(groups))
	return merged, parallel.Run(len(tasks), func(i int) error {
		t, out := tasks[i], newRunWriter(env, l)
		if err := merge(env, l, len(l.schema), groups[t.group], t.within, out.Push); err != nil {
			return err
		}
		if err := out.close(); err != nil {
			return err
		}
		if stretches[t.group][t.stretch] = out; left[t.group].Add(-1) == 0 {
			Free(groups[t.group])
			merged[t.group] = joinStretches(l, stretches[t.group]...)
		}
		return nil
	})
}
