package workbench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine"
)

// ReplaceSources gives source arguments in which each replacement, NAME=PATH, stands for the source or the table of
// that name. A folder that holds such a table is spelt out table by table, so that the name is not ambiguous.
// Where there is one source, a bare PATH replaces it.
func ReplaceSources(ctx context.Context, options engine.Options, sources, replacements []string) ([]string, error) {
	for _, replacement := range replacements {
		name, _, named := strings.Cut(replacement, "=")
		var err error
		switch {
		case named && !strings.Contains(name, "/"):
			sources, err = replaceNamed(ctx, options, sources, name, replacement)
		case len(sources) == 1 && len(replacements) == 1:
			sources = replacements
		default:
			err = fmt.Errorf("say which source %s replaces, as NAME=PATH", replacement)
		}
		if err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func replaceNamed(
	ctx context.Context, options engine.Options, sources []string, name, replacement string,
) ([]string, error) {
	var replaced, known []string
	found := false
	for _, source := range sources {
		own, tables, err := describeSource(ctx, options, source)
		if err != nil {
			return nil, err
		}
		isNamed := func(table engine.Table) bool { return strings.EqualFold(table.Name, name) }
		at := slices.IndexFunc(tables, isNamed)
		switch {
		case strings.EqualFold(own, name):
			found = true
		case at < 0:
			replaced = append(replaced, source)
		case tables[at].Format == formatSQLite:
			return nil, fmt.Errorf("%s is one table of a SQLite file; replace the whole file, as %s=PATH", name, own)
		default:
			found = true
			for _, table := range tables {
				if !isNamed(table) && table.Name != own {
					replaced = append(replaced, table.Name+"="+table.Path)
				}
			}
		}
		known = append(known, own)
		for _, table := range tables {
			known = append(known, table.Name)
		}
	}
	if !found {
		return nil, fmt.Errorf("there is no source or table %s to replace, only: %s",
			name, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
	}
	return append(replaced, replacement), nil
}

func describeSource(
	ctx context.Context, options engine.Options, source string,
) (name string, tables []engine.Table, err error) {
	e, err := engine.Open(ctx, options, source)
	if err != nil {
		return "", nil, err
	}
	defer e.Close()
	tables, err = e.Tables(ctx)
	return e.Sources()[0].Name, tables, err
}
