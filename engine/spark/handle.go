package spark

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// handle is a query running on the server. Its clock starts when the query is
// sent to be run, so the views and the extra planning for EXPLAIN do not count against Spark.
type handle struct {
	*prepared
	ui        *webUI
	operation *connect.Operation
	schema    *arrow.Schema
	began     time.Time

	ctx    context.Context
	cancel context.CancelFunc
	// batches is closed once err and the final record are set.
	batches chan arrow.Record
	err     error

	mu       sync.Mutex
	watch    progressWatch
	rows     int64
	firstRow *float64
	final    *plan.Node
	finished *record.Run
}

func start(ctx context.Context, p *prepared, ui *webUI) *handle {
	h := &handle{
		prepared: p, ui: ui, operation: p.remote.NewQuery(p.query.Statement), schema: resultSchema(p.columns),
		began: time.Now(), batches: make(chan arrow.Record, 1),
		watch: progressWatch{plannedStages: len(p.run.Stages)},
	}
	h.ctx, h.cancel = context.WithCancel(ctx)
	go h.execute()
	return h
}

func (h *handle) execute() {
	defer close(h.batches)
	defer h.operation.Release() // Dropping the stream alone would leave its jobs running.
	defer func() {
		if fault := recover(); fault != nil {
			h.err = fmt.Errorf("internal error while reading Spark's answer: %v; "+
				"please report it with the query", fault)
			h.finish(h.snapshot(record.Failed))
		}
	}()
	slower := time.AfterFunc(longQuery, func() {
		_ = h.remote.Set(h.ctx, map[string]string{reportSetting: longReportInterval.String()}) // It only saves work.
	})
	defer slower.Stop()
	h.err = h.query.explainError(h.operation.Run(h.ctx, h))
	status := record.Done
	if h.err != nil {
		if status = record.Failed; h.ctx.Err() != nil {
			status, h.err = record.Cancelled, h.ctx.Err()
		}
	}
	run := h.snapshot(status)
	if status == record.Done {
		h.complete(run)
	}
	h.finish(run)
}

func (h *handle) finish(run *record.Run) {
	if h.err != nil {
		run.Error = backend.DescribeError(h.err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.finished = run
}

func (h *handle) elapsed() float64 { return time.Since(h.began).Seconds() }

// Rows waits while the caller has not taken earlier rows, which holds the server back in turn.
func (h *handle) Rows(stream io.Reader, rows int64) error {
	records, err := decodeRows(stream, rows, h.schema)
	for _, batch := range records {
		if batch.NumRows() == 0 {
			continue
		}
		h.mu.Lock()
		if h.rows += batch.NumRows(); h.firstRow == nil {
			h.firstRow = record.Known(h.elapsed())
		}
		h.mu.Unlock()
		select {
		case h.batches <- batch:
		case <-h.ctx.Done():
			return h.ctx.Err()
		}
	}
	return err
}

func (h *handle) Progress(stages []connect.StageProgress) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watch.observe(stages, h.elapsed())
}

func (h *handle) Metrics(operators []connect.OperatorMetrics) { h.final = finalPlan(operators) }

// finalPlan rebuilds the tree. Ids are not unique, as Spark numbers query
// stages apart from operators, so a parent is the nearest ancestor with its id.
func finalPlan(operators []connect.OperatorMetrics) *plan.Node {
	var ancestors []*plan.Node
	var ids []int64
	for i, operator := range operators {
		node := &plan.Node{Name: plan.ClassName(operator.Name)}
		for _, m := range operator.Metrics {
			node.Metrics = append(node.Metrics, plan.Metric{Name: m.Name, Kind: m.Kind, Value: m.Value})
		}
		for len(ids) > 0 && ids[len(ids)-1] != operator.Parent {
			ancestors, ids = ancestors[:len(ids)-1], ids[:len(ids)-1]
		}
		if i > 0 {
			if len(ancestors) == 0 {
				return nil
			}
			parent := ancestors[len(ancestors)-1]
			parent.Children = append(parent.Children, node)
		}
		ancestors, ids = append(ancestors, node), append(ids, operator.ID)
	}
	if len(ancestors) == 0 {
		return nil
	}
	return plan.Simplify(ancestors[0])
}

// snapshot describes the run by the scheduler's stages, which is all that Connect tells before the end.
func (h *handle) snapshot(status record.Status) *record.Run {
	run := h.run.Clone()
	h.mu.Lock()
	defer h.mu.Unlock()
	run.Status, run.StartedAt, run.Seconds = status, record.Known(h.began.UTC()), record.Known(h.elapsed())
	run.Rows, run.Progress = record.Known(h.rows), record.Known(h.watch.progress)
	if h.firstRow != nil {
		run.FirstRowSeconds = record.Known(*h.firstRow)
	}
	if times := h.operation.Reconnections(); times > 0 {
		run.Warnings = append(run.Warnings, fmt.Sprintf(
			"the connection to Spark was lost and restored %s; no row was lost, but the times include the wait",
			figure.Plural(times, "time")))
	}
	if stages := h.watch.stages(status, *run.Seconds); len(stages) > 0 {
		run.Stages = append(stages, h.wholePlan(stages, status))
	}
	if status == record.Done {
		run.Progress = record.Known(1.0)
	}
	return run
}

// wholePlan is the last stage of a snapshot. It keeps the physical plan in view, as first made.
func (h *handle) wholePlan(before []record.Stage, status record.Status) record.Stage {
	root := plan.Tree(h.initial, h.tables)
	stage := record.Stage{ID: len(before) + 1, Name: "the query as planned", Status: status, Root: root}
	if status == record.Running {
		stage.Status = record.Planned
	}
	for _, input := range before {
		stage.Inputs = append(stage.Inputs, input.ID)
	}
	last := 0
	stage.Root.Walk(func(operator *record.Operator) {
		last++
		operator.ID = last
	})
	return stage
}

// complete replaces a finished run's stages by those of the final plan.
func (h *handle) complete(run *record.Run) {
	if h.final == nil {
		run.Warnings = append(run.Warnings, "Spark sent no metrics, so the final plan is not known")
		return
	}
	if h.watch.hasRepeats() {
		run.Warnings = append(run.Warnings, "some tasks ran more than once, as after the loss of an executor; the "+
			"result is whole, but the operators' figures may count them twice, which those of the event log do not")
	}
	works := h.watch.works(record.Done)
	apart := reportInterval
	if *run.Seconds > longQuery.Seconds() {
		apart = longReportInterval
	}
	run.Settings.Extra[timesKey] = "seen in progress reports, " + apart.String() + " apart"
	if h.ui != nil {
		if exact, err := h.ui.works(h.ctx, h.operation.ID, h.began); err != nil {
			run.Warnings = append(run.Warnings, fmt.Sprintf("no figures from Spark's web UI: %v", err))
		} else {
			works, run.Settings.Extra[timesKey] = exact, "from Spark's web UI"
		}
	}
	if plan.Align(h.final, h.initial) {
		plan.Complete(h.final)
	} else {
		run.Warnings = append(run.Warnings,
			"Spark changed the plan beyond recognition, so its operators have no details; its event log has them")
	}
	stages := plan.Split(h.final, h.tables)
	stages.TieByElimination(works)
	stages.Record(run, works)
	if len(run.Replans) > 0 {
		run.InitialStages = h.run.Clone().Stages
	}
}

func (h *handle) Schema() *arrow.Schema { return h.schema }

func (h *handle) Next() (arrow.Record, error) {
	if batch, open := <-h.batches; open {
		return batch, nil
	}
	if h.err != nil {
		return nil, h.err
	}
	return nil, io.EOF
}

func (h *handle) Record() *record.Run {
	h.mu.Lock()
	finished := h.finished
	h.mu.Unlock()
	if finished != nil {
		return finished.Clone()
	}
	return h.snapshot(record.Running)
}

func (h *handle) Warnings() []string { return h.Record().Warnings }

func (h *handle) Close() error {
	h.cancel()
	for batch := range h.batches {
		batch.Release()
	}
	return nil
}
