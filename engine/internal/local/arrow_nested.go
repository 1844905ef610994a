package local

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/internal/vector"
)

// Nested values are taken apart one level at a time. The items of a level become a vector, which is converted as any
// column is. The encoded values of a record are short of 2 GiB, so the offsets of a list fit 32 bits.

// structChildren gives an array for each field. Under a NULL struct, the fields are NULL.
func structChildren(to *arrow.StructType, v *vector.Vector) ([]arrow.ArrayData, error) {
	children := make([]arrow.ArrayData, to.NumFields())
	rest, items := slices.Clone(v.Str), make([]string, len(v.Str))
	for row := range rest {
		if v.IsNull(row) {
			rest[row] = ""
		}
	}
	var field vector.Vector
	for i, f := range v.Type.Fields() {
		for row := range rest {
			items[row], rest[row] = nested.Cut(rest[row])
		}
		field.SetItems(f.Type, items)
		var err error
		if children[i], err = arrowData(to.Field(i).Type, &field, len(items)); err != nil {
			return nil, err
		}
	}
	return children, nil
}

// listElements gives the offsets and the elements of lists, or the entries of maps.
func listElements(to arrow.ListLikeType, v *vector.Vector) (offsets [][]byte, _ []arrow.ArrayData, _ error) {
	ends, count := make([]int32, len(v.Str)+1), 0
	for row, list := range v.Str {
		if !v.IsNull(row) {
			count += nested.Count(list)
		}
		ends[row+1] = int32(count)
	}
	items := make([]string, count)
	for row, list := range v.Str {
		for i := ends[row]; i < ends[row+1]; i++ {
			items[i], list = nested.Cut(list)
		}
	}
	var elements vector.Vector
	elements.SetItems(v.Type.Element(), items)
	child, err := arrowData(to.Elem(), &elements, count)
	return [][]byte{memory.Bytes(ends)}, []arrow.ArrayData{child}, err
}
