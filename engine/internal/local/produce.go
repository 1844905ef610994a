package local

import (
	"errors"
	"fmt"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/stages"
)

// produce pushes all of a node's rows into a sink, and returns when that is done.
func (x *stageRun) produce(node stages.Node, to sink) error {
	m := x.meter(node)
	x.countRound(m)
	out := x.outlet(m, to)
	// through makes a sink of an operator that handles each batch on its own.
	through := func(wrap func(next operator.Emit) (operator.Emit, error)) sink {
		return sink{meter: m, order: to.order, open: func(w *worker) (operator.Emit, error) {
			next, err := out.get(w)
			if err != nil {
				return nil, err
			}
			return wrap(next)
		}}
	}
	switch n := node.(type) {
	case *stages.Filter:
		return x.produce(n.Input, through(func(next operator.Emit) (operator.Emit, error) {
			return operator.Filter(x.env(m), n.Predicate, n.Input.Info().Columns, n.Columns, next)
		}))
	case *stages.Project:
		return x.produce(n.Input, through(func(next operator.Emit) (operator.Emit, error) {
			return operator.Project(x.env(m), [][]*expr.Expr{n.Exprs}, n.Input.Info().Columns, next)
		}))
	case *stages.Expand:
		return x.produce(n.Input, through(func(next operator.Emit) (operator.Emit, error) {
			return operator.Project(x.env(m), n.Rows, n.Input.Info().Columns, next)
		}))
	case *stages.Unnest:
		return x.produce(n.Input, through(func(next operator.Emit) (operator.Emit, error) {
			return operator.Unnest(x.env(m), n.Unnesting, n.Input.Info().Columns, n.Columns, &m.unnested, next)
		}))
	case *stages.Limit:
		limit := operator.NewLimit(n.Offset, n.Count)
		return x.limited(n, limit, through(func(next operator.Emit) (operator.Emit, error) {
			return limit.Worker(next), nil
		}))
	case *stages.Union:
		for _, input := range n.Inputs {
			if err := x.produce(input, sink{meter: m, order: to.order, open: out.get}); err != nil {
				return err
			}
		}
		return nil
	case *stages.Values:
		return x.source(m, out, nil, 1, func(_ *worker, _ int, emit operator.Emit) error {
			return operator.Values(x.env(m), n.Rows, n.Columns, emit)
		})
	case *stages.Scan:
		return x.produceScan(n, out, to.order)
	case *stages.Read:
		return x.produceRead(n, out)
	case *stages.Join:
		return x.produceJoin(n, out)
	case *stages.FinalAggregate:
		return x.produceGroups(n, out)
	case *stages.Merge:
		return x.produceSorted(n, out, to.order)
	case *stages.Window:
		return x.produceWindow(n, out)
	case *stages.Recursive:
		return x.produceRounds(n, out)
	}
	return fmt.Errorf("internal error: a %T stands inside stage %d", node, x.stage.ID)
}

type outlet = *perWorker[operator.Emit]

// source drives tasks that each emit to their worker's outlet.
func (x *stageRun) source(
	m *meter, out outlet, order *sequencer, tasks int, task func(w *worker, i int, emit operator.Emit) error,
) error {
	return x.drive(m, order, tasks, func(w *worker, i int) error {
		emit, err := out.get(w)
		if err != nil {
			return err
		}
		return task(w, i, emit)
	})
}

func (x *stageRun) limited(n *stages.Limit, limit *operator.Limit, to sink) error {
	if n.Count == 0 {
		x.skip(n.Input)
		return nil
	}
	err := x.produce(n.Input, x.inOrder(to, func(_ *worker, next operator.Emit) backlog {
		return &pageBacklog{env: x.env(to.meter), schema: expr.Types(n.Columns), next: next}
	}))
	if errors.Is(err, limit.Reached) {
		return nil
	}
	return err
}

// skip notes that a node is not run.
func (x *stageRun) skip(node stages.Node) {
	if !x.inRound {
		stages.Walk(node, func(below stages.Node) { x.meter(below).idle.Store(true) })
	}
}

// partitionTasks gives the planner's tasks, or else one for each partition.
func partitionTasks(planned []stages.PartitionTask, partitions int) []stages.PartitionTask {
	if planned != nil {
		return planned
	}
	tasks := make([]stages.PartitionTask, partitions)
	for i := range tasks {
		tasks[i] = stages.PartitionTask{First: i, Count: 1}
	}
	return tasks
}

func (x *stageRun) produceGroups(n *stages.FinalAggregate, out outlet) error {
	m := x.meter(n)
	states, last, err := x.input(n.Stage)
	if err != nil {
		return err
	}
	finals := newPerWorker(x, func(w *worker) (*aggregate.Final, error) {
		next, err := out.get(w)
		return aggregate.NewFinal(x.env(m), states.aggregation, next), err
	})
	defer finals.each((*aggregate.Final).Close)
	tasks := partitionTasks(n.Tasks, states.rows.Partitions())
	if len(states.columns) == 0 { // Without keys there is one group, however many partitions.
		tasks = []stages.PartitionTask{{Count: states.rows.Partitions()}}
	}
	return x.drive(m, nil, len(tasks), func(w *worker, i int) error {
		final, err := finals.get(w)
		if err != nil {
			return err
		}
		return final.Merge(states.rows.Pages(tasks[i].First, tasks[i].Count), last)
	})
}

func (x *stageRun) produceSorted(n *stages.Merge, out outlet, order *sequencer) error {
	m := x.meter(n)
	sorted, _, err := x.input(n.Stage)
	if err != nil {
		return err
	}
	env := x.env(m)
	runs, err := sorting.Reduce(env, sorted.sort, sorted.runs, x.helpers(m))
	if err != nil {
		return err
	}
	sorted.runs = runs
	ranges := sorting.Ranges(sorted.sort, runs, len(x.workers))
	return x.source(m, out, order, len(ranges), func(_ *worker, i int, emit operator.Emit) error {
		return sorting.Merge(env, sorted.sort, runs, ranges[i], emit)
	})
}
