package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/engine/internal/outline"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// Outline gives the part of a table's profile that metadata knows: its files, and each column's bytes, NULLs and range.
// The name is a table's, or else SCHEMA.NAME. The settings matter as they do to TablesWithin.
// It also gives the name as SQL spells it.
func (e *Engine) Outline(ctx context.Context, name string, settings Settings) (_ *record.Profile, sql string, _ error) {
	here, isHere := e.site.(*localSite)
	if !isHere {
		return nil, "", errors.New("a profile is made on this machine, so it needs the local engine")
	}
	snapshot, err := here.set.Begin(ctx, sources.Options{Threads: runtime.GOMAXPROCS(0)})
	if err != nil {
		return nil, "", redact.Error(err)
	}
	defer snapshot.Close()
	settings = setting.Resolve(settings)
	local.Confine(snapshot, settings.MemoryLimit, settings.SpillDir)
	table, entry, err := findTable(ctx, snapshot, name)
	if err == nil {
		table, err = catalog.Typed(ctx, table, catalog.Reading{})
	}
	if err != nil {
		return nil, "", redact.Error(err)
	}
	profile, err := outline.Of(ctx, table, entry.Path)
	if err != nil {
		return nil, "", redact.Error(err)
	}
	profile.Table, profile.Path, profile.Warnings = entry.Name, redact.Text(profile.Path), snapshot.Warnings()
	redact.All(&profile.Warnings)
	for i, file := range profile.Files {
		profile.Files[i].Path = redact.Text(file.Path)
	}
	quote := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	if sql = quote(entry.Name); entry.Schema != "" {
		sql = quote(entry.Schema) + "." + sql
	}
	return profile, sql, nil
}

func findTable(ctx context.Context, tables *sources.Catalog, name string) (catalog.Table, sources.Entry, error) {
	// Any dot may be the one after the schema, or a part of a name.
	readings := []sources.Entry{{Name: name}}
	for i := range len(name) {
		if name[i] == '.' {
			readings = append(readings, sources.Entry{Schema: name[:i], Name: name[i+1:]})
		}
	}
	for _, wanted := range readings {
		table, err := tables.Table(ctx, wanted.Schema, wanted.Name)
		if table == nil && err == nil {
			continue
		}
		listed := tables.List(ctx)
		if at := slices.IndexFunc(listed, func(entry sources.Entry) bool {
			return strings.EqualFold(entry.Name, wanted.Name) &&
				(entry.Schema == "" || strings.EqualFold(entry.Schema, wanted.Schema))
		}); at >= 0 {
			wanted = listed[at]
		}
		return table, wanted, err
	}
	advice := "`daftui tables` lists them"
	if nearest := parse.Nearest(name, tables.Names()); nearest != "" {
		advice = fmt.Sprintf("did you mean %q?", nearest)
	}
	return nil, sources.Entry{}, fmt.Errorf("there is no table %q; %s", name, advice)
}
