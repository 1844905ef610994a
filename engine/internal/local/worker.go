package local

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/vector"
)

var epoch = time.Now()

// worker is one thread of a stage. It has its own instance of every operator.
type worker struct {
	index int
	// ctx is cancelled when the worker's current tasks are to stop.
	ctx context.Context
	// current is the operator whose time is running, since so many nanoseconds after the epoch.
	current *meter
	since   time.Duration
}

// enter stops one operator's clock and starts another's. A nil meter stands for waiting.
func (w *worker) enter(m *meter) (left *meter) {
	now := time.Since(epoch)
	if w.current != nil {
		w.current.tallies[w.index].nanoseconds.Add(int64(now - w.since))
	}
	left, w.current, w.since = w.current, m, now
	return left
}

// sink is where an operator's rows go.
type sink struct {
	// meter is the operator that takes them.
	meter *meter
	// open makes one worker's function that takes them.
	open func(*worker) (operator.Emit, error)
	// order, if set, wants the batches of a source's tasks in the order of those tasks.
	order *sequencer
}

// perWorker makes something once for each worker that asks for it.
type perWorker[T any] struct {
	make func(*worker) (T, error)
	made []bool
	all  []T
}

func newPerWorker[T any](x *stageRun, create func(*worker) (T, error)) *perWorker[T] {
	return &perWorker[T]{make: create, made: make([]bool, len(x.workers)), all: make([]T, len(x.workers))}
}

func (p *perWorker[T]) get(w *worker) (instance T, err error) {
	if !p.made[w.index] {
		if p.all[w.index], err = p.make(w); err != nil {
			return instance, err
		}
		p.made[w.index] = true
	}
	return p.all[w.index], nil
}

// each visits those that were made. No worker may be running.
func (p *perWorker[T]) each(visit func(T)) {
	for i, instance := range p.all {
		if p.made[i] {
			visit(instance)
		}
	}
}

// outlet connects one operator to the next, for each worker. It counts the rows and the time.
func (x *stageRun) outlet(from *meter, to sink) *perWorker[operator.Emit] {
	return newPerWorker(x, func(w *worker) (operator.Emit, error) {
		next, err := to.open(w)
		if x.query.tuning.Poison {
			next = operator.Poisoned(next)
		}
		return func(b *vector.Batch) error {
			if err := w.ctx.Err(); err != nil {
				return err
			}
			from.tallies[w.index].rows.Add(int64(b.Rows))
			left := w.enter(to.meter)
			err := next(b)
			w.enter(left)
			return err
		}, err
	})
}

// parallel runs tasks in order of their numbers on the stage's workers, and counts the time for an operator. The first
// error stops the others, and is the one returned.
func (x *stageRun) parallel(m *meter, tasks int, task func(w *worker, i int) error) error {
	ctx, stop := context.WithCancelCause(x.query.ctx)
	defer stop(nil)
	var next atomic.Int64
	x.onWorkers(ctx, m, x.workers[:min(tasks, len(x.workers))], stop, func(w *worker) error {
		for i := int(next.Add(1) - 1); i < tasks && ctx.Err() == nil; i = int(next.Add(1) - 1) {
			if err := task(w, i); err != nil {
				return err
			}
		}
		return nil
	})
	return context.Cause(ctx)
}

func (x *stageRun) onWorkers(
	ctx context.Context, m *meter, workers []*worker, fail func(error), work func(*worker) error,
) {
	run := func(w *worker) {
		start := x.query.recorder.now()
		w.ctx = ctx
		w.enter(m)
		if err := guarded(func() error { return work(w) }); err != nil {
			fail(err)
		}
		w.enter(nil)
		x.query.recorder.addSpan(x.log.stage.ID, w.index, start)
	}
	if len(workers) == 0 {
		return
	}
	x.query.crew.run(len(workers), func(i int) { run(workers[i]) })
}

// finish lets each worker that has an instance of an operator close it.
func finish[T any](x *stageRun, m *meter, instances *perWorker[T], end func(T) error) error {
	ctx, stop := context.WithCancelCause(x.query.ctx)
	defer stop(nil)
	var workers []*worker
	for i, made := range instances.made {
		if made {
			workers = append(workers, x.workers[i])
		}
	}
	x.onWorkers(ctx, m, workers, stop, func(w *worker) error { return end(instances.all[w.index]) })
	return context.Cause(ctx)
}

// helpers lends the stage's workers to an operator's own parallel work.
func (x *stageRun) helpers(m *meter) exchange.Parallel {
	return exchange.Parallel{Workers: len(x.workers), Run: func(n int, task func(int) error) error {
		return x.parallel(m, n, func(_ *worker, i int) error { return task(i) })
	}}
}

// drive runs the tasks of a source. They make up one of the stage's phases, and move its progress.
func (x *stageRun) drive(m *meter, order *sequencer, tasks int, task func(w *worker, i int) error) error {
	var done atomic.Int64
	before := x.phasesDone
	x.phasesDone++
	x.log.tasks.Add(int64(tasks))
	if order != nil && tasks > 1 && len(x.workers) > 1 {
		task = order.ordering(task)
	}
	return x.parallel(m, tasks, func(w *worker, i int) error {
		if err := task(w, i); err != nil {
			return err
		}
		x.log.tasksDone.Add(1)
		if !x.inRound {
			x.log.reach((float64(before) + float64(done.Add(1))/float64(tasks)) / float64(max(x.phases, x.phasesDone)))
		}
		return nil
	})
}
