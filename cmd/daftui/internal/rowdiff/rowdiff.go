// Package rowdiff finds which rows of two results differ.
//
// The results may come from different engines, and may be larger than memory. So each is written to a private Parquet
// file, with its values spelt in a form that does not depend on their types. Queries on the local engine then find a
// key, match the rows and count, and they spill like any other.
package rowdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/stages/record"
)

// Side is a query that has been run once.
type Side struct {
	Engine *engine.Engine
	Query  engine.Query
	Schema *arrow.Schema
	Run    *record.Run
}

// tableNames are those of the two files in SQL.
var tableNames = [2]string{"a", "b"}

// Find runs both sides once more, and matches their rows under the baseline's memory limit.
// It gives up to so many examples of each kind of difference. What goes wrong is told in the Error of the result.
func Find(ctx context.Context, baseline, candidate Side, examples int) *record.Difference {
	sides := [2]Side{baseline, candidate}
	columns, schema := pairColumns(sides)
	d := &record.Difference{Schema: schema}
	if err := fill(ctx, d, sides, columns, examples); err != nil {
		return &record.Difference{Schema: schema, Error: err.Error()}
	}
	return d
}

func fill(ctx context.Context, d *record.Difference, sides [2]Side, columns []column, examples int) error {
	if len(columns) == 0 {
		return errors.New("the results have no column in common")
	}
	given := sides[0].Query.Settings
	settings := engine.Settings{
		MemoryLimit: given.MemoryLimit, Threads: given.Threads, SpillDir: cmp.Or(given.SpillDir, machine.SpillDir()),
	}
	folder, remove, err := safefile.ScratchUntil(ctx, settings.SpillDir)
	if err != nil {
		return err
	}
	defer remove()
	var sources []string
	for i, side := range sides {
		path := filepath.Join(folder, tableNames[i]+".parquet")
		if err := store(ctx, path, side, i, columns, settings); err != nil {
			return err
		}
		sources = append(sources, tableNames[i]+"="+path)
	}
	e, err := engine.Open(ctx, engine.Options{}, sources...)
	if err != nil {
		return err
	}
	defer e.Close()
	m := &matcher{engine: e, settings: settings, columns: columns, examples: examples, found: d}
	return m.match(ctx)
}

func store(ctx context.Context, path string, side Side, which int, columns []column, settings engine.Settings) error {
	result, err := side.Engine.Run(ctx, side.Query)
	if err != nil {
		return err
	}
	defer result.Close()
	if result.Schema().NumFields() != side.Schema.NumFields() {
		return fmt.Errorf("the query gave %d columns, and now %d", side.Schema.NumFields(), result.Schema().NumFields())
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	options := export.Options{MemoryLimit: settings.MemoryLimit, SpillDir: settings.SpillDir}
	_, err = export.Result(file, newSpelt(result, which, columns), export.Parquet, options)
	return errors.Join(err, file.Close())
}
