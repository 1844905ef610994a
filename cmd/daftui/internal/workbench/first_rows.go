package workbench

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/ui"
)

// FirstRows holds the start of a result, mostly on disk, so that a table can measure its columns before it prints.
type FirstRows struct {
	// Total counts all rows of the result.
	Total int64
	kept  *buffer
}

// KeepFirstRows reads rows to their end, and keeps at most so many of them. The caller closes the result.
func KeepFirstRows(rows export.Rows, most int64, spillDir string) (*FirstRows, error) {
	first := &FirstRows{kept: newBuffer(cmp.Or(spillDir, machine.SpillDir()))}
	err := export.Each(rows, func(batch arrow.Record) error {
		wanted := min(batch.NumRows(), most-first.Total)
		if first.Total += batch.NumRows(); wanted <= 0 {
			return nil
		}
		start := batch.NewSlice(0, wanted)
		defer start.Release()
		if err := cmp.Or(first.kept.add(start), first.kept.stopped); err != nil {
			return fmt.Errorf("cannot keep the table's rows in %s: %w; --format csv needs no room for them",
				first.kept.dir, err)
		}
		return nil
	})
	if err != nil {
		first.Close()
		return nil, err
	}
	return first, nil
}

// Rows gives the kept rows as text.
func (f *FirstRows) Rows(ctx context.Context) ui.Rows {
	return func(visit func([]ui.Cell) error) error {
		return export.Each(f.kept.reader(ctx), func(batch arrow.Record) error { return visitRows(batch, visit) })
	}
}

func visitRows(batch arrow.Record, visit func([]ui.Cell) error) error {
	cells := make([]ui.Cell, batch.NumCols())
	texts, nulls := make([]func(int) string, len(cells)), make([]func(int) bool, len(cells))
	for i, column := range batch.Columns() {
		texts[i], nulls[i] = export.AsString(column), export.NullTest(column)
	}
	for row := range int(batch.NumRows()) {
		for i := range cells {
			if cells[i] = (ui.Cell{Null: nulls[i](row)}); !cells[i].Null {
				cells[i].Text = texts[i](row)
			}
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the rows.
func (f *FirstRows) Close() { _ = f.kept.close() } // The file has no name, so an error here loses nothing.
