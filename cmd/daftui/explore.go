package main

import (
	"context"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// demoQuery is the TPC-H query that the explorer shows when it is given nothing.
const demoQuery = 5

func (a *app) exploreCommand() *cobra.Command {
	var flags queryFlags
	var escapeFormulas bool
	command := &cobra.Command{
		Use:   "daftui [SOURCE...] [-q SQL | -f FILE | --tpch N]",
		Short: "Explore and run SQL query plans over Parquet, CSV, JSON and SQLite",
		Long: `daftui shows what a SQL query will do, where its time and memory went, and what adaptive
planning changed. Without a command it opens the explorer; with no arguments at all, on TPC-H Q5.

` + sourcesHelp,
		Example: `  daftui
  daftui app.db events=logs/
  daftui tpch:1 --tpch 9 --memory-limit 64MiB
  daftui run sales.parquet -q 'SELECT count(*) FROM sales'`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, sources []string) error {
			options, err := a.explorerOptions(command, &flags, sources)
			if err != nil {
				return err
			}
			config := workbench.Config{Inputs: flags.inputs(), ExactCSV: !escapeFormulas}
			return a.explore(command, &flags.engineFlags, options, config)
		},
	}
	flags.register(command)
	flags.engineFlags.register(command)
	command.Flags().BoolVar(&escapeFormulas, "escape-formulas", true,
		"in exported CSV, put ' before cells that a spreadsheet would execute")
	return command
}

func (a *app) explorerOptions(
	command *cobra.Command, flags *queryFlags, sources []string,
) (options ui.Options, err error) {
	if err := mistypedCommand(command, sources); err != nil {
		return options, err
	}
	if !isTerminal(os.Stdout) {
		return options, usagef("the explorer needs a terminal; " +
			"use `daftui run` for a query's rows, or `daftui explain` for its plan")
	}
	if flags.given() > 1 {
		return options, flags.check(sources)
	}
	if err := flags.finish(sources); err != nil {
		return options, err
	}
	if len(sources) == 0 && flags.given() == 0 {
		flags.tpch = demoQuery
	}
	if len(sources) == 0 && flags.tpch > 0 {
		sources = []string{demoSource()}
	}
	options.Sources = sources
	options.Query, err = flags.text(command.Context(), func() float64 {
		return a.scaleOfSources(command.Context(), flags, sources)
	})
	return options, err
}

func mistypedCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || strings.ContainsAny(args[0], "./:=*") {
		return nil
	}
	if _, err := os.Stat(args[0]); err == nil {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return usagef("%q is neither a command nor a file; did you mean `daftui %s`?", args[0], near[0])
	}
	return usagef("%q is neither a command nor a file", args[0])
}

// scaleOfSources gives the scale factor of the sources' TPC-H tables. The explorer reports a source that fails.
func (a *app) scaleOfSources(ctx context.Context, flags *queryFlags, sources []string) float64 {
	e, err := a.openEngine(ctx, flags.options, sources)
	if err != nil {
		return 1
	}
	defer e.Close()
	return scaleOf(ctx, e)
}

// explore completes the config, and shows the explorer.
func (a *app) explore(command *cobra.Command, flags *engineFlags, options ui.Options, config workbench.Config) error {
	config.Engine, config.Version = flags.options, version()
	// With a processor to spare, a key never waits for Go's scheduler to preempt a worker.
	config.Cores = runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(config.Cores + 1)
	// A user without a home folder can still explore.
	if dir, err := machine.StateDir(); err == nil {
		config.StateDir = dir
	}
	if dir, err := machine.ConfigDir(); err == nil {
		config.ConfigDir = dir
	}
	bench, err := workbench.New(command.Context(), config)
	if err != nil {
		return err
	}
	defer func() { _ = interruptibly(command.Context(), bench.Close) }()
	stored, err := bench.LoadSettings()
	if err != nil {
		a.warn(err.Error())
	}
	if options.Settings, err = flags.over(command, stored); err != nil {
		return err
	}
	options.OnSQLite = flags.options.Address == record.EngineSQLite
	err = ui.Run(command.Context(), bench, options)
	if interrupted := command.Context().Err(); interrupted != nil {
		return interrupted
	}
	return err
}
