package workbench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/ui"
)

// CheckTarget refuses to write a path that is one of the inputs, or that would change one of an engine's sources.
func CheckTarget(e *engine.Engine, inputs []string, path string) error {
	if slices.ContainsFunc(inputs, func(input string) bool { return safefile.Same(path, input) }) {
		return fmt.Errorf("refusing to write %s: it holds the query; choose another path", path)
	}
	if e.Reads(path) {
		return refuseSource(path)
	}
	return nil
}

func refuseSource(path string) error {
	return fmt.Errorf("refusing to write %s: it is a source, or would become part of one, "+
		"and sources are read-only; choose another path", path)
}

// Export writes a file. The note tells the user of any cells that were escaped.
func (w *Workbench) Export(ctx context.Context, request ui.Export) (note string, err error) {
	ctx, end := w.begin(ctx)
	defer end()
	if err := w.checkTarget(request.Path); err != nil {
		return "", err
	}
	if _, err := os.Lstat(request.Path); err == nil && !request.Overwrite {
		return "", fmt.Errorf("%s: %w", request.Path, fs.ErrExist)
	}
	err = safefile.Write(request.Path, func(out io.Writer) (err error) {
		if finished, hasRows := request.Job.(*job); request.Kind == ui.ExportResults && hasRows {
			note, err = w.writeRows(ctx, out, finished, request.Path)
			return err
		}
		return writeReport(out, request)
	})
	return note, err
}

func (w *Workbench) writeRows(ctx context.Context, out io.Writer, finished *job, path string) (string, error) {
	format := export.FormatOf(path)
	if format == "" {
		return "", fmt.Errorf("%s: end the name in .csv, .json, .jsonl, .parquet or .arrow", path)
	}
	rows, err := finished.whole(ctx)
	if err != nil {
		return "", err
	}
	options := export.Options{Workers: runtime.GOMAXPROCS(0), EscapeFormulas: !w.config.ExactCSV}
	options.SpillDir = finished.rows.dir
	if limit := finished.Record().Settings.MemoryLimitBytes; limit != nil {
		options.MemoryLimit = *limit
	}
	return export.Result(out, rows, format, options)
}

// Report gives a writer of HTML or Markdown.
func Report(out io.Writer, format string) ui.Report {
	return ui.Report{Out: out, Format: format, Tokens: new(Workbench).Tokens}
}

func writeReport(out io.Writer, request ui.Export) error {
	report := Report(out, ui.HTML)
	if extension := strings.ToLower(filepath.Ext(request.Path)); extension == ".md" || extension == ".markdown" {
		report.Format = ui.Markdown
	}
	switch kind := request.Kind; {
	case kind == ui.ExportReport && request.Run != nil:
		return report.Run(request.Run)
	case kind == ui.ExportRecord && request.Run != nil:
		return request.Run.Write(out)
	case kind == ui.ExportMermaid && request.Run != nil:
		return export.Mermaid(out, request.Run)
	case kind == ui.ExportDaftJSON && request.Run != nil:
		return export.DaftJSON(out, request.Run)
	case kind == ui.ExportComparison && request.Comparison != nil:
		return report.Comparison(request.Comparison.WithoutValues())
	case kind == ui.ExportTuning && request.Tuning != nil:
		return report.Tuning(request.Tuning)
	case kind == ui.ExportSuite && request.Suite != nil:
		return report.Suite(request.Suite)
	}
	return errors.New("there is nothing of that kind to export yet")
}
