package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

const formatTable = "table"

// A table is laid out in memory, so it shows only so many rows unless more are asked for.
const (
	terminalTableRows = 100
	pipedTableRows    = 10_000
)

type runFlags struct {
	queryFlags
	format, output, record string
	maxRows                int
	escapeFormulas         bool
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
		RunE: func(command *cobra.Command, sources []string) error { return a.run(command.Context(), &flags, sources) },
	}
	flags.register(command)
	choiceFlag(command, &flags.format, "format", "rows as", formatTable, export.CSV, export.JSON, export.JSONLines, export.Parquet, export.Arrow)
	command.Flags().StringVarP(&flags.output, "output", "o", "", "write the rows to `FILE`, which is replaced only when it is complete")
	command.Flags().StringVar(&flags.record, "record", "", "write the run record to `FILE`, also if the query fails")
	countFlag(command, &flags.maxRows, "max-rows", "rows shown in a table (default 100 on a terminal, else 10000)", nil)
	command.Flags().BoolVar(&flags.escapeFormulas, "escape-formulas", false, "in CSV, put ' before text that a spreadsheet would take for a formula")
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
	if f.format = cmp.Or(f.format, byName, export.CSV); f.format == export.Arrow && (f.output == "" || byName == export.ArrowStream) {
		f.format = export.ArrowStream
	}
	switch {
	case toTerminal && export.IsBinary(f.format):
		return usagef("that --format is binary; add -o FILE, or send it into a pipe")
	case f.escapeFormulas && f.format != export.CSV && f.format != formatTable:
		return usagef("--escape-formulas is for CSV, not %s", f.format)
	case f.maxRows > 0 && f.format != formatTable:
		return usagef("--max-rows is for --format table; for other formats use LIMIT")
	case f.record == "-":
		return usagef("--record needs a file; `daftui explain --analyze --format json` prints the record")
	case f.output != "" && f.record != "" && safefile.Same(f.output, f.record):
		return usagef("-o and --record name the same file, %s", f.output)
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
	files, err := createOutputs(s.Engine, flags)
	if err != nil {
		return err
	}
	defer files.discard()

	s.query.Digest = flags.record != ""
	var run *record.Run
	if s.explain {
		run, err = a.runExplain(ctx, s, flags.format, files)
	} else {
		run, err = a.runRows(ctx, s, flags, files)
	}
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		run = failure.Record
	}
	if run != nil {
		a.warn(run.Warnings...)
	}
	return files.finish(run, err)
}

// runExplain serves a query that begins with EXPLAIN.
func (a *app) runExplain(ctx context.Context, s *session, format string, files *outputs) (*record.Run, error) {
	if export.IsBinary(format) {
		return nil, usagef("EXPLAIN gives text or JSON, not %s", format)
	}
	run, err := a.explain(ctx, s)
	if err != nil {
		return nil, err
	}
	if format != export.JSON {
		format = formatText
	}
	return run, writePlan(files.rowsOut(), run, format)
}

// runRows gives the record if the user wants it, and otherwise only its warnings.
func (a *app) runRows(ctx context.Context, s *session, flags *runFlags, files *outputs) (*record.Run, error) {
	result, err := s.Run(ctx, s.query)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	if err := files.check(); err != nil { // Planning has shown what the query reads by path.
		return nil, err
	}
	if flags.format == formatTable {
		err = a.writeTable(files.rowsOut(), result, flags.maxRows)
	} else {
		err = a.streamRows(files.rowsOut(), result, flags)
	}
	if closeErr := result.Close(); err == nil {
		err = closeErr
	}
	if flags.record == "" {
		return &record.Run{Warnings: result.Warnings()}, err
	}
	return result.Record(), err
}

func (a *app) streamRows(out io.Writer, result *engine.Result, flags *runFlags) error {
	if out == os.Stdout {
		out = textOut()
	}
	if _, onScreen := out.(visibleWriter); !onScreen {
		defer a.watch(result)()
	}
	return export.Result(out, result, flags.format, export.Options{
		EscapeFormulas: flags.escapeFormulas,
		Workers:        cmp.Or(flags.settings.Threads, runtime.GOMAXPROCS(0)),
		MemoryLimit:    flags.settings.MemoryLimit,
	})
}

func (a *app) writeTable(out io.Writer, result *engine.Result, maxRows int) error {
	var rows [][]ui.Cell
	var total int64
	stop := a.watch(result)
	err := export.Each(result, func(batch arrow.Record) error {
		rows, total = workbench.AppendCells(rows, batch, maxRows), total+batch.NumRows()
		return nil
	})
	stop()
	if err != nil {
		return err
	}
	return ui.NewPrinter(out).Result(result.Record().Columns, rows, total)
}
