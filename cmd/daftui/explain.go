package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

const (
	formatText     = "text"
	formatMermaid  = "mermaid"
	formatDaftJSON = "daft-json"
)

func (a *app) explainCommand() *cobra.Command {
	var flags queryFlags
	var analyze bool
	format := formatText
	command := &cobra.Command{
		Use:   "explain [SOURCE...] (-q SQL | -f FILE | --tpch N)",
		Short: "Print a query's plans and stages",
		Long: `Print a query's logical plans and its split into stages. With --analyze the query also
runs, its rows are dropped, and what was measured is printed with findings.

` + sourcesHelp,
		Example: `  daftui explain app.db -q 'SELECT * FROM orders JOIN users USING (user_id)'
  daftui explain tpch:1 --tpch 9 --analyze --memory-limit 64MiB
  daftui explain app.db -f slow.sql --analyze --format html > slow.html
  daftui explain tpch:0.1 --tpch 5 --format mermaid > q5.mmd`,
		RunE: func(command *cobra.Command, sources []string) error {
			s, err := a.openSession(command.Context(), &flags, sources)
			if err != nil {
				return err
			}
			defer s.Close()
			s.analyze = s.analyze || analyze
			return interruptibly(command.Context(), func() error { return a.printPlan(command.Context(), s, format) })
		},
	}
	flags.register(command)
	command.Flags().BoolVar(&analyze, "analyze", false, "run the query, and show what was measured")
	choiceFlag(command, &format, "format", "the plan as",
		formatText, export.JSON, ui.HTML, ui.Markdown, formatMermaid, formatDaftJSON)
	flags.engineFlags.register(command)
	return command
}

func (a *app) printPlan(ctx context.Context, s *session, format string) error {
	s.query.Digest, s.query.AllScanTasks = format == export.JSON, format == formatDaftJSON
	run, err := a.explain(ctx, s)
	// A run that got under way is worth seeing even though it failed.
	if failure, ok := errors.AsType[*engine.Error](err); ok && format == export.JSON && len(failure.Record.Stages) > 0 {
		_ = failure.Record.Write(textOut())
	}
	if err != nil {
		return err
	}
	if format != formatText {
		a.warn(run.Warnings...)
	}
	return writePlan(os.Stdout, run, format)
}

func (a *app) explain(ctx context.Context, s *session) (*record.Run, error) {
	if !s.analyze {
		return s.Explain(ctx, s.query)
	}
	result, err := s.start(ctx)
	if err != nil {
		return nil, err
	}
	stop := a.watch(result)
	err = errors.Join(workbench.Discard(result), result.Close())
	stop()
	return result.Record(), err
}

func writePlan(out io.Writer, run *record.Run, format string) error {
	printer := ui.NewPrinter(out)
	if out == os.Stdout {
		out = textOut()
	}
	switch {
	case format == export.JSON:
		return run.Write(out)
	case format == ui.HTML || format == ui.Markdown:
		return workbench.Report(out, format).Run(run)
	case format == formatMermaid:
		return export.Mermaid(out, run)
	case format == formatDaftJSON:
		return export.DaftJSON(out, run)
	case run.Status == record.Planned:
		return printer.Plan(run)
	}
	return printer.Analyzed(run)
}
