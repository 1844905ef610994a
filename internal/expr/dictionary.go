package expr

import (
	"unsafe"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// largestDictionary bounds the storage that computing over a whole dictionary takes.
const largestDictionary = 1 << 16

// codedColumn reports whether e is worth computing once per dictionary, and of which column.
func (c *compiler) codedColumn(s *scope, e *Expr) (position int, found bool) {
	f := c.facts.of(e)
	if c.uncoded || !f.ofOneColumn() || e.Op == OpColumn ||
		e.Op == OpIsNull && e.Args[0].Op == OpColumn {
		return 0, false
	}
	position, found = c.position(s, f.column)
	return position, found && c.input[position].Type.Layout() == types.LayoutString
}

// dateColumn reports whether e is worth computing once per day, and of which column.
// However many rows there are, their dates seldom span more than some thousand days.
func (c *compiler) dateColumn(s *scope, e *Expr) (position int, found bool) {
	f := c.facts.of(e)
	if c.uncoded || !f.ofOneColumn() || !f.laborious {
		return 0, false
	}
	position, found = c.position(s, f.column)
	return position, found && c.input[position].Type == types.Date
}

// domain is a short list of values, among which are all those of a column.
type domain interface {
	// follow moves on to the column's next batch. It gives the domain's size, or zero
	// if there is none for this batch, and whether it is another than before.
	follow(column *vector.Vector) (size int, changed bool)
	// fill writes the values to the start of a vector.
	fill(to, column *vector.Vector)
	// places gives the place in the domain of each row's value. That of a NULL is any.
	places(column *vector.Vector) []int32
}

// textDomain is a text column's dictionary.
type textDomain struct{ dictionary uint64 }

func (d *textDomain) follow(column *vector.Vector) (size int, changed bool) {
	if column.Dict == nil {
		return 0, false
	}
	changed, d.dictionary = column.Dict.ID != d.dictionary, column.Dict.ID
	return len(column.Dict.Values), changed
}

func (d *textDomain) fill(to, column *vector.Vector) { copy(to.Str, column.Dict.Values) }

func (d *textDomain) places(column *vector.Vector) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(column.Codes))), len(column.Str))
}

// dayDomain is the days from first on, which grow to take in each batch.
type dayDomain struct {
	first   int64
	size    int
	offsets []int32
}

func (d *dayDomain) follow(column *vector.Vector) (size int, changed bool) {
	if d.measure(column) {
		return d.size, false
	}
	// Whole steps keep sorted dates from changing the domain with every batch.
	const step = 256
	low, high, found := kernel.Range(column)
	if !found || low < types.MinDate || high > types.MaxDate || high-low > largestDictionary {
		return 0, false
	}
	low, end := low&^(step-1), high|(step-1)+1
	wideLow, wideEnd := min(low, d.first), max(end, d.first+int64(d.size))
	if d.size > 0 && wideEnd-wideLow <= largestDictionary {
		low, end = wideLow, wideEnd
	}
	d.first, d.size = low, int(end-low)
	d.measure(column)
	return d.size, true
}

// measure sets offsets, and reports whether all lie in the domain.
func (d *dayDomain) measure(column *vector.Vector) bool {
	d.offsets = vector.Resize(d.offsets, len(column.I64))
	offsets, first, farthest := d.offsets, d.first, uint64(0)
	if column.Valid == nil {
		for i, day := range column.I64[:len(offsets)] {
			offsets[i], farthest = int32(day-first), max(farthest, uint64(day-first))
		}
	} else {
		for i, day := range column.I64[:len(offsets)] {
			offset := uint64(day-first) & -(column.Valid[i>>6] >> (i & 63) & 1)
			offsets[i], farthest = int32(offset), max(farthest, offset)
		}
	}
	return farthest < uint64(d.size)
}

func (d *dayDomain) fill(to, _ *vector.Vector) {
	for i := range d.size {
		to.I64[i] = d.first + int64(i)
	}
}

func (d *dayDomain) places(*vector.Vector) []int32 { return d.offsets }

// lookup is an expression's results for each value of a column's domain.
type lookup struct {
	compiler *compiler
	expr     *Expr
	position int
	domain   domain
	// rowsSeen counts the rows that came with the domain while it was not worth computing.
	rowsSeen int
	refused  bool
	// results has one more row than the domain, for NULL. withoutNull lacks it.
	results     *vector.Vector
	withoutNull vector.Vector

	text   function.TextStore
	scope  scope
	node   *node
	batch  vector.Batch
	places []int32
}

func (c *compiler) newLookup(e *Expr, position int, d domain) *lookup {
	l := &lookup{compiler: c, expr: e, position: position, domain: d}
	l.text.Exceed = func(int) error { return errTooMuchText }
	c.textLookups += types.BoolToInt(c.facts.of(e).makesText)
	return l
}

// ready reports whether results serve for a column, of which so many rows are wanted. A
// domain is computed once its rows would have cost half as much, and fresh says that it just was.
func (l *lookup) ready(column *vector.Vector, rows int) (ready, fresh bool) {
	size, changed := l.domain.follow(column)
	if changed {
		l.rowsSeen, l.results, l.refused = 0, nil, size > largestDictionary
	}
	if size == 0 {
		return false, false
	}
	if l.rowsSeen += rows; l.results != nil || l.refused || 2*l.rowsSeen < size {
		return l.results != nil, false
	}
	// A value that fails may belong to no row that gets here, so the rows then go one by one.
	l.refused = l.compute(column, size) != nil
	return !l.refused, !l.refused
}

func (l *lookup) compute(column *vector.Vector, size int) error {
	if l.node == nil {
		l.text.Room = l.compiler.lookupRoom()
		defer l.compiler.makingTextIn(&l.text)()
		defer while(&l.compiler.uncoded)()
		l.node, l.batch.Columns = l.compiler.value(&l.scope, l.expr), make([]*vector.Vector, len(l.compiler.input))
		l.batch.Columns[l.position] = &vector.Vector{}
	}
	values := l.batch.Columns[l.position]
	l.batch.Rows = size + 1
	values.Reset(column.Type, l.batch.Rows)
	l.domain.fill(values, column)
	values.SetNull(size)
	l.text.Reset()
	l.scope.enter(&l.batch)
	results, err := l.node.eval()
	if err != nil {
		return err
	}
	l.results = results
	if l.withoutNull.View(results, 0, size); kernel.CountNulls(&l.withoutNull) == 0 {
		l.withoutNull.Valid = nil
	}
	return nil
}

// placesOf gives the row of results for each row of the column.
func (l *lookup) placesOf(column *vector.Vector) []int32 {
	codes := l.domain.places(column)
	if column.Valid == nil {
		return codes
	}
	l.places = vector.Resize(l.places, len(codes))
	null := int32(l.batch.Rows - 1)
	for i, code := range codes {
		l.places[i] = max(code, null&(int32(column.Valid[i>>6]>>(i&63)&1)-1))
	}
	return l.places
}

// codedValue compiles an expression of one column that has a domain. A text result gets a dictionary of its own.
func (c *compiler) codedValue(s *scope, e *Expr, position int, d domain) *node {
	defer while(&c.uncoded)()
	byRow, l := c.value(s, e), c.newLookup(e, position, d)
	var out vector.Vector
	var texts *vector.Dictionary
	return s.node(func() (*vector.Vector, error) {
		column := s.batch.Columns[position]
		ready, fresh := l.ready(column, s.batch.Rows)
		if !ready {
			return byRow.eval()
		}
		if fresh && l.results.Layout == types.LayoutString {
			texts = vector.NewDictionary(l.results.Str)
		}
		places, from := l.placesOf(column), l.results
		if column.Valid == nil {
			from = &l.withoutNull
		}
		if out.Gather(from, places); texts != nil {
			out.Dict, out.Codes = texts, vector.Resize(out.Codes, len(places))
			copy(out.Codes, unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(places))), len(places)))
		}
		return &out, nil
	})
}

// codedSelector compiles a condition on one text column.
func (c *compiler) codedSelector(s *scope, e *Expr, want bool, position int) selector {
	defer while(&c.uncoded)()
	byRow, l := c.selector(s, e, want), c.newLookup(e, position, &textDomain{})
	var passes []bool
	return func(b *vector.Batch, rows, out []int32) ([]int32, error) {
		ready, fresh := l.ready(b.Columns[position], len(rows))
		if !ready {
			return byRow(b, rows, out)
		}
		if fresh {
			passes = vector.Resize(passes, len(l.results.Bool))
			for i, value := range l.results.Bool {
				passes[i] = value == want && !l.results.IsNull(i)
			}
		}
		return selectByCode(passes, l.placesOf(b.Columns[position]), rows, out), nil
	}
}

func selectByCode(passes []bool, places, rows, out []int32) []int32 {
	return selectWhere(rows, out, true, func(row int32) bool { return passes[places[row]] })
}
