package parquet

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/daftui/daftui/internal/types"
)

// nullPartition is how Hive and Spark name the folder of NULLs.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// partitionValue is the value in a key=value folder. A file outside such a folder has none.
type partitionValue struct {
	text string
	set  bool
}

// addPartitions makes a column of each key in the files' folders. Where a file
// stores a column of that name itself, what it stores counts.
func (t *table) addPartitions(found []listed) {
	var names []string
	keys := map[string]int{}
	for i, f := range t.files {
		for _, folder := range found[i].folders {
			name, text, _ := strings.Cut(folder, "=")
			name = unescape(name)
			key, known := keys[strings.ToLower(name)]
			if !known {
				key = len(names)
				keys[strings.ToLower(name)], names = key, append(names, name)
			}
			for len(f.partition) <= key {
				f.partition = append(f.partition, partitionValue{})
			}
			f.partition[key] = partitionValue{text: unescape(text), set: text != nullPartition && text != "NULL"}
		}
	}
	for key, name := range names {
		c := t.columnNamed(name)
		c.partitionKey = key
		if inferred := t.partitionType(key); c.Type == types.Null {
			c.Type = inferred
		} else if !t.partitionFits(c) {
			c.widen(inferred, "the names of its folders")
		}
	}
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func (f *file) partitionValue(key int) partitionValue {
	if key < 0 || key >= len(f.partition) {
		return partitionValue{}
	}
	return f.partition[key]
}

// partitionType is BIGINT or DATE if every value is one, and else TEXT.
func (t *table) partitionType(key int) types.Type {
	integers, dates, some := true, true, false
	for _, f := range t.files {
		if value := f.partitionValue(key); value.set {
			some = true
			if integers {
				_, err := strconv.ParseInt(value.text, 10, 64)
				integers = err == nil
			}
			if dates {
				day, err := time.Parse(time.DateOnly, value.text)
				dates = err == nil && day.Year() > 0
			}
		}
	}
	switch {
	case some && integers:
		return types.BigInt
	case some && dates:
		return types.Date
	}
	return types.Text
}

// partitionFits reports whether the folders' values suit the type that files give the column.
func (t *table) partitionFits(c *tableColumn) bool {
	for _, f := range t.files {
		if f.stored(c) == nil {
			if _, err := f.constant(c); err != nil {
				return false
			}
		}
	}
	return true
}

// constant is the value of a column that the file does not store: its folder's, or NULL.
func (f *file) constant(c *tableColumn) (types.Value, error) {
	if value := f.partitionValue(c.partitionKey); value.set {
		return types.Parse(c.Type, value.text)
	}
	return types.NullOf(c.Type), nil
}
