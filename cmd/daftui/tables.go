package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/profile"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// countTime bounds the time spent on counting rows where no metadata gives the count, since a view may never end.
const countTime = 20 * time.Second

type tablesFlags struct {
	engineFlags
	profile, format string
	metadataOnly    bool
}

// profileSettings are the settings that a profile heeds.
var profileSettings = []string{"memory-limit", "spill-dir", "threads", "timeout"}

func (a *app) tablesCommand() *cobra.Command {
	flags := tablesFlags{format: formatTable}
	command := &cobra.Command{
		Use:   "tables SOURCE... [--profile TABLE]",
		Short: "List tables with their columns, types and row counts, or profile one",
		Long: "List the tables of sources, with their columns, types and row counts.\n" +
			"--profile reads one table, and shows each column's NULLs, distinct values, range, histogram and most\n" +
			"frequent values, and how the table lies in its files.\n" +
			"No query is recorded, so there is no --spark-ui.\n\n" + sourcesHelp,
		Example: `  daftui tables app.db
  daftui tables events='logs/2024-*.parquet' tpch:0.1
  daftui tables shop/ --profile orders`,
		Args: expectArgs(1, math.MaxInt, "give at least one source"),
		RunE: func(command *cobra.Command, sources []string) error {
			if err := cmp.Or(flags.finish(sources), flags.check(command)); err != nil {
				return err
			}
			ctx := command.Context()
			e, err := a.openEngine(ctx, flags.options, sources)
			if err != nil {
				return err
			}
			defer e.Close()
			return interruptibly(ctx, func() error {
				if flags.profile != "" {
					return a.profile(ctx, e, &flags)
				}
				tables, err := workbench.Tables(ctx, e, engine.Settings{}, countTime)
				if err != nil {
					return err
				}
				return a.out.Tables(tables)
			})
		},
	}
	command.Flags().StringVar(&flags.profile, "profile", "", "show what is in `TABLE`, and how it is laid out")
	command.Flags().BoolVar(&flags.metadataOnly, "metadata-only", false, "profile from footers alone, and read no rows")
	choiceFlag(command, &flags.format, "format", "the profile as", formatTable, export.JSON)
	flags.registerOnly(command, func(name string) bool { return slices.Contains(profileSettings, name) })
	alwaysRefuse(command, "spark-ui", "here, because no query is recorded")
	return command
}

func (f *tablesFlags) check(command *cobra.Command) error {
	if f.profile == "" {
		ofProfile := append([]string{"format", "metadata-only"}, profileSettings...)
		return refuseFlags(command, "without --profile", ofProfile...)
	}
	if strings.HasPrefix(f.options.Address, "sc://") {
		return usagef("--profile runs on this machine; leave out --engine")
	}
	return nil
}

// profile also prints one that its timeout cut short, or in which a column failed. It then fails.
func (a *app) profile(ctx context.Context, e *engine.Engine, flags *tablesFlags) error {
	settings := flags.settings.Engine
	if settings.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, settings.Timeout)
		defer cancel()
	}
	var p *record.Profile
	var err error
	if flags.metadataOnly {
		p, _, err = e.Outline(ctx, flags.profile, settings)
	} else {
		p, err = profile.Run(ctx, e, flags.profile, settings, func(so *record.Profile, done, total int) {
			a.messages.Progress("reading "+so.Table, int64(done), int64(total))
		})
	}
	a.messages.ClearProgress()
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("the profile was cancelled after its timeout of %s", settings.Timeout)
	}
	if p == nil || errors.Is(err, context.Canceled) {
		return err
	}
	a.warn(p.Warnings...)
	unread := slices.DeleteFunc(slices.Clone(p.Columns), func(c record.ColumnProfile) bool { return c.Error == "" })
	if len(unread) > 0 && err == nil {
		err = fmt.Errorf("%s could not be measured: %s", figure.Plural(len(unread), "column"), unread[0].Error)
	}
	if flags.format == export.JSON {
		return cmp.Or(p.Write(textOut()), err)
	}
	return cmp.Or(a.out.Profile(p), err)
}
