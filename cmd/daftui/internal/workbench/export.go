package workbench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/ui"
)

// CheckTarget refuses a path whose writing would change one of an engine's sources.
func CheckTarget(e *engine.Engine, path string) error {
	if e.Reads(path) {
		return fmt.Errorf("refusing to write %s: it is a source, or would become part of one, and sources are read-only; choose another path", path)
	}
	return nil
}

// Export writes a file.
func (w *Workbench) Export(ctx context.Context, request ui.Export) error {
	ctx, end := w.begin(ctx)
	defer end()
	write, err := exporter(ctx, request)
	if err != nil {
		return err
	}
	if err := CheckTarget(w.engine, request.Path); err != nil {
		return err
	}
	if _, err := os.Lstat(request.Path); err == nil && !request.Overwrite {
		return fmt.Errorf("%s: %w", request.Path, fs.ErrExist)
	}
	return safefile.Write(request.Path, write)
}

func exporter(ctx context.Context, request ui.Export) (func(io.Writer) error, error) {
	finished, hasRows := request.Job.(*job)
	switch kind := request.Kind; {
	case kind == ui.ExportRecord && request.Run != nil:
		return request.Run.Write, nil
	case kind == ui.ExportMermaid && request.Run != nil:
		return func(out io.Writer) error { return export.Mermaid(out, request.Run) }, nil
	case kind == ui.ExportDaftJSON && request.Run != nil:
		return func(out io.Writer) error { return export.DaftJSON(out, request.Run) }, nil
	case kind == ui.ExportComparison && request.Comparison != nil:
		return func(out io.Writer) error { return export.ComparisonMarkdown(out, request.Comparison) }, nil
	case kind == ui.ExportSuite && request.Suite != nil:
		return func(out io.Writer) error { return export.SuiteMarkdown(out, request.Suite) }, nil
	case kind == ui.ExportResults && hasRows:
		format := export.FormatOf(request.Path)
		if format == "" {
			return nil, fmt.Errorf("%s: end the name in .csv, .json, .jsonl, .parquet or .arrow", request.Path)
		}
		rows, err := finished.whole(ctx)
		options := export.Options{Workers: runtime.GOMAXPROCS(0)}
		if limit := finished.Record().Settings.MemoryLimitBytes; limit != nil {
			options.MemoryLimit = *limit
		}
		return func(out io.Writer) error { return export.Result(out, rows, format, options) }, err
	}
	return nil, errors.New("there is nothing of that kind to export yet")
}
