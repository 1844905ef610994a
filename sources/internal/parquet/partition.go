package parquet

import (
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/store"
)

// partitionValue is the value in a key=value folder. A file outside such a folder has none.
type partitionValue struct {
	text string
	set  bool
}

// addPartitions makes a column of each key in the files' folders. Where a file
// stores a column of that name itself, what it stores counts.
func (t *table) addPartitions(listed []fileset.File, set *fileset.Set) error {
	var names []string
	keys := map[string]int{}
	for i, f := range t.files {
		for _, folder := range listed[i].Partition {
			key, known := keys[strings.ToLower(folder.Key)]
			if !known {
				key = len(names)
				keys[strings.ToLower(folder.Key)], names = key, append(names, folder.Key)
			}
			for len(f.partition) <= key {
				f.partition = append(f.partition, partitionValue{})
			}
			f.partition[key] = partitionValue{text: folder.Value, set: !folder.Null}
		}
	}
	for key, name := range names {
		c := t.named(name)
		c.partitionKey = key
		switch given, isGiven := set.KeyTypes[strings.ToLower(name)]; {
		case c.isPath || c.isPosition:
			return fileset.PlaceTaken(t.name, name)
		case set.Columns != nil:
		case isGiven && c.Type == types.Null:
			c.Type = given
		default:
			t.typePartition(c)
		}
	}
	return nil
}

// typePartition gives a column a type that holds the values which it takes from folder names.
func (t *table) typePartition(c *tableColumn) {
	var values []string
	var place string
	for _, f := range t.files {
		if value := f.partitionValue(c.partitionKey); value.set && f.stored(c) == nil {
			values, place = append(values, value.text), f.Path
		}
	}
	inferred := fileset.KeyType(values)
	if c.nested != nil {
		if len(values) > 0 {
			c.refusal = c.nested.form.clash(form{typ: inferred, place: "the folder of " + place})
		}
		return
	}
	if c.Type == types.Null {
		c.Type = inferred
		return
	}
	for _, text := range values {
		if !holdsKey(c.Type, inferred, text) {
			c.addForm(form{typ: inferred, place: "the folder of " + place})
			break
		}
	}
	for _, text := range values {
		if c.refusal == nil && !holdsKey(c.Type, inferred, text) {
			c.refusal = c.forms[0].clash(c.forms[len(c.forms)-1])
		}
	}
}

// holdsKey reports whether a type holds a folder's value unchanged. Own is the type of all such values.
func holdsKey(t, own types.Type, text string) bool {
	value, err := types.TryParse(t, text)
	if err != nil || t == types.Text || t == types.Boolean || t.IsExact() && own.IsInteger() {
		return err == nil
	}
	back, err := types.TryParse(own, value.String())
	want, _ := types.TryParse(own, text) // Own was chosen to hold it.
	return err == nil && back == want && t.IsZoned() == own.IsZoned()
}

func (f *file) partitionValue(key int) partitionValue {
	if key < 0 || key >= len(f.partition) {
		return partitionValue{}
	}
	return f.partition[key]
}

// constant is the value of a column that the file does not store: its path, its folder's, or NULL.
func (f *file) constant(c *tableColumn) (types.Value, error) {
	if c.isPath {
		return types.TextValue(store.WithoutQuery(f.Path)), nil
	}
	if value := f.partitionValue(c.partitionKey); value.set {
		return types.Parse(c.Type, value.text)
	}
	return types.NullOf(c.Type), nil
}
