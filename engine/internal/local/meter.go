package local

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

// A record lists at most so many tasks and leaves of a scan, and expressions of an operator.
const (
	maxRecordedTasks       = 1024
	maxRecordedLeaves      = 100
	maxRecordedExpressions = 256
)

// meter counts what one operator does. It is safe for concurrent use.
type meter struct {
	// tallies has one for each worker, so that counting a batch touches nothing shared.
	tallies []tally
	// idle is set for an operator that was never run, as its rows could not matter.
	idle    atomic.Bool
	account *memory.Account
	timings expr.Timings
	traffic catalog.Traffic
	matches join.Matches
	// flow is counted for a join of a watched stage. reordered says that it has not kept its planned place.
	flow      flow
	reordered atomic.Bool
	// rounds counts the rounds of a recursion in which the operator ran.
	rounds atomic.Int64
	// unnested counts the input rows of an unnest that gave at least one row.
	unnested atomic.Int64
	// notes is replaced, never changed, as operators repeat theirs every few batches.
	notes atomic.Pointer[[]string]

	mu      sync.Mutex
	scan    catalog.Scan
	filters []*filterLog
	// allTasks lifts maxRecordedTasks.
	allTasks bool
}

func newMeter(account *memory.Account, workers int, origins *origin.Table) *meter {
	m := &meter{tallies: make([]tally, workers), account: account}
	m.timings.Origins = origins
	m.notes.Store(new([]string))
	return m
}

type tally struct {
	rows, nanoseconds atomic.Int64
	_                 [48]byte // One tally to a cache line.
}

func (m *meter) totals() (rows, nanoseconds int64) {
	for i := range m.tallies {
		rows, nanoseconds = rows+m.tallies[i].rows.Load(), nanoseconds+m.tallies[i].nanoseconds.Load()
	}
	return rows, nanoseconds
}

func (m *meter) rows() int64 {
	rows, _ := m.totals()
	return rows
}

// addRows counts rows that passed through no worker's outlet.
func (m *meter) addRows(rows int64) { m.tallies[0].rows.Add(rows) }

// filterLog follows one of a scan's runtime filters. It is nil for one that was not worth building.
type filterLog struct {
	kind   string
	counts catalog.FilterCounts
}

func (m *meter) note(text string) {
	for old := m.notes.Load(); !slices.Contains(*old, text); old = m.notes.Load() {
		m.notes.CompareAndSwap(old, new(append(slices.Clip(*old), text)))
	}
}

func (m *meter) watchScan(scan catalog.Scan, filters []*filterLog, allTasks bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scan, m.filters, m.allTasks = scan, filters, allTasks
}

// fill adds what was measured. Done says that the stage has ended well.
func (m *meter) fill(o *record.Operator, done bool) {
	rows, nanoseconds := m.totals()
	if !m.idle.Load() {
		o.Rows = record.Known(rows)
	}
	// The planner estimates one round, and rows are those of all.
	if rounds := m.rounds.Load(); rounds > 1 && o.EstimatedRows != nil {
		o.EstimatedRows = stages.WholeRows(float64(*o.EstimatedRows) * float64(rounds))
	}
	o.Seconds = record.Known(float64(nanoseconds) / 1e9)
	o.PeakMemoryBytes = record.Known(m.account.Peak())
	o.SpilledBytes, o.ReadBackBytes = record.Known(m.account.Spilled.Load()), record.Known(m.account.ReadBack.Load())
	o.Notes = append(o.Notes, *m.notes.Load()...)
	o.Expressions = describeTimings(m.timings.Read())
	if o.Join != nil && !m.idle.Load() {
		describeMatches(o.Join, &m.matches, done)
		if m.reordered.Load() {
			o.Join.Moved = &record.MovedJoin{ProbeRows: m.flow.taken.Load(), Rows: m.flow.given.Load()}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scan == nil || o.Scan == nil {
		return
	}
	describeScan(o.Scan, m.scan, true, m.allTasks)
	o.Scan.Remote = ifAny(describeTraffic(&m.traffic))
	for i, log := range m.filters {
		if log != nil && i < len(o.Scan.JoinFilters) {
			filter := &o.Scan.JoinFilters[i]
			filter.Kind = log.kind
			filter.RowsIn = record.Known(log.counts.In.Load())
			filter.RowsKept = record.Known(log.counts.Kept.Load())
		}
	}
}

// describeTimings lists the costliest expressions of an operator, in the order of the text.
func describeTimings(timings []expr.Timing) (described []record.Expression) {
	slices.SortStableFunc(timings, func(a, b expr.Timing) int { return cmp.Compare(b.Time, a.Time) })
	for _, t := range timings[:min(len(timings), maxRecordedExpressions)] {
		if t.Time > 0 {
			e := record.Expression{Span: record.TextSpan(t.Span), Function: t.Function, Seconds: t.Time.Seconds()}
			described = append(described, e)
		}
	}
	slices.SortStableFunc(described, func(a, b record.Expression) int {
		return cmp.Compare(a.Span.Offset, b.Span.Offset)
	})
	return described
}

func describeScan(into *record.Scan, scan catalog.Scan, started, allTasks bool) {
	summary, tasks := scan.Summary(), scan.Tasks()
	into.TaskCount, into.Tasks, into.Unpushed = len(tasks), nil, nil
	if !allTasks {
		tasks = tasks[:min(len(tasks), maxRecordedTasks)]
	}
	for _, task := range tasks {
		into.Tasks = append(into.Tasks, record.ScanTask{
			Paths: slices.Clone(task.Paths), RowGroups: slices.Clone(task.RowGroups), SQL: task.SQL,
			Rows: knownIfCounted(task.Rows), Bytes: knownIfCounted(task.Bytes),
		})
	}
	for _, filter := range summary.Unpushed {
		into.Unpushed = append(into.Unpushed, filter.String())
	}
	if into.SplitColumn = summary.SplitColumn; summary.SplitColumn != "" {
		into.SplitIndexed = record.Known(summary.SplitIndexed)
	}
	into.Indexes = slices.Clone(summary.Indexes)
	into.Leaves = slices.Clone(summary.Leaves[:min(len(summary.Leaves), maxRecordedLeaves)])
	into.LeavesRead = int64(len(summary.Leaves))
	into.LeavesSkipped = summary.AllLeaves - into.LeavesRead
	hasFiles := summary.Files > 0 || summary.FilesSkipped > 0
	if hasFiles {
		into.Files, into.FileBytes = record.Known(summary.Files), record.Known(summary.FileBytes)
		into.FilesSkipped = record.Known(summary.FilesSkipped)
		into.FilesSkippedByPartition = record.Known(summary.FilesSkippedByPartition)
		into.RowGroupsSkipped = record.Known(summary.RowGroupsSkipped)
		into.RowGroupsSkippedByBloomFilter = summary.RowGroupsSkippedByBloomFilter
		into.RowsSkippedByPageIndex = summary.RowsSkippedByPageIndex
	}
	if started {
		into.RowsRead, into.RowsDeleted = record.Known(summary.RowsRead), summary.RowsDeleted
	}
	if started && (hasFiles || summary.BytesRead > 0) {
		into.BytesRead = record.Known(summary.BytesRead)
	}
	if started && hasFiles {
		into.RowGroupsRead = record.Known(summary.RowGroupsRead)
	}
}

func knownIfCounted(n int64) *int64 {
	if n < 0 {
		return nil
	}
	return &n
}
