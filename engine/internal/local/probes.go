package local

// Movable joins that follow each other in a stage form a chain. The planner may change the order in which they are
// probed while the stage runs; package adaptive says why that keeps the rows. The hash tables stay as they are. Each
// worker makes new probers, and takes the new order from its next batch on.

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
)

// mostReorders bounds how often one chain changes its order.
const mostReorders = 3

type chain struct {
	*stageRun
	// planned has the joins in the order of the plan, and order, if set, those that have replaced it.
	planned []*joinRun
	order   atomic.Pointer[[]*joinRun]
	// rows have entered the chain, and its order is next judged at judgeAt.
	rows, judgeAt atomic.Int64

	// The watch's lock guards the rest. judged has what each join had done when the order was last judged.
	judged   map[*joinRun]stages.Probe
	reorders int
}

// watchProbes counts the rows that go to a join's table. If the join is the first of a chain, it gives the chain's sink.
func (j *joinRun) watchProbes(probes sink) sink {
	if j.watch == nil {
		return probes
	}
	counted := sink{meter: j.meter, open: func(w *worker) (operator.Emit, error) {
		probe, err := probes.open(w)
		return j.countInput(probe), err
	}}
	if !j.watch.Movable[j.node.ID] {
		return counted
	}
	joins := append(j.watch.above[j.node], j)
	below, follows := j.node.Probe.(*stages.Join)
	if follows && j.watch.Movable[below.ID] && j.sharesTable(below) && !j.isWorthSpreading(j.table.Rows()) {
		j.watch.above[below] = joins
		return counted
	}
	if len(joins) == 1 {
		return counted
	}
	slices.Reverse(joins)
	c := &chain{stageRun: j.stageRun, planned: joins, judged: map[*joinRun]stages.Probe{}}
	c.judgeAt.Store(j.watch.TrialRows)
	return sink{meter: j.meter, open: func(w *worker) (operator.Emit, error) {
		probe, err := counted.open(w)
		return c.follow(w, probe), err
	}}
}

// follow sends a worker's batches through the joins, in whatever order is in force.
func (c *chain) follow(w *worker, probe operator.Emit) operator.Emit {
	var followed *[]*joinRun
	return func(b *vector.Batch) (err error) {
		if order := c.order.Load(); order != followed {
			if probe, err = c.connect(w, *order); err != nil {
				return err
			}
			followed = order
		}
		rows := int64(b.Rows)
		if err := probe(b); err != nil {
			return err
		}
		if rows, at := c.rows.Add(rows), c.judgeAt.Load(); rows >= at && c.judgeAt.CompareAndSwap(at, recheckFactor*rows) {
			c.judge()
		}
		return nil
	}
}

// judge asks the planner for a better order.
func (c *chain) judge() {
	c.watch.mu.Lock()
	defer c.watch.mu.Unlock()
	if c.reorders == mostReorders || c.watch.abandoned {
		return
	}
	current := c.planned
	if order := c.order.Load(); order != nil {
		current = *order
	}
	probes := make([]stages.Probe, len(current))
	for i, j := range current {
		before := c.judged[j]
		now := stages.Probe{Join: j.node, In: j.meter.flow.done.Load(), Out: j.meter.flow.given.Load()}
		probes[i], c.judged[j] = stages.Probe{Join: j.node, In: now.In - before.In, Out: now.Out - before.Out}, now
	}
	var order []*joinRun
	for place, n := range c.query.planner.OrderProbes(probes) {
		j := current[slices.IndexFunc(current, func(j *joinRun) bool { return j.node == n })]
		j.meter.reordered.Store(true)
		j.meter.note(fmt.Sprintf("became probe %d of %d", place+1, len(current)))
		order = append(order, j)
	}
	if order != nil {
		c.reorders++
		c.order.Store(&order)
		c.query.recorder.addReplans(c.query.planner.Replans())
	}
}

// connect makes one worker's probers for an order. The last gives its rows to where the last planned join did, and
// they count as that join's.
func (c *chain) connect(w *worker, order []*joinRun) (operator.Emit, error) {
	top := c.planned[len(c.planned)-1]
	next, err := top.out.get(w)
	if err != nil {
		return nil, err
	}
	columns := c.columnsBetween(order)
	for i, j := range slices.Backward(order) {
		node := *j.node
		node.Probe, node.Columns = &stages.Values{Operator: stages.Operator{Columns: columns[i]}}, columns[i+1]
		spec, err := joinSpec(&node)
		if err != nil {
			return nil, err
		}
		spec.Matches, spec.In = j.spec.Matches, j.spec.In
		if j != top {
			next = countRows(&j.meter.tallies[w.index], next)
		}
		prober, err := join.NewProber(c.env(j.meter), spec, j.countOutput(next))
		if err != nil {
			return nil, err
		}
		next = j.countInput(func(b *vector.Batch) error {
			if err := w.ctx.Err(); err != nil {
				return err
			}
			defer w.enter(w.enter(j.meter))
			return prober.Probe(j.table, b)
		})
	}
	return next, nil
}

func countRows(t *tally, next operator.Emit) operator.Emit {
	return func(b *vector.Batch) error {
		t.rows.Add(int64(b.Rows))
		return next(b)
	}
}

// columnsBetween gives the columns that enter each join of an order, and those that leave the last.
func (c *chain) columnsBetween(order []*joinRun) [][]expr.Column {
	output := c.planned[len(c.planned)-1].node.Columns
	columns := [][]expr.Column{c.planned[0].node.Probe.Info().Columns}
	for i, j := range order[:len(order)-1] {
		needed := logical.SetOf(output)
		for _, later := range order[i+1:] {
			needed = needed.With(later.node.Reads()...)
		}
		planned := logical.SetOf(j.node.Probe.Info().Columns)
		added := slices.DeleteFunc(slices.Clone(j.node.Columns), func(c expr.Column) bool { return planned.Has(c.ID) })
		columns = append(columns, needed.Keep(slices.Concat(columns[i], added)))
	}
	return append(columns, output)
}
