// Package prune rules out files and row groups by their statistics. It knows no file format.
//
// It evaluates a filter on ranges in place of values. Statistics give each column of a set of rows
// a range: a least and a greatest value, and whether there are NULLs. From those follows which of true, false
// and NULL a condition can be. Each step may only overstate what is possible, so it is safe to skip
// the rows where a filter cannot be true, and to skip the filter where it can be nothing else.
package prune

import (
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

// Range is the values that an expression can have within a set of rows.
type Range struct {
	MayBeNull, MayBeValue bool
	// If Bounded, every value lies between Low and High.
	Bounded   bool
	Low, High types.Value
	// MayHold, if set, can rule out single values, as a bucket of hashes does.
	MayHold func(types.Value) bool
}

// lacks reports whether another range has one value apart from NULL, which this one cannot have.
func (s Range) lacks(other Range) bool {
	return s.MayHold != nil && other.Bounded && other.Low == other.High && !s.MayHold(other.Low)
}

// Anything is the range of which nothing is known.
var Anything = Range{MayBeNull: true, MayBeValue: true}

// Only is the range of one value.
func Only(v types.Value) Range {
	return Range{MayBeNull: v.Null, MayBeValue: !v.Null, Bounded: !v.Null, Low: v, High: v}
}

// Single is the one value of a range, if it has just one. Equal floats and
// intervals can still differ (0 and -0; 1 month and 30 days), so they have none.
func (s Range) Single(t types.Type) (types.Value, bool) {
	if !s.MayBeValue {
		return types.NullOf(t), true
	}
	return s.Low, s.Bounded && !s.MayBeNull && s.Low == s.High && (!t.IsFloat() || s.Low.F64 != 0)
}

// verdict is the results that a condition can have within a set of rows.
type verdict struct{ mayBeTrue, mayBeFalse, mayBeNull bool }

func (v verdict) not() verdict { return verdict{v.mayBeFalse, v.mayBeTrue, v.mayBeNull} }

func (v verdict) and(w verdict) verdict {
	return verdict{
		mayBeTrue:  v.mayBeTrue && w.mayBeTrue,
		mayBeFalse: v.mayBeFalse || w.mayBeFalse,
		mayBeNull:  v.mayBeNull && (w.mayBeTrue || w.mayBeNull) || w.mayBeNull && v.mayBeTrue,
	}
}

// keepsOrder reports whether a cast is monotonic, so that the casts of two bounds are bounds too.
func keepsOrder(from, to types.Type) bool {
	return from.IsNumeric() && to.IsNumeric() || from.HasDate() && to.HasDate()
}

// HeldAlike reports whether every value of one type is, bit for bit, the same value of the other.
func HeldAlike(from, to types.Type) bool {
	switch {
	case from.Layout() != to.Layout():
		return false
	case from.IsInteger() && to.IsInteger(), from.IsFloat() && to.IsFloat():
		return from.Kind <= to.Kind
	case from.Kind == types.KindDecimal && to.Kind == types.KindDecimal:
		return from.Scale == to.Scale && from.Precision <= to.Precision
	}
	return from == to || from.Layout() == types.LayoutString && !from.IsNested()
}

// Cast gives the range of the values once they are cast.
func (s Range) Cast(from, to types.Type) Range {
	if from != to {
		s.MayHold = nil
	}
	switch {
	case !s.Bounded || from == to:
	case HeldAlike(from, to):
		s.Low.Type, s.High.Type = to, to
	case keepsOrder(from, to):
		low, lowErr := expr.Fold(expr.Cast(expr.Const(s.Low), to))
		high, highErr := expr.Fold(expr.Cast(expr.Const(s.High), to))
		s.Low, s.High, s.Bounded = low, high, lowErr == nil && highErr == nil && !low.Null && !high.Null
	default:
		s.Bounded = false
	}
	return s
}

// Rows is a file or a row group, as its statistics describe it. A column is a position in the request's Columns.
type Rows interface {
	// Range may leave NaN out of its bounds.
	Range(column int) Range
	// ElementRange is the range of the elements of a column's lists.
	ElementRange(column int) Range
}

// Pruner judges a scan's filters by the statistics of one set of rows after another.
type Pruner struct {
	request *catalog.ScanRequest
	rows    Rows
	lists   map[*expr.Expr]sortedList
	// isPartition reports whether a column has one value in each file, whatever the statistics say.
	isPartition func(column int) bool
}

// New makes a pruner for one goroutine.
func New(request *catalog.ScanRequest, isPartition func(column int) bool) *Pruner {
	return &Pruner{request: request, isPartition: isPartition, lists: map[*expr.Expr]sortedList{}}
}

// MayBeTrue reports whether any of the rows may meet a condition.
func (p *Pruner) MayBeTrue(condition *expr.Expr, rows Rows) bool {
	p.rows = rows
	return p.verdict(condition).mayBeTrue
}

// MayMatchPartition is Judge by partition columns alone. It asks rows about no other column.
func (p *Pruner) MayMatchPartition(rows Rows) bool {
	mayMatch, _ := p.Judge(partitionOf{rows, p.isPartition})
	return mayMatch
}

type partitionOf struct {
	rows        Rows
	isPartition func(column int) bool
}

func (p partitionOf) Range(column int) Range {
	if p.isPartition(column) {
		return p.rows.Range(column)
	}
	return Anything
}

func (partitionOf) ElementRange(int) Range { return Anything }

// Unpushed lists the request's filters by which no rows can be ruled out.
func (p *Pruner) Unpushed() (filters []*expr.Expr) {
	for _, filter := range p.request.Filters {
		if !p.Helps(filter) {
			filters = append(filters, filter)
		}
	}
	return filters
}

type sortedList struct {
	values  []types.Value
	hasNull bool
}

// Judge reports whether the scan may keep any of the rows. Bit i of
// settled says that filter i holds for all of them.
func (p *Pruner) Judge(rows Rows) (mayMatch bool, settled uint64) {
	p.rows = rows
	for i, filter := range p.request.Filters {
		switch v := p.verdict(filter); {
		case !v.mayBeTrue:
			return false, 0
		case !v.mayBeFalse && !v.mayBeNull:
			settled |= 1 << i
		}
	}
	for _, filter := range p.request.RuntimeFilters {
		c, s := p.request.Columns[filter.Column], rows.Range(filter.Column)
		if !s.MayBeValue || filter.Keys.Keys == 0 ||
			s.Bounded && c.Type.Layout() == types.LayoutInt64 && !filter.Keys.Overlaps(s.Low.I64, s.High.I64) {
			return false, 0
		}
		isOneKey := filter.Keys.Ranged && filter.Keys.Min == filter.Keys.Max && filter.Value == nil
		if isOneKey && s.lacks(Only(types.Value{Type: c.Type, I64: filter.Keys.Min})) {
			return false, 0
		}
	}
	return true, settled
}

func (p *Pruner) rangeOf(e *expr.Expr) Range {
	switch e.Op {
	case expr.OpConst:
		return Only(e.Value)
	case expr.OpColumn:
		s := p.rows.Range(expr.Position(p.request.Columns, e.Column))
		if e.Type.IsFloat() { // Statistics leave NaN out, and it is the greatest value.
			s.High.F64 = math.NaN()
		}
		return s
	case expr.OpCast:
		if from := e.Args[0].Type; keepsOrder(from, e.Type) {
			return p.rangeOf(e.Args[0]).Cast(from, e.Type)
		}
	}
	return p.folded(e)
}

// folded computes an expression whose arguments have one value each, as those over partition columns do.
func (p *Pruner) folded(e *expr.Expr) Range {
	if e.Op == expr.OpCall && e.Func.Volatile {
		return Anything
	}
	constant := *e
	constant.Args = nil
	for _, arg := range e.Args {
		value, isSingle := p.rangeOf(arg).Single(arg.Type)
		if !isSingle {
			return Anything
		}
		constant.Args = append(constant.Args, expr.Const(value))
	}
	value, err := expr.Fold(&constant)
	if err != nil {
		return Anything
	}
	return Only(value)
}

func (p *Pruner) verdict(e *expr.Expr) verdict {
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
		return verdict{mayBeTrue: s.MayBeNull, mayBeFalse: s.MayBeValue}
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
		allAfter := s.Low.Str > prefix && !strings.HasPrefix(s.Low.Str, prefix)
		if s.Bounded && (s.High.Str < prefix || allAfter) {
			return verdict{mayBeFalse: true, mayBeNull: s.MayBeNull}
		}
	}
	s := p.rangeOf(e)
	return verdict{
		mayBeTrue:  s.MayBeValue && (!s.Bounded || s.High.Bool),
		mayBeFalse: s.MayBeValue && (!s.Bounded || !s.Low.Bool),
		mayBeNull:  s.MayBeNull,
	}
}

// findsElement reports whether a condition can be true only if a column's list has a given constant.
func findsElement(e *expr.Expr) bool {
	return e.Op == expr.OpCall && e.Func.Nested == function.FindsElement &&
		e.Args[0].Op == expr.OpColumn && e.Args[1].Op == expr.OpConst && !e.Args[1].Type.IsNested()
}

// elementRange is the range of the elements of a column's lists.
func (p *Pruner) elementRange(list *expr.Expr) Range {
	s := p.rows.ElementRange(expr.Position(p.request.Columns, list.Column))
	if list.Type.Element().IsFloat() { // Statistics leave NaN out, and it is the greatest value.
		s.High.F64 = math.NaN()
	}
	return s
}

func compareRanges(op expr.Op, a, b Range) verdict {
	v := verdict{mayBeNull: a.MayBeNull || b.MayBeNull}
	if !a.MayBeValue || !b.MayBeValue {
		return v
	}
	less, equal, greater := true, true, true
	if a.Bounded && b.Bounded {
		least, most := types.Compare(a.Low, b.High), types.Compare(a.High, b.Low)
		less, equal, greater = least < 0, least <= 0 && most >= 0, most > 0
	}
	if equal && (op == expr.OpEq || op == expr.OpNe) && (a.lacks(b) || b.lacks(a)) {
		less, equal = true, false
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

func (p *Pruner) in(e *expr.Expr) verdict {
	list, sorted := p.lists[e]
	if !sorted {
		list.values = slices.DeleteFunc(slices.Clone(e.List), func(v types.Value) bool { return v.Null })
		list.hasNull = len(list.values) < len(e.List)
		slices.SortFunc(list.values, types.Compare)
		p.lists[e] = list
	}
	s := p.rangeOf(e.Args[0])
	found, missing := s.MayBeValue, s.MayBeValue
	if s.Bounded {
		at, _ := slices.BinarySearchFunc(list.values, s.Low, types.Compare)
		found = at < len(list.values) && types.Compare(list.values[at], s.High) <= 0
		missing = !found || types.Compare(s.Low, s.High) != 0
	}
	if found && s.MayHold != nil && !slices.ContainsFunc(list.values, s.MayHold) {
		found, missing = false, true
	}
	// With a NULL in the list a miss is NULL, and with an empty list even a NULL may miss.
	return verdict{found, missing && !list.hasNull || len(e.List) == 0, s.MayBeNull || missing && list.hasNull}
}

// Helps reports whether statistics or folder names can rule out rows by a condition.
func (p *Pruner) Helps(e *expr.Expr) bool {
	isBounded := func(e *expr.Expr) bool {
		for e.Op == expr.OpCast && keepsOrder(e.Args[0].Type, e.Type) {
			e = e.Args[0]
		}
		return e.Op == expr.OpColumn || e.Op == expr.OpConst
	}
	isStored := func(id expr.ColumnID) bool { return !p.isPartition(expr.Position(p.request.Columns, id)) }
	switch {
	case !slices.ContainsFunc(e.Columns(), isStored):
		return !e.Volatile()
	case e.Op == expr.OpAnd:
		return slices.ContainsFunc(e.Args, p.Helps)
	case e.Op == expr.OpOr || e.Op == expr.OpNot:
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !p.Helps(arg) })
	case e.Op >= expr.OpEq && e.Op <= expr.OpGe || e.Op == expr.OpIsNull || e.Op == expr.OpIn || e.LikePrefix() != "":
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isBounded(arg) })
	}
	return e.Op == expr.OpColumn || findsElement(e)
}
