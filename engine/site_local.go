package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/engine/internal/native"
	"github.com/daftui/daftui/engine/internal/route"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// localSite runs queries in this process.
type localSite struct {
	set *sources.Set
	// engine is record.EngineLocal or record.EngineSQLite.
	engine string
	runner backend.Backend
	adding sync.Mutex
}

func newLocalSite(ctx context.Context, engine string) (*localSite, error) {
	set, err := sources.Open(ctx, nil)
	if err != nil {
		return nil, err
	}
	return siteOf(set, engine), nil
}

func siteOf(set *sources.Set, engine string) *localSite {
	sqlite := native.New(set)
	s := &localSite{set: set, engine: engine, runner: sqlite}
	if engine == record.EngineLocal {
		s.runner = &route.Backend{Local: local.New(s.begin), SQLite: sqlite, HasDatabase: set.HasDatabase}
	}
	return s
}

func (s *localSite) add(ctx context.Context, arg string) (record.Source, error) {
	s.adding.Lock()
	defer s.adding.Unlock()
	if s.engine == record.EngineSQLite {
		if err := refuseUnlessSQLite(ctx, arg); err != nil {
			return record.Source{}, err
		}
	}
	if err := s.set.Add(ctx, arg); err != nil {
		return record.Source{}, err
	}
	all := s.set.Sources()
	added := all[len(all)-1]
	return record.Source{Name: added.Name, Path: added.Path, Format: added.Format}, nil
}

func refuseUnlessSQLite(ctx context.Context, arg string) error {
	alone, err := sources.Open(ctx, []string{arg})
	if err == nil && !alone.HasDatabase() {
		err = fmt.Errorf("%s is not a SQLite file, and the sqlite engine reads no other", alone.Sources()[0].Path)
	}
	return err
}

func (s *localSite) backend(context.Context, string) (backend.Backend, error) { return s.runner, nil }

func (s *localSite) begin(ctx context.Context, query backend.Query) (catalog.Catalog, error) {
	tables, err := s.set.Begin(ctx, sources.Options{
		Splits: query.Splits, TextColumns: query.TextColumns, Threads: query.Threads, OnRowsRead: query.OnRowsRead,
	})
	if err != nil {
		return nil, err
	}
	return tables, nil
}

func (s *localSite) tables(ctx context.Context, settings Settings) ([]Table, error) {
	snapshot, err := s.set.Begin(ctx, sources.Options{Threads: runtime.GOMAXPROCS(0)})
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	settings = setting.Resolve(settings)
	local.Confine(snapshot, settings.MemoryLimit, settings.SpillDir)
	var tables []Table
	children := map[sources.Source][]Table{}
	for _, entry := range snapshot.List(ctx) {
		table := Table{Schema: entry.Schema, Name: entry.Name, Path: entry.Path, Err: entry.Err}
		if table.Err == nil {
			var opened catalog.Table
			if opened, table.Err = snapshot.Table(ctx, entry.Schema, entry.Name); table.Err == nil {
				opened, table.Err = catalog.Typed(ctx, opened, catalog.Reading{})
			}
			if opened != nil && table.Err == nil {
				table.describe(opened)
			} else {
				// A view that ran out of memory has ended its transaction, so the next table begins a new one.
				snapshot.KeepOnly(slices.Values([]catalog.Table{}))
			}
		}
		if entry.Source.Format == formatParquet && table.Path == entry.Source.Path &&
			areUnrelated(children[entry.Source], table) {
			continue
		}
		tables, children[entry.Source] = append(tables, table), append(children[entry.Source], table)
	}
	return tables, ctx.Err()
}

// areUnrelated reports that a folder's children have few columns in common. The table of all its files is then of no
// use, and is not listed.
func areUnrelated(children []Table, whole Table) bool {
	return len(children) > 1 && slices.ContainsFunc(children, func(child Table) bool {
		return whole.Err != nil || child.Err == nil && 2*len(child.Columns) <= len(whole.Columns)
	})
}

func (t *Table) describe(opened catalog.Table) {
	t.Format = opened.Format()
	if count := opened.Rows(); count.Exact {
		t.Rows = &count.Rows
	}
	for _, field := range opened.Fields() {
		t.Columns = append(t.Columns, record.Column{Name: field.Name, Type: field.Type.String()})
	}
	for _, index := range catalog.TraitsOf(opened).Indexes {
		listed := record.Index{Name: index.Name, Primary: index.Primary, Unique: index.Unique, Where: index.Where}
		for _, key := range index.Keys {
			listed.Keys = append(listed.Keys, key.SQL)
		}
		t.Indexes = append(t.Indexes, listed)
	}
}

func (s *localSite) reads(path string) bool { return s.set.Contains(path) }

func (s *localSite) close() error { return errors.Join(s.runner.Close(), s.set.Close()) }
