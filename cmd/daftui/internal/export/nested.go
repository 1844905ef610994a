package export

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/internal/types"
)

// A list, struct or map is spelled as JSON, to the letter as CAST(x AS TEXT) spells it.

// isJSON reports whether a column's values are spelled as JSON: it is nested, or a VARIANT.
func isJSON(column arrow.Array) bool {
	return arrow.IsNested(column.DataType().ID()) || column.DataType().ID() == arrow.LARGE_STRING
}

// spellInside spells the elements of a list, or a field of a struct.
func spellInside(column arrow.Array) Speller {
	if isJSON(column) {
		return orNull(column, "null", Spell(column))
	}
	return orNull(column, "null", jsonScalar(column, types.AppendJSONString))
}

func spellEach(column array.ListLike, brackets string, element Speller) Speller {
	return func(dst []byte, row int) []byte {
		dst = append(dst, brackets[0])
		start, end := column.ValueOffsets(row)
		for at := start; at < end; at++ {
			if at > start {
				dst = append(dst, ',')
			}
			dst = element(dst, int(at))
		}
		return append(dst, brackets[1])
	}
}

func spellMap(column *array.Map) Speller {
	key, value := AsString(column.Keys()), spellInside(column.Items())
	return spellEach(column, "{}", func(dst []byte, entry int) []byte {
		return value(append(types.AppendJSONString(dst, key(entry)), ':'), entry)
	})
}

func spellStruct(column *array.Struct) Speller {
	keys, fields := make([][]byte, column.NumField()), make([]Speller, column.NumField())
	for i, field := range column.DataType().(*arrow.StructType).Fields() {
		if i > 0 {
			keys[i] = []byte{','}
		}
		keys[i], fields[i] = append(types.AppendJSONString(keys[i], field.Name), ':'), spellInside(column.Field(i))
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		for i, field := range fields {
			dst = field(append(dst, keys[i]...), row)
		}
		return append(dst, '}')
	}
}

// children are a struct's fields, a list's elements or a map's entries. Other columns have none.
func children(column arrow.Array) (all []arrow.Array) {
	switch column := column.(type) {
	case array.ListLike:
		return []arrow.Array{column.ListValues()}
	case *array.Struct:
		for i := range column.NumField() {
			all = append(all, column.Field(i))
		}
	}
	return all
}

// expandedSize is Size, and what the values inside nested ones grow by as they are written. One that takes a bit in a
// batch has levels and a word in Parquet's encoder, and its field's name in JSON.
func expandedSize(batch arrow.Record) int64 {
	size := Size(batch)
	for _, column := range batch.Columns() {
		size += growth(column.Data())
	}
	return size
}

func growth(data arrow.ArrayData) (size int64) {
	const valueBytes = 16
	if kind, is := data.DataType().(arrow.NestedType); is {
		for i, field := range kind.Fields() {
			child := data.Children()[i]
			size += int64(child.Len())*int64(valueBytes+len(field.Name)) + growth(child)
		}
	}
	return size
}
