package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

type tuneFlags struct {
	queryFlags
	budget       time.Duration
	repeat       int
	only         []string
	keep, format string
}

func (a *app) tuneCommand() *cobra.Command {
	flags := tuneFlags{budget: workbench.DefaultTuneBudget, format: formatTable}
	command := &cobra.Command{
		Use:   "tune [SOURCE...] (-q SQL | -f FILE | --tpch N)",
		Short: "Try what might make a query faster, and measure each gain",
		Long: `Try other join orders, other memory limits, and the changes that the findings propose: a
condition, an index, or a table that is sorted, partitioned, compacted or in Parquet. Each is
timed by turns with the query as it is, and a winner is confirmed on fresh runs. Sources are
never changed: changes to the data are made on private copies, which are removed unless --keep
is given.

` + sourcesHelp,
		Example: `  daftui tune shop/ -f slow.sql
  daftui tune app.db -f search.sql --only index --keep copies
  daftui tune tpch:1 --tpch 9 --only join_order --budget 20s --format json`,
		RunE: func(command *cobra.Command, sources []string) error {
			return a.tune(command.Context(), &flags, sources)
		},
	}
	flags.register(command)
	command.Flags().Var(setting.DurationOf(&flags.budget), "budget", "the most time that the tuning may take")
	countFlag(command, &flags.repeat, "repeat", "give each verdict after exactly N rounds", nil)
	command.Flags().StringSliceVar(&flags.only, "only", nil,
		"try only changes of this `KIND`; may be repeated: "+setting.OrList(record.ExperimentKinds()))
	completeWords(command, "only", record.ExperimentKinds())
	command.Flags().StringVar(&flags.keep, "keep", "", "keep the copies, each in a new folder inside `DIR`")
	_ = command.MarkFlagDirname("keep")
	choiceFlag(command, &flags.format, "format", "the report as", formatTable, export.JSON, ui.Markdown, ui.HTML)
	flags.engineFlags.register(command)
	return command
}

// queryArgs names the query as the user did, if that can be done again.
func (f *queryFlags) queryArgs() []string {
	if f.tpch > 0 {
		return []string{"--tpch", strconv.Itoa(f.tpch)}
	}
	if info, err := os.Stat(f.file); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(f.file, "/dev/") {
		return []string{"-f", f.file}
	}
	return nil
}

func (f *tuneFlags) checkKinds() error {
	for i, kind := range f.only {
		f.only[i] = strings.ReplaceAll(strings.ToLower(kind), "-", "_")
		if !slices.Contains(record.ExperimentKinds(), f.only[i]) {
			return usagef("--only: choose %s, not %q", setting.OrList(record.ExperimentKinds()), kind)
		}
	}
	if strings.HasPrefix(f.options.Address, "sc://") {
		return usagef("tune runs on this machine; to time a change on Spark, use `daftui compare --vs`")
	}
	return nil
}

func (a *app) tune(ctx context.Context, flags *tuneFlags, sources []string) error {
	if err := flags.checkKinds(); err != nil {
		return err
	}
	if len(sources) == 0 && flags.tpch > 0 {
		sources = []string{demoSource()}
	}
	s, err := a.openSession(ctx, &flags.queryFlags, sources)
	if err != nil {
		return err
	}
	defer s.Close()
	if s.explain {
		return usagef("tune runs the query; leave out EXPLAIN")
	}
	if err := prepareKeep(ctx, s, flags.keep); err != nil {
		return err
	}
	scratch := &safefile.Scratch{Parent: cmp.Or(flags.keep, flags.settings.SpillDir, machine.SpillDir())}
	defer scratch.Remove()
	var shown int64
	var latest atomic.Pointer[ui.Tuning]
	tuner := workbench.Tuner{
		Engine: s.Engine, Sources: sources, Query: s.query, QueryArgs: flags.queryArgs(),
		Budget: flags.budget, Repeat: flags.repeat, Scope: ui.TuneScope{Kinds: flags.only},
		Scratch: scratch, Keep: flags.keep,
		Progress: func(t ui.Tuning) {
			latest.Store(&t)
			done, total := t.Progress()
			shown = max(shown, done)
			a.messages.Progress(t.Trying, shown, total)
		},
	}
	tuning, err := workbench.Interruptible(ctx, func() (*ui.Tuning, error) {
		a.messages.Progress("the query as it is", 0, 1)
		return tuner.Run(ctx)
	})
	if tuning = cmp.Or(tuning, latest.Load()); tuning == nil {
		return err
	}
	scratch.Remove() // The reader of stdout may take its time.
	return cmp.Or(interruptibly(ctx, func() error {
		a.messages.ClearProgress()
		a.warn(tuning.Baseline.Run.Warnings...)
		return a.writeTuning(tuning.Tuning, flags.format)
	}), err)
}

// prepareKeep fails now, and not after the first copy is made, if copies cannot be kept in a folder.
func prepareKeep(ctx context.Context, s *session, folder string) error {
	if folder == "" {
		return nil
	}
	if _, err := s.Explain(ctx, s.query); err != nil { // Planning shows which files the SQL itself names.
		return err
	}
	if err := workbench.CheckKeep(s.Engine, folder); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return fmt.Errorf("--keep: %w", err)
	}
	return nil
}

func (a *app) writeTuning(t *record.Tuning, format string) error {
	switch format {
	case export.JSON:
		return t.Write(textOut())
	case ui.HTML, ui.Markdown:
		return workbench.Report(textOut(), format).Tuning(t)
	}
	return a.out.Tuning(t)
}
