package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/tpch"
	"github.com/daftui/daftui/ui"
)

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
	for _, name := range []string{"query", "file", "tpch"} {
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

// text reads the query. Only some TPC-H queries call scale.
func (f *queryFlags) text(ctx context.Context, scale func() float64) (ui.Query, error) {
	switch {
	case f.tpch > 0:
		return workbench.TPCHQuery(f.tpch, scale)
	case !f.command.Flags().Changed("file"):
		return ui.Query{SQL: parse.Decode([]byte(f.sql))}, nil
	}
	input, label := os.Stdin, ""
	if f.file != "-" {
		file, err := os.Open(f.file)
		if err != nil {
			return ui.Query{}, fmt.Errorf("cannot read the query: %w", err)
		}
		defer file.Close()
		input, label = file, filepath.Base(f.file)
	}
	// UTF-16 takes two bytes for a character. The parser refuses what is too long, and never sees a cut text as whole.
	const most = 2*parse.MaxBytes + 16
	var text []byte
	read := make(chan error, 1)
	go func() { // A read of stdin cannot be interrupted, only abandoned.
		var err error
		text, err = io.ReadAll(io.LimitReader(input, most))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return ui.Query{}, ctx.Err()
	case err := <-read:
		if err != nil {
			return ui.Query{}, fmt.Errorf("cannot read the query: %w", err)
		}
	}
	return ui.Query{SQL: parse.Decode(text), Label: label}, nil
}

// session is an engine with the query to put to it.
type session struct {
	*engine.Engine
	query engine.Query
	// explain and analyze say what stood before the query, and has been taken off.
	explain, analyze bool
}

func (a *app) openSession(ctx context.Context, flags *queryFlags, sources []string) (*session, error) {
	if err := flags.check(sources); err != nil {
		return nil, err
	}
	a.warn(flags.idle()...)
	if len(sources) == 0 && flags.tpch > 0 {
		sources = []string{demoSource()}
	}
	e, err := a.openEngine(ctx, flags.options, sources)
	if err != nil {
		return nil, err
	}
	text, err := flags.text(ctx, func() float64 { return scaleOf(ctx, e) })
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	s := &session{Engine: e, query: engine.Query{Label: text.Label, Settings: flags.settings.Engine}}
	s.query.SQL, s.explain, s.analyze = workbench.StripExplain(text.SQL)
	return s, nil
}

// scaleOf falls back on 1 where there are no TPC-H tables: the query will then say which it misses.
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
