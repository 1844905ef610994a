package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// outputs are the files of -o and --record.
type outputs struct {
	engine *engine.Engine
	flags  *runFlags
	// Both are nil when the rows go to stdout. folder takes partitions.
	rows   *safefile.File
	folder *safefile.Folder
}

// createOutputs fails now, and not after the query, if a file cannot be written.
func createOutputs(ctx context.Context, e *engine.Engine, flags *runFlags) (*outputs, error) {
	o := &outputs{engine: e, flags: flags}
	err := o.check()
	if err == nil && export.IsForeign(flags.output) && !flags.command.Flags().Changed("format") {
		err = usagef("daftui writes no %s files; end -o in .csv, .json, .jsonl, .parquet or .arrow, or give --format",
			filepath.Ext(flags.output))
	}
	// A query that fails early has not shown which files it reads, and still writes its record. So a record
	// replaces no file that any query could read.
	if err == nil && flags.record != "" && sources.IsData(flags.record) {
		err = fmt.Errorf("refusing to write %s: it holds data; choose another path for the record", flags.record)
	}
	if err == nil && flags.record != "" {
		err = safefile.Probe(flags.record)
	}
	if err == nil && len(flags.partitionBy) > 0 {
		o.folder, err = safefile.CreateFolder(flags.output)
	} else if err == nil && flags.output != "" {
		// Opening a named pipe waits for its reader.
		create := func() (*safefile.File, error) { return safefile.Create(flags.output) }
		o.rows, err = workbench.Interruptible(ctx, create)
	}
	return o, err
}

func (o *outputs) check() error {
	for _, path := range []string{o.flags.output, o.flags.record} {
		if path == "" {
			continue
		}
		if err := workbench.CheckTarget(o.engine, o.flags.inputs(), path); err != nil {
			return err
		}
	}
	if keys := o.flags.partitionBy; len(keys) > 0 {
		return workbench.CheckFolder(o.engine, o.flags.output, keys)
	}
	return nil
}

func (o *outputs) rowsOut() io.Writer {
	if o.rows == nil {
		return os.Stdout
	}
	return o.rows
}

// finish keeps the rows unless the query failed, and writes the record if one was asked for.
// It gives the error to report: the query's own, or else one from writing.
func (o *outputs) finish(run *record.Run, failure error) error {
	if failure == nil && o.rows != nil {
		failure = o.rows.Commit()
	}
	if failure == nil && o.folder != nil {
		failure = o.folder.Commit()
	}
	o.discard()
	if run == nil || o.flags.record == "" {
		return failure
	}
	err := workbench.CheckTarget(o.engine, nil, o.flags.record)
	if err == nil {
		err = safefile.Write(o.flags.record, run.Write)
	}
	if err != nil && (failure == nil || isClosedPipe(failure)) {
		return err
	}
	return failure
}

func (o *outputs) discard() {
	if o.rows != nil {
		o.rows.Discard()
	}
	if o.folder != nil {
		o.folder.Discard()
	}
}
