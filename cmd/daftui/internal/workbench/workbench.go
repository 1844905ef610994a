// Package workbench does what the commands and the explorer both need: it
// compares modes, runs the TPC-H suite, buffers results, exports files, and
// keeps history and settings.
package workbench

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// explorerCountTime bounds the time that the explorer spends on counting the rows of all tables.
const explorerCountTime = 500 * time.Millisecond

// Config is what the command line fixes for a whole session.
type Config struct {
	Engine engine.Options
	// Cores, if set, stands for GOMAXPROCS as the default number of threads.
	Cores int
	// StateDir holds the history and ConfigDir the settings. Nothing is kept in one that is empty.
	StateDir, ConfigDir string
	// Opened are saved runs to list before the history, such as all queries of a Spark event log.
	Opened []*record.Run
	// Inputs are the files that the query or the opened runs came from. No export replaces one.
	Inputs []string
	// ExactCSV turns off the escaping of formulas in exported CSV.
	ExactCSV bool
	// Version is the program's, for reports.
	Version string
}

// Workbench is the explorer's back end.
type Workbench struct {
	config  Config
	history *history
	// drafts counts the drafts that this process has named.
	drafts atomic.Int64
	// scale is that of the sources' TPC-H tables, if they have any.
	scale atomic.Pointer[float64]

	// The last of engines has sources open. The earlier ones had those for which a tuning's copies now stand in.
	// All three are guarded by mu.
	engines                   []*engine.Engine
	sources, addedSinceTuning []string
	copies                    safefile.Scratch
	held                      []heldCopy

	// closing is cancelled by Close, which then waits on working for the calls in progress.
	closing  context.Context
	stopWork context.CancelFunc
	mu       sync.Mutex
	working  sync.WaitGroup
}

var _ ui.Workbench = (*Workbench)(nil)

// New makes a workbench without sources.
func New(ctx context.Context, config Config) (*Workbench, error) {
	e, err := engine.Open(ctx, config.Engine)
	if err != nil {
		return nil, err
	}
	w := &Workbench{config: config, engines: []*engine.Engine{e}, history: newHistory(config.StateDir)}
	w.closing, w.stopWork = context.WithCancel(context.WithoutCancel(ctx))
	return w, nil
}

// Close cancels whatever still runs, and waits for it.
func (w *Workbench) Close() (err error) {
	w.mu.Lock()
	w.stopWork()
	w.mu.Unlock()
	w.copies.Remove() // After a signal, the program may end before the work does.
	w.working.Wait()
	for _, e := range w.engines {
		err = errors.Join(err, e.Close())
	}
	return err
}

// begin gives a context that also ends with the workbench, and a function to call once when the work is over.
func (w *Workbench) begin(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closing.Err() != nil {
		cancel()
		return ctx, func() {}
	}
	w.working.Add(1)
	stop := context.AfterFunc(w.closing, cancel)
	return ctx, func() {
		stop()
		cancel()
		w.working.Done()
	}
}

// AddSource opens one more source.
func (w *Workbench) AddSource(ctx context.Context, arg string, progress func(done, total int64)) error {
	ctx, end := w.begin(ctx)
	defer end()
	if err := w.engine().AddSource(ctx, arg, progress); err != nil {
		return err
	}
	w.noteSource(arg)
	if scale, found := TPCHScale(ctx, w.engine()); found {
		w.scale.Store(&scale)
	}
	return nil
}

// Tables lists the tables of all sources.
func (w *Workbench) Tables(ctx context.Context, settings ui.Settings) ([]ui.Table, error) {
	ctx, end := w.begin(ctx)
	defer end()
	return Tables(ctx, w.engine(), w.engineSettings(settings), explorerCountTime)
}

var tokenKinds = map[parse.Kind]ui.TokenKind{
	parse.Keyword: ui.TokenKeyword, parse.String: ui.TokenString, parse.Number: ui.TokenNumber,
	parse.Comment: ui.TokenComment, parse.Operator: ui.TokenOperator,
}

// Tokens splits SQL for highlighting.
func (w *Workbench) Tokens(sql string) []ui.Token {
	scanned := parse.Tokens(sql)
	tokens := make([]ui.Token, len(scanned))
	for i, token := range scanned {
		tokens[i] = ui.Token{Start: token.Start, End: token.End, Kind: tokenKinds[token.Kind]}
	}
	return tokens
}

// Parameters lists the names of a query's parameters.
func (w *Workbench) Parameters(sql string) []string { return w.engine().Parameters(sql) }

// Explain plans a query.
func (w *Workbench) Explain(ctx context.Context, query ui.Query, settings ui.Settings) (*record.Run, error) {
	ctx, end := w.begin(ctx)
	defer end()
	request, _ := w.request(query, settings)
	run, err := w.engine().Explain(ctx, request)
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		return failure.Record, nil
	}
	return run, err
}

// CompareRuns sets two saved runs side by side.
func (w *Workbench) CompareRuns(left, right *record.Run) *record.Comparison {
	return record.Compare([]*record.Run{left}, []*record.Run{right})
}

func (w *Workbench) request(query ui.Query, settings ui.Settings) (request engine.Query, onlyPlan bool) {
	sql, explain, analyze := StripExplain(query.SQL)
	request = engine.Query{SQL: sql, Label: query.Label}
	request.Settings = SettingsFor(query, w.engine(), w.engineSettings(settings))
	return request, explain && !analyze
}

// StripExplain blanks out a leading EXPLAIN [ANALYZE], so that offsets in the query stay valid.
func StripExplain(sql string) (query string, explain, analyze bool) {
	rest, explain, analyze := parse.StripExplain(sql)
	blanks := []byte(sql[:len(sql)-len(rest)])
	for i, c := range blanks {
		if c != '\n' {
			blanks[i] = ' '
		}
	}
	return string(blanks) + rest, explain, analyze
}
