package text

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/catalog/rowfilter"
	"github.com/daftui/daftui/sources/internal/store"
)

// scan is a read of a table. Each task is a piece.
type scan struct {
	*Source
	request catalog.ScanRequest
	columns []*column
	pieces  []piece
	tasks   []catalog.Task
	summary catalog.ScanSummary
	ahead   *store.Prefetcher

	rowsRead, bytesRead atomic.Int64
}

func (t *table) Scan(ctx context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	s := &scan{Source: t.source, request: request, pieces: t.pieces}
	for _, field := range request.Fields {
		c := t.columns[field]
		switch {
		case c.unsurveyed:
			return nil, fmt.Errorf("column %q of %s is scanned before it has a type", c.Name, s.name)
		case c.refusal != nil:
			return nil, c.refusal()
		}
		s.columns = append(s.columns, c)
	}
	switch {
	case request.SampleRows > 0:
		s.pieces = samplePieces(s.pieces, request.SampleRows)
	case request.Limit > 0 && len(request.Filters)+len(request.RuntimeFilters) == 0 && t.Rows().Exact:
		s.pieces = firstPieces(s.pieces, request.Limit)
	}
	s.describe(ctx)
	return s, nil
}

// samplePieces takes the first rows of a few pieces that are spread over the table.
func samplePieces(pieces []piece, rows int64) (sample []piece) {
	const mostPlaces = 8
	places := min(len(pieces), mostPlaces)
	for i := range places {
		p := pieces[i*len(pieces)/places]
		p.rows, p.extract = min(p.rows, rows/int64(places)+1), nil
		sample = append(sample, p)
	}
	return sample
}

func firstPieces(pieces []piece, rows int64) (first []piece) {
	for _, p := range pieces {
		if p.rows = min(p.rows, rows); rows > 0 {
			first, rows = append(first, p), rows-p.rows
		}
	}
	return first
}

// stored is the range of a file's bytes that a piece is made from.
func (p piece) stored() store.Range {
	if p.file.streamed {
		return store.Range{Length: p.file.info.Size}
	}
	return store.Range{Offset: p.start, Length: p.end - p.start}
}

func (s *scan) describe(ctx context.Context) {
	needs, window := make([]store.Need, len(s.pieces)), 0
	for i, p := range s.pieces {
		needs[i] = store.Need{File: &p.file.info, Partly: s.request.SampleRows > 0 || s.request.Limit > 0}
		task := catalog.Task{Paths: []string{p.file.path()}, Rows: p.rows}
		if len(s.columns) > 0 {
			if task.Bytes = p.end - p.start; p.file.isFetched() && (p.extract == nil || p.extract.taken.Load()) {
				needs[i].Ranges = []store.Range{p.stored()}
			}
		}
		s.tasks, window = append(s.tasks, task), max(window, s.windowSize(p.file))
	}
	s.ahead = store.NewPrefetcher(ctx, s.Store, &s.request, needs)
	const valueBytes = 32
	s.summary = catalog.ScanSummary{
		Unpushed: s.request.Filters, Files: int64(len(s.files)),
		ReaderBytes: int64(window+len(s.columns)*valueBytes*s.batchRows(vector.BatchRows)) + s.ahead.ReaderBytes(),
	}
	for _, f := range s.files {
		s.summary.FileBytes += f.info.Size
	}
}

// batchRows is at most wanted, and fewer for very many columns.
func (s *scan) batchRows(wanted int) int {
	const mostValues = 64 * vector.BatchRows
	return min(wanted, mostValues/(len(s.columns)+1)+1)
}

func (s *scan) Tasks() []catalog.Task { return s.tasks }

func (s *scan) Summary() catalog.ScanSummary {
	summary := s.summary
	summary.RowsRead, summary.BytesRead = s.rowsRead.Load(), s.bytesRead.Load()
	return summary
}

func (s *scan) NewReader(account *memory.Account, batchRows int) (catalog.Reader, error) {
	r := &reader{
		scan: s, batchRows: s.batchRows(batchRows), window: window{account: account},
		batch: vector.NewBatch(len(s.columns)), buffers: make([][]byte, len(s.columns)),
		cells: make([]cellBuffer, len(s.columns)),
	}
	var err error
	if r.filter, err = rowfilter.New(account, &s.request, nil, r.load); err != nil {
		return nil, err
	}
	r.cursor = s.ahead.NewCursor(account)
	return r, nil
}

type reader struct {
	*scan
	batchRows int
	window    window
	cursor    *store.Cursor
	filter    *rowfilter.Filter
	batch     *vector.Batch
	buffers   [][]byte

	// file is the one that parser reads. Places has its number for each column, or -1.
	file   *file
	parser parser
	places []int
	// extracted, if set, has the cells in place of the parser.
	extracted *extractBatch
	cells     []cellBuffer
}

// errEnough ends a piece of which only the first rows are wanted.
var errEnough = errors.New("the piece has given its rows")

func (r *reader) Read(ctx context.Context, task int, emit func(*vector.Batch) error) error {
	p := r.pieces[task]
	if len(r.columns) == 0 {
		return r.count(ctx, p.rows, emit)
	}
	if r.turnTo(p.file); p.extract.take() {
		return r.readExtract(ctx, p, emit)
	}
	r.cursor.Start(task)
	defer r.cursor.Drop(task)
	from, err := r.read(ctx, p.file, r.cursor, p.start, p.end)
	if err != nil {
		return r.explain(ctx, p.file, err)
	}
	defer from.close()
	if err := r.window.open(from, p.start, r.windowSize(p.file)); err != nil {
		return err
	}
	var ofQuery error
	left := p.rows
	err = r.window.batches(ctx, r.parser, toEnd, func(text string, rows int) error {
		rows = int(min(int64(rows), left))
		r.rowsRead.Add(int64(rows))
		r.bytesRead.Add(int64(len(text)))
		_, err := r.filter.Pass(r.fitting(vector.AllRows(rows)), emit)
		if _, isFault := errors.AsType[*fault](err); !isFault {
			ofQuery = err
		}
		if left -= int64(rows); left == 0 && err == nil {
			return errEnough
		}
		return err
	})
	if ofQuery != nil || errors.Is(err, errEnough) {
		return ofQuery
	}
	return r.explain(ctx, p.file, err)
}

// readExtract counts the bytes that the survey read for it.
func (r *reader) readExtract(ctx context.Context, p piece, emit func(*vector.Batch) error) (err error) {
	defer func() {
		r.extracted = nil
		p.extract.free()
	}()
	r.bytesRead.Add(p.end - p.start)
	for i := 0; i < len(p.extract.batches) && p.rows > 0 && err == nil; i++ {
		r.extracted, err = &p.extract.batches[i], ctx.Err()
		all := vector.AllRows(int(min(int64(r.extracted.rows), p.rows)))
		for rows := range slices.Chunk(all, r.batchRows) {
			if err != nil {
				break
			}
			r.rowsRead.Add(int64(len(rows)))
			_, err = r.filter.Pass(rows, emit)
		}
		p.rows -= int64(len(all))
	}
	return err
}

// count gives rows without columns, which the survey has counted.
func (r *reader) count(ctx context.Context, rows int64, emit func(*vector.Batch) error) (err error) {
	for ; rows > 0 && err == nil; rows -= int64(r.batchRows) {
		n := min(rows, int64(r.batchRows))
		r.rowsRead.Add(n)
		if err = ctx.Err(); err == nil {
			_, err = r.filter.Pass(vector.AllRows(int(n)), emit)
		}
	}
	return err
}

func (r *reader) turnTo(f *file) {
	if f == r.file {
		return
	}
	r.file, r.places = f, r.places[:0]
	if f.csv != nil {
		r.parser = newCSVParser(f.csv, &r.Options, r.batchRows)
		places := map[string]int{}
		for i, name := range f.csv.names {
			places[strings.ToLower(name)] = i + 1
		}
		for _, c := range r.columns {
			r.places = append(r.places, places[c.key]-1)
		}
		return
	}
	records := newJSONParser(f, &r.Options, r.batchRows, true, func(string) bool { return false })
	for _, c := range r.columns {
		place := -1
		if c.constant == nil {
			place = records.column(c.key)
			records.keys[place].wanted = true
		}
		r.places = append(r.places, place)
	}
	r.parser = records
}

// fitting drops, under ignore_errors, the rows with a value that is not of its declared type.
func (r *reader) fitting(rows []int32) []int32 {
	for i, c := range r.columns {
		if !r.IgnoreErrors || !c.declared || r.places[i] < 0 {
			continue
		}
		values, _ := r.parser.cells(r.places[i], rows)
		kept := make([]int32, 0, len(rows))
		for j, value := range values {
			if _, err := c.value(value); err == nil {
				kept = append(kept, rows[j])
			}
		}
		if len(kept) < len(rows) {
			r.Warn(fmt.Sprintf("rows of %s are left out, as their %q is no %s", r.name, c.Name, c.Type))
		}
		rows = kept
	}
	return rows
}

func (r *reader) load(i int, rows []int32) (*vector.Vector, error) {
	c, out := r.columns[i], r.batch.Columns[i]
	switch {
	case c.constant != nil:
		value, err := c.constant(r.file)
		out.Fill(value, len(rows))
		return out, err
	case r.places[i] < 0:
		out.Fill(types.NullOf(c.Type), len(rows))
		return out, nil
	}
	var values []string
	var nulls []int32
	if r.extracted != nil {
		values, nulls = r.extracted.cells(c.key, rows, &r.cells[i])
	} else {
		values, nulls = r.parser.cells(r.places[i], rows)
	}
	misfit := c.decode(out, values, nulls, &r.buffers[i])
	if misfit < 0 {
		return out, nil
	}
	message := fmt.Sprintf("has %s in column %q, which cannot be read as %s",
		types.TextValue(values[misfit]).Brief(), c.Name, c.Type)
	if r.extracted != nil {
		return nil, errors.New(r.file.path() + " " + message)
	}
	return nil, &fault{int64(r.parser.startOf(int(rows[misfit]))), message}
}

func (r *reader) Close() {
	r.cursor.Close()
	r.window.free()
}
