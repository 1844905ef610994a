package build

import (
	"hash/maphash"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

// Null is a NULL of a type.
func Null(t types.Type) *expr.Expr { return expr.Const(types.NullOf(t)) }

// Boolean is TRUE or FALSE.
func Boolean(value bool) *expr.Expr { return expr.Const(types.BoolValue(value)) }

// BigInt is a constant of 64 bits.
func BigInt(value int64) *expr.Expr { return expr.Const(types.IntValue(value)) }

// Integer is a constant of 32 bits.
func Integer(value int) *expr.Expr {
	return expr.Const(types.Value{Type: types.Integer, I64: int64(value)})
}

// Text is a constant text.
func Text(value string) *expr.Expr { return expr.Const(types.TextValue(value)) }

// Not is NOT e.
func Not(e *expr.Expr) *expr.Expr { return expr.Test(expr.OpNot, e) }

// IsNull is e IS NULL.
func IsNull(e *expr.Expr) *expr.Expr { return expr.Test(expr.OpIsNull, e) }

// Case takes WHEN, THEN, ..., ELSE, with results of one type.
func Case(args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCase, Type: args[1].Type, Args: args}
}

// OnlyIf is e where a condition holds, and NULL elsewhere. A nil condition always holds.
func OnlyIf(condition, e *expr.Expr) *expr.Expr {
	if condition == nil {
		return e
	}
	return Case(condition, e, Null(e.Type))
}

// Coalesce takes values of one type.
func Coalesce(args ...*expr.Expr) *expr.Expr {
	if len(args) == 1 {
		return args[0]
	}
	return &expr.Expr{Op: expr.OpCoalesce, Type: args[0].Type, Args: args}
}

// AllOf is the AND of the conditions that are not nil, or nil if there are none.
func AllOf(conditions ...*expr.Expr) *expr.Expr {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(e *expr.Expr) bool { return e == nil })
	if len(conditions) == 0 {
		return nil
	}
	return expr.And(conditions...)
}

// SameValues matches columns by position. A NULL matches a NULL.
func SameValues(left, right []expr.Column) *expr.Expr {
	terms := make([]*expr.Expr, len(left))
	for i := range left {
		terms[i] = expr.Test(expr.OpNotDistinct, expr.Ref(left[i]), expr.Ref(right[i]))
	}
	return AllOf(terms...)
}

// IsConstant reports whether e has the same value for all rows.
func IsConstant(e *expr.Expr) bool {
	return e.Op != expr.OpColumn && (e.Op != expr.OpCall || !e.Func.Volatile) &&
		!slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !IsConstant(arg) })
}

// Size counts the nodes of e, and stops counting soon after the given number.
func Size(e *expr.Expr, most int) int {
	size := 1
	for i := 0; i < len(e.Args) && size <= most; i++ {
		size += Size(e.Args[i], most-size)
	}
	return size
}

// Label shortens an expression's text to serve as the name of its column in a plan.
func Label(text string) string {
	const most = 60
	if runes := []rune(text[:min(len(text), 4*most+4)]); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// Map applies change to each item. It gives nil for nil.
func Map[T, U any](items []T, change func(T) U) []U {
	if items == nil {
		return nil
	}
	result := make([]U, len(items))
	for i, item := range items {
		result[i] = change(item)
	}
	return result
}

// AppendNew appends those columns that the list lacks. It never writes to the list that it is given.
func AppendNew(columns []expr.Column, more ...expr.Column) []expr.Column {
	present := make(map[expr.ColumnID]bool, len(columns)+len(more))
	for _, column := range columns {
		present[column.ID] = true
	}
	columns = slices.Clip(columns)
	for _, column := range more {
		if !present[column.ID] {
			columns, present[column.ID] = append(columns, column), true
		}
	}
	return columns
}

// Substitution maps columns to others, by position.
func Substitution(from, to []expr.Column) map[expr.ColumnID]*expr.Expr {
	with := make(map[expr.ColumnID]*expr.Expr, len(from))
	for i, column := range from {
		with[column.ID] = expr.Ref(to[i])
	}
	return with
}

var hashSeed = maphash.MakeSeed()

// Hash is the same for lists of equal expressions. It looks at only the top of each, and skips nil.
func Hash(exprs ...*expr.Expr) uint64 { return hashTop(exprs, 6) }

func hashTop(exprs []*expr.Expr, depth int) (hash uint64) {
	type top struct {
		before, below uint64
		op            expr.Op
		column        expr.ColumnID
		number        int64
		text          string
	}
	for _, e := range exprs {
		if e != nil && depth > 0 {
			below := hashTop(e.Args[:min(len(e.Args), 8)], depth-1)
			hash = maphash.Comparable(hashSeed, top{hash, below, e.Op, e.Column, e.Value.I64, e.Value.Str})
		}
	}
	return hash
}

// Set is a list of distinct expressions, in which one is found without a search. Its zero value is empty.
type Set struct {
	Exprs  []*expr.Expr
	byHash map[uint64][]int
}

// Index finds an expression that equals e, or gives -1. A volatile expression equals only itself.
func (s *Set) Index(e *expr.Expr) int {
	if len(s.Exprs) == 0 {
		return -1
	}
	for _, i := range s.byHash[Hash(e)] {
		if expr.Equal(s.Exprs[i], e) {
			return i
		}
	}
	return -1
}

// Add gives the index of e, and appends it if it is new.
func (s *Set) Add(e *expr.Expr) int {
	if i := s.Index(e); i >= 0 {
		return i
	}
	if s.byHash == nil {
		s.byHash = map[uint64][]int{}
	}
	hash := Hash(e)
	s.byHash[hash], s.Exprs = append(s.byHash[hash], len(s.Exprs)), append(s.Exprs, e)
	return len(s.Exprs) - 1
}

// MapArgs applies change to each operand of e, and copies e only if one changed.
func MapArgs(e *expr.Expr, change func(*expr.Expr) *expr.Expr) *expr.Expr {
	result := e
	for i, arg := range e.Args {
		if changed := change(arg); changed != arg {
			if result == e {
				clone := *e
				clone.Args, result = slices.Clone(e.Args), &clone
			}
			result.Args[i] = changed
		}
	}
	return result
}
