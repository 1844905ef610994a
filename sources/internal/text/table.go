package text

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
)

// table is a source that has been surveyed.
type table struct {
	source  *Source
	columns []*column
	pieces  []piece
	// bytes is the length of the pieces' text.
	rows, bytes int64
}

// column is a column of a table.
type column struct {
	catalog.Field
	// key finds it in a file: a CSV name in lower case, or a JSON key.
	key string
	// constant, if set, gives the value that all rows of a file have. Otherwise the decoder reads them.
	constant func(*file) (types.Value, error)
	*decoder
	// declared says that the user gave the type, so that a value may not fit it.
	declared, unsurveyed bool
	statistics           catalog.Statistics
	// refusal, if set, says why it cannot be read.
	refusal func() error
}

func (s *Source) newTable(ctx context.Context, found *tally) (*table, error) {
	t := &table{source: s, pieces: found.pieces, rows: found.rows}
	for _, p := range t.pieces {
		t.bytes += p.end - p.start
	}
	shapes := found.root.fields
	if s.OnlyNamed && s.Options.Format == JSON {
		shapes = nil
		for _, name := range s.Names {
			shapes = append(shapes, found.root.field(name))
		}
	}
	if len(shapes) == 0 {
		return nil, fmt.Errorf("%s has no columns: it is empty", s.set.Root)
	}
	if err := s.compareFiles(); err != nil {
		return nil, err
	}
	if err := t.addColumns(ctx, shapes); err != nil {
		return nil, err
	}
	t.addPartitions()
	if name := s.set.PathColumn; name != "" {
		if t.find(name) != nil {
			return nil, fileset.PlaceTaken(s.name, name)
		}
		t.addConstant(name, types.Text, func(f *file) (types.Value, error) { return types.TextValue(f.path()), nil })
	}
	s.warnOf(found.left)
	return t, s.warnOfTotals(ctx, t.pieces)
}

func (t *table) addColumns(ctx context.Context, shapes []*shape) error {
	s := t.source
	chooser := &typist{Source: s, ctx: ctx, habitsByDelimiter: map[byte]habits{}}
	for _, f := range s.files {
		if f.csv != nil {
			alike := chooser.habitsByDelimiter[f.csv.delimiter]
			alike.merge(f.csv.habits)
			chooser.habits.merge(f.csv.habits)
			chooser.habitsByDelimiter[f.csv.delimiter] = alike
		}
	}
	names := make([]string, len(shapes))
	for i, found := range shapes {
		names[i] = found.name
	}
	names = uniqueNames(names)
	declared := map[int]types.Type{}
	for i, given := range s.Types {
		if given.Name != "" {
			i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, given.Name) })
		}
		if i < 0 || i >= len(names) {
			return fmt.Errorf("%s: types names a column that %s lacks; its columns are %s",
				s.function(), s.name, strings.Join(names, ", "))
		}
		declared[i] = given.Type
	}
	for i, found := range shapes {
		c := &column{key: found.key, unsurveyed: found.unsurveyed}
		typ, isDeclared := declared[i]
		switch c.declared = isDeclared; {
		case isDeclared:
			c.decoder = chooser.declared(names[i], found, typ)
		case s.AllText:
			c.decoder = chooser.declared(names[i], found, types.Text)
		default:
			c.decoder = chooser.inferred(names[i], found)
		}
		chooser.compareDelimiters(names[i], found, c.decoder)
		c.refusal, chooser.refusal = chooser.refusal, nil
		if found.name != names[i] && found.name != "" {
			s.Warn(fmt.Sprintf("the key %q of %s is the column %s, as another key differs from it only in case",
				found.name, s.name, names[i]))
		}
		if c.Field = (catalog.Field{Name: names[i], Type: c.typ}); !c.unsurveyed {
			c.statistics = t.describe(found, c.typ)
		}
		t.columns = append(t.columns, c)
	}
	return nil
}

func (t *table) describe(s *shape, typ types.Type) (statistics catalog.Statistics) {
	values := s.values()
	if values == 0 {
		return catalog.Statistics{NullFraction: 1}
	}
	statistics.NullFraction = 1 - float64(values)/float64(t.rows)
	statistics.Distinct = min(s.distinct.estimate(), float64(values))
	if typ.Layout() == types.LayoutString {
		statistics.Width = float64(s.bytes) / float64(values)
	}
	isRanged := typ == types.BigInt && s.wholeDigits <= exactDigits && s.counts[number] == values ||
		typ == types.Date && s.counts[moment] == values
	if isRanged && s.ranged > 0 {
		statistics.Min, statistics.Max = &types.Value{Type: typ, I64: s.low}, &types.Value{Type: typ, I64: s.high}
	}
	return statistics
}

// compareFiles passes on what was guessed about the files, and tells of CSV files whose columns differ.
func (s *Source) compareFiles() error {
	const mostWarnings = 3
	var first *file
	warnings := 0
	warn := func(text string) {
		if warnings++; warnings <= mostWarnings {
			s.Warn(text)
		}
	}
	names := map[string]bool{}
	for _, f := range s.files {
		if f.csv == nil || f.csv.width() == 0 {
			continue
		}
		for _, doubt := range f.csv.doubts {
			warn(f.path() + " " + doubt)
		}
		shared := 0
		for _, name := range f.csv.names {
			if first == nil {
				names[strings.ToLower(name)] = true
			}
			shared += types.BoolToInt(names[strings.ToLower(name)])
		}
		switch {
		case first == nil:
			first = f
		case s.UnionByName || shared == len(names) && shared == f.csv.width():
		case shared == 0:
			return fmt.Errorf("%s and %s have no column in common; does one lack its header? In read_csv, "+
				"union_by_name = true reads them all the same", first.path(), f.path())
		default:
			warn(fmt.Sprintf("%s has other columns than %s; those that a file lacks are NULL in its rows",
				f.path(), first.path()))
		}
	}
	return nil
}

func (s *Source) warnOf(left leftOut) {
	for _, lines := range []struct {
		count int64
		what  string
	}{
		{left.malformed, "malformed line"}, {left.headers, "repeated header"}, {left.blank, "empty line"},
	} {
		if lines.count > 0 {
			s.Warn(fmt.Sprintf("%s of %s gave no row", figure.Plural(int(lines.count), lines.what), s.name))
		}
	}
}

func (t *table) find(name string) *column {
	for _, c := range t.columns {
		if strings.EqualFold(c.Name, name) {
			return c
		}
	}
	return nil
}

func (t *table) addConstant(name string, typ types.Type, value func(*file) (types.Value, error)) {
	t.columns = append(t.columns, &column{Field: catalog.Field{Name: name, Type: typ}, constant: value})
}

// addPartitions makes a column of each key in the files' folders, unless the files have one of that name.
func (t *table) addPartitions() {
	for _, key := range t.source.set.KeyColumns() {
		if t.find(key.Name) != nil {
			continue
		}
		t.addConstant(key.Name, key.Type, func(f *file) (types.Value, error) {
			last := fileset.KeyValue{Null: true}
			for _, folder := range f.partition {
				if strings.EqualFold(folder.Key, key.Name) {
					last = folder
				}
			}
			if last.Null {
				return types.NullOf(key.Type), nil
			}
			return types.Parse(key.Type, last.Value)
		})
	}
}

func (t *table) Name() string { return t.source.name }

func (t *table) Format() string { return t.source.Format() }

func (t *table) Fields() []catalog.Field {
	fields := make([]catalog.Field, len(t.columns))
	for i, c := range t.columns {
		fields[i] = c.Field
	}
	return fields
}

func (t *table) Rows() catalog.RowCount {
	return catalog.RowCount{Rows: t.rows, Exact: !t.source.IgnoreErrors || t.source.Types == nil}
}

func (t *table) Statistics(field int) catalog.Statistics { return t.columns[field].statistics }

// Traits says that every byte of a row is parsed, whichever columns are read.
func (t *table) Traits() catalog.Traits {
	const rowCost, byteCost, valueCost = 10, 0.6, 12
	return catalog.Traits{
		RowCost: rowCost + float64(byteCost*float64(t.bytes/max(t.rows, 1))), ValueCost: valueCost,
	}
}
