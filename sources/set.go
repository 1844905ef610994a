// Package sources turns SOURCE arguments into the tables that a query sees.
// It is not offered to other programs.
package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/sqlite"
	"github.com/daftui/daftui/sources/internal/store"
	"github.com/daftui/daftui/sources/internal/text"
)

// The formats of a source.
const (
	FormatParquet = "parquet"
	FormatSQLite  = "sqlite"
	FormatCSV     = text.CSV
	FormatJSON    = text.JSON
)

// Source describes one SOURCE argument. Its Format is one of the above, delta or iceberg.
type Source struct{ Name, Path, Format string }

type kind uint8

const (
	kindFile kind = iota
	kindFolder
	kindGlob
	kindDatabase
	// kindLogged is a table whose log lists its files.
	kindLogged
)

type source struct {
	Source
	kind kind
	// real is the path made absolute, and without links as far as it exists.
	real string
	// remote is set for a URL.
	remote *store.Client
	// logged is set for kindLogged.
	logged logged
}

// Set is the sources that queries may read. It holds no file open, and each
// query sees the files as they are then. It is safe for concurrent use.
type Set struct {
	client *store.Client

	mu      sync.Mutex
	sources []source
	// named are the paths that queries have given to table functions, such as read_parquet.
	named []source
}

// Open makes a set of arguments of the form [NAME=]PATH.
func Open(ctx context.Context, args []string) (*Set, error) {
	s := &Set{client: store.NewClient()}
	for _, arg := range args {
		if err := s.Add(ctx, arg); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Add adds [NAME=]PATH. It only finds out the format: tables are opened when a query uses them.
func (s *Set) Add(ctx context.Context, arg string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	name, path := splitArgument(arg)
	src, err := s.identify(ctx, name, path)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	isSame := func(other source) bool { return other.real == src.real && other.Name == src.Name }
	if !slices.ContainsFunc(s.sources, isSame) {
		s.sources = append(s.sources, src)
	}
	return nil
}

// Sources lists the sources in the order they were added.
func (s *Set) Sources() []Source {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := make([]Source, len(s.sources))
	for i, src := range s.sources {
		list[i] = src.Source
	}
	return list
}

// Close forgets the sources. Catalogs that are still open go on working.
func (s *Set) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sources = nil
	s.client.Close()
	return nil
}

func (s *Set) noteNamed(src source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.named, src) {
		s.named = append(s.named, src)
	}
}

// splitArgument cuts NAME= off, unless the whole argument is a path, or a glob that starts in an existing folder.
func splitArgument(arg string) (name, path string) {
	name, path, found := strings.Cut(arg, "=")
	if !found || name == "" || strings.ContainsRune(name, filepath.Separator) || exists(arg) {
		return "", arg
	}
	if isGlob(arg) && !exists(path) {
		first, _, _ := strings.Cut(arg, string(filepath.Separator))
		if matches, _ := filepath.Glob(first); len(matches) > 0 {
			return "", arg
		}
	}
	return name, path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?[") }

// expandHome does for NAME=~/PATH, and for paths in SQL, what a shell does for a bare path.
func expandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found && !exists(path) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

// identify finds out what is at a local path. An empty name is taken from the path. A file that is neither Parquet
// nor SQLite has the format that its name promises, or else textFormat if that is set.
func identify(name, path, textFormat string) (source, error) {
	path = expandHome(path)
	if table := loggedAt(path); table.format != "" {
		return identifyLogged(name, path, table), nil
	}
	src := source{Source: Source{Name: name, Path: path, Format: FormatParquet}, real: resolve(path)}
	info, err := os.Stat(path)
	switch {
	case path == "":
		return src, errors.New("a source needs a path: write PATH or NAME=PATH")
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(path, "://"):
		return src, fmt.Errorf("%s: only s3, http and https URLs can be read; copy it to this machine first", path)
	case err != nil && isGlob(path):
		src.kind, src.Format, err = kindGlob, cmp.Or(text.FormatOf(path), FormatParquet), nil
		if start := globFolder(path); !exists(start) {
			return src, fmt.Errorf("%s matches no file: there is no folder %s", path, start)
		}
	case errors.Is(err, fs.ErrNotExist) && hasVersion(path):
		return src, fmt.Errorf("%s: only a Delta table, an Iceberg table or a Spark stream has versions", path)
	case errors.Is(err, fs.ErrNotExist):
		return src, fmt.Errorf("%s: no such file or folder; "+
			"a source is a Parquet, CSV or JSON file, a folder, a quoted glob, a SQLite file, or tpch:SF", path)
	case err != nil:
	case info.IsDir():
		src.kind = kindFolder
	default:
		src.Format, err = fileFormat(path, info, cmp.Or(text.FormatOf(path), textFormat))
	}
	if err != nil {
		if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
			err = pathError.Err
		}
		return src, fmt.Errorf("%s: %w", path, err)
	}
	if src.Format == FormatSQLite {
		src.kind = kindDatabase
	}
	if name == "" {
		src.Name = defaultName(src)
	}
	return src, nil
}

// fileFormat gives textFormat, if that is set, for a file that is neither Parquet nor SQLite.
func fileFormat(path string, info fs.FileInfo, textFormat string) (string, error) {
	switch {
	case !info.Mode().IsRegular():
		return "", errors.New("not a regular file; a source cannot be read from a pipe or a device, " +
			"so save it to a file first")
	case info.Size() == 0 && textFormat == "":
		return "", errors.New("the file is empty")
	}
	// SQLite comes first: to open a database in any other way would drop a running query's locks on it.
	if is, err := sqlite.IsFile(path); is || err != nil {
		return FormatSQLite, err
	}
	if is, err := isParquetFile(path); is || err != nil {
		return FormatParquet, err
	}
	switch {
	case parquet.HasName(path):
		return "", errors.New("not a Parquet file, or one that is damaged or cut short")
	case textFormat != "":
		return textFormat, nil
	case strings.EqualFold(filepath.Ext(path), ".sql"):
		return "", errors.New("neither a Parquet file nor a SQLite database; to run the query in it, put -f before it")
	}
	return "", errors.New("neither a Parquet file nor a SQLite database (or it is damaged, or encrypted); " +
		textAdvice)
}

const textAdvice = "a text file is named .csv, .tsv, .json, .jsonl or .ndjson, or else read by read_csv or read_json"

func defaultName(src source) string {
	path := src.Path
	if src.kind == kindGlob {
		base := filepath.Base(path)
		if end := strings.IndexAny(base, "*?["); end >= 0 {
			base = base[:end]
		}
		if name := strings.TrimRight(TableName(base), "_-.= "); name != "" {
			return name
		}
		path = globFolder(path)
	}
	return baseName(path)
}

// baseName is the name that a file or folder gives to its table.
func baseName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return TableName(filepath.Base(path))
}

// TableName gives the name of a file or folder without its extension. A dot between digits, as in sf0.01, starts none.
func TableName(name string) string {
	if text.FormatOf(name) != "" {
		name, _ = text.CutCompression(name)
	}
	isDigit := func(i int) bool { return i < len(name) && '0' <= name[i] && name[i] <= '9' }
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && (!isDigit(dot-1) || !isDigit(dot+1)) {
		return name[:dot]
	}
	return name
}

// globFolder is the deepest folder that a glob names without a wildcard.
func globFolder(glob string) string {
	for isGlob(glob) {
		glob = filepath.Dir(glob)
	}
	return glob
}

// resolve makes a path absolute, and follows links in as much of it as exists.
func resolve(path string) string {
	if resolved, err := sqlite.Resolve(path); err == nil {
		return resolved
	}
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(resolve(folder), filepath.Base(path))
	}
	return path
}
