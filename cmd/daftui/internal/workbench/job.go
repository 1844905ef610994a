package workbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// job is a query that runs in the background, with its rows.
type job struct {
	rows   *buffer
	cancel context.CancelFunc
	done   chan struct{}
	// settings bound the work of sorting and counting its rows.
	settings engine.Settings
	// snapshot gives the record: first a stand-in, then the running query's, then the final one.
	snapshot atomic.Pointer[func() *record.Run]
}

// Start runs a query in the background.
func (w *Workbench) Start(ctx context.Context, query ui.Query, settings ui.Settings) (ui.Job, error) {
	request, onlyPlan := w.request(query, settings)
	request.Digest = true
	ctx, end := w.begin(ctx)
	j := &job{rows: newBuffer(cmp.Or(request.Settings.SpillDir, machine.SpillDir())), done: make(chan struct{})}
	j.settings = resourcesOf(request.Settings)
	ctx, j.cancel = context.WithCancel(ctx)
	standIn := &record.Run{
		Format: record.Format, Version: record.Version, SQL: redact.SQL(request.SQL), Label: request.Label,
		Mode: cmp.Or(request.Settings.Mode, record.ModeAdaptive), Status: record.Running, Sources: w.engine().Sources(),
	}
	if w.engine().Name() == record.EngineSQLite {
		standIn.Engine, standIn.Mode = record.EngineSQLite, ""
	}
	j.show(standIn.Clone)
	go func() {
		defer end()
		defer close(j.done)
		run, err := j.execute(ctx, w.engine(), request, onlyPlan)
		if failure, ok := errors.AsType[*engine.Error](err); ok {
			run = failure.Record
		} else if err != nil {
			run = j.Record()
			run.Status, run.Error = record.Failed, &record.Error{Message: err.Error()}
		}
		if err := j.rows.shortfall(); err != nil {
			run.Warnings = append(run.Warnings, err.Error())
		}
		if !onlyPlan && !query.Peek {
			w.remember(run)
		}
		j.show(run.Clone)
	}()
	return j, nil
}

func (j *job) execute(
	ctx context.Context, e *engine.Engine, query engine.Query, onlyPlan bool,
) (run *record.Run, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v; please report it with the query", fault)
		}
	}()
	if onlyPlan {
		return e.Explain(ctx, query)
	}
	result, err := e.Run(ctx, query)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	j.show(result.Record)
	j.rows.setSchema(result.Schema())
	if err := export.Each(result, j.rows.add); err != nil {
		return nil, err
	}
	return result.Record(), nil
}

func (j *job) show(snapshot func() *record.Run) { j.snapshot.Store(&snapshot) }

func (j *job) Record() *record.Run { return (*j.snapshot.Load())() }

func (j *job) Done() <-chan struct{} { return j.done }

func (j *job) RowCount() int64 { return j.rows.count.Load() }

func (j *job) Cells(window ui.Window) ([][]ui.Cell, error) { return j.rows.cells(window) }

func (j *job) Find(ctx context.Context, needle string, from int64, backwards bool) (*ui.Place, error) {
	return j.rows.find(ctx, needle, from, backwards)
}

func (j *job) Close() error {
	j.cancel()
	<-j.done
	return j.rows.close()
}

// whole gives all of the job's rows, or says why it does not have them.
func (j *job) whole(ctx context.Context) (export.Rows, error) {
	select {
	case <-j.done:
	default:
		return nil, errors.New("the query is still running; export its rows when it is done")
	}
	if status := j.Record().Status; status != record.Done {
		return nil, fmt.Errorf("the run is %s, so it has no complete result; run it to its end first", status)
	}
	return j.rows.reader(ctx), j.rows.shortfall()
}
