package sqlite

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/btree"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

const (
	// textBytes is the room for one batch's text, or for its leaves. It grows for a longer row.
	textBytes = btree.LeafBytes
	// mostCells bounds a batch of a very wide table.
	mostCells = 128 << 10
	// cacheBytes is a connection's page cache, and the most that a sort of SQLite's holds before it spills.
	cacheBytes = 1 << 20
	// viewBytes allows for a view's sorts and temporary indexes, which have caches of their own.
	viewBytes = 3 << 20
	// planningBytes is what a statement outside of any reader may use uncounted. Only one runs at a time.
	planningBytes = cacheBytes + viewBytes
)

// rowSource is a statement, or a range of a table's pages.
type rowSource interface {
	Fill(cells *capi.Cells, maxRows int) (rows int, done bool, err error)
	TakePagesRead() int64
}

// reader is one worker's part in a scan.
type reader struct {
	scan    *scan
	account *memory.Account
	conn    *capi.Conn
	release func()
	// reserved is counted in the account for what SQLite allocates.
	reserved int64
	cells    capi.Cells
	pages    *btree.Cursor
	batcher  *batcher
}

// sqliteBytes is what SQLite usually needs for one of the scan's tasks. More is reserved as it asks for it.
func (s *scan) sqliteBytes() int64 {
	switch {
	case s.table.root == 0:
		return cacheBytes + viewBytes
	case slices.ContainsFunc(s.tasks, func(t task) bool { return !t.fromPages }):
		return cacheBytes
	}
	return 0
}

// cellColumns is never zero, since a statement has a column even where the scan wants none.
func (s *scan) cellColumns() int { return max(len(s.fields), 1) }

func (s *scan) stride(batchRows int) int { return max(1, min(batchRows, mostCells/s.cellColumns())) }

func (s *scan) readerBytes() int64 {
	cells := s.stride(vector.BatchRows) * s.cellColumns()
	return s.sqliteBytes() + textBytes + int64(memory.BlockSize(cells)+memory.BlockSize(8*cells))
}

func (s *scan) NewReader(account *memory.Account, batchRows int) (catalog.Reader, error) {
	r := &reader{scan: s, account: account}
	r.conn, r.release = s.table.snapshot.acquire()
	if err := r.allocate(batchRows); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *reader) allocate(batchRows int) (err error) {
	if r.batcher, err = newBatcher(r.scan, r.account); err != nil {
		return err
	}
	if err := r.account.Reserve(r.scan.sqliteBytes()); err != nil {
		return err
	}
	r.reserved = r.scan.sqliteBytes()
	r.cells.Stride = r.scan.stride(batchRows)
	n := r.cells.Stride * r.scan.cellColumns()
	if r.cells.Kinds, err = memory.Make[capi.Kind](r.account, n); err != nil {
		return err
	}
	if r.cells.Values, err = memory.Make[int64](r.account, n); err != nil {
		return err
	}
	r.cells.Bytes, err = r.account.Alloc(textBytes)
	return err
}

func (r *reader) Close() {
	if r.release == nil {
		return
	}
	r.account.Free(memory.Bytes(r.cells.Kinds))
	r.account.Free(memory.Bytes(r.cells.Values))
	r.account.Free(r.cells.Bytes)
	r.account.Release(r.reserved)
	r.release()
	*r = reader{}
}

func (r *reader) Read(ctx context.Context, index int, emit func(*vector.Batch) error) error {
	t, task := r.scan.table, r.scan.tasks[index]
	if walking := r.scan.walking; walking != nil {
		if err := r.walk(ctx, emit); err != nil || !walking.gaveUp || !r.scan.isSpare(index) {
			return err
		}
	}
	if top := r.scan.rowidThreshold; top != nil &&
		top.Excludes(types.IntValue(task.rowids.low), types.IntValue(task.rowids.high)) {
		return nil
	}
	if task.fromPages {
		if r.pages == nil {
			r.pages = t.snapshot.pages.through(r.conn).NewCursor(t.root, r.scan.pageColumns())
		}
		r.pages.Start(task.rowids.low, task.rowids.high)
		read, err := r.drain(ctx, r.pages, reading{limit: task.limit}, emit)
		if !errors.Is(err, btree.ErrIrregular) {
			return err
		}
		// SQLite reads the rest, or says what is wrong with it.
		rest := r.scan.all
		if task.limit > 0 {
			rest.limit = task.limit - read
		}
		task.statement = t.within(rest, rowidRange{r.pages.Next(), task.rowids.high})
	}
	_, err := r.run(ctx, task.statement, reading{limit: task.limit}, emit)
	return err
}

// reading says how a source is read. The zero value reads all of it.
type reading struct {
	// limit is the most rows, and firstBatch the size from which batches grow.
	limit, firstBatch int64
	// ends is told of each batch, and how many of its rows were kept. It reports whether that was the last.
	ends func(cells *capi.Cells, rows, kept int) bool
}

// run drains a statement.
func (r *reader) run(ctx context.Context, sql statement, how reading, emit func(*vector.Batch) error) (int64, error) {
	t := r.scan.table
	if err := limitCache(ctx, r.conn); err != nil {
		return 0, t.fail(err)
	}
	resources := capi.Resources{Resources: t.snapshot.options.Resources, Prepaid: r.reserved}
	resources.Account = r.account
	cursor, err := r.conn.PrepareWith(ctx, sql.String(), resources)
	if err != nil {
		return 0, t.fail(err)
	}
	defer cursor.Close()
	return r.drain(ctx, cursor, how, emit)
}

func limitCache(ctx context.Context, conn *capi.Conn) error {
	return conn.Exec(ctx, "PRAGMA cache_size = -"+integerLiteral(cacheBytes>>10))
}

func (s *scan) pageColumns() []btree.Column {
	columns := make([]btree.Column, len(s.fields))
	for i, field := range s.fields {
		c := s.table.columns[field]
		columns[i] = btree.Column{Position: field, IsRowid: c.isRowid, HasDefault: c.hasDefault}
	}
	return columns
}

// drain passes a source's rows on, and counts them.
func (r *reader) drain(
	ctx context.Context, source rowSource, how reading, emit func(*vector.Batch) error,
) (read int64, _ error) {
	s, t, limit := r.scan, r.scan.table, how.limit
	if limit <= 0 {
		limit = math.MaxInt64
	}
	// Under a limit, batches start small: a statement gives none until one is full.
	batchRows := int64(r.cells.Stride)
	if first := cmp.Or(how.firstBatch, s.request.Limit); first > 0 {
		batchRows = min(batchRows, first)
	}
	for emitted, done := int64(0), false; !done && read < limit; {
		if err := ctx.Err(); err != nil {
			return read, err
		}
		rows, last, err := source.Fill(&r.cells, int(min(batchRows, limit-read)))
		read, done = read+int64(rows), last
		batchRows = min(2*batchRows, int64(r.cells.Stride))
		s.rowsRead.Add(int64(rows))
		s.bytesRead.Add(source.TakePagesRead() * int64(t.snapshot.pageSize))
		if changed := t.snapshot.access.checkUnchanged(r.conn); changed != nil {
			return read, t.snapshot.fail(changed)
		}
		if tell := t.snapshot.options.OnRowsRead; tell != nil && s.request.SampleRows == 0 {
			if err := tell(rows); err != nil {
				return read, err
			}
		}
		if rows > 0 {
			kept, err := r.batcher.pass(&r.cells, rows, emit)
			if emitted += int64(kept); err != nil || s.request.Limit > 0 && emitted >= s.request.Limit {
				return read, err
			}
			if how.ends != nil && how.ends(&r.cells, rows, kept) {
				return read, nil
			}
		}
		switch {
		case errors.Is(err, btree.ErrIrregular):
			return read, err
		case err != nil:
			return read, t.fail(err)
		case rows == 0 && !done:
			if err := r.growText(); err != nil {
				return read, err
			}
		}
	}
	return read, nil
}

func (r *reader) growText() error {
	longer, err := r.account.Alloc(2 * len(r.cells.Bytes))
	if err != nil {
		return err
	}
	copy(longer, r.cells.Bytes[:btree.LeafBytes])
	r.account.Free(r.cells.Bytes)
	r.cells.Bytes = longer
	return nil
}
