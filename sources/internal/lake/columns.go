package lake

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
)

// Decimal reads the name of a type such as decimal(10, 2), which Delta and Iceberg spell alike.
func Decimal(name string) (t types.Type, is bool) {
	var precision, scale int
	_, err := fmt.Sscanf(strings.ReplaceAll(name, " ", ""), "decimal(%d,%d)", &precision, &scale)
	if err != nil || precision < 1 || precision > types.MaxPrecision || scale < 0 || scale > precision {
		return t, false
	}
	return types.Decimal(precision, scale), true
}

// Nested makes a list of one child, a map of two, or a struct of any number. One without fields is always NULL, as
// Parquet cannot store it.
func Nested(kind types.Kind, children ...fileset.Column) (fileset.Column, error) {
	c := fileset.Column{Children: children}
	switch {
	case len(children) == 0:
	case kind == types.KindList:
		c.Type = types.List(children[0].Type)
	case kind == types.KindMap:
		c.Type = types.Map(children[0].Type, children[1].Type)
	case RepeatedName(children) != "":
		return c, fmt.Errorf("a struct has the field %s twice", RepeatedName(children))
	default:
		fields := make([]types.Field, len(children))
		for i, child := range children {
			fields[i] = types.Field{Name: child.Name, Type: child.Type}
		}
		c.Type = types.Struct(fields...)
	}
	return c, c.Type.CheckLimits()
}

// RepeatedName gives, in quotes, a name that two columns have, whatever its letter case, or "".
func RepeatedName(columns []fileset.Column) string {
	seen := map[string]bool{}
	for _, c := range columns {
		if seen[strings.ToLower(c.Name)] {
			return strconv.Quote(c.Name)
		}
		seen[strings.ToLower(c.Name)] = true
	}
	return ""
}

// AboveTextsFrom is greater than every text that begins with prefix, since no byte of UTF-8 is 0xFF.
func AboveTextsFrom(prefix string) types.Value { return types.TextValue(prefix + "\xff") }
