// Package local runs queries on this machine: it plans them, runs one stage at
// a time on a set of workers, and keeps the run record as it goes.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/adaptive"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/stages/split"
)

// Backend is the local engine.
type Backend struct {
	// Tuning is set before the first query.
	Tuning Tuning
	open   func(context.Context, backend.Query) (catalog.Catalog, error)
	// bound, if set, is run in place of the query's SQL.
	bound *logical.Plan
}

// Tuning drives the engine down rare paths, for tests. None of it may change an answer.
type Tuning struct {
	// BatchRows is zero for the usual size.
	BatchRows int
	// ForceSpill sends every page to disk, and leaves operators almost no memory of their own.
	ForceSpill       bool
	MinimalOptimizer bool
	CheckPlans       bool
	// SpillPages sends every page to disk, as ForceSpill does, but leaves operators their memory.
	SpillPages bool
	// EagerRows makes adaptive mode change a running stage for any gain, once a join has seen so many rows.
	EagerRows int64
	// Poison overwrites each block when it is freed, and each batch when the operator that borrowed it returns.
	Poison bool
	// WrapSpillFile, if set, stands between the engine and its spill file.
	WrapSpillFile func(exchange.File) exchange.File
}

// New makes a back end that gets each query's tables from open.
func New(open func(context.Context, backend.Query) (catalog.Catalog, error)) *Backend {
	go function.Prepare() // Another core is idle while the sources are opened and the query is parsed.
	return &Backend{open: open}
}

// Close does nothing: every resource belongs to a query.
func (b *Backend) Close() error { return nil }

func (b *Backend) plan(
	ctx context.Context, q backend.Query, clock *planningClock, sampler stages.Sampler,
) (*logical.Plan, *adaptive.Planner, error) {
	plan, err := b.bind(ctx, q, clock)
	if err != nil {
		return nil, nil, err
	}
	clock.BindSeconds = clock.lap()
	var order []*joinshape.Shape
	if q.JoinOrder != "" {
		if order, err = joinshape.Parse(q.JoinOrder); err != nil {
			return nil, nil, err
		}
	}
	planner, err := adaptive.New(ctx, plan, adaptive.Options{
		Options: split.Options{
			Join: q.Join, Partitions: q.Partitions, Threads: q.Threads,
			MemoryLimit: q.MemoryLimit, RuntimeFilters: !q.NoRuntimeFilters,
		},
		Adaptive: q.Mode != record.ModeStatic, Sampler: sampler, JoinOrder: order,
		Minimal: b.Tuning.MinimalOptimizer, CheckPlans: b.Tuning.CheckPlans, EagerRows: b.Tuning.EagerRows,
	})
	clock.OptimizeSeconds = clock.lap()
	return plan, planner, err
}

func (b *Backend) bind(ctx context.Context, q backend.Query, clock *planningClock) (*logical.Plan, error) {
	if b.bound != nil {
		return b.bound, nil
	}
	statement, err := meaningOf(q).Parse(q.SQL)
	if err != nil {
		return nil, err
	}
	clock.ParseSeconds = clock.lap()
	statement.SetParameters(q.Parameters)
	plan, err := bind.Statement(ctx, statement, helper{clock, q, b.Tuning}, meaningOf(q))
	// A warning often has the cause: a column is missing as its file has no header, or is TEXT for one stray value.
	if fault, is := errors.AsType[*sqlerr.Error](err); is {
		for _, warning := range clock.Warnings() {
			fault.Hint = strings.TrimPrefix(fault.Hint+"; note that "+warning, "; ")
		}
	}
	return plan, err
}

func meaningOf(q backend.Query) *dialect.Dialect { return cmp.Or(q.Meaning, dialect.Postgres) }

// Explain plans a query, and cuts its scans into tasks.
func (b *Backend) Explain(ctx context.Context, q backend.Query) (run *record.Run, err error) {
	defer recoverInto(&err)
	tables, err := b.open(ctx, q)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, tables.Close()) }()
	Confine(tables, q.MemoryLimit, q.SpillDir)
	plan, planner, err := b.plan(ctx, q, newPlanningClock(tables), nil)
	if err != nil {
		return nil, err
	}
	run = plannedRun(q, plan)
	run.Plans = planner.Plans()
	if q.JoinGroups {
		run.JoinGroups = planner.JoinGroups()
	}
	for _, stage := range planner.Remaining() {
		described, scans := stages.Describe(stage), map[int]catalog.Scan{}
		// A top-N, a min or a max changes how a table is read.
		x := &stageRun{stage: stage}
		x.shareThreshold()
		x.shareExtremes()
		for _, node := range scansOf(stage) {
			request := node.Request
			request.Workers, request.Threshold, request.Extremes = q.Threads, x.thresholds[node], x.extremes
			if scans[node.ID], err = node.Table.Scan(ctx, request); err != nil {
				return nil, err
			}
		}
		described.Root.Walk(func(o *record.Operator) {
			if scan := scans[o.ID]; scan != nil {
				describeScan(o.Scan, scan, false, q.AllScanTasks)
			}
		})
		run.Stages = append(run.Stages, described)
	}
	run.Warnings = tables.Warnings()
	return run, nil
}

// walkStage visits the nodes of a stage, and those of the rounds of its recursions.
func walkStage(stage *stages.Stage, visit func(stages.Node)) {
	stages.Walk(stage.Root, func(node stages.Node) {
		visit(node)
		if recursive, ok := node.(*stages.Recursive); ok {
			for _, round := range recursive.Round {
				walkStage(round, visit)
			}
		}
	})
}

func scansOf(stage *stages.Stage) (scans []*stages.Scan) {
	walkStage(stage, func(node stages.Node) {
		if scan, ok := node.(*stages.Scan); ok {
			scans = append(scans, scan)
		}
	})
	return scans
}

// recoverInto turns a panic into an error for the query, which names the place for a bug report.
func recoverInto(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	var callers [16]uintptr
	frames, place := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])]), ""
	for frame, more := frames.Next(); more && place == ""; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") {
			place = fmt.Sprintf("%s, line %d", frame.Function[strings.LastIndexByte(frame.Function, '/')+1:],
				frame.Line)
		}
	}
	*err = fmt.Errorf("internal error in %s: %v; please report it with the query", place, cause)
}

// guarded runs work so that neither a panic nor a bad address ends the process.
func guarded(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverInto(&err)
	return work()
}
