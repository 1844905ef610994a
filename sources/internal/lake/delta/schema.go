package delta

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// schema is a table's columns.
type schema struct {
	*table
	// mapping is how columns are found in files: none, name or id.
	mapping string
	columns []fileset.Column
	// keys has, for each column, the gjson path of its entry in partition values and in statistics.
	keys []string
	// widened marks the columns whose type has changed.
	widened []bool
	// partitions are the numbers of the partition columns.
	partitions []int
}

var primitives = map[string]types.Type{
	"string": types.Text, "binary": types.Blob, "boolean": types.Boolean,
	"byte": types.SmallInt, "short": types.SmallInt, "integer": types.Integer, "long": types.BigInt,
	"float": types.Real, "double": types.Double,
	"date": types.Date, "timestamp": types.TimestampTZ, "timestamp_ntz": types.Timestamp,
	"variant": types.Variant, "void": types.Null,
}

// The paths of a field's metadata.
const (
	physicalName = `metadata.delta\.columnMapping\.physicalName`
	fieldID      = `metadata.delta\.columnMapping\.id`
	typeChanges  = `metadata.delta\.typeChanges`
)

func (t *table) readSchema() (*schema, error) {
	s := &schema{table: t, mapping: "none"}
	if t.protocol.mapsColumns() {
		s.mapping = cmp.Or(strings.ToLower(t.metadata.Configuration["delta.columnMapping.mode"]), "none")
	}
	fields := gjson.Get(t.metadata.SchemaString, "fields").Array()
	switch provider := t.metadata.Format.Provider; {
	case provider != "" && !strings.EqualFold(provider, "parquet"):
		return nil, lake.Unsupported(t.root, fmt.Sprintf("data files of the format %q", provider))
	case !slices.Contains([]string{"none", "name", "id"}, s.mapping):
		return nil, lake.Unsupported(t.root, fmt.Sprintf("the column mapping mode %q", s.mapping))
	case !gjson.Valid(t.metadata.SchemaString) || len(fields) == 0:
		return nil, s.damaged(errors.New("its schema has no columns"))
	}
	for _, field := range fields {
		c, err := s.field(field)
		if err != nil {
			return nil, err
		}
		s.columns, s.keys = append(s.columns, c), append(s.keys, gjson.Escape(s.storedName(field)))
		s.widened = append(s.widened, field.Get(typeChanges).Exists())
	}
	if name := lake.RepeatedName(s.columns); name != "" {
		return nil, s.damaged(fmt.Errorf("its schema has the column %s twice", name))
	}
	for _, name := range t.metadata.PartitionColumns {
		i := slices.IndexFunc(s.columns, func(c fileset.Column) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			return nil, s.damaged(fmt.Errorf("its schema lacks the partition column %q", name))
		}
		// The log's value counts, even where a file stores the column too.
		s.columns[i].StoredAs, s.columns[i].HasID, s.partitions = nil, false, append(s.partitions, i)
	}
	return s, nil
}

func (s *schema) damaged(cause error) error {
	return lake.Damaged(store.Join(s.root, logFolder), cause)
}

func (s *schema) storedName(field gjson.Result) string {
	if s.mapping == "none" {
		return field.Get("name").Str
	}
	return field.Get(physicalName).Str
}

func (s *schema) field(field gjson.Result) (fileset.Column, error) {
	c, err := s.column(field.Get("type"))
	if err != nil {
		return c, err
	}
	c.Name = field.Get("name").Str
	if id := field.Get(fieldID); s.mapping == "id" {
		c.ID, c.HasID = int32(id.Int()), id.Exists()
	} else if name := s.storedName(field); name != "" {
		c.StoredAs = []string{name}
	}
	if !c.HasID && c.StoredAs == nil {
		return c, s.damaged(fmt.Errorf("its schema does not say how the column %q is stored", c.Name))
	}
	for _, change := range field.Get(typeChanges).Array() {
		if from, to := change.Get("fromType").String(), change.Get("toType").String(); !widens(from, to) {
			return c, lake.Unsupported(s.root, fmt.Sprintf("a change of the column %q from %s to %s", c.Name, from, to))
		}
	}
	return c, nil
}

// column reads a type.
func (s *schema) column(t gjson.Result) (c fileset.Column, err error) {
	var kind types.Kind
	var parts []gjson.Result
	readPart := s.column
	switch name := cmp.Or(t.Str, t.Get("type").Str); name {
	case "struct":
		kind, parts, readPart = types.KindStruct, t.Get("fields").Array(), s.field
	case "array":
		kind, parts = types.KindList, []gjson.Result{t.Get("elementType")}
	case "map":
		kind, parts = types.KindMap, []gjson.Result{t.Get("keyType"), t.Get("valueType")}
	case "udt":
		return s.column(t.Get("sqlType"))
	default:
		var known bool
		if c.Type, known = primitive(name); !known {
			return c, lake.Unsupported(s.root, fmt.Sprintf("the type %q", name))
		}
		return c, nil
	}
	children := make([]fileset.Column, len(parts))
	for i, part := range parts {
		if children[i], err = readPart(part); err != nil {
			return c, err
		}
	}
	if c, err = lake.Nested(kind, children...); err != nil {
		return c, fmt.Errorf("%s cannot be read: %w", s.root, err)
	}
	return c, nil
}

func primitive(name string) (types.Type, bool) {
	if t, known := primitives[name]; known {
		return t, true
	}
	return lake.Decimal(name)
}

// widens reports whether the protocol allows a change of type.
func widens(fromName, toName string) bool {
	from, fromKnown := primitive(fromName)
	to, toKnown := primitive(toName)
	switch {
	case !fromKnown || !toKnown:
		return false
	case from.IsInteger() && to.IsInteger():
		return from.Kind <= to.Kind
	case from.IsExact() && to.Kind == types.KindDecimal:
		from = from.AsDecimal()
		return from.Scale <= to.Scale && from.Precision-from.Scale <= to.Precision-to.Scale
	case to == types.Double:
		return from == types.Real || from == types.SmallInt || from == types.Integer
	}
	return from == types.Date && to == types.Timestamp
}

// partition reads a file's partition values. An empty one is NULL, whatever its type.
func (s *schema) partition(values string) ([]fileset.KeyValue, error) {
	partition := make([]fileset.KeyValue, len(s.partitions))
	for i, field := range s.partitions {
		c, found := s.columns[field], gjson.Get(values, s.keys[field])
		if !found.Exists() { // Spark keeps the letter case in which a write spelled the column.
			for key, value := range gjson.Parse(values).Map() {
				if strings.EqualFold(gjson.Escape(key), s.keys[field]) {
					found = value
				}
			}
		}
		text := found.String()
		switch partition[i] = (fileset.KeyValue{Key: c.Name, Value: text, Null: text == ""}); {
		case text == "":
		case c.Type == types.Blob:
			partition[i].Value = string(types.AppendBlob(nil, text))
		default:
			if _, err := types.Parse(c.Type, text); err != nil {
				return nil, fmt.Errorf("its partition column %q: %w", c.Name, err)
			}
		}
	}
	return partition, nil
}
