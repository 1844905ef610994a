package local

// A running stage tells the planner how it is going when one of its joins has given many rows, and stops if the planner
// has a better plan. Package adaptive says why that is safe.

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

// errAbandoned ends a stage that the planner has given up.
var errAbandoned = errors.New("internal error: an abandoned stage was not replaced")

// recheckFactor is by how much the rows must grow before the planner is asked the same question again.
const recheckFactor = 4

// watch is the link between a running stage and the planner.
type watch struct {
	stages.Watch
	// mu lets one worker at a time call the planner, and guards abandoned.
	mu        sync.Mutex
	abandoned bool
	// mayAbandon is cleared once rows have left the stage, or it has ended.
	mayAbandon atomic.Bool
	// above has, for a movable join, the movable joins that its rows go on to, the last first.
	above map[*stages.Join][]*joinRun
}

// flow counts the rows of a watched join. Of the probe rows that it has taken, it is done with some.
type flow struct {
	taken, done, given atomic.Int64
	// limit is zero if there is none.
	limit atomic.Int64
}

// probed counts half of the rows that the join is still working on.
func (f *flow) probed() float64 { return float64(f.taken.Load()+f.done.Load()) / 2 }

// runWatched runs a stage. It gives errAbandoned if the planner has given the stage up.
func (x *stageRun) runWatched(wanted stages.Watch) (*output, error) {
	x.query.store.Mark(len(wanted.RowLimits) > 0)
	if len(wanted.RowLimits)+len(wanted.Movable) == 0 {
		return x.run()
	}
	x.watch = &watch{Watch: wanted, above: map[*stages.Join][]*joinRun{}}
	x.watch.mayAbandon.Store(len(wanted.RowLimits) > 0)
	for id, rows := range wanted.RowLimits {
		x.log.meters[id].flow.limit.Store(rows)
	}
	out, err := x.run()
	if err == nil {
		err = x.watch.commit()
	}
	if err == nil {
		x.releaseSources()
	}
	return out, err
}

// settleWatch is called once the stage is prepared. A join that must shuffle after all consumes its inputs, and its
// first rows say little about the rest.
func (x *stageRun) settleWatch(allShared bool) {
	if x.watch != nil && !allShared {
		x.watch.mayAbandon.Store(false)
	}
}

func (x *stageRun) sharesTable(n *stages.Join) bool {
	_, shared := x.tableRoom[n]
	return shared
}

// keepsInputs reports whether another plan may have to read the stage's inputs.
func (w *watch) keepsInputs() bool { return w != nil && w.mayAbandon.Load() }

// commit rules out abandoning the stage, unless that has happened.
func (w *watch) commit() error {
	if !w.keepsInputs() {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.abandoned {
		return errAbandoned
	}
	w.mayAbandon.Store(false)
	return nil
}

// countOutput counts the rows that the join gives, and holds them to its limit.
func (j *joinRun) countOutput(next operator.Emit) operator.Emit {
	if j.watch == nil {
		return next
	}
	f := &j.meter.flow
	return func(b *vector.Batch) error {
		rows, limit := f.given.Add(int64(b.Rows)), f.limit.Load()
		if limit > 0 && rows > limit && f.limit.CompareAndSwap(limit, recheckFactor*rows) {
			if err := j.reconsider(rows); err != nil {
				return err
			}
		}
		return next(b)
	}
}

// countInput counts the rows that the join takes.
func (j *joinRun) countInput(probe operator.Emit) operator.Emit {
	f := &j.meter.flow
	return func(b *vector.Batch) error {
		rows := int64(b.Rows)
		f.taken.Add(rows)
		err := probe(b)
		f.done.Add(rows)
		return err
	}
}

func (j *joinRun) reconsider(rows int64) error {
	w := j.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.mayAbandon.Load() && !w.abandoned {
		w.abandoned = j.query.planner.Reconsider(stages.Overrun{Join: j.node.ID, Rows: rows, Projected: j.project()})
	}
	if w.abandoned {
		return errAbandoned
	}
	return nil
}

// project gives the rows that each operator will have given, if it goes on as it began.
func (x *stageRun) project() map[int]float64 {
	pipeline := stages.Pipeline(x.stage.Root)
	total := x.projectSource(pipeline[0])
	projected := map[int]float64{pipeline[0].Info().ID: total}
	for i, node := range pipeline[1:] {
		input, m := pipeline[i], x.meter(node)
		in, out := float64(x.meter(input).rows()), float64(m.rows())
		if _, joins := node.(*stages.Join); joins {
			in, out = m.flow.probed(), float64(m.flow.given.Load())
		}
		if in == 0 {
			in, out = max(input.Info().EstimatedRows, 1), node.Info().EstimatedRows
		}
		total *= out / in
		projected[node.Info().ID] = total
	}
	return projected
}

func (x *stageRun) projectSource(source stages.Node) float64 {
	rows := float64(x.meter(source).rows())
	n, scans := source.(*stages.Scan)
	if !scans {
		return max(rows, source.Info().EstimatedRows)
	}
	var all int64
	for _, task := range x.scans[n].Tasks() {
		if all += task.Rows; task.Rows < 0 {
			all = n.Table.Rows().Rows
			break
		}
	}
	// A reader reports its rows only now and then. Within that margin, the estimate of what the scan keeps is trusted.
	const unreportedRows = 128 << 10
	reported := float64(x.scans[n].Summary().RowsRead)
	read := min(rows*float64(all)/max(n.EstimatedRows, 1), reported+float64(unreportedRows*len(x.workers)))
	return rows * max(1, float64(all)/max(read, reported, rows, 1))
}

// abandon gives back all that a stopped stage holds, and has the planner replace it.
func (q *query) abandon(log *stageLog) error {
	planning, r := q.recorder.now(), q.recorder
	r.change(func() {
		r.addPoint()
		log.status, log.end = record.Abandoned, planning
		r.reviewed = slices.DeleteFunc(r.reviewed, func(scan reviewedScan) bool { return log.meters[scan.ID] != nil })
	})
	defer r.addPlanning(planning)
	if err := q.store.Discard(log.accounts); err != nil {
		return err
	}
	memory.FreeAll(log.accounts)
	err := q.planner.Abandon(q.ctx)
	r.addReplans(q.planner.Replans())
	return err
}
