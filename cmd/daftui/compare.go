package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

func (a *app) compareCommand() *cobra.Command {
	var flags queryFlags
	format, repeat := formatTable, 0
	command := &cobra.Command{
		Use:   "compare ([SOURCE...] (-q SQL | -f FILE | --tpch N) | RUN RUN)",
		Short: "Set static planning beside adaptive, or two saved runs side by side",
		Long: `Run a query with static and with adaptive planning by turns, or take two saved runs. Print
their times, whether their rows agree, how their plans differ, and the decisions behind that.
Both modes are always run, so there is no --mode. SQLite has no modes, so with --engine sqlite
it is set beside the local engine.

` + sourcesHelp + "\n\n" + runsHelp,
		Example: `  daftui compare tpch:1 --tpch 8
  daftui compare app.db -f slow.sql --repeat 9 --format markdown
  daftui compare before.json after.json`,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case flags.given() > 0:
				return a.compareModes(command.Context(), &flags, args, repeat, format)
			case len(args) != 2:
				return usagef("give a query with -q, -f or --tpch, or two saved runs")
			}
			if err := refuseOtherFlags(command, "for saved runs, which are not run again", "format"); err != nil {
				return err
			}
			return interruptibly(command.Context(), func() error {
				runs, _, err := loadRuns(args)
				if err != nil {
					return err
				}
				return a.writeComparison(record.Compare(runs[:1], runs[1:]), format)
			})
		},
	}
	flags.register(command)
	repeatFlag(command, &repeat)
	choiceFlag(command, &format, "format", "the report as", formatTable, export.JSON, ui.HTML, ui.Markdown)
	flags.engineFlags.register(command)
	alwaysRefuse(command, "mode", "here, because both modes are run")
	return command
}

func (a *app) compareModes(ctx context.Context, flags *queryFlags, sources []string, repeat int, format string) error {
	s, err := a.openSession(ctx, flags, sources)
	if err != nil {
		return err
	}
	defer s.Close()
	if s.explain {
		return usagef("compare runs the query; leave out EXPLAIN")
	}
	return interruptibly(ctx, func() error { return a.printModes(ctx, s, repeat, format) })
}

func (a *app) printModes(ctx context.Context, s *session, repeat int, format string) error {
	sides, byTurns := "modes", "static and adaptive by turns"
	if s.Name() == record.EngineSQLite {
		sides, byTurns = "engines", "SQLite and the local engine by turns"
	}
	baseline, candidate := workbench.Modes(s.Engine, s.query)
	race := workbench.Race{Repeat: repeat, Progress: func(done, total int) {
		a.messages.Progress(byTurns, int64(done), int64(total))
	}}
	comparison, err := race.Run(ctx, baseline, candidate)
	if err != nil {
		return err
	}
	a.messages.ClearProgress()
	a.warn(comparison.Candidate.Run.Warnings...)
	if err := a.writeComparison(comparison, format); err != nil || comparison.Rows != record.Differ {
		return err
	}
	return errors.New("the two " + sides + " gave different rows; unless the query leaves its rows open " +
		"(LIMIT without a full ORDER BY, random(), now()), please report it")
}

func (a *app) writeComparison(comparison *record.Comparison, format string) error {
	switch format {
	case export.JSON:
		return comparison.Write(textOut())
	case ui.HTML, ui.Markdown:
		return workbench.Report(os.Stdout, format).Comparison(comparison)
	}
	return a.out.Comparison(comparison)
}
