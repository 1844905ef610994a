package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
	"github.com/daftui/daftui/ui"
)

// The values of --peer.
const (
	peerDuckDB = "duckdb"
	peerSQLite = "sqlite"
	peerNone   = "none"
)

type benchFlags struct {
	engineFlags
	bench        workbench.Bench
	processes    bool
	peer, format string
}

func (f *benchFlags) register(command *cobra.Command, peerUsage string, peers ...string) {
	f.format = formatTable
	raceFlags(command, &f.bench.Repeat, &f.bench.Budget, workbench.DefaultSuiteBudget)
	choiceFlag(command, &f.peer, "peer", peerUsage, peers...)
	command.Flags().BoolVar(&f.processes, "processes", false, "time whole processes, as is done beside a peer")
	choiceFlag(command, &f.format, "format", "the report as", formatTable, export.JSON, ui.HTML, ui.Markdown)
	f.engineFlags.register(command)
	alwaysRefuse(command, "mode", "here, because both modes are run")
}

func (a *app) benchCommand() *cobra.Command {
	var flags benchFlags
	command := &cobra.Command{
		Use:   "bench [SOURCE...] --queries DIR",
		Short: "Time a folder of queries in both modes, beside DuckDB",
		Long: `Time each .sql file of a folder with static and with adaptive planning, and on DuckDB if that is
on PATH, and check that their rows agree. Beside a peer, whole processes are timed.

` + sourcesHelp,
		Example: `  daftui bench data --queries reports
  daftui bench app.db --queries reports --peer sqlite --format markdown
  daftui bench data --queries reports --peer none --budget 10s`,
		RunE: func(command *cobra.Command, sources []string) error {
			return a.benchFolder(command.Context(), &flags, sources)
		},
	}
	command.Flags().StringVar(&flags.bench.Folder, "queries", "", "the `DIR` of .sql files")
	flags.register(command, "the engine to time too (default duckdb, if it is on PATH)", peerDuckDB, peerSQLite, peerNone)
	return command
}

func (a *app) tpchBenchCommand() *cobra.Command {
	flags := benchFlags{bench: workbench.Bench{Numbers: workbench.AllTPCHQueries()}}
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
			return a.benchTPCH(command.Context(), &flags, sources)
		},
	}
	command.Flags().Var(&checked{kind: "LIST", accept: func(text string) (err error) {
		flags.bench.Numbers, err = parseQueryList(text)
		return err
	}}, "queries", "numbers and ranges, such as 1-10,18 (default all)")
	flags.register(command, "also time this program from PATH", peerDuckDB)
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
			return nil, fmt.Errorf("%q is no query from 1 to %d, nor a rising range of them; "+
				"`daftui bench` takes a folder of queries", item, tpch.QueryCount)
		}
		for n := first; n <= last; n++ {
			if !slices.Contains(numbers, n) {
				numbers = append(numbers, n)
			}
		}
	}
	return numbers, nil
}

// finish checks the flags, and completes the bench.
func (f *benchFlags) finish(ctx context.Context, sources []string) (err error) {
	if err := f.engineFlags.finish(sources); err != nil {
		return err
	}
	f.bench.Settings, f.bench.Version = f.settings.Engine, version()
	switch {
	case f.options.Address == record.EngineSQLite:
		return usagef("%w", workbench.ErrSuiteOnSQLite)
	case !f.processes && (f.peer == "" || f.peer == peerNone):
		return nil
	case f.options.Address != record.EngineLocal:
		return usagef("--peer and --processes run on this machine, so they need --engine local")
	case f.bench.Budget > 0:
		return usagef("--budget does nothing for whole processes, which are timed --repeat times")
	}
	if f.bench.Program, err = os.Executable(); err != nil {
		return err
	}
	switch f.peer {
	case peerSQLite:
		f.bench.Peer = workbench.SQLite{Program: f.bench.Program}
	case peerDuckDB:
		f.bench.Peer, err = workbench.FindDuckDB(ctx)
	}
	return err
}

func (a *app) benchFolder(ctx context.Context, flags *benchFlags, sources []string) error {
	if flags.bench.Folder == "" {
		return usagef("give a folder of .sql files with --queries DIR; `daftui tpch bench` times the TPC-H queries")
	}
	peerIsOpen := flags.peer == "" && flags.options.Address == record.EngineLocal && flags.bench.Budget == 0
	if _, err := exec.LookPath(peerDuckDB); err == nil && peerIsOpen {
		flags.peer = peerDuckDB
	}
	if err := flags.finish(ctx, sources); err != nil {
		return err
	}
	files, err := readQueries(flags.bench.Folder)
	if err == nil {
		err = refuseUnusedParams(flags.settings.Params, files)
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		if file.Err != nil {
			return fmt.Errorf("%s: %w", file.File, file.Err)
		}
		query := ui.Query{SQL: file.SQL, Label: strings.TrimSuffix(file.Name, filepath.Ext(file.Name))}
		if comment, opensWithOne := strings.CutPrefix(strings.TrimSpace(redact.SQL(file.SQL)), "--"); opensWithOne {
			title, _, _ := strings.Cut(comment, "\n")
			query.Title = strings.TrimSpace(title)
		}
		flags.bench.Queries = append(flags.bench.Queries, query)
	}
	e, err := a.openEngine(ctx, flags.options, sources)
	if err != nil {
		return err
	}
	defer e.Close()
	data, err := workbench.NewDataSet(ctx, e, sources...)
	if err != nil {
		return err
	}
	return a.runBench(ctx, flags, []workbench.DataSet{data})
}

func (a *app) benchTPCH(ctx context.Context, flags *benchFlags, sources []string) error {
	if err := flags.finish(ctx, sources); err != nil {
		return err
	}
	if len(flags.settings.Params) > 0 {
		return usagef("--param does nothing here: the TPC-H queries have no parameters")
	}
	if len(sources) == 0 {
		sources = []string{workbench.GeneratedSource(tpch.FormatParquet, 1)}
	}
	sets, closeAll, err := a.openDataSets(ctx, flags.options, sources)
	defer closeAll()
	if err != nil {
		return err
	}
	return a.runBench(ctx, flags, sets)
}

func (a *app) runBench(ctx context.Context, flags *benchFlags, sets []workbench.DataSet) error {
	flags.bench.Progress = a.showSuiteProgress
	suite, err := flags.bench.Run(ctx, sets)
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
		set, err := workbench.FindDataSet(ctx, e, sources...)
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
