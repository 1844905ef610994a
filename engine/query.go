package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
)

// Query is one SELECT statement and how to run it.
type Query struct {
	SQL string
	// Label is a short name for the query in its record.
	Label    string
	Settings Settings
	// Parameters has a value for each of the query's parameters: "id" for :id and $id, and "1" for $1 and the first ?.
	// It takes the values that database/sql takes, and counts before Settings.Params.
	Parameters map[string]any
	// Digest asks for a digest of the rows in the record, at the cost of hashing every value.
	Digest bool
	// AllScanTasks makes the record list every scan task. Otherwise a long list is cut.
	AllScanTasks bool
	// JoinGroups makes the local engine's record give the order of the joins, and others that are worth a trial.
	// The search for those counts in the run's time.
	JoinGroups bool
}

// Error is the type of every error from planning or running a query.
type Error struct {
	// Record has the status failed or cancelled. Its Error gives the message,
	// the hint and the place in the SQL.
	Record *record.Run
	cause  error
}

func (e *Error) Error() string { return redact.Text(e.cause.Error()) }

// Unwrap gives the cause, such as context.Canceled.
func (e *Error) Unwrap() error { return e.cause }

// Explain plans a query without running it. The same plan always gives the same record.
func (e *Engine) Explain(ctx context.Context, query Query) (*record.Run, error) {
	ctx, cancel := query.bounded(ctx)
	defer cancel()
	run, err := submit(ctx, e, query, backend.Backend.Explain)
	if err != nil {
		return nil, e.refusal(ctx, query, err)
	}
	run.Label, run.Sources, run.Parameters = query.Label, e.Sources(), query.spellParameters()
	maskCredentials(run)
	return run, nil
}

// Run plans a query and starts it. It stops when ctx ends, or at its timeout, with an error that is
// context.DeadlineExceeded. The caller must close the result.
func (e *Engine) Run(ctx context.Context, query Query) (*Result, error) {
	began := time.Now()
	ctx, cancel := query.bounded(ctx)
	handle, err := submit(ctx, e, query, backend.Backend.Start)
	if err != nil {
		defer cancel()
		refusal := e.refusal(ctx, query, err)
		refusal.Record.StartedAt, refusal.Record.Seconds = new(began.UTC()), new(time.Since(began).Seconds())
		return nil, refusal
	}
	result := &Result{
		ctx: ctx, cancel: cancel, handle: handle,
		label: query.Label, sources: e.Sources(), parameters: query.spellParameters(),
	}
	if query.Digest {
		result.digester = sync.OnceValue(func() *digester { return newDigester(handle.Schema()) })
	}
	return result, nil
}

func submit[T any](
	ctx context.Context, e *Engine, query Query,
	call func(backend.Backend, context.Context, backend.Query) (T, error),
) (answer T, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error while planning: %v; please report it with the query", fault)
		}
	}()
	parameters, err := query.parameters()
	if err := cmp.Or(ctx.Err(), query.Settings.Validate(), err, e.refuseUnheeded(query)); err != nil {
		return answer, err
	}
	runner, err := e.site.backend(ctx, query.SQL)
	if err != nil {
		return answer, err
	}
	return call(runner, ctx, backend.Query{
		SQL: query.SQL, Settings: setting.Resolve(query.Settings), Parameters: parameters,
		AllScanTasks: query.AllScanTasks, JoinGroups: query.JoinGroups,
	})
}

// refuseUnheeded refuses what would change a query's rows, if the engine could heed it.
func (e *Engine) refuseUnheeded(query Query) error {
	switch dialect := query.Settings.Dialect; {
	case e.name == record.EngineSQLite && dialect == record.DialectPostgres:
		return errors.New("the sqlite engine has only SQLite's dialect; set the dialect to auto or sqlite")
	case e.name != record.EngineSpark:
	case dialect == record.DialectSQLite:
		return errors.New("a query on Spark has Spark's dialect; set the dialect to auto")
	}
	return nil
}

// refusal makes the record of a query that never started.
func (e *Engine) refusal(ctx context.Context, query Query, cause error) *Error {
	run := &record.Run{
		Format: record.Format, Version: record.Version, SQL: query.SQL, Label: query.Label,
		Engine: e.name, Status: record.Failed, Sources: e.Sources(), Error: backend.DescribeError(cause),
		Parameters: query.spellParameters(),
	}
	setting.Record(setting.Resolve(query.Settings), run)
	if ctx.Err() != nil {
		cause = whyEnded(ctx)
		run.Status, run.Error = record.Cancelled, backend.DescribeError(cause)
	}
	maskCredentials(run)
	return &Error{Record: run, cause: cause}
}

// maskCredentials takes the credentials of URLs out of a record. The local engine masks those of its sources when it
// opens them, so most of its records need no search.
func maskCredentials(run *record.Run) {
	sql := redact.SQL(run.SQL)
	if run.Engine == record.EngineSpark || len(run.Parameters) > 0 || sql != run.SQL {
		redact.All(run)
		run.SQL = sql
	}
	redact.All(run.Error)
}

// Result is a running query. Record and Close may be called from any
// goroutine, and Next from one at a time.
type Result struct {
	ctx        context.Context
	cancel     context.CancelFunc
	handle     backend.Handle
	label      string
	sources    []record.Source
	parameters map[string]string
	digester   func() *digester
	ended      error

	mu          sync.Mutex
	digest      *record.Digest
	orderHashes [][]string
}

// Schema describes the rows. On the local engine each field has its SQL type
// in the metadata key "daftui.type". In the sqlite dialect the values decide
// the types, so it waits until the query has run.
func (r *Result) Schema() *arrow.Schema { return r.handle.Schema() }

// Next gives the next rows, which the caller releases, or io.EOF after the last.
func (r *Result) Next() (arrow.Record, error) {
	if r.ended != nil {
		return nil, r.ended
	}
	rows, err := r.handle.Next()
	switch err {
	case nil:
		if r.digester != nil {
			r.digester().add(rows)
		}
		return rows, nil
	case io.EOF: //nolint:errorlint // A wrapped io.EOF is a source that was cut short.
		if r.digester != nil {
			r.mu.Lock()
			r.digest, r.orderHashes = r.digester().digest(), r.digester().orderHashes()
			r.mu.Unlock()
		}
		r.ended = io.EOF
	default:
		r.ended = r.failure(err)
	}
	return nil, r.ended
}

func (r *Result) failure(cause error) *Error {
	run := r.Record()
	cause = cmp.Or(noteTimeout(r.ctx, run), cause)
	if run.Error == nil {
		run.Error = backend.DescribeError(cause)
		redact.All(run.Error)
	}
	if errors.Is(cause, io.EOF) { // No caller may take a failure for the end of the rows.
		cause = errors.New(cause.Error())
	}
	return &Error{Record: run, cause: cause}
}

// Record gives a copy of the run record as it stands. It is final once Next
// has returned an error or io.EOF, or Close has returned.
func (r *Result) Record() *record.Run {
	run := r.handle.Record()
	run.Label, run.Sources, run.Parameters = r.label, slices.Clone(r.sources), maps.Clone(r.parameters)
	_ = noteTimeout(r.ctx, run)
	maskCredentials(run)
	r.mu.Lock()
	defer r.mu.Unlock()
	if run.Digest = r.digest.Clone(); r.digest != nil {
		run.SortedBy = sortKeys(run, r.handle.Schema())
	}
	for _, hashes := range r.orderHashes {
		run.OrderHashes = append(run.OrderHashes, slices.Clone(hashes))
	}
	return run
}

// Warnings gives those of Record, without the cost of putting the rest together.
func (r *Result) Warnings() []string {
	warnings := r.handle.Warnings()
	redact.All(&warnings)
	return warnings
}

// Close cancels the query if it still runs, and waits until it has freed its memory and spill files.
func (r *Result) Close() error {
	r.cancel()
	return r.handle.Close()
}
