package logical

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
)

// ColumnSet is a set of column ids. Its zero value is empty, and its methods
// never change the set they are called on.
type ColumnSet []uint64

// SetOf is the set of the given columns.
func SetOf(columns []expr.Column) ColumnSet { return ColumnSet(nil).WithColumns(columns...) }

// Given is the set of a node's columns. It and Gives walk a tree of joins once, where Columns would
// build a list.
func Given(node Node) (set ColumnSet) {
	anyColumn(node, func(id expr.ColumnID) bool { set.add(id); return false })
	return set
}

// Gives reports whether a column is among a node's.
func Gives(node Node, column expr.ColumnID) bool {
	return anyColumn(node, func(id expr.ColumnID) bool { return id == column })
}

func anyColumn(node Node, holds func(expr.ColumnID) bool) bool {
	switch n := node.(type) {
	case *Filter:
		return anyColumn(n.Input, holds)
	case *Join:
		switch n.Kind {
		case Semi, Anti:
			return anyColumn(n.Left, holds)
		case Mark:
			return holds(n.Mark.ID) || anyColumn(n.Left, holds)
		}
		return anyColumn(n.Right, holds) || anyColumn(n.Left, holds)
	}
	columns := node.Columns()
	for i := range columns {
		if holds(columns[i].ID) {
			return true
		}
	}
	return false
}

// Has reports whether id is in the set.
func (s ColumnSet) Has(id expr.ColumnID) bool {
	return int(id>>6) < len(s) && s[id>>6]>>(id&63)&1 != 0
}

func (s *ColumnSet) add(id expr.ColumnID) {
	if missing := int(id>>6) + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]uint64, missing)...)
	}
	(*s)[id>>6] |= 1 << (id & 63)
}

// With adds ids.
func (s ColumnSet) With(ids ...expr.ColumnID) ColumnSet {
	s = slices.Clone(s)
	for _, id := range ids {
		s.add(id)
	}
	return s
}

// WithColumns adds columns.
func (s ColumnSet) WithColumns(columns ...expr.Column) ColumnSet {
	s = slices.Clone(s)
	for _, column := range columns {
		s.add(column.ID)
	}
	return s
}

// WithReads adds the columns that expressions read.
func (s ColumnSet) WithReads(exprs ...*expr.Expr) ColumnSet {
	s = slices.Clone(s)
	for _, e := range exprs {
		e.Walk(func(node *expr.Expr) {
			if node.Op == expr.OpColumn {
				s.add(node.Column)
			}
		})
	}
	return s
}

// Covers reports whether e reads no column outside the set.
func (s ColumnSet) Covers(e *expr.Expr) bool {
	if e.Op == expr.OpColumn {
		return s.Has(e.Column)
	}
	return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !s.Covers(arg) })
}

// Touches reports whether e reads any column of the set.
func (s ColumnSet) Touches(e *expr.Expr) bool {
	return e.Op == expr.OpColumn && s.Has(e.Column) || slices.ContainsFunc(e.Args, s.Touches)
}

// Keep lists those of columns that are in the set.
func (s ColumnSet) Keep(columns []expr.Column) []expr.Column {
	kept := make([]expr.Column, 0, len(columns))
	for _, column := range columns {
		if s.Has(column.ID) {
			kept = append(kept, column)
		}
	}
	return kept
}
