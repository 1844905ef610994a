package parquet

import (
	"context"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
)

// declareByFirstFile gives the opener a set that declares the first file's columns, and the partition keys of all.
// It declares nothing if that file leaves a column without a type, as one of only NULLs can.
func (o *opener) declareByFirstFile(ctx context.Context) error {
	bare := o.set.Files[0]
	bare.Partition = nil
	opened, err := o.openFiles(ctx, []fileset.File{bare})
	if err != nil {
		return err
	}
	first := opened.(*table)
	stored := slices.DeleteFunc(slices.Clone(first.columns), func(c *tableColumn) bool { return c.isPath || c.isPosition })
	columns, areTyped := first.layouts[0].declarations(stored)
	if !areTyped {
		return nil
	}
	set := *o.set
	set.Files = slices.Clone(set.Files)
	isStored := func(folder fileset.KeyValue) bool { return first.byName[strings.ToLower(folder.Key)] != nil }
	for i := range set.Files { // What the files store counts, so its folder must rule nothing out.
		set.Files[i].Partition = slices.DeleteFunc(slices.Clone(set.Files[i].Partition), isStored)
	}
	set.Declare(append(columns, set.KeyColumns()...))
	set.Fields = append(set.Fields, set.PlaceFields()...)
	o.set = &set
	return nil
}

// declarations describes columns as a log would, by the names that they have in the schema.
func (l *layout) declarations(columns []*tableColumn) (declared []fileset.Column, areTyped bool) {
	for _, c := range columns {
		shape := l.shapes[c]
		if shape == nil || c.Type == types.Null || c.refusal != nil {
			return nil, false
		}
		d := fileset.Column{Name: c.ownName, Type: c.Type, StoredAs: []string{shape.Name}}
		if c.nested != nil {
			if d.Children, areTyped = l.declarations(c.nested.columns); !areTyped {
				return nil, false
			}
		}
		if c.Type.Kind == types.KindMap {
			d.Children = d.Children[0].Children
		}
		declared = append(declared, d)
	}
	return declared, true
}
