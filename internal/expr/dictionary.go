package expr

import (
	"unsafe"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// largestDictionary bounds the storage that computing over a whole dictionary takes.
const largestDictionary = 1 << 16

// codedColumn reports whether e is worth computing once per dictionary, and of which column.
func (c *compiler) codedColumn(s *scope, e *Expr) (position int, found bool) {
	f := c.facts.of(e)
	if c.uncoded || f.volatile || f.column == noColumn || f.column == severalColumns || e.Op == OpColumn ||
		e.Op == OpIsNull && e.Args[0].Op == OpColumn {
		return 0, false
	}
	position, found = c.position(s, f.column)
	return position, found && c.input[position].Type.Layout() == types.LayoutString
}

// lookup is an expression's results for each value of a column's dictionary.
type lookup struct {
	compiler *compiler
	expr     *Expr
	position int

	dictionary uint64
	// rowsSeen counts the rows that came with the dictionary while it was not worth computing.
	rowsSeen int
	refused  bool
	// results has one more row than the dictionary, for NULL. withoutNull lacks it.
	results     *vector.Vector
	withoutNull vector.Vector

	scope  scope
	node   *node
	batch  vector.Batch
	places []int32
}

// ready reports whether results serve for a column, of which so many rows are wanted. A
// dictionary is computed once its rows would have cost half as much, and fresh says that it just was.
func (l *lookup) ready(column *vector.Vector, rows int) (ready, fresh bool) {
	if column.Dict == nil {
		return false, false
	}
	if column.Dict.ID != l.dictionary {
		l.dictionary, l.rowsSeen, l.results, l.refused = column.Dict.ID, 0, nil, len(column.Dict.Values) > largestDictionary
	}
	if l.rowsSeen += rows; l.results != nil || l.refused || 2*l.rowsSeen < len(column.Dict.Values) {
		return l.results != nil, false
	}
	// A value that fails may belong to no row that gets here, so the rows then go one by one.
	l.refused = l.compute(column.Type, column.Dict.Values) != nil
	return !l.refused, !l.refused
}

func (l *lookup) compute(t types.Type, values []string) error {
	if l.node == nil {
		defer while(&l.compiler.uncoded)()
		l.node, l.batch.Columns = l.compiler.value(&l.scope, l.expr), make([]*vector.Vector, len(l.compiler.input))
		l.batch.Columns[l.position] = &vector.Vector{}
	}
	column := l.batch.Columns[l.position]
	l.batch.Rows = len(values) + 1
	column.Reset(t, l.batch.Rows)
	copy(column.Str, values)
	column.SetNull(len(values))
	l.scope.enter(&l.batch)
	results, err := l.node.eval()
	if err != nil {
		return err
	}
	l.results = results
	if l.withoutNull.View(results, 0, len(values)); kernel.CountNulls(&l.withoutNull) == 0 {
		l.withoutNull.Valid = nil
	}
	return nil
}

// placesOf gives the row of results for each row of the column.
func (l *lookup) placesOf(column *vector.Vector) []int32 {
	codes := unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(column.Codes))), len(column.Str))
	if column.Valid == nil {
		return codes
	}
	l.places = vector.Resize(l.places, len(codes))
	null := int32(len(column.Dict.Values))
	for i, code := range codes {
		l.places[i] = max(code, null&(int32(column.Valid[i>>6]>>(i&63)&1)-1))
	}
	return l.places
}

// codedValue compiles an expression of one text column. A text result gets a dictionary of its own.
func (c *compiler) codedValue(s *scope, e *Expr, position int) *node {
	defer while(&c.uncoded)()
	byRow, l := c.value(s, e), &lookup{compiler: c, expr: e, position: position}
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
	byRow, l := c.selector(s, e, want), &lookup{compiler: c, expr: e, position: position}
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
