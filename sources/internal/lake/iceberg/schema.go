package iceberg

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
)

var primitives = map[string]types.Type{
	"boolean": types.Boolean, "int": types.Integer, "long": types.BigInt, "float": types.Real, "double": types.Double,
	"date": types.Date, "time": types.Time, "timestamp": types.Timestamp, "timestamptz": types.TimestampTZ,
	"string": types.Text, "uuid": types.UUID, "binary": types.Blob,
}

// readSchema sets the table's columns.
func (t *table) readSchema(id int64) (err error) {
	mapping := cmp.Or(t.Properties["schema.name-mapping.default"], "[]")
	if !gjson.Valid(mapping) {
		return lake.Damaged(t.name, errors.New("its name mapping is not JSON"))
	}
	t.storedAs = map[int32][]string{}
	t.readNameMapping(gjson.Parse(mapping))
	for _, schema := range t.Schemas {
		if len(t.Schemas) == 1 || gjson.GetBytes(schema, "schema-id").Int() == id {
			t.columns, err = t.fields(gjson.ParseBytes(schema))
		}
	}
	if err == nil && len(t.columns) == 0 {
		return lake.Damaged(t.name, fmt.Errorf("it has no schema %d, or one without columns", id))
	}
	return err
}

// readNameMapping notes the names that columns have in files without field ids, which were added as they were.
func (t *table) readNameMapping(fields gjson.Result) {
	for _, field := range fields.Array() {
		if id := field.Get("field-id"); id.Type == gjson.Number {
			for _, name := range field.Get("names").Array() {
				t.storedAs[int32(id.Int())] = append(t.storedAs[int32(id.Int())], name.Str)
			}
		}
		t.readNameMapping(field.Get("fields"))
	}
}

func (t *table) fields(ofStruct gjson.Result) (columns []fileset.Column, _ error) {
	taken := map[string]bool{}
	for _, field := range ofStruct.Get("fields").Array() {
		c, err := t.column(field.Get("type"))
		if err != nil {
			return nil, err
		}
		c.Name, c.ID, c.HasID = field.Get("name").Str, int32(field.Get("id").Int()), true
		if field.Get("initial-default").Type != gjson.Null {
			return nil, lake.Unsupported(t.name, fmt.Sprintf("a default value for the older rows of %q", c.Name))
		}
		for taken[strings.ToLower(c.Name)] { // Iceberg tells names apart by case, and SQL does not.
			c.Name += "_1"
		}
		c.StoredAs, taken[strings.ToLower(c.Name)] = t.storedAs[c.ID], true
		columns = append(columns, c)
	}
	return columns, nil
}

// column reads a type.
func (t *table) column(written gjson.Result) (c fileset.Column, err error) {
	var kind types.Kind
	var children []fileset.Column
	switch name := cmp.Or(written.Str, written.Get("type").Str); name {
	case "struct":
		kind = types.KindStruct
		children, err = t.fields(written)
	case "list":
		kind = types.KindList
		children, err = t.parts(written, "element")
	case "map":
		kind = types.KindMap
		children, err = t.parts(written, "key", "value")
	default:
		var known bool
		if c.Type, known = primitive(strings.ToLower(name)); !known {
			return c, lake.Unsupported(t.name, fmt.Sprintf("the type %q", name))
		}
		return c, nil
	}
	if err != nil {
		return c, err
	}
	if c, err = lake.Nested(kind, children...); err != nil {
		return c, fmt.Errorf("%s cannot be read: %w", t.name, err)
	}
	return c, nil
}

// parts reads the types inside a list or a map.
func (t *table) parts(written gjson.Result, names ...string) (_ []fileset.Column, err error) {
	parts := make([]fileset.Column, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		parts[i], err = t.column(written.Get(names[i]))
	}
	return parts, err
}

func primitive(name string) (types.Type, bool) {
	if t, known := primitives[name]; known {
		return t, true
	}
	if strings.HasPrefix(name, "fixed[") {
		return types.Blob, true
	}
	return lake.Decimal(name)
}
