package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
	"github.com/daftui/daftui/ui"
)

var queryFlagNames = []string{"query", "file", "tpch"}

// queryFlags say which query to run, and how.
type queryFlags struct {
	engineFlags
	command   *cobra.Command
	sql, file string
	tpch      int
}

func (f *queryFlags) register(command *cobra.Command) {
	f.command = command
	command.Flags().StringVarP(&f.sql, "query", "q", "", "the query's `SQL`")
	command.Flags().StringVarP(&f.file, "file", "f", "", "read the query from `FILE`; - is stdin")
	countFlag(command, &f.tpch, "tpch", "TPC-H query N, from 1 to 22; without sources, on "+demoSource(), func() error {
		_, err := tpch.Query(f.tpch, 1)
		return err
	})
}

func demoSource() string {
	return workbench.GeneratedSource(tpch.FormatParquet, workbench.DemoScale)
}

// given counts the ways in which a query was named.
func (f *queryFlags) given() (count int) {
	for _, name := range queryFlagNames {
		if f.command.Flags().Changed(name) {
			count++
		}
	}
	return count
}

func (f *queryFlags) check(sources []string) error {
	switch {
	case f.given() > 1:
		return usagef("give only one of -q, -f and --tpch")
	case f.given() == 1:
		return f.finish(sources)
	}
	for _, source := range sources {
		if strings.EqualFold(filepath.Ext(source), ".sql") {
			return usagef("no query was given; to run that file, put -f before %s", source)
		}
		if _, err := os.Stat(source); err != nil && strings.ContainsAny(source, " \n") {
			return usagef("no query was given; put -q before the SQL")
		}
	}
	return usagef("no query was given; use -q SQL, -f FILE or --tpch N")
}

// text reads the query. It calls scale only for a TPC-H query whose text depends on it.
func (f *queryFlags) text(ctx context.Context, scale func() float64) (query ui.Query, err error) {
	if f.tpch > 0 {
		return workbench.TPCHQuery(f.tpch, scale)
	}
	content, path := []byte(f.sql), ""
	if f.file != "" {
		read := func() ([]byte, error) { return readQueryFile(f.file) }
		if content, err = workbench.Interruptible(ctx, read); err != nil {
			return query, fmt.Errorf("cannot read the query: %w", err)
		}
		if f.file != "-" {
			path, query.Label = f.file, filepath.Base(f.file)
		}
	}
	query.SQL, err = parse.Decode(content, path)
	return query, err
}

// readQueryFile reads stdin for the path "-".
func readQueryFile(path string) (content []byte, err error) {
	input := os.Stdin
	if path != "-" {
		if input, err = os.Open(path); err != nil {
			return nil, err
		}
		defer input.Close()
	}
	// UTF-16 takes two bytes for an ASCII character, and two for its mark.
	const most = 2*parse.MaxBytes + 2
	if content, err = io.ReadAll(io.LimitReader(input, most+1)); len(content) > most {
		return nil, fmt.Errorf("it is too large; the limit is %d MiB", parse.MaxBytes>>20)
	}
	return content, err
}

// inputs lists the file that the query is read from, if there is one.
func (f *queryFlags) inputs() []string {
	switch f.file {
	case "":
		return nil
	case "-":
		return []string{"/dev/stdin"}
	}
	return []string{f.file}
}

// session is an engine with the query to put to it.
type session struct {
	*engine.Engine
	query engine.Query
	// explain and analyze say that the text began with EXPLAIN or EXPLAIN ANALYZE, which query.SQL leaves out.
	explain, analyze bool
	// started is the query's result, from the moment that planning ends.
	started atomic.Pointer[engine.Result]
}

func (s *session) start(ctx context.Context) (*engine.Result, error) {
	result, err := s.Run(ctx, s.query)
	s.started.Store(result)
	return result, err
}

// interruptedRecord gives the record of a query that has not stopped although ctx has ended.
func (s *session) interruptedRecord(ctx context.Context, began time.Time) *record.Run {
	result := s.started.Load()
	if result == nil {
		// Planning has not ended. With an ended context, Run gives the record of a cancelled query at once.
		_, err := s.Run(ctx, s.query)
		failure, _ := errors.AsType[*engine.Error](err)
		failure.Record.StartedAt, failure.Record.Seconds = new(began.UTC()), new(time.Since(began).Seconds())
		return failure.Record
	}
	run := result.Record()
	if run.Status == record.Running {
		run.Status = record.Cancelled
	}
	for i := range run.Stages {
		if run.Stages[i].Status == record.Running {
			run.Stages[i].Status = record.Cancelled
		}
	}
	return run
}

func (a *app) openSession(ctx context.Context, flags *queryFlags, sources []string) (*session, error) {
	if err := flags.check(sources); err != nil {
		return nil, err
	}
	if len(sources) == 0 && flags.tpch > 0 {
		sources = []string{demoSource()}
	}
	e, err := a.openEngine(ctx, flags.options, sources)
	if err != nil {
		return nil, err
	}
	text, err := flags.text(ctx, func() float64 { return scaleOf(ctx, e) })
	if err == nil && len(flags.settings.Params) > 0 {
		err = refuseOtherParams(flags.settings.Params, e.Parameters(text.SQL))
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	settings := workbench.SettingsFor(text, e, flags.settings.Engine)
	s := &session{Engine: e, query: engine.Query{Label: text.Label, Settings: settings}}
	s.query.SQL, s.explain, s.analyze = workbench.StripExplain(text.SQL)
	return s, nil
}

// scaleOf gives 1 if there are no TPC-H tables. The query then fails, and names the table that is missing.
func scaleOf(ctx context.Context, e *engine.Engine) float64 {
	if scale, found := workbench.TPCHScale(ctx, e); found {
		return scale
	}
	return 1
}

func (a *app) openEngine(ctx context.Context, options engine.Options, sources []string) (*engine.Engine, error) {
	e, err := engine.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer a.messages.ClearProgress()
	for _, source := range sources {
		progress := func(done, total int64) { a.messages.Progress("generating "+source, done, total) }
		if err := e.AddSource(ctx, source, progress); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	return e, nil
}
