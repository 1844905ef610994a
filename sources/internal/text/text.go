// Package text reads CSV, TSV and JSON files as a table.
//
// Such a file declares no types, and a sample cannot tell them: the first fraction or leading zero may be in the last
// row. So a query reads it twice. The survey checks every record, finds the types of the columns in use, and notes
// where records begin. The scan then decodes the pieces between those places, and meets no surprise.
package text

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/store"
)

// The formats. TSV is CSV with another delimiter.
const (
	CSV  = "csv"
	JSON = "json"
)

// The compressions.
const (
	Uncompressed = "none"
	Gzip         = "gzip"
	Zstandard    = "zstd"
)

var (
	formats      = map[string]string{".csv": CSV, ".tsv": CSV, ".jsonl": JSON, ".ndjson": JSON, ".json": JSON}
	compressions = map[string]string{".gz": Gzip, ".gzip": Gzip, ".zst": Zstandard, ".zstd": Zstandard}
)

// CutCompression takes an ending such as .gz off a name.
func CutCompression(name string) (rest, compression string) {
	ending := path.Ext(name)
	if compression, found := compressions[strings.ToLower(ending)]; found {
		return strings.TrimSuffix(name, ending), compression
	}
	return name, Uncompressed
}

func extension(file string) string {
	name, _ := CutCompression(store.Base(file))
	return strings.ToLower(path.Ext(name))
}

// FormatOf gives the format that a path's name promises, or "".
func FormatOf(file string) string { return formats[extension(file)] }

// Choice is an option that is worked out from the file unless it is given.
type Choice[T any] struct {
	Value T
	Given bool
}

// Or gives the option if it was given, and otherwise a default.
func (c Choice[T]) Or(otherwise T) T {
	if c.Given {
		return c.Value
	}
	return otherwise
}

// DateReader reads a text in a pattern. It gives days since 1970, and microseconds since that day began.
type DateReader func(text string) (days, micros int64, valid bool)

// Options are those of read_csv and read_json. All but Format may be left out.
type Options struct {
	Format string
	// Compression is taken from each file's name if it is empty. Encoding is nil for UTF-8.
	Compression string
	Encoding    encoding.Encoding
	// IgnoreErrors leaves out malformed rows, and those with a value that does not fit a type in Types.
	IgnoreErrors bool
	// UnionByName says that the files are meant to have different columns.
	UnionByName bool

	// Names replace those of the first columns of a CSV file. With OnlyNamed they are all the columns of either format.
	Names     []string
	OnlyNamed bool
	// Types are by name. One without a name is that of the column in the same place.
	Types                       []types.Field
	AllText                     bool
	DateFormat, TimestampFormat DateReader

	// For CSV. A Quote of 0 means that fields are never quoted.
	Delimiter, Quote, Escape    Choice[byte]
	Header                      Choice[bool]
	Skip                        Choice[int]
	Comment                     byte
	DecimalSeparator, Thousands byte
	// NullTexts stand for NULL. Without any, the empty field does.
	NullTexts                                    []string
	NullPadding, QuotedIsNotNull, NormalizeNames bool

	// For JSON. InArray says that the records are the elements of one array.
	// Unpack says that a record's keys are the columns. Otherwise it is the one column json.
	InArray, Unpack Choice[bool]
}

// function is what a message tells the user to call.
func (o *Options) function() string { return "read_" + o.Format }

// Host is what a query lends to a table.
type Host struct {
	Store store.Store
	// Account is charged for the survey, and for text that is kept between it and the scan.
	Account *memory.Account
	Threads int
	// Warn is told what the user should know, from any goroutine.
	Warn func(string)

	// Tests set these, so that small files have many boundaries.
	pieceBytes, windowBytes int
}

// Source is files whose columns have no types yet. See catalog.Untyped.
type Source struct {
	Host
	Options
	name  string
	set   *fileset.Set
	files []*file

	mu       sync.Mutex
	last     *table
	extracts []*extract
}

var _ catalog.Untyped = (*Source)(nil)

// Open makes a table of some files, and reads none of them yet. The caller closes it.
func Open(host Host, name string, set *fileset.Set, options Options) *Source {
	return &Source{Host: host, Options: options, name: name, set: set}
}

// Typed implements catalog.Untyped. It reads all of the files.
func (s *Source) Typed(ctx context.Context, reading catalog.Reading) (catalog.Table, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		if err := s.openFiles(ctx); err != nil {
			return nil, err
		}
	}
	everything := func(string) bool { return true }
	uses := reading.Uses
	if uses == nil {
		uses = everything
	}
	// A JSON key may get its column's name only once all keys are known. Then a second survey takes in every column.
	for wanted := uses; s.last == nil || !s.last.knows(uses); wanted = everything {
		// An extract of all columns would be as large as the text. Nor has one the lines that a misfit's error names.
		s.discardExtracts()
		found, err := s.survey(ctx, wanted, reading.Uses != nil && s.Types == nil)
		if err != nil {
			return nil, err
		}
		if s.last, err = s.newTable(ctx, found); err != nil {
			return nil, err
		}
	}
	return s.last, nil
}

func (t *table) knows(uses func(string) bool) bool {
	return !slices.ContainsFunc(t.columns, func(c *column) bool { return c.unsurveyed && uses(c.Name) })
}

// Close frees the text that was kept. No reader may be running.
func (s *Source) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discardExtracts()
	for _, f := range s.files {
		s.forget(f)
	}
}

func (s *Source) discardExtracts() {
	for _, e := range s.extracts {
		e.discard()
	}
	s.extracts = nil
}

// Name implements catalog.Table.
func (s *Source) Name() string { return s.name }

// Format implements catalog.Table.
func (s *Source) Format() string { return s.Options.Format }

// Fields implements catalog.Table. Only Typed finds them.
func (s *Source) Fields() []catalog.Field { return nil }

// Rows implements catalog.Table. Only Typed counts them.
func (s *Source) Rows() catalog.RowCount { return catalog.RowCount{} }

// Statistics implements catalog.Table.
func (s *Source) Statistics(int) catalog.Statistics { return catalog.Statistics{} }

// Scan implements catalog.Table.
func (s *Source) Scan(context.Context, catalog.ScanRequest) (catalog.Scan, error) {
	return nil, fmt.Errorf("%s is scanned before its columns have types", s.name)
}
