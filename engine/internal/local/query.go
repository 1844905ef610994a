package local

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/adaptive"
	"github.com/daftui/daftui/stages/record"
)

// leastMemory is the smallest limit under which a query is tried.
const leastMemory = 4 << 20

// query is one run of a query. One goroutine leads it from stage to stage.
type query struct {
	ctx      context.Context
	cancel   context.CancelFunc
	settings backend.Query
	tuning   Tuning
	tables   catalog.Catalog
	warnings function.Warnings
	planner  *adaptive.Planner
	// codebooks has that of each column whose values are codes for text.
	codebooks map[expr.ColumnID]*function.Codebook
	agenda    agenda
	budget    *memory.Budget
	store     *exchange.Store
	recorder  *recorder
	crew      *crew
	// outputs holds the rows of finished stages while they are needed.
	outputs map[int]*output

	schema  *arrow.Schema
	results chan arrow.Record
	// err is set before results is closed.
	err error
}

// Start plans a query and sets it running.
func (b *Backend) Start(ctx context.Context, settings backend.Query) (backend.Handle, error) {
	const waitingResults = 4
	if settings.MemoryLimit < leastMemory {
		return nil, &memory.LimitError{Limit: settings.MemoryLimit, Needed: 4 * leastMemory}
	}
	q := &query{
		settings: settings, tuning: b.Tuning, budget: newBudget(settings, b.Tuning),
		outputs: map[int]*output{}, results: make(chan arrow.Record, waitingResults),
	}
	q.ctx, q.cancel = context.WithCancel(q.warnings.Attach(ctx))
	workers := max(settings.Threads, 1)
	q.recorder, q.crew = newRecorder(settings.StartTime(), q.budget, workers), newCrew(workers-1)
	q.ctx = q.recorder.metered(q.ctx, &q.recorder.planningTraffic, 0, 0)
	if workers > 1 {
		go q.budget.Warm()
	}
	if err := guarded(func() error { return q.prepare(b) }); err != nil {
		q.cancel()
		q.crew.dismiss()
		if q.tables != nil {
			err = errors.Join(err, q.tables.Close())
		}
		return nil, err
	}
	go q.lead()
	return q, nil
}

func (q *query) prepare(b *Backend) error {
	tables, err := b.open(q.ctx, q.settings)
	if err != nil {
		return err
	}
	q.tables = tables
	confine(tables, q.recorder.planningAccount, q.createSQLiteFile)
	clock := newPlanningClock(tables)
	plan, planner, err := b.plan(q.ctx, q.settings, clock, q.sample)
	if err != nil {
		return err
	}
	if q.schema, err = arrowSchema(plan.Output); err != nil {
		return err
	}
	q.planner, q.codebooks = planner, plan.IDs.Codebooks
	for _, book := range q.codebooks {
		book.Reserve = q.recorder.planningAccount.Reserve
	}
	if q.tuning.BatchRows == 0 {
		q.tuning.BatchRows = batchRows(planner.Remaining(), q.settings.MemoryLimit)
	}
	q.store = exchange.NewStore(q.budget, exchange.Config{
		BatchRows: q.tuning.BatchRows, CreateFile: q.createSpillFile,
		SpillAll: q.tuning.ForceSpill || q.tuning.SpillPages,
	})
	run := plannedRun(q.settings, plan)
	run.Planning = &clock.Planning
	q.recorder.begin(run, planner, &plan.IDs.Origins)
	return nil
}

// batchRows shortens the batches of a plan with many columns. Every operator
// keeps a few batches outside the budget, and long ones would not fit the cache.
func batchRows(plan []*stages.Stage, memoryLimit int64) int {
	const valueBytes, leastRows, mostBytes = 16, 256, 4 << 20
	widest := 1
	for _, stage := range plan {
		walkStage(stage, func(node stages.Node) { widest = max(widest, len(node.Info().Columns)) })
	}
	rows := vector.BatchRows
	for rows > leastRows && int64(rows*widest*valueBytes) > min(memoryLimit/32, mostBytes) {
		rows /= 2
	}
	return shortenBatches(rows, plan, memoryLimit)
}

func (q *query) createSpillFile() (exchange.File, error) {
	file, err := exchange.CreateFile(q.settings.SpillDir)
	if err == nil && q.tuning.WrapSpillFile != nil {
		file = q.tuning.WrapSpillFile(file)
	}
	return file, err
}

func (q *query) lead() {
	defer close(q.results)
	stopWatching := q.recorder.watch()
	err := guarded(q.runStages)
	q.crew.dismiss()
	status := record.Done
	switch {
	case err != nil && q.ctx.Err() != nil:
		status, err = record.Cancelled, q.ctx.Err()
	case err != nil:
		status = record.Failed
	}
	stopWatching()
	warnings := slices.Concat(q.tables.Warnings(), q.warnings.All())
	closing := guarded(func() error { return errors.Join(q.tables.Close(), q.store.Close()) })
	if closing != nil && err == nil {
		status, err = record.Failed, closing
	}
	q.recorder.end(status, err, warnings, q.store.PeakDemand())
	q.budget.Close()
	q.err = err
}

// runStages is the loop that makes planning adaptive: take a stage, run it, and report what it measured.
func (q *query) runStages() error {
	for {
		planning := q.recorder.now()
		stage, err := q.planner.Next(q.ctx)
		q.recorder.addPlanning(planning)
		if stage == nil || err != nil {
			return err
		}
		q.agenda.advance(q.planner)
		log := q.recorder.beginStage(stage, &q.agenda, q.planner.Replans())
		q.freeOutputs(stage)
		out, err := newStageRun(q, stage, log).runWatched(q.planner.Watch())
		if errors.Is(err, errAbandoned) {
			if err = q.abandon(log); err == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		planning = q.recorder.now()
		measured := out.measure(stage, log, q.codebooks)
		q.recorder.endStage(log, measured)
		if stage.Exchange == nil {
			if q.settings.JoinGroups {
				groups := q.planner.JoinGroups()
				q.recorder.change(func() { q.recorder.run.JoinGroups = groups })
			}
			return nil
		}
		q.outputs[stage.ID] = out
		err = q.planner.Report(q.ctx, stage.ID, measured)
		q.recorder.addPlanning(planning)
		if err != nil {
			return err
		}
	}
}

// freeOutputs frees the exchanges that neither the next stage nor any later one needs.
func (q *query) freeOutputs(next *stages.Stage) {
	needed := needs(next)
	for id, out := range q.outputs {
		if !q.agenda.isNeeded(id) && !slices.Contains(needed, id) {
			out.free()
			delete(q.outputs, id)
		}
	}
}

// Schema describes the result.
func (q *query) Schema() *arrow.Schema { return q.schema }

// Next gives the next rows, or io.EOF after the last.
func (q *query) Next() (arrow.Record, error) {
	if rows, more := <-q.results; more {
		return rows, nil
	}
	if q.err != nil {
		return nil, q.err
	}
	return nil, io.EOF
}

// Record gives a copy of the record as it stands.
func (q *query) Record() *record.Run { return q.recorder.snapshot() }

// Warnings gives those of the record.
func (q *query) Warnings() []string {
	q.recorder.mu.Lock()
	defer q.recorder.mu.Unlock()
	return slices.Clone(q.recorder.run.Warnings)
}

// Close cancels the query if it still runs, and waits until it has freed everything.
func (q *query) Close() error {
	q.cancel()
	for rows := range q.results {
		rows.Release()
	}
	return nil
}
