package local

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/adaptive"
	"github.com/daftui/daftui/stages/record"
)

// recorder gathers what happens in a query. Workers only add to counters; the
// record is put together when somebody asks for it.
type recorder struct {
	started time.Time
	budget  *memory.Budget
	workers int
	planner *adaptive.Planner
	// origins may be read only while a stage runs or after the last, as a re-plan adds to it.
	origins *origin.Table
	// planningAccount counts SQLite's work outside of scans, and sqliteSpilled says that it wrote a temporary file.
	planningAccount *memory.Account
	sqliteSpilled   atomic.Bool
	// planningTraffic counts the requests outside of scans.
	planningTraffic catalog.Traffic

	mu sync.Mutex
	// run holds all but the plans, the stages and the totals.
	run                *record.Run
	planning           float64
	initial, remaining []*stages.Stage
	logs               []*stageLog
	reviewed           []reviewedScan
	// waits are thinned when there are mostWaits.
	waits     []record.Span
	mostWaits int
}

func plannedRun(q backend.Query, plan *logical.Plan) *record.Run {
	run := &record.Run{
		Format: record.Format, Version: record.Version, SQL: q.SQL, Engine: record.EngineLocal, Status: record.Planned,
		Dialect: meaningOf(q).Name, SortedBy: plan.SortedBy,
	}
	setting.Record(q.Settings, run)
	for _, column := range plan.Output {
		run.Columns = append(run.Columns, record.Column{Name: column.Name, Type: column.Type.String()})
	}
	for i, collation := range plan.Collations {
		run.Columns[i].Collation = collation
	}
	run.CTEs, run.Subqueries = describeBlocks(plan.IDs.Origins.CTEs), describeBlocks(plan.IDs.Origins.Subqueries)
	run.ShareOutTime()
	return run
}

// describeBlocks lists each block once, although the binder may have read it several times.
func describeBlocks(blocks []origin.Block) (described []record.Block) {
	listed := map[origin.Block]bool{}
	for _, block := range blocks {
		if !listed[block] {
			listed[block] = true
			described = append(described, record.Block{Name: block.Name, Span: record.TextSpan(block.Span)})
		}
	}
	return described
}

func newRecorder(started time.Time, budget *memory.Budget, workers int) *recorder {
	return &recorder{
		started: started, budget: budget, workers: workers, planningAccount: budget.NewAccount(), mostWaits: maxSpans,
	}
}

// now is the seconds since the query began.
func (r *recorder) now() float64 { return time.Since(r.started).Seconds() }

func (r *recorder) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
}

func (r *recorder) begin(run *record.Run, planner *adaptive.Planner, origins *origin.Table) {
	run.Status, run.StartedAt = record.Running, record.Known(r.started.UTC())
	r.run, r.planner, r.origins, r.planning = run, planner, origins, r.now()
	r.initial = planner.Remaining()
	r.remaining = r.initial
}

// addPlanning counts the time between two stages. It includes that of any sample.
func (r *recorder) addPlanning(since float64) {
	r.change(func() {
		took := r.now() - since
		r.planning += took
		r.run.Planning.ReplanSeconds += took
	})
}

func (r *recorder) addSample(sample record.Sample) {
	r.change(func() { r.run.Samples = append(r.run.Samples, sample) })
}

func (r *recorder) noteFirstRow() {
	r.change(func() {
		if r.run.FirstRowSeconds == nil {
			r.run.FirstRowSeconds = record.Known(r.now())
		}
	})
}

func (r *recorder) beginStage(stage *stages.Stage, later *agenda, replans []record.Replan) *stageLog {
	log := r.newStageLog(stage)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteReplans(replans, log.start)
	log.progressBefore = r.progress()
	log.progressShare = (1 - log.progressBefore) * effort(stage) / (effort(stage) + later.efforts[0])
	r.logs, r.remaining = append(r.logs, log), later.stages
	r.addPoint()
	return log
}

// addReplans records at once those of the planner's decisions that are new.
func (r *recorder) addReplans(replans []record.Replan) {
	r.change(func() { r.noteReplans(replans, r.now()) })
}

func (r *recorder) noteReplans(replans []record.Replan, at float64) {
	for _, replan := range replans[len(r.run.Replans):] {
		replan.AtSeconds = record.Known(at)
		r.run.Replans = append(r.run.Replans, replan)
	}
}

func (r *recorder) progress() float64 {
	if len(r.logs) == 0 {
		return 0
	}
	log := r.logs[len(r.logs)-1]
	return min(log.progressBefore+log.progressShare*log.progress(), 1)
}

func (r *recorder) endStage(log *stageLog, measured stages.Measurement) {
	r.change(func() {
		log.status, log.measured, log.end = record.Done, measured, r.now()
		r.addPoint()
	})
}

func (r *recorder) end(status record.Status, err error, warnings []string, demand int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.run.Status, r.run.Seconds, r.run.Warnings = status, record.Known(r.now()), warnings
	if log := r.running(); log != nil {
		r.addPoint()
		log.status, log.end = status, *r.run.Seconds
	}
	if status == record.Done {
		r.checkJoins()
		r.run.WastefulScans = r.wastefulScans()
	}
	if status == record.Failed {
		r.run.Error = backend.DescribeError(err)
	}
	if spilled, _ := r.spill(); spilled > 0 && status == record.Done && !r.sqliteSpilled.Load() {
		r.run.NoSpillMemoryBytes = record.Known(r.enoughMemory(demand))
	}
}

// enoughMemory is a limit under which a query would not spill. Demand is what it would have held without spilling.
// Given more memory, each worker also takes more: larger tables and sort runs, and larger pages that it leaves partly
// empty. A join that partitions its inputs holds such pages of two exchanges at once.
func (r *recorder) enoughMemory(demand int64) int64 {
	const step, workerBytes = 8 << 20, 2 << 20
	margin := demand / 2
	for _, log := range r.logs {
		walkStage(log.stage, func(node stages.Node) {
			if n, joins := node.(*stages.Join); joins && (n.Shuffled || log.meters[n.ID].account.Spilled.Load() > 0) {
				margin = demand
			}
		})
	}
	margin = min(margin+int64(r.workers)*workerBytes, 3*demand/2)
	return (max(demand, r.budget.Limit()) + margin + step - 1) / step * step
}

func (r *recorder) running() *stageLog {
	if n := len(r.logs); n > 0 && r.logs[n-1].status == record.Running {
		return r.logs[n-1]
	}
	return nil
}

func (r *recorder) spill() (spilled, readBack int64) {
	spilled, readBack = r.planningAccount.Spilled.Load(), r.planningAccount.ReadBack.Load()
	for _, log := range r.logs {
		out, in := log.spill()
		spilled, readBack = spilled+out, readBack+in
	}
	return spilled, readBack
}

func (r *recorder) snapshot() *record.Run {
	plans := r.planner.Plans()
	r.mu.Lock()
	defer r.mu.Unlock()
	run := *r.run
	run.Plans, run.Timeline.Waits, run.Remote = plans, r.waits, ifAny(r.allTraffic())
	copied := run.Clone()
	if copied.Seconds == nil {
		copied.Seconds = record.Known(r.now())
	}
	spilled, readBack := r.spill()
	copied.SpilledBytes, copied.ReadBackBytes = &spilled, &readBack
	for _, sample := range run.Samples {
		copied.Planning.ReplanSeconds = max(copied.Planning.ReplanSeconds-sample.Seconds, 0)
	}
	copied.PeakMemoryBytes = record.Known(r.budget.Peak())
	copied.PlanningSeconds, copied.Progress = record.Known(r.planning), record.Known(r.progress())
	if run.Status == record.Done {
		*copied.Progress = 1
	}
	for _, log := range r.logs {
		copied.Stages = append(copied.Stages, log.describe(*copied.Seconds))
		if log.stage.Exchange == nil && log.status != record.Abandoned {
			copied.Rows = record.Known(log.root.rows())
		}
	}
	for _, stage := range r.remaining {
		copied.Stages = append(copied.Stages, stages.Describe(stage))
	}
	if len(run.Replans) > 0 {
		for _, stage := range r.initial {
			copied.InitialStages = append(copied.InitialStages, stages.Describe(stage))
		}
		copied.Stages = withSkipped(copied.Stages, r.initial)
	}
	copied.ShareOutTime()
	return copied
}

// withSkipped lists, before the result's stage, the stages of the first plan that re-plans dropped.
func withSkipped(current []record.Stage, initial []*stages.Stage) []record.Stage {
	if len(current) == 0 {
		return current
	}
	listed := map[int]bool{}
	for _, stage := range current {
		listed[stage.ID] = true
	}
	for _, stage := range initial {
		if stage.Exchange != nil && !listed[stage.ID] {
			skipped := stages.Describe(stage)
			skipped.Status = record.Skipped
			current = slices.Insert(current, len(current)-1, skipped)
		}
	}
	return current
}
