package workbench

import (
	"bytes"
	"context"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/ui"
)

// cells spells a part of the result. It holds one page at a time, and keeps only the start of a long value.
func (b *buffer) cells(window ui.Window) (rows [][]ui.Cell, err error) {
	end := min(window.Row+int64(window.Rows), b.count.Load())
	for next := window.Row; next >= 0 && next < end; next = window.Row + int64(len(rows)) {
		batch, err := b.from(next)
		if err != nil {
			return nil, err
		}
		spell := cellSpeller(batch, window)
		for row := range int(min(batch.NumRows(), end-next)) {
			rows = append(rows, spell(row))
		}
		batch.Release()
	}
	return rows, nil
}

// cellSpeller gives a function that spells a window's columns of a row.
func cellSpeller(batch arrow.Record, window ui.Window) func(row int) []ui.Cell {
	columns := batch.Columns()
	columns = columns[min(window.Column, len(columns)):min(window.Column+window.Columns, len(columns))]
	spellers, nulls := make([]export.Speller, len(columns)), make([]func(int) bool, len(columns))
	for c, column := range columns {
		spellers[c], nulls[c] = export.Spell(column), export.NullTest(column)
	}
	var value []byte
	return func(row int) []ui.Cell {
		cells := make([]ui.Cell, len(columns))
		for c := range cells {
			if cells[c].Null = nulls[c](row); !cells[c].Null {
				value = spellers[c](value[:0], row)
				cells[c] = cutCell(value, window.ValueBytes)
			}
		}
		return cells
	}
}

// EscapeFormula puts a quote before a value that a spreadsheet would execute, as exported CSV does.
func (w *Workbench) EscapeFormula(value string) string {
	if !w.config.ExactCSV && export.IsFormula(value) {
		return "'" + value
	}
	return value
}

// cutCell keeps at most limit bytes of a value, and cuts no character in two.
func cutCell(value []byte, limit int) ui.Cell {
	end := min(len(value), limit)
	for end < len(value) && end > max(limit-utf8.UTFMax, 0) && !utf8.RuneStart(value[end]) {
		end--
	}
	return ui.Cell{Text: string(value[:end]), Omitted: len(value) - end}
}

// find searches whole values in any letter case, a page at a time, from a row to one end of the result.
func (b *buffer) find(ctx context.Context, needle string, from int64, backwards bool) (*ui.Place, error) {
	return b.seek(ctx, from, backwards, matchColumns(needle))
}

// matcher gives, for a page, a function that finds the first column in which a row matches, or -1.
type matcher func(arrow.Record) func(row int) int

func matchColumns(needle string) matcher {
	wanted := bytes.ToLower([]byte(needle))
	return func(batch arrow.Record) func(int) int { return matchColumn(batch, wanted) }
}

func (b *buffer) seek(ctx context.Context, from int64, backwards bool, match matcher) (*ui.Place, error) {
	for from >= 0 && from < b.count.Load() && ctx.Err() == nil {
		batch, first, err := b.pageOf(from)
		if err != nil {
			return nil, err
		}
		step, end := int64(1), batch.NumRows()
		if backwards {
			step, end = -1, -1
		}
		columnOf := match(batch)
		for ; from-first != end; from += step {
			if column := columnOf(int(from - first)); column >= 0 {
				batch.Release()
				return &ui.Place{Row: from, Column: column}, nil
			}
		}
		batch.Release()
	}
	return nil, ctx.Err()
}

// matchColumn gives a function that finds the first column of a row whose value holds lower-case text, or -1.
func matchColumn(batch arrow.Record, wanted []byte) func(row int) int {
	var value []byte
	tests := make([]func(row int) bool, batch.NumCols())
	for c, column := range batch.Columns() {
		spell, isNull := export.Spell(column), export.NullTest(column)
		tests[c] = func(row int) bool {
			if isNull(row) {
				return false
			}
			value = spell(value[:0], row)
			return bytes.Contains(bytes.ToLower(value), wanted)
		}
	}
	return func(row int) int {
		for c, matches := range tests {
			if matches(row) {
				return c
			}
		}
		return -1
	}
}
