package sources

// A Delta table, an Iceberg table and the output of a Spark stream are the files that their logs list.

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/lake/delta"
	"github.com/daftui/daftui/sources/internal/lake/iceberg"
	"github.com/daftui/daftui/sources/internal/lake/stream"
	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/store"
)

// logged is a version of a table that has a log. The zero value is no such table.
type logged struct {
	// format is one of fileset's table formats, and path is the table's folder or Iceberg's metadata file.
	format, path string
	// version is what follows the @, or is empty for the current one.
	version string
}

// CutVersion splits PATH@VERSION. A path that exists on this machine is taken whole, even with an @ in it.
func CutVersion(path string) (table, version string) {
	at := strings.LastIndexByte(path, '@')
	if at <= 0 || at == len(path)-1 || strings.Contains(path[at:], "/") || exists(path) {
		return path, ""
	}
	return path[:at], path[at+1:]
}

// hasVersion reports whether a path is one that exists, with a version after it.
func hasVersion(path string) bool {
	table, version := CutVersion(path)
	return version != "" && exists(table)
}

// TableFormat gives delta, iceberg, hudi or stream for such a table on this machine, and "" for any other path.
func TableFormat(path string) string { return loggedAt(path).format }

// loggedAt finds out whether a local path, which may end in a version, names a table that has a log.
func loggedAt(path string) logged {
	path, version := CutVersion(path)
	if manager := fileset.ManagerOf(path); manager != nil && path != "" {
		return logged{manager.Format, path, version}
	}
	if iceberg.IsMetadataFile(path) && exists(path) {
		return logged{fileset.Iceberg, path, version}
	}
	return logged{}
}

// remoteLogged gives the source of a table with a log, if a URL names one. If the store fails, it is for the next
// request to say why.
func remoteLogged(ctx context.Context, client *store.Client, name, url string) (src source, is bool) {
	table := logged{}
	switch table.path, table.version = CutVersion(url); {
	case store.IsHTTP(url) || isGlob(url) || parquet.HasName(url):
		return src, false
	case iceberg.IsMetadataFile(table.path):
		table.format = fileset.Iceberg
	default:
		manager := fileset.ManagerIn(ctx, client, table.path)
		if manager == nil && table.version != "" { // The @ may be a part of the name.
			table, manager = logged{path: url}, fileset.ManagerIn(ctx, client, url)
		}
		if manager == nil {
			return src, false
		}
		table.format, table.path = manager.Format, strings.TrimSuffix(table.path, "/")
	}
	src = identifyLogged(name, url, table)
	src.remote = client
	return src, true
}

// identifyLogged gives the source of a table that has a log. An empty name is that of the table's folder.
func identifyLogged(name, path string, table logged) source {
	src := source{Source: Source{Name: name, Path: path, Format: FormatParquet}, kind: kindLogged, logged: table}
	if table.format == fileset.Delta || table.format == fileset.Iceberg {
		src.Format = table.format
	}
	if src.real = table.path; !store.IsURL(table.path) {
		src.real = resolve(table.path)
	}
	if table.version != "" {
		src.real += "@" + table.version
	}
	if name == "" {
		src.Name = TableName(store.Base(lake.Absolute(table.folder())))
	}
	return src
}

// folder is the table's folder, or else the one of its metadata file.
func (l logged) folder() string {
	if !iceberg.IsMetadataFile(l.path) {
		return l.path
	}
	if folder := iceberg.FolderOf(l.path); folder != "" {
		return folder
	}
	return store.Dir(l.path)
}

// list reads the log.
func (l logged) list(ctx context.Context, from store.Store) (*fileset.Set, error) {
	switch at := lake.ParseVersion(l.version); l.format {
	case fileset.Delta:
		return delta.Read(ctx, from, l.path, at)
	case fileset.Iceberg:
		return iceberg.Read(ctx, from, l.path, at)
	case fileset.Stream:
		return stream.Read(ctx, from, l.path, at)
	}
	return nil, l.refusal()
}

// refusal is the error for reading the table as plain files.
func (l logged) refusal() error {
	for _, manager := range fileset.Managers {
		if manager.Format == l.format {
			return manager.Refusal(l.folder(), l.folder())
		}
	}
	return fmt.Errorf("%s is a table of the unknown format %q", l.path, l.format)
}

// holdsLogged reports whether a path lies in a table with a log that the source is or has. Any file there may be a
// part of the log, or belong to another version.
func (src source) holdsLogged(path string) bool {
	if src.kind == kindLogged {
		return isInside(resolve(src.logged.folder()), path)
	}
	if src.kind != kindFolder {
		return false
	}
	table := fileset.TableAround(filepath.Dir(path))
	if table == "" {
		return false
	}
	children, _ := listChildren(context.Background(), src.Path) // One that cannot be listed has no tables.
	for _, c := range children {
		if sameFile(c.Path, table) {
			return true
		}
	}
	return false
}

func isInside(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}
