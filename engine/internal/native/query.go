package native

import (
	"context"
	"sync"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/held"
	"github.com/daftui/daftui/internal/arrowtype"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// query is one run of a query.
//
// SQLite runs it to its end before the reader gets a row. Only then are the types of the result's columns known, and
// so no lock on a file ever waits for a slow reader.
type query struct {
	ctx     context.Context
	cancel  context.CancelFunc
	began   time.Time
	account *memory.Account
	columns []sources.ResultColumn

	// ended is closed once schema and err are set, and rows is complete.
	ended  chan struct{}
	schema *arrow.Schema
	err    error

	readMu sync.Mutex
	rows   *held.Rows

	mu  sync.Mutex
	run *record.Run
}

// Start prepares a query and sets it running.
func (b *Backend) Start(ctx context.Context, settings backend.Query) (backend.Handle, error) {
	q := &query{began: settings.StartTime(), ended: make(chan struct{}), rows: held.New(settings.Settings)}
	q.ctx, q.cancel = context.WithCancel(ctx)
	statement, err := b.prepare(q.ctx, settings)
	if err == nil {
		if q.run, err = plannedRun(q.ctx, settings, statement.Statement); err != nil {
			statement.Close()
		}
	}
	if err != nil {
		q.cancel()
		return nil, err
	}
	q.account, q.columns = statement.account, statement.Columns()
	run, stage := q.run, &q.run.Stages[0]
	run.Status, run.StartedAt, run.PlanningSeconds = record.Running, new(q.began.UTC()), new(q.now())
	run.Rows, stage.Status, stage.StartSeconds = new(int64(0)), record.Running, new(q.now())
	go q.execute(b, statement.Statement)
	return q, nil
}

func (q *query) now() float64 { return time.Since(q.began).Seconds() }

func (q *query) execute(b *Backend, statement *sources.Statement) {
	defer close(q.ended)
	seen := make([]classes, len(q.columns))
	err := q.collect(statement, seen)
	work := statement.Work()
	statement.Close()
	q.schema = schemaOf(q.columns, seen)
	seconds := q.now()
	var waste []record.WastefulScan
	if err == nil {
		waste = b.wastefulScans(q.ctx, q.run, work)
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	run, stage := q.run, &q.run.Stages[0]
	switch {
	case err != nil && q.ctx.Err() != nil:
		run.Status, q.err = record.Cancelled, q.ctx.Err()
	case err != nil:
		run.Status, run.Error, q.err = record.Failed, backend.DescribeError(err), err
	default:
		run.Status, run.Progress, stage.Progress = record.Done, new(1.0), new(1.0)
	}
	run.Seconds, run.WastefulScans, stage.Status = &seconds, waste, run.Status
	for i, field := range q.schema.Fields() {
		run.Columns[i].Type, _ = field.Metadata.GetValue(arrowtype.TypeKey)
	}
	stage.PagesRead = new(work.Pages)
	describeWork(stage.Root, work)
}

// collect runs the statement, keeps its rows, and notes the storage classes that each column had.
func (q *query) collect(statement *sources.Statement, seen []classes) error {
	const mostRows, mostCells, leastBytes = 4096, 64 << 10, 256 << 10
	stride := max(min(mostRows, mostCells/len(seen)), 1)
	cells := &sources.Cells{
		Stride: stride, Kinds: make([]sources.StorageClass, stride*len(seen)), Values: make([]int64, stride*len(seen)),
		Bytes: make([]byte, leastBytes),
	}
	for wanted := 1; ; { // The first row comes alone, for its time.
		rows, done, err := statement.Fill(cells, wanted)
		switch {
		case err != nil:
			return err
		case rows > 0:
			q.count(rows)
			wanted, err = stride, q.rows.Add(pack(cells, rows, seen))
		case !done: // A long row needs twice the room, and its copy as much again.
			if err = q.account.Reserve(2 * int64(len(cells.Bytes))); err == nil {
				cells.Bytes = make([]byte, 2*len(cells.Bytes))
			}
		}
		if done || err != nil {
			return err
		}
	}
}

func (q *query) count(rows int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if *q.run.Rows += int64(rows); q.run.FirstRowSeconds == nil {
		q.run.FirstRowSeconds = new(q.now())
	}
}

// Schema describes the result. It waits for the query's end.
func (q *query) Schema() *arrow.Schema {
	<-q.ended
	return q.schema
}

// Next gives the next rows, or io.EOF after the last.
func (q *query) Next() (arrow.Record, error) {
	if <-q.ended; q.err != nil {
		return nil, q.err
	}
	q.readMu.Lock()
	defer q.readMu.Unlock()
	if err := q.ctx.Err(); err != nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.run.Status = record.Cancelled
		return nil, err
	}
	packed, err := q.rows.Next()
	if err != nil {
		return nil, err
	}
	defer packed.Release()
	return unpack(q.schema, packed), nil
}

// Record gives a copy of the record as it stands.
func (q *query) Record() *record.Run {
	q.mu.Lock()
	defer q.mu.Unlock()
	run := q.run.Clone()
	if run.Seconds == nil {
		run.Seconds = new(q.now())
	}
	run.PeakMemoryBytes = new(q.account.Peak())
	run.SpilledBytes, run.ReadBackBytes = new(q.account.Spilled.Load()), new(q.account.ReadBack.Load())
	stage := &run.Stages[0]
	stage.Seconds, stage.Rows, stage.Root.Rows = new(*run.Seconds-*stage.StartSeconds), new(*run.Rows), new(*run.Rows)
	stage.PeakMemoryBytes = new(*run.PeakMemoryBytes)
	stage.SpilledBytes, stage.ReadBackBytes = new(*run.SpilledBytes), new(*run.ReadBackBytes)
	run.Timeline.Spans = []record.Span{{Stage: stage.ID, Start: *stage.StartSeconds, End: *run.Seconds}}
	return run
}

// Warnings gives none, since SQLite changes no value.
func (q *query) Warnings() []string { return nil }

// Close cancels the query if it still runs, and waits until it has freed everything.
func (q *query) Close() error {
	q.cancel()
	<-q.ended
	q.readMu.Lock()
	defer q.readMu.Unlock()
	q.rows.Close()
	return nil
}
