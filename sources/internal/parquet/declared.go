package parquet

// Where a log declares a table's columns, they are not merged from the files. Each file is matched against them
// instead, node by node, by field id or by stored name. What a file lacks is NULL, and what it has besides is ignored.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// matchLayouts gives the table the declared columns, and finds them in each schema.
func (t *table) matchLayouts(declared []fileset.Column) error {
	for _, d := range declared {
		t.declare(d)
	}
	needsIDs := !slices.ContainsFunc(declared, func(d fileset.Column) bool { return d.StoredAs != nil }) &&
		slices.ContainsFunc(declared, func(d fileset.Column) bool { return d.HasID })
	for _, f := range t.files {
		t.rows += f.footer.Rows
		l := f.layout
		if l.columns != nil {
			continue
		}
		if needsIDs && !slices.ContainsFunc(l.schema.Columns, func(s *format.Shape) bool { return s.Node.HasID }) {
			return fmt.Errorf("cannot read %s: its table finds columns by field id, and the file has none", f.Path)
		}
		t.layouts, l.columns = append(t.layouts, l), make([]*storedColumn, len(t.columns))
		for i, shape := range findAll(declared, l.schema.Columns) {
			if c := t.columns[i]; shape != nil {
				c.adopt(f, declared[i], shape)
				l.columns[i] = l.store(c, c, nil)
			}
		}
	}
	return nil
}

// declare adds a column with all its nodes.
func (s *columnSet) declare(d fileset.Column) {
	c := s.named(d.Name)
	c.Type, c.forms = d.Type, []form{{typ: d.Type, place: "the table's schema"}}
	if !d.Type.IsNested() {
		return
	}
	c.nested = &nestedColumn{typ: d.Type, columnSet: columnSet{prefix: c.Name + childMarks[d.Type.Kind]}}
	for _, child := range nodesOf(d) {
		c.nested.declare(child)
	}
}

// nodesOf gives a column's children as Parquet has them, where a map has one: its entry.
func nodesOf(d fileset.Column) []fileset.Column {
	if d.Type.Kind != types.KindMap {
		return d.Children
	}
	entry := fileset.Column{Type: d.Type.Element(), Children: slices.Clone(d.Children)}
	for i, name := range []string{"key", "value"} {
		entry.Children[i].Name, entry.Children[i].StoredAs = name, []string{name}
	}
	return []fileset.Column{entry}
}

// findAll gives, for each declared column, the node that holds it or nil.
func findAll(declared []fileset.Column, nodes []*format.Shape) []*format.Shape {
	byID, byName, byLowerName := map[int32]*format.Shape{}, map[string]*format.Shape{}, map[string]*format.Shape{}
	for _, node := range slices.Backward(nodes) {
		if byName[node.Name], byLowerName[strings.ToLower(node.Name)] = node, node; node.Node.HasID {
			byID[node.Node.ID] = node
		}
	}
	found := make([]*format.Shape, len(declared))
	for i, d := range declared {
		if d.HasID {
			found[i] = byID[d.ID]
		}
		for _, name := range d.StoredAs {
			switch node := byName[name]; {
			case found[i] != nil:
			case !d.HasID && node == nil:
				found[i] = byLowerName[strings.ToLower(name)]
			case !d.HasID || node != nil && !node.Node.HasID:
				found[i] = node
			}
		}
	}
	return found
}

// adopt notes that a file stores a declared column, or a node of one, in a shape.
func (c *tableColumn) adopt(f *file, d fileset.Column, shape *format.Shape) {
	annotate(shape, d.Type)
	stored := types.Variant
	if kind, isNested := nestedKinds[shape.Kind]; isNested {
		stored = types.Type{Kind: kind}
	} else if shape.Kind == format.KindLeaf {
		stored = column.NewLeaf(shape.Node, f.footer.Calendar).Type
	}
	switch {
	case stored == types.Null || d.Type == types.Null:
		return
	case !becomes(stored, d.Type):
		c.refusal = fmt.Errorf("%s, so the file does not belong to the table as it is",
			c.forms[0].versus(form{typ: stored, place: f.Path}))
		return
	}
	if f.layout.shapes[c] = shape; c.nested == nil {
		return
	}
	children, shapes := nodesOf(d), shape.Children
	if d.Type.Kind == types.KindStruct {
		shapes = findAll(children, shapes)
	}
	for i, child := range children {
		if shapes[i] != nil {
			c.nested.columns[i].adopt(f, child, shapes[i])
		}
	}
}

// annotate adds the logical types that writers leave out, since the log has them.
func annotate(shape *format.Shape, declared types.Type) {
	node, metadata := shape.Node, shape.Child("metadata")
	switch {
	case declared == types.UUID && node.Physical == format.FixedBytes && node.Meaning == format.Bare:
		node.Meaning = format.UUID
	case declared == types.Variant && shape.Kind == format.KindStruct && metadata != nil && metadata.Node.IsLeaf:
		shape.Kind = format.KindVariant
	}
}

// becomes reports whether a stored type can be read as a declared one. These are the ways in which Delta and Iceberg
// widen a column, and those in which writers differ. A value that would change is still an error when it is read.
func becomes(stored, declared types.Type) bool {
	isBytes := func(t types.Type) bool { return t == types.Text || t == types.Blob }
	switch {
	case declared.IsNested():
		return stored.Kind == declared.Kind
	case declared.IsInteger():
		return stored.IsInteger()
	case declared.Kind == types.KindDecimal:
		return stored.IsExact() && stored.Scale <= declared.Scale
	case declared == types.Double:
		return stored.IsInteger() || stored.IsFloat()
	case declared.IsTimestamp():
		return stored.HasDate()
	}
	return stored == declared || isBytes(stored) && isBytes(declared)
}
