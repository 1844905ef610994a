// Package engine runs SQL over Parquet, CSV, JSON and SQLite files, on this machine or on
// a Spark Connect server. It returns rows as Arrow records, and describes each
// query in a [record.Run].
//
// This package and stages/record are the module's public API.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/spark"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/stages/record"
)

// Options say where queries run.
type Options struct {
	// Address is empty or "local" for daftui's own engine, "sqlite" for SQLite
	// itself, or a Spark Connect connection string such as "sc://host:15002".
	Address string
	// SparkUI is the address of Spark's web UI, from which shuffle and spill
	// figures are read. Nothing is asked of it when it is empty.
	SparkUI string
}

// Validate reports an option that Open would refuse.
func (o Options) Validate() error {
	switch {
	case o.isSpark():
		return spark.CheckAddress(o.Address)
	case o.Address != "" && o.Address != record.EngineLocal && o.Address != record.EngineSQLite:
		// The address is left out: a mistyped one may still hold a token.
		return errors.New("the engine must be local, sqlite or sc://HOST:PORT")
	case o.SparkUI != "":
		return errors.New("the address of a Spark UI needs a Spark engine, sc://HOST:PORT")
	}
	return nil
}

func (o Options) isSpark() bool { return strings.HasPrefix(o.Address, "sc://") }

// site is where queries run: this machine or a Spark cluster. Each resolves the paths of sources in its own way.
type site interface {
	add(ctx context.Context, arg string) (record.Source, error)
	tables(ctx context.Context, settings Settings) ([]Table, error)
	reads(path string) bool
	// backend gives what will run the SQL.
	backend(ctx context.Context, sql string) (backend.Backend, error)
	close() error
}

// Engine is a set of sources and a place to query them. It is safe for
// concurrent use, and never writes to a source.
type Engine struct {
	name string
	site site

	mu      sync.Mutex
	sources []record.Source
}

// Open makes an engine and adds each source as [Engine.AddSource] does.
func Open(ctx context.Context, options Options, sources ...string) (*Engine, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	e := &Engine{name: record.EngineSpark, site: &sparkSite{options: options}}
	if !options.isSpark() {
		name := cmp.Or(options.Address, record.EngineLocal)
		local, err := newLocalSite(ctx, name)
		if err != nil {
			return nil, err
		}
		e = &Engine{name: name, site: local}
	}
	for _, source := range sources {
		if err := e.AddSource(ctx, source, nil); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	return e, nil
}

// AddSource adds the tables of "[NAME=]PATH", where PATH is a Parquet file, a
// glob, a folder, a SQLite file, an s3, http or https URL, "tpch:SF", "tpch-skew:SF"
// or "tpch-sqlite:SF". The last three are generated on first use, with calls to
// progress, which may be nil.
func (e *Engine) AddSource(ctx context.Context, source string, progress func(done, total int64)) error {
	if (Options{Address: source}).isSpark() {
		return fmt.Errorf("%s is a Spark server, not a source; give it with --engine", spark.Redact(source))
	}
	arg := source
	generated, isGenerated, err := parseGenerated(source)
	if isGenerated && err == nil {
		arg, err = generated.materialize(ctx, e.name, progress)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	added, err := e.site.add(ctx, arg)
	if err != nil {
		return redact.Error(err)
	}
	added.Path = redact.Text(added.Path)
	if isGenerated {
		added.Name, added.Path = cmp.Or(generated.name, generated.spelling), generated.spelling
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sources = append(e.sources, added)
	return nil
}

// Name is record.EngineLocal, record.EngineSQLite or record.EngineSpark.
func (e *Engine) Name() string { return e.name }

// On gives the same sources, as they are now, on the local engine or on SQLite. It needs no Close.
// It gives nil for an engine on Spark, and for any other name.
func (e *Engine) On(name string) *Engine {
	here, isHere := e.site.(*localSite)
	if !isHere || name != record.EngineLocal && name != record.EngineSQLite {
		return nil
	}
	return &Engine{name: name, site: siteOf(here.set, name), sources: e.Sources()}
}

// Sources lists the sources in the order in which they were added.
func (e *Engine) Sources() []record.Source {
	e.mu.Lock()
	defer e.mu.Unlock()
	return append([]record.Source{}, e.sources...)
}

// Table is a table or view of a source.
type Table struct {
	// Schema is set where Name alone is ambiguous: SQL then says Schema.Name.
	Schema, Name string
	// Format is "parquet", "csv", "json" or "sqlite", or that of the table's log, such as "delta".
	Format string
	// Path is the file, folder or glob that holds the table.
	Path string
	// Rows is nil when only reading the table would tell.
	Rows    *int64
	Columns []record.Column
	// Indexes has the primary key first.
	Indexes []record.Index
	// Err says why the table cannot be read. Other tables may still be.
	Err error
}

// Tables describes the tables from their metadata. It leaves out the table of
// all files in a folder whose children have little in common.
func (e *Engine) Tables(ctx context.Context) ([]Table, error) { return e.TablesWithin(ctx, Settings{}) }

// TablesWithin is Tables under the memory limit and with the spill folder of
// settings. They matter for a SQLite view, which may be run to find its types.
func (e *Engine) TablesWithin(ctx context.Context, settings Settings) ([]Table, error) {
	tables, err := e.site.tables(ctx, settings)
	for i, table := range tables {
		tables[i].Path, tables[i].Err = redact.Text(table.Path), redact.Error(table.Err)
	}
	return tables, redact.Error(err)
}

// Reads reports whether writing a file at path would change a source, or
// anything that a query so far has named in a table function, such as read_csv.
// It follows links, and compares files by their identity.
func (e *Engine) Reads(path string) bool { return e.site.reads(path) }

// Close frees the engine. Every Result must have been closed before.
func (e *Engine) Close() error { return e.site.close() }
