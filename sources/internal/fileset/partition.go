package fileset

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
)

// KeyValue is the name of a key=value folder, percent-decoded.
type KeyValue struct {
	Key, Value string
	Null       bool
}

// hiveNull is how Hive and Spark name the folder of NULLs. DuckDB writes NULL.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

func isPartitionFolder(name string) bool { return strings.Index(name, "=") > 0 }

// withFolder gives the partition of what lies in a folder, from that of its parent.
func withFolder(partition []KeyValue, name string) []KeyValue {
	if !isPartitionFolder(name) {
		return partition
	}
	key, value, _ := strings.Cut(name, "=")
	isNull := value == hiveNull || value == "NULL"
	return append(slices.Clip(partition), KeyValue{unescape(key), unescape(value), isNull})
}

// PartitionOf gives the partition of what lies in some folders, which are named from the outermost.
func PartitionOf(folders []string) (partition []KeyValue) {
	for _, name := range folders {
		partition = withFolder(partition, name)
	}
	return partition
}

// unescape decodes %XX. Bytes that are not UTF-8 stay in that form, so that names which differ only in them stay apart.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	if utf8.ValidString(text) {
		return text
	}
	var valid strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&valid, "%%%02X", text[0])
		} else {
			valid.WriteRune(r)
		}
		text = text[size:]
	}
	return valid.String()
}

// spellings are the ways in which writers put numbers and times into folder names. A cast accepts many more,
// but a folder named +49, 00501 or 1e5 holds a code, which reading it as a number would change.
var spellings = sync.OnceValue(func() (s struct{ integer, decimal, moment *regexp.Regexp }) {
	s.integer = regexp.MustCompile(`^(0\d?|-?[1-9]\d*)$`)
	s.decimal = regexp.MustCompile(`^-?((0|[1-9]\d*)\.\d+|[1-9](\.\d+)?[eE][-+]\d\d?|[1-9]\.\d+E\d\d?)$`)
	s.moment = regexp.MustCompile(`^\d{4}-\d\d-\d\d([ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6}0*)?)?(Z|[-+]\d\d(?::?\d\d)?)?)?$`)
	return s
})

// KeyType is the type of a partition column with the given values: the number, date or timestamp
// type that holds them all, or else TEXT.
func KeyType(values []string) types.Type {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	if len(values) == 0 {
		return types.Text
	}
	for _, infer := range []func([]string) (types.Type, bool){numberType, momentType} {
		if t, found := infer(values); found && allParse(t, values) {
			return t
		}
	}
	return types.Text
}

func allParse(t types.Type, values []string) bool {
	return !slices.ContainsFunc(values, func(text string) bool {
		_, err := types.TryParse(t, text)
		return err != nil
	})
}

// numberType lets a number be padded to two digits, as months, days and hours are.
func numberType(values []string) (types.Type, bool) {
	common := types.Null
	for _, text := range values {
		if !spellings().integer.MatchString(text) && !spellings().decimal.MatchString(text) {
			return common, false
		}
		number, err := types.ParseNumber(text)
		if err != nil || !number.Type.IsExact() {
			return common, false
		}
		common, _ = types.Common(common, number.Type)
	}
	if common.IsInteger() {
		return types.BigInt, true
	}
	// Decimals that are equal but spelled differently, such as 1.1 and 1.10, are versions, and must stay apart.
	distinct := map[types.Value]bool{}
	for _, text := range values {
		number, _ := types.TryParse(common, text) // KeyType checks that each fits.
		distinct[number] = true
	}
	return common, len(distinct) == len(values)
}

// momentType takes a date among timestamps for its midnight. Values with and without a zone have no common type.
func momentType(values []string) (types.Type, bool) {
	clocks, zones := 0, 0
	for _, text := range values {
		parts := spellings().moment.FindStringSubmatch(text)
		if parts == nil {
			return types.Null, false
		}
		clocks += types.BoolToInt(parts[1] != "")
		zones += types.BoolToInt(parts[2] != "")
	}
	switch {
	case clocks == 0:
		return types.Date, true
	case zones == 0:
		return types.Timestamp, true
	}
	return types.TimestampTZ, zones == len(values)
}

// KeyColumns declares a column for each key of the files' folders, in order of appearance.
func (s *Set) KeyColumns() (columns []Column) {
	values := map[string][]string{}
	for _, file := range s.Files {
		for _, folder := range file.Partition {
			key := strings.ToLower(folder.Key)
			if _, known := values[key]; !known {
				columns, values[key] = append(columns, Column{Name: folder.Key}), nil
			}
			if !folder.Null {
				values[key] = append(values[key], folder.Value)
			}
		}
	}
	for i, c := range columns {
		var isGiven bool
		if columns[i].Type, isGiven = s.KeyTypes[strings.ToLower(c.Name)]; !isGiven {
			columns[i].Type = KeyType(values[strings.ToLower(c.Name)])
		}
	}
	return columns
}
