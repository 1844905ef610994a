package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/store"
	"github.com/daftui/daftui/sources/internal/text"
)

// IsText reports whether a format is one whose files are parsed as text.
func IsText(format string) bool { return format == FormatCSV || format == FormatJSON }

// textFiles picks the files that are named as being of some formats.
func textFiles(formats ...string) fileset.Format {
	return fileset.Format{
		Named: func(name string) bool { return slices.Contains(formats, text.FormatOf(name)) },
		Sniff: func(string) (bool, error) { return false, nil },
	}
}

// anyFiles picks all files, for a glob whose format the query names.
var anyFiles = fileset.Format{
	Named: func(string) bool { return true },
	Sniff: func(string) (bool, error) { return true, nil },
}

// noParquetError says that a folder or a glob has no Parquet file.
type noParquetError struct{ error }

// open opens a source that is no database. A folder, or a glob such as logs/*, stands for its Parquet files.
// Only if it has none does it stand for its CSV or JSON files.
func (c *Catalog) open(ctx context.Context, src source) (catalog.Table, error) {
	if IsText(src.Format) {
		return c.openText(ctx, []source{src}, text.Options{Format: src.Format}, parquetOptions{}, "")
	}
	table, err := c.openWith(ctx, []source{src}, parquetOptions{})
	if _, lacksParquet := errors.AsType[noParquetError](err); !lacksParquet {
		return table, err
	}
	set, listErr := src.listOf(ctx, textFiles(FormatCSV, FormatJSON))
	if listErr != nil {
		return nil, listErr
	}
	if len(set.Files) == 0 {
		return nil, fmt.Errorf("%w, and no CSV or JSON file either", err)
	}
	format := text.FormatOf(set.Files[0].Path)
	if slices.ContainsFunc(set.Files, func(file fileset.File) bool { return text.FormatOf(file.Path) != format }) {
		return nil, fmt.Errorf("%s has both CSV and JSON files; choose some with a glob", src.Path)
	}
	return c.openText(ctx, []source{src}, text.Options{Format: format}, parquetOptions{}, "")
}

// openText opens the files of some sources as one table. Spelled tells its options from others.
func (c *Catalog) openText(
	ctx context.Context, sources []source, o text.Options, p parquetOptions, spelled string,
) (catalog.Table, error) {
	key := [2]string{o.Format + spelled, sources[0].Name}
	for _, src := range sources {
		key[0] += "\x00" + src.real
	}
	if table := c.tables[key]; table != nil {
		return table, nil
	}
	all := &fileset.Set{Root: store.WithoutQuery(sources[0].Path)}
	for _, src := range sources {
		picked := textFiles(o.Format)
		if src.kind == kindGlob && spelled != "" && text.FormatOf(src.Path) == "" {
			picked = anyFiles
		} else if src.kind == kindGlob && IsText(src.Format) {
			picked = textFiles(src.Format)
		}
		set, err := src.listOf(ctx, picked)
		if err != nil {
			return nil, err
		}
		if len(set.Files) == 0 {
			return nil, fmt.Errorf("%s has no %s file", src.Path, strings.ToUpper(o.Format))
		}
		for _, warning := range set.Warnings {
			c.warn(warning)
		}
		all.Files = append(all.Files, set.Files...)
	}
	if err := p.apply(all, sources[0].Name); err != nil {
		return nil, err
	}
	host := text.Host{
		Store: c.store, Account: c.options.Resources.Account, Threads: c.options.Connections, Warn: c.warn,
	}
	if host.Account == nil {
		const unconfined = 1 << 30
		host.Account = memory.NewBudget(unconfined).NewAccount()
	}
	table := text.Open(host, sources[0].Name, all, o)
	c.tables[key] = table
	return table, nil
}

// closeText frees what the query's text tables keep in memory.
func (c *Catalog) closeText() {
	for _, table := range c.tables {
		if files, isText := table.(*text.Source); isText {
			files.Close()
		}
	}
}

// holdsText reports whether a folder stands for its CSV and JSON files.
func (src source) holdsText(ctx context.Context) bool {
	if src.remote != nil {
		return !fileset.BucketHasFiles(ctx, src.remote, src.Path, src.remoteParquetFiles(ctx))
	}
	return !fileset.HasFiles(ctx, src.Path, parquetFiles)
}

// reachesText reports whether a path is, or would become, one of the text files of a folder or a glob.
func (src source) reachesText(path string) bool {
	ctx, picked := context.Background(), textFiles(FormatCSV, FormatJSON)
	if src.kind == kindGlob && IsText(src.Format) && text.FormatOf(src.Path) == "" {
		picked = anyFiles
	}
	if src.kind == kindFolder && !IsText(src.Format) && !src.holdsText(ctx) {
		return false
	}
	listed, err := src.listOf(ctx, picked)
	if err == nil && len(listed.Files) == 0 {
		return false
	}
	return src.kind == kindFolder && picked.Named(path) && isVisibleIn(src.real, path) || err == nil &&
		slices.ContainsFunc(listed.Files, func(file fileset.File) bool { return sameFile(file.Path, path) })
}
