package export

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

// A column whose values have several types, as SQLite allows, is a sparse union.

// spellMixed spells each value as a column of its own type would.
func spellMixed(column *array.SparseUnion, speller func(arrow.Array) Speller) Speller {
	members := make([]Speller, column.NumFields())
	for i := range members {
		members[i] = speller(column.Field(i))
	}
	return func(dst []byte, row int) []byte { return members[column.ChildID(row)](dst, row) }
}

// mayHaveNulls is true of a union, which leaves its NULLs to its members and counts none.
func mayHaveNulls(column arrow.Array) bool {
	return column.NullN() > 0 || column.DataType().ID() == arrow.SPARSE_UNION
}
