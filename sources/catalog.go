package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/sqlite"
	"github.com/daftui/daftui/sources/internal/store"
)

// Options says how one query reads SQLite tables.
type Options struct {
	// Splits are TABLE:COLUMN:N, and TextColumns TABLE:COLUMN.
	Splits, TextColumns []string
	Threads             int
	// OnRowsRead, if set, is told of each batch that a scan of a SQLite file reads. Its error fails the scan.
	OnRowsRead func(rows int) error
}

// Catalog is the sources as one query sees them. It is safe for concurrent use.
type Catalog struct {
	set     *Set
	sources []source
	options sqlite.Options
	store   store.Store

	mu     sync.Mutex
	closed bool
	// databases, children and tables are by real path. Each is read once, and only if it is needed.
	databases map[string]*database
	children  map[string][]child
	tables    map[[2]string]catalog.Table

	warningsMu sync.Mutex
	warnings   []string
}

// database is a SQLite file that the query has looked into.
type database struct {
	names []string
	// snapshot is kept open only once a table is in use, since it can hold up writers.
	snapshot *sqlite.Snapshot
	inUse    bool
}

var _ catalog.Catalog = (*Catalog)(nil)

// Begin gives one query's view of the sources. The caller closes it.
func (s *Set) Begin(ctx context.Context, options Options) (*Catalog, error) {
	s.mu.Lock()
	c := &Catalog{
		set: s, sources: slices.Clone(s.sources), store: s.client,
		databases: map[string]*database{}, children: map[string][]child{}, tables: map[[2]string]catalog.Table{},
	}
	s.mu.Unlock()
	c.options = sqlite.Options{
		Connections: options.Threads, TextColumns: options.TextColumns, Warn: c.warn, OnRowsRead: options.OnRowsRead,
	}
	for _, text := range options.Splits {
		split, err := sqlite.ParseSplit(text)
		if err == nil {
			err = c.checkTarget(ctx, "--split", split.Target)
		}
		if err != nil {
			return nil, err
		}
		c.options.Splits = append(c.options.Splits, split)
	}
	for _, target := range options.TextColumns {
		if _, ofQuery := sqlite.CutTable(target, sqlite.QueryName); ofQuery {
			continue
		}
		if err := c.checkTarget(ctx, "--as-text", target); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// checkTarget refuses a flag's TABLE:COLUMN that could have no effect.
func (c *Catalog) checkTarget(ctx context.Context, flag, target string) error {
	defer c.closeUnused()
	table, _, hasColumn := strings.Cut(target, ":")
	if !hasColumn {
		return fmt.Errorf("%s %q: want TABLE:COLUMN", flag, target)
	}
	for _, src := range c.sources {
		if src.kind != kindDatabase {
			continue
		}
		names, err := c.tablesOf(ctx, src)
		if err != nil {
			return err
		}
		for _, name := range names {
			if _, matches := sqlite.CutTable(target, name); matches {
				return nil
			}
		}
	}
	return fmt.Errorf("%s %s: no SQLite source has a table or view named %q", flag, target, table)
}

var errClosed = errors.New("the query has ended")

func (c *Catalog) database(ctx context.Context, src source) (*database, error) {
	if db := c.databases[src.real]; db != nil && db.snapshot != nil {
		return db, nil
	}
	if c.closed {
		return nil, errClosed
	}
	snapshot, err := sqlite.Open(ctx, src.Path, c.options)
	if err != nil {
		return nil, err
	}
	c.databases[src.real] = &database{names: snapshot.Names(), snapshot: snapshot}
	return c.databases[src.real], nil
}

func (c *Catalog) tablesOf(ctx context.Context, src source) ([]string, error) {
	if db := c.databases[src.real]; db != nil {
		return db.names, nil
	}
	db, err := c.database(ctx, src)
	if err != nil {
		return nil, err
	}
	return db.names, nil
}

func (c *Catalog) closeUnused() {
	for _, db := range c.databases {
		if db.snapshot != nil && !db.inUse {
			db.snapshot.Close()
			db.snapshot = nil
		}
	}
}

func (c *Catalog) childrenOf(ctx context.Context, src source) ([]child, error) {
	if children, listed := c.children[src.real]; listed {
		return children, nil
	}
	children, err := src.children(ctx)
	if err == nil {
		c.children[src.real] = children
	}
	return children, err
}

// candidate is a table that a name may stand for.
type candidate struct {
	source
	// table is its name within a database.
	table string
	// spelling is what would tell it from the others in SQL, or is empty if nothing would.
	spelling string
}

// Table implements catalog.Catalog. A schema is the name of a SQLite source or of a folder.
func (c *Catalog) Table(ctx context.Context, schema, name string) (catalog.Table, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.closeUnused()
	// Users write main. and public. out of habit from other databases. They mean nothing unless a source has the name.
	if lower := strings.ToLower(schema); (lower == "main" || lower == "public") &&
		!slices.ContainsFunc(c.sources, func(src source) bool { return strings.EqualFold(src.Name, schema) }) {
		schema = ""
	}
	found, err := c.named(ctx, schema, name)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, nil
	case len(found) > 1:
		return nil, clash(name, found)
	case found[0].kind != kindDatabase:
		return c.open(ctx, found[0].source)
	}
	db, err := c.database(ctx, found[0].source)
	if err != nil {
		return nil, err
	}
	db.inUse = true
	return db.snapshot.Table(ctx, found[0].table)
}

// named finds the tables of all sources that have a name. schema may be empty.
func (c *Catalog) named(ctx context.Context, schema, name string) (found []candidate, _ error) {
	for _, src := range c.sources {
		if schema != "" && !strings.EqualFold(schema, src.Name) {
			continue
		}
		more, err := c.candidates(ctx, src, schema != "", name)
		if err != nil {
			return nil, err
		}
		for _, one := range more {
			if !slices.ContainsFunc(found, func(other candidate) bool { return other.real == one.real }) {
				found = append(found, one)
			}
		}
	}
	return found, nil
}

// candidates finds the tables of one source that have a name. If inside is set, the source's own table is left out.
func (c *Catalog) candidates(ctx context.Context, src source, inside bool, name string) ([]candidate, error) {
	var found []candidate
	switch src.kind {
	case kindDatabase:
		names, err := c.tablesOf(ctx, src)
		if slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) }) {
			found = append(found, candidate{source: src, table: name, spelling: qualified(src.Name, name)})
		}
		return found, err
	case kindFolder:
		children, err := c.childrenOf(ctx, src)
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			if !strings.EqualFold(child.name, name) {
				continue
			}
			if own, isTable := child.source(ctx); isTable {
				found = append(found, candidate{source: own, spelling: qualified(src.Name, child.name)})
			}
		}
		// A folder whose only child has its name is that one table.
		if len(found) == 1 && strings.EqualFold(src.Name, name) && len(tablesAmong(ctx, children, 2)) == 1 {
			return found, nil
		}
	}
	if !inside && strings.EqualFold(src.Name, name) {
		found = append(found, candidate{source: src})
	}
	return found, nil
}

// tablesAmong gives the children that are tables, but no more than most.
func tablesAmong(ctx context.Context, children []child, most int) []source {
	var tables []source
	for _, child := range children {
		if table, isTable := child.source(ctx); isTable {
			if tables = append(tables, table); len(tables) == most {
				break
			}
		}
	}
	return tables
}

func qualified(schema, name string) string { return quoteName(schema) + "." + quoteName(name) }

func quoteName(name string) string {
	const plain = "abcdefghijklmnopqrstuvwxyz_0123456789"
	if name != "" && name[0] > '9' && strings.Trim(strings.ToLower(name), plain) == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func clash(name string, found []candidate) error {
	var places, spellings []string
	for _, one := range found {
		places = append(places, one.Path)
		sameSpelling := func(other candidate) bool {
			return other.real != one.real && strings.EqualFold(other.spelling, one.spelling)
		}
		if one.spelling != "" && !slices.ContainsFunc(found, sameSpelling) {
			spellings = append(spellings, one.spelling)
		}
	}
	advice := "give the sources names of their own, as NAME=PATH"
	if len(spellings) > 0 {
		advice = "write " + strings.Join(spellings, " or ") + ", or " + advice
	}
	return fmt.Errorf("table name %q is ambiguous: it is in %s; %s", name, strings.Join(places, " and in "), advice)
}

// listFiles gives the files of a Parquet source, and passes on what the user should know of them.
func (c *Catalog) listFiles(ctx context.Context, src source) (*fileset.Set, error) {
	if IsText(src.Format) {
		return nil, fmt.Errorf("%s is not Parquet; use read_%s", src.Path, src.Format)
	}
	set, err := src.list(ctx, c.store)
	switch {
	case err != nil:
		return nil, err
	case set.Fields != nil: // A table with a schema needs no files.
	case len(set.Files) == 0 && src.kind == kindGlob:
		return nil, noParquetError{fmt.Errorf("no Parquet file matches %s", src.Path)}
	case len(set.Files) == 0:
		return nil, noParquetError{fmt.Errorf("the folder %s holds no Parquet files", src.Path)}
	}
	for _, warning := range set.Warnings {
		c.warn(warning)
	}
	return set, nil
}

func (c *Catalog) warn(text string) {
	c.warningsMu.Lock()
	defer c.warningsMu.Unlock()
	if !slices.Contains(c.warnings, text) {
		c.warnings = append(c.warnings, text)
	}
}

// Warnings implements catalog.Catalog.
func (c *Catalog) Warnings() []string {
	c.warningsMu.Lock()
	defer c.warningsMu.Unlock()
	return slices.Clone(c.warnings)
}

// Close ends the query's read transactions. Its readers must be closed first.
func (c *Catalog) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, db := range c.databases {
		db.inUse = false
	}
	c.closeUnused()
	c.closeText()
	c.closed = true
	return nil
}
