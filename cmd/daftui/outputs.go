package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
)

// outputs are the files of -o and --record.
type outputs struct {
	engine *engine.Engine
	flags  *runFlags
	// rows is nil when they go to stdout.
	rows *safefile.File
}

// createOutputs fails now, and not after the query, if a file cannot be written.
func createOutputs(e *engine.Engine, flags *runFlags) (*outputs, error) {
	o := &outputs{engine: e, flags: flags}
	err := o.check()
	if err == nil && export.IsForeign(flags.output) && !flags.command.Flags().Changed("format") {
		err = usagef("daftui writes no %s files; end -o in .csv, .json, .jsonl, .parquet or .arrow, or give --format", filepath.Ext(flags.output))
	}
	if err == nil && flags.record != "" {
		err = safefile.Probe(flags.record)
	}
	if err == nil && flags.output != "" {
		o.rows, err = safefile.Create(flags.output)
	}
	return o, err
}

func (o *outputs) check() error {
	for _, path := range []string{o.flags.output, o.flags.record} {
		if path == "" {
			continue
		}
		if o.flags.file != "" && safefile.Same(path, o.flags.file) {
			return fmt.Errorf("refusing to write %s: it holds the query; choose another path", path)
		}
		if err := workbench.CheckTarget(o.engine, path); err != nil {
			return err
		}
	}
	return nil
}

func (o *outputs) rowsOut() io.Writer {
	if o.rows == nil {
		return os.Stdout
	}
	return o.rows
}

// finish keeps the rows if the query had no failure, and the record if there is one. It gives what the user must hear of.
func (o *outputs) finish(run *record.Run, failure error) error {
	if err := o.check(); err != nil {
		return err
	}
	if failure == nil && o.rows != nil {
		failure = o.rows.Commit()
	}
	// A query that failed before it opened its files has not shown which they are.
	if run == nil || o.flags.record == "" || run.Status != record.Done && mentionsFile(run.SQL, o.flags.record) {
		return failure
	}
	if err := safefile.Write(o.flags.record, run.Write); err != nil && (failure == nil || isClosedPipe(failure)) {
		return err
	}
	return failure
}

func mentionsFile(sql, path string) bool {
	for _, token := range parse.Tokens(sql) {
		if token.Kind == parse.String && safefile.Same(strings.Trim(sql[token.Start:token.End], "'"), path) {
			return true
		}
	}
	return false
}

func (o *outputs) discard() {
	if o.rows != nil {
		o.rows.Discard()
	}
}
