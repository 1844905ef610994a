package assembly

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/variant"
)

// VariantPlan plans a variant. Its shredded part is put together as any nested value, in the file's own types.
func VariantPlan(shape *format.Shape, calendar format.Calendar) *Plan {
	plan := &Plan{Op: Variant, Type: types.Variant, Shape: shape}
	for _, name := range []string{"metadata", "value", "typed_value"} {
		plan.Children = append(plan.Children, asStored(shape.Child(name), calendar))
	}
	return plan
}

// MemberPlan plans a variant of which only one member is wanted. The format puts a key that has columns of its own
// nowhere else, and any other key into the binary value. So only one of the two is read.
func MemberPlan(shape *format.Shape, calendar format.Calendar, key string) *Plan {
	plan := VariantPlan(shape, calendar)
	plan.Argument = types.TextValue(key)
	typed := shape.Child("typed_value")
	if typed == nil || typed.Kind != format.KindStruct || typed.Child(key) == nil {
		plan.Children[2] = asStored(nil, calendar)
		return plan
	}
	narrow := *typed
	narrow.Children = []*format.Shape{typed.Child(key)}
	plan.Children[1], plan.Children[2] = asStored(nil, calendar), asStored(&narrow, calendar)
	return plan
}

func asStored(shape *format.Shape, calendar format.Calendar) *Plan {
	switch {
	case shape == nil:
		return &Plan{Op: Null, Type: types.Blob}
	case shape.Kind == format.KindLeaf:
		leaf := column.NewLeaf(shape.Node, calendar)
		return &Plan{Op: Leaf, Type: leaf.Type, Shape: shape, Leaf: leaf}
	}
	plan := &Plan{Op: Struct, Shape: shape}
	var fields []types.Field
	for _, child := range shape.Children {
		stored := asStored(child, calendar)
		plan.Children = append(plan.Children, stored)
		fields = append(fields, types.Field{Name: child.Name, Type: stored.Type})
	}
	if plan.Type = types.Struct(fields...); shape.Kind == format.KindList || shape.Kind == format.KindMap {
		plan.Op, plan.Type = List, types.List(fields[0].Type)
	}
	return plan
}

// readVariant gives JSON. A variant that is null as a whole is NULL, since some writers store NULL in that way.
func (n *node) readVariant(slots []int32) (err error) {
	if n.decoder == nil {
		metadata, value, typed := n.Children[0].Type, n.Children[1].Type, n.Children[2].Type
		if n.decoder, err = variant.NewDecoder(metadata, value, typed, &n.buffer); err != nil {
			return err
		}
		if n.Argument.Type == types.Text {
			n.decoder.Only = &n.Argument.Str
		}
	}
	if err := n.readFields(slots); err != nil {
		return err
	}
	metadata, values, typed := n.fields[0], n.fields[1], n.fields[2]
	add := typed.ItemAppender()
	n.decoder.Reset()
	n.ends = n.ends[:0]
	for row := range slots {
		if !n.out.IsNull(row) {
			n.item = add(n.item[:0], typed, row, row+1)
			if err := n.decoder.Append(metadata.Str[row], values.Str[row], textFrom(n.item, 0)); err != nil {
				return err
			}
		}
		n.ends = append(n.ends, len(n.decoder.JSON))
	}
	start := 0
	for row, end := range n.ends {
		if n.out.Str[row] = textFrom(n.decoder.JSON[:end], start); n.out.Str[row] == "null" {
			n.out.SetNull(row)
		}
		start = end
	}
	return nil
}
