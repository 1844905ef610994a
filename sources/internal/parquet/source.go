package parquet

import (
	"errors"
	"io"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/assembly"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/page"
	"github.com/daftui/daftui/sources/internal/prune"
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
	constant column.Constant
	position positions
	// nested takes the place of from if the values must be assembled.
	nested *assembly.Column

	// convert is set if the file's type differs from the table's. The converters are kept by that type.
	convert    assembly.Converter
	converters map[types.Type]assembly.Converter
	uncast     vector.Vector
	converted  column.Window

	outOfRange bool
	// last is the piece that flat was last started on.
	last piece
	// window is the current one, or nil until something needs it.
	window *column.Window
	// picked is where a filter's rows of the window are gathered.
	picked vector.Vector
}

// start moves to the beginning of a piece's row group.
func (s *source) start(open io.ReaderAt, p piece) error {
	f, group := p.file, p.rowGroup()
	stored := f.stored(s.tableColumn)
	for chunk := range stored.chunks(group) {
		switch {
		case chunk.Encrypted:
			return errors.New("it is encrypted; decrypt the file first")
		case chunk.External:
			return errors.New("its pages are in another file; read that one")
		}
		if err := page.Supported(chunk.Codec); err != nil {
			return err
		}
	}
	switch s.convert = nil; {
	case s.isPosition:
		s.position.ofGroup, s.from = group.First, &s.position
		return nil
	case stored == nil:
		value, err := f.constant(s.tableColumn)
		s.constant.Set(value)
		s.from = &s.constant
		return err
	case stored.typ == types.Null:
		s.constant.Set(types.NullOf(s.Type))
		s.from = &s.constant
		return nil
	case stored.plan != nil:
		return nil
	}
	if s.flat == nil {
		s.flat = column.NewReader(s.account)
	}
	s.from, s.leaf = s.flat, *stored.leaf
	if !p.follows(s.last) {
		chunk := &group.Chunks[stored.node.Leaf]
		s.flat.Start(open, f.Size, &s.leaf, chunk)
		s.flat.Locate(p.located.pages(chunk))
	}
	s.last = p
	s.outOfRange = s.outOfRange || f.hasFarMoments(s.tableColumn, group)
	if prune.HeldAlike(stored.typ, s.Type) {
		s.leaf.Type = s.Type
	}
	return s.convertFrom(stored)
}

func (s *source) convertFrom(stored *storedColumn) (err error) {
	if s.convert = s.converters[stored.typ]; s.convert != nil || !needsConverter(stored.typ, s.Type) {
		return nil
	}
	if s.converters == nil {
		s.converters = map[types.Type]assembly.Converter{}
	}
	s.convert, err = stored.column.converter(s.account, stored.typ)
	s.converters[stored.typ] = s.convert
	return err
}

// load reads a window. Unless wanted is nil, only the rows that it lists need to be right.
func (s *source) load(first int64, rows int, wanted []int32) (err error) {
	if s.nested != nil {
		s.window, err = s.nested.Load(first, rows, wanted)
		return err
	}
	if s.window, err = s.from.Load(first, rows); err != nil {
		s.last = piece{}
		return err
	}
	if s.convert == nil {
		return nil
	}
	values, err := s.convert(s.window.Pick(nil, &s.uncast))
	if err != nil {
		return err
	}
	s.converted = column.Window{Rows: rows, Values: values, Valid: values.Valid}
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
	return s.Bounded && (s.Low.I64 < first || s.High.I64 > last)
}

// caveats warns of what the user should know about the values read so far.
func (s *source) caveats(t *table) {
	if s.conflict != "" {
		t.warn(s.tableColumn, s.conflict)
	}
	for _, node := range s.troubled {
		t.warn(node, node.conflict)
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
}
