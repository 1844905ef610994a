package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
	"github.com/daftui/daftui/ui"
)

type benchFlags struct {
	engineFlags
	queries      []int
	repeat       int
	budget       time.Duration
	peer, format string
}

func (a *app) benchCommand() *cobra.Command {
	flags := benchFlags{queries: workbench.AllTPCHQueries(), format: formatTable}
	command := &cobra.Command{
		Use:   "bench [SOURCE...]",
		Short: "Time the TPC-H queries with static and adaptive planning",
		Long: `Time the TPC-H queries with static and with adaptive planning, and check that their rows
agree. Each source that holds all eight tables is measured by itself; the default is tpch:1.
Both modes are always run, so there is no --mode.
The timings are not comparable to official TPC results.`,
		Example: `  daftui tpch bench tpch:1 --queries 1-10,18
  daftui tpch bench tpch:0.1 tpch-sqlite:0.1 --memory-limit 32MiB
  daftui tpch bench sf1 --peer duckdb --format markdown`,
		RunE: func(command *cobra.Command, sources []string) error {
			return a.bench(command.Context(), &flags, sources)
		},
	}
	command.Flags().Var(&checked{kind: "LIST", accept: func(text string) (err error) {
		flags.queries, err = parseQueryList(text)
		return err
	}}, "queries", "numbers and ranges, such as 1-10,18 (default all)")
	raceFlags(command, &flags.repeat, &flags.budget, workbench.DefaultSuiteBudget)
	choiceFlag(command, &flags.peer, "peer", "also time this program from PATH", "duckdb")
	choiceFlag(command, &flags.format, "format", "the report as", formatTable, export.JSON, ui.HTML, ui.Markdown)
	flags.register(command)
	alwaysRefuse(command, "mode", "here, because both modes are run")
	return command
}

func parseQueryList(text string) (numbers []int, err error) {
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, errFirst := parseQueryNumber(from)
		last, errLast := parseQueryNumber(to)
		if errFirst != nil || errLast != nil || first > last {
			return nil, fmt.Errorf("%q is no query from 1 to %d, nor a rising range of them", item, tpch.QueryCount)
		}
		for n := first; n <= last; n++ {
			if !slices.Contains(numbers, n) {
				numbers = append(numbers, n)
			}
		}
	}
	return numbers, nil
}

func (a *app) bench(ctx context.Context, flags *benchFlags, sources []string) (err error) {
	if err := flags.finish(sources); err != nil {
		return err
	}
	if flags.options.Address == record.EngineSQLite {
		return usagef("%w", workbench.ErrSuiteOnSQLite)
	}
	if len(flags.settings.Params) > 0 {
		return usagef("--param does nothing here: the TPC-H queries have no parameters")
	}
	bench := workbench.Bench{
		Queries: flags.queries, Repeat: flags.repeat, Settings: flags.settings.Engine, Version: version(),
		Budget: flags.budget, Progress: a.showSuiteProgress,
	}
	if flags.peer != "" {
		if flags.options.Address != record.EngineLocal {
			return usagef("--peer runs on this machine, so it needs --engine local")
		}
		if bench.Peer, err = workbench.FindDuckDB(ctx); err != nil {
			return err
		}
	}
	if len(sources) == 0 {
		sources = []string{workbench.GeneratedSource(tpch.FormatParquet, 1)}
	}
	sets, closeAll, err := a.openDataSets(ctx, flags.options, sources)
	defer closeAll()
	if err != nil {
		return err
	}
	suite, err := bench.Run(ctx, sets)
	if suite == nil {
		return err
	}
	a.messages.ClearProgress()
	written := interruptibly(ctx, func() error { return a.writeSuite(suite, flags.format) })
	return errors.Join(err, written, suiteFaults(suite))
}

// openDataSets makes a data set of each source that has all eight tables, and one of the other sources together.
func (a *app) openDataSets(
	ctx context.Context, options engine.Options, sources []string,
) (sets []workbench.DataSet, closeAll func(), err error) {
	var engines []*engine.Engine
	closeAll = func() {
		for _, e := range engines {
			_ = e.Close()
		}
	}
	add := func(sources ...string) error {
		e, err := a.openEngine(ctx, options, sources)
		if err != nil {
			return err
		}
		engines = append(engines, e)
		set, err := workbench.FindDataSet(ctx, e)
		if err == nil {
			sets = append(sets, set)
		}
		return err
	}
	var partial []string
	for _, source := range sources {
		if err = add(source); err != nil {
			partial = append(partial, source)
		}
	}
	if len(partial) > 0 {
		err = add(partial...)
	}
	return sets, closeAll, err
}

func (a *app) showSuiteProgress(suite *record.Suite) {
	var done, total int64
	var label string
	for _, set := range suite.Sets {
		for _, query := range set.Queries {
			if total++; query.Status == record.Running {
				done, label = total-1, query.Label+" on "+set.Name
			}
		}
	}
	if label != "" {
		a.messages.Progress(label, done, total)
	}
}

func (a *app) writeSuite(suite *record.Suite, format string) error {
	switch format {
	case export.JSON:
		return suite.Write(textOut())
	case ui.HTML, ui.Markdown:
		return workbench.Report(os.Stdout, format).Suite(suite)
	}
	return a.out.Suite(suite)
}

// suiteFaults names the queries that failed or whose answers differ. A peer's own failure is only reported.
func suiteFaults(suite *record.Suite) error {
	var faults []string
	for _, set := range suite.Sets {
		for _, query := range set.Queries {
			switch where := query.Label + " on " + set.Name; {
			case query.Status == record.Failed:
				faults = append(faults, where+" failed: "+query.Error)
			case query.Comparison != nil && query.Comparison.Rows == record.Differ:
				faults = append(faults, where+" gave different rows in the two modes")
			case query.Peer != nil && query.Peer.Rows == record.Differ:
				faults = append(faults, where+" gave other rows than "+suite.Peer)
			}
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}
