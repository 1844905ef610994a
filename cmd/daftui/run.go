package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

const formatTable = "table"

// A table is for a person to read, so it shows only its first rows unless more are asked for.
const (
	terminalTableRows = 100
	pipedTableRows    = 10_000
)

type runFlags struct {
	queryFlags
	format, output, record string
	maxRows                int
	escapeFormulas         bool
	partitionBy            []string
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run [SOURCE...] (-q SQL | -f FILE | --tpch N)",
		Short: "Run a query and write its rows",
		Long: `Run a query and write its rows. Without --format, the format is that of -o's extension,
else a table on a terminal and CSV into a pipe.

` + sourcesHelp,
		Example: `  daftui run sales.parquet -q 'SELECT region, sum(total) FROM sales GROUP BY 1'
  daftui run app.db events=logs/ -f report.sql -o report.parquet
  daftui run tpch:1 --tpch 9 --memory-limit 64MiB --record q9.json`,
		RunE: func(command *cobra.Command, sources []string) error {
			return a.run(command.Context(), &flags, sources)
		},
	}
	flags.register(command)
	choiceFlag(command, &flags.format, "format", "rows as",
		formatTable, export.CSV, export.JSON, export.JSONLines, export.Parquet, export.Arrow)
	command.Flags().StringVarP(&flags.output, "output", "o", "",
		"write the rows to `FILE`, which is replaced only when it is complete")
	command.Flags().StringSliceVar(&flags.partitionBy, "partition-by", nil,
		"make -o a new folder of Parquet files, in key=value folders by these `COLUMNS`")
	command.Flags().StringVar(&flags.record, "record", "", "write the run record to `FILE`, also if the query fails")
	countFlag(command, &flags.maxRows, "max-rows", "rows shown in a table (default 100 on a terminal, else 10000)", nil)
	command.Flags().BoolVar(&flags.escapeFormulas, "escape-formulas", false,
		"in CSV, put ' before cells that a spreadsheet would execute (default true with -o)")
	flags.engineFlags.register(command)
	return command
}

// settleFormat chooses the format if the user did not, and checks that it suits its destination.
func (f *runFlags) settleFormat() error {
	if f.output == "-" {
		f.output = ""
	}
	byName := export.FormatOf(f.output)
	toTerminal := f.output == "" && isTerminal(os.Stdout)
	if f.format == "" && toTerminal {
		f.format = formatTable
	}
	if len(f.partitionBy) > 0 {
		byName = cmp.Or(byName, export.Parquet)
	}
	f.format = cmp.Or(f.format, byName, export.CSV)
	if f.format == export.Arrow && (f.output == "" || byName == export.ArrowStream) {
		f.format = export.ArrowStream
	}
	choseEscaping := f.command.Flags().Changed("escape-formulas")
	switch {
	case len(f.partitionBy) > 0 && f.output == "":
		return usagef("--partition-by needs -o, with the folder to make")
	case len(f.partitionBy) > 0 && f.format != export.Parquet:
		return usagef("--partition-by writes Parquet, not %s", f.format)
	case toTerminal && export.IsBinary(f.format):
		return usagef("that --format is binary; add -o FILE, or send it into a pipe")
	case choseEscaping && f.format != export.CSV:
		return usagef("--escape-formulas is for --format csv, not %s", f.format)
	case f.maxRows > 0 && f.format != formatTable:
		return usagef("--max-rows is for --format table; for other formats use LIMIT")
	case f.record == "-":
		return usagef("--record needs a file; `daftui explain --analyze --format json` prints the record")
	case f.output != "" && f.record != "" && safefile.Same(f.output, f.record):
		return usagef("-o and --record name the same file, %s", f.output)
	case f.output == "" && safefile.Replaces(f.record, "/dev/stdout"):
		return usagef("--record would replace %s, to which stdout sends the rows", f.record)
	}
	if !choseEscaping {
		f.escapeFormulas = f.output != ""
	}
	if toTerminal {
		f.maxRows = cmp.Or(f.maxRows, terminalTableRows)
	}
	f.maxRows = cmp.Or(f.maxRows, pipedTableRows)
	return nil
}

func (a *app) run(ctx context.Context, flags *runFlags, sources []string) error {
	if err := flags.settleFormat(); err != nil {
		return err
	}
	s, err := a.openSession(ctx, &flags.queryFlags, sources)
	if err != nil {
		return err
	}
	defer s.Close()
	if s.explain {
		if err := flags.checkExplain(); err != nil {
			return err
		}
	}
	began := time.Now()
	files, err := createOutputs(ctx, s.Engine, flags)
	if errors.Is(err, context.Canceled) {
		return files.finish(s.interruptedRecord(ctx, began), err)
	}
	if err != nil {
		return err
	}
	defer files.discard()

	s.query.Digest = flags.record != ""
	done, err := workbench.Interruptible(ctx, func() (outcome, error) {
		if s.explain {
			return a.runExplain(ctx, s, flags.format, files)
		}
		return a.runRows(ctx, s, flags, files)
	})
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		done.run = failure.Record
	} else if done.run == nil && ctx.Err() != nil {
		done.run = s.interruptedRecord(ctx, began)
	}
	// The files come first, because a write to stderr can block.
	if err = files.finish(done.run, err); err != nil {
		done.note = ""
	}
	_ = interruptibly(ctx, func() error {
		if done.run != nil {
			a.warn(done.run.Warnings...)
		}
		a.warn(done.note)
		return nil
	})
	return err
}

// outcome is what a query leaves beside its rows.
type outcome struct {
	// run has only its warnings, unless the user asked for the record.
	run *record.Run
	// note tells of any cells that were escaped.
	note string
}

// checkExplain refuses the flags that are for rows, since a query that begins with EXPLAIN gives a plan.
func (f *runFlags) checkExplain() error {
	askedForCSV := f.format == export.CSV && f.command.Flags().Changed("format")
	if export.IsBinary(f.format) || f.format == export.JSONLines || askedForCSV {
		return usagef("EXPLAIN gives text or JSON, not %s", f.format)
	}
	return refuseFlags(f.command, "for EXPLAIN, which gives no rows", "max-rows", "escape-formulas")
}

// runExplain serves a query that begins with EXPLAIN.
func (a *app) runExplain(ctx context.Context, s *session, format string, files *outputs) (outcome, error) {
	run, err := a.explain(ctx, s)
	if err == nil {
		err = files.check()
	}
	if err != nil {
		return outcome{}, err
	}
	if format != export.JSON {
		format = formatText
	}
	return outcome{run: run}, writePlan(files.rowsOut(), run, format)
}

func (a *app) runRows(ctx context.Context, s *session, flags *runFlags, files *outputs) (done outcome, err error) {
	result, err := s.start(ctx)
	if err != nil {
		return done, err
	}
	defer result.Close()
	if err := files.check(); err != nil { // Planning has shown which files the SQL itself names.
		return done, err
	}
	switch {
	case flags.format == formatTable:
		err = a.writeTable(ctx, files.rowsOut(), result, flags)
	case files.folder != nil:
		stop := a.watch(result)
		done.note, err = workbench.WritePartitions(ctx, files.folder, result, flags.partitionBy, flags.settings.Engine)
		stop()
	default:
		done.note, err = a.streamRows(files.rowsOut(), result, flags)
	}
	err = cmp.Or(err, result.Close())
	if flags.record == "" {
		done.run = &record.Run{Warnings: result.Warnings()}
	} else {
		done.run = result.Record()
	}
	return done, err
}

func (a *app) streamRows(out io.Writer, result *engine.Result, flags *runFlags) (note string, err error) {
	if out == os.Stdout {
		out = textOut()
	}
	if _, onScreen := out.(visibleWriter); !onScreen {
		defer a.watch(result)()
	}
	options := workbench.ExportOptions(flags.settings.Engine)
	options.EscapeFormulas = flags.escapeFormulas
	return export.Result(out, result, flags.format, options)
}

func (a *app) writeTable(ctx context.Context, out io.Writer, result *engine.Result, flags *runFlags) error {
	stop := a.watch(result)
	first, err := workbench.KeepFirstRows(result, int64(flags.maxRows), flags.settings.SpillDir)
	stop()
	if err != nil {
		return err
	}
	defer first.Close()
	return ui.NewPrinter(out).Result(result.Record().Columns, first.Rows(ctx), first.Total)
}
