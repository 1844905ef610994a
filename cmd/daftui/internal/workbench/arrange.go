package workbench

// This file sorts a job's rows by a column, and counts a column's values.
//
// Both work on the rows that were kept, so the query is not run again, whichever engine ran it. Only the column goes
// to a private Parquet file, as sort keys. A query on that file gives the numbers of rows, and spills like any other.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/ui"
)

var keySchema = arrow.NewSchema([]arrow.Field{{Name: "key", Type: arrow.BinaryTypes.Binary, Nullable: true}}, nil)

// keyRows is one column of some rows, as sort keys.
type keyRows struct {
	export.Rows
	column    int
	collation string
}

// collate gives the text whose bytes compare as the collation compares the given one. An application's own
// collation is not known, so it compares by bytes.
func (k keyRows) collate(text string) string {
	switch k.collation {
	case "lower":
		return strings.ToLower(text)
	case "rtrim":
		return strings.TrimRight(text, " ")
	case "nocase":
		return types.FoldASCII(text)
	}
	return text
}

func (k keyRows) Schema() *arrow.Schema { return keySchema }

func (k keyRows) Next() (arrow.Record, error) {
	batch, err := k.Rows.Next()
	if err != nil {
		return nil, err
	}
	defer batch.Release()
	keys := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	spell, isNull := export.SortKey(batch.Column(k.column)), export.NullTest(batch.Column(k.column))
	if texts, isText := batch.Column(k.column).(*array.String); isText && k.collation != "" {
		spell = func(dst []byte, row int) []byte { return append(dst, k.collate(texts.Value(row))...) }
	}
	var key []byte
	for row := range int(batch.NumRows()) {
		if isNull(row) {
			keys.AppendNull()
		} else {
			key = spell(key[:0], row)
			keys.Append(key)
		}
	}
	return array.NewRecord(keySchema, []arrow.Array{keys.NewArray()}, batch.NumRows()), nil
}

// queryKeys runs a query on the table keys, which has the key and the place of each row.
func (j *job) queryKeys(ctx context.Context, column int, sql string, use func(arrow.Record) error) error {
	rows, err := j.whole(ctx)
	if err != nil {
		return err
	}
	folder, remove, err := safefile.ScratchUntil(ctx, j.rows.dir)
	if err != nil {
		return err
	}
	defer remove()
	file, err := os.Create(filepath.Join(folder, "keys.parquet"))
	if err != nil {
		return err
	}
	options := export.Options{MemoryLimit: j.settings.MemoryLimit, SpillDir: j.rows.dir}
	_, err = export.Result(file, keyRows{rows, column, j.Record().Columns[column].Collation}, export.Parquet, options)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	e, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		return err
	}
	defer e.Close()
	sql = "WITH keys AS (SELECT key, file_row_number AS place FROM read_parquet(" + quoted(file.Name(), "'") +
		", file_row_number = true, hive_partitioning = false)) " + sql
	result, err := e.Run(ctx, engine.Query{SQL: sql, Settings: j.settings})
	if err != nil {
		return err
	}
	defer result.Close()
	return export.Each(result, use)
}

func integers(batch arrow.Record, column int) []int64 {
	return batch.Column(column).(*array.Int64).Int64Values()
}

// Count implements ui.Job.
func (j *job) Count(ctx context.Context, column, most int) (*ui.Counts, error) {
	counts := &ui.Counts{Rows: j.RowCount()}
	var firsts []int64
	sql := fmt.Sprint("SELECT min(place), count(*), count(*) OVER () FROM keys GROUP BY key ",
		"ORDER BY 2 DESC, key LIMIT ", most)
	err := j.queryKeys(ctx, column, sql, func(batch arrow.Record) error {
		firsts = append(firsts, integers(batch, 0)...)
		for i, rows := range integers(batch, 1) {
			counts.Values, counts.Distinct = append(counts.Values, ui.ValueCount{Rows: rows}), integers(batch, 2)[i]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	window := ui.Window{Column: column, Columns: 1, ValueBytes: utf8.UTFMax * figure.ExcerptCharacters}
	values, err := j.rows.cellsAt(firsts, window)
	for i, row := range values {
		counts.Values[i].Cell = row[0]
	}
	return counts, err
}

// Sort implements ui.Job.
func (j *job) Sort(ctx context.Context, column int, descending bool) (ui.Sheet, error) {
	direction := "ASC"
	if descending {
		direction = "DESC"
	}
	order := newBuffer(j.rows.dir)
	err := j.queryKeys(ctx, column, "SELECT place FROM keys ORDER BY key "+direction+" NULLS LAST, place", order.add)
	if err = cmp.Or(err, order.stopped); err != nil {
		return nil, errors.Join(err, order.close())
	}
	return sorted{j.rows, order}, nil
}

// sorted is a result in another order.
type sorted struct {
	rows *buffer
	// order has the place in rows of each of its own.
	order *buffer
}

func (s sorted) RowCount() int64 { return s.order.count.Load() }

func (s sorted) Close() error { return s.order.close() }

func (s sorted) Cells(window ui.Window) ([][]ui.Cell, error) {
	var places []int64
	for len(places) < window.Rows {
		batch, err := s.order.from(window.Row + int64(len(places)))
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		places = append(places, integers(batch, 0)[:min(int(batch.NumRows()), window.Rows-len(places))]...)
		batch.Release()
	}
	return s.rows.cellsAt(places, window)
}

// cellsAt spells a window's columns of the rows at some places. It reads each page once.
func (b *buffer) cellsAt(places []int64, window ui.Window) ([][]ui.Cell, error) {
	rows, turns := make([][]ui.Cell, len(places)), make([]int, len(places))
	for i := range turns {
		turns[i] = i
	}
	slices.SortFunc(turns, func(a, b int) int { return cmp.Compare(places[a], places[b]) })
	for len(turns) > 0 {
		batch, first, err := b.pageOf(places[turns[0]])
		if err != nil {
			return nil, err
		}
		spell := cellSpeller(batch, window)
		for ; len(turns) > 0 && places[turns[0]] < first+batch.NumRows(); turns = turns[1:] {
			rows[turns[0]] = spell(int(places[turns[0]] - first))
		}
		batch.Release()
	}
	return rows, nil
}

// Find marks all rows that match in one pass, since reading them in the new order would load a page for each.
func (s sorted) Find(ctx context.Context, needle string, from int64, backwards bool) (*ui.Place, error) {
	matches, place := make([]uint64, s.RowCount()/64+1), int64(0)
	match := matchColumns(needle)
	err := export.Each(s.rows.reader(ctx), func(batch arrow.Record) error {
		column := match(batch)
		for row := range int(batch.NumRows()) {
			if column(row) >= 0 {
				matches[place/64] |= 1 << (place % 64)
			}
			place++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found, err := s.order.seek(ctx, from, backwards, func(batch arrow.Record) func(int) int {
		places := integers(batch, 0)
		return func(row int) int {
			place = places[row]
			return int(matches[place/64]>>(place%64)&1) - 1
		}
	})
	if found == nil {
		return nil, err
	}
	there, err := s.rows.seek(ctx, place, false, match)
	if there == nil {
		return nil, err
	}
	return &ui.Place{Row: found.Row, Column: there.Column}, nil
}
