package parquet

// Pruning evaluates a filter on ranges in place of values. The footer gives each column of a row group
// a range: a least and a greatest value, and whether there are NULLs. From those follows which of true, false
// and NULL a condition can be. Each step may only overstate what is possible, so it is safe to skip
// a row group where a filter cannot be true, and to skip the filter where it can be nothing else.

import (
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// valueRange is the values that an expression can have within one row group.
type valueRange struct {
	mayBeNull, mayBeValue bool
	// If bounded, every value lies between low and high.
	bounded   bool
	low, high types.Value
}

var anything = valueRange{mayBeNull: true, mayBeValue: true}

func only(v types.Value) valueRange {
	return valueRange{mayBeNull: v.Null, mayBeValue: !v.Null, bounded: !v.Null, low: v, high: v}
}

// single is the one value of a range, if it has just one. Equal floats and
// intervals can still differ (0 and -0; 1 month and 30 days), so they have none.
func (s valueRange) single(t types.Type) (types.Value, bool) {
	if !s.mayBeValue {
		return types.NullOf(t), true
	}
	return s.low, s.bounded && !s.mayBeNull && s.low == s.high && (!t.IsFloat() || s.low.F64 != 0)
}

// verdict is the results that a condition can have within one row group.
type verdict struct{ mayBeTrue, mayBeFalse, mayBeNull bool }

func (v verdict) not() verdict { return verdict{v.mayBeFalse, v.mayBeTrue, v.mayBeNull} }

func (v verdict) and(w verdict) verdict {
	return verdict{
		mayBeTrue:  v.mayBeTrue && w.mayBeTrue,
		mayBeFalse: v.mayBeFalse || w.mayBeFalse,
		mayBeNull:  v.mayBeNull && (w.mayBeTrue || w.mayBeNull) || w.mayBeNull && v.mayBeTrue,
	}
}

// recorded gives a chunk's range as the footer has it, in the table's type and without NaNs.
func (f *file) recorded(c *tableColumn, group *format.RowGroup, spare *vector.Vector) valueRange {
	stored := f.stored(c)
	switch {
	case c.refusal != nil:
		return anything
	case stored == nil:
		if value, err := f.constant(c); err == nil {
			return only(value)
		}
		return anything
	case stored.typ == types.Null:
		return valueRange{mayBeNull: true}
	case stored.leaf == nil || c.Type.IsNested():
		return anything
	}
	return f.leafRange(stored, group, spare)
}

// leafRange gives the range of the leaf from which a column takes its values, or the elements of its lists.
func (f *file) leafRange(stored *storedColumn, group *format.RowGroup, spare *vector.Vector) valueRange {
	node, chunk := stored.node, &group.Chunks[stored.node.Leaf]
	// Writers differ on whether a NULL struct or an empty list counts among a leaf's NULLs.
	mayBeNullAbove := node.Definition > uint32(types.BoolToInt(node.Optional))
	s := valueRange{mayBeNull: mayBeNullAbove || node.Optional && chunk.Nulls != 0}
	s.bounded = stored.leaf.Bounds(f.footer, chunk, spare)
	if s.mayBeValue = s.bounded || node.Definition == 0 || chunk.Nulls != chunk.Values; s.bounded {
		s.low, s.high = spare.Value(0), spare.Value(1)
	}
	// Bounds that the table's type would round could skip or accept rows wrongly, without any being read and checked.
	from, to := stored.leaf.Type, stored.column.Type
	if s.bounded && to != types.Text && mayChange(from, to) {
		s.bounded = allSurvive(s.low, s.high, to)
	}
	return s.cast(from, to)
}

// keepsOrder reports whether a cast is monotonic, so that the casts of two bounds are bounds too.
func keepsOrder(from, to types.Type) bool {
	return from.IsNumeric() && to.IsNumeric() || from.HasDate() && to.HasDate()
}

func (s valueRange) cast(from, to types.Type) valueRange {
	switch {
	case !s.bounded || from == to:
	case heldAlike(from, to):
		s.low.Type, s.high.Type = to, to
	case keepsOrder(from, to):
		low, lowErr := expr.Fold(expr.Cast(expr.Const(s.low), to))
		high, highErr := expr.Fold(expr.Cast(expr.Const(s.high), to))
		s.low, s.high, s.bounded = low, high, lowErr == nil && highErr == nil && !low.Null && !high.Null
	default:
		s.bounded = false
	}
	return s
}

// pruner judges a scan's filters by the statistics of one row group after another.
type pruner struct {
	request *catalog.ScanRequest
	columns []*tableColumn
	file    *file
	group   *format.RowGroup
	spare   vector.Vector
	lists   map[*expr.Expr]sortedList
}

type sortedList struct {
	values  []types.Value
	hasNull bool
}

// judge reports whether a row group may hold a row that the scan keeps. Bit i of
// settled says that filter i holds for all of its rows.
func (p *pruner) judge(f *file, group *format.RowGroup) (mayMatch bool, settled uint64) {
	p.file, p.group = f, group
	for i, filter := range p.request.Filters {
		switch v := p.verdict(filter); {
		case !v.mayBeTrue:
			return false, 0
		case !v.mayBeFalse && !v.mayBeNull:
			settled |= 1 << i
		}
	}
	for _, filter := range p.request.RuntimeFilters {
		c := p.columns[filter.Column]
		s := f.recorded(c, group, &p.spare)
		if !s.mayBeValue || filter.Keys.Keys == 0 ||
			s.bounded && c.Type.Layout() == types.LayoutInt64 && !filter.Keys.Overlaps(s.low.I64, s.high.I64) {
			return false, 0
		}
	}
	return true, settled
}

func (p *pruner) rangeOf(e *expr.Expr) valueRange {
	switch e.Op {
	case expr.OpConst:
		return only(e.Value)
	case expr.OpColumn:
		s := p.file.recorded(p.columns[expr.Position(p.request.Columns, e.Column)], p.group, &p.spare)
		if e.Type.IsFloat() { // Statistics leave NaN out, and it is the greatest value.
			s.high.F64 = math.NaN()
		}
		return s
	case expr.OpCast:
		if from := e.Args[0].Type; keepsOrder(from, e.Type) {
			return p.rangeOf(e.Args[0]).cast(from, e.Type)
		}
	}
	return p.folded(e)
}

// folded computes an expression whose arguments have one value each, as those over partition columns do.
func (p *pruner) folded(e *expr.Expr) valueRange {
	if e.Op == expr.OpCall && e.Func.Volatile {
		return anything
	}
	constant := *e
	constant.Args = nil
	for _, arg := range e.Args {
		value, isSingle := p.rangeOf(arg).single(arg.Type)
		if !isSingle {
			return anything
		}
		constant.Args = append(constant.Args, expr.Const(value))
	}
	value, err := expr.Fold(&constant)
	if err != nil {
		return anything
	}
	return only(value)
}

func (p *pruner) verdict(e *expr.Expr) verdict {
	switch e.Op {
	case expr.OpAnd:
		all := verdict{mayBeTrue: true}
		for _, arg := range e.Args {
			all = all.and(p.verdict(arg))
		}
		return all
	case expr.OpOr:
		none := verdict{mayBeTrue: true}
		for _, arg := range e.Args {
			none = none.and(p.verdict(arg).not())
		}
		return none.not()
	case expr.OpNot:
		return p.verdict(e.Args[0]).not()
	case expr.OpIsNull:
		s := p.rangeOf(e.Args[0])
		return verdict{mayBeTrue: s.mayBeNull, mayBeFalse: s.mayBeValue}
	case expr.OpEq, expr.OpNe, expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe:
		return compareRanges(e.Op, p.rangeOf(e.Args[0]), p.rangeOf(e.Args[1]))
	case expr.OpIn:
		return p.in(e)
	}
	if findsElement(e) && !compareRanges(expr.OpEq, p.elementRange(e.Args[0]), p.rangeOf(e.Args[1])).mayBeTrue {
		return verdict{mayBeFalse: true, mayBeNull: true}
	}
	if prefix := e.LikePrefix(); prefix != "" {
		s := p.rangeOf(e.Args[0])
		allAfter := s.low.Str > prefix && !strings.HasPrefix(s.low.Str, prefix)
		if s.bounded && (s.high.Str < prefix || allAfter) {
			return verdict{mayBeFalse: true, mayBeNull: s.mayBeNull}
		}
	}
	s := p.rangeOf(e)
	return verdict{
		mayBeTrue:  s.mayBeValue && (!s.bounded || s.high.Bool),
		mayBeFalse: s.mayBeValue && (!s.bounded || !s.low.Bool),
		mayBeNull:  s.mayBeNull,
	}
}

// findsElement reports whether a condition can be true only if a column's list has a given constant.
func findsElement(e *expr.Expr) bool {
	return e.Op == expr.OpCall && e.Func.Nested == function.FindsElement &&
		e.Args[0].Op == expr.OpColumn && e.Args[1].Op == expr.OpConst && !e.Args[1].Type.IsNested()
}

// elementRange is the range of the elements of a column's lists.
func (p *pruner) elementRange(list *expr.Expr) valueRange {
	stored := p.file.stored(p.columns[expr.Position(p.request.Columns, list.Column)])
	if stored == nil || stored.leaf == nil {
		return anything
	}
	s := p.file.leafRange(stored, p.group, &p.spare)
	if list.Type.Element().IsFloat() { // Statistics leave NaN out, and it is the greatest value.
		s.high.F64 = math.NaN()
	}
	return s
}

func compareRanges(op expr.Op, a, b valueRange) verdict {
	v := verdict{mayBeNull: a.mayBeNull || b.mayBeNull}
	if !a.mayBeValue || !b.mayBeValue {
		return v
	}
	less, equal, greater := true, true, true
	if a.bounded && b.bounded {
		least, most := types.Compare(a.low, b.high), types.Compare(a.high, b.low)
		less, equal, greater = least < 0, least <= 0 && most >= 0, most > 0
	}
	switch op {
	case expr.OpEq, expr.OpNe:
		v.mayBeTrue, v.mayBeFalse = equal, less || greater
	case expr.OpLt, expr.OpGe:
		v.mayBeTrue, v.mayBeFalse = less, equal || greater
	default:
		v.mayBeTrue, v.mayBeFalse = greater, less || equal
	}
	if op == expr.OpNe || op == expr.OpGe || op == expr.OpLe {
		return v.not()
	}
	return v
}

func (p *pruner) in(e *expr.Expr) verdict {
	list, sorted := p.lists[e]
	if !sorted {
		list.values = slices.DeleteFunc(slices.Clone(e.List), func(v types.Value) bool { return v.Null })
		list.hasNull = len(list.values) < len(e.List)
		slices.SortFunc(list.values, types.Compare)
		p.lists[e] = list
	}
	s := p.rangeOf(e.Args[0])
	found, missing := s.mayBeValue, s.mayBeValue
	if s.bounded {
		at, _ := slices.BinarySearchFunc(list.values, s.low, types.Compare)
		found = at < len(list.values) && types.Compare(list.values[at], s.high) <= 0
		missing = !found || types.Compare(s.low, s.high) != 0
	}
	// With a NULL in the list a miss is NULL, and with an empty list even a NULL may miss.
	return verdict{found, missing && !list.hasNull || len(e.List) == 0, s.mayBeNull || missing && list.hasNull}
}

// helps reports whether statistics or folder names can rule out rows by a condition.
func (p *pruner) helps(e *expr.Expr) bool {
	isBounded := func(e *expr.Expr) bool {
		for e.Op == expr.OpCast && keepsOrder(e.Args[0].Type, e.Type) {
			e = e.Args[0]
		}
		return e.Op == expr.OpColumn || e.Op == expr.OpConst
	}
	isStored := func(id expr.ColumnID) bool { return p.columns[expr.Position(p.request.Columns, id)].partitionKey < 0 }
	switch {
	case !slices.ContainsFunc(e.Columns(), isStored):
		return !e.Volatile()
	case e.Op == expr.OpAnd:
		return slices.ContainsFunc(e.Args, p.helps)
	case e.Op == expr.OpOr || e.Op == expr.OpNot:
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !p.helps(arg) })
	case e.Op >= expr.OpEq && e.Op <= expr.OpGe || e.Op == expr.OpIsNull || e.Op == expr.OpIn || e.LikePrefix() != "":
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isBounded(arg) })
	}
	return e.Op == expr.OpColumn || findsElement(e)
}
