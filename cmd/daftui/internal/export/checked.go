package export

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"github.com/daftui/daftui/internal/types"
)

// checked passes rows on, and fails at the first value that a format cannot hold.
// Writing such a value would change it, or make a file that other programs reject.
type checked struct {
	Rows
	// format is JSON, Parquet or Arrow. CSV holds every value.
	format string
}

var formatTitles = map[string]string{JSON: "JSON", Parquet: "Parquet", Arrow: "Arrow"}

func (c checked) Next() (arrow.Record, error) {
	title := formatTitles[c.format]
	for i := range c.Schema().NumFields() {
		if name := c.Schema().Field(i).Name; !utf8.ValidString(name) {
			return nil, fmt.Errorf("the name of column %q is not UTF-8, which %s requires; give it another with AS",
				name, title)
		}
	}
	batch, err := c.Rows.Next()
	if err != nil {
		return nil, err
	}
	for i, column := range batch.Columns() {
		if value, cast := c.misfit(column); value != "" {
			batch.Release()
			name := `"` + strings.ReplaceAll(c.Schema().Field(i).Name, `"`, `""`) + `"`
			return nil, fmt.Errorf("column %s has %s, which %s cannot hold; to keep it, select %s",
				name, value, title, fmt.Sprintf(cast, name))
		}
	}
	return batch, nil
}

// misfit describes a value that the format cannot hold, and gives a cast that keeps it, with %s for the column.
func (c checked) misfit(column arrow.Array) (value, cast string) {
	const toText, notUTF8 = "CAST(%s AS TEXT)", "text that is not UTF-8"
	for _, child := range children(column) {
		if value, _ := c.misfit(child); value == notUTF8 {
			return value, "that part of %s as a BLOB"
		} else if value != "" {
			return value, toText
		}
	}
	switch column := column.(type) {
	case *array.SparseUnion:
		for i := 0; i < column.NumFields() && value == ""; i++ {
			value, cast = c.misfit(column.Field(i))
		}
		return value, cast
	case *array.String:
		if !isUTF8(column) {
			// What a cast to BLOB makes of a backslash depends on the dialect.
			return notUTF8, "unhex(hex(%s))"
		}
	case *array.Time64:
		outside := func(time arrow.Time64) bool { return time < 0 || time >= types.MicrosPerDay }
		if c.format != JSON && anyValue(column, column.Time64Values(), outside) {
			return "a time outside 00:00 to 23:59:59.999999, such as 24:00", toText
		}
	case *array.Decimal128:
		bound := decimal128.GetScaleMultiplier(int(column.DataType().(*arrow.Decimal128Type).Precision))
		outside := func(number decimal128.Num) bool { return !number.Abs().Less(bound) }
		if c.format != JSON && anyValue(column, column.Values(), outside) {
			return "a number with more digits than its type declares", toText
		}
	}
	return "", ""
}

// anyValue reports whether test holds for a value that is not NULL.
func anyValue[T any](column arrow.Array, values []T, test func(T) bool) bool {
	for row, value := range values {
		if test(value) && column.IsValid(row) {
			return true
		}
	}
	return false
}

// isUTF8 first checks all values as one text, which is enough if none of them starts inside a character.
func isUTF8(column *array.String) bool {
	if column.Len() == 0 {
		return true
	}
	all, offsets := column.ValueBytes(), column.ValueOffsets()
	splitsCharacter := func(offset int32) bool {
		at := int(offset - offsets[0])
		return at < len(all) && !utf8.RuneStart(all[at])
	}
	if utf8.Valid(all) && !slices.ContainsFunc(offsets, splitsCharacter) {
		return true
	}
	for row := range column.Len() { // The bad bytes may lie under a NULL.
		if column.IsValid(row) && !utf8.ValidString(column.Value(row)) {
			return false
		}
	}
	return true
}
