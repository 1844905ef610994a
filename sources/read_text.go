package sources

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/text"
)

// readFile is FROM 'path', which reads what the path would as a source.
func (c *Catalog) readFile(ctx context.Context, args []types.Value, o *options) (catalog.Table, error) {
	paths, valid := pathsOf(args)
	if !valid {
		return nil, nil
	}
	src, err := c.identifyNamed(ctx, paths[0])
	switch {
	case err != nil:
		return nil, err
	case src.kind == kindDatabase: // This gives the advice.
		return c.readParquet(ctx, args, o)
	}
	return c.open(ctx, src)
}

// readText is read_csv and read_json. Their options are spelled as in DuckDB.
func (c *Catalog) readText(ctx context.Context, format string, args []types.Value, o *options) (catalog.Table, error) {
	paths, valid := pathsOf(args)
	if !valid {
		return nil, fmt.Errorf("%s takes a path, a glob or a list of them, as in %[1]s('logs/*.%s')",
			o.function, format)
	}
	t, p := text.Options{Format: format}, parquetOptions{}
	if format == FormatCSV {
		readCSVOptions(o, &t)
	} else {
		readJSONOptions(o, &t)
	}
	readTextOptions(o, &t)
	p.pathColumn, p.allKeys = o.columnName("filename"), o.flag("hive_partitioning", false)
	p.noKeys = !p.allKeys && o.given["hive_partitioning"].Type != types.Null
	p.keyTypes, p.keysAsText = o.columnTypes("hive_types"), !o.flag("hive_types_autocast", true)
	if err := o.done(); err != nil {
		return nil, err
	}
	sources := make([]source, len(paths))
	for i, path := range paths {
		var err error
		if sources[i], err = c.findText(ctx, path, format); err != nil {
			return nil, err
		}
	}
	spelled := o.function
	for _, name := range slices.Sorted(maps.Keys(o.given)) {
		spelled += fmt.Sprintf(" %q=%q", name, o.given[name].SQL())
	}
	return c.openText(ctx, sources, t, p, spelled)
}

// findText takes a path, at which a file may have any name, or else the name of a source.
func (c *Catalog) findText(ctx context.Context, path, format string) (source, error) {
	if !exists(path) {
		if found, err := c.named(ctx, "", path); err == nil && len(found) == 1 && found[0].kind != kindDatabase {
			return found[0].source, nil
		}
	}
	src, err := c.set.identifyAs(ctx, "", path, format)
	switch {
	case err != nil:
		return src, err
	case src.kind == kindDatabase || src.kind == kindLogged || src.kind == kindFile && !IsText(src.Format):
		return src, fmt.Errorf("%s is no text file, but %s; give it as a source", src.Path, src.Format)
	}
	if !IsText(src.Format) {
		src.Format = format
	}
	c.set.noteNamed(src)
	return src, nil
}

func readTextOptions(o *options, t *text.Options) {
	t.IgnoreErrors, t.UnionByName = o.flag("ignore_errors", false), o.flag("union_by_name", false)
	t.DateFormat = o.pattern(o.either("dateformat", "date_format"))
	t.TimestampFormat = o.pattern(o.either("timestampformat", "timestamp_format"))
	if columns := o.columnTypes("columns"); columns != nil {
		t.Names, t.Types, t.OnlyNamed = nil, columns, true
		for _, column := range columns {
			t.Names = append(t.Names, column.Name)
		}
	}
	t.Compression = o.oneOf("compression", map[string]string{
		"auto": "", "auto_detect": "", "none": text.Uncompressed, "uncompressed": text.Uncompressed,
		"gzip": text.Gzip, "zstd": text.Zstandard,
	})
	if name := strings.ToLower(o.text("encoding")); name != "" && name != "utf-8" && name != "utf8" {
		var err error
		if t.Encoding, err = htmlindex.Get(strings.Replace(name, "latin-", "latin", 1)); err != nil {
			o.reject("encoding", "the name of one, such as 'utf-16', 'latin-1', 'windows-1252' or 'shift_jis'")
		}
	}
	o.ignore("auto_detect", "sample_size") // Types come from every row.
}

func readCSVOptions(o *options, t *text.Options) {
	t.Delimiter = o.character(o.either("delim", "sep", "delimiter", "separator"), false)
	t.Quote, t.Escape = o.character("quote", true), o.character("escape", true)
	t.Comment = o.character("comment", true).Value
	if t.Delimiter.Given && t.Delimiter.Value == t.Quote.Or('"') {
		o.reject(o.either("delim", "sep", "delimiter", "separator"), "other than the quote")
	}
	_, t.Header.Given = o.given["header"]
	t.Header.Value = o.flag("header", true)
	if v, isGiven := o.value("skip"); isGiven {
		if t.Skip = (text.Choice[int]{Value: int(v.I64), Given: true}); !v.Type.IsInteger() || v.I64 < 0 {
			o.reject("skip", "a number of lines")
		}
	}
	t.Names, t.NullTexts = o.texts(o.either("names", "column_names")), o.texts("nullstr")
	if name := o.either("types", "dtypes", "column_types"); o.given[name].Type.Kind != types.KindList {
		t.Types = o.columnTypes(name)
	} else {
		for _, spelled := range o.texts(name) {
			typ, known := typeNamed(spelled)
			if t.Types = append(t.Types, types.Field{Type: typ}); !known {
				o.reject(name, "plain types, such as BIGINT, DECIMAL(9,2), DATE or TEXT")
			}
		}
	}
	t.AllText, t.NullPadding = o.flag("all_varchar", false), o.flag("null_padding", false)
	t.QuotedIsNotNull, t.NormalizeNames = !o.flag("allow_quoted_nulls", true), o.flag("normalize_names", false)
	t.Thousands = o.character("thousands", true).Value
	t.DecimalSeparator = o.character("decimal_separator", false).Value
	if t.Thousands != 0 && t.DecimalSeparator == 0 {
		t.DecimalSeparator = map[bool]byte{false: '.', true: ','}[t.Thousands == '.']
	}
	if d := t.DecimalSeparator; d != 0 && (d != '.' && d != ',' || d == t.Thousands) {
		o.reject("decimal_separator", "'.' or ',', and other than thousands")
	}
	o.ignore("new_line", "parallel", "strict_mode", "max_line_size", "maximum_line_size", "buffer_size")
}

func readJSONOptions(o *options, t *text.Options) {
	format := o.oneOf("format", map[string]string{
		"auto": "", "array": "array", "newline_delimited": "lines", "nd": "lines", "unstructured": "lines",
	})
	if strings.HasPrefix(o.function, "read_ndjson") {
		format = cmp.Or(format, "lines")
	}
	t.InArray = text.Choice[bool]{Value: format == "array", Given: format != ""}
	if v, isGiven := o.value("records"); isGiven && v.Str != "auto" {
		t.Unpack = text.Choice[bool]{Value: o.flag("records", true), Given: true}
	}
	o.ignore("maximum_object_size", "maximum_sample_files")
}

// either gives the one of an option's names that the call uses, or else the first.
func (o *options) either(names ...string) string {
	for _, name := range names {
		if _, isGiven := o.given[name]; isGiven {
			return name
		}
	}
	return names[0]
}

// oneOf reads one of some words, and gives what it stands for.
func (o *options) oneOf(name string, words map[string]string) string {
	word := strings.ToLower(o.text(name))
	meaning, known := words[word]
	if !known && word != "" {
		o.reject(name, "one of '"+strings.Join(slices.Sorted(maps.Keys(words)), "', '")+"'")
	}
	return meaning
}

// character reads one ASCII character. The empty text, where it is allowed, gives 0.
func (o *options) character(name string, mayBeEmpty bool) (c text.Choice[byte]) {
	_, c.Given = o.given[name]
	switch given := strings.Replace(o.text(name), `\t`, "\t", 1); {
	case len(given) == 1 && given[0] < utf8.RuneSelf && !strings.ContainsAny(given, "\r\n\x00"):
		c.Value = given[0]
	case c.Given && (given != "" || !mayBeEmpty):
		o.reject(name, "one ASCII character")
	}
	return c
}

// texts reads one text, or a list of them.
func (o *options) texts(name string) []string {
	v, isGiven := o.value(name)
	texts, valid := pathsOf([]types.Value{v})
	if isGiven && !valid {
		o.reject(name, "a text in single quotes, or a list of them")
	}
	return texts
}

// pattern reads a pattern of strptime's.
func (o *options) pattern(name string) text.DateReader {
	pattern := o.text(name)
	if pattern == "" || strings.EqualFold(pattern, "iso") {
		return nil
	}
	read, err := function.Strptime(pattern)
	if err != nil || !strings.Contains(pattern, "%") {
		o.reject(name, "a pattern such as '%d/%m/%Y'")
	}
	return read
}
