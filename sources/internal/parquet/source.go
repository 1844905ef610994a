package parquet

import (
	"errors"
	"io"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/page"
)

// source gives one reader the windows of one column, in the table's type, whatever the file has.
type source struct {
	*tableColumn
	account *memory.Account

	from interface {
		Load(first int64, rows int) (*column.Window, error)
	}
	flat     *column.Reader
	leaf     column.Leaf
	nested   *column.Nested
	constant column.Constant

	// cast is set if the file's type differs from the table's. The evaluators are kept by that type.
	cast      *expr.Evaluator
	casts     map[types.Type]*expr.Evaluator
	uncast    vector.Vector
	converted column.Window

	// checked is set if the table's type holds only some values of the file's, so that each must be checked.
	checked bool

	outOfRange bool
	// last is the piece that flat was last started on.
	last piece
	// window is the current one, or nil until something needs it.
	window *column.Window
	// picked is where a filter's rows of the window are gathered.
	picked vector.Vector
}

// heldAlike reports whether every value of one type is, bit for bit, the same value of the other.
func heldAlike(from, to types.Type) bool {
	switch {
	case from.Layout() != to.Layout():
		return false
	case from.IsInteger() && to.IsInteger(), from.IsFloat() && to.IsFloat():
		return from.Kind <= to.Kind
	case from.Kind == types.KindDecimal && to.Kind == types.KindDecimal:
		return from.Scale == to.Scale && from.Precision <= to.Precision
	}
	return from == to || from.Layout() == types.LayoutString
}

// start moves to the beginning of a piece's row group.
func (s *source) start(open io.ReaderAt, p piece) error {
	f, group := p.file, p.rowGroup()
	stored := f.stored(s.tableColumn)
	chunks := stored.chunks(group)
	for i := range chunks {
		switch {
		case chunks[i].Encrypted:
			return errors.New("it is encrypted; decrypt the file first")
		case chunks[i].External:
			return errors.New("its pages are in another file; read that one")
		}
		if err := page.Supported(chunks[i].Codec); err != nil {
			return err
		}
	}
	switch s.cast, s.checked = nil, false; {
	case stored == nil:
		value, err := f.constant(s.tableColumn)
		s.constant.Set(value)
		s.from = &s.constant
		return err
	case stored.typ == types.Null:
		s.constant.Set(types.NullOf(s.Type))
		s.from = &s.constant
		return nil
	case stored.leaf == nil:
		if s.nested == nil {
			s.nested = column.NewNested(s.account)
		}
		s.nested.Start(open, f.version.size, f.layout.schema, stored.node, group)
		s.from = s.nested
		return nil
	}
	if s.flat == nil {
		s.flat = column.NewReader(s.account)
	}
	s.from, s.leaf = s.flat, *stored.leaf
	// Going on from an earlier part of the row group saves decompressing a large page from its start.
	if s.last.file != f || s.last.group != p.group || s.last.first+s.last.rows > p.first {
		s.flat.Start(open, f.version.size, &s.leaf, &chunks[0])
	}
	s.last = p
	s.outOfRange = s.outOfRange || f.hasFarMoments(s.tableColumn, group)
	if s.checked = mayChange(stored.typ, s.Type); heldAlike(stored.typ, s.Type) {
		s.leaf.Type = s.Type
		return nil
	}
	return s.castFrom(stored.typ)
}

func (s *source) castFrom(t types.Type) (err error) {
	if s.cast = s.casts[t]; s.cast != nil {
		return nil
	}
	input := expr.Column{ID: 1, Name: s.Name, Type: t}
	cast := expr.Cast(expr.Ref(input), s.Type)
	if s.cast, err = expr.NewEvaluator(s.account, []*expr.Expr{cast}, []expr.Column{input}); err != nil {
		return err
	}
	if s.casts == nil {
		s.casts = map[types.Type]*expr.Evaluator{}
	}
	s.casts[t] = s.cast
	return nil
}

func (s *source) load(first int64, rows int) (err error) {
	if s.window, err = s.from.Load(first, rows); err != nil {
		s.last = piece{}
		return err
	}
	if s.cast == nil && !s.checked {
		return nil
	}
	stored := s.window.Pick(nil, &s.uncast)
	if s.checked {
		if value, found := firstChanged(stored, s.Type); found {
			value.Type = s.last.file.stored(s.tableColumn).typ
			return s.changedValue(s.last.file, value)
		}
	}
	if s.cast == nil {
		return nil
	}
	cast, err := s.cast.Eval(&vector.Batch{Columns: []*vector.Vector{stored}, Rows: rows})
	if err != nil {
		return err
	}
	s.converted = column.Window{Rows: rows, Values: cast[0], Valid: cast[0].Valid}
	s.window = &s.converted
	return nil
}

// hasFarMoments reports whether a chunk's statistics show dates or timestamps beyond those of SQL.
func (f *file) hasFarMoments(c *tableColumn, group *format.RowGroup) bool {
	first, last := int64(types.MinDate), int64(types.MaxDate)
	if c.Type.IsTimestamp() {
		first, last = types.MinTimestamp, types.MaxTimestamp
	} else if c.Type != types.Date {
		return false
	}
	s := f.recorded(c, group, new(vector.Vector))
	return s.bounded && (s.low.I64 < first || s.high.I64 > last)
}

// caveats warns of what the user should know about the values read so far.
func (s *source) caveats(t *table) {
	if s.conflict != "" {
		t.warn(s.tableColumn, s.conflict)
	}
	if s.outOfRange {
		t.warn(s.tableColumn, "has values outside "+types.YearRange+", such as infinity; "+
			"they keep their order, and are shown as far dates")
	}
	if s.flat != nil && s.flat.Truncated() || s.nested != nil && s.nested.Truncated() {
		t.warn(s.tableColumn, "has times in nanoseconds; digits finer than a microsecond are dropped")
	}
}

func (s *source) close() {
	if s.flat != nil {
		s.flat.Close()
	}
	if s.nested != nil {
		s.nested.Close()
	}
}
