package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

const (
	mostExamples    = 1000
	longestSideName = 32
)

// compareFlags are those of compare.
type compareFlags struct {
	queryFlags
	race       workbench.Race
	vs, format string
}

func (a *app) compareCommand() *cobra.Command {
	flags := compareFlags{format: formatTable, race: workbench.Race{FindDifference: true}}
	command := &cobra.Command{
		Use:   "compare ([SOURCE...] QUERY [QUERY | --vs ARGS] | RUN RUN)",
		Short: "Set two queries, settings, sources, engines or saved runs side by side",
		Long: `Run two variants by turns until it is clear which is faster. Print the verdict with its interval,
which rows differ, and the differences in the SQL, in the time of each CTE and in the plans.

Each QUERY is -q SQL, -f FILE or --tpch N. With --vs, the query is set beside itself with ARGS
added: flags, or NAME=PATH to replace a source. One query alone is run with static and with
adaptive planning; with --engine sqlite, on SQLite and on the local engine.

` + sourcesHelp + "\n\n" + runsHelp,
		Example: `  daftui compare app.db -f before.sql -f after.sql
  daftui compare data -f slow.sql --vs '--memory-limit 256MiB'
  daftui compare data -f slow.sql --vs orders=sorted.parquet --format markdown
  daftui compare tpch:1 --tpch 8
  daftui compare before.json after.json`,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case flags.given() > 0:
				return a.compareVariants(command.Context(), &flags, args)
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
				return a.writeComparison(record.Compare(runs[:1], runs[1:]), flags.format)
			})
		},
	}
	flags.register(command)
	command.Flags().StringVar(&flags.vs, "vs", "", "compare with the same and these `ARGS`: flags, or NAME=PATH")
	raceFlags(command, &flags.race.Repeat, &flags.race.Budget, workbench.DefaultBudget)
	command.Flags().Var(&checked{kind: "N", accept: func(text string) (err error) {
		if flags.race.Examples, err = strconv.Atoi(text); err != nil || flags.race.Examples < 0 ||
			flags.race.Examples > mostExamples {
			return fmt.Errorf("give a whole number from 0 to %d", mostExamples)
		}
		return nil
	}}, "examples", "differing rows to show of each kind, with their values (default 3 in a table, else 0)")
	choiceFlag(command, &flags.format, "format", "the report as", formatTable, export.JSON, ui.HTML, ui.Markdown)
	flags.engineFlags.register(command)
	return command
}

func (a *app) compareVariants(ctx context.Context, flags *compareFlags, sources []string) error {
	sides, err := querySides(&flags.queryFlags, a.args)
	if err != nil {
		return err
	}
	ofModes := len(sides) == 1 && flags.vs == ""
	if ofModes {
		err = refuseFlags(flags.command, "for one query without --vs, because both modes are run", "mode")
	} else {
		err = refuseUnheededBySQLite(flags.command)
	}
	if len(sides) == 1 {
		sides = append(sides, sideFlags(&flags.queryFlags))
	}
	var replacements []string
	if err == nil && flags.vs != "" {
		replacements, err = sides[1].addArguments(flags.vs)
	}
	if err != nil {
		return err
	}
	c, err := a.openContest(ctx, sides[0], sides[1], sources, replacements)
	if err != nil {
		return err
	}
	defer c.close()
	baseline, candidate := c.baseline, c.candidate
	if ofModes {
		baseline, candidate = workbench.Modes(baseline.Engine, baseline.Query)
	}
	return interruptibly(ctx, func() error {
		comparison, err := a.printRace(ctx, flags, baseline, candidate)
		if err != nil || !ofModes || comparison.Rows != record.Differ {
			return err
		}
		return fmt.Errorf("%s and %s gave different rows; unless the query leaves its rows open "+
			"(LIMIT without a full ORDER BY, random(), now()), please report it",
			comparison.Baseline.Name, comparison.Candidate.Name)
	})
}

func (a *app) printRace(
	ctx context.Context, flags *compareFlags, baseline, candidate workbench.Variant,
) (*record.Comparison, error) {
	race := flags.race
	if !flags.command.Flags().Changed("examples") && flags.format == formatTable {
		race.Examples = workbench.DefaultExamples // The other formats are made to be kept and passed on.
	}
	race.Progress = func(done, total int) { a.messages.Progress("running both by turns", int64(done), int64(total)) }
	c, err := race.Run(ctx, baseline, candidate)
	if err != nil {
		return nil, err
	}
	if vs := redact.Text(flags.vs); vs != "" && c.Baseline.Name == record.FirstSide {
		if c.Baseline.Name, c.Candidate.Name = "as given", vs; len(vs) > longestSideName {
			c.Candidate.Name = "the variant"
		}
	}
	a.messages.ClearProgress()
	warnings := slices.Concat(c.Baseline.Run.Warnings, c.Candidate.Run.Warnings)
	a.warn(slices.Compact(slices.Sorted(slices.Values(warnings)))...)
	return c, a.writeComparison(c, flags.format)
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
