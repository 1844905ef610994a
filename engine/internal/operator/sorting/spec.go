package sorting

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Spec describes a sort.
type Spec struct {
	// Keys has positions in the input.
	Keys []Key
	// Limit, if positive, says that only so many rows from the start are read.
	Limit int64
	// Threshold, if set, is for top-N pushdown. The sort sets it to the first key of the nth best row so far.
	Threshold *kernel.Threshold

	layout layout
}

// layout is the columns of a run: those that are kept, and then the other keys.
type layout struct {
	// sources has each column's position in the input.
	sources []int
	schema  []types.Type
	kept    int
	keys    []Key
}

// NewSpec describes a sort that keeps some of its input's columns.
func NewSpec(input, kept []expr.Column, keys []expr.SortKey, limit int64) (*Spec, error) {
	sources, err := operator.Positions(input, expr.IDs(kept))
	if err != nil {
		return nil, err
	}
	s := &Spec{Limit: limit, layout: layout{sources: sources, schema: expr.Types(kept), kept: len(kept)}}
	l := &s.layout
	for _, key := range keys {
		at, err := operator.Positions(input, []expr.ColumnID{key.Column.ID})
		if err != nil {
			return nil, err
		}
		s.Keys = append(s.Keys, Key{at[0], key.Descending, key.NullsFirst})
		if !slices.Contains(l.sources, at[0]) {
			l.sources, l.schema = append(l.sources, at[0]), append(l.schema, input[at[0]].Type)
		}
		l.keys = append(l.keys, Key{slices.Index(l.sources, at[0]), key.Descending, key.NullsFirst})
	}
	return s, nil
}

// keyColumns makes columns of each key's values, at their places in the layout. The others are nil.
func (l *layout) keyColumns(values [][]types.Value) []*vector.Vector {
	columns := make([]*vector.Vector, len(l.schema))
	for i, key := range l.keys {
		columns[key.Column] = vector.FromValues(l.schema[key.Column], values[i]...)
	}
	return columns
}

// Compare orders two rows of the input's columns.
func (s *Spec) Compare(columns []*vector.Vector, i, j int) int {
	return compareRows(s.Keys, columns, i, columns, j)
}
