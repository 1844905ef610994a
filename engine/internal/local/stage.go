package local

import (
	"errors"
	"fmt"
	"sync"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages"
)

// stageRun is one execution of a stage. Its methods run on the query's leading
// goroutine, and lend their work to the workers one phase at a time.
type stageRun struct {
	query *query
	stage *stages.Stage
	log   *stageLog
	// inRound is set for a stage of a recursion's round, which runs inside the log's own stage.
	inRound bool
	steady  *steadySides
	// reads counts how often the stage reads each finished stage.
	reads map[int]int

	// limit is the memory that the stage may count on.
	limit     int64
	allowance int64
	// reserved stands for the workers' vectors on the Go heap.
	reserved int64
	// readerBytes is what one worker needs for the widest scan.
	readerBytes int64
	workers     []*worker
	scans       map[*stages.Scan]catalog.Scan
	filters     map[filterSource]*builtFilter
	// threshold belongs to a sort with a limit, and thresholds has the scans that it is pushed down to.
	threshold  *kernel.Threshold
	thresholds map[*stages.Scan]*catalog.Threshold
	// extremes, if set, are for the stage's one scan.
	extremes []catalog.Threshold
	// tableRoom has the joins whose build side is one table for all workers, with the bytes that each may spare for its
	// index.
	tableRoom map[*stages.Join]int64

	// scanned has the scans that have ended. blocksWriters says that another needs a lock that keeps writers out.
	scanned       map[*stages.Scan]bool
	blocksWriters bool

	// watch is nil unless the planner may change the stage while it runs.
	watch *watch

	phases, phasesDone int
}

func newStageRun(q *query, stage *stages.Stage, log *stageLog) *stageRun {
	return &stageRun{query: q, stage: stage, log: log, limit: q.settings.MemoryLimit}
}

func (x *stageRun) meter(node stages.Node) *meter { return x.log.meters[node.Info().ID] }

func (x *stageRun) env(m *meter) operator.Env {
	q := x.query
	return operator.Env{
		Context: q.ctx, Store: q.store, Account: m.account, Allowance: x.allowance, BatchRows: q.tuning.BatchRows,
		Note: m.note, Timings: &m.timings,
	}
}

// input finds what a finished stage left, and says whether this is its last use.
func (x *stageRun) input(stage int) (out *output, last bool, err error) {
	if out = x.query.outputs[stage]; out == nil {
		return nil, false, fmt.Errorf("internal error: stage %d reads stage %d, which left no rows", x.stage.ID, stage)
	}
	isKept := x.inRound || x.query.agenda.isNeeded(stage) || x.watch.keepsInputs()
	return out, !isKept && x.reads[stage] == 1, nil
}

func (x *stageRun) run() (_ *output, err error) {
	defer func() { err = x.withFullNeed(err) }()
	defer x.freeFilters()
	defer x.releaseVectors()
	if err := x.prepare(); err != nil {
		return nil, err
	}
	switch root := x.stage.Root.(type) {
	case *stages.PartialAggregate:
		return x.runAggregate(root)
	case *stages.Sort:
		return x.runSort(root)
	}
	root := x.stage.Root
	if x.stage.Exchange == nil && !x.inRound {
		return &output{}, x.produceResult(root)
	}
	options, err := x.exchangeOptions(root.Info().Columns)
	if err != nil {
		return nil, err
	}
	collect := x.collect
	if x.stage.Exchange != nil && x.stage.Exchange.Top != nil {
		collect = x.collectLeaders
	}
	rows, err := collect(root, x.meter(root), options)
	return &output{columns: root.Info().Columns, rows: rows}, err
}

func (x *stageRun) exchangeOptions(columns []expr.Column) (exchange.Options, error) {
	if x.stage.Exchange == nil {
		return exchange.Options{}, nil
	}
	keys, err := operator.Positions(columns, x.stage.Exchange.Keys)
	return exchange.Options{Partitions: x.stage.Exchange.Partitions, Keys: keys, Measure: !x.inRound}, err
}

func (x *stageRun) newWriters(rows *exchange.Exchange, allowance int64) *perWorker[*exchange.Writer] {
	return newPerWorker(x, func(*worker) (*exchange.Writer, error) { return rows.NewWriter(allowance), nil })
}

// collect writes a node's rows to a new exchange. The time and memory count for the operator m.
func (x *stageRun) collect(node stages.Node, m *meter, options exchange.Options) (*exchange.Exchange, error) {
	rows := x.query.store.New(m.account, expr.Types(node.Info().Columns), options)
	writers := x.newWriters(rows, x.allowance)
	err := x.produce(node, sink{meter: m, open: func(w *worker) (operator.Emit, error) {
		writer, err := writers.get(w)
		return writer.Push, err
	}})
	if err != nil {
		return nil, err
	}
	return rows, closeWriters(writers)
}

// repartition copies the columns of some pages that make up a side's schema into a new exchange.
func (x *stageRun) repartition(
	m *meter, side join.Side, columns []int, options exchange.Options,
) (*exchange.Exchange, error) {
	rows := x.query.store.New(m.account, side.Schema, options)
	writers, tasks := x.newWriters(rows, x.allowance), x.pageTasks(side.Pages)
	err := x.parallel(m, len(tasks), func(w *worker, i int) error {
		writer, err := writers.get(w)
		if err != nil {
			return err
		}
		if side.Consume {
			defer exchange.Free(tasks[i])
		}
		return x.env(m).Each(tasks[i], columns, writer.Push)
	})
	if err != nil {
		return nil, err
	}
	return rows, closeWriters(writers)
}

func closeWriters(writers *perWorker[*exchange.Writer]) (err error) {
	writers.each(func(writer *exchange.Writer) {
		if err == nil {
			err = writer.Close()
		}
	})
	return err
}

func (x *stageRun) runAggregate(n *stages.PartialAggregate) (*output, error) {
	m := x.meter(n)
	x.countRound(m)
	spec, err := aggregate.NewSpec(n.Input.Info().Columns, n.Keys, n.Calls)
	if err != nil {
		return nil, err
	}
	options, err := x.exchangeOptions(n.Keys)
	if err != nil {
		return nil, err
	}
	states := x.query.store.New(m.account, spec.Schema, options)
	writers := x.newWriters(states, x.allowance/2)
	out := x.outlet(m, sink{meter: m, open: func(w *worker) (operator.Emit, error) {
		writer, err := writers.get(w)
		return writer.Push, err
	}})
	env := x.env(m)
	env.Allowance /= 2
	partials := newPerWorker(x, func(w *worker) (*aggregate.Partial, error) {
		next, err := out.get(w)
		if err != nil {
			return nil, err
		}
		rows := n.Input.Info().EstimatedRows / float64(len(x.workers))
		return aggregate.NewPartial(env, spec, aggregate.Estimate{Rows: rows, Groups: n.EstimatedRows}, next)
	})
	err = x.produce(n.Input, sink{meter: m, open: func(w *worker) (operator.Emit, error) {
		partial, err := partials.get(w)
		return func(b *vector.Batch) error {
			x.tightenExtremes(b)
			return partial.Push(b)
		}, err
	}})
	if err != nil {
		return nil, err
	}
	if err := finish(x, m, partials, (*aggregate.Partial).Close); err != nil {
		return nil, err
	}
	return &output{columns: n.Keys, rows: states, aggregation: spec}, closeWriters(writers)
}

func (x *stageRun) runSort(n *stages.Sort) (*output, error) {
	m := x.meter(n)
	x.countRound(m)
	spec, err := sorting.NewSpec(n.Input.Info().Columns, n.Columns, n.Keys, n.Limit)
	if err != nil {
		return nil, err
	}
	if len(spec.Keys) == 0 {
		return nil, errors.New("internal error: a sort has no keys")
	}
	spec.Threshold = x.threshold
	sorters := newPerWorker(x, func(*worker) (*sorting.Sorter, error) { return sorting.NewSorter(x.env(m), spec), nil })
	err = x.produce(n.Input, sink{meter: m, open: func(w *worker) (operator.Emit, error) {
		sorter, err := sorters.get(w)
		return sorter.Push, err
	}})
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	out := &output{sort: spec}
	return out, finish(x, m, sorters, func(sorter *sorting.Sorter) error {
		runs, err := sorter.Close()
		mu.Lock()
		defer mu.Unlock()
		out.runs = append(out.runs, runs...)
		return err
	})
}
