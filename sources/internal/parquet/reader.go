package parquet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/assembly"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/page"
	"github.com/daftui/daftui/sources/internal/store"
)

// reader runs tasks a window of rows at a time. Filters narrow the window one
// after another, and a column is decoded only once a filter or the output needs it.
type reader struct {
	scan      *scan
	account   *memory.Account
	reserved  int64
	batchRows int
	sources   []*source
	filters   filters
	deleted   deletedRows

	// ctx is that of the current task.
	ctx    context.Context
	cursor *store.Cursor
	// The current window is size rows from first, within piece.
	piece piece
	first int64
	size  int

	// nested reads the leaves of all assembled columns, in files of one layout. It was last started on assembled.
	nested    *assembly.Reader
	layout    *layout
	assembled piece

	unpublishedRows, unpublishedKept, unpublishedDeleted int64

	// gathered collects the rows that pass, over as many windows as it takes to fill it
	// fairly well. Text that would not outlast its window is copied to kept.
	gathered *vector.Batch
	kept     page.Arena
	// whole is a window that passed as it is.
	whole vector.Batch
}

func (s *scan) NewReader(account *memory.Account, batchRows int) (catalog.Reader, error) {
	r := &reader{scan: s, account: account, batchRows: batchRows, kept: page.Arena{Account: account}}
	r.gathered, r.whole.Columns = vector.NewBatch(s.request.Output), make([]*vector.Vector, s.request.Output)
	r.nested, r.deleted.account = assembly.NewReader(account), account
	largest := int64(0)
	for _, task := range s.tasks {
		largest = max(largest, task.Rows)
	}
	r.batchRows = s.batchRows(int(max(min(int64(batchRows), largest), 1)))
	for _, c := range s.columns {
		r.sources = append(r.sources, &source{tableColumn: c, account: account})
		r.reserved += vectorBytes(c.Type, r.batchRows)
	}
	if err := r.filters.prepare(account, &s.request, r.batchRows); err != nil {
		return nil, err
	}
	if err := account.Reserve(r.reserved); err != nil {
		return nil, err
	}
	r.cursor = s.ahead.NewCursor(account)
	return r, nil
}

func (r *reader) Close() {
	r.cursor.Close()
	r.deleted.close()
	for _, s := range r.sources {
		s.close()
	}
	r.nested.Close()
	r.kept.Free()
	r.account.Release(r.reserved)
	r.reserved = 0
}

// ReadAt reads the current piece's file.
func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	r.scan.bytesRead.Add(int64(len(p)))
	if err := r.cursor.ReadAt(r.ctx, p, offset); err != nil {
		return 0, sourceError{err}
	}
	return len(p), nil
}

func (r *reader) Read(ctx context.Context, task int, emit func(*vector.Batch) error) error {
	r.ctx, r.gathered.Rows = ctx, 0
	for i, p := range r.scan.work[task] {
		need := r.scan.firstNeeds[task] + i
		if r.piece = p; r.scan.isUnwanted(p) {
			r.cursor.Drop(need)
			r.scan.lateSkips.Add(int64(types.BoolToInt(!p.isLater)))
			continue
		}
		r.cursor.Start(need)
		err := r.readPiece(emit)
		r.cursor.Drop(need)
		r.publish()
		for _, s := range r.sources {
			s.caveats(r.scan.table)
		}
		if err != nil {
			r.layout = nil // The leaves may have stopped anywhere.
			return err
		}
	}
	return nil
}

// startNested moves the assembled columns to the current piece.
func (r *reader) startNested() (err error) {
	if f := r.piece.file; r.layout != f.layout {
		r.nested.Close()
		r.nested, r.layout, r.assembled = assembly.NewReader(r.account), f.layout, piece{}
		for i, s := range r.sources {
			s.nested = nil
			if stored := f.stored(s.tableColumn); stored != nil && stored.plan != nil {
				if s.nested, err = r.nested.Add(stored.plan); err != nil {
					return r.blame(s, err)
				}
				if slices.Contains(r.scan.request.Spans, i) {
					s.nested.PreferSpans()
				}
			}
		}
	}
	if !r.piece.follows(r.assembled) {
		r.nested.Start(r, r.piece.file.Size, r.piece.rowGroup())
	}
	r.assembled = r.piece
	return nil
}

func (r *reader) readPiece(emit func(*vector.Batch) error) error {
	if err := r.deleted.start(r.ctx, r.piece); err != nil {
		return err
	}
	for _, s := range r.sources {
		if err := s.start(r, r.piece); err != nil {
			return r.blame(s, err)
		}
	}
	if err := r.startNested(); err != nil {
		return err
	}
	most, end := r.scan.windowRows(r.piece, r.batchRows), r.piece.first+r.piece.rows
	for r.first = r.piece.first; r.first < end; r.first += int64(r.size) {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		step := most
		for _, s := range r.sources {
			if s.window = nil; s.nested != nil {
				fitting, err := s.nested.RowsFitting(r.first, windowBytes)
				if err != nil {
					return r.blame(s, err)
				}
				step = min(step, fitting)
			}
		}
		r.size = int(min(int64(step), end-r.first))
		rows, err := r.filters.apply(r, end-r.first)
		if err != nil {
			return err
		}
		if r.unpublishedRows += int64(r.size); r.unpublishedRows >= publishRows {
			r.publish()
		}
		if rows == nil || len(rows) > 0 {
			if err := r.output(rows, step, emit); err != nil {
				return err
			}
		}
	}
	return r.flush(emit) // Gathered text may point into dictionaries, which end here.
}

// publishRows is how many rows a reader takes between two visits to the counters that all readers share.
const publishRows = 128 << 10

func (r *reader) publish() {
	r.scan.rowsRead.Add(r.unpublishedRows)
	r.scan.noteKept(r.piece.file, r.unpublishedKept)
	r.scan.rowsDeleted.Add(r.unpublishedDeleted)
	r.unpublishedRows, r.unpublishedKept, r.unpublishedDeleted = 0, 0, 0
	for _, s := range r.filters.steps {
		s.publish(r.scan)
	}
}

// window gives a column's part of the current window, of which the given rows are left, or all if that is nil.
func (r *reader) window(position int, rows []int32) (*column.Window, error) {
	s := r.sources[position]
	if s.window == nil {
		if err := s.load(r.first, r.size, rows); err != nil {
			return nil, r.blame(s, err)
		}
	}
	return s.window, nil
}

// blame adds the column, row group and file to an error about a file's content.
func (r *reader) blame(s *source, err error) error {
	if changed := (changedValue{}); errors.As(err, &changed) {
		return changed.in(r.piece.file.Path)
	}
	if errors.As(err, &sourceError{}) {
		return err
	}
	return fmt.Errorf("cannot read column %q in row group %d of %s: %w", s.Name, r.piece.group, r.piece.file.Path, err)
}

// output passes on the given rows of the window, or all if rows is nil.
func (r *reader) output(rows []int32, windowRows int, emit func(*vector.Batch) error) error {
	n, enough := len(rows), max(windowRows/4, 1)
	if rows == nil {
		n = r.size
	}
	r.unpublishedKept += int64(n)
	if len(r.scan.request.Spans) > 0 {
		return r.outputSpans(rows, n, emit)
	}
	if r.gathered.Rows+n > r.batchRows || rows == nil && n >= enough {
		if err := r.flush(emit); err != nil {
			return err
		}
	}
	at := r.gathered.Rows
	isWhole := rows == nil && at == 0 && n >= enough
	for i, v := range r.gathered.Columns {
		w, err := r.window(i, rows)
		switch {
		case err != nil:
			return err
		case isWhole:
			r.whole.Columns[i] = w.Pick(nil, v)
			continue
		case at == 0:
			v.Reset(r.sources[i].Type, r.batchRows)
		}
		w.CopyTo(v, at, rows)
		if at+n < enough && v.Layout == types.LayoutString && w.Codes == nil {
			if err := column.KeepText(v.Str[at:at+n], &r.kept); err != nil {
				return err
			}
		}
	}
	if isWhole {
		r.whole.Rows = n
		return emit(&r.whole)
	}
	if r.gathered.Rows += n; r.gathered.Rows >= enough {
		return r.flush(emit)
	}
	return nil
}

// outputSpans makes a batch of each window, however few of its rows are left, since the elements end with it.
func (r *reader) outputSpans(rows []int32, n int, emit func(*vector.Batch) error) error {
	r.whole.Rows, r.whole.Elements = n, vector.Resize(r.whole.Elements, len(r.whole.Columns))
	for i, spare := range r.gathered.Columns {
		w, err := r.window(i, rows)
		if err != nil {
			return err
		}
		if r.whole.Columns[i], r.whole.Elements[i] = w.Pick(rows, spare), nil; r.sources[i].nested != nil {
			r.whole.Elements[i] = r.sources[i].nested.Elements()
		}
	}
	return emit(&r.whole)
}

func (r *reader) flush(emit func(*vector.Batch) error) error {
	b := r.gathered
	if b.Rows == 0 {
		return nil
	}
	for _, v := range b.Columns {
		valid, dictionary := v.Valid, v.Dict
		v.ResetAs(v.Type, v.Layout, b.Rows) // This only shortens it.
		if v.Dict = dictionary; dictionary != nil {
			v.Codes = v.Codes[:b.Rows]
		}
		if valid != nil {
			v.Valid = valid[:vector.Words(b.Rows)]
		}
	}
	err := emit(b)
	b.Rows = 0
	r.kept.Reset()
	return err
}
