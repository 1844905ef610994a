package sources

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/lake"
)

// pathsOf reads a table function's first argument: one path, or a list of them.
func pathsOf(args []types.Value) (paths []string, valid bool) {
	if len(args) != 1 {
		return nil, false
	}
	items := args
	if args[0].Type.Kind == types.KindList && !args[0].Null {
		items = args[0].Items()
	}
	for _, item := range items {
		if !isText(item) {
			return nil, false
		}
		paths = append(paths, item.Str)
	}
	return paths, len(paths) > 0
}

// options reads the named arguments of a table function. It keeps the first fault, which done gives.
type options struct {
	function string
	given    map[string]types.Value
	// known are the names that have been asked for.
	known []string
	err   error
}

// value gives an option, if it is there.
func (o *options) value(name string) (v types.Value, isGiven bool) {
	o.known = append(o.known, name)
	v, isGiven = o.given[name]
	return v, isGiven
}

// reject notes that an option's value is not what it must be.
func (o *options) reject(name, mustBe string) {
	if o.err == nil {
		o.err = fmt.Errorf("%s: %s must be %s, not %s", o.function, name, mustBe, o.given[name].Brief())
	}
}

// flag reads TRUE or FALSE, also when written as 1 or as 'true'.
func (o *options) flag(name string, otherwise bool) bool {
	v, isGiven := o.value(name)
	if !isGiven {
		return otherwise
	}
	flag, err := types.TryParse(types.Boolean, v.String())
	if err != nil {
		o.reject(name, "true or false")
	}
	return flag.Bool
}

// text gives "" for an option that is not there.
func (o *options) text(name string) string {
	v, isGiven := o.value(name)
	if isGiven && !isText(v) {
		o.reject(name, "a text in single quotes")
	}
	return v.Str
}

// columnName reads an option that adds a column: TRUE for one of the option's own name, or else the name.
func (o *options) columnName(name string) string {
	v, isGiven := o.value(name)
	switch word := strings.ToLower(v.String()); { // A cast would take names such as f and n for FALSE.
	case !isGiven || word == "false" || word == "0":
		return ""
	case word == "true" || word == "1":
		return name
	case !isText(v) || v.Str == "":
		o.reject(name, "true, false or the name of a column")
	}
	return v.Str
}

// columnTypes reads a struct such as {'day': 'DATE'}.
func (o *options) columnTypes(name string) (fields []types.Field) {
	v, isGiven := o.value(name)
	if !isGiven {
		return nil
	}
	if v.Type.Kind != types.KindStruct || v.Null {
		o.reject(name, "columns with their types, as in {'day': 'DATE'}")
		return nil
	}
	for i, item := range v.Items() {
		t, known := typeNamed(item.Str)
		if !known {
			o.reject(name, "columns with plain types, such as BIGINT, DECIMAL(9,2), DATE or TEXT")
		}
		fields = append(fields, types.Field{Name: v.Type.Fields()[i].Name, Type: t})
	}
	return fields
}

var typeNames = map[string]types.Type{
	"bool": types.Boolean, "boolean": types.Boolean, "tinyint": types.SmallInt, "smallint": types.SmallInt,
	"int": types.Integer, "integer": types.Integer, "bigint": types.BigInt,
	"float": types.Real, "real": types.Real, "double": types.Double,
	"text": types.Text, "varchar": types.Text, "string": types.Text, "blob": types.Blob, "uuid": types.UUID,
	"json": types.Variant, "variant": types.Variant, "datetime": types.Timestamp, "interval": types.Interval,
	"date": types.Date, "time": types.Time, "timestamp": types.Timestamp, "timestamptz": types.TimestampTZ,
}

func typeNamed(name string) (types.Type, bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	if t, known := typeNames[name]; known {
		return t, true
	}
	return lake.Decimal(strings.Replace(name, "numeric", "decimal", 1))
}

// ignore accepts options of DuckDB's that change no row here.
func (o *options) ignore(names ...string) { o.known = append(o.known, names...) }

// done gives the first fault, or names an option that nothing asked for.
func (o *options) done() error {
	for _, name := range slices.Sorted(maps.Keys(o.given)) {
		if !slices.Contains(o.known, name) {
			return fmt.Errorf("%s has no option %s; its options are %s", o.function, name, strings.Join(o.known, ", "))
		}
	}
	return o.err
}
