package parquet

// The files of a table may store a nested column differently. Its type is merged node by node, as the table's
// columns are: a struct has every field that any file has, matched by name, and each leaf has a type that holds the
// values of all files. So a tableColumn also stands for a field, an element or a map's entry.

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

var nestedKinds = map[format.Kind]types.Kind{
	format.KindStruct: types.KindStruct, format.KindList: types.KindList, format.KindMap: types.KindMap,
}

// childMarks stand between the name of a node and that of its child.
var childMarks = map[types.Kind]string{types.KindStruct: ".", types.KindList: "[*]"}

// merge notes how a file stores a column, or a node of one.
func (c *tableColumn) merge(f *file, shape *format.Shape) {
	kind, isNested := nestedKinds[shape.Kind]
	if !isNested {
		typ := types.Variant
		if shape.Kind == format.KindLeaf {
			typ = column.NewLeaf(shape.Node, f.footer.Calendar).Type
		}
		if typ != types.Null {
			f.layout.shapes[c] = shape
		}
		c.addForm(form{typ, f.Path, shape.Node.Physical == format.Int96})
		return
	}
	added := form{typ: types.Type{Kind: kind}, place: f.Path}
	if c.nested == nil {
		c.nested = &nestedColumn{form: added, columnSet: columnSet{prefix: c.Name + childMarks[kind]}}
	}
	if c.nested.form.typ != added.typ {
		c.refusal = c.nested.form.clash(added)
		return
	}
	f.layout.shapes[c] = shape
	if kind != types.KindStruct {
		c.nested.named("").merge(f, shape.Children[0])
		return
	}
	for i, field := range c.nested.match(shape.Children) {
		field.merge(f, shape.Children[i])
	}
}

// nestedColumn is what the files that store a column as a list, struct or map have in common.
type nestedColumn struct {
	// form has only the kind of type.
	form form
	// A list has one child, its element, and a map its entry.
	columnSet
	typ types.Type
}

// settleType gives a nested column its type, once all files are merged.
func (c *tableColumn) settleType() {
	n := c.nested
	if n == nil {
		return
	}
	if n.form.typ.Kind == types.KindMap {
		n.columns[0].nested.named("value") // A map may have only keys.
	}
	var fields []types.Field
	for _, child := range n.columns {
		child.settleType()
		fields = append(fields, types.Field{Name: child.ownName, Type: child.Type})
	}
	switch first := fields[0].Type; n.form.typ.Kind {
	case types.KindList:
		n.typ = types.List(first)
	case types.KindMap:
		n.typ = types.Map(first.Fields()[0].Type, first.Fields()[1].Type)
	default:
		n.typ = types.Struct(fields...)
	}
	c.Type = n.typ
	if i := slices.IndexFunc(c.forms, func(f form) bool { return f.typ != types.Text }); i >= 0 {
		c.refusal = n.form.clash(c.forms[i])
	} else if len(c.forms) > 0 {
		c.Type, c.conflict = types.Text, n.form.versus(c.forms[0])+", so it is read as text"
	}
	if err := n.typ.CheckLimits(); err != nil {
		c.refusal = fmt.Errorf("cannot be read: %w", err)
	}
}
